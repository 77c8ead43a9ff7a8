"""What a column's cells say about its role."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from shiftdash.arrays import Floats
from shiftdash.tables.parsing.cells import Array, as_labels, is_text
from shiftdash.tables.parsing.dates import is_date
from shiftdash.tables.parsing.numbers import FLAGS, is_number, present, to_numbers
from shiftdash.tables.vocabulary import EXPERT, LABEL

Kind = Literal["empty", "number", "flag", "date", "text"]
_SAMPLE = 100


@dataclass(eq=False)
class Profile:
    """Each question is put to the first rows, and to the rest only if those leave it open."""

    name: str
    column: Array
    decimal: str | None = None

    @cached_property
    def sample(self) -> list[str]:
        """Text cells that are not absent, from all over the column."""
        if not is_text(self.column):
            return []
        cells = present(_spread(self.column)).drop_null()
        if len(cells) < _SAMPLE // 2 and len(self.column) > _SAMPLE:
            cells = _spread(present(self.column).drop_null())
        return list(cells.to_pylist())

    @cached_property
    def kind(self) -> Kind:
        """A column of numbers with some text is still numbers: that text is an error."""
        if self.column.null_count == len(self.column):
            return "empty"
        if pa.types.is_temporal(self.column.type):
            return "date"
        if not is_text(self.column):
            return "flag" if self.column.type == pa.bool_() else "number"
        if not self.sample:
            return "empty"
        numbers = list(filter(is_number, self.sample))
        others = set(self.sample) - set(numbers)
        labels = self.name in EXPERT or self.name in LABEL or 2 * len(set(numbers)) < len(others)
        if 2 * len(numbers) >= len(self.sample) or not labels:
            return "number"
        if 2 * sum(cell.lower() in FLAGS for cell in self.sample) > len(self.sample):
            return "flag"
        return "date" if 2 * sum(map(is_date, self.sample)) >= len(self.sample) else "text"

    def _numbers(self, column: Array) -> Floats:
        numbers = np.asarray(to_numbers(column, self.decimal, flags=self.kind == "flag")[0])
        absent = np.isnan(numbers)
        return numbers[~absent] if absent.any() else numbers

    @cached_property
    def head(self) -> Floats:
        """The numbers in the first rows."""
        return self._numbers(self.column.slice(0, _SAMPLE))

    @cached_property
    def numbers(self) -> Floats:
        return self.head if len(self.column) <= _SAMPLE else self._numbers(self.column)

    def _is(self, test: Callable[[Floats], bool | np.bool_]) -> bool:
        return self.kind == "number" and bool(test(self.head) and test(self.numbers))

    @cached_property
    def is_whole(self) -> bool:
        return self._is(
            lambda numbers: np.all((np.abs(numbers) < 2.0**63) & (numbers == np.rint(numbers)))
        )

    @cached_property
    def is_sorted(self) -> bool:
        return self._is(is_monotone)

    @cached_property
    def is_binary(self) -> bool:
        return self._is(lambda numbers: np.all((numbers == 0) | (numbers == 1)))

    @cached_property
    def is_constant(self) -> bool:
        """The same in every row. A column with gaps is not: it may be a late starter."""
        if self.kind == "number":
            same = self._is(lambda numbers: np.all(numbers == numbers[:1]))
            return same and len(self.numbers) == len(self.column)
        columns = (self.column.slice(0, _SAMPLE), self.column)
        return all(len(as_labels(column).unique()) == 1 for column in columns)


def is_monotone(numbers: Floats) -> bool:
    return bool(np.all(numbers[1:] >= numbers[:-1]) or np.all(numbers[1:] <= numbers[:-1]))


def _spread(column: Array) -> Array:
    if len(column) <= _SAMPLE:
        return column
    rows = np.linspace(0, len(column) - 1, _SAMPLE).astype(int).tolist()
    return pa.array([column[row].as_py() for row in rows], pa.string())
