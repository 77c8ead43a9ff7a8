"""Settings that say how to read a table. Imports nothing heavy, so that `--help` is quick."""

from dataclasses import dataclass

from shiftdash.options import option


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    """`None` leaves a choice to the reader; an empty name means "there is no such column"."""

    time: str | None = option(None, "The column that orders the rounds.", metavar="COLUMN")
    experts: tuple[str, ...] | None = option(None, "Use only these experts.", metavar="A,B")
    where: tuple[tuple[str, str], ...] = option(
        (), "Keep only the rows with this value. May be repeated.", metavar="COLUMN=VALUE"
    )
    outcome: str | None = option(
        None, "The column that the experts forecast.", metavar="COLUMN"
    )
    names: str | None = option(
        None, "In a long table, the column that names the expert.", metavar="COLUMN"
    )
    values: str | None = option(
        None, "In a long table, or with a file per expert, the column of numbers.", metavar="COLUMN"
    )
    infinite_absent: bool = option(False, "Treat an infinite value as an absent expert.")
