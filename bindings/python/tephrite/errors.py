"""Exceptions and warnings."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Diagnostic(NamedTuple):
    """An error or a warning. `text` is all of it as the command prints it, with the source line."""

    severity: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    text: str


class Error(Exception):
    """The base of this package's exceptions."""


class CompileError(Error):
    """A source or a module is wrong."""

    def __init__(self, diagnostics: Iterable[tuple[Any, ...]]) -> None:
        self.diagnostics = [Diagnostic(*fields) for fields in diagnostics]
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "".join(f"\n{diagnostic.text}\n" for diagnostic in self.diagnostics)


class DeviceError(Error):
    """There is no such device, or it cannot do the work."""


class TooManyGroupsError(DeviceError):
    """A range needs several dispatches, and the kernel is not compiled for that. Nothing has run."""


class CheckError(Error):
    """A kernel that was compiled with `check=True` tried accesses that are out of bounds or through null."""

    def __init__(self, faults: list[str]) -> None:
        self.faults = faults
        super().__init__(faults)

    def __str__(self) -> str:
        return "".join(f"\n{fault}" for fault in self.faults)


class CompileWarning(UserWarning):
    """A warning of the compiler."""
