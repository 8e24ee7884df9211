//! What can go wrong between a module and its results.

use std::fmt;
use std::path::PathBuf;

use ash::vk;

/// A failure to find a device, to understand an argument, or to run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// No Vulkan loader or driver is installed. Holds what the system said.
    NoDriver(String),
    /// The device that was asked for does not exist, or lacks something that the work needs.
    Device(String),
    /// A range has more work-groups than one dispatch takes. Nothing has run, and the kernel could be launched in
    /// parts if it were compiled for non-uniform ranges.
    TooManyGroups(String),
    /// The device stopped working, most often because a kernel ran for too long or wrote to a wild address.
    DeviceLost,
    /// A Vulkan call failed.
    Vulkan {
        /// What was being done.
        action: &'static str,
        /// Vulkan's description of the result code.
        cause: String,
    },
    /// The module does not describe itself well enough to be run.
    Module(String),
    /// An argument, a range or an option does not fit the entry point.
    Argument(String),
    /// A data file cannot be read or written.
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

/// The result of every fallible call of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NoDriver(cause) => write!(
                f,
                "no Vulkan driver was found ({cause})\n\
                 Install your GPU vendor's driver, or lavapipe, which runs on the CPU:\n  \
                 Debian, Ubuntu:  apt install libvulkan1 mesa-vulkan-drivers\n  \
                 Fedora:          dnf install vulkan-loader mesa-vulkan-drivers\n  \
                 macOS:           brew install vulkan-loader molten-vk"
            ),
            Error::DeviceLost => {
                f.write_str("the device was lost: the kernel may have run for too long, or used an invalid address")
            }
            Error::TooManyGroups(message) => {
                write!(f, "{message}; compile with -cl-arm-non-uniform-work-group-size to launch them in parts")
            }
            Error::Vulkan { action, cause } => write!(f, "Vulkan could not {action}: {cause}"),
            Error::Device(message) | Error::Module(message) | Error::Argument(message) => f.write_str(message),
            Error::File { path, cause } => write!(f, "{}: {cause}", path.display()),
        }
    }
}

impl std::error::Error for Error {}

/// Returns early with an [`Error`] variant that holds a formatted message.
macro_rules! fail {
    ($variant:ident, $($message:tt)*) => {
        return Err($crate::Error::$variant(format!($($message)*)))
    };
}
pub(crate) use fail;

/// Names the action behind a Vulkan result code.
pub(crate) trait Doing<T> {
    fn doing(self, action: &'static str) -> Result<T>;
}

impl<T> Doing<T> for Result<T, vk::Result> {
    fn doing(self, action: &'static str) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            _ => Error::Vulkan { action, cause: code.to_string() },
        })
    }
}
