"""What a call had gathered when Ctrl-C stopped it."""

from typing import Any, NoReturn

_kept: Any = None


def interrupted() -> Any:
    """What the last `run`, `record`, `sweep`, `tournament` or `invade` that Ctrl-C stopped would have returned, as far
    as it had got. `None` if none has been stopped.

    The exception has the same as its `partial`.
    """
    return _kept


def keep_and_raise(partial: Any, interruption: BaseException) -> NoReturn:
    """A notebook or a prompt shows the exception and then drops it, so its words say where to look."""
    global _kept
    _kept = vars(interruption)["partial"] = partial
    if not interruption.args:
        interruption.args = ("cellarium.interrupted() has the rows so far",)
    raise interruption
