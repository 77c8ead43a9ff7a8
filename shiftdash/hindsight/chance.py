"""Is the switching real? A permutation test of the best path's gain over not switching.

Even pure noise has a best path that gains something. The test asks whether rounds in their true
order gain more than the same rounds shuffled.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Bools, Floats, Ints
from shiftdash.hindsight.budget import count_switches
from shiftdash.hindsight.matrix import loss_matrix, losses_along
from shiftdash.hindsight.scale import suggest_eta
from shiftdash.hindsight.viterbi import viterbi

LEVEL = 0.05
# A penalty learned from the true order would favour that order. So it only picks one of these,
# in units that no shuffle changes, and the p-value is multiplied by their number (Bonferroni).
PENALTIES = np.array([1.0, 3.0, 9.0])
FEWEST_SHUFFLES, MOST_SHUFFLES = 119, 999
WORK = 1.5e8  # cells searched in all
ROUND_OVERHEAD = 10  # shuffling a round costs about as much as searching this many cells
FILL_SWEEPS = 5


@dataclass(frozen=True, eq=False)
class ShuffleTest:
    gain: float  # the best single expert's total, less the best path's with its penalties
    shuffled_gains: Floats
    p_value: float
    penalty: float  # the one used, for each switch
    rounds_used: int  # fewer than all if some have a set of experts that no other round has
    experts_used: int  # fewer than all if their absences would leave too little to shuffle
    block: int  # rounds summed into one row before shuffling; 1 unless the table is large

    @property
    def real(self) -> bool:
        return self.p_value <= LEVEL

    @property
    def testable(self) -> bool:
        """False if absences or a short table left nothing to shuffle, so `real` says nothing."""
        return len(self.shuffled_gains) > 0


def shuffle_test(losses: ArrayLike, *, penalty: float, seed: int = 0) -> ShuffleTest:
    """Test against the hypothesis that the order of the rounds does not matter.

    A round trades places only with rounds that have the same experts present, so absences stay
    where they are and cannot pass for switching. `penalty` may be learned from these losses.
    """
    matrix = loss_matrix(losses)
    work = len(matrix) * (matrix.shape[1] + ROUND_OVERHEAD)
    block = int(np.ceil(work * FEWEST_SHUFFLES / WORK))
    experts, groups = _comparable(~np.isnan(matrix), 2 * block)
    rows, groups = _block_sums(matrix, experts, groups, block)
    if len(rows) == 0:
        return ShuffleTest(0.0, np.empty(0), 1.0, penalty, 0, 0, block)

    # Scaled to the sums, whose noise grows as the square root of the block.
    unit = 1 / suggest_eta(rows)
    steps = np.sqrt(PENALTIES[1:] * PENALTIES[:-1])
    penalty = float(unit * PENALTIES[np.searchsorted(steps, penalty * block**0.5 / unit)])
    rows = _completed(rows)
    staying = float(rows.sum(axis=0).min())
    rounding = 1e-9 * unit

    def gain(order: Ints) -> float:
        path = viterbi(rows, order, penalty)
        switches = count_switches(path)
        moving = float(losses_along(rows, order, path).sum()) + penalty * switches
        return max(staying - moving, 0.0) if switches else 0.0

    rng = np.random.default_rng(seed)
    places = np.argsort(groups, kind="stable")

    def shuffled() -> Ints:
        order = np.empty_like(places)
        order[places] = np.argsort(groups + rng.random(len(groups)) / 2)
        return order

    affordable = WORK / (len(rows) * (len(experts) + ROUND_OVERHEAD))
    shuffles = int(np.clip(affordable, FEWEST_SHUFFLES, MOST_SHUFFLES))
    observed = gain(np.arange(len(rows)))
    gains = np.array([gain(shuffled()) for _ in range(shuffles)])
    as_large = 1 + int(np.count_nonzero(gains >= observed - rounding))
    p_value = min(len(PENALTIES) * as_large / (1 + shuffles), 1.0)
    return ShuffleTest(observed, gains, p_value, penalty, len(rows) * block, len(experts), block)


def _comparable(present: Bools, smallest_group: int) -> tuple[Ints, Ints]:
    """The experts to test, and a label for each round that says which of them are present.

    Experts join from the most present down, unless that leaves most rounds in groups too small.
    """
    attendance = np.einsum("ti->i", present, dtype=np.int64)
    groups = np.zeros(len(present), np.int64)
    experts = []
    for expert in np.argsort(-attendance, kind="stable")[: np.count_nonzero(attendance)]:
        if attendance[expert] < len(present):
            finer = 2 * groups + present[:, expert]
            sizes = np.bincount(finer)
            if 2 * sizes[sizes >= 2 * smallest_group].sum() < len(present):
                continue
            groups = (np.cumsum(sizes > 0) - 1)[finer]
        experts.append(expert)
    return np.sort(np.array(experts, np.int64)), groups


def _block_sums(losses: Floats, experts: Ints, groups: Ints, block: int) -> tuple[Floats, Ints]:
    """Sums of `block` successive rounds of one group, in time order, and the group of each.

    Left out are a group's last odd rounds, groups with one sum, and those with under two experts.
    """
    sizes = np.bincount(groups)
    kept = np.where(sizes >= 2 * block, sizes - sizes % block, 0)
    by_group = np.argsort(groups, kind="stable")
    ends = np.repeat(np.cumsum(sizes) - sizes + kept, sizes)
    members = by_group[np.arange(len(groups)) < ends].reshape(-1, block)
    members = members[np.argsort(members[:, block // 2])]
    sums = np.zeros((len(members), len(experts)))
    for rounds in members.T:
        sums += losses.take(rounds, axis=0).take(experts, axis=1)
    contested = np.count_nonzero(~np.isnan(sums), axis=1) > 1
    return sums[contested], groups[members[contested, 0]]


def _completed(rows: Floats) -> Floats:
    """Losses relative to their round, with an absent expert at its usual level.

    No switch is then forced, so all the gain comes from changes in who is better.
    """
    present = ~np.isnan(rows)
    attendance = np.maximum(present.sum(axis=0), 1)
    usual = np.zeros(rows.shape[1])
    for _ in range(FILL_SWEEPS):
        relative = rows - np.nanmean(rows - usual, axis=1, keepdims=True)
        usual = np.nansum(relative, axis=0) / attendance
    # An expert who is never in these rounds must not be worth switching to.
    return loss_matrix(np.where(present, relative, usual)[:, present.any(axis=0)])
