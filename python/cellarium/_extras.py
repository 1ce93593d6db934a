"""The libraries that only some calls need."""

import importlib


def require(library: str, call: str) -> None:
    """Comes before any work, which a missing library would waste."""
    try:
        importlib.import_module(library)
    except ModuleNotFoundError as cause:
        advice = f"`pip install {library}`, or install cellarium with its extra `tables`"
        raise ModuleNotFoundError(f"{call}() needs {library}: {advice}", name=library) from cause
