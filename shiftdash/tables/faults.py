"""Rows that cannot be read, and the wording that messages share."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from shiftdash.arrays import Ints
from shiftdash.errors import Fix, InputError

MAX_FIXES = 5_000
AS_GIVEN = Fix("Take each row as a round, in the order given", {"time": ""})
_REMEMBERED = 5


class TooLittleError(InputError):
    """There is no table yet, but more rows could make one. A stream waits for them."""


@dataclass(frozen=True)
class Fault:
    """Lines that are wrong in the same way. There may be millions, so wording is on demand."""

    lines: Ints  # ascending
    explain: Callable[[int], str]  # from a position in `lines`
    fixes: Sequence[Fix] = ()
    is_remark: bool = False  # free text, which is harmless under the last row


class BadLines:
    """Stops at the first fault or, when skipping, counts the lines and recalls the latest."""

    def __init__(self, *, skip: bool) -> None:
        self._skip = skip
        self._latest: deque[tuple[int, str]] = deque(maxlen=_REMEMBERED)
        self.count = 0

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(message for _, message in self._latest)

    def report(self, faults: Sequence[Fault]) -> Ints:
        """The lines to leave out."""
        if not faults:
            return np.empty(0, np.int64)
        lines = np.unique(np.concatenate([fault.lines for fault in faults]))
        if not self._skip:
            raise _refusal(min(faults, key=lambda fault: fault.lines[0]), len(lines))
        self.count += len(lines)
        messages = dict(self._latest)
        for line in lines[-_REMEMBERED:]:
            fault = next(fault for fault in reversed(faults) if line in fault.lines)
            messages[int(line)] = fault.explain(int(np.searchsorted(fault.lines, line)))
        self._latest = deque(sorted(messages.items()), maxlen=_REMEMBERED)
        return lines


def _refusal(first: Fault, count: int) -> InputError:
    rows = "this row" if count == 1 else f"the {count:,} rows that cannot be read"
    return InputError(
        f"{first.explain(0)} To leave out {rows}, use --skip-bad-lines.",
        [*first.fixes, Fix(f"Skip {rows}", {"skip_bad_lines": True})],
    )


def quoted(text: object, width: int = 60) -> str:
    shown = "".join(char if char.isprintable() else " " for char in str(text)[: width + 1])
    return f'"{shown}"' if len(shown) <= width else f'"{shown[:width]}..."'


def listed(names: Sequence[str], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def choose(setting: str, names: Iterable[str]) -> list[Fix]:
    """One fix for each name that a setting could take."""
    return [Fix(f"Use {name}", {setting: name}) for name in names]


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """The name as typed or, failing that, the only one that differs in case or spaces alone."""
    if wanted in names:
        return wanted
    alike = [name for name in names if name.casefold().split() == wanted.casefold().split()]
    return alike[0] if len(alike) == 1 else None


def reset(setting: str) -> Fix:
    return Fix(f"Clear --{setting}", {setting: () if setting == "where" else None})
