//! Rewrites exits that SPIR-V forbids.
//!
//! The IR may break from any enclosing construct. SPIR-V may only leave an `if` at the end of an arm, the innermost
//! `switch`, or the innermost loop, and has no plain block. So:
//!
//! - A branch that would cross a loop, or a `switch` on its way to anything but a loop, sets a flag and leaves that
//!   construct. A test after the construct carries on.
//! - A block disappears. After `if (c) { ...; break; }`, the rest of the block moves into the `else`. Any other
//!   break sets a flag, and what follows is guarded by it.
//! - That nests once for each break, so a block with many stays, and is emitted as a `switch` with only a default.

use smallvec::SmallVec;
use tephrite_ir::{
    Body, Builder, Construct, ConstructId, Error, Flags, Instruction, Label, Liveness, Merges, Module, Op, SwitchCase,
    Type, Value, ValueMap, Variable,
};

const MAX_FLATTENED_BREAKS: usize = 24;
/// SPIR-V's limit on the nesting of control flow.
pub(crate) const MAX_DEPTH: usize = 1023;

pub(crate) fn legalize(module: &mut Module) -> Result<(), Error> {
    let order = module.callees_first();
    module.edit(|b, module| {
        for id in order {
            let body = &mut module.functions[id.0 as usize].body;
            // Folding can turn a loop into a block while it is rebuilt, which then takes another round.
            while let Some(plan) = Plan::of(body)? {
                let (liveness, map) = (Liveness::of(body, b), ValueMap::new(body));
                let scopes = vec![Scope::default(); body.constructs.len()];
                let merges = Merges::new(body, &liveness);
                Rebuild { b, old: body, liveness: &liveness, plan, map, merges, scopes, breakable: Vec::new() }
                    .sequence(0);
                b.finish_into(body);
            }
        }
        Ok(())
    })
}

pub(crate) fn too_deep(instruction: &Instruction) -> Error {
    let message = format!("control flow nests more than {MAX_DEPTH} levels deep, which is SPIR-V's limit");
    Error::new(instruction.location, message)
}

#[derive(Clone, Copy, Default)]
struct Role {
    /// A loop, a `switch` or a block that stays: SPIR-V can break from it.
    breakable: bool,
    /// Whether something inside it leaves an outer construct that is not breakable.
    holds_flat_exit: bool,
}

struct Plan(Vec<Role>);

impl Plan {
    /// None if SPIR-V can express the body as it is.
    fn of(body: &Body) -> Result<Option<Plan>, Error> {
        let mut roles = vec![Role::default(); body.constructs.len()];
        let mut open = SmallVec::<[(usize, Op); 16]>::new();
        let mut legal = true;
        for instruction in &body.instructions {
            let id = instruction.immediate as usize;
            match instruction.op {
                op @ (Op::Block | Op::Loop | Op::If | Op::Switch) => {
                    if open.len() == MAX_DEPTH {
                        return Err(too_deep(instruction));
                    }
                    let stays = body.list(body.constructs[id].breaks).len() > MAX_FLATTENED_BREAKS;
                    roles[id].breakable = op != Op::If && (op != Op::Block || stays);
                    legal &= op != Op::Block || stays;
                    open.push((id, op));
                }
                Op::End => drop(open.pop()),
                Op::Break | Op::Continue => {
                    let target = roles[id];
                    let is_loop = body.instructions[body.constructs[id].start as usize].op == Op::Loop;
                    for &(crossed, op) in open.iter().rev().take_while(|(crossed, _)| *crossed != id) {
                        legal &= target.breakable && (!roles[crossed].breakable || (is_loop && op != Op::Loop));
                        roles[crossed].holds_flat_exit |= !target.breakable;
                    }
                }
                _ => {}
            }
        }
        Ok((!legal).then_some(Plan(roles)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Exit {
    target: ConstructId,
    continues: bool,
}

/// Exits that may be under way: their flags say whether they are.
type Pending = SmallVec<[Exit; 2]>;

fn add(pending: &mut Pending, exits: impl IntoIterator<Item = Exit>) {
    for exit in exits {
        if !pending.contains(&exit) {
            pending.push(exit);
        }
    }
}

/// The new form of an open construct.
#[derive(Clone, Copy, Default)]
struct Scope {
    label: Label,
    /// Where its results and its carried values start in `Rebuild::merges`.
    results: u32,
    carried: u32,
    /// The flags of a break and, after it, of a continue.
    flags: Variable,
}

struct Breakable {
    id: ConstructId,
    /// The exits that have left it on their way further out.
    passing: Pending,
    /// Whether anything has left it as its own target.
    is_left: bool,
}

struct Rebuild<'a> {
    b: &'a mut Builder,
    old: &'a Body,
    liveness: &'a Liveness,
    plan: Plan,
    map: ValueMap,
    merges: Merges<'a>,
    scopes: Vec<Scope>,
    breakable: Vec<Breakable>,
}

impl Rebuild<'_> {
    /// Rebuilds from a position to the end of its arm, and gives the exits that may be falling out of it.
    fn sequence(&mut self, start: usize) -> Pending {
        self.sequence_within(start, None)
    }

    /// Like `sequence`, but at the end of an arm of `absorbed`, goes on with what follows that `if`.
    fn sequence_within(&mut self, mut at: usize, absorbed: Option<ConstructId>) -> Pending {
        let old = self.old;
        let (mut pending, mut guards) = (Pending::new(), 0);
        while self.b.is_reachable() {
            let instruction = &old.instructions[at];
            self.b.location = instruction.location;
            at += 1;
            match instruction.op {
                Op::Break if Some(instruction.construct()) == absorbed => {
                    let construct = old.construct(instruction.construct());
                    for ((result, _), &value) in old.listed(construct.results).zip(old.args(instruction)) {
                        self.map.set(Value::from_index(result), self.map.get(value));
                    }
                    at = construct.end as usize + 1;
                }
                Op::Break | Op::Continue => {
                    let exit = Exit { target: instruction.construct(), continues: instruction.op == Op::Continue };
                    let scope = self.scope(exit.target);
                    let list = if exit.continues { scope.carried } else { scope.results };
                    self.merges.supply(self.b, &mut self.map, list, instruction);
                    add(&mut pending, self.leave(exit));
                    break;
                }
                op if op.opens_construct() => {
                    let (id, construct) = (instruction.construct(), old.construct(instruction.construct()));
                    let live = self.liveness.is_live(at - 1);
                    at = construct.end as usize + 1;
                    if !live {
                        continue;
                    }
                    // A sequence carries on after one `if` at most, so an arm that already does cannot absorb.
                    let within = absorbed.is_some_and(|outer| at <= old.construct(outer).end as usize);
                    let absorbs = op == Op::If && !within && self.can_absorb(id, construct);
                    let (falling, goes_on) = self.construct(instruction, absorbs);
                    add(&mut pending, falling.iter().copied());
                    if absorbs || !goes_on {
                        break;
                    }
                    if let Some(leaving) = self.any_flag(&falling) {
                        let staying = self.b.unary(Op::Not, leaving);
                        self.b.begin_if(staying);
                        guards += 1;
                    }
                }
                op if op.is_structure() || !self.liveness.is_live(at - 1) => {}
                _ => drop(self.map.copy(self.b, old, Value::from_index(at - 1), instruction)),
            }
        }
        (0..guards).for_each(|_| self.b.end());
        pending
    }

    /// Whether only one arm of an `if` reaches its end, so that what follows can move into that arm.
    fn can_absorb(&self, id: ConstructId, construct: &Construct) -> bool {
        let arm_ends = [self.old.list(construct.arms)[0], Value::from_index(construct.end as usize)];
        let ends_an_arm = |(at, _): (usize, _)| arm_ends.contains(&Value::from_index(at + 1));
        self.plan.0[id.0 as usize].holds_flat_exit
            && self.old.list(construct.breaks).len() == 1
            && self.old.listed(construct.breaks).all(ends_an_arm)
    }

    /// Gives the exits that may be falling out of the construct, and whether it may also have ended normally.
    fn construct(&mut self, opening: &Instruction, absorbs: bool) -> (Pending, bool) {
        let (old, id) = (self.old, opening.construct());
        let construct = old.construct(id);
        let first = construct.start as usize + 1;
        let [results, carried] =
            [construct.results, construct.carried].map(|list| self.merges.declare(self.b, &mut self.map, list));
        let no = self.b.bool(false);
        let flags = self.b.declare_as(no);
        self.b.declare_as(no);
        let mut scope = Scope { label: Label::default(), results, carried, flags };
        let breakable = self.plan.0[id.0 as usize].breakable;
        if breakable {
            self.breakable.push(Breakable { id, passing: Pending::new(), is_left: false });
        }

        let mut falling = Pending::new();
        if opening.op == Op::Switch {
            let cases = old.listed(construct.arms).map(|(_, case)| SwitchCase {
                values: old.args(case).into(),
                default: case.flags.contains(Flags::DEFAULT),
                falls_through: false,
            });
            let mut switch = self.b.begin_switch(self.map.get(old.args(opening)[0]), cases.collect(), construct.hint);
            self.scopes[id.0 as usize] = Scope { label: switch.label, ..scope };
            for (case, _) in old.listed(construct.arms) {
                self.b.begin_case(&mut switch);
                self.sequence(case + 1);
            }
            self.b.end_switch(switch);
        } else {
            scope.label = match opening.op {
                Op::If => self.b.begin_if_with(self.map.get(old.args(opening)[0]), construct.hint),
                Op::Block => self.b.begin_block(),
                _ => {
                    self.merges.supply(self.b, &mut self.map, carried, opening);
                    let label = self.b.begin_loop(construct.hint);
                    self.merges.receive(self.b, &mut self.map, carried);
                    self.b.set(flags.plus(1), no);
                    label
                }
            };
            self.scopes[id.0 as usize] = scope;
            let absorbed = absorbs.then_some(id);
            falling = self.sequence_within(first, absorbed);
            for (otherwise, _) in old.listed(construct.arms) {
                self.b.begin_else();
                add(&mut falling, self.sequence_within(otherwise + 1, absorbed));
            }
            self.b.end();
        }
        self.merges.receive(self.b, &mut self.map, results);
        self.merges.forget_from(results);
        falling.retain(|exit| exit.target != id);

        let Some(Breakable { passing, is_left, .. }) = self.breakable.pop_if(|_| breakable) else {
            return (falling, !construct.breaks.is_empty());
        };
        for (index, &exit) in passing.iter().enumerate() {
            if !is_left && index + 1 == passing.len() && falling.is_empty() {
                return (self.leave(exit).into_iter().collect(), false);
            } else if self.falls_out(exit) {
                falling.push(exit);
            } else {
                let taken = self.b.get(self.flag(exit));
                self.b.begin_if(taken);
                self.leave(exit);
                self.b.end();
            }
        }
        (falling, is_left)
    }

    /// Whether an exit can reach its target by skipping what follows in each arm on the way.
    fn falls_out(&self, exit: Exit) -> bool {
        // Constructs are numbered as they open, so of two open ones the inner has the larger id.
        !self.plan.0[exit.target.0 as usize].breakable && self.breakable.last().is_none_or(|b| b.id.0 < exit.target.0)
    }

    /// Takes an exit, or a step towards it. Gives it back if it must fall out of the current arm.
    fn leave(&mut self, exit: Exit) -> Option<Exit> {
        let is_loop = |id| self.old.instructions[self.old.construct(id).start as usize].op == Op::Loop;
        let crossed = self.breakable.iter().rev().take_while(|crossed| crossed.id.0 > exit.target.0);
        let (count, crosses_loop) = crossed.fold((0, false), |(count, any), next| (count + 1, any || is_loop(next.id)));
        if self.plan.0[exit.target.0 as usize].breakable && (count == 0 || (is_loop(exit.target) && !crosses_loop)) {
            let label = self.scope(exit.target).label;
            if exit.continues {
                self.b.continue_loop(label);
            } else {
                let target = self.breakable.len() - count - 1;
                self.breakable[target].is_left = true;
                self.b.break_from(label);
            }
            return None;
        }
        let yes = self.b.bool(true);
        self.b.set(self.flag(exit), yes);
        let Some(innermost) = self.breakable.last_mut().filter(|_| count > 0) else { return Some(exit) };
        add(&mut innermost.passing, [exit]);
        self.b.break_from(self.scopes[innermost.id.0 as usize].label);
        None
    }

    fn scope(&self, id: ConstructId) -> Scope {
        self.scopes[id.0 as usize]
    }

    fn flag(&self, exit: Exit) -> Variable {
        self.scope(exit.target).flags.plus(exit.continues.into())
    }

    fn any_flag(&mut self, exits: &[Exit]) -> Option<Value> {
        exits.iter().fold(None, |any, &exit| {
            let flag = self.b.get(self.flag(exit));
            Some(any.map_or(flag, |any| self.b.emit(Op::Or, Type::BOOL, &[any, flag])))
        })
    }
}
