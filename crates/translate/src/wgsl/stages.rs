//! WGSL passes only scalars and vectors between stages. A block, struct, array or matrix becomes a private variable,
//! which the entry point copies from or to one variable for each location.

use super::editor::Editor;
use super::lacks;
use crate::Result;
use crate::module::Item;
use std::collections::{BTreeMap, BTreeSet};
use tephrite_spirv::{Id, decoration, op, storage_class};

/// Far more than any device has.
const MOST_LOCATIONS: usize = 256;

/// One location's part of a variable.
struct Part {
    variable: Id,
    ty: Id,
    /// The whole variable, and the constants that index this part.
    chain: Vec<Id>,
    class: u32,
}

/// The decorations of a variable or of a struct's member, each with its operands.
type Decorations = BTreeMap<(Id, Option<u32>), Vec<Vec<u32>>>;

pub fn flatten(editor: &mut Editor) -> Result {
    let mut decorations = Decorations::new();
    for item in &editor.module.annotations {
        let (owner, decoration) = match (item.opcode, &item.operands[..]) {
            (op::Decorate, [id, decoration @ ..]) => ((*id, None), decoration),
            (op::MemberDecorate, [id, member, decoration @ ..]) => ((*id, Some(*member)), decoration),
            _ => continue,
        };
        decorations.entry(owner).or_default().push(decoration.to_vec());
    }
    let has_location =
        |owner| decorations.get(&owner).is_some_and(|all| all.iter().any(|it| it[0] == decoration::Location));
    let mut parts = BTreeMap::new();
    for index in 0..editor.module.globals.len() {
        let item = &editor.module.globals[index];
        if let (op::Variable, &[pointer, id, class @ (storage_class::Input | storage_class::Output), ..]) =
            (item.opcode, &item.operands[..])
            && let (op::TypePointer, &[_, _, ty]) = editor.definition(pointer)
            && matches!(editor.definition(ty).0, op::TypeStruct | op::TypeArray | op::TypeMatrix)
            && (has_location((id, None)) || has_location((ty, Some(0))))
        {
            // naga takes the storage class from the variable alone.
            editor.module.globals[index].operands[2] = storage_class::Private;
            parts.insert(id, split(editor, &decorations, id, ty, class)?);
        }
    }
    editor.module.annotations.retain(|item| match item.opcode {
        op::MemberDecorate => item.operands[2] != decoration::Location,
        _ => !parts.contains_key(&item.operands[0]),
    });
    let mut copies = BTreeMap::<Id, Vec<&Part>>::new();
    for entry in editor.module.preamble.iter_mut().filter(|item| item.opcode == op::EntryPoint) {
        let wholes: BTreeSet<Id> = entry.used_ids().collect();
        let own: Vec<&Part> = wholes.iter().filter_map(|id| parts.get(id)).flatten().collect();
        entry.operands.extend(own.iter().map(|part| part.variable));
        copies.insert(entry.operands[1], own);
    }
    let (mut own, mut has_begun) = (&[][..], false);
    editor.rewrite(|editor, item| {
        if item.opcode == op::Function {
            (own, has_begun) = (copies.get(&item.operands[1]).map_or(&[][..], Vec::as_slice), false);
        } else if !item.is_prologue() && !std::mem::replace(&mut has_begun, true) {
            copy(editor, own, storage_class::Input);
        }
        if item.opcode == op::Return {
            copy(editor, own, storage_class::Output);
        }
        editor.body.push(item);
    });
    Ok(())
}

/// Declares a variable for each scalar and vector of `whole`.
fn split(editor: &mut Editor, decorations: &Decorations, whole: Id, ty: Id, class: u32) -> Result<Vec<Part>> {
    let of = |owner| decorations.get(&owner).into_iter().flatten().map(Vec::as_slice);
    let (mut parts, mut location, word) = (Vec::new(), 0, editor.unsigned(0));
    let mut pending = vec![(ty, vec![whole], Vec::from_iter(of((whole, None))))];
    while let Some((ty, chain, mut inherited)) = pending.pop() {
        for stated in inherited.extract_if(.., |it| it[0] == decoration::Location) {
            location = stated[1];
        }
        let members = match editor.definition(ty) {
            (op::TypeStruct, [_, members @ ..]) => members.to_vec(),
            (op::TypeMatrix, &[_, column, count]) => vec![column; MOST_LOCATIONS.min(count as usize)],
            (op::TypeArray, &[_, element, length]) => {
                vec![element; MOST_LOCATIONS.min(editor.integer(length).unwrap_or(0) as usize)]
            }
            _ => {
                let pointer = editor.intern(op::TypePointer, &[], &[class, ty]);
                let variable = editor.declare(op::Variable, &[pointer], &[class]);
                for decoration in inherited.into_iter().chain([&[decoration::Location, location][..]]) {
                    editor.module.annotations.push(Item::new(op::Decorate, &[&[variable], decoration].concat()));
                }
                parts.push(Part { variable, ty, chain, class });
                location = location.wrapping_add(1);
                continue;
            }
        };
        if parts.len() + pending.len() + chain.len() + members.len() > MOST_LOCATIONS {
            return lacks(format_args!("stage inputs or outputs of {MOST_LOCATIONS} locations"));
        }
        for (index, member) in (0..members.len() as u32).zip(members).rev() {
            let inherited = inherited.iter().copied().chain(of((ty, Some(index)))).collect();
            pending.push((member, [&chain[..], &[editor.splat(word, index)]].concat(), inherited));
        }
    }
    Ok(parts)
}

fn copy(editor: &mut Editor, parts: &[&Part], class: u32) {
    for part in parts.iter().filter(|part| part.class == class) {
        let pointer = editor.emit(op::AccessChain, editor.type_of(part.variable), &part.chain);
        let [from, to] =
            if class == storage_class::Input { [part.variable, pointer] } else { [pointer, part.variable] };
        let value = editor.emit(op::Load, part.ty, &[from]);
        editor.body.push(Item::new(op::Store, &[to, value]));
    }
}
