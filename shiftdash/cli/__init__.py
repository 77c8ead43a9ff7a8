"""The command line. Its modules import the engine only once a command runs."""

import atexit
import gc
import sys

import click

from shiftdash.cli.dashboard import dashboard
from shiftdash.cli.run import run
from shiftdash.cli.simulate import simulate
from shiftdash.errors import InputError, printable

_COMMANDS = {"run": run, "simulate": simulate}


def main(arguments: list[str] | None = None) -> None:
    atexit.register(gc.freeze)  # collecting all of Numba's objects would only delay the exit
    words = sys.argv[1:] if arguments is None else arguments
    command, name = dashboard, "shiftdash"
    if words and words[0] in _COMMANDS:
        command, name, words = _COMMANDS[words[0]], f"{name} {words[0]}", words[1:]
    try:
        command.main(words, name, standalone_mode=False)
    except click.ClickException as error:
        sys.exit(f"Error: {error.format_message()}")
    except InputError as error:
        sys.exit(f"Error: {printable(str(error))}")
    except MemoryError:
        sys.exit("Error: there is not enough memory for this table.")
    except click.Abort:
        sys.exit(130)
