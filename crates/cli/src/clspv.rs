//! `tephrite clspv`: clspv's command line and host interface.

use tephrite::flags::{Arguments, Clspv, ClspvFormat};

use crate::Result;
use crate::compile::{Emit, Job, run_jobs};

pub const HELP: &str = "\
Compile OpenCL C with clspv's flags, defaults and host interface.

Usage: tephrite clspv [FILE...] [-o OUT] [OPTIONS]

The binary also does this when it is named clspv. Flags take one dash or two, and switches take
=0 or =1. Several files are linked; none means standard input.

  -o FILE                        [a.spv]
  -output-format=FORMAT          spv, c (a C initializer) or bc (an object, which -x ir reads)
  -D, -U, -I, -w, -Werror, -x    As usual
  -cl-std=VERSION                CL1.0 to CL3.0 [CL1.2]; the other -cl- options are OpenCL's
  -g                             Add source lines, as OpLine
  -no-zero-allocas               Leave private variables without an initializer undefined, not zero
  -spv-version=VERSION           1.0 to 1.6 [1.0]

Host interface:
  -cluster-pod-kernel-args       One block holds all by-value arguments [1]
  -pod-ubo, -pod-pushconstant    Where that block is [the first place that it fits]
  -max-pushconstant-size=BYTES   [128]
  -constant-args-ubo             Make constant pointers uniform buffers
  -max-ubo-size=BYTES            [65536]
  -distinct-kernel-descriptor-sets
                                 Give each kernel its own set
  -module-constants-in-storage-buffer
                                 Let the host supply the program's constants
  -global-offset, -global-offset-push-constant
                                 Take the global offset from the host
  -cl-arm-non-uniform-work-group-size, -uniform-workgroup-size
                                 Allow or rule out work-groups that do not divide the range
  -arch=NAME                     spir or spir64: the width of pointers [spir]
  -physical-storage-buffers      Pass buffers as device addresses
  -printf-buffer-size=BYTES      [1048576]
  -cl-kernel-arg-info            Reflect the types and qualifiers of arguments

Device:
  -fp16, -fp64, -int8, -images   [1]
  -no-8bit-storage=PLACES, -no-16bit-storage=PLACES
                                 Of ssbo, ubo and pushconstant
  -std430-ubo-layout             Uniform buffers have the standard layout
  -rounding-mode-rte=WIDTHS, -denorm-preserve=WIDTHS, -denorm-flush-to-zero=WIDTHS
                                 Of 16, 32 and 64
  -enable-feature-macros=NAMES   The optional features of OpenCL C 3.0

Flags that only tune LLVM, or allow what tephrite always does, are accepted.
";

pub fn run(arguments: Arguments) -> Result {
    let Clspv { options, mut inputs, output, format, .. } = Clspv::parse(arguments)?;
    let (emit, default_output) = match format {
        ClspvFormat::Module => (Emit::Binary, "a.spv"),
        ClspvFormat::Initializer => (Emit::DecimalList, "a.spvinc"),
        ClspvFormat::Object => (Emit::Object, "a.bc"),
    };
    if inputs.is_empty() {
        inputs.push("-".into());
    }
    run_jobs(&[Job { inputs, output: output.unwrap_or(default_output.into()), emit, options, ..Job::default() }], None)
}
