//! An open device: its queue, its memory, and ownership of the objects made on it.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ash::vk;

use super::features::Features;
use super::{Adapter, DeviceKind, Settings, Vulkan};
use crate::error::{Doing, Error, Result, fail};

/// An open Vulkan device. Clones share it, also between threads, and every call waits until its work is done.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    raw: ash::Device,
    queue: Mutex<Queue>,
    family: vk::QueueFamilyProperties,
    memory: vk::PhysicalDeviceMemoryProperties,
    adapter: Adapter,
}

#[derive(Default)]
pub(super) struct Queue {
    raw: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    timestamps: vk::QueryPool,
    done: vk::Fence,
    /// How many waits in a row have ended in sleep.
    sleeps: u32,
}

/// How long a wait polls before it sleeps. Waking a thread on an idle core can take longer than a small launch.
const POLLING: Duration = Duration::from_micros(100);

impl Queue {
    /// Waits for the last submission. It has a fence because Mesa makes a second one to wait for an idle queue.
    fn wait(&mut self, raw: &ash::Device) -> Result<(), vk::Result> {
        // Polling in vain means long work or busy cores, so it is tried less and less often.
        let (start, polls) = (Instant::now(), self.sleeps.is_power_of_two() || self.sleeps.is_multiple_of(256));
        self.sleeps = self.sleeps.wrapping_add(1);
        while polls && start.elapsed() < POLLING {
            if unsafe { raw.get_fence_status(self.done) }? {
                self.sleeps = 0;
                break;
            }
            (0..16).for_each(|_| std::hint::spin_loop());
        }
        unsafe {
            raw.wait_for_fences(&[self.done], true, u64::MAX)?;
            raw.reset_fences(&[self.done])
        }
    }
}

impl Device {
    /// Loads Vulkan with the default [`Settings`] and opens the device that [`Vulkan::pick`] chooses.
    pub fn pick(wanted: Option<&str>) -> Result<Device> {
        Vulkan::load(Settings::default())?.pick(wanted)?.open()
    }

    pub(super) fn open(adapter: Adapter) -> Result<Device> {
        let instance = &adapter.vulkan.0;
        let families = unsafe { instance.raw.get_physical_device_queue_family_properties(adapter.physical) };
        let computing = (0..).zip(families).filter(|(_, it)| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let Some((index, family)) = computing.min_by_key(|(_, it)| !it.queue_flags.contains(vk::QueueFlags::GRAPHICS))
        else {
            fail!(Device, "{} has no queue for compute work", adapter.name());
        };
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(index).queue_priorities(&[1.0])];
        let extensions = adapter.features.extension_names();
        let raw = adapter.features.to_enable(instance.settings.robust_access).with_chain(|features| {
            let mut info =
                vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            info.p_next = std::ptr::from_ref(features).cast();
            unsafe { instance.raw.create_device(adapter.physical, &info, None) }.doing("open the device")
        })?;
        let memory = unsafe { instance.raw.get_physical_device_memory_properties(adapter.physical) };
        let device = Device(Arc::new(Shared { raw, queue: Mutex::default(), family, memory, adapter }));
        device.prepare_queue(index).doing("prepare a queue")?;
        Ok(device)
    }

    fn prepare_queue(&self, family: u32) -> Result<(), vk::Result> {
        let (raw, mut queue) = (self.raw(), self.lock());
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(family);
        let timestamps = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        unsafe {
            queue.raw = raw.get_device_queue(family, 0);
            queue.pool = raw.create_command_pool(&pool, None)?;
            let commands = vk::CommandBufferAllocateInfo::default().command_pool(queue.pool).command_buffer_count(1);
            queue.commands = raw.allocate_command_buffers(&commands)?[0];
            queue.timestamps = raw.create_query_pool(&timestamps, None)?;
        }
        Ok(())
    }

    /// The device's name, kind and features.
    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }

    /// The library that the device came from.
    pub fn vulkan(&self) -> &Vulkan {
        &self.0.adapter.vulkan
    }

    pub(crate) fn features(&self) -> &Features {
        &self.0.adapter.features
    }

    pub(crate) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.features().properties.limits
    }

    /// Refuses a quantity that is over one of the device's limits.
    pub(crate) fn check_limit(&self, what: &str, amount: u64, limit: impl Into<u64>) -> Result<()> {
        let limit = limit.into();
        if amount > limit {
            fail!(Device, "{what}: {amount} is more than the {limit} that {} allows", self.adapter().name());
        }
        Ok(())
    }

    /// Refuses an object that was made on another device.
    pub(crate) fn check_owns(&self, owner: &Device) -> Result<()> {
        if !Arc::ptr_eq(&self.0, &owner.0) {
            fail!(Argument, "a buffer or an image belongs to another device");
        }
        Ok(())
    }

    pub(super) fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    pub(super) fn can_draw(&self) -> bool {
        self.0.family.queue_flags.contains(vk::QueueFlags::GRAPHICS)
    }

    pub(super) fn format_properties(&self, format: vk::Format) -> vk::FormatProperties {
        unsafe { self.vulkan().0.raw.get_physical_device_format_properties(self.adapter().physical, format) }
    }

    pub(super) fn own<T: Destroy>(&self, handle: T) -> Owned<T> {
        Owned { handle, device: self.clone() }
    }

    /// Gives the caller sole use of the queue and of all mapped memory.
    pub(super) fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs the commands that `record` writes, waits for them, and makes what they wrote visible to everything after.
    /// Returns their time on the device's clock, or on the host's if the device has none.
    pub(super) fn submit(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<Duration> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let (raw, mut queue) = (self.raw(), self.lock());
        let (commands, clock_bits) = (queue.commands, self.clock_bits());
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let publish = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let mut ticks = [0u64; 2];
        unsafe {
            raw.begin_command_buffer(commands, &begin).doing("record commands")?;
            if clock_bits > 0 {
                raw.cmd_reset_query_pool(commands, queue.timestamps, 0, 2);
                raw.cmd_write_timestamp(commands, Stage::TOP_OF_PIPE, queue.timestamps, 0);
            }
            record(raw, commands);
            if clock_bits > 0 {
                raw.cmd_write_timestamp(commands, Stage::BOTTOM_OF_PIPE, queue.timestamps, 1);
            }
            let (before, after) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
            raw.cmd_pipeline_barrier(commands, before, after, vk::DependencyFlags::empty(), &[publish], &[], &[]);
            raw.end_command_buffer(commands).doing("record commands")?;

            // RADV without a GPU compiles pipelines, but cannot make a fence.
            if queue.done == vk::Fence::null() {
                queue.done = raw.create_fence(&vk::FenceCreateInfo::default(), None).doing("make a fence")?;
            }
            let start = Instant::now();
            let batch = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
            raw.queue_submit(queue.raw, &[batch], queue.done).doing("submit commands")?;
            queue.wait(raw).doing("wait for the device")?;
            if clock_bits == 0 {
                return Ok(start.elapsed());
            }
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            raw.get_query_pool_results(queue.timestamps, 0, &mut ticks, flags).doing("read the clock")?;
        }
        let elapsed = ticks[1].wrapping_sub(ticks[0]) & (u64::MAX >> (64 - clock_bits));
        Ok(Duration::from_nanos((elapsed as f64 * f64::from(self.limits().timestamp_period)) as u64))
    }

    /// The width of the device's timestamps, or 0 to use the host's clock. A CPU driver has no other clock, and
    /// lavapipe wakes all its rasterizer's threads to read it.
    fn clock_bits(&self) -> u32 {
        if self.adapter().kind() == DeviceKind::Cpu && !self.vulkan().0.settings.always_stage {
            return 0;
        }
        self.0.family.timestamp_valid_bits
    }

    /// Whether the host should reach buffers in place. A discrete GPU's memory may be mappable, but is slow to read.
    pub(super) fn shares_memory(&self) -> bool {
        let shared = matches!(self.adapter().kind(), DeviceKind::Integrated | DeviceKind::Cpu);
        shared && !self.vulkan().0.settings.always_stage
    }

    /// Allocates memory that the host can map, or else the device's fastest.
    pub(super) fn allocate(&self, needs: vk::MemoryRequirements, mappable: bool) -> Result<Owned<vk::DeviceMemory>> {
        use vk::MemoryPropertyFlags as Flags;
        let (required, preferred) = match mappable {
            true => (Flags::HOST_VISIBLE | Flags::HOST_COHERENT, Flags::HOST_CACHED),
            false => (Flags::empty(), Flags::DEVICE_LOCAL),
        };
        let (index, kind) = (0..)
            .zip(self.0.memory.memory_types_as_slice())
            .filter(|(index, kind)| needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(required))
            .min_by_key(|(_, kind)| !kind.property_flags.contains(preferred))
            .ok_or_else(|| Error::Device(format!("{} has no suitable kind of memory", self.adapter().name())))?;
        let heap = self.0.memory.memory_heaps[kind.heap_index as usize].size;
        let largest = heap.min(self.features().properties_1_1.max_memory_allocation_size);
        self.check_limit("bytes in one allocation", needs.size, largest)?;

        let mut addressable = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        if self.has_addresses() {
            info = info.push_next(&mut addressable);
        }
        Ok(self.own(unsafe { self.raw().allocate_memory(&info, None) }.doing("allocate memory")?))
    }

    pub(super) fn has_addresses(&self) -> bool {
        self.features().core_1_2.buffer_device_address == vk::TRUE
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let queue = self.queue.get_mut().unwrap_or_else(PoisonError::into_inner);
        unsafe {
            self.raw.destroy_fence(queue.done, None);
            self.raw.destroy_query_pool(queue.timestamps, None);
            self.raw.destroy_command_pool(queue.pool, None);
            self.raw.destroy_device(None);
        }
    }
}

/// A Vulkan object that is destroyed when dropped.
pub(super) struct Owned<T: Destroy> {
    handle: T,
    pub device: Device,
}

impl<T: Destroy> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { self.handle.destroy(self.device.raw()) };
    }
}

pub(super) trait Destroy: Copy {
    /// # Safety
    /// The object must come from this device and be in use nowhere.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyed_by {
    ($($handle:ident => $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                unsafe { device.$function(self, None) }
            }
        }
    )*};
}

destroyed_by! {
    Buffer => destroy_buffer,
    BufferView => destroy_buffer_view,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    DeviceMemory => free_memory,
    Framebuffer => destroy_framebuffer,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineLayout => destroy_pipeline_layout,
    RenderPass => destroy_render_pass,
    Sampler => destroy_sampler,
    ShaderModule => destroy_shader_module,
}
