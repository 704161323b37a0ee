"""Calls the PyTorch3D back end in another interpreter: conda-forge builds it for Python 3.9 only.

MMRGBTDOG_PYTORCH3D_PYTHON names that interpreter, which runs this same file.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import Fragments

PYTHON = os.environ.get("MMRGBTDOG_PYTORCH3D_PYTHON")


def rasterise_elsewhere(
    jobs: Sequence[tuple[np.ndarray, np.ndarray, Camera, bool]],
) -> list[tuple[Fragments, float]]:
    """For each set of a rasteriser's arguments, PyTorch3D's fragments and its seconds on one thread."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.npz") for index in range(len(jobs))]
        for index, (vertices_m, faces, camera, cull) in enumerate(jobs):
            np.savez(paths[index], vertices_m=vertices_m, faces=faces, cull=cull, **asdict(camera))
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), "OMP_NUM_THREADS": "1"}
        subprocess.run([str(PYTHON), __file__, *paths], check=True, env=environment)
        results = [dict(np.load(path)) for path in paths]
    return [
        (Fragments(*(result[name] for name in Fragments._fields)), float(result["seconds"]))
        for result in results
    ]


def _answer(path: str) -> None:
    from mmrgbtdog.render.pytorch3d_raster import rasterise

    job = {name: value if value.ndim else value.item() for name, value in np.load(path).items()}
    vertices_m, faces, cull = job.pop("vertices_m"), job.pop("faces"), job.pop("cull")
    start = time.perf_counter()
    fragments = rasterise(vertices_m, faces, Camera(**job), cull)
    np.savez(path, seconds=time.perf_counter() - start, **fragments._asdict())


if __name__ == "__main__":
    for job_path in sys.argv[1:]:
        _answer(job_path)
