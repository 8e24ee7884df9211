//! Declares constants and global variables.

use tephrite_ir::{Constant, ConstantKind, GlobalId, GlobalKind, List, Type, Value};
use tephrite_spirv::{Id, Section, decoration, op, storage_class};

use super::Emitter;

impl Emitter<'_> {
    /// The id of a constant, or the word of a literal.
    #[inline]
    pub(super) fn constant(&mut self, value: Value) -> Id {
        if let Some(number) = value.small() {
            return self.number(number);
        }
        let index = value.pooled().expect("it is a constant");
        match self.constants.get(index) {
            Some(&id @ 1..) => id,
            _ => self.declare_constant(value, index),
        }
    }

    pub(super) fn number(&mut self, number: u32) -> Id {
        if let Some(&id) = self.small_constants.get(&number) {
            return id;
        }
        let (ty, id) = (self.ty(Type::U32), self.out.id());
        self.out[Section::Globals].instruction(op::Constant, &[ty, id, number]);
        self.small_constants.insert(number, id);
        id
    }

    /// A value of any type for where none is needed: zero if it is numeric, else undefined.
    pub(super) fn filler(&mut self, ty: Type) -> Id {
        if let Some(&id) = self.fillers.get(&ty) {
            return id;
        }
        let id = self.write_constant(if ty.is_numeric() { op::ConstantNull } else { op::Undef }, ty, &[]);
        self.fillers.insert(ty, id);
        id
    }

    /// The words of a scalar, with the sign extended to the first as SPIR-V asks.
    pub(super) fn literal_words(ty: Type, bits: u64) -> impl Iterator<Item = u32> {
        let unused = 64 - ty.bits();
        let bits = if ty.is_signed() { ((bits << unused) as i64 >> unused) as u64 } else { bits };
        [bits as u32, (bits >> 32) as u32].into_iter().take(ty.bits().div_ceil(32) as usize)
    }

    fn declare_constant(&mut self, value: Value, index: usize) -> Id {
        let Constant { ty, kind } = self.pool.constant(value).expect("it is a constant");
        let id = match kind {
            ConstantKind::Literal(word) => word,
            ConstantKind::String(text) => self.string(&self.pool.strings[text as usize]),
            ConstantKind::Global { id, .. } => self.global(id, ty),
            ConstantKind::Scalar(bits) if ty == Type::U32 => self.number(bits as u32),
            ConstantKind::Scalar(bits) => self.scalar(ty, bits, [op::ConstantFalse, op::ConstantTrue, op::Constant]),
            ConstantKind::OpaqueScalar(bits) => self.write_constant(op::Constant, ty, &[bits]),
            ConstantKind::SizeOf(operand) => {
                let operand = self.ty(operand);
                self.write_constant(op::ConstantSizeOfEXT, ty, &[operand])
            }
            ConstantKind::Type(operand) => self.ty(operand),
            ConstantKind::Function(function) => {
                let id = self.functions[function.0 as usize].id;
                if id == 0 {
                    self.fail("a function that is passed to a built-in function cannot pass on a later one");
                }
                id
            }
            ConstantKind::Null => self.write_constant(op::ConstantNull, ty, &[]),
            ConstantKind::Undefined => self.write_constant(op::Undef, ty, &[]),
            ConstantKind::Composite(members) => {
                let members = self.pool.members(members);
                let ids: Vec<Id> = members.iter().map(|&member| self.constant(member)).collect();
                let specialized = members.iter().any(|&member| self.is_specialized(member));
                self.write_constant(
                    if specialized { op::SpecConstantComposite } else { op::ConstantComposite },
                    ty,
                    &ids,
                )
            }
            ConstantKind::Spec(spec) => {
                let spec = &self.pool.spec_constants[spec as usize];
                let id = self.scalar(ty, spec.default, [op::SpecConstantFalse, op::SpecConstantTrue, op::SpecConstant]);
                self.decorate(id, decoration::SpecId, &[spec.id]);
                self.name(id, &spec.name);
                id
            }
            ConstantKind::SpecOp(opcode, operands) => {
                self.declare_operations_below(operands);
                let operands = self.pool.members(operands).iter().map(|&operand| self.constant(operand));
                let words: Vec<u32> = std::iter::once(opcode.into()).chain(operands).collect();
                self.write_constant(op::SpecConstantOp, ty, &words)
            }
        };
        if self.constants.len() <= index {
            self.constants.resize(index + 1, 0);
        }
        self.constants[index] = id;
        id
    }

    /// Declares the operations that these operands come from, deepest first, as their chain can be of any length.
    fn declare_operations_below(&mut self, operands: List) {
        let pool = self.pool;
        let mut pending: Vec<_> = pool.members(operands).iter().map(|&operand| (operand, false)).collect();
        while let Some((value, is_ready)) = pending.pop() {
            let is_declared = value.pooled().is_none_or(|index| self.constants.get(index).is_some_and(|&id| id != 0));
            match pool.constant(value).map(|constant| constant.kind) {
                _ if is_declared => {}
                _ if is_ready => _ = self.constant(value),
                Some(ConstantKind::SpecOp(_, inner) | ConstantKind::Composite(inner)) => {
                    pending.push((value, true));
                    pending.extend(pool.members(inner).iter().map(|&operand| (operand, false)));
                }
                _ => {}
            }
        }
    }

    fn is_specialized(&self, value: Value) -> bool {
        match self.pool.constant(value).map(|constant| constant.kind) {
            Some(ConstantKind::Spec(_) | ConstantKind::SpecOp(..)) => true,
            Some(ConstantKind::Composite(members)) => {
                self.pool.members(members).iter().any(|&member| self.is_specialized(member))
            }
            _ => false,
        }
    }

    fn scalar(&mut self, ty: Type, bits: u64, [if_false, if_true, if_number]: [u16; 3]) -> Id {
        if !ty.is_numeric() {
            return self.write_constant(if_number, ty, &[bits as u32]);
        }
        if ty == Type::BOOL {
            return self.write_constant(if bits == 0 { if_false } else { if_true }, ty, &[]);
        }
        let words: smallvec::SmallVec<[u32; 2]> = Self::literal_words(ty, bits).collect();
        self.write_constant(if_number, ty, &words)
    }

    fn write_constant(&mut self, opcode: u16, ty: Type, operands: &[u32]) -> Id {
        let (type_id, id) = (self.ty(ty), self.out.id());
        self.needs.computed.0 |= self.types[ty.index()].narrow.0;
        self.out[Section::Globals].begin(opcode).words(&[type_id, id]).words(operands);
        id
    }

    /// Workgroup memory can only start as zeros, and Vulkan wants them spelt `OpConstantNull`.
    fn initial_value(&mut self, class: u32, ty: Type, value: Value) -> Id {
        if class == storage_class::Workgroup && ty.is_numeric() { self.filler(ty) } else { self.constant(value) }
    }

    fn global(&mut self, global: GlobalId, pointer: Type) -> Id {
        let definition = self.pool.global(global);
        let GlobalKind::Typed { class, ty: pointee, initializer, ref decorations, .. } = definition.kind else {
            unreachable!("the pointer stage removes addresses")
        };
        let (ty, initializer) = (self.ty(pointer), initializer.map(|value| self.initial_value(class, pointee, value)));
        self.declare_operands(decorations);
        let id = self.out.id();
        let opcode = if pointee == Type::VOID { op::UntypedVariableKHR } else { op::Variable };
        self.out[Section::Globals].begin(opcode).words(&[ty, id, class]).words(initializer.as_slice());
        self.name(id, &definition.name);
        self.decorate_all(id, decorations);
        self.globals[global.0 as usize] = id;
        id
    }
}
