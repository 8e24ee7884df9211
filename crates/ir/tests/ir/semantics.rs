//! What the operations mean, written apart from the folder so that each checks the other.

use tephrite_ir::{Op, Type};

/// What an undefined value or an undefined operation gives, so that relying on one shows.
pub const GARBAGE: u64 = 0xDEAD_BEEF_BAAD_F00D;

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Datum {
    /// A scalar, or an address.
    Bits(u64),
    Members(Vec<Datum>),
    /// A typed variable and a path into it.
    Pointer(Vec<usize>),
}

impl Datum {
    pub fn of(ty: Type, lanes: impl IntoIterator<Item = u64>) -> Datum {
        let unused = if ty == Type::ADDRESS { 32 } else { 64 - ty.bits() };
        let mut lanes = lanes.into_iter().take(ty.lanes() as usize).map(|bits| Datum::Bits(bits << unused >> unused));
        if ty.is_vector() { Datum::Members(lanes.collect()) } else { lanes.next().unwrap() }
    }

    /// A scalar stands for every lane.
    pub fn lane(&self, index: usize) -> u64 {
        match self {
            Datum::Bits(bits) => *bits,
            _ => self.members()[index].lane(0),
        }
    }

    fn members(&self) -> &[Datum] {
        let Datum::Members(members) = self else { panic!("{self:?} has no members") };
        members
    }

    fn member_mut(&mut self, index: usize) -> &mut Datum {
        let Datum::Members(members) = self else { panic!("{self:?} has no members") };
        &mut members[index]
    }

    fn bytes(&self, ty: Type) -> Vec<u8> {
        (0..ty.lanes() as usize)
            .flat_map(|lane| self.lane(lane).to_le_bytes().into_iter().take(lane_size(ty)))
            .collect()
    }

    fn from_bytes(ty: Type, bytes: &[u8]) -> Datum {
        Datum::of(
            ty,
            bytes.chunks(lane_size(ty)).map(|lane| lane.iter().rfold(0, |bits, &byte| bits << 8 | byte as u64)),
        )
    }
}

fn lane_size(ty: Type) -> usize {
    if ty == Type::ADDRESS { 4 } else { ty.bits() as usize / 8 }
}

fn half_magnitude(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10) as i32, (bits & 0x3FF) as f64);
    if exponent == 0 { fraction * 2f64.powi(-24) } else { (1024.0 + fraction) * 2f64.powi(exponent - 25) }
}

pub fn real(ty: Type, bits: u64) -> f64 {
    let sign = if bits >> 15 == 0 { 1.0 } else { -1.0 };
    match (ty.bits(), bits & 0x7FFF) {
        (64, _) => f64::from_bits(bits),
        (32, _) => f32::from_bits(bits as u32).into(),
        (_, 0x7C00) => sign * f64::INFINITY,
        (_, 0x7C01..) => f64::NAN,
        (_, magnitude) => sign * half_magnitude(magnitude),
    }
}

pub fn nearest(ty: Type, number: f64) -> u64 {
    match ty.bits() {
        64 => number.to_bits(),
        32 => (number as f32).to_bits().into(),
        _ if number.is_nan() => 0x7E00,
        _ => {
            let below = (0..15).rev().fold(0, |found, bit| {
                let next = found | 1 << bit;
                if next < 0x7C00 && half_magnitude(next) <= number.abs() { next } else { found }
            });
            let middle = (half_magnitude(below) + half_magnitude(below + 1)) / 2.0;
            let rounds_up = number.abs() > middle || (number.abs() == middle && below % 2 == 1);
            u64::from(number.is_sign_negative()) << 15 | (below + u64::from(rounds_up))
        }
    }
}

/// One lane, before it is cut to the result's width.
pub fn arithmetic(op: Op, ty: Type, from: Type, [x, y, z]: [u64; 3]) -> u64 {
    let width = if from == Type::ADDRESS { 32 } else { from.bits() };
    let signed = |bits: u64| i128::from(bits) - (i128::from(bits >> (width - 1) & 1) << width);
    let (ux, uy, sx, sy) = (i128::from(x), i128::from(y), signed(x), signed(y));
    let (fx, fy, fz) = if from.is_float() { (real(from, x), real(from, y), real(from, z)) } else { (0.0, 0.0, 0.0) };
    let float = |double: f64, single: f32| nearest(ty, if ty.bits() == 32 { single.into() } else { double }).into();
    let (gx, gy, gz) = (fx as f32, fy as f32, fz as f32);
    let result: i128 = match op {
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem if y == 0 => GARBAGE.into(),
        Op::Shl | Op::LShr | Op::AShr if y >= width.into() => GARBAGE.into(),
        Op::FToU if !(fx > -1.0 && fx < 2f64.powi(ty.bits() as i32)) => GARBAGE.into(),
        Op::FToS if fx.is_nan() || fx.abs() >= 2f64.powi(ty.bits() as i32 - 1) => GARBAGE.into(),
        Op::IAdd => ux + uy,
        Op::ISub => ux - uy,
        Op::IMul => sx * sy,
        Op::INeg => -ux,
        Op::UDiv => ux / uy,
        Op::SDiv => sx / sy,
        Op::URem => ux % uy,
        Op::SRem => sx % sy,
        Op::UMulHigh => ux.wrapping_mul(uy) >> width,
        Op::SMulHigh => (sx * sy) >> width,
        Op::UMin => ux.min(uy),
        Op::UMax => ux.max(uy),
        Op::SMin => sx.min(sy),
        Op::SMax => sx.max(sy),
        Op::And => ux & uy,
        Op::Or => ux | uy,
        Op::Xor => ux ^ uy,
        Op::Not => !ux,
        Op::Shl => ux << y,
        Op::LShr => ux >> y,
        Op::AShr => sx >> y,
        Op::FAdd => float(fx + fy, gx + gy),
        Op::FSub => float(fx - fy, gx - gy),
        Op::FMul => float(fx * fy, gx * gy),
        Op::FDiv => float(fx / fy, gx / gy),
        Op::Fma => float(fx.mul_add(fy, fz), gx.mul_add(gy, gz)),
        Op::FNeg => ux ^ 1 << (width - 1),
        Op::IEq => (x == y).into(),
        Op::INe => (x != y).into(),
        Op::ULt => (x < y).into(),
        Op::ULe => (x <= y).into(),
        Op::SLt => (sx < sy).into(),
        Op::SLe => (sx <= sy).into(),
        Op::FEq => (fx == fy).into(),
        Op::FNe => (fx != fy).into(),
        Op::FLt => (fx < fy).into(),
        Op::FLe => (fx <= fy).into(),
        Op::UConvert | Op::ToInteger | Op::FromInteger => ux,
        Op::SConvert => sx,
        Op::FConvert => float(fx, gx),
        Op::FToU | Op::FToS => fx as i128,
        Op::UToF => float(ux as f64, ux as f32),
        Op::SToF => float(sx as f64, sx as f32),
        Op::Select => if x != 0 { y } else { z }.into(),
        Op::Difference => ux - uy,
        _ => panic!("{op:?} has no meaning here"),
    };
    result as u64
}

/// Memory, and what has been printed.
#[derive(Default)]
pub struct Machine {
    pub memory: Vec<u8>,
    pub variables: Vec<Datum>,
    pub output: Vec<u64>,
}

impl Machine {
    /// The address of new memory that starts with `data`.
    pub fn allocate(&mut self, size: u32, data: impl IntoIterator<Item = u8>) -> u64 {
        let start = self.memory.len().next_multiple_of(128) + 128;
        self.memory.resize(start, 0xA5);
        self.memory.extend(data.into_iter().take(size as usize));
        self.memory.resize(start + size as usize, 0xA5);
        start as u64
    }

    pub fn new_variable(&mut self, value: Datum) -> Datum {
        self.variables.push(value);
        Datum::Pointer(vec![self.variables.len() - 1])
    }

    fn pointee(&mut self, path: &[usize]) -> &mut Datum {
        path[1..].iter().fold(&mut self.variables[path[0]], |whole, &index| whole.member_mut(index))
    }

    /// Any operation that needs no more than its arguments and their types.
    pub fn apply(&mut self, op: Op, ty: Type, immediate: u32, args: &[(Type, Datum)]) -> Datum {
        let number = |index: usize| args[index].1.lane(0) as usize;
        let (from, first) = args[0].clone();
        match (op, first) {
            (Op::Bitcast, x) => return Datum::from_bytes(ty, &x.bytes(from)),
            (Op::Construct, _) => return Datum::Members(args.iter().map(|arg| arg.1.clone()).collect()),
            (Op::Extract, whole) => return whole.members()[immediate as usize].clone(),
            (Op::ExtractDynamic, whole) => return whole.members()[number(1)].clone(),
            (Op::Insert | Op::InsertDynamic, mut whole) => {
                *whole.member_mut(if op == Op::Insert { immediate as usize } else { number(2) }) = args[1].1.clone();
                return whole;
            }
            (Op::Offset, _) => return Datum::of(ty, [(number(0) + number(1) * immediate as usize) as u64]),
            (Op::Access, Datum::Pointer(path)) => {
                return Datum::Pointer(path.into_iter().chain((1..args.len()).map(number)).collect());
            }
            (Op::Load, Datum::Pointer(path)) => return self.pointee(&path).clone(),
            (Op::Load, _) => {
                return Datum::from_bytes(ty, &self.memory[number(0)..][..lane_size(ty) * ty.lanes() as usize]);
            }
            (Op::Store, Datum::Pointer(path)) => *self.pointee(&path) = args[1].1.clone(),
            (Op::Store, _) => {
                let bytes = args[1].1.bytes(args[1].0);
                self.memory[number(0)..][..bytes.len()].copy_from_slice(&bytes);
            }
            (Op::Copy, _) => self.memory.copy_within(number(1)..number(1) + number(2), number(0)),
            (Op::Clear, _) => self.memory[number(0)..][..number(1)].fill(0),
            (Op::Printf, _) => self.output.extend(args.iter().map(|arg| arg.1.lane(0))),
            _ => {
                let operands = |lane| [0, 1, 2].map(|index| args.get(index).map_or(0, |arg| arg.1.lane(lane)));
                return Datum::of(ty, (0..).map(|lane| arithmetic(op, ty, from, operands(lane))));
            }
        }
        Datum::Bits(0)
    }
}
