"""Genomes against each other, pair by pair."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _arguments, _extras, _native, _tables
from ._arguments import Path, Size, whole
from ._individual import AnyGenome, GenomeLike, Individual
from ._interruption import keep_and_raise
from ._model import Model, as_source
from ._progress import Progress
from ._settings import Backend, Device, Edges, Engine, Keywords, named_genomes

if TYPE_CHECKING:
    import pandas


def arena_of(model: Model | Path | None, genomes: Iterable[AnyGenome]) -> Model | Path:
    """The model that is given, or else the first that one of the genomes lived in."""
    if model is not None:
        return model
    individuals = [genome for genome in genomes if isinstance(genome, Individual)]
    lived_in = [individual.model for individual in individuals if individual.model is not None]
    if individuals and not lived_in:
        raise ValueError(f"the individual {individuals[0].name!r} does not say which model it is of, so give model=")
    return lived_in[0] if lived_in else "competition"


def tournament(
    genomes: Iterable[GenomeLike] | Mapping[str, GenomeLike],
    *,
    model: Model | Path | None = None,
    ticks: int = 1000,
    stagger: int | None = None,
    seeds: int = 10,
    size: Size = 128,
    seed: int = 0,
    edges: Edges | None = None,
    backend: Backend = "auto",
    device: Device | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> pandas.DataFrame:
    """Plays each genome against each other and itself, mixed evenly and with mutation off, on the same `seeds`.

    There is a row for each `genome` and `opponent`: the mean final `share`, the `low` and `high` ends of its 95%
    interval, and the number of `games`, leaving out any in which all died. `model` is any with individuals: by default
    the one that the first `Individual` lived in, or else the competition. Other arguments are `World`'s.

    Each game goes on after `ticks` for a number below `stagger`, so that they do not all end at one phase of the
    players' divisions. By default that is a quarter of `ticks`, up to 240.
    """
    _extras.require("pandas", "tournament")
    named = named_genomes(genomes)
    if not named:
        _arguments.refuse("genomes", "one genome or more", genomes)
    arena = as_source("model", arena_of(model, named.values()))
    players = [(name, genome._spelling()) for name, genome in named.items()]
    keywords = Keywords(parameters, size=size, edges=edges, seed=seed).json()
    engine = Engine.of(backend, device, threads)
    length = whole("ticks", ticks), None if stagger is None else whole("stagger", stagger), whole("seeds", seeds, 1)
    with Progress("games", progress) as report:
        columns, methods, interruption = _native.tournament(arena, players, keywords, length, engine, report)
    results = _tables.frame(dict(columns), json.loads(methods))
    if interruption is not None:
        keep_and_raise(results, interruption)
    return results
