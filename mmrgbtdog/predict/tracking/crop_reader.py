"""Running the pose network on two frames at once. A small network gains more from that than from threads."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise

import numpy as np
from numpy.typing import ArrayLike

from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.predict.network import DogNetwork

# A box, and the detector's scores for what is in it, if any. Plain numbers, so that it can be kept as JSON.
Request = list[list[float]]


class CropReader:
    """Its results are the same whether or not it is shown the upcoming frame."""

    def __init__(self, network: DogNetwork) -> None:
        self._network, self._pool = network, ThreadPoolExecutor(2)
        self._started: tuple[np.ndarray | None, dict[str, Future[Dog]]] = None, {}

    def read(self, rgb: np.ndarray, box_xyxy: ArrayLike, detected: ArrayLike) -> Dog:
        return _read(self._network, rgb, box_xyxy, detected)

    def read_all(
        self,
        rgb: np.ndarray,
        wanted: Sequence[Request],
        upcoming: np.ndarray | None,
        planned: Sequence[Request],
    ) -> list[Dog]:
        """The dogs `wanted` in this frame. Work starts on those `planned` for the upcoming one."""
        picture, started = self._started
        started, self._started = started if picture is rgb else {}, (upcoming, {})
        if upcoming is not None and planned and (network := self._network.halved):
            self._started[1].update(
                {str(each): self._pool.submit(_read, network, upcoming, *each) for each in planned}
            )
        return [
            started[str(each)].result() if str(each) in started else self.read(rgb, *each) for each in wanted
        ]


def with_upcoming(
    frames: Iterable[tuple[float, np.ndarray]],
) -> Iterator[tuple[float, np.ndarray, np.ndarray | None]]:
    """Each frame's time and picture, and the next picture."""
    for frame, upcoming in pairwise(chain(frames, [None])):
        assert frame
        yield *frame, upcoming[1] if upcoming else None


def _read(network: DogNetwork, rgb: np.ndarray, box_xyxy: ArrayLike, detected: ArrayLike) -> Dog:
    # Without global heads a dog's score is its likeness, which must not include the detector's.
    scores = np.asarray(detected) if np.size(detected) and network.recipe.global_heads else None
    # Smoothing over frames does the work of the mirrored pass.
    return network(rgb, np.asarray(box_xyxy), scores, mirror=False)
