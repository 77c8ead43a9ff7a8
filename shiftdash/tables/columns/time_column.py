"""Which column orders the rounds, and which others only count them."""

from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import takewhile

import numpy as np

from shiftdash.tables import vocabulary as words
from shiftdash.tables.columns.clock import Clock, is_time_of_day, make_clock
from shiftdash.tables.columns.profiles import Profile, is_monotone
from shiftdash.tables.columns.roles import Roles
from shiftdash.tables.faults import quoted
from shiftdash.tables.parsing.cells import Cells


class _Rank(IntEnum):
    """Kinds of column that tell time, from the likeliest to order the rounds."""

    STEP = auto()
    NAMED_DATES = auto()
    DATES = auto()
    YEAR = auto()
    PERIOD = auto()
    COUNTER = auto()
    SIDE_TIME = auto()
    INDEX = auto()
    UNORDERED = auto()  # a shuffled index, or weeks that pass a new year


def find_clock(roles: Roles, chosen: str | None) -> Clock | None:
    cells, everything = roles.cells, list(roles.profiles.values())
    ranks = {p: rank for p in roles.free() if (rank := _rank(p, cells, everything)) is not None}
    time = roles.profiles[chosen] if chosen else None
    if roles.settings.time is None and (time := _likeliest(roles, ranks)):
        reasons = {_Rank.COUNTER: "counts up or down", _Rank.INDEX: "labels the rows"}
        by_name = "holds dates" if time.kind == "date" else "named like a time"
        roles.give(time.name, "time", reasons.get(ranks[time], by_name))
    clock = make_clock(time, cells, roles.settings, roles.free()) if time else None
    if clock:
        for part in clock.parts.values():
            roles.give(part, "ignored", f"joined to {quoted(clock.name)} as the time")
    for profile in roles.free():
        if _is_saved_index(profile, cells):
            if profile.kind != "text":  # which could name the experts
                roles.give(profile.name, "ignored", "a saved index")
        elif profile in ranks:
            reason = "a counter" if ranks[profile] == _Rank.COUNTER else "tells time"
            roles.give(profile.name, "ignored", reason)
    return clock


def _likeliest(roles: Roles, ranks: dict[Profile, _Rank]) -> Profile | None:
    seems_long = roles.settings.names or any(name in words.EXPERT for name in roles.profiles)

    def is_stuck(profile: Profile) -> bool:
        return profile.kind != "date" and ranks[profile] != _Rank.YEAR and profile.is_constant

    def doubt(profile: Profile) -> tuple[bool, bool, bool, _Rank]:
        unsorted = profile.kind == "number" and not profile.is_sorted and not seems_long
        is_fallback = ranks[profile] >= _Rank.SIDE_TIME
        return (
            is_fallback,
            is_stuck(profile),
            unsorted or profile.name in words.EPOCH,
            ranks[profile],
        )

    usable = [
        profile
        for profile, rank in ranks.items()
        if rank < _Rank.SIDE_TIME
        or (rank < _Rank.UNORDERED and (len(roles.cells) == 1 or not profile.is_constant))
    ]
    return min(usable, key=doubt, default=None)


def _is_saved_index(profile: Profile, cells: Cells) -> bool:
    if profile.name in cells.index:
        return True
    if profile.name in cells.unnamed:
        has_header = len(cells.unnamed) < len(cells.columns)
        return has_header and profile.name in takewhile(cells.unnamed.__contains__, cells.columns)
    is_named = profile.name in words.INDEX or profile.name == "#"
    return is_named and (profile.is_whole or profile.kind != "number")


def _rank(profile: Profile, cells: Cells, columns: Sequence[Profile]) -> _Rank | None:
    name, kind = profile.name, profile.kind
    if kind in ("empty", "flag") or (cells.is_matrix and name not in cells.index):
        return None
    if name in words.SIDE_TIME:
        return _Rank.SIDE_TIME
    if kind == "date":
        return _Rank.NAMED_DATES if name in words.DATE or name in cells.index else _Rank.DATES
    # Fractions in no order are losses, even under a name such as "step" or "week".
    in_order = profile.is_sorted and (
        profile is columns[0] or len(cells) >= 10 or name in words.EPOCH
    )
    fits = kind == "text" or profile.is_whole or in_order or name in words.CLOCK
    if fits and name in words.STEP:
        return _Rank.STEP
    if fits and name in words.DATE:
        return _Rank.PERIOD if is_time_of_day(profile) else _Rank.DATES
    if fits and name in words.YEAR:
        return _Rank.YEAR
    if fits and name in words.PERIOD:
        return _Rank.UNORDERED if _wraps_once(profile) else _Rank.PERIOD
    if name in words.TIME_IN_UNITS:
        return _Rank.PERIOD if profile.is_sorted else _Rank.UNORDERED
    if name in words.PERIOD and _follows_years(profile):
        return _Rank.PERIOD if profile.is_sorted else _Rank.UNORDERED
    if name in cells.index and name not in cells.unnamed:
        is_label = kind == "text" and (name in words.EXPERT or name in words.LABEL)
        return None if is_label else _Rank.PERIOD
    if _is_saved_index(profile, cells):
        return _Rank.INDEX if kind == "text" or profile.is_sorted else _Rank.UNORDERED
    if name.casefold() == "t" and cells.find("s") is None:  # not one of the experts r, s, t
        return _Rank.PERIOD if fits and (in_order or not profile.is_binary) else None
    is_data = words.is_outcome(name) or name in words.VALUE
    return _Rank.COUNTER if not is_data and _counts(profile, columns) else None


def _wraps_once(profile: Profile) -> bool:
    if not profile.is_whole or profile.is_sorted:
        return False
    numbers = profile.numbers
    return bool(np.sum(numbers[1:] < numbers[:-1]) == 1 and numbers[-1] < numbers[0] <= 366)


def _follows_years(profile: Profile) -> bool:
    """As the months 2022.9, 2022.10 and 2022.11 do, which are out of order as numbers."""
    years = np.floor(profile.numbers)
    return bool(np.all((years > 1800) & (years < 2200))) and is_monotone(years)


def _counts(profile: Profile, columns: Sequence[Profile]) -> bool:
    """Whether a column with no telling name is a counter. Losses can be whole and rise too."""
    if not (profile.is_whole and profile.is_sorted) or profile.is_binary:
        return False
    numeric = [column for column in columns if column.kind == "number"]
    rest = [column for column in numeric if column is not profile]
    leads = profile is numeric[0]
    stands_out = all(other.is_binary for other in rest) or not all(o.is_whole for o in rest)
    steps = np.abs(np.diff(profile.numbers))
    starts_count = leads and len(rest) > 1 and profile.numbers.min(initial=2) in (0, 1)
    needed = (2 if leads else 4) if stands_out else 3 if starts_count and np.all(steps == 1) else 9
    if np.any(profile.numbers[-1:] < profile.numbers[:1]):
        needed = max(needed, 4)  # it takes more to turn the rows round
    repeats = 2 * np.sum(steps == 0) >= len(steps) - 1 > 1
    if leads and rest and repeats and any(column.kind == "text" for column in columns):
        steps, needed = steps[steps > 0], needed // 2  # a long table repeats each time
    if len(steps) < needed or not steps.all():
        return False
    if profile.name in words.PERHAPS_TIME or (leads and stands_out and len(steps) >= 9):
        return True
    return bool(np.mean(steps == (steps.min() if leads else 1)) >= 0.75)
