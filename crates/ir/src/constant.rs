//! Constants. Each is interned, so two constants are equal exactly when their [`Value`]s are.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use crate::fold::{mask, sign_extend};
use crate::{FunctionId, GlobalId, GlobalKind, List, Pool, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ConstantKind {
    /// The bits of a boolean, integer or float, zero-extended.
    Scalar(u64),
    /// The bits of a scalar whose type is opaque, which nothing folds.
    OpaqueScalar(u32),
    /// Members, which [`Pool::members`] lists. They may be specialization constants.
    Composite(List),
    /// The null address, or an aggregate of zeros. Never a scalar or vector.
    Null,
    Undefined,
    /// A typed pointer to a global, or an address `offset` bytes into one.
    Global {
        id: GlobalId,
        offset: i32,
    },
    /// An index into [`Pool::spec_constants`].
    Spec(u32),
    /// `OpSpecConstantOp` with this SPIR-V opcode, on the operands that [`Pool::members`] lists.
    SpecOp(u16, List),
    /// A word that an intrinsic, a type or an execution mode takes in place of an id.
    Literal(u32),
    /// An `OpString`, as an index into [`Pool::strings`].
    String(u32),
    /// A type that an intrinsic takes as an operand.
    Type(Type),
    /// The bytes that the device keeps a descriptor of this type in.
    SizeOf(Type),
    /// One of [`Module::callbacks`](crate::Module::callbacks), as an intrinsic's operand.
    Function(FunctionId),
}

#[derive(Clone, Debug)]
pub struct SpecConstant {
    pub id: u32,
    pub default: u64,
    pub name: String,
}

impl Pool {
    /// What a value is, if it is a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Constant> {
        match value.small() {
            Some(small) => Some(Constant { ty: Type::U32, kind: ConstantKind::Scalar(small.into()) }),
            None => value.pooled().map(|index| self.constants[index]),
        }
    }

    /// The bits of a scalar constant.
    #[inline]
    pub fn scalar_bits(&self, value: Value) -> Option<u64> {
        match self.constant(value)?.kind {
            ConstantKind::Scalar(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value of an integer constant, read as signed.
    #[inline]
    pub fn signed_value(&self, value: Value) -> Option<i64> {
        Some(sign_extend(self.constant(value)?.ty, self.scalar_bits(value)?))
    }

    #[inline]
    pub fn is_undefined(&self, value: Value) -> bool {
        value.pooled().is_some_and(|index| self.constants[index].kind == ConstantKind::Undefined)
    }

    /// Whether a value is a specialization constant or an operation on some, rather than a composite that holds one.
    pub(crate) fn is_specialized(&self, value: Value) -> bool {
        self.constant(value).is_some_and(|it| matches!(it.kind, ConstantKind::Spec(_) | ConstantKind::SpecOp(..)))
    }

    /// The global that a constant points into, and how many bytes.
    #[inline]
    pub fn global_of(&self, value: Value) -> Option<(GlobalId, i32)> {
        match self.constants[value.pooled()?].kind {
            ConstantKind::Global { id, offset } => Some((id, offset)),
            _ => None,
        }
    }

    pub fn members(&self, list: List) -> &[Value] {
        &self.constant_members[list.range()]
    }

    #[inline]
    pub fn u32(&mut self, value: u32) -> Value {
        self.number(Type::U32, value.into())
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.number(Type::BOOL, value.into())
    }

    pub fn f32(&mut self, value: f32) -> Value {
        self.number(Type::F32, value.to_bits().into())
    }

    /// The scalar with the low bits of `bits`, or the vector that has it in every lane.
    #[inline]
    pub fn number(&mut self, ty: Type, bits: u64) -> Value {
        let bits = bits & mask(ty);
        if ty == Type::U32
            && let Some(small) = Value::from_small(bits as u32)
        {
            return small;
        }
        self.pooled_number(ty, bits)
    }

    fn pooled_number(&mut self, ty: Type, bits: u64) -> Value {
        if !ty.is_vector() {
            return self.intern(ty, ConstantKind::Scalar(bits));
        }
        let lanes: SmallVec<[Value; 16]> = smallvec![self.number(ty.scalar(), bits); ty.lanes() as usize];
        self.composite(ty, &lanes)
    }

    /// Zero, false or null, of any type.
    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.is_numeric() { self.number(ty, 0) } else { self.intern(ty, ConstantKind::Null) }
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern(ty, ConstantKind::Undefined)
    }

    pub fn composite(&mut self, ty: Type, members: &[Value]) -> Value {
        self.intern_with_members(ty, members, ConstantKind::Composite)
    }

    /// A typed pointer to a typed global, or the address of any other.
    pub fn global_pointer(&mut self, id: GlobalId) -> Value {
        let ty = match self.global(id).kind {
            GlobalKind::Typed { class, ty, .. } => self.pointer_type(class, ty),
            _ => Type::ADDRESS,
        };
        self.intern(ty, ConstantKind::Global { id, offset: 0 })
    }

    pub fn global_address(&mut self, id: GlobalId, offset: i32) -> Value {
        self.intern(Type::ADDRESS, ConstantKind::Global { id, offset })
    }

    /// A new scalar specialization constant. The caller keeps one per id.
    pub fn spec_constant(&mut self, ty: Type, definition: SpecConstant) -> Value {
        self.spec_constants.push(definition);
        self.intern(ty, ConstantKind::Spec(self.spec_constants.len() as u32 - 1))
    }

    /// The first specialization constant with an id.
    pub fn find_spec_constant(&self, id: u32) -> Option<Value> {
        let kind = ConstantKind::Spec(self.spec_constants.iter().position(|known| known.id == id)? as u32);
        self.constants.iter().position(|constant| constant.kind == kind).map(|index| Value::from_pooled(index as u32))
    }

    pub fn spec_operation(&mut self, ty: Type, opcode: u16, operands: &[Value]) -> Value {
        self.intern_with_members(ty, operands, |list| ConstantKind::SpecOp(opcode, list))
    }

    pub fn literal(&mut self, word: u32) -> Value {
        self.intern(Type::VOID, ConstantKind::Literal(word))
    }

    pub fn type_operand(&mut self, ty: Type) -> Value {
        self.intern(Type::VOID, ConstantKind::Type(ty))
    }

    pub fn descriptor_size(&mut self, ty: Type) -> Value {
        self.intern(Type::U32, ConstantKind::SizeOf(ty))
    }

    pub fn function_operand(&mut self, function: FunctionId) -> Value {
        self.intern(Type::VOID, ConstantKind::Function(function))
    }

    /// A scalar of an opaque type, such as a float of 4 bits.
    pub fn opaque_scalar(&mut self, ty: Type, word: u32) -> Value {
        self.intern(ty, ConstantKind::OpaqueScalar(word))
    }

    pub fn string(&mut self, text: &str) -> Value {
        self.strings.push(text.into());
        self.intern(Type::VOID, ConstantKind::String(self.strings.len() as u32 - 1))
    }

    pub(crate) fn intern(&mut self, ty: Type, kind: ConstantKind) -> Value {
        let constant = Constant { ty, kind };
        let hash = FxBuildHasher.hash_one(constant) as u32;
        match self.constant_ids.find(spread(hash), |&(index, _)| self.constants[index as usize] == constant) {
            Some(&(index, _)) => Value::from_pooled(index),
            None => self.add_constant(constant, hash),
        }
    }

    fn intern_with_members(&mut self, ty: Type, members: &[Value], make: impl Fn(List) -> ConstantKind) -> Value {
        let hash = FxBuildHasher.hash_one((ty, members)) as u32;
        let same = |&(index, _): &(u32, u32)| match self.constants[index as usize] {
            Constant { ty: known, kind: kind @ (ConstantKind::Composite(list) | ConstantKind::SpecOp(_, list)) } => {
                known == ty && kind == make(list) && self.members(list) == members
            }
            _ => false,
        };
        if let Some(&(index, _)) = self.constant_ids.find(spread(hash), same) {
            return Value::from_pooled(index);
        }
        let list = List::append(&mut self.constant_members, members);
        self.add_constant(Constant { ty, kind: make(list) }, hash)
    }

    /// Makes room for more types, and as many constants.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.types.reserve(count);
        self.type_ids.reserve(count);
        self.constants.reserve(count);
        self.constant_ids.reserve(count, |&(_, hash)| spread(hash));
    }

    fn add_constant(&mut self, constant: Constant, hash: u32) -> Value {
        let index = self.constants.len() as u32;
        self.constants.push(constant);
        self.constant_ids.insert_unique(spread(hash), (index, hash), |&(_, hash)| spread(hash));
        Value::from_pooled(index)
    }
}

/// The table takes its bucket from the low bits of a hash and its tag from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
