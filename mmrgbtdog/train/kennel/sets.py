"""The simulated sets that `best` learns from: many dogs, written ten to a file."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.arrays import read_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.synth.kennel.nights.external_mesh import external_mesh_figure
from mmrgbtdog.synth.kennel.nights.figure import Figure
from mmrgbtdog.synth.kennel.trials import read_split

Row = TypeVar("Row")

# Each set's split and first seed. The SSVM and the classifier learn from dogs that the networks did not.
SETS = {"train": ("train", 0), "ranking": ("train", 500_000), "validation": ("validation", 500_000)}
_DOGS_A_FILE = 10
_TRAINING_MESHES = ("GermanShepherd", "Pug", "Fox")
_EXTERNAL_MESH_EVERY = 8
_figure_of = cache(external_mesh_figure)


def write_set(
    out_dir: Path,
    name: str,
    dogs: int,
    mocap_dir: Path | None,
    meshes: Sequence[Path],
    simulate: Callable[[int, str, Mapping[str, Performance], Figure | None], Iterable[Row]],
    write: Callable[[Path, list[Row]], None],
) -> None:
    """Write what `simulate` gives for each dog's seed, split, clips and figure. Finished files are kept.

    With `meshes`, other artists' dogs take turns as every eighth dog.
    """
    split, first_seed = SETS[name]
    clips = read_split(mocap_dir, split) if mocap_dir else {}
    (out_dir / name).mkdir(parents=True, exist_ok=True)

    def rows(seed: int) -> Iterable[Row]:
        turn, place = divmod(seed, _EXTERNAL_MESH_EVERY)
        external = meshes and place == _EXTERNAL_MESH_EVERY - 1
        return simulate(seed, split, clips, _figure_of(meshes[turn % len(meshes)]) if external else None)

    for start in tqdm(range(0, dogs, _DOGS_A_FILE), name, unit="file", disable=None):
        if not (path := out_dir / name / f"{start:06d}.npz").exists():
            seeds = range(first_seed + start, first_seed + min(start + _DOGS_A_FILE, dogs))
            write(path, [row for seed in seeds for row in rows(seed)])


def read_set(
    folder: Path, rows: str, kind: str, version_key: str, version: int
) -> Iterator[dict[str, np.ndarray]]:
    """The arrays of each file of a set, in order. `rows` is `clouds` or `rooms`, as in its tool's name."""
    paths = sorted(folder.glob("[!.]*.npz"))
    if not paths:
        raise InputError(f"{folder}: no {rows} are in it. Make them with tools/make_best_{rows}.py.")
    for path in paths:
        arrays = read_arrays(path, kind)
        check_format(path, kind, arrays.get(version_key), version)
        yield arrays


def write_sets_from_command_line(
    description: str, dogs: Mapping[str, int], make: Callable[[Path, str, int, Path, Sequence[Path]], None]
) -> None:
    """Call `make`, such as `make_clouds`, for each set in `dogs`, which gives their default sizes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"))
    parser.add_argument("--meshes", type=Path, default=Path("data/mesh-quaternius-dogs"))
    for name, count in dogs.items():
        parser.add_argument(f"--{name}", type=int, default=count, metavar="DOGS", help=f"default: {count}")
    args = parser.parse_args()
    for name in dogs:
        meshes = [args.meshes / f"{mesh}.gltf.gz" for mesh in _TRAINING_MESHES if name == "train"]
        make(args.out, name, getattr(args, name), args.mocap, meshes)
