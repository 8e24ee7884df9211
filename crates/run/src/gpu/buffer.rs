//! Buffers that live in the device's memory, and copies between them and the host.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;

use super::Device;
use super::device::Owned;
use crate::error::{Doing, Result, fail};

/// Bytes on a device, which stay there between launches. Clones name the same bytes.
#[derive(Clone)]
pub struct Buffer(Arc<Allocation>);

struct Allocation {
    raw: Owned<vk::Buffer>,
    _memory: Owned<vk::DeviceMemory>,
    len: usize,
    /// Where the host sees the bytes, if it does.
    mapped: Option<NonNull<u8>>,
}

// SAFETY: the mapped bytes are only touched under the device's lock.
unsafe impl Send for Allocation {}
unsafe impl Sync for Allocation {}

/// Uniform buffers are read in vectors of this many bytes, so every buffer is padded to hold its last one whole.
const PADDING: usize = 16;

impl Buffer {
    /// A buffer of `len` zero bytes.
    pub fn zeroed(device: &Device, len: usize) -> Result<Buffer> {
        let buffer = Buffer::allocate(device, len, device.shares_memory())?;
        buffer.clear_from(0)?;
        Ok(buffer)
    }

    /// A buffer that holds a copy of `bytes`.
    pub fn new(device: &Device, bytes: &[u8]) -> Result<Buffer> {
        let buffer = Buffer::allocate(device, bytes.len(), device.shares_memory())?;
        buffer.clear_from(bytes.len() / 4 * 4)?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }

    /// A buffer with undefined contents that the host reaches directly.
    pub(super) fn staging(device: &Device, len: usize) -> Result<Buffer> {
        Buffer::allocate(device, len, true)
    }

    fn allocate(device: &Device, len: usize, mappable: bool) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let largest = device.features().properties_1_1.max_memory_allocation_size;
        device.check_limit("bytes in one buffer", len as u64, largest)?;
        let mut usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER;
        usage |= Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER | Usage::VERTEX_BUFFER;
        if device.has_addresses() {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        let info = vk::BufferCreateInfo::default().size(padded(len, PADDING) as u64).usage(usage);
        let raw = device.own(unsafe { device.raw().create_buffer(&info, None) }.doing("create a buffer")?);
        let memory = device.allocate(unsafe { device.raw().get_buffer_memory_requirements(*raw) }, mappable)?;
        unsafe { device.raw().bind_buffer_memory(*raw, *memory, 0) }.doing("create a buffer")?;
        let mut mapped = None;
        if mappable {
            let start = unsafe { device.raw().map_memory(*memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) };
            mapped = NonNull::new(start.doing("map memory")?.cast());
        }
        Ok(Buffer(Arc::new(Allocation { raw, _memory: memory, len, mapped })))
    }

    /// The size in bytes.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether the size is zero.
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// The device that holds the buffer.
    pub fn device(&self) -> &Device {
        &self.0.raw.device
    }

    /// The pointer by which a kernel compiled for physical addressing reaches the buffer.
    pub fn address(&self) -> Result<u64> {
        let device = self.device();
        if !device.has_addresses() {
            fail!(Device, "physical addressing needs `bufferDeviceAddress`, which {} lacks", device.adapter().name());
        }
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw());
        Ok(unsafe { device.raw().get_buffer_device_address(&info) })
    }

    /// Replaces the bytes from `offset` on.
    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        self.check_range(offset, bytes.len())?;
        if let Some(start) = self.0.mapped {
            let _idle = self.device().lock();
            unsafe { start.add(offset).as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            return Ok(());
        }
        let staging = Buffer::staging(self.device(), bytes.len())?;
        staging.write(0, bytes)?;
        self.copy_from(offset, &staging, 0, bytes.len())
    }

    /// Fills `bytes` from `offset` on.
    pub fn read_into(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        self.check_range(offset, bytes.len())?;
        if let Some(start) = self.0.mapped {
            let _idle = self.device().lock();
            unsafe { start.add(offset).as_ptr().copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
            return Ok(());
        }
        let staging = Buffer::staging(self.device(), bytes.len())?;
        staging.copy_from(0, self, offset, bytes.len())?;
        staging.read_into(0, bytes)
    }

    /// All the bytes.
    pub fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.len()];
        self.read_into(0, &mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn raw(&self) -> vk::Buffer {
        *self.0.raw
    }

    /// The bytes that a descriptor covers when the shader reads `unit` of them at a time.
    pub(super) fn range(&self, unit: usize) -> u64 {
        padded(self.len(), unit) as u64
    }

    fn check_range(&self, offset: usize, len: usize) -> Result<()> {
        if offset.checked_add(len).is_none_or(|end| end > self.len()) {
            fail!(Argument, "{len} bytes at offset {offset} do not fit in a buffer of {}", self.len());
        }
        Ok(())
    }

    fn copy_from(&self, offset: usize, source: &Buffer, source_offset: usize, len: usize) -> Result<()> {
        if len > 0 {
            let region =
                vk::BufferCopy { src_offset: source_offset as u64, dst_offset: offset as u64, size: len as u64 };
            let copy = |raw: &ash::Device, commands| unsafe {
                raw.cmd_copy_buffer(commands, source.raw(), self.raw(), &[region]);
            };
            self.device().submit(copy)?;
        }
        Ok(())
    }

    /// Zeroes everything from a multiple of four to the end of the padding.
    fn clear_from(&self, offset: usize) -> Result<()> {
        let len = padded(self.len(), PADDING) - offset;
        if let Some(start) = self.0.mapped {
            let _idle = self.device().lock();
            unsafe { start.add(offset).write_bytes(0, len) };
        } else if len > 0 {
            let fill = |raw: &ash::Device, commands| unsafe {
                raw.cmd_fill_buffer(commands, self.raw(), offset as u64, len as u64, 0);
            };
            self.device().submit(fill)?;
        }
        Ok(())
    }
}

/// Vulkan has no empty buffers or ranges.
fn padded(len: usize, unit: usize) -> usize {
    len.max(1).next_multiple_of(unit)
}

impl PartialEq for Buffer {
    /// Whether both name the same bytes.
    fn eq(&self, other: &Buffer) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
