//! Declares the variables behind roots, and points at their *cells*: the elements that SPIR-V loads and stores.
//!
//! A buffer is declared once for each cell type that it is accessed as. Any other root has one cell type, chosen
//! from all its accesses.

use smallvec::{SmallVec, smallvec};
use tephrite_ir::{
    Builder, Decoration, Effects, Global, GlobalKind, Intrinsic, Member, Op, ParameterKind, Space, StructType, Type,
    TypeKind, Value,
};
use tephrite_spirv::{decoration, op, storage_class};

use super::offset::Offset;
use super::program::Program;
use super::roots::View;
use super::usage::{Element, granule, stride};
use super::{HostData, Origin, RootId, Usage};
use crate::Feature;

/// A constant composite has at most 65,532 members, so a longer table has rows.
const MAX_FLAT_TABLE: u32 = 65_532;
const TABLE_ROW: u32 = 1 << 12;

/// What a typed pointer is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Cell,
    Lane,
    /// The lane that holds the offset, and may start before it.
    Around,
}

fn array_type(b: &mut Builder, element: Type, length: Value) -> Type {
    b.intern_type(TypeKind::Array { element, length: Some(length), stride: 0 })
}

impl Program<'_> {
    /// A root's storage class. Every by-value argument counts as a push constant, wherever its block is.
    pub(super) fn class(&self, root: RootId) -> u32 {
        let root = &self.roots[root];
        match root.origin {
            Origin::Null | Origin::Physical => storage_class::PhysicalStorageBuffer,
            Origin::Host(data) if self.interface.is_addressed(data) => storage_class::PhysicalStorageBuffer,
            Origin::Argument(entry, index) if self.interface.is_by_value(entry, index) => storage_class::PushConstant,
            _ if root.is_storage_buffer => storage_class::StorageBuffer,
            _ if root.bytes.space == Space::Local => storage_class::Workgroup,
            Origin::Argument(entry, index) => match self.interface.parameter(entry, index).kind {
                ParameterKind::Buffer { .. } => storage_class::Uniform,
                ParameterKind::Stage { output: true, .. } => storage_class::Output,
                ParameterKind::Stage { .. } => storage_class::Input,
                _ => storage_class::UniformConstant,
            },
            Origin::Sampler(_) => storage_class::UniformConstant,
            Origin::Frame => storage_class::Function,
            _ => storage_class::Private,
        }
    }

    /// Whether the target can keep a scalar type in a storage class.
    fn can_store(&self, scalar: Type, class: u32) -> bool {
        let has = |feature| self.options.target.has(feature);
        let in_buffer = matches!(class, storage_class::StorageBuffer | storage_class::PhysicalStorageBuffer);
        match scalar {
            Type::U64 => has(Feature::Int64),
            _ if scalar.bits() >= 32 => true,
            _ if class == storage_class::Uniform => false,
            Type::U8 => has(Feature::Int8) && (!in_buffer || has(Feature::Storage8)),
            Type::U16 => has(Feature::Int16) && (!in_buffer || has(Feature::Storage16)),
            _ => has(Feature::Float16) && (!in_buffer || has(Feature::Storage16)),
        }
    }

    /// The cell that serves an access best. Narrow vectors go as words.
    fn best_cell(&self, ty: Type, align: u32, class: u32) -> Type {
        let (lane, own) = (ty.bits() / 8, if ty.is_signed() { Type::unsigned(ty.bits()) } else { ty.scalar() });
        let piece = granule(lane * ty.lanes(), align);
        let scalar = if self.can_store(own, class) && (piece == lane || (piece > lane && lane >= 4)) {
            own
        } else {
            Some(Type::unsigned(8 * piece.min(4))).filter(|&narrow| self.can_store(narrow, class)).unwrap_or(Type::U32)
        };
        scalar.with_lanes((piece / stride(scalar)).clamp(1, 4))
    }

    /// The one cell of a root that cannot have several.
    fn only_cell(&self, usage: Usage, class: u32) -> Type {
        let narrowest_copy = 1 << u32::from(usage.copy_pieces).trailing_zeros().min(8);
        let shared = matches!(class, storage_class::Workgroup | storage_class::StorageBuffer);
        match usage.element {
            _ if shared && usage.has(Usage::WIDE_ATOMIC) => Type::U64,
            _ if shared && usage.has(Usage::ATOMIC) => Type::U32,
            Element::Only(ty) if stride(self.best_cell(ty, stride(ty), class).scalar()) <= narrowest_copy => {
                self.best_cell(ty, stride(ty), class)
            }
            // A narrow cell spares a narrow store its atomics.
            _ if shared && usage.store_pieces & 3 != 0 => {
                self.best_cell(if usage.store_pieces & 1 != 0 { Type::U8 } else { Type::U16 }, 2, class)
            }
            _ => Type::U32,
        }
    }

    /// The cell type through which to access `ty`, whose address the source claims to be aligned.
    pub(super) fn cell_type(&self, root: RootId, ty: Type, offset: Offset, claimed: u32) -> Type {
        let (class, align) = (self.class(root), offset.alignment(claimed));
        match class {
            storage_class::Uniform if !self.options.target.has(Feature::UniformStandardLayout) => {
                let keeps_floats = ty.scalar() == Type::F32 && self.options.target.has(Feature::AliasedViews);
                if keeps_floats { Type::F32 } else { Type::U32 }.with_lanes(4)
            }
            _ if let Some(only) = self.fixed_cell(root) => only,
            _ if ty.lanes() == 3
                && claimed.min(align) >= stride(ty)
                && self.best_cell(ty, align, class) == ty.scalar()
                && ty.bits() >= 32 =>
            {
                ty
            }
            _ => self.best_cell(ty, align, class),
        }
    }

    /// The cell of a root that has only one.
    pub(super) fn fixed_cell(&self, id: RootId) -> Option<Type> {
        let (root, class) = (&self.roots[id], self.class(id));
        match (class, root.origin) {
            (storage_class::PhysicalStorageBuffer, _) => None,
            (storage_class::StorageBuffer | storage_class::Uniform, _)
                if self.options.target.has(Feature::AliasedViews) =>
            {
                None
            }
            (
                storage_class::PushConstant | storage_class::Input | storage_class::Output,
                Origin::Argument(entry, index),
            ) => Some(self.interface.cell(entry, index)),
            _ => Some(root.views.first().map_or_else(|| self.only_cell(root.usage, class), |view| view.ty)),
        }
    }

    /// A typed pointer to the cell or lane at an offset.
    pub(super) fn cell_pointer(
        &mut self,
        b: &mut Builder,
        root: RootId,
        cell: Type,
        offset: Offset,
        reach: Reach,
    ) -> Value {
        let (class, pointee) = (self.class(root), if reach == Reach::Cell { cell } else { cell.scalar() });
        if class == storage_class::PhysicalStorageBuffer {
            return self.physical_pointer(b, root, pointee, offset, reach);
        }
        if let (storage_class::PushConstant, Origin::Argument(entry, index)) = (class, self.roots[root].origin) {
            let offset = offset.as_constant().expect("by-value arguments are only copied");
            return self.interface.value_pointer(b, entry, index, offset as u32);
        }
        let variable = self.view(b, root, cell);
        let mut path: SmallVec<[Value; 5]> = smallvec![variable];
        let TypeKind::Pointer { pointee: mut ty, .. } = b.kind(b.type_of(variable)) else {
            unreachable!("a view is a pointer")
        };
        if let TypeKind::Struct(_) = b.kind(ty) {
            path.push(Value::ZERO);
            ty = b.member_type(ty, 0).expect("a block has a member");
        }
        let first_index = path.len();
        let mut index = offset.index(b, stride(cell));
        let mut inner_lengths = SmallVec::<[Option<u32>; 2]>::new();
        while let TypeKind::Array { element, .. } = b.kind(ty) {
            inner_lengths.push(b.member_count(ty));
            ty = element;
        }
        for length in inner_lengths.iter().skip(1).rev().flatten() {
            path.insert(first_index, b.binary_with(Op::URem, index, (*length).into()));
            index = b.binary_with(Op::UDiv, index, (*length).into());
        }
        if !inner_lengths.is_empty() {
            path.insert(first_index, index);
        }
        if pointee != cell {
            let bytes = offset.remainder(b, stride(cell));
            path.push(b.binary_with(Op::LShr, bytes, stride(pointee).ilog2().into()));
        }
        let pointer = b.pointer_type(class, pointee);
        if path.len() == 1 { variable } else { b.emit(Op::Access, pointer, &path) }
    }

    fn physical_pointer(
        &mut self,
        b: &mut Builder,
        root: RootId,
        pointee: Type,
        offset: Offset,
        reach: Reach,
    ) -> Value {
        let mut address = offset.in_units(b, Type::U64, 0);
        if let Origin::Host(data) = self.roots[root].origin {
            let base = self.interface.host_address(b, self.entry(), data);
            address = b.binary(Op::IAdd, base, address);
        }
        if reach == Reach::Around {
            address = b.binary_with(Op::And, address, !u64::from(stride(pointee.scalar()) - 1));
        }
        let pointer = b.pointer_type(storage_class::PhysicalStorageBuffer, pointee);
        b.intrinsic(Intrinsic::core(op::ConvertUToPtr, Effects::Pure), pointer, &[address])
    }

    /// The variable through which a root is accessed as a cell, image or sampler type.
    pub(super) fn view(&mut self, b: &mut Builder, id: RootId, cell: Type) -> Value {
        if let Some(view) = self.roots[id].views.iter().find(|view| view.ty == cell) {
            return view.pointer;
        }
        let (class, origin) = (self.class(id), self.roots[id].origin);
        let pointer = match (class, origin) {
            (storage_class::Input | storage_class::Output, Origin::Argument(entry, index)) => {
                self.interface.stage_variable(b, entry, index)
            }
            (storage_class::Function, _) => {
                let ty = self.variable_type(b, id, cell);
                let pointer = b.pointer_type(class, ty);
                b.emit(Op::Variable, pointer, &[])
            }
            _ => {
                let ty = self.variable_type(b, id, cell);
                let is_table = class == storage_class::Private && self.roots[id].bytes.space == Space::Constant;
                let initializer = is_table.then(|| self.table(b, id, ty, cell));
                let (root, decorations) = (&self.roots[id], Vec::new());
                let kind = GlobalKind::Typed { class, ty, initializer, decorations };
                let global = b.add_global(Global { name: root.name.clone(), location: root.location, kind });
                b.global_pointer(global)
            }
        };
        self.roots[id].views.push(View { ty: cell, pointer });
        pointer
    }

    fn variable_type(&mut self, b: &mut Builder, id: RootId, cell: Type) -> Type {
        let (class, root) = (self.class(id), &self.roots[id]);
        match (class, root.origin) {
            (storage_class::UniformConstant, _) => cell,
            (storage_class::StorageBuffer | storage_class::Uniform, _) => {
                let length = (class == storage_class::Uniform).then(|| b.u32(root.bytes.size / stride(cell)));
                let array = b.intern_type(TypeKind::Array { element: cell, length, stride: stride(cell) });
                *self.blocks.entry(array).or_insert_with(|| {
                    let decorations = vec![Decoration::new(decoration::Offset, &[0])];
                    let members = vec![Member { name: String::new(), ty: array, decorations }];
                    let decorations = vec![Decoration::new(decoration::Block, &[])];
                    b.struct_type(StructType { name: String::new(), members, decorations })
                })
            }
            (_, Origin::Argument(entry, index)) => {
                let length = self.interface.workgroup_length(b, entry, index, stride(cell));
                array_type(b, cell, length)
            }
            _ => {
                let cells = root.bytes.size.div_ceil(stride(cell)).max(1);
                let has_rows = root.bytes.space == Space::Constant && cells > MAX_FLAT_TABLE;
                let lengths: &[u32] = if has_rows { &[TABLE_ROW, cells.div_ceil(TABLE_ROW)] } else { &[cells] };
                lengths.iter().fold(cell, |element, &length| {
                    let length = b.u32(length);
                    array_type(b, element, length)
                })
            }
        }
    }

    /// The initial value of a constant table, as an array type of `cell`s.
    fn table(&mut self, b: &mut Builder, id: RootId, ty: Type, cell: Type) -> Value {
        fn build(b: &mut Builder, ty: Type, lane_size: usize, data: &mut &[u8]) -> Value {
            if data.is_empty() {
                return b.zero(ty);
            }
            let (Some(count), Some(member)) = (b.member_count(ty), b.member_type(ty, 0)) else {
                let bytes = data.split_off(..lane_size.min(data.len())).unwrap_or_default();
                return b.number(ty, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
            };
            let members: Vec<Value> = (0..count).map(|_| build(b, member, lane_size, data)).collect();
            b.composite(ty, &members)
        }
        self.roots.relocate(id, b.address_bits, self.options);
        build(b, ty, stride(cell.scalar()) as usize, &mut &self.roots[id].bytes.data[..])
    }

    /// Declares each argument that no code has touched, so that the interface does not depend on the code.
    pub(super) fn declare_unused(&mut self, b: &mut Builder) {
        for id in (0..self.roots.list.len() as u32).map(RootId) {
            match self.roots[id].origin {
                Origin::Argument(entry, index) if self.roots[id].views.is_empty() => {
                    let cell = match self.interface.parameter(entry, index).kind {
                        _ if self.interface.is_by_value(entry, index) => continue,
                        ParameterKind::Image { .. } => continue,
                        ParameterKind::Sampler => Type::SAMPLER,
                        _ => self.cell_type(id, Type::U32, Offset::constant(4), 4),
                    };
                    self.view(b, id, cell);
                }
                Origin::Host(HostData::Constants | HostData::Variables) => {
                    self.roots.relocate(id, b.address_bits, self.options)
                }
                _ => {}
            }
        }
    }
}
