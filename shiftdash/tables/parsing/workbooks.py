"""A sheet of an Excel workbook as tab-separated text, so that one parser reads both."""

import csv
import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from shiftdash.errors import InputError
from shiftdash.tables.faults import choose, find_name, listed, quoted
from shiftdash.tables.parsing.workbook_size import check_workbook

_BLOCK_CELLS = 100_000


def sheet_text(file: IO[bytes], wanted: str | None) -> tuple[Iterator[bytes], str]:
    """Blocks of lines, one line to a row, and a note on which sheet they come from."""
    if zipfile.is_zipfile(file):
        check_workbook(file)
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
