"""Opens each device on its first use."""

import os
import re
import threading
import warnings

from . import _native
from ._errors import ArgumentError, DeviceError

_FORKED = (
    "CUDA was started before this process was forked, and cannot be used in it. Decode in the "
    "parent, start workers with the 'spawn' method, or pass device='cpu'"
)


class _Devices:
    def __init__(self, parent_used_cuda: bool = False) -> None:
        self.lock = threading.RLock()
        self.codecs: dict[str | None, _native.Codec] = {}
        self.parent_used_cuda = parent_used_cuda

    def open(self, name: str | None) -> _native.Codec:
        if name is None:
            return self._open_default()
        if name == "cpu":
            return _native.Codec(None)
        if name == "cuda":
            return codec_for("cuda:0")
        if not (match := re.fullmatch(r"cuda:(0|[1-9]\d{0,3})", name)):
            raise ArgumentError(f"device is {name!r}, not 'cpu', 'cuda' or 'cuda:N'")
        if self.parent_used_cuda:
            raise DeviceError(_FORKED)
        try:
            return _native.Codec(int(match[1]))
        except DeviceError as error:
            # This is all that CUDA says when another library started it in the parent.
            if "initialization error" in error.cause:
                raise DeviceError(_FORKED) from error
            raise

    @staticmethod
    def _open_default() -> _native.Codec:
        try:
            return codec_for("cuda:0")
        except DeviceError as error:
            if error.cause == _FORKED:
                raise
            if os.path.exists("/dev/nvidiactl"):
                warnings.warn(f"gpujpeg uses the CPU: {error}", RuntimeWarning, stacklevel=5)
            return codec_for("cpu")


_devices = _Devices()


def _start_afresh() -> None:
    global _devices
    used_cuda = any(codec.gpu is not None for codec in _devices.codecs.values())
    _devices = _Devices(used_cuda or _devices.parent_used_cuda)


os.register_at_fork(after_in_child=_start_afresh)


def codec_for(device: object) -> _native.Codec:
    """Takes None for the default, or anything that prints as a name, such as a torch.device."""
    name = None if device is None else str(device)
    if name not in _devices.codecs:
        with _devices.lock:
            if name not in _devices.codecs:
                _devices.codecs[name] = _devices.open(name)
    return _devices.codecs[name]


def release_memory() -> None:
    """Frees the GPU memory that is kept for future arrays, which is up to 1 GiB on each GPU."""
    for codec in list(_devices.codecs.values()):
        codec.trim()
