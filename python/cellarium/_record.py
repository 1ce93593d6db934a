"""A world's arrays over time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol

import numpy
from numpy.typing import NDArray

from . import _arguments, _native, _tables
from ._arguments import Rect
from ._interruption import keep_and_raise

if TYPE_CHECKING:
    import xarray


class Recorded(Protocol):
    """What this needs of a `World`."""

    @property
    def model(self) -> str: ...
    @property
    def fields(self) -> list[str]: ...
    @property
    def scenario(self) -> str: ...
    def array(self, field: str, rect: Rect | None = None) -> NDArray[Any]: ...
    def species(self) -> dict[str, int]: ...


def record(world: Recorded, names: list[str], rect: Rect, ticks: Iterator[int], count: int) -> xarray.Dataset:
    """`ticks` runs the world, and stops it `count` times."""
    import xarray

    x, y, width, height = rect
    samples = {name: world.array(name, (0, 0, 1, 1)) for name in names}
    site_bytes = sum(sample.nbytes for sample in samples.values())
    _native.check_room("the record", min(count * width * height * site_bytes, _arguments.MOST_U64))
    stacks = {name: numpy.empty((count, height, width, *it.shape[2:]), it.dtype) for name, it in samples.items()}
    recorded: list[int] = []
    has_species = "species" in names and "species" not in world.fields
    species: dict[str, int] = {}

    def so_far() -> xarray.Dataset:
        rows, columns = ("site_y", "site_x") if {"x", "y"} & set(names) else ("y", "x")

        def dimensions(name: str) -> tuple[str, ...]:
            return ("tick", rows, columns, "neighbourhood" if world.model == "competition" else f"{name}_index")

        legend = {"species": list(species)} if has_species else {}
        return xarray.Dataset(
            {name: (dimensions(name)[: stack.ndim], stack[: len(recorded)]) for name, stack in stacks.items()},
            {"tick": recorded, rows: numpy.arange(y, y + height), columns: numpy.arange(x, x + width)},
            _tables.attributes({"model": world.model, "scenario": world.scenario, **legend}),
        )

    try:
        for tick in ticks:
            for name, stack in stacks.items():
                stack[len(recorded)] = world.array(name, rect)
            if has_species:
                # A species' position in the world's list can change, and its number in a record must not.
                numbers = numpy.array([0, *(species.setdefault(name, len(species) + 1) for name in world.species())])
                stacks["species"][len(recorded)] = numbers[stacks["species"][len(recorded)]]
            recorded.append(tick)
    except KeyboardInterrupt as interruption:
        keep_and_raise(so_far(), interruption)
    return so_far()
