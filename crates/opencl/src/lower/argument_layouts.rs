//! Describes where the scalars of an argument lie, so that a host with no compiler can fill typedefs and structs.

use super::Lowering;
use crate::types::{Kind, Scalar, Type};

/// A type with more parts than this is not described. The text must fit in one instruction.
const MAX_PARTS: usize = 4096;

impl Lowering<'_> {
    /// ` {SIZE: OFFSET TYPE, ...}` for a by-value type or for what a pointer points to. A union is its first member.
    pub(super) fn argument_layout(&self, ty: Type) -> Option<String> {
        let ty = self.options.argument_layouts.then(|| self.types.pointee(ty).unwrap_or(ty))?;
        let (mut pending, mut scalars, mut parts) = (vec![(0, ty)], Vec::new(), 0);
        while let Some((offset, ty)) = pending.pop() {
            parts += 1;
            let (scalar, lanes) = match self.types.kind(ty) {
                _ if parts > MAX_PARTS => return None,
                Kind::Scalar(Scalar::Bool) => (Scalar::UChar, 1),
                Kind::Scalar(scalar) | Kind::Atomic(scalar) => (scalar, 1),
                Kind::Vector(scalar, lanes) => (scalar, lanes),
                Kind::Pointer(_) => (if self.types.pointer_size() == 8 { Scalar::ULong } else { Scalar::UInt }, 1),
                Kind::Array(element, length) => {
                    let (length, stride) =
                        (u64::from(length.filter(|&it| it as usize <= MAX_PARTS)?), self.types.stride(element));
                    pending.extend((0..length).rev().map(|index| (offset + index * stride, element)));
                    continue;
                }
                Kind::Record(id) => {
                    let record = self.types.record(id);
                    let members = record.members.iter().take(if record.is_union { 1 } else { usize::MAX });
                    pending.extend(members.rev().map(|member| (offset + u64::from(member.offset), member.ty)));
                    continue;
                }
                _ => return None,
            };
            parts += lanes as usize - 1;
            scalars.extend(
                (0..lanes).map(|lane| format!("{} {}", offset + u64::from(lane * scalar.size()), scalar.name())),
            );
        }
        (!scalars.is_empty()).then(|| format!(" {{{}: {}}}", self.types.size(ty), scalars.join(", ")))
    }
}
