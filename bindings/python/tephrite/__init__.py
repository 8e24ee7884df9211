"""Compiles OpenCL C and GLSL to SPIR-V, and launches kernels on NumPy arrays through Vulkan.

>>> import numpy as np, tephrite
>>> program = tephrite.Program("kernel void scale(global float *v, float by) { v[get_global_id(0)] *= by; }")
>>> values = np.arange(4, dtype=np.float32)
>>> seconds = program.scale(values.shape, None, values, 0.5)
>>> values.tolist()
[0.0, 0.5, 1.0, 1.5]
"""

from ._native import VERSION as __version__
from ._native import Device
from .compiler import assemble, compile, disassemble, reflect, translate
from .errors import CheckError, CompileError, CompileWarning, DeviceError, Diagnostic, Error
from .memory import Buffer, Image, LocalMemory, default_device
from .program import Kernel, Program

__all__ = [
    "Buffer",
    "CheckError",
    "CompileError",
    "CompileWarning",
    "Device",
    "DeviceError",
    "Diagnostic",
    "Error",
    "Image",
    "Kernel",
    "LocalMemory",
    "Program",
    "__version__",
    "assemble",
    "compile",
    "default_device",
    "disassemble",
    "reflect",
    "translate",
]
