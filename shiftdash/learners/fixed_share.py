"""Fixed-Share (Herbster and Warmuth 1998), and Hedge as its case alpha = 0."""

import math
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Floats
from shiftdash.compiled import kernel
from shiftdash.learners.base import Feedback, Trace
from shiftdash.learners.checks import checked_alpha
from shiftdash.learners.constant_rate import ConstantRateLearner
from shiftdash.learners.losses import unchecked_round_losses
from shiftdash.learners.scoring import score, score_in_logs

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
        self._scratch = np.empty(self.n_experts)
        self._unread_outputs = np.empty((1, self.n_experts)), np.empty(1), np.empty(1)

    def update(self, values: ArrayLike, outcome: float | None = None) -> None:
        """Play one round: the experts' losses or, with an outcome, their forecasts."""
        # A round costs less than its checks, so one with finite losses goes straight to the kernel.
        losses = self._finite_losses(values, outcome) if self._is_prompt else None
        if losses is None:
            super().update(values, outcome)
        else:
            self._advance(losses, False, self._unread_outputs)
            self.rounds += 1

    def _finite_losses(self, values: ArrayLike, outcome: float | None) -> Floats | None:
        """A read-only row of losses, or None if the round needs a closer look."""
        try:
            row = np.array(values, np.float64)
        except (TypeError, ValueError, OverflowError):
            return None
        if row.shape != (self.n_experts,):
            return None
        row.setflags(False)
        if outcome is not None:
            if self.loss == "log" or not isinstance(outcome, float | int):
                return None
            row = unchecked_round_losses(row, outcome, self.loss, self.quantile)
            row.setflags(False)
        return row[np.newaxis] if math.isfinite(sum(row.tolist())) else None

    def _learn(self, losses: Floats, keep_standing: bool) -> Trace:
        outputs = np.empty(losses.shape), np.empty(len(losses)), np.empty(len(losses))
        self._advance(losses, keep_standing, outputs)
        return Trace(*outputs)

    def _advance(
        self, losses: Floats, keep_standing: bool, outputs: tuple[Floats, Floats, Floats]
    ) -> None:
        play = _play_in_logs if self._in_logs else _play
        used, weighted, mix = outputs
        play(
            self._standing,
            losses,
            self.alpha,
            self.eta,
            keep_standing,
            used,
            weighted,
            mix,
            self._scratch,
        )


@kernel
def _play(
    standing: Floats,
    losses: Floats,
    alpha: float,
    eta: float,
    keep_standing: bool,
    used: Floats,
    weighted: Floats,
    mix: Floats,
    ratios: Floats,
) -> None:
    share = alpha / (len(standing) - 1)
    for t in range(len(losses)):
        weighted[t], mix[t] = score(standing, losses[t], eta, used[t], ratios)
        if math.isnan(ratios[0]):
            continue
        for i in range(len(standing)):
            if keep_standing:
                used[t, i] = standing[i]
            own = standing[i] * ratios[i]
            standing[i] = (1 - alpha) * own + share * (1 - own if own < 1 else 0.0)


@kernel
def _play_in_logs(
    standing: Floats,
    losses: Floats,
    alpha: float,
    eta: float,
    keep_standing: bool,
    used: Floats,
    weighted: Floats,
    mix: Floats,
    before: Floats,
) -> None:
    """Alpha is so small that the share update only adds its floor to each weight."""
    floor = math.log(alpha) - math.log(len(standing) - 1.0)
    for t in range(len(losses)):
        is_played = False
        for i in range(len(standing)):
            before[i] = standing[i]
            is_played |= losses[t, i] == losses[t, i]
        weighted[t], mix[t] = score_in_logs(standing, losses[t], eta, used[t])
        for i in range(len(standing)):
            if keep_standing:
                used[t, i] = before[i]
            if is_played and standing[i] < floor + ROUNDING_NATS:
                standing[i] = floor + math.log1p(math.exp(standing[i] - floor))
