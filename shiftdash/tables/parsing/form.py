"""The form of a delimited text, judged from its first lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from shiftdash.errors import InputError
from shiftdash.tables.faults import TooLittleError, counted, find_name
from shiftdash.tables.limits import check_source, check_wide
from shiftdash.tables.parsing.header import Row, find_header, kind_of, usual_width
from shiftdash.tables.parsing.numbers import ABSENT, is_plain_number
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.vocabulary import EXPERT, is_band

# By preference: a file with any of the others may also have decimal commas, and spaces.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?")
_CONTROL_CODE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_HEAD_LINES = 120
_HEAD_BYTES = 1 << 17


@dataclass(frozen=True)
class Form:
    separator: str
    headings: tuple[str, ...]
    first_line: int  # of the data
    types: tuple[str, ...]  # what Arrow can parse each column as, if the rest is like the head
    width: int | None  # columns that seem to be experts, if each line is surely a round
    notes: tuple[str, ...]

    def check_size(self, lines: int) -> None:
        """Refuse what is surely too large, before it is parsed."""
        if self.width is not None:
            check_wide(lines, self.width)
        check_source(lines, len(self.headings))


def wide_width(numeric: Sequence[str], settings: ReadSettings) -> int | None:
    """How many of these columns seem to be experts; None if a row may not be a round."""
    if settings.where or settings.names or any(name in EXPERT for name in numeric):
        return None
    return 0 if settings.experts or settings.values else sum(not is_band(n) for n in numeric)


def split_rows(
    lines: Sequence[bytes], separator: str, first_line: int, *, multiline: bool
) -> Iterator[Row]:
    """Lines as rows. Unless `multiline`, a stray quote spoils only its own line."""
    texts = [line.decode(errors="replace") for line in lines]
    if separator == " ":
        texts = [text.strip() for text in texts]
    multiline = multiline and sum(text.count('"') for text in texts) % 2 == 0
    line = first_line
    for group in [texts] if multiline else ([text] for text in texts):
        reader = csv.reader(group, delimiter=separator, skipinitialspace=True)
        start = line
        while line - start < len(group):
            try:
                cells = [cell.strip() for cell in next(reader)]
            except csv.Error:  # a cell of over 128 kB
                cells = [group[line - start][:80]]
            yield Row(line, start + reader.line_num - 1, cells)
            line = start + reader.line_num


def _separator(lines: Sequence[bytes]) -> str:
    scores, starts = {}, []
    for mark in SEPARATORS:
        if not any(mark.encode() in line for line in lines):
            continue
        split = [row for row in split_rows(lines, mark, 1, multiline=False) if len(row.cells) > 1]
        shares = [[*map(kind_of, row.cells)].count("value") / len(row.cells) for row in split]
        least = 0.4 if mark == " " else 0  # any sentence has spaces
        scores[mark] = sum(share > least for share in shares) + len(split) / 1000
        for (above, row), share in zip(pairwise(split), shares[1:], strict=True):
            if mark != " " and share > 0.5 and len(above.cells) == len(row.cells):
                starts.append(row.line)
    if starts:  # the first row of numbers decides, so that it is never taken for a title
        first = lines[min(starts) - 1]
        scores = {mark: score for mark, score in scores.items() if mark.encode() in first}
    best = max(scores.values(), default=0)
    return next(mark for mark in scores if scores[mark] >= 0.6 * best) if best else ","


def _head(block: bytes) -> list[bytes]:
    """The first lines: fewer of them where they are very long."""
    lines = []
    for line in islice(re.finditer(rb"[^\r\n]*(\r\n?|\n)", block), _HEAD_LINES):
        lines.append(line[0])
        if line.end() > _HEAD_BYTES and len(lines) > 5:
            break
    return lines


def sniff(block: bytes, settings: ReadSettings, *, multiline: bool) -> Form:
    lines = _head(block)
    if (
        sum(len(_CONTROL_CODE.findall(line)) for line in lines) * 20 > sum(map(len, lines))
        and multiline
    ):
        raise InputError(
            "This is not a table that can be read: use CSV, xlsx or Parquet. "
            "If it is text, name its encoding with --encoding."
        )
    separator = _separator(lines)
    check_source(0, max((line.count(separator.encode()) for line in lines), default=0) // 4)
    rows = [row for row in split_rows(lines, separator, 1, multiline=multiline) if any(row.cells)]
    if not rows:
        raise TooLittleError("The file is empty.")
    # Only the last comment above the data can be the header, as NumPy writes it.
    start = next((i for i, row in enumerate(rows) if not _is_comment(row, separator)), 0)
    comments = [row for row in rows[:start] if row.line == settings.header]
    header, body = find_header(comments + rows[start:], settings.header)
    if header is None and start and settings.header is None:
        header = (
            rows[start - 1] if len(_headings(rows[start - 1], [])) == usual_width(body) else None
        )

    headings = _headings(header, body) if header else [""] * usual_width(body)
    check_source(0, len(headings))
    notes = [f"Cells are separated by {SEPARATORS[separator]}."]
    if above := sum(row.line < (header or body[0]).line for row in rows):
        notes.append(f"Skipped {counted(above, 'line')} above the table.")
    if header is None:
        notes.append("No line names the columns. If one does, give its number to --header.")
    elif above or "value" in map(kind_of, headings):
        notes.append(f"Line {header.line} names the columns.")

    full = [row.cells for row in body if len(row.cells) >= len(headings)]
    columns = [[cells[i] for cells in full] for i in range(len(headings))]
    has_text = any("text" in map(kind_of, islice(column, 5)) for column in columns)
    varied = [name for name, column in zip(headings, columns, strict=True) if len(set(column)) > 1]
    return Form(
        separator,
        tuple(headings),
        first_line=header.last_line + 1 if header else body[0].line,
        types=_types(headings, columns, separator, settings),
        width=None if has_text or _has_labels(headings, settings) else wide_width(varied, settings),
        notes=tuple(notes),
    )


def _has_labels(headings: Sequence[str], settings: ReadSettings) -> bool:
    """Whether one of these columns names experts or series, so that "007" is not 7."""
    chosen = [settings.names or "", *(name for name, _ in settings.where)]
    return any(name in EXPERT or (name and find_name(name, chosen)) for name in headings)


def _types(
    headings: Sequence[str], columns: Sequence[list[str]], separator: str, settings: ReadSettings
) -> tuple[str, ...]:
    points = separator != ";" and settings.decimal != "comma"

    def type_of(heading: str, cells: list[str]) -> str:
        if _has_labels([heading], settings):
            return "string"
        if all(is_plain_number(cell) or kind_of(cell) == "empty" for cell in cells):
            return "double" if points else "string"
        return "timestamp[us]" if all(map(_ISO_DATE.fullmatch, cells)) else "string"

    types = tuple(map(type_of, headings, columns))
    # A second column of dates may be picked from by `where`, which compares text.
    is_sole = types.count("timestamp[us]") == 1
    return tuple(kind if kind == "double" or is_sole else "string" for kind in types)


def _is_comment(row: Row, separator: str) -> bool:
    first = row.cells[0]
    return first.startswith("#") and first not in ABSENT and (first != "#" or separator == " ")


def _headings(header: Row, body: Sequence[Row]) -> list[str]:
    headings = [" ".join(cell.splitlines()) for cell in header.cells]
    if headings[0] == "#" and (not body or len(headings) > usual_width(body)):
        del headings[0]
    elif headings[0].startswith("# "):
        headings[0] = headings[0][2:]
    # R leaves out the heading of its row names.
    longer = [row.cells for row in body if len(row.cells) == len(headings) + 1 and row.cells[-1]]
    if len(body) > 1 and len({cells[0] for cells in longer}) == len(body):
        return ["", *headings]
    return headings
