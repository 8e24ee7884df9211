//! Text tables that cost nothing until a name is looked up.
//!
//! A table is lines of words. The first word of a row is its name, which several rows may share. A line that starts
//! with `@` opens a section and states the [availability](crate::dialect) of the rows below it; `#` starts a comment.

use tephrite_source::WordTable;

/// Indexes a text, or a file of it, while the crate is compiled.
macro_rules! table {
    ($path:literal) => {
        $crate::table::table!(text include_str!($path))
    };
    (text $text:expr) => {{
        const TEXT: &str = $text;
        const NAMES: tephrite_source::WordTable = tephrite_source::word_table!(lines TEXT);
        const LINES: [$crate::table::Line; NAMES.len()] = $crate::table::index(TEXT.as_bytes());
        $crate::table::Table { names: NAMES, text: TEXT, lines: &LINES }
    }};
}
pub(crate) use table;

macro_rules! properties {
    ($($variant:ident = $word:literal),*) => {
        /// What a word with `%` says of its row, or of all rows in its section. Each table explains those that it uses.
        #[derive(Clone, Copy)]
        pub(crate) enum Property { $($variant),* }
        const PROPERTIES: &[&str] = &[$($word),*];
    };
}

properties! {
    Ballot = "ballot", Before420 = "before420", Clustered = "clustered", Es = "es", InMain = "in_main",
    Indices = "indices", Interlock = "interlock", Medium = "medium", Numbers = "numbers", Output = "output",
    Patch = "patch", PerPrimitive = "per_primitive", PerView = "per_view", Private = "private", Reads = "reads",
    Reversed = "reversed", Transposed = "transposed", User = "user", Variable = "variable", Writes = "writes"
}

/// Where a row's words lie in the text. These are offsets, as pointers would cost relocations at every start.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    rest: [u16; 2],
    section: [u16; 2],
    properties: u32,
}

/// The bit of the property whose word starts `text`.
const fn property_bit(text: &[u8]) -> u32 {
    let mut index = 0;
    loop {
        let (word, mut at) = (PROPERTIES[index].as_bytes(), 0);
        while at < word.len() && word[at] == text[at] {
            at += 1;
        }
        if at == word.len() && text[at] <= b' ' {
            return 1 << index;
        }
        index += 1;
    }
}

/// Describes each line that is not empty.
pub(crate) const fn index<const N: usize>(text: &[u8]) -> [Line; N] {
    assert!(text.len() <= u16::MAX as usize);
    let mut header = Line { rest: [0; 2], section: [0; 2], properties: 0 };
    let (mut lines, mut count, mut at) = ([header; N], 0, 0);
    while count < N {
        while text[at] <= b' ' {
            at += 1;
        }
        let first = text[at];
        while text[at] > b' ' {
            at += 1;
        }
        let (start, mut properties) = (at + (text[at] == b' ') as usize, 0);
        while text[at] >= b' ' || (first == b'#' && text[at] != b'\n') {
            if text[at] == b'%' && first != b'#' {
                properties |= property_bit(text.split_at(at + 1).1);
            }
            at += 1;
        }
        lines[count] = Line { rest: [start as u16, at as u16], section: header.rest, properties };
        match first {
            b'@' => header = lines[count],
            _ => lines[count].properties |= header.properties,
        }
        count += 1;
    }
    lines
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    /// Identifies the row within its table.
    pub id: u32,
    pub name: &'static str,
    /// The words after the name.
    pub rest: &'static str,
    /// The words of the section's header.
    pub section: &'static str,
    properties: u32,
}

impl Row {
    /// One of the words after the name, or nothing past the last.
    pub fn word(&self, index: usize) -> &'static str {
        self.rest.split_ascii_whitespace().nth(index).unwrap_or("")
    }

    /// The capabilities that the row and its section name with `+`.
    pub fn capabilities(&self) -> impl Iterator<Item = &'static str> + use<> {
        let words = self.rest.split_ascii_whitespace().chain(self.section.split_ascii_whitespace());
        words.filter_map(|word| word.strip_prefix('+'))
    }

    pub fn is(&self, property: Property) -> bool {
        self.properties >> property as u32 & 1 != 0
    }
}

pub(crate) struct Table {
    pub names: WordTable,
    pub text: &'static str,
    pub lines: &'static [Line],
}

impl Table {
    /// The id of the first row called `name`.
    pub fn id(&self, name: &str) -> Option<u32> {
        self.names.find(name).map(|index| index as u32)
    }

    pub fn row(&self, id: u32) -> Row {
        let Line { rest, section, properties } = self.lines[id as usize];
        let [rest, section] = [rest, section].map(|[start, end]| &self.text[start.into()..end.into()]);
        Row { id, name: self.names.word(id as usize), rest, section, properties }
    }

    /// The rows called `name`, in the order of the text.
    pub fn rows<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Row> + 'a {
        self.names.find_all(name).map(|index| self.row(index as u32))
    }

    pub fn all(&self) -> impl Iterator<Item = Row> + '_ {
        (0..self.lines.len() as u32).map(|id| self.row(id)).filter(|row| !matches!(row.name, "@" | "#"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_one_name_keep_their_order_and_sections() {
        let table = table!(text "# 100%\nab one\n@ 400\nabc two\r\n\n@ 450 %es\nab 3 4\n");
        let found: Vec<_> = table.rows("ab").map(|row| (row.rest, row.section, row.is(Property::Es))).collect();
        assert_eq!(found, [("one", "", false), ("3 4", "450 %es", true)]);
        assert_eq!(table.rows("abc").next().map(|row| row.rest), Some("two"));
        assert_eq!(table.rows("a").count(), 0);
        assert_eq!(table.all().count(), 3);
    }
}
