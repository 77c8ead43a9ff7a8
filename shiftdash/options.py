"""Declare a setting once; the command line, the URL and the page all read the declaration."""

from collections.abc import Sequence
from dataclasses import field
from typing import TypeVar

Value = TypeVar("Value")


def option(
    default: Value, help: str, *, choices: Sequence[str] = (), metavar: str | None = None
) -> Value:
    """A dataclass field with its line of help.

    Its type is `bool`, `int`, `float`, `str`, `tuple[str, ...]` (written `A,B`) or
    `tuple[tuple[str, str], ...]` (written `KEY=VALUE`, repeated); `None` means "work it out".
    """
    return field(default=default, metadata={"help": help, "choices": choices, "metavar": metavar})
