"""Which column, file, or name in a long table holds the outcome."""

from collections.abc import Sequence

from shiftdash.errors import Fix, InputError
from shiftdash.tables import vocabulary as words
from shiftdash.tables.columns.roles import Roles
from shiftdash.tables.faults import TooLittleError, choose, find_name, listed, quoted, reset
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.table import Column


def outcome_among(names: Sequence[str], settings: ReadSettings, notes: list[str]) -> Column | None:
    """The outcome, out of names that would otherwise be experts."""
    if settings.outcome == "":
        return None
    if settings.outcome:
        if name := find_name(settings.outcome, names):
            return Column(name, "outcome", "chosen")
        raise TooLittleError(
            f"--outcome names {quoted(settings.outcome)}, but there is no such column or expert. "
            f"The experts are {listed(names, 20)}.",
            [*choose("outcome", names), reset("outcome")],
        )
    chosen = {find_name(wanted, names) for wanted in settings.experts or ()}
    free = [name for name in names if name not in chosen and not words.is_band(name)]
    if find_name("x", names) and (y := find_name("y", free)):
        free.remove(y)
        notes.append(f"Beside x, {y} is an expert. If it is the outcome, use --outcome {y}.")
    for usual in (words.OUTCOME, words.PERHAPS_OUTCOME):
        found = [name for name in free if name in usual]
        if len(found) > 1:
            raise InputError(
                f"Each of {listed(found)} could be the outcome. Pick one with --outcome.",
                [*choose("outcome", found), Fix("There is no outcome", {"outcome": ""})],
            )
        if found:
            return Column(found[0], "outcome", "named like an outcome")
    return None


def find_outcome(roles: Roles) -> str | None:
    names = [profile.name for profile in roles.free("number", "flag", "empty")]
    names += [name for name, column in roles.given.items() if column.role == "expert"]
    found = outcome_among(names, roles.settings, roles.notes)
    return roles.give(found.name, found.role, found.reason) if found else None
