"""What a runtime must know, besides its weights, to use a photo network."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.schema import KeypointSet

# Of the card in a checkpoint's meta, and of the recipe in an ONNX file's metadata.
CARD_KEY = "mmrgbtdog"
FORMAT_VERSION = 2
MAX_CROP_PX = 2048


DETECTOR_METADATA = {CARD_KEY: json.dumps({"format": FORMAT_VERSION, "kind": "detector"})}


def is_detector(metadata: dict[str, str], path: Path) -> bool:
    card = json.loads(metadata.get(CARD_KEY, "{}"))
    if card.get("kind") == "detector":
        check_format(path, "a detector", card["format"], FORMAT_VERSION)
    return card.get("kind") == "detector"


@dataclass(frozen=True)
class Recipe:
    crop_size: tuple[int, ...]  # width, height
    padding: float  # the crop's extent over the box's
    mirror: bool  # whether to average with the mirrored crop
    sigma: float  # of a heatmap's bump, as a fraction of its width
    keypoint_set: KeypointSet
    trained_keypoints: tuple[bool, ...]
    trained_silhouette: bool
    trained_parts: bool
    hub_encoder: bool
    global_heads: bool = False  # whether `in_view`, `postures` and `species` follow the two maps

    def __post_init__(self) -> None:
        width, height = self.crop_size
        if not (0 < min(width, height) <= max(width, height) <= MAX_CROP_PX and 0 < self.padding < 10):
            raise ValueError("no such crop")
        if not (0 < self.sigma < 1 and len(self.trained_keypoints) == len(self.keypoint_set.names)):
            raise ValueError("no such heatmaps")

    def metadata(self) -> dict[str, str]:
        return {CARD_KEY: json.dumps({"format": FORMAT_VERSION} | asdict(self))}

    @classmethod
    def from_metadata(cls, metadata: dict[str, str], path: Path) -> "Recipe":
        try:
            fields = json.loads(metadata[CARD_KEY])
            check_format(path, "an mmrgbtdog photo model", fields.pop("format"), FORMAT_VERSION)
            listed = fields["keypoint_set"]
            names = KeypointSet(tuple(listed["names"]), tuple(listed["ours"]), listed["own"])
            return cls(**fields | {"keypoint_set": names})
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"{path}: not an mmrgbtdog photo model. Use `mmrgbtdog export` on one with our head."
            ) from error
