//! Checks that a module keeps the IR's rules. For each function that a root reaches:
//!
//! - parameters come first and match the signature, and no call leads back to the function;
//! - constructs nest, each arm ends in a terminator, and each construct's lists name exactly its own instructions;
//! - branches stay inside their targets and supply their results or carried values;
//! - each value is visible where it is used;
//! - the types of each operation fit ([`typing`](crate::typing)).

use crate::text::describe_instruction;
use crate::typing::{Checked, check_types, require};
use crate::{Body, Construct, Effects, Flags, Function, Instruction, Linkage, List, Module, Op, Type, Value};

/// The first fault, with its function and instruction as the text form shows them.
pub fn verify(module: &Module) -> Result<(), String> {
    let mut is_checked = vec![false; module.functions.len()];
    for id in module.callees_first() {
        let function = module.function(id);
        let (name, body) = (&function.name, &function.body);
        if body.callees().any(|callee| !is_checked[callee.0 as usize]) {
            return Err(format!("`{name}` is recursive"));
        }
        is_checked[id.0 as usize] = true;
        if function.linkage == Linkage::Import {
            continue;
        }
        let mut verifier = Verifier::new(module, function);
        for (index, instruction) in body.instructions.iter().enumerate() {
            let describe = |fault| format!("in `{name}`, at `{}`: {fault}", describe_instruction(module, body, index));
            verifier.instruction(index, instruction).map_err(describe)?;
        }
        if !verifier.open.is_empty() || verifier.is_reachable {
            return Err(format!("`{name}` does not end in a terminator"));
        }
    }
    Ok(())
}

/// An open construct, and the branches and arms that have named it so far.
struct Open {
    start: usize,
    /// How many values were visible when it opened.
    outer_values: usize,
    breaks: Vec<Value>,
    continues: Vec<Value>,
    arms: Vec<Value>,
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    body: &'a Body,
    open: Vec<Open>,
    /// The place in `open` of each construct that is open.
    depths: Vec<Option<usize>>,
    is_visible: Vec<bool>,
    visible: Vec<usize>,
    is_reachable: bool,
}

impl<'a> Verifier<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        let body = &function.body;
        let (depths, is_visible) = (vec![None; body.constructs.len()], vec![false; body.instructions.len()]);
        Self { module, function, body, open: Vec::new(), depths, is_visible, visible: Vec::new(), is_reachable: true }
    }

    fn instruction(&mut self, index: usize, instruction: &Instruction) -> Checked {
        let (op, args) = (instruction.op, self.body.args(instruction));
        let parameter = self.function.parameters.get(index);
        require(parameter.copied() == (op == Op::Parameter).then_some(instruction.ty), "the parameters do not match")?;
        if op == Op::Nop {
            return Ok(());
        }
        let is_visible = |arg: &Value| arg.index().is_none_or(|index| self.is_visible.get(index) == Some(&true));
        require(args.iter().all(is_visible), "an argument is not visible here")?;
        let ends_arm = matches!(op, Op::Else | Op::Case | Op::End);
        require(!ends_arm || !self.is_reachable, "the arm before it does not end in a terminator")?;
        require(ends_arm || self.is_reachable || op == Op::Carried, "it cannot be reached")?;
        if op.is_structure() {
            return self.structure(index, instruction, self.body.construct(instruction.construct()));
        }
        require(
            op != Op::Parameter || instruction.immediate as usize == index,
            "the parameter has the wrong position",
        )?;
        check_types(self.module, self.function, instruction)?;
        self.is_reachable = instruction.effects(&self.module.pool) != Effects::Terminates;
        self.show(index);
        Ok(())
    }

    fn show(&mut self, index: usize) {
        self.is_visible[index] = true;
        self.visible.push(index);
    }

    fn type_of(&self, value: Value) -> Type {
        self.body.type_of(&self.module.pool, value)
    }

    fn supplies(&self, branch: &Instruction, merged: List) -> Checked {
        let types = |values: &[Value]| values.iter().map(|&value| self.type_of(value)).collect::<Vec<_>>();
        require(types(self.body.args(branch)) == types(self.body.list(merged)), "it supplies the wrong types")
    }

    fn structure(&mut self, index: usize, instruction: &Instruction, construct: &Construct) -> Checked {
        let (op, args, this) = (instruction.op, self.body.args(instruction), Value::from_index(index));
        let is_listed =
            |list| args.first().and_then(|at| self.body.list(list).get(at.small()? as usize)) == Some(&this);
        if op == Op::Result {
            let is_in_place =
                is_listed(construct.results) && args[0].small() == Some(this.0.wrapping_sub(construct.end + 1));
            self.show(index);
            return require(is_in_place, "it is not in its place after its construct");
        }
        if op.opens_construct() {
            return self.begin(index, instruction, construct);
        }
        let depth = self.depths[instruction.immediate as usize].ok_or("its construct is not open")?;
        match op {
            Op::Carried => return require(is_listed(construct.carried), "its loop does not list it"),
            Op::Break => {
                self.supplies(instruction, construct.results)?;
                self.open[depth].breaks.push(this);
            }
            Op::Continue => {
                self.supplies(instruction, construct.carried)?;
                self.open[depth].continues.push(this);
            }
            _ => {
                require(depth + 1 == self.open.len(), "it belongs to another construct")?;
                self.visible.drain(self.open[depth].outer_values..).for_each(|index| self.is_visible[index] = false);
                if op == Op::End {
                    return self.end(index, instruction, construct);
                }
                self.open[depth].arms.push(this);
            }
        }
        self.is_reachable = matches!(op, Op::Else | Op::Case);
        Ok(())
    }

    fn begin(&mut self, index: usize, instruction: &Instruction, construct: &Construct) -> Checked {
        require(construct.start as usize == index, "its construct starts elsewhere")?;
        let types: Vec<Type> = self.body.args(instruction).iter().map(|&arg| self.type_of(arg)).collect();
        match instruction.op {
            Op::If => require(types == [Type::BOOL], "the condition is not a boolean")?,
            Op::Switch => {
                require(matches!(types[..], [ty] if ty.is_int() && !ty.is_vector()), "the selector is not an integer")?
            }
            _ => self.supplies(instruction, construct.carried)?,
        }
        self.depths[instruction.immediate as usize] = Some(self.open.len());
        let (breaks, continues, arms) = Default::default();
        self.open.push(Open { start: index, outer_values: self.visible.len(), breaks, continues, arms });
        self.body.listed(construct.carried).for_each(|(index, _)| self.show(index));
        self.is_reachable = instruction.op != Op::Switch;
        Ok(())
    }

    fn end(&mut self, index: usize, instruction: &Instruction, construct: &Construct) -> Checked {
        let (body, open) = (self.body, self.open.pop().ok_or("nothing is open")?);
        self.depths[instruction.immediate as usize] = None;
        self.is_reachable = !open.breaks.is_empty();
        require(construct.end as usize == index, "its construct ends elsewhere")?;
        let lists =
            [(construct.breaks, &open.breaks), (construct.continues, &open.continues), (construct.arms, &open.arms)];
        require(lists.iter().all(|(listed, seen)| body.list(*listed) == &seen[..]), "its construct's lists are wrong")?;
        let opening = &body.instructions[open.start];
        require(open.continues.is_empty() != (opening.op == Op::Loop), "a loop is continued, and nothing else is")?;
        let arms: Vec<&Instruction> = body.listed(construct.arms).map(|(_, arm)| arm).collect();
        match opening.op {
            Op::If => require(matches!(arms[..], [arm] if arm.op == Op::Else), "an `if` has one `else`"),
            Op::Switch => {
                let mut cases: Vec<Value> = arms.iter().flat_map(|arm| body.args(arm)).copied().collect();
                cases.sort_unstable();
                let selector = self.type_of(body.args(opening)[0]);
                let fits =
                    |&case: &Value| self.module.pool.scalar_bits(case).is_some() && self.type_of(case) == selector;
                require(cases.iter().all(fits), "a case is not a constant of the selector's type")?;
                require(cases.is_sorted_by(|x, y| x < y), "a case is repeated")?;
                let defaults = arms.iter().filter(|arm| arm.flags.contains(Flags::DEFAULT)).count();
                require(
                    defaults == 1 && arms.iter().all(|arm| arm.op == Op::Case),
                    "a `switch` has cases, and one default",
                )
            }
            _ => require(arms.is_empty(), "it has no arms"),
        }
    }
}
