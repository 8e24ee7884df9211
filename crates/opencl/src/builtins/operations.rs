//! Lowers a call of a built-in. Most are one operation; the rest call a function of the library.

use smallvec::SmallVec;
use tephrite_ir::{self as ir, AtomicOp, Builder, Flags, FunctionId, MemoryAccess, Op, Query, Value};

use super::instructions::Instruction;
use super::resolve::{Overload, resolve};
use super::synchronization::{self, Order, Scope};
use super::tables::{Builtin, Implementation, lookup};
use crate::Options;
use crate::representation::{convert, ir_type, is_negative, reinterpret};
use crate::types::{ImageShape, Kind, Space, Type, Types};

/// What stands after `=` in the library. `special(X)` names one of these directly.
pub(super) enum Operation {
    /// `ir(...)`, on the arguments as they are.
    Ir(Op),
    /// `query(...)`
    Query(Query),
    /// `glsl(...)` and `spirv(...)`
    Instruction(Instruction),
    /// `call(...)`: another built-in, on the same arguments.
    Call(Builtin),
    /// Gives the first argument, if there is a result.
    Identity,
    Reinterpret,
    /// C's conversion, lane by lane.
    Convert,
    /// `(a, b, c)`: `c ? b : a`.
    Select,
    /// Joins the sign bits of the lanes.
    Signs(Op),
    /// `(vectors..., mask)`
    Shuffle,
    /// `(offset, pointer)`. An aligned one takes three lanes to have the room of four.
    Load {
        aligned: bool,
    },
    /// `(value, offset, pointer)`
    Store {
        aligned: bool,
    },
    /// `(destination, source, size)`
    Copy,
    /// `(pointer, operands..., [order, [scope]])`, with the order that it has by default.
    Atomic(AtomicOp, Order),
    /// `(flags, [memory scope])`, among the work-items of this scope.
    Barrier(Scope),
    /// `(flags, [order, scope])`, with the order that it has by default.
    Fence(Order),
    /// The address of this many elements of local memory, which all calls for one type share.
    Scratch(u32),
    /// The pointer, if it points into the space of the result, or else null.
    ToSpace,
    /// Whether the program samples an image that Vulkan takes only normalized coordinates for.
    SamplesVolumes,
    Printf,
}

/// Where a call is being lowered.
pub(crate) struct Site<'a> {
    pub builder: &'a mut Builder,
    pub types: &'a mut Types,
    pub options: &'a Options,
    /// All that the program calls.
    pub overloads: &'a [Overload],
    /// The function that is, or will be, compiled from an overload's source.
    pub function_for: &'a mut dyn FnMut(&Overload, &Types) -> FunctionId,
    /// Reports a format of `printf` that does not fit its arguments.
    pub warn_of_format: &'a mut dyn FnMut(String),
}

pub(super) type Values = SmallVec<[Value; 16]>;

impl Site<'_> {
    /// Emits a call whose arguments have the types of the parameters. The value of a `void` call means nothing.
    pub fn emit(&mut self, overload: &Overload, arguments: &[Value]) -> Result<Value, String> {
        match overload.instance.implementation() {
            Implementation::Operation(operation) => self.operation(operation, overload, arguments),
            Implementation::Lanewise => self.lanewise(overload, arguments),
            Implementation::Text => {
                let function = (self.function_for)(overload, self.types);
                Ok(self.builder.call(function, ir_type(overload.result), arguments))
            }
        }
    }

    fn lanewise(&mut self, overload: &Overload, arguments: &[Value]) -> Result<Value, String> {
        let element = |ty: Type| ty.numeric().map_or(ty, |(scalar, _)| Type::scalar(scalar).within(ty));
        let (mut scalars, mut lanes) = (overload.params.clone(), overload.result.lanes());
        for ty in &mut scalars {
            lanes = lanes.max(ty.lanes());
            *ty = self.types.pointee(*ty).map_or(element(*ty), |pointee| self.types.pointer(element(pointee)));
        }
        let scalar = resolve(self.types, self.options, overload.instance.builtin, &scalars, true)?;
        let mut results = Values::new();
        for lane in 0..lanes {
            let lane_of = |(&argument, &ty): (&Value, &Type)| match self.types.pointee(ty) {
                Some(pointee) => self.builder.offset_bytes(argument, self.types.size(pointee) as i64 * i64::from(lane)),
                None => self.builder.extract(argument, lane),
            };
            let arguments: Values = arguments.iter().zip(&scalars).map(lane_of).collect();
            results.push(self.emit(&scalar, &arguments)?);
        }
        Ok(if overload.result.is_void() { results[0] } else { self.builder.vector(&results) })
    }

    /// Spreads each scalar of the result's element type over its lanes.
    fn spread(&mut self, overload: &Overload, arguments: &[Value]) -> (SmallVec<[Type; 4]>, Values) {
        let result = overload.result;
        let element = result.numeric().map(|(scalar, _)| scalar).filter(|_| result.is_vector());
        let spread = |(&ty, &argument): (&Type, &Value)| match element.is_some() && ty.as_scalar() == element {
            true => (result, self.builder.splat(argument, result.lanes())),
            false => (ty, argument),
        };
        overload.params.iter().zip(arguments).map(spread).unzip()
    }

    fn forward(&mut self, builtin: Builtin, types: &[Type], arguments: &[Value]) -> Result<Value, String> {
        let callee = resolve(self.types, self.options, builtin, types, true)?;
        self.emit(&callee, arguments)
    }

    fn operation(&mut self, operation: &Operation, overload: &Overload, arguments: &[Value]) -> Result<Value, String> {
        let ty = ir_type(overload.result);
        let builder = &mut *self.builder;
        Ok(match *operation {
            Operation::Ir(op) => {
                let arguments = self.spread(overload, arguments).1;
                self.builder.emit(op, ty, &arguments)
            }
            Operation::Query(query) => {
                let answer = builder.query(query, arguments);
                builder.resize(ty, answer, false)
            }
            Operation::Instruction(ref instruction) if instruction.is_lanewise() => {
                let (types, arguments) = self.spread(overload, arguments);
                instruction.emit(self.builder, overload.result, &types, self.types, &arguments)
            }
            Operation::Instruction(ref instruction) => {
                instruction.emit(builder, overload.result, &overload.params, self.types, arguments)
            }
            Operation::Call(builtin) => {
                let (types, arguments) = self.spread(overload, arguments);
                self.forward(builtin, &types, &arguments)?
            }
            Operation::Identity => arguments.first().copied().unwrap_or_else(|| builder.u32(0)),
            Operation::Reinterpret => reinterpret(builder, ty, arguments[0]),
            Operation::Convert => convert(builder, arguments[0], overload.params[0], overload.result),
            Operation::Select => {
                let condition = match ty.is_vector() {
                    true => is_negative(builder, arguments[2]),
                    false => builder.compare_with(Op::INe, arguments[2], 0),
                };
                builder.select(condition, arguments[1], arguments[0])
            }
            Operation::Signs(op) => {
                let signs = is_negative(builder, arguments[0]);
                let signs = builder.lanes_of(signs);
                let joined = signs[1..].iter().fold(signs[0], |joined, &sign| builder.binary(op, joined, sign));
                let (one, zero) = (builder.number(ty, 1), builder.zero(ty));
                builder.select(joined, one, zero)
            }
            Operation::Shuffle => shuffle(builder, arguments),
            Operation::Load { aligned } => {
                let is_constant =
                    self.types.pointee(overload.params[1]).is_some_and(|it| it.space() == Space::Constant);
                let (address, access) = element_address(builder, ty, arguments, aligned);
                let flags = if is_constant { Flags::INVARIANT } else { Flags::NONE };
                builder.emit_with(Op::Load, ty, access.pack(), flags, &[address])
            }
            Operation::Store { aligned } => {
                let stored = builder.type_of(arguments[0]);
                let (address, access) = element_address(builder, stored, &arguments[1..], aligned);
                builder.emit_with(Op::Store, ty, access.pack(), Flags::NONE, &[address, arguments[0]])
            }
            Operation::Copy => self.copy(overload, arguments)?,
            Operation::Atomic(op, order) => {
                let is_local = self.types.pointee(overload.params[0]).is_some_and(|it| it.space() == Space::Local);
                let scope = if is_local { Scope::WorkGroup } else { Scope::Device };
                synchronization::atomic(builder, op, ty, arguments, order, scope)
            }
            Operation::Barrier(scope) => synchronization::barrier(builder, scope, arguments),
            Operation::Fence(order) => synchronization::fence(builder, order, arguments),
            Operation::Scratch(count) => self.scratch(overload.result, count),
            Operation::ToSpace => {
                let wanted = match self.types.pointee(overload.result).map(Type::space) {
                    Some(Space::Global) => ir::Space::Global,
                    Some(Space::Local) => ir::Space::Local,
                    _ => ir::Space::Private,
                };
                let space = builder.query(Query::SpaceOf, arguments);
                let (is_wanted, null) = (builder.compare_with(Op::IEq, space, wanted as u64), builder.zero(ty));
                builder.select(is_wanted, arguments[0], null)
            }
            Operation::SamplesVolumes => builder.bool(self.overloads.iter().any(|it| samples_volume(self.types, it))),
            Operation::Printf => super::printf::emit(self, &overload.params, arguments)?,
        })
    }

    /// One instruction if the size is known, and the library's `__builtin_memmove` if not.
    fn copy(&mut self, overload: &Overload, arguments: &[Value]) -> Result<Value, String> {
        let [destination, source] =
            [0, 1].map(|index| self.types.pointee(overload.params[index]).unwrap_or(Type::VOID));
        match self.builder.scalar_bits(arguments[2]).and_then(|size| u32::try_from(size).ok()) {
            Some(0) => {}
            Some(size) => {
                let access = MemoryAccess::aligned(self.types.alignment(destination).min(self.types.alignment(source)));
                let operands = [arguments[0], arguments[1], self.builder.u32(size)];
                self.builder.emit_with(Op::Copy, ir::Type::VOID, access.pack(), Flags::NONE, &operands);
            }
            None => {
                let general = lookup("__builtin_memmove", true).ok_or("the library has no `__builtin_memmove`")?;
                self.forward(general, &overload.params, arguments)?;
            }
        }
        Ok(arguments[0])
    }

    fn scratch(&mut self, pointer: Type, count: u32) -> Value {
        let element = self.types.pointee(pointer).unwrap_or(Type::UINT).unqualified();
        let (name, align) = (format!("scratch.{}", self.types.spell(element)), self.types.alignment(element));
        let known = self.builder.globals.iter().position(|global| global.name == name);
        let id = known.map(|index| ir::GlobalId(index as u32)).unwrap_or_else(|| {
            let (data, relocations) = Default::default();
            let bytes = ir::Bytes { space: ir::Space::Local, size: count * align, align, data, relocations };
            let location = self.builder.location;
            self.builder.add_global(ir::Global { name, location, kind: ir::GlobalKind::Bytes(bytes) })
        });
        self.builder.global_address(id, 0)
    }
}

fn samples_volume(types: &Types, overload: &Overload) -> bool {
    let [image, Type::SAMPLER, ..] = overload.params[..] else { return false };
    !matches!(types.kind(image), Kind::Image(ImageShape::D1 | ImageShape::D2 | ImageShape::D2Depth, _))
}

fn shuffle(builder: &mut Builder, arguments: &[Value]) -> Value {
    let (sources, mask) = (&arguments[..arguments.len() - 1], arguments[arguments.len() - 1]);
    let source = builder.type_of(sources[0]);
    let mut lanes = builder.lanes_of(mask);
    for lane in &mut lanes {
        let selector = builder.resize(ir::Type::U32, *lane, false);
        let index = builder.binary_with(Op::And, selector, u64::from(source.lanes() - 1));
        *lane = builder.emit(Op::ExtractDynamic, source.scalar(), &[sources[0], index]);
        if let Some(&second) = sources.get(1) {
            let half = builder.binary_with(Op::And, selector, source.lanes().into());
            let in_second = builder.compare_with(Op::INe, half, 0);
            let other = builder.emit(Op::ExtractDynamic, source.scalar(), &[second, index]);
            *lane = builder.select(in_second, other, *lane);
        }
    }
    builder.vector(&lanes)
}

/// Where `(offset, pointer)` finds a value of type `ty`.
fn element_address(builder: &mut Builder, ty: ir::Type, arguments: &[Value], aligned: bool) -> (Value, MemoryAccess) {
    let size = builder.size_of(ty);
    let stride = if aligned { size.next_power_of_two() } else { size };
    // An access of three lanes with the alignment of four would own the fourth.
    let align = if aligned && stride == size { size } else { ty.bits() / 8 };
    (builder.offset(arguments[1], arguments[0], stride), MemoryAccess::aligned(align))
}
