"""Every learner and baseline on one scale."""

from dataclasses import dataclass

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.settings import LEARNERS
from shiftdash.tracking.tracking import Tracking

BASELINES = {
    "average": "Plain average",
    "best_expert": "Best single expert",
    "best_path": "Best path",
}


@dataclass(frozen=True)
class Standing:
    label: str
    loss: float  # mean per round played; for the best expert, per round that it was present
    loss_beside_best_expert: float  # mean on the rounds where the best expert is present


def standings(tracking: Tracking) -> dict[str, Standing]:
    """By the names in LEARNERS and BASELINES, then `alpha=...` for further fixed learners."""
    rounds = tracking.rounds
    shared = rounds.present[:, rounds.best_expert]

    def standing(label: str, paid: Floats) -> Standing:
        return Standing(label, paid.sum().item() / rounds.n_played, paid[shared].mean().item())

    best = float(np.mean(rounds.losses[shared, rounds.best_expert]))
    return {
        **{name: standing(LEARNERS[name], run.paid) for name, run in tracking.records.items()},
        "average": standing(BASELINES["average"], rounds.average),
        "best_expert": Standing(BASELINES["best_expert"], best, best),
        "best_path": standing(BASELINES["best_path"], tracking.path.losses),
        **{
            f"alpha={alpha:g}": standing(f"Alpha {alpha:g}", run.paid)
            for alpha, run in tracking.other_alphas.items()
        },
    }
