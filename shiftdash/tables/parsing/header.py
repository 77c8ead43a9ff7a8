"""Find the row that names the columns, among titles above it and numbers below."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from shiftdash.errors import Fix, InputError
from shiftdash.tables.faults import TooLittleError, listed
from shiftdash.tables.parsing.dates import is_date
from shiftdash.tables.parsing.numbers import ABSENT, is_number
from shiftdash.tables.vocabulary import EXPERT

CellKind = Literal["empty", "value", "text"]
# Starts with a number, or ends with numbers in a row.
_MISTYPED = re.compile(r"^[-+]?\.?\d|(\.\d+ +|[;|\t])-?[\d.]+$")


@dataclass(frozen=True)
class Row:
    line: int
    last_line: int  # a quoted cell can hold line breaks
    cells: list[str]  # trimmed


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> CellKind:
    if cell in ABSENT or cell.lower() in ABSENT:
        return "empty"
    is_flag = cell.lower() in ("true", "false")  # "yes" and "no" also name columns
    return "value" if is_number(cell) or is_date(cell) or is_flag else "text"


def is_prose(text: str) -> bool:
    """Whether this is free text, rather than a row of numbers that was mistyped."""
    return _MISTYPED.search(text) is None


def usual_width(rows: Sequence[Row]) -> int:
    valued = [row for row in rows if "value" in map(kind_of, row.cells)] or rows
    widths = Counter(len(row.cells) for row in valued)
    return max(widths, key=lambda width: (widths[width], width))


def find_header(rows: Sequence[Row], line: int | None) -> tuple[Row | None, Sequence[Row]]:
    """The header, if there is one, and the rows of data. `line` is the user's choice."""
    if line:
        for position, row in enumerate(rows):
            if row.line == line:
                return row, rows[position + 1 :]
        raise TooLittleError(
            f"--header is {line}, but that line is empty or not near the top.",
            [Fix("Find the header", {"header": None})],
        )
    kinds = [[kind_of(cell) for cell in row.cells] for row in rows]
    valued = [row for row in kinds if "value" in row]
    if not valued:
        widest = max(range(len(rows)), key=lambda position: sum(map(bool, rows[position].cells)))
        return (None, rows) if line == 0 else (rows[widest], rows[widest + 1 :])

    width = usual_width(rows)
    body = [row for row in valued if len(row) == width]
    tallies = [Counter(column) for column in zip(*body[len(body) // 2 :], strict=True)]
    numeric = [i for i, tally in enumerate(tallies) if tally["value"] >= max(tally["text"], 1)]
    used = sum(tally["empty"] < tally.total() for tally in tallies)

    def count(position: int, kind: CellKind) -> int:
        return sum(kinds[position][i] == kind for i in numeric if i < len(kinds[position]))

    def is_data(position: int) -> bool:
        return 2 * count(position, "value") > len(numeric) and len(kinds[position]) >= width

    def names_in(position: int) -> int:
        cells = set(rows[position].cells) - {""}
        spans = 2 * sum(map(bool, rows[position].cells)) > used
        adjoins = rows[position].last_line + 1 == rows[first].line
        enough = len(cells) >= min(2, used) and (spans or adjoins)
        return len(cells) if enough and count(position, "text") else 0

    first = next(filter(is_data, range(len(rows))), len(rows) - 1)
    if line is None:
        above = max(range(first), key=names_in, default=None)
        if above is not None and names_in(above):
            return rows[above], rows[above + 1 :]
        if _is_numeric_header(rows[first], rows[first + 1 :], numeric):
            return rows[first], rows[first + 1 :]
    while first and count(first - 1, "value") and not count(first - 1, "text"):
        first -= 1  # rows with many absent experts
    return None, rows[first:]


def _is_numeric_header(row: Row, body: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether a row that is mostly numbers names the columns, as in "step,0.1,0.5" or "0,1,2"."""
    names = [row.cells[i] for i in numeric if i < len(row.cells)]
    texts = [kind_of(name) == "text" for name in names]
    if not body or not names:
        return False
    if texts[0] or row.cells[0] in EXPERT or 2 * sum(texts) >= len(texts):
        return True
    if row.cells[0] == "" and _is_index([other.cells[0] for other in body]):
        return True
    digits = names[1:] if names[0] == "" else names
    if len(set(digits)) < max(len(digits), 2) or not all(map(is_number, digits)):
        return False
    below = [cell for other in body for cell in other.cells[len(names) - len(digits) :]]
    unlike = _is_unlike(digits, list(filter(is_number, below)))
    from_zero = digits == [str(number) for number in range(len(digits))]  # as pandas names them
    if from_zero and (unlike or names[0] == ""):
        return True
    if unlike and len(body) >= 3:
        raise InputError(
            f"Line {row.line} ({listed(digits, 4)}) could be the names of the columns or the "
            f"first round. Settle it with --header {row.line} or --header 0.",
            [
                Fix("It names the columns", {"header": row.line}),
                Fix("It is a round", {"header": 0}),
            ],
        )
    return False


def _is_index(cells: Sequence[str]) -> bool:
    """Whether these label rows: a count, dates or text."""
    if all(map(str.isdecimal, cells)):
        counts = list(map(float, cells))
        return counts == sorted(set(counts)) and (counts[0] == 0 or len(counts) > 3)
    return not any(is_number(cell) or kind_of(cell) == "empty" for cell in cells)


def _is_unlike(first: Sequence[str], below: Sequence[str]) -> bool:
    """Whether the first numbers are plainly rounder or larger than those below."""

    def precision(cell: str) -> int:
        return len(re.sub(r"[eE].*|\D", "", cell).strip("0"))

    binary = {"0", "1", "0.0", "1.0"}
    if set(below) <= binary:
        return bool(below) and not set(first) <= binary
    if all(map(str.isdecimal, first)):
        if all(map(str.isdecimal, below)):
            return min(map(float, first)) > max(map(float, below)) * 1.5 and len(below) >= 10
        return 10 * sum(not cell.lstrip("-").isdecimal() for cell in below) > 9 * len(below)
    finest = max(map(precision, first))
    return 4 * sum(precision(cell) > finest + 1 for cell in below) > 3 * len(below)
