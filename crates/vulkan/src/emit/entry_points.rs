//! Writes entry points with their interfaces and modes, and the reflection of kernels.

use tephrite_ir::{ConstantKind, EntryPoint, GlobalId, GlobalKind, Type};
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::{Id, Section, Version, built_in, capability, decoration, execution_mode, op, storage_class};

use super::Emitter;
use crate::Feature;
use crate::kernel::{Operand, Reflection};

impl Emitter<'_> {
    pub(super) fn entry_points(&mut self) {
        let module = self.module;
        if let Some(size) = module.workgroup_size {
            let id = self.constant(size);
            self.decorate(id, decoration::BuiltIn, &[built_in::WorkgroupSize]);
        }
        let float_modes = self.float_modes();
        // The last entry point that has reached each function.
        let mut reached = vec![usize::MAX; module.functions.len()];
        for (index, entry) in module.entry_points.iter().enumerate() {
            self.location = entry.location;
            let mut globals = entry.interface.clone();
            let mut pending = [&[entry.function], &module.callbacks[..]].concat();
            while let Some(function) = pending.pop() {
                if std::mem::replace(&mut reached[function.0 as usize], index) != index {
                    let written = &self.functions[function.0 as usize];
                    globals.extend(&written.globals);
                    pending.extend(&written.callees);
                }
            }
            globals.sort_unstable();
            globals.dedup();
            self.entry_point(entry, &globals, &float_modes);
        }
    }

    fn entry_point(&mut self, entry: &EntryPoint, globals: &[GlobalId], float_modes: &[[u32; 2]]) {
        let function = self.functions[entry.function.0 as usize].id;
        let lists_all = self.options.target.version >= Version::V1_4;
        let listed = |global: &&GlobalId| match self.pool.global(**global).kind {
            GlobalKind::Typed { class, .. } => {
                lists_all || matches!(class, storage_class::Input | storage_class::Output)
            }
            _ => false,
        };
        let interface: Vec<Id> = globals.iter().filter(listed).map(|global| self.globals[global.0 as usize]).collect();
        let mut instruction = self.out[Section::EntryPoints].begin(op::EntryPoint);
        instruction.words(&[entry.model, function]).string(&entry.name).words(&interface);
        drop(instruction);

        for mode in &entry.modes {
            let is_literal =
                |&value| self.pool.constant(value).is_some_and(|c| matches!(c.kind, ConstantKind::Literal(_)));
            let opcode = if mode.operands.iter().all(is_literal) { op::ExecutionMode } else { op::ExecutionModeId };
            if opcode == op::ExecutionModeId && self.options.target.version < Version::V1_2 {
                self.fail("an execution mode with a specialization constant needs SPIR-V 1.2");
            }
            let operands: Vec<u32> = mode.operands.iter().map(|&operand| self.constant(operand)).collect();
            self.out[Section::ExecutionModes].begin(opcode).words(&[function, mode.mode]).words(&operands);
        }
        for &[mode, bits] in float_modes {
            let is_stated = |stated: &tephrite_ir::ExecutionMode| stated.mode == mode;
            if !entry.modes.iter().any(is_stated) {
                self.out[Section::ExecutionModes].instruction(op::ExecutionMode, &[function, mode, bits]);
            }
        }
        // GLSL's front end states its capabilities. Annotations only give numbers.
        if entry.kernel.is_some() && entry.model != tephrite_spirv::execution_model::GLCompute {
            self.enumerant_capability(Kind::ExecutionModel, entry.model);
            entry.modes.iter().for_each(|mode| self.enumerant_capability(Kind::ExecutionMode, mode.mode));
            for &global in &entry.interface {
                let GlobalKind::Typed { decorations, .. } = &self.pool.global(global).kind else { continue };
                for decoration in decorations {
                    self.enumerant_capability(Kind::Decoration, decoration.kind);
                    if decoration.kind == decoration::BuiltIn {
                        self.enumerant_capability(Kind::BuiltIn, decoration.operands[0]);
                    }
                }
            }
        }
    }

    /// Each float mode that the language wants and the target has, with a width that the module uses.
    fn float_modes(&mut self) -> Vec<[u32; 2]> {
        let (controls, target) = (self.module.float_controls, self.options.target);
        let mut modes = Vec::new();
        for bits in [16, 32, 64] {
            let has = |feature: Feature| target.has(feature.for_width(bits));
            let flushes = has(Feature::FlushDenormals16);
            let candidates = [
                (
                    controls.preserve_specials && has(Feature::PreserveSpecials16),
                    execution_mode::SignedZeroInfNanPreserve,
                    capability::SignedZeroInfNanPreserve,
                ),
                (
                    controls.round_to_nearest && has(Feature::RoundToNearest16),
                    execution_mode::RoundingModeRTE,
                    capability::RoundingModeRTE,
                ),
                (
                    controls.preserve_double_denormals && has(Feature::PreserveDenormals16) && !flushes,
                    execution_mode::DenormPreserve,
                    capability::DenormPreserve,
                ),
                (flushes, execution_mode::DenormFlushToZero, capability::DenormFlushToZero),
            ];
            for (wanted, mode, capability) in candidates {
                if wanted && self.is_declared(Type::float(bits)) && !self.module.entry_points.is_empty() {
                    self.capability(capability);
                    modes.push([mode, bits]);
                }
            }
        }
        modes
    }

    pub(super) fn reflection(&mut self, reflection: &Reflection) {
        if reflection.records.is_empty() {
            return;
        }
        let (set, void) = (self.import("NonSemantic.ClspvReflection.5"), self.ty(Type::VOID));
        let first = self.out.ids(reflection.records.len() as u32);
        let mut words = Vec::new();
        for (id, record) in (first..).zip(&reflection.records) {
            words.clear();
            words.extend([void, id, set, record.instruction]);
            words.extend(record.operands.iter().map(|operand| match *operand {
                Operand::Number(number) => self.number(number),
                Operand::Text(ref text) => self.string(text),
                Operand::Record(index) => first + index,
                Operand::Function(function) => self.functions[function.0 as usize].id,
                Operand::Constant(value) => self.constant(value),
            }));
            self.out[Section::Trailer].instruction(op::ExtInst, &words);
        }
    }
}
