"""The folder that `frames` writes. It grows a round at a time, and no correction in it is ever replaced."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import find_files
from mmrgbtdog.io.images import read_photo, write_photo
from mmrgbtdog.io.prefilled import cvat, deeplabcut, label_studio
from mmrgbtdog.io.prefilled.deeplabcut import CONFIG_NAME, FRAMES_FOLDER
from mmrgbtdog.io.prefilled.frame import PrefilledFrame, read_frame
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.render.drawing import draw_dog, write_label

PATTERNS = (f"{FRAMES_FOLDER}/*/*", "round*/*")  # of all the rounds' files
_README = "README.txt"
_TILE_PX, _TILES_A_ROW, _MAX_TILES = 320, 5, 100
_LABEL_FILES = (".csv", ".h5", ".json", ".xml", ".zip")
_INSTRUCTIONS = """\
The points in these frames are model-labelled: mmrgbtdog placed them, and many are wrong.
In one of the tools below, move those that are misplaced, delete those that are hidden, and add those
that are missing. Left (green) and right (orange) are the dog's own. {round}/preview.jpg shows them all.

DeepLabCut
  Load config.yaml as a project, label each folder in labeled-data, and save.
  Then: mmrgbtdog train THIS_FOLDER --out my-model

CVAT
  Create a project, and paste {round}/cvat-labels.json into its "Raw" labels.
  Import {round}/cvat.zip as a dataset, in the format "COCO Keypoints".
  A hidden point is one that is switched to "outside".
  Export as "CVAT for images" or "COCO Keypoints", with the images, and unzip that.
  Then: mmrgbtdog train THAT_FOLDER --out my-model

Label Studio
  Start it with LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true, and with
  LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT set to this folder.
  Create a project with {round}/label-studio.xml as its labelling setup. In its settings, add
  labeled-data as a source storage of local files, but do not sync it. Import {round}/label-studio.json.
  Press Update on each task that you correct. Export as JSON, and move that file into this folder.
  Then: mmrgbtdog train THAT_FILE --out my-model

For more frames, which leaves these as they are:
  mmrgbtdog frames VIDEO --model my-model --add --out THIS_FOLDER
"""


def round_folder(number: int) -> str:
    return f"round{number}"


def next_round(out: Path, add: bool, overwrite: bool) -> int:
    if add and overwrite:
        raise InputError("`add=True` keeps the earlier frames, and `overwrite=True` replaces them. Give one.")
    if not (add or overwrite) and any(out.glob(f"{FRAMES_FOLDER}/*/*")):
        raise InputError(f"{out} holds frames already. Give `add=True` for more, or choose another `out`.")
    rounds = (re.fullmatch(r"round(\d+)", path.name) for path in out.glob("round*") if add)
    return 1 + max((int(found[1]) for found in rounds if found), default=0)


def earlier_frames(out: Path) -> list[PrefilledFrame]:
    return [frame for path in find_files(out / FRAMES_FOLDER, [".png"]) if (frame := read_frame(path))]


def refuse_if_corrected(job: Job) -> None:
    """An export of CVAT's or Label Studio's needs the frames that it names, as an edited table does."""
    if any(job.out.glob(f"{FRAMES_FOLDER}/*/*")):
        for path in find_files(job.out, _LABEL_FILES):
            if job.is_users(path.relative_to(job.out).as_posix()):
                raise InputError(
                    f"{path} may hold your corrections, so not even `overwrite=True` replaces these frames. "
                    "Give `add=True` in its place, or choose another `out`."
                )


def write_round(
    job: Job,
    number: int,
    frames: Sequence[PrefilledFrame],
    earlier: Sequence[PrefilledFrame],
    keypoint_set: schema.KeypointSet,
) -> None:
    """Each tool's files for `frames`, whose pictures are in the job's folder already."""
    root, tools = job.folder, job.folder / round_folder(number)
    tools.mkdir()
    dogs = max(len(frame.boxes_xyxy) for frame in (*earlier, *frames))
    deeplabcut.write_tables(root, frames, dogs)
    deeplabcut.write_config(root / CONFIG_NAME, job.out, [*earlier, *frames], keypoint_set, dogs)
    cvat.write_archive(tools / "cvat.zip", root, frames, keypoint_set)
    cvat.write_skeleton(tools / "cvat-labels.json", frames, keypoint_set)
    label_studio.write_tasks(tools / "label-studio.json", frames)
    label_studio.write_interface(tools / "label-studio.xml", keypoint_set)
    write_photo(tools / "preview.jpg", _preview(root, frames[:_MAX_TILES], keypoint_set))
    (root / _README).write_text(_INSTRUCTIONS.format(round=tools.name), "utf-8")
    job.keep(name for name in (CONFIG_NAME, _README) if job.is_users(name))


def _preview(root: Path, frames: Sequence[PrefilledFrame], keypoint_set: schema.KeypointSet) -> np.ndarray:
    tiles = []
    for frame in frames:
        around = np.r_[frame.boxes_xyxy[:, :2].min(0), frame.boxes_xyxy[:, 2:].max(0)]
        crop = Crop.of_box(around, (_TILE_PX, _TILE_PX))
        tile = crop.cut_image(read_photo(root / frame.name))
        for points, shown in zip(crop.to_crop(frame.keypoints), frame.shown, strict=True):
            tile = draw_dog(tile, points, shown, keypoint_set.ours)
        write_label(tile, frame.name.partition("/")[2], np.zeros(2))
        tiles.append(tile)
    across = min(len(tiles), _TILES_A_ROW)
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % across)
    return np.vstack([np.hstack(tiles[start : start + across]) for start in range(0, len(tiles), across)])
