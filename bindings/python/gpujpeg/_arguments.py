"""Checks of the arguments that several functions have."""

import operator
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from ._errors import ArgumentError, UnreadableError

Source = str | os.PathLike[str] | bytes | bytearray | memoryview

_Value = TypeVar("_Value")

IS_PLANAR = {"HWC": False, "CHW": True}


def choose(name: str, given: object, choices: Mapping[Any, _Value]) -> _Value:
    try:
        return choices[given]
    except (KeyError, TypeError):
        listed = ", ".join(map(repr, choices))
        raise ArgumentError(f"{name} is {given!r}, not one of {listed}") from None


def whole_number(name: str, given: Any, least: int, most: int) -> int:
    try:
        number = operator.index(given)
    except TypeError:
        raise TypeError(f"{name} has {given!r} where it needs a whole number") from None
    if not least <= number <= most:
        raise ArgumentError(f"{name} has {number}, which is not from {least} to {most}")
    return number


def path_of(source: object) -> str | None:
    return os.fsdecode(source) if isinstance(source, (str, os.PathLike)) else None


def read(source: Any, index: int | None = None) -> object:
    """Returns the bytes of a path, of an open file, or of anything that has a buffer."""
    if isinstance(source, bytes):
        return source
    if (path := path_of(source)) is not None:
        try:
            return Path(path).read_bytes()
        except OSError as error:
            raise UnreadableError(error.strerror or str(error), index, path) from error
        except ValueError as error:
            raise UnreadableError(str(error), index, path) from error
    if hasattr(source, "read"):
        source = source.read()
    try:
        view = memoryview(source)
    except TypeError:
        item = "the source" if index is None else f"item {index}"
        raise TypeError(f"{item} is a {type(source).__name__}, not a path or bytes") from None
    return view if view.c_contiguous else view.tobytes()
