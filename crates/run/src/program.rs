//! A module on a device, with what its entry points share: constant data, variables and compiled pipelines.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tephrite_spirv::BinaryError;
use tephrite_spirv::reflect::{EntryPoint, Reflection};

use crate::error::{Error, Result};
use crate::footprint::{LARGEST_PRIVATE_VARIABLE_ON_A_CPU, oversized_variables, shared_bytes};
use crate::gpu::{Code, ComputePipeline, Device, DeviceKind, Dispatch, Slot, Specialization};
use crate::kernel::ModuleData;

/// A SPIR-V module that is ready to run. Program-scope variables keep their values from one launch to the next.
pub struct Program {
    pub(crate) device: Device,
    pub(crate) code: Code,
    pub(crate) reflection: Reflection,
    pub(crate) data: ModuleData,
    pipelines: Mutex<BTreeMap<(String, Specialization), Arc<ComputePipeline>>>,
    /// The entry points that have a private variable which is too large for the device, with its size.
    oversized: BTreeMap<String, u64>,
    relay: Option<Box<Relay>>,
}

/// Carries out a dispatch of the named entry point in place of the device.
pub type Relay = dyn Fn(&str, &[Slot], &Part) -> Result<()> + Send + Sync;

/// One dispatch of a launch. Those of one launch share their resources.
pub struct Part {
    /// The values of specialization constants.
    pub constants: Specialization,
    /// All the bytes of push constants.
    pub push_constants: Vec<u8>,
    /// How many work-groups there are.
    pub groups: [u32; 3],
}

/// What a launch or a draw did besides writing to memory.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// The time that the device spent running.
    pub time: Duration,
    /// The time that the driver spent compiling. A kernel is compiled once for each work-group size.
    pub setup: Duration,
    /// The output of `printf`.
    pub printed: String,
    /// Whether the `printf` buffer was too small for all of it.
    pub printed_too_much: bool,
    /// The accesses that a module compiled with bounds checks refused to make, as far as that buffer held them.
    pub failed_checks: Vec<String>,
}

impl Program {
    /// Loads a valid module.
    pub fn new(device: &Device, words: &[u32]) -> Result<Program> {
        let damaged = |cause: BinaryError| Error::Module(cause.to_string());
        let reflection = tephrite_spirv::reflect(words).map_err(damaged)?;
        device.adapter().check_supports(&reflection)?;
        let oversized = match device.adapter().kind() {
            DeviceKind::Cpu => oversized_variables(words, LARGEST_PRIVATE_VARIABLE_ON_A_CPU).map_err(damaged)?,
            _ => BTreeMap::new(),
        };
        let data = ModuleData::new(device, &reflection)?;
        let code = Code::new(device, words)?;
        Ok(Program {
            device: device.clone(),
            code,
            reflection,
            data,
            pipelines: Mutex::default(),
            oversized,
            relay: None,
        })
    }

    /// Hands each compute dispatch to `relay`, to test a translation of the module on another API.
    #[doc(hidden)]
    pub fn with_relay(self, relay: Box<Relay>) -> Program {
        Program { relay: Some(relay), ..self }
    }

    /// The device that the program runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The module's interface.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// The bytes of push constants that an entry point's declarations cover.
    pub(crate) fn push_size(&self, entry_point: &EntryPoint) -> Result<usize> {
        let size = self.reflection.push_constant_size(entry_point);
        self.device.check_limit("bytes of push constants", size, self.device.limits().max_push_constants_size)?;
        Ok((size as usize).next_multiple_of(4))
    }

    /// Runs the parts of a launch of a compute entry point.
    pub(crate) fn dispatch(&self, name: &str, slots: &[Slot], parts: Vec<Part>) -> Result<Report> {
        let mut report = Report::default();
        if let Some(relay) = &self.relay {
            parts.iter().try_for_each(|part| relay(name, slots, part))?;
        } else if !parts.is_empty() {
            let prepare = |Part { constants, push_constants, groups }| {
                let pipeline = self.pipeline(name, constants, (slots, Vec::len(&push_constants)), &mut report.setup)?;
                Ok(Dispatch { pipeline, push_constants, groups })
            };
            let dispatches = parts.into_iter().map(prepare).collect::<Result<Vec<_>>>()?;
            report.time = self.device.dispatch(slots, &dispatches)?;
        }
        Ok(report)
    }

    /// The pipeline of a compute entry point, compiled at its first use. That time is added to `setup`.
    fn pipeline(
        &self,
        name: &str,
        constants: Specialization,
        (slots, push_size): (&[Slot], usize),
        setup: &mut Duration,
    ) -> Result<Arc<ComputePipeline>> {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (name.to_owned(), constants);
        if let Some(pipeline) = pipelines.get(&key) {
            return Ok(pipeline.clone());
        }
        let private = self.oversized.get(name).copied().unwrap_or(0);
        self.device.check_limit("bytes in a private variable", private, LARGEST_PRIVATE_VARIABLE_ON_A_CPU)?;
        let shared = self.reflection.entry_point(name).map(|entry| shared_bytes(&self.reflection, entry, &key.1));
        self.device.check_local_memory(shared.unwrap_or(0))?;
        let start = Instant::now();
        let pipeline = ComputePipeline::new(&self.device, (&self.code, name), &key.1, slots, push_size)?;
        *setup += start.elapsed();
        pipelines.insert(key, pipeline.clone());
        Ok(pipeline)
    }
}
