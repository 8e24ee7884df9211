//! Multiplies a `template <...>` header out into rows: one word for each variable.

use crate::Result;
use crate::tokens::{self, Cursor, Token};

/// Each scalar with its size in bits. The types of one kind stand in order of size.
pub const SCALARS: [(&str, u32); 11] = [
    ("char", 8),
    ("short", 16),
    ("int", 32),
    ("long", 64),
    ("uchar", 8),
    ("ushort", 16),
    ("uint", 32),
    ("ulong", 64),
    ("half", 16),
    ("float", 32),
    ("double", 64),
];
const FIRST_UNSIGNED: usize = 4;
pub const WIDTHS: [u32; 5] = [2, 3, 4, 8, 16];

pub fn vector(scalar: &str, lanes: u32) -> String {
    if lanes == 1 { scalar.to_owned() } else { format!("{scalar}{lanes}") }
}

/// The index in [`SCALARS`] and the lane count of a type.
fn numeric(word: &str) -> Result<(usize, u32)> {
    let scalar = word.trim_end_matches(|character: char| character.is_ascii_digit());
    let index = SCALARS.iter().position(|&(name, _)| name == scalar);
    Ok((
        index.ok_or_else(|| format!("`{word}` is not a scalar or vector type"))?,
        word[scalar.len()..].parse().unwrap_or(1),
    ))
}

/// A piece of a word.
pub enum Piece<'a> {
    Text(&'a str),
    Variable(usize),
}

pub type Row = Vec<String>;

#[derive(Clone)]
pub struct Template {
    pub variables: Vec<String>,
    pub rows: Vec<Row>,
}

impl Template {
    /// `[template < clause, clause... >]`
    pub fn parse(cursor: &mut Cursor) -> Result<Template> {
        let mut template = Template { variables: Vec::new(), rows: vec![Row::new()] };
        if cursor.eat("template") {
            cursor.expect("<")?;
            while !cursor.eat(">") {
                template.clause(Cursor::new(cursor.until(&[",", ">"])))?;
                cursor.eat(",");
            }
        }
        Ok(template)
    }

    /// `name = derivation(words)`, `name : list` or `(names) : (words) (words)...`
    fn clause(&mut self, mut cursor: Cursor) -> Result<()> {
        let is_tuple = cursor.peek() == "(";
        let names = match is_tuple {
            true => cursor.arguments()?.into_iter().map(tokens::join).collect(),
            false => vec![cursor.word()?.to_owned()],
        };
        let is_derived = cursor.eat("=");
        if !is_derived {
            cursor.expect(":")?;
        }
        let mut rows = Vec::new();
        for row in &self.rows {
            let mut cursor = cursor.clone();
            let mut extend = |words: Vec<String>| rows.push([row.as_slice(), &words].concat());
            if is_derived {
                let derivation = cursor.word()?;
                extend(vec![derive(derivation, &self.cells(&mut cursor, row)?)?]);
            } else if is_tuple {
                while !cursor.is_done() {
                    extend(self.cells(&mut cursor, row)?);
                }
            } else {
                self.list(cursor, row)?.into_iter().for_each(|word| extend(vec![word]));
            }
        }
        self.variables.extend(names);
        self.rows = rows;
        match self.rows.iter().all(|row| row.len() == self.variables.len()) {
            true => Ok(()),
            false => Err("a row does not have one word for each variable".to_owned()),
        }
    }

    fn cells(&self, cursor: &mut Cursor, row: &Row) -> Result<Vec<String>> {
        cursor.arguments()?.into_iter().map(|cell| self.spell_all(cell, row)).collect()
    }

    /// Words, `gen(list)` and `vectors(list)`.
    pub fn list(&self, mut cursor: Cursor, row: &Row) -> Result<Vec<String>> {
        let mut words = Vec::new();
        while !cursor.is_done() {
            let word = cursor.word()?;
            if word != "gen" && word != "vectors" {
                words.push(self.spell(word, row)?);
                continue;
            }
            for scalar in self.list(Cursor::new(cursor.arguments()?.first().ok_or("an empty list")?), row)? {
                words.extend((word == "gen").then(|| scalar.clone()));
                words.extend(WIDTHS.map(|lanes| vector(&scalar, lanes)));
            }
        }
        Ok(words)
    }

    /// Adds a nameless variable, and gives its index.
    pub fn add_column(&mut self, mut value: impl FnMut(&Template, &Row) -> Result<String>) -> Result<usize> {
        let values = self.rows.iter().map(|row| value(self, row)).collect::<Result<Vec<_>>>()?;
        self.rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value));
        self.variables.push(String::new());
        Ok(self.variables.len() - 1)
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable == name)
    }

    /// Finds the variables in a word: all of it, or `$NAME` and `${NAME}` within it.
    pub fn pieces<'a>(&self, word: &'a str) -> Result<Vec<Piece<'a>>> {
        if let Some(variable) = self.variable(word) {
            return Ok(vec![Piece::Variable(variable)]);
        }
        let mut parts = word.split('$');
        let mut pieces = Vec::from_iter(parts.next().map(Piece::Text));
        for part in parts {
            let (name, rest) = match part.strip_prefix('{').and_then(|braced| braced.split_once('}')) {
                Some(split) => split,
                None if self.variable(part).is_some() => (part, ""),
                None => part.split_at(part.find('_').unwrap_or(part.len())),
            };
            let variable = self.variable(name).ok_or_else(|| format!("`{name}` in `{word}` is not a variable"))?;
            pieces.extend([Piece::Variable(variable), Piece::Text(rest)]);
        }
        Ok(pieces)
    }

    /// A word with the values that its variables have in `row`.
    pub fn spell(&self, word: &str, row: &Row) -> Result<String> {
        let text = |piece| match piece {
            Piece::Text(text) => text,
            Piece::Variable(variable) => row[variable].as_str(),
        };
        Ok(if word == "_" { String::new() } else { self.pieces(word)?.into_iter().map(text).collect() })
    }

    pub fn spell_all(&self, tokens: &[Token], row: &Row) -> Result<String> {
        let mut text = String::new();
        for token in tokens {
            tokens::push_spaced(&mut text, token, &self.spell(&token.text, row)?);
        }
        Ok(text)
    }
}

fn derive(derivation: &str, arguments: &[String]) -> Result<String> {
    let (index, lanes) = numeric(arguments.first().map_or("", String::as_str))?;
    let (scalar, bits) = SCALARS[index];
    let of_kind = |first: usize, bits: u32| {
        let found = SCALARS[first..].iter().take(4).find(|&&(_, size)| size == bits);
        found.map(|&(name, _)| vector(name, lanes)).ok_or_else(|| format!("there is no `{derivation}({scalar})`"))
    };
    match (derivation, arguments) {
        ("scalar_of", [_]) => Ok(scalar.to_owned()),
        ("mask_of", [_]) if lanes == 1 => Ok("int".to_owned()),
        ("signed_of" | "mask_of", [_]) => of_kind(0, bits),
        ("unsigned_of", [_]) => of_kind(FIRST_UNSIGNED, bits),
        ("wider_of", [_]) => of_kind(index / 4 * 4, 2 * bits),
        ("like", [_, shape]) => Ok(vector(scalar, numeric(shape)?.1)),
        ("vector_of", [_, count]) => Ok(vector(scalar, count.parse().unwrap_or(1))),
        ("lanes_of", [_]) => Ok(lanes.to_string()),
        ("bits_of", [_]) => Ok(bits.to_string()),
        _ => Err(format!("`{derivation}` with {} arguments is not a derivation", arguments.len())),
    }
}
