//! Vulkan's objects as Rust values. This is the crate's only `unsafe` code, and it knows nothing of reflection.
//!
//! The unsafe calls all rest on three rules. Every object holds its [`Device`], which holds the instance, so parents
//! outlive children. All work on a device happens under the lock of its one queue and is waited for before the lock is
//! released, so no object is in use when it is dropped, updated or read by the host. Sizes and formats are checked
//! against the device's limits before they are passed on.
#![allow(unsafe_code)]

mod buffer;
mod capabilities;
mod compute;
mod descriptors;
mod device;
mod features;
mod format;
mod graphics;
mod image;
mod instance;
mod sampler;

pub use buffer::Buffer;
pub(crate) use compute::{ComputePipeline, Dispatch};
pub(crate) use descriptors::Code;
pub use descriptors::{Descriptor, Slot, Specialization};
pub use device::Device;
pub use format::{ChannelOrder, ChannelType, ImageFormat};
pub use graphics::Topology;
pub(crate) use graphics::{Draw, GraphicsStage, VertexInput};
pub use image::{Image, ImageKind};
pub use instance::{Adapter, DeviceKind, Settings, Vulkan};
pub use sampler::{Addressing, Sampler};
