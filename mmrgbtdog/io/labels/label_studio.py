"""Label Studio's JSON and JSON-MIN exports: keypoints, rectangles and polygons, in percent of the photo."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import PHOTO_SUFFIXES
from mmrgbtdog.io.labels.shapes import ShapeList, inside

_LABEL_KEYS = ("keypointlabels", "rectanglelabels", "polygonlabels", "labels")


def is_label_studio(content: Any) -> bool:
    first = content[0] if isinstance(content, list) and content else None
    return isinstance(first, dict) and bool(first.keys() & {"data", "annotation_id"})


def label_studio_content(tasks: Any, path: Path) -> dict:
    """One submitted annotation for each photo, as the content of a COCO file. Predictions are left out."""
    by_photo = {}
    for task in sorted(
        tasks, key=lambda task: task.get("updated_at") or "" if "annotation_id" in task else ""
    ):
        if regions := _full_regions(task) if "data" in task else _min_regions(task):
            by_photo[_photo_name(task.get("data", task))] = regions
    if not by_photo:
        raise InputError(f"{path}: it has no submitted annotation. Submit each task, and export again.")
    shapes = ShapeList()
    for name, regions in by_photo.items():
        shapes.add_photo(name)
        _add_regions(shapes, regions, f"{path}: {name}")
    return shapes.content()


def _photo_name(data: dict) -> str:
    texts = [value for value in data.values() if isinstance(value, str)]
    named = (text for text in texts if any(suffix in text.lower() for suffix in PHOTO_SUFFIXES))
    if name := next(named, None):
        return name.rpartition("?d=")[2]  # a path in its local storage
    raise ValueError("a task names no photo")


def _full_regions(task: dict) -> list[dict]:
    """The ground truth if one is marked, or else the latest annotation, with each region's parts in one."""
    submitted = [
        annotation for annotation in task.get("annotations", []) if not annotation.get("was_cancelled")
    ]
    if not submitted:
        return []
    chosen = max(
        reversed(submitted), key=lambda one: (bool(one.get("ground_truth")), one.get("updated_at") or "")
    )
    regions: dict[Hashable, dict] = defaultdict(dict)
    for number, result in enumerate(chosen["result"]):
        if "value" in result:
            regions[result.get("id", number)] |= {"id": number} | result | result["value"]
    for result in chosen["result"]:
        if result.get("type") == "relation":
            for point, other in (result["from_id"], result["to_id"]), (result["to_id"], result["from_id"]):
                if _is_point(regions.get(point, {})) and not _is_point(regions.get(other, {"x": 0})):
                    regions[point].setdefault("parentID", other)
    return list(regions.values())


def _min_regions(task: dict) -> list[dict]:
    lists = (value for value in task.values() if isinstance(value, list))
    return [region for values in lists for region in values if isinstance(region, dict)]


def _is_point(region: dict) -> bool:
    return "x" in region and "height" not in region


def _outline(region: dict) -> np.ndarray:
    """(N, 2) in pixels. A rectangle turns clockwise about its first corner."""
    scale = np.array([region["original_width"], region["original_height"]], float) / 100
    if "points" in region:
        return np.array(region["points"], float) * scale
    corner = np.array([region["x"], region["y"]], float) * scale
    if _is_point(region):
        return corner[None]
    width, height = np.array([region["width"], region["height"]], float) * scale
    turn = np.radians(float(region.get("rotation") or 0))
    axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    return corner + np.array([[0, 0], [width, 0], [width, height], [0, height]]) @ axes


def _add_regions(shapes: ShapeList, regions: Sequence[dict], place: str) -> None:
    points, boxes = [], {}
    for number, region in enumerate(regions):
        label = next((region[key][0] for key in _LABEL_KEYS if region.get(key)), "default")
        if _is_point(region):
            if label != "default":
                points.append((region.get("parentID"), label, _outline(region)))
        elif "x" in region or "points" in region:
            outline, own = _outline(region), ("region", region.get("id", number))
            polygon = [outline.ravel().tolist()] if "points" in region else None
            group: Hashable = ("region", region["parentID"]) if region.get("parentID") else own
            shapes.add_region(label, outline, group, polygon)
            if polygon is None or group == own:
                boxes[group] = [*outline.min(0), *np.ptp(outline, axis=0)]
    several = len({label for _, label, _ in points}) < len(points)
    parents = {parent for parent, _, _ in points if parent}
    skeletons: dict[Hashable, dict] = defaultdict(dict)
    for parent, label, point in points:
        group = ("region", parent) if parent else None
        if not several and len(parents) == 1:
            group = ("region", *parents)
        elif not parent and (several or parents):
            holders = [key for key, box in boxes.items() if inside(point, box).all()]
            group = holders[0] if len(holders) == 1 else "unclear"
        if group == "unclear" or label in skeletons[group]:
            raise InputError(
                f"{place}: it is not clear which dog a point named {label!r} belongs to. "
                "In the Regions panel, drag each dog's points onto its box."
            )
        skeletons[group][label] = point[0].tolist()
    for group, named in skeletons.items():
        shapes.add_skeleton("default", named, group)
