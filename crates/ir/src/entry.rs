//! Entry points, and the parameters of those written in C.

use crate::{Decoration, FunctionId, GlobalId, Location, Type, Value};

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub location: Location,
    /// SPIR-V's execution model.
    pub model: u32,
    /// Returns nothing. It has parameters only if there is a `kernel`, and then it may also be called.
    pub function: FunctionId,
    pub modes: Vec<ExecutionMode>,
    /// Typed globals that are listed in the interface even if no code uses them.
    pub interface: Vec<GlobalId>,
    /// For an entry point written in C, of any stage.
    pub kernel: Option<Kernel>,
}

#[derive(Clone, Debug)]
pub struct ExecutionMode {
    pub mode: u32,
    /// All [`Pool::literal`](crate::Pool::literal)s, or all constants for `OpExecutionModeId`.
    pub operands: Vec<Value>,
}

/// What the back end needs to give a C function a host interface.
#[derive(Clone, Default, Debug)]
pub struct Kernel {
    /// One for each parameter of the function.
    pub parameters: Vec<Parameter>,
    /// `U32` constants, perhaps specialized. Without them the host chooses.
    pub required_size: Option<[Value; 3]>,
    /// The text of `CL_KERNEL_ATTRIBUTES`.
    pub attributes: String,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub location: Location,
    pub kind: ParameterKind,
    /// The descriptor set and binding, where annotations choose them.
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub info: ArgumentInfo,
}

/// The function receives an address for each of these, but for a scalar or vector `Value`.
#[derive(Clone, Debug)]
pub enum ParameterKind {
    /// Passed by value, with C's size and alignment. An aggregate arrives as the address of memory that is only read.
    Value {
        size: u32,
        align: u32,
    },
    /// A `global` pointer, or with `constant` a `constant` one.
    Buffer {
        constant: bool,
        restrict: bool,
    },
    /// A `local` pointer, or with `length` an array. `element_size` is 1 for `void`.
    Workgroup {
        element_size: u32,
        length: Option<u32>,
        spec_id: Option<u32>,
    },
    /// `writable` if it is `write_only` or `read_write`; `buffer` for `image1d_buffer_t`.
    Image {
        writable: bool,
        buffer: bool,
    },
    Sampler,
    /// A stage's input or output: a scalar or vector, in arrays of `dimensions` (outermost first) with C's layout.
    /// The decorations hold its location or built-in. A boolean takes one byte.
    Stage {
        output: bool,
        element: Type,
        dimensions: Vec<u32>,
        decorations: Vec<Decoration>,
    },
}

/// What `clGetKernelArgInfo` answers, with the `CL_KERNEL_ARG_*` numbers.
#[derive(Clone, Default, Debug)]
pub struct ArgumentInfo {
    pub type_name: String,
    pub address_qualifier: u32,
    pub access_qualifier: u32,
    pub type_qualifiers: u32,
    /// For a struct that is passed by value, its members. Only declarations for hosts use them.
    pub members: Vec<HostMember>,
}

/// A member of a struct, as a host would declare it.
#[derive(Clone, Default, Debug)]
pub struct HostMember {
    pub name: String,
    pub offset: u32,
    pub size: u32,
    /// The lengths of its arrays, outermost first, and then the lanes of its vector with any padding.
    pub lengths: Vec<u32>,
    /// Its scalars' name in OpenCL C. Without one it has `members`, or is only known as bytes.
    pub scalar: Option<&'static str>,
    pub members: Vec<HostMember>,
}
