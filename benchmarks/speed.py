"""Times every feature through each interface, beside its peers: `python -m benchmarks.speed`."""

from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

import click

from benchmarks.timing import HEADER

INTERFACES = ("library", "command_line", "page")


@click.command()
@click.argument("interfaces", nargs=-1, type=click.Choice(INTERFACES))
@click.option("--seed", default=0, help="Another seed gives other tables.")
@click.option("--only", default="", help="Run only the cases whose description holds this text.")
def main(interfaces: tuple[str, ...], seed: int, only: str) -> None:
    """Print a Markdown table for each interface."""
    for interface in interfaces or INTERFACES:
        print(f"\n{HEADER}")
        for case in import_module(f"benchmarks.{interface}").cases(seed):
            if only in repr(case):
                # A process for each case, so that its peak memory is its own.
                with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
                    print(*pool.submit(case).result(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
