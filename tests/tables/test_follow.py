import os
import time

import pytest

from shiftdash.errors import InputError
from shiftdash.tables import limits
from shiftdash.tables.streams import follow
from shiftdash.tables.streams.follow import Follower
from tests.tables.reading import NAN, assert_same, assert_values, read

TEXT = "step,a,b\n1,0.1,0.2\n2,0.3,0.4\n"


class StoppedClock:
    """Stands in for the `time` module: files were written just now, and time passes on demand."""

    strftime = staticmethod(time.strftime)
    seconds = 0

    def monotonic(self):
        return self.seconds

    def time(self):
        return 0


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(follow, "time", StoppedClock())
    return follow.time


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.csv"


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def polled(follower):
    follower.poll()
    return follower


def test_it_waits_for_the_file_then_for_rows_then_follows(path):
    follower = polled(Follower([path]))
    assert follower.table is None and "does not exist" in follower.status
    append(path, "step,a,b\n1,0.1,")
    assert "first rows" in polled(follower).status
    append(path, "0.2\n")
    first = polled(follower).table
    assert follower.status == "" and polled(follower).table is first
    append(path, "oops\n2,0.3,0.4\n")
    assert_same(polled(follower).table, read(TEXT))
    assert follower.table.lineage is first.lineage
    assert follower.bad_lines == 1 and "Line 3" in follower.problems[0]


def swap(path, text):
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


def overwrite(path, text):
    before = path.stat().st_mtime_ns
    path.write_text(text)
    os.utime(path, ns=(before, before + 10**9))


@pytest.mark.parametrize(
    ("change", "text", "word"),
    [
        (overwrite, "step,a,b\n1,5,6\n", "truncated"),
        (overwrite, TEXT.replace("0.1", "0.9"), "rewritten"),
        (overwrite, TEXT.replace("0.1", "0.9") + "3,1,2\n", "rewritten"),
        (swap, TEXT.replace("a", "c") + "3,1,2\n", "replaced"),
        (swap, TEXT + "3,1,2\n", ""),
    ],
)
def test_a_changed_file_restarts_the_run(path, clock, change, text, word):
    path.write_text(TEXT)
    follower = polled(Follower([path]))
    lineage = follower.table.lineage
    change(path, text)
    assert_same(polled(follower).table, read(text))
    assert word in follower.status and bool(follower.status) == bool(word)
    assert (follower.table.lineage is lineage) == (not word)
    clock.seconds += 600
    assert follower.status == ""


def test_a_deleted_file_keeps_its_table(path):
    path.write_text(TEXT)
    follower = polled(Follower([path]))
    path.unlink()
    assert "does not exist" in polled(follower).status and len(follower.table.values) == 2


def test_an_open_round_is_shown_after_a_quiet_moment(path, clock):
    path.write_text("step,model,loss\n1,a,1\n1,b,2\n2,a,3\n")
    follower = polled(Follower([path]))
    assert_values(polled(follower).table, [[1, 2]])
    clock.seconds += 1
    assert_values(polled(follower).table, [[1, 2], [3, NAN]])


def test_several_files_are_joined_and_a_late_one_gets_a_moment(tmp_path, clock):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    follower = Follower(paths)
    append(paths[0], "step,loss\n1,0.1\n")
    assert polled(follower).table is None and "b.csv" in follower.status
    append(paths[1], "step,loss\n1,0.2\n")
    lineage = polled(follower).table.lineage
    append(paths[0], "2,0.3\n")
    assert len(polled(follower).table.values) == 1
    append(paths[1], "2,0.4\n3,0.5\n")
    assert_same(polled(follower).table, read(TEXT))
    clock.seconds += 1
    assert_same(polled(follower).table, read(paths))
    assert follower.table.lineage is lineage and follower.status == ""


def test_a_needed_setting_is_raised_until_the_file_settles_it(path):
    path.write_text("date,a,b\n12/01/2024,1,2\n")
    follower = Follower([path])
    for _ in range(2):
        with pytest.raises(InputError, match="--dates"):
            follower.poll()
    append(path, "13/01/2024,3,4\n")
    assert polled(follower).table.times[0].day == 12


@pytest.mark.parametrize(("limit", "size"), [("MAX_ROUNDS", 2), ("MAX_BYTES", len(TEXT))])
def test_a_limit_stops_it_and_keeps_the_table(path, monkeypatch, limit, size):
    monkeypatch.setattr(limits, limit, size)
    path.write_text(TEXT)
    follower = polled(Follower([path]))
    append(path, "3,1,2\n")
    assert "Stopped" in polled(polled(follower)).status and "limit" in follower.status
    assert_same(follower.table, read(TEXT))
