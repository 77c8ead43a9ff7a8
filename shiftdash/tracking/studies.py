"""Costlier looks back at a run. Each is kept under the settings that it depends on."""

from dataclasses import dataclass

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.hindsight.chance import ShuffleTest, shuffle_test
from shiftdash.hindsight.paths import best_losses, switch_penalty
from shiftdash.learners.sweep import sweep_alphas
from shiftdash.learners.switch_count import SwitchCountShare
from shiftdash.tracking.runs import shared_keywords
from shiftdash.tracking.tracking import Tracking

SWEEP_POINTS = 48
# The recursion over switch counts is quadratic in the rounds, and the best loss for each number
# of switches grows with that number. These limits keep each to about a second.
RECURSION_STEPS = 4e8
BEST_LOSS_STEPS = 2e9


@dataclass(frozen=True)
class Sweep:
    alphas: Floats  # ascending from 0
    totals: Floats  # the fixed learner's total loss at each

    @property
    def best(self) -> int:
        return int(self.totals.argmin())


def alpha_sweep(tracking: Tracking) -> Sweep | None:
    """None for log losses at an eta other than 1, where the loss paid is not one of the bank's."""
    rounds, measure, eta = tracking.rounds, tracking.measure, tracking.eta
    if measure.log_loss and eta != 1:
        return None
    keywords = shared_keywords(tracking.settings, measure)
    outcome = tracking.table.outcome
    values = rounds.losses if outcome is None else tracking.table.values

    def compute() -> Sweep:
        alphas = np.append(0.0, np.geomspace(0.01 / len(rounds), 0.99, SWEEP_POINTS - 1))
        totals = sweep_alphas(
            values, alphas, eta=eta, outcome=outcome, mix=measure.log_loss, **keywords
        )
        return Sweep(alphas, totals)

    return rounds.remember(("sweep", eta, *keywords.values()), compute)


def switching_test(tracking: Tracking) -> ShuffleTest:
    rounds = tracking.rounds
    penalty = switch_penalty(rounds.n_experts, tracking.learned_alpha, tracking.eta)
    return rounds.remember(
        ("shuffle", penalty), lambda: shuffle_test(rounds.losses, penalty=penalty)
    )


def loss_by_switches(tracking: Tracking) -> Floats:
    """The best total loss with at most 0, 1, 2, ... switches, to some way past the best path's."""
    rounds = tracking.rounds
    affordable = int(BEST_LOSS_STEPS / rounds.losses.size)
    most = min(max(2 * tracking.path.switches, 20), len(rounds) - 1, affordable)
    return rounds.remember(("best losses", most), lambda: best_losses(rounds.losses, most))


def switch_posterior(tracking: Tracking) -> tuple[int, Floats]:
    """The posterior over the number of switches, and the number of first rounds that it is for."""
    rounds, prior = tracking.rounds, tracking.settings.prior
    length = min(len(rounds), int((RECURSION_STEPS / rounds.n_experts) ** 0.5))

    def compute() -> Floats:
        learner = SwitchCountShare(rounds.n_experts, eta=tracking.eta, prior=prior)
        learner.run(rounds.losses[:length])
        return learner.switch_posterior

    return length, rounds.remember(("switch posterior", tracking.eta, prior), compute)
