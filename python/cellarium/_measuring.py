"""A sweep whose worlds are shown to the caller's own functions, which are called on the caller's thread."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeAlias

from . import _arguments, _native
from ._settings import Engine
from ._world import World

Measure: TypeAlias = Callable[[World], Mapping[str, Any]]
Outcome: TypeAlias = tuple[dict[str, Any], dict[str, Any], BaseException | None]
"""Columns, what made them, and the exception that cut them short, if any did."""


class Run(NamedTuple):
    world: World
    labels: list[Any]
    rows: list[dict[str, Any]]


class MeasuredSweep:
    def __init__(
        self,
        plan: _native.Sweep,
        table: str,
        engine: Engine,
        measure: Measure | None,
        finished: Callable[[World], object] | None,
    ) -> None:
        for name, function in [("measure", measure), ("finished", finished)]:
            if function is not None and not callable(function):
                _arguments.refuse(name, "a function that takes a world", function)
        self._plan, self._table, self._measure, self._finished = plan, table, measure, finished
        self._outline = json.loads(plan.outline(table, engine))
        self._engine = engine._replace(backend=self._outline["backend"], threads=self._outline["threads"])
        self._rows_of_runs: list[list[dict[str, Any]]] = []

    def run(self, report: Callable[[int, int], None]) -> Outcome:
        count, at_once = self._outline["runs"], self._outline["at_once"]
        interruption = None
        try:
            with ThreadPoolExecutor(at_once) as pool:
                for first in range(0, count, at_once):
                    self._side_by_side(range(first, min(first + at_once, count)), pool, report)
        except KeyboardInterrupt as caught:
            interruption = caught
        rows = list(itertools.chain(*self._rows_of_runs))
        names = dict.fromkeys(itertools.chain(self._outline["columns"], *rows))
        columns = {name: [row.get(name, math.nan) for row in rows] for name in names}
        return columns, self._outline["methods"], interruption

    def _side_by_side(self, numbers: range, pool: Executor, report: Callable[[int, int], None]) -> None:
        runs = list(pool.map(self._start, numbers))
        self._rows_of_runs.extend(run.rows for run in runs)
        methods = self._outline["methods"]
        for stop in itertools.chain(*runs[0].world._stops(methods["ticks"], methods["every"])):
            while behind := [run.world for run in runs if run.world.tick < stop]:
                report(numbers.start, self._outline["runs"])
                natives, ticks = [it._native for it in behind], [stop - it.tick for it in behind]
                list(pool.map(_native.World.advance, natives, ticks))
            for run in runs:
                self._add_rows(run)
        for run in runs:
            run.world._native.keep_table(False)
            if self._finished is not None:
                self._finished(run.world)

    def _start(self, number: int) -> Run:
        native, labels = self._plan.start(number, self._engine)
        native.keep_table(True)
        return Run(World._around(native, self._engine), labels, [])

    def _add_rows(self, run: Run) -> None:
        world, labels, rows = run
        figures: list[Any]
        if self._table == "statistics":
            figures = [[world.tick, *(figure for _, figure in world._native.row())]]
        else:
            figures = list(zip(*(column for _, column in world._native.table(self._table)), strict=True))
        measured = self._measured(world)
        rows.extend(dict(zip(self._outline["columns"], [*labels, *row], strict=True), **measured) for row in figures)

    def _measured(self, world: World) -> Mapping[str, Any]:
        if self._measure is None:
            return {}
        revision = world._native.revision()
        measured = self._measure(world)
        if world._native.revision() != revision:
            raise ValueError("measure changed its world, which would change the run. Work on world.fork()")
        if not isinstance(measured, Mapping) or not all(isinstance(name, str) for name in measured):
            _arguments.refuse("what measure returns", 'a dictionary of columns, such as {"top": 5}', measured)
        if taken := [name for name in measured if name in self._outline["columns"]]:
            raise ValueError(f"measure gives {taken[0]!r}, and the table already has a column of that name")
        return measured
