//! Mutable variables, and the bookkeeping that turns them into SSA in one sweep.
//!
//! Each variable has one current value. An arm logs the first change that it makes to each variable from outside,
//! so that a branch can record what has changed since its target opened, and the arm's end can undo it. Where
//! the branches to one place disagree, a result is made.
//!
//! A loop learns which variables it carries only as they are used. The first use makes a `Carried` value and
//! puts it in place of the variable's value as of the loop's start. If the loop turns out not to change the
//! variable, that value becomes an alias of the first one.

use crate::{Builder, ConstructId, Flags, Op, SourceVariable, Type, Value};

/// Whether so many variables should stay in memory. As values, each may need an operand on each branch.
pub fn too_many_merges(variables: usize, branches: usize) -> bool {
    variables.saturating_mul(branches) > 1 << 21
}

/// A mutable variable. It lasts to the end of the arm that declares it, and starts undefined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Debug)]
pub struct Variable(pub(super) u32);

impl Variable {
    /// The variable that was declared `count` after this one.
    pub const fn plus(self, count: u32) -> Variable {
        Variable(self.0 + count)
    }
}

const NO_ROW: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct State {
    ty: Type,
    /// None while it is undefined.
    value: Option<Value>,
    /// The arm that has logged its old value.
    logged_in: u32,
    /// How many of the open loops declare or carry it.
    loops: u32,
    /// Its row in the table of the merge under way.
    row: u32,
}

#[derive(Clone, Copy)]
struct Undo {
    variable: Variable,
    value: Option<Value>,
    logged_in: u32,
}

/// What a variable holds at one branch. A later entry overrides an earlier one.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    branch: u32,
    variable: Variable,
    value: Option<Value>,
}

/// The branches to one place.
#[derive(Default)]
pub(super) struct Join {
    pub branches: Vec<Value>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(super) struct CarriedVariable {
    pub variable: Variable,
    pub value: Value,
    pub first: Option<Value>,
}

/// A branch that leaves a loop.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub depth: usize,
    pub continues: bool,
    pub branch: u32,
}

#[derive(Default)]
pub(super) struct Variables {
    states: Vec<State>,
    log: Vec<Undo>,
    has_aliases: bool,
    /// Variables, in order, with their entries in [`Pool::source_variables`](crate::Pool::source_variables).
    described: Vec<(Variable, u32)>,
}

/// The values of some variables at each branch to one place.
#[derive(Default)]
pub(super) struct Table {
    pub variables: Vec<Variable>,
    /// One row for each variable, with a cell for each branch.
    pub cells: Vec<Option<Value>>,
}

impl Variables {
    pub(super) fn clear(&mut self) {
        self.states.clear();
        self.log.clear();
        self.described.clear();
        self.has_aliases = false;
    }

    pub(super) fn next(&self) -> Variable {
        Variable(self.states.len() as u32)
    }

    pub(super) fn log_length(&self) -> usize {
        self.log.len()
    }

    pub(super) fn type_of(&self, variable: Variable) -> Type {
        self.states[variable.0 as usize].ty
    }

    /// Undoes every change since the log had this length.
    pub(super) fn rewind(&mut self, length: usize) {
        for undo in self.log.drain(length..).rev() {
            let state = &mut self.states[undo.variable.0 as usize];
            (state.value, state.logged_in) = (undo.value, undo.logged_in);
        }
    }

    /// Makes the changes since the log had this length those of the enclosing arm, whose own variables start at `own`.
    pub(super) fn hand_over(&mut self, length: usize, arm: u32, own: Variable) {
        let mut kept = length;
        for index in length..self.log.len() {
            let undo = self.log[index];
            self.states[undo.variable.0 as usize].logged_in = arm;
            if undo.variable < own && undo.logged_in != arm {
                self.log[kept] = undo;
                kept += 1;
            }
        }
        self.log.truncate(kept);
    }

    /// Gives a variable the value that it had before a loop.
    pub(super) fn leave_loop(&mut self, carried: &CarriedVariable) {
        let state = &mut self.states[carried.variable.0 as usize];
        state.value = carried.first;
        state.loops -= 1;
    }

    pub(super) fn entry(&self, branch: u32, variable: Variable) -> Entry {
        Entry { branch, variable, value: self.states[variable.0 as usize].value }
    }

    /// The variables that have changed since the log had this length.
    pub(super) fn changed_since(&self, length: usize) -> impl Iterator<Item = Variable> {
        self.log[length..].iter().map(|undo| undo.variable)
    }

    /// Fills `table` with the variables that a join has entries for. Other cells take the current value.
    pub(super) fn tabulate(&mut self, join: &Join, table: &mut Table) {
        let width = join.branches.len();
        table.variables.clear();
        table.cells.clear();
        for entry in &join.entries {
            let state = &mut self.states[entry.variable.0 as usize];
            if state.row == NO_ROW {
                state.row = table.variables.len() as u32;
                table.variables.push(entry.variable);
                table.cells.resize(table.cells.len() + width, state.value);
            }
            table.cells[state.row as usize * width + entry.branch as usize] = entry.value;
        }
    }

    pub(super) fn row(&self, variable: Variable) -> Option<usize> {
        let row = self.states[variable.0 as usize].row;
        (row != NO_ROW).then_some(row as usize)
    }

    pub(super) fn release(&mut self, table: &Table) {
        for variable in &table.variables {
            self.states[variable.0 as usize].row = NO_ROW;
        }
    }
}

impl Builder {
    /// A variable of any type but a typed logical pointer or an opaque one.
    pub fn declare(&mut self, ty: Type) -> Variable {
        let variable = self.variables.next();
        let loops = self.control.loops.len() as u32;
        self.variables.states.push(State { ty, value: None, logged_in: 0, loops, row: NO_ROW });
        variable
    }

    /// The variable that will be declared next.
    pub(crate) fn next_variable(&self) -> Variable {
        self.variables.next()
    }

    /// A variable that starts with a value.
    pub fn declare_as(&mut self, value: Value) -> Variable {
        let variable = self.declare(self.type_of(value));
        self.set(variable, value);
        variable
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        if self.reachable {
            self.carry(variable);
        }
        self.get_settled(variable)
    }

    /// Like [`Builder::get`], for a variable that no open loop sets, unless that loop also declares it. The value is
    /// not carried, so what is built on it folds at once.
    #[inline]
    pub fn get_settled(&mut self, variable: Variable) -> Value {
        let ty = self.variables.type_of(variable);
        if !self.reachable {
            return self.undefined(ty);
        }
        match self.variables.states[variable.0 as usize].value {
            Some(value) => self.resolve(value),
            None => self.undefined(ty),
        }
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        if self.reachable {
            debug_assert_eq!(self.variables.type_of(variable), self.type_of(value));
            self.assign(variable, (!self.is_undefined(value)).then_some(value));
            if let Ok(found) = self.variables.described.binary_search_by_key(&variable, |described| described.0) {
                self.report_value(self.variables.described[found].1, value);
            }
        }
    }

    /// Has each value of the variable that was declared last described as that of a source variable.
    pub fn describe_variable(&mut self, variable: Variable, source: SourceVariable) {
        let index = self.add_source_variable(source, &[]);
        self.variables.described.push((variable, index));
    }

    pub(super) fn assign(&mut self, variable: Variable, value: Option<Value>) {
        self.carry(variable);
        let state = &mut self.variables.states[variable.0 as usize];
        if let Some(frame) = self.control.innermost()
            && variable < frame.first_variable
            && state.logged_in != frame.arm
        {
            self.variables.log.push(Undo { variable, value: state.value, logged_in: state.logged_in });
            state.logged_in = frame.arm;
        }
        state.value = value;
    }

    /// Has every open loop carry a variable from outside it.
    #[inline]
    fn carry(&mut self, variable: Variable) {
        while let Some(&depth) = self.control.loops.get(self.variables.states[variable.0 as usize].loops as usize) {
            self.carry_in(variable, depth);
        }
    }

    fn carry_in(&mut self, variable: Variable, depth: usize) {
        let State { ty, value: first, .. } = self.variables.states[variable.0 as usize];
        let ConstructId(id) = self.control.frames[depth].id;
        let value = self.push(Op::Carried, ty, id, Flags::NONE, &[Value::ZERO]);
        let state = &mut self.variables.states[variable.0 as usize];
        state.value = Some(value);
        state.loops += 1;
        self.control.frames[depth].carried.push(CarriedVariable { variable, value, first });
        // Exits that are already built may be taken in a later round, after the variable has changed.
        for index in 0..self.control.frames[depth].exits.len() {
            let exit = self.control.frames[depth].exits[index];
            let target = &mut self.control.frames[exit.depth];
            if variable < target.first_variable {
                target.join(exit.continues).entries.push(Entry { branch: exit.branch, variable, value: Some(value) });
            }
        }
    }

    /// Withdraws a carried value in favour of the value that it always has.
    pub(super) fn alias(&mut self, carried: Value, same: Value) {
        let instruction = &mut self.body.instructions[carried.0 as usize];
        (instruction.op, instruction.immediate) = (Op::Nop, same.0);
        self.variables.has_aliases = true;
    }

    #[inline]
    pub(super) fn resolve(&self, mut value: Value) -> Value {
        while self.variables.has_aliases
            && let Some(alias) = self.body.definition(value)
            && alias.op == Op::Nop
        {
            value = Value(alias.immediate);
        }
        value
    }

    pub(super) fn resolve_aliases(&mut self) {
        if self.variables.has_aliases {
            for index in 0..self.body.lists.len() {
                let (old, new) = (self.body.lists[index], self.resolve(self.body.lists[index]));
                self.body.has_unfolded_code |= old != new && new.is_constant();
                self.body.lists[index] = new;
            }
        }
    }
}
