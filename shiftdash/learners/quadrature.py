"""Gauss rules that integrate over alpha, one for each prior."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.priors import BETA_PRIORS

# The relative error in a path's prior is about 2 exp(-2 nodes^2 / rounds).
NODES_PER_ROOT_ROUND = 4


@dataclass(frozen=True)
class Grid:
    """Nodes that are nearly even in their angle, where alpha = sin(angle / 2)^2."""

    angles: Floats
    alphas: Floats
    masses: Floats
    """The prior probability that each node stands for."""


@dataclass(frozen=True)
class Prior:
    beta: tuple[float, float]
    """The prior is Beta(a, b)."""
    rule: Callable[[int], tuple[Floats, Floats]]
    """The angles and masses of so many nodes."""

    def grid(self, horizon: int) -> Grid:
        angles, masses = self.rule(math.ceil(NODES_PER_ROOT_ROUND * math.sqrt(horizon)))
        return Grid(angles, alpha_at(angles), masses)

    def angle_density(self, angles: Floats) -> Floats:
        """The density of the angle, up to a factor. Both priors have a = b."""
        density: Floats = np.sin(angles) ** (2 * self.beta[0] - 1)
        return density


def alpha_at(angles: Floats) -> Floats:
    return np.square(np.sin(angles / 2))


def angle_at(alphas: Floats) -> Floats:
    return 2 * np.arcsin(np.sqrt(alphas))


def _chebyshev(size: int) -> tuple[Floats, Floats]:
    return (np.arange(size) + 0.5) * np.pi / size, np.full(size, 1 / size)


def _legendre(size: int) -> tuple[Floats, Floats]:
    """Newton's method from the roots' asymptotic places.

    SciPy's `roots_legendre` is slower, and its end weights are off by 6e-7 at 4,500 nodes.
    """
    from scipy.special import eval_legendre

    def slope(angles: Floats) -> tuple[Floats, Floats]:
        x = np.cos(angles)
        value = eval_legendre(size, x)
        return value, size * (x * value - eval_legendre(size - 1, x)) / np.sqrt((1 - x) * (1 + x))

    half = (np.arange((size + 1) // 2) + 0.75) * np.pi / (size + 0.5)
    half += 1 / (8 * (size + 0.5) ** 2 * np.tan(half))
    for _ in range(2):
        half -= np.divide(*slope(half))
    masses = slope(half)[1] ** -2
    mirrored = slice(size // 2 - 1, None, -1)
    return np.append(half, np.pi - half[mirrored]), np.append(masses, masses[mirrored])


PRIORS = {
    "jeffreys": Prior(BETA_PRIORS["jeffreys"], _chebyshev),
    "uniform": Prior(BETA_PRIORS["uniform"], _legendre),
}
