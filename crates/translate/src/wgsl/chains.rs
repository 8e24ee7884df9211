//! Pointers as paths from a variable. WGSL cannot keep one in a variable, as naga would to use it in another scope.

use super::editor::Editor;
use crate::module::Item;
use std::collections::BTreeMap;
use tephrite_spirv::{Id, op};

#[derive(Default)]
pub struct Chains(BTreeMap<Id, Vec<Id>>);

impl Chains {
    pub fn record(&mut self, item: &Item) {
        if let (op::AccessChain | op::InBoundsAccessChain, [_, id, base, indexes @ ..]) =
            (item.opcode, &item.operands[..])
        {
            self.0.insert(*id, [self.of(base), indexes].concat());
        }
    }

    /// The variable or parameter that a pointer starts from, and then its indexes.
    pub fn of<'a>(&'a self, pointer: &'a Id) -> &'a [Id] {
        self.0.get(pointer).map_or(std::slice::from_ref(pointer), Vec::as_slice)
    }
}

/// Makes each block compute the pointers that it uses.
pub fn repeat_in_each_block(editor: &mut Editor) {
    let (mut chains, mut in_block) = (Chains::default(), BTreeMap::new());
    editor.rewrite(|editor, mut item| {
        chains.record(&item);
        for &index in item.uses.iter().filter(|_| item.opcode != op::Phi) {
            let Some(pointer) = item.operands.get_mut(index) else { continue };
            if let Some(chain) = chains.0.get(pointer) {
                let repeat = || editor.emit(op::AccessChain, editor.type_of(*pointer), chain);
                *pointer = *in_block.entry(*pointer).or_insert_with(repeat);
            }
        }
        match item.opcode {
            op::Label => in_block.clear(),
            op::AccessChain | op::InBoundsAccessChain => drop(in_block.insert(item.operands[1], item.operands[1])),
            _ => {}
        }
        editor.body.push(item);
    });
}
