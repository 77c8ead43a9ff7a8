"""What every learner offers, and the record of a run."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from types import EllipsisType
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Floats, Ints
from shiftdash.checks import (
    checked_count,
    checked_outcome,
    checked_row,
    checked_table,
    read_only,
)
from shiftdash.learners.losses import check_loss, forecast_losses

Outcome = float | EllipsisType | None  # left out, as `...`, for a round of losses
_LONGEST_WAIT = 2**60  # rounds are counted in 64 bits


@dataclass(frozen=True)
class Trace:
    """A row for each round of one call to `run`.

    A round with nobody present, or with no outcome, costs 0 in all three losses.
    """

    weights: Floats
    """(T, n): those used, which sum to 1 over the experts present. With nobody present, those
    that stood ready."""
    weighted_loss: Floats
    mix_loss: Floats | None = None
    """Only where eta is constant."""
    forecast: Floats | None = None
    """The combined forecast, NaN with nobody present. Only with an outcome."""
    forecast_loss: Floats | None = None
    alpha: Floats | None = None
    """After each round: a tuned learner's posterior mean, or the alpha that Auto favours."""
    eta: Floats | None = None
    """The eta that Auto favours."""


@dataclass(frozen=True)
class Rounds:
    """Checked input. The arrays are read-only and in C order, and may be the caller's own."""

    losses: Floats
    """(T, n): NaN for an absent expert, and for every expert where the outcome is NaN."""
    forecasts: Floats | None = None
    outcome: Floats | None = None


class Feedback(TypedDict, total=False):
    """The keywords that every learner takes: see `Learner`."""

    delay: int
    batch: int
    loss: str
    quantile: float


def rounds_known(rounds: Ints, delay: int, batch: int) -> Ints:
    """How many outcomes the weights of each round (counted from 0) may depend on."""
    return np.maximum(0, rounds // batch * batch - delay)


def checked_rounds(table: Floats, outcome: ArrayLike | None, loss: str, quantile: float) -> Rounds:
    """Read a checked table as losses or, given an outcome, as forecasts."""
    if outcome is None:
        return Rounds(table)
    column = checked_outcome(outcome, len(table))
    return Rounds(read_only(forecast_losses(table, column, loss, quantile)), table, column)


class Learner(ABC):
    """Weights over `n_experts`, learned a round at a time. NaN marks an absent expert.

    Outcomes arrive `delay` rounds late, and the weights change every `batch` rounds. Forecasts
    are scored by `loss`, one of `LOSSES`; `quantile` is the level of the pinball loss.
    Input that is refused leaves the learner as it was.

    A learner implements `_play` and `_weights_among`.
    """

    def __init__(
        self,
        n_experts: int,
        *,
        delay: int = 0,
        batch: int = 1,
        loss: str = "square",
        quantile: float = 0.5,
    ) -> None:
        self.n_experts = checked_count("The number of experts", n_experts, 2)
        self.delay = checked_count("delay", delay, 0, _LONGEST_WAIT)
        self.batch = checked_count("batch", batch, 1, _LONGEST_WAIT)
        check_loss(loss, quantile)
        self.loss, self.quantile = loss, float(quantile)
        self.rounds = 0

    @property
    def weights(self) -> Floats:
        """(n,): the weights for the next round, if every expert is present."""
        return self._weights_among(np.zeros(self.n_experts))

    def predict(self, forecasts: ArrayLike) -> float:
        """The combined forecast for the next round; NaN if nobody is present."""
        row = checked_row(forecasts, self.n_experts)[0]
        present = ~np.isnan(row)
        if not present.any():
            return np.nan
        return float(self._weights_among(row)[present] @ row[present])

    def update(self, values: ArrayLike, outcome: Outcome = ...) -> None:
        """Play one round: the experts' losses or, with an outcome, their forecasts.

        An outcome of None or NaN is one that is not known, so the round teaches nothing.
        """
        known = np.nan if outcome is None else outcome
        self._run(checked_row(values, self.n_experts), None if known is ... else known)

    def run(self, values: ArrayLike, outcome: ArrayLike | None = None) -> Trace:
        """Play (T, n) rounds of losses or, with a (T,) outcome, of forecasts."""
        return self._run(checked_table(values, self.n_experts), outcome)

    def _run(self, table: Floats, outcome: ArrayLike | None) -> Trace:
        trace = self._play(checked_rounds(table, outcome, self.loss, self.quantile))
        self.rounds += len(table)
        return trace

    @abstractmethod
    def _play(self, rounds: Rounds) -> Trace:
        """Play zero or more rounds, the first of which is number `self.rounds`, from 0.

        This hook honours `delay` and `batch` (see `rounds_known`), and copies what it keeps.
        """

    @abstractmethod
    def _weights_among(self, row: Floats) -> Floats:
        """A new array of the next round's weights, if those NaN in `row` are absent.

        At least one expert is present.
        """
