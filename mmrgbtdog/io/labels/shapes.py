"""Joining the shapes of one dog, which CVAT and Label Studio export as separate annotations."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.categories import category_name, is_dog, is_no_dog, names_no_species
from mmrgbtdog.io.labels.dog import box_around, corners

_EDGE_MARGIN = 0.05  # of a box's size: a nose or a toe is often placed just outside it


class ShapeList:
    """Collects a tool's shapes as the content of a COCO file."""

    def __init__(self) -> None:
        self._images: list[dict] = []
        self._shapes: list[dict] = []

    def add_photo(self, name: str) -> None:
        """The photo that the next shapes belong to."""
        self._images.append({"id": len(self._images), "file_name": name})

    def add_skeleton(self, label: str, points: Mapping[str, Sequence[float] | None], group: Hashable) -> None:
        self._add((label, True), group, points=points)

    def add_region(self, label: str, outline: Any, group: Hashable, segmentation: Any = None) -> None:
        """A box around the (N, 2) `outline`, with any silhouette in one of COCO's forms."""
        low, high = np.min(outline, axis=0), np.max(outline, axis=0)
        self._add((label, False), group, bbox=[*low, *(high - low)], segmentation=segmentation)

    def _add(self, category: tuple[str, bool], group: Hashable, **shape: Any) -> None:
        self._shapes.append(
            {"image_id": len(self._images) - 1, "category_id": category, "group": group, **shape}
        )

    def content(self) -> dict:
        names: dict[tuple[str, bool], dict] = defaultdict(dict)
        for shape in self._shapes:
            names[shape["category_id"]] |= dict.fromkeys(shape.get("points", ()))
        for shape in self._shapes:
            if points := shape.get("points"):
                rows = (points.get(name) for name in names[shape["category_id"]])
                shape["keypoints"] = [(0, 0, 0) if row is None else (*row, 2) for row in rows]
        categories = [{"id": key, "name": key[0], "keypoints": list(listed)} for key, listed in names.items()]
        return {"images": self._images, "categories": categories, "annotations": self._shapes}


def labelled_points(entry: dict) -> np.ndarray:
    """(N, 2): an annotation's keypoints whose flag is above 0."""
    rows = np.array(entry.get("keypoints") or [], float).reshape(-1, 3)
    return rows[(rows[:, 2] > 0) & np.isfinite(rows).all(1), :2]


def inside(points: np.ndarray, box_xywh: Sequence[float]) -> np.ndarray:
    """(N,) whether each point is in the box, or at its edge."""
    box = corners(box_xywh)
    margin = _EDGE_MARGIN * (box[2:] - box[:2]).max()
    return ((points >= box[:2] - margin) & (points <= box[2:] + margin)).all(1)


class _Categories:
    """A file's categories by id: `skeletons` name keypoints, and `regions` are the others that are in use."""

    def __init__(self, content: dict) -> None:
        listed = content["categories"]
        self.names = {category["id"]: category_name(category) for category in listed}
        self.skeletons = {one["id"]: len(one["keypoints"]) for one in listed if one.get("keypoints")}
        used = {entry["category_id"] for entry in content["annotations"]}
        self.regions = used & self.names.keys() - self.skeletons.keys()
        dogs = [number for number, name in self.names.items() if is_dog(name)]
        # The category of a dog's box, if no skeleton is called a dog's.
        self.dog = None if any(number in self.skeletons for number in dogs) else next(iter(dogs), None)
        self.any_dog = bool(dogs)
        self.partners = {number: self._partners(number) for number in self.skeletons}

    def fits_any_species(self, skeleton: Any) -> bool:
        name = self.names[skeleton]
        return names_no_species(name) or (len(self.skeletons) == 1 and not (is_dog(name) or is_no_dog(name)))

    def _partners(self, skeleton: Any) -> set:
        """The regions that may be this skeleton's animal, and not a bed that it lies in."""
        names = {number: self.names[number] for number in self.regions}
        if self.fits_any_species(skeleton):
            if self.dog in names:
                return self.regions
            if len(animals := {number for number, name in names.items() if not is_no_dog(name)}) == 1:
                return animals
        elif not is_dog(self.names[skeleton]):
            return {number for number, name in names.items() if name == self.names[skeleton]}
        return {number for number, name in names.items() if is_dog(name) or names_no_species(name)}

    def of_both(self, skeleton: Any, region: Any) -> Any:
        """The region names the species, where the file's dogs are regions."""
        return skeleton if self.dog is None or names_no_species(self.names[region]) else region


def join_shapes(content: dict, path: Path) -> None:
    """Give each skeleton in COCO `content` the box and the silhouette that were drawn for the same animal.

    Shapes belong together by their `group`, or else by overlap. `skeleton_id` is set to the category
    that names an annotation's keypoints.
    """
    categories = _Categories(content)
    if not categories.skeletons or (categories.dog is None and not categories.regions):
        return
    by_photo, kept, moved = defaultdict(list), [], {}
    for entry in content["annotations"]:
        _find_skeleton(entry, categories)
        by_photo[entry["image_id"]].append(entry)
    photo_names = {image["id"]: image["file_name"] for image in content["images"]}
    for photo, entries in by_photo.items():
        regions = _merge_groups([entry for entry in entries if "skeleton_id" not in entry])
        posed = [entry for entry in entries if "skeleton_id" in entry]
        pairs = _pairs(posed, regions, categories.partners)
        # A box comes last, and so wins over a silhouette's.
        for entry, region in sorted(pairs, key=lambda pair: not pair[1].get("segmentation")):
            if "Label Studio" in str(content.get("info")):
                _check_one_animal(entry, region, regions, f"{path}: {photo_names[photo]}")
            entry["bbox"] = region["bbox"]
            entry["segmentation"] = region.get("segmentation") or entry.get("segmentation")
            entry["category_id"] = categories.of_both(entry["skeleton_id"], region["category_id"])
            moved[region["category_id"]] = entry["category_id"]
        kept += posed + [region for region in regions if not any(region is taken for _, taken in pairs)]
    for entry in kept:
        number = entry["category_id"]
        if "skeleton_id" not in entry and not categories.any_dog:
            entry["category_id"] = moved.get(number, number)
        elif (
            categories.dog is not None
            and number in categories.skeletons
            and categories.fits_any_species(number)
        ):
            entry["category_id"] = categories.dog
    content["annotations"] = kept


def _find_skeleton(entry: dict, categories: _Categories) -> None:
    """CVAT files a skeleton that is grouped with a mask or a box under that shape's category."""
    if entry["category_id"] in categories.skeletons:
        entry["skeleton_id"] = entry["category_id"]
    elif entry["category_id"] in categories.regions:
        count = np.size(entry.get("keypoints") or []) // 3
        if len(fitting := [number for number, size in categories.skeletons.items() if size == count]) == 1:
            entry["skeleton_id"] = fitting[0]
            entry["category_id"] = categories.of_both(fitting[0], entry["category_id"])


def _merge_groups(regions: Sequence[dict]) -> list[dict]:
    """One region for each group: its box, with its silhouette."""
    merged: dict[Hashable, dict] = {}
    for region in sorted(regions, key=lambda region: bool(region.get("segmentation"))):
        first = merged.setdefault(region.get("group") or ("alone", id(region)), region)
        old, new = first.get("segmentation"), region.get("segmentation")
        if first is not region and new:
            first["segmentation"] = (
                old + new if isinstance(old, list) and isinstance(new, list) else old or new
            )
    return list(merged.values())


def _pairs(
    posed: Sequence[dict], regions: Sequence[dict], partners: dict[Any, set]
) -> list[tuple[dict, dict]]:
    """The best matches first. A skeleton takes one box and one silhouette at most."""
    offers = []
    for entry in posed:
        if not len(points := labelled_points(entry)) or entry.get("segmentation"):
            continue
        around = box_around(points)
        for region in regions:
            if entry.get("group") and region.get("group"):
                if entry["group"] == region["group"]:
                    offers.append((3.0, entry, region))
            elif region["category_id"] in partners[entry["skeleton_id"]]:
                share, box = inside(points, region["bbox"]).mean(), corners(region["bbox"])
                if share >= 0.5:
                    misfit = np.abs(box - around).sum() / (1 + (box[2:] - box[:2]).sum())
                    offers.append((share + 1 / (1 + misfit), entry, region))
    pairs, taken = [], set[Hashable]()
    for _, entry, region in sorted(offers, key=lambda offer: -offer[0]):
        claims = {id(region), (id(entry), bool(region.get("segmentation")))}
        if not claims & taken:
            pairs.append((entry, region))
            taken |= claims
    return pairs


def _check_one_animal(entry: dict, region: dict, regions: Sequence[dict], place: str) -> None:
    points = labelled_points(entry)
    strays = points[~inside(points, region["bbox"])]
    alike = (other for other in regions if other["category_id"] == region["category_id"])
    if any(inside(strays, other["bbox"]).any() for other in alike):
        raise InputError(
            f"{place} has the keypoints of several dogs, which Label Studio's COCO export mixes up. "
            "Export as JSON."
        )
