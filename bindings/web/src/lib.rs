//! The exports behind `package/index.js`. A failure is thrown as a list of diagnostics in JSON.
#![cfg(target_arch = "wasm32")]

use tephrite::spirv::{self, AssemblyOptions, DisassemblyOptions, Version, grammar::Kind};
use tephrite::{Compiler, Options, Report, Source};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Finds included files. It does not throw.
    pub type Files;

    #[wasm_bindgen(method)]
    fn read(files: &Files, path: &str) -> Option<String>;
}

fn diagnostics(reports: &[Report]) -> String {
    format!("[{}]", reports.iter().map(Report::to_json).collect::<Vec<_>>().join(","))
}

fn failure(error: tephrite::Error) -> String {
    diagnostics(&error.reports)
}

fn fault(cause: impl ToString) -> String {
    failure(cause.to_string().into())
}

fn read_module(module: &[u8]) -> Result<Vec<u32>, String> {
    tephrite::read_module(Source::new("module", module)).map_err(failure)
}

/// Returns the words, then the warnings.
#[wasm_bindgen]
pub fn compile(name: &str, text: &str, flags: &str, files: &Files) -> Result<Vec<JsValue>, String> {
    let options = Options::parse(flags).map_err(fault)?;
    let read = |path: &str| files.read(path).map(String::into_bytes);
    let output = Compiler::new(&options).files(&read).compile(&[Source::new(name, text)]).map_err(failure)?;
    Ok(vec![output.code.into(), diagnostics(&output.warnings).into()])
}

#[wasm_bindgen]
pub fn assemble(text: &str, environment: Option<String>, preserve_numeric_ids: bool) -> Result<Vec<u32>, String> {
    let version =
        |name: String| Version::of_environment(&name).ok_or_else(|| fault(format!("unknown environment `{name}`")));
    let options = AssemblyOptions { version: environment.map(version).transpose()?, preserve_numeric_ids };
    tephrite::assemble(Source::new("source.spvasm", text), &options).map_err(failure)
}

#[wasm_bindgen]
pub fn disassemble(module: &[u8], switches: u32) -> Result<String, String> {
    spirv::disassemble(&read_module(module)?, &DisassemblyOptions::from_bits(switches)).map_err(fault)
}

#[wasm_bindgen]
pub fn reflect(module: &[u8], as_json: bool) -> Result<String, String> {
    let reflection = spirv::reflect(&read_module(module)?).map_err(fault)?;
    Ok(if as_json { reflection.to_json() } else { reflection.to_string() })
}

#[wasm_bindgen]
pub fn to_wgsl(
    module: &[u8],
    entry_point: Option<String>,
    workgroup_size: Option<Vec<u32>>,
    constant_names: Vec<String>,
    constant_values: Vec<String>,
    image_format: Option<String>,
) -> Result<String, String> {
    let format = |name: String| {
        Kind::ImageFormat.table().by_name(&name).ok_or_else(|| fault(format!("unknown image format `{name}`")))
    };
    let options = tephrite_translate::Options {
        entry_point,
        workgroup_size: workgroup_size.map(|sizes| std::array::from_fn(|axis| *sizes.get(axis).unwrap_or(&1))),
        constants: constant_names.into_iter().zip(constant_values).collect(),
        image_format: image_format.map(format).transpose()?.map(|entry| entry.value()),
    };
    tephrite_translate::translate(&read_module(module)?, tephrite_translate::Language::Wgsl, &options).map_err(fault)
}
