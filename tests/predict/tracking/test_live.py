import numpy as np
import pytest
from PIL import Image
from toy_videos import BLUE, RED, ToyNetwork, ToyPredictor, encode, scene

from mmrgbtdog.errors import InputError


def places(frames):
    """For each frame, each id's x."""
    return [{dog.track_id: dog.keypoints[:, 0].mean() for dog in dogs} for dogs in frames]


def test_each_frame_is_answered_before_the_next_is_asked_for():
    asked = []

    def camera():
        for x in range(30, 60, 3):
            asked.append(x)
            yield Image.fromarray(scene((x, 60, RED)))

    for dogs in ToyPredictor().track(camera()):
        assert places([dogs]) == [{1: pytest.approx(asked[-1], abs=2)}]
        assert dogs.time_s == pytest.approx((len(asked) - 1) / 30)
    assert len(asked) == 10


def test_dogs_that_cross_keep_their_ids(tmp_path):
    right, left = 30 + 3 * np.arange(60), 210 - 3 * np.arange(60)
    pictures = [scene((a, 60, RED), (b, 62, BLUE)) for a, b in zip(right, left, strict=True)]
    seen = places(ToyPredictor().track(str(encode(tmp_path / "cross.mp4", pictures))))
    assert len(seen) == 60 and set().union(*seen) == {1, 2}
    assert (seen[0][1] < seen[0][2]) == (seen[-1][1] > seen[-1][2])


def test_dogs_that_return_are_known_by_their_coats():
    before, after = scene((50, 60, RED), (190, 60, BLUE)), scene((50, 60, BLUE), (190, 60, RED))
    seen = places(ToyPredictor().track([before] * 10 + [0 * before] + [after] * 5))
    assert seen[10] == {}
    assert seen[-1] == {1: pytest.approx(seen[0][2], abs=2), 2: pytest.approx(seen[0][1], abs=2)}


def test_a_glimpse_of_a_second_dog_takes_no_id():
    one, two = scene((50, 60, RED)), scene((50, 60, RED), (190, 60, BLUE))
    glimpses = [one] * 10 + [two, one, one] * 15
    assert set().union(*places(ToyPredictor().track(glimpses))) == {1}
    assert set(places(ToyPredictor().track([one] * 10 + [two] * 20))[-1]) == {1, 2}


def test_a_stream_that_changes_its_size_keeps_its_dog():
    picture = scene((150, 60, RED))
    doubled = picture.repeat(2, 0).repeat(2, 1)
    seen = places(ToyPredictor().track([picture] * 5 + [doubled] * 2))
    assert seen[4:] == [{1: pytest.approx(x, abs=3)} for x in (150, 300, 300)]


def test_mistakes_are_refused(tmp_path):
    with pytest.raises(InputError, match="frame rate"):
        ToyPredictor().track([], fps=0)
    with pytest.raises(InputError, match=r"none\.mp4"):
        ToyPredictor().track(tmp_path / "none.mp4")
    for not_frames in (scene(), Image.fromarray(scene()), 0):
        with pytest.raises(InputError, match="an iterable of pictures"):
            ToyPredictor().track(not_frames)
    with pytest.raises(InputError, match="float64"):
        next(ToyPredictor().track([np.zeros((8, 8, 3))]))


def test_reading_two_frames_at_once_changes_nothing():
    pictures = [scene((30 + 3 * n + 20 * (n > 12), 60, RED)) for n in range(25)]
    paired = ToyPredictor()
    paired.network.halved = ToyNetwork(True)
    boxes = [
        [dog.box_xyxy for dogs in tracked for dog in dogs]
        for tracked in (paired.track(pictures), ToyPredictor().track(iter(pictures)))
    ]
    np.testing.assert_array_equal(*boxes)
    assert paired.network.halved.calls > 3 * paired.network.calls
