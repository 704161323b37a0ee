"""Which of a label file's categories are the dogs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.written_numbers import plain_text

_PART_OF_A_LABEL = r"(b?box|body|mask|pose|skeleton|keypoints|points|silhouette)"
_DOG = re.compile(rf"dogs?|dog[ _-]?{_PART_OF_A_LABEL}|{_PART_OF_A_LABEL}[ _-]dog")
_NO_SPECIES = re.compile(rf"default|animal|{_PART_OF_A_LABEL}")
_NO_DOG = re.compile(r"\b(person|people|human|man|woman|hand|cat|horse|cow|sheep|bird|bed|bowl|toy|ball)s?\b")


def category_name(category: dict) -> str:
    return plain_text(str(category.get("name") or "")).lower().rstrip(".")


def is_dog(name: str) -> bool:
    """`dog`, or a name such as `dog_skeleton`, since CVAT gives each kind of shape its own."""
    return bool(_DOG.fullmatch(name))


def is_no_dog(name: str) -> bool:
    """One of the other things that are often labelled beside dogs."""
    return bool(_NO_DOG.search(name.replace("_", " ")))


def names_no_species(name: str) -> bool:
    """`default`, where Label Studio puts all keypoints, or a name such as `skeleton`."""
    return bool(_NO_SPECIES.fullmatch(name))


def chosen_categories(content: dict, path: Path, wanted: Sequence[str] | None) -> dict[Any, dict]:
    """By id: the categories named in `wanted`, or `all`; by default the dog, or else the only one in use."""
    categories = {category["id"]: category for category in content["categories"]}
    if wanted == "all":
        return categories
    # Exporters repeat a name under several ids, and add a parent category that nothing uses.
    names = {number: category_name(category) for number, category in categories.items()}
    if wanted is None:
        if dogs := {number: categories[number] for number, name in names.items() if is_dog(name)}:
            return dogs
        used = {entry["category_id"] for entry in content["annotations"]}
        if len(used) <= 1 or len(categories) == 1:
            return {number: category for number, category in categories.items() if number in used}
    asked = [name.lower() for name in ([wanted] if isinstance(wanted, str) else wanted or ["dog"])]
    missing = [name for name in asked if name not in names.values()]
    if missing:
        raise InputError(
            f"{path}: no category {missing[0]!r} among {', '.join(list(names.values())[:20])}. "
            "Give the dogs' categories that name, or set the dataset's `categories`."
        )
    return {number: category for number, category in categories.items() if names[number] in asked}
