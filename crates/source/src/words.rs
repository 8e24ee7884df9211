//! Hash tables of words that the Rust compiler builds, so that they cost nothing at start-up.

/// A fixed list of words, each found by its text or by its index. Build one with [`word_table!`](crate::word_table).
pub struct WordTable {
    text: &'static str,
    bounds: &'static [[u32; 2]],
    /// Open addressing: 0 is empty, else the word's index plus one.
    slots: &'static [u16],
}

impl WordTable {
    pub const EMPTY: Self = Self { text: "", bounds: &[], slots: &[0] };

    /// The index of `word`; the first, if it is listed twice.
    pub fn find(&self, word: &str) -> Option<usize> {
        let mask = self.slots.len() - 1;
        let mut slot = hash(word.as_bytes(), 0, word.len());
        loop {
            let index = usize::from(self.slots[slot & mask]).checked_sub(1)?;
            if self.word(index) == word {
                return Some(index);
            }
            slot += 1;
        }
    }

    /// The index of each listing of `word`, in order.
    pub fn find_all<'a>(&'a self, word: &'a str) -> impl Iterator<Item = usize> + 'a {
        let slots = hash(word.as_bytes(), 0, word.len())..;
        let indices = slots.map_while(|slot| usize::from(self.slots[slot & (self.slots.len() - 1)]).checked_sub(1));
        indices.filter(move |&index| self.word(index) == word)
    }

    pub fn word(&self, index: usize) -> &'static str {
        let [start, end] = self.bounds[index];
        &self.text[start as usize..end as usize]
    }

    /// The text that follows a word on its line, in a table built with `lines`.
    pub fn rest_of_line(&self, index: usize) -> &'static str {
        self.text[self.bounds[index][1] as usize..].lines().next().unwrap_or("").trim()
    }

    pub const fn len(&self) -> usize {
        self.bounds.len()
    }

    pub const fn is_empty(&self) -> bool {
        self.bounds.is_empty()
    }

    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        (0..self.len()).map(|index| self.word(index))
    }

    #[doc(hidden)]
    pub const fn from_parts(text: &'static str, bounds: &'static [[u32; 2]], slots: &'static [u16]) -> Self {
        Self { text, bounds, slots }
    }

    /// Counts the words of `text`, and notes the bounds of as many as fit.
    #[doc(hidden)]
    pub const fn split<const N: usize>(text: &str, one_per_line: bool) -> (usize, [[u32; 2]; N]) {
        let (bytes, length) = (text.as_bytes(), text.len());
        let (mut count, mut bounds, mut at) = (0, [[0; 2]; N], 0);
        while at < length {
            let start = at;
            while at < length && bytes[at] > b' ' {
                at += 1;
            }
            if at > start {
                if count < N {
                    bounds[count] = [start as u32, at as u32];
                }
                count += 1;
                while one_per_line && at < length && bytes[at] != b'\n' {
                    at += 1;
                }
            }
            at += 1;
        }
        (count, bounds)
    }

    #[doc(hidden)]
    pub const fn place<const SLOTS: usize>(text: &str, bounds: &[[u32; 2]]) -> [u16; SLOTS] {
        assert!(bounds.len() < u16::MAX as usize);
        let (mut slots, mut index) = ([0; SLOTS], 0);
        while index < bounds.len() {
            let mut slot = hash(text.as_bytes(), bounds[index][0] as usize, bounds[index][1] as usize);
            while slots[slot % SLOTS] != 0 {
                slot += 1;
            }
            index += 1;
            slots[slot % SLOTS] = index as u16;
        }
        slots
    }
}

/// FNV-1a, without its weak low bits.
const fn hash(bytes: &[u8], mut start: usize, end: usize) -> usize {
    let mut state = 0x811c_9dc5_u32;
    while start < end {
        state = (state ^ bytes[start] as u32).wrapping_mul(0x0100_0193);
        start += 1;
    }
    ((state ^ (state >> 15)) & 0xff_ffff) as usize
}

/// Builds a [`WordTable`] from a constant string: of all its words, or with `lines`, of the first word of each line.
///
/// ```
/// use tephrite_source::{WordTable, word_table};
/// static COLOURS: WordTable = word_table!("red green blue");
/// assert_eq!(COLOURS.find("green"), Some(1));
/// static LIMITS: WordTable = word_table!(lines "CHAR_BIT 8\nINT_MIN (-2147483647 - 1)");
/// assert_eq!(LIMITS.find("INT_MIN").map(|index| LIMITS.rest_of_line(index)), Some("(-2147483647 - 1)"));
/// ```
#[macro_export]
macro_rules! word_table {
    (lines $text:expr) => {
        $crate::word_table!(@build $text, true)
    };
    (@build $text:expr, $one_per_line:expr) => {{
        const WORD_TEXT: &str = $text;
        const WORD_COUNT: usize = $crate::WordTable::split::<0>(WORD_TEXT, $one_per_line).0;
        const WORD_BOUNDS: [[u32; 2]; WORD_COUNT] = $crate::WordTable::split(WORD_TEXT, $one_per_line).1;
        const WORD_SLOTS: [u16; (2 * WORD_COUNT).next_power_of_two()] =
            $crate::WordTable::place(WORD_TEXT, &WORD_BOUNDS);
        $crate::WordTable::from_parts(WORD_TEXT, &WORD_BOUNDS, &WORD_SLOTS)
    }};
    ($text:expr) => {
        $crate::word_table!(@build $text, false)
    };
}

/// Declares a language's fixed names: a [`Name`](crate::Name) constant for each, numbered from 0 in order, and the
/// table for [`Language::vocabulary`](crate::Language::vocabulary).
///
/// ```
/// mod keyword {
///     tephrite_source::vocabulary! { pub static VOCABULARY; IF = "if", ELSE = "else" }
/// }
/// assert_eq!(keyword::ELSE.index(), 1);
/// assert_eq!(keyword::VOCABULARY.word(1), "else");
/// ```
#[macro_export]
macro_rules! vocabulary {
    ($visibility:vis static $table:ident; $($constant:ident = $text:literal),* $(,)?) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum VocabularyIndex { $($constant),* }
        $(
            #[allow(dead_code)]
            $visibility const $constant: $crate::Name = $crate::Name(VocabularyIndex::$constant as u32);
        )*
        $visibility static $table: $crate::WordTable = $crate::word_table!(concat!($($text, " "),*));
    };
}
