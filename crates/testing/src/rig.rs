//! The two drivers, and the ways of compiling for them.

use std::cell::OnceCell;
use std::fmt;
use std::path::Path;

use tephrite::flags::Arguments;
use tephrite::vulkan::Target;
use tephrite::{Compiler, FileSystem, Options, Source};
use tephrite_run::{Device, Settings, Vulkan};

use crate::tools::SET_UP;

/// Each hides faults that the other shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    /// Has nearly every feature, and is compiled for with all of them.
    Lavapipe,
    /// Has nearly none, and is compiled for with the minimal target. It also stands in for a GPU with its own memory.
    SwiftShader,
}

impl Driver {
    pub const ALL: [Driver; 2] = [Driver::Lavapipe, Driver::SwiftShader];

    pub fn name(self) -> &'static str {
        ["lavapipe", "swiftshader"][self as usize]
    }

    pub(crate) fn open(self, settings: Settings) -> Device {
        let device = Vulkan::load(settings).and_then(|vulkan| vulkan.pick(Some(self.name()))?.open());
        device.unwrap_or_else(|error| panic!("{error}\nTo get the drivers, {SET_UP}"))
    }
}

/// One way of compiling a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Build {
    pub driver: Driver,
    pub optimize: bool,
}

impl Build {
    pub const ALL: [Build; 4] = [
        Build { driver: Driver::Lavapipe, optimize: true },
        Build { driver: Driver::Lavapipe, optimize: false },
        Build { driver: Driver::SwiftShader, optimize: true },
        Build { driver: Driver::SwiftShader, optimize: false },
    ];
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.driver.name(), if self.optimize { "" } else { " -O0" })
    }
}

/// Opens each driver when it is first needed, under the validation layer.
#[derive(Default)]
pub struct Rig {
    devices: [OnceCell<Device>; 2],
}

impl Rig {
    pub fn new() -> Rig {
        Rig::default()
    }

    /// # Panics
    /// If the driver or the layer is not installed.
    pub fn device(&self, driver: Driver) -> &Device {
        let settings = Settings { validation: true, robust_access: false, always_stage: driver == Driver::SwiftShader };
        self.devices[driver as usize].get_or_init(|| driver.open(settings))
    }

    /// Does some work on a driver. Any message from the validation layer makes it fail.
    pub fn watch<T>(&self, driver: Driver, work: impl FnOnce(&Device) -> Result<T, String>) -> Result<T, String> {
        let device = self.device(driver);
        let result = work(device);
        match device.vulkan().take_messages().first() {
            Some(message) => Err(format!("the validation layer says: {message}")),
            None => result,
        }
    }

    /// Compiles or assembles a file, with the flags of `tephrite compile`.
    pub fn compile_file(&self, path: &Path, flags: &[String], build: Build) -> Result<Vec<u32>, String> {
        let text = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
        if path.extension().is_some_and(|extension| extension == "spvasm") {
            return tephrite::spirv::assemble(text, &Default::default()).map_err(|error| error.to_string());
        }
        self.compile_source(&path.to_string_lossy(), &text, flags, build)
    }

    /// Compiles text as if it were in a file of this name.
    pub fn compile_source(&self, name: &str, text: &[u8], flags: &[String], build: Build) -> Result<Vec<u32>, String> {
        compile(self.options(build), name, text, flags)
    }

    /// The default options, with the build's target and optimization.
    pub fn options(&self, build: Build) -> Options {
        let mut options = Options::default();
        options.vulkan.optimize = build.optimize;
        options.vulkan.target = match build.driver {
            Driver::Lavapipe => self.device(build.driver).adapter().target(),
            Driver::SwiftShader => Target::named("minimal").expect("it is a target"),
        };
        options
    }
}

pub(crate) fn compile(mut options: Options, name: &str, text: &[u8], flags: &[String]) -> Result<Vec<u32>, String> {
    options.apply(Arguments::new(flags)).map_err(|error| error.to_string())?;
    let output = Compiler::new(&options).files(&FileSystem).compile(&[Source::new(name, &text)]);
    output.map(|output| output.code).map_err(|error| error.to_string())
}
