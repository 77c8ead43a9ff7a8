"""Timing, peak memory, and the rows of the results."""

import math
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass

HEADER = (
    "| job | table | time | peak MB | beside | its time | ratio | target |\n" + "|---" * 8 + "|"
)


@dataclass(frozen=True)
class Row:
    job: str
    table: str
    seconds: float
    megabytes: float | None = None
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""

    def __str__(self) -> str:
        memory = f"{self.megabytes:,.0f}" if self.megabytes else ""
        beside = ["", ""]
        if self.peer_seconds:
            ratio = self.seconds / self.peer_seconds
            beside = [
                duration(self.peer_seconds),
                f"{ratio:.3g}" if ratio < 100 else f"{ratio:,.0f}",
            ]
        cells = [self.job, self.table, duration(self.seconds), memory, self.peer, *beside]
        return f"| {' | '.join([*cells, self.target])} |"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def best_time(job: Callable[[], object], budget: float = 1.5) -> float:
    """The quickest of at least three runs, so that compiling and noise do not count."""
    best, runs, began = math.inf, 0, time.perf_counter()
    while runs < 3 or (time.perf_counter() - began < budget and runs < 200):
        start = time.perf_counter()
        job()
        best, runs = min(best, time.perf_counter() - start), runs + 1
    return best


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    """Of the whole process so far, with Python, the libraries and the table. For Linux."""
    return resource.getrusage(who).ru_maxrss / 1024
