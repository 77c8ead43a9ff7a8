"""Shows what is wrong with the input, and the ways to settle it."""

import re

import streamlit as st

from shiftdash.dashboard.choices import Choices
from shiftdash.errors import InputError

# A button's label is read as Markdown, so any label that may hold the user's text goes in a list.
_PLAIN_LABEL = re.compile(r"[A-Za-z0-9 ,'()/=-]+")
_MOST_BUTTONS = 3


def show_problem(error: InputError, choices: Choices) -> None:
    fixes = {fix.label: fix.settings for fix in error.fixes}
    with st.container(border=True, key="problem"):
        st.markdown("**One thing to settle**" if fixes else "**This cannot be used yet**")
        st.text(str(error))
        if len(fixes) <= _MOST_BUTTONS and all(map(_PLAIN_LABEL.fullmatch, fixes)):
            with st.container(horizontal=True):
                for label, settings in fixes.items():
                    st.button(label, on_click=choices.update, args=(settings,), type="primary")
        else:
            choices.control(st.selectbox, "fix", None, fixes.__getitem__, "Choose one", list(fixes))
