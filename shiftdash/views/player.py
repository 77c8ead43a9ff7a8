"""All that the player's script shows. It computes none of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shiftdash.charts.cast import cast_of
from shiftdash.charts.overview import SHOWN_LEARNERS, overview
from shiftdash.charts.posterior import PosteriorPicture
from shiftdash.charts.style import LEARNER_COLORS
from shiftdash.charts.thinning import View
from shiftdash.charts.timeline import Timeline
from shiftdash.hindsight.takeovers import latest_takeover
from shiftdash.settings import LEARNERS
from shiftdash.tracking.tracking import Tracking
from shiftdash.views.phrases import times
from shiftdash.views.verdict import verdict


def scene(
    tracking: Tracking, view: View, learners: Sequence[str] = SHOWN_LEARNERS, start: int = 0
) -> dict[str, Any]:
    """The figure, and a frame for each round at which the playhead can stand.

    Until the user zooms, the time axis runs from round `start` to the last.
    """
    cast, timeline = cast_of(tracking), Timeline.of(tracking.rounds, view)
    posterior = PosteriorPicture.of(tracking, view)
    rows = np.union1d(view.even(), view.changes(tracking.leaders.experts))
    absent = np.zeros((len(rows), len(cast.members)))
    absent[:, : len(cast.shown)] = 0 * tracking.table.values[rows][:, cast.shown]  # NaN if so
    auto = tracking.records["auto"].trace
    assert auto.alpha is not None and auto.eta is not None
    return {
        "verdict": verdict(tracking),
        "figure": overview(tracking, timeline, posterior, learners),
        "start": start,
        "length": view.length,
        "thinned": view.thinned,
        "zoomable": view.length > view.points,
        "experts": cast.members,
        "frames": {
            "rounds": rows,
            "x": timeline.at(rows),
            "labels": None if tracking.table.times is None else times(tracking.rounds, rows),
            "leader": cast.member_of[tracking.leaders.experts[rows]],
            "switched": np.diff(tracking.leaders.experts[rows], prepend=-1) != 0,
            "alpha": tracking.alpha_means[rows],
            "autoAlpha": auto.alpha[rows],
            "autoEta": auto.eta[rows],
        },
        "learners": [
            {
                "name": LEARNERS[name].split()[0] if name != "mixing" else "Mixing",
                "color": LEARNER_COLORS[name],
                "weights": list((cast.fold(tracking.record(name).trace.weights[rows]) + absent).T),
            }
            for name in learners
        ],
        "posterior": vars(posterior) | {"shade": list(posterior.shade)},
        "pathAlpha": tracking.hindsight_alpha,
        "fixedAlpha": tracking.settings.alpha,
        "colors": LEARNER_COLORS,
    }


def latest_switch(tracking: Tracking) -> str:
    """Announces the last change of leader that is beyond doubt."""
    experts, names = tracking.leaders.experts, cast_of(tracking).short_names
    start = latest_takeover(experts, tracking.rounds.filled_losses)
    if start is None:
        return ""
    new, old = names[experts[start]], names[experts[start - 1]]
    return (
        f"New leader: {new} took over from {old} at {times(tracking.rounds, np.array([start]))[0]}."
    )
