import numpy as np
import pandas as pd
from hypothesis import given

from shiftdash.hindsight import matrix
from shiftdash.hindsight.experts import average_losses, best_expert
from tests.hindsight.tables import NAN, random_table, tables


@given(tables(30, absent=[0]))
def test_lowest_total_on_a_complete_table(losses):
    assert best_expert(losses) == losses.sum(axis=0).argmin()
    assert best_expert(np.vstack([losses, losses[0] * NAN])) == best_expert(losses)


@given(tables(30, max_experts=6))
def test_against_comparing_every_pair(losses):
    attendance = (~np.isnan(losses)).sum(axis=0)
    contenders = [i for i, rounds in enumerate(attendance) if rounds >= attendance.max() / 2]

    def rank(i):
        return max(np.nansum(losses[:, i] - losses[:, j]) for j in contenders), -attendance[i]

    assert best_expert(losses) == min(contenders, key=rank)


def test_a_few_lucky_rounds_do_not_win():
    losses = np.tile([2.0, 1.0, NAN], (100, 1))
    losses[:5, 2] = -1000
    assert best_expert(losses) == 1


def test_missing_the_hard_rounds_does_not_win():
    assert best_expert([[2, 1], [2, 1], [NAN, 100]]) == 1


def test_missing_a_round_does_not_lose():
    assert best_expert([[1.1, 1, 1000]] * 9 + [[1.1, NAN, 1000]]) == 1


def test_blocks_change_nothing(monkeypatch):
    losses = random_table(0, 200, 9, absent=0.3)
    whole = best_expert(losses)
    monkeypatch.setattr(matrix, "BLOCK_CELLS", 50)
    assert best_expert(losses) == whole


@given(tables(30))
def test_average_losses(losses):
    expected = pd.DataFrame(losses).mean(axis=1).fillna(0)
    np.testing.assert_allclose(average_losses(losses), expected, atol=1e-12)
