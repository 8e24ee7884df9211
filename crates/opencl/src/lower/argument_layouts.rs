//! Describes where the scalars of an argument lie, so that a host with no compiler can fill typedefs and structs.

use tephrite_ir::HostMember;

use super::Lowering;
use crate::types::{Kind, Member, Scalar, Type};

/// A type with more parts than this is not described. The text must fit in one instruction.
const MAX_PARTS: usize = 4096;
/// Structs that nest more deeply than this are described as bytes.
const MAX_DEPTH: u32 = 16;

impl Lowering<'_> {
    /// ` {SIZE: OFFSET TYPE, ...}` for a by-value type or for what a pointer points to. A union is its first member.
    pub(super) fn argument_layout(&self, ty: Type) -> Option<String> {
        let ty = self.options.argument_layouts.then(|| self.types.pointee(ty).unwrap_or(ty))?;
        let (mut pending, mut scalars, mut parts) = (vec![(0, ty)], Vec::new(), 0);
        while let Some((offset, ty)) = pending.pop() {
            parts += 1;
            let (scalar, lanes) = match self.types.kind(ty) {
                _ if parts > MAX_PARTS => return None,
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
                _ => self.host_scalars(ty)?,
            };
            parts += lanes as usize - 1;
            scalars.extend(
                (0..lanes).map(|lane| format!("{} {}", offset + u64::from(lane * scalar.size()), scalar.name())),
            );
        }
        (!scalars.is_empty()).then(|| format!(" {{{}: {}}}", self.types.size(ty), scalars.join(", ")))
    }

    /// The members of a struct that is passed by value. A union has none, since hosts' languages differ on unions.
    pub(super) fn argument_members(&self, ty: Type) -> Vec<HostMember> {
        self.host_members(ty, &mut MAX_PARTS.clone())
    }

    fn host_members(&self, ty: Type, budget: &mut usize) -> Vec<HostMember> {
        let Kind::Record(id) = self.types.kind(ty) else { return Vec::new() };
        let record = self.types.record(id);
        if record.is_union || record.depth > MAX_DEPTH || record.members.len() > *budget {
            return Vec::new();
        }
        *budget -= record.members.len();
        let describe = |member: &Member| {
            let (mut element, mut lengths) = (member.ty, Vec::new());
            while let Kind::Array(inner, length) = self.types.kind(element) {
                lengths.push(length.unwrap_or(0));
                element = inner;
            }
            let scalars = self.host_scalars(element);
            lengths.extend(scalars.map(|(_, lanes)| lanes.next_power_of_two()).filter(|&lanes| lanes > 1));
            HostMember {
                name: member.name.map_or("anonymous".into(), |name| self.context.names.text(name).to_string()),
                offset: member.offset,
                size: self.types.size(member.ty) as u32,
                lengths,
                scalar: scalars.map(|(scalar, _)| scalar.name()),
                members: self.host_members(element, budget),
            }
        };
        record.members.iter().map(describe).collect()
    }

    /// What a host stores for a type that is no array or struct: a scalar, so many times.
    fn host_scalars(&self, ty: Type) -> Option<(Scalar, u32)> {
        Some(match self.types.kind(ty) {
            Kind::Scalar(Scalar::Bool) => (Scalar::UChar, 1),
            Kind::Scalar(scalar) | Kind::Atomic(scalar) => (scalar, 1),
            Kind::Vector(scalar, lanes) => (scalar, lanes),
            Kind::Pointer(_) => (if self.types.pointer_size() == 8 { Scalar::ULong } else { Scalar::UInt }, 1),
            _ => return None,
        })
    }
}
