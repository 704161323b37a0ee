"""CVAT's own export, "CVAT for images": skeletons, single points, boxes, polygons and masks."""

from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import MAX_PIXELS
from mmrgbtdog.io.labels.shapes import ShapeList
from mmrgbtdog.io.masks import encode_silhouette


def cvat_content(path: Path) -> dict:
    """The file's shapes, as the content of a COCO file."""
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise ValueError(error) from error
    if root.find("track") is not None:
        raise InputError(
            f'{path}: it is a "CVAT for video" export. Export as "CVAT for images", with images.'
        )
    if root.tag != "annotations":
        raise ValueError("it is not CVAT's XML")
    shapes = ShapeList()
    for image in root.findall("image"):
        shapes.add_photo(image.attrib["name"])
        loose: dict[str | None, dict] = defaultdict(dict)
        for shape in image:
            label, group = shape.get("label", ""), shape.get("group_id")
            if shape.tag == "skeleton":
                points = {point.attrib["label"]: _point(point) for point in shape.findall("points")}
                shapes.add_skeleton(label, points, group)
            elif shape.tag == "points":
                if label in loose[group] or len(_vertices(shape)) > 1:
                    raise InputError(
                        f"{path}: {image.attrib['name']} has several points named {label!r}. "
                        "Label with a skeleton, or name each point and group each dog's."
                    )
                loose[group][label] = _point(shape)
            elif shape.tag == "box":
                shapes.add_region(label, _box_corners(shape), group)
            elif shape.tag == "polygon":
                shapes.add_region(label, _vertices(shape), group, [_vertices(shape).ravel().tolist()])
            elif shape.tag == "mask":
                _add_mask(shapes, shape, int(image.attrib["width"]), int(image.attrib["height"]))
        for group, points in loose.items():
            shapes.add_skeleton("default", points, group)
    return shapes.content()


def _vertices(shape: ElementTree.Element) -> np.ndarray:
    return np.array([pair.split(",") for pair in shape.attrib["points"].split(";")], float).reshape(-1, 2)


def _point(shape: ElementTree.Element) -> list[float] | None:
    """A point that is switched off keeps a position. One that is only occluded is labelled."""
    return None if shape.get("outside") == "1" else _vertices(shape)[0].tolist()


def _box_corners(box: ElementTree.Element) -> np.ndarray:
    x0, y0, x1, y1 = (float(box.attrib[name]) for name in ("xtl", "ytl", "xbr", "ybr"))
    if turn_deg := float(box.get("rotation", 0)):
        return cv2.boxPoints((((x0 + x1) / 2, (y0 + y1) / 2), (x1 - x0, y1 - y0), turn_deg))
    return np.array([[x0, y0], [x1, y1]])


def _add_mask(shapes: ShapeList, shape: ElementTree.Element, width: int, height: int) -> None:
    """Its runs go along the rows of its own box, and begin with background."""
    left, top, columns, rows = (int(shape.attrib[name]) for name in ("left", "top", "width", "height"))
    runs = [int(run) for run in shape.attrib["rle"].split(",")]
    if (
        min(left, top, *runs) < 0
        or sum(runs) != columns * rows
        or max(sum(runs), width * height) > MAX_PIXELS
    ):
        raise ValueError("a mask does not fit its box")
    mask = np.zeros((height, width), bool)
    window = mask[top : top + rows, left : left + columns]
    drawn = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(rows, columns)
    window[:] = drawn[: window.shape[0], : window.shape[1]]
    outline = [[left, top], [left + columns, top + rows]]
    shapes.add_region(shape.get("label", ""), outline, shape.get("group_id"), encode_silhouette(mask))
