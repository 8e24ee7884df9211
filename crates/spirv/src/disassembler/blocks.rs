//! The nesting depth of a function's blocks, and the order in which its structure reads best.
//!
//! Both come from one depth-first walk. A block's depth is set by the first block that names it; the order is the
//! reverse post-order in which a construct's arms precede its continue target, and that precedes its merge.

use crate::decoder::Decoder;
use crate::reader::Instruction;
use crate::{Id, op};
use rustc_hash::FxHashMap;

pub(super) struct Block<'a, 'b> {
    /// From the label on.
    pub instructions: &'b [Instruction<'a>],
    pub depth: usize,
}

/// The blocks that a block leads to, each with how much deeper it lies: the merge, the continue target, the arms.
fn successors<'a>(block: &[Instruction<'a>], decoder: &mut Decoder<'a>) -> (Vec<(Id, usize)>, usize) {
    let mut targets = Vec::new();
    if let [_, .., merge, _] = block {
        match (merge.opcode, merge.operands) {
            (op::LoopMerge, &[merge, continue_target, ..]) => targets.extend([(merge, 0), (continue_target, 1)]),
            (op::SelectionMerge, &[merge, ..]) => targets.push((merge, 0)),
            _ => {}
        }
    }
    let declared = targets.len();
    let branch = block[block.len() - 1];
    match (branch.opcode, branch.operands) {
        (op::Branch, &[target]) => targets.push((target, if declared == 0 { 0 } else { 2 })),
        (op::BranchConditional, &[_, when_true, when_false, ..]) => targets.extend([(when_true, 2), (when_false, 2)]),
        (op::Switch, _) if decoder.revisit(branch).is_some() => targets.extend(decoder.ids().skip(1).map(|id| (id, 2))),
        _ => {}
    }
    (targets, declared)
}

/// Splits a function's body, which starts with a label.
pub(super) fn arrange<'a, 'b>(
    body: &'b [Instruction<'a>],
    decoder: &mut Decoder<'a>,
    reorder: bool,
) -> Vec<Block<'a, 'b>> {
    let blocks: Vec<_> = body.chunk_by(|_, next| next.opcode != op::Label).collect();
    let indexes: FxHashMap<Id, usize> =
        blocks.iter().zip(0..).map(|(block, index)| (block[0].operands[0], index)).collect();
    let (mut depths, mut is_reached) = (vec![None; blocks.len()], vec![false; blocks.len()]);
    let (mut order, mut stack) = (Vec::new(), vec![(0, false)]);
    while let Some((index, is_finished)) = stack.pop() {
        if is_finished {
            order.push(index);
        } else if !std::mem::replace(&mut is_reached[index], true) {
            stack.push((index, true));
            let depth = *depths[index].get_or_insert(0);
            let (targets, declared) = successors(blocks[index], decoder);
            for (id, deeper) in &targets {
                if let Some(&target) = indexes.get(id) {
                    depths[target].get_or_insert(depth + deeper);
                }
            }
            let in_reading_order = targets[declared..].iter().chain(targets[..declared].iter().rev());
            stack.extend(in_reading_order.filter_map(|(id, _)| Some((*indexes.get(id)?, false))));
        }
    }
    order.reverse();
    order.extend((0..blocks.len()).filter(|&index| !is_reached[index]));
    if !reorder {
        order.sort_unstable();
    }
    order.into_iter().map(|index| Block { instructions: blocks[index], depth: depths[index].unwrap_or(0) }).collect()
}
