"""The path with the least loss when every switch costs a fixed penalty."""

import numpy as np

from shiftdash.arrays import Floats, Ints
from shiftdash.compiled import kernel

ANYONE = -1
NEVER = 2**62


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
    experts = np.empty_like(rounds)
    _viterbi(losses, rounds, float(penalty), start, finish, np.arange(n), experts)
    return experts


@kernel
def _viterbi(
    losses: Floats,
    rounds: Ints,
    penalty: float,
    costs: Floats,  # of the best path that ends in each expert
    finish: Floats,
    entries: Ints,  # the cell, `step * n + expert`, at which that path moved to its expert
    experts: Ints,
) -> None:
    n, last, best = len(costs), len(rounds) - 1, 0.0
    for step in range(last + 1):
        t, previous, best = rounds[step], best, np.inf
        for i in range(n):
            behind = costs[i] - previous
            entries[i] = max(entries[i], (behind > penalty) * (step * n + i))
            cost = (behind if behind < penalty else penalty) + losses[t, i]
            cost = cost if cost < np.inf else np.inf  # absent
            costs[i] = cost = cost + finish[i] if step == last else cost
            best = cost if cost < best else best
        earliest = NEVER
        for i in range(n):
            earliest = min(earliest, entries[i] + (costs[i] > best) * NEVER)
        experts[step] = earliest  # the leader's entry, for now
    # A path switches only away from a step's leader, so the leaders are enough to trace it back.
    since, expert = last + 1, 0
    for step in range(last, -1, -1):
        if step < since:
            since, expert = experts[step] // n, experts[step] % n
        experts[step] = expert
