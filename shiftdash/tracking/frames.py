"""Every round of a run, as frames with the user's own labels."""

import numpy as np
import pandas as pd

from shiftdash.arrays import Floats
from shiftdash.errors import InputError
from shiftdash.tracking.tracking import Tracking

BAND = (0.05, 0.95)  # the quantiles of alpha's 90% band
_POSTERIORS_AT_ONCE = 4096


def weights(tracking: Tracking, learner: str = "auto") -> pd.DataFrame:
    """The weights used in each round, before that round was seen."""
    used = tracking.record(learner).trace.weights
    return pd.DataFrame(used, tracking.rounds.labels, list(tracking.table.experts))


def next_weights(tracking: Tracking) -> pd.DataFrame:
    """Each learner's weights for the round after the table's last."""
    columns = {name: record.next_weights for name, record in tracking.records.items()}
    if not tracking.rounds.active.all():
        columns = {"auto_among_active": tracking.recommended, **columns}
    return pd.DataFrame(columns, pd.Index(tracking.table.experts, name="expert"))


def losses(tracking: Tracking) -> pd.DataFrame:
    """The loss paid in each round; empty where the round was not played."""
    rounds = tracking.rounds
    columns = {name: record.paid for name, record in tracking.records.items()} | {
        "average": rounds.average,
        "best_expert": rounds.losses[:, rounds.best_expert],
        "best_path": tracking.path.losses,
    }
    played = {name: np.where(rounds.played, paid, np.nan) for name, paid in columns.items()}
    return pd.DataFrame(played, rounds.labels)


def regret(tracking: Tracking) -> pd.DataFrame:
    """Cumulative regret against the best path, and the bounds that are proved."""
    columns = {name: tracking.regret(record.paid) for name, record in tracking.records.items()}
    columns["average"] = tracking.regret(tracking.rounds.average)
    for name in ("tuned", "fixed"):
        bound = tracking.bound(name, np.arange(len(tracking.rounds)))
        if bound is not None:
            columns[f"{name}_bound"] = bound
    return pd.DataFrame(columns, tracking.rounds.labels)


def posterior(tracking: Tracking) -> pd.DataFrame:
    """Alpha's posterior after each round, and the alpha and eta that Auto favours."""
    length, run = len(tracking.rounds), tracking.records["tuned"].run
    bands: list[list[Floats]] = []
    for start in range(0, length, _POSTERIORS_AT_ONCE):
        stop = min(start + _POSTERIORS_AT_ONCE, length)
        posteriors = run.alpha_history(start, stop, _POSTERIORS_AT_ONCE)
        bands.append([posteriors.quantile(level) for level in BAND])
    low, high = np.concatenate(bands, axis=1)
    auto = tracking.records["auto"].trace
    columns = {"alpha_mean": tracking.alpha_means, "alpha_5%": low, "alpha_95%": high}
    return pd.DataFrame(
        columns | {"auto_alpha": auto.alpha, "auto_eta": auto.eta}, tracking.rounds.labels
    )


def path(tracking: Tracking) -> pd.DataFrame:
    """The best path's expert in each round; with gaps the leader, and in a simulation the truth."""
    table = tracking.table
    leaders = tracking.leaders.experts if tracking.rounds.has_gaps else None
    sequences = {"expert": tracking.path.experts, "leader": leaders, "true_expert": table.truth}
    columns = {
        name: pd.Index(table.experts).take(experts)
        for name, experts in sequences.items()
        if experts is not None
    }
    paid = np.where(tracking.rounds.played, tracking.path.losses, np.nan)
    return pd.DataFrame(columns, tracking.rounds.labels).assign(loss=paid)


def forecasts(tracking: Tracking) -> pd.DataFrame:
    """The outcome and each learner's combined forecast, also where there is no outcome yet."""
    if tracking.table.outcome is None:
        raise InputError("There are no forecasts: the table has no outcome column.")
    columns = {name: record.trace.forecast for name, record in tracking.records.items()}
    return pd.DataFrame({"outcome": tracking.table.outcome, **columns}, tracking.rounds.labels)
