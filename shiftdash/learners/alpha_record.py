"""What a tuned learner remembers, so as to give alpha's posterior after any past round."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from shiftdash.arrays import Floats, Ints
from shiftdash.learners.alpha_posterior import Snapshot
from shiftdash.learners.bank import Bank
from shiftdash.learners.quadrature import Grid

CELLS_PER_SNAPSHOT = 2048
# At this spacing the checkpoints take a quarter of the history's memory.
ROUNDS_PER_CHECKPOINT_NODE = 4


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
        found = []
        replayed: _Checkpoint | None = None
        for count in (rounds + 1).tolist():
            snapshot = self._snapshots.get(count)
            if snapshot is None:
                place = bisect_right(self._checkpoints, count, key=lambda each: each.rounds) - 1
                checkpoint = self._checkpoints[place]
                if replayed is None or replayed.rounds < checkpoint.rounds:
                    replayed = checkpoint._replace(bank=checkpoint.bank.copy())
                replayed.bank.replay(history[replayed.rounds : count])
                replayed = replayed._replace(rounds=count)
                snapshot = _snapshot(replayed.grid, replayed.bank)
            found.append(snapshot)
        return found


def _snapshot(grid: Grid, bank: Bank) -> Snapshot:
    return Snapshot(grid, bank.nodes, bank.posterior().astype(np.float32))
