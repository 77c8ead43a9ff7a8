"""A table that takes further rows for as long as they change nothing about the earlier ones."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shiftdash.arrays import Floats, GrowingArray
from shiftdash.tables.columns.clock import Times
from shiftdash.tables.columns.profiles import Profile
from shiftdash.tables.limits import check_table
from shiftdash.tables.parsing.cells import Cells, as_labels, is_text
from shiftdash.tables.rows.assembly import Account, Grid, first_grid, only_chosen, to_grid
from shiftdash.tables.rows.ordering import find_repeats, other_outcomes, starts_round
from shiftdash.tables.rows.records import Records, extract
from shiftdash.tables.rows.trimming import drop_filler, select
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.table import Table

# Until there are this many rows, each new one can still change the role of a column.
_ROWS_TO_SETTLE = 32


class GrowingTable:
    """`extend` and `flush` answer False when the rows must all be judged afresh."""

    def __init__(
        self, records: Records, account: Account, settings: ReadSettings, *, hold: bool
    ) -> None:
        """With `hold`, the last round of a long table waits unless it is complete."""
        self._account, self._settings = account, settings
        self._is_settled = len(records) >= _ROWS_TO_SETTLE
        self._open: Records | None = None
        if hold and records.names is not None and records.times is not None:
            earlier = records.names.slice(0, _last_round_start(records.times))
            records = self._hold_back(records, tuple(earlier.unique().to_pylist()))
        grid = first_grid(records, account)
        self._experts, self._names = grid.experts, account.plan.with_outcome(grid.experts)
        self._values = GrowingArray(grid.values)
        self._times = None if grid.times is None else GrowingArray(grid.times)
        self._outcome = None if grid.outcome is None else GrowingArray(grid.outcome)
        labelled = grid.times is not None and grid.times.dtype == object
        self._labels = set(grid.times.tolist()) if labelled and grid.times is not None else set()

    @property
    def has_open_round(self) -> bool:
        return self._open is not None

    def snapshot(self, lineage: object) -> Table:
        times, outcome = (None if g is None else g.rows for g in (self._times, self._outcome))
        table = self._account.table(Grid(self._experts, self._values.rows, times, outcome))
        return replace(table, lineage=lineage)

    def extend(self, cells: Cells) -> bool:
        account, settings, plan = self._account, self._settings, self._account.plan
        account.bad.report(cells.faults)
        cells, choices = select(drop_filler(cells, account.tally), settings, account.tally)
        if any(set(choices[name]) - set(account.choices[name]) for name in choices):
            return False
        if not len(cells):
            return True
        if not self._is_settled or self._upsets_plan(cells):
            return False
        cells = only_chosen(cells, plan, settings, account.tally)
        records, faults = extract(cells, plan, settings, account.tally)
        account.bad.report(faults)
        if not len(records):
            return True
        if self._open is not None:
            records, self._open = self._open.followed_by(records), None
        if not self._follows(records):
            return False
        if records.names is not None:
            records = self._hold_back(records, self._names)
        return self._append(records)

    def flush(self) -> bool:
        records, self._open = self._open, None
        return records is None or self._append(records)

    def _hold_back(self, records: Records, names: tuple[str, ...]) -> Records:
        assert records.names is not None and records.times is not None
        start = _last_round_start(records.times)
        if names and set(names) <= set(records.names.slice(start).to_pylist()):
            return records
        self._open = records.take(np.arange(start, len(records)))
        return records.take(np.arange(start))

    def _upsets_plan(self, cells: Cells) -> bool:
        plan = self._account.plan
        for name, before in plan.idle.items():
            column = cells.columns[name]
            if before.kind == "empty":
                if Profile(name, column).kind != "empty":
                    return True
            elif before.kind == "number":
                numbers = Profile(name, column, plan.decimal).numbers
                if len(numbers) < len(column) or np.any(numbers != before.head[0]):
                    return True
            elif as_labels(column).unique().to_pylist() != as_labels(before.column[:1]).to_pylist():
                return True
        columns = (cells.columns[name] for name in plan.values if plan.decimal is None)
        return any(
            is_text(c) and pc.any(pc.match_substring_regex(c, r"\d[.,]\d")).as_py() for c in columns
        )

    def _follows(self, records: Records) -> bool:
        """Whether the records are in order, after the last round, and repeat nothing."""
        if self._times is None or records.times is None:
            return True
        tally, known = self._account.tally, self._times.rows
        if tally["reversed"] or not np.can_cast(records.times.dtype, known.dtype):
            return False
        starts = starts_round(records.times)
        times = records.times if records.names is None else records.times[starts]
        if times.dtype == object:
            is_new = len(set(times)) == len(times) and self._labels.isdisjoint(times)
            in_order = is_new or records.names is None
        else:
            before = np.concatenate([known[-1:], times[:-1]])
            may_tie = tally["tied"] and not tally["sorted"]
            in_order = bool(np.all(times >= before if may_tie else times > before))
            tally.update(tied=int(np.sum(times == before)))
        if not in_order or records.names is None:
            return in_order
        rounds = np.cumsum(starts) - 1
        return not (find_repeats(records, rounds)[0].any() or other_outcomes(records, rounds).any())

    def _append(self, records: Records) -> bool:
        if not len(records):
            return True
        if records.names is not None:
            known = pc.is_in(records.names, pa.array(self._names, pa.string()))
            if not pc.all(known).as_py():
                return False
        grid = to_grid(records, self._account.plan, self._experts)
        check_table(len(self._values) + len(grid.values), len(self._experts))
        self._account.tally.update(nobody=grid.empty_rounds)
        self._values.extend(grid.values)
        if self._times is not None and grid.times is not None:
            self._times.extend(grid.times)
            if grid.times.dtype == object and records.names is not None:
                self._labels.update(grid.times)
        if self._outcome is not None and grid.outcome is not None:
            self._outcome.extend(grid.outcome)
        return True


def _last_round_start(times: Times) -> int:
    return int(np.flatnonzero(starts_round(times))[-1])


def in_line(earlier: Table | None, later: Table) -> Table:
    """`later`, in the lineage of `earlier` if it only adds rounds and otherwise in a new one."""
    if earlier is None or earlier.experts != later.experts:
        return replace(later, lineage=object())
    rounds = len(earlier.values)

    def begins(first: Floats | None, second: Floats | None) -> bool:
        if first is None or second is None:
            return first is second
        return np.array_equal(first, second[:rounds], equal_nan=True)

    same = begins(earlier.values, later.values) and begins(earlier.outcome, later.outcome)
    if earlier.times is None or later.times is None:
        same &= earlier.times is later.times
    else:
        same &= earlier.times.equals(later.times[:rounds])
    return replace(later, lineage=earlier.lineage if same else object())
