//! Rules for building and taking apart vectors, matrices, arrays and structs.

use smallvec::{SmallVec, smallvec};

use crate::{Builder, ConstantKind, Op, Type, Value};

/// The most members that are copied to change one, and the most `Insert`s that are looked through.
const MAX_MEMBERS: usize = 16;

type Members = SmallVec<[Value; MAX_MEMBERS]>;

pub(super) fn construct(b: &mut Builder, ty: Type, args: &[Value]) -> Option<Value> {
    if args.iter().all(|arg| arg.is_constant()) {
        let is_undefined = args.iter().all(|&arg| b.is_undefined(arg));
        return Some(if is_undefined && !args.is_empty() { b.undefined(ty) } else { b.composite(ty, args) });
    }
    let whole = b.match_unary(args[0], Op::Extract).filter(|&whole| b.type_of(whole) == ty)?;
    let in_place = |(index, &arg)| is_member(b, arg, whole, index);
    ((0..).zip(args).all(in_place) && b.member_count(ty) == Some(args.len() as u32)).then_some(whole)
}

fn is_member(b: &Builder, value: Value, whole: Value, index: u32) -> bool {
    b.match_unary(value, Op::Extract) == Some(whole) && b.body().definition(value).is_some_and(|d| d.immediate == index)
}

pub(super) fn extract(b: &mut Builder, ty: Type, composite: Value, index: u32) -> Option<Value> {
    let mut source = composite;
    for _ in 0..MAX_MEMBERS {
        let Some(definition) = b.body().definition(source) else {
            return match b.constant(source)?.kind {
                ConstantKind::Composite(members) => b.members(members).get(index as usize).copied(),
                ConstantKind::Null => Some(b.zero(ty)),
                ConstantKind::Undefined => Some(b.undefined(ty)),
                _ => None,
            };
        };
        let args = b.body().args(definition);
        match definition.op {
            Op::Construct => return args.get(index as usize).copied(),
            Op::Insert if definition.immediate == index => return Some(args[1]),
            Op::Insert => source = args[0],
            Op::Bitcast if b.op_of(args[0]) == Op::Construct && b.type_of(args[0]).bits() == ty.bits() => {
                let lane = b.extract(args[0], index);
                return Some(b.bitcast(ty, lane));
            }
            _ => return (source != composite).then(|| b.extract(source, index)),
        }
    }
    None
}

pub(super) fn insert(b: &mut Builder, ty: Type, composite: Value, index: u32, member: Value) -> Option<Value> {
    if is_member(b, member, composite, index) {
        return Some(composite);
    }
    let count = b.member_count(ty).filter(|&count| index < count && count as usize <= MAX_MEMBERS)?;
    let mut known: SmallVec<[Option<Value>; MAX_MEMBERS]> = smallvec![None; count as usize];
    known[index as usize] = Some(member);
    let mut source = composite;
    for _ in 0..MAX_MEMBERS {
        let Some([rest, earlier]) = b.match_op(source, Op::Insert) else { break };
        known.get_mut(b.body().definition(source)?.immediate as usize)?.get_or_insert(earlier);
        source = rest;
    }
    if source.is_constant() || b.op_of(source) == Op::Construct || known.iter().all(Option::is_some) {
        let members: Members =
            (0..).zip(known).map(|(at, known)| known.unwrap_or_else(|| b.extract(source, at))).collect();
        return Some(b.emit(Op::Construct, ty, &members));
    }
    let [rest, _] = b.match_op(composite, Op::Insert)?;
    (b.body().definition(composite)?.immediate == index).then(|| b.insert(rest, index, member))
}

/// The lane that a constant index names.
pub(super) fn lane_index(b: &Builder, vector: Value, index: Value) -> Option<u32> {
    b.scalar_bits(index).filter(|&lane| lane < b.type_of(vector).lanes().into()).map(|lane| lane as u32)
}
