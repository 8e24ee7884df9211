//! L-values: where a value lives, and how it is read and written there.

use smallvec::SmallVec;
use tephrite_ir::{self as ir, Flags, Global, GlobalKind, Op, Value};
use tephrite_spirv::{capability, memory_access, op, scope, storage_class};

use super::types::Variety;
use super::{Lowering, Values};
use crate::layout::Layout;
use crate::qualifiers::{self, Key, flag};
use crate::tree::{ExprId, ExprKind, Swizzle};
use crate::types::{Dimension, ImageClass, Scalar, Size, Type};

#[derive(Clone, Copy)]
pub(super) enum Root {
    /// Not an l-value at all.
    Value(Value),
    /// Every index into it is constant.
    Variable(ir::Variable),
    Pointer(Value),
}

/// What is selected of the vector at the end of a path.
#[derive(Clone, Copy)]
enum Lanes {
    All,
    Swizzle(Swizzle),
    Dynamic(Value),
}

/// The indices that lead from a root to a part of it.
#[derive(Default)]
struct Path(SmallVec<[Value; 4]>);

impl Clone for Path {
    /// Places are cloned at every use of a variable, and `SmallVec` would go value by value.
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

#[derive(Clone)]
pub(super) struct Place {
    pub root: Root,
    /// What an untyped pointer at the root is taken to point to.
    pub view: Option<ir::Type>,
    path: Path,
    lanes: Lanes,
    /// The type at the end of the path, and how the memory holds it.
    pub ty: Type,
    pub stored: ir::Type,
    pub layout: Option<Layout>,
    pub class: u32,
    /// The memory qualifiers met on the way.
    pub qualifiers: qualifiers::Flags,
    /// Nothing writes it while the shader runs.
    pub invariant: bool,
    pub nonuniform: bool,
    /// What divides a physical address.
    align: u32,
}

impl Place {
    pub fn new(root: Root, ty: Type, stored: ir::Type, class: u32) -> Self {
        let (path, lanes) = (Path::default(), Lanes::All);
        Self {
            root,
            view: None,
            path,
            lanes,
            ty,
            stored,
            layout: None,
            class,
            qualifiers: 0,
            invariant: false,
            nonuniform: false,
            align: 0,
        }
    }

    pub fn nonuniform(self) -> Self {
        Self { nonuniform: true, ..self }
    }

    pub fn is_whole(&self) -> bool {
        self.path.0.is_empty() && matches!(self.lanes, Lanes::All)
    }

    pub fn is_swizzled(&self) -> bool {
        matches!(self.lanes, Lanes::Swizzle(swizzle) if swizzle.len > 1)
    }

    fn is_private(&self) -> bool {
        matches!(self.class, storage_class::Function | storage_class::Private)
    }

    fn variety(&self) -> Variety {
        self.layout.filter(|_| !self.ty.is_opaque()).map_or(Variety::Plain, Variety::Stored)
    }

    fn realign(&mut self, offset: u64) {
        self.align = self.align.min(1 << offset.trailing_zeros().min(31));
    }
}

impl Lowering<'_> {
    pub(super) fn temporary(&mut self, value: Value, ty: Type) -> Place {
        Place::new(Root::Value(value), ty, self.b.type_of(value), storage_class::Function)
    }

    /// A new variable of the function, in memory or not.
    pub(super) fn local(&mut self, ty: Type, in_memory: bool) -> Place {
        let stored = self.ty(ty);
        let root =
            if in_memory { Root::Pointer(self.allocate(stored)) } else { Root::Variable(self.b.declare(stored)) };
        Place::new(root, ty, stored, storage_class::Function)
    }

    fn allocate(&mut self, stored: ir::Type) -> Value {
        let pointer = self.b.pointer_type(storage_class::Function, stored);
        self.b.emit(Op::Variable, pointer, &[])
    }

    /// Evaluates the indices of an l-value. Any other expression gives a place that only holds its value.
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let expression = &self.shader[id];
        match expression.kind {
            ExprKind::Variable(variable) => self.variable(variable),
            ExprKind::Member(base, index) => {
                let mut place = self.place(base);
                self.step_to_member(&mut place, index);
                place
            }
            ExprKind::Index(base, index) => {
                let mut place = self.place(base);
                let value = self.value(index);
                self.step_to_element(&mut place, value, self.shader[index].nonuniform);
                place
            }
            ExprKind::Swizzle(base, swizzle) => {
                let mut place = self.place(base);
                place.lanes = match place.lanes {
                    Lanes::All => Lanes::Swizzle(swizzle),
                    Lanes::Swizzle(inner) => Lanes::Swizzle(inner.then(swizzle)),
                    Lanes::Dynamic(_) if swizzle.len == 1 => place.lanes,
                    Lanes::Dynamic(_) => {
                        let scalar = self.load(&place);
                        place = self.temporary(scalar, self.shader[base].ty);
                        Lanes::Swizzle(swizzle)
                    }
                };
                place
            }
            ExprKind::Dereference(base) if let Some(block) = self.shader.types.buffer(self.shader[base].ty) => {
                let descriptor = self.place(base);
                self.open_buffer(&descriptor, expression.ty, block)
            }
            ExprKind::Dereference(reference) => {
                let (pointer, stored) = (self.value(reference), self.ty(expression.ty));
                let mut place =
                    Place::new(Root::Pointer(pointer), expression.ty, stored, storage_class::PhysicalStorageBuffer);
                let block = self.shader.dereferenced(id);
                place.align = block.and_then(|block| block.get(Key::ReferenceAlign)).unwrap_or(16);
                place.qualifiers = block.map_or(0, |block| block.flags);
                place
            }
            ExprKind::Nonuniform(operand)
                if self.shader.types.contents(expression.ty).opaque
                    || self.shader.types.block(expression.ty).is_some() =>
            {
                self.place(operand).nonuniform()
            }
            _ => {
                let value = self.value(id);
                self.temporary(value, expression.ty)
            }
        }
    }

    /// Goes to a part whose index is known, or that lies in memory.
    fn step(&mut self, place: &mut Place, index: Value, ty: Type) {
        let constant = self.b.scalar_bits(index).unwrap_or(0) as u32;
        place.stored = self.b.member_type(place.stored, constant).unwrap_or(place.stored);
        place.ty = ty;
        match place.root {
            Root::Value(value) => place.root = Root::Value(self.extract(value, constant)),
            _ => place.path.0.push(index),
        }
    }

    pub(super) fn step_to_member(&mut self, place: &mut Place, index: u32) {
        let types = &self.shader.types;
        let Some(id) = types.structure(place.ty) else { return };
        let member = &types[id].members[index as usize];
        let layout = types[id].block.as_ref().map_or(place.layout, |block| Layout::of(block.flags));
        if let Some(layout) = layout.filter(|_| place.class == storage_class::PhysicalStorageBuffer) {
            let measure = || self.measurer.members(types, id, layout).map(|member| member.0).collect();
            place.realign(self.offsets.entry((id, layout)).or_insert_with(measure)[index as usize]);
        }
        place.layout = layout.map(|layout| layout.of_member(member));
        place.qualifiers |= member.qualifiers.flags;
        if let Some(row) = member.qualifiers.get(Key::BuiltIn) {
            self.need_builtin(row);
        }
        let index = self.b.u32(index);
        self.step(place, index, member.ty);
    }

    pub(super) fn step_to_element(&mut self, place: &mut Place, mut index: Value, nonuniform: bool) {
        let Some((element, size)) = self.shader.types.indexed(place.ty) else { return };
        let is_vector = place.ty.numeric().is_some_and(|numeric| numeric.columns == 1);
        let count =
            if let Lanes::Swizzle(swizzle) = place.lanes { Some(swizzle.len.into()) } else { size.default_value() };
        let constant = self
            .b
            .scalar_bits(index)
            .filter(|&at| count.is_none_or(|count| at < count.into()) || matches!(size, Size::Special(..)));
        if let Some(at) = constant.and_then(|at| u32::try_from(at).ok()) {
            index = self.b.u32(at);
        }
        if is_vector || !matches!(place.lanes, Lanes::All) {
            let single = |lane: u8| Lanes::Swizzle(Swizzle { lanes: [lane, 0, 0, 0], len: 1 });
            place.lanes = match (place.lanes, constant) {
                (Lanes::Swizzle(swizzle), Some(at)) => single(swizzle.lanes[at as usize]),
                (Lanes::Swizzle(_), None) if !is_vector && place.ty.as_scalar().is_some() => single(0),
                (Lanes::Swizzle(swizzle), None) => {
                    let lanes: Values = swizzle.lanes().iter().map(|&lane| self.b.u32(lane.into())).collect();
                    let lanes = self.b.vector(&lanes);
                    Lanes::Dynamic(self.b.emit(Op::ExtractDynamic, ir::Type::U32, &[lanes, index]))
                }
                (_, Some(at)) => single(at as u8),
                (_, None) => Lanes::Dynamic(index),
            };
            return;
        }
        if let (Root::Value(value), None) = (place.root, constant) {
            self.spill(place, value);
        }
        if let Some(layout) = place.layout.filter(|_| place.class == storage_class::PhysicalStorageBuffer) {
            let stride = self.measurer.extent(&self.shader.types, place.ty, layout).stride;
            let by_rows = place.ty.is_matrix() && layout.row_major;
            place.realign(if by_rows { 1 } else { stride.wrapping_mul(constant.unwrap_or(1)) });
        }
        if place.path.0.is_empty() && constant.is_none() {
            self.need_descriptor_indexing(place, element, nonuniform);
        }
        self.step(place, index, element);
        if let Some(block) = place.view.and_then(|_| self.shader.types.block(element)) {
            *place = self.open_buffer(place, element, block);
        }
    }

    /// Puts a value in memory, to be indexed at run time.
    fn spill(&mut self, place: &mut Place, value: Value) {
        if !value.is_constant() || self.b.is_undefined(value) {
            let pointer = self.allocate(place.stored);
            self.b.store(pointer, value, 1);
            place.root = Root::Pointer(pointer);
            return;
        }
        let pointer = *self.tables.entry(value).or_insert_with(|| {
            let kind = GlobalKind::Typed {
                class: storage_class::Private,
                ty: place.stored,
                initializer: Some(value),
                decorations: Vec::new(),
            };
            let global = Global { name: String::new(), location: self.b.location, kind };
            let id = self.b.add_global(global);
            self.b.global_pointer(id)
        });
        (place.root, place.class, place.invariant) = (Root::Pointer(pointer), storage_class::Private, true);
    }

    fn need_descriptor_indexing(&mut self, place: &mut Place, element: Type, nonuniform: bool) {
        use capability::*;
        let block = self.shader.types.block(element).and_then(|id| self.shader.types[id].block.as_ref());
        let (dynamic, diverging) =
            match (element.image().map(|image| (image.class, image.dimension)), block.map(|block| block.storage)) {
                (Some((ImageClass::Subpass, _)), _) => {
                    (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing)
                }
                (Some((ImageClass::Storage, Dimension::Buffer)), _) => {
                    (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
                }
                (Some((_, Dimension::Buffer)), _) => {
                    (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
                }
                (Some((ImageClass::Storage, _)), _) => (Shader, StorageImageArrayNonUniformIndexing),
                (_, Some(qualifiers::Storage::Uniform)) => (Shader, UniformBufferArrayNonUniformIndexing),
                (_, Some(qualifiers::Storage::Buffer)) => (Shader, StorageBufferArrayNonUniformIndexing),
                _ if element.tensor().is_some() => {
                    (StorageTensorArrayDynamicIndexingARM, StorageTensorArrayNonUniformIndexingARM)
                }
                _ if element == Type::ACCELERATION_STRUCTURE => (Shader, Shader),
                _ if element.is_descriptor() => (Shader, SampledImageArrayNonUniformIndexing),
                _ => return,
            };
        if nonuniform || self.shader.dialect.has("EXT_nonuniform_qualifier") {
            self.need(if nonuniform { diverging } else { dynamic });
        }
        place.nonuniform |= nonuniform;
    }

    fn access_flags(place: &Place) -> Flags {
        if place.nonuniform { Flags::NON_UNIFORM } else { Flags::NONE }
    }

    /// The place with a single selected lane as one more step of its path.
    fn lane_place(&mut self, place: &Place) -> Place {
        let mut place = place.clone();
        let index = match std::mem::replace(&mut place.lanes, Lanes::All) {
            Lanes::Swizzle(swizzle) if place.ty.as_scalar().is_none() => self.b.u32(swizzle.lanes[0].into()),
            Lanes::Dynamic(index) => index,
            _ => return place,
        };
        let component = self.shader.types.part(place.ty, 0);
        place.realign(
            self.b.scalar_bits(index).unwrap_or(1) * u64::from(component.as_scalar().map_or(1, Scalar::bytes)),
        );
        self.step(&mut place, index, component);
        place
    }

    /// The pointer to the end of a place's path.
    fn path_pointer(&mut self, place: &Place) -> Value {
        match place.root {
            Root::Pointer(root) if place.path.0.is_empty() => root,
            Root::Pointer(root) if let Some(view) = place.view => self.untyped_access(view, root, &place.path.0),
            Root::Pointer(root) => {
                let operands: Values = [root].into_iter().chain(place.path.0.iter().copied()).collect();
                let ty = self.b.pointer_type(place.class, place.stored);
                self.b.emit_with(Op::Access, ty, 0, Self::access_flags(place), &operands)
            }
            _ => {
                self.fail("this must be a variable in memory");
                self.allocate(place.stored)
            }
        }
    }

    /// A pointer to a place in memory. Of a swizzle it gives the first lane.
    pub(super) fn pointer(&mut self, place: &Place) -> Value {
        let place = self.lane_place(place);
        self.path_pointer(&place)
    }

    /// The scope at which the memory model must make accesses to a place coherent, if any.
    pub(super) fn coherence_scope(&mut self, place: &Place) -> Option<Value> {
        let scope = match place.qualifiers & (flag::ANY_COHERENT | flag::VOLATILE) {
            _ if !self.module.vulkan_memory_model || place.is_private() => return None,
            0 if place.class == storage_class::Workgroup => scope::Workgroup,
            0 => return None,
            flag::DEVICE_COHERENT => scope::Device,
            flag::WORKGROUP_COHERENT => scope::Workgroup,
            flag::SUBGROUP_COHERENT => scope::Subgroup,
            flag::SHADER_CALL_COHERENT => scope::ShaderCallKHR,
            _ => scope::QueueFamily,
        };
        Some(self.scope(scope))
    }

    /// SPIR-V's memory operands for an access, which are none at all if the mask is empty.
    pub(super) fn memory_operands(&mut self, place: &Place, writes: bool) -> Values {
        let (mut mask, mut operands) = (0, Values::new());
        if place.class == storage_class::PhysicalStorageBuffer {
            let contents = self.shader.types.contents(place.ty);
            let widths =
                Scalar::ALL.into_iter().filter(|scalar| contents.scalars & scalar.bit() != 0).map(Scalar::bytes);
            let widest = widths.chain(contents.references.then_some(8)).max().unwrap_or(1);
            mask |= memory_access::Aligned;
            operands.push(self.b.literal(place.align.max(widest)));
        }
        let is_shared = matches!(
            place.class,
            storage_class::Uniform
                | storage_class::StorageBuffer
                | storage_class::PhysicalStorageBuffer
                | storage_class::Workgroup
        );
        if is_shared && let Some(scope) = self.coherence_scope(place) {
            mask |= memory_access::NonPrivatePointer
                | if writes { memory_access::MakePointerAvailable } else { memory_access::MakePointerVisible };
            operands.push(scope);
        }
        let by_qualifier = [
            (flag::NONPRIVATE, memory_access::NonPrivatePointer),
            (flag::VOLATILE, memory_access::Volatile),
            (flag::NONTEMPORAL, memory_access::Nontemporal),
        ];
        for (qualifier, bit) in by_qualifier {
            mask |= if is_shared && place.qualifiers & qualifier != 0 { bit } else { 0 };
        }
        if mask != 0 {
            operands.insert(0, self.b.literal(mask));
        }
        operands
    }

    /// Loads what is at the end of the path, or with `value` stores it.
    fn transfer(&mut self, place: &Place, value: Option<Value>) -> Value {
        let mut operands = Values::new();
        operands.push(self.path_pointer(place));
        operands.extend_from_slice(value.as_slice());
        if place.class != storage_class::Function {
            operands.extend_from_slice(&self.memory_operands(place, value.is_some()));
        }
        let flags = match place.qualifiers & flag::VOLATILE {
            1.. if !place.is_private() && place.class != storage_class::UniformConstant => Flags::VOLATILE,
            _ if place.invariant && value.is_none() => Flags::INVARIANT,
            _ => Flags::NONE,
        };
        match value {
            Some(_) => self.b.emit_with(Op::Store, ir::Type::VOID, 0, flags, &operands),
            None => self.b.emit_with(Op::Load, place.stored, 0, flags | Self::access_flags(place), &operands),
        }
    }

    /// What is at the end of the path, before any lanes are selected.
    fn load_path(&mut self, place: &Place) -> Value {
        let stored =
            match place.root {
                Root::Value(value) => value,
                Root::Variable(variable) => {
                    let whole = self.b.get(variable);
                    return place.path.0.iter().fold(whole, |value, &index| {
                        self.extract(value, self.b.scalar_bits(index).unwrap_or(0) as u32)
                    });
                }
                Root::Pointer(_) if self.is_copied_by_parts(place) => return self.load_parts(place),
                Root::Pointer(_) if place.view.is_some() => {
                    let pointer = self.path_pointer(place);
                    self.instruction(op::Load, ir::Effects::Pure, place.stored, &[pointer])
                }
                Root::Pointer(_) => self.transfer(place, None),
            };
        self.change_variety(stored, place.ty, place.variety(), Variety::Plain)
    }

    pub(super) fn load(&mut self, place: &Place) -> Value {
        // One load of a vector serves all its lanes, where nothing can change between them.
        let loads_whole = place.is_private() || (place.invariant && place.stored.bits() >= 32);
        match place.lanes {
            Lanes::All => self.load_path(place),
            Lanes::Swizzle(swizzle) if swizzle.len > 1 || loads_whole || !matches!(place.root, Root::Pointer(_)) => {
                let vector = self.load_path(place);
                self.swizzle(vector, place.ty, swizzle)
            }
            Lanes::Dynamic(index) if !matches!(place.root, Root::Pointer(_)) => {
                let (vector, ty) = (self.load_path(place), self.ty(self.shader.types.part(place.ty, 0)));
                self.pure(op::VectorExtractDynamic, ty, &[vector, index])
            }
            _ => {
                let lane = self.lane_place(place);
                self.load_path(&lane)
            }
        }
    }

    pub(super) fn swizzle(&mut self, vector: Value, ty: Type, swizzle: Swizzle) -> Value {
        let lanes: Values = swizzle.lanes().iter().map(|&lane| self.extract(vector, lane.into())).collect();
        let result = self.ty(Type::vector(self.shader.types.scalar_of(ty).unwrap_or(Scalar::F32), swizzle.len.into()));
        self.compose(result, &lanes)
    }

    /// The swizzle that is still to be applied to what [`Self::path_pointer`] points to.
    pub(super) fn take_swizzle(place: &mut Place) -> Option<Swizzle> {
        let Lanes::Swizzle(swizzle) = place.lanes else { return None };
        place.lanes = Lanes::All;
        Some(swizzle)
    }

    fn replace_part(&mut self, whole: Value, path: &[Value], part: Value) -> Value {
        let Some((&first, rest)) = path.split_first() else { return part };
        let index = self.b.scalar_bits(first).unwrap_or(0) as u32;
        let inner = if rest.is_empty() { part } else { self.extract(whole, index) };
        let inner = self.replace_part(inner, rest, part);
        self.insert(whole, index, inner)
    }

    pub(super) fn store(&mut self, place: &Place, value: Value) {
        let whole = match (place.lanes, place.root) {
            (Lanes::All, _) => value,
            _ if place.ty.as_scalar().is_some() => value,
            // Other invocations may own the other lanes.
            (Lanes::Swizzle(swizzle), Root::Pointer(_))
                if swizzle.len > 1 && !place.is_private() && u32::from(swizzle.len) != place.stored.lanes() =>
            {
                for (index, &lane) in (0..).zip(swizzle.lanes()) {
                    let single =
                        Place { lanes: Lanes::Swizzle(Swizzle { lanes: [lane, 0, 0, 0], len: 1 }), ..place.clone() };
                    let component = self.extract(value, index);
                    self.store(&single, component);
                }
                return;
            }
            (_, Root::Pointer(_)) if !place.is_swizzled() => {
                let lane = self.lane_place(place);
                return self.store(&lane, value);
            }
            (Lanes::Swizzle(swizzle), _) => {
                let ty = self.ty(place.ty);
                let mut vector = if u32::from(swizzle.len) == ty.lanes() && ty.is_vector() {
                    self.b.undefined(ty)
                } else {
                    self.load_path(place)
                };
                for (index, &lane) in (0..).zip(swizzle.lanes()) {
                    let component = self.extract(value, index);
                    vector = self.insert(vector, lane.into(), component);
                }
                vector
            }
            (Lanes::Dynamic(index), _) => {
                let vector = self.load_path(place);
                self.pure(op::VectorInsertDynamic, place.stored, &[vector, value, index])
            }
        };
        match place.root {
            Root::Variable(variable) => {
                let old = if place.path.0.is_empty() { whole } else { self.b.get(variable) };
                let new = self.replace_part(old, &place.path.0, whole);
                self.b.set(variable, new);
            }
            Root::Pointer(_) if self.is_copied_by_parts(place) => self.store_parts(place, whole),
            Root::Pointer(_) => {
                let stored = self.change_variety(whole, place.ty, Variety::Plain, place.variety());
                self.transfer(place, Some(stored));
            }
            Root::Value(_) => {}
        }
    }

    /// The length of the run-time array at the end of a block.
    pub(super) fn runtime_length(&mut self, block: ExprId, member: u32, ty: Type) -> Value {
        let place = self.place(block);
        self.flags = Flags::NONE;
        let operands = [self.path_pointer(&place), self.b.literal(member)];
        let scalar = ty.as_scalar().unwrap_or(Scalar::I32);
        let unsigned = self.ty(Type::scalar(scalar.integer(false)));
        let length = self.pure(op::ArrayLength, unsigned, &operands);
        self.convert_components(length, ty, scalar.integer(false), scalar)
    }
}
