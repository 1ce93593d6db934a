"""A few cells of one genome among others."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _arguments, _extras, _native
from ._arguments import Path, Rect, Size, whole
from ._individual import GenomeLike, as_genome
from ._model import Model, as_source
from ._progress import Progress
from ._settings import Backend, Device, Edges, Engine, Events, Keywords
from ._sweep import results_of, starting_from
from ._tournament import arena_of
from ._world import World

if TYPE_CHECKING:
    import pandas


class Terms(NamedTuple):
    ticks: int
    stagger: int
    established: float
    finds_kept_fields: bool


def invade(
    resident: World | GenomeLike,
    invader: GenomeLike,
    *,
    model: Model | Path | None = None,
    ticks: int = 1000,
    every: int | None = None,
    replicates: int = 20,
    settle: int | None = None,
    stagger: int = _native.USUAL_STAGGER,
    share: float | None = None,
    rect: Rect | None = None,
    convert: bool = True,
    keep: Iterable[str] | None = None,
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
    """Gives a few residents another genome, many times over, and follows their descendants beside a neutral control.

    There is a row for each run and recorded tick after the release: `run`, `seed`, each varied setting, `tick`,
    `invaders`, `population`, their `share`, and whether they are `established`. `chance` is the fraction of that
    combination's runs in which they are at that tick, and `low` and `high` are the ends of its 95% interval (Wilson's).
    So the last row has the chance of establishing. Runs in which no invader was released are left out of it.

    Each run is done again with the same residents only marked, which gives `neutral_share` and `neutral_chance`.
    `growth` is the rate for each tick at which rare invaders gain on the residents, and `growth_error` its standard
    error. Arguments that are not described here are `sweep`'s.

    Args:
        resident: A genome, which founds a world that by default is 128×128 and has no mutation. Or a world, which stays
            as it is: each run is another future of it.
        model: That of the world which a genome founds, as in `tournament`.
        ticks: How long the invaders are followed.
        settle: Ticks before the release. By default 200 for a genome, and 0 for a world.
        stagger: Each run settles for a further number of ticks below this, its `delay`, so that the runs meet every
            phase of the residents' divisions. `tick` leaves that out.
        share: The chance for each resident to become an invader. By default 0.01, or 1 within `rect`.
        rect: Where they are released, as `(x, y, width, height)`. By default everywhere.
        convert: If false, invaders are new cells on any site, empty or not, and keep nothing.
        keep: The fields that a converted resident keeps. By default its energy, and in a model file the fields that
            change within a lifetime. `attrs["keep"]` lists those.
        energy: In the competition, the invaders' energy, in place of the residents' own.
        established: The least share of the living cells that counts as established.
    """
    _extras.require("pandas", "invade")
    ticks, replicates = whole("ticks", ticks, 1), whole("replicates", replicates, 1)
    if not isinstance(established, Real) or not 0 < established <= 1:
        _arguments.refuse("established", "a number above 0, up to 1", established)
    if share is not None and (not isinstance(share, Real) or not 0 <= share <= 1):
        _arguments.refuse("share", "a number from 0 to 1", share)
    if keep is not None and not convert:
        raise ValueError("keep goes only with convert, since new cells have nothing to keep")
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
        source, start, usual_settle = arena_of(model, [resident, invader]), 0, 200
        no_mutation = {"mutation": 0} if _native.mutates(as_source("model", source)) else {}
        parameters = {**no_mutation, "genomes": resident, **parameters}
        size = 128 if size is None and "terrain" not in parameters else size
    settle = usual_settle if settle is None else whole("settle", settle)
    terms = Terms(ticks, whole("stagger", stagger), float(established), bool(convert) and keep is None)
    release = {
        "at": start + settle,
        "release": invader._spelling(),
        "density": (0.01 if rect is None else 1) if share is None else share,
        "rect": rect,
        "energy": energy,
        "keep": keep if keep is None or isinstance(keep, str) else ";".join(map(str, _arguments.listed("keep", keep))),
    }
    events = [*_arguments.listed("events", events), release]
    keywords = Keywords(parameters, size=size, edges=edges, seed=seed, events=events)
    keywords.add(
        ticks=settle + terms.stagger + ticks,
        every=max(ticks // 100, 1) if every is None else every,
        replicates=None if vary is not None and "seed" in vary else replicates,
        paired_seeds=True,
    )
    if vary is not None:
        keywords.vary(vary)
    engine = Engine.of(backend, device, threads)
    with starting_from(source, keywords), Progress("runs", progress) as report:
        columns, planned, interruption = _native.Sweep(keywords.json()).invade(terms, engine, report)
    own = {"ticks": ticks, "settle": settle, "stagger": terms.stagger, "established": terms.established}
    return results_of((dict(columns), json.loads(planned) | own, interruption), keywords, {"established": bool})
