"""The path with the least loss when every switch costs a fixed penalty."""

import numpy as np

from shiftdash.arrays import Floats, Ints
from shiftdash.compiled import kernel

ANYONE = -1


def viterbi(
    losses: Floats, rounds: Ints, penalty: float, before: int = ANYONE, after: int = ANYONE
) -> Ints:
    """An expert for each of `rounds`, in O(n T) time and O(n + T) memory.

    Somebody must be present in each of them, and the penalty must be finite. Leaving the expert
    `before` and joining the expert `after` count as switches. At a penalty of 0 the path has the
    fewest switches among ties.
    """
    n = losses.shape[1]
    start, finish = np.zeros(n), np.zeros(n)
    for costs, neighbour in (start, before), (finish, after):
        if neighbour != ANYONE:
            costs[np.arange(n) != neighbour] = penalty
    experts, since = np.empty_like(rounds), np.empty_like(rounds)
    _viterbi(losses, rounds, float(penalty), start, finish, np.zeros(n, np.int64), experts, since)
    return experts


@kernel
def _viterbi(
    losses: Floats,
    rounds: Ints,
    penalty: float,
    costs: Floats,  # of the best path that ends in each expert
    finish: Floats,
    entered: Ints,  # the step at which that path moved to its expert
    experts: Ints,
    since: Ints,
) -> None:
    best, last = 0.0, len(rounds) - 1
    for step in range(last + 1):
        t = rounds[step]
        previous, best, leader, leader_entered = best, np.inf, 0, step
        for i in range(len(costs)):
            behind = costs[i] - previous
            start = step if behind > penalty else entered[i]
            cost = (penalty if behind > penalty else behind) + losses[t, i]
            cost = cost if cost < np.inf else np.inf  # absent
            if step == last:
                cost += finish[i]
            costs[i], entered[i] = cost, start
            if cost < best or (cost == best and start < leader_entered):
                best, leader, leader_entered = cost, i, start
        experts[step], since[step] = leader, leader_entered
    # A path switches only away from a step's leader, so the leaders are enough to trace it back.
    for step in range(last - 1, -1, -1):
        if since[step + 1] <= step:
            experts[step], since[step] = experts[step + 1], since[step + 1]
