//! Calls of built-in functions, by the recipes of their table.

use smallvec::SmallVec;
use tephrite_ir::{self as ir, Decoration, Effects, InstructionSet, Intrinsic, Op, StructType, TypeKind, Value};
use tephrite_spirv::grammar::ExtendedSet;
use tephrite_spirv::{capability, debug_printf, decoration, glsl_std_450 as glsl, op, packed_vector_format};

use super::operation::conversion_opcode;
use super::place::Place;
use super::types::Variety;
use super::{Lowering, Values};
use crate::builtins::{Form, Mode, Signature};
use crate::layout::Layout;
use crate::qualifiers::Storage;
use crate::table::Property;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Scalar, Type};

/// A call whose arguments have been evaluated.
pub(super) struct Call<'a> {
    pub signature: &'a Signature,
    pub arguments: &'a [ExprId],
    /// One for each argument: a pointer for memory, and nothing useful for an output.
    pub values: Values,
    /// The arguments that are outputs or memory, in order.
    pub places: SmallVec<[(Place, Type); 2]>,
    pub ty: Type,
    /// The first argument's, which chooses among instructions.
    pub scalar: Scalar,
}

impl<'a> Lowering<'a> {
    pub(super) fn builtin(&mut self, id: ExprId, signature: &'a Signature, arguments: &'a [ExprId]) -> Value {
        if !signature.row.section.is_empty() {
            self.need_row(signature.row);
        }
        match signature.form {
            Form::Texture => return self.texture(id, signature, arguments),
            Form::Filter => return self.filter(id, signature, arguments),
            Form::Tensor => return self.tensor(id, signature, arguments),
            Form::ImageAtomic => return self.image_atomic(id, signature, arguments),
            Form::Cooperative => return self.cooperative(id, signature, arguments),
            _ => {}
        }
        let (ty, first) = (self.shader[id].ty, arguments.first().map(|&first| self.shader[first].ty));
        let scalar = first.and_then(|first| self.shader.types.scalar_of(first)).unwrap_or(Scalar::F32);
        let mut call = Call { signature, arguments, values: Values::new(), places: SmallVec::new(), ty, scalar };
        for (index, &argument) in arguments.iter().enumerate() {
            let (mode, given) = (signature.mode(index), self.shader[argument].ty);
            let value = if matches!(mode, Mode::Out | Mode::Memory) || given.is_stateful() {
                let place = self.place(argument);
                let value = if mode == Mode::Out { self.b.u32(0) } else { self.pointer(&place) };
                call.places.extend((!given.is_stateful()).then_some((place, given)));
                value
            } else {
                self.value(argument)
            };
            let wide = (mode == Mode::Repeated).then(|| self.ty(ty));
            call.values.push(wide.map_or(value, |wide| self.fill(wide, ty, value)));
        }
        self.enter(id);
        self.apply(call)
    }

    fn apply(&mut self, mut call: Call) -> Value {
        let result = self.ty(call.ty);
        match call.signature.form {
            Form::Select => self.pure(op::Select, result, &[call.values[2], call.values[1], call.values[0]]),
            Form::Dot if self.b.type_of(call.values[0]) == result => self.pure(op::FMul, result, &call.values),
            Form::Dot => {
                (call.scalar == Scalar::BF16).then(|| self.need(capability::BFloat16DotProductKHR));
                self.pure(op::Dot, result, &call.values)
            }
            Form::IntegerDot => self.integer_dot(&call),
            Form::Bits if call.scalar.bits() != 32 => self.bits_of_other_width(&call),
            Form::Derivative if !self.has_derivatives() => self.b.zero(result),
            Form::Derivative if call.scalar != Scalar::F32 => {
                let (narrow, wide) = (
                    self.convert_components(call.values[0], call.ty, call.scalar, Scalar::F32),
                    self.reshaped(call.ty, Scalar::F32),
                );
                let derivative = self.by_recipe(&call, wide, &[narrow]);
                self.convert_components(derivative, call.ty, Scalar::F32, call.scalar)
            }
            Form::EachLane => {
                let lanes = self.b.lanes_of(call.values[0]).into_iter().map(|lane| {
                    call.values[0] = lane;
                    let operands = self.recipe_operands(&call);
                    self.by_recipe(&call, result.scalar(), &operands)
                });
                let lanes: Values = lanes.collect();
                self.b.vector(&lanes)
            }
            Form::Ballot => {
                let ballot = self.by_recipe(&call, ir::Type::U32.with_lanes(4), &call.values);
                self.ballot_as_integer(ballot)
            }
            Form::Saturate => self.saturate(&call),
            Form::Repack => {
                let ((place, ty), operands) = (&call.places[0], self.recipe_operands(&call));
                let ty = self.ty(*ty);
                let value = self.by_recipe(&call, ty, &operands);
                self.store(place, value);
                value
            }
            Form::Interpolate => self.interpolate(call),
            Form::Emit => self.emit_vertex(&call),
            Form::EmitTasks => {
                let payload =
                    self.shader.globals.iter().find(|&&id| self.shader[id].qualifiers.storage == Storage::TaskPayload);
                let payload = payload.map(|&id| self.variable(id));
                call.values.extend(payload.map(|place| self.pointer(&place)));
                self.instruction(op::EmitMeshTasksEXT, Effects::Terminates, result, &call.values)
            }
            Form::Barrier | Form::PatchBarrier | Form::SplitBarrier | Form::Fence => self.barrier(&call),
            Form::Atomic => {
                self.atomic(call.signature, call.values[0], &call.places[0].0, &call.values[1..], call.places[0].1)
            }
            Form::Printf => {
                let set = InstructionSet::Named(ExtendedSet::DebugPrintf.import_name());
                self.intrinsic(
                    Intrinsic { set, ..Intrinsic::core(debug_printf::DebugPrintf as u16, Effects::Writes) },
                    result,
                    &call.values,
                )
            }
            Form::Abort => self.abort(&call),
            _ if call.places.is_empty() => {
                let operands = self.recipe_operands(&call);
                self.by_recipe(&call, result, &operands)
            }
            _ => self.with_outputs(&call),
        }
    }

    /// The operands that a recipe lists after its instruction.
    fn recipe_operands(&mut self, call: &Call) -> Values {
        let mut words =
            call.signature.recipe.split(' ').skip(1).filter(|word| !word.starts_with(['%', '+'])).peekable();
        let inputs = (0..call.values.len()).filter(|&index| call.signature.mode(index) != Mode::Out);
        if words.peek().is_none() {
            return inputs.map(|index| call.values[index]).collect();
        }
        let number = |word: &str| word.trim_start_matches(|c: char| !c.is_ascii_digit()).parse::<u32>().unwrap_or(0);
        let is_listed = |index: &usize| {
            words.clone().any(|word| !word.starts_with(['$', '#', '*']) && number(word) as usize == *index)
        };
        let rest: Values = inputs.filter(|index| !is_listed(index)).map(|index| call.values[index]).collect();
        let mut operands = Values::new();
        for word in words {
            let given = || self.shader.value(call.arguments[number(word) as usize]).map_or(0, |value| value[0] as u32);
            match (word.as_bytes()[0], Storage::of_location_operand(word)) {
                (b'*', _) => operands.extend(rest.iter().copied()),
                (b'$', _) => operands.push(self.b.u32(number(word))),
                (b'#', _) => operands.push(self.b.literal(number(word))),
                (b'b', _) => operands.push(self.b.u32(given())),
                (_, Some(storages)) => {
                    let place = self.shader.at_location(storages, given()).map(|id| self.variable(id));
                    operands.extend(place.map(|place| self.pointer(&place)));
                }
                _ => operands.push(call.values[number(word) as usize]),
            }
        }
        operands
    }

    /// The intrinsic that a recipe starts with.
    pub(super) fn recipe_intrinsic(&mut self, signature: &Signature, scalar: Scalar) -> Intrinsic {
        if let Some(&known) = self.intrinsics.get(&(signature.row.id, scalar)) {
            return known;
        }
        let ((set, entry), row) = (signature.instruction(scalar), signature.row);
        if row.is(Property::Interlock) {
            self.need(capability::FragmentShaderPixelInterlockEXT);
        }
        self.need_entry(entry);
        let effects = if row.is(Property::Writes) {
            Effects::Writes
        } else if row.is(Property::Reads) {
            Effects::Reads
        } else {
            Effects::Pure
        };
        let mut intrinsic = Intrinsic::core(entry.value() as u16, effects);
        intrinsic.set = match set {
            None => InstructionSet::Core,
            Some(ExtendedSet::GlslStd450) => InstructionSet::Glsl,
            Some(set) => InstructionSet::Named(set.import_name()),
        };
        self.intrinsics.insert((row.id, scalar), intrinsic);
        intrinsic
    }

    pub(super) fn by_recipe(&mut self, call: &Call, ty: ir::Type, operands: &[Value]) -> Value {
        let mut intrinsic = self.recipe_intrinsic(call.signature, call.scalar);
        if intrinsic.set == InstructionSet::Glsl {
            let known = match intrinsic.opcode.into() {
                glsl::UMin => Some(Op::UMin),
                glsl::UMax => Some(Op::UMax),
                glsl::SMin => Some(Op::SMin),
                glsl::SMax => Some(Op::SMax),
                glsl::Fma => Some(Op::Fma),
                _ => None,
            };
            if let Some(op) = known.filter(|_| ty.is_numeric()) {
                return self.native(op, ty, operands);
            }
            intrinsic.opcode = match intrinsic.opcode.into() {
                glsl::FMin if self.options.nan_clamp => glsl::NMin,
                glsl::FMax if self.options.nan_clamp => glsl::NMax,
                glsl::FClamp if self.options.nan_clamp => glsl::NClamp,
                other => other,
            } as u16;
        }
        self.intrinsic(intrinsic, ty, operands)
    }

    /// A structure of these members, with no name and no layout.
    pub(super) fn tuple(&mut self, members: &[ir::Type]) -> ir::Type {
        *self.tuples.entry(members.into()).or_insert_with(|| {
            let members =
                members.iter().map(|&ty| ir::Member { name: String::new(), ty, decorations: Vec::new() }).collect();
            self.b.struct_type(StructType { members, ..StructType::default() })
        })
    }

    /// An instruction that gives the function's result and its outputs together.
    fn with_outputs(&mut self, call: &Call) -> Value {
        let first = self.shader[call.arguments[0]].ty;
        let is_exponent = call.signature.row.name == "frexp";
        // What the function gives, as a shape and a scalar, before any conversion to the argument's type.
        let mut outputs: SmallVec<[(&Place, Type, Option<Scalar>); 2]> = SmallVec::new();
        for (place, ty) in &call.places {
            let scalar = if is_exponent { Scalar::I32 } else { call.scalar };
            outputs.push((place, *ty, self.shader.types.scalar_of(first).map(|_| scalar)));
        }
        if call.signature.row.is(Property::Reversed) {
            outputs.reverse();
        }
        let mut types: SmallVec<[ir::Type; 2]> =
            (call.ty != Type::VOID).then(|| self.ty(call.ty)).into_iter().collect();
        types.extend(outputs.iter().map(|&(_, ty, scalar)| self.reshaped(ty, scalar.unwrap_or(Scalar::F32))));
        let (ty, operands) =
            (if let [only] = types[..] { only } else { self.tuple(&types) }, self.recipe_operands(call));
        let whole = self.by_recipe(call, ty, &operands);
        for (index, &(place, ty, scalar)) in (u32::from(call.ty != Type::VOID)..).zip(&outputs) {
            let mut value = if types.len() == 1 { whole } else { self.extract(whole, index) };
            if let Some((from, to)) = scalar.zip(self.shader.types.scalar_of(ty)) {
                value = self.convert_components(value, ty, from, to);
            }
            self.store(place, value);
        }
        if types.len() == 1 { whole } else { self.extract(whole, 0) }
    }

    fn integer_dot(&mut self, call: &Call) -> Value {
        let mut operands = call.values.clone();
        let [a, b] = [0, 1].map(|index| self.b.type_of(operands[index]));
        let plain = match (a.is_signed(), b.is_signed()) {
            (true, true) => op::SDot,
            (false, false) => op::UDot,
            (signed_first, _) => {
                operands.swap(0, usize::from(!signed_first));
                op::SUDot
            }
        };
        let opcode = if operands.len() == 3 { plain + (op::SDotAccSat - op::SDot) } else { plain };
        match (a.bits(), a.lanes()) {
            (_, 1) => operands.push(self.b.literal(packed_vector_format::PackedVectorFormat4x8Bit)),
            (8, 4) => self.need(capability::DotProductInput4x8Bit),
            _ => self.need(capability::DotProductInputAll),
        }
        let ty = self.ty(call.ty);
        self.pure(opcode, ty, &operands)
    }

    fn saturate(&mut self, call: &Call) -> Value {
        let ((place, to), from) = (&call.places[0], self.shader[call.arguments[1]].ty);
        let scalars = self.shader.types.scalar_of(from).zip(self.shader.types.scalar_of(*to));
        let opcode = scalars.and_then(|(from, to)| conversion_opcode(from, to)).unwrap_or(op::FConvert);
        self.need_use_change(from, *to);
        let decoration = Some(decoration::SaturatedToLargestFloat8NormalConversionEXT);
        let ty = self.ty(*to);
        let value =
            self.intrinsic(Intrinsic { decoration, ..Intrinsic::core(opcode, Effects::Pure) }, ty, &call.values[1..]);
        self.store(place, value);
        value
    }

    fn interpolate(&mut self, mut call: Call) -> Value {
        let mut place = call.places[0].0.clone();
        let swizzle = Self::take_swizzle(&mut place);
        call.values[0] = self.pointer(&place);
        let TypeKind::Pointer { pointee, .. } = self.b.kind(self.b.type_of(call.values[0])) else {
            return call.values[0];
        };
        match pointee.bits() {
            16 => self.need_extension("SPV_AMD_gpu_shader_half_float"),
            32 => {}
            _ => self.fail("Vulkan does not interpolate inputs of 64 bits"),
        }
        let whole = self.by_recipe(&call, pointee, &call.values);
        swizzle.map_or(whole, |swizzle| self.swizzle(whole, place.ty, swizzle))
    }

    fn emit_vertex(&mut self, call: &Call) -> Value {
        if call.signature.opcode() == op::EmitVertex {
            self.finish_vertex();
        }
        self.by_recipe(call, ir::Type::VOID, &[])
    }

    /// The message is a structure of the format's bytes and the arguments, in the scalar layout.
    fn abort(&mut self, call: &Call) -> Value {
        let mut bytes = match call.arguments.first().map(|&first| self.shader[first].kind) {
            Some(ExprKind::String(text)) => self.shader[text].clone(),
            _ => Vec::new(),
        };
        bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
        let (layout, length) = (Layout::SCALAR, Some(self.b.u32(bytes.len() as u32)));
        let [plain_text, stored_text] =
            [0, 1].map(|stride| self.b.intern_type(TypeKind::Array { element: ir::Type::I8, length, stride }));
        let characters: Vec<Value> = bytes.iter().map(|&byte| self.b.number(ir::Type::I8, byte.into())).collect();
        let mut values: Values = smallvec::smallvec![self.b.composite(plain_text, &characters)];
        let member = |ty, offset: u64| ir::Member {
            name: String::new(),
            ty,
            decorations: vec![Decoration::new(decoration::Offset, &[offset as u32])],
        };
        let (mut members, mut end) = (vec![member(stored_text, 0)], bytes.len() as u64);
        for (&argument, &value) in call.arguments.iter().zip(&call.values).skip(1) {
            let (ty, types) = (self.shader[argument].ty, &self.shader.types);
            let extent = self.measurer.extent(types, ty, layout);
            let mut stored = member(self.variety(ty, Variety::Stored(layout)), end.next_multiple_of(extent.align));
            self.matrix_decorations(ty, layout, &mut stored.decorations);
            end = end.next_multiple_of(extent.align) + extent.size;
            members.push(stored);
            let is_bool = types.scalar_of(ty) == Some(Scalar::Bool);
            values.push(if is_bool { self.convert_components(value, ty, Scalar::Bool, Scalar::U32) } else { value });
        }
        let types: SmallVec<[ir::Type; 8]> = values.iter().map(|&value| self.b.type_of(value)).collect();
        let (plain, stored) = (self.tuple(&types), self.b.struct_type(StructType { members, ..StructType::default() }));
        let operands = [self.b.type_operand(stored), self.compose(plain, &values)];
        self.need(capability::AbortKHR);
        self.instruction(op::AbortKHR, Effects::Terminates, ir::Type::VOID, &operands)
    }
}
