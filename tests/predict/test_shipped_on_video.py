import numpy as np

from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_tracks import read_tracks
from mmrgbtdog.predict.videos import track_video


def test_a_real_dog_is_tracked_and_black_frames_give_empty_rows(shared_data, tmp_path):
    clip = shared_data / "dog-videos" / "26.mp4"
    assert track_video(clip, tmp_path / "26.csv", overlay=False) is None
    black = np.array([frame.rgb[::8, ::8].mean() < 8 for frame in Video(clip).frames()])
    (found,) = np.isfinite(read_tracks(tmp_path / "26.csv").keypoints).all((2, 3)).T
    assert black.sum() > 60
    assert not found[black].any()
    assert found[~black].mean() > 0.9
