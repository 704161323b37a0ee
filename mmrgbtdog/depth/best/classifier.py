"""Dog, person or thing: a logistic regression on what both networks, and the recording so far, say of a blob.

Its weights are in the scene network's ONNX file.
"""

import json
from dataclasses import dataclass
from math import log
from pathlib import Path

import numpy as np

from mmrgbtdog.depth.best.candidate_blobs import CandidateBlob, living_chances
from mmrgbtdog.depth.best.scene_network import ANIMAL, SceneNetwork
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.nets.runtime import OnnxNetwork

FORMAT_VERSION = 1
_VERSION_KEY, _WEIGHTS_KEY = "kennel_scene_format", "kennel_scene_classifier"
VERDICTS = ("dog", "person", "thing")
_CUES = (
    *("cloud is a dog", "cloud is a person", "pixels are an animal", "pixels are a person"),
    *("log of pixels", "clearance", "in the dog's place", "bias"),
)
# A blob that was always there was cut out by the scene network, whose word on it then weighs differently.
EVIDENCE = tuple(f"{history}: {cue}" for history in ("arrived", "always there") for cue in _CUES)
_LEAST_CHANCE = 0.005  # neither network is believed further than this, since real frames are new to both
_AMPLE_PIXELS, _MAX_CLEARANCE = 5000, 1.0


def evidence(candidate: CandidateBlob) -> np.ndarray:
    """(2, len(EVIDENCE)) the values if it is not in the dog's place, and if it is."""
    chances = [*living_chances(candidate.kinds).tolist(), *candidate.classes[ANIMAL:].tolist()]
    log_odds = [log((chance + _LEAST_CHANCE) / (1 - chance + _LEAST_CHANCE)) for chance in chances]
    size = log(min(len(candidate.blob.pixels) / _AMPLE_PIXELS, 1))
    clearance, unused = min(candidate.clearance, _MAX_CLEARANCE), [0.0] * len(_CUES)
    rows = [[*log_odds, size, clearance, in_place, 1] for in_place in (0, 1)]
    return np.array([cues + unused if candidate.arrived else unused + cues for cues in rows])


@dataclass(frozen=True, eq=False)
class Classifier:
    weights: np.ndarray  # (len(VERDICTS), len(EVIDENCE))

    def chances(self, values: np.ndarray) -> np.ndarray:
        """(..., len(VERDICTS)) probabilities for (..., len(EVIDENCE)) values."""
        odds = np.exp(values @ self.weights.T)
        return odds / odds.sum(axis=-1, keepdims=True)

    def onnx_metadata(self) -> dict[str, str]:
        return {_VERSION_KEY: str(FORMAT_VERSION), _WEIGHTS_KEY: json.dumps(self.weights.round(4).tolist())}


def load_scene_model(path: Path) -> tuple[SceneNetwork, Classifier]:
    network = OnnxNetwork(path, threads=1)
    check_format(path, "a scene network", network.metadata.get(_VERSION_KEY), FORMAT_VERSION)
    try:
        weights = np.reshape(json.loads(network.metadata[_WEIGHTS_KEY]), (len(VERDICTS), len(EVIDENCE)))
    except (KeyError, ValueError) as error:
        raise InputError(f"{path}: its classifier is damaged. Copy the file again.") from error
    return SceneNetwork(network), Classifier(weights)
