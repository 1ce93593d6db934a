"""Files go both ways between the page and the command line."""

import json
from pathlib import Path

import PIL.Image
import pytest
from conftest import BROWSERS, DATA, WORLD


@pytest.mark.parametrize("kind", ["webgpu", "no suspending"])
def test_snapshots_and_pictures_go_both_ways(visit, native, kind):
    saved = native("--size 40x30 --seed 3 --set density=0.5 --ticks 7 --save a.cells")
    pictured = native("foragers --size 40x30 --seed 3 --ticks 9 --png b.png")
    tab = visit("#source=life&size=16&until=0", kind)
    tab.at_tick(0)
    with tab.page.expect_file_chooser() as chooser:
        tab.press("Control+o")
    chooser.value.set_files("a.cells")
    assert tab.at_tick(7)["digest"] == saved["digest"]
    assert native(tab.download("Control+s", "Enter"), "--ticks 5")["digest"] == native("a.cells --ticks 5")["digest"]

    tab.drop("b.png")
    assert tab.at_tick(9)["digest"] == pictured["digest"]
    assert native(tab.download("p"), "--ticks 0")["digest"] == pictured["digest"]
    assert PIL.Image.open(tab.download("v", "ArrowRight", "v")).format == "GIF"


@pytest.mark.parametrize("kind", BROWSERS)
def test_patterns_genomes_and_a_scenario_with_its_map_are_dropped(visit, native, kind):
    tab = visit("#source=life&size=16&until=0", kind)
    tab.at_tick(0)
    tab.drop(DATA / "life/torus.rle")
    wanted = native(str(DATA / "life/torus.rle"), "--ticks 0")["digest"]
    tab.state_when("the pattern", lambda state: state["digest"] == wanted)
    tab.press("Control+s")
    tab.page.keyboard.type("mine.rle")
    assert native(tab.download("Enter"), "--ticks 0")["digest"] == wanted

    tab.drop(DATA / "ecology/zones.toml")
    tab.saying("Open or drop them all together")
    tab.drop(DATA / "ecology/strips.npy", DATA / "ecology/zones.toml")
    wanted = native(str(DATA / "ecology/zones.toml"), "--ticks 0")["digest"]
    tab.state_when("the scenario", lambda state: state["digest"] == wanted)
    tab.titled("competition")

    tab.drop(DATA / "ecology/plain.json")
    tab.saying("Paint to release plain.")
    tab.click(WORLD)
    tab.titled("edited")
    native(tab.share(), "--ticks 0 --species species.csv")
    assert "0,plain," in Path("species.csv").read_text()
    tab.press("e")
    tab.click("Save its genome")
    assert len(json.loads(Path(tab.download("Enter")).read_text())["rules"]) == 256
