"""Small generated tables, and slow obvious twins of the path searches."""

from itertools import pairwise, product

import numpy as np
from hypothesis import strategies as st

NAN = np.nan


def random_table(seed, rounds, n, absent=0.0, levels=None):
    """With `levels`, losses are small whole numbers, so ties are common and sums are exact."""
    rng = np.random.default_rng(seed)
    shape = (rounds, n)
    losses = rng.integers(-1, levels - 1, shape).astype(float) if levels else rng.normal(size=shape)
    losses[rng.random(shape) < absent] = NAN
    return losses


def tables(max_rounds, max_experts=4, absent=(0.0, 0.1, 0.5)):
    return st.builds(
        random_table,
        st.integers(0, 10**6),
        st.sampled_from(range(max_rounds, 0, -1)),
        st.integers(2, max_experts),
        st.sampled_from(absent),
        st.sampled_from([None, 2, 5]),
    )


def played(losses):
    return ~np.isnan(losses).all(axis=1)


def every_path(losses):
    """The loss and the switches of each path through present experts."""
    rows = losses[played(losses)]
    for experts in product(*(np.flatnonzero(~np.isnan(row)) for row in rows)):
        loss = sum(row[expert] for row, expert in zip(rows, experts, strict=True))
        yield loss, sum(a != b for a, b in pairwise(experts))


def plain_best_losses(losses, most):
    totals = np.zeros((most + 1, losses.shape[1]))
    for row in losses[played(losses)]:
        totals[1:] = np.minimum(totals[1:], totals[:-1].min(axis=1, keepdims=True))
        totals += np.where(np.isnan(row), np.inf, row)
    return totals.min(axis=1)
