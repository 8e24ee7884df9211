//! Short ways to build the common instructions.

use smallvec::{SmallVec, smallvec};

use crate::{Builder, Flags, FunctionId, Intrinsic, Local, MemoryAccess, Op, Query, Type, Value};

impl Builder {
    /// An operation whose result has its argument's type.
    pub fn unary(&mut self, op: Op, value: Value) -> Value {
        self.emit(op, self.type_of(value), &[value])
    }

    /// An operation whose result has its first argument's type.
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.emit(op, self.type_of(left), &[left, right])
    }

    /// An operation on a value and a constant of the same type.
    pub fn binary_with(&mut self, op: Op, left: Value, right: u64) -> Value {
        let ty = self.type_of(left);
        let right = self.number(ty, right);
        self.emit(op, ty, &[left, right])
    }

    pub fn compare(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.emit(op, self.type_of(left).with_scalar(Type::BOOL), &[left, right])
    }

    /// Compares a value with a constant of the same type.
    pub fn compare_with(&mut self, op: Op, left: Value, right: u64) -> Value {
        let ty = self.type_of(left);
        let right = self.number(ty, right);
        self.compare(op, left, right)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    /// Reinterprets a value, unless it has that type already.
    pub fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Op::Bitcast, ty, &[value]) }
    }

    /// Converts between any two integer types of as many lanes, extending the sign if `signed`.
    pub fn resize(&mut self, ty: Type, value: Value, signed: bool) -> Value {
        let resized = if self.type_of(value).bits() == ty.bits() {
            value
        } else if signed {
            self.emit(Op::SConvert, ty, &[value])
        } else {
            self.emit(Op::UConvert, ty.with_scalar(Type::unsigned(ty.bits())), &[value])
        };
        self.bitcast(ty, resized)
    }

    /// A member of a composite. A scalar is its own only lane.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        match self.member_type(self.type_of(composite), index) {
            Some(ty) => self.emit_with(Op::Extract, ty, index, Flags::NONE, &[composite]),
            None => composite,
        }
    }

    pub fn insert(&mut self, composite: Value, index: u32, member: Value) -> Value {
        self.emit_with(Op::Insert, self.type_of(composite), index, Flags::NONE, &[composite, member])
    }

    /// The vector of these scalars, or the only one.
    pub fn vector(&mut self, lanes: &[Value]) -> Value {
        match lanes {
            [only] => *only,
            _ => self.emit(Op::Construct, self.type_of(lanes[0]).with_lanes(lanes.len() as u32), lanes),
        }
    }

    /// Each lane of a scalar or vector.
    pub fn lanes_of(&mut self, value: Value) -> SmallVec<[Value; 16]> {
        (0..self.type_of(value).lanes()).map(|lane| self.extract(value, lane)).collect()
    }

    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        let lanes: SmallVec<[Value; 16]> = smallvec![scalar; lanes as usize];
        self.vector(&lanes)
    }

    pub fn swizzle(&mut self, vector: Value, lanes: impl IntoIterator<Item = u32>) -> Value {
        let lanes: SmallVec<[Value; 16]> = lanes.into_iter().map(|lane| self.extract(vector, lane)).collect();
        self.vector(&lanes)
    }

    pub fn local(&mut self, local: Local) -> Value {
        self.body.locals.push(local);
        self.emit_with(Op::Local, Type::ADDRESS, self.body.locals.len() as u32 - 1, Flags::NONE, &[])
    }

    /// `address + index * stride`.
    pub fn offset(&mut self, address: Value, index: Value, stride: u32) -> Value {
        self.emit_with(Op::Offset, Type::ADDRESS, stride, Flags::NONE, &[address, index])
    }

    pub fn offset_bytes(&mut self, address: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return address;
        }
        let index = self.pool.number(self.pool.size_type(), bytes as u64);
        self.offset(address, index, 1)
    }

    /// A plain load. The alignment means nothing for a typed pointer.
    pub fn load(&mut self, ty: Type, pointer: Value, align: u32) -> Value {
        self.emit_with(Op::Load, ty, MemoryAccess::aligned(align).pack(), Flags::NONE, &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value, align: u32) {
        self.emit_with(Op::Store, Type::VOID, MemoryAccess::aligned(align).pack(), Flags::NONE, &[pointer, value]);
    }

    pub fn call(&mut self, function: FunctionId, result: Type, args: &[Value]) -> Value {
        self.emit_with(Op::Call, result, function.0, Flags::NONE, args)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Value {
        let index = self.intern_intrinsic(intrinsic);
        self.emit_with(Op::Intrinsic, ty, index, Flags::NONE, args)
    }

    pub fn query(&mut self, query: Query, args: &[Value]) -> Value {
        let ty = if query == Query::NormalizedSampler { Type::SAMPLER } else { Type::U32 };
        self.emit_with(Op::Query, ty, query as u32, Flags::NONE, args)
    }

    pub fn return_value(&mut self, value: Option<Value>) {
        if self.reachable {
            self.emit(Op::Return, Type::VOID, value.as_slice());
        }
    }
}
