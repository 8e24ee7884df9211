//! A side table keyed by id.

use crate::Id;
use std::collections::BTreeMap;

/// An array for the ids that a module of its size would use, and a map for larger ones, so that a huge id in a
/// small input costs no memory. Ids without a value have the default.
pub(crate) struct IdMap<T> {
    dense: Vec<T>,
    dense_limit: usize,
    sparse: BTreeMap<Id, T>,
}

impl<T: Copy + Default> IdMap<T> {
    pub fn new(dense_limit: usize) -> Self {
        Self { dense: Vec::new(), dense_limit, sparse: BTreeMap::new() }
    }

    #[inline]
    pub fn get(&self, id: Id) -> T {
        self.dense.get(id as usize).or_else(|| self.sparse.get(&id)).copied().unwrap_or_default()
    }

    #[inline]
    pub fn slot(&mut self, id: Id) -> &mut T {
        if id as usize >= self.dense.len() {
            return self.new_slot(id);
        }
        &mut self.dense[id as usize]
    }

    #[cold]
    fn new_slot(&mut self, id: Id) -> &mut T {
        const GROWTH: usize = 256;
        if id as usize >= self.dense_limit {
            return self.sparse.entry(id).or_default();
        }
        self.dense.resize((id as usize + GROWTH).min(self.dense_limit), T::default());
        &mut self.dense[id as usize]
    }
}
