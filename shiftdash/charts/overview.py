"""The main figure: every panel on one time axis."""

from collections.abc import Sequence

import numpy as np

from shiftdash.charts import panels
from shiftdash.charts.cast import cast_of
from shiftdash.charts.names import literal
from shiftdash.charts.posterior import PosteriorPicture
from shiftdash.charts.style import Figure, axis, figure
from shiftdash.charts.timeline import Timeline
from shiftdash.tracking.tracking import Tracking

SHOWN_LEARNERS = ("auto", "tuned", "fixed")
_GAP = 0.1  # between panels, in the unit of their heights
_MARGIN = 112  # pixels, for the panels' titles


def overview(
    tracking: Tracking,
    timeline: Timeline,
    posterior: PosteriorPicture,
    learners: Sequence[str] = SHOWN_LEARNERS,
    *,
    experts_in_legend: bool = False,
) -> Figure:
    cast, table = cast_of(tracking), tracking.table
    stack = [panels.strip("<b>Best path</b>", tracking.path.experts, cast, timeline)]
    if not np.array_equal(tracking.leaders.experts, tracking.path.experts):
        stack.append(panels.strip("Leader, over gaps", tracking.leaders.experts, cast, timeline))
    if table.truth is not None:
        stack.append(panels.strip("True leader", table.truth, cast, timeline))
    if table.outcome is not None:
        stack.append(panels.forecasts(tracking, cast, timeline))
    weights = [panels.weights(learner, tracking, cast, timeline) for learner in learners]
    if experts_in_legend and weights:
        for series in weights[0].series:
            series["showlegend"] = True
    stack += [*weights, panels.alpha(tracking, posterior, timeline)]
    return _stacked([*stack, panels.regret(tracking, timeline)], timeline)


def _stacked(stack: list[panels.Panel], timeline: Timeline) -> Figure:
    total = sum(panel.height for panel in stack) + _GAP * (len(stack) - 1)
    data, axes, titles, top = [], {}, [], total
    for number, panel in enumerate(stack, start=1):
        suffix = str(number) if number > 1 else ""
        domain = [max(top - panel.height, 0) / total, top / total]
        top -= panel.height + _GAP
        axes[f"yaxis{suffix}"] = axis(
            domain=domain, fixedrange=True, automargin=False, tickfont={"size": 10}
        ) | (panel.axis or {"nticks": 5, "exponentformat": "SI"})
        # A series keeps its uid, and so its state in the legend, when others come and go.
        heading = "".join(filter(str.isalpha, panel.title.split("<br>")[0]))
        data += [
            series | {"yaxis": f"y{suffix}", "uid": f"{heading}{_slug(series.get('name', ''))}"}
            for series in panel.series
        ]
        titles.append(
            {"text": panel.title, "showarrow": False, "align": "left", "font": {"size": 12}}
            | {"xref": "paper", "x": 0, "xanchor": "left", "xshift": -_MARGIN}
            | {"yref": "paper", "y": sum(domain) / 2, "yanchor": "middle"}
        )
    unit = {"text": literal(timeline.title[:16]), "y": 0, "yanchor": "top", "yshift": -4}
    return figure(
        data,
        **axes,
        xaxis=timeline.axis(anchor=f"y{len(stack)}", showgrid=False, ticks="outside")
        | {"title": None},
        annotations=titles if timeline.dated else [*titles, titles[-1] | unit],
        height=720,
        margin={"l": _MARGIN, "r": 18, "t": 28, "b": 24},
        hovermode="x unified",
        hoversubplots="single",
        legend={"orientation": "h", "x": 0, "y": 1.005, "yanchor": "bottom"}
        | {"traceorder": "normal", "font": {"size": 12}},
    )


def _slug(name: str) -> str:
    """Plotly uses a uid as a CSS class."""
    return name.encode().hex()
