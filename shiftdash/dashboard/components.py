"""Mounts the player and the cards, which the browser draws from packed views."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from shiftdash.views.assets import script, styles
from shiftdash.views.cards import Card
from shiftdash.views.packing import pack

_HERE = Path(__file__).parent


def add_styles() -> None:
    st.html(f"<style>{styles()}{(_HERE / 'page.css').read_text('utf-8')}</style>")


def mount_player(data: dict[str, Any]) -> None:
    """It reports its zoom as the state `window`, and asks for news by the trigger `pull`."""
    _component()(
        key="player", data=data, on_window_change=lambda: None, on_pull_change=lambda: None
    )


def mount_cards(key: str, cards: list[Card]) -> None:
    _component()(key=key, data={"cards": pack(cards)})


def _component() -> Callable[..., Any]:
    # Registering belongs to a running server. A shadow root would displace Plotly's legend.
    return st.components.v2.component(
        "shiftdash", js=script(_HERE / "component.js"), isolate_styles=False
    )
