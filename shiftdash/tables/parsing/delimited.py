"""Delimited text as cells. Arrow parses regular blocks; the `csv` module, irregular ones."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyarrow import csv

from shiftdash.arrays import Ints
from shiftdash.tables.faults import Fault, counted, quoted
from shiftdash.tables.limits import check_ragged
from shiftdash.tables.parsing.cells import Array, Cells, headed, is_text
from shiftdash.tables.parsing.form import Form, sniff, split_rows
from shiftdash.tables.parsing.header import is_prose, kind_of
from shiftdash.tables.parsing.lines import BLOCK_BYTES, count_lines
from shiftdash.tables.parsing.numbers import ABSENT, present
from shiftdash.tables.settings import ReadSettings

WORKERS = min(pa.cpu_count(), 4)


@dataclass(frozen=True)
class _Piece:
    columns: list[Array]
    lines: Ints
    faults: Sequence[Fault] = ()


class TextParser:
    """Parses successive blocks of whole lines, in the form that the first block shows."""

    def __init__(self, head: bytes, settings: ReadSettings, *, multiline: bool = True) -> None:
        self.form: Form = sniff(head, settings, multiline=multiline)
        self._multiline = multiline
        self._lines_read = 0
        keys = [str(position) for position in range(len(self.form.headings))]
        types = map(pa.type_for_alias, self.form.types)
        self._options = {
            "read_options": csv.ReadOptions(
                column_names=keys, use_threads=False, block_size=8 * BLOCK_BYTES
            ),
            "parse_options": csv.ParseOptions(
                delimiter=self.form.separator, ignore_empty_lines=False
            ),
            "convert_options": csv.ConvertOptions(
                column_types=dict(zip(keys, types, strict=True)), null_values=sorted(ABSENT)
            ),
        }

    def parse(self, blocks: Iterable[bytes]) -> Cells:
        pieces, faults = [], list[Fault]()
        for piece in self._pieces(blocks):
            pieces.append(piece)
            if piece.faults:
                faults += piece.faults
                check_ragged(sum(len(fault.lines) for fault in faults), faults[0].explain(0))
        pieces = pieces or [self._irregular(b"", 1)]
        columns = zip(*(piece.columns for piece in pieces), strict=True)
        return headed(
            self.form.headings,
            [_concatenate(parts) for parts in columns],
            np.concatenate([piece.lines for piece in pieces]),
            semicolons=self.form.separator == ";",
            notes=self.form.notes,
            faults=tuple(faults),
        )

    def _pieces(self, blocks: Iterable[bytes]) -> Iterator[_Piece]:
        with ThreadPoolExecutor(WORKERS) as pool:
            running: deque[Future[_Piece]] = deque()
            for block in blocks:
                if (above := self.form.first_line - 1 - self._lines_read) > 0:
                    skipped = block.splitlines(keepends=True)[:above]
                    block = block[sum(map(len, skipped)) :]
                    self._lines_read += len(skipped)
                first_line, count = self._lines_read + 1, count_lines(block)
                self._lines_read += count
                self.form.check_size(self._lines_read)
                if not block:
                    continue
                if running or len(block) > BLOCK_BYTES // 2:
                    running.append(pool.submit(self._piece, block, first_line, count))
                else:
                    yield self._piece(block, first_line, count)
                if len(running) > 2 * WORKERS:
                    yield running.popleft().result()
            yield from (future.result() for future in running)

    def _piece(self, block: bytes, first_line: int, count: int) -> _Piece:
        padded_quote = b'"' in block and f'{self.form.separator} "'.encode() in block
        comment = self.form.types[0] == "string" and b"#" in block and b"\n# " in b"\n" + block
        if not (padded_quote or comment):
            with suppress(pa.ArrowInvalid):
                table = csv.read_csv(pa.BufferReader(block), **self._options)
                if table.num_rows == count:
                    return _Piece(table.columns, np.arange(first_line, first_line + count))
        return self._irregular(block, first_line)

    def _irregular(self, block: bytes, first_line: int) -> _Piece:
        headings = self.form.headings
        width = len(headings)
        needed = max((i + 1 for i, heading in enumerate(headings) if heading), default=width)
        rows, lines = [], []
        wrong: dict[bool, dict[int, str]] = {False: {}, True: {}}  # by whether it is a remark
        text = block.splitlines(keepends=True)
        for row in split_rows(text, self.form.separator, first_line, multiline=self._multiline):
            cells = row.cells
            is_comment = bool(cells) and (cells[0] + " ").startswith("# ")
            if is_comment or not any(cells):
                cells = []
            elif len(cells) < needed or any(cells[width:]):
                shown = quoted(text[row.line - first_line].decode(errors="replace").strip())
                is_remark = "value" not in map(kind_of, cells) and is_prose(cells[0])
                wrong[is_remark][row.line] = (
                    f"Line {row.line} has {counted(len(cells), 'cell')} "
                    f"where the table has {counted(needed, 'column')}: {shown}."
                )
                continue
            rows.append(cells[:width] + [""] * (width - len(cells)))
            lines.append(row.line)
        columns = zip(*rows, strict=True) if rows else [()] * width
        return _Piece(
            [pa.chunked_array([pa.array(column, pa.string())]) for column in columns],
            np.array(lines, dtype=np.int64),
            [
                Fault(np.array(list(found)), list(found.values()).__getitem__, is_remark=is_remark)
                for is_remark, found in wrong.items()
                if found
            ],
        )


def _concatenate(parts: Sequence[Array]) -> Array:
    """One column from its parts, of which an irregular block gave text."""
    if len(parts) == 1:
        return parts[0]
    if (typed := next((part for part in parts if not is_text(part)), None)) is not None:
        try:
            parts = [present(p).cast(typed.type) if is_text(p) else p for p in parts]
        except pa.ArrowInvalid:
            parts = [part.cast(pa.string()) for part in parts]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def unsplit_quotes(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Join blocks that were cut at a line break inside a quoted cell."""
    held = b""
    for block in blocks:
        held += block
        if held and (b'"' not in held or held.count(b'"') % 2 == 0 or len(held) > 4 * BLOCK_BYTES):
            yield held
            held = b""
    yield held
