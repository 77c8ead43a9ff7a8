"""Who leads when experts miss rounds, and when a change of leader is beyond doubt."""

import math

import numpy as np

from shiftdash.arrays import Floats, Ints
from shiftdash.hindsight.matrix import loss_matrix, summarise_rounds
from shiftdash.hindsight.scale import suggest_eta

SWITCHES_EXAMINED = 8


def with_gaps_filled(losses: Floats) -> Floats:
    """An absent expert does as a middling one would: the round's least plus the usual median gap.

    A path through these losses keeps its leader over a short absence, and drops one who has left.
    """
    each = summarise_rounds(loss_matrix(losses))
    middling = np.where(each.n_present > 0, each.lowest + 0.5 / suggest_eta(losses), np.nan)
    return np.where(np.isnan(losses), middling[:, np.newaxis], losses)


def latest_takeover(experts: Ints, losses: Floats) -> int | None:
    """The round of a path's last switch whose new leader is ahead by more than noise explains.

    The largest of N standard normal scores is about sqrt(2 ln N), and a search over pairs of
    experts and spans of rounds has up to N = (n T)^2 chances to find a lead.
    """
    starts = np.flatnonzero(np.diff(experts)) + 1
    spells = np.column_stack([starts, np.append(starts[1:], len(experts))[: len(starts)]])
    for start, stop in spells[::-1][:SWITCHES_EXAMINED].tolist():
        leads = np.nan_to_num(losses[:, experts[start - 1]] - losses[:, experts[start]])
        noise = math.sqrt(np.mean(np.diff(leads) ** 2) / 2)  # steps, so that a switch adds little
        by_chance = noise * math.sqrt(4 * math.log(losses.size) * (stop - start))
        if leads[start:stop].sum() > by_chance:
            return int(start)
    return None
