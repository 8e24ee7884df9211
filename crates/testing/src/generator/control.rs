//! Random control flow.

use super::Generator;
use super::memory::Level;
use super::statement::DEPTH;
use super::types::{Integer, Kind, Pointer, Space, TypeId};

/// A bound on the statements that a function executes. Some drivers end a shader's loops after 65,535 rounds in all.
const MAX_COST: usize = 1500;
const MAX_NESTING: usize = 4;
/// How many backward jumps one call may take.
pub(super) const FUEL: usize = 2;

/// The state of the function that is being written.
#[derive(Default)]
pub(super) struct Body {
    pub text: String,
    pub level: Level,
    pub pure: bool,
    /// What it returns. The kernel has `None`: it never returns early, because of its barriers.
    pub result: Option<Option<TypeId>>,
    /// The counters of its loops. They are declared first, so that a jump into a loop finds them initialized.
    pub counters: Vec<String>,
    pub cost: usize,
    /// How often the current statement may run.
    repeats: usize,
    statements_left: usize,
    nesting: usize,
    /// The labels that jumps can name, each with whether it has been placed.
    labels: Vec<(String, bool)>,
    context: Context,
}

/// What the constructs around a statement allow.
#[derive(Clone, Default)]
struct Context {
    can_break: bool,
    can_continue: bool,
    /// A block has declarations, which a jump into it would skip.
    sealed: bool,
    /// The labels of the innermost `switch` that may still be placed.
    cases: Vec<String>,
}

impl Body {
    pub fn is_kernel(&self) -> bool {
        self.result.is_none()
    }

    pub fn affords(&self, cost: usize) -> bool {
        self.cost + self.repeats.max(1) * cost <= MAX_COST
    }

    pub fn spend(&mut self, cost: usize) {
        self.cost += self.repeats.max(1) * cost;
    }
}

impl Generator {
    pub(super) fn line(&mut self, text: &str) {
        self.body.text += &format!("{}{text}\n", "    ".repeat(self.body.nesting + 1));
    }

    /// About so many statements, with jumps that stay among them.
    pub(super) fn section(&mut self, statements: usize) {
        let labels = if self.mix.jumps { self.random.below(4) } else { 0 };
        self.body.labels = (0..labels).map(|_| (self.name("label"), false)).collect();
        self.body.statements_left = statements;
        self.body.repeats = if labels > 0 { FUEL + 1 } else { 1 };
        while self.body.statements_left > 0 {
            self.statement();
        }
        while self.place_label().is_some() {}
        self.body.repeats = 1;
    }

    fn place_label(&mut self) -> Option<()> {
        let (name, placed) = self.body.labels.iter_mut().find(|(_, placed)| !placed)?;
        *placed = true;
        let label = format!("{name}:;");
        self.line(&label);
        Some(())
    }

    fn statement(&mut self) {
        self.body.statements_left = self.body.statements_left.saturating_sub(1);
        self.body.spend(1);
        if !self.body.context.sealed && self.random.chance(22) {
            self.place_label();
        }
        if self.mix.jumps && self.random.chance(20) {
            self.place_case();
        }
        let may_nest = self.body.nesting < MAX_NESTING && self.body.statements_left > 0;
        let done = match self.random.below(32) {
            0..4 if may_nest => self.conditional(),
            4..8 if may_nest => self.counted_loop(),
            8..10 if may_nest => self.pointer_loop(),
            10..12 if may_nest => self.switch(),
            12 if may_nest => self.scope("{", &mut |it| (0..2).for_each(|_| _ = it.declaration())),
            13..19 => self.exit(),
            _ => None,
        };
        if done.is_none() {
            self.simple_statement();
        }
    }

    fn statements(&mut self, most: usize) {
        for index in 0..self.random.between(1, most) {
            if index == 0 || self.body.statements_left > 0 {
                self.statement();
            }
        }
    }

    /// Writes `opening`, then what `fill` writes one level further in, then `closing`.
    fn nest(&mut self, opening: &str, closing: &str, fill: &mut dyn FnMut(&mut Self)) -> Option<()> {
        self.line(opening);
        self.body.nesting += 1;
        fill(self);
        self.body.nesting -= 1;
        self.line(closing);
        Some(())
    }

    /// A block with variables of its own, which `declare` brings.
    fn scope(&mut self, opening: &str, declare: &mut dyn FnMut(&mut Self)) -> Option<()> {
        let (outer, variables) = (self.body.context.clone(), self.variables.len());
        self.body.context = Context { sealed: true, cases: Vec::new(), ..outer };
        self.body.level += 1;
        self.nest(opening, "}", &mut |it| {
            declare(it);
            it.statements(3);
        });
        self.body.level -= 1;
        self.body.context = outer;
        self.variables.truncate(variables);
        Some(())
    }

    fn conditional(&mut self) -> Option<()> {
        let opening = format!("if ({}) {{", self.condition(DEPTH));
        self.nest(&opening, "}", &mut |it| it.statements(3));
        if self.random.chance(45) {
            self.nest("else {", "}", &mut |it| it.statements(2));
        }
        Some(())
    }

    /// Writes a loop of at most so many rounds.
    fn repeat(&mut self, rounds: usize, write: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if !self.body.affords(rounds * 8) {
            return None;
        }
        let Context { can_break, can_continue, .. } = self.body.context;
        (self.body.context.can_break, self.body.context.can_continue) = (true, true);
        self.body.repeats *= rounds;
        let written = write(self);
        self.body.repeats /= rounds;
        (self.body.context.can_break, self.body.context.can_continue) = (can_break, can_continue);
        written
    }

    fn counted_loop(&mut self) -> Option<()> {
        let (i, rounds) = (self.name("i"), self.random.between(1, 4));
        let bound =
            if self.random.chance(50) { rounds.to_string() } else { format!("(int){}", self.index(rounds + 1, 1)) };
        let (opening, closing) = match self.random.below(6) {
            0 => (format!("{i} = 0; do {{"), format!("}} while (++{i} < {bound});")),
            1 => (format!("{i} = {bound}; while ({i}-- > 0) {{"), "}".to_owned()),
            2 => (format!("for ({i} = 0;; {i}++) {{ if ({i} >= {bound}) break;"), "}".to_owned()),
            3 => (format!("for ({i} = 0; {i} < {bound} && {}; {i}++) {{", self.condition(1)), "}".to_owned()),
            _ => (format!("for ({i} = 0; {i} < {bound}; {i}++) {{"), "}".to_owned()),
        };
        self.repeat(rounds, &mut |it| {
            let int = it.intern(Kind::Integer(Integer::INT));
            it.body.counters.push(i.clone());
            it.declare(&i, int, Space::Private, false);
            it.nest(&opening, &closing, &mut |it| it.statements(3));
            it.variables.pop().map(drop)
        })
    }

    /// A loop that walks a pointer over some elements.
    fn pointer_loop(&mut self) -> Option<()> {
        let pointer = Pointer { nullable: false, ..self.random_pointer()? };
        let start = self.pointer(pointer, self.body.level, 1)?;
        let (ty, p, count) = (self.global_name("Walker"), self.name("p"), pointer.count);
        self.text += &format!("typedef {}{ty};\n", self.pointer_name(pointer));
        let opening = match self.random.below(3) {
            0 => format!("for ({ty} {p} = {start}, {p}end = {p} + {count}; {p} < {p}end; {p}++) {{"),
            1 => format!("for ({ty} {p} = {start}, {p}end = &{p}[{count}]; {p} != {p}end; {p} += 1) {{"),
            _ => format!("for ({ty} {p}end = {start}, {p} = {p}end + {count}; {p} > {p}end && (--{p}, 1);) {{"),
        };
        self.repeat(count, &mut |it| {
            it.scope(&opening, &mut |it| {
                let ty = it.intern(Kind::Pointer(Pointer { count: 1, ..pointer }));
                // Twice, so that it is used often.
                (0..2).for_each(|_| it.declare(&p, ty, Space::Private, false));
                it.line(&format!("sum += (int)({p}end - {p});"));
            })
        })
    }

    fn switch(&mut self) -> Option<()> {
        let opening = format!("switch ((int){} - 1) {{", self.index(6, DEPTH + 1));
        let mut pool = vec!["case -1:", "case 0:", "case 1:", "case 2 ... 3:", "case 4:", "default:"];
        let count = self.random.between(2, 5);
        let cases = (0..count).map(|_| pool.remove(self.random.below(pool.len())).to_owned() + ";").collect();
        let outer = (std::mem::replace(&mut self.body.context.cases, cases), self.body.context.can_break);
        self.body.context.can_break = true;
        self.nest(&opening, "}", &mut |it| {
            while it.place_case().is_some() {
                if it.random.chance(80) {
                    it.statements(2);
                }
                if it.random.chance(60) {
                    it.line("break;");
                }
            }
        });
        (self.body.context.cases, self.body.context.can_break) = outer;
        Some(())
    }

    fn place_case(&mut self) -> Option<()> {
        let case = self.body.context.cases.pop()?;
        self.line(&case);
        Some(())
    }

    /// A conditional `break`, `continue`, `return` or `goto`.
    fn exit(&mut self) -> Option<()> {
        let (jump, fuel) = match self.random.below(8) {
            0 if self.body.context.can_break => ("break".to_owned(), ""),
            1 if self.body.context.can_continue => ("continue".to_owned(), ""),
            2 => (self.return_statement()?, ""),
            3.. => {
                let (label, placed) = self.body.labels.get(self.random.below(self.body.labels.len()))?;
                (format!("goto {label}"), if *placed { " && fuel-- > 0" } else { "" })
            }
            _ => return None,
        };
        let condition = self.condition(1);
        self.line(&format!("if ({condition}{fuel}) {jump};"));
        Some(())
    }

    pub(super) fn return_statement(&mut self) -> Option<String> {
        let Some(ty) = self.body.result? else { return Some("return".to_owned()) };
        let value = self.value(ty, 0, DEPTH)?;
        Some(match self.ty(ty).kind {
            Kind::Integer(_) => format!("return {value} ^ sum"),
            _ => format!("return {value}"),
        })
    }
}
