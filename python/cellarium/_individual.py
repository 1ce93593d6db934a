"""Cells of model files, with their genes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._arguments import Path
from ._genome import Genome
from ._model import Model


def _numbers(name: str, given: ArrayLike) -> list[float]:
    values = _arguments.array(name, given)
    if values.dtype.kind not in "biuf" or values.ndim > 1 or values.size == 0:
        _arguments.refuse(name, "a number or a list of numbers", given)
    return [float(value) for value in values.reshape(-1)]


def _field(name: object) -> str:
    if not isinstance(name, str) or not name.isidentifier() or name == "genes":
        _arguments.refuse("a key of cell", "the name of a field of `Cell`", name)
    return name


class Individual:
    """A `Cell` of a model file and its genes, which are to that model what a `Genome` is to the competition.

    Two are equal if their fields and genes are.

    Args:
        cell: A number or a list for every field of `Cell`. By default the first field is 1, and any others are 0.
        genes: As many as the model's `GENES`, each from 0 to 65,535.

    Attributes:
        name: What its species is called.
        note: For people. It is kept in the individual's file.
        model: The one that it lived in, if that is known. A tournament or an invasion takes it by default.
    """

    def __init__(
        self,
        cell: Mapping[str, ArrayLike] | None = None,
        genes: ArrayLike = (),
        *,
        name: str = "individual",
        note: str = "",
        model: Model | None = None,
    ) -> None:
        if not isinstance(cell, Mapping | None):
            _arguments.refuse("cell", "a dictionary of fields", cell)
        if not isinstance(model, Model | None):
            _arguments.refuse("model", "a Model", model)
        self._cell = {_field(field): _numbers(field, values) for field, values in (cell or {}).items()}
        self._genes = [_arguments.whole("a gene", gene, 0, 0xFFFF) for gene in _arguments.listed("genes", genes)]
        self.name = _arguments.text("name", name)
        self.note = _arguments.text("note", note)
        self.model = model

    @classmethod
    def load(cls, path: Path) -> Individual:
        """Reads an individual's file, such as `--champion` writes, and takes its name."""
        (cell, genes, note, model), name = _native.load_individual(_arguments.path("an individual", path))
        lived_in = None if model is None else Model(model[1], model[0])
        return cls(cell, genes, name=name or "individual", note=note, model=lived_in)

    def save(self, path: Path) -> None:
        """Writes an individual's file, which is JSON."""
        model = None if self.model is None else (self.model.name, self.model.text)
        _native.save_individual((self._cell, self._genes, self.note, model), _arguments.path("path", path))

    @property
    def cell(self) -> dict[str, float | list[float]]:
        """A copy of its fields. Whatever their types, they are floats here, which hold each of them exactly."""
        return {field: values[0] if len(values) == 1 else list(values) for field, values in self._cell.items()}

    @property
    def genes(self) -> NDArray[numpy.uint16]:
        """A copy of its genes, as in `World.array("genes")[y, x]`."""
        return numpy.array(self._genes, numpy.uint16)

    def _spelling(self) -> str:
        return _native.spell_individual((self._cell, self._genes, "", None))

    def __eq__(self, other: object) -> bool:
        return self._spelling() == other._spelling() if isinstance(other, Individual) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._spelling())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._cell, self._genes), {"name": self.name, "note": self.note, "model": self.model}

    def __repr__(self) -> str:
        return f"<Individual {self.name!r}, {self.cell}, {len(self._genes)} genes>"


AnyGenome: TypeAlias = Genome | Individual
GenomeLike: TypeAlias = AnyGenome | Path
"""A genome or an individual, or what `load` takes for either."""


def as_genome(given: GenomeLike) -> AnyGenome:
    if isinstance(given, AnyGenome):
        return given
    return (Individual if _native.is_individual(_arguments.path("a genome", given)) else Genome).load(given)
