"""Times a small launch beside pyopencl's, each with its buffer on the device and waited for: `python benchmark.py`.

Each runs in a process of its own, because a process that uses both PoCL and lavapipe can crash. They take turns,
and the figure is the median over the rounds of the median launch.
"""

import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable

import numpy as np

SOURCE = "kernel void add(global float *v, float x) { v[get_global_id(0)] += x; }"
SIZE, LAUNCHES, ROUNDS = 64, 5000, 7
ONE = np.float32(1)


def through_tephrite() -> Callable[[], object]:
    import tephrite

    kernel, buffer = tephrite.Program(SOURCE).add, tephrite.Buffer.zeros(SIZE)
    return lambda: kernel((SIZE,), None, buffer, ONE)


def through_pyopencl() -> Callable[[], object]:
    import pyopencl as cl

    context = cl.create_some_context(interactive=False)
    queue, kernel = cl.CommandQueue(context), cl.Program(context, SOURCE).build().add
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * SIZE)
    return lambda: kernel(queue, (SIZE,), None, buffer, ONE).wait()


SIDES = {"tephrite": through_tephrite, "pyopencl": through_pyopencl}

if len(sys.argv) == 1:
    rounds = [[float(subprocess.check_output([sys.executable, __file__, it])) for it in SIDES] for _ in range(ROUNDS)]
    for side, times in zip(SIDES, zip(*rounds)):
        print(f"{side}: {statistics.median(times):.1f} µs a launch, from {min(times):.1f} to {max(times):.1f}")
else:
    print(statistics.median(timeit.repeat(SIDES[sys.argv[1]](), number=1, repeat=LAUNCHES)) * 1e6)
