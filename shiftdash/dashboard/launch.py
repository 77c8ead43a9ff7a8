"""What the command line asked the dashboard to open."""

from dataclasses import dataclass, field
from pathlib import Path

from shiftdash.settings import Settings


@dataclass(frozen=True)
class Launch:
    paths: tuple[Path, ...] = ()  # the only files of the user's that the page can open
    follow: bool = False
    piped: bool = False  # the one path is a copy of standard input
    settings: Settings = field(default_factory=Settings)
