import numpy as np
import pytest

from mmrgbtdog import schema
from mmrgbtdog.mm.metrics import DogPCK, PartIoU, SilhouetteIoU


def evaluate(metric, samples):
    metric.dataset_meta = {"dataset_name": "dog_rgbt"}
    metric.process(None, samples)
    return {name.removeprefix("dog/"): value for name, value in metric.evaluate(len(samples)).items()}


def dog_with_errors(**errors_px):
    """Its silhouette is 100 x 100, so a hit is an error under 15 pixels."""
    predicted, visible = np.zeros((1, 48, 2)), np.zeros((1, 48))
    for name, error in errors_px.items():
        predicted[0, schema.KEYPOINT_INDEX[name], 0], visible[0, schema.KEYPOINT_INDEX[name]] = error, 1
    return {
        "part_map": np.pad(np.full((100, 100), schema.UNKNOWN_PART, np.uint8), 20),
        "gt_instances": {"keypoints": predicted * 0, "keypoints_visible": visible, "bboxes": np.ones((1, 4))},
        "pred_instances": {"keypoints": predicted, "keypoint_scores": np.ones((1, 48))},
    }


def test_pck_is_averaged_by_dog_over_stanford_extras_twenty():
    dogs = [
        dog_with_errors(nose=14.9, left_eye=99),
        dog_with_errors(nose=1, left_hand=15.1, right_hand=16, tail_end=99),
    ]
    figures = evaluate(DogPCK(per_keypoint=True), dogs)
    assert figures["PCK"] == pytest.approx((100 + 25) / 2)
    assert (figures["PCK_face"], figures["PCK_legs"], figures["PCK_tail_end"]) == (100, 0, 0)
    assert (figures["PCK_low"], figures["PCK_high"]) == (25, 100)
    assert "PCK_ears" not in figures


def test_an_absent_keypoint_is_a_miss():
    dog = dog_with_errors(nose=0)
    dog["pred_instances"]["keypoint_scores"] *= 0
    assert evaluate(DogPCK(), [dog])["PCK"] == 0


def masks(true, predicted):
    predicted = np.uint8([[predicted]])
    return {"part_map": np.uint8([true]), "pred_instances": {"masks": predicted > 0, "part_maps": predicted}}


def test_silhouette_iou_counts_unknown_as_dog_and_skips_unlabelled():
    dogs = [masks([254, 3, 0, 255], [1, 0, 1, 1]), masks([1, 1, 1, 0], [2, 2, 2, 0]), {"pred_instances": {}}]
    assert evaluate(SilhouetteIoU(), dogs)["silhouette_IoU"] == pytest.approx((100 / 3 + 100) / 2)


def test_part_iou_skips_unknown_pixels_and_dogs_without_parts():
    dogs = [masks([0, 1, 1, 2, 254], [0, 1, 2, 2, 0]), masks([254, 0], [1, 1])]
    assert evaluate(PartIoU(), dogs) == {"part_mIoU": pytest.approx((100 + 50 + 50) / 3, abs=0.01)}
    assert evaluate(PartIoU(), dogs[1:]) == {}
