//! C's `switch`, whose cases fall through, as the IR's, whose arms do not.
//!
//! A run of cases that fall into one another is one arm. In it, each case but the last stands in an `if` that asks
//! whether the selector entered the run at or before that case.

use smallvec::SmallVec;

use crate::{Builder, Flags, Hint, Label, Op, Value};

/// One or more labels and the statements after them.
#[derive(Clone, Default, Debug)]
pub struct SwitchCase {
    /// Constants of the selector's type, which no other case has.
    pub values: SmallVec<[Value; 2]>,
    pub default: bool,
    /// Whether the end of its statements may be reached. When in doubt, say so.
    pub falls_through: bool,
}

/// An open `switch`. Call [`Builder::begin_case`] before each case's statements, then [`Builder::end_switch`].
/// A variable that several cases share is declared before the `switch`.
pub struct Switch {
    /// What `break` leaves.
    pub label: Label,
    selector: Value,
    reachable: bool,
    /// Whether the selector is a constant that no case names.
    misses: bool,
    cases: Vec<SwitchCase>,
    next: usize,
    /// The conditions of the rest of the current run, last first.
    guards: Vec<Value>,
    in_guard: bool,
}

impl Builder {
    pub fn begin_switch(&mut self, selector: Value, cases: Vec<SwitchCase>, hint: Hint) -> Switch {
        let reachable = self.reachable;
        let misses = selector.is_constant() && !cases.iter().any(|case| case.values.contains(&selector));
        let label = self.open_switch(selector, hint);
        Switch { label, selector, reachable, misses, cases, next: 0, guards: Vec::new(), in_guard: false }
    }

    pub fn begin_case(&mut self, switch: &mut Switch) {
        if switch.in_guard {
            self.end();
        } else {
            let rest = &switch.cases[switch.next..];
            let run = &rest[..rest.iter().position(|case| !case.falls_through).map_or(rest.len(), |last| last + 1)];
            let values: SmallVec<[Value; 8]> = run.iter().flat_map(|case| &case.values).copied().collect();
            self.begin_run(switch, &values, run.iter().any(|case| case.default));
            switch.guards = self.guards(switch.selector, run);
        }
        switch.next += 1;
        let guard = switch.guards.pop();
        switch.in_guard = guard.is_some();
        if let Some(guard) = guard {
            self.begin_if(guard);
        }
    }

    pub fn end_switch(&mut self, switch: Switch) {
        debug_assert_eq!(switch.next, switch.cases.len());
        if !switch.cases.iter().any(|case| case.default) {
            self.begin_run(&switch, &[], true);
        }
        self.end();
    }

    fn begin_run(&mut self, switch: &Switch, values: &[Value], default: bool) {
        let chosen = self.scalar_bits(switch.selector).is_none()
            || values.contains(&switch.selector)
            || (default && switch.misses);
        let flags = if default { Flags::DEFAULT } else { Flags::NONE };
        self.begin_arm(Op::Case, flags, values, switch.reachable && chosen);
    }

    /// For each case of a run but the last, whether its statements run; last first.
    fn guards(&mut self, selector: Value, run: &[SwitchCase]) -> Vec<Value> {
        let mut guards = Vec::new();
        let default = run.iter().position(|case| case.default).unwrap_or(run.len() - 1);
        // From the default case on, it is the cases that come later that can be listed.
        let mut later = None;
        for case in run[default + 1..].iter().rev() {
            let enters_later = self.or_matches(&mut later, selector, &case.values);
            guards.push(self.unary(Op::Not, enters_later));
        }
        let (mut earlier, first_earlier) = (None, guards.len());
        for case in &run[..default] {
            guards.push(self.or_matches(&mut earlier, selector, &case.values));
        }
        guards[first_earlier..].reverse();
        guards
    }

    pub(super) fn or_matches(&mut self, so_far: &mut Option<Value>, selector: Value, values: &[Value]) -> Value {
        for &value in values {
            let matches = self.compare(Op::IEq, selector, value);
            *so_far = Some(so_far.map_or(matches, |so_far| self.binary(Op::Or, so_far, matches)));
        }
        so_far.unwrap_or_else(|| self.bool(false))
    }
}
