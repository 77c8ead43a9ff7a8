"""`track`, and the Result that the library, the command line and the dashboard share."""

import html
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from shiftdash.charts.overview import SHOWN_LEARNERS, overview
from shiftdash.charts.posterior import PosteriorPicture
from shiftdash.charts.timeline import Timeline
from shiftdash.errors import InputError
from shiftdash.exports import replacing, write_csv
from shiftdash.settings import EXPORTS, Settings
from shiftdash.tables.reader import Source, read_table
from shiftdash.tracking import frames
from shiftdash.tracking.summary import summary
from shiftdash.tracking.tracker import Tracker
from shiftdash.tracking.tracking import Tracking
from shiftdash.views.compare import standings_table
from shiftdash.views.report import notebook_view, report
from shiftdash.views.text import summary_text
from shiftdash.views.verdict import verdict

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def track(source: Source, **settings: Any) -> "Result":
    """Run every learner on a path, a list of paths, a DataFrame or an array.

    The settings are those of `shiftdash run`, such as `alpha=0.05` or `where={"city": "Oslo"}`.

    >>> result = track([[0.1, 0.9]] * 20 + [[0.9, 0.1]] * 20, time="", switches=1)
    >>> round(result.summary()["baselines"]["best_path"]["loss"], 3)
    0.1
    """
    chosen = Settings.of(**settings)
    sources = source if isinstance(source, list | tuple) else [source]
    names = [getattr(one, "name", None) if isinstance(one, io.IOBase) else one for one in sources]
    paths = [name for name in names if isinstance(name, str | os.PathLike)]
    inputs = [Path(os.path.expanduser(path)).absolute() for path in paths]  # noqa: PTH111
    return Result(Tracker().track(read_table(source, chosen), chosen), inputs)


class Result:
    """A finished run. Frames have a row for every round, under the table's own time labels."""

    def __init__(self, tracking: Tracking, inputs: Sequence[Path] = (), command: str = "") -> None:
        self.tracking = tracking
        self._inputs = inputs
        self._command = command

    @property
    def verdict(self) -> str:
        return verdict(self.tracking).sentence

    def summary(self) -> dict[str, Any]:
        """What `shiftdash run --json` prints."""
        return summary(self.tracking)

    @property
    def weights(self) -> pd.DataFrame:
        """The weights that Auto used in each round, before it saw that round."""
        return self.weights_of("auto")

    def weights_of(self, learner: str) -> pd.DataFrame:
        """The same for "tuned", "fixed", "hedge" or "mixing"."""
        return frames.weights(self.tracking, learner)

    @property
    def next_weights(self) -> pd.DataFrame:
        """A row for each expert and a column for each learner. Auto's are the recommended ones."""
        return frames.next_weights(self.tracking)

    @property
    def losses(self) -> pd.DataFrame:
        """The loss that each learner and baseline paid."""
        return frames.losses(self.tracking)

    @property
    def regret(self) -> pd.DataFrame:
        """Cumulative regret against the best path, with the bounds that are proved."""
        return frames.regret(self.tracking)

    @property
    def posterior(self) -> pd.DataFrame:
        """Alpha's posterior mean and 90% band, and the alpha and eta that Auto favours."""
        return frames.posterior(self.tracking)

    @property
    def path(self) -> pd.DataFrame:
        """The best path's expert and its loss."""
        return frames.path(self.tracking)

    @property
    def forecasts(self) -> pd.DataFrame:
        """The outcome and each learner's combined forecast."""
        return frames.forecasts(self.tracking)

    def frame(self, name: str, learner: str = "auto") -> pd.DataFrame:
        """Any of the frames above, by name. `learner` says whose weights."""
        if name not in EXPORTS:
            raise InputError(f"There is no frame {name!r}; choose {', '.join(EXPORTS)}.")
        return self.weights_of(learner) if name == "weights" else getattr(self, name)

    def figure(self, learners: Sequence[str] = SHOWN_LEARNERS) -> "Figure":
        """The player's charts as a Plotly figure. A long run is thinned."""
        from plotly.graph_objects import Figure

        learners = [learners] if isinstance(learners, str) else learners
        timeline = Timeline.of(self.tracking.rounds)
        posterior = PosteriorPicture.of(self.tracking, timeline.view)
        chart = overview(self.tracking, timeline, posterior, learners, experts_in_legend=True)
        return Figure(chart).update_layout(template="none")

    def report(self, learners: Sequence[str] = SHOWN_LEARNERS) -> str:
        """One page of HTML that works offline, player included."""
        title = ", ".join(path.name for path in self._inputs) or "Tracking the best expert"
        return report(self.tracking, title, self._command, learners)

    def save_csv(self, name: str, path: str | os.PathLike[str], learner: str = "auto") -> None:
        with replacing(Path(path), self._inputs) as sink:
            write_csv(self.frame(name, learner), sink)

    def save_report(self, path: str | os.PathLike[str]) -> None:
        with replacing(Path(path), self._inputs) as sink:
            sink.write(self.report().encode())

    def __repr__(self) -> str:
        return summary_text(self.tracking)

    def _repr_html_(self) -> str:
        header, *rows = standings_table(self.tracking)
        table = pd.DataFrame(rows, columns=header).to_html(index=False, border=0)
        return f"<p>{html.escape(self.verdict)}</p>{table}{notebook_view(self.tracking)}"
