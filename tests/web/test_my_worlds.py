"""What a visitor has done is there at the next visit, whatever happened in between."""

import json

import pytest
from conftest import BROWSERS, DATA, WORLD

LINK = "#source=colonies&size=96x64&seed=1&until=100"
OFFER = "Carry on where you left off?"


def paint(tab):
    before = tab.state()
    tab.press("b")
    tab.click(WORLD)
    painted = tab.state_when("the paint", lambda state: state != before)
    tab.kept()
    return painted


@pytest.mark.parametrize("kind", BROWSERS)
def test_paint_outlasts_closing_reloading_other_links_and_an_idle_tab(visit, kind):
    first = visit(LINK, kind)
    first.at_tick(100)
    painted = paint(first)
    first.page.close()

    idle = first.another(LINK)
    idle.saying(f"{OFFER} Colonies: 96x64, tick 100. Last edit: Founders")
    idle.press("Enter")
    idle.state_when("the painted world", lambda state: state == painted)

    tab = first.another("#source=life&size=16&until=3")
    tab.at_tick(3)
    tab.press("Escape")
    tab.click("Open Colonies")
    tab.at_tick(100)
    tab.press("ArrowRight", "ArrowRight")
    later = tab.at_tick(102)
    tab.click(WORLD)
    tab.press("ArrowLeft", "ArrowLeft", "Shift+Delete", "Control+z")
    tab.kept()
    idle.page.close()

    for answer in "Escape", "Enter":
        tab.page.reload()
        tab.saying(OFFER)
        tab.press(answer)
    assert tab.at_tick(100) == painted
    tab.press("ArrowRight", "ArrowRight")
    assert tab.at_tick(102) == later


def test_reloading_while_a_world_catches_up_loses_nothing(visit):
    tab = visit("#source=colonies&size=96x64&seed=1&until=1500", "no webgpu")
    tab.at_tick(1500)
    painted = paint(tab)
    for _ in range(3):
        tab.page.reload()
        tab.saying(OFFER)
        tab.press("Enter")
    tab.state_when("the painted world", lambda state: state == painted)


@pytest.mark.parametrize("kind", BROWSERS)
def test_a_world_with_no_timeline_comes_back_from_its_cells(visit, kind):
    tab = visit("#source=life&size=16&until=0", kind)
    tab.at_tick(0)
    tab.drop(DATA / "released/v1-fork.cells")
    tab.titled("competition")
    painted = paint(tab)
    tab.page.reload()
    tab.saying(f"{OFFER} v1-fork")
    tab.press("Enter")
    tab.state_when("the painted world", lambda state: state == painted)


def test_a_full_store_is_told_and_the_page_asks_before_leaving_until_the_world_is_saved(visit):
    full = "IDBObjectStore.prototype.put = function () { Object.defineProperty(this.transaction, 'error', "
    full += "{ value: new DOMException('', 'QuotaExceededError') }); this.transaction.abort() }"
    tab = visit(LINK, "no webgpu", before=full)
    tab.at_tick(100)
    assert not tab.would_ask_before_leaving()
    tab.press("b")
    tab.click(WORLD)
    tab.saying("Colonies is not kept in My worlds: the browser's storage is full")
    assert tab.would_ask_before_leaving()
    tab.download("Control+s", "Enter")
    tab.kept()


def test_the_last_world_of_an_earlier_version_moves_into_my_worlds(visit, native):
    stored = json.dumps((DATA / "released/v1-last-world.json").read_text())
    tab = visit("", "no webgpu", before=f"sessionStorage.once ??= localStorage['cellarium.last'] = {stored}")
    tab.until("the move", lambda: tab.page.evaluate("localStorage.length") == 0)
    tab.page.reload()
    tab.click("Open Your last world")
    wanted = native(str(DATA / "released/v2-edited.png"), "--ticks 0")["digest"]
    tab.state_when("the last world", lambda state: state["digest"] == wanted)
