//! All that a host can learn of a module, as lines that two compilers should agree on.

use std::collections::BTreeSet;
use std::fmt::Write;

use tephrite_spirv::grammar::Kind;
use tephrite_spirv::reflect::{ArrayLength, Decorations, Reflection, Type, TypeId};
use tephrite_spirv::{decoration, execution_mode, storage_class};

fn decorations(all: &Decorations) -> String {
    // These only promise or permit something about the code inside.
    let matters = |kind| !matches!(kind, decoration::RelaxedPrecision | decoration::NonUniform);
    let describe = |&(kind, operand): &(u32, Option<u32>)| match (kind, operand) {
        (decoration::BuiltIn, Some(built_in)) => format!(" {}", Kind::BuiltIn.name_of(built_in)),
        (_, Some(operand)) => format!(" {}={operand}", Kind::Decoration.name_of(kind)),
        (_, None) => format!(" {}", Kind::Decoration.name_of(kind)),
    };
    all.0.iter().filter(|it| matters(it.0)).map(describe).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Adds a line for `path`, and one for each member within it. `open` holds the structures that lead here.
fn describe(
    module: &Reflection,
    mut line: String,
    path: &str,
    ty: TypeId,
    open: &mut Vec<String>,
    lines: &mut BTreeSet<String>,
) {
    match &module[ty] {
        Type::Array { element, length, stride } => {
            let length = if let ArrayLength::Constant(length) = length { length.to_string() } else { String::new() };
            _ = write!(line, " [{length}] stride {stride:?}");
            return describe(module, line, path, *element, open, lines);
        }
        Type::Pointer { pointee, .. } if open.len() < 8 => {
            return describe(module, line + " pointer", path, *pointee, open, lines);
        }
        Type::Struct(definition) if definition.name.is_empty() || !open.contains(&definition.name) => {
            _ = write!(line, " struct {}{}", definition.name, decorations(&definition.decorations));
            open.push(definition.name.clone());
            for (index, member) in definition.members.iter().enumerate() {
                let path = format!("{path}.{index}:{}", member.name);
                describe(module, format!("{path}{}", decorations(&member.decorations)), &path, member.ty, open, lines);
            }
            open.pop();
        }
        Type::Image(image) | Type::SampledImage(image) => {
            _ = write!(line, " {} format {}", module.type_name(ty), image.format)
        }
        _ => _ = write!(line, " {}", module.type_name(ty)),
    }
    lines.insert(line);
}

pub fn lines(module: &Reflection) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for entry in &module.entry_points {
        let size = entry.workgroup_size.map(|size| size.map(|axis| axis.to_string()));
        lines.insert(format!(
            "entry {} {} size {size:?}",
            entry.name,
            Kind::ExecutionModel.name_of(entry.execution_model)
        ));
        for mode in
            entry.modes.iter().filter(|it| !matches!(it.mode, execution_mode::LocalSize | execution_mode::LocalSizeId))
        {
            let operands = mode.operands.iter().map(|&operand| match mode.mode {
                execution_mode::OpacityMicromapIdKHR => format!("{:?}", module.constant(operand)),
                _ => operand.to_string(),
            });
            lines.insert(format!("mode {} {:?}", Kind::ExecutionMode.name_of(mode.mode), operands.collect::<Vec<_>>()));
        }
    }
    let is_internal = |class| matches!(class, storage_class::Private | storage_class::Workgroup);
    for variable in module.variables.iter().filter(|variable| !is_internal(variable.storage_class)) {
        let path = format!("{} {}", Kind::StorageClass.name_of(variable.storage_class), variable.name);
        let line = format!("{path}{}", decorations(&variable.decorations));
        describe(module, line, &path, variable.ty, &mut Vec::new(), &mut lines);
    }
    for constant in &module.spec_constants {
        lines.insert(format!(
            "constant {} {} {} = {:#x}",
            constant.id,
            constant.name,
            module.type_name(constant.ty),
            constant.default
        ));
    }
    lines
}
