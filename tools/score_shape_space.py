"""Mean surface distance, in % of body length, between the shape space and meshes that it has not seen."""

import argparse
from pathlib import Path

import trimesh

from mmrgbtdog.body.authoring import references, spaces
from mmrgbtdog.body.authoring.registration import register, surface_distances
from mmrgbtdog.body.model import SHIPPED_MODEL, BodyModel, load_body_model
from mmrgbtdog.bootstrap import with_interval
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.meshes import read_vertices

COEFFICIENTS = 30


def report(name: str, model: BodyModel, path: Path) -> None:
    reference = references.load_reference(path)
    fits = {
        "shape and pose": (COEFFICIENTS, True),
        "shape alone": (COEFFICIENTS, False),
        "pose alone": (0, True),
    }
    for label, (coefficients, posed) in fits.items():
        fit = register(model, reference, coefficients, posed)
        distances = surface_distances(reference.surface, trimesh.Trimesh(fit.vertices, model.faces))
        percent = 100 * distances.ravel() / fit.body_length
        print(f"{name:15} {label:15} {with_interval(percent, form='.2f')}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds the mesh-* folders")
    parser.add_argument(
        "--leave-one-out",
        type=Path,
        metavar="DIR",
        help="validate on the registrations in DIR, not on the test meshes",
    )
    args = parser.parse_args()
    model = load_body_model(args.model)
    if args.leave_one_out is None:
        for name, path in references.TEST.items():
            report(name, model, args.data / path)
        return
    count = len(model.mean_vertices)
    registered = {
        name: read_vertices(args.leave_one_out / f"{name}.obj", count) for name in references.TRAINING
    }
    population = spaces.draw_population(model)
    for name, path in references.TRAINING.items():
        others = [vertices for other, vertices in registered.items() if other != name]
        report(name, spaces.learn_shape_space(model, population, others), args.data / path)


if __name__ == "__main__":
    run_tool(main)
