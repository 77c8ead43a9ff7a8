"""Did tracking pay, and what weights come next?"""

from dataclasses import dataclass

import numpy as np

from shiftdash.charts.cast import cast_of
from shiftdash.tracking.standings import standings
from shiftdash.tracking.tracking import Tracking
from shiftdash.views.cautions import caution
from shiftdash.views.phrases import count, lead, margin, number, score, times

_OPENINGS = {  # by whether Auto beat the plain average, and the best single expert
    (True, True): "Tracking paid",
    (True, False): "Tracking beat the average, but not the best expert",
    (False, True): "Tracking beat the best expert, but not the average",
    (False, False): "Tracking did not pay",
}


@dataclass(frozen=True)
class Headline:
    label: str
    value: str
    detail: str = ""  # shown on hover


@dataclass(frozen=True)
class Verdict:
    reading: str
    sentence: str
    caution: str
    scores: list[Headline]
    advice: list[Headline]


def verdict(tracking: Tracking) -> Verdict:
    rounds, table = tracking.rounds, standings(tracking)
    auto, average, best = table["auto"], table["average"], table["best_expert"]
    best_name = cast_of(tracking).short_names[rounds.best_expert]
    duels = [(auto.loss, average.loss), (auto.loss_beside_best_expert, best.loss)]
    over_average, over_best = (lead(rounds, *duel) > 0 for duel in duels)
    against_average, against_best = (
        f"{size} {'with' if size == 'level' else 'than'}"
        for size in (margin(rounds, *duel) for duel in duels)
    )
    shared = int(rounds.present[:, rounds.best_expert].sum())
    partly = f", on its {count(shared, 'round')}" if shared < rounds.n_played else ""
    sentence = (
        f"{_OPENINGS[over_average, over_best]}: Auto was {against_average} the plain average and "
        f"{against_best} the best single expert ({best_name}{partly})."
    )
    scores = [
        Headline(f"Auto, {tracking.measure.score_name}", score(rounds, auto.loss)),
        Headline("Plain average", score(rounds, average.loss), "Equal weights in every round"),
        Headline(
            f"Best expert in hindsight{partly}",
            score(rounds, best.loss),
            tracking.table.experts[rounds.best_expert],
        ),
    ]
    if partly:
        scores.append(Headline("Auto, on those", score(rounds, auto.loss_beside_best_expert)))
    advice = [*_next_forecast(tracking), _next_weights(tracking)]
    return Verdict(_reading(tracking), sentence, caution(tracking), scores, advice)


def _reading(tracking: Tracking) -> str:
    rounds, settings = tracking.rounds, tracking.settings
    absent = 1 - rounds.present[rounds.played].mean() if rounds.has_gaps else 0.0
    parts = [
        count(len(rounds) - rounds.n_pending, "round"),
        count(rounds.n_experts, "expert"),
        f"read as {tracking.measure.contents}",
        f"showing {tracking.measure.name}",
        f"{absent:.1%} absent" if absent else "",
        f"{rounds.n_skipped:,} skipped" if rounds.n_skipped else "",
        f"{rounds.n_pending:,} awaiting an outcome" if rounds.n_pending else "",
        f"delay {settings.delay}" if settings.delay else "",
        f"weights change every {settings.batch} rounds" if settings.batch > 1 else "",
        f"eta {tracking.eta:.3g}" + ("" if settings.eta else _eta_origin(tracking)),
    ]
    return " · ".join(filter(None, parts))


def _eta_origin(tracking: Tracking) -> str:
    return "" if tracking.measure.logarithmic else ", suggested from the whole table"


def _next_weights(tracking: Tracking) -> Headline:
    weights, names = tracking.recommended, cast_of(tracking).short_names
    order = np.argsort(-weights, kind="stable")
    top = [expert for expert in order[:3] if weights[expert] >= 0.005] or [order[0]]
    value = " · ".join(f"{names[expert]}: {weights[expert]:.0%}" for expert in top)
    if (rest := 1 - weights[top].sum()) >= 0.005:
        value += f" · others: {rest:.0%}"
    whole = [f"{tracking.table.experts[expert]}: {weights[expert]:.4f}" for expert in order[:20]]
    label, active = "Auto's weights for the next round", tracking.rounds.active
    if not active.all():
        label += f", among the {active.sum():,} still active"
    return Headline(label, value, "\n".join(whole))


def _next_forecast(tracking: Tracking) -> list[Headline]:
    rounds, combined = tracking.rounds, tracking.records["auto"].trace.forecast
    row = len(rounds) - rounds.n_pending
    if combined is None or row == len(rounds) or np.isnan(combined[row]):
        return []
    return [Headline(f"Forecast for {times(rounds, np.array([row]))[0]}", number(combined[row]))]
