//! Splits library files into words and single punctuation marks, and substitutes `#define`d names.

use std::collections::HashMap;

use crate::Result;

/// Ends a directive.
pub const LINE_END: &str = "\n";

#[derive(Clone, Debug)]
pub struct Token {
    pub text: String,
    pub line: u32,
    pub after_space: bool,
}

pub fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '$'
}

/// The length of the word, number or directive name that `text` starts with.
fn word_length(text: &str) -> usize {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit());
    let (mut previous, mut in_braces) = (' ', false);
    let end = text.char_indices().find(|&(index, character)| {
        let continues = match character {
            '#' => index == 0,
            '{' => {
                in_braces = previous == '$';
                in_braces
            }
            '}' => std::mem::take(&mut in_braces),
            '.' => is_number,
            '+' | '-' => is_number && matches!(previous, 'e' | 'E' | 'p' | 'P'),
            _ => is_word_character(character),
        };
        previous = character;
        !continues
    });
    end.map_or(text.len(), |(index, _)| index)
}

pub fn split(mut text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let (mut line, mut after_space, mut in_directive) = (1, true, false);
    while let Some(first) = text.chars().next() {
        let (length, is_token) = match first {
            '/' if text.starts_with("//") => (text.find('\n').unwrap_or(text.len()), false),
            '/' if text.starts_with("/*") => (text.find("*/").map_or(text.len(), |end| end + 2), false),
            '\\' => (text.find('\n').map_or(1, |end| end + 1), false),
            '\n' => (1, std::mem::take(&mut in_directive)),
            _ if first.is_whitespace() => (first.len_utf8(), false),
            _ => (word_length(text).max(first.len_utf8()), true),
        };
        let (piece, rest) = text.split_at(length);
        if is_token {
            in_directive |= first == '#';
            tokens.push(Token { text: piece.to_owned(), line, after_space });
        }
        after_space = !is_token;
        line += piece.matches('\n').count() as u32;
        text = rest;
    }
    tokens
}

/// The tokens as text, without the spaces before brackets and separators.
pub fn join(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        push_spaced(&mut text, token, &token.text);
    }
    text
}

/// Appends `spelling`, which stands for `token`.
pub fn push_spaced(text: &mut String, token: &Token, spelling: &str) {
    if token.after_space && !text.is_empty() && !spelling.starts_with(['(', ')', '[', ']', '{', '}', ',', ';']) {
        text.push(' ');
    }
    text.push_str(spelling);
}

#[derive(Default)]
pub struct Definitions(HashMap<String, Vec<Token>>);

impl Definitions {
    /// Takes the `#define` lines out of a file.
    pub fn extract(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        let mut rest = Vec::new();
        let mut tokens = tokens.into_iter();
        while let Some(token) = tokens.next() {
            if token.text != "#define" {
                rest.push(token);
                continue;
            }
            let name = tokens.next().map(|name| name.text).unwrap_or_default();
            let value = tokens.by_ref().take_while(|token| token.text != LINE_END).collect();
            if self.0.insert(name.clone(), value).is_some() {
                return Err(format!("{}: `{name}` is defined twice", token.line));
            }
        }
        Ok(rest)
    }

    pub fn substitute(&self, tokens: &[Token]) -> Vec<Token> {
        let mut result = Vec::new();
        for token in tokens {
            let Some(value) = self.0.get(&token.text) else {
                result.push(token.clone());
                continue;
            };
            result.extend(self.substitute(value).into_iter().map(|part| Token { line: token.line, ..part }));
        }
        result
    }
}

#[derive(Clone)]
pub struct Cursor<'a>(&'a [Token]);

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        Cursor(tokens)
    }

    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    pub fn line(&self) -> u32 {
        self.0.first().map_or(0, |token| token.line)
    }

    pub fn peek(&self) -> &'a str {
        self.0.first().map_or("", |token| &token.text)
    }

    pub fn rest(&self) -> &'a [Token] {
        self.0
    }

    pub fn token(&mut self) -> Result<&'a Token> {
        self.0.split_off_first().ok_or_else(|| "unexpected end".to_owned())
    }

    pub fn word(&mut self) -> Result<&'a str> {
        Ok(&self.token()?.text)
    }

    /// Passes over `text`, a word or a run of punctuation, if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let count = if text.starts_with(is_word_character) { 1 } else { text.len() };
        let found = self.0.get(..count).is_some_and(|next| next.iter().flat_map(|it| it.text.chars()).eq(text.chars()));
        if found {
            self.0 = &self.0[count..];
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(format!("expected `{text}`, found `{}`", self.peek())) }
    }

    /// The tokens before the first of `ends` that is outside brackets, or else all that are left.
    pub fn until(&mut self, ends: &[&str]) -> &'a [Token] {
        let mut depth = 0;
        let end = self.0.iter().position(|token| {
            let found = depth == 0 && ends.contains(&token.text.as_str());
            match token.text.as_str() {
                "(" | "{" => depth += 1,
                ")" | "}" => depth -= 1,
                _ => {}
            }
            found
        });
        let (before, rest) = self.0.split_at(end.unwrap_or(self.0.len()));
        self.0 = rest;
        before
    }

    /// `( tokens, tokens... )`
    pub fn arguments(&mut self) -> Result<Vec<&'a [Token]>> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.until(&[",", ")"]));
        }
        Ok(arguments)
    }
}
