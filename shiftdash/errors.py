"""The one error that users see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Fix:
    """A change of settings that settles an error. The dashboard offers it as one click."""

    label: str
    settings: Mapping[str, object]


class InputError(ValueError):
    """A table or a setting cannot be used. The message names the cause, in plain text."""

    def __init__(self, message: str, fixes: Iterable[Fix] = ()) -> None:
        super().__init__(message)
        self.fixes = tuple(fixes)


class CellError(InputError):
    """One value cannot be used. Callers that know the table's labels can name the cell better."""

    def __init__(self, row: int, expert: int | None, problem: str) -> None:
        column = "the outcome" if expert is None else f"expert {expert + 1}"
        super().__init__(f"Round {row + 1}, {column}: {problem}")
        self.row, self.expert, self.problem = row, expert, problem


def printable(text: str) -> str:
    """Text in which a terminal will find no control code."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
