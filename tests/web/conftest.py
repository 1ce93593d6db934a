"""The built site in Chromium and Firefox. SITE is its folder, and PROGRAM the command line that it is compared with."""

import functools
import http.server
import io
import json
import os
import pathlib
import shutil
import subprocess
import threading
import time

import numpy
import PIL.Image
import pytest
from firefox import Firefox
from playwright.sync_api import sync_playwright

DATA = pathlib.Path(__file__).parent.parent / "data"
QUIET = "--disable-quic --disable-background-networking --disable-component-update --disable-sync"
WEBGPU = "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader --use-webgpu-adapter=swiftshader"
FLAGS = f"{QUIET} {WEBGPU} --use-angle=swiftshader --enable-unsafe-swiftshader".split()
# What each kind of browser lacks.
LACKS = {
    "webgpu": "",
    "no webgpu": "delete Navigator.prototype.gpu",
    "no suspending": "delete WebAssembly.Suspending; delete WebAssembly.promising",
}
# The main tests run in these as well as in any others that they name.
BROWSERS = ["no webgpu", "firefox"]
WORLD = "World"
# In seconds. It only keeps a broken page from hanging the tests.
PATIENCE = 240
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Tab:
    def __init__(self, page, site):
        self.page, self.site, self.errors = page, site, []
        self.is_firefox = isinstance(page.context, Firefox)
        if self.is_firefox:
            return
        page.set_default_timeout(1000 * PATIENCE)
        # The browser takes a moment to start passing on its dialog, so it is asked before any key can open one.
        page.on("filechooser", lambda _: None)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda it: it.url.startswith((site, "blob:")) or self.errors.append(f"fetched {it.url}"))

    def until(self, what, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline, f"gave up waiting for {what}. The page says: {self.says()}"
            assert not self.errors and not self.page.is_visible("#failure"), (self.errors, self.page.inner_text("body"))
            self.frames(1)
        return found

    def state(self):
        return self.page.evaluate("window.cellarium.state()")

    def state_when(self, what, condition):
        return self.until(what, lambda: (state := self.state()) and condition(state) and state)

    def at_tick(self, tick):
        state = self.state_when(f"tick {tick}", lambda state: state["tick"] == tick)
        self.titled(f"paused at tick {tick:,}")
        return state

    def says(self):
        return self.page.text_content("#messages")

    def saying(self, words):
        self.until(repr(words), lambda: words in self.says())

    def titled(self, words):
        self.until(f"{words!r} in the title", lambda: words in self.page.title())

    def frames(self, count=3):
        """Waits until what has been typed has been seen."""
        self.page.evaluate("async count => { while (count--) await new Promise(requestAnimationFrame) }", count)

    def settle(self):
        """Waits until the world has done all that was asked of it and that is drawn. Returns the widgets by name."""
        self.frames()
        first = self.page.evaluate("cellarium.automation()")["frames"]

        def settled():
            shown = self.page.evaluate("cellarium.automation()")
            return shown["frames"] > first and shown["settled"] and dict(shown["widgets"])

        return self.until("the page to settle", settled)

    def point_in(self, name, across=0.5, down=0.5):
        west, north, east, south = self.until(name, lambda: self.settle().get(name))
        return west + across * (east - west), north + down * (south - north)

    def click(self, name, **how):
        self.page.mouse.click(*self.point_in(name), **how)
        self.frames()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.frames()

    def pixels(self):
        return numpy.asarray(PIL.Image.open(io.BytesIO(self.page.screenshot(scale="css"))).convert("RGB"))

    def world_pixels(self):
        """The middle half of the part that shows the world, which no minimap or notice covers."""
        west, north, east, south = self.settle()[WORLD]
        margin_x, margin_y = (east - west) / 4, (south - north) / 4
        return self.pixels()[int(north + margin_y) : int(south - margin_y), int(west + margin_x) : int(east - margin_x)]

    def share(self):
        self.press("u")
        self.saying("The link is copied")
        take = "event => { window.pasted = event.clipboardData.getData('text'); event.stopPropagation() }"
        self.page.evaluate(f"addEventListener('paste', {take}, {{ capture: true, once: true }}); window.pasted = null")
        self.press("Control+v")
        link = self.until("the paste", lambda: self.page.evaluate("window.pasted"))
        self.press("Escape")
        return link

    def download(self, *keys):
        with self.page.expect_download(*([self.until] if self.is_firefox else [])) as download:
            self.press(*keys)
        download.value.save_as(download.value.suggested_filename)
        return download.value.suggested_filename

    def another(self, address):
        """A second tab of the same visitor."""
        tab = Tab(self.page.context.new_page(), self.site)
        tab.errors = self.errors
        tab.page.goto(self.site + address)
        return tab

    def would_ask_before_leaving(self):
        return not self.page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")

    def kept(self):
        self.settle()
        self.until("the work to be kept", lambda: not self.would_ask_before_leaving())

    def drop(self, *names):
        files = [[os.path.basename(name), list(pathlib.Path(name).read_bytes())] for name in names]
        script = """files => {
            const dataTransfer = new DataTransfer();
            files.forEach(([name, bytes]) => dataTransfer.items.add(new File([new Uint8Array(bytes)], name)));
            document.querySelector("canvas").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
        self.page.evaluate(script, files)


def serve(folder):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def launch(playwright):
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "chromium must be on the PATH, or named by CHROMIUM"
    return playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def site():
    """In a folder of the host's, as a file host would have it."""
    above, folder = os.path.split(os.path.abspath(os.environ["SITE"]))
    with serve(above) as server:
        yield f"http://127.0.0.1:{server.server_port}/{folder}/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, site):
    """Opens an address of the site as a visitor who has never been there."""
    tabs = []

    def open_tab(address, kind="webgpu", before="", on_a_phone=False):
        screen = PHONE if on_a_phone else {"viewport": {"width": 800, "height": 600}}
        if kind == "firefox":
            context = Firefox(PATIENCE)
        else:
            context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **screen)
            context.add_init_script(f"{LACKS[kind]};\n{before}")
        tabs.append(Tab(context.new_page(), site))
        tabs[-1].page.goto(address if address.startswith(site) else site + address)
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def native():
    """What `cellarium run` reaches."""

    def run(*arguments):
        words = [os.environ["PROGRAM"], "run", *" ".join(arguments).split(), "--backend", "cpu", "--json"]
        ended = subprocess.run(words, check=False, capture_output=True, text=True, timeout=300)
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    return run
