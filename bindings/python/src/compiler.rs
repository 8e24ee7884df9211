//! The calls that need no device. Each releases the interpreter while it works.

use std::cell::RefCell;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyString;
use tephrite::flags::Arguments;
use tephrite::spirv::{self, AssemblyOptions, DisassemblyOptions, Version, grammar::Kind};
use tephrite::{Compiler, FileSystem, Files, Options, Report, Source};

use crate::device::Device;

pyo3::import_exception!(tephrite.errors, CompileError);

/// The fields of `tephrite.Diagnostic`.
type Diagnostic = (&'static str, String, Option<String>, Option<u32>, Option<u32>, String);

fn diagnostics(reports: &[Report]) -> Vec<Diagnostic> {
    let fields = |report: &Report| {
        let place = report.location.as_ref();
        let (file, line, column) =
            (place.map(|it| it.file.clone()), place.map(|it| it.line), place.map(|it| it.column));
        (report.severity.name(), report.message.clone(), file, line, column, report.to_string())
    };
    reports.iter().map(fields).collect()
}

fn compile_error(error: impl Into<tephrite::Error>) -> PyErr {
    CompileError::new_err((diagnostics(&error.into().reports),))
}

fn fault(error: impl ToString) -> PyErr {
    compile_error(error.to_string())
}

pub fn read_module(module: &[u8]) -> PyResult<Vec<u32>> {
    tephrite::read_module(Source::new("module", module)).map_err(compile_error)
}

pub enum Flags {
    Line(String),
    Words(Vec<String>),
}

// The derived conversion would build an exception for each variant that does not fit.
impl FromPyObject<'_, '_> for Flags {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            value.extract().map(Self::Line)
        } else {
            value.extract().map(Self::Words)
        }
    }
}

#[pyfunction]
pub fn compile(
    py: Python,
    sources: Vec<(String, PyBackedBytes)>,
    flags: Flags,
    include: Option<Py<PyAny>>,
    device: Option<Device>,
    check: bool,
) -> PyResult<(Vec<u8>, Vec<Diagnostic>)> {
    py.detach(|| {
        let mut options = Options::default();
        if let Some(device) = device {
            options.vulkan = device.0.adapter().options();
            options.opencl.argument_layouts = true;
        }
        options.vulkan.check_bounds = check;
        let flags = match flags {
            Flags::Line(line) => Arguments::split(&line),
            Flags::Words(words) => Ok(Arguments::new(words)),
        };
        flags.and_then(|flags| options.apply(flags)).map_err(|error| PyValueError::new_err(error.0))?;
        let raised = RefCell::new(None);
        let callback = |path: &str| {
            let text = Python::attach(|py| include.as_ref().map_or(Ok(None), |it| it.call1(py, (path,))?.extract(py)));
            text.unwrap_or_else(|error| {
                raised.borrow_mut().get_or_insert(error);
                None
            })
        };
        let files: &dyn Files = if include.is_some() { &callback } else { &FileSystem };
        let sources: Vec<_> = sources.iter().map(|(name, text)| Source::new(name, text)).collect();
        let result = Compiler::new(&options).files(files).compile(&sources);
        raised.take().map_or(Ok(()), Err)?;
        let output = result.map_err(compile_error)?;
        Ok((spirv::to_bytes(&output.code), diagnostics(&output.warnings)))
    })
}

#[pyfunction]
pub fn assemble(
    py: Python,
    name: &str,
    text: &[u8],
    environment: Option<&str>,
    preserve_numeric_ids: bool,
) -> PyResult<Vec<u8>> {
    let version = |name| {
        Version::of_environment(name).ok_or_else(|| PyValueError::new_err(format!("unknown environment `{name}`")))
    };
    let options = AssemblyOptions { version: environment.map(version).transpose()?, preserve_numeric_ids };
    py.detach(|| Ok(spirv::to_bytes(&tephrite::assemble(Source::new(name, text), &options).map_err(compile_error)?)))
}

#[pyfunction]
pub fn disassemble(py: Python, module: &[u8], switches: u32) -> PyResult<String> {
    py.detach(|| spirv::disassemble(&read_module(module)?, &DisassemblyOptions::from_bits(switches)).map_err(fault))
}

#[pyfunction]
pub fn reflect(py: Python, module: &[u8]) -> PyResult<String> {
    py.detach(|| Ok(spirv::reflect(&read_module(module)?).map_err(fault)?.to_json()))
}

#[pyfunction]
pub fn translate(
    py: Python,
    module: &[u8],
    language: &str,
    entry_point: Option<String>,
    workgroup_size: Option<[u32; 3]>,
    constants: Vec<(String, String)>,
    image_format: Option<&str>,
) -> PyResult<String> {
    let unknown = |what: &str, name: &str| PyValueError::new_err(format!("unknown {what} `{name}`"));
    let language =
        tephrite_translate::Language::from_extension(language).ok_or_else(|| unknown("language", language))?;
    let format = |name| Kind::ImageFormat.table().by_name(name).ok_or_else(|| unknown("image format", name));
    let image_format = image_format.map(format).transpose()?.map(|entry| entry.value());
    let options = tephrite_translate::Options { entry_point, workgroup_size, constants, image_format };
    py.detach(|| tephrite_translate::translate(&read_module(module)?, language, &options).map_err(fault))
}
