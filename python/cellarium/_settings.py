"""Keywords, in the form in which a scenario file or a sweep file would hold them."""

import itertools
import json
import os
from collections.abc import Container, Iterable, Mapping, Sequence
from numbers import Number
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy

from . import _arguments, _native
from ._arguments import Numbers, Size
from ._individual import AnyGenome, as_genome

Backend: TypeAlias = Literal["auto", "gpu", "cpu", "reference"]
Device: TypeAlias = int | str | Sequence[int]
Edges: TypeAlias = Literal["torus", "walls", "plane"]
Events: TypeAlias = Iterable[Mapping[str, Any]]


def _spelt(device: Device) -> str:
    if isinstance(device, str) or not isinstance(device, Iterable):
        return str(device)
    indices = [str(_arguments.whole("device", index, 0, _arguments.MOST_U32)) for index in device]
    if not indices:
        raise ValueError("device must list at least one index")
    return ",".join(indices)


class Engine(NamedTuple):
    """Where and how worlds run. None of it changes a result."""

    backend: str
    device: str | None
    threads: int | None
    band_rows: int | None
    portable: bool

    @classmethod
    def of(
        cls,
        backend: str,
        device: Device | None,
        threads: int | None,
        band_rows: int | None = None,
        portable: bool = False,
    ) -> "Engine":
        return cls(
            _arguments.text("backend", backend),
            None if device is None else _spelt(device),
            None if threads is None else _arguments.whole("threads", threads, 1, _arguments.MOST_U32),
            None if band_rows is None else _arguments.whole("band_rows", band_rows, 1, _arguments.MOST_U32),
            bool(portable),
        )


def _unlike(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} ({count})" for count in itertools.count(2))
    return next(it for it in itertools.chain([name], numbered) if it not in taken)


def named_genomes(given: Any) -> dict[str, AnyGenome]:
    """From one genome, a list of them, or a dictionary by name."""
    if isinstance(given, Mapping):
        return {str(name): as_genome(genome) for name, genome in given.items()}
    named: dict[str, AnyGenome] = {}
    for genome in map(as_genome, given if _arguments.is_list(given) else [given]):
        named[_unlike(genome.name, named)] = genome
    return named


class Keywords:
    """Only the types of values are looked at here."""

    def __init__(
        self,
        parameters: Mapping[str, Any],
        *,
        size: Size | None = None,
        edges: str | None = None,
        seed: int | None = None,
        events: Events = (),
    ) -> None:
        genomes = {}
        if not isinstance(parameters.get("genomes"), str | None):
            genomes = named_genomes(parameters["genomes"])
            parameters = {**parameters, "genomes": genomes}
        self._attached: dict[str, str] = {}
        self.labels: dict[str, str] = {}
        """What to call genomes, by their spelling."""
        self._keys: dict[str, Any] = {
            "attached": self._attached,
            "parameters": self._spelt("parameters", parameters),
            "events": [self._event(event) for event in _arguments.listed("events", events)],
        }
        self.add(size=size, edges=edges, seed=seed)
        if genomes:
            self._keys["species"] = list(genomes)

    def add(self, **keys: object) -> None:
        """Those that are None are left out."""
        self._keys.update((key, self._spelt(key, value)) for key, value in keys.items() if value is not None)

    def vary(self, settings: Mapping[str, Iterable[Any]]) -> None:
        if not isinstance(settings, Mapping):
            _arguments.refuse("vary", "a dictionary with a list of values for each name", settings)
        self._keys["vary"] = {
            str(name): [self._spelt(name, value) for value in _arguments.listed(f"vary's {name}", values)]
            for name, values in settings.items()
        }

    def json(self) -> str:
        return json.dumps(self._keys)

    def _event(self, event: Mapping[str, Any]) -> Any:
        if not isinstance(event, Mapping):
            _arguments.refuse("an event", "a dictionary, such as dict(at=500, kill=0.5)", event)
        keys = {key: value for key, value in event.items() if value is not None}
        if isinstance(released := keys.get("release"), AnyGenome):
            keys.setdefault("name", released.name)
        return self._spelt("an event", keys)

    def _spelt(self, name: str, value: Any) -> Any:
        if value is None or isinstance(value, str):
            return value or ""
        if name == "genomes" or isinstance(value, AnyGenome):
            genomes = named_genomes(value)
            spelling = ";".join(genome._spelling() for genome in genomes.values())
            self.labels.setdefault(spelling, _unlike(";".join(genomes), self.labels.values()))
            return spelling
        if isinstance(value, Mapping):
            return {str(key): self._spelt(key, inner) for key, inner in value.items()}
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if name == "size":
            return _arguments.size(value)
        if name == "terrain" and not isinstance(value, Number | numpy.bool_):
            label = f"array {len(self._attached) + 1}"
            self._attached[label] = _native.read_terrain(Numbers.of(name, value))
            return label
        if isinstance(value, bool | numpy.bool_):
            return str(value).lower()
        if isinstance(value, Number) or getattr(value, "shape", None) == ():
            return str(value)
        items = list(value) if _arguments.is_list(value) else [None]
        if not all(isinstance(item, str | Number) for item in items):
            _arguments.refuse(name, "a number, a string or a list of those", value)
        return (";" if any(isinstance(item, str) for item in items) else ",").join(map(str, items))
