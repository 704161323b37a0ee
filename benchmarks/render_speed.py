"""Times rasterisers and whole samples on one core: `python -m benchmarks.render_speed`."""

import argparse
import resource
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import open3d as o3d

from benchmarks.render_labels import ray_caster
from benchmarks.render_pytorch3d import PYTHON, rasterise_elsewhere
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.raster import rasterise
from mmrgbtdog.synth.photos.source import SynthPhotos

_POSES, _REPEATS = 8, 9


def median_ms(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(_REPEATS):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return 1000 * float(np.median(seconds))


def cast(vertices_m: np.ndarray, faces: np.ndarray, rays: o3d.core.Tensor) -> object:
    """Each pose is a new mesh, so building the ray caster's tree is part of its work. Making rays is not."""
    return ray_caster(vertices_m, faces).cast_rays(rays, nthreads=1)


def pinhole_rays(camera: Camera) -> o3d.core.Tensor:
    directions = camera.unproject(camera.pixel_grid(), 1.0) - camera.position_m
    return o3d.core.Tensor(np.dstack(np.broadcast_arrays(camera.position_m, directions)).astype(np.float32))


def compare_rasterisers() -> None:
    """Back faces are drawn too, since the ray caster cannot skip them."""
    source = SynthPhotos(plain=True)
    scenes = [source.scene(np.random.default_rng(index)) for index in range(_POSES)]
    jobs = [(scene.surfaces[0].vertices_m, scene.surfaces[0].faces, scene.camera, False) for scene in scenes]
    times_ms = {
        "mmrgbtdog": [median_ms(partial(rasterise, *job)) for job in jobs],
        "Open3D": [median_ms(partial(cast, *job[:2], pinhole_rays(job[2]))) for job in jobs],
    }
    if PYTHON:
        times_ms["PyTorch3D"] = [1000 * seconds for _, seconds in rasterise_elsewhere(jobs)]
    for name, values in times_ms.items():
        ratio = np.mean(values) / np.mean(times_ms["mmrgbtdog"])
        print(f"{name}: {np.mean(values):.2f} ms for {len(jobs[0][1])} faces, {ratio:.1f} times ours")


def time_samples(count: int, backgrounds: Path | None) -> None:
    source = SynthPhotos(backgrounds)
    for index in range(600):  # compiles, and makes the procedural textures
        source.photo(1, index)
    for block in np.array_split(np.arange(count), 5):
        start = time.perf_counter()
        for index in block.tolist():
            source.photo(0, index)
        rate = len(block) / (time.perf_counter() - start)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"up to sample {block[-1] + 1}: {rate:.0f} a second, peak memory {peak_mb:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=3000)
    parser.add_argument("--backgrounds", type=Path)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    time_samples(args.samples, args.backgrounds)
    compare_rasterisers()


if __name__ == "__main__":
    main()
