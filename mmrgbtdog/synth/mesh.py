"""`mmrgbtdog mesh`: a random dog of the body model as a mesh file."""

from pathlib import Path

import numpy as np

from mmrgbtdog.body.export import coloured_mesh, export_dog
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.sampling import sample_dog
from mmrgbtdog.io import open3d_files
from mmrgbtdog.synth.seeds import check_seed


def write_mesh(
    out: str | Path,
    *,
    breed: str | None = None,
    coat: str | None = None,
    seed: int = 0,
    fine: bool = False,
    show: bool = False,
    overwrite: bool = False,
) -> str:
    """Write a random dog in its rest pose.

    Args:
        out: An `.obj` or rigged `.gltf` file; with Open3D also `.ply`, `.stl` or `.off`.
        breed: Such as "beagle". By default, any.
        coat: Such as "brindle". By default, one that suits the breed.
        seed: Another number gives another dog.
        fine: Nine times the faces, to keep the coat's detail.
        show: Also open it in Open3D's viewer.
        overwrite: Replace the file.

    Returns:
        The dog's breed.

    Example:
        `mmrgbtdog.write_mesh("dog.gltf", breed="beagle")`
    """
    check_seed(seed)
    model = load_body_model()
    dog = sample_dog(model, np.random.default_rng(seed), breed, coat)
    rest = model.rest_vertices(dog.shape) * dog.scale
    export_dog(Path(out), model, rest, dog.texels, fine=fine, overwrite=overwrite)
    if show:
        open3d_files.show(coloured_mesh(model, rest, dog.texels, fine=True))
    return dog.breed
