"""From a kennel model's observations to a track."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.floor_track import body_length_m, camera_moved, track_arrays, with_cuts
from mmrgbtdog.depth.observation import Observation


def detection(height_m):
    segments_m = np.full((7, 2, 3), np.nan)
    segments_m[:2] = [[(1, 2, 0.5), (1, 2.4, 0.5)], [(1, 2.4, 0.5), (1, 2.8, 0.5)]]
    camera = Camera.centred(8, 6, 60).looking_at((0, 2, 0), (0, 0, height_m))
    return Observation(SimpleNamespace(camera=camera), segments_m=segments_m, postures=np.eye(4)[0])


def chunk(*seen):
    return track_arrays(np.arange(len(seen)), seen) | {"segments_m": np.array([s.segments_m for s in seen])}


def test_places_and_visitors_are_carried_over():
    arrays = chunk(
        detection(2), Observation(), Observation(person=True), replace(detection(2), second_dog=True)
    )
    assert arrays["track"]["flag"].tolist() == [0, 0, 1, 2]
    assert arrays["track"]["position"][0] == pytest.approx((1, 2.2))
    assert arrays["track"]["facing"][0] == pytest.approx((0, 1), abs=1e-4)
    assert body_length_m([arrays]) == pytest.approx(0.97, abs=0.01)
    assert np.isnan(body_length_m([chunk(Observation())]))
    arrays["segments_m"][:, 1] = np.nan
    assert body_length_m([arrays]) == pytest.approx(0.97, abs=0.01)


@pytest.mark.parametrize(("height_m", "moved"), [(2.01, False), (2.3, True)])
def test_a_floor_found_anew_cuts_the_path(height_m, moved):
    night = [
        chunk(detection(2), detection(2)),
        chunk(Observation()),
        chunk(detection(2), detection(height_m)),
    ]
    frames = np.concatenate(list(with_cuts((0, arrays) for arrays in night)))
    assert frames["cut"].tolist() == [False, False, False, False, True]
    assert camera_moved(night) == moved
