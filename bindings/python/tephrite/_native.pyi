from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias, final

from numpy.typing import NDArray

__all__ = [
    "VERSION",
    "Buffer",
    "Device",
    "Image",
    "Program",
    "assemble",
    "compile",
    "disassemble",
    "reflect",
    "translate",
]

_Diagnostic: TypeAlias = tuple[str, str, str | None, int | None, int | None, str]
_Parameter: TypeAlias = tuple[int, str, str, bool, tuple[str, int] | None]

VERSION: str

def compile(
    sources: Sequence[tuple[str, bytes]],
    flags: str | Sequence[str],
    include: Callable[[str], bytes | None] | None,
    device: Device | None,
    check: bool,
) -> tuple[bytes, list[_Diagnostic]]: ...
def assemble(name: str, text: bytes, environment: str | None, preserve_numeric_ids: bool) -> bytes: ...
def disassemble(module: bytes, switches: int) -> str: ...
def reflect(module: bytes) -> str: ...
def translate(
    module: bytes,
    language: str,
    entry_point: str | None,
    workgroup_size: Sequence[int] | None,
    constants: Sequence[tuple[str, str]],
    image_format: str | None,
) -> str: ...

@final
class Device:
    def __new__(cls, wanted: int | str | None = None) -> Self: ...
    @staticmethod
    def names() -> list[str]: ...
    @property
    def name(self) -> str: ...

@final
class Buffer:
    def __new__(cls, device: Device, size: int) -> Self: ...
    def write(self, bytes: NDArray[Any]) -> None: ...
    def read(self) -> bytearray: ...

@final
class Image:
    def __new__(
        cls, device: Device, kind: str, size: Sequence[int], order: str, channel: str, bytes: bytes
    ) -> Self: ...
    def write(self, bytes: NDArray[Any]) -> None: ...
    def read(self) -> bytearray: ...

@final
class Program:
    def __new__(cls, device: Device, module: bytes) -> Self: ...
    def kernels(self) -> list[tuple[str, str, int | None, list[_Parameter]]]: ...
    def launch(
        self, kernel: str, arguments: Sequence[object], range: Sequence[Sequence[int]]
    ) -> tuple[float, str, bool, list[str]]: ...
