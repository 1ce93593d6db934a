"""Sharing, and strangers' links."""

import urllib.parse
from pathlib import Path

import pytest
from conftest import BROWSERS, WORLD

SMALL = "#size=64x48&seed=1&density=0.3&until=12"


@pytest.mark.parametrize("kind", ["webgpu", "firefox"])
def test_a_released_creature_is_shared_with_a_second_page_and_the_command_line(visit, native, kind):
    tab = visit(SMALL, kind)
    before = tab.at_tick(12)
    tab.press("e")
    tab.point_in("Release")
    editor = tab.pixels()
    tab.until("the trial to move", lambda: (tab.pixels() != editor).any(axis=2).sum() > 1000)
    tab.click("Name")
    tab.page.keyboard.type("<b>Moss</b>")
    tab.click("Release")
    tab.saying("Released <b>Moss</b>")
    tab.press(*["ArrowRight"] * 3)
    shared = tab.at_tick(15)
    link = tab.share()
    assert link.startswith(f"{tab.site}#world=") and tab.page.query_selector("b") is None

    assert shared["digest"] != native("--size 64x48 --seed 1 --set density=0.3 --ticks 15")["digest"]
    assert native(link, "--ticks 0 --species species.csv")["digest"] == shared["digest"]
    assert "15,<b>Moss</b>," in Path("species.csv").read_text()
    other = visit(link.replace("#", "?token=secret#") + "&fbclid=x", "no suspending")
    assert other.at_tick(15)["digest"] == shared["digest"]
    other.press(*["ArrowLeft"] * 4, "ArrowRight")
    assert other.at_tick(12)["digest"] != before["digest"]
    assert other.share().startswith(f"{tab.site}#world=")
    tab.press("Control+z")
    assert tab.at_tick(12) == before


def test_a_bad_link_gets_a_message_and_the_welcome(visit):
    tab = visit("#world=eJwLzs9NTcpPqVRIzSlOBQA", "no webgpu")
    tab.saying("it is damaged or cut short")
    tab.titled("competition 256x256")
    markup = "<img src=//site.invalid/x>"
    for fragment, words in [
        ("world=" + "A" * 40_000, "may have up to 32,000"),
        ("source=factions&map=/etc/passwd", "no file can be named here"),
        ("genomes=mine.json", "no file can be named here"),
        ("source=" + urllib.parse.quote(markup), markup),
        ("size=0", "size"),
    ]:
        tab.press("Enter")
        tab.page.evaluate("fragment => location.hash = fragment", fragment)
        tab.saying(words)
    assert tab.page.query_selector("img") is None


def test_a_costly_link_asks_first_and_leaves_the_page_alive_while_it_catches_up(visit):
    tab = visit("#source=life&size=512&seed=1&until=9000000000", "no suspending")
    tab.saying("has to be run up to tick 9,000,000,000")
    assert tab.state() is None
    tab.press("Enter")
    tick = tab.state_when("a start", lambda state: state["tick"] > 0)["tick"]
    tab.state_when("progress", lambda state: state["tick"] > tick)

    tab.page.evaluate("location.hash = 'size=20000'")
    tab.saying("Open this link's world?")
    tab.press("Enter")
    tab.saying("of memory, and only")
    assert "life 512x512" in tab.page.title()


def test_a_link_that_the_browser_will_not_copy_is_not_called_copied(visit):
    # As in Safari, copying works only while a click is being handled.
    during_clicks = """
        navigator.clipboard.writeText = async (text) => {
            if (window.event?.type != "pointerup") throw new DOMException("refused", "NotAllowedError");
            window.copied = text;
        };
    """
    tab = visit(SMALL, "no webgpu", before=during_clicks)
    tab.at_tick(12)
    tab.click("Share")
    tab.saying("The link is not copied")
    assert "#world=" in tab.page.url
    tab.click("Copy")
    tab.saying("The link is copied")
    assert tab.page.evaluate("copied") == tab.page.url


def test_the_paste_button_takes_a_pattern_in_hand(visit):
    tab = visit("#source=life&size=32&density=0&until=0", "no webgpu", on_a_phone=True)
    tab.at_tick(0)
    tab.page.evaluate("navigator.clipboard.writeText('x = 3, y = 1, rule = B36/S23\\n3o!')")
    for button in "More", "Paste":
        tab.page.touchscreen.tap(*tab.point_in(button))
    tab.point_in("Use its rule")
    tab.page.touchscreen.tap(*tab.point_in(WORLD, down=0.2))
    tab.state_when("the stamp", lambda state: state["population"] == 3)


@pytest.mark.parametrize("kind", BROWSERS)
def test_a_pattern_runs_on_the_endless_plane(visit, native, kind):
    tab = visit("#source=life&pattern=r-pentomino&until=1500", kind)
    state = tab.at_tick(1500)
    wanted = native("life --set pattern=r-pentomino --until 1500")["digest"]
    assert (state["population"], state["digest"]) == (116, wanted)
    assert native(tab.download("f", "p"), "--ticks 0")["digest"] == wanted
