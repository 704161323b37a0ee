"""One step of the fitter against one through PyTorch3D's soft silhouette, on one thread.

Ours is the whole step: skinning, every energy term, the Jacobian and the solve. PyTorch3D's is only its
silhouette term, forward and backward, for the same mesh at 128 x 128, so the ratio is a lower bound.
MMRGBTDOG_PYTORCH3D_PYTHON names an interpreter that has PyTorch3D; it runs this same file.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch

STEPS = 20
SIDE_PX = 128


def soft_silhouette_seconds(path: str) -> float:
    from pytorch3d.renderer import BlendParams, sigmoid_alpha_blend
    from pytorch3d.renderer.mesh.rasterize_meshes import rasterize_meshes
    from pytorch3d.renderer.mesh.rasterizer import Fragments
    from pytorch3d.structures import Meshes

    mesh, blend = np.load(path), BlendParams(sigma=1e-4)
    vertices = torch.tensor(mesh["vertices"], requires_grad=True)
    start = time.process_time()
    # The blur and the faces a pixel are those of PyTorch3D's tutorial on fitting a mesh to silhouettes.
    buffers = rasterize_meshes(
        Meshes([vertices], [torch.tensor(mesh["faces"]).long()]),
        SIDE_PX,
        blur_radius=math.log(1 / 1e-4 - 1) * blend.sigma,
        faces_per_pixel=50,
    )
    fragments = Fragments(*buffers)
    alpha = sigmoid_alpha_blend(torch.ones_like(fragments.bary_coords), fragments, blend)[..., 3]
    (alpha - 0.5).square().mean().backward()
    return time.process_time() - start


def main() -> None:
    from mmrgbtdog.fit.evidence import Evidence, Targets
    from mmrgbtdog.fit.fitter import BATCH_DOGS, STAGES, Fitter
    from mmrgbtdog.fit.solver import minimise
    from mmrgbtdog.synth.photos.source import SynthPhotos

    fitter, photos = Fitter(device="cpu"), SynthPhotos(plain=True)
    rendered = [photos.photo(0, index).dogs[0] for index in range(BATCH_DOGS)]
    dogs = [Evidence(dog.keypoints, 1.0 * dog.visible, dog.silhouette) for dog in rendered]
    fit = fitter(dogs[:1])[0]
    vertices = fit.posed(fitter.model).vertices
    ndc = 1 - 2 * fit.camera.project(vertices) / photos.size
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mesh.npz")
        np.savez(
            path,
            vertices=np.float32(np.c_[ndc, fit.camera.to_camera(vertices)[:, 2]]),
            faces=fitter.model.faces,
        )
        theirs_s = float(subprocess.check_output([os.environ["MMRGBTDOG_PYTORCH3D_PYTHON"], __file__, path]))
    print(f"PyTorch3D soft silhouette alone: {1000 * theirs_s:.0f} ms a step")
    for batch in (1, BATCH_DOGS):
        with torch.inference_mode():
            targets = Targets.of(dogs[:batch], fitter.device)
            energy, hypotheses = (
                partial(fitter.energy, targets=targets, stage=STAGES[-1]),
                fitter.initialiser(targets, 1),
            )
            start = time.process_time()
            minimise(energy, hypotheses[:, 0], fitter.energy.priors.spread, STEPS)
        ours_s = (time.process_time() - start) / STEPS / batch
        print(
            f"ours, batch of {batch}: {1000 * ours_s:.1f} ms a step a dog, {theirs_s / ours_s:.0f} x faster"
        )
    start = time.process_time()
    fitter(dogs)
    print(f"a whole fit: {(time.process_time() - start) / len(dogs):.2f} s a dog")


if __name__ == "__main__":
    torch.set_num_threads(1)
    if sys.argv[1:]:
        print(soft_silhouette_seconds(sys.argv[1]))
    else:
        main()
