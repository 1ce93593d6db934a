"""Sharing, strangers' links, and the last world."""

import urllib.parse
from pathlib import Path

from conftest import WORLD

SMALL = "#size=64x48&seed=1&density=0.3&until=12"


def test_a_released_creature_is_shared_with_a_second_page_and_the_command_line(visit, native):
    tab = visit(SMALL)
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


def test_a_reload_offers_the_last_world_and_a_damaged_one_is_passed_over(visit):
    tab = visit(SMALL, "no webgpu")
    tab.at_tick(12)
    tab.press("b")
    tab.click(WORLD, button="right")
    tab.titled("edited")
    tab.press("ArrowRight")
    last = tab.at_tick(13)
    tab.page.goto(tab.site)
    tab.saying("Carry on with your last world? It is a 64x48 competition world")
    # It is still there after a visit that did not take it up.
    tab.page.reload()
    tab.saying("Carry on with your last world? It is a 64x48")
    tab.press("Enter")
    assert tab.at_tick(13) == last

    damage = "localStorage['cellarium.last'] = localStorage['cellarium.last'].replace('competition', 'nothing')"
    tab.page.add_init_script(damage)
    tab.page.reload()
    tab.titled("competition 256x256")
    tab.state_when("the welcome to run", lambda state: state["tick"] > 3)
