"""Arrays and images that stay on a device between launches."""

import functools
import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._native import Device


@functools.cache
def default_device() -> Device:
    """The most powerful device, which is used wherever none is named."""
    return Device()


class LocalMemory(NamedTuple):
    """The argument for a `local` pointer."""

    nbytes: int


def _plain(dtype: DTypeLike) -> np.dtype[Any]:
    result = np.dtype(dtype)
    if result.hasobject:
        raise TypeError("an array of Python objects cannot go to a device")
    return result.newbyteorder("=")


class Memory:
    """What buffers and images have in common: a NumPy shape and type."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    native: _native.Buffer | _native.Image

    def get(self) -> NDArray[Any]:
        """A copy of the contents."""
        return np.ndarray(self.shape, self.dtype, self.native.read())

    def set(self, values: ArrayLike) -> None:
        """Replaces the contents, with NumPy's broadcasting and conversion."""
        array = np.asarray(values, self.dtype)
        array = array if array.shape == self.shape else np.broadcast_to(array, self.shape)
        self.native.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.get(), dtype)

    def __repr__(self) -> str:
        return f"<tephrite.{type(self).__name__} {self.dtype} {self.shape}>"


class Buffer(Memory):
    """The argument for a `global` or `constant` pointer: a copy of `values` on a device."""

    def __init__(self, values: ArrayLike, dtype: DTypeLike | None = None, *, device: Device | None = None) -> None:
        array = np.asarray(values, dtype)
        self._allocate(array.shape, array.dtype, device)
        self.set(array)

    @classmethod
    def zeros(cls, shape: int | Sequence[int], dtype: DTypeLike = np.float32, *, device: Device | None = None) -> Self:
        """A buffer of zeros, made without an array."""
        buffer = cls.__new__(cls)
        buffer._allocate((shape,) if isinstance(shape, int) else tuple(shape), dtype, device)
        return buffer

    def _allocate(self, shape: tuple[int, ...], dtype: DTypeLike, device: Device | None) -> None:
        self.shape, self.dtype = shape, _plain(dtype)
        self.native = _native.Buffer(device or default_device(), math.prod(shape) * self.dtype.itemsize)


_DIMENSIONS = {"1d": 1, "1d_buffer": 1, "1d_array": 2, "2d": 2, "2d_array": 3, "3d": 3}
_ORDERS = {(): "r", (1,): "r", (2,): "rg", (4,): "rgba"}
_CHANNEL_TYPES = {
    "uint8": "unorm8",
    "uint16": "unorm16",
    "int8": "snorm8",
    "int16": "snorm16",
    "uint32": "uint",
    "int32": "int",
    "float16": "half",
    "float32": "float",
}


class Image(Memory):
    """The argument for an image: a copy of `pixels`, whose axes are slices, rows, columns and then any channels.

    `order` and `channel` are names such as `bgra` and `uchar`. By default they follow from the array, whose 8- and
    16-bit integers are then normalized.
    """

    def __init__(
        self,
        pixels: NDArray[Any],
        kind: Literal["1d", "1d_buffer", "1d_array", "2d", "2d_array", "3d"] = "2d",
        *,
        order: str | None = None,
        channel: str | None = None,
        device: Device | None = None,
    ) -> None:
        self.shape, self.dtype = pixels.shape, _plain(pixels.dtype)
        dimensions = _DIMENSIONS.get(kind, 2)
        order = order or _ORDERS.get(self.shape[dimensions:])
        channel = channel or _CHANNEL_TYPES.get(self.dtype.name)
        if pixels.ndim < dimensions or not order or not channel:
            raise ValueError(f"an array of {self.dtype} with the shape {self.shape} is not a {kind} image")
        size = [*reversed(self.shape[:dimensions]), 1, 1][:3]
        data = np.asarray(pixels, self.dtype).tobytes()
        self.native = _native.Image(device or default_device(), kind, size, order, channel, data)
