from dataclasses import replace

import numpy as np
import pytest
from toy_pen import write_walk

from mmrgbtdog.depth.annotated import choose_frames, read_annotated
from mmrgbtdog.depth.checkpoint import detector_arrays, load_detector, save_detector
from mmrgbtdog.depth.ssvm.detector import SegmentDetector
from mmrgbtdog.depth.ssvm.paper_candidates import PaperCandidates
from mmrgbtdog.depth.training import TrainingSettings, train_detector
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.kennel.scoring import baseline_hits
from mmrgbtdog.evaluate.kennel.tables import SIDE_ON, Trial, paper_tables
from mmrgbtdog.metrics.pcp import part_hits, pcp
from mmrgbtdog.train.kennel.cascade import CascadeSettings

QUICK = CascadeSettings(examples=400, components=40, landmarks=60)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trials")
    write_walk(folder / "a", 60, tags=lambda frame: {"split": "train" if frame < 40 else "Test"})
    return folder


@pytest.mark.parametrize(("candidates", "least"), [("skeleton", 0.9), ("paper", 0.6)])
def test_learning_beats_chance_and_survives_saving(root, tmp_path, candidates, least):
    train, test = read_annotated(root, "train"), read_annotated(root, "TEST")
    assert [frame.number for frame in test] == list(range(40, 60))
    detector = train_detector(train, TrainingSettings(candidates, c_grid=[4], cascade=QUICK))
    found = np.array([detector.detect(frame.detection) for frame in test])
    score = pcp(part_hits(found, np.array([frame.truth for frame in test])))
    baselines = {name: pcp(hits) for name, hits in baseline_hits(detector, test).items()}
    assert baselines["best"] >= score > max(least, baselines["random"], baselines["first"])

    save_detector(tmp_path / "own.npz", detector)
    np.testing.assert_array_equal(load_detector(tmp_path / "own.npz").detect(test[3].detection), found[3])


def test_the_truth_given_to_a_step_raises_the_score_in_the_tables(root):
    scored = [replace(one, tags={"view": "side", "posture": "walk"}) for one in read_annotated(root, "test")]
    trial = Trial(read_annotated(root, "train"), scored)
    tables = list(paper_tables({"toy": trial}, TrainingSettings("paper", c_grid=[4]), [16]))
    assert any("97.7" in text for text in tables)
    [oracles] = [text for text in tables if f"given the truth: {SIDE_ON}" in text]
    rows = [line.split("|") for line in oracles.splitlines()[4:]]
    score = {row[1].strip(): float(row[2].split()[0]) for row in rows}
    best = score["both: the best candidate"]
    assert score["all seven segments"] > score["paws"] > score["none"]
    assert best >= score["labelling of the SSVM's round"] > score["none"]
    assert best >= score["round, labelled by the SSVM"] > score["none"]


def test_smaller_choices_are_part_of_larger_ones():
    assert set(choose_frames(range(50), 5)) < set(choose_frames(range(50), 20))
    with pytest.raises(InputError, match="51 frames were asked for, of 50"):
        choose_frames(range(50), 51)


def test_mistakes_in_the_data_are_named(root, tmp_path):
    with pytest.raises(InputError, match=r"no labels\.csv"):
        read_annotated(tmp_path)
    with pytest.raises(InputError, match="split validation"):
        read_annotated(root, "validation")
    with pytest.raises(InputError, match="training needs 8"):
        train_detector([], TrainingSettings())
    short = write_walk(tmp_path / "short", 2)
    with pytest.raises(InputError, match="has no split column"):
        read_annotated(short, "train")
    (short / "1.png").unlink()
    with pytest.raises(InputError, match="labels frame 1, which the recording lacks"):
        read_annotated(short)


def test_files_that_are_no_detector_are_refused(tmp_path):
    path, arrays = tmp_path / "model.npz", detector_arrays(load_detector())
    paper = detector_arrays(SegmentDetector(PaperCandidates(), {}))
    for stored, message in [
        (paper | {"paper.constants": np.nan * paper["paper.constants"]}, "out of range"),
        (paper | {"paper.label_offsets": np.zeros(3)}, "label_offsets is float64"),
        ({"weights": np.zeros(3)}, "not a kennel SSVM"),
        (arrays | {"kennel_ssvm_format": np.array(99)}, "format 99"),
        ({"kennel_ssvm_format": arrays["kennel_ssvm_format"]}, "is missing"),
        ({"kennel_ssvm_format": np.array([print])}, "damaged"),
    ]:
        np.savez(path, **stored)
        with pytest.raises(InputError, match=message):
            load_detector(path)
    with pytest.raises(InputError, match="no such kennel model"):
        load_detector("svm")
