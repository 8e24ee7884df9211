"""Builds the wheel with maturin, after putting the `tephrite` command where maturin takes a wheel's scripts from.

The command is the native program, since one that started Python first would take twenty times as long.
"""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin
from maturin import get_requires_for_build_wheel

__all__ = ["build_wheel", "get_requires_for_build_wheel"]

HERE = Path(__file__).resolve().parent
DATA = HERE / "tephrite._native.data"


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    """`--config-settings profile=dev` makes a quick, unoptimized build."""
    profile = ["--profile", (config_settings or {}).get("profile", "release")]
    install = ["cargo", "install", "--path", str(HERE / "../../crates/cli"), "--features", "translate", "--no-track"]
    try:
        subprocess.run([*install, *profile, "--locked", "--root", str(DATA)], check=True)
        (DATA / "bin").rename(DATA / "scripts")
        return str(maturin.build_wheel(wheel_directory, {"build-args": profile}, metadata_directory))
    finally:
        shutil.rmtree(DATA, ignore_errors=True)
