//! Holds a typed variable in the builder's variables.
//!
//! One that is only written whole takes one of them. Any other is split into *leaves*, the members of its arrays and
//! structs, so that control flow merges only what changes.

use smallvec::SmallVec;

use crate::{Builder, Op, Pool, Type, TypeKind, Value, Variable, class};

const MAX_LEAVES: u32 = 256;
const MAX_DEPTH: u32 = 16;

/// Whether extracts can follow an access path: it is constant and in bounds, but for a last step into a vector.
pub(super) fn can_follow(pool: &Pool, mut ty: Type, path: &[Value]) -> bool {
    path.iter().all(|&step| {
        let count = pool.member_count(ty).unwrap_or(0);
        let index = pool.scalar_bits(step).or(ty.is_vector().then_some(0)).filter(|&index| index < count.into());
        index.and_then(|index| pool.member_type(ty, index as u32)).inspect(|&member| ty = member).is_some()
    })
}

pub(super) fn can_promote(pool: &Pool, ty: Type, split: bool) -> bool {
    if split { leaf_count(pool, ty, MAX_DEPTH).is_some() } else { can_be_merged(pool, ty) }
}

fn can_be_merged(pool: &Pool, ty: Type) -> bool {
    match pool.kind(ty) {
        TypeKind::Sampler | TypeKind::Image(_) | TypeKind::SampledImage(_) => false,
        TypeKind::Pointer { class, .. } => class == class::PHYSICAL_STORAGE_BUFFER,
        TypeKind::Opaque(_) => pool.member_type(ty, 0).is_some(),
        _ => true,
    }
}

fn is_aggregate(pool: &Pool, ty: Type) -> bool {
    matches!(pool.kind(ty), TypeKind::Array { .. } | TypeKind::Struct(_))
}

fn member_types(pool: &Pool, ty: Type) -> SmallVec<[Type; 16]> {
    (0..pool.member_count(ty).unwrap_or(0)).filter_map(|index| pool.member_type(ty, index)).collect()
}

fn leaf_count(pool: &Pool, ty: Type, depth: u32) -> Option<u32> {
    if !is_aggregate(pool, ty) {
        return can_be_merged(pool, ty).then_some(1);
    }
    let count = pool.member_count(ty).filter(|count| (1..=MAX_LEAVES).contains(count))?;
    leaves_before(pool, ty, count, depth.checked_sub(1)?)
}

/// How many leaves the first `count` members of an aggregate have, unless they are too many.
fn leaves_before(pool: &Pool, ty: Type, count: u32, depth: u32) -> Option<u32> {
    let within_limit = |sum: u32| (sum <= MAX_LEAVES).then_some(sum);
    match pool.kind(ty) {
        TypeKind::Array { element, .. } => within_limit(count * leaf_count(pool, element, depth)?),
        _ => (0..count).try_fold(0, |sum, at| within_limit(sum + leaf_count(pool, pool.member_type(ty, at)?, depth)?)),
    }
}

/// A promoted variable, or a member of a split one.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub ty: Type,
    pub first: Variable,
    pub split: bool,
}

impl Holder {
    pub(super) fn declare(b: &mut Builder, ty: Type, split: bool) -> Variable {
        if !split || !is_aggregate(b, ty) {
            return b.declare(ty);
        }
        let members = member_types(b, ty).into_iter().map(|member| Self::declare(b, member, true));
        members.reduce(|first, _| first).expect("a split aggregate has members")
    }

    fn is_leaf(self, pool: &Pool) -> bool {
        !self.split || !is_aggregate(pool, self.ty)
    }

    fn member(self, pool: &Pool, index: u32) -> Self {
        let skipped = leaves_before(pool, self.ty, index, MAX_DEPTH).expect("`can_promote` has counted them");
        let ty = pool.member_type(self.ty, index).expect("`can_follow` has checked the index");
        Self { ty, first: self.first.plus(skipped), split: true }
    }

    pub(super) fn load(self, b: &mut Builder, path: &[Value]) -> Value {
        if self.is_leaf(b) {
            let leaf = b.get(self.first);
            return path.iter().fold(leaf, |composite, &step| extract(b, composite, step));
        }
        if let Some((&step, rest)) = path.split_first() {
            return self.member(b, constant_index(b, step)).load(b, rest);
        }
        let count = b.member_count(self.ty).unwrap_or(0);
        let members: SmallVec<[Value; 16]> = (0..count).map(|index| self.member(b, index).load(b, &[])).collect();
        b.emit(Op::Construct, self.ty, &members)
    }

    pub(super) fn store(self, b: &mut Builder, path: &[Value], value: Value) {
        if self.is_leaf(b) {
            let old = if path.is_empty() { value } else { b.get(self.first) };
            let new = insert(b, old, path, value);
            b.set(self.first, new);
        } else if let Some((&step, rest)) = path.split_first() {
            self.member(b, constant_index(b, step)).store(b, rest, value);
        } else {
            for index in 0..b.member_count(self.ty).unwrap_or(0) {
                let member = b.extract(value, index);
                self.member(b, index).store(b, &[], member);
            }
        }
    }
}

fn constant_index(pool: &Pool, step: Value) -> u32 {
    pool.scalar_bits(step).expect("`can_follow` has checked the index") as u32
}

fn extract(b: &mut Builder, composite: Value, step: Value) -> Value {
    match b.type_of(composite) {
        ty if ty.is_vector() => b.emit(Op::ExtractDynamic, ty.scalar(), &[composite, step]),
        _ => b.extract(composite, constant_index(b, step)),
    }
}

fn insert(b: &mut Builder, composite: Value, path: &[Value], value: Value) -> Value {
    let Some((&step, rest)) = path.split_first() else { return value };
    let ty = b.type_of(composite);
    if ty.is_vector() {
        return b.emit(Op::InsertDynamic, ty, &[composite, value, step]);
    }
    let old = extract(b, composite, step);
    let new = insert(b, old, rest, value);
    b.insert(composite, constant_index(b, step), new)
}
