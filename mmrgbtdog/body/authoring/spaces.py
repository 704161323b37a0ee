"""Make a body model in three steps: the rigged template, its shape space and its texture space."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.linalg import eigh

from mmrgbtdog.body.authoring.anatomy import Deformer
from mmrgbtdog.body.authoring.population import draw_anatomy
from mmrgbtdog.body.authoring.rig import INFLUENCES, make_rig
from mmrgbtdog.body.authoring.template import Template
from mmrgbtdog.body.looks.breeds import BREEDS
from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.sampling import sample_coat
from mmrgbtdog.body.texture import texel_lattice
from mmrgbtdog.errors import InputError

DRAWN_DOGS, SHAPE_COMPONENTS = 1500, 48
PAINTED_COATS, TEXTURE_COMPONENTS = 400, 16
# A reference mesh is one among thousands of drawn dogs: unweighted, it would leave no trace.
_REFERENCE_SHARE = 0.015
# Millimetres matter more on the face than on the flank.
_FACE_EMPHASIS = 2.0


def rigged_model(template: Template) -> BodyModel:
    """A grey model of one shape, the template's."""
    rig = make_rig(template)
    face_texels, to_texels = texel_lattice(template.faces)
    skin_joints = np.argsort(-rig.weights, kind="stable")[:, :INFLUENCES]
    return BodyModel(
        template_vertices=template.vertices,
        faces=template.faces.astype(np.int32),
        face_parts=rig.face_parts,
        face_texels=face_texels,
        vertex_mirror=template.mirror.astype(np.int32),
        vertex_regions=template.regions,
        vertex_fur=rig.fur,
        vertex_flow=rig.flow,
        skin_joints=skin_joints.astype(np.int32),
        skin_weights=np.take_along_axis(rig.weights, skin_joints, 1),
        keypoint_regressor=rig.regressor,
        mean_vertices=template.vertices,
        shape_basis=np.zeros((0, *template.vertices.shape)),
        exemplar_shapes=np.zeros((1, 0)),
        exemplar_breeds=np.array(["mongrel"]),
        mean_texels=np.full((to_texels.shape[0], 3), 0.5),
        texture_basis=np.zeros((0, to_texels.shape[0], 3)),
    )


def template_of(model: BodyModel) -> Template:
    return Template(
        model.template_vertices.astype(float), model.faces, model.vertex_mirror, model.vertex_regions
    )


def principal_components(
    samples: np.ndarray, count: int, sample_weights: np.ndarray, emphasis: np.ndarray | float = 1
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean, basis (count, ...) and coefficients (N, count) of unit variance, for samples (N, ...)."""
    if not 0 < count < len(samples):
        raise InputError(
            f"Cannot learn {count} components from {len(samples)} examples: ask for 1 to {len(samples) - 1}."
        )
    shares = (sample_weights / sample_weights.sum()).astype(np.float32)
    mean = np.tensordot(shares, samples, 1)
    rows = ((samples - mean) * np.float32(emphasis)).reshape(len(samples), -1)
    rows *= np.sqrt(shares)[:, None]
    vectors = eigh((rows @ rows.T).astype(float), subset_by_index=(len(rows) - count, len(rows) - 1))[1][
        :, ::-1
    ]
    basis = (vectors.T.astype(np.float32) @ rows).reshape(count, *mean.shape) / emphasis
    return mean, basis.astype(np.float32), (vectors / np.sqrt(shares)[:, None]).astype(np.float32)


def _normalised(model: BodyModel, vertices: np.ndarray) -> np.ndarray:
    """Symmetric, on the floor, and with the template's trunk length and place."""
    vertices = (vertices + vertices[model.vertex_mirror] * (1, -1, 1)) / 2
    ours, theirs = (model.rest_joints(v)[[0, 2], 0] for v in (model.template_vertices, vertices))
    vertices = vertices * np.ptp(ours) / np.ptp(theirs)
    # A fit can shorten one pair of legs, so the dog is sheared until both reach the floor.
    paws, ahead = model.template_vertices[:, 2] < 0.02, model.template_vertices[:, 0] > ours.mean()
    soles = np.array([min(vertices[paws & end], key=lambda vertex: vertex[2]) for end in (~ahead, ahead)])
    vertices[:, 2] -= np.interp(vertices[:, 0], soles[:, 0], soles[:, 2])
    return vertices - (model.rest_joints(vertices)[0, 0] - ours[0], 0, 0)


def draw_population(model: BodyModel, count: int = DRAWN_DOGS, seed: int = 0) -> tuple[np.ndarray, list[str]]:
    """Rest vertices (about `count`, V, 3) and breeds of dogs made by the anatomical deformers."""
    rng, deform = np.random.default_rng(seed), Deformer(template_of(model), model.weights)
    total = sum(breed.frequency for breed in BREEDS.values())
    breeds = [name for name, b in BREEDS.items() for _ in range(max(1, round(count * b.frequency / total)))]
    return np.array([deform(draw_anatomy(breed, rng)) for breed in breeds], np.float32), breeds


def learn_shape_space(
    model: BodyModel,
    population: tuple[np.ndarray, list[str]],
    references: Sequence[np.ndarray] = (),
    real_dogs: Sequence[np.ndarray] = (),
    components: int = SHAPE_COMPONENTS,
) -> BodyModel:
    """Learn from a drawn population and from further rest vertices (V, 3) of any size.

    `references` only widen the space. `real_dogs` are sampled too, each as the nearest drawn dog's breed.
    """
    drawn, breeds = population
    extra = [_normalised(model, vertices) for vertices in (*real_dogs, *references)]
    samples = np.array([*drawn, *extra], np.float32)
    sampled = len(drawn) + len(real_dogs)
    weights = np.where(np.arange(len(samples)) < sampled, 1, _REFERENCE_SHARE * sampled)
    emphasis = np.where(np.isin(model.vertex_regions, ("head", "jaw")), _FACE_EMPHASIS, 1)[:, None]
    mean, basis, shapes = principal_components(samples, components, weights, emphasis)
    nearest = [breeds[((drawn - dog) ** 2).sum((1, 2)).argmin()] for dog in samples[len(drawn) : sampled]]
    return replace(
        model,
        mean_vertices=mean,
        shape_basis=basis,
        exemplar_shapes=shapes[:sampled],
        exemplar_breeds=np.array(breeds + nearest),
    )


def learn_texture_space(
    model: BodyModel,
    real_coats: Sequence[np.ndarray] = (),
    painted: int = PAINTED_COATS,
    components: int = TEXTURE_COMPONENTS,
    seed: int = 0,
) -> BodyModel:
    """Learn from `painted` coats and from further texels (T, 3)."""
    rng = np.random.default_rng(seed)
    samples = np.array([*(sample_coat(model, rng) for _ in range(painted)), *real_coats], np.float32)
    mean, basis, _ = principal_components(samples, components, np.ones(len(samples)))
    return replace(model, mean_texels=mean, texture_basis=basis)


def read_coat(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    remedy = f"Give a .npy array of shape {shape}, from 0 to 1."
    try:
        texels = np.asarray(np.load(path), np.float32)
    except (ValueError, EOFError) as error:
        raise InputError(f"{path}: not an array of numbers. {remedy}") from error
    if texels.shape != shape or not ((texels >= 0) & (texels <= 1)).all():
        raise InputError(f"{path}: wrong shape or range. {remedy}")
    return texels
