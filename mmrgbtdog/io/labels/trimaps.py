"""Oxford-IIIT Pet's trimaps: 1 is the animal, 2 the background, 3 a border that nobody decided."""

from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog.io.images import find_photos, open_image
from mmrgbtdog.io.labels.dog import LabelledDog, corners, in_schema_order
from mmrgbtdog.io.labels.files import reading


def read_trimaps(folder: Path, photos: Path) -> list[LabelledDog]:
    """The dogs only: the set gives cats' files a capital letter."""
    dogs = []
    with reading(folder, "a folder of Oxford-IIIT Pet trimaps"):
        for path in find_photos(folder):
            if path.name[0].isupper():
                continue
            with open_image(path) as image:
                trimap = np.asarray(image)
            if trimap.ndim != 2 or trimap.max() > 3:
                raise ValueError(f"{path.name} has values other than 1, 2 and 3")
            if (trimap == 1).any():
                box = corners(cv2.boundingRect((trimap != 2).astype(np.uint8)))
                dogs.append(
                    LabelledDog(photos / f"{path.stem}.jpg", box, in_schema_order([], []), trimap=path)
                )
    return dogs
