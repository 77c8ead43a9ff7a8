"""What a weight vector pays in a round, and the loss update that follows.

Standing weights cover every expert. The weights used are renormalised over those present.
"""

import math

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.compiled import kernel
from shiftdash.learners.checks import read_only

# Under this eta * range the mix loss is the weighted loss, and its logarithm is rounding noise.
LEAST_SPREAD = 3e-8
# exp is exactly 0 below this, and slow to say so.
UNDERFLOW = -746.0
# Keeps log weights finite where eta * loss overflows.
GREATEST_PENALTY = 1e290


@kernel
def score(
    standing: Floats, losses: Floats, eta: float, used: Floats, ratios: Floats
) -> tuple[float, float]:
    """Return one round's weighted and mix loss, and fill `used` and `ratios`.

    The loss update multiplies a weight by its ratio, exp(eta * (mix loss - its loss)), which is
    1 for an absent expert. With nobody present the ratios are NaN.
    """
    least, greatest, present = math.inf, -math.inf, 0.0
    for i in range(len(losses)):
        if losses[i] == losses[i]:
            least = losses[i] if losses[i] < least else least
            greatest = losses[i] if losses[i] > greatest else greatest
            present += standing[i]
    if least > greatest:
        for i in range(len(losses)):
            used[i], ratios[i] = standing[i], math.nan
        return 0.0, 0.0

    evidence = weighted = 0.0
    for i in range(len(losses)):
        used[i] = 0.0
        if losses[i] == losses[i]:
            used[i] = standing[i] / present
            ratios[i] = math.exp(eta * (least - losses[i]))
            evidence += used[i] * ratios[i]
            weighted += used[i] * losses[i]
    for i in range(len(losses)):
        ratios[i] = ratios[i] / evidence if losses[i] == losses[i] else 1.0
    if eta * (greatest - least) < LEAST_SPREAD:
        return weighted, weighted
    return weighted, least - math.log(evidence) / eta


@kernel
def score_in_logs(
    standing: Floats, losses: Floats, eta: float, used: Floats
) -> tuple[float, float]:
    """`score` for log weights, which get their loss update in place."""
    least, greatest, heaviest = math.inf, -math.inf, -math.inf
    for i in range(len(losses)):
        if losses[i] == losses[i]:
            least = losses[i] if losses[i] < least else least
            greatest = losses[i] if losses[i] > greatest else greatest
            heaviest = standing[i] if standing[i] > heaviest else heaviest
    if least > greatest:
        for i in range(len(losses)):
            used[i] = math.exp(standing[i])
        return 0.0, 0.0

    present, weighted, likeliest = 0.0, 0.0, -math.inf
    for i in range(len(losses)):
        used[i] = 0.0
        if losses[i] == losses[i]:
            log_weight = standing[i] - heaviest
            used[i] = math.exp(log_weight) if log_weight > UNDERFLOW else 0.0
            present += used[i]
            weighted += used[i] * losses[i]
            penalty = eta * (losses[i] - least)
            standing[i] = log_weight - (penalty if penalty < GREATEST_PENALTY else GREATEST_PENALTY)
            likeliest = standing[i] if standing[i] > likeliest else likeliest
    evidence = 0.0
    for i in range(len(losses)):
        used[i] /= present
        if losses[i] == losses[i]:
            standing[i] -= likeliest
            evidence += math.exp(standing[i]) if standing[i] > UNDERFLOW else 0.0
    log_evidence = math.log(evidence / present)
    for i in range(len(losses)):
        if losses[i] == losses[i]:
            standing[i] += heaviest - log_evidence
    if eta * (greatest - least) < LEAST_SPREAD:
        return weighted / present, weighted / present
    return weighted / present, least - (likeliest + log_evidence) / eta


def score_rounds(
    standing: Floats, losses: Floats, eta: float, in_logs: bool
) -> tuple[Floats, Floats, Floats]:
    """The weights used, weighted loss and mix loss of given (T, n) weights. May overwrite them."""
    used, weighted, mix = np.empty(losses.shape), np.empty(len(losses)), np.empty(len(losses))
    if in_logs:
        _score_each_in_logs(standing, read_only(losses), eta, used, weighted, mix)
    else:
        _score_each(standing, read_only(losses), eta, used, weighted, mix, np.empty(used.shape[1]))
    return used, weighted, mix


@kernel
def _score_each(
    standing: Floats,
    losses: Floats,
    eta: float,
    used: Floats,
    weighted: Floats,
    mix: Floats,
    ratios: Floats,
) -> None:
    for t in range(len(losses)):
        weighted[t], mix[t] = score(standing[t], losses[t], eta, used[t], ratios)


@kernel
def _score_each_in_logs(
    standing: Floats, losses: Floats, eta: float, used: Floats, weighted: Floats, mix: Floats
) -> None:
    for t in range(len(losses)):
        weighted[t], mix[t] = score_in_logs(standing[t], losses[t], eta, used[t])
