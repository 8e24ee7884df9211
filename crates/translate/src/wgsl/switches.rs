//! Jumps that a `switch` of WGSL cannot make, and that naga would misread.
//!
//! A chain of cases that fall into each other becomes one case, in which a guard before each part asks whether the
//! selector has entered by then. A jump out of the loop around a switch leaves the switch first, with a flag.
//!
//! naga turns an `OpPhi` into a store at the end of each block that it names, whether or not that block is a
//! predecessor. So blocks can be put between the two without a change to it.

use super::editor::Editor;
use crate::module::Item;
use std::collections::{BTreeMap, BTreeSet};
use tephrite_spirv::{Id, op};

/// A function's blocks by their labels.
#[derive(Default)]
struct Graph {
    blocks: BTreeMap<Id, Vec<Item>>,
    /// For each merge block and continue target, the block that declares it.
    headers: BTreeMap<Id, Id>,
    loop_merges: BTreeSet<Id>,
}

struct Case {
    label: Id,
    literals: Vec<u32>,
    blocks: BTreeSet<Id>,
}

pub fn simplify(editor: &mut Editor) {
    for mut function in std::mem::take(&mut editor.module.functions) {
        if function.iter().any(|item| item.opcode == op::Switch) {
            rewrite_function(editor, &mut function);
        }
        editor.module.functions.push(function);
    }
}

/// naga takes a case to fall through unless its last statement is a jump, even if that is an `if` with two of them.
pub fn end_cases(block: &mut naga::Block) {
    use naga::Statement;
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(body) => end_cases(body),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                [first, second].into_iter().for_each(end_cases)
            }
            Statement::Switch { cases, .. } => {
                for case in cases {
                    case.fall_through &= case.body.is_empty();
                    end_cases(&mut case.body);
                }
            }
            _ => {}
        }
    }
}

fn rewrite_function(editor: &mut Editor, function: &mut Vec<Item>) {
    let Some(start) = function.iter().position(|item| item.opcode == op::Label) else { return };
    let (end, mut order) = (function.pop(), Vec::new());
    let mut graph = Graph::default();
    for block in function.split_off(start).chunk_by(|_, next| next.opcode != op::Label) {
        let label = block[0].operands[0];
        let declared = block.iter().flat_map(|item| match item.opcode {
            op::SelectionMerge => &item.operands[..1],
            op::LoopMerge => &item.operands[..2],
            _ => &[],
        });
        graph.headers.extend(declared.filter(|&&other| other != label).map(|&other| (other, label)));
        graph.loop_merges.extend(block.iter().filter(|item| item.opcode == op::LoopMerge).map(|item| item.operands[0]));
        graph.blocks.insert(label, block.to_vec());
        order.push(label);
    }
    // Inner switches come first, and their guards are then part of the cases around them.
    let guards: Vec<Vec<Id>> = order.iter().rev().map(|&label| graph.rewrite_switch(editor, label)).collect();
    for (label, guards) in order.into_iter().zip(guards.into_iter().rev()) {
        function.extend([label].iter().chain(&guards).filter_map(|label| graph.blocks.remove(label)).flatten());
    }
    function.extend(end);
}

/// The operands of a block's last instruction that name blocks.
fn targets(block: &mut [Item]) -> impl Iterator<Item = &mut Id> {
    block.last_mut().into_iter().flat_map(|branch| {
        let (first, step, count) = match branch.opcode {
            op::Branch => (0, 1, 1),
            op::BranchConditional => (1, 1, 2),
            op::Switch => (1, 2, usize::MAX),
            _ => (0, 1, 0),
        };
        branch.operands.iter_mut().skip(first).step_by(step).take(count)
    })
}

impl Graph {
    fn block(&mut self, label: Id) -> &mut Vec<Item> {
        self.blocks.entry(label).or_default()
    }

    /// The blocks of the case at `label`, and which of the `cases` it falls into.
    fn explore(&mut self, label: Id, cases: &BTreeMap<Id, Vec<u32>>) -> (BTreeSet<Id>, Option<Id>) {
        let (mut blocks, mut pending, mut next) = (BTreeSet::from([label]), vec![label], None);
        while let Some(block) = pending.pop() {
            for &mut target in self.blocks.get_mut(&block).into_iter().flat_map(|block| targets(block)) {
                let leaves = self.headers.get(&target).is_some_and(|header| !blocks.contains(header));
                if target != label && cases.contains_key(&target) {
                    next = Some(target);
                } else if !leaves && blocks.insert(target) {
                    pending.push(target);
                }
            }
        }
        (blocks, next)
    }

    /// Gives the guards that are to follow `header`. It has none unless it ends in a switch with such jumps.
    fn rewrite_switch(&mut self, editor: &mut Editor, header: Id) -> Vec<Id> {
        let [.., merge, Item { opcode: op::Switch, operands, .. }] = &mut self.block(header)[..] else {
            return Vec::new();
        };
        let (selector, default) = (operands[0], operands[1]);
        let pairs: Vec<[u32; 2]> = operands[2..].as_chunks().0.iter().copied().filter(|it| it[1] != default).collect();
        operands.splice(2.., pairs.concat());
        let mut literals = BTreeMap::from([(default, Vec::new())]);
        pairs.iter().for_each(|&[literal, target]| literals.entry(target).or_default().push(literal));
        let merge = merge.operands.first().copied().unwrap_or(0);
        literals.remove(&merge);

        let mut cases: BTreeMap<Id, _> = literals.keys().map(|&it| (it, self.explore(it, &literals))).collect();
        let inside: BTreeSet<Id> = cases.values().flat_map(|case| &case.0).copied().collect();
        let followers: BTreeSet<Id> = cases.values().filter_map(|case| case.1).collect();
        let (mut guards, mut entrances) = (Vec::new(), BTreeMap::new());
        for &first in literals.keys().filter(|label| !followers.contains(label)) {
            let (mut chain, mut next) = (Vec::new(), Some(first));
            while let Some((label, (blocks, follower))) = next.and_then(|label| cases.remove_entry(&label)) {
                chain.push(Case { label, literals: literals[&label].clone(), blocks });
                next = follower;
            }
            if chain.len() > 1 {
                let added = self.guard_chain(editor, selector, &chain);
                entrances.extend(chain.iter().map(|case| (case.label, added[0])));
                guards.extend(added);
            }
        }
        // A literal of a chain that holds the default needs no mention either.
        let entrance = |target: Id| *entrances.get(&target).unwrap_or(&target);
        let pairs = pairs.into_iter().map(|[literal, target]| [literal, entrance(target)]);
        let pairs = pairs.filter(|pair| pair[1] != entrance(default)).flatten();
        let switch = Item::new(op::Switch, &Vec::from_iter([selector, entrance(default)].into_iter().chain(pairs)));
        self.block(header).pop();
        self.block(header).push(switch);
        guards.extend(self.guard_loop_exit(editor, header, merge, &inside));
        guards
    }

    /// If one of the blocks `inside` a switch leaves the loop around it, gives a new merge block that does so for it.
    fn guard_loop_exit(&mut self, editor: &mut Editor, header: Id, merge: Id, inside: &BTreeSet<Id>) -> Option<Id> {
        let successors = inside.iter().flat_map(|&label| Vec::from_iter(targets(self.block(label)).map(|it| *it)));
        let exit =
            Vec::from_iter(successors).into_iter().find(|it| self.loop_merges.contains(it) && !inside.contains(it))?;
        let (guard, boolean) = (editor.module.id(), editor.intern(op::TypeBool, &[], &[]));
        let [no, yes] = [op::ConstantFalse, op::ConstantTrue].map(|opcode| editor.intern(opcode, &[boolean], &[]));
        let mut flags = vec![no, header];
        for &label in inside.iter().chain([&header]) {
            let block = self.block(label);
            let flag = match block.last().map(|branch| (branch.opcode, &branch.operands[..])) {
                Some((op::Branch, &[target])) if target == exit => Some(yes),
                Some((op::BranchConditional, &[condition, first, second, ..])) if first == exit || second == exit => {
                    let [first, second] = [first, second].map(|target| if target == exit { yes } else { no });
                    Some(editor.emit(op::Select, boolean, &[condition, first, second]))
                }
                _ => None,
            };
            flags.extend(flag.into_iter().flat_map(|flag| [flag, label]));
            let end = block.len().saturating_sub(1);
            block.splice(end..end, editor.body.drain(..));
            targets(block).filter(|it| **it == exit || **it == merge).for_each(|it| *it = guard);
        }
        if let [.., declaration, _] = &mut self.block(header)[..] {
            *declaration = Item::new(op::SelectionMerge, &[guard, 0]);
        }
        editor.body.push(Item::new(op::Label, &[guard]));
        let flag = editor.emit(op::Phi, boolean, &flags);
        editor.body.push(Item::new(op::SelectionMerge, &[merge, 0]));
        editor.body.push(Item::new(op::BranchConditional, &[flag, exit, merge]));
        self.headers.extend([(guard, header), (merge, guard)]);
        self.blocks.insert(guard, std::mem::take(&mut editor.body));
        Some(guard)
    }

    /// Adds a guard for each case, which goes on to that case or to the next guard.
    fn guard_chain(&mut self, editor: &mut Editor, selector: Id, chain: &[Case]) -> Vec<Id> {
        let guards: Vec<Id> = chain.iter().map(|_| editor.module.id()).collect();
        let boolean = editor.intern(op::TypeBool, &[], &[]);
        let mut has_entered = None;
        for (index, (case, &guard)) in chain.iter().zip(&guards).enumerate() {
            editor.body.push(Item::new(op::Label, &[guard]));
            if let Some(&next) = guards.get(index + 1) {
                let mut compare = |comparison, connective, literals: &mut dyn Iterator<Item = &u32>| {
                    literals.fold(None, |so_far, &literal| {
                        let literal = editor.splat(editor.type_of(selector), literal);
                        let test = editor.emit(comparison, boolean, &[selector, literal]);
                        Some(so_far.map_or(test, |so_far| editor.emit(connective, boolean, &[so_far, test])))
                    })
                };
                let enters_here = match &case.literals[..] {
                    [] => compare(op::INotEqual, op::LogicalAnd, &mut chain.iter().flat_map(|case| &case.literals)),
                    literals => compare(op::IEqual, op::LogicalOr, &mut literals.iter()),
                };
                let enters_here = enters_here.expect("only the default has no literal");
                let condition =
                    has_entered.map_or(enters_here, |it| editor.emit(op::LogicalOr, boolean, &[it, enters_here]));
                editor.body.push(Item::new(op::SelectionMerge, &[next, 0]));
                editor.body.push(Item::new(op::BranchConditional, &[condition, case.label, next]));
                self.headers.insert(next, guard);
                for &block in &case.blocks {
                    targets(self.block(block)).filter(|it| **it == chain[index + 1].label).for_each(|it| *it = next);
                }
                has_entered = Some(condition);
            } else {
                editor.body.push(Item::new(op::Branch, &[case.label]));
            }
            self.blocks.insert(guard, std::mem::take(&mut editor.body));
        }
        guards
    }
}
