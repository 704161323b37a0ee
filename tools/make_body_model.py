"""Make the body model, one step at a time. mmrgbtdog/zoo/body_model.md gives the order."""

import argparse
from pathlib import Path

from mmrgbtdog.body.authoring import spaces
from mmrgbtdog.body.model import SHIPPED_MODEL, load_body_model
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.atomic import protect_result
from mmrgbtdog.io.meshes import read_vertices


def template(args: argparse.Namespace) -> None:
    """Sculpt, mesh and rig the template."""
    from mmrgbtdog.body.authoring.template import make_template

    spaces.rigged_model(make_template()).save(args.out)


def register(args: argparse.Namespace) -> None:
    """Register the model to the training references: a folder of OBJ files in the rest pose."""
    from mmrgbtdog.body.authoring import references, registration
    from mmrgbtdog.body.export import export_dog

    model = load_body_model(args.model)
    for name, path in references.TRAINING.items():
        reference = references.load_reference(args.data / path)
        rest = registration.register(model, reference, len(model.shape_basis), detail=True).rest_vertices
        export_dog(args.out / f"{name}.obj", model, rest, model.texels(), overwrite=True)
        print(f"registered {name}")


def shapes(args: argparse.Namespace) -> None:
    """Learn the shape space."""
    model = load_body_model(args.model)
    references, real_dogs = (
        [read_vertices(path, len(model.mean_vertices)) for path in paths]
        for paths in (args.references, args.real_dogs)
    )
    population = spaces.draw_population(model, args.drawn)
    spaces.learn_shape_space(model, population, references, real_dogs, args.components).save(args.out)


def textures(args: argparse.Namespace) -> None:
    """Learn the texture space."""
    model = load_body_model(args.model)
    coats = [spaces.read_coat(path, model.mean_texels.shape) for path in args.real_coats]
    spaces.learn_texture_space(model, coats, args.painted, args.components).save(args.out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="STEP")
    steps = {}
    for step in (template, register, shapes, textures):
        steps[step] = commands.add_parser(step.__name__, help=step.__doc__, description=step.__doc__)
        steps[step].set_defaults(run=step)
        steps[step].add_argument("--out", type=Path, required=True)
        steps[step].add_argument("--overwrite", action="store_true")
        if step is not template:
            steps[step].add_argument(
                "--model", type=Path, default=SHIPPED_MODEL, help="the model to start from"
            )
    files = {"type": Path, "nargs": "+", "default": [], "metavar": "FILE"}
    steps[register].add_argument("--data", type=Path, default=Path("data"), help="holds the mesh-* folders")
    steps[shapes].add_argument("--references", **files, help="rest meshes that only widen the space")
    steps[shapes].add_argument("--real-dogs", **files, help="rest meshes that are also sampled from")
    steps[shapes].add_argument(
        "--drawn", type=int, default=spaces.DRAWN_DOGS, help="dogs from the breed table"
    )
    steps[shapes].add_argument("--components", type=int, default=spaces.SHAPE_COMPONENTS)
    steps[textures].add_argument("--real-coats", **files, help=".npy arrays of texels")
    steps[textures].add_argument(
        "--painted", type=int, default=spaces.PAINTED_COATS, help="coats from the painter"
    )
    steps[textures].add_argument("--components", type=int, default=spaces.TEXTURE_COMPONENTS)
    args = parser.parse_args()
    protect_result(args.out, args.overwrite)
    args.run(args)


if __name__ == "__main__":
    run_tool(main)
