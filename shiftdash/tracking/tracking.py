"""Every learner's record on one table, set against the best switching sequence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shiftdash.arrays import Floats, Ints
from shiftdash.errors import InputError
from shiftdash.hindsight.bounds import CodeLength, fixed_code_length, tuned_code_length
from shiftdash.hindsight.paths import Path, best_path, likeliest_path
from shiftdash.learners.alpha_posterior import AlphaPosteriors
from shiftdash.settings import Settings
from shiftdash.tables.table import Table
from shiftdash.tracking.measure import Measure
from shiftdash.tracking.rounds import Rounds
from shiftdash.tracking.runs import Record


@dataclass(frozen=True, eq=False)
class Tracking:
    rounds: Rounds
    settings: Settings
    eta: float  # as given, or as suggested
    records: dict[str, Record]  # by the names in LEARNERS
    other_alphas: dict[float, Record]  # further fixed learners, to compare

    @property
    def table(self) -> Table:
        return self.rounds.table

    @property
    def measure(self) -> Measure:
        return self.rounds.measure

    def record(self, learner: str) -> Record:
        """For a name that comes from the user."""
        if learner not in self.records:
            raise InputError(f"There is no learner {learner!r}; choose {', '.join(self.records)}.")
        return self.records[learner]

    @property
    def recommended(self) -> Floats:
        """Auto's next weights, among the experts who have not left."""
        weights = self.records["auto"].next_weights * self.rounds.active
        return np.asarray(weights / weights.sum())

    @property
    def alpha_means(self) -> Floats:
        """The mean of the tuned learner's posterior, after each round."""
        means = self.records["tuned"].trace.alpha
        assert means is not None
        return means

    @property
    def learned_alpha(self) -> float:
        return float(self.alpha_means[-1])

    def alpha_history(self, start: int, stop: int, max_points: int) -> AlphaPosteriors:
        return self.rounds.remember(
            ("posterior", self.eta, self.settings.prior, start, stop, max_points),
            lambda: self.records["tuned"].run.alpha_history(start, stop, max_points),
        )

    @cached_property
    def path(self) -> Path:
        """The comparator: the best sequence of experts for its number of switches."""
        return self._best_path("present", self.rounds.losses)

    @cached_property
    def leaders(self) -> Path:
        """Who led when. The best path must leave an expert who misses a round; this need not."""
        rounds = self.rounds
        return self._best_path("filled", rounds.filled_losses) if rounds.has_gaps else self.path

    def _best_path(self, name: str, losses: Floats) -> Path:
        switches, alpha = self.settings.switches, self.learned_alpha
        if switches is not None:
            return self.rounds.remember((name, switches), lambda: best_path(losses, switches))
        return self.rounds.remember(
            (name, alpha, self.eta), lambda: likeliest_path(losses, alpha=alpha, eta=self.eta)
        )

    @property
    def hindsight_alpha(self) -> float:
        """The rate at which the best path switches."""
        return self.path.switches / max(self.rounds.n_played - 1, 1)

    def regret(self, paid: Floats) -> Floats:
        """Cumulative loss beyond the best path's."""
        return np.cumsum(paid - self.path.losses)

    def code_length(self, learner: str, rows: Ints) -> CodeLength | None:
        """The best path's cost in nats under a learner's prior, where that gives a bound."""
        if not self.settings.immediate or learner not in ("tuned", "fixed", "hedge"):
            return None
        switches, played = (counts[rows] for counts in self._counts)
        if learner == "tuned":
            return tuned_code_length(switches, played, self.rounds.n_experts, self.settings.prior)
        alpha = self.settings.alpha if learner == "fixed" else 0.0
        return fixed_code_length(switches, played, self.rounds.n_experts, alpha)

    def gap(self, learner: str) -> Floats:
        """Cumulative excess over the mix loss, which is what the code length bounds."""
        record = self.records[learner]
        assert record.trace.mix_loss is not None
        at_most = record.paid if self.measure.logarithmic else record.trace.weighted_loss
        return np.cumsum(np.maximum(at_most - record.trace.mix_loss, 0.0))

    def bound(self, learner: str, rows: Ints) -> Floats | None:
        """The proved bound on regret at these rounds: infinite for Hedge once the path switches."""
        code_length = self.code_length(learner, rows)
        if code_length is None:
            return None
        return np.asarray(code_length.total / self.eta + self.gap(learner)[rows])

    @cached_property
    def _counts(self) -> tuple[Ints, Ints]:
        """The path's switches, and the rounds played, up to each round."""
        experts = self.path.experts
        return np.cumsum(np.diff(experts, prepend=experts[0]) != 0), np.cumsum(self.rounds.played)
