//! Rules for addresses and typed pointers, and for loads of memory whose contents are known.

use smallvec::SmallVec;

use super::evaluate::sign_extend;
use crate::{Builder, Bytes, ConstantKind, Flags, GlobalKind, Op, Query, Space, Type, Value};

impl Builder {
    /// An address as another and a constant number of bytes.
    #[inline]
    pub fn split_offset(&mut self, address: Value) -> (Value, i64) {
        if !address.is_constant() {
            return self.body().split_offset(self, address);
        }
        match self.global_of(address) {
            Some((id, offset)) if offset != 0 => (self.global_address(id, 0), offset.into()),
            _ => (address, 0),
        }
    }
}

pub(super) fn offset(b: &mut Builder, address: Value, index: Value, stride: u32) -> Option<Value> {
    let size_type = b.size_type();
    let scaled = |index: u64| index.wrapping_mul(stride.into()) as i64;
    if stride == 0 || b.is_undefined(address) {
        return Some(address);
    }
    let (base, first) = b.split_offset(address);
    if let Some(constant) = b.scalar_bits(index) {
        let bytes = sign_extend(size_type, first.wrapping_add(scaled(constant)) as u64);
        if let Some((id, _)) = b.global_of(base)
            && let Ok(bytes) = i32::try_from(bytes)
        {
            return Some(b.global_address(id, bytes));
        }
        let is_canonical = base == address && stride == 1 && bytes != 0 && b.type_of(index) == size_type;
        return (!is_canonical).then(|| b.offset_bytes(base, bytes));
    }
    let (variable, second) = b.match_with_constant(index, Op::IAdd).unwrap_or((index, 0));
    if base == address && variable == index {
        return None;
    }
    let variable = b.offset(base, variable, stride);
    Some(b.offset_bytes(variable, first.wrapping_add(scaled(second))))
}

pub(super) fn difference(b: &mut Builder, ty: Type, to: Value, from: Value) -> Option<Value> {
    let ((to, last), (from, first)) = (b.split_offset(to), b.split_offset(from));
    let bytes = last.wrapping_sub(first) as u64;
    if to == from {
        return Some(b.number(ty, bytes));
    }
    let [_, index] = b.match_op(to, Op::Offset).filter(|&[base, _]| base == from)?;
    let scaled = b.binary_with(Op::IMul, index, b.body().definition(to)?.immediate.into());
    let sum = b.binary_with(Op::IAdd, scaled, bytes);
    Some(b.bitcast(ty, sum))
}

pub(super) fn compare(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<bool> {
    let ((x, first), (y, second)) = (b.split_offset(x), b.split_offset(y));
    let equal = if x == y {
        first == second
    } else if (is_null(b, x) && first == 0 && is_object(b, y)) || (is_null(b, y) && second == 0 && is_object(b, x)) {
        false
    } else {
        return None;
    };
    match op {
        Op::IEq => Some(equal),
        Op::INe => Some(!equal),
        _ if x != y || is_null(b, x) => None,
        Op::ULt => Some(first < second),
        _ => Some(first <= second),
    }
}

fn is_null(b: &Builder, address: Value) -> bool {
    b.constant(address).is_some_and(|constant| constant.kind == ConstantKind::Null)
}

fn is_object(b: &Builder, address: Value) -> bool {
    space_of(b, address).is_some()
}

fn space_of(b: &Builder, address: Value) -> Option<Space> {
    let base = b.body().base_of(address);
    if b.op_of(base) == Op::Local { Some(Space::Private) } else { Some(object_at(b, base)?.0.space) }
}

/// The C object that a constant address points into, and the offset.
fn object_at(b: &Builder, address: Value) -> Option<(&Bytes, i32)> {
    let (id, offset) = b.global_of(address)?;
    if let GlobalKind::Bytes(object) = &b.global(id).kind { Some((object, offset)) } else { None }
}

pub(super) fn to_integer(b: &mut Builder, ty: Type, address: Value) -> Option<Value> {
    let (base, bytes) = b.split_offset(address);
    let start = if is_null(b, base) { b.zero(ty) } else { b.match_unary(base, Op::FromInteger)? };
    let sum = b.binary_with(Op::IAdd, start, bytes as u64);
    Some(b.bitcast(ty, sum))
}

pub(super) fn from_integer(b: &mut Builder, integer: Value) -> Option<Value> {
    if b.scalar_bits(integer) == Some(0) {
        return Some(b.zero(Type::ADDRESS));
    }
    if b.is_undefined(integer) {
        return Some(b.undefined(Type::ADDRESS));
    }
    // A variable sum might reach another object, which an offset cannot.
    let (start, bytes) = b.match_with_constant(integer, Op::IAdd).unwrap_or((integer, 0));
    let address = b.match_unary(start, Op::ToInteger)?;
    Some(b.offset_bytes(address, bytes as i64))
}

pub(super) fn access(b: &mut Builder, ty: Type, flags: Flags, args: &[Value]) -> Option<Value> {
    if args.len() == 1 && flags == Flags::NONE {
        return Some(args[0]);
    }
    let inner = b.body().definition(args[0]).filter(|inner| inner.op == Op::Access)?;
    let (flags, mut path) = (flags | inner.flags, SmallVec::<[Value; 8]>::from_slice(b.body().args(inner)));
    path.extend_from_slice(&args[1..]);
    Some(b.emit_with(Op::Access, ty, 0, flags, &path))
}

#[inline]
pub(super) fn load(b: &mut Builder, ty: Type, pointer: Value) -> Option<Value> {
    match b.op_of(pointer) {
        Op::Nop => load_from_table(b, ty, pointer),
        Op::Variable => b.match_unary(pointer, Op::Variable),
        Op::Access => {
            let (&variable, path) = b.body().args(b.body().definition(pointer)?).split_first()?;
            let mut value = b.match_unary(variable, Op::Variable)?;
            for &index in path {
                let ConstantKind::Composite(members) = b.constant(value)?.kind else { return None };
                value = *b.members(members).get(usize::try_from(b.scalar_bits(index)?).ok()?)?;
            }
            Some(value)
        }
        _ => None,
    }
}

fn load_from_table(b: &mut Builder, ty: Type, address: Value) -> Option<Value> {
    let (table, offset) = object_at(b, address).filter(|(object, _)| object.space == Space::Constant)?;
    let start = u32::try_from(offset).ok()?;
    let end = Some(start + b.size_of(ty)).filter(|&end| start < end && end <= table.size)?;
    let address_size = b.size_of(Type::ADDRESS);
    if let Some(&stored) = table.relocations.iter().find(|it| it.offset < end && start < it.offset + address_size) {
        return (ty == Type::ADDRESS && stored.offset == start).then(|| b.global_address(stored.target, stored.addend));
    }
    let bytes = table.data.iter().skip(start as usize).take((end - start) as usize);
    let bytes: SmallVec<[u8; 128]> = bytes.copied().collect();
    match ty {
        Type::ADDRESS => bytes.iter().all(|&byte| byte == 0).then(|| b.zero(ty)),
        _ => Some(b.number_from_bytes(ty, &bytes)),
    }
}

pub(super) fn query(b: &mut Builder, immediate: u32, args: &[Value]) -> Option<Value> {
    let answer = match Query::ALL[immediate as usize] {
        Query::SpaceOf if is_null(b, args[0]) => Space::Generic as u32,
        Query::SpaceOf => space_of(b, args[0])? as u32,
        query @ (Query::SamplerMask | Query::IsLiteralSampler) => {
            let (id, _) = b.global_of(args[0])?;
            let GlobalKind::Sampler(mask) = b.global(id).kind else { return None };
            if query == Query::SamplerMask { mask } else { 1 }
        }
        _ => return None,
    };
    Some(b.u32(answer))
}
