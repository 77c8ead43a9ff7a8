"""Numbers and rounds, as a sentence would give them."""

import pandas as pd

from shiftdash.arrays import Ints
from shiftdash.tracking.rounds import Rounds

_TIE = 5e-4  # relative differences below this are not worth a claim


def number(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value + 0.0:.4g}"


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def score(rounds: Rounds, mean_loss: float) -> str:
    value = rounds.measure.score(mean_loss)
    return (
        f"{number(100 * value)}%" if rounds.measure.forecast_loss == "percentage" else number(value)
    )


def lead(rounds: Rounds, mean_loss: float, rival_loss: float) -> int:
    """1 for better than the rival, -1 for worse, 0 for level."""
    own, rival = rounds.measure.score(mean_loss), rounds.measure.score(rival_loss)
    if abs(own - rival) <= (_TIE if rounds.allows_ratios else 1e-12) * abs(rival):
        return 0
    return 1 if mean_loss < rival_loss else -1


def margin(rounds: Rounds, mean_loss: float, rival_loss: float) -> str:
    """Such as `12.5% better`, or `0.03 worse` where a percentage would mean nothing."""
    ahead = lead(rounds, mean_loss, rival_loss)
    if ahead == 0:
        return "level"
    own, rival = rounds.measure.score(mean_loss), rounds.measure.score(rival_loss)
    as_ratio = rounds.allows_ratios and rival > 0 and own < 11 * rival
    size = f"{abs(own / rival - 1):.1%}" if as_ratio else f"{abs(own - rival):.3g}"
    return f"{size} {'better' if ahead > 0 else 'worse'}"


def times(rounds: Rounds, rows: Ints) -> list[str]:
    """The labels of some rounds."""
    labels = rounds.labels[rows]
    if isinstance(labels, pd.DatetimeIndex):
        return list(labels.astype(str))
    if pd.api.types.is_numeric_dtype(labels):
        return [f"{labels.name} {label:.15g}" for label in labels.tolist()]
    return [str(label) for label in labels]
