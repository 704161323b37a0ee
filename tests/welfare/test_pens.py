"""`pens.json`."""

import json
from datetime import time

import pytest

from mmrgbtdog.errors import InputError
from mmrgbtdog.welfare.pens import read_pens, write_pens

SQUARE = [[0, 0], [100, 0], [100, 100], [0, 100]]
FLOOR = {"corners": [[0, 100], [100, 100], [90, 20], [10, 20]], "size_m": [2, 3]}


def saved(tmp_path, *pens, **head):
    (path := tmp_path / "pens.json").write_text(json.dumps({**head, "pens": pens}))
    return path


def test_pens_come_back_as_written_and_scale_to_the_video(tmp_path):
    zones, hours = [{"name": "bed", "outline": SQUARE[:3]}], [["22:00", "06:30"]]
    pen = {"name": "A", "dog": "Zoë", "outline": SQUARE, "floor": FLOOR, "zones": zones, "leave_out": hours}
    pens = read_pens(saved(tmp_path, pen, {"outline": SQUARE}, picture_size=[200, 100]))
    assert [(pen.name, pen.dog) for pen in pens] == [("A", "Zoë"), ("Pen 2", "")]
    write_pens(tmp_path / "again.json", pens)
    assert read_pens(tmp_path / "again.json") == pens
    assert pens[0].in_picture((400, 200)).floor.corners_px[2] == (180, 40)
    with pytest.raises(InputError, match="drawn on a picture of 200 x 100"):
        pens[0].in_picture((640, 480))


@pytest.mark.parametrize("hours", ['[["8:00", "9.30"]]', '["08:00", "09:30"]', '["8am - 9:30 AM"]'])
def test_a_file_typed_by_hand(tmp_path, hours):
    text = f'\ufeff{{"Pens": [{{"Name": 3, "Outline": {SQUARE}, // the left one\n "Leave out": {hours},}}]}}'
    (tmp_path / "pens.json").write_text(text, "utf-8")
    [pen] = read_pens(tmp_path / "pens.json")
    assert (pen.name, pen.leave_out) == ("3", ((time(8), time(9, 30)),))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outline": None}, '"outline" is missing'),
        ({"outline": [[0, 0], [1, "x"], [2, 2]]}, "not as expected"),
        ({"outline": [[0, 0], [100, 0], [30, 100], [60, 100]]}, "crosses itself"),
        ({"outline": [[0, 0], [0.5, 0], [0.5, 1]]}, "Give its outline in pixels"),
        (
            {"floor": FLOOR | {"corners": [[0, 140], [100, 100], [90, 20], [10, 20]]}},
            r"\(0, 140\) is outside",
        ),
        ({"floor": FLOOR | {"size_m": [200, 300]}}, "Give metres"),
        ({"leave_out": [["late", "09:00"]]}, "Write spells as"),
        ({"zone": []}, "nothing is called 'zone'"),
        ({"name": "pen 1"}, "two pens are called"),
    ],
)
def test_a_mistake_is_named(tmp_path, changes, message):
    path = saved(tmp_path, {"outline": SQUARE}, {"outline": SQUARE} | changes, picture_size=[200, 100])
    with pytest.raises(InputError, match=f"pens.json: .*{message}"):
        read_pens(path)


def test_a_version_with_a_point_and_names_that_no_file_can_hold(tmp_path):
    (pen,) = read_pens(saved(tmp_path, {"dog": "Rex\0\ud83d", "outline": SQUARE}, version=1.0))
    assert pen.dog == "Rex"
