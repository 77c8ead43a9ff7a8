"""Rows as numbers and labels, by the roles of their columns."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from shiftdash.arrays import Bools, Floats, Ints
from shiftdash.errors import Fix
from shiftdash.tables.columns.clock import Clock, Times
from shiftdash.tables.columns.plan import Plan
from shiftdash.tables.faults import AS_GIVEN, Fault
from shiftdash.tables.parsing.cells import Array, Cells, as_labels, as_mask
from shiftdash.tables.parsing.delimited import WORKERS
from shiftdash.tables.parsing.numbers import decimal_fixes, is_number, to_numbers
from shiftdash.tables.settings import ReadSettings

_SLAB_CELLS = 1 << 17  # copied at a time, to stay in the processor's cache


@dataclass(frozen=True)
class Records:
    lines: Ints
    values: Floats  # (rows, experts) or, in a long table, (rows, 1)
    times: Times | None
    outcome: Floats | None
    names: Array | None  # of each row's expert, in a long table

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints | Bools) -> Self:
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        parts: list[Any] = [
            None if part is None else part.take(positions) if name == "names" else part[positions]
            for name, part in vars(self).items()
        ]
        return type(self)(*parts)

    def followed_by(self, later: Self) -> Self:
        def join(first: Any, second: Any) -> Any:
            if first is None or isinstance(first, np.ndarray):
                return first if first is None else np.concatenate([first, second])
            return pa.chunked_array(first.chunks + second.chunks, pa.string())

        return type(self)(*map(join, vars(self).values(), vars(later).values()))


def extract(
    cells: Cells, plan: Plan, settings: ReadSettings, tally: Counter[str]
) -> tuple[Records, list[Fault]]:
    """The records of all rows that hold something, and the faults of those that are wrong."""
    faults: list[Fault] = []
    values = _matrix(cells, plan.values, plan, settings, faults, tally)
    outcome = names = times = None
    empty = np.isnan(values[:, 0]) if values.shape[1] else np.ones(len(cells), bool)
    empty[empty] = np.isnan(values[empty]).all(axis=1)
    if plan.outcome:
        outcome = _matrix(cells, [plan.outcome], plan, settings, faults, tally)[:, 0]
        empty &= np.isnan(outcome)
    if plan.clock:
        times, untimed = plan.clock.read(cells, plan.decimal)
        if untimed.any():
            blank = np.asarray(as_labels(cells.columns[plan.clock.name])) == ""
            faults += _time_faults(cells, plan.clock, untimed & ~(blank & empty))
        empty &= untimed
    elif not cells.is_file:
        empty[:] = False  # the caller lines results up with the rows
    if plan.names:
        names = as_labels(cells.columns[plan.names])
        nameless = np.flatnonzero(as_mask(pc.equal(names, "")) & ~empty)
        if len(nameless):
            faults.append(cells.fault(nameless, plan.names, "does not name an expert."))
    records = Records(cells.lines, values, times, outcome, names)
    if faults or empty.any():
        wrong = np.isin(cells.lines, np.concatenate([[], *(fault.lines for fault in faults)]))
        tally.update(blank=int(np.sum(empty & ~wrong)))
        records = records.take(~empty & ~wrong)
    return Records(**{**vars(records), "times": _narrowed(records.times)}), faults


def _narrowed(times: Times | None) -> Times | None:
    """Whole numbers as integers."""
    if times is None or times.dtype != float or np.abs(times).max(initial=0) >= 2.0**63:
        return times
    whole = times.astype(np.int64)
    return whole if np.array_equal(whole, times) else times


def _time_faults(cells: Cells, clock: Clock, rows: Bools) -> list[Fault]:
    if not rows.any():
        return []
    wanted = {"date": f"{clock.spelling or ''} date".strip(), "number": "number", "text": "label"}
    beside = "".join(f" with its {unit}" for unit in clock.parts)
    problem = f"is not a {wanted[clock.kind]}{beside}, so the row has no time."
    return [cells.fault(np.flatnonzero(rows), clock.name, problem, [AS_GIVEN])]


def _matrix(
    cells: Cells,
    names: Sequence[str],
    plan: Plan,
    settings: ReadSettings,
    faults: list[Fault],
    tally: Counter[str],
) -> Floats:
    columns = []
    for name in names:
        numbers, wrong = to_numbers(cells.columns[name], plan.decimal, flags=name in plan.flags)
        columns.append(numbers)
        if len(wrong):
            faults.append(_text_fault(cells, name, wrong, plan))
    matrix, has_infinity = _stack(columns, len(cells))
    if has_infinity:
        infinite = np.isinf(matrix)
        matrix[infinite] = np.nan
        if settings.infinite_absent:
            tally.update(infinite=int(infinite.sum()))
            return matrix
        problem = "is infinite. To treat it as absent, use --infinite-absent."
        fixes = [Fix("Treat infinite values as absent", {"infinite_absent": True})]
        for column in np.flatnonzero(infinite.any(axis=0)).tolist():
            rows = np.flatnonzero(infinite[:, column])
            faults.append(cells.fault(rows, names[column], problem, fixes))
    return matrix


def _text_fault(cells: Cells, name: str, rows: Ints, plan: Plan) -> Fault:
    if is_number(cells.text(name, int(rows[0]))):
        problem = f"is not a number with a decimal {plan.decimal or 'point'} (see --decimal)."
        return cells.fault(rows, name, problem, decimal_fixes())
    others = tuple(other for other in plan.values if other != name)
    fixes = []
    if name in plan.values and len(others) >= 2:
        fixes.append(Fix(f"Leave out {name}", {"experts": others}))
    problem = "is not a number. Correct it, or empty the cell if there is no value."
    return cells.fault(rows, name, problem, fixes)


def _stack(columns: Sequence[Array], rows: int) -> tuple[Floats, bool]:
    """Columns side by side in C order, and whether any value is infinite."""
    matrix: NDArray[np.float64] = np.empty((rows, len(columns)))
    step = max(_SLAB_CELLS // max(len(columns), 1), 2048)

    def fill(start: int) -> bool:
        slab = matrix[start : start + step]
        for position, column in enumerate(columns):
            slab[:, position] = column.slice(start, step).to_numpy()
        return bool(np.isinf(slab).any())

    if rows <= step:
        return matrix, fill(0)
    with ThreadPoolExecutor(WORKERS) as pool:
        return matrix, any(list(pool.map(fill, range(0, rows, step))))
