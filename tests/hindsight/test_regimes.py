from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from shiftdash.errors import InputError
from shiftdash.hindsight.paths import best_path, likeliest_path
from shiftdash.hindsight.regimes import regimes, rounds_to_follow
from tests.hindsight.tables import NAN, tables


@given(tables(30))
def test_against_a_loop_over_regimes(losses):
    path = likeliest_path(losses, alpha=0.2, eta=1)
    found = regimes(path, losses)
    weights = np.random.default_rng(0).dirichlet(np.ones(losses.shape[1]), len(losses))
    waits = rounds_to_follow(found, weights)
    runs = [(expert, list(run)) for expert, run in groupby(range(len(losses)), path.experts.item)]
    assert len(found) == len(runs)
    for index, (expert, rounds) in enumerate(runs):
        assert (found.start[index], found.stop[index]) == (rounds[0], rounds[-1] + 1)
        assert found.expert[index] == expert
        leads = pd.DataFrame(losses[rounds] - losses[rounds, expert, None]).drop(columns=expert)
        margins = leads.mean()[leads.count() >= leads.count().max() / 2].dropna()
        assert found.runner_up[index] == (margins.idxmin() if len(margins) else -1)
        assert found.margin[index] == pytest.approx(margins.min(), nan_ok=True)
        wait = next((t - rounds[0] for t in rounds if weights[t].argmax() == expert), NAN)
        np.testing.assert_equal(waits[index], wait)


def test_equal_weights_follow_nobody():
    losses = [[0, 1], [0, 1], [1, 0]]
    found = regimes(best_path(losses, 1), losses)
    waits = rounds_to_follow(found, [[0.5, 0.5], [0.7, 0.3], [0.9, 0.1]])
    np.testing.assert_array_equal(waits, [1, NAN])


def test_arrays_of_another_table_are_refused():
    losses = [[0, 1], [1, 0]]
    path = best_path(losses, 1)
    for other in [[0, 1]], [[0], [1]]:
        with pytest.raises(InputError):
            regimes(path, other)
        with pytest.raises(InputError):
            rounds_to_follow(regimes(path, losses), other)
