"""Let blocks of nodes sleep while a bound proves that they cannot matter.

Sentinels always run, and a block is the nodes between two of them. After t rounds, log evidence
is (t - 1) ln(1 - alpha) plus a convex function of logit(alpha). So in a block it is at most the
greater sentinel's plus t times the block's bulge: the most that ln(1 - alpha) exceeds its chord.
"""

import math

import numpy as np

from shiftdash.arrays import Bools, Floats, Ints
from shiftdash.learners.bank import Bank
from shiftdash.learners.quadrature import Grid

# In nats under the whole learner's evidence. The sleepers' posterior mass never passes
# exp(-PROVED_MARGIN), which is 1e-20. The wider margins keep blocks from waking too often.
PROVED_MARGIN = 46.0
WAKING_MARGIN = 56.0
SLEEPING_MARGIN = 70.0


class SleepingBank:
    """A whole grid, of which only `awake` is up to date.

    Its threats are set so that the proof holds, up to round `next_review`, while the sum of
    TOTAL * THREAT is at most 1. Whoever advances `awake` calls `review` when either runs out.
    """

    def __init__(self, n_experts: int, grid: Grid, history: Floats) -> None:
        size = len(grid.alphas)
        self.grid = grid
        self._sentinels = np.append(np.arange(0, size - 1, block_size(size)), size - 1)
        self._block_of = np.searchsorted(self._sentinels[1:], np.arange(size))
        self._bulges = _bulges(grid.alphas, self._sentinels)
        self._is_asleep = np.ones(len(self._bulges), np.bool_)
        self._slept_at = np.zeros(len(self._bulges), np.int64)
        self._all = Bank.start(n_experts, grid.alphas, grid.masses)
        self._is_sentinel = np.zeros(size, np.bool_)
        self._is_sentinel[self._sentinels] = True
        self.awake = self._all.take(self._sentinels)
        self.awake.replay(history)
        self.next_review = len(history)
        self.review(history)

    def review(self, history: Floats) -> bool:
        """Wake and put to sleep, given the ratios of every round so far. True if any woke."""
        now = len(history)
        self.next_review = now + max(32, now // 16)
        slack = self.next_review * self._bulges
        ends = self.awake.log_evidence()[self._is_sentinel[self.awake.nodes]]
        bounds = np.maximum(ends[:-1], ends[1:]) + slack
        waking = self._is_asleep & (bounds > -WAKING_MARGIN)
        dozing = ~self._is_asleep & (bounds < -SLEEPING_MARGIN)
        if waking.any() or dozing.any():
            self._all.put(self.awake)
            self._catch_up(waking, history)
            self._slept_at[dozing] = now
            self._is_asleep ^= waking | dozing
            self.awake = self._all.take(
                np.flatnonzero(self._is_sentinel | ~self._is_asleep[self._block_of])
            )

        guarded = np.r_[-np.inf, np.where(self._is_asleep, slack + PROVED_MARGIN, -np.inf), -np.inf]
        log_threats = np.full(len(self.awake.nodes), -np.inf)
        log_threats[self._is_sentinel[self.awake.nodes]] = np.maximum(guarded[:-1], guarded[1:])
        self.awake.set_threats(log_threats)
        return bool(waking.any())

    def _catch_up(self, waking: Bools, history: Floats) -> None:
        for since in set(self._slept_at[waking].tolist()):
            blocks = waking & (self._slept_at == since)
            part = self._all.take(np.flatnonzero(blocks[self._block_of] & ~self._is_sentinel))
            part.replay(history[since:])
            self._all.put(part)


def block_size(n_nodes: int) -> int:
    """Longer blocks need fewer sentinels, but have looser bounds."""
    return math.isqrt(n_nodes)


def _bulges(alphas: Floats, sentinels: Ints) -> Floats:
    log_stay = np.log1p(-alphas)
    logits = np.log(alphas) - log_stay
    chords = np.interp(logits, logits[sentinels], log_stay[sentinels])
    return np.maximum.reduceat(log_stay - chords, sentinels[:-1])
