"""Regret against one expert on a run of consecutive rounds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Floats, Ints
from shiftdash.checks import as_floats
from shiftdash.compiled import kernel
from shiftdash.errors import InputError
from shiftdash.hindsight.matrix import loss_matrix, summarise_rounds


@dataclass(frozen=True)
class Interval:
    """The rounds `start:stop`. The expert is present in each of them that anybody played."""

    start: int
    stop: int
    expert: int
    regret: float  # in mix loss
    bound: float


def interval_bound(d: int, n: int, alpha: float, eta: float) -> float:
    """The most mix regret that Fixed-Share can have against one expert on `d` rounds.

    It rests on every weight being at least `alpha / (n - 1)`, and is inf where that fails.
    """
    if not _has_floor(n, alpha):
        return math.inf
    return (math.log(n - 1) - math.log(alpha) - (d - 1) * math.log1p(-alpha)) / eta


def worst_interval(mix_loss: ArrayLike, losses: ArrayLike, *, alpha: float, eta: float) -> Interval:
    """Where Fixed-Share's regret comes closest to its bound; with no bound, where it is largest."""
    matrix = loss_matrix(losses)
    bound_per_round = -math.log1p(-alpha) / eta if _has_floor(matrix.shape[1], alpha) else 0.0
    return _search(as_floats(mix_loss), matrix, alpha, eta, bound_per_round)


def largest_regret_interval(
    mix_loss: ArrayLike, losses: ArrayLike, *, alpha: float, eta: float
) -> Interval:
    """Where Fixed-Share's regret against one expert is largest."""
    return _search(as_floats(mix_loss), loss_matrix(losses), alpha, eta, 0.0)


def _has_floor(n: int, alpha: float) -> bool:
    return 0 < alpha <= (n - 1) / n


def _search(paid: Floats, losses: Floats, alpha: float, eta: float, allowance: float) -> Interval:
    n = losses.shape[1]
    if paid.shape != (len(losses),):
        raise InputError(f"There are {len(losses):,} rounds, but mix_loss has shape {paid.shape}.")
    played = summarise_rounds(losses).played
    if len(played) == 0:
        raise InputError("No expert is present in any round.")
    first, last, expert = _largest_sum(
        paid - allowance, losses, played, np.zeros(n), np.zeros(n, np.int64)
    )
    rounds = played[first : last + 1]
    regret = float((paid[rounds] - losses[rounds, expert]).sum())
    bound = interval_bound(len(rounds), n, alpha, eta)
    return Interval(int(rounds[0]), int(rounds[-1]) + 1, expert, regret, bound)


@kernel
def _largest_sum(
    paid: Floats, losses: Floats, rounds: Ints, sums: Floats, firsts: Ints
) -> tuple[int, int, int]:
    """Kadane's algorithm, for every expert at once: the first step, the last, and the expert."""
    largest, found = -np.inf, (0, 0, 0)
    for step in range(len(rounds)):
        t = rounds[step]
        for i in range(len(sums)):
            carries_on = sums[i] > 0  # false for NaN, so an absence ends the run
            firsts[i] = max(firsts[i], (not carries_on) * step)
            sums[i] = (sums[i] if carries_on else 0.0) + (paid[t] - losses[t, i])
            if sums[i] > largest:
                largest, found = sums[i], (firsts[i], step, i)
    return found
