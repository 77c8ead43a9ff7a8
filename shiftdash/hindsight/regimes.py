"""Who led from when to when, by how much, and how soon a learner followed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Floats, Ints
from shiftdash.checks import as_floats
from shiftdash.compiled import kernel
from shiftdash.errors import InputError
from shiftdash.hindsight.matrix import loss_matrix
from shiftdash.hindsight.paths import Path


@dataclass(frozen=True, eq=False)
class Regimes:
    """One entry for each stretch `start:stop` in which a path keeps its expert."""

    start: Ints
    stop: Ints
    expert: Ints
    runner_up: Ints  # -1 if nobody else was present
    margin: Floats  # mean lead per round over the runner-up, on the rounds they share; or NaN

    def __len__(self) -> int:
        return len(self.start)


def regimes(path: Path, losses: ArrayLike) -> Regimes:
    """The runner-up is the closest rival that is present at least half as often as any other."""
    matrix = loss_matrix(losses)
    if len(path.experts) != len(matrix) or path.experts.max() >= matrix.shape[1]:
        raise InputError(f"Losses of shape {matrix.shape} are not this path's table.")
    start = np.flatnonzero(np.diff(path.experts, prepend=-1))
    stop = np.append(start[1:], len(matrix))
    expert = path.experts[start]
    runner_up, margin = np.full(len(start), -1), np.full(len(start), np.nan)
    _find_runners_up(matrix, start, stop, expert, runner_up, margin)
    return Regimes(start, stop, expert, runner_up, margin)


def rounds_to_follow(regimes: Regimes, weights: ArrayLike) -> Floats:
    """For each regime, the rounds until its expert first has the largest weight; NaN if never.

    Weights that are all equal favour nobody.
    """
    matrix = as_floats(weights)
    rounds, experts = regimes.stop[-1], regimes.expert.max() + 1
    if matrix.ndim != 2 or len(matrix) < rounds or matrix.shape[1] < experts:
        raise InputError(f"Weights of shape {matrix.shape} are not for these regimes' table.")
    waits = np.full(len(regimes), np.nan)
    _count_waits(matrix, regimes.start, regimes.stop, regimes.expert, waits)
    return waits


@kernel
def _find_runners_up(
    losses: Floats, start: Ints, stop: Ints, expert: Ints, runner_up: Ints, margin: Floats
) -> None:
    n = losses.shape[1]
    leads, shared = np.empty(n), np.empty(n)
    for regime in range(len(start)):
        leader, most_shared = expert[regime], 0.0
        for i in range(n):
            leads[i] = shared[i] = 0.0
        for t in range(start[regime], stop[regime]):
            for i in range(n):
                lead = losses[t, i] - losses[t, leader]
                if i != leader and lead == lead:
                    leads[i] += lead
                    shared[i] += 1
                    most_shared = max(most_shared, shared[i])
        closest = np.inf
        for i in range(n):
            if shared[i] > 0 and 2 * shared[i] >= most_shared and leads[i] / shared[i] < closest:
                closest = leads[i] / shared[i]
                runner_up[regime], margin[regime] = i, closest


@kernel
def _count_waits(weights: Floats, start: Ints, stop: Ints, expert: Ints, waits: Floats) -> None:
    for regime in range(len(start)):
        for t in range(start[regime], stop[regime]):
            own, behind, ahead = weights[t, expert[regime]], False, False
            for i in range(weights.shape[1]):
                behind |= own < weights[t, i]
                ahead |= own > weights[t, i]
            if ahead and not behind:
                waits[regime] = t - start[regime]
                break
