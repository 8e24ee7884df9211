"""Kernels on a device."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import tephrite
from tephrite import Buffer, Image, LocalMemory, Program

ADD = "kernel void add(global float *sum, global const float *a, float b) { size_t i = get_global_id(0); sum[i] = a[i] + b; }"


def test_the_examples_in_the_documentation_run() -> None:
    assert doctest.testmod(tephrite) == (0, 5)
    examples = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[3] / "docs/python.md").read_text(), re.DOTALL)
    assert examples
    exec("".join(examples), {})  # noqa: S102


def test_arrays_of_any_layout_are_copied_both_ways() -> None:
    add, sums = Program(ADD).add, np.zeros(8, np.float32)
    assert add(4, None, sums[::2], np.arange(4, dtype=">f4")[::-1], b=1) > 0
    assert sums.tolist() == [4, 0, 3, 0, 2, 0, 1, 0]
    add(2, 1, sums, sums, 10, global_offset=6)
    assert sums.tolist() == [4, 0, 3, 0, 2, 0, 11, 10]
    for size in (8, 8, 3):
        sums, ones = np.full(size, size, np.float32), np.ones(size, np.float32)
        add(1, None, sums, ones, 1)
        assert sums.tolist() == [2] + [size] * (size - 1)


def test_a_range_of_any_length_is_launched() -> None:
    values = np.arange(100_003, dtype=np.float32)
    Program(ADD).add(values.shape, None, values, values, 1)
    assert (values == np.arange(1, 100_004)).all()
    with pytest.raises(tephrite.DeviceError, match="in parts"):
        Program(tephrite.compile(ADD)).add(values.shape, None, values, values, 1)


def test_buffers_stay_on_the_device() -> None:
    program, values = Program(ADD), Buffer.zeros((2, 3))
    for _ in range(3):
        program.add(6, None, values, values, 0.5)
    assert np.asarray(values).tolist() == [[1.5] * 3] * 2
    values.set([1, 2, 3])
    assert values.get().tolist() == [[1, 2, 3]] * 2


def test_values_of_each_kind_are_passed() -> None:
    program = Program("""typedef struct { char c; int i; } Pair;
        kernel void k(global long *out, long l, uchar u, float3 v, Pair p, local int *shared) {
            shared[get_local_id(0)] = p.c + p.i;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[0] = l; out[1] = u; out[2] = v.x + v.z; out[3] = shared[0] + shared[1];
        }""")
    out, pair = np.zeros(4, np.int64), np.array((1, 20), np.dtype("i1,i4", align=True))
    program.k(2, 2, out, -(2**40), 255, (1, 2, 3), pair, LocalMemory(8))
    assert out.tolist() == [-(2**40), 255, 4, 42]


def test_images_are_sampled_and_written() -> None:
    program = Program("""kernel void shift(read_only image2d_t source, sampler_t sampler, write_only image2d_t target) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(target, at, read_imagef(source, sampler, at + (int2)(1, 0)));
    }""")
    target = Image(np.zeros((2, 3, 4), np.uint8))
    program.shift((3, 2), None, Image(np.array([[0, 0.2, 0.4], [0.6, 0.8, 1]], np.float32)), "edge", target)
    assert target.get()[..., 0].tolist() == [[51, 102, 102], [204, 255, 255]]


def test_printf_goes_to_standard_output(capsys: pytest.CaptureFixture[str]) -> None:
    Program('kernel void k(int x) { printf("x=%d\\n", x); }').k(1, None, 7)
    assert capsys.readouterr().out == "x=7\n"


def test_a_checked_kernel_raises_for_a_bad_index() -> None:
    values = np.zeros(3, np.float32)
    with pytest.raises(tephrite.CheckError, match=r"source\.cl:1"):
        Program(ADD, check=True).add(4, None, values, np.ones(4, np.float32), 1)
    assert values.tolist() == [2, 2, 2]


def test_wrong_arguments_are_refused_with_the_signature() -> None:
    program, floats = Program(ADD), np.zeros(4, np.float32)
    cases: list[tuple[tuple[object, ...], str]] = [
        ((floats, np.zeros(4), 1), "points to float32, and the array holds float64"),
        ((floats, floats), "`b` is missing"),
        ((floats, floats, 1, 2), "takes 3 arguments"),
        ((floats, floats, "one"), "cannot pass `b`"),
        ((floats, [1.0], 1), "type list"),
        ((np.broadcast_to(floats, 4), floats, 1), "read-only"),
    ]
    for arguments, cause in cases:
        with pytest.raises(TypeError, match=f"(?s){cause}.*global const float \\*a"):
            program.add(4, None, *arguments)
    with pytest.raises(AttributeError, match="it has add"):
        program.subtract(4, None)
    with pytest.raises(tephrite.DeviceError):
        tephrite.Device("no such device")


def test_a_module_from_elsewhere_runs_on_each_device() -> None:
    module = tephrite.compile(ADD, "--target minimal")
    for index, name in enumerate(tephrite.Device.names()):
        device, values = tephrite.Device(index), np.ones(2, np.float32)
        Program(module, device=device).add(2, None, values, values, 2)
        assert (device.name, values.tolist()) == (name, [3, 3])
