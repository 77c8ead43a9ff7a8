"""The loss of a forecast, and its gradient.

Kernels call `loss_of` and `gradient_of` with `LOSSES[name]`. Everything else calls
`forecast_losses`, which also checks its input.
"""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from shiftdash.arrays import Bools, Floats
from shiftdash.checks import as_floats, checked_outcome, checked_table, read_only
from shiftdash.compiled import kernel
from shiftdash.errors import CellError, InputError

SQUARE, ABSOLUTE, PERCENTAGE, PINBALL, LOG = range(5)

# Rounding can carry a mixture of probabilities to 0 or 1, where the log loss is infinite.
LEAST_PROBABILITY = 5e-324
GREATEST_PROBABILITY = 1 - 2**-53


LOSSES = {
    "square": SQUARE,
    "absolute": ABSOLUTE,
    "percentage": PERCENTAGE,
    "pinball": PINBALL,
    "log": LOG,
}


@kernel
def loss_of(code: int, forecast: float, outcome: float, quantile: float) -> float:
    """NaN if the forecast or the outcome is."""
    error = forecast - outcome
    if code == SQUARE or math.isnan(error):
        return error * error
    if code == ABSOLUTE:
        return abs(error)
    if code == PERCENTAGE:
        return abs(error / outcome)
    if code == PINBALL:
        return error * (1 - quantile if error > 0 else -quantile)
    loss = 0.0
    if outcome > 0:
        loss -= outcome * math.log(forecast)
    if outcome < 1:
        loss -= (1 - outcome) * math.log1p(-forecast)
    return loss


@kernel
def gradient_of(code: int, forecast: float, outcome: float, quantile: float) -> float:
    """The slope of `loss_of` in the forecast; 0 at a kink."""
    error = forecast - outcome
    if code == SQUARE or error == 0 or math.isnan(error):
        return 2 * error
    if code == ABSOLUTE:
        return math.copysign(1.0, error)
    if code == PERCENTAGE:
        return math.copysign(1 / outcome, error)
    if code == PINBALL:
        return 1 - quantile if error > 0 else -quantile
    if outcome == 0:
        return 1 / (1 - forecast)
    return -1 / forecast if outcome == 1 else error / (forecast * (1 - forecast))


def check_loss(loss: str, quantile: float) -> None:
    if not isinstance(loss, str) or loss not in LOSSES:
        raise InputError(f"loss must be one of {', '.join(LOSSES)}, not {loss!r}.")
    if not (isinstance(quantile, Real) and 0 < float(quantile) < 1):
        raise InputError(f"quantile must be above 0 and below 1, not {quantile}.")


def forecast_losses(
    forecasts: ArrayLike, outcome: ArrayLike, loss: str = "square", quantile: float = 0.5
) -> Floats:
    """The loss of each forecast, (T, n) or (T,); NaN where it or the outcome is NaN.

    >>> forecast_losses([[1, 4], [2, None]], [2, 4], "percentage").tolist()
    [[0.5, 1.0], [0.5, nan]]
    """
    check_loss(loss, quantile)
    values = as_floats(forecasts)
    if values.ndim not in (1, 2):
        raise InputError(f"Expected a row of forecasts a round, not the shape {values.shape}.")
    table = checked_table(values if values.ndim == 2 else values[:, np.newaxis])
    column = checked_outcome(outcome, len(table))
    if loss == "percentage":
        _refuse(column == 0, "it is 0, where the percentage loss is not defined.")
    if loss == "log":
        for cells in (column, table):
            _refuse((cells < 0) | (cells > 1), "the log loss needs a probability, from 0 to 1.")
    losses = _unchecked_losses(table, column, loss, quantile)
    _refuse(np.isinf(losses), f"the {loss} loss of this forecast is infinite.")
    return losses.reshape(values.shape)


def combined_losses(combined: Floats, outcome: Floats, loss: str, quantile: float) -> Floats:
    """What mixtures of checked forecasts pay, (T, m) or (T,); 0 where there is nothing to score."""
    table = combined if combined.ndim == 2 else combined[:, np.newaxis]
    if loss == "log":
        table = np.clip(table, LEAST_PROBABILITY, GREATEST_PROBABILITY)
    losses = _unchecked_losses(table, outcome, loss, quantile)
    losses[np.isnan(losses)] = 0
    return losses.reshape(combined.shape)


def _refuse(is_bad: Bools, problem: str) -> None:
    """Name the first bad cell: of the outcome if `is_bad` is (T,), else of an expert."""
    if is_bad.any():
        row, *expert = np.argwhere(is_bad)[0].tolist()
        raise CellError(row, expert[0] if expert else None, problem)


def _unchecked_losses(forecasts: Floats, outcome: Floats, loss: str, quantile: float) -> Floats:
    losses = np.empty(forecasts.shape)
    code = LOSSES[loss]
    _fill_losses(code, read_only(forecasts), read_only(outcome), float(quantile), losses)
    return losses


@kernel
def _fill_losses(
    code: int, forecasts: Floats, outcome: Floats, quantile: float, losses: Floats
) -> None:
    for t in range(forecasts.shape[0]):
        for i in range(forecasts.shape[1]):
            losses[t, i] = loss_of(code, forecasts[t, i], outcome[t], quantile)
