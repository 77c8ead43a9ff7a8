"""The small charts of the Compare, Switches and Theory tabs."""

import numpy as np

from shiftdash.arrays import Floats
from shiftdash.charts.style import LEARNER_COLORS, NEUTRAL, Figure, axis, figure, line, marker
from shiftdash.charts.timeline import Timeline
from shiftdash.hindsight.chance import ShuffleTest
from shiftdash.settings import LEARNERS
from shiftdash.tracking.studies import Sweep
from shiftdash.tracking.tracking import Tracking


def loss_against_alpha(tracking: Tracking, sweep: Sweep) -> Figure:
    sign, fixed = tracking.measure.sign, LEARNER_COLORS["fixed"]
    total = {name: sign * record.paid.sum().item() for name, record in tracking.records.items()}
    alphas, totals = sweep.alphas[1:], sign * sweep.totals[1:]
    ends = alphas[[0, -1]]

    def placed(alpha: float) -> float:  # a log axis has no place for 0
        return alpha or float(alphas[0])

    levels = [
        line(LEARNERS[name], ends, np.full(2, total[name]), LEARNER_COLORS[name], "dash")
        for name in ("tuned", "auto", "hedge")
    ]
    best, best_total = float(sweep.alphas[sweep.best]), sign * float(sweep.totals[sweep.best])
    alpha = tracking.settings.alpha
    marks = [
        marker(f"Your alpha, {alpha:g}", placed(alpha), total["fixed"], fixed),
        marker(f"Best in hindsight, {best:.2g}", placed(best), best_total, NEUTRAL, "star"),
    ]
    return figure(
        [line("Fixed alpha", alphas, totals, fixed), *levels, *marks],
        xaxis=axis("fixed alpha", type="log", dtick=1),
        yaxis=axis(f"total {tracking.measure.name}", exponentformat="SI"),
    )


def favoured_settings(tracking: Tracking) -> Figure:
    timeline, trace = Timeline.of(tracking.rounds), tracking.records["auto"].trace
    assert trace.alpha is not None and trace.eta is not None
    auto, ends = LEARNER_COLORS["auto"], timeline.positions[[0, -1]]
    tuned, eta = LEARNER_COLORS["tuned"], trace.eta.copy()
    eta[: tracking.settings.delay + tracking.settings.batch - 1] = np.nan  # it knows no unit yet
    return figure(
        [
            timeline.curve("Auto", eta, auto, legendgroup="auto"),
            line("The other learners' eta", ends, np.full(2, tracking.eta), NEUTRAL, "dash"),
            timeline.curve(
                "Auto", trace.alpha, auto, yaxis="y2", legendgroup="auto", showlegend=False
            ),
            timeline.curve("Tuned alpha", tracking.alpha_means, tuned, yaxis="y2"),
        ],
        xaxis=timeline.axis(anchor="y2"),
        yaxis=axis("eta", type="log", nticks=4, domain=[0.54, 1]),
        yaxis2=axis("alpha", type="log", nticks=4, domain=[0, 0.46]),
    )


def shuffled_gains(test: ShuffleTest) -> Figure:
    shuffled = {"type": "histogram", "name": "Shuffled rows", "x": test.shuffled_gains}
    return figure(
        [
            shuffled | {"marker": {"color": NEUTRAL, "line": {"color": NEUTRAL, "width": 1}}},
            marker("Rows in their real order", test.gain, 0, LEARNER_COLORS["auto"], "diamond")
            | {"cliponaxis": False},
        ],
        xaxis=axis("gain from switching", exponentformat="SI", rangemode="tozero"),
        yaxis=axis("shuffles", rangemode="tozero"),
        height=240,
    )


def bound_in_parts(tracking: Tracking, learner: str, parts: dict[str, float]) -> Figure:
    """The final bound as a stacked bar, above the real regret."""
    regret = float(tracking.regret(tracking.records[learner].paid)[-1])
    bars = [
        {"name": name, "x": [size], "y": ["Bound"], "marker": {"color": f"rgb({shade})"}}
        for (name, size), shade in zip(
            parts.items(), ("70,80,100", "105,135,175", "221,170,51", "175,180,190"), strict=False
        )
    ]
    real = {"name": "Real regret", "x": [regret], "y": ["Regret"]}
    bars.append(real | {"marker": {"color": LEARNER_COLORS[learner]}})
    hover = {"hovertemplate": "%{fullData.name}: %{x:.4~g}<extra></extra>"}
    chart = figure(
        [bar | hover | {"type": "bar", "orientation": "h"} for bar in bars],
        barmode="relative",
        xaxis=axis(f"total {tracking.measure.name}", exponentformat="SI"),
        yaxis=axis(autorange="reversed"),
        height=210,
    )
    chart["layout"]["legend"]["traceorder"] = "normal"
    return chart


def best_loss_by_switches(tracking: Tracking, totals: Floats) -> Figure:
    sign, path = tracking.measure.sign, tracking.path
    reachable = np.where(np.isfinite(totals), sign * totals, np.nan)
    used = marker("The path in use", path.switches, sign * path.loss, LEARNER_COLORS["tuned"])
    return figure(
        [line("Best path", np.arange(len(totals)), reachable, NEUTRAL), used],
        xaxis=axis("at most this many switches", exponentformat="none"),
        yaxis=axis("total gain" if tracking.measure.gains else "total loss", exponentformat="SI"),
    )


def posterior_over_switches(probabilities: Floats) -> Figure:
    likely = np.flatnonzero(probabilities > probabilities.max() * 1e-4)
    counts = np.arange(likely[0], likely[-1] + 1)
    bars = {"type": "bar", "name": "Probability", "x": counts, "y": probabilities[counts]}
    return figure(
        [bars | {"marker": {"color": LEARNER_COLORS["tuned"]}}],
        xaxis=axis("switches so far", exponentformat="none"),
        yaxis=axis("posterior probability"),
    )
