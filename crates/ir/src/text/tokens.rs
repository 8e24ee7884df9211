//! Cuts the text form into tokens, and reads its smallest phrases.

use std::fmt::Debug;

pub(super) type Parsed<T> = Result<T, String>;

/// The tokens of one line after another. A line ends in the token `"\n"`, and `;` starts a comment.
pub(super) struct Tokens<'a> {
    /// Each with the number of its line.
    list: Vec<(&'a str, usize)>,
    pub position: usize,
}

fn token_length(rest: &str) -> usize {
    let mut previous = ' ';
    let end = if let Some(text) = rest.strip_prefix('"') {
        let mut closes = |c| {
            let is_escaped = std::mem::replace(&mut previous, c) == '\\';
            previous = if is_escaped { ' ' } else { c };
            c == '"' && !is_escaped
        };
        text.char_indices().find(|&(_, c)| closes(c)).map(|(index, _)| index + 2)
    } else {
        let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
        rest.char_indices().find(|&(index, c)| index > 0 && !(is_word(c) && rest.starts_with(is_word))).map(|it| it.0)
    };
    end.unwrap_or(rest.len())
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut list = Vec::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let (mut rest, before) = (line.trim_start(), list.len());
            while !rest.is_empty() && !rest.starts_with(';') {
                let (token, after) = rest.split_at(token_length(rest));
                list.push((token, number));
                rest = after.trim_start();
            }
            if list.len() > before {
                list.push(("\n", number));
            }
        }
        Self { list, position: 0 }
    }

    /// Empty at the end.
    pub(super) fn peek(&self) -> &'a str {
        self.list.get(self.position).map_or("", |token| token.0)
    }

    pub(super) fn line(&self) -> usize {
        self.list.get(self.position).or(self.list.last()).map_or(1, |token| token.1)
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.peek() {
            "" => "the end of the text".into(),
            "\n" => "the end of the line".into(),
            token => format!("`{token}`"),
        };
        Err(format!("line {}: expected {what}, found {found}", self.line()))
    }

    /// Takes the next token if `read` makes something of it.
    pub(super) fn take<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        read(self.peek()).map_or_else(|| self.expected(what), Ok).inspect(|_| self.position += 1)
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let matches = self.peek() == token;
        self.position += usize::from(matches);
        matches
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        match token {
            _ if self.eat(token) => Ok(()),
            "\n" => self.expected("the end of the line"),
            _ => self.expected(&format!("`{token}`")),
        }
    }

    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        self.take("a number in range", |token| integer(token)?.try_into().ok())
    }

    pub(super) fn number_below(&mut self, limit: usize) -> Parsed<u32> {
        let read = |token: &str| token.parse().ok().filter(|&number| (number as usize) < limit);
        self.take(&format!("a number below {limit}"), read)
    }

    /// One of some variants, by its name.
    pub(super) fn variant<T: Copy + Debug>(&mut self, variants: &[T]) -> Parsed<T> {
        self.take(&format!("one of {variants:?}"), |token| {
            variants.iter().copied().find(|it| format!("{it:?}") == token)
        })
    }

    /// A string with Rust's escapes.
    pub(super) fn string(&mut self) -> Parsed<String> {
        self.take("a string", |token| {
            let (mut rest, mut text) = (token.strip_prefix('"')?.strip_suffix('"')?.chars(), String::new());
            while let Some(c) = rest.next() {
                text.push(match (c, if c == '\\' { rest.next()? } else { c }) {
                    ('\\', 'n') => '\n',
                    ('\\', 'r') => '\r',
                    ('\\', 't') => '\t',
                    ('\\', '0') => '\0',
                    ('\\', 'u') => {
                        let digits: String = rest.by_ref().skip(1).take_while(|&c| c != '}').collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    (_, plain) => plain,
                });
            }
            Some(text)
        })
    }
}

pub(super) fn integer(token: &str) -> Option<i128> {
    token.strip_prefix("0x").map_or_else(|| token.parse(), |digits| i128::from_str_radix(digits, 16)).ok()
}
