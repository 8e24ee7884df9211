//! Collects the library's functions, and writes them as the tables that `src/builtins/tables.rs` describes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use crate::functions::{Body, Function, Pattern, Slot};
use crate::templates::{SCALARS, WIDTHS, vector};
use crate::{Result, conditions, format, operations};

/// Numbers distinct strings from 0.
#[derive(Default)]
struct Interner {
    numbers: HashMap<String, u16>,
    strings: Vec<String>,
}

impl Interner {
    fn number(&mut self, string: &str) -> u16 {
        if let Some(&number) = self.numbers.get(string) {
            return number;
        }
        self.numbers.insert(string.to_owned(), self.strings.len() as u16);
        self.strings.push(string.to_owned());
        self.strings.len() as u16 - 1
    }
}

#[derive(Default)]
struct Name {
    is_public: bool,
    /// Expressions of type `Group`.
    groups: Vec<String>,
}

#[derive(Default)]
pub struct Tables {
    words: Interner,
    /// What the first words mean in a signature, as expressions of type `Meaning`.
    meanings: Vec<String>,
    conditions: Interner,
    operations: Interner,
    names: BTreeMap<String, Name>,
    functions: Vec<String>,
    patterns: Vec<String>,
    rows: Vec<u8>,
    text: String,
}

/// The words that may stand in a signature.
fn meanings() -> Vec<(String, String)> {
    let mut meanings = Vec::new();
    let mut add = |word: &str, meaning: &str| meanings.push((word.to_owned(), format!("Meaning::{meaning}")));
    add("", "Nothing");
    for (word, meaning) in [("any", "Any"), ("size_t", "Size"), ("ptrdiff_t", "Difference")] {
        add(word, meaning);
    }
    for (word, ty) in [("void", "VOID"), ("bool", "BOOL"), ("sampler_t", "SAMPLER"), ("event_t", "EVENT")] {
        add(word, &format!("Type(Type::{ty})"));
    }
    for (scalar, _) in SCALARS {
        let (capitals, rest) = scalar.split_at(if scalar.starts_with('u') { 2 } else { 1 });
        let variant = format!("Scalar::{}{rest}", capitals.to_uppercase());
        for lanes in [1].into_iter().chain(WIDTHS) {
            add(&vector(scalar, lanes), &format!("Type(Type::vector({variant}, {lanes}))"));
        }
        add(&format!("atomic_{scalar}"), &format!("Type(Type::atomic({variant}))"));
    }
    for space in ["Private", "Global", "Constant", "Local", "Generic"] {
        add(&space.to_lowercase(), &format!("Space(Space::{space})"));
    }
    for (word, access) in [("read_only", "ReadOnly"), ("write_only", "WriteOnly"), ("read_write", "ReadWrite")] {
        add(word, &format!("Access(Access::{access})"));
    }
    for (word, shape) in [
        ("image1d_t", "D1"),
        ("image1d_array_t", "D1Array"),
        ("image1d_buffer_t", "D1Buffer"),
        ("image2d_t", "D2"),
        ("image2d_array_t", "D2Array"),
        ("image2d_depth_t", "D2Depth"),
        ("image2d_array_depth_t", "D2ArrayDepth"),
        ("image3d_t", "D3"),
    ] {
        add(word, &format!("Image(ImageShape::{shape})"));
    }
    meanings
}

impl Tables {
    pub fn new() -> Tables {
        let mut tables = Tables::default();
        for (word, meaning) in meanings() {
            tables.words.number(&word);
            tables.meanings.push(meaning);
        }
        tables.conditions.number(conditions::ALWAYS);
        tables
    }

    pub fn add(&mut self, function: Function) -> Result<()> {
        self.add_overloads(&function)?;
        if function.is_lanewise { self.add_overloads(&function.widened()?) } else { Ok(()) }
    }

    fn add_overloads(&mut self, function: &Function) -> Result<()> {
        let template = &function.template;
        let mut rows_by_name = BTreeMap::<String, Vec<_>>::new();
        for row in &template.rows {
            rows_by_name.entry(template.spell(&function.name, row)?).or_default().push(row);
        }
        let operation = if let Body::Operation(column) = function.body { Some(column) } else { None };
        for (name, rows) in rows_by_name {
            let (first_cell, count) = (self.rows.len() / 2, rows.len());
            for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
                let interner = match column {
                    _ if function.conditions.contains(&column) => &mut self.conditions,
                    _ if operation == Some(column) => &mut self.operations,
                    _ => &mut self.words,
                };
                self.rows.extend(interner.number(cell).to_le_bytes());
            }
            let is_public = function.is_public || !name.starts_with("__");
            let entry = self.names.entry(name).or_default();
            entry.is_public |= is_public;
            let function = self.functions.len();
            entry.groups.push(format!("Group {{ function: {function}, rows: {count}, first_cell: {first_cell} }}"));
        }

        let first_pattern = self.patterns.len();
        for pattern in &function.signature {
            let pattern = self.pattern(pattern, function)?;
            self.patterns.push(pattern);
        }
        let body = match &function.body {
            Body::Text(text) => {
                let Range { start, end } = self.add_text(text);
                format!("Text {{ start: {start}, end: {end} }}")
            }
            Body::Operation(column) => format!("Operation {{ column: {column} }}"),
            Body::Lanewise => "Lanewise".to_owned(),
        };
        self.functions.push(format!(
            "Function {{ first_pattern: {first_pattern}, parameters: {}, is_variadic: {}, columns: {}, \
             condition: {}, body: Body::{body} }}",
            function.signature.len() - 1,
            function.is_variadic,
            template.variables.len(),
            function.conditions[0],
        ));
        Ok(())
    }

    fn pattern(&mut self, pattern: &Pattern, function: &Function) -> Result<String> {
        let mut slot = |slot: &Slot| {
            let (words, slot) = match slot {
                Slot::Word(word) => (BTreeSet::from([word]), format!("Slot::Word({})", self.words.number(word) as u8)),
                Slot::Column(column) => (
                    function.template.rows.iter().map(|row| &row[*column]).collect(),
                    format!("Slot::Column({column})"),
                ),
            };
            match words.into_iter().find(|word| usize::from(self.words.number(word)) >= self.meanings.len()) {
                Some(word) => Err(format!("`{word}` cannot stand in a signature")),
                None => Ok(slot),
            }
        };
        let Pattern { is_const, is_volatile, is_pointer, .. } = pattern;
        Ok(format!(
            "Pattern {{ prefix: {}, base: {}, is_const: {is_const}, is_volatile: {is_volatile}, is_pointer: {is_pointer} }}",
            slot(&pattern.prefix)?,
            slot(&pattern.base)?,
        ))
    }

    fn add_text(&mut self, text: &str) -> Range<usize> {
        self.text.push_str(text);
        self.text.len() - text.len()..self.text.len()
    }

    /// The files to write, by name.
    pub fn finish(mut self) -> Result<[(&'static str, Vec<u8>); 3]> {
        let (mut names, mut groups) = (Vec::new(), Vec::new());
        let mut buckets = vec![u16::MAX; (2 * self.names.len()).next_power_of_two()];
        let entries = std::mem::take(&mut self.names);
        for (index, (name, entry)) in entries.iter().enumerate() {
            let mut bucket = format::hash(name) as usize % buckets.len();
            while buckets[bucket] != u16::MAX {
                bucket = (bucket + 1) % buckets.len();
            }
            buckets[bucket] = index as u16;
            names.push(format!(
                "Name {{ start: {}, length: {}, is_public: {}, first_group: {}, groups: {} }}",
                self.add_text(name).start,
                name.len(),
                entry.is_public,
                groups.len(),
                entry.groups.len(),
            ));
            groups.extend(entry.groups.iter().cloned());
        }

        let mut word_starts = vec![self.text.len()];
        for word in std::mem::take(&mut self.words.strings) {
            word_starts.push(self.add_text(&word).end);
        }
        let sorted_names = Vec::from_iter(entries.keys().map(String::as_str));
        let link = |operation: &String| match operation.strip_prefix(operations::CALL) {
            Some(name) => (sorted_names.binary_search(&name).map(|index| format!("Operation::Call(Builtin({index}))")))
                .map_err(|_| format!("`call({name})` names no function")),
            None => Ok(operation.clone()),
        };
        let operations = self.operations.strings.iter().map(link).collect::<Result<Vec<_>>>()?;

        let mut code = [
            array("BUCKETS", "u16", &buckets),
            array("NAMES", "Name", &names),
            array("GROUPS", "Group", &groups),
            array("FUNCTIONS", "Function", &self.functions),
            array("PATTERNS", "Pattern", &self.patterns),
            array("MEANINGS", "Meaning", &self.meanings),
            array("WORD_STARTS", "u32", &word_starts),
            array("OPERATIONS", "Operation", &operations),
        ]
        .concat();
        code += "#[allow(unused_parens, clippy::nonminimal_bool)]\n";
        code += "fn holds(condition: u16, is_set: &mut dyn FnMut(Flag) -> bool) -> bool {\n    match condition {\n";
        for (index, condition) in self.conditions.strings.iter().enumerate() {
            code += &format!("        {index} => {condition},\n");
        }
        code += "        _ => false,\n    }\n}\n";
        Ok([("library.rs", code.into_bytes()), ("library.rows", self.rows), ("library.text", self.text.into_bytes())])
    }
}

fn array(name: &str, ty: &str, items: &[impl ToString]) -> String {
    let lines: String = items.iter().map(|item| format!("    {},\n", item.to_string())).collect();
    format!("static {name}: [{ty}; {}] = [\n{lines}];\n", items.len())
}
