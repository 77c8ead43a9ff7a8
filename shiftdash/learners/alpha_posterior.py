"""Alpha's posterior as a smooth curve, from its masses at the nodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shiftdash.arrays import Floats, Ints
from shiftdash.compiled import kernel
from shiftdash.errors import InputError
from shiftdash.learners.quadrature import Grid, Prior, alpha_at, angle_at

# Evidence is a polynomial in alpha, so the one through this many nearby nodes is close to it.
STENCIL = 10
CURVE_POINTS = 256
NEGLIGIBLE_MASS = 1e-10


class Snapshot(NamedTuple):
    """The posterior at the nodes that were awake."""

    grid: Grid
    nodes: Ints
    masses: NDArray[np.float32]


class _Curve(NamedTuple):
    """A distribution of the angle (see `Grid`), at ascending points."""

    angles: Floats
    density: Floats
    cumulative: Floats


class AlphaPosteriors:
    """Alpha's posterior after each of `rounds`, which are counted from 0."""

    def __init__(self, rounds: Ints, snapshots: Sequence[Snapshot], prior: Prior) -> None:
        self.rounds = rounds
        self.mean: Floats = np.array([_mean(snapshot) for snapshot in snapshots])
        self._curves = [_curve(snapshot, prior) for snapshot in snapshots]

    def quantile(self, q: float) -> Floats:
        """(R,): the alpha under which the posterior has mass `q`."""
        if not 0 <= q <= 1:
            raise InputError(f"A quantile must be from 0 to 1, not {q}.")
        return alpha_at(np.array([np.interp(q, c.cumulative, c.angles) for c in self._curves]))

    def density(self, alphas: ArrayLike) -> Floats:
        """(R, len(alphas)): the density per unit of ln(alpha), taken as 0 outside (0, 1)."""
        values = np.atleast_1d(np.asarray(alphas, np.float64))
        values = np.where((values > 0) & (values < 1), values, 0.0)
        angles = angle_at(values)
        per_angle = np.empty((len(self.rounds), len(values)))
        for row, curve in zip(per_angle, self._curves, strict=True):
            row[:] = np.interp(angles, curve.angles, curve.density, left=0, right=0)
        per_log: Floats = per_angle * np.sqrt(values / (1 - values))
        return per_log


def _mean(snapshot: Snapshot) -> float:
    masses = snapshot.masses.astype(np.float64)
    return float(masses @ snapshot.grid.alphas[snapshot.nodes] / masses.sum())


def _curve(snapshot: Snapshot, prior: Prior) -> _Curve:
    grid, nodes, masses = snapshot
    evidence = np.zeros(len(grid.alphas))
    evidence[nodes] = masses
    evidence /= grid.masses

    # From the node before the first that matters to the node after the last, or an end.
    first, last = nodes[masses > NEGLIGIBLE_MASS][[0, -1]].tolist()
    low = grid.angles[first - 1] if first > 0 else 0.0
    high = grid.angles[last + 1] if last + 1 < len(grid.angles) else np.pi
    steps = max(CURVE_POINTS, last - first)
    angles = low + (high - low) / steps * np.arange(steps + 1)
    np.minimum(angles, np.pi, out=angles)

    density = np.empty(len(angles))
    _interpolate(grid.alphas, evidence, alpha_at(angles), density)
    density *= prior.angle_density(angles)
    cumulative = density.cumsum() - (density + density[0]) / 2
    return _Curve(
        angles, density * (steps / (high - low) / cumulative[-1]), cumulative / cumulative[-1]
    )


@kernel
def _interpolate(nodes: Floats, values: Floats, points: Floats, results: Floats) -> None:
    """Lagrange's polynomial through the nodes nearest each ascending point, kept from below 0."""
    first = 0
    for p in range(len(points)):
        while first + STENCIL < len(nodes) and nodes[first + STENCIL // 2] < points[p]:
            first += 1
        result = 0.0
        for j in range(STENCIL):
            above, below = values[first + j], 1.0
            for other in range(STENCIL):
                if other != j:
                    above *= points[p] - nodes[first + other]
                    below *= nodes[first + j] - nodes[first + other]
            result += above / below
        results[p] = result if result > 0 else 0.0
