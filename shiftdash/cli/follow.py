"""`shiftdash run --follow`: a JSON line of next weights after each round."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np

from shiftdash.arrays import Floats
from shiftdash.cli.stdin import is_stdin, stdin_chunks
from shiftdash.errors import CellError, InputError, printable
from shiftdash.learners.base import Learner
from shiftdash.settings import Settings
from shiftdash.tables.streams.follow import Follower
from shiftdash.tables.streams.stream import RowStream
from shiftdash.tables.table import Table
from shiftdash.tracking.measure import Measure
from shiftdash.tracking.rounds import named
from shiftdash.tracking.runs import Recipe

_POLL_SECONDS = 0.05


def print_next_weights(files: Sequence[Path], settings: Settings, learner: str) -> None:
    """Runs until standard input ends, or for a file until Ctrl-C."""
    logarithmic = settings.log_loss or settings.loss == "log"
    if learner != "auto" and settings.eta is None and not logarithmic:
        raise InputError(
            f"A stream has no whole table to suggest eta from. Give {learner} an --eta."
        )
    stepper, bad_lines, status = _Stepper(settings, learner), 0, ""
    for stream in _piped(settings) if is_stdin(files) else _polled(files, settings):
        if new := stream.bad_lines - bad_lines:
            for problem in stream.problems[-new:] if new > 0 else ():
                _warn(f"Skipped: {problem}")
            bad_lines = stream.bad_lines
        if isinstance(stream, Follower) and stream.status != status and (status := stream.status):
            _warn(status)
        if stream.table is not None and (lines := stepper.lines(stream.table)):
            click.echo("\n".join(lines))
    if bad_lines:
        _warn(f"Bad lines skipped in all: {bad_lines:,}.")
    if stepper.table is None:
        raise InputError("The input ended before its first round.")


class _Stepper:
    def __init__(self, settings: Settings, learner: str) -> None:
        self._settings = settings
        self._name = learner
        self.table: Table | None = None

    def lines(self, table: Table) -> list[str]:
        """One for each round that is new, or that differs from what was printed."""
        done = 0 if self.table is None else len(self.table.values)
        if self.table is None or table.lineage is not self.table.lineage:
            done = 0 if self.table is None else _rounds_in_common(self.table, table)
            self._start(table)
            for row in range(done):
                self._step(table, row)
        self.table = table
        return [json.dumps(self._step(table, row)) for row in range(done, len(table.values))]

    def _start(self, table: Table) -> None:
        self._measure = Measure.of(table, self._settings)
        settings = replace(self._settings, eta=self._settings.eta or 1.0)
        recipe = Recipe.of(self._name, settings, self._measure)
        self._learner: Learner = recipe.build(len(table.experts))

    def _step(self, table: Table, row: int) -> dict[str, Any]:
        line: dict[str, Any] = {"round": row + 1}
        if table.times is not None:
            label = table.times[row]
            line["time"] = label.item() if isinstance(label, np.number) else str(label)
        values = table.values[row]
        if table.outcome is None:
            self._learner.update(self._measure.sign * values)
        else:
            line["forecast"] = None if np.isnan(values).all() else self._learner.predict(values)
            try:
                self._learner.update(values, table.outcome[row])
            except CellError as error:
                _warn(f"Not scored: {named(error, table, row)}")
                self._learner.update(np.full_like(values, np.nan), np.nan)
        weights = dict(zip(table.experts, self._learner.weights.tolist(), strict=True))
        return line | {"learner": self._name, "next_weights": weights}


def _rounds_in_common(old: Table, new: Table) -> int:
    """How many first rounds two tables share, on the experts of the older."""
    if not set(old.experts) <= set(new.experts) or (old.outcome is None) != (new.outcome is None):
        return 0
    length = min(len(old.values), len(new.values))

    def cells(table: Table) -> Floats:
        values = table.values[:length, [table.experts.index(name) for name in old.experts]]
        return values if table.outcome is None else np.c_[values, table.outcome[:length]]

    before, after = cells(old), cells(new)
    same = ((before == after) | (np.isnan(before) & np.isnan(after))).all(axis=1)
    return length if same.all() else int(same.argmin())


def _piped(settings: Settings) -> Iterator[RowStream | Follower]:
    stream = RowStream(settings)
    for chunk in stdin_chunks():
        stream.feed(chunk)
        yield stream
    stream.close()
    yield stream


def _polled(files: Sequence[Path], settings: Settings) -> Iterator[RowStream | Follower]:
    follower = Follower(files, settings)
    while True:
        follower.poll()
        yield follower
        time.sleep(_POLL_SECONDS)


def _warn(text: str) -> None:
    click.echo(printable(text), err=True)
