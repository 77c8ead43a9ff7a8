"""A table of rounds, and the account of how it was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from shiftdash.arrays import Floats, Ints

Role = Literal["expert", "time", "outcome", "names", "values", "filter", "ignored"]


@dataclass(frozen=True)
class Column:
    """A column of the source, the role that it was given, and why."""

    name: str
    role: Role
    reason: str = ""


@dataclass(frozen=True)
class Reading:
    """How a source became a table. Every text here is plain, never markup."""

    columns: tuple[Column, ...] = ()
    notes: tuple[str, ...] = ()  # form, layout, order, and rows skipped and why
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # values for `where`


@dataclass(frozen=True, eq=False)
class Table:
    """Rounds in time order. It has at least one round and two experts."""

    values: Floats  # (T, n) losses, gains or forecasts; C order, writable; NaN is absent
    experts: tuple[str, ...]  # whole and distinct
    times: pd.Index | None = None  # the user's labels (dates, numbers or text), named by column
    outcome: Floats | None = None  # (T,) in a table of forecasts; NaN is not known yet
    reading: Reading = Reading()
    truth: Ints | None = None  # (T,) in a simulation: the expert made best
    true_alpha: float | None = None  # in a simulation that has one
    # Tables that share a lineage differ only by rounds added at the end, so work on one carries on.
    lineage: object = field(default_factory=object)
