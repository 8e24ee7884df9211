//! Text tables that cost nothing until a name is looked up.
//!
//! A table is lines of words. The first word of a row is its name, which several rows may share. A line that starts
//! with `@` opens a section and states the [availability](crate::dialect) of the rows below it; `#` starts a comment.

use tephrite_source::WordTable;

/// Indexes a text file while the crate is compiled.
macro_rules! table {
    ($path:literal) => {
        $crate::table::Table(tephrite_source::word_table!(lines include_str!($path)))
    };
}
pub(crate) use table;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    /// Identifies the row within its table.
    pub id: u32,
    pub name: &'static str,
    /// The words after the name.
    pub rest: &'static str,
    /// The words of the section's header.
    pub section: &'static str,
}

impl Row {
    /// One of the words after the name, or nothing past the last.
    pub fn word(&self, index: usize) -> &'static str {
        self.rest.split_ascii_whitespace().nth(index).unwrap_or("")
    }

    /// The words of the row and of its section that start with `mark`, without it.
    pub fn marked(&self, mark: char) -> impl Iterator<Item = &'static str> + use<> {
        let words = self.rest.split_ascii_whitespace().chain(self.section.split_ascii_whitespace());
        words.filter_map(move |word| word.strip_prefix(mark))
    }

    /// Whether the row or its section has the word `%property`.
    pub fn is(&self, property: &str) -> bool {
        self.marked('%').any(|word| word == property)
    }
}

pub(crate) struct Table(pub WordTable);

impl Table {
    /// The id of the first row called `name`.
    pub fn id(&self, name: &str) -> Option<u32> {
        self.0.find(name).map(|index| index as u32)
    }

    pub fn row(&self, id: u32) -> Row {
        let index = id as usize;
        let section =
            (0..index).rev().find(|&line| self.0.word(line) == "@").map_or("", |line| self.0.rest_of_line(line));
        Row { id, name: self.0.word(index), rest: self.0.rest_of_line(index), section }
    }

    /// The rows called `name`, in the order of the text.
    pub fn rows<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Row> + 'a {
        self.0.find_all(name).map(|index| self.row(index as u32))
    }

    pub fn all(&self) -> impl Iterator<Item = Row> + '_ {
        (0..self.0.len()).filter(|&line| !matches!(self.0.word(line), "@" | "#")).map(|line| self.row(line as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_one_name_keep_their_order_and_sections() {
        let table =
            Table(tephrite_source::word_table!(lines "# comment\nab one\n@ 400\nabc two\n\n@ 450 %x\nab  3 4\n"));
        let found: Vec<_> = table.rows("ab").map(|row| (row.rest, row.section, row.is("x"))).collect();
        assert_eq!(found, [("one", "", false), ("3 4", "450 %x", true)]);
        assert_eq!(table.rows("a").count(), 0);
        assert_eq!(table.all().count(), 3);
    }
}
