from collections.abc import Callable, Sequence
from typing import Any

_Lent = tuple[Any, tuple[int, ...], str]
_ItemFailure = tuple[int, int, str]

version: str
max_batch_items: int
max_jpeg_bytes: int

def probe(jpeg: object, /) -> tuple[int, int, int, int, int, int]: ...
def join(parts: Sequence[bytes], room: object, /) -> None: ...

class DecodeOptions:
    def __init__(
        self,
        format: int | None,
        is_planar: bool,
        scale: int,
        size: Sequence[int] | None,
        sample: int,
        mean: Sequence[float],
        deviation: Sequence[float],
        is_upright: bool,
        is_horizontal_first: bool,
        conceals: bool,
        max_pixels: int,
        stacks: bool,
        /,
    ) -> None: ...

class EncodeOptions:
    def __init__(
        self,
        quality: int,
        sampling: int,
        tuning: int,
        optimizes: bool,
        max_bytes: int,
        restart_interval: int,
        /,
    ) -> None: ...

class Codec:
    gpu: int | None
    def __init__(self, gpu: int | None, /) -> None: ...
    def decode(
        self,
        jpegs: list[object],
        regions: Sequence[Sequence[int] | None],
        flips: Sequence[bool],
        options: DecodeOptions,
        wrap: Callable[[Any, tuple[int, ...], str], Any],
        /,
    ) -> tuple[list[Any], list[_ItemFailure]]: ...
    def decode_into(
        self,
        jpegs: list[object],
        regions: Sequence[Sequence[int] | None],
        flips: Sequence[bool],
        options: DecodeOptions,
        out: list[object],
        /,
    ) -> list[_ItemFailure]: ...
    def encode(
        self, arrays: Sequence[object], is_planar: bool, is_bgr: bool, options: EncodeOptions, /
    ) -> tuple[list[bytes], list[_ItemFailure]]: ...
    def copy(self, array: object, to_host: bool, /) -> _Lent: ...
    def trim(self) -> None: ...
