import json
from pathlib import Path

import pytest

from mmrgbtdog.errors import InputError
from mmrgbtdog.predict.inputs import match_boxes


@pytest.fixture
def match(tmp_path):
    """For photos named from `root`, the places of their boxes in a file with one box a `listed` name."""

    def run(root, names, listed, box=(1, 2, 30, 40)):
        images = [{"id": n, "file_name": name} for n, name in enumerate(listed)]
        boxes = [{"image_id": n, "bbox": box} for n in range(len(listed))]
        (tmp_path / "b.json").write_text(json.dumps({"images": images, "annotations": boxes}))
        found, unmatched = match_boxes(tmp_path / "b.json", {name: Path(root, name) for name in names})
        return [list(found[name]) for name in names], unmatched

    return run


def test_names_may_start_at_another_folder(match):
    assert match("/set/b", ["0.jpg"], ["a/0.jpg", "b\\0.jpg"]) == ([[1]], ["a/0.jpg"])
    assert match("/set", ["a/0.jpg", "b/1.jpg"], ["1.jpg", "/set/a/0.jpg"]) == ([[1], [0]], [])
    assert match("/set", ["a/0.jpg"], ["0.jpg", "./a/0.jpg"]) == ([[1]], ["0.jpg"])


@pytest.mark.parametrize(
    ("root", "names", "listed"),
    [("/set/b", ["0.jpg"], ["0.jpg", "b/0.jpg"]), ("/set", ["a/0.jpg", "b/0.jpg"], ["0.jpg"])],
)
def test_a_name_in_doubt_is_not_guessed(match, root, names, listed):
    with pytest.raises(InputError, match="could be"):
        match(root, names, listed)


def test_boxes_in_fractions_of_the_photo_are_refused(match):
    with pytest.raises(InputError, match="in pixels"):
        match("/set", ["0.jpg"], ["0.jpg"], (0.1, 0.1, 0.5, 1))
