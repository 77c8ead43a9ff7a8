"""The least loss within a budget of switches, and the path that has it."""

from dataclasses import dataclass

import numpy as np

from shiftdash.arrays import Floats, Ints
from shiftdash.compiled import kernel
from shiftdash.hindsight.viterbi import ANYONE, viterbi

ROUNDING = 1e-13  # totals that differ by less than this fraction are tied
TRIM_EVERY = 8  # rounds


def count_switches(experts: Ints) -> int:
    return int(np.count_nonzero(experts[1:] != experts[:-1]))


@dataclass(frozen=True, eq=False)
class BudgetSearch:
    """Dynamic programming over experts and switch counts.

    Totals are of each loss's excess over its round's lowest, so a large offset costs no precision.
    If the wanted path is known to be within `slack` of the cheapest one at `penalty` a switch, the
    counts that it cannot pass through are dropped on the way. That is exact.
    """

    losses: Floats
    lowest: Floats
    penalty: float = 0.0
    slack: float = np.inf

    def totals(self, rounds: Ints, budget: int, before: int = ANYONE) -> Floats:
        """(n, budget + 1): the least total by last expert and count; inf if none, or dropped."""
        totals = np.full((self.losses.shape[1], budget + 1), np.inf)
        totals[slice(None) if before == ANYONE else before, 0] = 0.0
        entry, least = np.full(budget + 2, np.inf), np.full(budget + 1, np.inf)
        entry[1] = 0.0
        # Swapping a path's beginning for a cheaper one may take one more switch.
        reach = self.slack + 1.01 * self.penalty
        _advance(self.losses, self.lowest, rounds, totals, entry, least, self.penalty, reach)
        return totals

    def path(self, rounds: Ints, budget: int) -> Ints:
        """An expert for each of `rounds`. Halves the rounds as Hirschberg does, to save memory."""
        experts = np.empty_like(rounds)
        pieces = [(0, len(rounds), budget, ANYONE, ANYONE)]
        while pieces:
            start, stop, budget, before, after = pieces.pop()
            middle = (start + stop) // 2
            expert, early, late = self._split(rounds[start:stop], budget, before, after)
            experts[middle] = expert
            for half in (
                (start, middle, early, before, expert),
                (middle + 1, stop, late, expert, after),
            ):
                if not self._settle(rounds, experts, *half):
                    pieces.append(half)
        return experts

    def _settle(
        self, rounds: Ints, experts: Ints, start: int, stop: int, budget: int, *neighbours: int
    ) -> bool:
        """Fill in a piece quickly: the penalised path is the best one for its own count."""
        if start == stop or budget == 0:
            experts[start:stop] = max(neighbours)
            return True
        piece = viterbi(self.losses, rounds[start:stop], self.penalty, *neighbours)
        experts[start:stop] = piece
        joins = sum(
            neighbour not in (ANYONE, end)
            for neighbour, end in zip(neighbours, (piece[0], piece[-1]), strict=True)
        )
        return count_switches(piece) + joins == budget

    def _split(self, rounds: Ints, budget: int, before: int, after: int) -> tuple[int, int, int]:
        """The best path's expert in the middle round, and its switches before and after."""
        middle = len(rounds) // 2
        early_counts, early = _reached(self.totals(rounds[: middle + 1], budget, before))
        late_counts, late = _reached(self.totals(rounds[middle:][::-1].copy(), budget, after))
        counted_twice = np.nan_to_num(self.losses[rounds[middle]] - self.lowest[rounds[middle]])

        # Pair each early count with the best late one that the budget still allows.
        late = np.minimum.accumulate(late, axis=1)
        allowed = np.searchsorted(late_counts, budget - early_counts, side="right") - 1
        early = early - counted_twice[:, None]
        totals = np.where(allowed >= 0, early + late[:, allowed], np.inf)
        tied = totals.min() * (1 + ROUNDING)

        def fewest_switches(expert: int) -> tuple[int, int, int]:
            columns = np.flatnonzero(totals[expert] <= tied)
            enough = np.searchsorted(-late[expert], early[expert, columns] - tied)
            firsts, seconds = (
                early_counts[columns],
                late_counts[np.minimum(enough, allowed[columns])],
            )
            pick = (firsts + seconds).argmin()
            return expert, int(firsts[pick]), int(seconds[pick])

        candidates = map(fewest_switches, np.flatnonzero(totals.min(axis=1) <= tied).tolist())
        return min(candidates, key=lambda split: split[1] + split[2])


def _reached(totals: Floats) -> tuple[Ints, Floats]:
    counts = np.flatnonzero(totals.min(axis=0) < np.inf)
    return counts, totals[:, counts]


@kernel
def _advance(
    losses: Floats,
    lowest: Floats,
    rounds: Ints,
    totals: Floats,  # [expert, count], so that the inner loop vectorises
    entry: Floats,  # by count: the least total with one switch fewer
    least: Floats,  # scratch, all inf between rounds
    penalty: float,
    reach: float,
) -> None:
    n, width = totals.shape
    low, high = 0, 1  # the counts in play
    for step in range(len(rounds)):
        t = rounds[step]
        high = min(high + 1, width)
        for i in range(n):
            excess = losses[t, i] - lowest[t]
            excess = excess if excess < np.inf else np.inf  # absent
            for count in range(np.uint64(low), np.uint64(high)):  # unsigned: no wraparound check
                stay, move = totals[i, count], entry[count]
                total = (move if move < stay else stay) + excess
                totals[i, count] = total
                least[count] = total if total < least[count] else least[count]
        for count in range(np.uint64(low), np.uint64(high)):
            entry[count + np.uint64(1)], least[count] = least[count], np.inf

        if step % TRIM_EVERY == 0:
            limit = np.inf
            for k in range(low, high):
                limit = min(limit, entry[k + 1] + penalty * k + reach)
            for k in range(low, high):
                if entry[k + 1] + penalty * k > limit:
                    entry[k + 1] = np.inf
                    for i in range(n):
                        totals[i, k] = np.inf
            while reach < np.inf and low < high - 1 and entry[low + 1] == np.inf:
                low += 1
            while high - 1 > low and entry[high] == np.inf:
                high -= 1
