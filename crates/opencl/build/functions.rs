//! Reads one function of the library, and prepares its rows and its text.

use crate::templates::{Piece, Row, Template, WIDTHS, vector};
use crate::tokens::{self, Cursor, LINE_END, Token};
use crate::{Result, conditions, format, operations};

/// A word of a signature.
#[derive(Clone)]
pub enum Slot {
    Word(String),
    Column(usize),
}

/// `[space or access] [const] [volatile] type [*]`
#[derive(Clone)]
pub struct Pattern {
    pub prefix: Slot,
    pub base: Slot,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_pointer: bool,
}

#[derive(Clone)]
pub enum Body {
    /// With the marks of [`format`].
    Text(String),
    /// The column that holds the operation.
    Operation(usize),
    /// Calls the scalar function on each lane.
    Lanewise,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub template: Template,
    /// The columns that hold conditions. The first is that of `when`.
    pub conditions: Vec<usize>,
    /// The result, then the parameters.
    pub signature: Vec<Pattern>,
    pub is_variadic: bool,
    pub is_public: bool,
    pub is_lanewise: bool,
    pub body: Body,
}

/// `[template] [when (condition)] [markers] result name (parameters) body`
pub fn parse(cursor: &mut Cursor) -> Result<Function> {
    let mut template = Template::parse(cursor)?;
    let when = if cursor.eat("when") { cursor.arguments()?.first().copied() } else { None };
    let available = template.add_column(|template, row| match when {
        Some(condition) => conditions::reduce(condition, template, row),
        None => Ok(conditions::ALWAYS.to_owned()),
    })?;
    template.rows.retain(|row| row[available] != conditions::NEVER);

    let mut markers = Vec::new();
    while ["lanewise", "inline", "noinline", "public"].contains(&cursor.peek()) {
        markers.push(cursor.word()?);
    }
    let (name, result) = cursor.until(&["("]).split_last().ok_or("a function has no name")?;
    let from_parameters = cursor.rest();
    let mut parameters = cursor.arguments()?;
    let is_variadic = parameters.pop_if(|last| tokens::join(last) == "...").is_some();
    parameters.retain(|parameter| tokens::join(parameter) != "void");

    let mut signature = vec![pattern(result, &mut template)?];
    let mut parameter_names = Vec::new();
    for parameter in parameters {
        let (name, ty) = parameter.split_last().ok_or("an empty parameter")?;
        parameter_names.push(name.text.as_str());
        signature.push(pattern(ty, &mut template)?);
    }

    let mut conditions = vec![available];
    let body = if cursor.eat("=") {
        let operation = cursor.until(&[";"]);
        cursor.expect(";")?;
        Body::Operation(template.add_column(|it, row| operations::translate(operation, &parameter_names, it, row))?)
    } else {
        cursor.expect("{")?;
        cursor.until(&["}"]);
        cursor.expect("}")?;
        let mut text = String::new();
        for (marker, attribute) in [("inline", "always_inline"), ("noinline", "noinline")] {
            if markers.contains(&marker) {
                text = format!("__attribute__(({attribute}))");
            }
        }
        // Under its own name, the definition would hide the other overloads from its body.
        let renamed = Token { text: format!("cl_${{{}}}", name.text), after_space: true, ..name.clone() };
        let renamed = match template.variable(&name.text) {
            Some(_) => renamed,
            None => Token { text: format!("cl_{}", name.text), ..renamed },
        };
        let definition = [result, &[renamed], &from_parameters[..from_parameters.len() - cursor.rest().len()]].concat();
        mark_up(Cursor::new(&definition), &mut template, &mut conditions, &mut text)?;
        Body::Text(text)
    };
    Ok(Function {
        is_public: markers.contains(&"public"),
        is_lanewise: markers.contains(&"lanewise"),
        name: name.text.clone(),
        template,
        conditions,
        signature,
        is_variadic,
        body,
    })
}

fn pattern(tokens: &[Token], template: &mut Template) -> Result<Pattern> {
    let mut words: Vec<&str> = tokens.iter().map(|token| token.text.as_str()).collect();
    let mut take = |word| words.iter().position(|&it| it == word).map(|index| words.remove(index)).is_some();
    let (is_const, is_volatile, is_pointer) = (take("const"), take("volatile"), take("*"));
    let mut slot = |word: &str| match template.variable(word) {
        Some(column) => Ok(Slot::Column(column)),
        None if word.contains('$') => template.add_column(|template, row| template.spell(word, row)).map(Slot::Column),
        None => Ok(Slot::Word(word.to_owned())),
    };
    let (prefix, base) = match words[..] {
        [base] if !is_pointer => (Slot::Word(String::new()), slot(base)?),
        [prefix, base] => (slot(prefix)?, slot(base)?),
        _ => return Err(format!("`{}` is not a type of a signature", tokens::join(tokens))),
    };
    Ok(Pattern { prefix, base, is_const, is_volatile, is_pointer })
}

/// Appends a definition to `text`, with marks for its variables and its conditional parts.
fn mark_up(mut cursor: Cursor, template: &mut Template, conditions: &mut Vec<usize>, text: &mut String) -> Result<()> {
    // For each open `#if`, how many marks its `#endif` closes: an `#elif` nests one in the `#else` part.
    let mut open: Vec<usize> = Vec::new();
    while !cursor.is_done() {
        let token = cursor.token()?;
        if token.text == "by_precision" {
            let (&[single, other], Some(ty)) = (cursor.arguments()?.as_slice(), template.variable("T")) else {
                return Err("`by_precision` needs two arguments and a variable `T`".to_owned());
            };
            let choose = |row: &Row| if row[ty].starts_with("float") { single } else { other };
            let column = template.add_column(|template, row| template.spell_all(choose(row), row))?;
            text.push(' ');
            text.push_str(&mark(format::VARIABLE, column));
            continue;
        }
        if !token.text.starts_with('#') {
            let spelling: String = (template.pieces(&token.text)?.into_iter())
                .map(|piece| match piece {
                    Piece::Text(text) => text.to_owned(),
                    Piece::Variable(column) => mark(format::VARIABLE, column),
                })
                .collect();
            tokens::push_spaced(text, token, &spelling);
            continue;
        }
        let condition = cursor.until(&[LINE_END]);
        cursor.word()?;
        text.push(' ');
        match (token.text.as_str(), open.last_mut()) {
            ("#if", _) => open.push(1),
            ("#elif", Some(count)) => {
                *count += 1;
                text.push(format::ELSE.into());
            }
            ("#else", Some(_)) => text.push(format::ELSE.into()),
            ("#endif", Some(_)) => {
                text.extend(std::iter::repeat_n(char::from(format::END_IF), open.pop().unwrap_or(0)))
            }
            (directive, _) => return Err(format!("unexpected `{directive}`")),
        }
        if token.text == "#if" || token.text == "#elif" {
            let column = template.add_column(|template, row| conditions::reduce(condition, template, row))?;
            conditions.push(column);
            text.push_str(&mark(format::IF, column));
        }
    }
    if open.is_empty() { Ok(()) } else { Err("an `#if` has no `#endif`".to_owned()) }
}

fn mark(kind: u8, column: usize) -> String {
    assert!(column < 0x80 - usize::from(format::FIRST_COLUMN), "a function has too many variables");
    [kind, format::FIRST_COLUMN + column as u8].map(char::from).iter().collect()
}

impl Function {
    /// The vector overloads of a `lanewise` function.
    pub fn widened(&self) -> Result<Function> {
        let mut template = self.template.clone();
        let lanes = template.variables.len();
        template.variables.push(String::new());
        let widen = |row: &Row| WIDTHS.map(|width| [row.as_slice(), &[width.to_string()]].concat());
        template.rows = self.template.rows.iter().flat_map(widen).collect();
        let mut signature = self.signature.clone();
        for pattern in &mut signature {
            pattern.base = Slot::Column(template.add_column(|_, row| {
                let scalar = match &pattern.base {
                    Slot::Word(word) => word,
                    Slot::Column(column) => &row[*column],
                };
                Ok(vector(scalar, if scalar == "void" { 1 } else { row[lanes].parse().unwrap_or(1) }))
            })?);
        }
        Ok(Function { template, signature, is_lanewise: false, body: Body::Lanewise, ..self.clone() })
    }
}
