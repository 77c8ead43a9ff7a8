"""Recognise a long table, where each row holds one value of one expert."""

from shiftdash.errors import Fix, InputError
from shiftdash.tables import vocabulary as words
from shiftdash.tables.columns.clock import Clock
from shiftdash.tables.columns.roles import Roles
from shiftdash.tables.faults import TooLittleError, choose, listed, quoted

_WIDE = Fix("Each column is an expert", {"names": ""})


def find_names(roles: Roles, clock: Clock | None, values: str | None) -> str | None:
    """The column that names the expert, if the table is long."""
    cells, texts = roles.cells, roles.free("text")
    named = [
        profile
        for name, profile in roles.profiles.items()
        if name in words.EXPERT and profile.kind in ("text", "number")
        if name not in roles.given or roles.given[name].role == "ignored"
    ]
    if not (texts or named) or (not roles.alone and all(p.is_constant for p in texts + named)):
        return None
    numbers = [profile for profile in roles.free("number") if profile not in named]
    has_value = any(profile.name in words.VALUE for profile in numbers)
    one_column = (
        bool(values)
        or len(numbers) == 1
        or (has_value and sum(not profile.is_constant for profile in numbers) <= 1)
    )
    repeats = clock is not None and len(cells.columns[clock.name].unique()) < len(cells)
    usual = [
        profile
        for profile in named
        if (profile.kind == "text" and (one_column or repeats))
        or (has_value and (repeats or (profile.is_whole and len(cells) == 1)))
    ]
    implied = repeats or values or roles.settings.experts  # those chosen here are not columns
    candidates = usual or (texts if clock and one_column and implied else [])
    found = [p.name for p in candidates if not p.is_constant] or [p.name for p in candidates[:1]]
    if len(found) > 1:
        message = f"Each of {listed(found)} could name the experts. Pick one with --names."
        raise InputError(message, choose("names", found))
    if found:
        return roles.give(found[0], "names", "names the expert of each row")
    for profile in named:
        is_timed = clock is not None and clock.name not in cells.unnamed
        if profile.kind == "text" and not is_timed and not profile.is_constant:
            raise InputError(
                f"Column {quoted(profile.name)} suggests that each row is an expert, and no column "
                "tells the time. Save the table with a row for each round, or name its time column "
                'with --time. If the rows are rounds after all, use --names "".',
                [_WIDE],
            )
    return None


def find_values(roles: Roles) -> str:
    numbers = roles.free("number") or roles.free("flag")
    numbers = [profile for profile in numbers if not profile.is_constant] or numbers
    found = [p.name for p in numbers if p.name in words.VALUE] or [p.name for p in numbers]
    if not found:
        raise TooLittleError("No column holds numbers. Name one with --values.")
    if len(found) > 1:
        raise InputError(
            f"Each row is one expert's, and {listed(found)} all hold numbers. "
            "Pick one with --values.",
            [*choose("values", found), _WIDE],
        )
    return roles.give(found[0], "values", "holds the numbers")


def no_time(roles: Roles, names: str) -> InputError:
    return TooLittleError(
        f"Column {quoted(names)} names an expert in each row, but no column says which round the "
        "row belongs to. Name one with --time.",
        choose("time", [name for name in roles.profiles if name != names]),
    )
