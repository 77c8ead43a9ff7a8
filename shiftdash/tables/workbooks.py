"""A sheet of an Excel workbook as tab-separated text, so that one parser reads both."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from shiftdash.errors import InputError
from shiftdash.tables.faults import choose, find_name, listed, quoted
from shiftdash.tables.limits import check_bytes, check_source
from shiftdash.tables.lines import BLOCK_BYTES

_FILLED_CELL = re.compile(rb"""\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^>]{0,200}(?<!/)>""")
_BLOCK_CELLS = 100_000


def sheet_text(file: IO[bytes], wanted: str | None) -> tuple[Iterator[bytes], str]:
    """Blocks of lines, one line to a row, and a note on which sheet they come from."""
    if zipfile.is_zipfile(file):
        _check_size(file)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        candidates = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    elif (name := find_name(wanted, names)) is not None:
        candidates = [name]
    else:
        message = f"--sheet names {quoted(wanted)}, but the sheets are {listed(names)}."
        raise InputError(message, choose("sheet", names))
    for name in candidates:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 1 and (sheet.width > 1 or name == candidates[-1]):
            others = [other for other in names if other != name]
            more = f" --sheet picks another: {listed(others)}." if others else ""
            return _blocks(sheet), f"Read the sheet {quoted(name)}.{more}"
    raise InputError("The workbook has no rows of numbers.", choose("sheet", names[1:]))


def _check_size(file: IO[bytes]) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can cost gigabytes."""
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This archive is not an xlsx workbook. Unpack it, or save it as xlsx.")
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            rows = columns = 0
            with archive.open(member) as part:
                tail = b""
                while block := part.read(BLOCK_BYTES):
                    if found := _FILLED_CELL.findall(tail + block):
                        letters, numbers = map(set, zip(*found, strict=True))
                        rows = max(rows, *map(int, numbers))
                        columns = max(columns, *map(_column_number, letters))
                        check_source(rows, columns)
                    tail = block[-256:]


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(letters.upper()[::-1]))


def _blocks(sheet: Any) -> Iterator[bytes]:
    rows = sheet.iter_rows(preserve_errors=True)
    while batch := list(islice(rows, max(_BLOCK_CELLS // sheet.width, 200))):
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerows(map(_written, row) for row in batch)
        yield text.getvalue().encode()


def _written(cell: object) -> object:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
    if isinstance(cell, CellError):
        return cell.value
    return " ".join(cell.splitlines()) if isinstance(cell, str) else cell
