import shlex

from hypothesis import given
from hypothesis import strategies as st

from shiftdash.cli.run import run
from shiftdash.options import build, command_line
from shiftdash.settings import Settings

names = st.text("ab ,'\"$-;é", min_size=1).map(str.strip).filter(bool)


@given(
    st.builds(
        Settings,
        alpha=st.floats(0, 0.99),
        eta=st.none() | st.floats(1e-12, 1e12),
        gains=st.booleans(),
        time=st.none() | st.just("") | names,
        experts=st.none() | st.lists(names, min_size=1).map(tuple),
        where=st.lists(st.tuples(names, names)).map(tuple),
    )
)
def test_the_command_that_is_shown_gives_the_same_settings(settings):
    _, _, *words = shlex.split(command_line(["run", "t.csv"], settings))
    assert build(Settings, run.make_context("run", words).params) == settings


def test_a_filter_keeps_an_equals_sign_in_its_column():
    assert Settings.of(where={"k=3": "a=b"}).where == (("k=3", "a=b"),)
