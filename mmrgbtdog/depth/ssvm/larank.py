"""A kernel structural SVM, trained online by LaRank. It knows nothing of what it ranks.

The dual is: maximise -sum(loss * beta) - sum(beta * beta' * K) / 2, where each pattern's betas sum to
0, its true output's is at most C and the others' at most 0.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]

REPROCESS_STEPS = 10
OPTIMISE_STEPS = 10
_FREE = -1
_SMALLEST_STEP = 1e-7


@njit(cache=True, nogil=True, fastmath=True)
def _negative_squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    result = np.empty((len(a), len(b)), np.float32)
    for n in range(len(b)):
        for m in range(len(a)):
            total = np.float32(0)
            for d in range(a.shape[1]):
                total -= (a[m, d] - b[n, d]) ** 2
            result[m, n] = total
    return result


def rbf_kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(M, N) exp(-|a - b|^2) between the rows of (M, D) and (N, D)."""
    return np.exp(_negative_squared_distances(a, b))


class Pattern(NamedTuple):
    """One input: (M, D) joint features and (M,) losses of its possible outputs, and which is true."""

    features: np.ndarray
    losses: np.ndarray
    truth: int


@dataclass(frozen=True, eq=False)
class Discriminant:
    """F(x, y): a weighted sum of kernels about (S, D) support vectors."""

    vectors: np.ndarray
    betas: np.ndarray
    kernel: Kernel = rbf_kernel

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.kernel(features, self.vectors) @ self.betas


class _Support(NamedTuple):
    """Slots for support vectors, with the gradients and kernel values that SMO would recompute."""

    pattern: np.ndarray
    output: np.ndarray
    ceiling: np.ndarray
    beta: np.ndarray
    gradient: np.ndarray
    gram: np.ndarray
    features: np.ndarray


@njit(cache=True, fastmath=True)
def smo_step(support: _Support, plus: int, minus: int) -> None:
    """Move the best amount of weight from one slot to another of the same pattern."""
    gram, beta, gradient = support.gram, support.beta, support.gradient
    curvature = max(gram[plus, plus] + gram[minus, minus] - 2 * gram[plus, minus], 1e-9)
    step = min((gradient[plus] - gradient[minus]) / curvature, support.ceiling[plus] - beta[plus])
    if step > _SMALLEST_STEP:
        beta[plus] += step
        beta[minus] -= step
        for slot in range(len(beta)):
            gradient[slot] -= step * (gram[plus, slot] - gram[minus, slot])


@njit(cache=True)
def _optimise(support: _Support, pattern: int) -> None:
    plus = minus = -1
    for slot in range(len(support.beta)):
        if support.pattern[slot] == pattern:
            has_room = support.beta[slot] < support.ceiling[slot] - _SMALLEST_STEP
            if has_room and (plus < 0 or support.gradient[slot] > support.gradient[plus]):
                plus = slot
            if minus < 0 or support.gradient[slot] < support.gradient[minus]:
                minus = slot
    if plus >= 0:
        smo_step(support, plus, minus)


@njit(cache=True)
def _optimise_several(support: _Support, draws: np.ndarray) -> None:
    patterns = support.pattern[support.ceiling > 0]
    for draw in draws[: len(draws) * (len(patterns) > 0)]:
        _optimise(support, patterns[int(draw * len(patterns))])


class LaRank:
    """Give it patterns one at a time with `learn`, and read the result from `discriminant`."""

    def __init__(self, dimensions: int, c: float, kernel: Kernel = rbf_kernel, seed: int = 0) -> None:
        self._c, self._kernel = c, kernel
        self._rng = np.random.default_rng(seed)
        self._patterns: list[Pattern] = []
        whole, real = np.zeros(0, np.int64), np.zeros(0)
        gram, features = np.zeros((0, 0), np.float32), np.zeros((0, dimensions), np.float32)
        self._support = _Support(whole, whole, real, real, real, gram, features)

    def learn(self, pattern: Pattern) -> None:
        """The paper's schedule: one new step, then ten old steps, each with ten optimising steps."""
        self._patterns.append(pattern._replace(features=pattern.features.astype(np.float32)))
        self.revisit(len(self._patterns) - 1)

    def revisit(self, index: int) -> None:
        """The same schedule for a pattern that was learnt before, as in a further pass over the data."""
        if index in self._support.pattern:
            self.process_old(index)
        else:
            self.process_new(index)
        for _ in range(REPROCESS_STEPS):
            if (supporting := self._support.pattern[self._support.ceiling > 0]).size:
                self.process_old(supporting[self._rng.integers(supporting.size)])
                self.optimise(OPTIMISE_STEPS)

    def process_new(self, index: int) -> None:
        """Raise the true output of a pattern with no support vector against its worst rival."""
        self._step(index, self._patterns[index].truth, self._gradients(index))

    def process_old(self, index: int) -> None:
        """Raise a support pattern's best output that has room against its worst, which may be new."""
        support, gradients = self._support, self._gradients(index)
        has_room = (support.pattern == index) & (support.beta < support.ceiling - _SMALLEST_STEP)
        if (outputs := support.output[has_room]).size:
            self._step(index, outputs[gradients[outputs].argmax()], gradients)

    def optimise(self, steps: int) -> None:
        """Shift weight among the existing support vectors of randomly chosen patterns."""
        _optimise_several(self._support, self._rng.random(steps))

    def _gradients(self, index: int) -> np.ndarray:
        pattern, support = self._patterns[index], self._support
        scores = self._kernel(pattern.features, support.features) @ support.beta.astype(np.float32)
        return -pattern.losses - scores

    def _step(self, index: int, plus: int, gradients: np.ndarray) -> None:
        minus = int(gradients.argmin())
        if gradients[plus] - gradients[minus] > 1e-4:
            slots = self._slot(index, plus, gradients[plus]), self._slot(index, minus, gradients[minus])
            smo_step(self._support, *slots)
        support = self._support
        spent = (support.pattern == index) & (np.abs(support.beta) < _SMALLEST_STEP)
        support.pattern[spent], support.beta[spent], support.ceiling[spent] = _FREE, 0, 0

    def _slot(self, index: int, output: int, gradient: float) -> int:
        """The slot of a pattern's output, made with no weight if it has none."""
        if (held := np.flatnonzero((self._support.pattern == index) & (self._support.output == output))).size:
            return held[0]
        if _FREE not in self._support.pattern:
            self._grow()
        support, pattern = self._support, self._patterns[index]
        slot = int(np.argmax(support.pattern == _FREE))
        support.pattern[slot], support.output[slot], support.gradient[slot] = index, output, gradient
        support.ceiling[slot] = self._c * (output == pattern.truth)
        support.features[slot] = pattern.features[output]
        row = self._kernel(support.features[slot : slot + 1], support.features)[0]
        support.gram[slot], support.gram[:, slot] = row, row
        return slot

    def _grow(self) -> None:
        old = self._support
        more = (0, 32 + len(old.beta) // 5)
        self._support = _Support(
            np.pad(old.pattern, more, constant_values=_FREE),
            np.pad(old.output, more),
            np.pad(old.ceiling, more),
            np.pad(old.beta, more),
            np.pad(old.gradient, more),
            np.pad(old.gram, more),
            np.pad(old.features, (more, (0, 0))),
        )

    @property
    def discriminant(self) -> Discriminant:
        used = self._support.beta != 0
        return Discriminant(
            self._support.features[used], self._support.beta[used].astype(np.float32), self._kernel
        )

    @property
    def objective(self) -> float:
        """The dual's value so far. No step lowers it."""
        support = self._support
        losses = [
            self._patterns[index].losses[output] if index != _FREE else 0.0
            for index, output in zip(support.pattern, support.output, strict=True)
        ]
        return float(-support.beta @ losses - support.beta @ support.gram @ support.beta / 2)


def train_larank(
    patterns: Sequence[Pattern], c: float, passes: int = 1, kernel: Kernel = rbf_kernel, seed: int = 0
) -> LaRank:
    """Learn `patterns` in a random order, then revisit them all for each further pass."""
    solver = LaRank(patterns[0].features.shape[1], c, kernel, seed)
    for index in np.random.default_rng(seed).permutation(len(patterns)):
        solver.learn(patterns[index])
    for index in list(range(len(patterns))) * (passes - 1):
        solver.revisit(index)
    return solver


def held_out_loss(patterns: Sequence[Pattern], c: float) -> float:
    """The loss summed over the last third of `patterns`, after learning the rest."""
    cut = len(patterns) * 2 // 3
    if cut == 0:
        return 0.0
    score = train_larank(patterns[:cut], c).discriminant
    return sum(pattern.losses[score(pattern.features).argmax()] for pattern in patterns[cut:])
