//! Accesses to memory that WebGPU cannot make, and that naga would get wrong or not explain.

use super::editor::Editor;
use super::lacks;
use crate::Result;
use std::collections::BTreeSet;
use tephrite_spirv::{Id, decoration, op, storage_class};

/// `specialized` holds the constants that were specialization constants.
pub fn check(editor: &Editor, specialized: &BTreeSet<Id>) -> Result {
    // naga transposes a row-major matrix as it is loaded, but would store it as it is.
    let row_major = editor.module.annotations.iter().filter_map(|item| match (item.opcode, &item.operands[..]) {
        (op::MemberDecorate, &[record, index, decoration::RowMajor]) => Some((record, index)),
        _ => None,
    });
    let row_major: BTreeSet<(Id, u32)> = row_major.collect();
    let mut holders = BTreeSet::from_iter(row_major.iter().map(|member| member.0));
    for item in &editor.module.globals {
        if matches!(item.opcode, op::TypeStruct | op::TypeArray) && item.used_ids().any(|id| holders.contains(&id)) {
            holders.insert(item.operands[0]);
        }
    }
    let pointer_type = |pointer| match editor.definition(editor.type_of(pointer)) {
        (op::TypePointer, &[_, class, pointee]) => (class, pointee),
        _ => (storage_class::Function, 0),
    };
    let (mut into_row_major, mut into_vector) = (BTreeSet::new(), BTreeSet::new());
    for item in editor.module.functions.iter().flatten() {
        match (item.opcode, &item.operands[..]) {
            (op::AccessChain | op::InBoundsAccessChain, &[_, id, base, ref indices @ ..]) => {
                let (mut ty, mut is_row_major) = (pointer_type(base).1, into_row_major.contains(&base));
                for index in indices.iter().map(|&index| editor.integer(index)) {
                    let (opcode, parts) = editor.definition(ty);
                    if let (op::TypeArray, &[_, _, length]) = (opcode, parts)
                        && specialized.contains(&length)
                        && let (Some(index), Some(length)) = (index, editor.integer(length))
                        && index >= length
                    {
                        return lacks(format_args!(
                            "arrays whose length is set at launch, and one of length {length} is indexed at {index}; \
                             give its specialization constant a value"
                        ));
                    }
                    let member = index.filter(|_| opcode == op::TypeStruct);
                    is_row_major |= member.is_some_and(|member| row_major.contains(&(ty, member)));
                    into_vector.extend((opcode == op::TypeVector).then_some(id));
                    ty = parts.get(1 + member.unwrap_or(0) as usize).copied().unwrap_or(0);
                }
                into_row_major.extend(is_row_major.then_some(id));
            }
            (op::Store | op::CopyMemory, &[to, ..]) => {
                if let (storage_class::StorageBuffer | storage_class::Uniform, pointee) = pointer_type(to)
                    && (into_row_major.contains(&to) || holders.contains(&pointee))
                {
                    return lacks("row-major matrices, and the shader writes one");
                }
            }
            (op::AtomicLoad..=op::AtomicXor, _) if item.used_ids().any(|id| into_vector.contains(&id)) => {
                return lacks("atomic operations on a component of a vector");
            }
            _ => {}
        }
    }
    Ok(())
}
