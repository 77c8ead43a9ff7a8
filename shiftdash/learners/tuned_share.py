"""Bousquet's tuned learner, as an integral over alpha of Fixed-Share learners."""

import math
from typing import Unpack

import numpy as np

from shiftdash.arrays import Floats, GrowingArray
from shiftdash.compiled import kernel
from shiftdash.errors import InputError
from shiftdash.learners.alpha_posterior import AlphaPosteriors
from shiftdash.learners.alpha_record import AlphaRecord
from shiftdash.learners.bank import ALPHA, THREAT, TOTAL, UNIT, advance
from shiftdash.learners.base import Feedback, Trace
from shiftdash.learners.checks import checked_count
from shiftdash.learners.constant_rate import ConstantRateLearner
from shiftdash.learners.quadrature import PRIORS
from shiftdash.learners.scoring import score
from shiftdash.learners.sleeping import SleepingBank

FIRST_HORIZON = 256
HORIZON_GROWTH = 4
# A table that fills a new horizon can still grow by this factor with no replay.
HEADROOM = 1.2


class TunedShare(ConstantRateLearner):
    """Fixed-Share with a "jeffreys" or "uniform" prior on alpha, which it learns as it goes.

    It gives the weights of `SwitchCountShare`, in close to linear time.

    >>> learner = TunedShare(2, eta=100)
    >>> learner.run([[0, 1], [0, 1], [0, 1]]).alpha.round(3).tolist()
    [0.5, 0.25, 0.167]
    """

    def __init__(
        self, n_experts: int, *, eta: float, prior: str = "jeffreys", **feedback: Unpack[Feedback]
    ) -> None:
        super().__init__(n_experts, eta=eta, **feedback)
        if not isinstance(prior, str) or prior not in PRIORS:
            raise InputError(f"prior must be {' or '.join(PRIORS)}, not {prior!r}.")
        self.prior = prior
        # The ratios of every round (see `score`): all that a node needs to catch up.
        self._history = GrowingArray(np.empty((0, self.n_experts)))
        self._record = AlphaRecord(self.n_experts)
        self._set_horizon(FIRST_HORIZON)

    @property
    def alpha_mean(self) -> float:
        """The mean of alpha's posterior after every round so far."""
        return self._bank.awake.alpha_mean()

    def alpha_history(self, start: int, stop: int, max_points: int) -> AlphaPosteriors:
        """Alpha's posterior after at most `max_points` rounds of `range(start, stop)`.

        They are roughly even and end with `stop - 1`. A window that fits gives every round.
        """
        start = checked_count("start", start, 0)
        stop = checked_count("stop", stop, start)
        if stop > self.rounds:
            raise InputError(f"stop must be at most the {self.rounds} rounds played, not {stop}.")
        rounds = self._record.choose_rounds(start, stop, checked_count("max_points", max_points, 1))
        snapshots = self._record.snapshots(rounds, self._history.rows)
        return AlphaPosteriors(rounds, snapshots, PRIORS[self.prior])

    def _set_horizon(self, horizon: int) -> None:
        self._horizon = horizon
        grid = PRIORS[self.prior].grid(horizon)
        self._bank = SleepingBank(self.n_experts, grid, self._history.rows)
        self._record.note(self.rounds, grid, self._bank.awake, has_new_nodes=True)

    def _learn(self, losses: Floats, keep_standing: bool) -> Trace:
        first, end = self.rounds, self.rounds + len(losses)
        if end > self._horizon:
            self._set_horizon(max(math.ceil(end * HEADROOM), self._horizon * HORIZON_GROWTH))
        self._history.extend(np.empty(losses.shape))
        history, bank, stride = self._history.rows, self._bank, self._record.stride
        used, series = np.empty(losses.shape), np.empty((3, len(losses)))

        now = first
        while now < end:
            pause = min(end, bank.next_review, (now // stride + 1) * stride)
            played, is_threatened = _play(
                self._standing,
                bank.awake.weights,
                bank.awake.state,
                losses,
                now - first,
                pause - first,
                self.eta,
                keep_standing,
                history[first:],
                used,
                series,
            )
            now = first + played
            is_due = is_threatened or now == bank.next_review
            has_woken = is_due and bank.review(history[:now])
            if has_woken:
                self._standing = bank.awake.mixture()
                series[2, played - 1] = bank.awake.alpha_mean()
            self._record.note(now, bank.grid, bank.awake, has_woken)
        return Trace(used, series[0], series[1], alpha=series[2])


@kernel
def _play(
    standing: Floats,
    weights: Floats,
    state: Floats,
    losses: Floats,
    start: int,
    stop: int,
    eta: float,
    keep_standing: bool,
    ratios: Floats,
    used: Floats,
    series: Floats,
) -> tuple[int, bool]:
    """Play rows from `start` on, filling `series` with weighted loss, mix loss and alpha's mean.

    Return where it stopped, and whether that was because a sleeping node may now matter.
    """
    for t in range(start, stop):
        series[0, t], series[1, t] = score(standing, losses[t], eta, used[t], ratios[t])
        if keep_standing:
            for i in range(len(standing)):
                used[t, i] = standing[i]
        advance(weights, state, ratios[t : t + 1], standing)
        mass = moment = threat = 0.0
        for j in range(state.shape[1]):
            mass += state[TOTAL, j] * state[UNIT, j]
            moment += state[TOTAL, j] * state[UNIT, j] * state[ALPHA, j]
            threat += state[TOTAL, j] * state[THREAT, j]
        series[2, t] = moment / mass
        if threat > 1:
            return t + 1, True
    return stop, False
