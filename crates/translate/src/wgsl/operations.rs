//! Instructions that WGSL lacks, in terms of those that it has.

use super::editor::Editor;
use crate::module::Item;
use tephrite_spirv::{Id, op};

pub fn lower(editor: &mut Editor) {
    let (mut discard, mut return_type) = (None, 0);
    editor.rewrite(|editor, item| match (item.opcode, &item.operands[..]) {
        (op::IsNan, &[ty, id, value]) => classify(editor, ty, id, value, op::UGreaterThan),
        (op::IsInf, &[ty, id, value]) => classify(editor, ty, id, value, op::IEqual),
        // naga reads these as the ordered comparisons, and `!=` is the unordered one.
        (op::FUnordLessThan, &[ty, id, a, b]) => negate(editor, ty, id, op::FOrdGreaterThanEqual, [a, b]),
        (op::FUnordLessThanEqual, &[ty, id, a, b]) => negate(editor, ty, id, op::FOrdGreaterThan, [a, b]),
        (op::FUnordGreaterThan, &[ty, id, a, b]) => negate(editor, ty, id, op::FOrdLessThanEqual, [a, b]),
        (op::FUnordGreaterThanEqual, &[ty, id, a, b]) => negate(editor, ty, id, op::FOrdLessThan, [a, b]),
        (op::FOrdNotEqual | op::FUnordEqual, &[ty, id, a, b]) => {
            // At most one of the two holds.
            let sides = [op::FOrdLessThan, op::FOrdGreaterThan].map(|opcode| editor.emit(opcode, ty, &[a, b]));
            let opcode = if item.opcode == op::FOrdNotEqual { op::LogicalNotEqual } else { op::LogicalEqual };
            editor.define(id, opcode, ty, &sides);
        }
        // naga reads these as `&&` and `||`, which take no vectors.
        (op::LogicalAnd | op::LogicalOr, &[ty, id, a, b]) if editor.definition(ty).0 == op::TypeVector => {
            editor.define(id, op::Select, ty, &if item.opcode == op::LogicalAnd { [a, b, a] } else { [a, a, b] });
        }
        // naga would divide in floats.
        (op::SMod, &[ty, id, a, b]) => modulo(editor, ty, id, a, b),
        (op::IAddCarry..=op::SMulExtended, &[ty, id, a, b]) => {
            let halves = extended(editor, item.opcode, a, b).map(|half| editor.bitcast(editor.type_of(a), half));
            editor.define(id, op::CompositeConstruct, ty, &halves);
        }
        (op::OuterProduct, &[ty, id, column, row])
            if let (op::TypeMatrix, &[_, vector, count]) = editor.definition(ty) =>
        {
            let scalar = editor.definition(vector).1.get(1).copied().unwrap_or(0);
            let columns = (0..count.min(4)).map(|index| {
                let factor = editor.emit(op::CompositeExtract, scalar, &[row, index]);
                editor.emit(op::VectorTimesScalar, vector, &[column, factor])
            });
            let columns = Vec::from_iter(columns);
            editor.define(id, op::CompositeConstruct, ty, &columns);
        }
        // naga fetches a value from another scope only after the atomic operation that uses it.
        (op::AtomicExchange..=op::AtomicXor, &[ty, id, ref operands @ ..]) => {
            let first_value = if item.opcode == op::AtomicCompareExchange { 4 } else { 3 };
            let mut operands = operands.to_vec();
            for value in operands.iter_mut().skip(first_value) {
                *value = editor.emit(op::CopyObject, ty, &[*value]);
            }
            editor.define(id, item.opcode, ty, &operands);
        }
        (op::AssumeTrueKHR, _) => {}
        (op::ExpectKHR, &[ty, id, value, _]) => editor.define(id, op::CopyObject, ty, &[value]),
        (op::CopyLogical, &[ty, id, value]) => {
            let copy = copy_logical(editor, ty, value, editor.type_of(value), 0);
            editor.define(id, op::CopyObject, ty, &[copy]);
        }
        (op::Function, &[ty, ..]) => {
            return_type = ty;
            editor.body.push(item);
        }
        // naga would return nothing here.
        (op::Unreachable, _) if editor.definition(return_type).0 != op::TypeVoid => {
            let zero = editor.intern(op::ConstantNull, &[return_type], &[]);
            editor.body.push(Item::new(op::ReturnValue, &[zero]));
        }
        (op::TerminateInvocation, _) => editor.body.push(Item::new(op::Kill, &[])),
        (op::DemoteToHelperInvocation, _) => {
            let (void, function) =
                (editor.intern(op::TypeVoid, &[], &[]), *discard.get_or_insert_with(|| editor.module.id()));
            editor.emit(op::FunctionCall, void, &[function]);
        }
        _ => editor.body.push(item),
    });
    // naga turns OpKill into `discard`, which demotes. In a function of its own, it ends no block of the caller.
    if let Some(function) = discard {
        let void = editor.intern(op::TypeVoid, &[], &[]);
        let (signature, label) = (editor.intern(op::TypeFunction, &[], &[void]), editor.module.id());
        editor.module.functions.push(vec![
            Item::new(op::Function, &[void, function, 0, signature]),
            Item::new(op::Label, &[label]),
            Item::new(op::Kill, &[]),
            Item::new(op::FunctionEnd, &[]),
        ]);
    }
}

fn negate(editor: &mut Editor, ty: Id, id: Id, opcode: u16, operands: [Id; 2]) {
    let opposite = editor.emit(opcode, ty, &operands);
    editor.define(id, op::LogicalNot, ty, &[opposite]);
}

/// The remainder with the sign of the divisor.
fn modulo(editor: &mut Editor, ty: Id, id: Id, a: Id, b: Id) {
    let (booleans, zero, b) = (editor.shaped(op::TypeBool, &[], ty), editor.splat(ty, 0), editor.bitcast(ty, b));
    let remainder = editor.emit(op::SRem, ty, &[a, b]);
    let signs = editor.emit(op::BitwiseXor, ty, &[remainder, b]);
    let signs_differ = editor.emit(op::SLessThan, booleans, &[signs, zero]);
    let moved = editor.emit(op::IAdd, ty, &[remainder, b]);
    let signed = editor.emit(op::Select, ty, &[signs_differ, moved, remainder]);
    let divides = editor.emit(op::IEqual, booleans, &[remainder, zero]);
    editor.define(id, op::Select, ty, &[divides, zero, signed]);
}

/// Compares the bits of a magnitude with those of infinity.
fn classify(editor: &mut Editor, ty: Id, id: Id, mut value: Id, comparison: u16) {
    let (words, singles) = (editor.unsigned(ty), editor.shaped(op::TypeFloat, &[32], ty));
    if editor.type_of(value) != singles {
        value = editor.emit(op::FConvert, singles, &[value]);
    }
    let operands = [editor.bitcast(words, value), editor.splat(words, u32::MAX >> 1)];
    let operands = [editor.emit(op::BitwiseAnd, words, &operands), editor.splat(words, f32::INFINITY.to_bits())];
    editor.define(id, comparison, ty, &operands);
}

/// The low and high words of a sum, difference or product.
fn extended(editor: &mut Editor, opcode: u16, a: Id, b: Id) -> [Id; 2] {
    let ty = editor.unsigned(editor.type_of(a));
    let [a, b] = [a, b].map(|value| editor.bitcast(ty, value));
    if let op::IAddCarry | op::ISubBorrow = opcode {
        let [zero, one] = [0, 1].map(|bits| editor.splat(ty, bits));
        let low = editor.emit(if opcode == op::IAddCarry { op::IAdd } else { op::ISub }, ty, &[a, b]);
        let booleans = editor.shaped(op::TypeBool, &[], ty);
        let has_wrapped = editor.emit(op::ULessThan, booleans, &[if opcode == op::IAddCarry { low } else { a }, b]);
        return [low, editor.emit(op::Select, ty, &[has_wrapped, one, zero])];
    }
    let [sixteen, sign_position, low_half] = [16, 31, 0xffff].map(|bits| editor.splat(ty, bits));
    let mut apply = |opcode: u16, a: Id, b: Id| editor.emit(opcode, ty, &[a, b]);
    let [[a_low, a_high], [b_low, b_high]] =
        [a, b].map(|value| [apply(op::BitwiseAnd, value, low_half), apply(op::ShiftRightLogical, value, sixteen)]);
    // Schoolbook multiplication in 16-bit digits, in which no partial sum overflows.
    let [lowest, first, second, highest] =
        [(a_low, b_low), (a_high, b_low), (a_low, b_high), (a_high, b_high)].map(|(a, b)| apply(op::IMul, a, b));
    let carry = apply(op::ShiftRightLogical, lowest, sixteen);
    let first = apply(op::IAdd, first, carry);
    let carry = apply(op::BitwiseAnd, first, low_half);
    let second = apply(op::IAdd, second, carry);
    let mut high = highest;
    for partial in [first, second] {
        let carry = apply(op::ShiftRightLogical, partial, sixteen);
        high = apply(op::IAdd, high, carry);
    }
    if opcode == op::SMulExtended {
        // A negative factor was taken as 2^32 too large.
        for (factor, other) in [(a, b), (b, a)] {
            let is_negative = apply(op::ShiftRightLogical, factor, sign_position);
            let excess = apply(op::IMul, is_negative, other);
            high = apply(op::ISub, high, excess);
        }
    }
    [apply(op::IMul, a, b), high]
}

/// Rebuilds an aggregate as a type that differs only in its layout.
fn copy_logical(editor: &mut Editor, ty: Id, value: Id, source: Id, depth: usize) -> Id {
    /// SPIR-V's limit on the nesting of structs.
    const DEEPEST: usize = 255;
    let parts: Vec<(Id, Id)> = match (editor.definition(ty), editor.definition(source)) {
        _ if ty == source || depth > DEEPEST => return value,
        ((op::TypeStruct, to), (op::TypeStruct, from)) => {
            to[1..].iter().copied().zip(from[1..].iter().copied()).collect()
        }
        ((op::TypeArray, &[_, to, _]), (op::TypeArray, &[_, from, length])) => {
            let length = editor.integer(length).unwrap_or(0);
            vec![(to, from); length.min(u16::MAX.into()) as usize]
        }
        _ => return value,
    };
    let copies = (0..).zip(parts).map(|(index, (to, from))| {
        let part = editor.emit(op::CompositeExtract, from, &[value, index]);
        copy_logical(editor, to, part, from, depth + 1)
    });
    let copies: Vec<Id> = copies.collect();
    editor.emit(op::CompositeConstruct, ty, &copies)
}
