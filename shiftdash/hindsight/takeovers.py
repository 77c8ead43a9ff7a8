"""Who leads when experts miss rounds, and when a change of leader is beyond doubt."""

import math

import numpy as np

from shiftdash.arrays import Floats, Ints
from shiftdash.hindsight.matrix import loss_matrix, summarise_rounds
from shiftdash.hindsight.scale import suggest_eta


def with_gaps_filled(losses: Floats) -> Floats:
    """An absent expert does as a middling one would: the round's least plus the usual median gap.

    A path through these losses keeps its leader over a short absence, and drops one who has left.
    """
    each = summarise_rounds(loss_matrix(losses))
    middling = np.where(each.n_present > 0, each.lowest + 0.5 / suggest_eta(losses), np.nan)
    return np.where(np.isnan(losses), middling[:, np.newaxis], losses)


def latest_takeover(experts: Ints, losses: Floats) -> int | None:
    """The round of a path's last switch, if its new leader is ahead by more than noise explains.

    The largest of N standard normal scores is about sqrt(2 ln N). The search that found the switch
    had about n T first rounds and experts to try, and looks again as each round comes.
    """
    switches = np.flatnonzero(np.diff(experts)) + 1
    if len(switches) == 0:
        return None
    start = int(switches[-1])
    leads = np.nan_to_num(losses[:, experts[start - 1]] - losses[:, experts[start]])
    noise = math.sqrt(np.mean(np.diff(leads) ** 2) / 2)  # from steps, so that a switch adds little
    by_chance = noise * math.sqrt(3 * math.log(losses.size) * (len(experts) - start))
    return start if leads[start:].sum() > by_chance else None
