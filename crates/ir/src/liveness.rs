//! Finds the instructions that matter: those with effects, what they use, and the constructs that decide
//! whether they run. A loop without effects or used results is assumed to end.

use crate::{Body, Effects, Op, Pool, Value};

const OUTERMOST: u32 = u32::MAX;

/// For a construct, ask about the instruction that opens it. A branch is live with its target.
#[derive(Default)]
pub struct Liveness {
    live: Vec<bool>,
    /// The start of the construct around each instruction.
    parents: Vec<u32>,
    pending: Vec<u32>,
}

impl Liveness {
    pub fn of(body: &Body, pool: &Pool) -> Self {
        let mut liveness = Self::default();
        liveness.compute(body, pool);
        liveness
    }

    /// Analyses another body in the same memory.
    pub fn compute(&mut self, body: &Body, pool: &Pool) {
        self.live.clear();
        self.live.resize(body.instructions.len(), false);
        self.parents.resize(body.instructions.len(), OUTERMOST);
        let (mut parent, parents) = (OUTERMOST, &mut self.parents[..body.instructions.len()]);
        for (index, (instruction, live)) in body.instructions.iter().zip(&mut self.live).enumerate() {
            parents[index] = parent;
            *live = match instruction.op {
                op if (Op::IAdd..=Op::Access).contains(&op) => false,
                Op::Block | Op::Loop | Op::If | Op::Switch => {
                    parent = index as u32;
                    // Nothing follows a construct that is never left, so it cannot be skipped.
                    body.construct(instruction.construct()).breaks.is_empty()
                }
                Op::End => {
                    parent = parents[parent as usize];
                    false
                }
                Op::Parameter => true,
                _ => instruction.effects(pool) >= Effects::Writes,
            };
        }
        // Uses come after definitions, so going backwards finds nearly everything. What is found behind the
        // sweep, by way of a loop or a branch, waits in `pending`.
        for index in (0..body.instructions.len()).rev() {
            if !self.live[index] {
                continue;
            }
            let instruction = &body.instructions[index];
            if !instruction.op.is_structure() {
                // The common case, in which nothing lies behind the sweep.
                // What is no instruction marks this one again, which needs no branch.
                let live = &mut self.live[..];
                let mut mark =
                    |used: u32| live[if (used as usize) < live.len() { used as usize } else { index }] = true;
                mark(self.parents[index]);
                body.args(instruction).iter().for_each(|arg| mark(arg.0));
            } else {
                self.visit(body, index, index as u32);
                while let Some(behind) = self.pending.pop() {
                    self.visit(body, behind as usize, index as u32);
                }
            }
        }
    }

    /// A copy without the working memory.
    pub(crate) fn verdicts(&self) -> Self {
        Self { live: self.live.clone(), ..Self::default() }
    }

    #[inline]
    pub fn is_live(&self, index: usize) -> bool {
        self.live[index]
    }

    /// Whether a value is a constant or comes from a live instruction.
    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        value.index().is_none_or(|index| self.live[index])
    }

    #[inline]
    fn visit(&mut self, body: &Body, index: usize, sweep: u32) {
        let instruction = &body.instructions[index];
        match instruction.op {
            Op::Result | Op::Carried => {
                self.mark(body.construct(instruction.construct()).start, sweep);
                body.incoming(instruction).for_each(|value| self.mark(value.0, sweep));
                return;
            }
            Op::Break | Op::Continue => {}
            Op::Block | Op::Loop | Op::If | Op::Switch => {
                let construct = body.construct(instruction.construct());
                for branch in body.list(construct.breaks).iter().chain(body.list(construct.continues)) {
                    self.mark(branch.0, sweep);
                }
                if matches!(instruction.op, Op::If | Op::Switch) {
                    self.mark(body.args(instruction)[0].0, sweep);
                }
            }
            _ => body.args(instruction).iter().for_each(|value| self.mark(value.0, sweep)),
        }
        self.mark(self.parents[index], sweep);
    }

    /// Constants and `OUTERMOST` lie past the end of the table.
    #[inline]
    fn mark(&mut self, index: u32, sweep: u32) {
        if let Some(live @ false) = self.live.get_mut(index as usize) {
            *live = true;
            if index > sweep {
                self.pending.push(index);
            }
        }
    }
}
