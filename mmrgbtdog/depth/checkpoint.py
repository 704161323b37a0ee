"""A detector as named arrays, in an `.npz` file or in a checkpoint of `tools/train.py`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mmrgbtdog.depth.ssvm.detector import Ranker, SegmentDetector
from mmrgbtdog.depth.ssvm.heuristic import HeuristicConstants
from mmrgbtdog.depth.ssvm.larank import Discriminant
from mmrgbtdog.depth.ssvm.paper_candidates import PaperCandidates
from mmrgbtdog.depth.ssvm.skeleton_candidates import SkeletonCandidates
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.arrays import check_shapes, read_arrays, write_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.links import link_target
from mmrgbtdog.zoo import model_file

FORMAT_VERSION = 2
VERSION_KEY = "kennel_ssvm_format"
_SHIPPED_SUFFIXES: dict[str | Path, str] = {"best": ".onnx", "ssvm": ".npz"}
_SHAPES = {
    "ranker": {"mean": "D", "scale": "D", "vectors": "N D", "betas": "N"},
    "skeleton": {
        "start": "14 3",
        "mean": "R D",
        "components": "R D C",
        "landmarks": "R L C",
        "weights": "R E 42",
    },
    "paper": {
        "rounds": "",
        "constants": str(len(HeuristicConstants._fields)),
        "near_paws_first": "",
        "label_offsets": "7 2 2",
    },
}
_LARGEST_CONSTANT = 100.0
# Format 1 stored only the rounds. Its SSVMs were trained on these candidates and features.
_FORMAT_1_CANDIDATES = PaperCandidates(
    constants=HeuristicConstants(
        barycentre_power=0.0,
        torso_level=0.65,
        end_tilt_deg=0.0,
        end_skip=0.0,
        end_gap=0.0,
        paw_drop=1.0,
        paw_length=2.2,
        paw_shortest=1.0,
        paw_inward=_LARGEST_CONSTANT,
        paw_outward=1.0,
        paw_turn_deg=30.0,
        paw_width=0.35,
    ),
    near_paws_first=False,
)


def detector_arrays(detector: SegmentDetector) -> dict[str, np.ndarray]:
    kind = "paper" if isinstance(detector.source, PaperCandidates) else "skeleton"
    arrays = {f"{kind}.{name}": array for name, array in detector.source.arrays().items()}
    return {VERSION_KEY: np.array(FORMAT_VERSION), **arrays, **ranker_arrays(detector.rankers)}


def ranker_arrays(rankers: Mapping[str, Ranker]) -> dict[str, np.ndarray]:
    arrays = {}
    for name, ranker in rankers.items():
        arrays[f"ranker.{name}.mean"], arrays[f"ranker.{name}.scale"] = ranker.mean, ranker.scale
        arrays[f"ranker.{name}.vectors"] = ranker.discriminant.vectors
        arrays[f"ranker.{name}.betas"] = ranker.discriminant.betas
    return arrays


def _under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}


def rankers_from_arrays(arrays: Mapping[str, np.ndarray]) -> dict[str, Ranker]:
    rankers = {}
    for name in {key.partition(".")[0] for key in _under("ranker.", arrays)}:
        own = _under(f"ranker.{name}.", arrays)
        rankers[name] = Ranker(own["mean"], own["scale"], Discriminant(own["vectors"], own["betas"]))
    return rankers


def check_model_shapes(arrays: Mapping[str, np.ndarray], origin: object) -> None:
    for prefix in {key.rpartition(".")[0] for key in arrays}:
        shapes = _SHAPES.get(prefix.partition(".")[0], {})
        check_shapes(origin, arrays, {f"{prefix}.{name}": shape for name, shape in shapes.items()})


def detector_from_arrays(arrays: Mapping[str, np.ndarray], origin: object) -> SegmentDetector:
    """`origin` names the arrays' file in messages."""
    if VERSION_KEY not in arrays:
        raise InputError(
            f"{origin}: not a kennel SSVM. Train one with configs/kennel/ssvm.py, or give a best.onnx."
        )
    check_format(origin, "a kennel SSVM", arrays[VERSION_KEY], FORMAT_VERSION)
    if int(arrays[VERSION_KEY]) == 1 and "paper.rounds" in arrays:
        implied = {f"paper.{name}": array for name, array in _FORMAT_1_CANDIDATES.arrays().items()}
        arrays = {**implied, **arrays}
    check_model_shapes(arrays, origin)
    try:
        rankers = rankers_from_arrays(arrays)
        if paper := _under("paper.", arrays):
            return SegmentDetector(_paper_candidates(paper, origin), rankers)
        return SegmentDetector(SkeletonCandidates.from_arrays(_under("skeleton.", arrays)), rankers)
    except KeyError as error:
        raise InputError(f"{origin}: the array {error} is missing. Copy the file again.") from error


def _paper_candidates(arrays: Mapping[str, np.ndarray], origin: object) -> PaperCandidates:
    source = PaperCandidates.from_arrays(arrays)
    if not all(0 <= value <= _LARGEST_CONSTANT for value in (source.rounds - 1, *source.constants)):
        raise InputError(f"{origin}: the heuristic's rounds or constants are out of range. Train it again.")
    return source


def save_detector(path: Path, detector: SegmentDetector) -> None:
    """Write an `.npz` file, which loads without torch."""
    write_arrays(path, **detector_arrays(detector))


def model_path(model: str | Path) -> Path:
    path = model_file(model, _SHIPPED_SUFFIXES[model]) if model in _SHIPPED_SUFFIXES else Path(model)
    if not path.is_file():
        raise InputError(f"{model}: no such kennel model. Give best, ssvm, or the path of a checkpoint.")
    return link_target(path)


def load_detector(model: str | Path = "ssvm") -> SegmentDetector:
    """The shipped `ssvm`, an `.npz` file from `save_detector`, or a checkpoint from `tools/train.py`."""
    path = model_path(model)
    if path.suffix.lower() == ".onnx":
        raise InputError(f"{model}: not a kennel SSVM. Give ssvm, or the path of its checkpoint.")
    if path.suffix.lower() != ".npz":
        from mmrgbtdog.io.checkpoints import read_checkpoint

        tensors = read_checkpoint(path).get("state_dict", {})
        return detector_from_arrays({key: tensor.numpy() for key, tensor in tensors.items()}, path)
    return detector_from_arrays(read_arrays(path, "a kennel SSVM"), path)
