"""How the cells of the time column become time labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from shiftdash.arrays import Bools, Floats
from shiftdash.errors import Fix, InputError
from shiftdash.tables import vocabulary as words
from shiftdash.tables.columns.profiles import Profile
from shiftdash.tables.faults import AS_GIVEN, quoted
from shiftdash.tables.parsing.cells import Array, Cells, as_labels, is_text
from shiftdash.tables.parsing.dates import (
    DIGITS,
    date_order,
    earliest_short_year,
    from_numbers,
    has_zone,
    is_season,
    number_spelling,
    to_stamps,
)
from shiftdash.tables.parsing.numbers import to_numbers
from shiftdash.tables.settings import ReadSettings

Times = NDArray[Any]  # whole or real numbers, time stamps, durations, or text as objects

_PARTS = {"quarter": (1, 4), "month": (1, 12), "day": (1, 31), "hour": (0, 25), "minute": (0, 59)}
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?")


@dataclass(frozen=True)
class Clock:
    name: str
    kind: Literal["number", "date", "text"]
    title: str | None
    spelling: str | None = None  # of dates, such as "day-first"
    zone: str | None = None
    parts: Mapping[str, str] = field(default_factory=dict)  # finer columns, by what they count
    earliest: float | None = None  # of two-digit years that pass 2000

    def read(self, cells: Cells, decimal: str | None) -> tuple[Times, Bools]:
        """The labels, and the rows that have none."""
        column = cells.columns[self.name]
        if self.kind == "text":
            labels = np.asarray(as_labels(column), dtype=object)
            return labels, labels == ""
        if self.kind == "date":
            times = to_stamps(column, self.spelling) if is_text(column) else _copy(column)
        else:
            numbers = _copy(to_numbers(column, decimal)[0])
            if self.earliest:
                numbers += np.where(numbers < self.earliest, 2000, 1900)
            times = from_numbers(numbers, self.spelling) if self.spelling else numbers
        if self.parts:
            times = self._refine(times, cells)
        return times, ~np.isfinite(times)

    def _refine(self, times: Times, cells: Cells) -> Times:
        def part(unit: str, absent: int) -> Floats:
            if unit not in self.parts:
                return np.full(len(cells), float(absent))
            numbers = np.asarray(to_numbers(cells.columns[self.parts[unit]], None)[0])
            low, high = _PARTS[unit]
            return np.where((low <= numbers) & (numbers <= high), numbers, np.nan)

        if times.dtype == float:  # years
            month = part("month", 1) + 3 * (part("quarter", 1) - 1)
            times = from_numbers(times * 10_000 + month * 100 + part("day", 1), DIGITS)
        if "time" in self.parts:
            text = pd.Series(np.asarray(as_labels(cells.columns[self.parts["time"]])), dtype=str)
            within = pd.to_timedelta(
                text.str.replace(r"^(\d+:\d+)$", r"\1:00", regex=True), errors="coerce"
            )
            return np.asarray(times + np.array(within, "m8[us]"))
        return np.asarray(times + (60 * part("hour", 0) + part("minute", 0)).astype("m8[m]"))

    def index(self, times: Times) -> pd.Index:
        """Labels for a table, without a copy."""
        if self.zone is None:
            return pd.Index(times, dtype=times.dtype, name=self.title, copy=False)
        unit: Any = np.datetime_data(times.dtype)[0]
        zoned = pd.DatetimeTZDtype(unit, self.zone)
        return pd.DatetimeIndex(times.view(np.int64), dtype=zoned, name=self.title, copy=False)


def _copy(column: Array) -> Times:
    """Arrow can hand back a caller's own memory, even to `np.array`."""
    return np.asarray(column).copy()


def is_time_of_day(profile: Profile) -> bool:
    matches = sum(_TIME_OF_DAY.fullmatch(cell) is not None for cell in profile.sample)
    return 2 * matches > len(profile.sample)


def make_clock(
    profile: Profile, cells: Cells, settings: ReadSettings, others: Sequence[Profile]
) -> Clock:
    """`others` may refine it: a month its year, an hour or a time of day its date."""
    name, column = profile.name, profile.column
    title = None if name in cells.unnamed else name
    parts = {other.name.casefold(): other.name for other in others if _is_part(other)}
    within_day: dict[str, str] = {unit: parts[unit] for unit in ("hour", "minute") if unit in parts}
    for other in others:
        if other.name in words.DATE and is_time_of_day(other):
            within_day = {"time": other.name}

    if profile.kind == "number":
        if "month" in parts:
            parts.pop("quarter", None)
        if name in words.YEAR:
            earliest = earliest_short_year(profile.numbers)
            if {"month", "quarter"} & parts.keys():
                return Clock(name, "number", "date", parts=parts, earliest=earliest)
            return Clock(name, "number", title, earliest=earliest)
        if name not in words.CALENDAR:
            return Clock(name, "number", title)
        spelling = number_spelling(profile.numbers, settings.dates)
        if not (spelling or settings.time):
            _check_sortable(profile)
        return Clock(name, "number", title, spelling, parts=within_day if spelling else {})
    if profile.kind != "date" or (profile.sample and all(map(is_season, profile.sample))):
        return Clock(name, "text", title)
    if is_text(column):
        sample = profile.sample
        zone = "UTC" if any(map(has_zone, sample)) else None
        spelling = date_order(cells, name, sample, settings.dates)
        if not spelling and np.isnat(to_stamps(pa.chunked_array([sample]), None)).mean() > 0.5:
            return Clock(name, "text", title)  # such as the week 2019-45
    else:
        sample = as_labels(column.slice(0, 100)).to_pylist()
        zone, spelling = getattr(column.type, "tz", None), None
    days_only = not pa.types.is_duration(column.type) and not any(":" in cell for cell in sample)
    return Clock(name, "date", title, spelling, zone, within_day if days_only else {})


def _check_sortable(profile: Profile) -> None:
    """Dates such as 31.1 or 310124 do not sort as numbers. Counts and Unix times do."""
    numbers, name = profile.numbers, profile.name
    if not len(numbers) or numbers.max() > 1e8 or (profile.is_whole and numbers.min() <= 100):
        return
    steps = np.diff(pd.unique(numbers))
    is_newest_first = np.all(steps < 0) and numbers.max() >= 32
    if np.any(steps < 0) and not is_newest_first:
        raise InputError(
            f"Column {quoted(name)} is out of order as numbers, but may hold dates in a short "
            f'form. Keep the order of the rows with --time "", or sort with --time {quoted(name)}.',
            [AS_GIVEN, Fix(f"Sort by {name} as numbers", {"time": name})],
        )


def _is_part(profile: Profile) -> bool:
    if profile.name.casefold() not in _PARTS or not profile.is_whole:
        return False
    low, high = _PARTS[profile.name.casefold()]
    return bool(np.all((low <= profile.numbers) & (profile.numbers <= high)))
