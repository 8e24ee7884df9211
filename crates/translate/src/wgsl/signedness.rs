//! SPIR-V tells signed from unsigned by the opcode, and WGSL by the type. naga goes by the type alone, so the two
//! are made to agree first.

use super::chains::Chains;
use super::editor::Editor;
use crate::module::Item;
use tephrite_spirv::{Id, glsl_std_450 as glsl, op};

/// Whether an instruction takes its integers as signed, and which of its operands they are.
fn interpretation(editor: &mut Editor, item: &Item) -> Option<(bool, std::ops::Range<usize>)> {
    let all = item.operands.len();
    // Where the sign does not matter, naga still gives the result the type of the operand.
    let mut like_result = || with_sign(editor, item.operands[0], true) == item.operands[0];
    Some(match item.opcode {
        op::SDiv | op::SRem | op::ConvertSToF | op::ConvertFToS => (true, 2..all),
        op::UDiv | op::UMod | op::ConvertUToF | op::ConvertFToU => (false, 2..all),
        op::SGreaterThan | op::SGreaterThanEqual | op::SLessThan | op::SLessThanEqual | op::SNegate => (true, 2..all),
        op::UGreaterThan | op::UGreaterThanEqual | op::ULessThan | op::ULessThanEqual => (false, 2..all),
        op::ShiftRightArithmetic | op::BitFieldSExtract => (true, 2..3),
        op::ShiftRightLogical | op::BitFieldUExtract => (false, 2..3),
        op::Not | op::BitCount | op::ShiftLeftLogical => (like_result(), 2..3),
        op::ExtInst => match item.operands[3] {
            glsl::FindILsb => (like_result(), 4..all),
            glsl::SAbs | glsl::SSign | glsl::SMin | glsl::SMax | glsl::SClamp | glsl::FindSMsb | glsl::Ldexp => {
                (true, 4..all)
            }
            glsl::UMin | glsl::UMax | glsl::UClamp | glsl::FindUMsb => (false, 4..all),
            _ => return None,
        },
        op::GroupNonUniformSMin | op::GroupNonUniformSMax => (true, 4..5),
        op::GroupNonUniformUMin | op::GroupNonUniformUMax => (false, 4..5),
        _ => return None,
    })
}

/// An integer type with this signedness. Any other type stays as it is.
fn with_sign(editor: &mut Editor, ty: Id, signed: bool) -> Id {
    let scalar = if let (op::TypeVector, &[_, component, _]) = editor.definition(ty) { component } else { ty };
    if editor.definition(scalar).0 == op::TypeInt { editor.shaped(op::TypeInt, &[32, signed.into()], ty) } else { ty }
}

pub fn match_types(editor: &mut Editor) {
    replace_atomics(editor);
    editor.rewrite(|editor, mut item| {
        let Some((signed, integers)) = interpretation(editor, &item) else { return editor.body.push(item) };
        for operand in &mut item.operands[integers] {
            let ty = with_sign(editor, editor.type_of(*operand), signed);
            *operand = editor.bitcast(ty, *operand);
        }
        let (ty, id) = (item.operands[0], item.operands[1]);
        match with_sign(editor, ty, signed) {
            same if same == ty => editor.body.push(item),
            other => {
                let value = editor.emit(item.opcode, other, &item.operands[2..]);
                editor.define(id, op::Bitcast, ty, &[value]);
            }
        }
    });
}

/// Memory cannot be cast, so an atomic minimum or maximum of the other signedness becomes a loop.
fn replace_atomics(editor: &mut Editor) {
    let (mut chains, mut loops) = (Chains::default(), Vec::new());
    editor.rewrite(|editor, item| {
        chains.record(&item);
        match (item.opcode, &item.operands[..]) {
            (op::AtomicSMin..=op::AtomicUMax, &[ty, id, pointer, _, _, value])
                if with_sign(editor, ty, matches!(item.opcode, op::AtomicSMin | op::AtomicSMax)) != ty =>
            {
                let (function, chain) = (editor.module.id(), chains.of(&pointer).to_vec());
                let mut arguments = vec![value];
                arguments.extend(chain.iter().filter(|&&part| editor.definition(part).0 == op::Nop));
                editor.define(id, op::FunctionCall, ty, &[&[function], &arguments[..]].concat());
                return loops.push((function, item, chain, arguments));
            }
            _ => {}
        }
        editor.body.push(item);
    });
    for (function, atomic, chain, arguments) in loops {
        define_loop(editor, function, &atomic, chain, &arguments);
    }
}

/// A function that does `atomic` by compare-exchange. `chain` is the variable and indexes of its pointer, and
/// `arguments` are its value and those indexes that are not constants.
fn define_loop(editor: &mut Editor, function: Id, atomic: &Item, mut chain: Vec<Id>, arguments: &[Id]) {
    let (ty, pointer, scope) = (atomic.operands[0], atomic.operands[2], atomic.operands[3]);
    let types: Vec<Id> = arguments.iter().map(|&argument| editor.type_of(argument)).collect();
    let signature = editor.intern(op::TypeFunction, &[], &[&[ty], &types[..]].concat());
    let (boolean, relaxed) = (editor.intern(op::TypeBool, &[], &[]), editor.splat(ty, 0));
    editor.define(function, op::Function, ty, &[0, signature]);
    let parameters: Vec<Id> = types.iter().map(|&ty| editor.emit(op::FunctionParameter, ty, &[])).collect();
    for (part, &parameter) in
        chain.iter_mut().filter(|part| editor.definition(**part).0 == op::Nop).zip(&parameters[1..])
    {
        *part = parameter;
    }
    let [entry, header, body, again, done] = [(); 5].map(|()| editor.module.id());
    let append = |editor: &mut Editor, items: &[(u16, &[Id])]| {
        editor.body.extend(items.iter().map(|&(opcode, operands)| Item::new(opcode, operands)));
    };
    append(editor, &[(op::Label, &[entry])]);
    let pointer =
        if chain.len() == 1 { pointer } else { editor.emit(op::AccessChain, editor.type_of(pointer), &chain) };
    append(editor, &[(op::Branch, &[header]), (op::Label, &[header]), (op::LoopMerge, &[done, again, 0])]);
    append(editor, &[(op::Branch, &[body]), (op::Label, &[body])]);
    let old = editor.emit(op::AtomicLoad, ty, &[pointer, scope, relaxed]);
    let comparison = match atomic.opcode {
        op::AtomicSMin => op::SLessThan,
        op::AtomicSMax => op::SGreaterThan,
        op::AtomicUMin => op::ULessThan,
        _ => op::UGreaterThan,
    };
    let is_better = editor.emit(comparison, boolean, &[parameters[0], old]);
    let new = editor.emit(op::Select, ty, &[is_better, parameters[0], old]);
    let found = editor.emit(op::AtomicCompareExchange, ty, &[pointer, scope, relaxed, relaxed, new, old]);
    let is_stored = editor.emit(op::IEqual, boolean, &[found, old]);
    append(
        editor,
        &[(op::BranchConditional, &[is_stored, done, again]), (op::Label, &[again]), (op::Branch, &[header])],
    );
    append(editor, &[(op::Label, &[done]), (op::ReturnValue, &[old]), (op::FunctionEnd, &[])]);
    editor.module.functions.push(std::mem::take(&mut editor.body));
}
