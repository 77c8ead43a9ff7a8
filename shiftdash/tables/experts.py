"""Columns of numbers that are not experts."""

from collections.abc import Sequence

import numpy as np

from shiftdash.tables.cells import Cells
from shiftdash.tables.faults import listed
from shiftdash.tables.profiles import Profile
from shiftdash.tables.vocabulary import LABEL, is_band

ROWS_TO_BE_SURE = 20
_ROWS_TO_SUSPECT = 4
_COMMON_SHARE = 0.05


def set_aside(profile: Profile, cells: Cells) -> str | None:
    """Why its name rules a column out, if it does."""
    if is_band(profile.name):
        return "the edge of a Weights & Biases band"
    if profile.name in LABEL and profile.is_whole and not cells.is_matrix:
        return "an identifier or a setting"
    return None


def sort_out_constants(
    candidates: Sequence[Profile], needed: int
) -> tuple[list[Profile], list[str]]:
    """The constant columns that are settings rather than experts, and notes on all of them.

    A constant stays an expert while chance could explain it: in the first few rows, or when the
    others often take its value, as with 0/1 losses.
    """
    constant = [profile for profile in candidates if profile.is_constant]
    if not constant or (rows := len(constant[0].column)) < _ROWS_TO_SUSPECT:
        return [], []
    others = [profile.head for profile in candidates if profile not in constant]
    dropped = []
    if len(others) >= needed:
        restless = all(np.all(head[1:] != head[:-1]) for head in others)
        values = np.concatenate(others)
        if restless or rows >= ROWS_TO_BE_SURE:
            common = _COMMON_SHARE * len(values)
            dropped = [p for p in constant if np.sum(values == p.head[0]) < max(common, 2)]
    notes = []
    if dropped:
        names = listed([profile.name for profile in dropped])
        notes.append(f"Left out as the same in every row: {names}. --experts can bring one back.")
    if kept := [profile.name for profile in constant if profile not in dropped]:
        notes.append(
            f"The same in every row, but kept: {listed(kept)}. --experts can leave one out."
        )
    return dropped, notes
