"""The total loss of Fixed-Share at many alphas, in one pass."""

import math

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Floats, Ints
from shiftdash.compiled import kernel
from shiftdash.learners.base import Rounds, checked_rounds, rounds_known
from shiftdash.learners.checks import checked_alpha, checked_table, read_only
from shiftdash.learners.fixed_share import LEAST_PLAIN_ALPHA, FixedShare
from shiftdash.learners.losses import combined_losses

CHUNK_ROUNDS = 2048
# Nearer to 1, the kernel's short form of the share update loses the leader's weight to rounding.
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


def _chunks(rounds: Rounds) -> list[slice]:
    length = len(rounds.losses)
    return [slice(t, min(t + CHUNK_ROUNDS, length)) for t in range(0, length, CHUNK_ROUNDS)]


def _alone(rounds: Rounds, learner: FixedShare, mix: bool) -> float:
    total = 0.0
    for chunk in _chunks(rounds):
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
    for chunk in _chunks(rounds):
        known = rounds_known(np.arange(chunk.start, chunk.stop), settings.delay, settings.batch)
        likelihoods, _ = _likelihoods(losses[learned : known[-1]], eta)
        if rounds.forecasts is not None:
            targets = rounds.forecasts[chunk]
        elif mix:
            targets, least = _likelihoods(losses[chunk], eta)
        else:
            targets = losses[chunk]

        averages = np.empty((len(known), len(alphas)))
        _average(
            weights, alphas, read_only(likelihoods), known - learned, read_only(targets), averages
        )
        learned = known[-1]

        if rounds.outcome is not None:
            outcome = rounds.outcome[chunk]
            averages = combined_losses(averages, outcome, settings.loss, settings.quantile)
        elif mix:
            averages = least - np.log(averages) / eta
        totals += averages[~np.isnan(averages[:, :1]).any(axis=1)].sum(axis=0)
    return totals


def _likelihoods(losses: Floats, eta: float) -> tuple[Floats, Floats]:
    """exp(-eta * loss) as a fraction of its round's greatest, and each round's least loss."""
    least = np.fmin.reduce(np.asfortranarray(losses), axis=1, keepdims=True)
    with np.errstate(over="ignore"):
        return np.exp(eta * (least - losses)), least


@kernel
def _average(
    weights: Floats,
    alphas: Floats,
    likelihoods: Floats,
    known: Ints,
    targets: Floats,
    averages: Floats,
) -> None:
    """Average `targets[t]` under each alpha's weights after `known[t]` rows of likelihoods."""
    n_experts, n_alphas = weights.shape
    evidence, boosts, present = np.empty(n_alphas), np.empty(n_alphas), np.empty(n_alphas)
    per_other = 1 / (n_experts - 1)
    learned = 0
    for t in range(len(targets)):
        for row in likelihoods[learned : known[t]]:
            if not _weigh(weights, row, evidence, present):
                continue
            for j in range(n_alphas):
                boosts[j] = 1 / evidence[j]
            for i in range(n_experts):
                likelihood = row[i]
                for j in range(n_alphas):
                    own = weights[i, j] * (
                        1.0 if math.isnan(likelihood) else likelihood * boosts[j]
                    )
                    weights[i, j] = own + alphas[j] * ((1 - own) * per_other - own)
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
