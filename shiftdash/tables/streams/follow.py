"""A table that follows files as they grow."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from shiftdash.errors import InputError
from shiftdash.tables.faults import TooLittleError
from shiftdash.tables.limits import LimitError
from shiftdash.tables.rows.joining import blaming, file_labels, join
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.streams.growth import in_line
from shiftdash.tables.streams.stream import RowStream
from shiftdash.tables.streams.tail import Tail
from shiftdash.tables.table import Table

QUIET_SECONDS = 0.5
_NEWS_SECONDS = 60  # for which the status tells of a restart
_DEFAULTS = ReadSettings()


class _FollowedFile:
    def __init__(self, path: Path, settings: ReadSettings, *, alone: bool) -> None:
        self.path = path
        self._new_stream = partial(RowStream, settings, alone=alone)
        self.stream = self._new_stream()
        self._tail = Tail(path)
        self._trouble = ""
        self._news = (0.0, "")
        self._flush_at: float | None = None
        self._error: InputError | None = None  # stands until the file changes

    @property
    def status(self) -> str:
        until, news = self._news
        sentences = [news if time.monotonic() < until else "", self._trouble]
        if not self._trouble and (waiting := self.stream.waiting) and not self._error:
            sentences.append(f"Waiting for the first rows of {self.path.name}. {waiting}")
        return " ".join(filter(None, sentences))

    def poll(self) -> None:
        try:
            self._read()
            if self._flush_at is not None and time.monotonic() >= self._flush_at:
                self._flush_at = None
                self.stream.flush()
        except FileNotFoundError:
            self._trouble = f"Waiting for {self.path.name}, which does not exist."
        except OSError as error:
            self._trouble = f"Waiting for {self.path.name}, which cannot be read: {error.strerror}."
        except InputError as error:
            self._error, self._flush_at = error, None
        if self._error:
            raise self._error.with_traceback(None)

    def _read(self) -> None:
        data, restart = self._tail.read()
        self._trouble = ""
        if restart:
            self.stream, self._error = self._new_stream(), None
            news = f"{self.path.name} was {restart} at {time.strftime('%X')}, so the run restarted."
            self._news = (time.monotonic() + _NEWS_SECONDS, news)
        if data:
            age = max(time.time() - self._tail.modified, 0)
            self._flush_at = time.monotonic() + QUIET_SECONDS - age
            self.stream.feed(data)
            if b"\n" in data or b"\r" in data:  # the lines were judged again, and passed
                self._error = None


class Follower:
    """Call `poll` now and then. It raises `InputError` for as long as a setting is needed."""

    def __init__(self, paths: Sequence[Path], settings: ReadSettings = _DEFAULTS) -> None:
        self._settings = settings
        self._files = [_FollowedFile(Path(path), settings, alone=len(paths) == 1) for path in paths]
        self._table: Table | None = None
        self._status = ""
        self._parts: list[Table | None] = []
        self._joined: Table | None = None
        self._due: tuple[float, int] | None = None  # when to show how many rounds, ready or not

    @property
    def table(self) -> Table | None:
        return self._table

    @property
    def bad_lines(self) -> int:
        return sum(file.stream.bad_lines for file in self._files)

    @property
    def problems(self) -> Sequence[str]:
        if len(self._files) == 1:
            return self._files[0].stream.problems
        return [f"{f.path.name}: {problem}" for f in self._files for problem in f.stream.problems]

    @property
    def status(self) -> str:
        """A plain sentence or two, or "" when all is normal."""
        return " ".join(filter(None, [*(file.status for file in self._files), self._status]))

    def poll(self) -> None:
        try:
            if len(self._files) == 1:
                self._files[0].poll()
                self._table = self._files[0].stream.table
            else:
                self._poll_several()
        except LimitError as error:
            self._status = f"Stopped following. {error}"
        except TooLittleError as error:
            self._table, self._status = None, f"Waiting for more rows. {error}"
        else:
            self._status = ""

    def _poll_several(self) -> None:
        for file in self._files:
            with blaming(file.path.name):
                file.poll()
        parts = [file.stream.table for file in self._files]
        labels = file_labels([str(file.path) for file in self._files])
        ready = {label: part for label, part in zip(labels, parts, strict=True) if part}
        if changed := parts != self._parts:
            self._joined = join(ready, self._settings) if ready else None
            self._parts = parts
        if self._joined is None:
            self._table = None
            return
        rounds = self._rounds_to_show(self._joined, list(ready.values()))
        if changed or self._table is None or rounds != len(self._table.values):
            self._table = in_line(self._table, _first(self._joined, rounds))

    def _rounds_to_show(self, joined: Table, parts: list[Table]) -> int:
        """A round that some file has not reached waits a moment, rather than be amended."""
        total = len(joined.values)
        if self._table is None:
            return total
        reached = min(
            len(part.values)
            if joined.times is None or part.times is None
            else int(joined.times.get_indexer(part.times[-1:])[0]) + 1
            for part in parts
        )
        rounds = max(reached, len(self._table.values))
        if self._due and time.monotonic() >= self._due[0]:
            rounds, self._due = max(rounds, self._due[1]), None
        if rounds >= total:
            self._due = None
        elif self._due is None or rounds >= self._due[1]:
            self._due = (time.monotonic() + QUIET_SECONDS, total)
        return min(rounds, total)


def _first(table: Table, rounds: int) -> Table:
    return replace(
        table,
        values=table.values[:rounds],
        times=None if table.times is None else table.times[:rounds],
        outcome=None if table.outcome is None else table.outcome[:rounds],
    )
