//! Statements.

use smallvec::SmallVec;
use tephrite_ir::{self as ir, Effects, Hint, Landmark, SwitchCase};
use tephrite_source::Span;
use tephrite_spirv::{Version, grammar, op};

use super::place::{Place, Root};
use super::{Lowering, location};
use crate::tree::{ExprId, List, Loop, Statement, StatementId, VariableId};

/// A longer chain of `else if`s is laid out flat, as SPIR-V limits how deep selections nest.
const MAX_NESTED_ARMS: usize = 16;
/// A larger aggregate stays in memory, where changing a part does not copy the rest.
const MAX_SCALARS_IN_A_VALUE: u32 = 64;

impl Lowering<'_> {
    pub(super) fn lives_in_memory(&self, id: VariableId) -> bool {
        let (variable, contents) = (&self.shader[id], self.shader.types.contents(self.shader[id].ty));
        let is_large = match contents.count {
            0 => contents.depth > 0,
            count => count > MAX_SCALARS_IN_A_VALUE,
        };
        variable.needs_memory || contents.opaque || (is_large && variable.written)
    }

    fn declare(&mut self, id: VariableId) {
        self.b.location = location(self.shader[id].span);
        let place = self.local(self.shader[id].ty, self.lives_in_memory(id));
        self.describe(id, &place);
        self.places[id.0 as usize] = Some(place);
    }

    /// Tells debuggers of a variable whose place has just been made, or is a function's parameter.
    pub(super) fn describe(&mut self, id: VariableId, place: &Place) {
        let variable = &self.shader[id];
        if !self.options.describe_variables || variable.name.is_none() || !place.is_whole() {
            return;
        }
        let (name, location) = (self.name(variable.name), location(variable.span));
        let source = |ty| ir::SourceVariable { name, location, ty, offsets: Vec::new() };
        match place.root {
            Root::Pointer(pointer) if matches!(self.b.body().op_of(pointer), ir::Op::Variable | ir::Op::Parameter) => {
                self.b.describe_memory(pointer, source(ir::Type::VOID));
            }
            Root::Pointer(_) => {}
            _ if self.shader.types.contents(variable.ty).opaque => {}
            Root::Value(value) => self.b.describe_value(value, source(self.b.type_of(value))),
            Root::Variable(held) => {
                let ty = self.ty(variable.ty);
                self.b.describe_variable(held, source(ty));
            }
        }
    }

    pub(super) fn landmark(&mut self, landmark: Landmark) {
        if self.options.describe_variables {
            self.b.landmark(landmark);
        }
    }

    /// Lets a debugger stop at a statement that only jumps.
    fn mark_jump(&mut self, span: Span) {
        self.b.location = location(span);
        self.landmark(Landmark::Statement);
    }

    fn block(&mut self, list: List) {
        let statements = &self.shader.sequences[list.range()];
        let declares = |&id: &StatementId| matches!(self.shader[id], Statement::Declare(..));
        let is_scope = self.options.describe_variables && statements.iter().any(declares);
        if is_scope {
            self.b.landmark(Landmark::ScopeStart);
        }
        statements.iter().for_each(|&id| self.statement(id));
        if is_scope {
            self.b.landmark(Landmark::ScopeEnd);
        }
    }

    fn initialize(&mut self, id: VariableId, initializer: Option<ExprId>, is_declared: bool) {
        let value = initializer.map(|initializer| self.value(initializer));
        if let Some(value) = value.filter(|&value| !is_declared && self.can_be_value(id, value)) {
            let place = self.temporary(value, self.shader[id].ty);
            self.b.location = location(self.shader[id].span);
            self.describe(id, &place);
            self.places[id.0 as usize] = Some(place);
            return;
        }
        if !is_declared {
            self.declare(id);
        }
        if let Some(value) = value {
            let place = self.variable(id);
            self.store(&place, value);
        }
    }

    /// Whether a variable is just a name for its first value. A constant is put in a table if it is indexed at run time.
    pub(super) fn can_be_value(&self, id: VariableId, value: ir::Value) -> bool {
        let variable = &self.shader[id];
        !variable.written && (!variable.needs_memory || value.is_constant())
    }

    pub(super) fn statement(&mut self, id: StatementId) {
        match self.shader[id] {
            Statement::Expr(expression) => _ = self.value(expression),
            Statement::Declare(variable, initializer) => self.initialize(variable, initializer, false),
            Statement::Block(list) => self.block(list),
            Statement::If { .. } => self.selection(id),
            Statement::Loop(repeated) => self.repetition(repeated),
            Statement::Switch { selector, body, hint } => self.switch(selector, body, hint),
            Statement::Label(_) => {}
            Statement::Break(span) => {
                self.mark_jump(span);
                self.frame.break_label.inspect(|&label| self.b.break_from(label));
            }
            Statement::Continue(span) => {
                self.mark_jump(span);
                self.frame.continue_label.inspect(|&label| self.b.break_from(label));
            }
            Statement::Return(value, span) => {
                self.mark_jump(span);
                let value = value.map(|value| self.value(value));
                self.leave_function(value);
            }
            Statement::Discard(span) => {
                self.b.location = location(span);
                let opcode = if self.has_version(Version::V1_6) { op::TerminateInvocation } else { op::Kill };
                self.bare(opcode, Effects::Terminates);
            }
            Statement::Demote => self.bare(op::DemoteToHelperInvocation, Effects::Writes),
            Statement::Terminate(opcode) => self.bare(opcode, Effects::Terminates),
        }
    }

    fn bare(&mut self, opcode: u16, effects: Effects) {
        grammar::instruction(opcode).inspect(|entry| self.need_entry(entry));
        self.instruction(opcode, effects, ir::Type::VOID, &[]);
    }

    fn selection(&mut self, first: StatementId) {
        let mut arms = SmallVec::<[(ExprId, StatementId, Hint); 4]>::new();
        let mut rest = Some(first);
        while let Some(Statement::If { condition, then, otherwise, hint }) = rest.map(|id| self.shader[id]) {
            arms.push((condition, then, hint));
            rest = otherwise;
        }
        let exit = (arms.len() > MAX_NESTED_ARMS).then(|| self.b.begin_block());
        for &(condition, then, hint) in &arms {
            let condition = self.value(condition);
            self.b.begin_if_with(condition, hint);
            self.statement(then);
            match exit {
                Some(exit) => {
                    self.b.break_from(exit);
                    self.b.end();
                }
                None => self.b.begin_else(),
            }
        }
        rest.inspect(|&otherwise| self.statement(otherwise));
        (0..if exit.is_some() { 1 } else { arms.len() }).for_each(|_| self.b.end());
    }

    fn repetition(&mut self, Loop { prelude, condition, step, body, tests_first, hint }: Loop) {
        let repeat = self.b.begin_loop(if hint == Hint::Unroll { Hint::DriverUnroll } else { hint });
        let test = |this: &mut Self| {
            prelude.inspect(|&prelude| this.statement(prelude));
            if let Some(condition) = condition.map(|condition| this.value(condition)) {
                this.b.break_unless(condition, repeat);
            }
        };
        if tests_first {
            test(self);
        }
        let round = self.b.begin_block();
        let outer = (self.frame.break_label.replace(repeat), self.frame.continue_label.replace(round));
        self.statement(body);
        (self.frame.break_label, self.frame.continue_label) = outer;
        self.b.end();
        step.inspect(|&step| _ = self.value(step));
        if !tests_first {
            test(self);
        }
        self.b.end();
    }

    /// Whether control certainly does not reach the end of a statement.
    fn leaves(&self, id: StatementId) -> bool {
        match self.shader[id] {
            Statement::Break(_)
            | Statement::Continue(_)
            | Statement::Return(..)
            | Statement::Discard(_)
            | Statement::Terminate(_) => true,
            Statement::Block(list) => self.shader.sequences[list.range()].last().is_some_and(|&last| self.leaves(last)),
            _ => false,
        }
    }

    fn switch(&mut self, selector: ExprId, body: List, hint: Hint) {
        let (selector, body) = (self.value(selector), &self.shader.sequences[body.range()]);
        let is_label = |this: &Self, id: StatementId| matches!(this.shader[id], Statement::Label(_));
        let groups: Vec<&[StatementId]> = body.chunk_by(|&a, &b| is_label(self, a) || !is_label(self, b)).collect();
        let mut cases = vec![SwitchCase::default(); groups.len()];
        for (case, &group) in cases.iter_mut().zip(&groups) {
            case.falls_through = !group.iter().any(|&id| self.leaves(id));
            for &id in group {
                match self.shader[id] {
                    Statement::Label(Some(value)) => {
                        let ty = self.b.type_of(selector);
                        case.values.push(self.b.number(ty, value));
                    }
                    Statement::Label(None) => case.default = true,
                    // Its scope takes in the later cases.
                    Statement::Declare(variable, _) => self.declare(variable),
                    _ => {}
                }
            }
        }
        cases.last_mut().into_iter().for_each(|last| last.falls_through = false);
        let mut switch = self.b.begin_switch(selector, cases, hint);
        let outer = self.frame.break_label.replace(switch.label);
        for group in groups {
            self.b.begin_case(&mut switch);
            for &id in group {
                match self.shader[id] {
                    Statement::Declare(variable, initializer) => self.initialize(variable, initializer, true),
                    _ => self.statement(id),
                }
            }
        }
        self.frame.break_label = outer;
        self.b.end_switch(switch);
    }

    /// Whether a place can stand for a variable with these needs.
    pub(super) fn can_host(&self, root: Root, id: VariableId) -> bool {
        matches!(root, Root::Pointer(_)) || !self.shader[id].needs_memory
    }
}
