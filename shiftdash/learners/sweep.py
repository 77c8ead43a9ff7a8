"""The total loss of Fixed-Share at many alphas, in one pass."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Floats, Ints
from shiftdash.checks import checked_alpha, checked_table, read_only
from shiftdash.compiled import kernel
from shiftdash.learners.base import Rounds, checked_rounds, rounds_known
from shiftdash.learners.constant_rate import chunks
from shiftdash.learners.fixed_share import LEAST_PLAIN_ALPHA, FixedShare
from shiftdash.learners.losses import combined_losses
from shiftdash.learners.scoring import Likelihoods
from shiftdash.learners.updates import ratio, shared

# Nearer to 1, rounding in the share update could wipe out the leader's weight.
GREATEST_SWEPT_ALPHA = 1 - 1e-6


def sweep_alphas(
    values: ArrayLike,
    alphas: ArrayLike,
    *,
    eta: float,
    outcome: ArrayLike | None = None,
    loss: str = "square",
    quantile: float = 0.5,
    delay: int = 0,
    batch: int = 1,
    mix: bool = False,
) -> Floats:
    """What `FixedShare` pays in all at each alpha.

    That is its forecast loss with an outcome, else its mix loss if `mix`, else its weighted loss.

    >>> sweep_alphas([[0, 1], [1, 0]], [0, 0.25], eta=100).round(3).tolist()
    [1.5, 1.25]
    """
    table = checked_table(values)

    def learner(alpha: float) -> FixedShare:
        return FixedShare(
            table.shape[1],
            alpha=alpha,
            eta=eta,
            delay=delay,
            batch=batch,
            loss=loss,
            quantile=quantile,
        )

    settings = learner(0)
    rates = np.array([checked_alpha(alpha) for alpha in np.ravel(alphas)])
    rounds = checked_rounds(table, outcome, loss, quantile)
    is_plain = (rates >= LEAST_PLAIN_ALPHA) & (rates <= GREATEST_SWEPT_ALPHA)
    totals = np.empty(len(rates))
    totals[is_plain] = _side_by_side(rounds, rates[is_plain], settings, mix)
    totals[~is_plain] = [_alone(rounds, learner(alpha), mix) for alpha in rates[~is_plain]]
    return totals


def _alone(rounds: Rounds, learner: FixedShare, mix: bool) -> float:
    total = 0.0
    for chunk in chunks(*rounds.losses.shape):
        if rounds.forecasts is None or rounds.outcome is None:
            trace = learner.run(rounds.losses[chunk])
            paid = trace.mix_loss if mix else trace.weighted_loss
        else:
            paid = learner.run(rounds.forecasts[chunk], rounds.outcome[chunk]).forecast_loss
        assert paid is not None
        total += paid.sum()
    return total


def _side_by_side(rounds: Rounds, alphas: Floats, settings: FixedShare, mix: bool) -> Floats:
    """Each of the three losses is a function of one weighted average over the experts."""
    losses, eta = rounds.losses, settings.eta
    weights = np.full((settings.n_experts, len(alphas)), 1 / settings.n_experts)
    totals = np.zeros(len(alphas))
    learned = 0
    for chunk in chunks(len(losses), max(weights.shape)):
        known = rounds_known(np.arange(chunk.start, chunk.stop), settings.delay, settings.batch)
        lessons = Likelihoods.of(losses[learned : known[-1]], eta).values
        average = partial(_averages, alphas, lessons, known - learned)
        learned = known[-1]
        if rounds.forecasts is not None and rounds.outcome is not None:
            combined, outcome = average(weights, rounds.forecasts[chunk]), rounds.outcome[chunk]
            paid = combined_losses(combined, outcome, settings.loss, settings.quantile)
        elif mix:
            weighted = average(weights.copy(), losses[chunk])
            likelihoods = Likelihoods.of(losses[chunk], eta)
            log_evidence = np.log(average(weights, likelihoods.values))
            paid = likelihoods.mix_loss(log_evidence.T, weighted.T).T
        else:
            paid = average(weights, losses[chunk])
        totals += np.nansum(paid, axis=0)
    return totals


def _averages(
    alphas: Floats, lessons: Floats, known: Ints, weights: Floats, targets: Floats
) -> Floats:
    """Average `targets[t]` under each alpha's weights, once they have had `known[t]` lessons."""
    averages = np.empty((len(targets), len(alphas)))
    _fill_averages(weights, alphas, read_only(lessons), known, read_only(targets), averages)
    return averages


@kernel
def _fill_averages(
    weights: Floats, alphas: Floats, lessons: Floats, known: Ints, targets: Floats, averages: Floats
) -> None:
    n_experts, n_alphas = weights.shape
    factors, present = np.empty(n_alphas), np.empty(n_alphas)
    learned = 0
    for t in range(len(targets)):
        for lesson in range(learned, known[t]):
            if not _weigh(weights, lessons[lesson], factors, present):
                continue
            for j in range(n_alphas):
                factors[j] = 1 / factors[j]
            for i in range(n_experts):
                likelihood = lessons[lesson, i]
                for j in range(n_alphas):
                    own = weights[i, j] * ratio(likelihood, factors[j])
                    weights[i, j] = shared(own, 1.0, alphas[j], n_experts)
        learned = known[t]
        _weigh(weights, targets[t], averages[t], present)


@kernel
def _weigh(weights: Floats, values: Floats, averages: Floats, present: Floats) -> bool:
    """Each column's weighted average of the values that are not NaN. False if all are."""
    n_experts, n_alphas = weights.shape
    for j in range(n_alphas):
        averages[j] = present[j] = 0.0
    has_any = False
    for i in range(n_experts):
        value = values[i]
        if not math.isnan(value):
            has_any = True
            for j in range(n_alphas):
                averages[j] += value * weights[i, j]
                present[j] += weights[i, j]
    for j in range(n_alphas):
        averages[j] /= present[j]
    return has_any
