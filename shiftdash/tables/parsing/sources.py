"""Whatever a user hands in, as cells."""

import gzip
import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeAlias, cast

import pandas as pd
from numpy.typing import ArrayLike

from shiftdash.errors import InputError
from shiftdash.tables.limits import check_bytes
from shiftdash.tables.parsing.cells import Cells
from shiftdash.tables.parsing.delimited import TextParser, unsplit_quotes
from shiftdash.tables.parsing.frames import array_cells, frame_cells, parquet_cells
from shiftdash.tables.parsing.lines import BLOCK_BYTES, LineCutter
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.table import Table


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory."""

    name: str
    data: bytes = field(repr=False)


File: TypeAlias = str | os.PathLike[str] | Upload | IO[bytes] | IO[str]
Source: TypeAlias = File | Sequence[File] | pd.DataFrame | Mapping[Any, Any] | ArrayLike | Table

_SIGNATURES = {b"\x1f\x8b": "gzip", b"PK\x03\x04": "Excel", b"\xd0\xcf\x11\xe0": "Excel"}
_SIGNATURES[b"PAR1\x15"] = "Parquet"


def packing_of(start: bytes) -> str | None:
    """The format that a file's first bytes announce, or None for text."""
    return next((name for mark, name in _SIGNATURES.items() if start.startswith(mark)), None)


def files_of(source: Any) -> list[File]:
    """The files that a source consists of; none for a frame or an array."""
    items = source if isinstance(source, list | tuple) else [source]
    return list(items) if all(map(_is_file, items)) else []


def _is_file(item: object) -> bool:
    return isinstance(item, str | os.PathLike | Upload) or callable(getattr(item, "read", None))


def name_of(file: File) -> str:
    if isinstance(file, str | os.PathLike):
        return os.fspath(file)
    return str(getattr(file, "name", "file"))


def cells_of(source: Any, settings: ReadSettings, *, head_only: bool = False) -> Cells:
    """The cells of one file, frame or array."""
    if isinstance(source, Mapping):
        try:
            source = pd.DataFrame(dict(source))
        except (TypeError, ValueError) as error:
            raise InputError(f"A dict must hold columns of one length: {error}") from None
    if isinstance(source, pd.DataFrame):
        return frame_cells(source)
    if not files_of(source):
        return array_cells(source)
    packing = None
    try:
        with ExitStack() as stack:
            file = stack.enter_context(_open(source))
            packing = packing_of(file.read(8))
            file.seek(0)
            if packing == "Parquet":
                return parquet_cells(file, settings, head_only=head_only)
            if packing == "Excel":
                return _sheet_cells(file, settings, head_only)
            if packing == "gzip":
                file = cast(IO[bytes], stack.enter_context(gzip.open(file)))
            blocks = _text_blocks(file, LineCutter(settings.encoding))
            return _text_cells(unsplit_quotes(blocks), settings, head_only)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor and format has errors of its own
        if packing:
            raise InputError(f"This {packing} file is damaged or protected: {error}") from None
        if isinstance(error, OSError):
            raise InputError(f"Cannot read {name_of(source)}: {error.strerror}.") from None
        raise


def _open(file: File) -> IO[bytes]:
    if isinstance(file, Upload):
        check_bytes(len(file.data))
        return io.BytesIO(file.data)
    name = name_of(file)
    if not isinstance(file, str | os.PathLike):
        try:
            return _in_memory(file)
        except (OSError, ValueError) as error:  # closed, not for reading, or wrongly decoded
            raise InputError(f"Cannot read {name}: {error}") from None
    if "://" in name:
        raise InputError(f"Cannot read {name}: only local files are read. Download it first.")
    if "\n" in name or "\0" in name:
        raise InputError("A string is taken as the path of a file, and this one is not a path.")
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises on "~$book.xlsx")
    check_bytes(path.stat().st_size)
    opened = path.open("rb")
    if opened.seekable():
        return opened
    with opened:  # a pipe
        return _in_memory(opened)


def _in_memory(file: IO[Any]) -> IO[bytes]:
    copy = io.BytesIO()
    while block := file.read(BLOCK_BYTES):
        copy.write(block.encode(errors="replace") if isinstance(block, str) else block)
        check_bytes(copy.tell())
    copy.seek(0)
    return copy


def _text_blocks(file: IO[bytes], cutter: LineCutter) -> Iterator[bytes]:
    data = _read_block(file)
    while following := _read_block(file):
        yield cutter.feed(data)
        data = following
    yield cutter.feed(data) + cutter.close()


def _read_block(file: IO[bytes]) -> bytes:
    """Where it is cheap to look ahead, a block ends with a line, which saves copying it."""
    if isinstance(file, gzip.GzipFile):
        return file.read(BLOCK_BYTES)
    start = file.tell()
    file.seek(start + BLOCK_BYTES)
    size = BLOCK_BYTES + len(file.readline(BLOCK_BYTES // 8))
    file.seek(start)
    return file.read(size)


def _text_cells(blocks: Iterator[bytes], settings: ReadSettings, head_only: bool) -> Cells:
    head = next(blocks)
    return TextParser(head, settings).parse(islice(chain([head], blocks), 0 if head_only else None))


def _sheet_cells(file: IO[bytes], settings: ReadSettings, head_only: bool) -> Cells:
    from shiftdash.tables.parsing.workbooks import sheet_text

    blocks, note = sheet_text(file, settings.sheet)
    # Numbers that the sheet stores as such are written with a point, whatever the user sees.
    cells = _text_cells(blocks, replace(settings, decimal=None), head_only)
    return replace(cells, unit="Row", notes=(note, *cells.notes[1:]))
