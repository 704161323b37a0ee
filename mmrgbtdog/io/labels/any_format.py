"""Reading labels whose format is told by their content."""

from pathlib import Path

from mmrgbtdog.io.labels.animal_pose import read_animal_pose
from mmrgbtdog.io.labels.coco import read_coco
from mmrgbtdog.io.labels.deeplabcut import collected_data, read_deeplabcut
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.io.labels.files import read_json, reading
from mmrgbtdog.io.labels.stanford_extra import read_stanford_extra
from mmrgbtdog.io.labels.yolo import read_yolo


def read_labels(path: Path, photos: Path) -> list[LabelledDog]:
    """The dogs in a StanfordExtra, Animal-Pose, COCO or DeepLabCut file, or a YOLO or DeepLabCut folder."""
    if path.suffix.lower() == ".csv" or collected_data(path, [".csv", ".h5"]):
        return read_deeplabcut(path)
    if path.is_dir():
        return read_yolo(path, photos)
    with reading(path, "a label file"):
        content = read_json(path)
        if isinstance(content, list):
            return read_stanford_extra(path, photos)
        return (read_animal_pose if isinstance(content["images"], dict) else read_coco)(path, photos)
