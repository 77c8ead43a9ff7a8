"""The form of a delimited text, judged from its first lines."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from shiftdash.errors import InputError
from shiftdash.tables.faults import TooLittleError, counted, find_name
from shiftdash.tables.header import Row, find_header, kind_of, usual_width
from shiftdash.tables.limits import check_source, check_table
from shiftdash.tables.numbers import is_plain_number
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.vocabulary import EXPERT, is_band

# By preference: a file with any of the others may also have decimal commas, and spaces.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_HEAD_LINES = 120
_HEAD_BYTES = 1 << 17
_SPARE_LINES, _SPARE_COLUMNS = 1_000, 3  # which may turn out not to be rounds or experts


@dataclass(frozen=True)
class Form:
    separator: str
    headings: tuple[str, ...]
    first_line: int  # of the data
    plain: tuple[bool, ...]  # the columns that seem to hold nothing but plain numbers
    least_experts: int | None  # where each line is surely a round
    notes: tuple[str, ...]

    def check_size(self, lines: int) -> None:
        """Refuse what is surely too large, before it is parsed."""
        if self.least_experts is not None:
            check_table(max(lines - _SPARE_LINES, 0), self.least_experts)
        check_source(lines, len(self.headings))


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
    def score(separator: str) -> float:
        if not any(separator.encode() in line for line in lines):
            return 0
        rows = [row.cells for row in split_rows(lines, separator, 1, multiline=False)]
        split = [cells for cells in rows if len(cells) > 1]
        return sum("value" in map(kind_of, cells) for cells in split) + len(split) / 1000

    scores = {separator: score(separator) for separator in SEPARATORS}
    best = max(scores.values())
    return next(mark for mark in scores if scores[mark] >= 0.6 * best) if best else ","


def _head(block: bytes) -> list[bytes]:
    end = block.find(b"\n", _HEAD_BYTES)
    lines = block[: end + 1 or None].splitlines(keepends=True)
    enough = _HEAD_LINES if len(lines) > 5 or end < 0 else 6  # of very long lines
    return (lines if enough == _HEAD_LINES else block.splitlines(keepends=True))[:enough]


def sniff(block: bytes, settings: ReadSettings, *, multiline: bool) -> Form:
    lines = _head(block)
    if sum(line.count(b"\0") for line in lines) * 20 > sum(map(len, lines)) and multiline:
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
    start = next((i for i, row in enumerate(rows) if not row.cells[0].startswith("#")), 0)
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
    labels = [settings.names or "", *(name for name, _ in settings.where)]
    is_label = [name in EXPERT or bool(name and find_name(name, labels)) for name in headings]
    points = separator != ";" and settings.decimal != "comma"
    plain = [
        points and not label and all(is_plain_number(c) or kind_of(c) == "empty" for c in column)
        for column, label in zip(columns, is_label, strict=True)
    ]
    has_text = any("text" in map(kind_of, islice(column, 5)) for column in columns)
    least_experts = None
    if not (has_text or any(is_label) or settings.where):
        varied = sum(
            len(set(c)) > 1 and not is_band(n) for n, c in zip(headings, columns, strict=True)
        )
        least_experts = 0 if settings.experts or settings.values else varied - _SPARE_COLUMNS
    first_line = header.last_line + 1 if header else body[0].line
    return Form(separator, tuple(headings), first_line, tuple(plain), least_experts, tuple(notes))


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
