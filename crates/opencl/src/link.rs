//! Finds the definition of each function and variable that a unit only declares.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tephrite_source::{Context, Name, Pos};

use crate::attribute::{AttributeKind, has_attribute};
use crate::tree::{Function, FunctionId, Storage, Tree, VariableId};
use crate::types::Types;

/// For each declaration that has one, the definition that it stands for.
#[derive(Default)]
pub(crate) struct Links {
    functions: FxHashMap<FunctionId, FunctionId>,
    variables: FxHashMap<VariableId, VariableId>,
}

impl Links {
    /// Reports definitions that are repeated or do not fit. A missing one matters only if it is used.
    pub fn new(tree: &Tree, types: &Types, context: &mut Context) -> Links {
        let mut linker = Linker { tree, types, context, links: Links::default() };
        linker.link_functions();
        linker.link_variables();
        linker.links
    }

    pub fn function(&self, id: FunctionId) -> FunctionId {
        self.functions.get(&id).copied().unwrap_or(id)
    }

    pub fn variable(&self, id: VariableId) -> VariableId {
        self.variables.get(&id).copied().unwrap_or(id)
    }
}

struct Linker<'a> {
    tree: &'a Tree,
    types: &'a Types,
    context: &'a mut Context,
    links: Links,
}

/// Whether a definition gives way to another.
fn is_weak(function: &Function) -> bool {
    function.is_inline_only && !function.is_entry_point || has_attribute(&function.attributes, &AttributeKind::Weak)
}

impl Linker<'_> {
    fn conflict(&mut self, name: Name, pos: Pos, other: Pos, complaint: &str) {
        let message = format!("`{}` {complaint}", self.context.names.text(name));
        self.context.diagnostics.error(pos, message).note(other, "the other definition");
    }

    /// Whether two functions of one name are the same function.
    fn is_same(&self, left: FunctionId, right: FunctionId) -> bool {
        let (left, right) = (&self.tree[left], &self.tree[right]);
        let parameters = |function: &Function| &self.types.signature(function.signature).parameters;
        !left.is_overloadable && !right.is_overloadable
            || left.is_entry_point && right.is_entry_point
            || self.types.compatible_parameters(parameters(left), parameters(right), true)
    }

    fn link_functions(&mut self) {
        let tree = self.tree;
        let external = || (0..tree.functions.len() as u32).map(FunctionId).filter(|&id| !tree[id].is_static);
        // Functions with different keys are not the same. Under these names, parameters alone do not tell.
        let unmarked = external().map(|id| &tree[id]).filter(|it| !it.is_overloadable || it.is_entry_point);
        let (unmarked, types) = (LazyCell::new(|| unmarked.map(|it| it.name).collect::<FxHashSet<Name>>()), self.types);
        let key = |function: &Function| {
            let goes_by_parameters = function.is_overloadable && !unmarked.contains(&function.name);
            let outline = || types.outline(&types.signature(function.signature).parameters, true);
            (function.name, goes_by_parameters.then(outline))
        };
        let mut definitions: FxHashMap<_, SmallVec<[FunctionId; 2]>> = FxHashMap::default();
        for id in external().filter(|&id| tree[id].body.is_some()) {
            let overloads = definitions.entry(key(&tree[id])).or_default();
            match overloads.iter_mut().find(|other| self.is_same(**other, id)) {
                None => overloads.push(id),
                Some(_) if is_weak(&tree[id]) => {}
                Some(other) if is_weak(&tree[*other]) => *other = id,
                Some(other) => self.conflict(tree[id].name, tree[id].pos, tree[*other].pos, "is defined twice"),
            }
        }
        for id in external().filter(|&id| tree[id].body.is_none() || is_weak(&tree[id]) && !tree[id].is_inline_only) {
            let overloads = definitions.get(&key(&tree[id])).into_iter().flatten();
            let Some(definition) = overloads.copied().find(|&other| self.is_same(other, id)) else { continue };
            let [declared, defined] = [id, definition].map(|id| self.types.signature(tree[id].signature));
            if !self.types.compatible_signatures(declared, defined, true) {
                let defined = self.types.spell_signature(self.context.names.text(tree[id].name), defined);
                self.conflict(tree[id].name, tree[id].pos, tree[definition].pos, &format!("is defined as `{defined}`"));
            }
            self.links.functions.insert(id, definition);
        }
    }

    fn link_variables(&mut self) {
        let tree = self.tree;
        let with_storage = |storage| {
            let variables = (0..).map(VariableId).zip(&tree.variables).filter(move |(_, it)| it.storage == storage);
            variables.filter_map(|(id, variable)| Some((id, variable.name?)))
        };
        let mut definitions = FxHashMap::default();
        for (id, name) in with_storage(Storage::External) {
            if let Some(other) = definitions.insert(name, id) {
                self.conflict(name, tree[id].pos, tree[other].pos, "is defined twice");
            }
        }
        for (id, name) in with_storage(Storage::Imported) {
            let Some(&definition) = definitions.get(&name) else { continue };
            let (declared, defined) = (tree[id].ty, tree[definition].ty);
            if !self.types.compatible(declared, defined, true) || declared.space() != defined.space() {
                let complaint = format!("is defined with the type `{}`", self.types.spell(defined));
                self.conflict(name, tree[id].pos, tree[definition].pos, &complaint);
            }
            self.links.variables.insert(id, definition);
        }
    }
}
