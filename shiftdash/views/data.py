"""The Data tab: how the source was read."""

import numpy as np

from shiftdash.charts.cast import cast_of
from shiftdash.tables.table import Reading
from shiftdash.tracking.tracking import Tracking
from shiftdash.views.cards import Card, Name
from shiftdash.views.phrases import count, number, times

PREVIEW_ROUNDS = 8


def data_cards(tracking: Tracking) -> list[Card]:
    reading = tracking.table.reading
    cards = [_experts_card(tracking), _preview_card(tracking)]
    if reading.columns:
        rows = [[column.name, column.role, column.reason] for column in reading.columns]
        table = [["Column", "Role", "Why"], *rows]
        cards.insert(0, Card("How it was read", " ".join(reading.notes), table=table))
    return cards


def reading_lines(reading: Reading) -> list[str]:
    """The same account for a terminal: a line for each role and reason."""
    groups: dict[str, list[str]] = {}
    for column in reading.columns:
        why = f" ({column.reason})" if column.reason and column.role != "expert" else ""
        groups.setdefault(f"{column.role}{why}", []).append(column.name)
    return [f"{role}: {', '.join(names)}" for role, names in groups.items()] + list(reading.notes)


def _experts_card(tracking: Tracking) -> Card:
    rounds, cast = tracking.rounds, cast_of(tracking)
    weights, present = tracking.recommended, rounds.present.sum(axis=0)
    rows: list[list[str | Name]] = [["Expert", "Rounds present", "Auto's next weight"]]
    for expert in np.argsort(-weights, kind="stable"):
        rows.append([Name.of(tracking, expert), f"{present[expert]:,}", f"{weights[expert]:.4f}"])
    folded = " The charts fold all but twelve into one." if len(cast.shown) < len(weights) else ""
    return Card("Experts", f"{count(len(weights), 'expert')}.{folded}", table=rows)


def _preview_card(tracking: Tracking) -> Card:
    table, shown = tracking.table, cast_of(tracking).shown
    last = np.arange(len(table.values))[-PREVIEW_ROUNDS:]
    header: list[str | Name] = ["", *(Name.of(tracking, expert) for expert in shown)]
    cells = table.values[last][:, shown]
    if table.outcome is not None:
        header.insert(1, "Outcome")
        cells = np.column_stack([table.outcome[last], cells])
    rows = [
        [label, *("" if np.isnan(cell) else number(cell) for cell in row)]
        for label, row in zip(times(tracking.rounds, last), cells, strict=True)
    ]
    return Card(
        "The last rounds", "An empty cell is an absent expert.", table=[header, *rows], wide=True
    )
