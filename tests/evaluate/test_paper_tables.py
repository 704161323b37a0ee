import json
from types import SimpleNamespace

import numpy as np
import pytest
from toy_dogs import write_stanford_extra

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.rgbt_dog import tables
from mmrgbtdog.evaluate.rgbt_dog.experiments import print_tables
from mmrgbtdog.evaluate.rgbt_dog.pascal_part import COARSE_PARTS, TO_COARSE, read_pascal_part
from mmrgbtdog.evaluate.rgbt_dog.scoring import (
    Case,
    DogScores,
    legs_exchanged,
    part_ious,
    part_overlaps,
    render_cases,
    score,
)


def predicted(keypoints, silhouette, part_map):
    dog = SimpleNamespace(
        keypoints=keypoints, keypoint_scores=np.ones(48), silhouette=silhouette, part_map=part_map
    )
    return SimpleNamespace(without_own=lambda: dog)


def test_part_iou_leaves_out_unknown_pixels():
    overlaps = part_overlaps(np.uint8([0, 1, 2, 2, 5]), np.uint8([0, 1, 1, 2, schema.UNKNOWN_PART]))
    ious = part_ious(overlaps[None])
    assert ious[:3].tolist() == [100, 50, 50]
    assert np.isnan(ious[3:]).all()


def test_exchanged_legs_are_told_by_pair():
    true = np.random.default_rng(0).random((48, 2))
    predicted = true.copy()
    predicted[3:15] = true[list(schema.KEYPOINT_MIRROR[3:15])]
    assert legs_exchanged(predicted, true).tolist() == [1, 0]
    true[25:35] = np.nan
    assert np.isnan(legs_exchanged(predicted, true)[1])


def test_the_truth_scores_100_and_a_shifted_answer_does_not():
    cases = list(render_cases(2, None))

    def network(shift):
        answers = iter(cases)

        def read(rgb, box):
            case = next(answers)
            parts = np.roll(case.part_map, shift, axis=1)
            return predicted(case.keypoints + shift, parts > 0, parts)

        return read

    scores = {"true": score(network(0), cases), "shifted": score(network(60), cases)}
    _, true, shifted, *paper = tables.joint_table(scores).splitlines()[-1].strip("| ").split(" | ")
    assert (true, shifted, paper) == (
        "100.0 (100.0 to 100.0)",
        "0.0 (0.0 to 0.0)",
        ["24.19", "52.89", "54.65"],
    )
    assert tables.part_table(scores).splitlines()[-1].startswith("| mean | 100.0 (100.0 to 100.0) | ")
    assert "| Part mIoU, PGT | 100.0 (100.0 to 100.0) |" in tables.summary(scores, scores, {}, {})
    assert "| shifted - true | -100.0 (-100.0 to -100.0) |" in tables.difference_table(scores)


def scores_of(hits=None, errors_px=None):
    dogs = len(errors_px if hits is None else hits)
    return DogScores(hits, errors_px, None, None, np.ones((dogs, 2, 24)), None)


def cells(row):
    return row.strip("| ").split(" | ")


def test_a_small_steady_gain_is_clear_when_paired_and_stands_beside_the_papers():
    pgt = np.repeat(np.random.default_rng(0).random((60, 1)) < 0.5, 48, 1).astype(float)
    pgt[:, 0], mixed = 0, pgt.copy()
    mixed[:, 0] = 1
    scores = {"PGT": scores_of(pgt), "Mixed": scores_of(mixed)}
    row = cells(tables.difference_table(scores).splitlines()[-1])
    assert row == ["Mixed - PGT", "+2.3 (+2.3 to +2.3)", "+0.0 (+0.0 to +0.0)", "+1.76", "+0.86"]
    _, own, *_ = cells(tables.joint_table(scores).splitlines()[-1])
    low, high = map(float, own.split("(")[1].rstrip(")").split(" to "))
    assert high - low > 15


def test_a_joint_that_few_or_no_dogs_show_spoils_no_row_of_table_1():
    hits = np.ones((20, 48))
    hits[1:, 0] = hits[:, 1] = np.nan
    rows = tables.joint_table({"ours": scores_of(hits)}).splitlines()
    assert [cells(rows[row])[1] for row in (2, 3, -1)] == [
        *("100.0 (100.0 to 100.0)", "-"),
        cells(rows[2])[1],
    ]


def test_table_3_compares_dogs_on_the_joints_that_the_other_animals_have():
    foxes, dogs = np.full((3, 48), np.nan), np.full((4, 48), 50.0)
    foxes[:2, 20], dogs[:, 20] = 4, 2
    foxes[:, schema.KEYPOINT_INDEX["withers"]] = 99  # a landmark, which the paper's dog lacks
    table = tables.species_table({"Fox": {"ours": scores_of(None, foxes)}}, {"ours": scores_of(None, dogs)})
    assert [cells(row) for row in table.splitlines()[2:]] == [
        ["Fox", "2", "4.0 (4.0 to 4.0)", "10.62"],
        ["all", "2", "4.0 (4.0 to 4.0)", "13.70"],
        ["test dogs", "4", "2.0 (2.0 to 2.0)", "8.82"],
    ]


def test_unlabelled_pixels_and_dogs_do_not_lower_silhouette_iou():
    box, points = np.array([0.0, 0, 3, 1]), np.zeros((48, 2))
    maps = (None, np.uint8([[1, schema.UNLABELLED, 0]]), np.uint8([[1, 1, 0]]))
    dog = predicted(points, np.array([[True, True, False]]), None)
    scores = score(lambda *_: dog, [Case(np.zeros((1, 3, 3)), box, points, labels) for labels in maps])
    assert "| Silhouette IoU | 100.0 " in tables.summary({"ours": scores}, {}, {}, {})


@pytest.mark.parametrize(("ours", "coarse"), [("neck", "torso"), ("left_foot", "legs"), ("nose", "head")])
def test_our_parts_fold_into_pascals(ours, coarse):
    assert COARSE_PARTS[TO_COARSE[schema.PART_INDEX[ours]]] == coarse


def test_pascal_part_reads(shared_data):
    dogs = read_pascal_part(shared_data / "pascal-part-sample" / "2008_003497.mat")
    assert [set(np.unique(labels)) >= {0, 1, 2, 3, 4} for _, labels in dogs] == [True, True]


def test_table_3_has_a_row_for_each_species_that_animal_pose_labels(tmp_path, capsys):
    write_stanford_extra(tmp_path, 2)
    photos, dogs, others = tmp_path / "Images", tmp_path / "labels.json", tmp_path / "keypoints.json"
    animal = {"image_id": 1, "bbox": [10, 10, 100, 80], "keypoints": [[50, 40, 1]] * 20}
    content = {
        "images": {"1": "breed/0.png"},
        "categories": [{"id": number, "name": name} for number, name in enumerate(("dog", "cat", "cow"))],
        "annotations": [animal | {"category_id": number} for number in (1, 2, 2)],
    }
    others.write_text(json.dumps(content))
    print_tables(["ours=fast"], photos, dogs, dogs, None, None, (others, photos), 0, None)
    rows = [cells(row) for row in capsys.readouterr().out.splitlines()[-4:]]
    expected = [
        ("cat", "1", "14.13"),
        ("cow", "2", "13.76"),
        ("all", "3", "13.70"),
        ("test dogs", "2", "8.82"),
    ]
    assert [(name, count, published) for name, count, _, published in rows] == expected
    with pytest.raises(InputError, match=r"labels\.json"):
        print_tables(["ours=fast"], photos, dogs, dogs, None, None, (dogs, photos), 0, None)
