"""What `Predictor` finds in boxed photos: dogs, false dogs and people."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.boxes import BoxedPhoto, read_boxed_photos
from mmrgbtdog.metrics.bootstrap import pooled_percent, with_interval
from mmrgbtdog.metrics.boxes import match_boxes
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.schema import SPECIES

_TALL_SHARE = 0.2  # of the picture's height


def photo_counts(photo: BoxedPhoto, predictor: Predictor) -> dict[str, tuple[int, int]]:
    """One photo's (count, out of) for each figure."""
    rgb = read_photo(photo.photo)
    dogs, people = (photo.boxes_xyxy[photo.species == SPECIES.index(name)] for name in ("dog", "person"))
    matches = match_boxes(np.reshape([dog.box_xyxy for dog in predictor(rgb)], (-1, 4)), dogs)
    found, false = int((matches >= 0).sum()), int((matches < 0).sum())
    tall = np.flatnonzero(people[:, 3] - people[:, 1] > _TALL_SHARE * len(rgb))
    people_found = match_boxes(predictor.detector(rgb).people_xyxy, people)
    return {
        "dogs found": (found, len(dogs)),
        "false boxes, against the number of dogs": (false if len(dogs) else 0, len(dogs)),
        "photos with every dog and no false box": (found == len(dogs) > 0 and not false, len(dogs) > 0),
        "dog-free photos with a dog reported": (false > 0 and not len(dogs), not len(dogs)),
        "tall people found": (int(np.isin(tall, people_found).sum()), len(tall)),
    }


def score_detector(labels: Path, photos: Path, predictor: Predictor) -> None:
    """Print each figure in percent, with its interval over photos."""
    rows = [photo_counts(photo, predictor) for photo in tqdm(read_boxed_photos(labels, photos), disable=None)]
    if not rows:
        raise InputError(f"{labels}: it lists no photos. Give a COCO file of boxes.")
    for name in rows[0]:
        counts = np.array([row[name] for row in rows], int)
        if counts[:, 1].any():
            print(f"{name}: {with_interval(counts, pooled_percent)},", "{} of {}".format(*counts.sum(0)))
