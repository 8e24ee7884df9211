//! Reports built-in functions that an entry point reaches although its stage cannot run them.

use tephrite_ir::{Function, Instruction, InstructionSet, Location, Module, Op};
use tephrite_source::{Context, Pos};
use tephrite_spirv::{execution_model as model, op, scope};

/// What only some stages can do, those stages, and how a message names them.
const RULES: [(&str, &[u32], &str); 6] = [
    ("take derivatives", &[model::Fragment], "a fragment shader"),
    ("sample without a level of detail", &[model::Fragment], "a fragment shader"),
    ("discard", &[model::Fragment], "a fragment shader"),
    ("emit vertices", &[model::Geometry], "a geometry shader"),
    ("order the memory of a work-group", &[model::GLCompute], "a compute kernel"),
    (
        "wait at a barrier",
        &[model::GLCompute, model::TessellationControl],
        "a compute kernel or a tessellation control shader",
    ),
];

/// The position in [`RULES`] of the rule for an instruction.
fn rule_for(module: &Module, function: &Function, instruction: &Instruction) -> Option<usize> {
    let scope = |index: usize| module.pool.scalar_bits(function.body.args(instruction)[index]).map(|bits| bits as u32);
    match instruction.op {
        Op::Intrinsic => {
            let intrinsic = module.pool.intrinsics[instruction.immediate as usize];
            match (intrinsic.set == InstructionSet::Core).then_some(intrinsic.opcode)? {
                op::DPdx..=op::FwidthCoarse => Some(0),
                op::ImageSampleImplicitLod => Some(1),
                op::Kill => Some(2),
                op::EmitVertex | op::EndPrimitive => Some(3),
                _ => None,
            }
        }
        Op::Fence if scope(0) == Some(scope::Workgroup) => Some(4),
        Op::Barrier | Op::Atomic if scope(1) == Some(scope::Workgroup) => Some(4),
        Op::Barrier if scope(0) != Some(scope::Subgroup) => Some(5),
        _ => None,
    }
}

pub(crate) fn check(module: &Module, context: &mut Context) {
    // For each function and rule, the first place where the function or one that it calls comes under the rule.
    let mut places = vec![[None::<Location>; RULES.len()]; module.functions.len()];
    for id in module.callees_first() {
        let (function, mut found) = (module.function(id), [None; RULES.len()]);
        for instruction in &function.body.instructions {
            if instruction.op == Op::Call {
                let callee = places[instruction.immediate as usize];
                found = std::array::from_fn(|rule| found[rule].or(callee[rule]));
            } else if let Some(rule) = rule_for(module, function, instruction) {
                found[rule].get_or_insert(instruction.location);
            }
        }
        places[id.0 as usize] = found;
    }
    for entry in &module.entry_points {
        for (place, (action, models, stages)) in places[entry.function.0 as usize].into_iter().zip(RULES) {
            if let Some(place) = place.filter(|_| !models.contains(&entry.model)) {
                let error = context.diagnostics.error(Pos(place.0), format!("only {stages} can {action}"));
                error.note(Pos(entry.location.0), format!("`{}` reaches this", entry.name));
            }
        }
    }
}
