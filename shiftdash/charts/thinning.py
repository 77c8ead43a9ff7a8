"""Choose a bounded number of rounds to draw, keeping spikes and short regimes.

Each function cuts a span into buckets and keeps real rounds from each, never averages.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from shiftdash.arrays import Floats, Ints
from shiftdash.compiled import kernel

SPIKE = 0.1  # a rise in weight within one bucket that is worth a point


@dataclass(frozen=True)
class View:
    """A run seen whole, and in finer detail within a window of it."""

    length: int
    points: int = 2000  # at most about this many for each of `spans`
    window: tuple[int, int] | None = None

    @property
    def thinned(self) -> bool:
        """Whether the rounds in view are more than can be drawn."""
        start, stop = self.spans[-1][:2]
        return stop - start > self.points

    @property
    def spans(self) -> list[tuple[int, int, int]]:
        """Start, stop and points. Outside a window, a sketch is enough to pan into."""
        if self.window is None or self.length <= self.points:
            return [(0, self.length, self.points)]
        start = min(max(self.window[0], 0), self.length - 1)
        stop = min(max(self.window[1], start + 1), self.length)
        return [(0, self.length, self.points // 4), (start, stop, self.points)]

    def even(self) -> Ints:
        return self._rows(1, lambda edges: edges[:0])

    def extremes(self, curve: Floats) -> Ints:
        """Rounds that keep a curve's highs and lows."""
        column = np.ascontiguousarray(curve[:, None])
        return self._rows(3, lambda edges: _extremes(column, edges).ravel())

    def peaks(self, weights: Floats) -> Ints:
        """Rounds that keep the experts' largest rises, for a stack that shares one set of them."""
        weights = np.ascontiguousarray(weights)
        experts = np.arange(weights.shape[1])

        def choose(edges: Ints) -> Ints:
            highest = _extremes(weights, edges)[1]
            rises = (weights[highest, experts] - weights[edges[:-1]]).ravel()
            largest = np.argsort(-rises)[: 2 * len(edges)]
            return np.asarray(highest.ravel()[largest[rises[largest] > SPIKE]])

        return self._rows(3, choose)

    def changes(self, sequence: Ints) -> Ints:
        """Rounds at which a sequence changes: all of them, or the first two in each bucket."""
        changed = np.append(np.flatnonzero(np.diff(sequence)) + 1, self.length - 1)

        def choose(edges: Ints) -> Ints:
            first = np.searchsorted(changed, edges)
            if first[-1] - first[0] <= 2 * len(edges):
                return changed[first[0] : first[-1]]
            return changed.take(np.append(first, first + 1), mode="clip")

        return self._rows(3, choose)

    def _rows(self, per_bucket: int, choose: Callable[[Ints], Ints]) -> Ints:
        kept: list[Ints] = []
        for start, stop, points in self.spans:
            if stop - start <= points:
                kept.append(np.arange(start, stop))
            else:
                edges = np.linspace(start, stop, points // per_bucket + 1).astype(np.int64)
                kept += [edges[:-1], choose(edges), edges[-1:] - 1]
        return np.unique(np.concatenate(kept))


@kernel
def _extremes(values: Floats, edges: Ints) -> Ints:
    """The rows of each column's lowest and highest value in each bucket, passing over NaN."""
    width = values.shape[1]
    rows = np.empty((2, len(edges) - 1, width), np.int64)
    low, high = np.empty(width), np.empty(width)
    for bucket in range(len(edges) - 1):
        for column in range(width):
            low[column], high[column] = np.inf, -np.inf
            rows[0, bucket, column] = rows[1, bucket, column] = edges[bucket]
        for row in range(edges[bucket], edges[bucket + 1]):
            for column in range(width):
                value = values[row, column]
                if value < low[column]:
                    low[column], rows[0, bucket, column] = value, row
                if value > high[column]:
                    high[column], rows[1, bucket, column] = value, row
    return rows
