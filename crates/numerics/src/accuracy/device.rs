//! Calls a function on a Vulkan device.

use tephrite::vulkan::Feature;
use tephrite_run::{Argument, Buffer, Device, Program, Range};

use super::loosen::loosen;
use super::{Format, Function, Input};
use crate::Result;

/// A device, and how its modules are made.
#[derive(Clone)]
pub struct Subject {
    pub name: String,
    pub device: Device,
    /// Whether divisions and square roots are made about as wrong as Vulkan allows.
    pub is_loosened: bool,
    /// Build options.
    pub flags: String,
}

/// One function of one type, ready to be called.
pub struct Kernel {
    program: Program,
    format: Format,
    floats: usize,
    /// Whether subnormal numbers may count as zero.
    pub(super) may_flush: bool,
}

impl Subject {
    pub fn new(device: &Device) -> Subject {
        let name = device.adapter().name().split(" (").next().unwrap_or_default().trim_end_matches(" Device");
        Subject { name: name.to_owned(), device: device.clone(), is_loosened: false, flags: String::new() }
    }

    pub fn loosened(&self) -> Subject {
        Subject { name: "Loosened".to_owned(), is_loosened: true, ..self.clone() }
    }

    pub fn has(&self, format: Format) -> bool {
        format != Format::Double || self.device.adapter().target().has(Feature::Float64)
    }

    pub fn compile(&self, function: &Function, format: Format) -> Result<Kernel> {
        let source = format!(
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
            typedef {} T;
            kernel void call(global T *results, global const T *floats, global const int *integers) {{
                int id = get_global_id(0), n = integers[id], i;
                global const T *arguments = floats + id * {};
                T x = arguments[0], y = arguments[1], z = arguments[2], t;
                results[id] = {};
            }}",
            format.name(),
            function.shape.floats(),
            function.call,
        );
        let rounding = if function.is_correctly_rounded { "-cl-fp32-correctly-rounded-divide-sqrt" } else { "" };
        let mut options = tephrite::Options::parse(&format!("{} {rounding}", self.flags))?;
        options.vulkan = self.device.adapter().options();
        let mut module = tephrite::compile("call.cl", source, &options)?.code;
        if self.is_loosened {
            module = loosen(&module)?;
        }
        // OpenCL asks for subnormal numbers only in `double`, and Vulkan can keep them only with this feature.
        let may_flush = format != Format::Double || !self.device.adapter().target().has(Feature::PreserveDenormals64);
        Ok(Kernel { program: Program::new(&self.device, &module)?, format, floats: function.shape.floats(), may_flush })
    }
}

impl Kernel {
    pub fn call(&self, inputs: &[Input]) -> Result<Vec<f64>> {
        let (device, size) = (self.program.device(), self.format.bytes());
        let items = inputs.len().next_multiple_of(64);
        // Each value is copied as eight bytes, of which the next one overwrites the surplus.
        let (mut floats, mut integers) = (vec![0; items * self.floats * size + 16], vec![0; items * 4]);
        for (index, input) in inputs.iter().enumerate() {
            for (argument, &value) in [input.x, input.y, input.z][..self.floats].iter().enumerate() {
                let start = (index * self.floats + argument) * size;
                floats[start..start + 8].copy_from_slice(&self.format.encode(value).to_le_bytes());
            }
            integers[4 * index..][..4].copy_from_slice(&input.n.to_le_bytes());
        }

        let results = Buffer::zeroed(device, items * size)?;
        let buffers = [results.clone(), Buffer::new(device, &floats)?, Buffer::new(device, &integers)?];
        self.program.launch("call", &buffers.map(Argument::Buffer), &Range::new(&[items as u32]))?;
        let bits = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Ok(results.read()?.chunks(size).take(inputs.len()).map(|bytes| self.format.decode(bits(bytes))).collect())
    }
}
