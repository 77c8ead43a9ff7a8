"""The one reader of tables."""

from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pyarrow as pa

from shiftdash.errors import Fix, InputError
from shiftdash.tables.faults import BadLines
from shiftdash.tables.limits import check_cells
from shiftdash.tables.parsing.cells import Cells
from shiftdash.tables.parsing.sources import Source, Upload, cells_of, files_of, name_of
from shiftdash.tables.rows.assembly import first_grid, settle, too_few_experts
from shiftdash.tables.rows.joining import blaming, chosen_experts, file_labels, join, part_settings
from shiftdash.tables.rows.trimming import drop_foot, ends_in_sum
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.table import Column, Reading, Table

__all__ = ["Source", "Upload", "column_names", "read_table"]

_DEFAULTS = ReadSettings()


def read_table(source: Source, settings: ReadSettings = _DEFAULTS) -> Table:
    """Read a file, several files, a data frame or an array. Any failure is an `InputError`.

    >>> table = read_table(Upload("losses.csv", b"step;a;b\\n2;0,5;0,1\\n1;0,2;NA\\n"))
    >>> table.experts, table.times.tolist(), table.values.tolist()
    (('a', 'b'), [1, 2], [[0.2, nan], [0.5, 0.1]])
    """
    if isinstance(source, Table):
        return _narrowed(source, settings)
    try:
        return _read(source, settings)
    except MemoryError:
        raise InputError("There is not enough memory to read this table.") from None
    finally:
        pa.default_memory_pool().release_unused()


def _narrowed(table: Table, settings: ReadSettings) -> Table:
    """A table is read already: all that is left to choose is its experts."""
    for name in (field.name for field in fields(ReadSettings) if field.name != "experts"):
        if (value := getattr(settings, name)) != (default := getattr(_DEFAULTS, name)):
            raise InputError(
                f"{name}={value!r} says how to read a source, but this is a Table already. "
                "Only its experts can be chosen.",
                [Fix(f"Clear {name}", {name: default})],
            )
    experts = chosen_experts(list(table.experts), settings)
    if experts == table.experts:
        return table
    left_out = set(table.experts) - set(experts)
    columns = tuple(
        Column(column.name, "ignored", "not a chosen expert") if column.name in left_out else column
        for column in table.reading.columns
    )
    if len(experts) < 2:
        raise too_few_experts(experts, Reading(), may_grow=False)
    values = table.values.take([table.experts.index(name) for name in experts], axis=1)
    # A simulation's truth is about all of its experts, so it is not passed on.
    return Table(
        values, experts, table.times, table.outcome, replace(table.reading, columns=columns)
    )


def _read(source: Source, settings: ReadSettings) -> Table:
    files = files_of(source)
    if len(files) < 2:
        return _table(cells_of(files[0] if files else source, settings), settings, alone=True)
    parts: list[Table] = []
    for file in files:
        with blaming(name_of(file)):
            cells = cells_of(file, settings)
            parts.append(_table(cells, part_settings(settings, cells.columns), alone=False))
        check_cells(sum(part.values.size for part in parts))
    labels = file_labels([name_of(file) for file in files])
    return join(dict(zip(labels, parts, strict=True)), settings)


def _table(cells: Cells, settings: ReadSettings, *, alone: bool) -> Table:
    bad = BadLines(skip=settings.skip_bad_lines)
    records, account = settle(drop_foot(cells, settings, remarks=True), settings, bad, alone=alone)
    if cells.is_file and records.times is None and ends_in_sum(records.values):
        records = records.take(np.arange(len(records) - 1))
        account.tally.update(sum=1)
    return account.table(first_grid(records, account))


def column_names(source: Source, settings: ReadSettings = _DEFAULTS) -> tuple[str, ...]:
    """The names that settings can refer to, even where reading fails; empty if there are none."""
    if isinstance(source, Table):
        return tuple(column.name for column in source.reading.columns) or source.experts
    names: dict[str, Any] = {}
    items: list[Any] = files_of(source)
    for item in items or [source]:
        with suppress(InputError):
            names |= cells_of(item, settings, head_only=True).columns
    return tuple(names)
