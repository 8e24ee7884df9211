//! Simplifies an instruction before it is built.

use crate::{Builder, ConstantKind, Flags, Op, Type, Value};

/// A value that can stand for the instruction, which may be made of other new instructions.
pub(crate) fn simplify(b: &mut Builder, op: Op, ty: Type, immediate: u32, _: Flags, args: &[Value]) -> Option<Value> {
    match op {
        Op::Construct if args.iter().all(|arg| arg.is_constant()) => Some(b.composite(ty, args)),
        Op::Extract => match b.constant(args[0])?.kind {
            ConstantKind::Composite(members) => b.members(members).get(immediate as usize).copied(),
            _ => None,
        },
        _ => None,
    }
}
