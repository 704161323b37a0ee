"""Reading labels whose format is told by their content."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.animal_pose import read_animal_pose
from mmrgbtdog.io.labels.coco import coco_labels
from mmrgbtdog.io.labels.cvat import cvat_content
from mmrgbtdog.io.labels.deeplabcut import collected_data, deeplabcut_labels
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.io.labels.files import read_json, reading
from mmrgbtdog.io.labels.label_studio import is_label_studio, label_studio_content
from mmrgbtdog.io.labels.names import FileLabels
from mmrgbtdog.io.labels.stanford_extra import read_stanford_extra
from mmrgbtdog.io.labels.yolo import YAML_SUFFIXES, yolo_labels

# What an unzipped export holds: CVAT's two, Label Studio's two, and ours.
_EXPORTS = (
    *("annotations.xml", "annotations/person_keypoints_*.json"),
    *("result.json", "project-*.json", "annotations.json"),
)


def read_labels(
    path: str | Path, photos: str | Path | None = None, own: Sequence[str] = ()
) -> list[LabelledDog]:
    """Read the dogs that were labelled in DeepLabCut, CVAT or Label Studio, or in a public format.

    Args:
        path: Our `annotations.json`, a label file, or the folder of a project or an unzipped export. The
            public formats are COCO keypoints, YOLO pose, StanfordExtra and Animal-Pose.
        photos: The photos' folder, if they are not where the format keeps them.
        own: Some of `keypoint_names(path)`, to get those keypoints in that order in place of the schema's.

    Returns:
        The dogs, with every point where the file has it.

    Example:
        `mmrgbtdog.read_labels("my-project")[0].keypoints` is (48, 2), with NaN for unlabelled points.
    """
    path = Path(path)
    return _file_labels(path, Path(photos) if photos else None, own).matched(path, own=own)


def keypoint_names(path: Path, photos: Path | None = None) -> list[str]:
    """The names of the dogs' keypoints in labels that `read_labels` takes, as the labels spell them."""
    return _file_labels(path, photos).names


def _file_labels(path: Path, photos: Path | None, own: Sequence[str] = ()) -> FileLabels:
    suffix = "" if path.is_dir() else path.suffix.lower()
    if suffix == ".zip":
        raise InputError(f"{path}: it is zipped. Unzip it, and give the folder.")
    if path.name == "config.yaml" and (path.parent / "labeled-data").is_dir():
        return deeplabcut_labels(path.parent, photos)
    if suffix in (".csv", ".h5") or collected_data(path):
        return deeplabcut_labels(path, photos)
    if path.is_dir() and not (path / "labels").is_dir():
        for files in (sorted(path.glob(pattern)) for pattern in _EXPORTS):
            if files:
                # CVAT writes a file for each subset, and Label Studio dates each export of the same tasks.
                files = files[-1:] if files[0].name.startswith("project-") else files
                return FileLabels.joined([_file_labels(file, photos) for file in files])
    if path.is_dir() or suffix in YAML_SUFFIXES:
        return yolo_labels(path, photos, own)
    with reading(path, "a label file"):
        content = cvat_content(path) if suffix == ".xml" else read_json(path)
        if is_label_studio(content):
            content = label_studio_content(content, path)
        if isinstance(content, list):
            return _as_published(read_stanford_extra(path, photos or path.parent), "stanfordextra")
        if isinstance(content["images"], dict):
            return _as_published(read_animal_pose(path, photos or path.parent), "animalpose")
        return coco_labels(content, path, photos)


def _as_published(dogs: Sequence[LabelledDog], keypoint_set: str) -> FileLabels:
    published = schema.KEYPOINT_SETS[keypoint_set]
    slots = published.indices
    return FileLabels(list(published.names), [replace(dog, keypoints=dog.keypoints[slots]) for dog in dogs])
