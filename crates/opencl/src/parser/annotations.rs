//! The text of `annotate("aclspv_...")` attributes, and where each may stand.

use tephrite_source::{Pos, WordTable, word_table};
use tephrite_spirv::{execution_model as model, storage_class as class};

use super::Parser;
use crate::attribute::{Attribute, AttributeKind, Layout, Marked};
use crate::types::Space;
use crate::warnings;

const PREFIX: &str = "aclspv_";

/// Each annotation, with its operands as the manual writes them.
static ANNOTATIONS: WordTable = word_table!(lines "
    execmodel model
    wrkgroup_size x, y, z
    wrkgroup_size_id x, y, z
    execmode0 mode
    execmode1 mode, a
    execmode2 mode, a, b
    execmode3 mode, a, b, c
    storage_class class
    set set
    bind_idx binding
    specid id
    location location
    bltin built_in
    flat
    noperspective
    patch
    layout layout
    btcast
    bratio true, false
    glcmagic
    vec
");

/// What is being declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Function,
    EntryPoint,
    Parameter,
    Variable,
    Typedef,
}

impl Parser<'_> {
    /// Reads an annotation. Those of other tools are left alone.
    pub(super) fn annotation(&mut self, text: &str, pos: Pos) -> Option<AttributeKind> {
        let (name, arguments) = text.split_at(text.find('(').unwrap_or(text.len()));
        let name = name.trim();
        let word = match name {
            "reqd_work_group_size" => "wrkgroup_size",
            "flat" | "noperspective" => name,
            _ => name.strip_prefix(PREFIX).unwrap_or_default(),
        };
        let Some(index) = ANNOTATIONS.find(word) else {
            let known: Vec<String> = ANNOTATIONS.words().map(|word| format!("{PREFIX}{word}")).collect();
            let help = tephrite_source::suggestion(name, known.iter().map(String::as_str));
            if name.starts_with("aclspv") || help.is_some() {
                self.error(pos, format!("unknown annotation `{name}`")).help = help;
            }
            return None;
        };
        let usage = ANNOTATIONS.rest_of_line(index);
        let count = usage.split(',').filter(|operand| !operand.is_empty()).count();
        let kind = operands(arguments).filter(|operands| operands.len() == count).map(|all| meaning(word, &all));
        match kind {
            Some(Ok(kind)) => return kind,
            Some(Err(message)) => self.error(pos, message),
            None if count == 0 => self.error(pos, format!("`{name}` takes no operands")),
            None => self.error(pos, format!("expected `{name}({usage})`, with decimal numbers of 32 bits")),
        };
        None
    }

    /// Reports the attributes that cannot stand on a declaration.
    pub(super) fn check_placement(&mut self, attributes: &[Attribute], subject: Subject) {
        use AttributeKind::*;
        for &Attribute { pos, ref kind } in attributes {
            let place = match kind {
                RequiredSize(_) | SizeHint(_) | TypeHint(_) | RequiredSubgroupSize(_)
                    if subject != Subject::EntryPoint =>
                {
                    "a kernel"
                }
                ExecutionModel(_) | WorkgroupSize(_) | ExecutionMode(..) if subject != Subject::EntryPoint => {
                    "an entry point"
                }
                Set(_) | Binding(_) | Location(_) | BuiltIn(_) | Flat | NoPerspective | Patch
                    if subject != Subject::Parameter =>
                {
                    "a parameter of an entry point"
                }
                SpecId(_) if !matches!(subject, Subject::Parameter | Subject::Variable) => {
                    "a variable or a `local` array parameter"
                }
                BitCast if subject != Subject::Variable => "a variable",
                Overloadable if !matches!(subject, Subject::Function | Subject::EntryPoint) => "a function",
                Unroll(_) => "a loop",
                &BranchWeights(if_true, if_false) => {
                    self.weigh_branch(if_true, if_false, pos);
                    continue;
                }
                Packed if subject == Subject::Typedef => {
                    let message = "`packed` is ignored here: put it after `struct` or after the `}`";
                    self.warn(warnings::IGNORED_ATTRIBUTES, pos, message.into());
                    continue;
                }
                _ => continue,
            };
            self.error(pos, format!("this attribute can stand only on {place}"));
        }
    }
}

/// (`(` (operand (`,` operand)*)? `)`)?, where an operand is a decimal number after an optional `#` or `&`.
fn operands(text: &str) -> Option<Vec<Marked>> {
    let inside = if text.is_empty() { text } else { text.trim_end().strip_prefix('(')?.strip_suffix(')')?.trim() };
    let number = |text: &str| text.trim().parse().ok().filter(|_| !text.contains('+'));
    let operand = |text: &str| match text.trim().strip_prefix('&') {
        Some(id) => number(id).map(Marked::SpecId),
        None => number(text.trim().strip_prefix('#').unwrap_or(text)).map(Marked::Literal),
    };
    if inside.is_empty() { Some(Vec::new()) } else { inside.split(',').map(operand).collect() }
}

fn meaning(word: &str, operands: &[Marked]) -> Result<Option<AttributeKind>, String> {
    let number = |index: usize| match operands[index] {
        Marked::Literal(number) => Ok(number),
        Marked::SpecId(_) => Err(format!("this operand of `{PREFIX}{word}` cannot be a specialization constant")),
    };
    Ok(Some(match word {
        "execmodel" => match number(0)? {
            chosen @ model::Vertex..=model::GLCompute => AttributeKind::ExecutionModel(chosen),
            // SPIR-V's model for OpenCL kernels is compute, on Vulkan.
            model::Kernel => AttributeKind::ExecutionModel(model::GLCompute),
            other => {
                return Err(format!(
                    "there is no execution model {other}: 0 is vertex, 1 tessellation control, 2 tessellation \
                     evaluation, 3 geometry, 4 fragment and 5 compute"
                ));
            }
        },
        "wrkgroup_size" => AttributeKind::WorkgroupSize([number(0)?, number(1)?, number(2)?].map(Marked::Literal)),
        "wrkgroup_size_id" => AttributeKind::WorkgroupSize([operands[0], operands[1], operands[2]]),
        "storage_class" => AttributeKind::StorageClass(match number(0)? {
            class::Input => Space::Input,
            class::Uniform | class::UniformConstant => Space::Constant,
            class::Output => Space::Output,
            class::Workgroup => Space::Local,
            class::Private | class::Function => Space::Private,
            class::PushConstant => Space::PushConstant,
            class::StorageBuffer => Space::Global,
            other => {
                return Err(format!(
                    "a pointer cannot have storage class {other}: 1 is input, 2 uniform, 3 output, 4 workgroup, \
                     9 push constant and 12 storage buffer"
                ));
            }
        }),
        "set" => AttributeKind::Set(number(0)?),
        "bind_idx" => AttributeKind::Binding(number(0)?),
        "specid" if number(0)? == u32::MAX => return Ok(None),
        "specid" => AttributeKind::SpecId(number(0)?),
        "location" => AttributeKind::Location(number(0)?),
        "bltin" => AttributeKind::BuiltIn(number(0)?),
        "flat" => AttributeKind::Flat,
        "noperspective" => AttributeKind::NoPerspective,
        "patch" => AttributeKind::Patch,
        "layout" => AttributeKind::Layout(match number(0)? {
            0 => Layout::Std430,
            1 => Layout::Std140,
            other => return Err(format!("there is no layout {other}: 0 is std430 and 1 is std140")),
        }),
        "btcast" => AttributeKind::BitCast,
        "bratio" => AttributeKind::BranchWeights(number(0)?, number(1)?),
        "vec" => AttributeKind::Vector,
        // The work-item functions always supply a compute shader's inputs.
        "glcmagic" => return Ok(None),
        _ => AttributeKind::ExecutionMode(number(0)?, operands[1..].to_vec()),
    }))
}
