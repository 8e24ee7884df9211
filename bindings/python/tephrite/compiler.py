"""The calls that need no device. A module is `bytes`, as in a `.spv` file."""

import json
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from . import _native
from .errors import CompileWarning, Diagnostic

Source = str | os.PathLike[str]
"""Text, or the path of a file."""

Options = str | Sequence[str]
"""Flags of `tephrite compile`, as a command line or as its words."""

Include = Callable[[str], str | bytes | None]
"""Gives the text of the included file at a path, or `None` if there is none."""


def _read(source: Source, name: str) -> tuple[str, bytes]:
    return (name, source.encode()) if isinstance(source, str) else (os.fspath(source), Path(source).read_bytes())


def _as_bytes(include: Include) -> Callable[[str], bytes | None]:
    return lambda path: text.encode() if isinstance(text := include(path), str) else text


def compile(
    source: Source | Sequence[Source],
    options: Options = (),
    *,
    name: str = "source.cl",
    include: Include | None = None,
    device: _native.Device | None = None,
    check: bool = False,
) -> bytes:
    """Compiles a source, or links several.

    `name` stands for text in messages, and its extension tells the language. Included files come from `include`,
    or else from the disk. With `device`, the module is for that device's features.
    """
    if isinstance(source, str):
        sources = [(name, source.encode())]
    else:
        sources = [_read(it, name) for it in ([source] if isinstance(source, os.PathLike) else source)]
    module, diagnostics = _native.compile(sources, options, _as_bytes(include) if include else None, device, check)
    for fields in diagnostics:
        warnings.warn("\n" + Diagnostic(*fields).text, CompileWarning, stacklevel=2)
    return module


def assemble(source: Source, *, target_env: str | None = None, preserve_numeric_ids: bool = False) -> bytes:
    """Assembles SPIR-V text, as spirv-as does."""
    return _native.assemble(*_read(source, "source.spvasm"), target_env, preserve_numeric_ids)


def disassemble(
    module: bytes,
    *,
    header: bool = True,
    indent: bool = True,
    friendly_names: bool = True,
    nested_indent: bool = False,
    reorder_blocks: bool = False,
    offsets: bool = False,
    comments: bool = False,
) -> str:
    """Disassembles a module, as spirv-dis does."""
    switches = (not header, not indent, not friendly_names, nested_indent, reorder_blocks, offsets, comments)
    return _native.disassemble(module, sum(1 << bit for bit, is_on in enumerate(switches) if is_on))


def reflect(module: bytes) -> dict[str, Any]:
    """A module's interface, as `tephrite reflect --json` gives it."""
    return dict(json.loads(_native.reflect(module)))


def translate(
    module: bytes,
    language: Literal["wgsl", "metal", "hlsl", "glsl"],
    *,
    entry_point: str | None = None,
    local_size: Sequence[int] | None = None,
    constants: Mapping[str | int, bool | int | float] | None = None,
    image_format: str | None = None,
) -> str:
    """Translates a valid module to another shading language, as `tephrite translate` does."""
    size = None if local_size is None else [*local_size] + [1] * (3 - len(local_size))
    values = [(str(key), str(value).lower()) for key, value in (constants or {}).items()]
    return _native.translate(module, language, entry_point, size, values, image_format)
