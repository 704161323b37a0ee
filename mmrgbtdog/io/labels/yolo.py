"""Ultralytics' pose labels: a text file a photo, with boxes and keypoints as fractions of its size."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import find_files
from mmrgbtdog.io.images import find_photos, photo_size
from mmrgbtdog.io.labels.categories import category_name, is_dog, is_no_dog
from mmrgbtdog.io.labels.dog import LabelledDog, flagged_points
from mmrgbtdog.io.labels.files import read_json, reading
from mmrgbtdog.io.labels.names import FileLabels
from mmrgbtdog.io.text_files import read_text

_KIND = "YOLO dog-pose labels"
YAML_SUFFIXES = (".yaml", ".yml")
_NOT_LABELS = re.compile(r"classes|train|val|valid|test|readme.*|licen[cs]e", re.I)


class _DataSet(NamedTuple):
    """What the files beside the labels say. `dogs` is None where they name no classes."""

    dogs: set[int] | None = None
    keypoints: Sequence[str] = ()
    numbers_a_point: int | None = None


def read_yolo(folder: Path, photos: Path | None = None, own: Sequence[str] = ()) -> list[LabelledDog]:
    """Read a `data.yaml`, or a folder such as `labels/train`, whose photos are in its twin, `images/train`.

    Unless `data.yaml` names the keypoints, they are `own`, or else StanfordExtra's as in Dog-Pose.
    """
    return yolo_labels(folder, photos, own).matched(folder, own=own)


def yolo_labels(path: Path, photos: Path | None = None, own: Sequence[str] = ()) -> FileLabels:
    with reading(path, _KIND):
        given = path.suffix.lower() in YAML_SUFFIXES
        description = path if given else _description_near(path)
    with reading(description or path, _KIND):
        described = _read_description(description) if description else {}
        data_set = _data_set(described)
    with reading(path, _KIND):
        folders = _label_folders(path, described) if given else [path]
        files = {folder: _label_files(folder) for folder in folders}
        if not any(files.values()):
            raise ValueError("it leads to no .txt files" if given else "it is not a folder of .txt files")
    names = data_set.keypoints or own or schema.KEYPOINT_SETS["stanfordextra"].names
    if len(own) == len(names) and not {name.casefold() for name in own} & {name.casefold() for name in names}:
        names = own
    dogs = []
    for folder, texts in files.items():
        for text, photo in zip(texts, _photos(texts, folder, photos), strict=True):
            with reading(text, _KIND):
                lines = (line.replace(",", ".").split() for line in read_text(text).splitlines())
                for numbers in (np.array(line, float) for line in lines if line and line[0][:3] != "```"):
                    if data_set.dogs is None or numbers[0] in data_set.dogs:
                        dogs.append(_dog(numbers, photo, len(names), data_set.numbers_a_point))
    return FileLabels(list(names), dogs)


def _description_near(folder: Path) -> Path | None:
    """Ultralytics' YAML or Label Studio's `notes.json`: in the folder, or in the root of its data set."""
    folder = folder.absolute()
    roots = {folder: ""}
    if labels := next((path for path in (folder, *folder.parents[:2]) if path.name == "labels"), None):
        # Roboflow's is above train/labels, where it could also be another data set's.
        roots |= {labels: "", labels.parent: "", labels.parent.parent: f"{labels.parent.name}/images"}
    for root, mention in roots.items():
        listed = (file for file in root.glob("[!.]*.[yY]*") if file.suffix.lower() in YAML_SUFFIXES)
        for file in sorted(listed, key=lambda path: (not path.name.startswith("data"), path.name)):
            text = read_text(file)
            if (file.stem == "data" or re.search(r"(^|[\r\n]) *names\W*:", text, re.I)) and mention in text:
                return file
        if (root / "notes.json").is_file() and (root / "classes.txt").is_file() and not mention:
            return root / "notes.json"
    return None


def _read_description(path: Path) -> dict[str, Any]:
    if path.suffix == ".json":
        categories = read_json(path)["categories"]
        return {
            "names": {category["id"]: category["name"] for category in categories},
            "kpt_names": {category["id"]: category.get("keypoints") for category in categories},
        }
    try:
        text = re.sub(r"```\w*", "", read_text(path)).replace("\xa0", " ").expandtabs(2)
        if not isinstance(described := yaml.safe_load(text), dict):
            raise ValueError("it names no classes")
        return {str(key).strip().lower(): value for key, value in described.items()}
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())[:200]) from error


def _data_set(described: dict[str, Any]) -> _DataSet:
    def by_class(value: Any) -> dict[int, Any]:
        return (
            {int(key): one for key, one in value.items()}
            if isinstance(value, dict)
            else dict(enumerate(value))
        )

    classes = {
        key: category_name({"name": str(name or "")})
        for key, name in by_class(described.get("names") or []).items()
    }
    # With no class named dog, the classes are breeds or the dogs' own names.
    dogs = {key for key, name in classes.items() if is_dog(name)}
    dogs = dogs or {key for key, name in classes.items() if not is_no_dog(name) or [*classes] == [0]}
    if classes and not dogs:
        raise ValueError("none of its classes is a dog")
    listed = described.get("kpt_names") or []
    if isinstance(listed, dict):
        listed = next((names for key, names in by_class(listed).items() if key in dogs and names), [])
    shape = described.get("kpt_shape")
    return _DataSet(dogs or None, [str(name) for name in listed], int(shape[1]) if shape else None)


def _twin(folder: Path, old: str, new: str) -> Path:
    before, found, after = f"{folder.absolute().as_posix()}/".rpartition(f"/{old}/")
    return Path(f"{before}/{new}/{after}") if found else folder


def _label_folders(path: Path, described: dict[str, Any]) -> list[Path]:
    """Each split's labels. The paths in a copied file are often another computer's, and then all count."""
    splits = [described.get(split) or [] for split in ("train", "val", "test")]
    listed = [str(name) for split in splits for name in (split if isinstance(split, list) else [split])]
    for root in path.parent, path.parent / str(described.get("path") or ""):
        # Roboflow writes ../train/images for a folder beside the file.
        found = (
            root / name if (root / name).is_dir() else root / name.removeprefix("../") for name in listed
        )
        if folders := [twin for images in found if (twin := _twin(images, "images", "labels")).is_dir()]:
            return list(dict.fromkeys(folders))
    return [path.parent]


def _label_files(folder: Path) -> list[Path]:
    files = find_files(folder, [".txt"])
    files = [path for path in files if "labels" in path.relative_to(folder).parts] or files
    return [path for path in files if not _NOT_LABELS.fullmatch(path.stem) or _has_numbers(path)]


def _has_numbers(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(rb"\d+ [\d.]+ [\d.]+ ", file.read(100)))


def _photos(texts: Sequence[Path], folder: Path, photos: Path | None) -> list[Path]:
    """Each label file's photo, in `photos` or else in the twin of the file's folder."""
    stems: dict[Path, dict[Path, Path]] = {}

    def find(root: Path, name: Path) -> Path | None:
        if root not in stems:
            stems[root] = {photo.relative_to(root).with_suffix(""): photo for photo in find_photos(root)}
        return stems[root].get(name.with_suffix(""))

    found = []
    for text in texts:
        twin = _twin(text.parent, "labels", "images")
        photo = (photos and find(photos, text.relative_to(folder))) or find(twin, Path(text.name))
        if not photo:
            raise InputError(
                f"{text}: no image of this name in {photos or twin}. Add it, or remove the label file."
            )
        found.append(photo)
    return found


def _dog(numbers: np.ndarray, photo: Path, count: int, numbers_a_point: int | None) -> LabelledDog:
    if len(numbers) - 5 not in [count * each for each in ([numbers_a_point] if numbers_a_point else [2, 3])]:
        raise ValueError(
            f"a line has {len(numbers)} numbers, where {count} keypoints make "
            f"{5 + (numbers_a_point or 3) * count}; name yours under kpt_names in data.yaml"
        )
    rows = numbers[5:].reshape(count, -1)
    if rows.shape[1] == 2:
        if rows.max() > 1.5:
            raise ValueError(f"a line has {len(rows) * 2 // 3} keypoints, where {count} are expected")
        # With no flags, a point that is not labelled lies at the origin or before it.
        rows = np.c_[rows, (rows > 0).any(1)]
    if numbers[1:5].max() > 1.5:
        raise ValueError("a box is in pixels, not in fractions of the photo")
    size = photo_size(photo)
    centre, extent = numbers[1:3] * size, numbers[3:5] * size
    box = np.concatenate([centre - extent / 2, centre + extent / 2])
    return LabelledDog(photo, box, flagged_points(rows, count) * size)
