"""Programs, and the conversion of Python values to the arguments of their kernels."""

import functools
import math
import struct
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import Device
from .compiler import Include, Options, Source, compile
from .errors import CheckError, TooManyGroupsError
from .memory import Buffer, LocalMemory, Memory, default_device

Size = int | Sequence[int] | None

_STRUCT_CODES = {np.dtype("=" + code).str[1:]: code for code in "bBhHiIqQefd"}

# Allocating costs more than copying so few bytes, so buffers up to this size are kept for the next launch.
_LARGEST_SPARE = 1 << 16


def _sizes(size: Size) -> Sequence[int]:
    return () if size is None else (int(size),) if isinstance(size, (int, np.integer)) else size


class _Parameter:
    def __init__(self, ordinal: int, name: str, role: str, is_written: bool, scalars: tuple[str, int] | None) -> None:
        self.ordinal, self.name, self.role, self.is_written = ordinal, name, role, is_written
        self.dtype = np.dtype(scalars[0]) if scalars else None
        self.lanes = scalars[1] if scalars else 0
        self.spares: list[Buffer] = []
        self.packer = struct.Struct(f"={self.lanes}{_STRUCT_CODES[scalars[0]]}") if scalars else None

    def pack(self, value: Any) -> bytes:
        """The bytes of a by-value argument."""
        if isinstance(value, bytes):
            return value
        if isinstance(value, (np.generic, np.ndarray)) and (value.dtype.kind == "V" or not self.packer):
            return value.tobytes()
        if not self.packer:
            raise TypeError("it takes a NumPy value of the same layout, or bytes")
        return self.packer.pack(value) if self.lanes == 1 else self.packer.pack(*value)

    def copy(self, array: NDArray[Any], device: Device) -> Buffer:
        """The array on the device, in the buffer of an earlier launch if that fits."""
        try:
            buffer = self.spares.pop()
        except IndexError:
            return Buffer(array, device=device)
        if buffer.shape != array.shape or buffer.dtype != array.dtype:
            return Buffer(array, device=device)
        buffer.set(array)
        return buffer

    def check(self, dtype: np.dtype[Any]) -> None:
        """Refuses elements that would be misread. Bytes and structs can stand for anything."""
        wanted = self.dtype
        if wanted is None or wanted.itemsize == 1 or dtype.kind == "V":
            return
        is_complex = dtype.kind == "c"
        is_float, size = is_complex or dtype.kind == "f", dtype.itemsize // (2 if is_complex else 1)
        if is_float != (wanted.kind == "f") or size != wanted.itemsize:
            raise TypeError(f"it points to {wanted}, and the array holds {dtype}")


_Copies = dict[int, tuple[Buffer, _Parameter]]
"""By the `id` of each array of a launch: its copy, and the parameter that made it."""


class Kernel:
    """One kernel of a `Program`."""

    def __init__(
        self,
        native: _native.Program,
        divisible: Callable[[], _native.Program],
        device: Device,
        name: str,
        signature: str,
        count: int | None,
        parameters: list[Any],
    ) -> None:
        self.name, self.signature = name, signature
        self._native, self._divisible, self._device = native, divisible, device
        self._parameters = [_Parameter(*fields) for fields in parameters]
        self._count = max([count or 0, *(parameter.ordinal + 1 for parameter in self._parameters)])

    def __repr__(self) -> str:
        return f"<tephrite.Kernel {self.signature}>"

    def __call__(
        self, global_size: Size, local_size: Size, /, *arguments: object, global_offset: Size = None, **named: object
    ) -> float:
        """Runs the kernel and waits for it. Returns the device's time in seconds.

        NumPy arrays are copied to the device, and back if the kernel may write to them. A sampler is words such as
        `"linear,repeat,normalized"`. With `local_size=None`, a size is chosen.
        """
        values = self._bind(arguments, named) if named or len(arguments) != self._count else arguments
        natives: list[object] = [None] * self._count
        copies: _Copies = {}
        written: dict[int, NDArray[Any]] = {}
        for parameter in self._parameters:
            try:
                natives[parameter.ordinal] = self._convert(parameter, values[parameter.ordinal], copies, written)
            except (TypeError, OverflowError, struct.error) as error:
                raise TypeError(f"cannot pass `{parameter.name}`: {error}\n  {self.signature}") from None
        extent = (_sizes(global_size), _sizes(local_size), _sizes(global_offset))
        try:
            seconds, printed, is_cut, faults = self._native.launch(self.name, natives, extent)
        except TooManyGroupsError:
            seconds, printed, is_cut, faults = self._divisible().launch(self.name, natives, extent)
        for key, array in written.items():
            array[...] = copies[key][0].get()
        for buffer, parameter in copies.values():
            if buffer.dtype.itemsize * math.prod(buffer.shape) <= _LARGEST_SPARE:
                parameter.spares.append(buffer)
        if printed:
            sys.stdout.write(printed)
        if is_cut:
            warnings.warn("the printf buffer was too small for all the output", RuntimeWarning, stacklevel=2)
        if faults:
            raise CheckError(faults)
        return seconds

    def _bind(self, arguments: Sequence[object], named: dict[str, object]) -> Sequence[object]:
        rest = {it.name: it.ordinal for it in self._parameters if it.ordinal >= len(arguments)}
        problems = [f"it takes {self._count} arguments"] if len(arguments) > self._count else []
        problems += [f"`{name}` is unknown or given twice" for name in named if name not in rest]
        problems += [f"`{name}` is missing" for name in rest if name not in named]
        if problems:
            raise TypeError(f"cannot launch `{self.name}`: {', '.join(problems)}\n  {self.signature}")
        by_ordinal = dict(enumerate(arguments)) | {rest[name]: value for name, value in named.items()}
        return [by_ordinal.get(ordinal) for ordinal in range(self._count)]

    def _convert(
        self, parameter: _Parameter, value: object, copies: _Copies, written: dict[int, NDArray[Any]]
    ) -> object:
        if parameter.role == "value":
            return parameter.pack(value)
        if parameter.role == "buffer" and isinstance(value, np.ndarray):
            if parameter.is_written:
                if not value.flags.writeable:
                    raise TypeError("the kernel may write to it, and the array is read-only")
                written[id(value)] = value
            # An array that is passed twice is one buffer.
            if id(value) not in copies:
                copies[id(value)] = parameter.copy(value, self._device), parameter
            value = copies[id(value)][0]
        if isinstance(value, Memory):
            parameter.check(value.dtype)
            return value.native
        if isinstance(value, LocalMemory):
            return value.nbytes
        if value is None or isinstance(value, str):
            return value
        raise TypeError(f"it does not take a value of type {type(value).__name__}")


class Program:
    """Kernels that are ready to run on a device, each as an attribute of its name.

    `source` is OpenCL C as for `compile`, or the bytes of a valid module. With `check=True`, accesses that are out
    of bounds or through null are not carried out, and raise `CheckError`.
    """

    def __init__(
        self,
        source: Source | Sequence[Source] | bytes,
        options: Options = (),
        *,
        include: Include | None = None,
        device: Device | None = None,
        check: bool = False,
    ) -> None:
        self.device = device = device or default_device()

        def build(*flags: str) -> bytes:
            if isinstance(source, bytes):
                return source
            all_flags = " ".join([*flags, options]) if isinstance(options, str) else [*flags, *options]
            return compile(source, all_flags, include=include, device=device, check=check)

        @functools.cache
        def divisible() -> _native.Program:
            """The program for ranges that take several dispatches, which makes its ids cost a little more."""
            return _native.Program(device, build("-w", "-cl-arm-non-uniform-work-group-size"))

        self.module = build()
        native = _native.Program(device, self.module)
        self.kernels = {fields[0]: Kernel(native, divisible, device, *fields) for fields in native.kernels()}
        # Found without the cost of a failed look-up.
        vars(self).update({name: kernel for name, kernel in self.kernels.items() if not hasattr(self, name)})

    def __getattr__(self, name: str) -> Kernel:
        raise AttributeError(f"the program has no kernel `{name}`; it has {', '.join(vars(self).get('kernels', ()))}")
