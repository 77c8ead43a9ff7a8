"""Whole commands, start-up included, beside `pandas.read_csv` of the same file."""

import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Row, best_time, peak_megabytes
from tests.browser.driver import SHIFTDASH


def shiftdash(*words: object, **more: object) -> None:
    subprocess.run([*SHIFTDASH, *map(str, words)], check=True, stdout=subprocess.DEVNULL, **more)


def write_table(path: Path, rounds: int, seed: int) -> None:
    shape = ["--rounds", rounds, "--n-experts", 10, "--n-switches", 36]
    shiftdash("simulate", path, *shape, "--seed", seed)


def run(rounds: int, flags: str, target: str, seed: int) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        write_table(table, rounds, seed)
        seconds = best_time(lambda: shiftdash("run", table, *flags.split(), cwd=folder))
        memory = peak_megabytes(resource.RUSAGE_CHILDREN)
        import pandas as pd

        peer = best_time(lambda: pd.read_csv(table))
    job = f"`shiftdash run {flags.split()[0]}`"
    return [Row(job, f"{rounds:,} x 10", seconds, memory, "`read_csv`", peer, target)]


def read(rounds: int, target: str, seed: int) -> list[Row]:
    import pandas as pd

    from shiftdash.tables.reader import read_table

    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        write_table(table, rounds, seed)
        seconds, memory = best_time(lambda: read_table(table)), peak_megabytes()
        peer = best_time(lambda: pd.read_csv(table))
    return [Row("reading a CSV", f"{rounds:,} x 10", seconds, memory, "`read_csv`", peer, target)]


def follow(rounds: int, seed: int) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        write_table(table, rounds, seed)
        seconds = best_time(lambda: shiftdash("run", "-", "--follow", input=table.read_bytes()))
    return [Row("`shiftdash run - --follow`", f"{rounds:,} x 10", seconds)]


def show_help() -> list[Row]:
    return [Row("`shiftdash --help`", "", best_time(lambda: shiftdash("--help")), target="0.3 s")]


def cases(seed: int) -> Iterator[Callable[[], list[Row]]]:
    yield show_help
    yield partial(read, 1000, "", seed)
    yield partial(read, 1_000_000, "1.5", seed)
    yield partial(run, 1000, "--json", "", seed)
    yield partial(run, 1_000_000, "--json", "6, 1,500 MB", seed)
    for flags in ("--weights out.csv", "--posterior out.csv", "--report out.html"):
        yield partial(run, 1_000_000, flags, "", seed)
    yield partial(follow, 100_000, seed)
