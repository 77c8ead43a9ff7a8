import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import shiftdash as sd
from tests.browser.driver import STREAMLIT_RUN, Server


def test_it_opens_playing_and_fits_a_laptop(demo, visit):
    tab = visit(demo.url).ready()
    expect(tab.reading).to_contain_text("1,000 rounds · 5 experts · read as losses")
    tab.page.wait_for_function("+document.querySelector('.sd-player').dataset.round > 20")
    box = tab.player.bounding_box()
    assert box["y"] + box["height"] <= 900

    tab.button("Pause").click()
    paused_at = tab.round
    tab.page.wait_for_timeout(400)
    assert tab.round == paused_at


def test_the_keyboard_steps_and_jumps_and_the_bars_show_that_round(demo, visit):
    tab = visit(demo.url).ready()
    result = sd.track(sd.simulate())
    leaders = result.path["expert"].to_numpy()
    switches = np.flatnonzero(leaders[1:] != leaders[:-1]) + 1
    for key, expected in [
        ("Home", 0),
        ("ArrowRight", 1),
        ("n", switches[0]),
        ("n", switches[1]),
        ("p", switches[0]),
        ("ArrowLeft", switches[0] - 1),
    ]:
        tab.page.keyboard.press(key)
        assert tab.round == expected
    shown = [int(text[:-1]) for text in tab.page.locator(".sd-bar span").all_inner_texts()]
    weights = [result.weights_of(name).iloc[tab.round] for name in ("auto", "tuned", "fixed")]
    assert shown == pytest.approx(100 * np.transpose(weights).ravel(), abs=0.51)
    tab.page.keyboard.press(" ")
    expect(tab.button("Pause")).to_be_visible()


def test_zoom_legend_and_playhead_survive_a_setting_and_a_typo(demo, visit):
    tab = visit(demo.url).ready()
    tab.page.keyboard.press("Home")
    tab.page.keyboard.press("n")
    tab.zoom(0.05, 0.5)
    tab.page.locator(".sd-plot .legend .traces", has_text="Hedge").first.click()
    hedge_hidden = "plot._fullData.find(s => s.name == 'Hedge').visible == 'legendonly'"
    tab.wait_for_plot(hedge_hidden)
    before = tab.x_range, tab.round

    tab.enter("Fixed alpha", 7)
    expect(tab.page.get_by_text("alpha is 7.0; it must be")).to_be_visible()
    expect(tab.player).to_be_hidden()  # no chart under settings that it was not drawn for
    tab.enter("Fixed alpha", 0.2)
    tab.wait_for_alpha(0.2)
    assert (tab.x_range, tab.round) == before
    assert tab.plot(hedge_hidden)


def test_the_pan_tool_stays_chosen(demo, visit):
    tab = visit(demo.url).ready()
    tab.zoom(0.4, 0.6)
    width = np.ptp(tab.x_range)
    tab.page.locator(".sd-plot [data-title=Pan]").click()
    for _ in range(2):
        draws = int(tab.player.get_attribute("data-drawn"))
        tab.zoom(0.6, 0.4)
        expect(tab.player).not_to_have_attribute("data-drawn", str(draws))
    assert np.ptp(tab.x_range) == pytest.approx(width)


def test_the_url_reproduces_the_page(demo, visit):
    tab = visit(f"{demo.url}/?source=simulation&seed=4&rounds=300&prior=nonsense").ready()
    tab.enter("Fixed alpha", 0.2)
    tab.wait_for_alpha(0.2)
    assert tab.page.evaluate("history.length") == 2  # Back still leaves the page
    second = visit(tab.page.url).ready()
    second.wait_for_alpha(0.2)
    expected = sd.track(sd.simulate(seed=4, rounds=300)).verdict
    expect(second.page.locator(".sd-sentence")).to_have_text(expected)
    second.open_tab("Export")
    command = "shiftdash simulate --rounds 300 --seed 4 | shiftdash run - --alpha 0.2"
    expect(second.page.get_by_test_id("stCode")).to_have_text(command)


def test_every_tab_draws_and_its_presets_reach_the_player(demo, visit):
    tab = visit(demo.url).ready()
    tab.page.keyboard.press("End")
    tab.select("Overlay other fixed alphas", "0.2")
    tab.wait_for_plot("plot.data.some(series => series.name == 'Alpha 0.2')")
    tab.page.keyboard.press("Escape")
    for name, title in [("Switches", "The switching is real"), ("Data", "The last rounds")]:
        tab.open_tab(name)
        expect(tab.page.get_by_role("heading", name=title)).to_be_visible()
    tab.open_tab("Theory")
    expect(tab.page.locator(".sd-cards:visible .js-plotly-plot")).to_have_count(4)
    tab.page.get_by_role("button", name="Use Luo's tuning").first.click()
    expect(tab.reading).not_to_contain_text("suggested")


def test_zooming_into_a_long_run_reaches_single_rounds(demo, visit):
    tab = visit(f"{demo.url}/?source=simulation&rounds=100000").ready()
    expect(tab.page.locator(".sd-thinned")).to_contain_text("Thinned")
    assert tab.plot("Math.max(...plot.data.map(series => series.x.length))") < 5000
    tab.zoom(0.4, 0.5)
    tab.zoom(0.4, 0.5)
    expect(tab.page.locator(".sd-thinned")).to_be_empty()
    low, high = tab.x_range
    rounds = np.array(tab.plot("Array.from(plot.data.find(series => series.stackgroup).x)"))
    assert set(np.diff(rounds[(rounds >= low) & (rounds <= high)])) == {1}


def test_dates_are_the_users_own_in_any_time_zone(demo, visit, tmp_path):
    hours = pd.date_range("2024-03-09 12:00", periods=48, freq="h", name="when")
    pd.DataFrame(sd.simulate(rounds=48).values, hours, list("abcde")).to_csv(tmp_path / "t.csv")
    tab = visit(demo.url, timezone_id="America/New_York", color_scheme="dark").ready()
    tab.upload(tmp_path / "t.csv")
    expect(tab.reading).to_contain_text("48 rounds")
    tab.wait_for_plot("plot._fullLayout.xaxis.type == 'date'")
    assert [pd.Timestamp(edge) for edge in tab.x_range] == [hours[0], hours[-1]]
    assert int(tab.plot("plot._fullLayout.font.color")[1:3], 16) > 200  # light ink on a dark page


def test_a_narrow_window_needs_no_sideways_scrolling(demo, visit):
    tab = visit(demo.url, viewport={"width": 420, "height": 800}).ready()
    assert tab.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= 420")
    assert tab.page.locator(".sd-window").bounding_box()["width"] > 180


def test_streamlit_run_serves_the_same_page(visit):
    with Server(command=STREAMLIT_RUN) as server:
        expect(visit(server.url).ready().reading).to_contain_text("1,000 rounds · 5 experts")


def test_eta_can_be_mistyped_and_emptied_again(demo, visit):
    tab = visit(f"{demo.url}/?source=simulation&eta=3").ready()
    box = tab.page.get_by_role("textbox", name="Learning rate, eta")
    box.fill("fast")
    box.press("Enter")
    expect(tab.page.locator(".st-key-problem")).to_contain_text("takes a number, not 'fast'")
    box.fill("")
    box.press("Enter")
    expect(tab.reading).to_contain_text("suggested")
