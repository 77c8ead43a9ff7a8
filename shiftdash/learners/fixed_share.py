"""Fixed-Share (Herbster and Warmuth 1998), and Hedge as its case alpha = 0."""

import math
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Floats
from shiftdash.checks import checked_alpha
from shiftdash.compiled import kernel
from shiftdash.learners.base import Feedback, Outcome
from shiftdash.learners.constant_rate import ConstantRateLearner
from shiftdash.learners.losses import LOG, LOSSES, PERCENTAGE, loss_of
from shiftdash.learners.scoring import Likelihoods, fill_log_likelihoods
from shiftdash.learners.updates import boost, ratio, shared

# No weight falls under alpha / (n - 1). While the square of that floor is far from underflow,
# what exp rounds to 0 cannot matter. Smaller alphas need log weights.
LEAST_PLAIN_ALPHA = 1e-100
# A term this many nats under another is lost when they are added.
ROUNDING_NATS = 40.0


class FixedShare(ConstantRateLearner):
    """Exponential weights that pass a share `alpha` to the other experts after each round.

    >>> learner = FixedShare(2, alpha=0.1, eta=100)
    >>> learner.update([0, 1])
    >>> learner.weights.round(3).tolist()
    [0.9, 0.1]
    """

    def __init__(
        self, n_experts: int, *, alpha: float, eta: float, **feedback: Unpack[Feedback]
    ) -> None:
        self.alpha = checked_alpha(alpha)
        super().__init__(n_experts, eta=eta, in_logs=self.alpha < LEAST_PLAIN_ALPHA, **feedback)
        self._loss_code = LOSSES[self.loss]

    def update(self, values: ArrayLike, outcome: Outcome = ...) -> None:
        """Play one round: the experts' losses or, with an outcome, their forecasts."""
        if self._is_prompt and self._update_quickly(values, outcome):
            self.rounds += 1
        else:
            super().update(values, outcome)

    def _update_quickly(self, values: ArrayLike, outcome: Outcome) -> bool:
        """A round costs less than its checks and its trace. False if it needs them after all."""
        try:
            row = np.array(values, np.float64)
        except (TypeError, ValueError, OverflowError):
            return False
        if row.shape != (self.n_experts,):
            return False
        if outcome is not ... and not (
            isinstance(outcome, float | int)
            and _to_losses(row, self._loss_code, float(outcome), self.quantile)
        ):
            return False
        row.setflags(write=False)
        return _step(self._standing, row, self.alpha, self.eta)

    def _learn(self, likelihoods: Likelihoods, standing: Floats, alpha: Floats) -> None:
        if self._in_logs:
            fill_log_likelihoods(likelihoods.losses, self.eta, standing, likelihoods.least)
            _learn_in_logs(self._standing, self.alpha, standing)
        else:
            _learn(self._standing, likelihoods.values, self.alpha, standing)


@kernel
def _learn(weights: Floats, likelihoods: Floats, alpha: float, before: Floats) -> None:
    # Where alpha is nearly 1, rounding could take a weight below what the update guarantees.
    floor = min(1 - alpha, alpha / (len(weights) - 1))
    for t in range(len(likelihoods)):
        factor = boost(weights, likelihoods, t)
        for i in range(len(weights)):
            weight = before[t, i] = weights[i]
            updated = shared(weight * ratio(likelihoods[t, i], factor), 1.0, alpha, len(weights))
            weights[i] = (updated if updated > floor else floor) if factor == factor else weight


@kernel
def _learn_in_logs(logs: Floats, alpha: float, rows: Floats) -> None:
    """Each row comes as log likelihoods, and leaves as the log weights before that round.

    Alpha is so small that the share update only adds its floor to each weight.
    """
    floor = math.log(alpha) - math.log(len(logs) - 1.0)
    for t in range(len(rows)):
        present, heaviest, likeliest = 0, -math.inf, -math.inf
        for i in range(len(logs)):
            log, updated = logs[i], logs[i] + rows[t, i]
            rows[t, i] = updated
            present += updated == updated
            heaviest = log if (updated == updated) & (log > heaviest) else heaviest
            likeliest = updated if updated > likeliest else likeliest

        # Those present keep their mass. Only the absent and the floor can tell if they do not.
        level = 0.0
        if alpha > 0 or present < len(logs):
            mass = evidence = 0.0
            for i in range(len(logs)):
                if logs[i] - heaviest > -ROUNDING_NATS and rows[t, i] == rows[t, i]:
                    mass += math.exp(logs[i] - heaviest)
                if rows[t, i] - likeliest > -ROUNDING_NATS:
                    evidence += math.exp(rows[t, i] - likeliest)
            level = heaviest + math.log(mass / evidence)

        for i in range(len(logs)):
            log, updated = logs[i], rows[t, i]
            rows[t, i] = log
            logs[i] = (updated - likeliest) + level if updated == updated else log
        if alpha > 0 and present:
            for i in range(len(logs)):
                if logs[i] < floor + ROUNDING_NATS:
                    logs[i] = floor + math.log1p(math.exp(logs[i] - floor))


@kernel
def _step(standing: Floats, losses: Floats, alpha: float, eta: float) -> bool:
    """Learn from one round. False, with no change, if a loss is infinite."""
    for loss in losses:
        if math.isinf(loss):
            return False
    row, unread = np.empty((1, len(losses))), np.empty((1, len(losses)))
    fill_log_likelihoods(losses.reshape(row.shape), eta, row, unread[0])
    if alpha < LEAST_PLAIN_ALPHA:
        _learn_in_logs(standing, alpha, row)
    else:
        for i in range(len(losses)):
            row[0, i] = math.exp(row[0, i])
        _learn(standing, row, alpha, unread)
    return True


@kernel
def _to_losses(row: Floats, code: int, outcome: float, quantile: float) -> bool:
    """Replace forecasts by their losses. False if `forecast_losses` might refuse the round."""
    is_sound = outcome != 0 or code != PERCENTAGE
    is_sound &= 0 <= outcome <= 1 if code == LOG else math.isfinite(outcome)
    for i in range(len(row)):
        is_sound &= code != LOG or not (row[i] < 0 or row[i] > 1)
        row[i] = loss_of(code, row[i], outcome, quantile)
    return is_sound
