"""What a tuned learner remembers, so as to give alpha's posterior after any past round."""

import math
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shiftdash.arrays import Floats, Ints
from shiftdash.compiled import kernel
from shiftdash.learners.alpha_posterior import Snapshot
from shiftdash.learners.bank import TOTAL, UNIT, Bank, advance
from shiftdash.learners.quadrature import Grid

CELLS_PER_SNAPSHOT = 2048
# At this spacing the checkpoints take a quarter of the history's memory.
ROUNDS_PER_CHECKPOINT_NODE = 4
ROUNDS_PER_CURVE = 128  # these share the points at which their densities are worked out


class _Checkpoint(NamedTuple):
    rounds: int
    grid: Grid
    bank: Bank


class AlphaRecord:
    """Snapshots every `stride` rounds serve long windows. Short ones replay from a checkpoint."""

    def __init__(self, n_experts: int) -> None:
        self.stride = max(8, CELLS_PER_SNAPSHOT // n_experts)
        self._snapshots: dict[int, Snapshot] = {}
        self._checkpoints: list[_Checkpoint] = []
        self._newest = 0

    def note(self, rounds: int, grid: Grid, bank: Bank, has_new_nodes: bool) -> None:
        """Called after so many rounds: at each multiple of `stride`, and when a node joins."""
        if self._newest % self.stride:
            del self._snapshots[self._newest]
        self._snapshots[rounds], self._newest = _snapshot(grid, bank), rounds
        spacing = ROUNDS_PER_CHECKPOINT_NODE * len(bank.nodes)
        if has_new_nodes or rounds >= self._checkpoints[-1].rounds + spacing:
            self._checkpoints.append(_Checkpoint(rounds, grid, bank.copy()))

    def choose_rounds(self, start: int, stop: int, max_points: int) -> Ints:
        """Evenly spaced rounds that end with `stop - 1`, at snapshots if enough lie between."""
        step = max(1, math.ceil((stop - start) / max_points))
        if 2 * step <= self.stride or max_points < 4:
            return np.arange(stop - 1, start - 1, -step)[::-1].copy()
        step = math.ceil((stop - start) / (max_points - 1) / self.stride) * self.stride
        first = (start // step + 1) * step - 1
        return np.array([*range(first, stop - 1, step), stop - 1], np.int64)

    def snapshots(self, rounds: Ints, history: Floats) -> list[Snapshot]:
        """The posterior after each of these ascending rounds."""
        counts = rounds + 1
        noted = takewhile(self._snapshots.__contains__, counts.tolist())
        stored = [self._snapshots[count] for count in noted]
        return [*stored, *self._replayed(counts[len(stored) :], history)]

    def _replayed(self, counts: Ints, history: Floats) -> Iterator[Snapshot]:
        starts = [checkpoint.rounds for checkpoint in self._checkpoints]
        places = np.searchsorted(starts, counts, side="right") - 1
        for place in np.unique(places).tolist():
            start, grid, bank = self._checkpoints[place]
            bank, own = bank.copy(), counts[places == place]
            masses = np.empty((len(own), len(bank.nodes)), np.float32)
            _fill_masses(bank.weights, bank.state, history, start, own, masses)
            for part in np.array_split(masses, math.ceil(len(own) / ROUNDS_PER_CURVE)):
                yield Snapshot(grid, bank.nodes, part)


def _snapshot(grid: Grid, bank: Bank) -> Snapshot:
    return Snapshot(grid, bank.nodes, bank.posterior().astype(np.float32)[np.newaxis])


@kernel
def _fill_masses(
    weights: Floats,
    state: Floats,
    history: Floats,
    start: int,
    counts: Ints,
    masses: NDArray[np.float32],
) -> None:
    """Replay a bank from round `start`, and note its posterior after each count of rounds."""
    unread = np.empty(len(weights))
    for row in range(len(counts)):
        advance(weights, state, history[start : counts[row]], unread)
        start = counts[row]
        for j in range(state.shape[1]):
            masses[row, j] = state[TOTAL, j] * state[UNIT, j]
