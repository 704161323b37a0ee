import cv2
import numpy as np
import pytest
from toy_night import toy_measures

from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.report.footage import overlay_footage


@pytest.fixture(scope="package")
def filmed_night(tmp_path_factory):
    """Two recordings an hour apart, and their overlay: red in the pacing and blue in the spinning."""
    spells = [("lying", 20), ("moving", 10), ("not_recorded", 3600), ("person", 5), ("moving", 15)]
    bouts = [(22, 26, "pacing", 3), (3640, 3643, "spinning", 4)]
    times_s = np.r_[np.arange(0, 30, 0.2), np.arange(3630, 3650, 0.2)].round(3)

    def picture(time_s):
        colour = (200 * (22 <= time_s <= 26), 60, 200 * (3640 <= time_s <= 3643))
        return cv2.circle(
            np.full((48, 64, 3), colour, np.uint8), (int(5 * time_s) % 64, 5), 3, (255, 255, 255)
        )

    path = tmp_path_factory.mktemp("film") / "overlay.mp4"
    write_video(path, ((time_s, picture(time_s)) for time_s in times_s))
    return toy_measures(spells, bouts), overlay_footage(path, times_s)
