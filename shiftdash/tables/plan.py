"""The role of each column: what the user chose and, for the rest, what names and cells suggest."""

from collections.abc import Mapping
from dataclasses import dataclass

from shiftdash.errors import Fix, InputError
from shiftdash.tables import vocabulary as words
from shiftdash.tables.cells import Cells, is_text
from shiftdash.tables.clock import Clock, is_saved_index, make_clock, time_rank
from shiftdash.tables.experts import set_aside, sort_out_constants
from shiftdash.tables.faults import TooLittleError, choose, listed, quoted
from shiftdash.tables.numbers import decimal_mark
from shiftdash.tables.profiles import Profile
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.table import Column, Role


@dataclass(frozen=True)
class Plan:
    columns: tuple[Column, ...]
    clock: Clock | None
    outcome: str | None
    names: str | None  # makes the table long
    values: tuple[str, ...]  # a column for each expert or, in a long table, just one
    decimal: str | None
    flags: frozenset[str]  # columns of true and false
    idle: Mapping[str, Profile]  # constant or empty so far: a change could alter their role
    notes: tuple[str, ...]


def make_plan(cells: Cells, settings: ReadSettings, *, alone: bool) -> Plan:
    """`alone` is false for one of several files, which need not hold two experts itself."""
    return _Planner(cells, settings, alone).plan()


class _Planner:
    """Hands out roles. A column that has one is no longer free."""

    def __init__(self, cells: Cells, settings: ReadSettings, alone: bool) -> None:
        self.cells, self.settings, self.alone = cells, settings, alone
        self.profiles = {name: Profile(name, column) for name, column in cells.columns.items()}
        self.roles: dict[str, Column] = {}
        self.notes: list[str] = []

    def free(self, *kinds: str) -> list[Profile]:
        unassigned = (p for name, p in self.profiles.items() if name not in self.roles)
        return [profile for profile in unassigned if not kinds or profile.kind in kinds]

    def give(self, name: str, role: Role, reason: str = "") -> str:
        self.roles[name] = Column(name, role, reason)
        return name

    def chosen(self, role: Role) -> str | None:
        if not (wanted := getattr(self.settings, role)):
            return None
        name = self.cells.named(wanted, role)
        if name in self.roles:
            taken = self.roles[name].role
            raise InputError(
                f"--{taken} and --{role} both name {quoted(name)}; a column has one role.",
                [Fix(f"Clear --{either}", {either: None}) for either in (taken, role)],
            )
        return self.give(name, role, "chosen")

    def plan(self) -> Plan:
        cells, settings = self.cells, self.settings
        time, outcome, names, values = map(self.chosen, ("time", "outcome", "names", "values"))
        for wanted, value in settings.where:
            if (name := cells.named(wanted, "where")) not in self.roles:
                self.give(name, "filter", f"only rows with {quoted(value)}")
        decimal = self.decimal()
        experts = self.chosen_experts() if names is None else []

        time = self.find_time(time)
        clock = make_clock(self.profiles[time], cells, settings, self.free()) if time else None
        for part in clock.parts.values() if clock else ():
            self.give(part, "ignored", f"joined to {quoted(time)} as the time")
        self.set_aside_times()
        if settings.outcome is None:
            outcome = self.find_outcome()
        for profile in self.free("number", "flag"):
            if reason := set_aside(profile, cells):
                self.give(profile.name, "ignored", reason)
        if settings.names is None and not experts and not cells.is_matrix:
            names = self.find_names(time, values)

        if names:
            used = [values or self.find_values()]
            if clock is None:
                raise _no_time(names, [p.name for p in self.profiles.values() if p.name != names])
        elif values and not self.alone:
            used = [values]
        else:
            used = self.find_experts(experts, values)
        self.ignore_the_rest(long=bool(names or values))
        idle = {
            name: profile
            for name, profile in self.profiles.items()
            if self.roles[name].role == "ignored"
            and (profile.kind == "empty" or profile.is_constant)
        }
        return Plan(
            columns=tuple(self.roles[name] for name in cells.columns),
            clock=clock,
            outcome=outcome,
            names=names,
            values=tuple(used),
            decimal=decimal,
            flags=frozenset(p.name for p in self.profiles.values() if p.kind == "flag"),
            idle=idle,
            notes=tuple(self.notes),
        )

    def decimal(self) -> str | None:
        numeric = [profile for profile in self.profiles.values() if profile.kind == "number"]
        columns = {profile.name: profile.column for profile in numeric}
        decimal = self.settings.decimal
        if decimal is None and any(map(is_text, columns.values())):
            decimal = decimal_mark(self.cells, columns)
        for profile in numeric:
            profile.decimal = decimal
        if decimal == "comma":
            self.notes.append("The decimal mark is a comma.")
        if any(cell.endswith("%") for profile in numeric for cell in profile.sample):
            self.notes.append("Percentages are read as fractions: 5% is 0.05.")
        return decimal

    def chosen_experts(self) -> list[str]:
        """Those that `experts` names, if it names columns. Otherwise the table may be long."""
        wanted = self.settings.experts or ()
        found = [name for name in map(self.cells.find, wanted) if name]
        # A column that has another role by choice keeps it.
        return [self.give(name, "expert", "chosen") for name in found if name not in self.roles]

    def find_time(self, chosen: str | None) -> str | None:
        others = list(self.profiles.values())
        self.ranks = {
            profile.name: rank
            for profile in self.free()
            if (rank := time_rank(profile, self.cells, others)) is not None
        }
        if self.settings.time is not None or not self.ranks:
            return chosen
        is_long = self.settings.names or any(name in words.EXPERT for name in self.profiles)

        def doubt(name: str) -> tuple[bool, bool, bool, int]:
            profile = self.profiles[name]
            unsorted = profile.kind == "number" and not profile.is_sorted and not is_long
            is_part = name in words.PERIOD and len(self.ranks) > 1 and self.ranks[name] == 4
            constant = profile.is_constant and self.ranks[name] != 3 and profile.kind != "date"
            return self.ranks[name] > 5, constant, unsorted or is_part, self.ranks[name]

        name = min(self.ranks, key=doubt)
        if self.ranks[name] > 5 and len(self.cells) > 1 and self.profiles[name].is_constant:
            return None
        reasons = {5: "counts up or down", 7: "labels the rows"}
        by_name = "holds dates" if self.profiles[name].kind == "date" else "named like a time"
        return self.give(name, "time", reasons.get(self.ranks[name], by_name))

    def set_aside_times(self) -> None:
        for profile in self.free():
            if is_saved_index(profile, self.cells):
                if profile.kind != "text":
                    self.give(profile.name, "ignored", "a saved index")
            elif profile.name in self.ranks:
                reason = "a counter" if self.ranks[profile.name] == 5 else "another time column"
                self.give(profile.name, "ignored", reason)

    def find_outcome(self) -> str | None:
        names = [profile.name for profile in self.free("number", "flag", "empty")]
        if self.cells.find("x") and (y := self.cells.find("y")) in names:
            names.remove(y)
            self.notes.append(
                f"Beside x, {y} is an expert. If it is the outcome, use --outcome {y}."
            )
        for usual in (words.OUTCOME, words.PERHAPS_OUTCOME):
            found = [name for name in names if name in usual]
            if len(found) > 1:
                raise InputError(
                    f"Each of {listed(found)} could be the outcome. Pick one with --outcome.",
                    [*choose("outcome", found), Fix("There is no outcome", {"outcome": ""})],
                )
            if found:
                return self.give(found[0], "outcome", "named like an outcome")
        return None

    def find_names(self, time: str | None, values: str | None) -> str | None:
        """The column that names the expert, if the table is long."""
        numbers = self.free("number")
        texts = self.free("text")
        usual = [
            profile
            for name, profile in self.profiles.items()
            if name in words.EXPERT
            and (name not in self.roles or self.roles[name].role == "ignored")
            and (profile.kind == "text" or (profile.is_whole and len(numbers) <= 2))
        ]
        varying = [profile for profile in texts if not profile.is_constant]
        numbers = [profile for profile in numbers if profile not in usual]
        if not self.alone and not varying and all(profile.is_constant for profile in usual):
            return None
        has_value = bool(values) or any(profile.name in words.VALUE for profile in numbers)
        repeats = (
            time is not None and len(self.profiles[time].column.unique()) < len(self.cells)
            if usual
            else False
        )
        one_column = bool(values) or len(numbers) == 1
        if usual and (one_column or repeats or (has_value and len(self.cells) == 1)):
            candidates = [profile for profile in usual if not profile.is_constant] or usual[:1]
        elif time and (one_column or (has_value and sum(not p.is_constant for p in numbers) == 1)):
            candidates = varying or texts[:1]
        else:
            return None
        found = [profile.name for profile in candidates]
        if len(found) > 1:
            raise InputError(
                f"Each of {listed(found)} could name the experts. Pick one with --names.",
                choose("names", found),
            )
        return self.give(found[0], "names", "names the expert of each row") if found else None

    def find_values(self) -> str:
        numbers = self.free("number") or self.free("flag")
        numbers = [profile for profile in numbers if not profile.is_constant] or numbers
        found = [p.name for p in numbers if p.name in words.VALUE] or [p.name for p in numbers]
        if not found:
            raise TooLittleError("No column holds numbers. Name one with --values.")
        if len(found) > 1:
            raise InputError(
                f"Each row is one expert's, and {listed(found)} all hold numbers. "
                "Pick one with --values.",
                [*choose("values", found), Fix("Each column is an expert", {"names": ""})],
            )
        return self.give(found[0], "values", "holds the numbers")

    def find_experts(self, chosen: list[str], values: str | None) -> list[str]:
        if values:
            raise InputError(
                "--values is for a long table or several files, but no column names the experts. "
                "Name one with --names, or pick columns with --experts.",
                [Fix("Clear --values", {"values": None})],
            )
        for wanted in self.settings.experts or ():
            self.cells.named(wanted, "experts")
        if self.settings.experts:
            return [name for name in self.cells.columns if name in chosen]
        if self.cells.is_matrix:
            return [self.give(profile.name, "expert") for profile in self.free()]
        candidates = self.free("number")
        if len(candidates) < 2:
            candidates = self.free("number", "flag")
        dropped, notes = sort_out_constants(candidates, 2 if self.alone else 1)
        self.notes += notes
        for profile in dropped:
            self.give(profile.name, "ignored", f"the same in every row ({profile.head[0]:g})")
        return [self.give(p.name, "expert") for p in candidates if p not in dropped]

    def ignore_the_rest(self, *, long: bool) -> None:
        number = "not the column of values" if long else "not among the chosen experts"
        reasons = {"empty": "empty", "date": "dates", "flag": "true or false", "number": number}
        for profile in self.free():
            example = f"text, such as {quoted(profile.sample[0], 30)}" if profile.sample else ""
            self.give(profile.name, "ignored", reasons.get(profile.kind, example))


def _no_time(names: str, others: list[str]) -> InputError:
    return TooLittleError(
        f"Column {quoted(names)} names an expert in each row, but no column says which round the "
        "row belongs to. Name one with --time.",
        choose("time", others),
    )
