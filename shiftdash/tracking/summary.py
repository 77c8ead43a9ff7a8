"""A run as plain values, ready for strict JSON."""

from typing import Any

import numpy as np

from shiftdash.tracking.standings import BASELINES, standings
from shiftdash.tracking.tracking import Tracking


def summary(tracking: Tracking) -> dict[str, Any]:
    rounds, measure, experts = tracking.rounds, tracking.measure, tracking.table.experts
    entries: dict[str, dict[str, Any]] = {}
    for name, standing in standings(tracking).items():
        entry = entries[name] = {"loss": standing.loss}
        if measure.gains:
            entry["gain"] = measure.score(standing.loss)
        if measure.forecast_loss == "square":
            entry["rmse"] = measure.score(standing.loss)
        if rounds.has_gaps:
            entry["loss_beside_best_expert"] = standing.loss_beside_best_expert
    for name, record in tracking.records.items():
        entries[name]["next_weights"] = dict(
            zip(experts, record.next_weights.tolist(), strict=True)
        )
        if rounds.n_pending and record.trace.forecast is not None:
            pending = record.trace.forecast[-rounds.n_pending :].tolist()
            entries[name]["forecasts"] = [None if np.isnan(value) else value for value in pending]
    entries["tuned"]["alpha"] = tracking.learned_alpha
    entries["fixed"]["alpha"] = tracking.settings.alpha
    entries["best_expert"]["name"] = experts[rounds.best_expert]
    entries["best_expert"]["rounds"] = int(rounds.present[:, rounds.best_expert].sum())
    entries["best_path"]["switches"] = int(tracking.path.switches)
    reading = tracking.table.reading
    return {
        "rounds": len(rounds) - rounds.n_pending,
        "skipped_rounds": rounds.n_skipped,
        "pending_rounds": rounds.n_pending,
        "experts": list(experts),
        "loss_name": measure.name,
        "eta": tracking.eta,
        "learners": {name: entries[name] for name in tracking.records},
        "baselines": {name: entries[name] for name in BASELINES},
        "reading": {
            "columns": [vars(column) for column in reading.columns],
            "notes": list(reading.notes),
        },
    }
