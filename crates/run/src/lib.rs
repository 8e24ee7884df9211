//! Runs SPIR-V modules on Vulkan devices, with nothing but their own reflection to go by.
//!
//! A [`Program`] launches OpenCL kernels on [`Buffer`]s and [`Image`]s that stay on the [`Device`]:
//!
//! ```no_run
//! use tephrite_run::{Argument, Buffer, Device, Program, Range};
//!
//! # fn main() -> tephrite_run::Result<()> {
//! # let words: Vec<u32> = Vec::new();
//! // `words` holds `kernel void scale(global float *values, float factor)`.
//! let device = Device::pick(None)?;
//! let program = Program::new(&device, &words)?;
//! let values = Buffer::new(&device, &[1f32, 2.0, 3.0].map(f32::to_le_bytes).concat())?;
//! let arguments = [Argument::Buffer(values.clone()), Argument::Value(0.5f32.to_le_bytes().into())];
//! program.launch("scale", &arguments, &Range::new(&[3]))?;
//! let halved = values.read()?;
//! # Ok(())
//! # }
//! ```
//!
//! A [`Job`] does the same from arguments written as text, and also dispatches GLSL compute shaders and draws with
//! graphics stages. The Vulkan library is loaded when it is first asked for, not linked. A module is handed to the
//! driver as it is, so it must be valid.
#![warn(missing_docs)]

pub mod data;
mod error;
mod footprint;
mod gpu;
mod job;
mod kernel;
pub mod parameter;
mod program;
mod target;

pub use error::{Error, Result};
pub use gpu::{
    Adapter, Addressing, Buffer, ChannelOrder, ChannelType, Device, DeviceKind, Image, ImageFormat, ImageKind, Sampler,
    Settings, Specialization, Topology, Vulkan,
};
pub use job::{Job, Outcome};
pub use kernel::{Argument, Range};
pub use program::{Program, Report};

/// What [`Program::with_relay`] hands over.
#[doc(hidden)]
pub mod relay {
    pub use crate::gpu::{Descriptor, Slot};
    pub use crate::program::{Part, Relay};
}
