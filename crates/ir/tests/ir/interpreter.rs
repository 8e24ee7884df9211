//! Runs a module.

use std::iter::repeat;

use tephrite_ir::{Body, ConstantKind, Flags, FunctionId, GlobalKind, List, Module, Op, Type, TypeKind, Value};

use crate::semantics::{Datum, GARBAGE, Machine, nearest, real};

pub struct Interpreter<'a> {
    module: &'a Module,
    pub machine: Machine,
    globals: Vec<u64>,
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut machine = Machine::default();
        let place = |global: &tephrite_ir::Global| match &global.kind {
            GlobalKind::Bytes(bytes) => machine.allocate(bytes.size, bytes.data.iter().copied().chain(repeat(0))),
            other => panic!("{other:?} cannot be run"),
        };
        let globals = module.pool.globals.iter().map(place).collect();
        Self { module, machine, globals }
    }

    fn filled(&self, ty: Type, bits: u64) -> Datum {
        let pool = &self.module.pool;
        match pool.member_count(ty) {
            Some(count) => {
                Datum::Members((0..count).map(|at| self.filled(pool.member_type(ty, at).unwrap(), bits)).collect())
            }
            None => Datum::of(ty, [bits]),
        }
    }

    fn constant(&self, value: Value) -> Datum {
        let constant = self.module.pool.constant(value).unwrap();
        match constant.kind {
            ConstantKind::Scalar(bits) => Datum::Bits(bits),
            ConstantKind::Composite(list) => {
                Datum::Members(self.module.pool.members(list).iter().map(|&it| self.constant(it)).collect())
            }
            ConstantKind::Null => self.filled(constant.ty, 0),
            ConstantKind::Undefined => self.filled(constant.ty, GARBAGE),
            ConstantKind::Global { id, offset } => {
                Datum::Bits(self.globals[id.0 as usize].wrapping_add_signed(offset.into()))
            }
            other => panic!("{other:?} cannot be run"),
        }
    }

    pub fn call(&mut self, function: FunctionId, parameters: &[Datum]) -> Datum {
        let (pool, body): (_, &Body) = (&self.module.pool, &self.module.function(function).body);
        let (mut values, mut index) = (vec![Datum::Bits(GARBAGE); body.instructions.len()], 0);
        loop {
            let (instruction, this) = (&body.instructions[index], index);
            let (op, ty, immediate) = (instruction.op, instruction.ty, instruction.immediate);
            index += 1;
            if matches!(op, Op::Nop | Op::Block | Op::Result | Op::Carried) {
                continue;
            }
            let datum = |arg: Value| arg.index().map_or_else(|| self.constant(arg), |at| values[at].clone());
            let args: Vec<(Type, Datum)> =
                body.args(instruction).iter().map(|&arg| (body.type_of(pool, arg), datum(arg))).collect();
            if op.is_structure() {
                let construct = body.construct(instruction.construct());
                let mut supply =
                    |list: List| body.listed(list).zip(&args).for_each(|((at, _), arg)| values[at] = arg.1.clone());
                let arms = || body.listed(construct.arms);
                index = 1 + match op {
                    Op::If if args[0].1.lane(0) != 0 => this,
                    Op::If => arms().next().unwrap().0,
                    Op::Switch => {
                        let named =
                            arms().find(|(_, case)| body.args(case).iter().any(|&it| self.constant(it) == args[0].1));
                        named.or(arms().find(|(_, case)| case.flags.contains(Flags::DEFAULT))).unwrap().0
                    }
                    Op::Loop | Op::Continue => {
                        supply(construct.carried);
                        construct.start as usize
                    }
                    Op::Break => {
                        supply(construct.results);
                        construct.end as usize
                    }
                    _ => panic!("fell into {op:?}"),
                };
                continue;
            }
            values[this] = match op {
                Op::Return => return args.into_iter().next().map_or(Datum::Bits(0), |arg| arg.1),
                Op::Parameter => parameters[immediate as usize].clone(),
                Op::Call => self.call(FunctionId(immediate), &args.into_iter().map(|arg| arg.1).collect::<Vec<_>>()),
                Op::Local => Datum::Bits(self.machine.allocate(body.locals[immediate as usize].size, [])),
                Op::Variable => {
                    let TypeKind::Pointer { pointee, .. } = pool.kind(ty) else { panic!("a variable is a pointer") };
                    let first = args.into_iter().next().map_or_else(|| self.filled(pointee, GARBAGE), |arg| arg.1);
                    self.machine.new_variable(first)
                }
                Op::Intrinsic => Datum::of(
                    ty,
                    (0..).map(|lane| glsl(pool.intrinsics[immediate as usize].opcode, ty, args[0].1.lane(lane))),
                ),
                _ => self.machine.apply(op, ty, immediate, &args),
            };
        }
    }
}

/// The instructions of `GLSL.std.450` that emulation uses: `RoundEven`, `FAbs` and `FindUMsb`.
fn glsl(opcode: u16, ty: Type, x: u64) -> u64 {
    match opcode {
        2 => nearest(ty, real(ty, x).round_ties_even()),
        4 => nearest(ty, real(ty, x).abs()),
        75 => x.checked_ilog2().map_or(u64::MAX, u64::from),
        _ => panic!("the intrinsic {opcode} cannot be run"),
    }
}
