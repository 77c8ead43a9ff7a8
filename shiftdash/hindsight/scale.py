"""A learning rate in the losses' own unit."""

import sys

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Floats
from shiftdash.hindsight.matrix import loss_matrix, row_blocks


def suggest_eta(losses: ArrayLike) -> float:
    """0.5 over the mean gap between a round's median loss and its lowest.

    The median ignores a hopeless expert. Where that gap is always 0, the gap to the highest loss
    stands in for it, and where the experts never differ, the size of the losses.

    >>> suggest_eta([[0, 2, 900], [3, 1, 900]])
    0.25
    """
    matrix = loss_matrix(losses)
    contested, *scales = sum(map(_scale_sums, row_blocks(matrix)), np.zeros(4)).tolist()
    scale = next((total / max(contested, 1) for total in scales if total > 0), 0.5)
    return float(np.clip(0.5 / scale, sys.float_info.min, sys.float_info.max))


def _scale_sums(block: Floats) -> Floats:
    """The number of rounds with two experts or more, and the sum of each scale."""
    ranked = np.sort(block, axis=1).ravel()  # absent experts come last in each round
    present = np.einsum("ti->t", ~np.isnan(block), dtype=np.int64)
    first = (np.arange(len(block)) * block.shape[1])[present > 0]
    present = present[present > 0]
    lowest = ranked[first]
    below, above, highest = (
        (ranked[first + rank] - lowest).sum()
        for rank in ((present - 1) // 2, present // 2, present - 1)
    )
    return np.array([(present > 1).sum(), (below + above) / 2, highest, np.abs(lowest).sum()])
