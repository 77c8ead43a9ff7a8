"""The roles handed out so far. A column that has one is no longer free."""

from shiftdash.errors import InputError
from shiftdash.tables.columns.profiles import Kind, Profile
from shiftdash.tables.faults import quoted, reset
from shiftdash.tables.parsing.cells import Cells
from shiftdash.tables.settings import ReadSettings
from shiftdash.tables.table import Column, Role


class Roles:
    def __init__(self, cells: Cells, settings: ReadSettings, *, alone: bool) -> None:
        """`alone` is false for one of several files, which need not hold two experts itself."""
        self.cells, self.settings, self.alone = cells, settings, alone
        self.profiles = {name: Profile(name, column) for name, column in cells.columns.items()}
        self.given: dict[str, Column] = {}
        self.notes: list[str] = []

    def free(self, *kinds: Kind) -> list[Profile]:
        unassigned = (p for name, p in self.profiles.items() if name not in self.given)
        return [profile for profile in unassigned if not kinds or profile.kind in kinds]

    def give(self, name: str, role: Role, reason: str = "") -> str:
        self.given[name] = Column(name, role, reason)
        return name

    def chosen(self, role: Role) -> str | None:
        """The column that the setting of this name asks for."""
        if not (wanted := getattr(self.settings, role)):
            return None
        name = self.cells.named(wanted, role)
        if name in self.given:
            taken = self.given[name].role
            message = f"--{taken} and --{role} both name {quoted(name)}; a column has one role."
            raise InputError(message, [reset(taken), reset(role)])
        return self.give(name, role, "chosen")
