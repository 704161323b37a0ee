import numpy as np
import pytest
import trimesh

from mmrgbtdog.body.authoring import references, spaces
from mmrgbtdog.body.authoring.registration import register, surface_distances
from mmrgbtdog.body.authoring.template import make_template
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.errors import InputError

MODEL = load_body_model()


def test_the_tool_remakes_the_shipped_template():
    made = spaces.rigged_model(make_template())
    ours, shipped = (trimesh.Trimesh(m.template_vertices, m.faces, process=False) for m in (made, MODEL))
    assert ours.is_volume and ours.faces.shape == shipped.faces.shape
    # Rounding on another processor may collapse other edges, so compare surfaces and not vertices.
    assert surface_distances(ours, shipped, 200).mean() < 0.001


def test_a_real_dog_of_any_size_enters_the_shape_space(tmp_path):
    population = spaces.draw_population(MODEL, 36)
    humped = MODEL.mean_vertices.copy()
    humped[:, 2] += 0.08 * np.exp(-((humped - (-0.08, 0, 0.55)) ** 2).sum(1) / 0.01)
    errors = []
    for real_dogs in ([], [0.4 * humped + (3, 0, 1)]):
        spaces.learn_shape_space(MODEL, population, real_dogs=real_dogs, components=30).save(tmp_path / "m")
        model = load_body_model.__wrapped__(tmp_path / "m")
        fits = [model.rest_vertices(shape) for shape in model.exemplar_shapes]
        errors.append(min(np.abs(fit - humped).max() for fit in fits))
        assert np.allclose(model.exemplar_shapes.std(0), 1, atol=0.01)
    assert errors[1] < 0.01 < errors[0]


def test_a_real_coat_enters_the_texture_space():
    green = np.tile([0.1, 0.9, 0.1], (len(MODEL.mean_texels), 1))
    model = spaces.learn_texture_space(MODEL, [green], painted=12, components=5)
    texture = np.linalg.lstsq(
        model.texture_basis.reshape(5, -1).T, (green - model.mean_texels).ravel(), rcond=None
    )[0]
    assert np.abs(model.texels(texture) - green).mean() < 0.02
    with pytest.raises(InputError, match="3 examples"):
        spaces.learn_texture_space(MODEL, painted=3)


def test_thirty_coefficients_fit_a_reference(shared_data):
    reference = references.load_reference(shared_data / references.TRAINING["Husky"])
    fit = register(MODEL, reference, 30)
    distances = surface_distances(reference.surface, trimesh.Trimesh(fit.vertices, MODEL.faces), 200)
    assert distances.mean() / fit.body_length < 0.008
