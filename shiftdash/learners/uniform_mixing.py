"""Hedge with uniform mixing: a baseline that looks like Fixed-Share and fails to track."""

import math
from typing import Unpack

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.checks import checked_alpha
from shiftdash.learners.base import Feedback
from shiftdash.learners.constant_rate import ConstantRateLearner
from shiftdash.learners.fixed_share import LEAST_PLAIN_ALPHA, FixedShare
from shiftdash.learners.scoring import LEAST_LOG, Likelihoods


class UniformMixing(ConstantRateLearner):
    """Plays Hedge's weights after one share update, which Hedge itself never sees."""

    def __init__(
        self, n_experts: int, *, alpha: float, eta: float, **feedback: Unpack[Feedback]
    ) -> None:
        self.alpha = checked_alpha(alpha)
        super().__init__(n_experts, eta=eta, in_logs=self.alpha < LEAST_PLAIN_ALPHA, **feedback)
        self._hedge = FixedShare(n_experts, alpha=0, eta=eta)

    def _learn(self, likelihoods: Likelihoods, standing: Floats, alpha: Floats) -> None:
        self._hedge._learn(likelihoods, standing, alpha)
        self._standing[:] = self._hedge._standing
        self._mix(standing)
        self._mix(self._standing[np.newaxis])

    def _mix(self, rows: Floats) -> None:
        """Turn rows of Hedge's log weights into this learner's standing weights, in place."""
        if self.alpha == 0:
            return
        hedge = np.exp(np.maximum(rows, LEAST_LOG))
        totals = np.einsum("ti->t", hedge)[:, np.newaxis]
        if self._in_logs:
            floor = math.log(self.alpha) - math.log(self.n_experts - 1)
            np.logaddexp(rows - np.log(totals), floor, out=rows)
        else:
            hedge /= totals
            rows[:] = (1 - self.alpha) * hedge + self.alpha / (self.n_experts - 1) * (1 - hedge)
