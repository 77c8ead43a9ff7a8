"""The Theory tab."""

import numpy as np

from shiftdash.charts import studies as charts
from shiftdash.charts.cast import cast_of
from shiftdash.hindsight.bounds import luo_bound, luo_tuning, tuning_price_bound, worst_case_gap
from shiftdash.hindsight.intervals import largest_regret_interval, worst_interval
from shiftdash.settings import LEARNERS
from shiftdash.tracking.studies import loss_by_switches, switch_posterior
from shiftdash.tracking.tracking import Tracking
from shiftdash.views.cards import Card
from shiftdash.views.phrases import count, number, times

_ALPHA_PARTS = {"tuned": "Price of tuning", "fixed": "Price of this alpha"}


def theory_cards(tracking: Tracking) -> list[Card]:
    if tracking.settings.immediate:
        bounds = [_bound_card(tracking, learner) for learner in _ALPHA_PARTS]
        bounds += [_closed_forms_card(tracking), _interval_card(tracking)]
    else:
        why = (
            "The bounds need feedback after every round, so none is drawn under a delay or a batch."
        )
        bounds = [Card("No bounds here", why, wide=True)]
    length, probabilities = switch_posterior(tracking)
    part = f" over the first {length:,} rounds" if length < len(tracking.rounds) else ""
    return [
        *bounds,
        Card(
            "What each switch is worth",
            "The exact best total for each number of switches. It always improves; past the bend, "
            "further switches only fit noise.",
            charts.best_loss_by_switches(tracking, loss_by_switches(tracking)),
        ),
        Card(
            "How many switches there were",
            f"The tuned learner's posterior over the number of switches{part}, from Bousquet's "
            "recursion. It counts brief switches that the best path does not find worth making.",
            charts.posterior_over_switches(probabilities),
        ),
    ]


def luo_preset(tracking: Tracking) -> dict[str, float]:
    """Luo's alpha and eta for the best path's number of switches, in the table's unit."""
    rounds = tracking.rounds
    spread = float(np.nanmax(rounds.losses) - np.nanmin(rounds.losses)) or 1.0
    alpha, eta = luo_tuning(rounds.n_experts, rounds.n_played, tracking.path.switches, spread)
    return {"alpha": float(f"{alpha:.4g}"), "eta": float(f"{eta:.4g}")}


def _bound_card(tracking: Tracking, learner: str) -> Card:
    title = f"{LEARNERS[learner]}: the bound in parts"
    code = tracking.code_length(learner, np.array([len(tracking.rounds) - 1]))
    assert code is not None
    if not np.isfinite(code.total[0]):
        return Card(
            title, "With alpha = 0 a path that switches has no weight, so there is no bound."
        )
    nats = {
        "First expert": code.first_expert,
        "Switches": code.switches,
        _ALPHA_PARTS[learner]: code.tuning,
    }
    parts = {name: float(np.ravel(part)[0]) / tracking.eta for name, part in nats.items()}
    if (gap := float(tracking.gap(learner)[-1])) > 1e-9 * sum(parts.values()):
        parts["Gap to mix loss"] = gap
    regret = tracking.regret(tracking.records[learner].paid)[-1]
    terms = " + ".join(f"{number(size)} ({name.lower()})" for name, size in parts.items())
    return Card(
        title,
        f"Regret {number(regret)} ≤ {number(sum(parts.values()))} = {terms}.",
        charts.bound_in_parts(tracking, learner, parts),
    )


def _closed_forms_card(tracking: Tracking) -> Card:
    rounds, eta, prior = tracking.rounds, tracking.eta, tracking.settings.prior
    last = np.array([len(rounds) - 1])
    tuned, fixed = tracking.code_length("tuned", last), tracking.code_length("fixed", last)
    assert tuned is not None and fixed is not None
    ideal = float(np.ravel(tuned.first_expert + tuned.switches)[0])
    price = float(tuning_price_bound(rounds.n_played, prior))
    formula = "C* + ln(T - 1) / 2 + ln 2" if prior == "jeffreys" else "C* + ln T"
    worst_gap = float(worst_case_gap(rounds.losses, eta)[-1])
    values = {
        "C*, the path's code length at the best fixed alpha": ideal,
        "C, tuned": tuned.total[0],
        f"{formula}, which C never exceeds": ideal + price,
        "C, fixed alpha": fixed.total[0],
        "Tuned regret, worst case: C / eta + eta / 8 · Σ range²": tuned.total[0] / eta + worst_gap,
    }
    if np.nanmin(rounds.losses) >= 0 and np.nanmax(rounds.losses) <= 1:
        luo = luo_bound(fixed.total[0], rounds.n_played, eta)
        values["Fixed regret, Luo's bound: C / eta + T eta"] = luo
    return Card(
        "Closed forms",
        f"For T = {count(rounds.n_played, 'round')} and a path with "
        f"{count(tracking.path.switches, 'switch', 'switches')}. Its code length C is minus the "
        "log of the probability that a learner gives it beforehand. Mix regret is at most C / eta.",
        table=[["", "Value"]]
        + [
            [name, number(value) if np.isfinite(value) else "none"]
            for name, value in values.items()
        ],
    )


def _interval_card(tracking: Tracking) -> Card:
    title, rounds, alpha = "Fixed-Share's worst interval", tracking.rounds, tracking.settings.alpha
    mix_loss = tracking.records["fixed"].trace.mix_loss
    if not 0 < alpha <= (rounds.n_experts - 1) / rounds.n_experts:
        return Card(title, "This bound needs 0 < alpha ≤ (n - 1) / n.")
    assert mix_loss is not None
    rows = [["", "Expert", "From", "To", "Mix regret", "Bound"]]
    searches = {"Nearest its bound": worst_interval, "Largest regret": largest_regret_interval}
    for label, search in searches.items():
        found = search(mix_loss, rounds.losses, alpha=alpha, eta=tracking.eta)
        span = times(rounds, np.array([found.start, found.stop - 1]))
        name = cast_of(tracking).short_names[found.expert]
        rows.append([label, name, *span, number(found.regret), number(found.bound)])
    return Card(
        title,
        "On any run of rounds, Fixed-Share's mix loss exceeds any one expert's by no more than "
        "the price of one switch and of staying put, however badly that expert did before. Hedge "
        "has no such bound, which is why it cannot track.",
        table=rows,
    )
