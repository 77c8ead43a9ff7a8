"""Alpha's posterior as a smooth curve, from its masses at the nodes."""

from collections.abc import Iterable, Sequence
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
    """The posterior after one round or several near ones, at the nodes that were awake."""

    grid: Grid
    nodes: Ints
    masses: NDArray[np.float32]
    """[round, node]"""


class _Curves(NamedTuple):
    """Distributions of the angle (see `Grid`), a row for each round, at evenly spaced points."""

    angles: Floats
    density: Floats
    cumulative: Floats

    def quantile(self, q: float) -> Floats:
        rows = np.arange(len(self.cumulative))
        above = np.maximum((self.cumulative >= q).argmax(axis=1), 1)
        low, high = self.cumulative[rows, above - 1], self.cumulative[rows, above]
        back = (high - q) / np.maximum(high - low, np.finfo(float).tiny)
        return np.asarray(self.angles[above] - back * (self.angles[1] - self.angles[0]))


class AlphaPosteriors:
    """Alpha's posterior after each of `rounds`, which are counted from 0."""

    def __init__(self, rounds: Ints, snapshots: Sequence[Snapshot], prior: Prior) -> None:
        self.rounds = rounds
        self.mean = _joined(map(_means, snapshots))
        self._curves = [_curves(snapshot, prior) for snapshot in snapshots]

    def quantile(self, q: float) -> Floats:
        """(R,): the alpha under which the posterior has mass `q`."""
        if not 0 <= q <= 1:
            raise InputError(f"A quantile must be from 0 to 1, not {q}.")
        return alpha_at(_joined(curves.quantile(q) for curves in self._curves))

    def density(self, alphas: ArrayLike) -> Floats:
        """(R, len(alphas)): the density per unit of ln(alpha), taken as 0 outside (0, 1)."""
        values = np.atleast_1d(np.asarray(alphas, np.float64))
        values = np.where((values > 0) & (values < 1), values, 0.0)
        angles = angle_at(values)
        per_angle = [
            np.interp(angles, curves.angles, density, left=0, right=0)
            for curves in self._curves
            for density in curves.density
        ]
        per_log: Floats = np.reshape(per_angle, (-1, len(values))) * np.sqrt(values / (1 - values))
        return per_log


def _joined(parts: Iterable[Floats]) -> Floats:
    return np.concatenate([np.empty(0), *parts])


def _means(snapshot: Snapshot) -> Floats:
    masses = snapshot.masses.astype(np.float64)
    return np.asarray((masses * snapshot.grid.alphas[snapshot.nodes]).sum(1) / masses.sum(1))


def _curves(snapshot: Snapshot, prior: Prior) -> _Curves:
    grid, nodes, masses = snapshot
    # From the node before the first that matters to the node after the last, or an end.
    first, last = nodes[masses.max(axis=0) > NEGLIGIBLE_MASS][[0, -1]].tolist()
    low = grid.angles[first - 1] if first > 0 else 0.0
    high = grid.angles[last + 1] if last + 1 < len(grid.angles) else np.pi
    steps = max(CURVE_POINTS, last - first)
    angles = np.minimum(low + (high - low) / steps * np.arange(steps + 1), np.pi)

    near = slice(max(first - STENCIL, 0), last + STENCIL + 1)
    used = slice(*np.searchsorted(nodes, [near.start, near.stop]))
    basis = np.zeros((len(grid.alphas[near]), len(angles)))
    _fill_lagrange_basis(grid.alphas[near], alpha_at(angles), basis)
    evidence = masses[:, used] / grid.masses[nodes[used]]
    # Not `@`: for products this small, BLAS spends longer waking its threads than multiplying.
    density = np.maximum(np.einsum("rn,np->rp", evidence, basis[nodes[used] - near.start]), 0.0)
    density *= prior.angle_density(angles)
    cumulative = density.cumsum(axis=1) - (density + density[:, :1]) / 2
    total = cumulative[:, -1:]
    return _Curves(angles, density * (steps / (high - low) / total), cumulative / total)


@kernel
def _fill_lagrange_basis(nodes: Floats, points: Floats, basis: Floats) -> None:
    """[node, point]: what each of the nodes nearest an ascending point adds to the value there."""
    first = 0
    for p in range(len(points)):
        while first + STENCIL < len(nodes) and nodes[first + STENCIL // 2] < points[p]:
            first += 1
        for j in range(STENCIL):
            above = below = 1.0
            for other in range(STENCIL):
                if other != j:
                    above *= points[p] - nodes[first + other]
                    below *= nodes[first + j] - nodes[first + other]
            basis[first + j, p] = above / below
