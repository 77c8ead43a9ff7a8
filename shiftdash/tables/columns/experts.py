"""Which columns of numbers are experts."""

from collections.abc import Sequence

import numpy as np

from shiftdash.tables import vocabulary as words
from shiftdash.tables.columns.profiles import Profile
from shiftdash.tables.columns.roles import Roles
from shiftdash.tables.faults import listed

_ROWS_TO_SUSPECT, _ROWS_TO_BE_SURE = 4, 20  # that a constant column is no expert
_COMMON_SHARE = 0.05


def take_chosen_experts(roles: Roles) -> bool:
    """Whether `experts` names columns. If not, it may name the experts of a long table."""
    found = [name for name in map(roles.cells.find, roles.settings.experts or ()) if name]
    for name in found:
        if name not in roles.given:  # another role that was chosen stays
            roles.give(name, "expert", "chosen")
    return bool(found)


def rule_out_by_name(roles: Roles) -> None:
    for profile in roles.free("number"):
        if words.is_band(profile.name):
            roles.give(profile.name, "ignored", "the edge of a band")
        elif (profile.name in words.LABEL or _is_horizon(profile, roles)) and profile.is_whole:
            roles.give(profile.name, "ignored", "an identifier or a setting")


def _is_horizon(profile: Profile, roles: Roles) -> bool:
    """`h`, unless it is one of the experts f, g, h or holds 0/1 losses."""
    is_named = profile.name == "h" and roles.cells.find("g") is None
    return is_named and (not profile.is_binary or bool(profile.numbers.all()))


def find_experts(roles: Roles) -> list[str]:
    """The experts of a wide table."""
    if roles.settings.experts:
        for wanted in roles.settings.experts:
            roles.cells.named(wanted, "experts")
    elif roles.cells.is_matrix:
        for profile in roles.free():
            roles.give(profile.name, "expert")
    else:
        candidates = roles.free("number")
        if len(candidates) < 2:
            candidates = roles.free("number", "flag")
        _rule_out_constants(roles, candidates)
        for profile in candidates:
            if profile.name not in roles.given:
                roles.give(profile.name, "expert")
    experts = {name for name, column in roles.given.items() if column.role == "expert"}
    return [name for name in roles.profiles if name in experts]


def _rule_out_constants(roles: Roles, candidates: Sequence[Profile]) -> None:
    """A constant stays an expert while chance could explain it.

    That is in the first few rows, or when the others often take its value, as with 0/1 losses.
    """
    constant = [
        profile for profile in candidates if profile.kind == "number" and profile.is_constant
    ]
    rows = len(roles.cells)
    if not constant or rows < _ROWS_TO_SUSPECT:
        return
    others = [profile.head for profile in candidates if profile not in constant]
    restless = all(np.all(head[1:] != head[:-1]) for head in others)
    dropped = []
    if len(others) >= (2 if roles.alone else 1) and (restless or rows >= _ROWS_TO_BE_SURE):
        values = np.concatenate(others)
        common = max(_COMMON_SHARE * len(values), 2)
        for profile in constant:
            if np.sum(values == profile.head[0]) < common:
                reason = f"the same in every row ({profile.head[0]:g})"
                dropped.append(roles.give(profile.name, "ignored", reason))
    if dropped:
        roles.notes.append(
            f"Left out as the same in every row: {listed(dropped)}. --experts can bring one back."
        )
    if kept := [profile.name for profile in constant if profile.name not in dropped]:
        roles.notes.append(
            f"The same in every row, but kept: {listed(kept)}. --experts can leave one out."
        )
