import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftdash.errors import CellError, InputError
from shiftdash.hindsight import budget, matrix, viterbi
from shiftdash.hindsight.paths import best_losses, best_path, likeliest_path, switch_penalty
from tests.hindsight.tables import NAN, every_path, plain_best_losses, played, random_table, tables

ROWS = [[0, 1, 2], [0, 2, 1], [0.5, 1, 2], [2, 0, 1], [2, 0.5, 3], [1, 0, 2], [3, 2, 0], [2, 1, 0]]


def assert_consistent(path, losses):
    own = losses[np.arange(len(losses)), path.experts]
    np.testing.assert_array_equal(path.losses, np.where(played(losses), own, 0))
    assert path.loss == pytest.approx(path.losses.sum())
    moves = np.diff(path.experts) != 0
    assert path.switches == moves.sum()
    assert not moves[~played(losses)[1:]].any()


def assert_best_for_every_budget(losses, expected):
    for switches, loss in enumerate(expected):
        if loss == math.inf:
            with pytest.raises(InputError, match=f"at least {np.isinf(expected).sum()}"):
                best_path(losses, switches)
            continue
        path = best_path(losses, switches)
        assert_consistent(path, losses)
        assert path.loss == pytest.approx(loss)
        assert path.switches == np.argmax(expected <= loss + 1e-9)


@pytest.mark.parametrize("absences", [[], [(0, 2), (1, 2), (2, 2), (5, 0)]])
def test_known_totals(absences):
    losses = np.array(ROWS)
    for cell in absences:
        losses[cell] = NAN
    assert best_losses(losses, 3).tolist() == [7.5, 4, 1, 1]
    assert best_path(losses, 3).experts.tolist() == [0, 0, 0, 1, 1, 1, 2, 2]


@given(tables(6, max_experts=3))
def test_against_every_path(losses):
    paths = list(every_path(losses))
    expected = np.array(
        [min((loss for loss, k in paths if k <= most), default=math.inf) for most in range(8)]
    )
    np.testing.assert_allclose(best_losses(losses, 7), expected, atol=1e-12)
    assert_best_for_every_budget(losses, expected)


@given(tables(70))
def test_against_the_plain_recursion(losses):
    expected = plain_best_losses(losses, len(losses))
    np.testing.assert_allclose(best_losses(losses, len(losses)), expected, atol=1e-9)
    assert_best_for_every_budget(losses, expected)


@pytest.mark.parametrize("levels", [None, 2, 5])
@pytest.mark.parametrize("absent", [0, 0.05])
@pytest.mark.parametrize("n", [2, 5])
def test_dropping_counts_on_a_long_table_loses_nothing(n, absent, levels):
    losses = random_table(0, 2000, n, absent, levels)
    losses[:700] *= 3  # switches are worth more here, so they are not spread evenly
    expected = plain_best_losses(losses, 500)
    for switches in range(np.isinf(expected).sum(), 500, 23):
        path = best_path(losses, switches)
        assert path.loss == pytest.approx(expected[switches])
        assert path.switches == np.argmax(expected <= path.loss + 1e-9)


def test_a_count_that_no_penalty_gives():
    losses = [[0, 4], [0, 4], [5, 0], [0, 4]]
    assert best_losses(losses, 2).tolist() == [5, 4, 0]
    assert best_path(losses, 1).experts.tolist() == [0, 0, 1, 1]


def test_rounding_buys_no_switch():
    assert best_path([[0, 9], [0.1, 0], [0.2, 0], [0, 0.3]], 1).switches == 0


@pytest.mark.parametrize(("unit", "offset"), [(1e-12, 0), (1e12, 0), (1, -1e9)])
def test_unit_and_offset_change_nothing(unit, offset):
    losses = random_table(1, 300, 3)
    for switches in range(12):
        moved = best_path(losses * unit + offset, switches)
        np.testing.assert_array_equal(moved.experts, best_path(losses, switches).experts)


def test_empty_rounds_keep_the_expert():
    nobody = [NAN, NAN]
    path = best_path([nobody, [1, 0], nobody, [0, 1], nobody], 10**30)
    assert path.experts.tolist() == [1, 1, 1, 0, 0]
    assert best_path([nobody], 0).loss == 0
    assert best_losses([nobody], 1).tolist() == [0, 0]


@given(tables(6, max_experts=3), st.sampled_from([1e-9, 0.05, 0.4, 0.9, 1]), st.floats(0.1, 10))
def test_likeliest_path_is_the_cheapest_with_its_penalty(losses, alpha, eta):
    penalty = switch_penalty(losses.shape[1], alpha, eta)
    path = likeliest_path(losses, alpha=alpha, eta=eta)
    assert_consistent(path, losses)
    cheapest = min(loss + penalty * switches for loss, switches in every_path(losses))
    assert path.loss + penalty * path.switches == pytest.approx(cheapest)


@given(tables(6, max_experts=3))
def test_hedge_switches_only_when_it_must(losses):
    path = likeliest_path(losses, alpha=0, eta=1)
    switches, loss = min((switches, loss) for loss, switches in every_path(losses))
    assert (path.switches, path.loss) == (switches, pytest.approx(loss))


def test_switch_penalty():
    assert switch_penalty(5, 0.2, 2) == pytest.approx(math.log(16) / 2)
    assert switch_penalty(2, 0.7, 1) == 0
    with pytest.raises(InputError, match="eta"):
        switch_penalty(2, 0.1, 0)


def test_any_container_compiles_once():
    frozen = np.array(ROWS)
    frozen.flags.writeable = False
    strided = np.repeat(ROWS, 2, axis=0)[::2]
    for losses in ROWS, pd.DataFrame(ROWS), frozen, np.asfortranarray(ROWS), strided:
        assert best_path(losses, np.int32(1)).loss == 4
        assert best_losses(losses, 1).tolist() == [7.5, 4]
    for compiled in viterbi._viterbi, budget._advance, matrix._summarise:
        assert len(compiled.signatures) == 1


@pytest.mark.parametrize("search", [best_path, best_losses])
def test_bad_input(search):
    for losses in [], [[]], [1, 2], [[1, 2], [3]], [["a", "b"]], np.zeros((2, 2, 2)):
        with pytest.raises(InputError):
            search(losses, 1)
    for switches in -1, 1.5, None:
        with pytest.raises(InputError, match="whole number"):
            search(ROWS, switches)
    with pytest.raises(CellError, match="Round 2, expert 1"):
        search([[0, 1], [-math.inf, 0]], 1)
