"""The JPEG functions of torchvision and TorchCodec, so that changing an import is enough."""

import enum
import os
from pathlib import Path
from typing import IO, Any

import torch

from . import _native
from ._arguments import choose
from ._decode import decode
from ._encode import encode
from ._errors import ArgumentError

__all__ = ["ImageReadMode", "JpegEncoder", "decode_jpeg", "encode_jpeg"]


class ImageReadMode(enum.Enum):
    """The channels to decode to. torchvision's own values, and their names, work as well."""

    UNCHANGED = 0
    GRAY = 1
    GRAY_ALPHA = 2
    RGB = 3
    RGB_ALPHA = 4


_MODES: dict[str, Any] = {
    "UNCHANGED": None,
    "GRAY": "L",
    "GRAY_ALPHA": "L",
    "RGB": "RGB",
    "RGB_ALPHA": "RGBA",
    "RGBA": "RGBA",
}
_IS_WIDE = {torch.uint8: False, "auto": False, torch.uint16: True}


def decode_jpeg(
    input: Any = None,
    mode: ImageReadMode | enum.Enum | str | None = None,
    device: torch.device | str = "cpu",
    apply_exif_orientation: bool | None = None,
    *,
    source: Any = None,
    output_dtype: torch.dtype | str = torch.uint8,
) -> Any:
    """Decodes to a tensor of channels x height x width, or a list of JPEGs to a list of those.

    The two libraries have different defaults. A JPEG in a tensor gets torchvision's: its own
    channels, and no Exif orientation. A path, bytes or `source=`, which only TorchCodec takes, gets
    TorchCodec's: RGB, and upright.

    Args:
        input: A tensor of bytes on the host, a path or bytes; or a list of those.
        mode: The channels.
        device: Where to decode. It is the CPU unless this says otherwise, as in both libraries.
        apply_exif_orientation: Whether to turn the picture upright.
        source: TorchCodec's name for `input`.
        output_dtype: uint8, "auto" for the same, or uint16 for values up to 65535.
    """
    given = input if source is None else source
    is_batch = isinstance(given, (list, tuple))
    sources = given if is_batch else [given]
    like_torchvision = source is None and all(isinstance(each, torch.Tensor) for each in sources)
    if mode is None:
        mode = "UNCHANGED" if like_torchvision else "RGB"
    if apply_exif_orientation is None:
        apply_exif_orientation = not like_torchvision
    name = mode.upper() if isinstance(mode, str) else mode.name
    is_wide = choose("output_dtype", output_dtype, _IS_WIDE)
    jpegs = [each.numpy() if isinstance(each, torch.Tensor) else each for each in sources]
    decoded = decode(
        jpegs if is_batch else jpegs[0],
        device=_with_index(torch.device(device)),
        mode=choose("mode", name, _MODES),
        layout="CHW",
        upright=apply_exif_orientation,
        _wrap=_tensor_of,
    )
    images = decoded if is_batch else [decoded]
    if name == "GRAY_ALPHA":
        images = [torch.cat([image, torch.full_like(image, 255)]) for image in images]
    if is_wide:
        images = [(image.int() * 257).to(torch.uint16) for image in images]
    return images if is_batch else images[0]


def encode_jpeg(input: Any, quality: int = 75) -> Any:
    """Encodes a tensor of channels x height x width, or a list of them, where the tensors are.

    Returns:
        A tensor of bytes on the same device, or a list of them.
    """
    is_batch = isinstance(input, (list, tuple))
    images = input if is_batch else [input]
    if any(image.ndim != 3 for image in images):
        raise ArgumentError("each tensor must be channels x height x width; a batch is a list")
    device = images[0].device if images else "cpu"
    jpegs = encode(images, quality=quality, layout="CHW", device=device)
    tensors = _tensors_of_bytes(jpegs, torch.device(device))
    return tensors if is_batch else tensors[0]


class JpegEncoder:
    """TorchCodec's encoder, for one tensor of channels x height x width."""

    def __init__(self, image: torch.Tensor) -> None:
        self._image = image

    def to_tensor(self, *, quality: int = 75) -> Any:
        """Returns the JPEG as a tensor of bytes, on the image's device."""
        return encode_jpeg(self._image, quality)

    def to_file(self, dest: str | os.PathLike[str], *, quality: int = 75) -> None:
        """Writes the JPEG to a path."""
        Path(dest).write_bytes(self._to_bytes(quality))

    def to_file_like(self, dest: IO[bytes], *, quality: int = 75) -> None:
        """Writes the JPEG to an open file."""
        dest.write(self._to_bytes(quality))

    def _to_bytes(self, quality: int) -> Any:
        return encode(self._image, quality=quality, layout="CHW", device=self._image.device)


def _tensor_of(lent: Any, _shape: tuple[int, ...], _dtype: str) -> torch.Tensor:
    """Passes a bare capsule. With an array, PyTorch spends longer on streams than we on a JPEG."""
    return torch.from_dlpack(lent.__dlpack__())


def _tensors_of_bytes(parts: list[bytes], device: torch.device) -> list[torch.Tensor]:
    if device.type == "cpu":
        return [torch.frombuffer(bytearray(part), dtype=torch.uint8) for part in parts]
    sizes = [len(part) for part in parts]
    joined = torch.empty(sum(sizes), dtype=torch.uint8, device="cpu", pin_memory=True)
    _native.join(parts, joined.numpy())
    return list(joined.to(device).split(sizes))


def _with_index(device: torch.device) -> torch.device:
    if device.type == "cuda" and device.index is None and torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return device
