"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shiftdash.arrays import Ints
from shiftdash.errors import Fix, InputError
from shiftdash.tables.faults import quoted
from shiftdash.tables.parsing.cells import Array, Cells, as_mask, is_text

_ABSENT = ["", "NA", "N/A", "N.A.", "#N/A", "#NA", "<NA>", "NaN", "-NaN", "NaT", "Null", "None"]
_ABSENT += ["Nil", "Missing", "\\N", ".", "..", "-", "--", "?", "\N{EN DASH}", "\N{EM DASH}"]
ABSENT = frozenset(case(word) for word in _ABSENT for case in (str, str.lower, str.upper))
FLAGS = {"false": "0", "true": "1", "no": "0", "yes": "1"}

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_GROUPERS = _SPACES + "'\N{RIGHT SINGLE QUOTATION MARK}"
_MINUS = "\N{MINUS SIGN}\N{EN DASH}"
_MONEY = "$€£¥"
_INFINITE = r"(?i:inf|infinity)|∞"
_TIDYING = (
    (f"[{_MINUS}]", "-"),
    (f"[{_SPACES}]*[{_MONEY}][{_SPACES}]*", ""),
    (r"^\((.+)\)$", r"-\1"),  # as accountants write a negative number
    (r"^(.+)-$", r"-\1"),
    (f"[{_SPACES}]*%$", "e-2"),
    ("∞", "inf"),
)
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, and the other


def _pattern(decimal: str) -> str:
    mark, other = _MARKS[decimal]
    group = f"[{other}{_GROUPERS}]"
    whole = rf"[1-9][0-9]{{0,2}}({group}[0-9]{{2,3}})*{group}[0-9]{{3}}|[0-9]+"
    digits = rf"({whole})([{mark}][0-9]*)?|[{mark}][0-9]+"
    return rf"^[+-]?(({digits})([eE][+-]?[0-9]+)?|{_INFINITE})$"


_PATTERNS = {decimal: _pattern(decimal) for decimal in _MARKS}
_ANY_NUMBER = re.compile("|".join(_PATTERNS.values()))
_PLAIN = re.compile(rf"[+-]?(((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?|{_INFINITE})")


def is_plain_number(cell: str) -> bool:
    return _PLAIN.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    """Whether a trimmed cell is a number under either decimal mark."""
    if is_plain_number(cell):
        return True
    if len(cell) > 60 or not any(map(str.isdigit, cell)):
        return False
    for pattern, replacement in _TIDYING:
        cell = re.sub(pattern, replacement, cell)
    return _ANY_NUMBER.match(cell) is not None


def present(column: Array) -> Array:
    """Text, trimmed, with null for each spelling of "absent"."""
    text = pc.utf8_trim_whitespace(column)
    absent = pc.is_in(pc.utf8_lower(text), pa.array(sorted(ABSENT)))
    return pc.if_else(absent, pa.scalar(None, pa.string()), text)


def _tidy(text: Array) -> Array:
    for pattern, replacement in _TIDYING:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def to_numbers(column: Array, decimal: str | None, *, flags: bool = False) -> tuple[Array, Ints]:
    """Floats, and the rows whose cell is neither a number nor absent."""
    no_rows = np.empty(0, np.int64)
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.string())
    if not is_text(column):
        return column.cast(pa.float64()), no_rows
    mark, other = _MARKS[decimal or "point"]
    text = present(column)
    if flags:
        for word, digit in FLAGS.items():
            text = pc.replace_substring_regex(text, f"(?i)^{word}$", digit)
    if not pc.any(pc.match_substring(text, other)).as_py():
        with suppress(pa.ArrowInvalid):
            return pc.replace_substring(text, mark, ".").cast(pa.float64()), no_rows
    text = _tidy(text)
    valid = pc.match_substring_regex(text, _PATTERNS[decimal or "point"])
    text = pc.if_else(valid, text, pa.scalar(None, pa.string()))
    text = pc.replace_substring_regex(text, f"[{other}{_GROUPERS}]", "")
    numbers = pc.replace_substring(text, mark, ".").cast(pa.float64())
    return numbers, np.flatnonzero(as_mask(pc.invert(valid)))


def decimal_fixes() -> list[Fix]:
    return [Fix(f"The decimal mark is a {mark}", {"decimal": mark}) for mark in _MARKS]


def decimal_mark(cells: Cells, columns: Mapping[str, Array]) -> str | None:
    """The mark that most cells of these columns call for, or None if no cell has one."""
    votes = dict.fromkeys(_MARKS, 0)
    doubtful = None
    for name, column in columns.items():
        if not is_text(column):
            head = np.asarray(column.slice(0, 200), dtype=np.float64)
            votes["point"] += int(np.count_nonzero(np.modf(np.abs(head))[0] > 0))
            continue
        marked = pc.match_substring_regex(column, "[0-9][.,]|[.,][0-9]")
        rows = np.flatnonzero(as_mask(marked))[:1000]
        text = _tidy(pc.utf8_trim_whitespace(column.take(rows)))
        point, comma = (as_mask(pc.match_substring_regex(text, _PATTERNS[m])) for m in _MARKS)
        votes["point"] += int(np.sum(point & ~comma))
        votes["comma"] += int(np.sum(comma & ~point))
        for row in rows[point & comma][:1].tolist():
            # 1.234 is in doubt only among whole numbers, in a file from a land of decimal commas.
            among_whole = pc.any(pc.match_substring_regex(column, r"^\s*-?[0-9]+\s*$")).as_py()
            if "," in column[row].as_py() or (cells.semicolons and among_whole):
                doubtful = doubtful or (name, row)
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if doubtful is None:
        return None
    name, row = doubtful
    raise InputError(
        f"{cells.unit} {cells.lines[row]}, column {quoted(name)}: {quoted(columns[name][row])} "
        "could have a decimal mark or a thousands separator. "
        "Settle it with --decimal comma or --decimal point.",
        decimal_fixes(),
    )
