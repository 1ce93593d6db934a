"""What is asked of a family tree, and its plot."""

from typing import NamedTuple

from ._arguments import whole


class TreeDetail(NamedTuple):
    """What is `None` is as in any tree that the world has."""

    every: int | None
    genomes: bool | None
    descent: bool
    muller: bool

    @classmethod
    def of(
        cls, every: int | None = None, genomes: bool | None = None, *, descent: bool = False, muller: bool = False
    ) -> "TreeDetail":
        interval = None if every is None else whole("every", every, 1)
        return cls(interval, None if genomes is None else bool(genomes), bool(descent), bool(muller))


class Svg(str):
    """The text of a picture, which a notebook shows."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<SVG of {len(self):,} characters>"

    def _repr_svg_(self) -> str:
        return str(self)
