"""Several files as one table, joined on their time column."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from itertools import takewhile
from pathlib import PurePath

import numpy as np
import pandas as pd

from shiftdash.errors import InputError
from shiftdash.tables.columns.outcome import outcome_among
from shiftdash.tables.faults import TooLittleError, counted, find_name, listed, quoted, reset
from shiftdash.tables.limits import check_table
from shiftdash.tables.parsing.cells import distinct_names
from shiftdash.tables.rows.assembly import Grid, too_few_experts
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.table import Column, Reading, Table
from shiftdash.tables.vocabulary import VALUE, is_outcome


def part_settings(settings: ReadSettings, columns: Collection[str]) -> ReadSettings:
    """The settings for one of the files. Experts are chosen, and the outcome sought, afterwards."""
    lacks_outcome = settings.outcome and find_name(settings.outcome, list(columns)) is None
    return replace(settings, experts=None, outcome="" if lacks_outcome else settings.outcome)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        message = str(error) if name in str(error) else f"{name}: {error}"
        raise type(error)(message, error.fixes) from None


def file_labels(names: Sequence[str]) -> tuple[str, ...]:
    """Each file's stem or, where those clash, the part of its path that is its own."""
    paths = [PurePath(name.removesuffix(".gz")) for name in names]
    labels = [path.stem for path in paths]
    if len(set(labels)) < len(labels):
        levels = zip(*(path.parent.parts for path in paths), strict=False)
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
        labels = ["/".join((*path.parent.parts[shared:], path.stem)) for path in paths]
    return distinct_names(labels)


def join(files: Mapping[str, Table], settings: ReadSettings) -> Table:
    """`files` holds each file's table under its label."""
    labels, parts = list(files), list(files.values())
    indexes = _indexes(labels, parts)
    times = reduce(lambda a, b: a.union(b, sort=False), indexes)
    if times.dtype != object:
        times = times.sort_values()
    owned = _expert_names(labels, parts, settings, follow_on=len(times) == sum(map(len, indexes)))
    names = list(dict.fromkeys(name for own in owned for name in own))
    notes: list[str] = []
    found = None
    if all(part.outcome is None for part in parts):
        found = outcome_among(names, settings, notes)
    experts = chosen_experts([name for name in names if not found or name != found.name], settings)
    check_table(len(times), len(experts))
    values = np.full((len(times), len(experts)), np.nan)
    outcome = None
    for name, part, index, own in zip(labels, parts, indexes, owned, strict=True):
        rows = np.arange(len(times)) if index.equals(times) else times.get_indexer(index)
        for column, expert in enumerate(own):
            if expert in experts:
                values[rows, experts.index(expert)] = part.values[:, column]
        known = (
            part.values[:, own.index(found.name)] if found and found.name in own else part.outcome
        )
        if known is not None:
            outcome = np.full(len(times), np.nan) if outcome is None else outcome
            for row in rows[np.abs(outcome[rows] - known) > 1e-6 * np.abs(known)][:1]:
                raise InputError(f"{name} has another outcome at {times[row]} than a file before.")
            outcome[rows] = np.where(np.isnan(outcome[rows]), known, outcome[rows])
    if empty_rounds := Grid(experts, values, None, None).empty_rounds:
        notes.append(f"Nobody is present in {counted(empty_rounds, 'round')}.")
    reading = _reading(labels, parts, found, notes)
    if len(experts) < 2:
        raise too_few_experts(experts, reading, may_grow=True)
    labelled = None if parts[0].times is None else times.rename(parts[0].times.name)
    return Table(values, experts, labelled, outcome, reading)


def _indexes(names: Sequence[str], parts: Sequence[Table]) -> list[pd.Index]:
    def kind(times: pd.Index | None) -> str:
        if times is None:
            return "no time column"
        if isinstance(times, pd.DatetimeIndex):
            return "dates" if times.tz is None else "dates with a time zone"
        return "numbers for times" if times.dtype.kind in "if" else "labels for times"

    for name, part in zip(names, parts, strict=True):
        if kind(part.times) != kind(parts[0].times):
            raise InputError(
                f"The files cannot be joined: {names[0]} has {kind(parts[0].times)} and {name} "
                f"has {kind(part.times)}. Name a column that they share with --time."
            )
        if part.times is not None and not part.times.is_unique:
            time = part.times[part.times.duplicated()][0]
            raise InputError(
                f"{name} has the time {time} twice, so the files cannot be joined on it. "
                'Name another column with --time, or join row by row with --time "".'
            )
    return [pd.RangeIndex(len(p.values)) if p.times is None else p.times for p in parts]


def _expert_names(
    labels: Sequence[str], parts: Sequence[Table], settings: ReadSettings, *, follow_on: bool
) -> list[tuple[str, ...]]:
    """A column keeps its name if that tells it from the others; else it takes its file's."""
    if follow_on and len({frozenset(p.experts) for p in parts}) == 1 and len(parts[0].experts) > 1:
        return [part.experts for part in parts]  # one table, cut into periods
    uses = Counter(name for part in parts for name in part.experts)

    def rename(label: str, part: Table, name: str) -> str:
        holds_outcome = is_outcome(label) or find_name(settings.outcome or "", [label])
        if len(part.experts) == 1 and (uses[name] > 1 or name in VALUE or holds_outcome):
            return label
        return name if uses[name] == 1 else f"{label}: {name}"

    pairs = zip(labels, parts, strict=True)
    names = iter(distinct_names([rename(*pair, n) for pair in pairs for n in pair[1].experts]))
    return [tuple(next(names) for _ in part.experts) for part in parts]


def chosen_experts(experts: list[str], settings: ReadSettings) -> tuple[str, ...]:
    found = {wanted: find_name(wanted, experts) for wanted in settings.experts or experts}
    if unknown := [wanted for wanted, name in found.items() if name is None]:
        message = f"--experts names {listed(unknown)}, but the experts are {listed(experts)}."
        raise TooLittleError(message, [reset("experts")])
    return tuple(name for name in experts if name in found.values())


def _reading(
    labels: Sequence[str], parts: Sequence[Table], outcome: Column | None, last_notes: list[str]
) -> Reading:
    columns: dict[str, Column] = {}
    sources: dict[str, list[str]] = {}
    for label, part in zip(labels, parts, strict=True):
        for column in part.reading.columns:
            is_values = column.role == "expert" and len(part.experts) == 1
            given = Column(column.name, "values", "the file's expert") if is_values else column
            columns.setdefault(column.name, given)
        for note in part.reading.notes:
            if not note.startswith("Nobody"):
                sources.setdefault(note, []).append(label)
    times = parts[0].times
    key = "row by row" if times is None else f"on {quoted(times.name or 'time')}"
    notes = [f"Joined {len(parts)} files {key}."]
    notes += [n if len(by) == len(parts) else f"{listed(by)}: {n}" for n, by in sources.items()]
    if outcome:
        columns[outcome.name] = outcome
    return Reading(tuple(columns.values()), (*notes, *last_notes), parts[0].reading.choices)
