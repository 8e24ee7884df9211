//! Emulates the types that a device lacks, in 32 bits.
//!
//! - An integer of 8 or 16 bits is the low bits of a word. The others are unspecified, and are cleared or filled with
//!   the sign only for the operations that would see them.
//! - One of 64 bits is a [`Pair`].
//! - A half is both its bits in a word and its value as a float, which is rounded after each operation. So moves keep
//!   every bit, arithmetic need not pack, and whichever form goes unused is dead code.

use smallvec::{SmallVec, smallvec};

use super::division::{divide, division_function};
use super::half;
use super::pair::Pair;
use super::parts::{Lowering, Operand, functions_with, part_by_part, rebuild_functions, tuple_type};
use crate::fold::mask;
use crate::{Builder, Error, FunctionId, Instruction, InstructionSet, Module, Op, Parts, Type, TypeKind, Value};

/// The optional types that the device has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct NativeTypes {
    pub int8: bool,
    pub int16: bool,
    pub int64: bool,
    pub float16: bool,
}

impl NativeTypes {
    /// The feature that a type needs and the device lacks.
    #[inline]
    pub(crate) fn missing(self, ty: Type) -> Option<&'static str> {
        match ty.scalar() {
            Type::U8 | Type::I8 if !self.int8 => Some("int8"),
            Type::U16 | Type::I16 if !self.int16 => Some("int16"),
            Type::U64 | Type::I64 if !self.int64 => Some("int64"),
            Type::F16 if !self.float16 => Some("float16"),
            _ => None,
        }
    }
}

/// Needs a module without addresses or long vectors. Memory keeps its types: a narrow load or store stays, next to a
/// conversion, which needs only the feature for narrow storage.
pub fn emulate_types(module: &mut Module, native: NativeTypes) -> Result<(), Error> {
    if native.int8 && native.int16 && native.int64 && native.float16 {
        return Ok(());
    }
    let division = FunctionId(module.functions.len() as u32);
    let tuples = replaced_tuples(module, native);
    let mut emulation = Emulation { native, tuples, division, divides: false, error: None };
    let functions = functions_with(module, |ty| emulation.replaces(ty));
    module.edit(|b, module| {
        rebuild_functions(b, module, &functions, &mut emulation);
        if emulation.divides {
            module.add_function(division_function(b));
        }
        emulation.error.map_or(Ok(()), Err)
    })
}

/// The structs in which functions return long vectors of a missing type, each with a struct for each part.
fn replaced_tuples(module: &mut Module, native: NativeTypes) -> Vec<(Type, Parts<Type>)> {
    let mut tuples: Vec<(Type, Parts<Type>)> = Vec::new();
    let pool = &mut module.pool;
    for result in module.functions.iter().map(|function| function.result) {
        let TypeKind::Struct(id) = pool.kind(result) else { continue };
        let members = &pool.structs[id.0 as usize].members;
        let (count, first) = (members.len(), members.first().map_or(Type::VOID, |member| member.ty));
        let is_tuple = members.iter().all(|member| member.ty == first);
        if is_tuple && native.missing(first).is_some() && tuples.iter().all(|known| known.0 != result) {
            tuples.push((
                result,
                emulated_parts(first).iter().map(|&part| tuple_type(pool, &vec![part; count])).collect(),
            ));
        }
    }
    tuples
}

fn emulated_parts(ty: Type) -> Parts<Type> {
    match ty.bits() {
        64 => smallvec![words(ty); 2],
        _ if ty.is_float() => smallvec![words(ty), ty.with_scalar(Type::F32)],
        _ => smallvec![words(ty)],
    }
}

struct Emulation {
    native: NativeTypes,
    tuples: Vec<(Type, Parts<Type>)>,
    division: FunctionId,
    divides: bool,
    error: Option<Error>,
}

/// How an intrinsic of SPIR-V is done on emulated integers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Widening {
    /// On each word by itself.
    Moves,
    Extends {
        signed: bool,
    },
    /// In the top bits of a word, so that the identity of a scan comes out right.
    RaisesToTop,
}

fn widening(set: InstructionSet, opcode: u16) -> Option<Widening> {
    Some(match (set, opcode) {
        // SAbs, SSign, SMin, SMax, SClamp, FindSMsb.
        (InstructionSet::Glsl, 5 | 7 | 39 | 42 | 45 | 74) => Widening::Extends { signed: true },
        // UMin, UMax, UClamp, FindILsb, FindUMsb.
        (InstructionSet::Glsl, 38 | 41 | 44 | 73 | 75) => Widening::Extends { signed: false },
        // BitCount, and a subgroup's AllEqual, IAdd, IMul, UMin and UMax.
        (InstructionSet::Core, 205 | 336 | 349 | 351 | 354 | 357) => Widening::Extends { signed: false },
        // A subgroup's SMin and SMax.
        (InstructionSet::Core, 353 | 356) => Widening::RaisesToTop,
        // CopyObject, and a subgroup's broadcasts, shuffles, bitwise operations, quad swaps and rotation.
        (InstructionSet::Core, 83 | 337 | 338 | 345..=348 | 359..=361 | 365 | 366 | 4431) => Widening::Moves,
        _ => return None,
    })
}

fn words(ty: Type) -> Type {
    ty.with_scalar(Type::U32)
}

impl Operand {
    fn pair(&self) -> Pair {
        Pair { low: self.parts[0], high: self.parts[1] }
    }

    /// A float of any width, as the device can compute with it.
    fn float(&self) -> Value {
        self.parts[self.parts.len() - 1]
    }
}

impl From<Pair> for Parts<Value> {
    fn from(pair: Pair) -> Self {
        smallvec![pair.low, pair.high]
    }
}

impl Lowering for Emulation {
    #[inline]
    fn replaces(&self, ty: Type) -> bool {
        self.native.missing(ty).is_some() || self.tuples.iter().any(|tuple| tuple.0 == ty)
    }

    fn part_types(&self, ty: Type) -> Parts<Type> {
        self.tuples.iter().find(|tuple| tuple.0 == ty).map_or_else(|| emulated_parts(ty), |tuple| tuple.1.clone())
    }

    fn split_constant(&mut self, b: &mut Builder, constant: Value) -> Parts<Value> {
        let ty = b.type_of(constant);
        let types = self.part_types(ty);
        if let Some(bits) = b.scalar_bits(constant).or((b.is_undefined(constant) && ty.is_numeric()).then_some(0)) {
            let bits = |index: usize, part: Type| match part.is_float() {
                true => part.encode_float(ty.decode_float(bits)),
                false => bits >> (32 * index),
            };
            return types.iter().enumerate().map(|(index, &part)| b.number(part, bits(index, part))).collect();
        }
        let (Some(count), false) = (b.member_count(ty), b.is_specialized(constant)) else {
            return self.refuse(b, "a specialization constant of this type", ty, ty);
        };
        let members: SmallVec<[Value; 4]> = (0..count).map(|index| b.extract(constant, index)).collect();
        let members: SmallVec<[Parts<Value>; 4]> = members.iter().map(|&it| self.split_constant(b, it)).collect();
        let part = |(index, &ty): (usize, &Type)| {
            b.composite(ty, &members.iter().map(|member| member[index]).collect::<Parts<Value>>())
        };
        types.iter().enumerate().map(part).collect()
    }

    fn selector(&mut self, b: &mut Builder, selector: &Operand, cases: &mut [Value]) -> Value {
        if selector.ty.bits() < 64 {
            cases.iter_mut().for_each(|case| *case = self.split_constant(b, *case)[0]);
            return self.extended(b, selector, false);
        }
        let none = b.u32(u32::MAX);
        (0..).zip(cases).fold(none, |other, (position, case)| {
            let wanted = Operand { ty: selector.ty, parts: self.split_constant(b, *case) };
            let matches = selector.pair().compare(b, Op::IEq, wanted.pair());
            *case = b.u32(position);
            b.select(matches, *case, other)
        })
    }

    fn lower(&mut self, b: &mut Builder, instruction: &Instruction, operands: &[Operand]) -> Parts<Value> {
        let (op, ty) = (instruction.op, instruction.ty);
        let is_of_vector = ty.is_numeric() && operands.iter().all(|operand| operand.ty.is_numeric());
        let is_of_parts = self.replaces(ty) && operands.iter().all(|it| self.replaces(it.ty) || it.ty.is_bool());
        let lowered = match (op, operands) {
            (Op::Select | Op::Construct | Op::Extract | Op::Insert, _) if is_of_parts => {
                Some(part_by_part(b, instruction, &self.part_types(ty), operands))
            }
            (Op::ExtractDynamic | Op::InsertDynamic, _) => {
                Some(self.indexed(b, instruction, operands, operands.len() - 1))
            }
            (Op::Access, _) => Some(self.indexed(b, instruction, operands, 1)),
            (Op::Load | Op::Store, _) => self.access(b, instruction, operands),
            (Op::Intrinsic, _) => self.intrinsic(b, instruction, operands),
            (Op::Bitcast, [x]) if is_of_vector => Some(self.bitcast(b, ty, x)),
            (Op::UConvert | Op::SConvert, [x]) => Some(self.resize(b, ty, x, op == Op::SConvert)),
            (Op::FToU | Op::FToS | Op::UToF | Op::SToF | Op::FConvert, [x]) => Some(self.convert(b, op, ty, x)),
            (Op::Shl | Op::LShr | Op::AShr, [x, count]) => Some(self.shift(b, op, x, count)),
            _ if !op.is_arithmetic() || !is_of_vector => None,
            _ if operands[0].ty.is_float() => Some(self.on_floats(b, instruction, operands)),
            _ if operands[0].ty.bits() == 64 => Some(self.on_pairs(b, op, operands)),
            _ => Some(smallvec![self.on_words(b, op, operands)]),
        };
        lowered.unwrap_or_else(|| {
            let mut types = operands.iter().map(|operand| operand.ty);
            self.refuse(b, "this operation", types.find(|&ty| self.replaces(ty)).unwrap_or(ty), ty)
        })
    }
}

impl Emulation {
    fn types_for(&self, ty: Type) -> Parts<Type> {
        if self.replaces(ty) { self.part_types(ty) } else { smallvec![ty] }
    }

    /// Records the first error, and gives parts for a `result`.
    fn refuse(&mut self, b: &mut Builder, what: &str, lacking: Type, result: Type) -> Parts<Value> {
        let feature = self.native.missing(b.member_type(lacking, 0).unwrap_or(lacking)).unwrap_or_default();
        let message = format!("{what} cannot be emulated, and needs the feature `{feature}`, which the target lacks");
        self.error.get_or_insert(Error::new(b.location, message));
        self.types_for(result).iter().map(|&ty| b.undefined(ty)).collect()
    }

    /// The low bits of any number, in a word whose other bits are unspecified.
    fn low_word(&self, b: &mut Builder, x: &Operand) -> Value {
        if self.replaces(x.ty) {
            return x.parts[0];
        }
        if x.ty.scalar() == Type::F16 && !self.native.int16 {
            // Without 16-bit integers, the bits of a half can be had only two at a time.
            let zero = b.zero(Type::F16);
            let lanes = b.lanes_of(x.parts[0]).into_iter().map(|lane| {
                let both = b.vector(&[lane, zero]);
                b.bitcast(Type::U32, both)
            });
            let lanes: Parts<Value> = lanes.collect();
            return b.vector(&lanes);
        }
        let bits = b.bitcast(x.ty.with_scalar(Type::unsigned(x.ty.bits())), x.parts[0]);
        b.resize(words(x.ty), bits, false)
    }

    /// An integer of any type, extended or truncated to a word.
    fn extended(&self, b: &mut Builder, x: &Operand, signed: bool) -> Value {
        let unused = 32u64.saturating_sub(x.ty.bits().into());
        if !self.replaces(x.ty) {
            b.resize(words(x.ty), x.parts[0], signed)
        } else if signed {
            let raised = b.binary_with(Op::Shl, x.parts[0], unused);
            b.binary_with(Op::AShr, raised, unused)
        } else {
            b.binary_with(Op::And, x.parts[0], mask(x.ty))
        }
    }

    /// The number of at most 32 bits that has a word's low bits.
    fn with_low_bits(&self, b: &mut Builder, ty: Type, word: Value) -> Parts<Value> {
        if self.replaces(ty) {
            return if ty.is_float() { smallvec![word, half::decode(b, word)] } else { smallvec![word] };
        }
        if ty.scalar() == Type::F16 && !self.native.int16 {
            let lanes = b.lanes_of(word).into_iter().map(|lane| {
                let both = b.bitcast(Type::F16.with_lanes(2), lane);
                b.extract(both, 0)
            });
            let lanes: Parts<Value> = lanes.collect();
            return smallvec![b.vector(&lanes)];
        }
        let bits = b.resize(ty.with_scalar(Type::unsigned(ty.bits())), word, false);
        smallvec![b.bitcast(ty, bits)]
    }

    /// A float that the device has, as the nearest `ty`.
    fn with_value(&self, b: &mut Builder, ty: Type, float: Value) -> Parts<Value> {
        let is_double = b.type_of(float).bits() == 64;
        if !self.replaces(ty) {
            return smallvec![b.emit(Op::FConvert, ty, &[float])];
        }
        let float = if is_double {
            half::narrow_double(b, float)
        } else {
            b.emit(Op::FConvert, ty.with_scalar(Type::F32), &[float])
        };
        let rounded = half::round(b, float);
        smallvec![half::encode(b, rounded), rounded]
    }

    fn resize(&self, b: &mut Builder, ty: Type, x: &Operand, signed: bool) -> Parts<Value> {
        if ty.bits() < x.ty.bits() {
            let word = self.low_word(b, x);
            return self.with_low_bits(b, ty, word);
        }
        let word = self.extended(b, x, signed);
        match ty.bits() {
            64 if self.replaces(ty) => Pair::extend(b, word, signed).into(),
            64 => smallvec![b.resize(ty, word, signed)],
            _ => self.with_low_bits(b, ty, word),
        }
    }

    fn convert(&self, b: &mut Builder, op: Op, ty: Type, x: &Operand) -> Parts<Value> {
        let signed = matches!(op, Op::FToS | Op::SToF);
        let computed = |ty: Type| if ty.bits() == 64 { ty } else { ty.with_scalar(Type::F32) };
        match op {
            Op::FConvert => self.with_value(b, ty, x.float()),
            Op::FToU | Op::FToS if !self.replaces(ty) => smallvec![b.emit(op, ty, &[x.float()])],
            Op::FToU | Op::FToS if ty.bits() < 64 => smallvec![b.emit(op, words(ty), &[x.float()])],
            Op::FToU | Op::FToS => {
                let float = b.emit(Op::FConvert, computed(x.ty), &[x.float()]);
                Pair::from_float(b, float, signed).into()
            }
            // An integer that a float cannot hold is too large for a half, so rounding twice does no harm.
            _ => {
                let float = match x.ty.bits() {
                    _ if !self.replaces(x.ty) => b.emit(op, computed(ty), &[x.parts[0]]),
                    64 => x.pair().to_float(b, computed(ty), signed),
                    _ => {
                        let word = self.extended(b, x, signed);
                        b.emit(op, computed(ty), &[word])
                    }
                };
                self.with_value(b, ty, float)
            }
        }
    }

    fn bitcast(&self, b: &mut Builder, ty: Type, x: &Operand) -> Parts<Value> {
        if ty.bits() == x.ty.bits() && ty.bits() < 64 {
            let word = self.low_word(b, x);
            return self.with_low_bits(b, ty, word);
        }
        if ty.bits() == x.ty.bits() && ty.is_int() && x.ty.is_int() {
            return x.parts.clone();
        }
        let (packed, width) = (self.pack(b, x), ty.bits() as usize);
        let mut parts = [Parts::new(), Parts::new()];
        for start in (0..ty.lanes() as usize).map(|lane| lane * width) {
            let word = b.binary_with(Op::LShr, packed[start / 32], start as u64 % 32);
            let lane = match width {
                64 if self.replaces(ty) => smallvec![word, packed[start / 32 + 1]],
                64 => {
                    let both = b.vector(&packed[start / 32..][..2]);
                    smallvec![b.bitcast(ty.scalar(), both)]
                }
                _ => self.with_low_bits(b, ty.scalar(), word),
            };
            parts.iter_mut().zip(lane).for_each(|(part, lane)| part.push(lane));
        }
        parts.iter().filter(|lanes| !lanes.is_empty()).map(|lanes| b.vector(lanes)).collect()
    }

    /// The words that a value would fill in memory.
    fn pack(&self, b: &mut Builder, x: &Operand) -> SmallVec<[Value; 8]> {
        let mut packed = SmallVec::<[Value; 8]>::new();
        for index in 0..x.ty.lanes() {
            let lane =
                Operand { ty: x.ty.scalar(), parts: x.parts.iter().map(|&part| b.extract(part, index)).collect() };
            match x.ty.bits() {
                64 if self.replaces(x.ty) => packed.extend(lane.parts),
                64 => {
                    let both = b.bitcast(Type::U32.with_lanes(2), lane.parts[0]);
                    packed.extend(b.lanes_of(both));
                }
                width => {
                    let (word, position) = (self.low_word(b, &lane), index * width % 32);
                    let field = if position > 0 && position + width == 32 {
                        word
                    } else {
                        b.binary_with(Op::And, word, mask(x.ty))
                    };
                    let field = b.binary_with(Op::Shl, field, position.into());
                    match packed.last_mut().filter(|_| position > 0) {
                        Some(word) => *word = b.binary(Op::Or, *word, field),
                        None => packed.push(field),
                    }
                }
            }
        }
        packed
    }

    fn shift(&self, b: &mut Builder, op: Op, x: &Operand, count: &Operand) -> Parts<Value> {
        let count = self.extended(b, count, false);
        if self.replaces(x.ty) && x.ty.bits() == 64 {
            return x.pair().shift(b, op, count).into();
        }
        let value = if self.replaces(x.ty) && op != Op::Shl { self.extended(b, x, op == Op::AShr) } else { x.parts[0] };
        smallvec![b.binary(op, value, count)]
    }

    fn on_words(&self, b: &mut Builder, op: Op, operands: &[Operand]) -> Value {
        let signed = match op {
            Op::SDiv | Op::SRem | Op::SMulHigh | Op::SMin | Op::SMax | Op::SLt | Op::SLe => Some(true),
            Op::IAdd | Op::ISub | Op::IMul | Op::INeg | Op::And | Op::Or | Op::Xor | Op::Not => None,
            _ => Some(false),
        };
        let args = operands.iter().map(|x| signed.map_or(x.parts[0], |signed| self.extended(b, x, signed)));
        let args: Parts<Value> = args.collect();
        match op {
            Op::UMulHigh | Op::SMulHigh => {
                let product = b.binary(Op::IMul, args[0], args[1]);
                b.binary_with(Op::LShr, product, operands[0].ty.bits().into())
            }
            _ if op.is_comparison() => b.compare(op, args[0], args[1]),
            _ => b.emit(op, words(operands[0].ty), &args),
        }
    }

    fn on_pairs(&mut self, b: &mut Builder, op: Op, operands: &[Operand]) -> Parts<Value> {
        let (x, y) = (operands[0].pair(), operands[operands.len() - 1].pair());
        let pair = match op {
            Op::IAdd => x.add(b, y),
            Op::ISub => x.subtract(b, y),
            Op::IMul => x.multiply(b, y),
            Op::INeg => x.negate(b),
            Op::Not => Pair { low: b.unary(op, x.low), high: b.unary(op, x.high) },
            Op::And | Op::Or | Op::Xor => x.bitwise(b, op, y),
            Op::UMulHigh | Op::SMulHigh => x.multiply_high(b, y, op == Op::SMulHigh),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => {
                self.divides = true;
                divide(b, self.division, op, x, y)
            }
            Op::UMin | Op::UMax | Op::SMin | Op::SMax => {
                let is_less = x.compare(b, if matches!(op, Op::UMin | Op::UMax) { Op::ULt } else { Op::SLt }, y);
                let (if_less, otherwise) = if matches!(op, Op::UMin | Op::SMin) { (x, y) } else { (y, x) };
                Pair::select(b, is_less, if_less, otherwise)
            }
            _ => return smallvec![x.compare(b, op, y)],
        };
        pair.into()
    }

    /// Arithmetic or an intrinsic with no emulated integers. A float has the digits for one operation on halves.
    fn on_floats(&self, b: &mut Builder, instruction: &Instruction, operands: &[Operand]) -> Parts<Value> {
        let &Instruction { op, ty, immediate, flags, .. } = instruction;
        let args: SmallVec<[Value; 8]> = operands.iter().map(Operand::float).collect();
        let result = b.emit_with(op, *self.types_for(ty).last().unwrap_or(&ty), immediate, flags, &args);
        match op {
            Op::FNeg => smallvec![b.binary_with(Op::Xor, operands[0].parts[0], 0x8000), result],
            _ if self.replaces(ty) => self.with_value(b, ty, result),
            _ => smallvec![result],
        }
    }

    /// An instruction whose operands from `first_index` on are indices.
    fn indexed(
        &self,
        b: &mut Builder,
        instruction: &Instruction,
        operands: &[Operand],
        first_index: usize,
    ) -> Parts<Value> {
        let mut operands = SmallVec::<[Operand; 4]>::from(operands);
        for index in operands[first_index..].iter_mut().filter(|index| self.replaces(index.ty)) {
            index.parts = smallvec![self.extended(b, index, false)];
        }
        part_by_part(b, instruction, &self.types_for(instruction.ty), &operands)
    }

    fn access(&self, b: &mut Builder, instruction: &Instruction, operands: &[Operand]) -> Option<Parts<Value>> {
        let &Instruction { op, ty, immediate, flags, .. } = instruction;
        let stored = if op == Op::Load { ty } else { operands[1].ty };
        let mut args: Parts<Value> = operands.iter().map(Operand::float).collect();
        let conversion = match stored {
            _ if !matches!(stored.bits(), 8 | 16) => return None,
            _ if stored.is_float() => Op::FConvert,
            _ if stored.is_signed() && op == Op::Store => Op::SConvert,
            _ => Op::UConvert,
        };
        if op == Op::Store {
            args[1] = b.emit(conversion, stored, &[args[1]]);
            return Some(smallvec![b.emit_with(op, ty, immediate, flags, &args)]);
        }
        let loaded = b.emit_with(op, ty, immediate, flags, &args);
        let wide = b.emit(conversion, *self.part_types(ty).last()?, &[loaded]);
        Some(if ty.is_float() { smallvec![half::encode(b, wide), wide] } else { smallvec![wide] })
    }

    fn intrinsic(&self, b: &mut Builder, instruction: &Instruction, operands: &[Operand]) -> Option<Parts<Value>> {
        let (ty, intrinsic) = (instruction.ty, b.intrinsics[instruction.immediate as usize]);
        let types = || operands.iter().map(|operand| operand.ty).chain([ty]).filter(|&ty| self.replaces(ty));
        let how = widening(intrinsic.set, intrinsic.opcode);
        if how == Some(Widening::Moves) && types().all(|other| other == ty) {
            return Some(part_by_part(b, instruction, &self.part_types(ty), operands));
        }
        if types().all(Type::is_float) {
            return (ty.is_numeric() || ty == Type::VOID).then(|| self.on_floats(b, instruction, operands));
        }
        let how = how.filter(|_| types().all(|ty| ty.is_int() && ty.bits() < 64))?;
        let unused = if how == Widening::RaisesToTop { 32 - u64::from(ty.bits()) } else { 0 };
        let args = operands.iter().map(|x| match self.replaces(x.ty) {
            true => {
                let word = self.extended(b, x, how == Widening::Extends { signed: true });
                b.binary_with(Op::Shl, word, unused)
            }
            false => x.parts[0],
        });
        let args: SmallVec<[Value; 8]> = args.collect();
        let result = b.emit_with(Op::Intrinsic, self.types_for(ty)[0], instruction.immediate, instruction.flags, &args);
        Some(smallvec![if unused > 0 { b.binary_with(Op::LShr, result, unused) } else { result }])
    }
}
