"""Bousquet's tuned learner, as an integral over alpha of Fixed-Share learners."""

import math
from typing import Unpack

import numpy as np

from shiftdash.arrays import Floats, GrowingArray
from shiftdash.checks import checked_count
from shiftdash.compiled import kernel
from shiftdash.errors import InputError
from shiftdash.learners.alpha_posterior import AlphaPosteriors
from shiftdash.learners.alpha_record import AlphaRecord
from shiftdash.learners.bank import ALPHA, THREAT, TOTAL, UNIT, advance
from shiftdash.learners.base import Feedback, Rounds, Trace
from shiftdash.learners.constant_rate import ConstantRateLearner
from shiftdash.learners.quadrature import PRIORS
from shiftdash.learners.scoring import Likelihoods
from shiftdash.learners.sleeping import SleepingBank
from shiftdash.learners.updates import boost, ratio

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

    _tunes_alpha = True

    def __init__(
        self, n_experts: int, *, eta: float, prior: str = "jeffreys", **feedback: Unpack[Feedback]
    ) -> None:
        super().__init__(n_experts, eta=eta, **feedback)
        if not isinstance(prior, str) or prior not in PRIORS:
            raise InputError(f"prior must be {' or '.join(PRIORS)}, not {prior!r}.")
        self.prior = prior
        # The ratios of every round (see `ratio`): all that a node needs to catch up.
        self._history = GrowingArray(np.empty((0, self.n_experts)))
        self._learned = 0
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

    def _play(self, rounds: Rounds) -> Trace:
        end = self.rounds + len(rounds.losses)
        if end > self._horizon:
            self._set_horizon(max(math.ceil(end * HEADROOM), self._horizon * HORIZON_GROWTH))
        self._history.extend(np.empty(rounds.losses.shape))
        return super()._play(rounds)

    def _learn(self, likelihoods: Likelihoods, standing: Floats, alpha: Floats) -> None:
        history, bank, stride = self._history.rows, self._bank, self._record.stride
        first = now = self._learned
        end = self._learned = first + len(standing)
        while now < end:
            pause = min(end, bank.next_review, (now // stride + 1) * stride)
            rows = slice(now - first, pause - first)
            played, is_threatened = _learn(
                self._standing,
                bank.awake.weights,
                bank.awake.state,
                likelihoods.values[rows],
                history[now:pause],
                standing[rows],
                alpha[rows],
            )
            now += played
            has_woken = (is_threatened or now == bank.next_review) and bank.review(history[:now])
            if has_woken:
                self._standing = bank.awake.mixture()
                alpha[now - first - 1] = bank.awake.alpha_mean()
            self._record.note(now, bank.grid, bank.awake, has_woken)


@kernel
def _learn(
    mixture: Floats,
    weights: Floats,
    state: Floats,
    likelihoods: Floats,
    ratios: Floats,
    before: Floats,
    alpha: Floats,
) -> tuple[int, bool]:
    """Return the rounds played, and whether it stopped because a sleeping node may now matter."""
    for t in range(len(likelihoods)):
        factor = boost(mixture, likelihoods, t)
        for i in range(len(mixture)):
            before[t, i] = mixture[i]
            ratios[t, i] = ratio(likelihoods[t, i], factor) if factor == factor else math.nan
        advance(weights, state, ratios[t : t + 1], mixture)
        mass = moment = threat = 0.0
        for j in range(state.shape[1]):
            posterior = state[TOTAL, j] * state[UNIT, j]
            mass += posterior
            moment += posterior * state[ALPHA, j]
            threat += state[TOTAL, j] * state[THREAT, j]
        alpha[t] = moment / mass
        if threat > 1:
            return t + 1, True
    return len(likelihoods), False
