import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from posed_dogs import true_dog
from scipy.spatial import procrustes

from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.articulation import SHAPE
from mmrgbtdog.fit.coat import CoatReader
from mmrgbtdog.fit.evidence import Evidence, Targets, UnfittableError
from mmrgbtdog.fit.fitter import STAGES, Fitter
from mmrgbtdog.fit.quality import GOOD_QUALITY, quality_factors
from mmrgbtdog.fit.real_dogs import widened
from mmrgbtdog.fit.result import read_fit, write_fit
from mmrgbtdog.fit.solver import minimise
from mmrgbtdog.metrics.pck import keypoint_hits

CASES = {
    "from its left": ("stand", 80),
    "from its right": ("walk", -100),
    "from the front": ("stand", 15),
    "from behind": ("stand", 165),
    "sitting": ("sit", -40),
    "lying": ("lie", 60),
    "cut off": ("stand", 90, 0, (0, 0, 115, 160)),
}


@pytest.fixture(scope="module")
def fitted(fitter):
    truths = [true_dog(*case) for case in CASES.values()]
    return dict(zip(CASES, zip(truths, fitter([dog.evidence for dog in truths]), strict=True), strict=True))


def quality(fit, model):
    return math.prod(quality_factors(fit, fit.project(model)).values())


@pytest.mark.parametrize("case", CASES)
def test_the_fit_is_right_in_the_photo_and_in_space(fitter, fitted, case):
    truth, fit = fitted[case]
    seen, true = fit.project(fitter.model), truth.evidence
    assert quality_factors(fit, seen)["silhouette_iou"] > 0.88
    assert np.nanmean(keypoint_hits(seen.keypoints, true.keypoints, true.silhouette.sum())) == 1
    # In the camera's axes, so that a dog mirrored in depth or facing the other way fails.
    ours, theirs = (dog.posed(fitter.model).keypoints[:35] @ dog.camera.rotation.T for dog in (fit, truth))
    ours, theirs = ((points - points.mean(0)).ravel() for points in (ours, theirs))
    assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.95
    assert abs(seen.dog.keypoints[[8, 14, 29, 34], 2].min()) < 0.06


def test_a_fit_does_not_depend_on_its_batch(fitter, fitted):
    truth, together = fitted["sitting"]
    (alone,) = fitter([truth.evidence])
    assert procrustes(*(fit.posed(fitter.model).keypoints for fit in (alone, together)))[2] < 2e-3


def test_scrambled_keypoints_give_a_low_quality(fitter, fitted):
    truth, good = fitted["from its left"]
    (bad,) = fitter(
        [replace(truth.evidence, keypoints=np.random.default_rng(0).permutation(truth.evidence.keypoints))]
    )
    assert quality(bad, fitter.model) < GOOD_QUALITY < 0.75 < quality(good, fitter.model)


def test_a_wrong_keypoint_with_a_low_score_is_overruled(fitter, fitted):
    true = fitted["from its left"][0].evidence
    keypoints, scores = true.keypoints.copy(), true.scores.copy()
    keypoints[7], scores[7] = keypoints[7] + (14, 0), 0.05
    (fit,) = fitter([Evidence(keypoints, scores, true.silhouette)])
    assert np.linalg.norm(fit.project(fitter.model).keypoints[7] - true.keypoints[7]) < 4


def random_parameters(fitter):
    priors = fitter.energy.priors
    noise = torch.randn(2, len(priors.mean), generator=torch.Generator().manual_seed(0))
    return priors.mean + 0.7 * priors.spread.clamp(max=1) * noise


@pytest.mark.parametrize(("points", "tolerance"), [(range(43), 0.002), (range(43, 2400, 61), 0.06)])
def test_the_analytic_jacobian_matches_autograd(fitter, points, tolerance):
    body, parameters = fitter.energy.body, random_parameters(fitter).requires_grad_()
    points = torch.tensor(points).expand(2, -1)
    directions = torch.randn(*points.shape, 2, generator=torch.Generator().manual_seed(1))
    posed = body(parameters)
    (expected,) = torch.autograd.grad((posed.image[:, points[0]] * directions).sum(), parameters)
    by_view, pulls = body.image_jacobian(posed, points, directions)
    blocks = [block.sum(1) for block in (by_view, *body.body_jacobians(posed, points, pulls))]
    for found, wanted in zip(blocks, expected.split([block.shape[1] for block in blocks], 1), strict=True):
        assert (found - wanted).norm() < tolerance * wanted.norm()


def test_the_priors_gradient_matches_autograd(fitter):
    parameters = random_parameters(fitter).requires_grad_()
    cost, gradient, _ = fitter.energy.priors(parameters)
    assert torch.allclose(2 * gradient, torch.autograd.grad(cost.sum(), parameters)[0], atol=1e-3, rtol=1e-3)


def test_the_fitter_poses_the_mesh_as_the_body_model_does(fitter):
    parameters = random_parameters(fitter)
    posed = fitter.energy.body(parameters)
    expected = fitter.model.pose(
        fitter.model.rest_vertices(parameters[0, SHAPE].numpy()), posed.dog.pose[0].numpy()
    )
    world = posed.dog.world[0].numpy()
    assert np.allclose(world[48:] - world[0], expected.vertices - expected.keypoints[0], atol=1e-4)


def test_every_tensor_of_a_step_is_on_the_chosen_device(fitted):
    """The meta device refuses to mix with the CPU, as CUDA does."""
    meta = Fitter(device="meta")
    targets = Targets.of([fitted["sitting"][0].evidence], meta.device)
    hypotheses = meta.initialiser(targets, 1)[:, 0]
    parameters, _ = minimise(
        lambda x: meta.energy(x, targets, STAGES[-1]), hypotheses, meta.energy.priors.spread, 1
    )
    assert parameters.is_meta


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_cuda_fits_as_well_as_the_cpu(fitter, fitted):
    truth, on_cpu = fitted["sitting"]
    (on_cuda,) = Fitter(device="cuda")([truth.evidence])
    assert quality(on_cuda, fitter.model) == pytest.approx(quality(on_cpu, fitter.model), abs=0.03)


def test_the_solver_finds_each_problems_own_minimum():
    goals = torch.tensor([[1.0, -2.0], [0.5, 3.0]])

    def energy(x):
        residuals, jacobian = 30 * (x**3 + x - goals**3 - goals), 30 * (3 * x**2 + 1)
        return residuals.square().sum(1), jacobian * residuals, jacobian.square().diag_embed()

    assert torch.allclose(minimise(energy, torch.zeros(2, 2), torch.ones(2), 40)[0], goals, atol=1e-3)


def test_the_coat_is_read_from_the_photo_and_mirrored_to_the_far_side(fitter):
    model, truth = fitter.model, true_dog("stand", 90)
    seen = truth.project(model)
    dark_in_front = np.where(truth.rest_vertices[:, :1] > 0, (0.2, 0.1, 0.0), (0.9, 0.8, 0.6))
    photo = 255 * seen.fragments.interpolate(model.faces, dark_in_front)
    photo[seen.part_map == 0] = (0, 0, 255)
    coat = CoatReader(model)(photo.astype(np.uint8), truth, seen)
    errors = np.abs(coat.texels[: len(dark_in_front)] - dark_in_front).max(1)
    assert np.median(errors[truth.rest_vertices[:, 1] < -0.03]) < 0.03
    assert np.mean(errors < 0.2) > 0.85
    assert 0.3 < coat.seen.mean() < 0.95


def test_widening_adds_small_symmetric_shapes(fitter):
    model = fitter.model
    added = widened(model).shape_basis[len(model.shape_basis) :]
    assert np.allclose(added[:, model.vertex_mirror] * (1, -1, 1), added, atol=2e-3)
    assert 0.004 < np.abs(added).max() < 0.02


def test_a_fit_file_gives_the_fit_back_and_refuses_others(fitter, fitted, tmp_path):
    fit, path = fitted["lying"][1], tmp_path / "fit.npz"
    write_fit(path, fit, quality=0.5)
    again, extras = read_fit(path)
    assert extras == {"quality": 0.5}
    assert np.array_equal(again.project(fitter.model).part_map, fit.project(fitter.model).part_map)
    np.savez(path, format_version=99)
    with pytest.raises(InputError, match="format 99"):
        read_fit(path)
    path.write_text("not a fit")
    with pytest.raises(InputError, match="not a fit"):
        read_fit(path)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"scores": np.zeros(48)}, "0 keypoints"),
        ({"keypoints": np.ones((48, 2))}, "one place"),
        ({"silhouette": np.zeros((50, 50), bool)}, "0 pixels"),
        ({"silhouette": np.ones((50, 50), bool)}, "no outline"),
        ({"silhouette": np.zeros((2, 40_000), bool)}, "32000 pixels"),
    ],
)
def test_too_little_evidence_is_refused_with_the_reason(fitted, change, reason):
    with pytest.raises(UnfittableError, match=reason):
        replace(fitted["lying"][0].evidence, **change)


def test_senseless_evidence_gives_a_finite_poor_fit(fitter):
    rng = np.random.default_rng(0)
    line, speckle, nearly_full = np.eye(300, dtype=bool), rng.random((90, 70)) < 0.05, np.ones((40, 40), bool)
    nearly_full[0, 0] = False
    dogs = [
        Evidence(rng.uniform(0, reach_px, (48, 2)), rng.random(48), mask)
        for mask, reach_px in ((line, 300), (speckle, 1e7), (nearly_full, 40))
    ]
    for fit in fitter(dogs):
        assert np.isfinite(fit.posed(fitter.model).vertices).all()
        assert 0 <= quality(fit, fitter.model) < GOOD_QUALITY
