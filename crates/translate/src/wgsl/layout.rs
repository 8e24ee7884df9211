//! naga writes a struct's members without their offsets, so a block with gaps would silently change its layout.
//! The gaps are put back as `@size` attributes, and a layout that WGSL cannot state is refused.

use super::{explain, lacks};
use crate::Result;
use naga::proc::Layouter;
use naga::{Module, TypeInner};

/// Adds attributes to `text`, which naga wrote for `module`.
pub fn restore(module: &Module, text: &str) -> Result<String> {
    let mut layouter = Layouter::default();
    layouter.update(module.to_ctx()).map_err(|error| explain(&error))?;
    // For each member of each struct, in the order in which they are written: the size to give it, if any.
    let mut sizes = Vec::new();
    for (handle, ty) in module.types.iter() {
        match &ty.inner {
            &TypeInner::Array { base, stride, .. } if stride != layouter[base].to_stride() => {
                return lacks(format_args!(
                    "arrays of {}-byte elements with a stride of {stride}",
                    layouter[base].size
                ));
            }
            TypeInner::Struct { members, .. }
                if !module.special_types.predeclared_types.values().any(|&other| other == handle) =>
            {
                for (member, next) in members.iter().zip(members.iter().skip(1)) {
                    let (end, alignment) = (member.offset + layouter[member.ty].size, layouter[next.ty].alignment);
                    if member.binding.is_some() || next.offset == alignment.round_up(end) {
                        sizes.push(None);
                    } else if next.offset >= end && alignment.is_aligned(next.offset) {
                        sizes.push(Some(next.offset - member.offset));
                    } else {
                        return lacks(format_args!("layout that puts a member of this type at offset {}", next.offset));
                    }
                }
                if members.first().is_some_and(|first| first.offset != 0 && first.binding.is_none()) {
                    return lacks("blocks whose first member is not at offset 0");
                }
                sizes.extend(members.last().map(|_| None));
            }
            _ => {}
        }
    }
    let (mut sizes, mut in_struct, mut result) = (sizes.into_iter(), false, String::with_capacity(text.len()));
    for line in text.split_inclusive('\n') {
        in_struct &= !line.starts_with('}');
        match in_struct.then(|| sizes.next()).flatten().flatten() {
            Some(size) => result += &format!("    @size({size}) {}", line.trim_start()),
            None => result += line,
        }
        in_struct |= line.starts_with("struct ");
    }
    Ok(result)
}
