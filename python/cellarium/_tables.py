"""Tables that say what made them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _native

if TYPE_CHECKING:
    import pandas


def attributes(methods: Mapping[str, Any]) -> dict[str, Any]:
    """`methods` has the scenario's text, and whatever else it takes to get the table again."""
    return {"version": _native.VERSION, **methods}


def frame(data: Any, methods: Mapping[str, Any]) -> pandas.DataFrame:
    """From a dictionary of columns, or a list of rows that are dictionaries."""
    import pandas

    table = pandas.DataFrame(data)
    table.attrs.update(attributes(methods))
    return table
