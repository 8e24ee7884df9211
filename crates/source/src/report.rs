//! Diagnostics as they leave the compiler: with files, lines and source text in place of positions, and printable.

use std::fmt::{self, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::sources::Origin;
use crate::{Context, Diagnostic, Dialect, Severity, Sources, Span, lexer};

/// How many bytes of a long line are shown on each side of the place.
const CONTEXT_BYTES: usize = 240;
/// How many steps of a chain of macros or includes are shown at each of its ends.
const CHAIN_ENDS: usize = 3;

/// A place in a file, with the text around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The line, or part of a very long one.
    pub text: String,
    /// The bytes of `text` that are meant.
    pub highlight: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportNote {
    pub message: String,
    pub location: Option<Excerpt>,
}

/// An error or a warning. `Display` prints it in rustc's manner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub severity: Severity,
    /// The warning's name, for `-W` flags.
    pub warning: Option<&'static str>,
    pub message: String,
    pub location: Option<Excerpt>,
    /// A few words beside the highlighted text.
    pub label: Option<String>,
    /// The chain of macros, what the compiler has to add, and the chain of includes.
    pub notes: Vec<ReportNote>,
    pub help: Option<String>,
}

impl Context {
    /// The diagnostics so far.
    pub fn reports(&self) -> Vec<Report> {
        self.diagnostics.list().iter().map(|diagnostic| self.sources.report(diagnostic)).collect()
    }
}

impl Sources {
    fn report(&self, diagnostic: &Diagnostic) -> Report {
        let mut notes = self.macro_chain(diagnostic.span);
        let own_notes = diagnostic.notes.iter();
        notes.extend(
            own_notes.map(|note| ReportNote { message: note.message.clone(), location: self.span_excerpt(note.span) }),
        );
        notes.extend(self.include_chain(diagnostic.span));
        Report {
            severity: diagnostic.severity,
            warning: diagnostic.warning,
            message: diagnostic.message.clone(),
            location: self.span_excerpt(diagnostic.span),
            label: diagnostic.label.clone(),
            notes,
            help: diagnostic.help.clone(),
        }
    }

    /// The places in macro definitions that the span's first token came through, outermost first.
    fn macro_chain(&self, span: Span) -> Vec<ReportNote> {
        let steps = std::iter::successors(self.macro_step(span.first), |step| self.macro_step(step.used_at));
        let mut steps: Vec<_> = steps.filter(|step| self.file_at(step.offset).is_some()).collect();
        steps.reverse();
        abridge(&steps, "macros", |step| {
            let name = self.macro_step(step.used_at).map_or(step.used_at.0 as usize, |outer| outer.offset);
            let name = String::from_utf8_lossy(&self.text[name..self.token_end(name)]);
            ReportNote {
                message: format!("in the expansion of `{name}`"),
                location: self.excerpt(step.offset, step.offset),
            }
        })
    }

    fn include_chain(&self, span: Span) -> Vec<ReportNote> {
        let includer = |&pos: &_| Some(self.file_at(self.file_offset(pos))?.included_at);
        let chain = std::iter::successors(includer(&span.first), includer);
        let places: Vec<_> = chain.filter_map(|pos| self.locate(self.file_offset(pos))).collect();
        abridge(&places, "includes", |located| {
            let message = match located.file.origin {
                Origin::CommandLine => "in a file included with `-include`".into(),
                _ => format!("in a file included from {}:{}", located.place.file, located.place.line),
            };
            ReportNote { message, location: None }
        })
    }

    fn span_excerpt(&self, span: Span) -> Option<Excerpt> {
        self.excerpt(self.file_offset(span.first), self.file_offset(span.last))
    }

    fn token_end(&self, offset: usize) -> usize {
        lexer::scan_slowly(&self.text, offset, Dialect::C).1
    }

    /// The tokens from offset `first` to offset `last`, as far as they are on one line.
    fn excerpt(&self, first: usize, last: usize) -> Option<Excerpt> {
        let located = self.locate(first)?;
        let first = first.min(located.file.end);
        let line_end = first + self.rest_of_line(first).len();
        let last = if (first..located.file.end).contains(&last) { last } else { first };
        let end = self.token_end(last).min(line_end).min(first + CONTEXT_BYTES);
        let decode = |range: Range<usize>| String::from_utf8_lossy(&self.text[range]);
        let before = decode(located.line_start.max(first.saturating_sub(CONTEXT_BYTES))..first);
        let (meant, after) = (decode(first..end), decode(end..line_end.min(end + CONTEXT_BYTES)));
        Some(Excerpt {
            file: located.place.file.into(),
            line: located.place.line,
            column: decode(located.line_start..first).chars().count() as u32 + 1,
            highlight: before.len()..before.len() + meant.len(),
            text: [before, meant, after].concat(),
        })
    }
}

/// Notes for the steps of a chain, less the middle of a long one.
fn abridge<T>(steps: &[T], what: &str, note: impl Fn(&T) -> ReportNote) -> Vec<ReportNote> {
    if steps.len() <= 2 * CHAIN_ENDS + 1 {
        return steps.iter().map(note).collect();
    }
    let gap = ReportNote { message: format!("through {} more {what}", steps.len() - 2 * CHAIN_ENDS), location: None };
    let (head, tail) = (&steps[..CHAIN_ENDS], &steps[steps.len() - CHAIN_ENDS..]);
    head.iter().map(&note).chain([gap]).chain(tail.iter().map(&note)).collect()
}

impl Excerpt {
    fn add_to<'a>(&'a self, group: Group<'a>, label: Option<&'a str>) -> Group<'a> {
        let annotation = AnnotationKind::Primary.span(self.highlight.clone()).label(label);
        // The line end makes an empty line one to point into.
        let snippet = Snippet::source(format!("{}\n", self.text)).line_start(self.line as usize).annotation(annotation);
        if self.text[..self.highlight.start].chars().count() + 1 == self.column as usize {
            return group.element(snippet.path(&*self.file));
        }
        // Part of the line is cut off, so the column cannot be counted from the text.
        let origin = annotate_snippets::Origin::path(&*self.file).line(self.line as usize);
        group.element(origin.char_column(self.column as usize)).element(snippet)
    }

    fn to_json(&self) -> String {
        let end_column = self.column as usize + self.text[self.highlight.clone()].chars().count();
        let (file, line, column, text) = (json_string(&self.file), self.line, self.column, json_string(&self.text));
        format!(r#"{{"file":{file},"line":{line},"column":{column},"end_column":{end_column},"text":{text}}}"#)
    }
}

impl Severity {
    /// `error` or `warning`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl Report {
    /// An error that belongs to no place in the source.
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            severity: Severity::Error,
            warning: None,
            message,
            location: None,
            label: None,
            notes: Vec::new(),
            help: None,
        }
    }

    /// The report in rustc's manner, without a final line end. `colour` adds terminal escapes.
    pub fn render(&self, colour: bool) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut groups = Vec::new();
        let mut group = Group::with_title(level.primary_title(self.headline()));
        if let Some(location) = &self.location {
            group = location.add_to(group, self.label.as_deref());
        }
        for note in &self.notes {
            group = match &note.location {
                Some(location) => {
                    groups.push(group);
                    location.add_to(Group::with_title(Level::NOTE.primary_title(&*note.message)), None)
                }
                None => group.element(Level::NOTE.message(printable(&note.message))),
            };
        }
        groups.push(group.elements(self.help.iter().map(|help| Level::HELP.message(printable(help)))));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
    }

    /// The report in one line, `file:line:column: error: message`, as editors and build tools match it.
    pub fn to_line(&self) -> String {
        let place = self.location.as_ref().map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column));
        printable(&format!("{}{}: {}", place.unwrap_or_default(), self.severity.name(), self.headline()))
            .replace('\n', " ")
    }

    /// The report as a JSON object on one line.
    pub fn to_json(&self) -> String {
        let text = |text: Option<&str>| text.map_or("null".into(), json_string);
        let place = |location: &Option<Excerpt>| location.as_ref().map_or("null".into(), Excerpt::to_json);
        let note = |note: &ReportNote| {
            format!(r#"{{"message":{},"location":{}}}"#, json_string(&note.message), place(&note.location))
        };
        format!(
            r#"{{"severity":"{}","warning":{},"message":{},"location":{},"label":{},"notes":[{}],"help":{},"rendered":{}}}"#,
            self.severity.name(),
            text(self.warning),
            json_string(&self.message),
            place(&self.location),
            text(self.label.as_deref()),
            self.notes.iter().map(note).collect::<Vec<_>>().join(","),
            text(self.help.as_deref()),
            json_string(&self.render(false)),
        )
    }

    fn headline(&self) -> String {
        self.warning.map_or_else(|| self.message.clone(), |name| format!("{} [-W{name}]", self.message))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

/// Keeps the user's text from steering the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

fn json_string(text: &str) -> String {
    let mut json = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => json.extend(['\\', character]),
            '\n' => json.push_str("\\n"),
            '\0'..' ' => write!(json, "\\u{:04x}", u32::from(character)).expect("a string takes any text"),
            _ => json.push(character),
        }
    }
    json + "\""
}
