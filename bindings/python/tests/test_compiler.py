"""The calls that need no device, and the installed command."""

import pickle
import subprocess
import sysconfig
import threading
from pathlib import Path

import pytest

import tephrite

SCALE = "kernel void scale(global float *v, float by) { v[get_global_id(0)] *= by; }"


def test_a_module_is_reflected_and_makes_a_round_trip_as_text() -> None:
    module = tephrite.compile(SCALE, "--target vulkan1.1")
    assert [argument["name"] for argument in tephrite.reflect(module)["kernels"][0]["arguments"]] == ["v", "by"]
    text = tephrite.disassemble(module, friendly_names=False)
    assert "; Version: 1.3" in text
    assert tephrite.assemble(text, preserve_numeric_ids=True)[20:] == module[20:]


def test_glsl_is_told_by_its_name() -> None:
    module = tephrite.compile(
        "#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(1); }", name="a.frag"
    )
    assert tephrite.reflect(module)["entry_points"][0]["stage"] == "Fragment"


def test_errors_carry_their_diagnostics() -> None:
    with pytest.raises(tephrite.CompileError, match="missing") as caught:
        tephrite.compile("kernel void k(global int *p) {\n  *p = missing;\n}", name="k.cl")
    [diagnostic] = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (diagnostic.severity, diagnostic.file, diagnostic.line, diagnostic.column) == ("error", "k.cl", 2, 8)
    with pytest.raises(tephrite.CompileError, match="did you mean `OpNop`"):
        tephrite.assemble("OpNopp")
    with pytest.raises(tephrite.CompileError, match="not SPIR-V"):
        tephrite.disassemble(b"nothing!")
    with pytest.raises(ValueError, match="--nonsense"):
        tephrite.compile(SCALE, ["--nonsense"])


def test_warnings_are_warnings() -> None:
    with pytest.warns(tephrite.CompileWarning, match="careful"):
        tephrite.compile("#warning careful\n" + SCALE)


def test_includes_come_from_a_callback_or_the_disk(tmp_path: Path) -> None:
    expected = tephrite.compile(SCALE)
    assert tephrite.compile('#include "k.h"', include={"k.h": SCALE}.get) == expected
    (tmp_path / "k.h").write_text(SCALE)
    (tmp_path / "k.cl").write_text('#include "k.h"')
    assert tephrite.compile(tmp_path / "k.cl") == expected
    with pytest.raises(KeyError, match="other.h"):
        tephrite.compile('#include "other.h"', include=lambda path: {"k.h": SCALE}[path])


def test_other_threads_run_during_a_compile() -> None:
    has_started, has_finished = threading.Event(), threading.Event()
    source = '#include "start.h"\n' + "".join(f"int f{i}(int x) {{ return x * {i}; }}\n" for i in range(30_000))

    def include(path: str) -> str:
        (has_started if path == "start.h" else has_finished).set()
        return ""

    thread = threading.Thread(target=lambda: tephrite.compile(source + '#include "end.h"\n' + SCALE, include=include))
    thread.start()
    assert has_started.wait(60) and not has_finished.is_set()
    thread.join()
    assert has_finished.is_set()


def test_modules_are_translated() -> None:
    assert "@workgroup_size(8, 4, 1)" in tephrite.translate(
        tephrite.compile(SCALE, "--target webgpu"), "wgsl", local_size=(8, 4)
    )
    assert "kernel void scale(" in tephrite.translate(tephrite.compile(SCALE), "metal")


def test_the_command_is_installed(tmp_path: Path) -> None:
    command = Path(sysconfig.get_path("scripts")) / "tephrite"
    for output in ["k.spv", "k.hlsl"]:
        subprocess.run([command, "compile", "-", "-o", output], input=SCALE.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "k.spv").read_bytes() == tephrite.compile(SCALE)
    assert "numthreads" in (tmp_path / "k.hlsl").read_text()
