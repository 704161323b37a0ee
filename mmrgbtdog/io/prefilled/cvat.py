"""For CVAT: the skeleton that a project needs first, and a "COCO Keypoints" archive to import into it."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.annotations import FILE_NAME, dog_annotation, write_annotations
from mmrgbtdog.io.labels.dog import corner_and_size
from mmrgbtdog.io.prefilled.frame import DESCRIPTION, PrefilledFrame


def write_archive(
    path: Path, project: Path, frames: Sequence[PrefilledFrame], keypoint_set: schema.KeypointSet
) -> None:
    """The frames' files must be under `project`."""
    photos = [
        {"file_name": frame.name, "width": frame.size[0], "height": frame.size[1], "dogs": _dogs(frame)}
        for frame in frames
    ]
    with TemporaryDirectory() as folder, zipfile.ZipFile(path, "w") as archive:
        write_annotations(Path(folder, FILE_NAME), photos, keypoint_set, {"description": DESCRIPTION})
        # Datumaro, which CVAT imports with, requires the list of licences.
        content = json.loads(Path(folder, FILE_NAME).read_bytes()) | {"licenses": []}
        archive.writestr("annotations/person_keypoints_default.json", json.dumps(content))
        for frame in frames:
            archive.write(project / frame.name, f"images/default/{frame.name}")


def _dogs(frame: PrefilledFrame) -> list[dict]:
    """A point with flag 0 keeps the model's guess, which is where CVAT puts it when it is switched on."""
    return [
        dog_annotation(corner_and_size(box), points, 2 * shown, None)
        | {
            "keypoints": [
                v for point, on in zip(points.tolist(), shown, strict=True) for v in (*point, 2 * int(on))
            ]
        }
        | {"attributes": {"source": "auto"}, "segmentation": []}
        for box, points, shown in zip(frame.boxes_xyxy, frame.keypoints, frame.shown, strict=True)
    ]


def write_skeleton(path: Path, frames: Sequence[PrefilledFrame], keypoint_set: schema.KeypointSet) -> None:
    """The text for a project's "Raw" labels. A new skeleton takes the pose of the most complete dog."""
    fullest = max(frames, key=lambda frame: frame.shown[0].sum()).keypoints[0]
    places = (5 + 90 * (fullest - fullest.min(0)) / max(np.ptp(fullest, axis=0).max(), 1)).round(1).tolist()
    lines = [
        '<line x1="{}" y1="{}" x2="{}" y2="{}" '.format(*places[start], *places[end])
        + f'stroke="black" stroke-width="0.5" data-type="edge" data-node-from="{start + 1}" '
        f'data-node-to="{end + 1}"></line>'
        for start, end in schema.bones(keypoint_set.ours)
    ]
    quoted = [escape(name, {'"': "&quot;"}) for name in keypoint_set.names]
    circles = [
        f'<circle r="0.75" cx="{x}" cy="{y}" data-type="element node" data-element-id="{number}" '
        f'data-node-id="{number}" data-label-name="{name}"></circle>'
        for number, ((x, y), name) in enumerate(zip(places, quoted, strict=True), 1)
    ]
    points = [
        {
            "name": name,
            "type": "points",
            "attributes": [],
            "color": f"#{bytes(schema.keypoint_colour(ours)).hex()}",
        }
        for name, ours in zip(keypoint_set.names, keypoint_set.ours, strict=True)
    ]
    dog = {"name": "dog", "type": "skeleton", "attributes": [], "sublabels": points}
    path.write_text(json.dumps([dog | {"svg": "\n".join(lines + circles)}], indent=1), "utf-8")
