//! Writes a function's live instructions.

use smallvec::SmallVec;
use tephrite_ir::{
    Body, ConstantKind, Effects, Error, Flags, FunctionId, GlobalId, Inline, Instruction, InstructionSet, Linkage,
    Liveness, Location, Op, Type, TypeKind, Value,
};
use tephrite_spirv::{
    Id, Section, Version, Words, capability, decoration, execution_model, function_control, glsl_std_450, linkage_type,
    memory_access, op, storage_class,
};

use super::Emitter;
use super::control::Open;
use super::shapes::{can_be_absorbed, shape};
use crate::Feature;

const MAX_PARAMETERS: usize = 255;

#[derive(Clone, Default)]
pub(super) struct Written {
    pub id: Id,
    pub globals: Vec<GlobalId>,
    pub callees: Vec<FunctionId>,
    /// Its `DebugFunction`, if it has one.
    pub scope: Option<Id>,
}

/// Memory that serves one function after another.
#[derive(Default)]
pub(super) struct Scratch {
    pub liveness: Liveness,
    /// Which live instructions are written; the rest are absorbed by their users.
    pub needed: Vec<bool>,
    pub ids: Vec<Id>,
    pub open: Vec<Open>,
    /// For each construct that is open, its place in `open`.
    pub depths: Vec<u32>,
    operands: Vec<u32>,
    /// For each global, the last function that used it.
    users: Vec<Id>,
}

pub(super) struct FunctionWriter<'a, 'b> {
    pub e: &'b mut Emitter<'a>,
    pub s: &'b mut Scratch,
    pub body: &'a Body,
    pub written: Written,
    /// The label of the block being written.
    pub block: Id,
    /// The last location that this block has an `OpLine` for.
    pub line: Location,
    /// The `DebugLexicalBlock`s that are open.
    pub scopes: Vec<Id>,
}

impl<'a> Emitter<'a> {
    pub(super) fn function(&mut self, id: FunctionId, scratch: &mut Scratch) {
        let function = self.module.function(id);
        self.location = function.location;
        self.limit("parameters in one function", function.parameters.len(), MAX_PARAMETERS);
        let signature: Vec<Id> = [function.result].iter().chain(&function.parameters).map(|&ty| self.ty(ty)).collect();
        let (ty, result) = (self.other_type(op::TypeFunction, signature.clone()), self.out.id());
        self.name(result, &function.name);
        let control = match function.inline {
            Inline::Auto => function_control::None,
            _ if self.module.entry_points.iter().any(|entry| entry.function == id) => function_control::None,
            Inline::Always => function_control::Inline,
            Inline::Never => function_control::DontInline,
        };
        let imported = function.linkage == Linkage::Import;
        if function.linkage != Linkage::Internal {
            let mut attributes = self.out[Section::Annotations].begin(op::Decorate);
            attributes.words(&[result, decoration::LinkageAttributes]).string(&function.name);
            attributes.word(if imported { linkage_type::Import } else { linkage_type::Export });
        }
        let section = if imported { Section::Declarations } else { Section::Functions };
        self.out[section].instruction(op::Function, &[signature[0], result, control, ty]);
        let first_parameter = self.out.ids(function.parameters.len() as u32);
        for ((parameter, &ty), &declared) in (first_parameter..).zip(&signature[1..]).zip(&function.parameters) {
            self.out[section].instruction(op::FunctionParameter, &[ty, parameter]);
            self.needs.computed.0 |= self.types[declared.index()].narrow.0;
            self.decorate_physical(parameter, declared, false);
        }
        let mut written = Written { id: result, ..Written::default() };
        if !imported {
            written.scope = self.options.debug_info.then(|| self.describe_function(function)).flatten();
            let (body, line) = (&function.body, Location::default());
            let mut writer = FunctionWriter { e: self, s: scratch, body, written, block: 0, line, scopes: Vec::new() };
            writer.write(first_parameter);
            written = writer.written;
        }
        self.out[section].instruction(op::FunctionEnd, &[]);
        self.functions[id.0 as usize] = written;
    }

    /// A parameter or variable that is or holds a physical pointer must say whether it aliases.
    fn decorate_physical(&mut self, id: Id, ty: Type, held: bool) {
        match self.pool.kind(ty) {
            TypeKind::Pointer { class: storage_class::PhysicalStorageBuffer, .. } => {
                self.decorate(id, if held { decoration::AliasedPointer } else { decoration::Aliased }, &[]);
            }
            TypeKind::Pointer { pointee, .. } if !held => self.decorate_physical(id, pointee, true),
            TypeKind::Array { element, .. } => self.decorate_physical(id, element, held),
            _ => {}
        }
    }
}

impl FunctionWriter<'_, '_> {
    fn write(&mut self, first_parameter: Id) {
        let body = self.body;
        self.s.ids.clear();
        self.s.ids.resize(body.instructions.len(), 0);
        self.s.depths.resize(body.constructs.len(), 0);
        self.s.users.resize(self.e.globals.len(), 0);
        let variables = self.find_needed();
        let entry = self.e.out.id();
        self.label(entry);
        for &index in variables.iter().rev() {
            let variable = &body.instructions[index];
            let initializer = body.args(variable).first().map(|&value| self.id(value));
            let operands: SmallVec<[u32; 2]> = [storage_class::Function].into_iter().chain(initializer).collect();
            self.s.ids[index] = self.result(op::Variable, variable.ty, &operands);
            self.e.decorate_physical(self.s.ids[index], variable.ty, false);
        }
        self.define_scope();
        let mut at = 0;
        while let Some(instruction) = body.instructions.get(at) {
            if instruction.op.is_structure() {
                at = self.structure(at, instruction);
                continue;
            }
            match instruction.op {
                _ if !self.s.needed[at] => {}
                Op::Variable => {}
                Op::Parameter => self.s.ids[at] = first_parameter + instruction.immediate,
                _ => self.s.ids[at] = self.instruction(instruction),
            }
            at += 1;
        }
    }

    /// Fills in `needed`, and gives the live variables, last first.
    fn find_needed(&mut self) -> Vec<usize> {
        let (body, pool, s) = (self.body, self.e.pool, &mut *self.s);
        s.liveness.compute(body, pool);
        s.needed.clear();
        s.needed.resize(body.instructions.len(), false);
        let absorbs = body.instructions.iter().any(|instruction| can_be_absorbed(instruction.op));
        let mut variables = Vec::new();
        for (index, instruction) in body.instructions.iter().enumerate().rev() {
            if !s.liveness.is_live(index) || (can_be_absorbed(instruction.op) && !s.needed[index]) {
                continue;
            }
            s.needed[index] = true;
            if instruction.op == Op::Variable {
                variables.push(index);
            }
            if absorbs {
                let shape = shape(body, pool, instruction);
                let operands = shape.as_ref().map_or(body.args(instruction), |shape| &shape.values);
                for operand in operands.iter().filter_map(|operand| operand.index()) {
                    s.needed[operand] = s.liveness.is_live(operand);
                }
            }
        }
        variables
    }

    #[inline]
    pub(super) fn code(&mut self) -> &mut Words {
        &mut self.e.out[Section::Functions]
    }

    #[inline]
    pub(super) fn id(&mut self, value: Value) -> Id {
        match value.index() {
            Some(index) => self.s.ids[index],
            None => self.constant(value),
        }
    }

    fn constant(&mut self, value: Value) -> Id {
        if let Some(ConstantKind::Global { id, .. }) = self.e.pool.constant(value).map(|constant| constant.kind)
            && std::mem::replace(&mut self.s.users[id.0 as usize], self.written.id) != self.written.id
        {
            self.written.globals.push(id);
        }
        self.e.constant(value)
    }

    #[inline]
    pub(super) fn result(&mut self, opcode: u16, ty: Type, operands: &[u32]) -> Id {
        let (ty, id) = (self.e.ty(ty), self.e.out.id());
        self.code().begin(opcode).word(ty).word(id).words(operands);
        id
    }

    /// An instruction whose operands are `before`, the ids of `values`, then `after`. It has a result unless `ty` is none.
    #[inline]
    fn general(&mut self, opcode: u16, ty: Option<Type>, before: &[u32], values: &[Value], after: &[u32]) -> Id {
        let mut operands = std::mem::take(&mut self.s.operands);
        operands.clear();
        let id = ty.map_or(0, |ty| {
            operands.extend([self.e.ty(ty), self.e.out.id()]);
            operands[1]
        });
        operands.extend(before.iter().copied());
        operands.extend(values.iter().map(|&value| self.id(value)));
        operands.extend(after.iter().copied());
        self.code().instruction(opcode, &operands);
        self.s.operands = operands;
        id
    }

    fn extended(&mut self, set: &'static str, number: u32, ty: Type, values: &[Value]) -> Id {
        let set = self.e.import(set);
        self.general(op::ExtInst, Some(ty), &[set, number], values, &[])
    }

    pub(super) fn locate(&mut self, location: Location) {
        self.e.location = location;
        if (self.e.options.source_lines || self.e.options.debug_info) && location != self.line {
            self.mark_line(location);
        }
    }

    /// VUID-StandaloneSpirv-MeshEXT-07107. A mesh shader is alone in its module.
    fn refuse_mesh_output(&mut self, load: &Instruction) {
        let pointer = self.body.type_of(self.e.pool, self.body.args(load)[0]);
        if matches!(self.e.pool.kind(pointer), TypeKind::Pointer { class: storage_class::Output, .. })
            && self.e.module.entry_points.iter().any(|entry| entry.model == execution_model::MeshEXT)
        {
            let message = "Vulkan does not let a mesh shader read its outputs: keep the value in a variable too";
            self.e.error.get_or_insert_with(|| Error::new(load.location, message));
        }
    }

    fn instruction(&mut self, instruction: &Instruction) -> Id {
        self.locate(instruction.location);
        if self.s.open.last().is_some_and(|open| open.in_header) && instruction.effects(self.e.pool) >= Effects::Writes
        {
            self.leave_header();
        }
        if instruction.op == Op::Load {
            self.refuse_mesh_output(instruction);
        }
        let id = match shape(self.body, self.e.pool, instruction) {
            Some(shape) => self.general(shape.opcode, Some(instruction.ty), &[], &shape.values, &shape.literals),
            None => self.operation(instruction),
        };
        if self.e.needs.declared.0 != 0 {
            self.note_narrow_arithmetic(instruction);
        }
        if instruction.flags != Flags::NONE && id != 0 {
            self.decorate(id, instruction.flags);
        }
        id
    }

    fn decorate(&mut self, id: Id, flags: Flags) {
        if flags.contains(Flags::PRECISE) {
            self.e.decorate(id, decoration::NoContraction, &[]);
        }
        if flags.contains(Flags::RELAXED_PRECISION) {
            self.e.decorate(id, decoration::RelaxedPrecision, &[]);
        }
        if flags.contains(Flags::NON_UNIFORM) {
            self.e.capability(capability::ShaderNonUniform);
            self.e.decorate(id, decoration::NonUniform, &[]);
        }
    }

    fn note_narrow_arithmetic(&mut self, instruction: &Instruction) {
        let moves = matches!(instruction.op, Op::Load | Op::Store | Op::UConvert | Op::SConvert | Op::FConvert);
        let operands = self.body.args(instruction).iter().map(|&arg| self.body.type_of(self.e.pool, arg));
        for ty in operands.chain([instruction.ty]).filter(|ty| !(moves && ty.is_numeric())) {
            self.e.needs.computed.0 |= self.e.types[ty.index()].narrow.0;
        }
    }

    fn operation(&mut self, instruction: &Instruction) -> Id {
        let (ty, args) = (instruction.ty, self.body.args(instruction));
        let logical = || self.body.type_of(self.e.pool, args[0]).is_bool();
        let opcode = match instruction.op {
            Op::IAdd => op::IAdd,
            Op::ISub => op::ISub,
            Op::IMul => op::IMul,
            Op::INeg => op::SNegate,
            Op::UDiv => op::UDiv,
            Op::SDiv => op::SDiv,
            Op::URem => op::UMod,
            Op::And if logical() => op::LogicalAnd,
            Op::Or if logical() => op::LogicalOr,
            Op::Not if logical() => op::LogicalNot,
            Op::IEq if logical() => op::LogicalEqual,
            Op::Xor | Op::INe if logical() => op::LogicalNotEqual,
            Op::And => op::BitwiseAnd,
            Op::Or => op::BitwiseOr,
            Op::Xor => op::BitwiseXor,
            Op::Not => op::Not,
            Op::Shl => op::ShiftLeftLogical,
            Op::LShr => op::ShiftRightLogical,
            Op::AShr => op::ShiftRightArithmetic,
            Op::FAdd => op::FAdd,
            Op::FSub => op::FSub,
            Op::FMul => op::FMul,
            Op::FDiv => op::FDiv,
            Op::FNeg => op::FNegate,
            Op::IEq => op::IEqual,
            Op::INe => op::INotEqual,
            Op::ULt => op::ULessThan,
            Op::ULe => op::ULessThanEqual,
            Op::SLt => op::SLessThan,
            Op::SLe => op::SLessThanEqual,
            Op::FEq => op::FOrdEqual,
            Op::FNe => op::FUnordNotEqual,
            Op::FLt => op::FOrdLessThan,
            Op::FLe => op::FOrdLessThanEqual,
            Op::UConvert => op::UConvert,
            Op::SConvert => op::SConvert,
            Op::FConvert => op::FConvert,
            Op::FToU => op::ConvertFToU,
            Op::UToF if !self.may_round_twice(instruction) => op::ConvertUToF,
            Op::Bitcast => op::Bitcast,
            Op::Construct => op::CompositeConstruct,
            Op::ExtractDynamic => op::VectorExtractDynamic,
            Op::InsertDynamic => op::VectorInsertDynamic,
            // A negative constant is out of bounds if it is ever used, but SPIR-V refuses it even in code that never runs.
            Op::Access if args[1..].iter().any(|&index| self.e.pool.signed_value(index).is_some_and(|at| at < 0)) => {
                let legal =
                    |&arg| if self.e.pool.signed_value(arg).is_some_and(|at| at < 0) { Value::ZERO } else { arg };
                return self.general(op::AccessChain, Some(ty), &[], &args.iter().map(legal).collect::<Vec<_>>(), &[]);
            }
            Op::Access => op::AccessChain,
            _ => return self.irregular(instruction),
        };
        self.general(opcode, Some(ty), &[], args, &[])
    }

    /// Without the rounding mode, Vulkan lets a conversion give either neighbour. SwiftShader's then gives the wrong
    /// one for some words from 2^31 on, which it converts as signed.
    fn may_round_twice(&self, conversion: &Instruction) -> bool {
        let (pool, from) = (self.e.pool, self.body.args(conversion)[0]);
        self.e.module.float_controls.round_to_nearest
            && !self.e.options.target.has(Feature::RoundToNearest32)
            && conversion.ty.scalar() == Type::F32
            && self.body.possible_bits(pool, from) >> 31 == 1
            && self.body.type_of(pool, from).bits() == 32
    }

    /// The operations that are not one opcode on their own arguments.
    fn irregular(&mut self, instruction: &Instruction) -> Id {
        const GLSL: &str = "GLSL.std.450";
        let (ty, args, pool) = (instruction.ty, self.body.args(instruction), self.e.pool);
        match instruction.op {
            Op::UMin => self.extended(GLSL, glsl_std_450::UMin, ty, args),
            Op::UMax => self.extended(GLSL, glsl_std_450::UMax, ty, args),
            Op::SMin => self.extended(GLSL, glsl_std_450::SMin, ty, args),
            Op::SMax => self.extended(GLSL, glsl_std_450::SMax, ty, args),
            Op::Fma => self.extended(GLSL, glsl_std_450::Fma, ty, args),
            // Vulkan leaves `OpSRem` undefined for negative operands.
            Op::SRem => {
                let [dividend, divisor] = [self.id(args[0]), self.id(args[1])];
                let quotient = self.result(op::SDiv, ty, &[dividend, divisor]);
                let multiple = self.result(op::IMul, ty, &[quotient, divisor]);
                self.result(op::ISub, ty, &[dividend, multiple])
            }
            // SPIRV-Tools' optimizer, which SwiftShader runs, folds these two by the sign of the type, not the opcode.
            Op::FToS => {
                let signed = ty.with_scalar(Type::signed(ty.bits()));
                let integer = self.general(op::ConvertFToS, Some(signed), &[], args, &[]);
                if signed == ty { integer } else { self.result(op::Bitcast, ty, &[integer]) }
            }
            Op::SToF => {
                let (from, mut integer) = (self.body.type_of(pool, args[0]), self.id(args[0]));
                if !from.is_signed() {
                    integer = self.result(op::Bitcast, from.with_scalar(Type::signed(from.bits())), &[integer]);
                }
                self.result(op::ConvertSToF, ty, &[integer])
            }
            // Both parts convert exactly, so that only their sum is rounded.
            Op::UToF => {
                let (from, whole) = (self.body.type_of(pool, args[0]), self.id(args[0]));
                let parts = [!0xFF, 0xFF].map(|mask| {
                    let mut mask = self.e.number(mask);
                    if from.is_vector() {
                        let lanes = &[mask; 4][..from.lanes() as usize];
                        mask = self.result(op::CompositeConstruct, from.with_scalar(Type::U32), lanes);
                    }
                    let part = self.result(op::BitwiseAnd, from, &[whole, mask]);
                    self.result(op::ConvertUToF, ty, &[part])
                });
                let sum = self.result(op::FAdd, ty, &parts);
                self.decorate(sum, Flags::PRECISE);
                sum
            }
            Op::UMulHigh | Op::SMulHigh => {
                let half = self.e.ty(ty);
                let (pair, product) = (self.e.other_type(op::TypeStruct, vec![half; 2]), self.e.out.id());
                let opcode = if instruction.op == Op::UMulHigh { op::UMulExtended } else { op::SMulExtended };
                self.general(opcode, None, &[pair, product], args, &[]);
                self.result(op::CompositeExtract, ty, &[product, 1])
            }
            Op::Select => {
                let mut condition = self.id(args[0]);
                let is_scalar = !self.body.type_of(pool, args[0]).is_vector();
                if ty.is_vector() && is_scalar && self.e.options.target.version < Version::V1_4 {
                    let lanes = &[condition; 4][..ty.lanes() as usize];
                    condition = self.result(op::CompositeConstruct, ty.with_scalar(Type::BOOL), lanes);
                }
                self.general(op::Select, Some(ty), &[condition], &args[1..], &[])
            }
            Op::Insert => {
                self.general(op::CompositeInsert, Some(ty), &[], &[args[1], args[0]], &[instruction.immediate])
            }
            Op::Load | Op::Store => {
                let (opcode, ty, own) =
                    if instruction.op == Op::Load { (op::Load, Some(ty), 1) } else { (op::Store, None, 2) };
                let plain_volatile = instruction.flags.contains(Flags::VOLATILE) && args.len() == own;
                self.general(opcode, ty, &[], args, plain_volatile.then_some(memory_access::Volatile).as_slice())
            }
            Op::Call => {
                self.written.callees.push(FunctionId(instruction.immediate));
                let callee = self.e.functions[instruction.immediate as usize].id;
                self.general(op::FunctionCall, Some(ty), &[callee], args, &[])
            }
            Op::Return => {
                self.general(if args.is_empty() { op::Return } else { op::ReturnValue }, None, &[], args, &[])
            }
            Op::Describe | Op::Report | Op::Landmark => {
                self.describe(instruction);
                0
            }
            Op::Unreachable => self.general(op::Unreachable, None, &[], &[], &[]),
            Op::Intrinsic => {
                let intrinsic = pool.intrinsics[instruction.immediate as usize];
                intrinsic.capabilities.into_iter().flatten().for_each(|capability| self.e.capability(capability));
                intrinsic.extension.into_iter().for_each(|extension| self.e.extension(extension));
                match intrinsic.set {
                    InstructionSet::Core => {
                        let id = self.general(intrinsic.opcode, (ty != Type::VOID).then_some(ty), &[], args, &[]);
                        intrinsic.decoration.inspect(|&kind| self.e.decorate(id, kind, &[]));
                        id
                    }
                    InstructionSet::Glsl => self.extended(GLSL, intrinsic.opcode.into(), ty, args),
                    InstructionSet::Named(set) => self.extended(set, intrinsic.opcode.into(), ty, args),
                }
            }
            other => unreachable!("the pointer stage removes `{}`", other.name()),
        }
    }
}
