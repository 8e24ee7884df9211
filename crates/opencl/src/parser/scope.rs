//! What each name means at the current point: dense tables by name, and a log that undoes a scope's declarations.
//!
//! OpenCL's own type names, enumerators and functions lie in a scope outside the file's. Each is looked up when a
//! program first names it.

use tephrite_source::{Name, NameMap, Pos};

use super::{Parser, gnu_builtins};
use crate::builtins::{self, Builtin};
use crate::predefined;
use crate::tree::{FunctionId, VariableId};
use crate::types::Type;

#[derive(Clone, Copy, Default)]
pub(super) enum Symbol {
    /// Not yet looked up among OpenCL's own names.
    #[default]
    Unseen,
    Undeclared,
    /// Its declaration, or the lack of one, has been reported.
    Invalid,
    Variable(VariableId),
    Function(FunctionId),
    Type(Type),
    /// An index into the enumerators.
    Enumerator(u32),
    Builtin(Builtin),
    /// A `__builtin_*` that the parser itself implements.
    Gnu(gnu_builtins::GnuBuiltin),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TagKind {
    Struct,
    Union,
    Enum,
}

impl TagKind {
    pub fn keyword(self) -> &'static str {
        match self {
            TagKind::Struct => "struct",
            TagKind::Union => "union",
            TagKind::Enum => "enum",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tag {
    pub kind: TagKind,
    pub ty: Type,
    pub pos: Pos,
    /// Whether its `{` has been seen.
    pub is_defined: bool,
}

/// A meaning, and one more than the depth of the scope that gave it.
type Binding<T> = (T, u32);

/// A first overload, and the outline of the parameters of some of its kin. `None` finds the one that lacks the attribute.
pub(super) type OverloadKey = (FunctionId, Option<u64>);

enum Undo {
    Overload(OverloadKey),
    Symbol(Name, Binding<Symbol>),
    Tag(Name, Binding<Option<Tag>>),
}

#[derive(Default)]
pub(super) struct Scopes {
    symbols: NameMap<Binding<Symbol>>,
    tags: rustc_hash::FxHashMap<Name, Binding<Option<Tag>>>,
    overloads: rustc_hash::FxHashMap<OverloadKey, Vec<FunctionId>>,
    log: Vec<Undo>,
    /// The length of the log at the start of each open scope but the file's.
    starts: Vec<usize>,
    enumerators: Vec<(Type, u64)>,
}

impl Scopes {
    /// 0 at file scope.
    pub fn depth(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn enter(&mut self) {
        self.starts.push(self.log.len());
    }

    pub fn leave(&mut self) {
        let start = self.starts.pop().unwrap_or(self.log.len());
        for undo in self.log.drain(start..).rev() {
            match undo {
                Undo::Overload(key) => _ = self.overloads.entry(key).or_default().pop(),
                Undo::Symbol(name, old) => _ = self.symbols.set(name, old),
                Undo::Tag(name, old) => _ = self.tags.insert(name, old),
            }
        }
    }

    pub fn leave_to(&mut self, depth: u32) {
        while self.depth() > depth {
            self.leave();
        }
    }

    pub fn declare(&mut self, name: Name, symbol: Symbol) {
        let old = self.symbols.set(name, (symbol, self.depth() + 1));
        if self.depth() > 0 {
            self.log.push(Undo::Symbol(name, old));
        }
    }

    /// What the innermost scope itself declares.
    pub fn own_symbol(&self, name: Name) -> Option<Symbol> {
        let (symbol, depth) = self.symbols.get(name);
        (depth == self.depth() + 1 && !matches!(symbol, Symbol::Invalid)).then_some(symbol)
    }

    /// The visible tag, and whether the innermost scope declares it.
    pub fn tag(&self, name: Name) -> Option<(Tag, bool)> {
        let &(tag, depth) = self.tags.get(&name)?;
        Some((tag?, depth == self.depth() + 1))
    }

    pub fn declare_tag(&mut self, name: Name, tag: Tag) {
        let old = self.tags.insert(name, (Some(tag), self.depth() + 1)).unwrap_or_default();
        if self.depth() > 0 {
            self.log.push(Undo::Tag(name, old));
        }
    }

    pub fn declare_overload(&mut self, key: OverloadKey, id: FunctionId) {
        self.overloads.entry(key).or_default().push(id);
        if self.depth() > 0 {
            self.log.push(Undo::Overload(key));
        }
    }

    /// Those that are visible, but for the first, which is its own key.
    pub fn overloads(&self, key: OverloadKey) -> &[FunctionId] {
        self.overloads.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn add_enumerator(&mut self, ty: Type, bits: u64) -> Symbol {
        self.enumerators.push((ty, bits));
        Symbol::Enumerator(self.enumerators.len() as u32 - 1)
    }

    pub fn enumerator(&self, index: u32) -> (Type, u64) {
        self.enumerators[index as usize]
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn symbol(&mut self, name: Name) -> Symbol {
        match self.scopes.symbols.get(name).0 {
            Symbol::Unseen => self.predeclared(name),
            symbol => symbol,
        }
    }

    #[inline(never)]
    fn predeclared(&mut self, name: Name) -> Symbol {
        let text = self.preprocessor.context.names.text(name);
        let symbol = if let Some(ty) = predefined::type_named(text, self.version(), &self.types) {
            Symbol::Type(ty)
        } else if let Some(builtin) = gnu_builtins::lookup(text) {
            Symbol::Gnu(builtin)
        } else if let Some(builtin) = builtins::lookup(text, self.in_library) {
            Symbol::Builtin(builtin)
        } else if let Some(value) = predefined::enumerator_named(text) {
            self.scopes.add_enumerator(Type::INT, value)
        } else {
            Symbol::Undeclared
        };
        self.scopes.symbols.set(name, (symbol, 0));
        symbol
    }

    /// Declares a name that may have only one declaration in a scope.
    pub(super) fn declare_once(&mut self, name: Name, pos: Pos, symbol: Symbol) {
        if let Some(previous) = self.scopes.own_symbol(name) {
            self.redeclared(name, pos, previous, "is already declared in this scope");
        }
        self.scopes.declare(name, symbol);
    }

    #[cold]
    pub(super) fn redeclared(&mut self, name: Name, pos: Pos, previous: Symbol, complaint: &str) {
        let previous = match previous {
            Symbol::Variable(variable) => Some(self.tree[variable].pos),
            Symbol::Function(function) => Some(self.tree[function].pos),
            _ => None,
        };
        let message = format!("`{}` {complaint}", self.text(name));
        let error = self.error(pos, message);
        if let Some(previous) = previous {
            error.note(previous, "the earlier declaration");
        }
    }

    /// Reports a name that means nothing, once for each scope.
    #[cold]
    pub(super) fn undeclared(&mut self, name: Name, pos: Pos, what: &str) {
        let text = self.text(name);
        if let Some(reason) = predefined::why_unavailable(text, &self.types) {
            self.error(pos, reason);
        } else {
            let is_visible = |other: &Name| {
                !matches!(self.scopes.symbols.get(*other).0, Symbol::Unseen | Symbol::Undeclared | Symbol::Invalid)
                    || crate::keywords::is_keyword(*other)
            };
            let names = (0..self.preprocessor.context.names.count() as u32).map(Name).filter(is_visible);
            let help = match self.scopes.tag(name) {
                Some((tag, _)) => Some(format!("write `{} {text}`, or declare a typedef", tag.kind.keyword())),
                None => predefined::counterpart(text).map(|own| format!("OpenCL C has `{own}`")).or_else(|| {
                    tephrite_source::suggestion(text, names.map(|it| self.text(it)).chain(builtins::names()))
                }),
            };
            let message = format!("{what} `{text}`");
            self.error(pos, message).help = help;
        }
        self.scopes.declare(name, Symbol::Invalid);
    }
}
