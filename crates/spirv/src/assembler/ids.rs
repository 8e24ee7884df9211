//! Gives each `%name` its number: the next free one, in order of first appearance.

use super::lexer::Lexer;
use crate::Id;
use crate::id_map::IdMap;
use crate::number::NumberType;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hasher};

pub(super) struct Ids<'a> {
    /// Names that are plain decimal numbers, as most are, need no hashing.
    numbered: IdMap<Id>,
    named: HashTable<(&'a [u8], Id)>,
    /// The numbers that stand for themselves, if they are preserved.
    preserved: Option<IdMap<bool>>,
    last: Id,
    pub bound: Id,
}

pub(crate) fn hash_name(name: &[u8]) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    hasher.write(name);
    hasher.finish()
}

/// The value of a number below a billion that is written without leading zeros.
#[inline]
pub(crate) fn plain_number(name: &[u8]) -> Option<u32> {
    if !matches!(name, [b'1'..=b'9', ..]) || name.len() > 9 {
        return None;
    }
    name.iter().try_fold(0, |value, &digit| digit.is_ascii_digit().then(|| value * 10 + u32::from(digit - b'0')))
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn any_number(name: &[u8]) -> Option<Id> {
    NumberType::U32.parse(name).ok().filter(|_| name[0].is_ascii_digit()).map(|number| number as Id)
}

impl<'a> Ids<'a> {
    pub fn new(text: &'a [u8], preserve_numbers: bool) -> Self {
        let dense_limit = text.len() / 4;
        let preserved = preserve_numbers.then(|| {
            let mut preserved = IdMap::new(dense_limit);
            for number in Lexer::at(text, 0).filter_map(|token| any_number(token.text.strip_prefix(b"%")?)) {
                *preserved.slot(number) = true;
            }
            preserved
        });
        Self { numbered: IdMap::new(dense_limit), named: HashTable::new(), preserved, last: 0, bound: 1 }
    }

    /// `None` if this is not a valid name.
    #[inline]
    pub fn get(&mut self, name: &'a [u8]) -> Option<Id> {
        if self.preserved.is_some() {
            if let Some(number) = any_number(name) {
                self.bound = self.bound.max(number.wrapping_add(1));
                return Some(number);
            }
        } else if let Some(number) = plain_number(name) {
            let mut id = self.numbered.get(number);
            if id == 0 {
                id = self.fresh();
                *self.numbered.slot(number) = id;
            }
            return Some(id);
        }
        let hash = hash_name(name);
        if let Some(&(_, id)) = self.named.find(hash, |&(other, _)| other == name) {
            return Some(id);
        }
        if name.is_empty() || !name.iter().copied().all(is_name_byte) {
            return None;
        }
        let id = self.fresh();
        self.named.insert_unique(hash, (name, id), |&(name, _)| hash_name(name));
        Some(id)
    }

    #[inline]
    fn fresh(&mut self) -> Id {
        self.last += 1;
        while self.preserved.as_ref().is_some_and(|preserved| preserved.get(self.last)) {
            self.last += 1;
        }
        self.bound = self.bound.max(self.last + 1);
        self.last
    }
}
