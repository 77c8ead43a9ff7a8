"""The Compare tab."""

from shiftdash.charts import studies as charts
from shiftdash.charts.cast import cast_of
from shiftdash.tracking.standings import standings
from shiftdash.tracking.studies import alpha_sweep
from shiftdash.tracking.tracking import Tracking
from shiftdash.views.cards import Card
from shiftdash.views.phrases import count, margin, number, score


def compare_cards(tracking: Tracking) -> list[Card]:
    shared = ""
    if tracking.rounds.has_gaps:
        shared = (
            " Each pair is compared on the rounds it shares. The best path must switch whenever "
            "its expert is absent, and does so sparingly, so with gaps it can be beaten."
        )
    return [
        Card(
            "Every learner",
            f"Scored on {tracking.measure.name}. The best single expert and the best path are "
            f"picked in hindsight, so nobody could have followed them.{shared}",
            table=standings_table(tracking),
            wide=True,
        ),
        _sweep_card(tracking),
        Card(
            "What Auto favours",
            "Auto runs many learners at once and leans on those that have paid least. "
            "A high eta trusts the last few rounds; a high alpha expects frequent switches.",
            charts.favoured_settings(tracking),
        ),
    ]


def standings_table(tracking: Tracking) -> list[list[str]]:
    rounds, table = tracking.rounds, standings(tracking)
    details = {
        "tuned": f"learned {tracking.learned_alpha:.2g}",
        "fixed": f"{tracking.settings.alpha:g}",
        "best_expert": cast_of(tracking).short_names[rounds.best_expert],
        "best_path": count(tracking.path.switches, "switch", "switches"),
    }
    average, best, path = table["average"], table["best_expert"], table["best_path"]
    rows = [["", tracking.measure.score_name, "vs average", "vs best expert", "vs best path"]]
    for name, own in table.items():
        # The best expert may have missed rounds, so its rivals are scored on the rest.
        rivals = [
            (own.loss, rival.loss_beside_best_expert if own is best else rival.loss)
            if rival is not best
            else (own.loss_beside_best_expert, best.loss)
            for rival in (average, best, path)
        ]
        label = f"{own.label} ({details[name]})" if name in details else own.label
        margins = [
            "" if rival is own else margin(rounds, *duel)
            for rival, duel in zip((average, best, path), rivals, strict=True)
        ]
        rows.append([label, score(rounds, own.loss), *margins])
    if rounds.present[:, rounds.best_expert].sum() < rounds.n_played:
        beside = [score(rounds, own.loss_beside_best_expert) for own in table.values()]
        for row, cell in zip(rows, ["on the best expert's rounds", *beside], strict=True):
            row.insert(2, cell)
    return rows


def _sweep_card(tracking: Tracking) -> Card:
    title, sweep = "How much alpha matters", alpha_sweep(tracking)
    if sweep is None:
        return Card(title, "For log losses this is drawn at eta = 1 only.")
    sign = tracking.measure.sign
    best, tuned = sign * sweep.totals[sweep.best], sign * tracking.records["tuned"].paid.sum()
    rate = f"{sweep.alphas[sweep.best]:.2g}"
    rate = {0: "0", 1: f"{rate} or less"}.get(sweep.best, f"about {rate}")  # at the grid's edge
    return Card(
        title,
        f"The best fixed alpha in hindsight is {rate}, with a total "
        f"of {number(best)}. The tuned learner, which had to find alpha on the way, "
        f"totals {number(tuned)}.",
        charts.loss_against_alpha(tracking, sweep),
    )
