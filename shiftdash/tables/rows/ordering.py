"""Put records in time order, and refuse to mix rows that share a time."""

from collections import Counter

import numpy as np
import pandas as pd

from shiftdash.arrays import Bools, Ints
from shiftdash.errors import Fix, InputError
from shiftdash.tables import vocabulary as words
from shiftdash.tables.columns.clock import Times
from shiftdash.tables.columns.plan import Plan
from shiftdash.tables.columns.profiles import Profile
from shiftdash.tables.faults import AS_GIVEN, MAX_FIXES, Fault, listed, quoted
from shiftdash.tables.parsing.cells import Cells, factorize
from shiftdash.tables.rows.records import Records
from shiftdash.tables.rows.trimming import where_fixes
from shiftdash.tables.settings import ReadSettings


def starts_round(times: Times) -> Bools:
    """The rows whose time differs from the one above."""
    return np.concatenate([np.ones(min(len(times), 1), bool), times[1:] != times[:-1]])


def order(
    records: Records, cells: Cells, plan: Plan, settings: ReadSettings, tally: Counter[str]
) -> tuple[Records, list[Fault]]:
    if records.times is None or plan.clock is None:
        return records, []
    is_label = records.times.dtype == object
    keys = pd.factorize(records.times)[0] if is_label else records.times
    if plan.names is None and np.all(keys[1:] > keys[:-1]):
        return records, []
    rows = np.arange(len(records))
    is_sorted = bool(np.all(keys[1:] >= keys[:-1]))
    if not is_sorted:
        if np.all(keys[1:] <= keys[:-1]):
            rows, is_sorted = rows[::-1], True
            tally.update(reversed=1)
        else:
            rows = np.argsort(keys, kind="stable")
    ordered = records.take(rows) if rows[0] or not is_sorted else records
    rounds = np.cumsum(starts_round(keys[rows])) - 1
    repeated, pairs = find_repeats(ordered, rounds)
    if repeated.any():
        _ask_which_series(ordered, pairs, repeated, cells, plan, settings, is_sorted)
    if plan.names:
        faults = _faults(ordered, pairs, repeated, cells, plan)
        faults += _outcome_faults(ordered, rounds, cells, plan)
    elif is_label:
        return records, []  # labels such as weekdays come round again
    else:
        # Neighbours that share a time are rounds of their own, such as matches on one day.
        tied = plan.alone & (np.abs(np.diff(rows, prepend=0)) == 1)
        faults = _faults(ordered, pairs, repeated & ~tied, cells, plan)
        tally.update(tied=int(repeated.sum()))
    tally.update(sorted=not is_sorted)
    return ordered, faults


def find_repeats(records: Records, rounds: Ints) -> tuple[Bools, Ints]:
    """The rows that repeat an earlier (time, expert) pair, and a code for each row's pair."""
    pairs = rounds
    if records.names is not None:
        codes, names = factorize(records.names)
        pairs = rounds * len(names) + codes
    if np.all(pairs[1:] > pairs[:-1]):
        return np.zeros(len(pairs), bool), pairs
    return pd.Index(pairs).duplicated(), pairs


def other_outcomes(records: Records, rounds: Ints) -> Bools:
    """In a long table, the rows whose outcome is not the first one given for their round."""
    if records.outcome is None:
        return np.zeros(len(records), bool)
    known = np.flatnonzero(~np.isnan(records.outcome))[::-1]
    first = np.full(len(records), np.nan)
    first[rounds[known]] = records.outcome[known]
    return np.asarray(np.abs(records.outcome - first[rounds]) > 1e-9 * np.abs(first[rounds]))


def _outcome_faults(records: Records, rounds: Ints, cells: Cells, plan: Plan) -> list[Fault]:
    lines = np.sort(records.lines[other_outcomes(records, rounds)])
    if plan.outcome is None or not len(lines):
        return []
    problem = "differs from the outcome that another row gives for the same time."
    fixes = [Fix("There is no outcome", {"outcome": ""})]
    return [cells.fault(np.searchsorted(cells.lines, lines), plan.outcome, problem, fixes)]


def _describe(records: Records, pairs: Ints, row: int, cells: Cells, plan: Plan) -> str:
    assert plan.clock is not None
    earlier = records.lines[np.argmax(pairs == pairs[row])]
    line = records.lines[row]
    time = cells.text(plan.clock.name, int(np.searchsorted(cells.lines, line)))
    expert = "" if records.names is None else f" and expert {quoted(records.names[row])}"
    return (
        f"{cells.unit} {line} repeats the time {quoted(time)} in column {quoted(plan.clock.name)}"
        f"{expert} from {cells.unit.lower()} {earlier}."
    )


def _faults(records: Records, pairs: Ints, wrong: Bools, cells: Cells, plan: Plan) -> list[Fault]:
    rows = np.flatnonzero(wrong)
    if not len(rows):
        return []
    rows = rows[np.argsort(records.lines[rows])]
    advice = " No column tells the two apart."
    if plan.names is None:
        advice += ' If the clocks went back or a run restarted, --time "" keeps the order given.'
    return [
        Fault(
            records.lines[rows],
            lambda at: _describe(records, pairs, int(rows[at]), cells, plan) + advice,
            [] if plan.names else [AS_GIVEN],
        )
    ]


def check_one_series(cells: Cells, plan: Plan, settings: ReadSettings) -> None:
    """Stacked series are not one table, even where they have no time in common."""
    for column in plan.columns:
        if column.role == "ignored" and column.name in words.SERIES and settings.time != "":
            labels = [label for label in factorize(cells.columns[column.name])[1] if label]
            if 1 < len(labels) < len(cells):
                choices = tuple(labels[:MAX_FIXES])
                raise InputError(
                    f"Column {quoted(column.name)} names several series: "
                    f"{_pick_one(column.name, choices)}",
                    where_fixes(settings, column.name, choices)
                    + ([] if plan.names else [AS_GIVEN]),
                )


def _pick_one(name: str, choices: tuple[str, ...]) -> str:
    return f"pick one of {listed(choices)}, as in --where {quoted(f'{name}={choices[0]}', 200)}."


def _ask_which_series(
    records: Records,
    pairs: Ints,
    repeated: Bools,
    cells: Cells,
    plan: Plan,
    settings: ReadSettings,
    is_sorted: bool,
) -> None:
    """Raise if a column tells repeated rows apart."""
    rows = np.searchsorted(cells.lines, records.lines)
    depth = int(np.unique(pairs, return_counts=True)[1].max())
    distinct = len(pairs) - int(repeated.sum())
    could_be_ties = is_sorted and plan.names is None
    tellers = []
    for column in plan.columns:
        name = column.name
        profile = Profile(name, cells.columns[name], plan.decimal)
        if column.role == "expert":
            few_values = len(np.unique(profile.head)) <= depth
            is_suspect = few_values and distinct >= (5 if profile.is_binary else 3)
        else:
            counts_on = profile.kind != "date" and (name in words.PERIOD or name in words.STEP)
            is_suspect = column.role == "ignored" and not (counts_on and plan.names is None)
        if not is_suspect or name in plan.idle:
            continue
        codes, labels = factorize(profile.column)
        told_apart = len(pd.unique(pairs * len(labels) + codes[rows]))
        if column.role == "expert":  # it must number the series exactly, or chance is likelier
            tells = len(labels) == depth and told_apart == len(pairs) >= 1.5 * distinct
        else:
            tells = len(labels) <= (2 * depth if could_be_ties else max(depth, len(pairs) // 2))
        if tells and told_apart > distinct:
            tellers.append((-told_apart, len(labels), name, tuple(labels[:MAX_FIXES])))
    if not tellers:
        return
    *_, name, choices = min(tellers)
    row = int(np.flatnonzero(repeated)[0])
    fixes = where_fixes(settings, name, choices)
    if plan.names is None and len(set(plan.values) - {name}) == 1:
        fixes.insert(0, Fix(f"{name} names the experts", {"names": name}))
    raise InputError(
        f"{_describe(records, pairs, row, cells, plan)} Column {quoted(name)} tells them apart: "
        f"{_pick_one(name, choices)}",
        fixes + ([AS_GIVEN] if could_be_ties else []),
    )
