"""Which column orders the rounds, and how its cells become time labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from shiftdash.arrays import Bools, Floats
from shiftdash.tables import vocabulary as words
from shiftdash.tables.cells import Array, Cells, as_labels, is_text
from shiftdash.tables.dates import (
    DIGITS,
    date_order,
    from_numbers,
    has_zone,
    number_spelling,
    to_stamps,
)
from shiftdash.tables.numbers import to_numbers
from shiftdash.tables.profiles import Profile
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

    def read(self, cells: Cells, decimal: str | None) -> tuple[Times, Bools]:
        """The labels, and the rows that have none."""
        column = cells.columns[self.name]
        if self.kind == "text":
            labels = np.asarray(as_labels(column), dtype=object)
            return labels, labels == ""
        if self.kind == "date":
            times = to_stamps(column, self.spelling) if is_text(column) else _copy(column)
        else:
            times = _copy(to_numbers(column, decimal)[0])
            times = from_numbers(times, self.spelling) if self.spelling else times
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


def is_saved_index(profile: Profile, cells: Cells) -> bool:
    if profile.name in cells.index:
        return True
    has_header = len(cells.unnamed) < len(cells.columns)
    leads = profile.name == next(iter(cells.columns))
    if profile.name in cells.unnamed:
        return has_header and leads
    return profile.name in words.INDEX and (profile.is_whole or profile.kind != "number")


def time_rank(profile: Profile, cells: Cells, others: Sequence[Profile]) -> int | None:
    """How likely a column is to order the rounds, 0 being most; None if it does not tell time."""
    name, kind = profile.name, profile.kind
    if kind in ("empty", "flag"):
        return None
    if name in words.SIDE_TIME:
        return 6
    if name in words.STEP:
        return 0
    if kind == "date":
        return 1 if name in words.DATE or name in cells.index else 2
    if name in words.DATE and not (kind == "text" and _is_time_of_day(profile)):
        return 2
    if name in words.DATE or name in words.PERIOD:
        return 3 if name in words.YEAR else 4
    if name in cells.index and name not in cells.unnamed:
        return None if kind == "text" and (name in words.EXPERT or name in words.LABEL) else 4
    if is_saved_index(profile, cells):
        return 7 if kind == "text" or (profile.is_sorted and len(cells) > 0) else None
    if name.casefold() == "t":
        leads = profile is others[0] and "s" not in cells.columns
        spread = profile.is_whole and not profile.is_binary and "s" not in cells.columns
        if kind == "text" or spread or (profile.is_sorted and (leads or len(cells) >= 10)):
            return 4
    return 5 if not cells.is_matrix and _counts(profile, others) else None


def _counts(profile: Profile, others: Sequence[Profile]) -> bool:
    """Whether a column with no telling name is a counter. Losses can be whole and rise too."""
    if not (profile.is_whole and profile.is_sorted) or profile.is_binary:
        return False
    steps = np.abs(np.diff(profile.numbers))
    rest = [other for other in others if other is not profile]
    leads = all(other.kind != "number" for other in others[: others.index(profile)])
    if leads and any(other.kind == "text" for other in rest):
        steps = steps[steps > 0]  # a long table repeats each time
    stands_out = not all(other.is_whole for other in rest if other.kind == "number")
    if len(steps) < (2 if stands_out and leads else 4 if stands_out else 9) or steps.min() == 0:
        return False
    if profile.name in words.PERHAPS_TIME or (leads and stands_out and len(steps) >= 9):
        return True
    return bool(np.mean(steps == (steps.min() if leads else 1)) >= 0.75)


def _is_time_of_day(profile: Profile) -> bool:
    return 2 * sum(bool(_TIME_OF_DAY.fullmatch(cell)) for cell in profile.sample) > len(
        profile.sample
    )


def make_clock(
    profile: Profile, cells: Cells, settings: ReadSettings, others: Sequence[Profile]
) -> Clock:
    name = profile.name
    title = None if name in cells.unnamed else name
    if profile.kind not in ("number", "date"):
        return Clock(name, "text", title)
    parts = {
        other.name.casefold(): other.name
        for other in others
        if other.name.casefold() in _PARTS and other.is_whole and _in_range(other)
    }
    if profile.kind == "number":
        if "month" in parts:
            parts.pop("quarter", None)
        if name in words.YEAR and {"month", "quarter"} & parts.keys():
            return Clock(name, "number", "date", parts=parts)
        spelling = number_spelling(profile.numbers) if name in words.CALENDAR else None
        hours = {"hour": parts["hour"]} if spelling and "hour" in parts else {}
        return Clock(name, "number", title, spelling, parts=hours)
    if not is_text(profile.column):
        zone, order = getattr(profile.column.type, "tz", None), None
        sample = as_labels(profile.column.slice(0, 100)).to_pylist()
    else:
        sample = profile.sample
        zone = "UTC" if any(map(has_zone, sample)) else None
        order = settings.dates or date_order(cells, name, sample)
    parts = {unit: parts[unit] for unit in ("hour", "minute") if unit in parts}
    for other in others:
        if other.name in words.DATE and _is_time_of_day(other):
            parts = {"time": other.name}
    days_only = not pa.types.is_duration(profile.column.type) and not any(":" in c for c in sample)
    return Clock(name, "date", title, order, zone, parts if days_only else {})


def _in_range(profile: Profile) -> bool:
    low, high = _PARTS[profile.name.casefold()]
    return bool(low <= profile.numbers.min(initial=low) and profile.numbers.max(initial=0) <= high)
