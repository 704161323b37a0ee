"""The cheapest path through states, by the Viterbi algorithm."""

import numpy as np


def cheapest_states(costs: np.ndarray, step_costs: np.ndarray) -> np.ndarray:
    """The (N,) states with the least sum of (N, K) `costs` and (N, from, to) `step_costs`, for numba."""
    steps, states = costs.shape
    came_from, totals = np.zeros((steps, states), np.int64), costs[0].copy()
    for step in range(1, steps):
        before = totals.copy()
        for state in range(states):
            best, source = before[state] + step_costs[step, state, state], state
            for other in range(states):
                if before[other] + step_costs[step, other, state] < best:
                    best, source = before[other] + step_costs[step, other, state], other
            totals[state], came_from[step, state] = best + costs[step, state], source
    chosen = np.full(steps, totals.argmin())
    for step in range(steps - 1, 0, -1):
        chosen[step - 1] = came_from[step, chosen[step]]
    return chosen


def cheapest_paths(costs: np.ndarray, step_costs: np.ndarray) -> np.ndarray:
    """The same for B chains at once, quick without numba: (N, B) from (N, B, K) and (N, B, from, to)."""
    totals = costs.astype(float)
    for step in range(1, len(costs)):
        totals[step] += (totals[step - 1, :, :, None] + step_costs[step]).min(1)
    came_from = (totals[:-1, :, :, None] + step_costs[1:]).argmin(2)
    chosen, chains = np.tile(totals[-1].argmin(1), (len(costs), 1)), np.arange(costs.shape[1])
    for step in range(len(costs) - 2, -1, -1):
        chosen[step] = came_from[step, chains, chosen[step + 1]]
    return chosen
