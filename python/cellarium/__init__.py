"""Evolving cellular worlds on a GPU or a CPU. One seed gives one history, bit for bit, on either.

A `World` runs any model. `sweep`, `tournament` and `invade` run many, and return tables. Bad input raises
`ValueError`, a GPU that fails `RuntimeError`, and a write that fails `OSError`.
"""

import os as _os
import sys as _sys

from . import _native
from ._genome import Direction, Genome, Neighbourhood
from ._individual import Individual
from ._interruption import interrupted
from ._invasion import invade
from ._model import Model
from ._sweep import sweep
from ._tournament import tournament
from ._world import World

__all__ = [
    "Direction",
    "Genome",
    "Individual",
    "Model",
    "Neighbourhood",
    "World",
    "interrupted",
    "invade",
    "sweep",
    "tournament",
]
__version__: str = _native.VERSION

# Pickles name a class by its module, and must outlive any change of files.
for _name in __all__:
    globals()[_name].__module__ = __name__

if _sys.platform != "win32":
    _os.register_at_fork(after_in_child=_native.note_fork)

# Without a desktop session, Mesa's layer for ordering adapters prints errors that mean nothing.
if _sys.platform == "linux" and "XDG_RUNTIME_DIR" not in _os.environ:
    _os.environ.setdefault("NODEVICE_SELECT", "1")
