"""Follows a fast stream in a browser for minutes: `python -m benchmarks.soak`."""

import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click
import pandas as pd
import psutil

from benchmarks.page import new_alpha, timed
from tests.browser.driver import SHIFTDASH, Server, Tab, chromium


def rounds_shown(tab: Tab) -> int:
    return int(re.sub(r"\D", "", tab.reading.inner_text().split()[0]))


def row_to_page(tab: Tab, log: Path) -> float:
    """From a row's arrival in the file to the chart that holds it."""
    newest = {}

    def note_newest() -> None:
        with log.open("rb") as file:
            file.seek(-2000, 2)
            newest["round"] = int(file.read().splitlines()[-2].split(b",")[0])

    return timed(
        note_newest, lambda: tab.wait_for_plot(f"plot.layout.xaxis.range[1] >= {newest['round']}")
    )


def pause_and_resume(tab: Tab) -> float:
    taken = timed(lambda: tab.page.keyboard.press(" "), tab.button("Play").wait_for)
    tab.page.keyboard.press("End")
    return taken


@click.command()
@click.option("--rate", default=1000, help="Rows a second.")
@click.option("--seconds", default=300)
def main(rate: int, seconds: int) -> None:
    rounds = rate * seconds
    waits: dict[str, list[float]] = {"row to page": [], "pause": [], "new alpha": []}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        log = Path(folder, "log.csv")
        shape = f"--rounds {rounds} --n-experts 10 --n-switches 36 --rate {rate}".split()
        with (
            Server(log, "--follow") as server,
            subprocess.Popen([*SHIFTDASH, "simulate", log, *shape]) as producer,
        ):
            tab, process = Tab(browser, server.url).ready(), psutil.Process(server.process.pid)
            time.sleep(3)
            while producer.poll() is None:
                waits["row to page"].append(row_to_page(tab, log))
                waits["pause"].append(pause_and_resume(tab))
                if len(waits["pause"]) % 5 == 0:
                    waits["new alpha"].append(new_alpha(tab, len(waits["pause"]) / 1000))
                    tab.reading.click()
                    megabytes = process.memory_info().rss / 2**20
                    slowest = max(waits["row to page"][-5:])
                    shown = f"{rounds_shown(tab):,} rounds, {megabytes:,.0f} MB"
                    print(f"{shown}, a row took up to {slowest:.2f} s", flush=True)
                time.sleep(3)
            tab.reading.filter(has_text=f"{rounds:,} rounds").wait_for()
            tab.open_tab("Export")
            followed = pd.read_csv(tab.download("Next weights (CSV)"), index_col=0)
            command = tab.page.get_by_test_id("stCode").inner_text().split()[1:]
        batch = json.loads(subprocess.check_output([*SHIFTDASH, *command, "--json"]))
    expected = pd.DataFrame({name: own["next_weights"] for name, own in batch["learners"].items()})
    print(f"All {rounds:,} rounds arrived.")
    difference = (followed - expected).abs().max(axis=None)
    print(f"Largest difference from a batch run's weights: {difference:.1e}")
    for name, taken in waits.items():
        median, worst = statistics.median(taken), max(taken)
        print(f"{name}: median {median:.2f} s, worst {worst:.2f} s of {len(taken)}")


if __name__ == "__main__":
    main()
