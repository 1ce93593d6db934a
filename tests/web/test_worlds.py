"""The page's worlds are the command line's, and it says when they cannot be."""

import pytest
from conftest import BROWSERS, DATA

WORLDS = [
    ("colonies", "victory=costly"),
    ("islands", "death=0.01"),
    ("life", "rule=B36/S23"),
    ("factions", ""),
    ("foragers", ""),
]
# Counts what is asked of the GPU, and keeps the device.
SPY = """
    const { submit } = GPUQueue.prototype, { requestDevice } = GPUAdapter.prototype;
    window.submissions = 0;
    GPUQueue.prototype.submit = function (work) { submissions += 1; return submit.call(this, work) };
    GPUAdapter.prototype.requestDevice = async function (it) { return window.device = await requestDevice.call(this, it) };
"""


@pytest.mark.parametrize(
    "kind, backend", [("webgpu", "gpu"), ("no webgpu", "cpu"), ("no suspending", "cpu"), ("firefox", "cpu")]
)
def test_each_model_reaches_the_native_digest_and_is_drawn(visit, native, kind, backend):
    tab = None
    for until, (source, setting) in enumerate(WORLDS, start=16):
        fragment = f"#source={source}&size=70x40&seed=1&until={until}&{setting}"
        if tab:
            tab.page.evaluate("fragment => location.hash = fragment", fragment)
        else:
            tab = visit(fragment, kind)
            tab.saying("" if backend == "gpu" else "WebGPU cannot be used in this browser")
        found = tab.at_tick(until)
        wanted = native(source, f"--size 70x40 --seed 1 --ticks {until}", setting and f"--set {setting}")
        population = wanted["statistics"]["population"]
        assert found == {"tick": until, "population": population, "digest": wanted["digest"], "backend": backend}
        assert len({*map(tuple, tab.world_pixels().reshape(-1, 3))}) > 3

    link = (DATA / "released/v1-link.txt").read_text().strip()
    tab.page.evaluate("fragment => location.hash = fragment", link.partition("#")[2])
    assert tab.at_tick(12)["digest"] == native(link, "--ticks 0")["digest"]


def test_webgl_draws_the_discs_and_arrows_that_webgpu_does(visit):
    pictures = []
    for kind in ["webgpu", "no webgpu"]:
        tab = visit("#size=24&seed=1&density=0.5&until=5&backend=cpu", kind)
        tab.at_tick(5)
        pictures.append(tab.world_pixels().astype(int))
    assert pictures[0].std() > 30 and (abs(pictures[0] - pictures[1]) > 8).mean() < 0.002


def test_without_webgpu_the_welcome_has_a_smaller_world_that_runs(visit):
    tab = visit("", "no webgpu")
    tab.titled("competition 256x256")
    assert tab.state_when("ticks", lambda state: state["tick"] > 10)["backend"] == "cpu"


def test_a_gpu_that_fails_its_first_check_gives_way_to_the_cpu(visit, native):
    fault = """
        const { createShaderModule } = GPUDevice.prototype;
        GPUDevice.prototype.createShaderModule = function (it) {
            return createShaderModule.call(this, { ...it, code: it.code.replace(/0x1BD11BDA/i, "0x1BD11BDB") });
        };
    """
    tab = visit("#source=foragers&size=40&seed=1&until=9", before=fault)
    tab.saying("failed its check for the model foragers")
    found = tab.at_tick(9)
    assert (found["backend"], found["digest"]) == ("cpu", native("foragers --size 40 --seed 1 --ticks 9")["digest"])


def test_a_hidden_tab_does_no_work_and_a_lost_device_gives_a_message_and_loses_nothing(visit):
    tab = visit("#source=life&size=64&seed=1", before=SPY)
    tab.state_when("ticks", lambda state: state["tick"] > 3)
    hide = """hidden => {
        Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    tab.page.evaluate(hide, True)
    hidden = tab.state()

    def submissions_during(frames):
        before = tab.page.evaluate("submissions")
        tab.frames(frames)
        return tab.page.evaluate("submissions") - before

    tab.until("the last frames to be drawn", lambda: submissions_during(30) == 0)
    assert (submissions_during(90), tab.state()) == (0, hidden)
    tab.page.evaluate(hide, False)
    tab.state_when("more ticks", lambda state: state["tick"] > hidden["tick"])

    tab.press("Space")
    last = tab.state_when("a pause", lambda state: f"paused at tick {state['tick']:,}" in tab.page.title())
    tab.kept()
    tab.page.evaluate("device.destroy()")
    assert "was lost" in tab.page.wait_for_selector("#cause").inner_text()
    tab.page.click("#reload")
    tab.saying("Carry on where you left off?")
    tab.press("Enter")
    assert tab.at_tick(last["tick"]) == last


@pytest.mark.parametrize("kind", BROWSERS)
def test_the_computer_plays_a_duel_that_outlasts_a_reload(visit, kind):
    tab = visit("#source=life&size=16&until=0", kind)
    tab.at_tick(0)
    tab.press("Escape")
    tab.click("Two-player game")
    tab.titled("the two-player game")
    tab.click("Play")
    tab.titled("Round 1 of")
    tab.press("Space")
    tab.titled("Round 2 of")
    tab.kept()
    tab.page.reload()
    tab.saying("1 vs 1: Round 2 of")
    tab.press("Enter")
    tab.titled("Round 2 of")


def test_the_certify_page_shows_its_report(visit):
    tab = visit("certify.html#life")
    tab.page.click("#quick")
    assert tab.page.wait_for_selector("#report h2, #report .fault").inner_text().endswith(": passed")
    rows = [row.split("\t") for row in tab.page.locator("#report table").first.locator("tr").all_inner_texts()[1:]]
    assert [(row[0], row[-1]) for row in rows] == [("life", "exact")] * 3
