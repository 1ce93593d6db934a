"""Checking the types of arguments. What their values mean is for the native half to judge."""

import os
import reprlib
from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy
from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
Rect: TypeAlias = tuple[int, int, int, int]
"""x, y, width and height."""
Size: TypeAlias = int | tuple[int, int] | str
"""A square's side, or a width and a height."""

MOST_U32 = 2**32 - 1
MOST_U64 = 2**64 - 1


def refuse(name: str, wanted: str, given: object) -> NoReturn:
    raise ValueError(f"{name} must be {wanted}, not {reprlib.repr(given)}") from None


def whole(name: str, given: object, least: int = 0, most: int = MOST_U64) -> int:
    """Also takes a float such as 1e6."""
    if type(given) is not int and (isinstance(given, Integral) or isinstance(given, float) and given.is_integer()):
        given = int(given)
    if type(given) is not int or not least <= given <= most:
        refuse(
            name,
            f"a whole number, {least} or more" if most == MOST_U64 else f"a whole number from {least:,} to {most:,}",
            given,
        )
    return given


def text(name: str, given: object) -> str:
    return given if isinstance(given, str) else refuse(name, "a string", given)


def path(name: str, given: object) -> str:
    return os.fsdecode(given) if isinstance(given, str | os.PathLike) else refuse(name, "a string or a path", given)


def is_list(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | bytes) and getattr(given, "ndim", 1) > 0


def listed(name: str, given: Any) -> list[Any]:
    return list(given) if is_list(given) else refuse(name, "a list", given)


def rect(given: Any) -> Rect | None:
    if given is None:
        return None
    if not is_list(given) or len(numbers := list(given)) != 4:
        refuse("rect", "(x, y, width, height)", given)
    x, y = (whole(f"rect's {name}", it, -MOST_U32, MOST_U32) for name, it in zip("xy", numbers[:2], strict=True))
    width, height = (
        whole(f"rect's {name}", it, most=MOST_U32) for name, it in zip(["width", "height"], numbers[2:], strict=True)
    )
    return x, y, width, height


def size(given: Any) -> str:
    """As the command line spells it."""
    return "x".join(map(str, given)) if is_list(given) else str(given)


def array(name: str, given: ArrayLike) -> NDArray[Any]:
    try:
        return numpy.asarray(given)
    except ValueError as cause:
        raise ValueError(f"{name}: {cause}") from None


class Numbers(NamedTuple):
    """An array as the native half takes it."""

    name: str
    kind: str
    shape: tuple[int, ...]
    bytes: NDArray[numpy.uint8]

    @classmethod
    def of(cls, name: str, given: ArrayLike) -> "Numbers":
        values = array(name, given)
        # Any other kind is refused by its name.
        rows = numpy.ascontiguousarray(values if values.dtype.kind in "biuf" else [])
        return cls(name, values.dtype.str, values.shape, rows.reshape(-1).view(numpy.uint8))


def mask(given: ArrayLike, shape: tuple[int, int]) -> NDArray[numpy.uint8]:
    """A byte for each site, in row order."""
    marks = array("mask", given)
    if marks.shape != shape:
        refuse("mask's shape", f"{shape}, which is (height, width)", marks.shape)
    if marks.dtype != bool and not (marks.dtype.kind in "iuf" and ((marks == 0) | (marks == 1)).all()):
        raise ValueError(f"mask must hold booleans, not {marks.dtype}. A comparison such as `array > 0` makes them")
    return numpy.ascontiguousarray(marks, numpy.uint8).reshape(-1)
