"""Data frames, arrays and Parquet files as cells."""

from dataclasses import replace
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shiftdash.errors import InputError
from shiftdash.tables.limits import check_bytes, check_source, check_table, check_wide
from shiftdash.tables.parsing.cells import Array, Cells, headed
from shiftdash.tables.parsing.form import wide_width
from shiftdash.tables.settings import ReadSettings


def frame_cells(frame: pd.DataFrame) -> Cells:
    check_source(*frame.shape)
    index = frame.index
    counts_rows = index.name is None and index.equals(pd.RangeIndex(len(frame)))
    levels = [] if counts_rows else [index.get_level_values(i) for i in range(index.nlevels)]
    columns = [*map(pd.Series, levels), *(column for _, column in frame.items())]
    cells = headed(
        [_heading(column.name) for column in columns],
        [_column(column) for column in columns],
        np.arange(1, len(frame) + 1),
        unit="Row",
        is_file=False,
        is_matrix=isinstance(frame.columns, pd.RangeIndex)
        and all(map(pd.api.types.is_numeric_dtype, frame.dtypes)),
    )
    return replace(cells, index=frozenset(list(cells.columns)[: len(levels)]))


def array_cells(rows: Any) -> Cells:
    wanted = "A table needs a row for each round and a column for each expert"
    try:
        array = np.asanyarray(rows)
    except ValueError:
        raise InputError(f"{wanted}, but these rows differ in length.") from None
    if array.dtype.names and array.ndim == 1:
        return frame_cells(pd.DataFrame(array))
    if array.ndim != 2:
        given = f"has the shape {array.shape}" if array.ndim else f"is a {type(rows).__name__}"
        raise InputError(f"{wanted}, but this {given}.")
    check_table(*array.shape)
    names = [f"Expert {number + 1}" for number in range(array.shape[1])]
    return replace(frame_cells(pd.DataFrame(array, columns=names, copy=False)), is_matrix=True)


def parquet_cells(file: IO[bytes], settings: ReadSettings, *, head_only: bool) -> Cells:
    from pyarrow import parquet

    about = parquet.read_metadata(file)
    if head_only:
        return frame_cells(about.schema.to_arrow_schema().empty_table().to_pandas())
    check_source(about.num_rows, about.num_columns)
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
    check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks))
    check_source(sum(chunk.num_values for chunk in chunks), 1)
    check_bytes(
        sum(about.num_rows * about.schema.column(i).length for i in range(about.num_columns))
    )
    text = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
    if not text and (width := wide_width(about.schema.names, settings)) is not None:
        check_wide(about.num_rows, width)
    # Text stays a dictionary until its unpacked size is known.
    table = parquet.ParquetFile(file, read_dictionary=sorted(text)).read(use_threads=False)
    if nested := [field.name for field in table.schema if pa.types.is_nested(field.type)]:
        table = table.drop_columns(nested)
    check_bytes(sum(_unpacked_size(chunk) for column in table.columns for chunk in column.chunks))
    cells = frame_cells(table.to_pandas(use_threads=False))
    return cells.noting(*(f"Left out {name}, which holds lists or records." for name in nested))


def _unpacked_size(chunk: Any) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def _heading(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(_heading, label)))
    return "" if label is None else str(label).strip()


def _column(series: "pd.Series[Any]") -> Array:
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    try:
        column = pa.chunked_array(pa.array(series, from_pandas=True))
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        return column.cast(_plain_type(column.type), safe=pa.types.is_binary(column.type))
    except (pa.ArrowException, TypeError, ValueError, OverflowError):  # such as text among numbers
        text = series.astype(object).map(lambda cell: str(cell).encode(errors="replace"))
        return pa.chunked_array([pa.array(text, pa.string())])


def _plain_type(kind: Any) -> Any:
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind) or pa.types.is_boolean(kind):
        return kind
    if pa.types.is_date(kind):
        return pa.timestamp("us")
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    return pa.float64() if is_number else pa.string()
