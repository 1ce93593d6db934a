"""Many worlds, side by side."""

from __future__ import annotations

import contextlib
import os
import tempfile
import uuid
from collections.abc import Iterable, Mapping
from numbers import Real
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Literal

from . import _arguments, _extras, _native
from ._arguments import Path, Rect, Size, whole
from ._individual import AnyGenome, GenomeLike, Individual, as_genome
from ._interruption import keep_and_raise
from ._model import Model, as_source
from ._progress import Progress
from ._settings import Backend, Device, Edges, Engine, Events, Keywords, named_genomes
from ._world import World

if TYPE_CHECKING:
    import pandas

Z_95 = NormalDist().inv_cdf(0.975)


def _varied(table: pandas.DataFrame) -> list[str]:
    columns = list(table.columns)
    return columns[columns.index("seed") + 1 : columns.index("tick")]


def sweep(
    source: World | Model | Path = "competition",
    *,
    ticks: int | None = None,
    every: int | None = None,
    replicates: int | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    paired_seeds: bool | None = None,
    table: Literal["statistics", "species"] = "statistics",
    size: Size | None = None,
    seed: int | None = None,
    edges: Edges | None = None,
    events: Events = (),
    backend: Backend = "auto",
    device: Device | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> pandas.DataFrame:
    """Runs every combination of some settings many times, and returns what `cellarium sweep` writes as `results.csv`.

    Its columns are `run`, `seed`, each varied setting, and the statistics from `tick` on. Arguments that are not
    described here are `World`'s. After Ctrl-C, `cellarium.interrupted()` has the rows so far.

    Args:
        source: What `World` takes; or a world, of which each run is another future; or, with no other settings, the
            path of a sweep file.
        ticks: The length of each run.
        every: Ticks between rows. By default a hundredth of `ticks`.
        replicates: Runs of each combination. By default 1.
        vary: A list of values for each parameter to vary, or for `size`, `edges` or `seed`. A zone's is named
            `"zone2.death"`, and a key of an event with the name `storm` is `"storm.kill"`.
        paired_seeds: Whether every combination has the same seeds, which makes their differences less noisy.
        table: With `"species"`, the rows have `species` and `cells` in place of the statistics.
        seed: From which the runs' own are derived. By default 0.
    """
    _extras.require("pandas", "sweep")
    import pandas

    keywords = Keywords(parameters, size=size, edges=edges, seed=seed, events=events)
    keywords.add(ticks=ticks, every=every, replicates=replicates, paired_seeds=paired_seeds)
    if vary is not None:
        keywords.vary(vary)
    engine = Engine.of(backend, device, threads)
    with contextlib.ExitStack() as stack:
        if ticks is not None:
            if isinstance(source, World):
                snapshot = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "world.cells")
                source.save(snapshot)
                source = snapshot
            if isinstance(source, Model):
                keywords.add(model=source.name, code=source.text)
            else:
                keywords.add(source=_arguments.path("source", source))
            plan = _native.Sweep(keywords.json())
        elif (
            not isinstance(source, World | Model)
            and _arguments.path("source", source).lower().endswith(".toml")
            and keywords.json() == Keywords({}).json()
        ):
            plan = _native.Sweep.read(_arguments.path("source", source))
        else:
            raise ValueError("a sweep needs ticks, or else a sweep file with no other settings")
        report = stack.enter_context(Progress("runs", progress))
        columns, interruption = plan.run(_arguments.text("table", table), engine, report)
        results = pandas.DataFrame(dict(columns))
        # Windows cannot remove a file that is open.
        del plan
    for name in _varied(results):
        try:
            results[name] = pandas.to_numeric(results[name])
        except ValueError:
            results[name] = results[name].replace(keywords.labels)
    if interruption is not None:
        keep_and_raise(results, interruption)
    return results


def _arena(model: Model | Path | None, genomes: Iterable[AnyGenome]) -> Model | Path:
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
    """
    _extras.require("pandas", "tournament")
    import pandas

    named = named_genomes(genomes)
    if not named:
        _arguments.refuse("genomes", "one genome or more", genomes)
    arena = as_source("model", _arena(model, named.values()))
    players = [(name, genome._spelling()) for name, genome in named.items()]
    keywords = Keywords(parameters, size=size, edges=edges, seed=seed).json()
    engine = Engine.of(backend, device, threads)
    with Progress("games", progress) as report:
        columns, interruption = _native.tournament(
            arena, players, keywords, [whole("ticks", ticks), whole("seeds", seeds, 1)], engine, report
        )
    results = pandas.DataFrame(dict(columns))
    if interruption is not None:
        keep_and_raise(results, interruption)
    return results


def invade(
    resident: World | GenomeLike,
    invader: GenomeLike,
    *,
    model: Model | Path | None = None,
    ticks: int = 1000,
    every: int | None = None,
    replicates: int = 20,
    settle: int | None = None,
    share: float | None = None,
    rect: Rect | None = None,
    energy: int | None = None,
    established: float = 0.1,
    vary: Mapping[str, Iterable[Any]] | None = None,
    size: Size | None = None,
    seed: int = 0,
    edges: Edges | None = None,
    events: Events = (),
    backend: Backend = "auto",
    device: Device | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> pandas.DataFrame:
    """Releases a few cells of one genome among others, many times over, and follows their descendants.

    There is a row for each run and recorded tick after the release: `run`, `seed`, each varied setting, `tick`,
    `invaders`, `population`, their `share`, and whether they are `established`. `chance` is the fraction of that
    combination's runs in which they are at that tick, and `low` and `high` are the ends of its 95% interval (Wilson's).
    So the last row has the chance of establishing. Arguments that are not described here are `sweep`'s.

    Args:
        resident: A genome, which founds a world that by default is 128×128 and has no mutation. Or a world, which stays
            as it is: each run is another future of it.
        model: That of the world which a genome founds, as in `tournament`.
        ticks: How long the invaders are followed.
        settle: Ticks before the release. By default 200 for a genome, and 0 for a world.
        share: The chance for each site to get an invader. By default 0.01, or 1 within `rect`.
        rect: Where they are released, as `(x, y, width, height)`. By default everywhere.
        energy: Theirs, in the competition. By default the world's parameter `energy`.
        established: The least share of the living cells that counts as established.
    """
    _extras.require("pandas", "invade")
    ticks, replicates = whole("ticks", ticks, 1), whole("replicates", replicates, 1)
    if not isinstance(established, Real) or not 0 < established <= 1:
        _arguments.refuse("established", "a number above 0, up to 1", established)
    if share is not None and (not isinstance(share, Real) or not 0 <= share <= 1):
        _arguments.refuse("share", "a number from 0 to 1", share)
    invader = as_genome(invader)
    source: World | Model | Path
    if isinstance(resident, World):
        if not resident._facts["individuals"]:
            _arguments.refuse("resident", "a genome or a world with individuals", resident.model)
        if model is not None:
            raise ValueError("model goes only with a resident genome, since a world has its own")
        source, start, usual_settle = resident, resident.tick, 0
    else:
        resident = as_genome(resident)
        source, start, usual_settle = _arena(model, [resident, invader]), 0, 200
        no_mutation = {"mutation": 0} if _native.mutates(as_source("model", source)) else {}
        parameters = {**no_mutation, "genomes": resident, **parameters}
        size = 128 if size is None and "terrain" not in parameters else size
    settle = usual_settle if settle is None else whole("settle", settle)
    # Unlike any species that the world has. Names never change a result.
    name = uuid.uuid4().hex
    density = (0.01 if rect is None else 1) if share is None else share
    release = {
        "at": start + settle,
        "release": invader,
        "name": name,
        "density": density,
        "rect": rect,
        "energy": energy,
    }
    try:
        counts = sweep(
            source,
            ticks=settle + ticks,
            every=max(ticks // 100, 1) if every is None else every,
            replicates=None if vary is not None and "seed" in vary else replicates,
            vary=vary,
            paired_seeds=True,
            table="species",
            size=size,
            seed=seed,
            edges=edges,
            events=[*_arguments.listed("events", events), release],
            backend=backend,
            device=device,
            threads=threads,
            progress=progress,
            **parameters,
        )
    except KeyboardInterrupt as interruption:
        if "partial" not in vars(interruption):
            raise
        keep_and_raise(_invasions(vars(interruption)["partial"], name, start + settle, established), interruption)
    return _invasions(counts, name, start + settle, established)


def _invasions(counts: pandas.DataFrame, invader: str, release: int, established: float) -> pandas.DataFrame:
    """From the cells of each species in each run."""
    counts["population"] = counts.groupby(["run", "tick"])["cells"].transform("sum")
    table = counts[(counts["species"] == invader) & (counts["tick"] > release)]
    table = table.drop(columns="species").rename(columns={"cells": "invaders"}).reset_index(drop=True)
    table["share"] = table["invaders"] / table["population"]
    table["established"] = table["share"] >= established
    replicates = table.groupby([*_varied(table), "tick"], dropna=False)["established"]
    table["chance"] = replicates.transform("mean")
    table["low"], table["high"] = _wilson(table["chance"], replicates.transform("size"))
    return table


def _wilson(
    chance: pandas.Series[float], trials: pandas.Series[int]
) -> tuple[pandas.Series[float], pandas.Series[float]]:
    """Unlike the usual interval, it is sound where all trials or none succeed."""
    weight = Z_95**2 / trials
    middle = (chance + weight / 2) / (1 + weight)
    margin = (weight * chance * (1 - chance) + weight**2 / 4) ** 0.5 / (1 + weight)
    return (middle - margin).clip(0, chance), (middle + margin).clip(chance, 1)
