//! Splits a command line into flags, their values and operands.
//!
//! Compilers' flags do not follow one convention: `-cl-std=CL3.0`, `--target minimal`, `-DNAME` and `-include x.h`
//! stand side by side. So a flag is a whole word up to any `=`, and whoever knows the flag asks for its value.

use std::fmt::{self, Display};
use std::str::FromStr;

/// A mistake on the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageError(pub String);

impl Display for UsageError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

impl<T: Into<String>> From<T> for UsageError {
    fn from(message: T) -> Self {
        Self(message.into())
    }
}

/// A word of the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// With its dashes, and without its value.
    Flag(String),
    /// A word with no leading dash, a lone `-`, or anything after `--`.
    Operand(String),
}

/// The words that have not been read yet.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// Last first.
    words: Vec<String>,
    /// The latest flag, and the value that was part of its word.
    flag: String,
    attached: Option<String>,
    only_operands: bool,
}

impl Arguments {
    /// The words, without the program's name.
    pub fn new(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut words: Vec<String> = words.into_iter().map(Into::into).collect();
        words.reverse();
        Self { words, ..Self::default() }
    }

    /// Splits `line` at white space, with a POSIX shell's quotes and backslashes.
    pub fn split(line: &str) -> Result<Self, UsageError> {
        Ok(Self::new(shlex::split(line).ok_or("a quote in the options is not closed")?))
    }

    /// The words that are left.
    pub fn remaining(&self) -> impl Iterator<Item = &str> {
        self.words.iter().rev().map(String::as_str)
    }

    /// The next flag or operand. The values of `-D`, `-U`, `-I` and `-W` may follow them with no space.
    pub fn next_argument(&mut self) -> Result<Option<Argument>, UsageError> {
        self.next_with_joined(&[])
    }

    /// As [`next_argument`](Self::next_argument), where the values of the flags in `joined` also need no space.
    pub fn next_with_joined(&mut self, joined: &[&str]) -> Result<Option<Argument>, UsageError> {
        if let Some(value) = self.attached.take() {
            return Err(format!("`{}` takes no value, but is given `{value}`", self.flag).into());
        }
        let Some(mut word) = self.words.pop() else { return Ok(None) };
        if self.only_operands || word == "-" || !word.starts_with('-') {
            return Ok(Some(Argument::Operand(word)));
        }
        if word == "--" {
            self.only_operands = true;
            return self.next_argument();
        }
        let prefix = ["-D", "-U", "-I", "-W"].iter().chain(joined).find(|prefix| word.starts_with(**prefix));
        let length = prefix.map(|prefix| prefix.len()).or_else(|| word.find('=')).unwrap_or(word.len());
        let rest = &word[length..];
        self.attached = (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest).into());
        word.truncate(length);
        self.flag.clone_from(&word);
        Ok(Some(Argument::Flag(word)))
    }

    /// The latest flag's value, if it was part of the flag's own word.
    pub fn attached_value(&mut self) -> Option<String> {
        self.attached.take()
    }

    /// The latest flag's value: the rest of its word, or else the next word.
    pub fn value(&mut self) -> Result<String, UsageError> {
        self.attached.take().or_else(|| self.words.pop()).ok_or_else(|| format!("`{}` needs a value", self.flag).into())
    }

    /// The latest flag's value, read by `read`. If that gives nothing, the error says what was `expected`.
    pub fn value_as<T>(&mut self, expected: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T, UsageError> {
        let value = self.value()?;
        read(&value).ok_or_else(|| self.invalid(&value, expected))
    }

    /// The latest flag as a switch: on, unless its word ends in `=0` or `=false`.
    pub fn switch(&mut self) -> Result<bool, UsageError> {
        let choices = [("1", true), ("true", true), ("0", false), ("false", false)];
        self.attached.take().map_or(Ok(true), |value| self.choose(&value.to_ascii_lowercase(), &choices))
    }

    /// The latest flag's value as a number.
    pub fn number<T: FromStr>(&mut self) -> Result<T, UsageError> {
        self.value_as("a number", |value| value.parse().ok())
    }

    /// What the latest flag's value stands for among `choices`.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T, UsageError> {
        let value = self.value()?;
        self.choose(&value, choices)
    }

    /// As [`choice`](Self::choice), for a list with commas.
    pub fn choices<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<Vec<T>, UsageError> {
        self.value()?.split(',').filter(|item| !item.is_empty()).map(|item| self.choose(item, choices)).collect()
    }

    fn choose<T: Copy>(&self, value: &str, choices: &[(&str, T)]) -> Result<T, UsageError> {
        choices.iter().find(|choice| choice.0 == value).map(|choice| choice.1).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            self.invalid(value, &format!("one of {}", names.join(", ")))
        })
    }

    /// The error for a value that the latest flag does not take.
    pub fn invalid(&self, value: &str, expected: &str) -> UsageError {
        format!("invalid value `{value}` for `{}`: expected {expected}", self.flag).into()
    }

    /// The error for the latest flag, when nobody knows it.
    pub fn unknown(&self) -> UsageError {
        format!("unknown option `{}`", self.flag).into()
    }
}
