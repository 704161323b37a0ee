"""The simulated rooms that `best` learns from."""

import numpy as np
import pytest

from mmrgbtdog.depth.best.scene_network import ANIMAL, FLOOR, WINDOW
from mmrgbtdog.errors import InputError
from mmrgbtdog.synth.kennel.rooms.artefacts import misread
from mmrgbtdog.synth.kennel.rooms.room import sample_rooms
from mmrgbtdog.train.kennel.room_frames import RoomFrame, class_map, read_room_frames, write_room_frames


@pytest.fixture(scope="module")
def rendered():
    return [(room, *room.render(room.camera)[:2]) for room in sample_rooms(1, "train", 25, WINDOW)]


def test_each_pixels_class_agrees_with_where_it_is(rendered):
    for room, depth_m, items in rendered:
        points_m, read = room.camera.unproject(room.camera.pixel_grid(), depth_m), depth_m > 0
        assert (points_m[read & (class_map(room, items) == FLOOR), 2] < 0.15).all()
        if room.animal:
            own_m = points_m[read & (items == 0)]
            assert (class_map(room, items)[items == 0] == ANIMAL).all()
            gaps_m = np.linalg.norm(own_m[:, None] - room.animal.joints_m, axis=-1).min(axis=1)
            assert (gaps_m < 0.6 * room.animal.length_m).all()
    assert 5 < sum(room.animal is not None for room, *_ in rendered) < 22


def test_a_misread_frame_has_holes_but_stays_near_the_truth(rendered):
    rng, lost, errors = np.random.default_rng(0), [], []
    for _, depth_m, items in rendered:
        read_m = misread(depth_m, items == 0, rng)
        both = (read_m > 0) & (depth_m > 0)
        assert np.isfinite(read_m).all()
        lost.append(1 - both.sum() / np.count_nonzero(depth_m))
        errors += np.abs(read_m[both] / depth_m[both] - 1).tolist()
    assert 0.03 < np.mean(lost) < 0.5
    assert 0.001 < np.median(errors) < 0.02


def test_rooms_survive_saving(tmp_path):
    with pytest.raises(InputError, match="no rooms"):
        read_room_frames(tmp_path)
    frame = RoomFrame(np.full((2, 3), 1500, np.uint16), np.eye(2, 3, dtype=np.uint8), np.array([9.0, 1, 1]))
    write_room_frames(tmp_path / "0.npz", [frame, frame])
    for read, written in zip(read_room_frames(tmp_path)[1], frame, strict=True):
        assert (read == written).all()
