//! Sets of the things that an address can point into.

use rustc_hash::FxHashMap;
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

#[derive(Default)]
pub(super) struct Sets {
    lists: Vec<Members>,
    ids: FxHashMap<Members, u32>,
}

impl Sets {
    #[inline]
    pub(super) fn members(&self, set: Set) -> Members {
        match set {
            Set::Empty => Members::new(),
            Set::One(source) => smallvec![source],
            Set::Many(index) => self.lists[index as usize].clone(),
        }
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
        self.of(sets.iter().flat_map(|&set| self.members(set)).collect::<Members>())
    }

    pub(super) fn of(&mut self, sources: impl IntoIterator<Item = Source>) -> Set {
        let mut members: Members = sources.into_iter().collect();
        // The stable sort is quick on runs that are in order.
        members.sort();
        members.dedup();
        match members[..] {
            [] => Set::Empty,
            [only] => Set::One(only),
            _ => Set::Many(*self.ids.entry(members).or_insert_with_key(|members| {
                self.lists.push(members.clone());
                self.lists.len() as u32 - 1
            })),
        }
    }

    /// The union of what `replace` gives for each member.
    pub(super) fn substitute(&mut self, set: Set, mut replace: impl FnMut(&mut Self, Source) -> Set) -> Set {
        let parts: SmallVec<[Set; 2]> = self.members(set).into_iter().map(|source| replace(self, source)).collect();
        self.union_of(&parts)
    }
}
