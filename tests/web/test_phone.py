"""Fingers, on a narrow screen."""

from conftest import WORLD


def touch(tab, *moments, on=WORLD):
    """Each moment has a point for each finger, as shares of the way across and down a widget."""
    west, north, east, south = tab.until(on, lambda: tab.settle().get(on))
    session = tab.page.context.new_cdp_session(tab.page)
    kinds = ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"]
    for kind, points in zip(kinds, [*moments, []], strict=True):
        fingers = [
            {"x": west + across * (east - west), "y": north + down * (south - north), "id": finger}
            for finger, (across, down) in enumerate(points)
        ]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        tab.frames()


def edges(tab):
    world = tab.world_pixels()
    return (world[:, 1:] != world[:, :-1]).any(axis=2).mean()


def test_two_fingers_pinch_without_painting_and_one_paints(visit):
    tab = visit("#source=life&size=200&seed=1&until=2", on_a_phone=True)
    before = tab.at_tick(2)
    whole = edges(tab)
    touch(tab, *([(0.5 - half, 0.5), (0.5 + half, 0.5)] for half in (0.04, 0.05, 0.12)))
    tab.until("larger cells", lambda: edges(tab) < 0.8 * whole)
    assert tab.state() == before
    touch(tab, [(0.25, 0.5)], [(0.5, 0.5)], [(0.75, 0.55)])
    tab.state_when("a stroke", lambda state: state["population"] > before["population"] + 10)


def test_taps_release_a_creature_from_the_welcome(visit):
    tab = visit("", "no webgpu", on_a_phone=True)
    tab.titled("competition")
    for button in "Design a creature", "Release":
        tab.page.touchscreen.tap(*tab.point_in(button))
    tab.saying("Released")


def test_the_first_swipe_scrolls_the_welcome_and_one_over_a_slider_only_scrolls(visit):
    tab = visit("", "no webgpu", on_a_phone=True)

    def scrolls(start, witness):
        before = tab.point_in(witness)[1]
        touch(tab, *([(0.7, 0.5 - step)] for step in range(4)), on=start)
        tab.until(f"a swipe from {start} to scroll", lambda: tab.point_in(witness)[1] < before - 30)

    scrolls("Ask what if", "Competition")
    tab.page.evaluate("location.hash = 'size=64&seed=1&density=1&until=0'")
    before = tab.at_tick(0)
    tab.page.touchscreen.tap(*tab.point_in("Erase"))
    scrolls("Brush size", "Erase")
    tab.page.touchscreen.tap(*tab.point_in("More"))
    tab.page.touchscreen.tap(*tab.point_in(WORLD, across=0.1, down=0.8))
    assert "New seed" not in tab.settle() and tab.state() == before
    tab.page.touchscreen.tap(*tab.point_in(WORLD))
    erased = before["population"] - tab.state_when("a dab", lambda state: state != before)["population"]
    assert erased == 49, "the brush is no longer 8 wide"
