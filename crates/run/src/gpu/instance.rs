//! Loads Vulkan, lists its devices, and collects what the validation layer says.

use std::cmp::Reverse;
use std::ffi::{CStr, c_void};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk;

use super::Device;
use super::features::Features;
use crate::error::{Doing, Error, Result, fail};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// How Vulkan is used.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// Runs under Khronos's validation layer. [`Vulkan::take_messages`] returns what it says.
    pub validation: bool,
    /// Keeps accesses beyond the end of a buffer from reaching other memory. On by default; it can cost time.
    pub robust_access: bool,
    /// Treats any device as a discrete GPU: copies through staging buffers, and times work with the device's clock.
    pub always_stage: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings { validation: false, robust_access: true, always_stage: false }
    }
}

/// A loaded Vulkan library. Clones share it.
#[derive(Clone)]
pub struct Vulkan(pub(super) Arc<Instance>);

pub(super) struct Instance {
    pub raw: ash::Instance,
    pub settings: Settings,
    /// The validation layer objects to extensions that are newer than itself.
    newest_patch: u32,
    messenger: Option<(ash::ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// Boxed because the layer's callback holds its address.
    messages: Box<Mutex<Vec<String>>>,
    _library: ash::Entry,
}

impl Vulkan {
    /// Loads the system's Vulkan library.
    pub fn load(settings: Settings) -> Result<Vulkan> {
        let library = unsafe { ash::Entry::load() }.map_err(|cause| Error::NoDriver(cause.to_string()))?;
        let offered = unsafe { library.enumerate_instance_extension_properties(None) }.doing("list its extensions")?;
        let (mut layers, mut extensions, mut flags) = (Vec::new(), Vec::new(), vk::InstanceCreateFlags::empty());
        // MoltenVK's devices are listed only on request.
        if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(ash::khr::portability_enumeration::NAME)) {
            extensions.push(ash::khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let mut newest_patch = u32::MAX;
        if settings.validation {
            let installed = unsafe { library.enumerate_instance_layer_properties() }.doing("list its layers")?;
            let Some(layer) = installed.iter().find(|it| it.layer_name_as_c_str() == Ok(VALIDATION_LAYER)) else {
                fail!(Device, "Vulkan's validation layer is not installed");
            };
            newest_patch = vk::api_version_patch(layer.spec_version);
            layers.push(VALIDATION_LAYER.as_ptr());
            extensions.push(ash::ext::debug_utils::NAME.as_ptr());
        }
        let application = vk::ApplicationInfo::default().engine_name(c"tephrite").api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions);
        let raw = match unsafe { library.create_instance(&info, None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => fail!(NoDriver, "the Vulkan loader knows of none"),
            other => other.doing("start")?,
        };
        let mut instance =
            Instance { raw, settings, newest_patch, messenger: None, messages: Box::default(), _library: library };
        if settings.validation {
            instance.listen()?;
        }
        Ok(Vulkan(Arc::new(instance)))
    }

    /// The devices, in the loader's order.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        let physical = match unsafe { self.0.raw.enumerate_physical_devices() } {
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.doing("list its devices")?,
        };
        if physical.is_empty() {
            fail!(NoDriver, "Vulkan lists no device");
        }
        physical.into_iter().map(|physical| Adapter::describe(self, physical)).collect()
    }

    /// The device with this position in [`adapters`](Self::adapters), or else the most powerful one whose name or
    /// driver contains this text. With `None`, the most powerful of all.
    pub fn pick(&self, wanted: Option<&str>) -> Result<Adapter> {
        let adapters = self.adapters()?;
        let text = wanted.unwrap_or("").to_lowercase();
        let chosen = text.parse().ok().and_then(|index: usize| adapters.get(index)).or_else(|| {
            let named = adapters.iter().filter(|adapter| adapter.name.to_lowercase().contains(&text));
            let by_driver = adapters.iter().filter(|adapter| adapter.driver_name.to_lowercase().contains(&text));
            named.chain(by_driver).min_by_key(|it| (!it.is_supported(), it.kind, Reverse(it.version())))
        });
        chosen.cloned().ok_or_else(|| {
            let list: String = adapters.iter().enumerate().map(|(index, it)| format!("\n  {index}: {it}")).collect();
            Error::Device(format!("no Vulkan device matches `{text}`; there are:{list}"))
        })
    }

    /// The validation layer's errors and warnings since the last call.
    pub fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.0.messages.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Instance {
    fn listen(&mut self) -> Result<()> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let utilities = ash::ext::debug_utils::Instance::new(&self._library, &self.raw);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::ERROR | Severity::WARNING)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(record_message))
            .user_data(std::ptr::from_ref(&*self.messages).cast_mut().cast());
        let messenger = unsafe { utilities.create_debug_utils_messenger(&info, None) }.doing("report messages")?;
        self.messenger = Some((utilities, messenger));
        Ok(())
    }
}

unsafe extern "system" fn record_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: `listen` passed the address of `Instance::messages`, which outlives the messenger.
    let (data, messages) = unsafe { (&*data, &*messages.cast::<Mutex<Vec<String>>>()) };
    let (rule, text) = unsafe { (data.message_id_name_as_c_str(), data.message_as_c_str()) };
    let message = format!("{}: {}", lossy(rule), lossy(text));
    messages.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    vk::FALSE
}

fn lossy(text: Option<&CStr>) -> String {
    text.unwrap_or_default().to_string_lossy().into_owned()
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some((utilities, messenger)) = &self.messenger {
            unsafe { utilities.destroy_debug_utils_messenger(*messenger, None) };
        }
        unsafe { self.raw.destroy_instance(None) };
    }
}

/// The sort of hardware behind a device, the most powerful first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A virtual GPU, or something unknown.
    Other,
    /// A driver that runs on the host's processors.
    Cpu,
}

/// A device that has not been opened.
#[derive(Clone)]
pub struct Adapter {
    pub(super) vulkan: Vulkan,
    pub(super) physical: vk::PhysicalDevice,
    pub(crate) features: Arc<Features>,
    name: String,
    driver_name: String,
    kind: DeviceKind,
}

impl Adapter {
    fn describe(vulkan: &Vulkan, physical: vk::PhysicalDevice) -> Result<Adapter> {
        let features = Features::query(&vulkan.0.raw, physical, vulkan.0.newest_patch)?;
        let kind = match features.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
            vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
            _ => DeviceKind::Other,
        };
        let driver = &features.properties_1_2;
        // The driver that everybody calls lavapipe calls itself llvmpipe, after its OpenGL sibling.
        let driver_name = match driver.driver_id {
            vk::DriverId::MESA_LLVMPIPE => "lavapipe".to_owned(),
            _ => lossy(driver.driver_name_as_c_str().ok()),
        };
        let name = lossy(features.properties.device_name_as_c_str().ok());
        Ok(Adapter { vulkan: vulkan.clone(), physical, features: Arc::new(features), name, driver_name, kind })
    }

    /// The name that the driver gives the device.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The driver's name and version.
    pub fn driver(&self) -> String {
        let version = lossy(self.features.properties_1_2.driver_info_as_c_str().ok());
        format!("{} {version}", self.driver_name).trim().to_owned()
    }

    /// The sort of hardware.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// The major and minor version of Vulkan that the driver implements.
    pub fn version(&self) -> (u32, u32) {
        let version = self.features.properties.api_version;
        (vk::api_version_major(version), vk::api_version_minor(version))
    }

    fn is_supported(&self) -> bool {
        self.version() >= (1, 2)
    }

    /// Opens the device with every shader feature that it has.
    pub fn open(&self) -> Result<Device> {
        if !self.is_supported() {
            fail!(Device, "running needs Vulkan 1.2, which this device lacks: {self}");
        }
        Device::open(self.clone())
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            DeviceKind::Discrete => "discrete GPU",
            DeviceKind::Integrated => "integrated GPU",
            DeviceKind::Other => "other",
            DeviceKind::Cpu => "CPU",
        };
        let (major, minor) = self.version();
        write!(f, "{} [{kind}, Vulkan {major}.{minor}, {}]", self.name, self.driver())
    }
}
