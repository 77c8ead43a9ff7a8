"""Delay, batches and forecasts, for every learner whose eta is constant."""

from abc import abstractmethod
from dataclasses import replace
from typing import Unpack

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.learners.base import Feedback, Learner, Rounds, Trace, rounds_known
from shiftdash.learners.checks import checked_positive
from shiftdash.learners.losses import combined_losses
from shiftdash.learners.scoring import score_rounds


class ConstantRateLearner(Learner):
    """A subclass learns from each round at once; its weights wait here until they may be used.

    It keeps `_standing`, the weights after every round so far: logs of them if `_in_logs`.
    """

    def __init__(
        self, n_experts: int, *, eta: float, in_logs: bool = False, **feedback: Unpack[Feedback]
    ) -> None:
        super().__init__(n_experts, **feedback)
        self.eta = checked_positive("eta", eta)
        self._in_logs = in_logs
        self._is_prompt = self.delay == 0 and self.batch == 1
        uniform = np.full(self.n_experts, 1 / self.n_experts)
        self._standing: Floats = np.log(uniform) if in_logs else uniform
        # Standing weights, from those that the next round uses to the newest. Unused if prompt.
        self._waiting = self._standing[np.newaxis].copy()

    @abstractmethod
    def _learn(self, losses: Floats, keep_standing: bool) -> Trace:
        """Play with no delay. If `keep_standing`, record only `_standing` and alpha each round."""

    @property
    def weights(self) -> Floats:
        """(n,): the weights for the next round, if every expert is present."""
        standing = self._standing if self._is_prompt else self._waiting[0]
        return np.exp(standing) if self._in_logs else standing.copy()

    def _weights_among(self, row: Floats) -> Floats:
        standing = self._standing[np.newaxis] if self._is_prompt else self._waiting[:1]
        used: Floats = self._renormalised(standing.copy(), row[np.newaxis])[0]
        return used

    def _play(self, rounds: Rounds) -> Trace:
        forecasts, outcome = rounds.forecasts, rounds.outcome
        if self._is_prompt and (outcome is None or not np.isnan(outcome).any()):
            trace = self._learn(rounds.losses, keep_standing=False)
        else:
            trace = self._learn_then_score(rounds)
        if forecasts is None or outcome is None:
            return trace
        forecast = _combined(trace.weights, forecasts)
        paid = combined_losses(forecast, outcome, self.loss, self.quantile)
        return replace(trace, forecast=forecast, forecast_loss=paid)

    def _learn_then_score(self, rounds: Rounds) -> Trace:
        learned = self._learn(rounds.losses, keep_standing=True)
        standing = learned.weights if self._is_prompt else self._release(learned.weights)
        used, weighted, mix = score_rounds(standing, rounds.losses, self.eta, self._in_logs)
        if rounds.forecasts is not None and rounds.outcome is not None:
            unscored = np.isnan(rounds.outcome)
            used[unscored] = self._renormalised(standing[unscored], rounds.forecasts[unscored])
        return Trace(used, weighted, mix, alpha=learned.alpha)

    def _release(self, standing: Floats) -> Floats:
        """Queue the weights that stood before each new round, and return those that it may use."""
        queue = np.concatenate([self._waiting[:-1], standing, self._standing[np.newaxis]])
        known = rounds_known(self.rounds + np.arange(len(standing) + 1), self.delay, self.batch)
        places = known - known[0]
        self._waiting = queue[places[-1] :].copy()
        return np.take(queue, places[:-1], axis=0)

    def _renormalised(self, standing: Floats, values: Floats) -> Floats:
        return score_rounds(standing, values * 0, self.eta, self._in_logs)[0]


def _combined(weights: Floats, forecasts: Floats) -> Floats:
    combined: Floats = np.einsum("ti,ti->t", weights, forecasts)
    gaps = np.flatnonzero(np.isnan(combined))
    absent = np.isnan(forecasts[gaps])
    partial = np.einsum("ti,ti->t", weights[gaps], np.where(absent, 0, forecasts[gaps]))
    combined[gaps] = np.where(absent.all(axis=1), np.nan, partial)
    return combined
