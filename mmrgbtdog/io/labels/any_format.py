"""Reading labels whose format is told by their content."""

from collections.abc import Sequence
from pathlib import Path

from mmrgbtdog.io.labels.animal_pose import read_animal_pose
from mmrgbtdog.io.labels.coco import read_coco
from mmrgbtdog.io.labels.deeplabcut import collected_data, read_deeplabcut
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.io.labels.files import read_json, reading
from mmrgbtdog.io.labels.stanford_extra import read_stanford_extra
from mmrgbtdog.io.labels.yolo import read_yolo


def read_labels(path: Path, photos: Path | None = None, own: Sequence[str] = ()) -> list[LabelledDog]:
    """The dogs in a StanfordExtra, Animal-Pose, COCO or DeepLabCut file, or a YOLO or DeepLabCut folder.

    By default `photos` are beside a label file, or in a YOLO folder's twin. With `own` names, which the
    first two formats do not have, keypoints come in their order and not the schema's.
    """
    if path.suffix.lower() == ".csv" or collected_data(path, [".csv", ".h5"]):
        return read_deeplabcut(path, own=own)
    if path.is_dir():
        return read_yolo(path, photos, own)
    photos = photos or path.parent
    if own:
        return read_coco(path, photos, own=own)
    with reading(path, "a label file"):
        content = read_json(path)
        if isinstance(content, list):
            return read_stanford_extra(path, photos)
        return (read_animal_pose if isinstance(content["images"], dict) else read_coco)(path, photos)
