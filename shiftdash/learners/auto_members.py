"""Auto's members: Fixed-Share learners on a grid of learning rates and share rates.

Followers learn from the experts' losses, and so compete with the best expert. Blenders learn
from the slope of the loss at their own forecast, and so compete with the best mixture.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.compiled import kernel
from shiftdash.learners.losses import (
    GREATEST_PROBABILITY,
    LEAST_PROBABILITY,
    LOG,
    gradient_of,
    loss_of,
)

# Learning rates have no unit: each is divided by a recent loss. No share rate is 0, so that no
# weight underflows.
FOLLOWER_RATES = (1 / 16, 1 / 4, 1.0, 4.0, 16.0)
FOLLOWER_SHARES = (1e-100, 1e-16, 1e-8, 1e-4, 1e-3, 0.01, 0.1, 0.5)
BLENDER_RATES = (1 / 64, 1 / 16, 1 / 4, 1.0)
BLENDER_SHARES = (1e-8, 1e-3, 0.01, 0.05, 0.2)
FOLLOWERS = len(FOLLOWER_RATES) * len(FOLLOWER_SHARES)

MEMORY = 10  # rounds, of every recent mean
LONGEST_STEP = 2.0  # of a blender's log weights; a wild forecast has a wild slope
TINY = 1e-300

LINEAR = -1  # beside the codes in `LOSSES`: the values are losses, and a mixture pays their mean


class Members(NamedTuple):
    """Followers come first. The last axis is the member, so that inner loops vectorise."""

    weights: Floats
    """(n, m)"""
    rate: Floats
    share: Floats
    eta: Floats
    """The learning rates in the unit of the losses."""
    recent_loss: Floats
    """The recent mean of each blender's weighted loss."""
    recent_excess: Floats
    """(n,): the recent mean of each expert's loss less the round's least."""
    prior: Floats
    """(n,): where shared weight goes."""
    factors: Floats
    """(n, m): scratch space for the loss update."""
    sums: Floats
    """(2, m): scratch space."""


def new_members(n_experts: int, *, with_blenders: bool) -> Members:
    grid = list(product(FOLLOWER_RATES, FOLLOWER_SHARES))
    if with_blenders:
        grid += product(BLENDER_RATES, BLENDER_SHARES)
    rate, share = np.array(grid).T.copy()
    return Members(
        weights=np.full((n_experts, len(grid)), 1 / n_experts),
        rate=rate,
        share=share,
        eta=rate.copy(),
        recent_loss=np.zeros(len(grid)),
        recent_excess=np.zeros(n_experts),
        prior=np.full(n_experts, 1 / n_experts),
        factors=np.ones((n_experts, len(grid))),
        sums=np.empty((2, len(grid))),
    )


@kernel
def mix(weights: Floats, values: Floats, code: int, mass: Floats, mixed: Floats) -> None:
    """Write each member's weight on those present to `mass`, and its mean value to `mixed`."""
    for m in range(len(mixed)):
        mass[m] = mixed[m] = 0.0
    for i in range(len(values)):
        value = values[i]
        if not math.isnan(value):
            for m in range(len(mixed)):
                mass[m] += weights[i, m]
                mixed[m] += weights[i, m] * value
    for m in range(len(mixed)):
        mixed[m] /= mass[m]
        if code == LOG:
            mixed[m] = min(max(mixed[m], LEAST_PROBABILITY), GREATEST_PROBABILITY)


@kernel
def rate_experts(members: Members, losses: Floats, least: float, pace: float) -> float:
    """Update the experts' recent excess and the prior, and return the scale of the losses.

    The scale is the runner-up's recent excess. The leader's may be 0, and a mean over the experts
    would be set by the worst of them.
    """
    recent, prior = members.recent_excess, members.prior
    mass = typical = 0.0
    for i in range(len(losses)):
        if not math.isnan(losses[i]):
            mass += prior[i]
            typical += prior[i] * (losses[i] - least)
    first = second = first_positive = math.inf
    for i in range(len(losses)):
        excess = typical / mass if math.isnan(losses[i]) else losses[i] - least
        recent[i] += pace * (excess - recent[i])
        first, second = min(first, recent[i]), min(second, max(first, recent[i]))
        if recent[i] > 0:
            first_positive = min(first_positive, recent[i])
    scale = max(second, first_positive, TINY)
    total = 0.0
    for i in range(len(losses)):
        prior[i] = max(scale / (scale + recent[i]), 1e-50)
        total += prior[i]
    for i in range(len(losses)):
        prior[i] /= total
    return scale


@kernel
def follow(members: Members, losses: Floats, least: float, scale: float) -> None:
    """Set the followers' factors."""
    for m in range(FOLLOWERS):
        members.eta[m] = members.rate[m] / scale
    for i in range(len(losses)):
        for first in range(0, FOLLOWERS, len(FOLLOWER_SHARES)):
            factor = math.exp(members.eta[first] * (least - losses[i]))
            for m in range(len(FOLLOWER_SHARES)):
                members.factors[i, first + m] = factor


@kernel
def blend(
    members: Members,
    losses: Floats,
    values: Floats,
    outcome: float,
    code: int,
    quantile: float,
    pace: float,
) -> None:
    """Set the blenders' factors."""
    for m in range(FOLLOWERS, len(members.rate)):
        mass = forecast = weighted_loss = 0.0
        for i in range(len(losses)):
            if not math.isnan(losses[i]):
                mass += members.weights[i, m]
                forecast += members.weights[i, m] * values[i]
                weighted_loss += members.weights[i, m] * losses[i]
        forecast /= mass
        if code == LOG:
            forecast = min(max(forecast, LEAST_PROBABILITY), GREATEST_PROBABILITY)
        members.recent_loss[m] += pace * (weighted_loss / mass - members.recent_loss[m])
        members.eta[m] = members.rate[m] / max(members.recent_loss[m], TINY)
        slope = gradient_of(code, forecast, outcome, quantile)
        for i in range(len(losses)):
            step = members.eta[m] * slope * (forecast - values[i])
            members.factors[i, m] = math.exp(min(max(step, -LONGEST_STEP), LONGEST_STEP))


@kernel
def reweigh(members: Members, losses: Floats) -> None:
    """The loss update, which leaves the weight of those absent as it is, then the share update."""
    weights, factors, share = members.weights, members.factors, members.share
    before, after = members.sums[0], members.sums[1]
    for m in range(len(share)):
        before[m] = after[m] = 0.0
    for i in range(len(losses)):
        if not math.isnan(losses[i]):
            for m in range(len(share)):
                before[m] += weights[i, m]
                weights[i, m] *= factors[i, m]
                after[m] += weights[i, m]
    for m in range(len(share)):
        before[m] /= after[m]
    for i in range(len(losses)):
        present, prior = not math.isnan(losses[i]), members.prior[i]
        for m in range(len(share)):
            posterior = weights[i, m] * (before[m] if present else 1.0)
            weights[i, m] = (1 - share[m]) * posterior + share[m] * prior


@kernel
def charge(
    members: Members, values: Floats, outcome: float, code: int, quantile: float, paid: Floats
) -> None:
    """Write what each member pays for this round to `paid`."""
    mix(members.weights, values, code, members.sums[0], paid)
    if code != LINEAR:
        for m in range(len(paid)):
            paid[m] = loss_of(code, paid[m], outcome, quantile)
