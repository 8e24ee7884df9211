//! The memory that an entry point needs for each work-item and for each work-group.

use std::collections::{BTreeMap, BTreeSet};

use tephrite_spirv::reflect::{ArrayLength, Constant, EntryPoint, Reflection, Type, Variable};
use tephrite_spirv::{BinaryError, Id, Instruction, op, storage_class};

use crate::Specialization;

/// Vulkan states no limit for a private variable. SwiftShader ends the process at one that is larger than this, and
/// lavapipe takes minutes to compile it.
pub(crate) const LARGEST_PRIVATE_VARIABLE_ON_A_CPU: u64 = 128 << 10;

/// The size of a private variable over `limit`, for each entry point that has one. Tables of constants do not count.
pub(crate) fn oversized_variables(words: &[u32], limit: u64) -> Result<BTreeMap<String, u64>, BinaryError> {
    // Of a type its bytes, and of an integer constant its value.
    let (mut numbers, mut nulls) = (BTreeMap::<Id, u64>::new(), BTreeSet::new());
    let (mut pending, mut entry_points) = (Vec::new(), Vec::new());
    tephrite_spirv::walk(words, |instruction, _| {
        let number = |id| numbers.get(&id).copied().unwrap_or(0);
        let (id, value) = match (instruction.opcode, instruction.operands) {
            (op::TypeInt | op::TypeFloat, &[id, bits, ..]) => (id, u64::from(bits / 8)),
            (op::TypeVector | op::TypeMatrix, &[id, part, count]) => (id, number(part) * u64::from(count)),
            (op::TypeArray, &[id, element, length]) => (id, number(element).saturating_mul(number(length))),
            (op::TypeStruct, &[id, ref members @ ..]) => {
                (id, members.iter().fold(0u64, |sum, &it| sum.saturating_add(number(it))))
            }
            (op::TypePointer, &[id, storage_class::Function | storage_class::Private, ty]) => (id, number(ty)),
            (op::Constant, &[_, id, value, ..]) => (id, value.into()),
            (op::ConstantNull, &[_, id]) => return nulls.extend([id]),
            (op::EntryPoint, &[_, function, ..]) => return entry_points.push((instruction.string(2), function)),
            (op::Variable, &[ty, id, _, ref initial @ ..]) if initial.iter().all(|it| nulls.contains(it)) => {
                return pending.extend((number(ty) > limit).then_some((id, number(ty))));
            }
            _ => return,
        };
        numbers.insert(id, value);
    })?;
    let (mut users, mut function) = (BTreeMap::<Id, Vec<Id>>::new(), None);
    if !pending.is_empty() {
        tephrite_spirv::walk(words, |Instruction { opcode, operands, .. }, uses| {
            match opcode {
                op::Function => function = Some(operands[1]),
                op::FunctionEnd => function = None,
                _ => {}
            }
            uses.iter().for_each(|&index| users.entry(operands[index]).or_default().extend(function));
        })?;
    }
    let mut reached = BTreeMap::new();
    while let Some((id, size)) = pending.pop() {
        reached.insert(id, size);
        pending.extend(users.remove(&id).into_iter().flatten().map(|user| (user, size)));
    }
    Ok(entry_points.into_iter().filter_map(|(name, function)| Some((name, *reached.get(&function)?))).collect())
}

/// The bytes of work-group memory, less the arrays whose lengths only the driver can compute.
pub(crate) fn shared_bytes(reflection: &Reflection, entry_point: &EntryPoint, constants: &Specialization) -> u64 {
    let size = |variable: &Variable| {
        let (element, lengths) = reflection.strip_arrays(variable.ty);
        let length = |length: &ArrayLength| match *length {
            ArrayLength::Constant(length) if !length.derived => specialized(length, constants).into(),
            _ => 0,
        };
        let is_block =
            matches!(&reflection[element], Type::Struct(it) if it.members.iter().any(|it| it.offset().is_some()));
        (is_block, lengths.iter().map(length).fold(reflection.size_of(element), u64::saturating_mul))
    };
    // Blocks with an explicit layout all start at the same place.
    let add = |total: u64, (is_block, size)| if is_block { total.max(size) } else { total.saturating_add(size) };
    reflection.variables_in(entry_point, storage_class::Workgroup).map(size).fold(0, add)
}

/// A 32-bit constant once the specialization constants have these values.
pub(crate) fn specialized(constant: Constant, constants: &Specialization) -> u32 {
    match constant.spec_id.and_then(|id| constants.get(&id)?.first_chunk()) {
        Some(&bytes) => u32::from_le_bytes(bytes),
        None => constant.default.unwrap_or(1) as u32,
    }
}
