"""From cells to a table: the steps that a batch and a stream share."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shiftdash.arrays import Floats
from shiftdash.errors import InputError
from shiftdash.tables.columns.clock import Times
from shiftdash.tables.columns.plan import Plan, make_plan
from shiftdash.tables.faults import BadLines, TooLittleError, counted, listed, quoted, reset
from shiftdash.tables.limits import check_table
from shiftdash.tables.parsing.cells import Cells, as_labels, as_mask
from shiftdash.tables.rows.ordering import check_one_series, order, starts_round
from shiftdash.tables.rows.records import Records, extract
from shiftdash.tables.rows.trimming import Choices, drop_filler, no_match, select
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.table import Reading, Table

_TALLIES = {
    "blank": ("empty row", "Skipped {}."),
    "header": ("repeated header", "Skipped {}."),
    "filtered": ("row", "Left out {} by --where."),
    "unchosen": ("row", "Left out {} by --experts."),
    "infinite": ("infinite value", "Treated {} as absent."),
    "reversed": ("", "The newest row came first, so the order is reversed."),
    "sorted": ("", "The rows were not in time order, so they are sorted."),
    "tied": ("row", "Kept {} with the time of the row before, each as a round of its own."),
    "sum": ("", "Skipped the last row, which is the sum of the others."),
    "nobody": ("round", "Nobody is present in {}."),
}


@dataclass(frozen=True)
class Grid:
    """A table's arrays."""

    experts: tuple[str, ...]
    values: Floats
    times: Times | None
    outcome: Floats | None

    @property
    def empty_rounds(self) -> int:
        suspects = self.values[np.isnan(self.values[:, :1]).all(axis=1)]
        return int(np.isnan(suspects).all(axis=1).sum())


@dataclass
class Account:
    """How the rows so far were read."""

    plan: Plan
    notes: tuple[str, ...]
    tally: Counter[str]
    choices: Choices
    bad: BadLines

    def table(self, grid: Grid) -> Table:
        plan, clock = self.plan, self.plan.clock
        notes = [*self.notes, *plan.notes]
        if plan.names:
            notes.append(f"A long table: {quoted(plan.names)} names each row's expert.")
        if clock is None:
            notes.append("The rounds are in the order of the rows.")
        elif clock.kind == "text":
            notes.append(f"{quoted(clock.name)} is read as text, so the rows keep their order.")
        elif clock.spelling:
            notes.append(f"Dates are {clock.spelling}.")
        for key, (noun, wording) in _TALLIES.items():
            if self.tally[key]:
                notes.append(wording.format(counted(self.tally[key], noun)))
        if self.bad.count:
            notes.append(f"Skipped {counted(self.bad.count, 'bad row')}. {self.bad.problems[-1]}")
        times = None if clock is None or grid.times is None else clock.index(grid.times)
        columns = (*plan.columns, plan.outcome_rows) if plan.outcome_rows else plan.columns
        reading = Reading(columns, tuple(notes), dict(self.choices))
        return Table(grid.values, grid.experts, times, grid.outcome, reading)


def settle(
    cells: Cells, settings: ReadSettings, bad: BadLines, *, alone: bool
) -> tuple[Records, Account]:
    """Records in time order. Roles are decided again once bad rows are out: those sway nothing."""
    tally: Counter[str] = Counter()
    bad.report(cells.faults)
    everything = drop_filler(cells, tally)
    cells, choices = select(everything, settings, tally)
    if len(everything) and not len(cells):
        raise no_match(cells, settings, choices)
    while len(cells):
        attempt = tally.copy()
        plan = make_plan(cells, settings, alone=alone)
        if plan.names is None:
            check_table(len(cells), len(plan.values))
        chosen = only_chosen(cells, plan, settings, attempt)
        records, faults = extract(chosen, plan, settings, attempt)
        if len(records):  # also with faults, so that the user picks a series before mending any
            records, clashes = order(records, chosen, plan, settings, attempt)
            check_one_series(chosen, plan, settings)
            faults = faults or clashes
        if faults:
            cells = cells.without(bad.report(faults))
            continue
        if plan.names and settings.experts:
            _check_chosen(cells, plan.names, settings.experts)
        if len(records) or not plan.values:
            return records, Account(plan, cells.notes, attempt, choices, bad)
        break
    why = f" {bad.problems[-1]}" if bad.count else ""
    raise TooLittleError(f"The table has no rows of numbers.{why}")


def only_chosen(cells: Cells, plan: Plan, settings: ReadSettings, tally: Counter[str]) -> Cells:
    """In a long table, the rows of the experts that the user chose."""
    if not (plan.names and settings.experts):
        return cells
    wanted = pa.array(plan.with_outcome(settings.experts))
    rows = as_mask(pc.is_in(as_labels(cells.columns[plan.names]), wanted))
    tally.update(unchosen=int(np.sum(~rows)))
    return cells.keep(rows)


def _check_chosen(cells: Cells, names: str, wanted: tuple[str, ...]) -> None:
    known = as_labels(cells.columns[names]).unique().to_pylist()
    if unknown := [name for name in wanted if name not in known]:
        raise TooLittleError(
            f"--experts names {listed(unknown)}, but column {quoted(names)} has {listed(known)}.",
            [reset("experts")],
        )


def to_grid(records: Records, plan: Plan, experts: tuple[str, ...] | None = None) -> Grid:
    """A row for each round. A long table's experts, unless given, are in order of appearance."""
    if records.names is None or records.times is None:
        return Grid(plan.values, records.values, records.times, records.outcome)
    if experts is None:
        names = records.names.unique().to_pylist()
        experts = tuple(name for name in names if name not in plan.with_outcome(()))
    starts = starts_round(records.times)
    rounds, count = np.cumsum(starts) - 1, int(starts.sum())
    check_table(count, len(experts))
    names = plan.with_outcome(experts)
    values = np.full((count, len(names)), np.nan)
    columns = np.asarray(pc.index_in(records.names, pa.array(names, pa.string())))
    values[rounds, columns] = records.values[:, 0]
    outcome = None
    if plan.outcome_rows:
        values, outcome = values[:, :-1].copy(), values[:, -1].copy()
    if records.outcome is not None:
        known = np.flatnonzero(~np.isnan(records.outcome))[::-1]
        outcome = np.full(count, np.nan)
        outcome[rounds[known]] = records.outcome[known]
    return Grid(experts, values, records.times[starts], outcome)


def first_grid(records: Records, account: Account) -> Grid:
    """The grid of all the records, if it is enough for a table."""
    grid, alone = to_grid(records, account.plan), account.plan.alone
    account.tally["nobody"] = grid.empty_rounds
    if alone and len(grid.experts) < 2:
        may_grow = any(column.role in ("names", "ignored") for column in account.plan.columns)
        raise too_few_experts(grid.experts, Reading(account.plan.columns), may_grow=may_grow)
    if not len(grid.values) or (alone and account.tally["nobody"] == len(grid.values)):
        raise TooLittleError("The table has no rows of numbers.")
    return grid


def too_few_experts(experts: tuple[str, ...], reading: Reading, *, may_grow: bool) -> InputError:
    others = [column for column in reading.columns if column.role not in ("expert", "values")]
    found = f"only one, {quoted(experts[0])}" if experts else "none"
    message = f"Tracking needs at least two experts, and this table has {found}."
    for column in others[:6]:
        role = "left out" if column.role == "ignored" else f"the {column.role} column"
        message += f" {quoted(column.name)} is {role} ({column.reason})."
    message += " Name the experts with --experts, or give one file for each."
    return (TooLittleError if may_grow else InputError)(message)
