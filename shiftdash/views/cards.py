"""A tab is a list of cards. Their texts are plain, and are never read as markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from shiftdash.charts.cast import cast_of
from shiftdash.charts.style import Figure
from shiftdash.tracking.tracking import Tracking


@dataclass(frozen=True)
class Name:
    """A cell that holds an expert: short, with the whole name on hover."""

    text: str
    whole: str
    color: str

    @classmethod
    def of(cls, tracking: Tracking, expert: int) -> Self:
        cast = cast_of(tracking)
        color = cast.members[cast.member_of[expert]].color
        return cls(cast.short_names[expert], tracking.table.experts[expert], color)


@dataclass(frozen=True)
class Card:
    title: str
    text: str = ""
    figure: Figure | None = None
    table: Sequence[Sequence[str | Name]] = ()  # the first row is the header
    wide: bool = False
