//! The inputs and outputs of graphics stages written in C.

use std::ops::Range;

use tephrite_ir::{
    Builder, Decoration, EntryPoint, Error, ExecutionMode, Global, GlobalKind, Parameter, ParameterKind, TypeKind,
    Value,
};
use tephrite_spirv::{built_in, decoration, execution_mode, execution_model, storage_class};

use super::Interface;

fn operand(decorations: &[Decoration], kind: u32) -> Option<u32> {
    decorations
        .iter()
        .find(|decoration| decoration.kind == kind)
        .map(|found| found.operands.first().copied().unwrap_or(0))
}

/// What an input or output occupies.
enum Slot {
    BuiltIn(u32),
    Locations(Range<u32>),
}

/// Adds what Vulkan requires and the source may leave out, and refuses two things in one place.
pub(super) fn complete(entry: &mut EntryPoint, parameters: &mut [Parameter]) -> Result<(), Error> {
    let is_fragment = entry.model == execution_model::Fragment;
    let mut modes = Vec::from_iter(is_fragment.then_some(execution_mode::OriginUpperLeft));
    let mut taken: Vec<(bool, Slot, usize)> = Vec::new();
    for index in 0..parameters.len() {
        let ParameterKind::Stage { output, element, ref dimensions, ref mut decorations } = parameters[index].kind
        else {
            continue;
        };
        let is_patch = operand(decorations, decoration::Patch).is_some();
        let is_per_vertex = match entry.model {
            execution_model::TessellationControl => !is_patch,
            execution_model::TessellationEvaluation | execution_model::Geometry => !is_patch && !output,
            _ => false,
        };
        let slot = match operand(decorations, decoration::BuiltIn) {
            Some(number) => Slot::BuiltIn(number),
            None => {
                let first = operand(decorations, decoration::Location).unwrap_or_else(|| {
                    decorations.push(Decoration::new(decoration::Location, &[0]));
                    0
                });
                let elements: u32 = dimensions.iter().skip(is_per_vertex.into()).product();
                Slot::Locations(
                    first..first.saturating_add(elements * (element.bits() * element.lanes()).div_ceil(128)),
                )
            }
        };
        let interpolates = element.is_float() && element.bits() < 64 || element.is_bool();
        if is_fragment && !output && !interpolates && operand(decorations, decoration::Flat).is_none() {
            decorations.push(Decoration::new(decoration::Flat, &[]));
        }
        if matches!(slot, Slot::BuiltIn(built_in::FragDepth)) {
            modes.push(execution_mode::DepthReplacing);
        }
        for (_, earlier, owner) in taken.iter().filter(|taken| taken.0 == output) {
            let place = match (earlier, &slot) {
                (Slot::BuiltIn(a), Slot::BuiltIn(b)) if a == b => format!("built-in {a}"),
                (Slot::Locations(a), Slot::Locations(b)) if a.start < b.end && b.start < a.end => {
                    format!("{} location {}", if output { "output" } else { "input" }, a.start.max(b.start))
                }
                _ => continue,
            };
            return Err(collision(&parameters[*owner], &parameters[index], &place));
        }
        taken.push((output, slot, index));
    }
    for mode in modes {
        if entry.modes.iter().all(|stated| stated.mode != mode) {
            entry.modes.push(ExecutionMode { mode, operands: Vec::new() });
        }
    }
    Ok(())
}

pub(super) fn collision(first: &Parameter, second: &Parameter, place: &str) -> Error {
    Error {
        related: Some((first.location, format!("`{}` is declared here", first.name))),
        ..Error::new(second.location, format!("`{}` and `{}` are both on {place}", first.name, second.name))
    }
}

impl Interface {
    /// Declares the variable of a stage's input or output.
    pub fn stage_variable(&self, b: &mut Builder, entry: usize, index: usize) -> Value {
        let kernel = self.kernel(entry);
        let ParameterKind::Stage { output, element, ref dimensions, ref decorations } = kernel.parameters[index].kind
        else {
            unreachable!("it is an input or output")
        };
        let ty = dimensions.iter().rev().fold(element, |element, &length| {
            let length = Some(b.u32(length));
            b.intern_type(TypeKind::Array { element, length, stride: 0 })
        });
        let class = if output { storage_class::Output } else { storage_class::Input };
        let kind = GlobalKind::Typed { class, ty, initializer: None, decorations: decorations.clone() };
        let variable = Global { kind, ..b.global(kernel.globals[index]).clone() };
        let variable = b.add_global(variable);
        b.global_pointer(variable)
    }
}
