//! Addresses as numbers, for when they are kept in memory or in integers.
//!
//! Each root whose address escapes has a place in a space of 4 GiB. Those of a fixed size come first, at the same
//! place in every kernel; a kernel's storage buffers follow, each after the end of the one before. Gaps keep an
//! address just outside a root from being taken for its neighbour's. Under physical addressing, the whole space
//! lies where no device address does.

use tephrite_ir::{Builder, Effects, Error, Function, FunctionId, Intrinsic, Op, Space, Type, Value};
use tephrite_spirv::op;

use super::analysis::overlaps;
use super::offset::{Offset, Pointer};
use super::program::Program;
use super::sets::{Set, Source};
use super::usage::stride;
use super::{Origin, RootId, Roots, Usage};
use crate::Options;

/// The alignment of each root, and the least gap after it.
const PAGE: u32 = 1 << 12;
/// The start of the space among 64-bit device addresses, whose top bits are all equal.
const BESIDE_DEVICE: u64 = 1 << 62;

pub(super) fn place_roots(roots: &mut Roots) -> Result<(), Error> {
    let mut next = PAGE;
    for root in roots.list.iter_mut().filter(|root| root.usage.has(Usage::ESCAPES)) {
        let is_argument = matches!(root.origin, Origin::Argument(..));
        if !(matches!(root.origin, Origin::Null | Origin::Physical) || is_argument && root.is_storage_buffer) {
            root.flat_base = next;
            next = u32::try_from((u64::from(next + PAGE) + u64::from(root.bytes.size)).next_multiple_of(PAGE.into()))
                .ok()
                .filter(|&next| next <= 1 << 31)
                .ok_or_else(|| Error::new(root.location, "the variables whose addresses are stored exceed 2 GiB"))?;
        }
    }
    roots.flat_end = next;
    Ok(())
}

impl Roots {
    /// Writes the addresses that stand in a root's initial value.
    pub(super) fn relocate(&mut self, id: RootId, address_bits: u32, options: &Options) {
        let space = if options.physical_addressing { BESIDE_DEVICE } else { 0 };
        for relocation in std::mem::take(&mut self[id].bytes.relocations) {
            let (target, start) = self.place(relocation.target);
            let address = space | u64::from((self[target].flat_base + start).wrapping_add_signed(relocation.addend));
            let range = relocation.offset as usize..(relocation.offset + address_bits / 8) as usize;
            let data = &mut self[id].bytes.data;
            data.resize(data.len().max(range.end), 0);
            data[range.clone()].copy_from_slice(&address.to_le_bytes()[..range.len()]);
        }
    }
}

impl Program<'_> {
    /// The roots whose addresses may be in memory while an entry function runs, in the order of their places.
    pub(super) fn escaped_roots(&self, functions: &[Function], entry: FunctionId) -> Vec<RootId> {
        // The module's own data outlasts a launch, and may hold addresses from the start.
        let lasting = (0..).map(RootId).zip(&self.roots.list).filter(|(_, root)| {
            let is_data = matches!(root.origin, Origin::Host(_) | Origin::Static);
            is_data && root.usage.has(Usage::ESCAPES) && matches!(root.bytes.space, Space::Constant | Space::Global)
        });
        let mut escaped: Vec<RootId> = lasting.map(|(id, _)| id).collect();
        let (mut pending, mut seen) = (vec![entry], rustc_hash::FxHashSet::default());
        while let Some(function) = pending.pop() {
            if seen.insert(function) {
                escaped.extend(&self.analysis.facts[function.0 as usize].escapes);
                pending.extend(functions[function.0 as usize].callees());
            }
        }
        escaped.retain(|&root| root > RootId::PHYSICAL);
        escaped.sort_unstable_by_key(|&root| (self.roots[root].flat_base.wrapping_sub(1), root));
        escaped.dedup();
        escaped
    }

    /// What an address from memory can point into.
    pub(super) fn escaped_set(&mut self, space: Space) -> Set {
        let is_device = self.options.physical_addressing && !matches!(space, Space::Private | Space::Local);
        let candidates = self.candidates(space).chain([if is_device { RootId::PHYSICAL } else { RootId::NULL }]);
        let sources: Vec<Source> = candidates.map(Source::Root).collect();
        self.analysis.sets.of(sources)
    }

    fn candidates(&self, space: Space) -> impl Iterator<Item = RootId> {
        self.escaped[self.entry()].iter().copied().filter(move |&root| overlaps(space, self.roots[root].bytes.space))
    }

    /// The bytes that are bound to a storage buffer.
    pub(super) fn buffer_size(&mut self, b: &mut Builder, root: RootId) -> Value {
        let cell = self.fixed_cell(root).unwrap_or(Type::U32);
        let operands = [self.view(b, root, cell), b.literal(0)];
        let cells = b.intrinsic(Intrinsic::core(op::ArrayLength, Effects::Pure), Type::U32, &operands);
        b.binary_with(Op::IMul, cells, stride(cell).into())
    }

    /// The `U32` place of a root.
    fn base(&mut self, b: &mut Builder, root: RootId) -> Value {
        if root <= RootId::PHYSICAL || self.roots[root].flat_base != 0 {
            return b.u32(self.roots[root].flat_base);
        }
        let mut base = b.u32(self.roots.flat_end);
        let buffers = self.candidates(Space::Generic).filter(|&buffer| self.roots[buffer].flat_base == 0);
        for earlier in buffers.take_while(|&buffer| buffer != root).collect::<Vec<_>>() {
            let size = self.buffer_size(b, earlier);
            let padded = b.binary_with(Op::IAdd, size, (2 * PAGE - 1).into());
            let pages = b.binary_with(Op::And, padded, (!(PAGE - 1)).into());
            base = b.binary(Op::IAdd, base, pages);
        }
        base
    }

    /// The place of a root as an integer of an offset's type.
    fn full_base(&mut self, b: &mut Builder, root: RootId, ty: Type) -> Value {
        let base = self.base(b, root);
        let base = b.resize(ty, base, false);
        let is_beside = self.options.physical_addressing && root > RootId::PHYSICAL;
        if is_beside { b.binary_with(Op::Or, base, BESIDE_DEVICE) } else { base }
    }

    fn flat_type(&self) -> Type {
        if self.options.physical_addressing { Type::U64 } else { Type::U32 }
    }

    pub(super) fn encode(&mut self, b: &mut Builder, pointer: Pointer) -> Value {
        let ty = self.flat_type();
        let mut base = b.zero(ty);
        for root in self.analysis.sets.roots(pointer.set) {
            let (own, is_root) = (self.full_base(b, root, ty), b.compare_with(Op::IEq, pointer.tag, root.tag().into()));
            base = b.select(is_root, own, base);
        }
        let offset = pointer.offset.in_units(b, ty, 0);
        let address = b.binary(Op::IAdd, base, offset);
        b.resize(b.size_type(), address, false)
    }

    pub(super) fn decode(&mut self, b: &mut Builder, address: Value, space: Space) -> Pointer {
        let ty = self.flat_type();
        let address = b.resize(ty, address, false);
        let (mut tag, mut base) = (Value::ZERO, b.zero(ty));
        for root in self.candidates(space).collect::<Vec<_>>() {
            let own = self.full_base(b, root, ty);
            let threshold = b.binary_with(Op::ISub, own, (PAGE / 2).into());
            // Signed, so that a device address in the upper half is below the space too.
            let reaches = b.compare(if ty == Type::U64 { Op::SLe } else { Op::ULe }, threshold, address);
            let own_tag = b.u32(root.tag());
            (tag, base) = (b.select(reaches, own_tag, tag), b.select(reaches, own, base));
        }
        let (set, offset) = (self.escaped_set(space), b.binary(Op::ISub, address, base));
        Pointer { set, tag, offset: Offset::of(b, offset, 0), wide: self.is_wide(set) }
    }
}
