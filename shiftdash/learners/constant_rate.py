"""Scoring, delay, batches and forecasts, for every learner whose eta is constant."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Unpack

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.checks import checked_positive
from shiftdash.learners.base import Feedback, Learner, Rounds, Trace, rounds_known
from shiftdash.learners.losses import combined_losses
from shiftdash.learners.scoring import Likelihoods, score, weighted_mean

# Several passes go over each chunk of a table, so it should fit in the processor's cache.
CHUNK_CELLS = 2**16


def chunks(rounds: int, width: int) -> Iterator[slice]:
    size = max(1, CHUNK_CELLS // width)
    return (slice(start, min(start + size, rounds)) for start in range(0, rounds, size))


class ConstantRateLearner(Learner):
    """A subclass learns from each round at once; its weights wait here until they may be used.

    It keeps `_standing`, the weights after every round so far: if `_in_logs`, their logs plus
    any constant.
    """

    _tunes_alpha = False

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
    def _learn(self, likelihoods: Likelihoods, standing: Floats, alpha: Floats) -> None:
        """Record `_standing` before each round and, if `_tunes_alpha`, alpha's mean after it."""

    @property
    def weights(self) -> Floats:
        """(n,): the weights for the next round, if every expert is present."""
        standing = self._standing if self._is_prompt else self._waiting[0]
        if not self._in_logs:
            return standing.copy()
        weights = np.exp(standing)
        weights /= sum(weights.tolist())
        return weights

    def _weights_among(self, row: Floats) -> Floats:
        standing = self._standing[np.newaxis] if self._is_prompt else self._waiting[:1]
        used: Floats = self._renormalised(standing.copy(), row[np.newaxis])[0]
        return used

    def _play(self, rounds: Rounds) -> Trace:
        losses, forecasts, outcome = rounds.losses, rounds.forecasts, rounds.outcome
        weights = np.empty(losses.shape)
        weighted, mix, alpha = np.empty(len(losses)), np.empty(len(losses)), np.empty(len(losses))
        for chunk in chunks(*losses.shape):
            likelihoods = Likelihoods.of(losses[chunk], self.eta)
            part = weights[chunk]
            self._learn(likelihoods, part, alpha[chunk])
            if not self._is_prompt:
                self._hold_back(part, self.rounds + chunk.start)
            if forecasts is not None and outcome is not None:
                unscored = np.isnan(outcome[chunk])
                unscored_weights = self._renormalised(part[unscored], forecasts[chunk][unscored])
            weighted[chunk], mix[chunk] = score(part, likelihoods, self._in_logs)
            if outcome is not None:
                part[unscored] = unscored_weights

        forecast = paid = None
        if forecasts is not None and outcome is not None:
            forecast = weighted_mean(weights, forecasts)
            paid = combined_losses(forecast, outcome, self.loss, self.quantile)
        return Trace(weights, weighted, mix, forecast, paid, alpha if self._tunes_alpha else None)

    def _hold_back(self, standing: Floats, first_round: int) -> None:
        """Queue the weights that stood before each round, and swap in those that it may use."""
        queue = np.concatenate([self._waiting[:-1], standing, self._standing[np.newaxis]])
        known = rounds_known(first_round + np.arange(len(standing) + 1), self.delay, self.batch)
        places = known - known[0]
        standing[:] = queue.take(places[:-1], axis=0)
        self._waiting = queue[places[-1] :]

    def _renormalised(self, standing: Floats, values: Floats) -> Floats:
        if len(standing):
            score(standing, Likelihoods.of(values * 0, self.eta), self._in_logs)
        return standing
