"""The cells of a source, before any column has a role."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shiftdash.arrays import Bools, Ints
from shiftdash.errors import Fix, InputError
from shiftdash.tables.faults import Fault, choose, find_name, listed, quoted, reset

# An Arrow chunked array of floats, booleans, text, time stamps or durations. Null is empty.
Array: TypeAlias = Any


@dataclass(frozen=True)
class Cells:
    columns: dict[str, Array]
    lines: Ints  # where each row is in the source, from 1
    unit: str = "Line"  # or "Row"
    unnamed: frozenset[str] = frozenset()  # columns whose heading is blank
    index: frozenset[str] = frozenset()  # columns that label the rows of a data frame
    is_file: bool = True  # only a file has blank lines and remarks
    is_matrix: bool = False  # a bare array: every column is an expert
    semicolons: bool = False  # which hint that a point may group thousands
    notes: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()  # lines that could not be split into cells

    def __len__(self) -> int:
        return len(self.lines)

    def keep(self, rows: Bools) -> Self:
        if rows.all():
            return self
        mask = pa.array(rows)
        columns = {name: column.filter(mask) for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def without(self, lines: Ints) -> Self:
        return self.keep(~np.isin(self.lines, lines)) if len(lines) else self

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def find(self, wanted: str) -> str | None:
        return wanted if wanted in self.columns else find_name(wanted, list(self.columns))

    def named(self, wanted: str, setting: str) -> str:
        """The column that a setting refers to."""
        if (name := self.find(wanted)) is not None:
            return name
        names = list(self.columns)
        raise InputError(
            f"--{setting} names {quoted(wanted)}, but there is no such column. "
            f"The columns are {listed(names, 20)}.",
            [reset(setting)] if setting in ("experts", "where") else choose(setting, names),
        )

    def text(self, name: str, row: int) -> str:
        return str(as_labels(self.columns[name].slice(row, 1))[0])

    def fault(self, rows: Ints, name: str, problem: str, fixes: Sequence[Fix] = ()) -> Fault:
        """Blame cells of one column. `problem` follows the cell's text."""

        def explain(position: int) -> str:
            row = int(rows[position])
            cell = self.text(name, row)
            shown = "an empty cell" if not cell else quoted(cell)
            return f"{self.unit} {self.lines[row]}, column {quoted(name)}: {shown} {problem}"

        return Fault(self.lines[rows], explain, fixes)


def is_text(column: Array) -> bool:
    return bool(column.type == pa.string())


def as_labels(column: Array) -> Array:
    """Any column as trimmed text, where empty is ""."""
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(
            column.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", ""
        ).fill_null("")
    return pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")


def as_mask(flags: Array) -> Bools:
    return np.asarray(flags.fill_null(False), dtype=np.bool_)


def factorize(column: Array) -> tuple[Ints, list[str]]:
    """A code for each row, and the labels in order of first appearance."""
    encoded = as_labels(column).combine_chunks().dictionary_encode()
    return np.asarray(encoded.indices, dtype=np.int64), encoded.dictionary.to_pylist()


def distinct_names(headings: Sequence[str]) -> tuple[str, ...]:
    """Blank headings become "Column 3", and repeated ones "name (2)"."""
    names: dict[str, None] = {}
    written = set(headings)
    for position, heading in enumerate(headings, 1):
        name = base = heading or f"Column {position}"
        copy = 1
        while name in names or (name != heading and name in written):
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return tuple(names)


def headed(headings: Sequence[str], columns: Sequence[Array], lines: Ints, **facts: Any) -> Cells:
    """Cells under headings that may be blank or repeated."""
    names = distinct_names(headings)
    pairs = list(zip(headings, names, strict=True))
    unnamed = frozenset(name for heading, name in pairs if not heading)
    cells = Cells(dict(zip(names, columns, strict=True)), lines, unnamed=unnamed, **facts)
    renamed = [name for heading, name in pairs if heading and heading != name]
    return cells.noting(f"Repeated names are numbered: {listed(renamed)}.") if renamed else cells
