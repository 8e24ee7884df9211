//! Copies and clears memory, in the widest pieces that both sides take.

use tephrite_ir::{Builder, Flags, Hint, Op, Type};
use tephrite_spirv::storage_class;

use super::access::Access;
use super::offset::Pointer;
use super::program::Program;
use super::usage::{granule, stride};

/// More pieces than this are moved by a loop.
const MAX_UNROLLED: u32 = 32;

impl Program<'_> {
    /// Copies `size` bytes, or without a source fills them with zeros.
    pub(super) fn copy(
        &mut self,
        b: &mut Builder,
        to: Pointer,
        from: Option<Pointer>,
        size: u32,
        claimed: u32,
        flags: Flags,
    ) {
        let sides = || [to].into_iter().chain(from);
        let align = sides().map(|side| side.offset.alignment(claimed)).min().unwrap_or(claimed);
        let roots: Vec<_> = sides().flat_map(|side| self.analysis.sets.roots(side.set)).collect();
        let fitting = roots.iter().filter_map(|&root| self.fixed_cell(root)).filter(|cell| !cell.is_bool());
        let fitting = fitting.map(|cell| if stride(cell) <= align && cell.lanes() != 3 { cell } else { cell.scalar() });
        let widest = fitting.filter(|&cell| stride(cell) <= align.min(size)).max_by_key(|&cell| stride(cell));
        let ty = widest.unwrap_or_else(|| words(granule(align, 16).min(1 << size.max(1).ilog2())));

        let (step, count) = (stride(ty), size / stride(ty));
        let move_piece = |program: &mut Self, b: &mut Builder, to: Pointer, from: Option<Pointer>| {
            let access = Access { ty, align: step, flags };
            let value = match from {
                Some(from) => program.load(b, from, access),
                None => b.zero(ty),
            };
            program.store(b, to, access, value);
        };
        // By-value arguments are members of a block, which cannot be indexed.
        if count <= MAX_UNROLLED || roots.iter().any(|&root| self.class(root) == storage_class::PushConstant) {
            for done in (0..count).map(|index| index * step) {
                move_piece(self, b, to.plus(done), from.map(|from| from.plus(done)));
            }
        } else {
            let zero = b.u32(0);
            let counter = b.declare_as(zero);
            let repeat = b.begin_loop(Hint::None);
            let index = b.get(counter);
            let more = b.compare_with(Op::ULt, index, count.into());
            b.break_unless(more, repeat);
            let (to, from) = (to.indexed(b, index, step), from.map(|from| from.indexed(b, index, step)));
            move_piece(self, b, to, from);
            let next = b.binary_with(Op::IAdd, index, 1);
            b.set(counter, next);
            b.end();
        }
        let done = count * step;
        if done < size {
            self.copy(b, to.plus(done), from.map(|from| from.plus(done)), size - done, step, flags);
        }
    }
}

/// The unsigned type of a size, in words if it has several.
fn words(size: u32) -> Type {
    Type::unsigned(8 * size.min(4)).with_lanes((size / 4).max(1))
}
