import numpy as np

from mmrgbtdog.evaluate.legs import TOGETHER_TRUNKS, paw_leads
from mmrgbtdog.io.video_tracks import read_tracks
from mmrgbtdog.predict.videos import track_video


def test_a_real_dogs_legs_pass_each_other_and_black_frames_give_empty_rows(shared_data, tmp_path):
    """The dog walks beside its handler for five seconds, side-on from frame 70."""
    assert track_video(shared_data / "dog-walks" / "2.mp4", tmp_path / "2.csv", overlay=False) is None
    (keypoints,) = read_tracks(tmp_path / "2.csv").keypoints.swapaxes(0, 1)
    found = np.isfinite(keypoints).all((1, 2))
    assert found[:150].mean() > 0.9
    assert not found[155:].any()
    leads = paw_leads(keypoints[70:140])
    for side in (1, -1):
        assert ((side * leads > TOGETHER_TRUNKS).mean(0) > 0.25).all()
