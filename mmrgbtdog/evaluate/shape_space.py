"""How closely the shape space fits meshes that it has not seen."""

from pathlib import Path

import trimesh

from mmrgbtdog.body.authoring import references, spaces
from mmrgbtdog.body.authoring.registration import register, surface_distances
from mmrgbtdog.body.model import BodyModel, load_body_model
from mmrgbtdog.io.meshes import read_vertices
from mmrgbtdog.metrics.bootstrap import with_interval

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


def score_shape_space(model_path: Path, data: Path, leave_one_out: Path | None) -> None:
    model = load_body_model(model_path)
    if leave_one_out is None:
        for name, path in references.TEST.items():
            report(name, model, data / path)
        return
    count = len(model.mean_vertices)
    registered = {name: read_vertices(leave_one_out / f"{name}.obj", count) for name in references.TRAINING}
    population = spaces.draw_population(model)
    for name, path in references.TRAINING.items():
        others = [vertices for other, vertices in registered.items() if other != name]
        report(name, spaces.learn_shape_space(model, population, others), data / path)
