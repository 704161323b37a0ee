"""A trained model, run on boxes without MMPose: an ONNX file in ONNX Runtime, a checkpoint in torch."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cached_property
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.decoding import decode_maps, dog_weight
from mmrgbtdog.errors import InputError
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.nets.device import on_cpu
from mmrgbtdog.nets.recipe import Recipe
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.zoo import model_file, shipped

# Chosen on validation photos: for the log odds of a detected dog, of any detected animal, and of the species.
_ODDS_WEIGHTS, _CLARITY_WEIGHT, _BIAS = np.array([1, 1, 0.25]), 5.0, -0.5


class DogNetwork:
    """`model` is a shipped model's name, a folder from `train`, a checkpoint or a file from `export`."""

    def __init__(self, model: str | Path, device: str | None = None, threads: int | None = None) -> None:
        path = model_file(model)
        use_twin = (str(model) in shipped(".onnx") or Path(model).is_dir()) and on_cpu(device)
        self._file = model_file(model, ".onnx") if use_twin else path
        self._run, self.recipe = _open(self._file, device, threads)
        # The checkpoint's in either runtime, so that a job begun on a GPU can be merged or ended without one.
        self.fingerprint = digest(path)
        self.keypoint_set = self.recipe.keypoint_set
        self._trained = np.array(self.recipe.trained_keypoints)
        self._slots = np.array(self.keypoint_set.indices)[self._trained]
        self._rows = schema.KEYPOINT_SETS["rgbt"].followed_by(self.keypoint_set.only_own)
        # For each row of a `Dog`'s keypoints, the row that it becomes in a mirrored photo.
        self.mirror = self._rows.mirror

    @cached_property
    def halved(self) -> "DogNetwork | None":
        """A small ONNX network on half of its threads, for two calls at once; None for any other."""
        threads = getattr(self._run, "threads", 1) // 2
        if not threads or self.recipe.hub_encoder:
            return None
        twin = copy(self)
        twin._run, _ = _open(self._file, None, threads)
        return twin

    @property
    def trained_keypoints(self) -> set[str]:
        """The schema's names of the keypoints that it can give."""
        return {schema.KEYPOINTS[slot] for slot in self._slots if slot < len(schema.KEYPOINTS)}

    def output_set(self, name: str | None = None) -> schema.KeypointSet:
        """The set of that name or, by default, the one that the model was trained for.

        That is a fine-tuned model's own, a published set made of just the trained keypoints, or else ours.
        """
        if name is not None:
            return schema.keypoint_set(name)
        if self.keypoint_set.own:
            return self.keypoint_set.only_own
        whole = (each for each in schema.KEYPOINT_SETS.values() if set(each.ours) == self.trained_keypoints)
        return next(whole, self._rows)

    def __call__(
        self,
        rgb: np.ndarray,
        box_xyxy: np.ndarray,
        detected: np.ndarray | None = None,
        mirror: bool | None = None,
    ) -> Dog:
        """The dog in a box.

        `detected` is the detector's scores for the box, if it is one of the detector's. `mirror` says whether
        to average with the mirrored crop; by default, as the model was tested.
        """
        recipe = self.recipe
        size = (recipe.crop_size[0], recipe.crop_size[1])
        crop = Crop.of_box(box_xyxy.astype(np.float32), size, recipe.padding)
        pixels, mirrored = crop.cut_image(rgb)[None], None
        if recipe.mirror if mirror is None else mirror:
            maps, mirrored = self._run_both(pixels, np.ascontiguousarray(pixels[:, :, ::-1]))
        else:
            maps = self._run(pixels)
        prediction = decode_maps(maps, mirrored, self.keypoint_set, recipe.sigma, size)
        in_view, postures, species = (None if each is None else each[0] for each in prediction[4:])

        keypoints, scores = (
            self._as_rows(crop.to_photo(prediction.keypoints[0]), np.nan),
            self._as_rows(prediction.scores[0], 0),
        )
        clarity = float(scores[self._slots].mean()) if len(self._slots) else 1.0
        if species is None:
            score = float(1 if detected is None else detected[0]) * clarity
        else:
            clarity *= float(dog_weight(species[0]))
            score = dog_chance(species, detected, clarity)
            scores *= dog_weight(score)
        return Dog(
            box_xyxy,
            score,
            keypoints,
            scores,
            crop,
            prediction.parts[0],
            rgb.shape[:2],
            recipe.trained_silhouette,
            recipe.trained_parts,
            None if in_view is None else self._as_rows(in_view, 0),
            postures,
            species,
            prediction.heatmaps[0],
            self._rows,
            rgb,
            clarity=clarity,
        )

    def _run_both(self, one: np.ndarray, other: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The outputs for two crops. A small network is quicker on them side by side than in one batch."""
        if halved := self.halved:
            with ThreadPoolExecutor(1) as pool:
                later = pool.submit(halved._run, other)
                return halved._run(one), later.result()
        both = self._run(np.concatenate([one, other]))
        return [each[:1] for each in both], [each[1:] for each in both]

    def _as_rows(self, values: np.ndarray, untrained: float) -> np.ndarray:
        """From the order of the model's keypoints to that of a `Dog`'s."""
        rows = np.full((len(self.mirror), *values.shape[1:]), float(untrained))
        rows[self._slots] = values[self._trained]
        return rows


def dog_chance(species: np.ndarray, detected: np.ndarray | None, clarity: float) -> float:
    """The chance of a dog, from the crop's species, the detector's scores and `Dog.clarity`.

    They err in different ways: a toy has no clear keypoints, and a curled dog may pass for another animal.
    """
    if detected is None:
        return float(species[0])
    dog, _, other_animal = detected
    chances = np.array([dog, dog + other_animal, species[0]]).clip(1e-3, 1 - 1e-3)
    log_odds = np.log(chances / (1 - chances)) @ _ODDS_WEIGHTS + _CLARITY_WEIGHT * clarity + _BIAS
    return float(1 / (1 + np.exp(-log_odds)))


def _open(
    path: Path, device: str | None, threads: int | None
) -> tuple[Callable[[np.ndarray], list[np.ndarray]], Recipe]:
    # Each runtime is imported only for its own files: torch takes seconds.
    if path.suffix.lower() == ".onnx":
        from mmrgbtdog.nets.runtime import OnnxNetwork

        if device is not None and not on_cpu(device):
            raise InputError(f"{path}: ONNX files run on the CPU. For {device}, give the checkpoint.")
        network = OnnxNetwork(path, threads)
        return network, Recipe.from_metadata(network.metadata, path)
    from mmrgbtdog.nets.crop_model import load_crop_model
    from mmrgbtdog.nets.device import choose_device

    chosen = choose_device(device)
    crop_model = load_crop_model(path).to(chosen)
    return crop_model.predict, crop_model.recipe
