"""Fingers, on a narrow screen."""


def touch(tab, *moments):
    """Each moment has a point for each finger."""
    session = tab.page.context.new_cdp_session(tab.page)
    kinds = ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"]
    for kind, points in zip(kinds, [*moments, []], strict=True):
        fingers = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        tab.frames()


def edges(tab):
    world = tab.pixels()[100:250, 20:370]
    return (world[:, 1:] != world[:, :-1]).any(axis=2).mean()


def test_two_fingers_pinch_without_painting_and_one_paints(visit):
    tab = visit("#source=life&size=200&seed=1&until=2", on_a_phone=True)
    before = tab.at_tick(2)
    tab.frames()
    whole = edges(tab)
    touch(tab, [(180, 200), (210, 200)], [(175, 200), (215, 200)], [(150, 200), (240, 200)])
    tab.until("larger cells", lambda: edges(tab) < 0.8 * whole)
    assert tab.state() == before
    touch(tab, [(100, 200)], [(200, 200)], [(300, 220)])
    tab.state_when("a stroke", lambda state: state["population"] > before["population"] + 10)


def test_taps_release_a_creature_from_the_welcome(visit):
    tab = visit("", "no webgpu", on_a_phone=True)
    tab.titled("competition")
    design = tab.main_button()
    tab.page.touchscreen.tap(*design)
    tab.page.touchscreen.tap(*tab.until("the editor", lambda: (found := tab.main_button()) != design and found))
    tab.saying("Released")
