"""A line that shows how far a long call has got."""

import sys
import time
from collections.abc import Callable

FIRST_SECONDS = 1.0
BETWEEN_SECONDS = 0.25
BAR = 24


class Progress:
    """Call it with how many are done, of how many. By default it shows only in a notebook or a terminal."""

    def __init__(self, unit: str, wanted: bool | None) -> None:
        in_notebook = "ipykernel" in sys.modules
        # A notebook paints standard error red.
        self._stream = sys.stdout if in_notebook else sys.stderr
        # A logger that stands in for the stream may have only `write`.
        in_terminal = hasattr(self._stream, "isatty") and self._stream.isatty()
        self._is_shown = self._stream is not None and ((in_notebook or in_terminal) if wanted is None else wanted)
        self._unit = unit
        self._started = time.monotonic()
        self._due = self._started + FIRST_SECONDS
        self._width = 0

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if not self._is_shown or now < self._due or total == 0:
            return
        self._due = now + BETWEEN_SECONDS
        line = f"[{'#' * (BAR * done // total):<{BAR}}] {done:,}/{total:,} {self._unit}"
        if done:
            minutes, seconds = divmod(round((now - self._started) * (total - done) / done), 60)
            line += f", {minutes:,}:{seconds:02} left"
        self._show(line)

    def _show(self, line: str, end: str = "") -> None:
        self._width = max(self._width, len(line))
        print(f"\r{line:<{self._width}}", end=end, file=self._stream, flush=True)

    def __enter__(self) -> Callable[[int, int], None]:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._show("", end="\r")
