"""Runs the learners, and keeps their work for the next change of setting or the next rows."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from cachetools import LRUCache

from shiftdash.errors import InputError
from shiftdash.hindsight.scale import suggest_eta
from shiftdash.settings import LEARNERS, Settings
from shiftdash.tables.table import Table
from shiftdash.tracking.measure import Measure
from shiftdash.tracking.rounds import Rounds
from shiftdash.tracking.runs import Recipe, Record, Run
from shiftdash.tracking.tracking import Tracking

Progress = Callable[[float, str], object]  # the fraction done, and what is being waited for

# A new eta means stepping every round again. A stream with more cells than this keeps its
# suggested eta until it has doubled in length.
CHEAP_TO_REPLAY = 100_000


class Tracker:
    """Give it one source's tables, in the order in which they grew."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lineage: object = None
        self._rounds: LRUCache[Measure, Rounds] = LRUCache(2)
        self._runs: LRUCache[Recipe, Run] = LRUCache(12)
        self._etas: dict[Measure, tuple[int, float]] = {}
        self._last: Tracking | None = None

    def track(
        self,
        table: Table,
        settings: Settings,
        other_alphas: Sequence[float] = (),
        progress: Progress = lambda fraction, what: None,
    ) -> Tracking:
        with self._lock:
            last = self._last
            asked = (table, settings, tuple(other_alphas))
            if last is None or asked != (last.table, last.settings, tuple(last.other_alphas)):
                last = self._last = self._track(table, settings, other_alphas, progress)
            return last

    def _track(
        self, table: Table, settings: Settings, other_alphas: Sequence[float], progress: Progress
    ) -> Tracking:
        progress(0.0, "Scoring the experts")
        rounds = self._rounds_of(table, Measure.of(table, settings))
        eta = settings.eta or self._suggested_eta(rounds)
        full = replace(settings, eta=eta)
        wanted = [(name, full) for name in LEARNERS]
        wanted += [("fixed", replace(full, alpha=alpha)) for alpha in other_alphas]
        runs = [self._run(Recipe.of(name, own, rounds.measure), rounds) for name, own in wanted]
        records: list[Record] = []
        with ThreadPoolExecutor(2) as pool:  # the kernels release the GIL
            started = [pool.submit(run.catch_up, rounds) for run in runs]
            for (name, _), record in zip(wanted, started, strict=True):
                progress((len(records) + 1) / (len(runs) + 1), f"Running {LEARNERS[name]}")
                records.append(record.result())
        named = dict(zip(LEARNERS, records, strict=False))
        others = dict(zip(other_alphas, records[len(LEARNERS) :], strict=True))
        return Tracking(rounds, settings, eta, named, others)

    def _rounds_of(self, table: Table, measure: Measure) -> Rounds:
        if table.lineage is not self._lineage:
            self._lineage = table.lineage
            self._runs.clear()
            self._etas.clear()
        rounds = self._rounds.get(measure)
        if rounds is None or rounds.table is not table:
            rounds = self._rounds[measure] = Rounds(table, measure)
        if rounds.n_played == 0:
            raise InputError("No round has both an expert's value and its outcome yet.")
        return rounds

    def _suggested_eta(self, rounds: Rounds) -> float:
        if rounds.measure.logarithmic:
            return 1.0
        seen, eta = self._etas.get(rounds.measure, (0, 0.0))
        if seen != len(rounds) and (
            rounds.losses.size <= CHEAP_TO_REPLAY or len(rounds) >= 2 * seen
        ):
            eta = suggest_eta(rounds.losses)
            self._etas[rounds.measure] = (len(rounds), eta)
        return eta

    def _run(self, recipe: Recipe, rounds: Rounds) -> Run:
        if recipe not in self._runs:
            self._runs[recipe] = Run(recipe, rounds.n_experts)
        return self._runs[recipe]
