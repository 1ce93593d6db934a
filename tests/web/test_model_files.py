"""Model files in a page, where a link can bring them."""

from pathlib import Path

import pytest
from conftest import BROWSERS, DATA, WORLD

EMPTY = "#source=life&size=16&until=0"
RULES = "The text of the rules"


def with_rule(name, declarations, body):
    rule = f"fn tick(me: Cell) -> Cell {{ var x = me.a + 1; {body} return Cell(x); }}"
    Path(name).write_text(f"//! @size(8)\nstruct Cell {{ a: u32 }}\n{declarations}\n{rule}")
    return name


@pytest.mark.parametrize(
    ("kind", "file", "brush"),
    [(kind, "busy.wgsl", "Hot spot") for kind in ["webgpu", *BROWSERS]] + [("webgpu", "breeding.wgsl", "Seedling")],
)
def test_a_dropped_file_is_painted_on_and_shared_with_the_command_line(visit, native, kind, file, brush):
    tab = visit(EMPTY, kind)
    tab.at_tick(0)
    tab.drop(DATA / "model-files" / file)
    tab.titled(file)
    tab.press("ArrowRight")
    tab.click(brush)
    tab.click(WORLD)
    tab.press(*["ArrowRight"] * 3)
    digest, link = tab.at_tick(4)["digest"], tab.share()
    assert native(link, "--ticks 0")["digest"] == digest
    other = visit(link, "no suspending")
    if file == "breeding.wgsl":
        # Its loop over the arrivals could be a long one.
        other.saying("Open this link's world?")
        other.press("Enter")
    assert other.at_tick(4)["digest"] == digest


@pytest.mark.parametrize("kind", ["webgpu", "firefox"])
def test_the_deepest_files_fit_a_pages_stack_and_mistakes_and_faults_leave_it_alive(visit, native, kind):
    tab = visit(EMPTY, kind)
    tab.at_tick(0)
    calls = "fn g0() {}" + "".join(f"fn g{n + 1}() {{ g{n}(); }}" for n in range(150))
    constants = "const c0 = 1u;" + "".join(f"const c{n + 1} = c{n} + 1;" for n in range(60))
    for name in [
        with_rule("sum.wgsl", "", f"x = x{' + x' * 250};"),
        with_rule("brackets.wgsl", "", f"x = {'abs(' * 90}x{')' * 90};"),
        with_rule("branches.wgsl", "", "".join(f"if x == {n} {{ x += {n}; }} else " for n in range(95)) + "{}"),
        with_rule("constants.wgsl", constants, f"x = {'abs(' * 90}x + c60{' + x' * 150}{')' * 90};"),
        with_rule("calls.wgsl", calls, "g150();"),
    ]:
        tab.drop(name)
        tab.titled(name)
        tab.press("ArrowRight")
        assert tab.at_tick(1)["digest"] == native(name, "--ticks 1")["digest"]

    tab.drop(with_rule("mistake.wgsl", "", "x = <b>;"))
    tab.saying("mistake.wgsl: line 4")
    tab.drop(with_rule("endless.wgsl", "", "while now() == 1 { x++; }"))
    tab.titled("endless.wgsl")
    tab.press("ArrowRight", "ArrowRight")
    tab.saying("at tick 1, site (0, 0), loops have gone round more than 60,000 times")
    tab.at_tick(1)


def test_a_fingers_first_tap_puts_the_cursor_on_its_line(visit):
    tab = visit("#source=ant&size=16&until=0", "no webgpu", on_a_phone=True)
    tab.at_tick(0)
    tab.page.touchscreen.tap(*tab.point_in("Rules"))
    west, north = tab.point_in(RULES, 0.8, 0)
    tab.page.touchscreen.tap(west, north + 10)
    tab.settle()
    tab.page.keyboard.insert_text("s")
    tab.page.touchscreen.tap(*tab.point_in("Save as…"))
    tab.settle()
    assert Path(tab.download("Enter")).read_text().startswith("//! Langton's ants\n")


@pytest.mark.parametrize("kind", ["webgpu", "no suspending"])
def test_a_library_model_is_changed_while_it_runs_and_its_text_outlasts_a_reload(visit, native, kind):
    tab = visit("#source=ising&size=32&seed=1&until=3", kind)
    tab.at_tick(3)
    tab.click("Rules")
    # The middle of the text is scrolled out of sight.
    tab.page.mouse.click(*tab.point_in(RULES, down=0.1))
    tab.settle()
    tab.press("Control+a")
    tab.page.keyboard.type("struct Cell { spin: i32 } fn tick(me: Cell) -> Cell { return Cell(max(me.spin, 0)); }")
    tab.page.keyboard.type("//! @size(256)")
    tab.press("Control+Enter")
    tab.saying("under the new rules")
    tab.press("Escape", "ArrowRight")
    state = tab.at_tick(4)
    assert 0 < state["population"] < 1024
    assert native(tab.share(), "--ticks 0")["digest"] == state["digest"]

    tab.click(RULES)
    tab.press("Control+End")
    tab.page.keyboard.type(" not yet applied")
    tab.kept()
    tab.page.reload()
    tab.saying("Rules of ising")
    tab.press("Enter")
    tab.click("Save as…")
    assert Path(tab.download("Enter")).read_text().endswith("//! @size(256) not yet applied")
