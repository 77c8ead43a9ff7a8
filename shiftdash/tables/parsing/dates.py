"""Dates as people and spreadsheets write them."""

import re
import warnings
from contextlib import suppress
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from shiftdash.arrays import Floats
from shiftdash.errors import Fix, InputError
from shiftdash.tables.faults import quoted
from shiftdash.tables.parsing.cells import Array, Cells, as_labels, factorize

Stamps: TypeAlias = NDArray[np.datetime64]

SERIAL, DIGITS = "spreadsheet day numbers", "written as YYYYMMDD"
_DIGIT_FORMATS = {DIGITS: "%Y%m%d", "day-first": "%d%m%Y", "month-first": "%m%d%Y"}

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_YEAR_LAST = r"^(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})[-/.](?:\d{4}|\d\d)\b"
_DATE = re.compile(
    rf"\d{{4}}([-/.])\d\d?\1\d|\d{{4}}[-/]\d\d?$|\d\d?[-/]\d{{4}}$|\d{{8}}T\d|{_YEAR_LAST}"
    rf"|\d{{4}}[- ]?Q[1-4]$|([a-z]{{3,9}},? )?(\d\d?(st|nd|rd|th|\.)?[- /]?)?{_MONTH}[- /,]*\d\d"
    rf"|([a-z]{{3,9}},? )?{_MONTH} +\d(st|nd|rd|th)?\b|\d{{4}}[- /]{_MONTH}",
    re.IGNORECASE,
)
_ZONE = re.compile(r":\d\d(\.\d+)? ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)$")
_SHORT_YEAR = re.compile(rf"^({_MONTH})-(\d\d)$", re.IGNORECASE)  # Jan-24 is a month of 2024


def is_date(cell: str) -> bool:
    return len(cell) < 60 and _DATE.match(cell) is not None


def is_season(cell: str) -> bool:
    found = re.fullmatch(r"(\d{4})[-/](\d\d)", cell)
    return found is not None and (int(found[1]) + 1) % 100 == int(found[2])


def has_zone(cell: str) -> bool:
    return _ZONE.search(cell) is not None


def _fields(text: Array) -> tuple[Floats, Floats]:
    """The first two numbers of each date that ends in its year; NaN for other cells."""
    found = pc.extract_regex(text, _YEAR_LAST)
    first, second = (pc.struct_field(found, key).cast(pa.float64()) for key in ("first", "second"))
    return np.asarray(first), np.asarray(second)


def date_order(cells: Cells, name: str, sample: list[str], chosen: str | None) -> str | None:
    """Which of day and month comes first, or None where that makes no difference."""
    found = next(filter(None, (re.match(_YEAR_LAST, cell) for cell in sample)), None)
    if found is None:
        return None
    if chosen:
        return chosen
    text = as_labels(cells.columns[name])
    first, second = _fields(text)
    days_first, days_second = np.sum(first > 12), np.sum(second > 12)
    if days_first or days_second or found["mark"] == ".":  # nobody writes month.day.year
        return "day-first" if days_first >= days_second else "month-first"
    for row in np.flatnonzero(np.abs(first - second) > 0)[:1].tolist():
        raise InputError(
            f"{cells.unit} {cells.lines[row]}, column {quoted(name)}: {quoted(text[row])} could "
            "have the day or the month first, and no other date tells. "
            "Settle it with --dates day-first or --dates month-first.",
            [Fix(f"The {p} comes first", {"dates": f"{p}-first"}) for p in ("day", "month")],
        )
    return None


def number_spelling(numbers: Floats, order: str | None) -> str | None:
    """How a column of numbers spells dates, if it does."""
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    if 25_000 < low <= high < 70_000:  # 1968 to 2091
        return SERIAL
    if 18_000_000 < low <= high < 22_000_000 and not np.isnat(from_numbers(numbers, DIGITS)).any():
        return DIGITS
    if 1_010_000 < low <= high < 31_130_000 and np.all(np.abs(numbers % 10_000 - 2000) < 200):
        orders = [order] if order else ["day-first", "month-first"]
        valid = [one for one in orders if not np.isnat(from_numbers(numbers, one)).any()]
        return valid[0] if len(valid) == 1 else None
    return None


def earliest_short_year(years: Floats) -> float | None:
    """Where two-digit years step from the likes of 99 to 00, the one that they start from."""
    distinct = pd.unique(years)
    if not np.all((distinct >= 0) & (distinct < 100)) or np.all(np.abs(np.diff(distinct)) < 90):
        return None
    distinct = np.sort(distinct)
    return float(distinct[np.diff(distinct, prepend=distinct[-1] - 100).argmax()]) or None


def from_numbers(numbers: Floats, spelling: str) -> Stamps:
    if spelling == SERIAL:
        seconds = np.rint(np.where(np.abs(numbers) < 1e6, numbers, np.nan) * 86_400)
        return np.asarray(np.datetime64("1899-12-30", "us") + seconds.astype("m8[s]"))
    codes, distinct = pd.factorize(numbers, use_na_sentinel=False)
    digits = [f"{number:08.0f}" for number in distinct]
    stamps = pd.to_datetime(digits, format=_DIGIT_FORMATS[spelling], errors="coerce")
    return np.array(stamps, "M8[us]")[codes]


def to_stamps(column: Array, order: str | None) -> Stamps:
    """Text as time stamps, in UTC where it has an offset; NaT where it is not a date."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            return np.asarray(column.cast(pa.timestamp("us", zone)))
    codes, labels = factorize(column)
    first, second = _fields(pa.array(labels, pa.string()))
    # pandas would swap day and month rather than fail.
    impossible = (second if order == "day-first" else first) > 12
    text = pd.Series([_SHORT_YEAR.sub(r"\1 1 \3", label) for label in labels], dtype=object)
    dated = np.array([is_date(label) for label in labels], dtype=bool) & ~impossible
    stamps = np.full(len(labels), np.datetime64("NaT"), "datetime64[us]")
    for rows, day_first in (
        (dated & np.isnan(first), False),
        (dated & ~np.isnan(first), order == "day-first"),
    ):
        if rows.any():
            stamps[rows] = _parse(text[rows], day_first)
    return stamps[codes]


def _parse(text: "pd.Series[str]", day_first: bool) -> Stamps:
    """By the first cell's format, which is fast, and then cell by cell."""

    def convert(cells: "pd.Series[str]", form: str) -> Stamps:
        stamps = pd.to_datetime(cells, format=form, dayfirst=day_first, utc=True, errors="coerce")
        return np.array(stamps.dt.tz_localize(None), dtype="datetime64[us]")

    with warnings.catch_warnings(action="ignore"):
        stamps = convert(text, guess_datetime_format(text.iloc[0], day_first) or "mixed")
        if (left := np.isnat(stamps)).any():
            stamps[left] = convert(text[left], "mixed")
    return stamps
