//! Interned identifiers, and dense tables indexed by them.

use crate::WordTable;
use crate::literal::parse_string;

/// An identifier. The words of the language's vocabulary come first, in its order; others follow densely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub u32);

impl Name {
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Never 0 in a slot that is in use.
    hash: u32,
    name: u32,
}

/// The interner. A word of the vocabulary enters its hash table only when it is first met.
pub struct Names {
    vocabulary: &'static WordTable,
    text: String,
    /// Each name's start and end in `text`. Empty for a word of the vocabulary that has not been met.
    bounds: Vec<[u32; 2]>,
    slots: Vec<Slot>,
    used_slots: usize,
}

impl Default for Names {
    fn default() -> Self {
        Self::new(&WordTable::EMPTY)
    }
}

impl Names {
    pub fn new(vocabulary: &'static WordTable) -> Self {
        // A small program has no more names than its language has.
        let mut bounds = Vec::with_capacity(2 * vocabulary.len());
        bounds.resize(vocabulary.len(), [0; 2]);
        Self {
            vocabulary,
            text: String::with_capacity(4 * vocabulary.len()),
            bounds,
            slots: vec![Slot::default()],
            used_slots: 0,
        }
    }

    /// One more than the index of the last name.
    pub fn count(&self) -> usize {
        self.bounds.len()
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.intern_bytes(text.as_bytes())
    }

    pub fn text(&self, name: Name) -> &str {
        match self.bounds[name.index()] {
            [_, 0] if name.index() < self.vocabulary.len() => self.vocabulary.word(name.index()),
            [start, end] => &self.text[start as usize..end as usize],
        }
    }

    pub(crate) fn bytes(&self, name: Name) -> &[u8] {
        self.text(name).as_bytes()
    }

    #[inline(always)]
    pub(crate) fn intern_bytes(&mut self, bytes: &[u8]) -> Name {
        let hash = hash(bytes);
        let mask = self.slots.len() - 1;
        let mut index = hash as usize;
        loop {
            let slot = self.slots[index & mask];
            if slot.hash == hash {
                let [start, end] = self.bounds[slot.name as usize];
                if same_bytes(&self.text.as_bytes()[start as usize..end as usize], bytes) {
                    return Name(slot.name);
                }
            } else if slot.hash == 0 {
                return self.add(bytes, hash);
            }
            index += 1;
        }
    }

    #[inline(never)]
    fn add(&mut self, bytes: &[u8], hash: u32) -> Name {
        let Ok(text) = str::from_utf8(bytes) else {
            return self.intern(&String::from_utf8_lossy(bytes));
        };
        if let Some(letters) = text.contains('\\').then(|| with_universal_names_replaced(text)).flatten() {
            return self.intern_bytes(&letters);
        }
        let name = self.vocabulary.find(text).unwrap_or_else(|| {
            self.bounds.push([0; 2]);
            self.bounds.len() - 1
        });
        self.bounds[name] = [self.text.len() as u32, (self.text.len() + text.len()) as u32];
        self.text.push_str(text);
        self.used_slots += 1;
        if self.used_slots * 2 > self.slots.len() {
            let larger = vec![Slot::default(); (self.slots.len() * 4).max(512)];
            for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.hash != 0) {
                self.place(slot);
            }
        }
        self.place(Slot { hash, name: name as u32 });
        Name(name as u32)
    }

    fn place(&mut self, slot: Slot) {
        let mask = self.slots.len() - 1;
        let mut index = slot.hash as usize;
        while self.slots[index & mask].hash != 0 {
            index += 1;
        }
        self.slots[index & mask] = slot;
    }
}

/// `caf\u00e9` is the name `café` (C99 6.4.2.1).
#[cold]
fn with_universal_names_replaced(name: &str) -> Option<Vec<u8>> {
    let mut letters = Vec::new();
    parse_string(format!("\"{name}\"").as_bytes(), &mut letters).ok()?;
    (!letters.contains(&b'\\')).then_some(letters)
}

/// Two words that, with its length, determine a string of up to 16 bytes.
#[inline(always)]
fn ends(bytes: &[u8]) -> (u64, u64) {
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(first), u64::from_le_bytes(last))
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into())
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        (u64::from(first) | u64::from(bytes[bytes.len() / 2]) << 8, last.into())
    } else {
        (0, 0)
    }
}

#[inline(always)]
fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len() && if left.len() <= 16 { ends(left) == ends(right) } else { left == right }
}

#[inline(always)]
fn hash(bytes: &[u8]) -> u32 {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ 0x243f_6a88_85a3_08d3) * u128::from(word ^ 0x9e37_79b9_7f4a_7c15);
        product as u64 ^ (product >> 64) as u64
    };
    let (mut state, last) = ends(bytes);
    if bytes.len() > 16 {
        for &word in bytes[8..].as_chunks().0 {
            state = mix(state, u64::from_le_bytes(word));
        }
    }
    let state = mix(state, last.wrapping_add((bytes.len() as u64) << 56));
    (state ^ (state >> 32)) as u32 | 1 << 31
}

/// A value for every name, which is `T::default()` until it is set.
#[derive(Clone, Debug, Default)]
pub struct NameMap<T> {
    values: Vec<T>,
}

impl<T: Copy + Default> NameMap<T> {
    #[inline]
    pub fn get(&self, name: Name) -> T {
        self.values.get(name.index()).copied().unwrap_or_default()
    }

    /// Sets the value, and returns the one that it replaces.
    #[inline]
    pub fn set(&mut self, name: Name, value: T) -> T {
        if name.index() >= self.values.len() {
            self.values.resize(name.index() + 64, T::default());
        }
        std::mem::replace(&mut self.values[name.index()], value)
    }
}
