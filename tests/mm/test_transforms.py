import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mmengine.dataset import Compose
from mmpose.datasets.transforms import GetBBoxCenterScale, RandomBBoxTransform
from toy_dogs import slots

from mmrgbtdog import schema
from mmrgbtdog.mm.codec import DogTargets
from mmrgbtdog.mm.photometric import BlurHueNoise
from mmrgbtdog.mm.transforms import CropDog, FlipDog, RepeatViews

HAND = {side: schema.PART_INDEX[f"{side}_hand"] for side in ("left", "right")}


def one_left_paw():
    """A photo whose only feature is a white left paw, with its keypoint and part label."""
    paw = np.zeros((80, 110), np.uint8)
    paw[27:36, 40:49] = 1
    keypoints, visible = np.zeros((1, 48, 2), np.float32), np.zeros((1, 48), np.float32)
    keypoints[0, slots("left_hand")], visible[0, slots("left_hand")] = (44, 31), 1
    return {
        "img": np.dstack([paw * 255] * 3),
        "part_map": paw * np.uint8(HAND["left"]),
        "bbox": np.float32([[20, 10, 80, 60]]),
        "keypoints": keypoints,
        "keypoints_visible": visible,
        "flip_indices": list(schema.KEYPOINT_MIRROR),
        "sample_idx": 0,
    }


@pytest.mark.parametrize(
    ("horizontal", "vertical", "side"), [(0, 0, "left"), (1, 0, "right"), (0, 1, "right"), (1, 1, "left")]
)
@given(seed=st.integers(0, 10**6), flip_first=st.booleans())
def test_image_keypoints_and_parts_move_together(horizontal, vertical, side, seed, flip_first):
    np.random.seed(seed)
    start = [FlipDog(horizontal, vertical), GetBBoxCenterScale()][:: 1 if flip_first else -1]
    warp = RandomBBoxTransform(shift_factor=0.05, scale_factor=(0.8, 1.2), rotate_prob=1)
    out = Compose([*start, warp, CropDog((128, 96))])(one_left_paw())
    (slot,) = np.flatnonzero(out["keypoints_visible"])
    assert schema.KEYPOINTS[slot] == f"{side}_hand"
    for marked in (out["img"][..., 0] > 127, out["transformed_part_map"] == HAND[side]):
        assert np.allclose(np.argwhere(marked).mean(0)[::-1], out["transformed_keypoints"][0, slot], atol=0.5)


def test_what_lies_outside_the_photo_or_the_crop_is_unlabelled():
    sample = one_left_paw() | {"bbox": np.float32([[70, 50, 110, 80]])}
    out = Compose([GetBBoxCenterScale(), CropDog((32, 32))])(sample)
    targets = DogTargets().encode(
        out["transformed_keypoints"], out["keypoints_visible"], (32, 32), out["transformed_part_map"]
    )
    assert targets["part_labels"][0, -1, -1] == schema.UNLABELLED
    assert not targets["keypoint_weights"].any()


def test_repeat_views_has_just_that_many_outcomes_and_leaves_chance_alone():
    np.random.seed(0)
    repeat = RepeatViews(3, [BlurHueNoise(prob=1)])
    outcomes, draws = zip(
        *((repeat(one_left_paw())["img"].tobytes(), np.random.rand()) for _ in range(40)), strict=True
    )
    assert (len(set(outcomes)), len(set(draws))) == (3, 40)
