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
    if tracking.table.outcome is None and tracking.table.reading.columns:
        account.append("  No outcome column. If the cells are forecasts, name it with --outcome.")
    advice = [f"{headline.label}: {headline.value}" for headline in said.advice]
    lines = [said.reading, *account, "", said.sentence, "", *rows, "", *advice]
    return "\n".join(map(printable, lines))
