import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from mmrgbtdog.depth.ssvm.larank import LaRank, Pattern, held_out_loss, rbf_kernel, train_larank


def random_patterns(seed, count=12, outputs=4):
    rng = np.random.default_rng(seed)
    losses = [np.append(0, rng.uniform(0.3, 2, outputs - 1)) for _ in range(count)]
    return [Pattern(rng.normal(0, 0.6, (outputs, 3)) + 0.3 * loss[:, None], loss, 0) for loss in losses]


def exact_objective(patterns, c):
    features, losses = np.vstack([p.features for p in patterns]), np.hstack([p.losses for p in patterns])
    gram = np.exp(-cdist(features, features, "sqeuclidean"))
    sums = np.kron(np.eye(len(patterns)), np.ones(len(patterns[0].losses)))
    result = minimize(
        lambda beta: (beta @ losses + beta @ gram @ beta / 2, losses + gram @ beta),
        np.zeros(len(losses)),
        jac=True,
        method="SLSQP",
        bounds=[(None, c * (loss == 0)) for loss in losses],
        constraints={"type": "eq", "fun": lambda beta: sums @ beta, "jac": lambda beta: sums},
        options={"ftol": 1e-10, "maxiter": 1000},
    )
    assert result.success
    return -result.fun


@pytest.mark.parametrize("c", [0.3, 3, 30])
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_reaches_the_objective_of_an_exact_qp_solver(seed, c):
    patterns = random_patterns(seed)
    reached, exact = train_larank(patterns, c, passes=5).objective, exact_objective(patterns, c)
    assert 0.99 * exact <= reached <= 1.0001 * exact


@given(st.integers(0, 1000), st.floats(0.1, 20))
def test_weights_stay_feasible_and_the_dual_never_falls(seed, c):
    solver, objectives = LaRank(3, c), [0.0]
    for pattern in random_patterns(seed, 5):
        solver.learn(pattern)
        objectives.append(solver.objective)
    betas = solver.discriminant.betas
    assert np.diff(objectives).min() > -1e-4
    assert abs(betas.sum()) < 1e-4
    assert betas.max() <= c * 1.0001


def test_first_step_is_the_closed_form():
    solver = train_larank([Pattern(np.array([[0.0], [1.0]]), np.array([0, 1.0]), 0)], c=10)
    assert solver.discriminant.betas == pytest.approx(np.array([1, -1]) / (2 - 2 * np.exp(-1)), rel=1e-4)


def test_identical_outputs_do_not_divide_by_zero():
    solver = train_larank([Pattern(np.zeros((2, 2)), np.array([0, 1.0]), 0)], c=2)
    assert solver.objective == pytest.approx(2)


def test_kernel_is_the_papers():
    a, b = np.random.default_rng(0).normal(size=(2, 5, 4))
    assert rbf_kernel(a, b) == pytest.approx(np.exp(-cdist(a, b, "sqeuclidean")))


def test_the_held_out_loss_is_lower_for_a_c_that_can_fit():
    rng = np.random.default_rng(0)
    # The right output lies on a narrow ring, which a heavily regularised machine blurs away.
    radii = rng.uniform(0, 1.2, (60, 6))
    radii[:, 0] = 0.4
    angles = rng.uniform(0, 2 * np.pi, radii.shape)
    points = np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=-1)
    patterns = [Pattern(p, np.minimum(4 * abs(r - 0.4), 1), 0) for p, r in zip(points, radii, strict=True)]
    assert held_out_loss(patterns, 100) < held_out_loss(patterns, 1e-3)
