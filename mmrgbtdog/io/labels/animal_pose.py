"""Animal-Pose's `keypoints.json`: like COCO, but `images` is a mapping and boxes are corners."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.labels.categories import chosen_categories
from mmrgbtdog.io.labels.dog import LabelledDog, in_schema_order
from mmrgbtdog.io.labels.files import read_json, reading, relative_path


def read_animal_pose(path: Path, photos: Path, categories: Sequence[str] | None = None) -> list[LabelledDog]:
    """`categories` are names of species; the default is the dogs."""
    with reading(path, "Animal-Pose's keypoints.json"):
        content = read_json(path)
        if not isinstance(content, dict) or not isinstance(content["images"], dict):
            raise ValueError("it has no mapping of ids to file names")
        chosen = chosen_categories(content, path, categories)
        return [
            LabelledDog(
                photos / relative_path(content["images"][str(entry["image_id"])]),
                np.array(entry["bbox"], float).reshape(4),
                in_schema_order(entry["keypoints"], schema.KEYPOINT_SETS["animalpose"].ours),
            )
            for entry in content["annotations"]
            if entry["category_id"] in chosen
        ]
