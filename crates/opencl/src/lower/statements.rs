//! Statements whose control flow is already structured.

use tephrite_ir::{self as ir, Hint, Landmark, SwitchCase, Value};
use tephrite_source::Pos;

use super::Lowering;
use crate::flow;
use crate::tree::{Block, ExprId, List, Loop, Stmt, StmtId, Switch, VariableId};

/// A longer chain of `else if`s is laid out flat, so that its length does not add to the depth of nesting.
const MAX_NESTED_CHAIN: usize = 8;

type Condition<'f, 'a> = &'f mut dyn FnMut(&mut Lowering<'a>, usize) -> (Value, Hint);

impl<'a> Lowering<'a> {
    pub(super) fn statement(&mut self, id: StmtId) {
        if !self.b.is_reachable() {
            return;
        }
        match self.tree[id] {
            Stmt::Expr(expr) => _ = self.partial(expr),
            Stmt::Initialize(variable, value) => {
                let place = self.variable_place(variable);
                self.initialize(place, value);
            }
            Stmt::Block(block) => {
                self.declare_variables(block);
                if !self.block_with_jumps(id, block) {
                    self.statements(self.tree.list(block.items));
                }
                self.end_variables(block);
            }
            Stmt::If(arms) => self.if_statement(arms),
            Stmt::Loop(it) => self.loop_statement(&self.tree[it]),
            Stmt::Switch(it) => match &self.tree[it] {
                switch if switch.is_regular => self.switch_statement(switch),
                switch => self.irregular_switch(switch),
            },
            Stmt::Label => {}
            Stmt::Goto(label, pos) => {
                self.mark_jump(pos);
                self.goto(id, label);
            }
            Stmt::Break(pos) => self.jump(self.frame.breaks.last().copied(), pos),
            Stmt::Continue(pos) => self.jump(self.frame.continues.last().copied(), pos),
            Stmt::Return(value, pos) => {
                self.locate(pos);
                self.return_statement(value);
            }
        }
    }

    pub(super) fn statements(&mut self, items: &[u32]) {
        for &item in items {
            self.statement(StmtId(item));
        }
    }

    fn jump(&mut self, target: Option<ir::Label>, pos: Pos) {
        self.mark_jump(pos);
        target.inspect(|&label| self.b.break_from(label));
    }

    fn end_variables(&mut self, block: Block) {
        if !self.tree.list(block.variables).is_empty() {
            self.landmark(Landmark::ScopeEnd);
        }
    }

    fn declare_variables(&mut self, block: Block) {
        if let Some(&first) = self.tree.list(block.variables).first() {
            self.locate(self.tree[VariableId(first)].pos);
            self.landmark(Landmark::ScopeStart);
        }
        for &variable in self.tree.list(block.variables) {
            self.declare(VariableId(variable));
        }
        if self.options.zero_variables && !self.in_library {
            let initialized = self.tree.list(block.items).iter().filter_map(|&item| match self.tree[StmtId(item)] {
                Stmt::Initialize(variable, _) => Some(variable.0),
                _ => None,
            });
            let initialized: std::collections::BTreeSet<_> = initialized.collect();
            for &variable in self.tree.list(block.variables).iter().filter(|variable| !initialized.contains(variable)) {
                self.clear_variable(VariableId(variable));
            }
        }
    }

    fn return_statement(&mut self, value: Option<ExprId>) {
        let result = match value.zip(self.frame.result) {
            Some((value, address)) => {
                self.initialize(self.pointed_place(address, self.type_of(value).unqualified()), value);
                None
            }
            None => value.map(|value| (self.value(value), self.type_of(value))).filter(|(_, ty)| !ty.is_void()),
        };
        self.b.return_value(result.map(|(value, _)| value));
    }

    /// Takes the first of `count` arms whose condition holds, or else arm `count`.
    pub(super) fn branches(
        &mut self,
        count: usize,
        condition: Condition<'_, 'a>,
        arm: &mut dyn FnMut(&mut Self, usize),
    ) {
        let flat = (count > MAX_NESTED_CHAIN).then(|| self.b.begin_block());
        for index in 0..count {
            let (truth, hint) = condition(self, index);
            self.b.begin_if_with(truth, hint);
            arm(self, index);
            match flat {
                Some(chain) => {
                    self.b.break_from(chain);
                    self.b.end();
                }
                None => self.b.begin_else(),
            }
        }
        arm(self, count);
        for _ in 0..if flat.is_some() { 1 } else { count } {
            self.b.end();
        }
    }

    fn weights(&self, condition: ExprId) -> Hint {
        let mut weights = self.body.iter().flat_map(|body| &body.weights);
        weights.find(|&&(weighed, _)| weighed == condition).map_or(Hint::None, |&(_, hint)| hint)
    }

    fn if_statement(&mut self, list: List) {
        let (arms, otherwise) = self.tree.list(list).as_chunks::<2>();
        let body = |index: usize| arms.get(index).map(|arm| &arm[1]).or(otherwise.first()).map(|&body| StmtId(body));
        let is_entered = (0..=arms.len()).filter_map(body).any(|body| self.is_entered(body));
        let mut condition = |this: &mut Self, index: usize| {
            let [condition, body] = arms[index];
            let truth = match is_entered {
                true => this.condition_or_entry(ExprId(condition), StmtId(body)),
                false => this.truth(ExprId(condition)),
            };
            (truth, this.weights(ExprId(condition)))
        };
        self.branches(arms.len(), &mut condition, &mut |this, index| {
            body(index).into_iter().for_each(|it| this.statement(it))
        });
    }

    fn loop_statement(&mut self, it: &Loop) {
        let exit = self.b.begin_loop(it.hint);
        if let Some(condition) = it.condition.filter(|_| it.tests_first) {
            let truth = match self.is_entered(it.body) {
                true => self.condition_or_entry(condition, it.body),
                false => self.truth(condition),
            };
            self.leave_unless(truth, self.weights(condition), exit);
        }
        let round = self.b.begin_block();
        self.frame.breaks.push(exit);
        self.frame.continues.push(round);
        self.statement(it.body);
        self.frame.breaks.pop();
        self.frame.continues.pop();
        self.b.end();
        if let Some(step) = it.step {
            self.partial(step);
        }
        if let Some(condition) = it.condition.filter(|_| !it.tests_first) {
            let truth = self.truth(condition);
            self.leave_unless(truth, Hint::None, exit);
        }
        self.b.end();
    }

    fn leave_unless(&mut self, truth: Value, hint: Hint, exit: ir::Label) {
        self.b.begin_if_with(truth, hint);
        self.b.begin_else();
        self.b.break_from(exit);
        self.b.end();
    }

    fn switch_statement(&mut self, switch: &Switch) {
        let Stmt::Block(block) = self.tree[switch.body] else { unreachable!("the body of a statement is a block") };
        let selector = self.value(switch.selector);
        let (items, ty) = (self.tree.list(block.items), self.b.type_of(selector));
        // Each run of labels becomes one case, with the statements up to the next.
        let (mut cases, mut bodies) = (Vec::<SwitchCase>::new(), Vec::<std::ops::Range<usize>>::new());
        for case in &switch.cases {
            let at = items.partition_point(|&item| item < case.label.0);
            if bodies.last().is_none_or(|body| body.start != at) {
                bodies.last_mut().into_iter().for_each(|body| body.end = at);
                cases.push(SwitchCase::default());
            } else {
                bodies.pop();
            }
            bodies.push(at + 1..items.len());
            let last = cases.len() - 1;
            match case.values {
                Some((low, high)) => {
                    cases[last]
                        .values
                        .extend((0..=high.wrapping_sub(low)).map(|it| self.b.number(ty, low.wrapping_add(it))));
                }
                None => cases[last].default = true,
            }
        }
        for (case, body) in cases.iter_mut().zip(&bodies) {
            case.falls_through = flow::items_may_complete(self.tree, &items[body.clone()]);
        }
        self.declare_variables(block);
        let mut open = self.b.begin_switch(selector, cases, Hint::None);
        self.frame.breaks.push(open.label);
        for body in bodies {
            self.b.begin_case(&mut open);
            self.statements(&items[body]);
        }
        self.frame.breaks.pop();
        self.b.end_switch(open);
        self.end_variables(block);
    }
}
