//! The types that each operation takes and gives, as the verifier checks them.

use smallvec::SmallVec;

use crate::{AtomicOp, Function, Instruction, Module, Op, Pool, Type, TypeKind, Value, class};

/// A fault is said in a few words.
pub(crate) type Checked = Result<(), &'static str>;

pub(crate) fn require(holds: bool, fault: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(fault) }
}

/// For an instruction that is not structure, and whose arguments exist.
pub(crate) fn check_types(module: &Module, function: &Function, instruction: &Instruction) -> Checked {
    let (pool, args) = (&module.pool, function.body.args(instruction));
    let types: SmallVec<[Type; 8]> = args.iter().map(|&arg| function.body.type_of(pool, arg)).collect();
    let &Instruction { op, ty, immediate, .. } = instruction;
    let fits = match op {
        Op::Return => types[..] == *(function.result != Type::VOID).then_some(function.result).as_slice(),
        Op::Call => {
            module.functions.get(immediate as usize).is_some_and(|it| (&it.parameters[..], it.result) == (&types, ty))
        }
        Op::Local => ty == Type::ADDRESS && (immediate as usize) < function.body.locals.len(),
        Op::Intrinsic => (immediate as usize) < pool.intrinsics.len() && !types.contains(&Type::ADDRESS),
        Op::Printf => {
            (immediate as usize) < pool.printf_formats.len() && types.iter().all(|&it| is_like(it, Type::U32))
        }
        Op::Describe => types.len() <= 1,
        Op::Report => types.len() == 1,
        Op::Landmark => types.is_empty(),
        Op::Parameter | Op::Unreachable | Op::Query => true,
        _ if op.is_arithmetic() => fits_arithmetic(pool, op, ty, &types),
        _ if op <= Op::InsertDynamic => fits_composite(pool, op, ty, immediate, &types),
        _ => fits_memory(pool, instruction, args, &types),
    };
    require(fits, "its types do not fit")
}

/// Whether two types differ at most in signedness.
fn is_like(x: Type, y: Type) -> bool {
    x == y || (x.is_int() && y.is_int() && (x.bits(), x.lanes()) == (y.bits(), y.lanes()))
}

fn is_index(ty: Type) -> bool {
    ty.is_int() && !ty.is_vector()
}

fn is_physical(pool: &Pool, ty: Type) -> bool {
    matches!(pool.kind(ty), TypeKind::Pointer { class: class::PHYSICAL_STORAGE_BUFFER, .. })
}

fn pointee(pool: &Pool, pointer: Type) -> Option<Type> {
    if let TypeKind::Pointer { pointee, .. } = pool.kind(pointer) { Some(pointee) } else { None }
}

fn fits_arithmetic(pool: &Pool, op: Op, ty: Type, types: &[Type]) -> bool {
    let count = match op {
        Op::Fma | Op::Select => 3,
        Op::INeg | Op::Not | Op::FNeg => 1,
        _ if op > Op::FLe => 1,
        _ => 2,
    };
    let Some(&x) = types.first().filter(|_| types.len() == count) else { return false };
    let all_like = |model: Type| types.iter().all(|&it| is_like(it, model));
    let compares = |takes: bool| takes && all_like(x) && ty == x.with_scalar(Type::BOOL);
    let converts = |takes: bool, gives: bool| takes && gives && x.lanes() == ty.lanes();
    let is_unsigned = ty.is_int() && !ty.is_signed();
    match op {
        Op::UDiv | Op::URem => is_unsigned && types == [ty; 2],
        Op::And | Op::Or | Op::Xor | Op::Not => (ty.is_int() || ty.is_bool()) && all_like(ty),
        Op::Shl | Op::LShr | Op::AShr => {
            converts(is_like(x, ty), ty.is_int()) && types[1].is_int() && types[1].lanes() == ty.lanes()
        }
        _ if op.is_float_arithmetic() => ty.is_float() && all_like(ty),
        Op::IEq | Op::INe => compares(x.is_int() || x.is_bool() || x == Type::ADDRESS),
        Op::ULt | Op::ULe => compares(x.is_int() || x == Type::ADDRESS),
        Op::SLt | Op::SLe => compares(x.is_int()),
        _ if op.is_comparison() => compares(x.is_float()),
        Op::UConvert => converts(x.is_int(), is_unsigned) && x.bits() != ty.bits(),
        Op::SConvert => converts(x.is_int(), ty.is_int()) && x.bits() != ty.bits(),
        Op::FConvert => converts(x.is_float(), ty.is_float()) && x != ty,
        Op::FToU => converts(x.is_float(), is_unsigned),
        Op::FToS => converts(x.is_float(), ty.is_int()),
        Op::UToF | Op::SToF => converts(x.is_int(), ty.is_float()),
        Op::Bitcast => {
            let size = |ty: Type| if is_physical(pool, ty) { 8 } else { ty.bits() / 8 * ty.lanes() };
            size(ty) > 0 && size(x) == size(ty)
        }
        Op::Select => {
            let is_selectable = ty.is_numeric() || ty == Type::ADDRESS || is_physical(pool, ty);
            is_selectable && [Type::BOOL, ty.with_scalar(Type::BOOL)].contains(&x) && types[1..] == [ty; 2]
        }
        _ => ty.is_int() && all_like(ty),
    }
}

fn fits_composite(pool: &Pool, op: Op, ty: Type, index: u32, types: &[Type]) -> bool {
    let has = |whole, index, member| {
        pool.member_count(whole).is_none_or(|count| index < count) && pool.member_type(whole, index) == Some(member)
    };
    match (op, types) {
        (Op::Construct, _) => {
            pool.member_count(ty).is_none_or(|count| count as usize == types.len())
                && (0..).zip(types).all(|(index, &member)| has(ty, index, member))
        }
        (Op::Extract, &[whole]) => has(whole, index, ty),
        (Op::Insert, &[whole, member]) => whole == ty && has(whole, index, member),
        (Op::ExtractDynamic, &[vector, index]) => vector.is_vector() && vector.scalar() == ty && is_index(index),
        (Op::InsertDynamic, &[vector, lane, index]) => {
            vector == ty && vector.is_vector() && vector.scalar() == lane && is_index(index)
        }
        _ => false,
    }
}

fn fits_memory(pool: &Pool, instruction: &Instruction, args: &[Value], types: &[Type]) -> bool {
    const ADDRESS: Type = Type::ADDRESS;
    let (ty, is_size) = (instruction.ty, |ty| is_like(ty, pool.size_type()));
    let is_word = |&ty: &Type| is_like(ty, Type::U32);
    let ends_in_size = || args.last().is_some_and(|&size| pool.scalar_bits(size).is_some());
    match (instruction.op, types) {
        (Op::Offset, &[ADDRESS, index]) => ty == ADDRESS && is_size(index),
        (Op::Difference, [ADDRESS, ADDRESS]) | (Op::ToInteger, [ADDRESS]) => is_size(ty),
        (Op::FromInteger, &[integer]) => ty == ADDRESS && is_size(integer),
        (Op::Variable, _) => {
            matches!(pool.kind(ty), TypeKind::Pointer { class: class::FUNCTION, pointee } if types.is_empty() || (types == [pointee] && args[0].is_constant()))
        }
        (Op::Access, [base, indices @ ..]) => {
            let step = |whole, &index| pool.member_type(whole, pool.scalar_bits(index).unwrap_or(0) as u32);
            let reached = pointee(pool, *base).and_then(|whole| args[1..].iter().try_fold(whole, step));
            reached.is_some() && reached == pointee(pool, ty) && indices.iter().all(|&index| is_index(index))
        }
        (Op::Load, [ADDRESS]) => {
            pool.size_of(ty) > 0
                || matches!(pool.kind(ty), TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_))
        }
        (Op::Load, &[pointer, ..]) => pointee(pool, pointer) == Some(ty),
        (Op::Store, &[ADDRESS, value]) => pool.size_of(value) > 0,
        (Op::Store, &[pointer, value, ..]) => pointee(pool, pointer) == Some(value),
        (Op::Copy, [ADDRESS, ADDRESS, Type::U32]) | (Op::Clear, [ADDRESS, Type::U32]) => ends_in_size(),
        (Op::Atomic, [ADDRESS, scope, ordering, values @ ..]) => {
            let count = match AtomicOp::ALL[instruction.immediate as usize] {
                AtomicOp::Load => 0,
                AtomicOp::CompareExchange => 2,
                _ => 1,
            };
            [scope, ordering].into_iter().all(is_word)
                && values.len() == count
                && values.iter().all(|&it| it == ty || ty == Type::VOID)
        }
        (Op::Barrier, [_, _, _]) | (Op::Fence, [_, _]) => types.iter().all(is_word),
        _ => false,
    }
}
