"""The cheapest path through states, in scalar loops that run as they are or compiled by numba."""

import numpy as np


def cheapest_states(costs: np.ndarray, step_costs: np.ndarray) -> np.ndarray:
    """The (N,) states with the least sum of (N, K) `costs` and (N, from, to) `step_costs`."""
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
