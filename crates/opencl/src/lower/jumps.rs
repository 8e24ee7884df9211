//! Removes `goto`, and `case` labels that break the nesting.
//!
//! A jump belongs to the smallest block that holds both its ends. Where a block's jumps lead to its own items and
//! form proper loops, they are plain breaks and continues of constructs around those items.
//!
//! Any other block is guarded, which works for every graph, irreducible ones too, in linear size. One variable holds
//! the label that is sought, or 0. A jump sets it and leaves its segment of the block. Each segment runs if no label
//! is sought or if it holds that label, conditions on the way down to a label give way to it, and the label clears
//! the variable. The items that backward jumps span repeat while a label among them is sought, and no others, so that
//! work-items reconverge after them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tephrite_ir::{self as ir, Hint, Op, Value};

use super::Lowering;
use crate::tree::{Block, ExprId, Jump, Stmt, StmtId, Switch};

/// A block that needs more constructs than this is guarded, so that its nesting stays shallow.
const MAX_SCOPES: usize = 48;

#[derive(Clone, Copy)]
enum Route {
    Break(ir::Label),
    Continue(ir::Label),
    /// Sets the sought label, and leaves this segment.
    Seek(ir::Label),
}

#[derive(Default)]
pub(super) struct Routes {
    sought: ir::Variable,
    by_goto: FxHashMap<StmtId, Route>,
}

/// A jump of one block, with the positions of the items that hold its ends.
#[derive(Clone, Copy)]
struct Edge {
    goto: StmtId,
    from: usize,
    to: usize,
}

/// A construct around some items. Jumps lead to the start of a loop, and to the end of any other.
struct Scope {
    items: Range<usize>,
    is_loop: bool,
    gotos: Vec<StmtId>,
}

/// What the sought variable holds for a label.
fn code(label: StmtId) -> u64 {
    u64::from(label.0) + 1
}

impl<'a> Lowering<'a> {
    pub(super) fn prepare_jumps(&mut self) {
        if self.body.is_some_and(|body| !body.jumps.is_empty()) {
            self.frame.routes.by_goto.clear();
            self.frame.routes.sought = self.b.declare_as(Value::ZERO);
        }
    }

    /// The statements inside a block.
    fn inside(&self, id: StmtId) -> Range<StmtId> {
        match self.tree[id] {
            Stmt::Block(block) => block.first..id,
            _ => id..id,
        }
    }

    fn jumps_into(&self, range: &Range<StmtId>) -> &'a [Jump] {
        let jumps = self.body.map_or(&[][..], |body| &body.jumps);
        &jumps[jumps.partition_point(|jump| jump.to < range.start)..jumps.partition_point(|jump| jump.to < range.end)]
    }

    /// Whether a jump from outside a block leads into it.
    pub(super) fn is_entered(&self, block: StmtId) -> bool {
        let inside = self.inside(block);
        self.jumps_into(&inside).iter().any(|jump| !inside.contains(&jump.from))
    }

    /// Whether a jump that starts and ends in one statement is taken care of inside it.
    fn stays_within(&self, statement: StmtId, jump: Jump) -> bool {
        let body = match self.tree[statement] {
            Stmt::If(list) => {
                let (arms, otherwise) = self.tree.list(list).as_chunks::<2>();
                let arm = arms.get(arms.partition_point(|arm| arm[1] < jump.to.0));
                arm.map(|arm| &arm[1]).or(otherwise.first()).map_or(statement, |&body| StmtId(body))
            }
            Stmt::Loop(it) => self.tree[it].body,
            Stmt::Switch(it) => self.tree[it].body,
            _ => return true,
        };
        jump.from == statement || !self.inside(body).contains(&jump.to) || self.inside(body).contains(&jump.from)
    }

    /// Lowers the items of a block, unless no jump concerns it.
    #[inline]
    pub(super) fn block_with_jumps(&mut self, id: StmtId, block: Block) -> bool {
        let jumps = self.jumps_into(&(block.first..id));
        if !jumps.is_empty() {
            self.plan_block(block.first..id, self.tree.list(block.items), jumps);
        }
        !jumps.is_empty()
    }

    fn plan_block(&mut self, inside: Range<StmtId>, items: &[u32], jumps: &[Jump]) {
        let position = |statement: StmtId| items.partition_point(|&item| item < statement.0);
        let (mut edges, mut targets, mut is_plain) = (Vec::new(), Vec::new(), true);
        for &jump in jumps.iter().filter(|jump| position(jump.to) < items.len()) {
            let (from, to) = (position(jump.from).min(items.len() - 1), position(jump.to));
            if !inside.contains(&jump.from) {
                is_plain = false;
            } else if from != to || !self.stays_within(StmtId(items[to]), jump) {
                is_plain &= items[to] == jump.to.0;
                edges.push(Edge { goto: jump.from, from, to });
            } else {
                continue;
            }
            targets.push(to);
        }
        targets.dedup();
        match if is_plain && targets.len() <= MAX_SCOPES { nested_scopes(&edges) } else { None } {
            Some(scopes) => self.plain_block(items, &scopes),
            None => self.guarded_block(inside.start, items, edges, &targets),
        }
    }

    /// `scopes` nest properly, and are in the order in which they open.
    fn plain_block(&mut self, items: &[u32], scopes: &[Scope]) {
        let (mut waiting, mut open) = (scopes.iter().peekable(), Vec::new());
        for (index, &item) in items.iter().enumerate() {
            while let Some(scope) = waiting.next_if(|scope| scope.items.start == index) {
                let label = if scope.is_loop { self.b.begin_loop(Hint::None) } else { self.b.begin_block() };
                let route = if scope.is_loop { Route::Continue(label) } else { Route::Break(label) };
                self.frame.routes.by_goto.extend(scope.gotos.iter().map(|&goto| (goto, route)));
                open.push((scope.items.end, label));
            }
            self.statement(StmtId(item));
            while let Some((_, label)) = open.pop_if(|(end, _)| *end == index + 1) {
                self.b.break_from(label);
                self.b.end();
            }
        }
    }

    /// `targets` are the positions, in order, of the items that jumps lead to or into.
    fn guarded_block(&mut self, first: StmtId, items: &[u32], mut edges: Vec<Edge>, targets: &[usize]) {
        edges.sort_by_key(|edge| edge.from);
        let loops = backward_spans(&edges);
        let mut ends: Vec<usize> =
            loops.iter().map(|span| span.end).chain(targets.iter().copied()).chain([items.len()]).collect();
        ends.sort_unstable();
        ends.dedup();
        let statements_of = |span: Range<usize>| {
            let lowest = if span.start == 0 { first } else { StmtId(items[span.start - 1] + 1) };
            lowest..StmtId(items[span.end - 1] + 1)
        };
        let (mut start, mut edges, mut loops, mut repeat) =
            (0, edges.iter().peekable(), loops.into_iter().peekable(), None);
        for end in ends.into_iter().filter(|&end| end > 0) {
            if let Some(span) = loops.next_if(|span| span.start == start) {
                repeat = Some((span, self.b.begin_loop(Hint::None)));
            }
            let leader = StmtId(items[start]);
            let (is_idle, is_here) = (self.seeks_nothing(), self.seeks(statements_of(start..start + 1)));
            let runs = self.b.binary(Op::Or, is_idle, is_here);
            let segment = self.b.begin_if(runs);
            while let Some(edge) = edges.next_if(|edge| edge.from < end) {
                self.frame.routes.by_goto.insert(edge.goto, Route::Seek(segment));
            }
            if matches!(self.tree[leader], Stmt::Label) || targets.binary_search(&start).is_err() {
                self.b.set(self.frame.routes.sought, Value::ZERO);
            }
            self.statement(leader);
            self.b.set(self.frame.routes.sought, Value::ZERO);
            self.statements(&items[start + 1..end]);
            self.b.end();
            start = end;
            if let Some((span, label)) = repeat.take_if(|(span, _)| span.end == end) {
                let goes_back = self.seeks(statements_of(span));
                self.b.break_unless(goes_back, label);
                self.b.end();
            }
        }
        // It is 0 already, but saying so spares later code the tests.
        self.b.set(self.frame.routes.sought, Value::ZERO);
    }

    fn seeks_nothing(&mut self) -> Value {
        let sought = self.b.get(self.frame.routes.sought);
        self.b.compare_with(Op::IEq, sought, 0)
    }

    /// Whether the label that is sought is among some statements.
    fn seeks(&mut self, range: Range<StmtId>) -> Value {
        let sought = self.b.get(self.frame.routes.sought);
        self.is_within(sought, code(range.start), u64::from(range.end.0 - range.start.0))
    }

    /// Whether a value is among the `count` that start with `low`.
    fn is_within(&mut self, value: Value, low: u64, count: u64) -> Value {
        if count == 1 {
            return self.b.compare_with(Op::IEq, value, low);
        }
        let distance = self.b.binary_with(Op::ISub, value, low);
        self.b.compare_with(Op::ULt, distance, count)
    }

    /// A condition's truth, or while a label is sought, whether that is in `body`.
    pub(super) fn condition_or_entry(&mut self, condition: ExprId, body: StmtId) -> Value {
        let (is_inside, is_idle) = (self.seeks(self.inside(body)), self.seeks_nothing());
        let result = self.b.declare_as(is_inside);
        self.b.begin_if(is_idle);
        let truth = self.truth(condition);
        self.b.set(result, truth);
        self.b.end();
        self.b.get(result)
    }

    pub(super) fn goto(&mut self, goto: StmtId, label: StmtId) {
        match self.frame.routes.by_goto[&goto] {
            Route::Break(target) => self.b.break_from(target),
            Route::Continue(target) => self.b.continue_loop(target),
            Route::Seek(segment) => {
                let code = self.b.u32(code(label) as u32);
                self.b.set(self.frame.routes.sought, code);
                self.b.break_from(segment);
            }
        }
    }

    /// Chooses the case as the label to seek, and then enters the body.
    pub(super) fn irregular_switch(&mut self, switch: &Switch) {
        let exit = self.b.begin_block();
        let is_idle = if switch.cases.is_empty() && !self.is_entered(switch.body) {
            self.b.bool(true)
        } else {
            self.seeks_nothing()
        };
        self.b.begin_if(is_idle);
        let selector = self.value(switch.selector);
        let default = switch.cases.iter().find(|case| case.values.is_none());
        let mut chosen = self.b.u32(default.map_or(0, |case| code(case.label) as u32));
        for case in &switch.cases {
            let Some((low, high)) = case.values else { continue };
            let distance = self.b.binary_with(Op::ISub, selector, low);
            let matches = match low == high {
                true => self.b.compare_with(Op::IEq, selector, low),
                false => self.b.compare_with(Op::ULe, distance, high.wrapping_sub(low)),
            };
            let code = self.b.u32(code(case.label) as u32);
            chosen = self.b.select(matches, code, chosen);
        }
        if default.is_none() {
            let misses = self.b.compare_with(Op::IEq, chosen, 0);
            self.b.break_if(misses, exit);
        }
        self.b.set(self.frame.routes.sought, chosen);
        self.b.end();
        self.frame.breaks.push(exit);
        self.statement(switch.body);
        self.frame.breaks.pop();
        self.b.end();
    }
}

/// The runs of items that backward edges span, joined where they overlap. The edges are in the order of their starts.
fn backward_spans(edges: &[Edge]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for edge in edges.iter().filter(|edge| edge.to <= edge.from) {
        let mut start = edge.to;
        while let Some(overlapped) = spans.pop_if(|span| span.end > start) {
            start = start.min(overlapped.start);
        }
        spans.push(start..edge.from + 1);
    }
    spans
}

/// Constructs that nest and give each edge a break or a continue, unless an edge leads into the middle of a loop.
fn nested_scopes(edges: &[Edge]) -> Option<Vec<Scope>> {
    let mut scopes: Vec<Scope> = Vec::new();
    for edges in edges.chunk_by(|left, right| left.to == right.to) {
        let to = edges[0].to;
        for is_loop in [false, true] {
            let own = || edges.iter().filter(move |edge| (edge.from >= to) == is_loop);
            let Some((first, last)) = own().map(|edge| edge.from).min().zip(own().map(|edge| edge.from).max()) else {
                continue;
            };
            let items = if is_loop { to..last + 1 } else { first..to };
            scopes.push(Scope { items, is_loop, gotos: own().map(|edge| edge.goto).collect() });
        }
    }
    // Where two overlap, a block can start earlier, and a loop can end later.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (left, right) in
            (0..scopes.len()).flat_map(|left| (0..scopes.len()).map(move |right| (left, right))).collect::<Vec<_>>()
        {
            let (early, late) = (scopes[left].items.clone(), scopes[right].items.clone());
            if early.start < late.start && late.start < early.end && early.end < late.end {
                match (scopes[left].is_loop, scopes[right].is_loop) {
                    (_, false) => scopes[right].items.start = early.start,
                    (true, true) => scopes[left].items.end = late.end,
                    (false, true) => return None,
                }
                has_changed = true;
            }
        }
    }
    scopes.sort_by_key(|scope| (scope.items.start, std::cmp::Reverse(scope.items.end)));
    Some(scopes)
}
