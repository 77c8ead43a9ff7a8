"""How far Auto trusts each member: AdaHedge (de Rooij, van Erven, Grunwald and Koolen 2014)."""

import math
from typing import NamedTuple

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.compiled import kernel

FIRST_GAP = 0.1  # in units of the scale; from 0, rounding errors would pick the first leader
STALE = 30.0


class Judge(NamedTuple):
    trust: Floats
    """(m,): the weights of the members."""
    deficit: Floats
    """(m,): what each has paid, less the least that any has."""
    gap: Floats
    """(1,): the summed mixability gap. The learning rate is `boldness` over it."""
    boldness: float


def new_judge(n_members: int, boldness: float) -> Judge:
    return Judge(np.full(n_members, 1 / n_members), np.zeros(n_members), np.zeros(1), boldness)


@kernel
def review(judge: Judge, paid: Floats, scale: float, lessons: int) -> None:
    """Learn from what the members paid in one round."""
    trust, deficit, gap = judge.trust, judge.deficit, judge.gap[0]
    if gap == 0 or gap > STALE * math.sqrt(lessons) * scale:
        gap = FIRST_GAP * scale
        for m in range(len(paid)):
            trust[m], deficit[m] = 1 / len(paid), 0.0

    least = math.inf
    for m in range(len(paid)):
        least = min(least, paid[m])
    mean = evidence = total = 0.0
    lead = math.inf
    eta = judge.boldness / gap
    for m in range(len(paid)):
        excess = paid[m] - least
        mean += trust[m] * excess
        evidence += trust[m] * math.exp(-eta * excess)
        deficit[m] += excess
        lead = min(lead, deficit[m])
    judge.gap[0] = gap + max(0.0, mean + math.log(evidence) / eta)

    eta = judge.boldness / judge.gap[0]
    for m in range(len(paid)):
        deficit[m] -= lead
        trust[m] = math.exp(-min(eta * deficit[m], 200.0))
        total += trust[m]
    for m in range(len(paid)):
        trust[m] /= total
