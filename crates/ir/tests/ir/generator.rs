//! Makes random programs that have no undefined behaviour and always end.
//!
//! Every object has [`OBJECT_SIZE`] bytes. An address variable points at most 16 bytes into one, and an access starts
//! at most 16 bytes further on.

use tephrite_ir::{Hint, Op, Pool, Type, TypeKind};

use crate::program::{Expression, Kind, OBJECT_SIZE, Procedure, Program, Statement};
use crate::semantics::{Datum, nearest};

const INTEGERS: [Type; 9] =
    [Type::U32, Type::U32, Type::U32, Type::I32, Type::U8, Type::I8, Type::U16, Type::U64, Type::I64];
const FLOATS: [Type; 3] = [Type::F16, Type::F32, Type::F64];
const ELEMENT: Type = Type::U32.with_lanes(2);
const FUNCTION_CLASS: u32 = 7;

pub struct Random(pub u64);

impl Random {
    /// SplitMix64.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Often one at an edge.
    pub fn number(&mut self, ty: Type) -> u64 {
        let power = 1u64 << self.below(ty.bits() as usize);
        match self.below(8) {
            0..4 if ty.is_float() => {
                nearest(ty, self.pick(&[0.0, -0.0, 1.0, -1.0, 0.5, 3.0, 1e-7, 65504.0, 0.1, 1e10]))
            }
            0 | 1 => self.below(4) as u64,
            2 => power,
            3 => self.pick(&[power - 1, power.wrapping_neg(), u64::MAX, 255, 8, 16]),
            4 => self.bits() >> self.below(64),
            _ => self.bits(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Variable,
    /// It may only be read.
    Counter,
    Object,
    /// An object that starts with an address and goes on with numbers.
    Holder,
    Array,
}

pub struct Generator {
    random: Random,
    /// Whether memory is accessed only in words, as after the pointer stage.
    words_only: bool,
    pool: Pool,
    array: Type,
    procedures: Vec<Procedure>,
    names: usize,
    scope: Vec<(Role, Expression)>,
    breakable: usize,
    result: Type,
}

fn operation(op: Op, ty: Type, immediate: u32, args: impl Into<Vec<Expression>>) -> Expression {
    Expression { ty, kind: Kind::Operation(op, immediate, args.into()) }
}

fn plain(op: Op, ty: Type, args: impl Into<Vec<Expression>>) -> Expression {
    operation(op, ty, 0, args)
}

fn number(ty: Type, bits: u64) -> Expression {
    Expression { ty, kind: Kind::Constant(Datum::of(ty, std::iter::repeat(bits))) }
}

fn with(op: Op, x: Expression, bits: u64) -> Expression {
    let constant = number(x.ty, bits);
    plain(op, if op.is_comparison() { x.ty.with_scalar(Type::BOOL) } else { x.ty }, [x, constant])
}

fn offset(address: Expression, bytes: usize) -> Expression {
    operation(Op::Offset, Type::ADDRESS, 1, [address, number(Type::U32, bytes as u64)])
}

fn effect(op: Op, args: impl Into<Vec<Expression>>) -> Statement {
    Statement::Do(plain(op, Type::VOID, args))
}

/// Which NaN an operation gives is not defined.
fn without_nan(x: Expression) -> Expression {
    let is_nan = plain(Op::FNe, x.ty.with_scalar(Type::BOOL), [x.clone(), x.clone()]);
    plain(Op::Select, x.ty, [is_nan, number(x.ty, 1), x])
}

fn print(x: Expression) -> Statement {
    let (scalar, bits) = (x.ty.scalar(), Type::unsigned(x.ty.bits().max(8)));
    let lane = |index| if x.ty.is_vector() { operation(Op::Extract, scalar, index, [x.clone()]) } else { x.clone() };
    let words = (0..x.ty.lanes()).map(lane).flat_map(|lane| {
        let lane = match scalar {
            Type::BOOL => plain(Op::Select, bits, [lane, number(bits, 1), number(bits, 0)]),
            _ => plain(Op::Bitcast, bits, [lane]),
        };
        (0..bits.bits().div_ceil(32))
            .map(move |word| plain(Op::UConvert, Type::U32, [with(Op::LShr, lane.clone(), 32 * word as u64)]))
    });
    Statement::Do(plain(Op::Printf, Type::U32, words.collect::<Vec<_>>()))
}

impl Generator {
    pub fn program(seed: u64, words_only: bool) -> Program {
        let mut pool = Pool::default();
        let length = Some(pool.u32(4));
        let array = pool.intern_type(TypeKind::Array { element: ELEMENT, length, stride: 0 });
        let (random, (procedures, names, scope, breakable)) = (Random(seed), Default::default());
        let mut this = Self { random, words_only, pool, array, procedures, names, scope, breakable, result: Type::U32 };
        for _ in 0..this.random.below(3) {
            let (parameters, result) = (vec![Type::ADDRESS, this.any_type(), Type::U32], this.any_type());
            this.procedure(parameters, result);
        }
        this.procedure(vec![Type::U32; 3], Type::U32);
        let table = (0..OBJECT_SIZE).map(|_| this.random.bits() as u8).collect();
        Program { pool: this.pool, table, procedures: this.procedures }
    }

    fn name(&mut self, role: Role, ty: Type) -> (usize, Expression) {
        self.names += 1;
        (self.names - 1, self.scope.push_mut((role, Expression { ty, kind: Kind::Name(self.names - 1) })).1.clone())
    }

    fn find(&mut self, wanted: impl Fn(Role, Type) -> bool) -> Option<Expression> {
        let found: Vec<&Expression> = self.scope.iter().filter(|it| wanted(it.0, it.1.ty)).map(|it| &it.1).collect();
        (!found.is_empty()).then(|| self.random.pick(&found).clone())
    }

    fn with_role(&mut self, wanted: Role) -> Expression {
        self.find(|role, _| role == wanted).expect("every procedure declares one")
    }

    fn procedure(&mut self, parameters: Vec<Type>, result: Type) {
        (self.names, self.result) = (0, result);
        self.scope.clear();
        parameters.iter().for_each(|&ty| _ = self.name(Role::Variable, ty));
        let mut body = Vec::new();
        for role in [Role::Object, Role::Object, Role::Object, Role::Holder, Role::Holder] {
            let ((name, object), size) = (self.name(role, Type::ADDRESS), number(Type::U32, OBJECT_SIZE.into()));
            body.push(Statement::Let(name, operation(Op::Local, Type::ADDRESS, OBJECT_SIZE, [])));
            body.push(match self.random.below(2) {
                0 => effect(Op::Clear, [object.clone(), size]),
                _ => effect(Op::Copy, [object.clone(), Expression { ty: Type::ADDRESS, kind: Kind::Table }, size]),
            });
            if role == Role::Holder {
                body.push(effect(Op::Store, [object, self.with_role(Role::Object)]));
            }
        }
        let pointer = self.pool.pointer_type(FUNCTION_CLASS, self.array);
        let first = plain(Op::Construct, self.array, [1, 2, 3, 4].map(|bits| number(ELEMENT, bits)));
        let (name, array) = self.name(Role::Array, pointer);
        body.extend([Statement::Let(name, plain(Op::Variable, pointer, [])), effect(Op::Store, [array, first])]);
        let depth = self.random.below(4) as u32;
        body.extend(self.statements(depth, 10));
        body.push(Statement::Return(self.expression(result, 2)));
        self.procedures.push(Procedure { parameters, result, names: self.names, body });
    }

    fn any_type(&mut self) -> Type {
        let scalar = match self.random.below(8) {
            0 => Type::BOOL,
            1 | 2 => self.random.pick(&FLOATS),
            _ => self.random.pick(&INTEGERS),
        };
        scalar.with_lanes(self.random.pick(&[1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 8, 16]))
    }

    fn can_be_stored(&self, ty: Type) -> bool {
        if self.words_only { ty.bits() == 32 } else { !ty.is_bool() }
    }

    /// Mostly a constant or a counter, so that memory can become values.
    fn index(&mut self, limit: u64) -> Expression {
        let index = match (self.random.below(12), self.find(|role, _| role == Role::Counter)) {
            (0, _) => self.expression(Type::U32, 1),
            (1..6, Some(counter)) => with(Op::IAdd, counter, self.random.below(2) as u64),
            _ => number(Type::U32, self.random.bits()),
        };
        with(Op::And, index, limit - 1)
    }

    fn pointer(&mut self) -> Expression {
        match (self.random.below(10), self.find(|role, ty| role == Role::Variable && ty == Type::ADDRESS)) {
            (0, _) => plain(Op::Load, Type::ADDRESS, [self.with_role(Role::Holder)]),
            (1..4, Some(variable)) => variable,
            _ => offset(self.with_role(Role::Object), self.random.pick(&[0, 0, 0, 4, 16])),
        }
    }

    fn place(&mut self) -> Expression {
        if self.random.below(8) == 0 {
            return offset(self.with_role(Role::Holder), self.random.pick(&[4, 8]));
        }
        let stride = self.random.pick(&[1, 2, 4, 4, 4]);
        operation(Op::Offset, Type::ADDRESS, stride, [self.pointer(), self.index(4)])
    }

    fn member(&mut self, ty: Type) -> Expression {
        let mut path = vec![self.with_role(Role::Array), self.index(4)];
        path.extend((ty != ELEMENT).then(|| self.index(2)));
        plain(Op::Access, self.pool.pointer_type(FUNCTION_CLASS, ty), path)
    }

    fn leaf(&mut self, ty: Type) -> Expression {
        let variable = self.find(|role, found| found == ty && matches!(role, Role::Variable | Role::Counter));
        match (self.random.below(8), variable) {
            (0..5, Some(variable)) => variable,
            (0..2 | 5, _) if self.can_be_stored(ty) => plain(Op::Load, ty, [self.place()]),
            (2 | 6, _) if ty == Type::U32 || ty == ELEMENT => plain(Op::Load, ty, [self.member(ty)]),
            (2..4, _) if !ty.is_vector() && ty.is_int() => plain(Op::SConvert, ty, [self.leaf(Type::U32)]),
            (4, _) => Expression { ty, kind: Kind::Constant(Datum::of(ty, (0..).map(|_| self.random.number(ty)))) },
            _ => number(ty, self.random.number(ty)),
        }
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Expression {
        let Some(depth) = depth.checked_sub(1 + self.random.below(5) as u32 / 4) else { return self.leaf(ty) };
        let lanes = ty.lanes();
        match self.random.below(12) {
            0 | 1 => {
                let condition = Type::BOOL.with_lanes(self.random.pick(&[1, lanes]));
                plain(Op::Select, ty, [condition, ty, ty].map(|ty| self.expression(ty, depth)))
            }
            2 if lanes > 1 => plain(
                Op::Construct,
                ty,
                (0..lanes).map(|_| self.expression(ty.scalar(), depth / 2)).collect::<Vec<_>>(),
            ),
            2 | 3 => {
                let whole = if lanes > 1 { ty } else { ty.with_lanes(self.random.pick(&[2, 4, 8])) };
                let mut args = vec![self.expression(whole, depth)];
                args.extend((lanes > 1).then(|| self.expression(ty.scalar(), depth)));
                if self.random.below(3) > 0 {
                    let lane = self.random.below(whole.lanes() as usize) as u32;
                    return operation(if lanes > 1 { Op::Insert } else { Op::Extract }, ty, lane, args);
                }
                args.push(with(Op::URem, self.expression(Type::U32, 0), whole.lanes().into()));
                plain(if lanes > 1 { Op::InsertDynamic } else { Op::ExtractDynamic }, ty, args)
            }
            4 if !ty.is_bool() => {
                let scalar = self.any_type().scalar();
                match ty.bits() * lanes {
                    size if scalar != Type::BOOL
                        && [1, 2, 3, 4, 8, 16].map(|it| it * scalar.bits()).contains(&size) =>
                    {
                        plain(Op::Bitcast, ty, [self.expression(scalar.with_lanes(size / scalar.bits()), depth)])
                    }
                    _ => self.expression(ty, depth + 1),
                }
            }
            _ if ty.is_bool() => self.condition(ty, depth),
            _ if ty.is_float() => self.float(ty, depth),
            _ => self.integer(ty, depth),
        }
    }

    fn condition(&mut self, ty: Type, depth: u32) -> Expression {
        let operand = ty.with_scalar(self.any_type());
        let op = match operand {
            _ if self.random.below(6) == 0 => return plain(Op::Not, ty, [self.expression(ty, depth)]),
            _ if operand.is_bool() => self.random.pick(&[Op::And, Op::Or, Op::Xor, Op::IEq, Op::INe]),
            _ if operand.is_float() => self.random.pick(&[Op::FEq, Op::FNe, Op::FLt, Op::FLe]),
            _ => self.random.pick(&[Op::IEq, Op::INe, Op::ULt, Op::ULe, Op::SLt, Op::SLe]),
        };
        plain(op, ty, [self.expression(operand, depth), self.expression(operand, depth / 2)])
    }

    fn float(&mut self, ty: Type, depth: u32) -> Expression {
        let op = self.random.pick(&[
            Op::FAdd,
            Op::FSub,
            Op::FMul,
            Op::FDiv,
            Op::FNeg,
            Op::Fma,
            Op::FConvert,
            Op::UToF,
            Op::SToF,
        ]);
        let types = match op {
            Op::FConvert => vec![ty.with_scalar(self.random.pick(&FLOATS))],
            Op::UToF | Op::SToF => vec![ty.with_scalar(self.random.pick(&INTEGERS))],
            // An emulated one rounds twice.
            Op::Fma if ty.bits() == 16 => return self.float(ty, depth),
            Op::Fma => vec![ty; 3],
            Op::FNeg => vec![ty],
            _ => vec![ty; 2],
        };
        without_nan(plain(op, ty, types.into_iter().map(|ty| self.expression(ty, depth.min(1))).collect::<Vec<_>>()))
    }

    fn integer(&mut self, ty: Type, depth: u32) -> Expression {
        use Op::*;
        let common = [IAdd, ISub, IMul, And, And, Or, Or, Xor, Shl, LShr, AShr, UConvert, SConvert, SConvert];
        let rare = [INeg, Not, UDiv, SDiv, URem, SRem, UMulHigh, SMulHigh, UMin, UMax, SMin, SMax, FToU, FToS];
        let op = if self.random.below(3) > 0 { self.random.pick(&common) } else { self.random.pick(&rare) };
        let other = ty.with_scalar(self.random.pick(&INTEGERS));
        let right_depth = self.random.pick(&[0, 0, depth]);
        match op {
            UDiv | URem | UConvert | FToU if ty.is_signed() => self.integer(ty, depth),
            UConvert | SConvert => plain(op, ty, [self.expression(other, depth)]),
            FToU | FToS => {
                let float = ty.with_scalar(self.random.pick(&FLOATS));
                let x = self.expression(float, depth.min(1));
                let bound = |number: f64| self::number(float, nearest(float, number));
                let limit = 2f64.powi(ty.bits() as i32 - i32::from(op == FToS));
                let lowest = bound(if op == FToS { -limit } else { -1.0 });
                let tests = [[lowest, x.clone()], [x.clone(), bound(limit)]]
                    .map(|it| plain(FLt, ty.with_scalar(Type::BOOL), it));
                plain(op, ty, [plain(Select, float, [plain(And, ty.with_scalar(Type::BOOL), tests), x, bound(1.0)])])
            }
            INeg | Not => plain(op, ty, [self.expression(ty, depth)]),
            Shl | LShr | AShr => plain(
                op,
                ty,
                [self.expression(ty, depth), with(And, self.expression(other, right_depth), (ty.bits() - 1).into())],
            ),
            UDiv | SDiv | URem | SRem => {
                plain(op, ty, [self.expression(ty, depth), with(UMax, self.expression(ty, right_depth), 1)])
            }
            _ => plain(op, ty, [self.expression(ty, depth), self.expression(ty, right_depth)]),
        }
    }

    /// Ends by printing one of its variables.
    fn statements(&mut self, depth: u32, most: usize) -> Vec<Statement> {
        let outer = self.scope.len();
        let mut body: Vec<Statement> = (0..self.random.below(most + 1)).flat_map(|_| self.statement(depth)).collect();
        if self.random.below(3) > 0 {
            body.extend(self.find(|_, ty| ty.is_numeric()).map(print));
        }
        self.scope.truncate(outer);
        body
    }

    fn breakable(&mut self, depth: u32, levels: usize) -> Vec<Statement> {
        self.breakable += levels;
        let body = self.statements(depth, 4);
        self.breakable -= levels;
        body
    }

    fn statement(&mut self, depth: u32) -> Vec<Statement> {
        let (ty, inner) = (self.any_type(), depth.saturating_sub(1));
        let variable = self.find(|role, _| role == Role::Variable);
        let value_of = |this: &mut Self, ty| if ty == Type::ADDRESS { this.pointer() } else { this.expression(ty, 3) };
        vec![match (self.random.below(if depth > 0 { 24 } else { 16 }), variable) {
            (0..4, Some(Expression { ty, kind: Kind::Name(name) })) => Statement::Set(name, value_of(self, ty)),
            (4..7, _) if self.can_be_stored(ty) => effect(Op::Store, [self.place(), self.expression(ty, 2)]),
            (7, _) => {
                let ty = self.random.pick(&[Type::U32, ELEMENT]);
                effect(Op::Store, [self.member(ty), self.expression(ty, 1)])
            }
            (8, _) => self.memory_statement(),
            (9, _) if self.breakable > 0 => {
                let exit = Statement::Break(self.random.below(self.breakable));
                Statement::If(self.expression(Type::BOOL, 2), vec![exit], Vec::new())
            }
            (10, _) if self.random.below(3) == 0 => Statement::If(
                self.expression(Type::BOOL, 2),
                vec![Statement::Return(self.leaf(self.result))],
                Vec::new(),
            ),
            (11 | 12, _) if !self.procedures.is_empty() => {
                let callee = self.random.below(self.procedures.len());
                let (parameters, result) = (self.procedures[callee].parameters.clone(), self.procedures[callee].result);
                let args: Vec<Expression> = parameters.into_iter().map(|ty| value_of(self, ty)).collect();
                Statement::Let(self.name(Role::Variable, result).0, operation(Op::Call, result, callee as u32, args))
            }
            (13, _) => print(self.expression(ty, 2)),
            (16..19, _) => {
                Statement::If(self.expression(Type::BOOL, 2), self.statements(inner, 3), self.statements(inner, 2))
            }
            (19, _) => Statement::Block(self.breakable(inner, 1)),
            (20, _) => self.switch(inner),
            (21.., _) => return self.counted_loop(inner),
            _ => {
                let ty = if self.random.below(8) == 0 { Type::ADDRESS } else { ty };
                let value = value_of(self, ty);
                Statement::Let(self.name(Role::Variable, ty).0, value)
            }
        }]
    }

    fn memory_statement(&mut self) -> Statement {
        let size = number(Type::U32, self.random.pick(&[1, 3, 4, 8, 12, 16, 40]));
        let [first, second] = [(); 2].map(|()| self.with_role(Role::Holder));
        match self.random.below(5) {
            0 => effect(Op::Clear, [self.place(), size]),
            1 => effect(Op::Store, [first, self.pointer()]),
            2 => effect(Op::Copy, [first, second, number(Type::U32, 16)]),
            // Far enough apart not to overlap.
            3 => effect(Op::Copy, [offset(self.place(), 80), self.place(), size]),
            _ => effect(Op::Copy, [self.place(), offset(self.place(), 80), size]),
        }
    }

    fn switch(&mut self, depth: u32) -> Statement {
        let ty = self.random.pick(&INTEGERS);
        let (selector, default) = (with(Op::And, self.expression(ty, 1), 3), self.random.below(5));
        let case = |value: usize| {
            let mut body = self.breakable(depth, 1);
            body.extend((self.random.below(3) > 0).then_some(Statement::Break(0)));
            ((value != default).then_some(value as u64), body)
        };
        Statement::Switch(selector, (0..3).map(case).collect())
    }

    fn counted_loop(&mut self, depth: u32) -> Vec<Statement> {
        let limit = match self.random.below(3) {
            0 => self.index(4),
            _ => number(Type::U32, self.random.below(5) as u64),
        };
        let (bound, limit_name) = self.name(Role::Counter, Type::U32);
        let (name, counter) = self.name(Role::Counter, Type::U32);
        // A loop that compares its counter itself is not always rotated.
        let compared = with(Op::And, counter.clone(), self.random.pick(&[u64::MAX, 0xFF]));
        let test =
            Statement::If(plain(Op::ULt, Type::BOOL, [compared, limit_name]), Vec::new(), vec![Statement::Break(0)]);
        let mut body =
            vec![Statement::Block(self.breakable(depth, 2)), Statement::Set(name, with(Op::IAdd, counter, 1))];
        body.insert(self.random.pick(&[0, 0, 2]), test);
        let hint = self.random.pick(&[Hint::None, Hint::Unroll]);
        vec![Statement::Let(bound, limit), Statement::Let(name, number(Type::U32, 0)), Statement::Loop(hint, body)]
    }
}
