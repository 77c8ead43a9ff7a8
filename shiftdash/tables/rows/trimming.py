"""Leave out the rows that are not rounds, and those that `where` does not ask for."""

from collections import Counter
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shiftdash.arrays import Bools, Floats
from shiftdash.errors import Fix
from shiftdash.tables.faults import MAX_FIXES, TooLittleError, counted, listed, quoted
from shiftdash.tables.parsing.cells import Array, Cells, as_labels, as_mask, factorize, is_text
from shiftdash.tables.parsing.header import is_prose, kind_of
from shiftdash.tables.parsing.numbers import is_plain_number
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.vocabulary import EXPERT, SUMMARY

Choices = dict[str, tuple[str, ...]]
_FOOT_ROWS = 12


def _rows_of(cells: Cells, wanted: dict[str, str]) -> Bools:
    """The rows that hold exactly these cells."""
    rows = np.ones(len(cells), bool)
    for name in sorted(wanted, key=lambda name: is_text(cells.columns[name])):
        column = cells.columns[name]
        if is_text(column):
            rows &= as_mask(pc.equal(as_labels(column), wanted[name]))
        elif wanted[name] == "" and column.null_count:
            rows &= as_mask(column.is_null())
        else:
            rows[:] = False
        if not rows.any():
            break
    return rows


def drop_filler(cells: Cells, tally: Counter[str]) -> Cells:
    """Without blank lines, and without the header again, as in files that were concatenated."""
    if not cells.is_file:
        return cells
    blank = _rows_of(cells, dict.fromkeys(cells.columns, ""))
    header = _rows_of(cells, {name: name for name in cells.columns if name not in cells.unnamed})
    header &= len(cells.unnamed) < len(cells.columns)
    tally.update(blank=int(blank.sum()), header=int(header.sum()))
    return cells.keep(~(blank | header))


def drop_foot(cells: Cells, settings: ReadSettings, *, remarks: bool) -> Cells:
    """Without the summary rows under the table, and with `remarks`, the free text there."""
    end = len(cells)
    while end > max(1, len(cells) - _FOOT_ROWS) and _is_foot(cells, end - 1, settings, remarks):
        end -= 1
    foot = cells.lines[end:].tolist()
    faults = []
    for fault in cells.faults:
        if remarks and fault.is_remark and end:
            inside = fault.lines < cells.lines[end - 1]
            foot += fault.lines[~inside].tolist()
            fault = replace(fault, lines=fault.lines[inside])
        if len(fault.lines):
            faults.append(fault)
    if not foot:
        return cells
    note = (
        f"Skipped {counted(len(foot), 'row')} of totals or remarks under the table, "
        f"from {cells.unit.lower()} {min(foot)}."
    )
    return replace(cells.keep(np.arange(len(cells)) < end), faults=tuple(faults)).noting(note)


def _is_foot(cells: Cells, row: int, settings: ReadSettings, remarks: bool) -> bool:
    texts = {
        name: cell
        for name, column in cells.columns.items()
        if is_text(column) and kind_of(cell := (column[row].as_py() or "").strip()) == "text"
    }
    if not texts:
        return False
    name, label = next(iter(texts.items()))
    filled = sum(column[row].as_py() not in (None, "") for column in cells.columns.values())
    if filled == 1 < len(cells.columns):
        return remarks and cells.is_file and name == next(iter(cells.columns)) and is_prose(label)
    names_an_expert = (name in EXPERT or name == settings.names) and filled == len(cells.columns)
    before = set(takewhile(name.__ne__, cells.columns)) - cells.unnamed
    if label not in SUMMARY or names_an_expert or any(cells.text(other, row) for other in before):
        return False
    return bool(pc.sum(pc.equal(as_labels(cells.columns[name]), label)).as_py() == 1)


def ends_in_sum(values: Floats) -> bool:
    """Whether the last row is a total that has no label. A few like values add up by chance."""
    above, last = values[:-1], values[-1:]
    if len(above) < 3 or not np.any(np.abs(last) > np.nan_to_num(np.abs(above[:100])).max(axis=0)):
        return False
    if len(above) < 10 and len(np.unique(above)) < 6:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        adds_up = np.allclose(np.nansum(above, axis=0), last, rtol=1e-4, atol=0)
    return values.shape[1] > 1 and bool(adds_up)


def _matches(column: Array, wanted: str) -> Bools:
    labels = as_labels(column)
    spellings = {wanted.strip()}
    if is_plain_number(wanted) and not is_text(column):
        spellings.add(pa.scalar(float(wanted)).cast(pa.string()).as_py())
    if pa.types.is_timestamp(column.type):
        spellings.add(wanted.removesuffix(" 00:00:00"))
    if column.type == pa.bool_():
        spellings.add(wanted.lower())
    return as_mask(pc.is_in(labels, pa.array(sorted(spellings))))


def select(cells: Cells, settings: ReadSettings, tally: Counter[str]) -> tuple[Cells, Choices]:
    """The rows that `where` asks for, and the values that each of its columns could take."""
    if not settings.where:
        return cells, {}
    wanted = {cells.named(name, "where"): value for name, value in settings.where}
    matches = {name: _matches(cells.columns[name], value) for name, value in wanted.items()}
    choices = {}
    for name in wanted:
        others = np.ones(len(cells), bool)
        for other in matches.keys() - {name}:
            others &= matches[other]
        column = cells.columns[name]
        labels = factorize(column.filter(pa.array(others)) if others.any() else column)[1]
        choices[name] = tuple(labels[:MAX_FIXES])
    rows = np.logical_and.reduce(list(matches.values()))
    tally.update(filtered=int(np.sum(~rows)))
    return cells.keep(rows), choices


def where_fixes(settings: ReadSettings, name: str, labels: tuple[str, ...]) -> list[Fix]:
    kept = tuple(pair for pair in settings.where if pair[0].casefold() != name.casefold())
    return [Fix(f"{name} = {label}", {"where": (*kept, (name, label))}) for label in labels]


def no_match(cells: Cells, settings: ReadSettings, choices: Choices) -> TooLittleError:
    wanted = {cells.named(name, "where"): value for name, value in settings.where}
    name = next((name for name in wanted if wanted[name] not in choices[name]), next(iter(wanted)))
    return TooLittleError(
        f"No row has {quoted(wanted[name])} in column {quoted(name)}. "
        f"--where can pick {listed(choices[name])}.",
        where_fixes(settings, name, choices[name]),
    )
