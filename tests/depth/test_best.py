"""The shipped `best`, on simulated pens and real rooms."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from toy_pen import LENS, write_walk

from mmrgbtdog.depth.checkpoint import load_detector, model_path
from mmrgbtdog.depth.models import load_model
from mmrgbtdog.depth.night import analyse_night
from mmrgbtdog.depth.scene.detections import WorkingFrame, update_background
from mmrgbtdog.depth.scores.comparison import compare, error_ratio
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.kennel.real_frames import each_alone, observe_shots, read_real_shots
from mmrgbtdog.evaluate.kennel.scoring import PartScores
from mmrgbtdog.io.segments import read_segments
from mmrgbtdog.metrics.pcp import part_hits, pcp
from mmrgbtdog.schema import POSTURES
from mmrgbtdog.synth.kennel.nights.night import sample_night


@pytest.fixture(scope="module")
def best():
    return load_model("best")


@pytest.fixture(scope="module")
def night():
    return sample_night(3, split="validation", fps=5, mount="corner", breed="spitz")


def start(best, night):
    full = night.pen.camera
    return best.start(replace(LENS, fx=full.fx / 2, fy=full.fy / 2), {})


def film(night, chosen, count):
    """`count` frames from the middle of those chosen: what an estimator takes, and the truth."""
    numbers = np.flatnonzero(chosen)
    numbers = numbers[len(numbers) // 3 :][:count]
    frames = list(night.frames(numbers))
    depths_m = (frame.depth[::2, ::2] * np.float32(0.001) for frame in frames)
    return list(map(WorkingFrame, numbers, night.times_s[numbers], depths_m)), frames


def test_visitors_are_flagged_and_an_empty_pen_has_no_dog(best, night):
    truth, estimator = night.truth, start(best, night)
    alone = truth["visitor"] == ""
    for chosen, status in [
        (alone & (truth["activity"] == "pacing"), "dog"),
        (truth["visitor"] == "second_dog", "second_dog"),
        ((truth["visitor"] == "person") & truth["away"], "person"),
        (alone & truth["away"], "not_visible"),
    ]:
        chunk, frames = film(night, chosen, 11)
        seen = estimator.observe(chunk)
        assert sum(one.status == status for one in seen) >= 9, status
        if status == "dog":
            true = np.array([frame.segments / 2 for frame in frames])
            assert pcp(part_hits(np.array([one.segments for one in seen]), true)) > 0.75
            middles_m = np.array([frame.keypoints_m[[0, 2]].mean(axis=0) for frame in frames])
            found_m = seen[0].blob.camera.to_camera(
                np.array([one.segments_m[0].mean(axis=0) for one in seen])
            )
            assert np.linalg.norm(found_m - night.pen.camera.to_camera(middles_m), axis=1).mean() < 0.04
        elif status != "second_dog":
            assert not any(one.blob for one in seen)


def test_a_dog_asleep_from_the_start_never_becomes_background(best, night):
    """This one lies on its bed, against the kerb of the bars."""
    chunk, _ = film(night, (night.truth["pose"] == "curl") & ~night.truth["covered"], 5)
    estimator = start(best, night)
    for hour in range(8):
        seen = estimator.observe([frame._replace(time_s=frame.time_s + 3600 * hour) for frame in chunk])
        assert [POSTURES[one.postures.argmax()] for one in seen if one.blob] == ["lying"] * 5


@pytest.fixture(scope="module")
def overhead():
    """A night, an empty frame of it, and one of the dog curled up."""
    night = sample_night(25, split="validation", fps=2, mount="overhead")
    [curled], _ = film(night, (night.truth["pose"] == "curl") & ~night.truth["covered"], 1)
    return night, night.empty_frame()[::2, ::2] * np.float32(0.001), curled.depth_m


def as_chunk(depths_m):
    return [WorkingFrame(number, number / 5, depth_m) for number, depth_m in enumerate(depths_m)]


def test_from_overhead_a_dog_that_comes_late_and_curls_up_is_found_after_a_resume(best, overhead):
    night, empty_m, curled_m = overhead
    estimator = start(best, night)
    assert not any(one.blob for one in estimator.observe(as_chunk([empty_m] * 2)))
    resumed = best.start(estimator.camera, estimator.arrays())
    for depth_m, status in (curled_m, "dog"), (empty_m, "not_visible"), (curled_m, "dog"):
        assert [one.status for one in resumed.observe(as_chunk([depth_m] * 2))] == [status] * 2


def test_from_overhead_a_dog_asleep_from_the_start_is_found(best):
    night = sample_night(22, split="validation", fps=2, mount="overhead")
    chunk, _ = film(night, (night.truth["pose"] == "curl") & ~night.truth["covered"], 11)
    assert sum(one.status == "dog" for one in start(best, night).observe(chunk)) >= 9


def test_from_overhead_a_visit_between_two_samples_is_found(best, overhead):
    night, empty_m, curled_m = overhead
    seen = start(best, night).observe(as_chunk([empty_m, curled_m, curled_m, *[empty_m] * 38]))
    assert [number for number, one in enumerate(seen) if one.blob] == [1, 2]


def test_a_dog_that_was_taken_for_background_is_found_again(best, night):
    chunk, _ = film(night, night.truth["pose"] == "sit", 3)
    estimator = start(best, night)
    estimator.observe(chunk)
    samples_m = np.array([frame.depth_m for frame in chunk])
    estimator.pen = update_background(estimator.pen, samples_m, np.zeros(samples_m.shape, bool))
    assert all(one.blob for one in estimator.observe(chunk))


@pytest.fixture(scope="module")
def real(shared_data):
    return read_real_shots(shared_data)


def test_each_real_animal_is_found_alone(best, real):
    assert [one.along_the_body for one in each_alone(best, real.pigs + real.cattle)] == [True] * 20


def test_a_real_animal_is_found_from_overhead_with_a_focal_length_that_is_far_off(best, real):
    shots = [shot._replace(camera=replace(shot.camera, fx=610, fy=610)) for shot in real.cattle[::3]]
    assert all(one.along_the_body for one in each_alone(best, shots))


def test_a_small_real_animal_is_found_between_rails_and_a_wall(best, real):
    shots = [
        shot.against_a_wall().behind_rails(0.1).with_flying_pixels().scaled(0.6) for shot in real.pigs[-4:]
    ]
    assert sum(one.along_the_body for one in each_alone(best, shots)) >= 3


def test_real_rooms_have_no_dog_and_no_visitor_alone_or_as_a_pan(best, real):
    outcomes = [*each_alone(best, real.rooms + real.offices), *observe_shots(best, real.rooms)]
    assert {one.seen.status for one in outcomes} == {"not_visible"}


def test_a_real_wall_is_no_floor_and_a_lump_on_it_no_dog(best, real):
    walls = real.walls[1:5]
    outcomes = each_alone(best, walls + [shot.with_lump((0.35, 0.2, 0.2)) for shot in walls])
    assert not any(one.has_floor or one.seen.blob for one in outcomes)


def test_results_have_metres_and_are_scored_beside_the_ssvm(tmp_path):
    walk = write_walk(tmp_path / "walk", 8)
    analyse_night([walk], tmp_path / "out", overlay=False)
    row = read_segments(tmp_path / "out/segments.csv")[0]
    assert row.segments_m[0, :, 2] == pytest.approx([0.45, 0.45], abs=0.08)
    assert (np.isnan(row.segments_m[:, 0, 0]) == np.isnan(row.segments[:, 0, 0])).all()
    own, presence, beside = compare({walk: tmp_path / "out"}, {"ssvm": load_detector()}, every=2)
    assert own.startswith("PCP on 8 frames")
    assert "| a dog found, where its torso is in view | 100.0" in presence
    assert beside.startswith("PCP on the same 4 frames")


def test_the_error_ratio_counts_wrong_parts_alone():
    own, rival = np.tile([1, 0, 1, np.nan], (6, 1)), np.tile([0, 0, 1, np.nan], (6, 1))
    assert error_ratio(*(PartScores(hits, np.arange(6), []) for hits in (own, rival))) == (0.5, 0.5, 0.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kennel_best_format": "99"}, "format 99"),
        ({"kennel_best_rankers": "{}"}, "SSVM is damaged"),
        ({"kennel_best_rankers": '{"ranker.body.mean": [[1]]}'}, "SSVM is damaged"),
        ({"kennel_best_format": None}, "not a kennel model"),
    ],
)
def test_other_onnx_files_are_refused(tmp_path, change, message):
    model = onnx.load(model_path("best"))
    metadata = {entry.key: entry.value for entry in model.metadata_props} | change
    onnx.helper.set_model_props(model, {key: value for key, value in metadata.items() if value})
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "other.onnx")
