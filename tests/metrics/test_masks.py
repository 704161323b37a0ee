import numpy as np

from mmrgbtdog.metrics.masks import mask_iou


def test_a_missed_mask_scores_0_and_two_empty_ones_do_not_count():
    left, middle, empty = np.array([[1, 1, 0], [0, 1, 1], [0, 0, 0]], bool)
    assert (mask_iou(left, middle), mask_iou(left, left), mask_iou(left, empty)) == (1 / 3, 1, 0)
    assert np.isnan(mask_iou(empty, empty))
