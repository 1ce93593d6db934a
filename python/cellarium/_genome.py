"""Rulesets for the competition game."""

from __future__ import annotations

import enum
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._arguments import Path

RULES = 256
MOST_THRESHOLD = 1023


class Direction(enum.IntEnum):
    """The eight neighbours of a site, clockwise. North is the row above."""

    N = 0
    NE = 1
    E = 2
    SE = 3
    S = 4
    SW = 5
    W = 6
    NW = 7


class Neighbourhood(int):
    """Which of a cell's neighbours are there: a number from 0 to 255, with a bit for each `Direction`."""

    @property
    def occupied(self) -> list[Direction]:
        """The directions in which there is a cell."""
        return [direction for direction in Direction if self >> direction & 1]

    @property
    def empty(self) -> list[Direction]:
        """The other directions."""
        return [direction for direction in Direction if not self >> direction & 1]


def _for_each_rule(name: str, given: ArrayLike, least: int, most: int) -> NDArray[numpy.uint16]:
    values = _arguments.array(name, given)
    if values.shape not in [(), (RULES,)]:
        _arguments.refuse(f"the shape of {name}", f"({RULES},)", values.shape)
    checked = [
        _arguments.whole(f"{name} for neighbourhood {neighbourhood}", value, least, most)
        for neighbourhood, value in enumerate(numpy.broadcast_to(values, RULES).tolist())
    ]
    return numpy.array(checked, numpy.uint16)


def _directions(name: str, given: ArrayLike) -> NDArray[numpy.uint16]:
    def numbered(direction: object) -> object:
        return Direction.__members__.get(direction.upper(), direction) if isinstance(direction, str) else direction

    return _for_each_rule(name, numpy.frompyfunc(numbered, 1, 1)(numpy.array(given, object)), 0, max(Direction).value)


class Genome:
    """A rule for each of the 256 neighbourhoods: the energy at which to divide, and where the two children go.

    `rules` are packed as in `World.array("rules")[y, x]`. Two genomes are equal if their rules are.

    Attributes:
        name: What its species is called.
        note: For people. It is kept in the genome's file.
    """

    def __init__(self, rules: ArrayLike, *, name: str = "genome", note: str = "") -> None:
        packed = _for_each_rule("rules", rules, 0, 0xFFFF)
        _for_each_rule("the threshold", packed >> 6, 1, MOST_THRESHOLD)
        self._bits: list[int] = packed.tolist()
        self.name = _arguments.text("name", name)
        self.note = _arguments.text("note", note)

    @classmethod
    def from_arrays(cls, threshold: ArrayLike, first: ArrayLike, second: ArrayLike, *, name: str = "genome") -> Genome:
        """Each is one value or 256. A threshold is from 1 to 1,023, and a direction is a `Direction` or its name."""
        thresholds = _for_each_rule("threshold", threshold, 1, MOST_THRESHOLD)
        return cls(thresholds << 6 | _directions("second", second) << 3 | _directions("first", first), name=name)

    @classmethod
    def from_function(
        cls, rule: Callable[[Neighbourhood], tuple[int, int | str, int | str]], *, name: str | None = None
    ) -> Genome:
        """Asks `rule` about each neighbourhood. It returns `(threshold, first, second)`, and gives the default name."""
        if not callable(rule):
            _arguments.refuse("rule", "a function of the neighbourhood", rule)
        parts = numpy.empty((3, RULES), object)
        for number in range(RULES):
            answer = rule(Neighbourhood(number))
            if not _arguments.is_list(answer) or len(answer) != 3:
                _arguments.refuse(f"the rule for neighbourhood {number}", "(threshold, first, second)", answer)
            parts[0, number], parts[1, number], parts[2, number] = answer
        own_name = getattr(rule, "__name__", "")
        return cls.from_arrays(*parts, name=name or (own_name if own_name.isidentifier() else "genome"))

    @classmethod
    def load(cls, path: Path) -> Genome:
        """Reads a genome file, and takes its name. As on the command line, `"threshold:N"` or `"rules:…"` will do."""
        bits, note, name = _native.load_genome(_arguments.path("a genome", path))
        return cls(bits, name=name or "genome", note=note)

    def save(self, path: Path) -> None:
        """Writes a genome file, which is JSON."""
        _native.save_genome(self._bits, self.note, _arguments.path("path", path))

    @property
    def rules(self) -> NDArray[numpy.uint16]:
        """For each neighbourhood, `threshold << 6 | second << 3 | first`. These arrays are all copies."""
        return numpy.array(self._bits, numpy.uint16)

    @property
    def threshold(self) -> NDArray[numpy.uint16]:
        """For each neighbourhood, the least energy at which a cell divides."""
        return self._part(6, MOST_THRESHOLD)

    @property
    def first(self) -> NDArray[numpy.uint16]:
        """For each neighbourhood, the `Direction` of the first child."""
        return self._part(0, 7)

    @property
    def second(self) -> NDArray[numpy.uint16]:
        """For each neighbourhood, the `Direction` of the second child."""
        return self._part(3, 7)

    def _part(self, shift: int, mask: int) -> NDArray[numpy.uint16]:
        return (self.rules >> shift & mask).astype(numpy.uint16)

    def _spelling(self) -> str:
        return _native.spell_genome(self._bits)

    def __eq__(self, other: object) -> bool:
        return self._bits == other._bits if isinstance(other, Genome) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self._bits))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._bits,), {"name": self.name, "note": self.note}

    def __repr__(self) -> str:
        return f"<Genome {self.name!r}, thresholds {self.threshold.min()} to {self.threshold.max()}>"
