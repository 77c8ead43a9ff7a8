"""The role of each column: what the user chose and, for the rest, what names and cells suggest."""

from collections.abc import Mapping
from dataclasses import dataclass

from shiftdash.errors import InputError
from shiftdash.tables.columns.clock import Clock
from shiftdash.tables.columns.experts import find_experts, rule_out_by_name, take_chosen_experts
from shiftdash.tables.columns.long_layout import find_names, find_values, no_time
from shiftdash.tables.columns.outcome import find_outcome, outcome_among
from shiftdash.tables.columns.profiles import Profile
from shiftdash.tables.columns.roles import Roles
from shiftdash.tables.columns.time_column import find_clock
from shiftdash.tables.faults import quoted, reset
from shiftdash.tables.parsing.cells import Cells, factorize, is_text
from shiftdash.tables.parsing.numbers import decimal_mark
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.table import Column


@dataclass(frozen=True)
class Plan:
    columns: tuple[Column, ...]
    clock: Clock | None
    outcome: str | None
    names: str | None  # makes the table long
    outcome_rows: Column | None  # in a long table, the name that stands for the outcome
    values: tuple[str, ...]  # a column for each expert or, in a long table, just one
    decimal: str | None
    flags: frozenset[str]  # columns of true and false
    idle: Mapping[str, Profile]  # constant or empty so far: a change could alter their role
    notes: tuple[str, ...]
    alone: bool  # false for one of several files

    def with_outcome(self, experts: tuple[str, ...]) -> tuple[str, ...]:
        """The names that make up a round of a long table."""
        return (*experts, self.outcome_rows.name) if self.outcome_rows else experts


def make_plan(cells: Cells, settings: ReadSettings, *, alone: bool) -> Plan:
    roles = Roles(cells, settings, alone=alone)
    time = roles.chosen("time")
    outcome = roles.chosen("outcome") if cells.find(settings.outcome or "") else None
    names, values = roles.chosen("names"), roles.chosen("values")
    for wanted, value in settings.where:
        if (name := cells.named(wanted, "where")) not in roles.given:
            roles.give(name, "filter", f"only rows with {quoted(value)}")
    is_wide = names is None and (take_chosen_experts(roles) or cells.is_matrix)

    decimal = _find_decimal(roles)
    clock = find_clock(roles, time)
    if settings.outcome is None:
        outcome = find_outcome(roles)
    rule_out_by_name(roles)
    if settings.names is None and not is_wide:
        names = find_names(roles, clock, values)
    if names and clock is None:
        raise no_time(roles, names)
    if values and not names and alone:
        raise InputError(
            "--values is for a long table or several files, but no column names the experts. "
            "Name one with --names, or pick columns with --experts.",
            [reset("values")],
        )
    used = [values] if values else [find_values(roles)] if names else find_experts(roles)
    outcome_rows = None
    if names and not outcome:
        outcome_rows = outcome_among(factorize(cells.columns[names])[1], settings, roles.notes)
    elif settings.outcome and len(used) > 1:  # with fewer, the table may yet prove to be long
        cells.named(settings.outcome, "outcome")
    _ignore_the_rest(roles, "the column of values" if names or values else "a chosen expert")

    ignored = (roles.profiles[name] for name, c in roles.given.items() if c.role == "ignored")
    return Plan(
        columns=tuple(roles.given[name] for name in cells.columns),
        clock=clock,
        outcome=outcome,
        names=names,
        outcome_rows=outcome_rows,
        values=tuple(used),
        decimal=decimal,
        flags=frozenset(name for name, p in roles.profiles.items() if p.kind == "flag"),
        idle={p.name: p for p in ignored if p.kind == "empty" or p.is_constant},
        notes=tuple(roles.notes),
        alone=alone,
    )


def _find_decimal(roles: Roles) -> str | None:
    numeric = [profile for profile in roles.profiles.values() if profile.kind == "number"]
    columns = {profile.name: profile.column for profile in numeric}
    decimal = roles.settings.decimal
    if decimal is None and any(map(is_text, columns.values())):
        decimal = decimal_mark(roles.cells, columns)
    for profile in numeric:
        profile.decimal = decimal
    if decimal == "comma":
        roles.notes.append("The decimal mark is a comma.")
    if any(cell.endswith("%") for profile in numeric for cell in profile.sample):
        roles.notes.append("Percentages are read as fractions: 5% is 0.05.")
    return decimal


def _ignore_the_rest(roles: Roles, wanted: str) -> None:
    reasons = {"empty": "empty", "flag": "true or false", "number": f"not {wanted}"}
    for profile in roles.free():
        example = f"text, such as {quoted(profile.sample[0], 30)}" if profile.sample else "dates"
        roles.give(profile.name, "ignored", reasons.get(profile.kind, example))
