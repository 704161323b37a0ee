"""Reading back a folder that `mmrgbtdog fit` wrote."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FILE_NAME
from mmrgbtdog.io.labels.files import read_json, reading, relative_path


@dataclass(frozen=True)
class ListedFit:
    path: Path  # for `read_fit`
    quality: float


def list_fits(folder: Path) -> dict[str, list[ListedFit]]:
    """The fitted dogs of each photo, by the photo's name."""
    path, fits = folder / FILE_NAME, defaultdict(list)
    if not path.is_file():
        raise InputError(
            f"{folder}: it has no {FILE_NAME}. Give the `out` folder of a finished mmrgbtdog fit."
        )
    with reading(path, "the result of mmrgbtdog fit"):
        content = read_json(path)
        names = {image["id"]: relative_path(image["file_name"]).as_posix() for image in content["images"]}
        for dog in content["annotations"]:
            fits[names[dog["image_id"]]].append(ListedFit(folder / relative_path(dog["fit"]), dog["score"]))
    return dict(fits)
