//! The back end's options: the target, and the choices that shape a kernel's host interface.

use tephrite_ir::{Location, Module};

use crate::Target;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Options {
    pub target: Target,
    pub optimize: bool,
    /// Whether to emit `OpLine`, for the places that [`Observer::place`] gives.
    pub source_lines: bool,
    /// Whether to emit sources, lines, functions and variables in `NonSemantic.Shader.DebugInfo.100`. It turns the
    /// optimizer off, so that they are all there.
    pub debug_info: bool,
    /// Whether to emit `OpName`.
    pub names: bool,
    /// Whether to emit `NonSemantic.ClspvReflection`.
    pub reflection: bool,
    /// Whether the reflection holds all that `clGetKernelArgInfo` answers, and not only names.
    pub argument_info: bool,
    /// Orders sets and push constants as clspv does, takes `local T a[N]` for a pointer, and declares no
    /// capability for narrow storage.
    pub clspv_layout: bool,
    /// Whether each kernel's arguments have a descriptor set of their own.
    pub set_per_kernel: bool,
    pub by_value: ByValue,
    /// Gives each by-value argument a buffer of its own, in place of one block for all.
    pub separate_values: bool,
    /// Packs by-value arguments in 4-byte words, in place of C's alignment.
    pub packed_values: bool,
    pub max_push_constant_size: u32,
    pub max_uniform_size: u32,
    /// Whether a `constant` pointer is a uniform buffer, rather than a storage buffer.
    pub uniform_constant_arguments: bool,
    /// Constant tables of at least this many bytes go to a buffer that the host fills.
    pub constant_buffer_threshold: Option<u32>,
    /// Promises that no two buffer arguments overlap.
    pub distinct_arguments: bool,
    /// Makes `global` and `constant` pointers device addresses. The module must have 64-bit addresses.
    pub physical_addressing: bool,
    pub global_offset: GlobalOffset,
    pub printf_buffer_size: u32,
    /// Skips each access that is out of bounds or through null, and reports it as a `printf` record.
    pub check_bounds: bool,
}

impl Options {
    pub(crate) fn optimizes(&self) -> bool {
        self.optimize && !self.debug_info
    }

    /// A kernel cannot ask for the length of a uniform buffer, which bounds checks need.
    pub(crate) fn has_uniform_constants(&self) -> bool {
        self.uniform_constant_arguments && !self.check_bounds
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: Target::default(),
            optimize: true,
            source_lines: false,
            debug_info: false,
            names: true,
            reflection: true,
            argument_info: true,
            clspv_layout: false,
            set_per_kernel: false,
            by_value: ByValue::Automatic,
            separate_values: false,
            packed_values: false,
            max_push_constant_size: 128,
            max_uniform_size: 65536,
            uniform_constant_arguments: true,
            constant_buffer_threshold: None,
            distinct_arguments: false,
            physical_addressing: false,
            global_offset: GlobalOffset::SpecConstants,
            printf_buffer_size: 1 << 20,
            check_bounds: false,
        }
    }
}

/// Where a kernel's by-value arguments go.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ByValue {
    /// The first of the other three that they fit.
    Automatic,
    PushConstants,
    UniformBuffer,
    StorageBuffer,
}

/// How the host passes the global offset. With non-uniform ranges, any offset is a push constant.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum GlobalOffset {
    Zero,
    SpecConstants,
    PushConstant,
}

/// A place in a source file, counted from 1.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

/// What the back end asks of its caller, and shows to it.
pub trait Observer {
    /// Where a location is, for source lines and bounds checks.
    fn place(&self, _location: Location) -> Option<Place<'_>> {
        None
    }

    /// The text of a file that a place names.
    fn text(&self, _file: &str) -> Option<&[u8]> {
        None
    }

    /// Called after each of [`STAGES`](crate::STAGES), for timing and dumps.
    fn finished(&mut self, _stage: &'static str, _module: &Module) {}
}

impl Observer for () {}
