"""For Label Studio: a labelling interface, and tasks whose pictures it serves as local files."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.prefilled.frame import DESCRIPTION, PrefilledFrame

_POINT_WIDTH = 0.4  # in percent of the picture's


def write_tasks(path: Path, frames: Sequence[PrefilledFrame]) -> None:
    """The points are an annotation: a prediction that is right, and so left alone, is not exported as one."""
    tasks = [
        {
            "data": {"image": f"/data/local-files/?d={frame.name}", "source": DESCRIPTION},
            # sleap-io reads no task without this.
            "meta": {"video": {"filename": frame.name, "frame_idx": 0, "shape": [1, *frame.size[::-1], 3]}},
            "annotations": [{"result": list(_regions(frame))}],
        }
        for frame in frames
    ]
    path.write_text(json.dumps(tasks), "utf-8")


def _regions(frame: PrefilledFrame) -> Iterator[dict]:
    """The points, each tied to its dog's box if there are several. `origin` changes when one is edited."""
    width, height = frame.size
    shared = {"to_name": "image", "original_width": width, "original_height": height, "image_rotation": 0}
    percent = 100 / np.array(frame.size)

    def region(tool: str, kind: str, name: str, label: str, **value: float) -> dict:
        named = {"id": name, "from_name": tool, "type": kind, "origin": "prediction"}
        return shared | named | {"value": value | {kind: [label]}}

    several = len(frame.boxes_xyxy) > 1
    for dog, (box, points) in enumerate(zip(frame.boxes_xyxy, frame.labels, strict=True), 1):
        (x, y, right, bottom), owner = box * np.tile(percent, 2), f"dog{dog}"
        if several:
            yield region("box", "rectanglelabels", owner, "dog", x=x, y=y, width=right - x, height=bottom - y)
        for number, (name, (x, y)) in enumerate(zip(frame.names, points * percent, strict=True)):
            if np.isfinite(x):
                point = region(
                    "point", "keypointlabels", f"{owner}_{number}", name, x=x, y=y, width=_POINT_WIDTH
                )
                yield point
                if several:
                    yield {"type": "relation", "from_id": point["id"], "to_id": owner, "direction": "right"}


def write_interface(path: Path, keypoint_set: schema.KeypointSet) -> None:
    view = ElementTree.Element("View")
    points = ElementTree.SubElement(view, "KeyPointLabels", name="point", toName="image")
    for index, (name, ours) in enumerate(zip(keypoint_set.names, keypoint_set.ours, strict=True)):
        colour = f"#{bytes(schema.keypoint_colour(ours)).hex()}"
        ElementTree.SubElement(points, "Label", value=name, background=colour, model_index=str(index))
    boxes = ElementTree.SubElement(view, "RectangleLabels", name="box", toName="image", opacity="0")
    ElementTree.SubElement(boxes, "Label", value="dog")
    ElementTree.SubElement(view, "Image", name="image", value="$image", zoomControl="true")
    ElementTree.indent(view)
    path.write_text(ElementTree.tostring(view, "unicode") + "\n", "utf-8")
