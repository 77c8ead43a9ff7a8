import math
from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftdash.errors import InputError
from shiftdash.hindsight.intervals import interval_bound, largest_regret_interval, worst_interval
from tests.hindsight.tables import NAN, played, tables


def every_interval(paid, losses):
    """The regret and the rounds played, by start, stop and expert."""
    rounds = np.flatnonzero(played(losses))
    found = {}
    for first, last in combinations_with_replacement(rounds, 2):
        inside = rounds[(first <= rounds) & (rounds <= last)]
        for expert, regret in enumerate((paid[inside, None] - losses[inside]).sum(axis=0)):
            if not np.isnan(regret):
                found[first, last + 1, expert] = regret, len(inside)
    return found


@given(tables(15).filter(lambda losses: played(losses).any()), st.sampled_from([0.01, 0.4]))
def test_against_every_interval(losses, alpha):
    paid = np.random.default_rng(0).normal(size=len(losses))
    intervals = {
        key: (regret, interval_bound(d, losses.shape[1], alpha, 2))
        for key, (regret, d) in every_interval(paid, losses).items()
    }
    worst = worst_interval(paid, losses, alpha=alpha, eta=2)
    largest = largest_regret_interval(paid, losses, alpha=alpha, eta=2)
    for found in worst, largest:
        expected = intervals[found.start, found.stop, found.expert]
        assert (found.regret, found.bound) == pytest.approx(expected)
    assert worst.regret - worst.bound == pytest.approx(max(r - b for r, b in intervals.values()))
    assert largest.regret == pytest.approx(max(regret for regret, _ in intervals.values()))


def test_interval_bound():
    assert interval_bound(3, 5, 0.5, 2) == pytest.approx(math.log(32) / 2)


@pytest.mark.parametrize("alpha", [0, 0.6])
def test_no_bound_without_a_floor_under_the_weights(alpha):
    worst = worst_interval([1, 1], [[0, 2], [0, 2]], alpha=alpha, eta=1)
    assert (worst.regret, worst.bound) == (2, math.inf)


def test_bad_input():
    with pytest.raises(InputError, match="2 rounds"):
        worst_interval([1], [[0, 2], [0, 2]], alpha=0.1, eta=1)
    with pytest.raises(InputError, match="No expert"):
        worst_interval([0], [[NAN, NAN]], alpha=0.1, eta=1)
