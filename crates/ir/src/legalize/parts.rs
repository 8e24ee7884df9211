//! Rebuilds functions with each value of certain types as several parts. Parameters are split too, and a result of
//! several parts is a struct of them.

use smallvec::{SmallVec, smallvec};

use crate::body::SmallSet;
use crate::{
    Body, Builder, Function, FunctionId, Instruction, Liveness, Mapping, Member, Module, Op, Parts, Pool, Replay,
    StructType, Type, Value,
};

/// An old value's type and its new parts.
#[derive(Clone)]
pub(super) struct Operand {
    pub ty: Type,
    pub parts: Parts<Value>,
}

pub(super) trait Lowering {
    fn replaces(&self, ty: Type) -> bool;

    /// For any type.
    fn part_count(&self, ty: Type) -> usize {
        if self.replaces(ty) { self.part_types(ty).len() } else { 1 }
    }

    /// At most four, for a type that is replaced.
    fn part_types(&self, ty: Type) -> Parts<Type>;

    /// The parts of a constant of a type that is replaced.
    fn split_constant(&mut self, b: &mut Builder, constant: Value) -> Parts<Value>;

    /// The parts of an instruction whose result or some operand is of a type that is replaced.
    fn lower(&mut self, b: &mut Builder, instruction: &Instruction, operands: &[Operand]) -> Parts<Value>;

    /// One integer for a selector of a type that is replaced. Changes `cases` to match.
    fn selector(&mut self, _: &mut Builder, selector: &Operand, _cases: &mut [Value]) -> Value {
        selector.parts[0]
    }
}

/// The functions that the roots reach and that have any of some numeric types, or any tuple of them.
pub(super) fn functions_with(module: &Module, is_wanted: impl Fn(Type) -> bool) -> Vec<FunctionId> {
    let mut numeric = SmallSet::default();
    Type::all_numeric().filter(|&ty| is_wanted(ty)).for_each(|ty| numeric.insert(ty.index()));
    let constants = &module.pool.constants;
    let has_constants = constants.iter().any(|constant| is_wanted(constant.ty));
    let has_results = module.functions.iter().any(|function| is_wanted(function.result));
    let has_some = |function: &Function| {
        let (body, is_wanted_constant) =
            (&function.body, |it: &Value| it.pooled().is_some_and(|it| is_wanted(constants[it].ty)));
        body.types.meets(numeric)
            || function.parameters.iter().chain([&function.result]).any(|&ty| is_wanted(ty))
            || (has_constants && body.lists.iter().any(is_wanted_constant))
            || (has_results && body.callees().any(|callee| is_wanted(module.function(callee).result)))
    };
    if !module.functions.iter().any(has_some) {
        return Vec::new();
    }
    module.callees_first().into_iter().filter(|&id| has_some(module.function(id))).collect()
}

pub(super) fn rebuild_functions(
    b: &mut Builder,
    module: &mut Module,
    functions: &[FunctionId],
    lowering: &mut impl Lowering,
) {
    let mut result_types = Vec::new();
    for id in functions {
        let function = &mut module.functions[id.0 as usize];
        let old = &function.body;
        let parts = vec![[Value::ZERO; 4]; old.instructions.len()];
        let mut split = Split { old, lowering, parts, result_types: &mut result_types };
        function.parameters = function.parameters.iter().flat_map(|&ty| split.types(ty)).collect();
        function.result = split.result_type(b, function.result);
        if !old.instructions.is_empty() {
            split.rebuild(b, function.result);
            b.finish_into(&mut function.body);
        }
    }
}

struct Split<'a, L> {
    old: &'a Body,
    lowering: &'a mut L,
    parts: Vec<[Value; 4]>,
    /// The struct that is returned for each type of several parts.
    result_types: &'a mut Vec<(Type, Type)>,
}

impl<L: Lowering> Split<'_, L> {
    fn types(&self, ty: Type) -> Parts<Type> {
        if self.lowering.replaces(ty) { self.lowering.part_types(ty) } else { smallvec![ty] }
    }

    fn result_type(&mut self, b: &mut Builder, ty: Type) -> Type {
        let types = self.types(ty);
        if let [only] = types[..] {
            return only;
        }
        let known = self.result_types.iter().find(|known| known.0 == ty).map(|known| known.1);
        known.unwrap_or_else(|| self.result_types.push_mut((ty, tuple_type(b, &types))).1)
    }

    fn operand(&mut self, b: &mut Builder, value: Value) -> Operand {
        let ty = self.old.type_of(b, value);
        let parts = match value.index() {
            Some(index) => Parts::from_buf_and_len(self.parts[index], self.lowering.part_count(ty)),
            None if !self.lowering.replaces(ty) => smallvec![value],
            None if b.is_undefined(value) => self.types(ty).iter().map(|&ty| b.undefined(ty)).collect(),
            None => self.lowering.split_constant(b, value),
        };
        Operand { ty, parts }
    }

    fn rebuild(&mut self, b: &mut Builder, result: Type) {
        let liveness = Liveness::of(self.old, b);
        let (mut replay, mut new_args) = (Replay::new(self.old, &liveness), Vec::new());
        while let Some((value, instruction)) = replay.next(b, self) {
            let (&Instruction { op, ty, immediate, flags, .. }, args) = (instruction, self.old.args(instruction));
            let is_replaced = |ty| self.lowering.replaces(ty);
            let is_affected = is_replaced(ty) || args.iter().any(|&arg| is_replaced(self.old.type_of(b, arg)));
            if is_affected || matches!(op, Op::Parameter | Op::Local) {
                let parts = self.instruction(b, instruction, result);
                self.define(b, value, &parts);
            } else {
                new_args.clear();
                new_args.extend(args.iter().map(|&arg| arg.index().map_or(arg, |index| self.parts[index][0])));
                self.parts[value.0 as usize][0] = b.emit_with(op, ty, immediate, flags, &new_args);
            }
        }
    }

    fn instruction(&mut self, b: &mut Builder, instruction: &Instruction, result: Type) -> Parts<Value> {
        let &Instruction { op, ty, immediate, flags, .. } = instruction;
        let args = self.old.args(instruction);
        if !matches!(op, Op::Parameter | Op::Local | Op::Call | Op::Return) {
            if matches!(op, Op::Describe | Op::Report) {
                return Parts::new();
            }
            let operands: SmallVec<[Operand; 4]> = args.iter().map(|&arg| self.operand(b, arg)).collect();
            return self.lowering.lower(b, instruction, &operands);
        }
        let args: SmallVec<[Value; 8]> = args.iter().flat_map(|&arg| self.operand(b, arg).parts).collect();
        match op {
            Op::Parameter => self.types(ty).iter().map(|&ty| b.parameter(ty)).collect(),
            Op::Local => smallvec![b.local(self.old.locals[immediate as usize])],
            Op::Return if args.len() > 1 => {
                let whole = b.emit(Op::Construct, result, &args);
                smallvec![b.emit(op, ty, &[whole])]
            }
            _ => {
                let (count, returned) = (self.types(ty).len() as u32, self.result_type(b, ty));
                let whole = b.emit_with(op, returned, immediate, flags, &args);
                if count == 1 { smallvec![whole] } else { (0..count).map(|index| b.extract(whole, index)).collect() }
            }
        }
    }
}

impl<L: Lowering> Mapping for Split<'_, L> {
    fn part_types(&mut self, _: &mut Builder, _: Value, ty: Type) -> Parts<Type> {
        self.types(ty)
    }

    fn parts(&mut self, b: &mut Builder, value: Value, _: Value) -> Parts<Value> {
        self.operand(b, value).parts
    }

    fn define(&mut self, _: &mut Builder, value: Value, parts: &[Value]) {
        self.parts[value.0 as usize][..parts.len()].copy_from_slice(parts);
    }

    fn scalar(&mut self, b: &mut Builder, value: Value) -> Value {
        self.operand(b, value).parts[0]
    }

    fn selector(&mut self, b: &mut Builder, selector: Value, cases: &mut [Value]) -> Value {
        let selector = self.operand(b, selector);
        if self.lowering.replaces(selector.ty) {
            self.lowering.selector(b, &selector, cases)
        } else {
            selector.parts[0]
        }
    }
}

/// The same instruction for each part, of the given types. An operand of one part serves them all.
pub(super) fn part_by_part(
    b: &mut Builder,
    instruction: &Instruction,
    types: &[Type],
    operands: &[Operand],
) -> Parts<Value> {
    let mut args = SmallVec::<[Value; 8]>::new();
    let one = |(index, &ty): (usize, &Type)| {
        args.clear();
        operands.iter().for_each(|it| args.push(*it.parts.get(index).unwrap_or(&it.parts[0])));
        b.emit_with(instruction.op, ty, instruction.immediate, instruction.flags, &args)
    };
    types.iter().enumerate().map(one).collect()
}

pub(super) fn tuple_type(pool: &mut Pool, types: &[Type]) -> Type {
    let members = types.iter().map(|&ty| Member { name: String::new(), ty, decorations: Vec::new() }).collect();
    pool.struct_type(StructType { members, ..StructType::default() })
}
