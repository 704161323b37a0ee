"""Files modelled on public bug reports. They are not part of the repository."""

from datetime import datetime, timezone

import numpy as np
import pytest
from toy_night import toy_measures

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.report.agreement import compare
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.person import PersonScoring


def test_recordings(faults, shared_data):
    for path in faults(16).iterdir():
        recording = open_recording(path)
        depths_m = [frame.depth.mean() * recording.metres_per_unit for frame in recording.frames()]
        assert (depths_m, recording.problems) == (pytest.approx([2, 2.001, 2.002, 2.003]), [])
    kinect = open_recording(shared_data / "recording-azure-kinect-mkv/recording.mkv")
    assert kinect.start == datetime(2020, 8, 31, 15, 20, 37, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    ("number", "labels", "photos", "counts"),
    [
        (2, "result.json", "images", [12, 12]),
        (7, "labels/train", "images/train", [24]),
        (8, "labeled-data", "labeled-data", [12, 12]),
        (12, "result.json", "images", [12, 12]),
        (13, "labeled-data", "labeled-data", [23, 23]),
    ],
)
def test_labels(faults, number, labels, photos, counts):
    for dogs in read_labels(faults(number) / labels, faults(number) / photos), read_labels(faults(number)):
        assert [np.isfinite(dog.keypoints[:, 0]).sum() for dog in dogs] == counts
        assert all(dog.photo.is_file() for dog in dogs)
    if number == 13:
        assert dogs[0].keypoints[schema.KEYPOINT_INDEX["right_ankle"]].tolist() == [84.8, 169.2]


def test_boris(faults):
    def agreement(number, spells):
        videos = sorted((faults(number) / "night").iterdir())
        footage = [Reel(video, 60 * index, 60 * index + 5.8) for index, video in enumerate(videos)]
        night = toy_measures(spells)
        person = PersonScoring(read_scoring(faults(number) / "scoring.csv"))
        return compare(
            night, person.place(Clock(0, datetime(2026, 3, 14, 22).astimezone()), night.end_s, footage)[0]
        )

    for number, gap in (1, [("not_recorded", 54)]), (3, []):
        postures = agreement(number, [("lying", 6), *gap, ("standing", 6)]).postures
        assert (postures.scored_s.sum(), postures.kappa) == (pytest.approx(11.799), 1)
    scans = agreement(14, [("lying", 6), ("standing", 6)]).scans
    assert scans.scored_s.sum() == np.trace(scans.scored_s) == 4


def test_typed_times(faults):
    def spans(name):
        person = PersonScoring(read_scoring(faults(17) / f"{name}.csv"))
        return [
            event[:2]
            for event in person.place(Clock(0, datetime(2026, 3, 14, 18).astimezone()), 14 * 3600)[0]
        ]

    assert spans("good") == [(14400, 15000), (15000, 15600), (15600, 16200)]
    assert spans("fraction") == spans("serial") == spans("excel_us") == spans("good")
    assert spans("excel_ansi") == [(14400, 15000), (15000, 16200)]
    for name in "dotted", "military", "excel_mmss":
        with pytest.raises(InputError, match=r"could be .* or .*scoring_times"):
            spans(name)
