"""`streamlit run app.py` opens the same dashboard as `shiftdash`."""

import streamlit as st

from shiftdash.dashboard.guard import local_only
from shiftdash.dashboard.page import page
from shiftdash.dashboard.server import ROUTES

app = st.App(page, routes=ROUTES, middleware=local_only())
