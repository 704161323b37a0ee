"""An endless supply of labelled photos, in memory."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmrgbtdog.body.pose_sampler import PoseSampler
from mmrgbtdog.errors import InputError
from mmrgbtdog.render.fragments import Rasteriser
from mmrgbtdog.render.raster import rasterise
from mmrgbtdog.render.renderer import Rendering, render
from mmrgbtdog.render.scene import Scene
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.synth.photos.dogs import DogSampler
from mmrgbtdog.synth.photos.film import develop
from mmrgbtdog.synth.photos.pens import sample_pen_scene
from mmrgbtdog.synth.photos.scenes import sample_scene

MIN_SIZE, MAX_SIZE = 32, 2048
_SCENES = ("photo", "stride", "pen")
# A scene that shows less of its subject than this is drawn again.
_MIN_SHARE_OF_PIXELS, _MIN_VISIBLE_KEYPOINTS = 0.02, 6


class SynthPhotos:
    """Square photos of `size` pixels, over `backgrounds`: a folder, a list of photos, or none.

    `plain` photos show one whole dog from the front or the side, with nothing in the way. `scenes` is
    `photo`, `stride` for a dog that walks past, or `pen` for one under a fixed camera.
    """

    def __init__(
        self,
        backgrounds: Path | str | Sequence[Path | str] | None = None,
        size: int = 256,
        plain: bool = False,
        rasteriser: Rasteriser = rasterise,
        poses: PoseSampler | None = None,
        *,
        scenes: str = "photo",
    ) -> None:
        if scenes not in _SCENES:
            raise InputError(f"There are no {scenes!r} scenes. Use {', '.join(_SCENES)}.")
        self._scenes = scenes
        if not MIN_SIZE <= size <= MAX_SIZE:
            raise InputError(
                f"A size of {size} pixels cannot be rendered. Give one from {MIN_SIZE} to {MAX_SIZE}."
            )
        self.size, self.backdrops = size, Backdrops(backgrounds)
        self._dogs, self._plain, self._rasteriser = DogSampler(poses), plain, rasteriser

    def photo(self, seed: int, index: int) -> Rendering:
        """Photo `index` of the series `seed`, whatever was rendered before. Its first dog is its subject."""
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,)))
        while True:
            rendering = render(self.scene(rng), self._rasteriser)
            subject = rendering.dogs[0]
            if (
                np.count_nonzero(subject.silhouette) >= _MIN_SHARE_OF_PIXELS * self.size**2
                and np.count_nonzero(subject.visible) >= _MIN_VISIBLE_KEYPOINTS
            ):
                return replace(rendering, rgb=develop(rng, rendering.rgb))

    def scene(self, rng: np.random.Generator) -> Scene:
        """A random scene, to change or to render yourself."""
        if self._scenes == "pen":
            return sample_pen_scene(rng, self._dogs, self.backdrops, self.size, 1 + (rng.random() < 0.06))
        return sample_scene(rng, self._dogs, self.backdrops, self.size, self._plain, self._scenes == "stride")
