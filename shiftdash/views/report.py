"""One HTML file that works offline, player included."""

import html
from collections.abc import Sequence
from string import Template
from typing import Any

from shiftdash.charts.thinning import View
from shiftdash.tracking.tracking import Tracking
from shiftdash.views.assets import ASSETS, plotly_script, script, styles
from shiftdash.views.cards import Card
from shiftdash.views.compare import compare_cards
from shiftdash.views.data import data_cards
from shiftdash.views.packing import pack
from shiftdash.views.player import scene
from shiftdash.views.switches import switches_cards
from shiftdash.views.theory import theory_cards

POINTS = 4000  # more than the page draws, because zooming a report fetches nothing


def report(tracking: Tracking, title: str, command: str, learners: Sequence[str]) -> str:
    made_by = [Card("To reproduce it", command, wide=True)] if command else []
    sections = {
        "Compare": compare_cards(tracking),
        "Switches": switches_cards(tracking),
        "Theory": theory_cards(tracking),
        "Data": data_cards(tracking) + made_by,
    }
    return _page(title, scene(tracking, View(len(tracking.rounds), POINTS), learners), sections)


def notebook_view(tracking: Tracking) -> str:
    """The player alone, in a frame that keeps its scripts and styles from the notebook's."""
    charts = scene(tracking, View(len(tracking.rounds), POINTS)) | {"verdict": None}
    page = html.escape(_page("", charts, {}))
    return (
        f'<iframe srcdoc="{page}" title="Player" style="width:100%;height:700px;border:0"></iframe>'
    )


def _page(title: str, player: dict[str, Any], sections: dict[str, list[Card]]) -> str:
    content = {"scene": player, "sections": sections}
    return Template((ASSETS / "report.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        styles=styles(),
        plotly=plotly_script().read_text("utf-8"),
        content=pack(content).replace("<", "\\u003c"),  # so that no name can end the script
        script=script(ASSETS / "report.js"),
    )
