"""A run in a few lines, for a terminal."""

from shiftdash.errors import printable
from shiftdash.tracking.tracking import Tracking
from shiftdash.views.compare import standings_table
from shiftdash.views.data import reading_lines
from shiftdash.views.verdict import verdict

_LONGEST_LINE = 400


def summary_text(tracking: Tracking) -> str:
    said, table = verdict(tracking), standings_table(tracking)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    rows = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    account = [
        f"  {line[:_LONGEST_LINE]}{'…' * (len(line) > _LONGEST_LINE)}"
        for line in reading_lines(tracking.table.reading)
    ]
    advice = [f"{headline.label}: {headline.value}" for headline in said.advice]
    lines = [
        said.reading,
        *account,
        "",
        *filter(None, [said.sentence, said.caution]),
        "",
        *rows,
        "",
        *advice,
    ]
    return "\n".join(map(printable, lines))
