"""Debian's Firefox, which Playwright cannot drive, behind the few calls of Playwright's that the tests make."""

import contextlib
import os
import pathlib
import shutil
import subprocess
import tempfile
import types
import unittest.mock

from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

KEYS = {
    "ArrowLeft": Keys.ARROW_LEFT,
    "ArrowRight": Keys.ARROW_RIGHT,
    "Control": Keys.CONTROL,
    "Delete": Keys.DELETE,
    "Enter": Keys.RETURN,
    "Escape": Keys.ESCAPE,
    "Shift": Keys.SHIFT,
    "Space": " ",
}
EVALUATE = """
    const [source, argument, done] = arguments;
    const run = async () => { const value = window.eval(source); return typeof value == "function" ? value(argument) : value };
    run().then((value) => done([value ?? null, null]), (cause) => done([null, String(cause)]));
"""


class Firefox:
    """A new profile, on a display of its own, since a headless Firefox has no WebGL."""

    def __init__(self, patience):
        program = shutil.which(os.environ.get("FIREFOX", "firefox-esr"))
        assert program, "firefox-esr must be on the PATH, or named by FIREFOX"
        self.downloads = pathlib.Path(tempfile.mkdtemp(dir="."))
        screen = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1000x800x24"]
        self.screen = subprocess.Popen(screen, stdout=subprocess.PIPE, text=True)
        prefs = {
            "webgl.force-enabled": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(self.downloads.absolute()),
            "browser.download.alwaysOpenPanel": False,
        }
        with unittest.mock.patch.dict(os.environ, DISPLAY=f":{self.screen.stdout.readline().strip()}"):
            self.driver = Marionette(bin=program, port=0, prefs=prefs, gecko_log="firefox.log")
        self.driver.start_session()
        self.driver.timeout.script = patience
        self.first_tab = self.driver.current_window_handle

    def new_page(self):
        self.driver.switch_to_window(self.first_tab)
        return Page(self, self.driver.open(type="tab", focus=True)["handle"])

    def close(self):
        self.driver.cleanup()
        self.screen.terminate()
        self.screen.communicate()


class Page:
    def __init__(self, firefox, handle):
        self.context, self.handle = firefox, handle
        self.mouse = types.SimpleNamespace(click=self.click)
        self.keyboard = types.SimpleNamespace(press=self.press, type=self.type)

    @property
    def driver(self):
        """With this tab in front."""
        if self.context.driver.window != self.handle:
            self.context.driver.switch_to_window(self.handle)
        return self.context.driver

    def evaluate(self, source, argument=None):
        value, failure = self.driver.execute_async_script(EVALUATE, [source, argument], sandbox=None)
        assert failure is None, failure
        return value

    def goto(self, address):
        self.driver.navigate(address)

    def reload(self):
        self.driver.refresh()

    def close(self):
        self.driver.close()

    def title(self):
        return self.evaluate("document.title")

    def text_content(self, selector):
        return self.evaluate("it => document.querySelector(it)?.textContent", selector)

    inner_text = query_selector = text_content

    def is_visible(self, selector):
        return self.evaluate("it => document.querySelector(it).checkVisibility()", selector)

    def screenshot(self, **_):
        return self.driver.screenshot(format="binary", full=False)

    def click(self, x, y, button="left"):
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(round(x), round(y)).click(button=2 * (button == "right")).perform()

    def press(self, chord):
        keys, keyboard = [KEYS.get(key, key) for key in chord.split("+")], self.driver.actions.sequence("key", "keys")
        for key in keys:
            keyboard.key_down(key)
        for key in reversed(keys):
            keyboard.key_up(key)
        keyboard.perform()

    def type(self, text):
        self.driver.actions.sequence("key", "keys").send_keys(text).perform()

    @contextlib.contextmanager
    def expect_download(self, until):
        """`until` waits for a condition."""
        download, folder = types.SimpleNamespace(), self.context.downloads
        yield download

        def finished():
            files = list(folder.iterdir())
            return len(files) == 1 and files[0].suffix != ".part" and files[0].stat().st_size > 0 and files[0]

        file = until("a download", finished)
        download.value = types.SimpleNamespace(suggested_filename=file.name, save_as=file.replace)
