"""Hedge with uniform mixing: a baseline that looks like Fixed-Share and fails to track."""

import math
from typing import Unpack

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.learners.base import Feedback, Trace
from shiftdash.learners.checks import checked_alpha
from shiftdash.learners.constant_rate import ConstantRateLearner
from shiftdash.learners.fixed_share import LEAST_PLAIN_ALPHA, FixedShare
from shiftdash.learners.scoring import score_rounds


class UniformMixing(ConstantRateLearner):
    """Plays Hedge's weights after one share update, which Hedge itself never sees."""

    def __init__(
        self, n_experts: int, *, alpha: float, eta: float, **feedback: Unpack[Feedback]
    ) -> None:
        self.alpha = checked_alpha(alpha)
        super().__init__(n_experts, eta=eta, in_logs=self.alpha < LEAST_PLAIN_ALPHA, **feedback)
        self._hedge = FixedShare(n_experts, alpha=0, eta=eta)

    def _learn(self, losses: Floats, keep_standing: bool) -> Trace:
        trace = self._hedge._learn(losses, keep_standing=True)
        standing = self._mix_in_place(trace.weights)
        self._standing = self._mix_in_place(self._hedge._standing.copy())
        if keep_standing:
            return trace
        return Trace(*score_rounds(standing, losses, self.eta, self._in_logs))

    def _mix_in_place(self, weights: Floats) -> Floats:
        """Turn Hedge's log weights into this learner's standing weights."""
        if not self._in_logs:
            share = self.alpha / (self.n_experts - 1)
            np.exp(weights, out=weights)
            weights *= 1 - self.alpha - share
            weights += share
            # Where alpha is nearly 1, rounding could take the leader's weight to 0.
            np.maximum(weights, min(share, 1 - self.alpha), out=weights)
        elif self.alpha > 0:
            np.logaddexp(weights, math.log(self.alpha) - math.log(self.n_experts - 1), out=weights)
        return weights
