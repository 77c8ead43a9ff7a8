"""Measure an xlsx workbook before it is loaded: a small file can fill gigabytes."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

from shiftdash.errors import InputError
from shiftdash.tables.limits import check_bytes, check_sheet
from shiftdash.tables.parsing.lines import BLOCK_BYTES

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})(\d{1,10})"[^>]{0,200}(?<!/)>')
_SHARED_TEXT = re.compile(rb' t="s"[^>]{0,200}>\s*<v>(\d{1,10})<')


def check_workbook(file: IO[bytes]) -> None:
    """A sheet is loaded as a full rectangle, with its own copy of a shared text in each cell."""
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" not in names:
            raise InputError("This archive is not an xlsx workbook. Unpack it, or save it as xlsx.")
        check_bytes(sum(member.file_size for member in archive.infolist()))
        shared = (archive.read(name) for name in names if name.endswith("sharedStrings.xml"))
        lengths = [len(text) for part in shared for text in part.split(b"</si>")]
        for name in names:
            if "worksheets/" in name:
                with archive.open(name) as sheet:
                    _check_sheet(sheet, lengths)


def _check_sheet(sheet: IO[bytes], text_lengths: list[int]) -> None:
    rows = last_row = last_column = text_bytes = 0
    for block in _whole_rows(sheet):
        rows += block.count(b"</row>")
        if found := _FILLED_CELL.findall(block):
            letters, numbers = map(set, zip(*found, strict=True))
            last_row = max(last_row, *map(int, numbers))
            last_column = max(last_column, *map(_column_number, letters))
        check_sheet(max(rows, last_row), last_column)
        text_bytes += sum(text_lengths[int(key)] for key in _SHARED_TEXT.findall(block))
        check_bytes(text_bytes)


def _whole_rows(sheet: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while data := sheet.read(BLOCK_BYTES):
        block, end, rest = (rest[-BLOCK_BYTES:] + data).rpartition(b"</row>")
        yield block + end if end else rest


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(letters[::-1]))
