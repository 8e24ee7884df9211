//! Sets of the things that an address can point into.
//!
//! Equal sets have one name, but for large unions. Those are listed only if something asks for their members, since a
//! chain of merges that each add a root would otherwise take the square of its length.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use tephrite_ir::Space;

use super::RootId;

/// What an address comes from, as far as its own function can tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum Source {
    Root(RootId),
    Local(u32),
    Parameter(u32),
    /// Memory or an integer, so any root in this space whose address is ever put there.
    Escaped(Space),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
pub(super) enum Set {
    #[default]
    Empty,
    One(Source),
    Many(u32),
}

impl Set {
    pub(super) const fn root(root: RootId) -> Set {
        Set::One(Source::Root(root))
    }

    pub(super) const fn is_many(self) -> bool {
        matches!(self, Set::Many(_))
    }
}

type Members = SmallVec<[Source; 2]>;
type Parts = SmallVec<[Set; 2]>;

/// The most members that a set may have for a union with it to be listed at once.
const MAX_COPIED: usize = 16;

struct Many {
    members: OnceCell<Members>,
    /// Empty unless it is a large union.
    parts: Parts,
    has_physical: bool,
}

#[derive(Default)]
pub(super) struct Sets {
    many: Vec<Many>,
    lists: FxHashMap<Members, u32>,
    unions: FxHashMap<Parts, u32>,
}

fn in_order(mut members: Members) -> Members {
    // The stable sort is quick on runs that are in order.
    members.sort();
    members.dedup();
    members
}

impl Sets {
    #[inline]
    pub(super) fn members(&self, set: Set) -> Members {
        match set {
            Set::Empty => Members::new(),
            Set::One(source) => smallvec![source],
            Set::Many(index) => self.many[index as usize].members.get_or_init(|| self.list(set)).clone(),
        }
    }

    #[cold]
    fn list(&self, union: Set) -> Members {
        let (mut members, mut pending, mut seen) = (Members::new(), vec![union], FxHashSet::default());
        while let Some(set) = pending.pop() {
            match set {
                _ if !seen.insert(set) => {}
                Set::Many(index) if self.many[index as usize].members.get().is_none() => {
                    pending.extend(self.parts(set))
                }
                _ => members.extend(self.members(set)),
            }
        }
        in_order(members)
    }

    /// What a large union was made from, and nothing for any other set.
    pub(super) fn parts(&self, set: Set) -> Parts {
        if let Set::Many(index) = set { self.many[index as usize].parts.clone() } else { Parts::new() }
    }

    pub(super) fn has_physical(&self, set: Set) -> bool {
        if let Set::Many(index) = set {
            self.many[index as usize].has_physical
        } else {
            set == Set::root(RootId::PHYSICAL)
        }
    }

    /// The name that all equal sets have after this.
    pub(super) fn canonical(&mut self, set: Set) -> Set {
        if self.parts(set).is_empty() { set } else { self.of(self.members(set)) }
    }

    /// The members of a set that holds only roots.
    #[inline]
    pub(super) fn roots(&self, set: Set) -> SmallVec<[RootId; 4]> {
        let root = |source| match source {
            Source::Root(root) => root,
            _ => unreachable!("the set is resolved"),
        };
        self.members(set).into_iter().map(root).collect()
    }

    #[inline]
    pub(super) fn union_of(&mut self, sets: &[Set]) -> Set {
        let mut filled = sets.iter().copied().filter(|&set| set != Set::Empty);
        let first = filled.next().unwrap_or_default();
        if filled.all(|set| set == first) {
            return first;
        }
        let is_large = |many: &Many| many.members.get().is_none_or(|members| members.len() > MAX_COPIED);
        if !sets.iter().any(|set| matches!(set, &Set::Many(index) if is_large(&self.many[index as usize]))) {
            return self.of(sets.iter().flat_map(|&set| self.members(set)).collect::<Members>());
        }
        let has_physical = sets.iter().any(|&set| self.has_physical(set));
        Set::Many(*self.unions.entry(sets.into()).or_insert_with(|| {
            self.many.push(Many { members: OnceCell::new(), parts: sets.into(), has_physical });
            self.many.len() as u32 - 1
        }))
    }

    pub(super) fn of(&mut self, sources: impl IntoIterator<Item = Source>) -> Set {
        let members = in_order(sources.into_iter().collect());
        match members[..] {
            [] => Set::Empty,
            [only] => Set::One(only),
            _ => Set::Many(*self.lists.entry(members).or_insert_with_key(|members| {
                let has_physical = members.contains(&Source::Root(RootId::PHYSICAL));
                self.many.push(Many { members: members.clone().into(), parts: Parts::new(), has_physical });
                self.many.len() as u32 - 1
            })),
        }
    }

    /// The union of what `replace` gives for each member.
    pub(super) fn substitute(&mut self, set: Set, mut replace: impl FnMut(&mut Self, Source) -> Set) -> Set {
        let parts: Parts = self.members(set).into_iter().map(|source| replace(self, source)).collect();
        self.union_of(&parts)
    }
}
