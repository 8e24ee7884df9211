//! Devices, their memory, and launches.

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use tephrite::spirv::reflect::{self, ArgumentKind};
use tephrite_run::{self as run, Argument, ChannelOrder, ChannelType, ImageFormat, ImageKind, Range, parameter};

use crate::compiler::read_module;

pyo3::import_exception!(tephrite.errors, DeviceError);
pyo3::import_exception!(tephrite.errors, TooManyGroupsError);

fn raise(error: run::Error) -> PyErr {
    match error {
        run::Error::Argument(_) => PyValueError::new_err(error.to_string()),
        run::Error::TooManyGroups(_) => TooManyGroupsError::new_err(error.to_string()),
        _ => DeviceError::new_err(error.to_string()),
    }
}

/// A Vulkan device: the most powerful, or the one with this index or with this text in its name.
#[pyclass(frozen, from_py_object, module = "tephrite")]
#[derive(Clone)]
pub struct Device(pub run::Device);

#[pymethods]
impl Device {
    #[new]
    #[pyo3(signature = (wanted = None))]
    fn new(py: Python, wanted: Option<Bound<PyAny>>) -> PyResult<Self> {
        let wanted = wanted.map(|wanted| wanted.to_string());
        py.detach(|| run::Device::pick(wanted.as_deref())).map(Self).map_err(raise)
    }

    /// The names of all devices, by index.
    #[staticmethod]
    fn names() -> PyResult<Vec<String>> {
        let adapters = run::Vulkan::load(Default::default()).and_then(|vulkan| vulkan.adapters()).map_err(raise)?;
        Ok(adapters.iter().map(|adapter| adapter.name().into()).collect())
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.adapter().name()
    }

    fn __repr__(&self) -> String {
        format!("<tephrite.Device {}>", self.name())
    }
}

#[pyclass(frozen)]
pub struct Buffer(run::Buffer);

#[pymethods]
impl Buffer {
    #[new]
    fn new(device: &Device, size: usize) -> PyResult<Self> {
        run::Buffer::zeroed(&device.0, size).map(Self).map_err(raise)
    }

    fn write(&self, py: Python, bytes: PyBuffer<u8>) -> PyResult<()> {
        let bytes = bytes.to_vec(py)?;
        py.detach(|| self.0.write(0, &bytes)).map_err(raise)
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        PyByteArray::new_with(py, self.0.len(), |bytes| py.detach(|| self.0.read_into(0, bytes)).map_err(raise))
    }
}

#[pyclass(frozen)]
pub struct Image(run::Image);

#[pymethods]
impl Image {
    #[new]
    fn new(device: &Device, kind: &str, size: [u32; 3], order: &str, channel: &str, bytes: &[u8]) -> PyResult<Self> {
        let unknown = |what: &str, name: &str| PyValueError::new_err(format!("unknown {what} `{name}`"));
        let kind = match kind {
            "1d" => ImageKind::D1,
            "1d_array" => ImageKind::D1Array,
            "1d_buffer" => ImageKind::Buffer,
            "2d" => ImageKind::D2,
            "2d_array" => ImageKind::D2Array,
            "3d" => ImageKind::D3,
            _ => return Err(unknown("kind of image", kind)),
        };
        let format = ImageFormat {
            order: ChannelOrder::from_name(order).ok_or_else(|| unknown("channel order", order))?,
            channel: ChannelType::from_name(channel).ok_or_else(|| unknown("channel type", channel))?,
        };
        run::Image::new(&device.0, kind, size, format, bytes).map(Self).map_err(raise)
    }

    fn write(&self, py: Python, bytes: PyBuffer<u8>) -> PyResult<()> {
        let bytes = bytes.to_vec(py)?;
        py.detach(|| self.0.write(&bytes)).map_err(raise)
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        Ok(PyByteArray::new(py, &py.detach(|| self.0.read()).map_err(raise)?))
    }
}

/// Ordinal, name, role, whether it is written, and NumPy's code and the count of its scalars if they are known, alike and adjacent.
type Parameter = (u32, String, &'static str, bool, Option<(String, usize)>);

fn describe(argument: &reflect::Argument) -> Parameter {
    let role = match argument.kind {
        ArgumentKind::Value(_) => "value",
        _ if parameter::is_buffer(argument) => "buffer",
        _ => "other",
    };
    let scalars = parameter::declared_element(argument).and_then(|element| {
        let lanes = if element.lanes() == 3 { 3..=4 } else { element.lanes()..=element.lanes() };
        let scalar = element.scalar().filter(|scalar| lanes.contains(&(element.size() / scalar.size())))?;
        Some((format!("{}{}", scalar.kind(), scalar.size()), element.lanes()))
    });
    (argument.ordinal, parameter::name_of(argument), role, parameter::is_writable(argument), scalars)
}

fn argument(value: &Bound<PyAny>) -> PyResult<Argument> {
    Ok(if let Ok(buffer) = value.cast::<Buffer>() {
        Argument::Buffer(buffer.get().0.clone())
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        Argument::Value(bytes.as_bytes().into())
    } else if let Ok(image) = value.cast::<Image>() {
        Argument::Image(image.get().0.clone())
    } else if value.is_none() {
        Argument::None
    } else if let Ok(words) = value.extract::<&str>() {
        Argument::Sampler(words.parse().map_err(raise)?)
    } else {
        Argument::Local(
            value.extract().map_err(|_| PyTypeError::new_err(format!("{value:?} cannot be passed to a kernel")))?,
        )
    })
}

#[pyclass(frozen)]
pub struct Program(run::Program);

#[pymethods]
impl Program {
    #[new]
    fn new(py: Python, device: &Device, module: &[u8]) -> PyResult<Self> {
        py.detach(|| run::Program::new(&device.0, &read_module(module)?).map(Self).map_err(raise))
    }

    /// The name, signature, number of parameters and reflected parameters of each.
    fn kernels(&self) -> Vec<(String, String, Option<u32>, Vec<Parameter>)> {
        let kernels = self.0.reflection().kernels.iter();
        kernels
            .map(|it| {
                (
                    it.name.clone(),
                    parameter::signature(it),
                    it.argument_count,
                    it.arguments.iter().map(describe).collect(),
                )
            })
            .collect()
    }

    /// Returns the device's time in seconds, what was printed, whether some of that was lost, and the faults found.
    fn launch(
        &self,
        py: Python,
        kernel: &str,
        arguments: Vec<Bound<PyAny>>,
        range: [Vec<u32>; 3],
    ) -> PyResult<(f64, String, bool, Vec<String>)> {
        let arguments = arguments.iter().map(argument).collect::<PyResult<Vec<_>>>()?;
        let [global, local, offset] = range;
        let report =
            py.detach(|| self.0.launch(kernel, &arguments, &Range { global, local, offset })).map_err(raise)?;
        Ok((report.time.as_secs_f64(), report.printed, report.printed_too_much, report.failed_checks))
    }
}
