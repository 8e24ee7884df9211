//! Tests of the preprocessor, the literals and the diagnostics, through the crate's public interface.

mod directives;
mod glsl;
mod includes;
mod lexing;
mod limits;
mod literals;
mod macros;
mod reports;

use tephrite_source::{
    Context, Dialect, GlslVersion, Language, Predefined, Preprocessor, PreprocessorOptions, Query, Report, TokenKind,
    Unit, WordTable,
};

mod keyword {
    tephrite_source::vocabulary! { pub static VOCABULARY; INT = "int", RETURN = "return" }
}

struct Toy(Dialect);

impl Language for Toy {
    fn dialect(&self) -> Dialect {
        self.0
    }

    fn vocabulary(&self) -> &'static WordTable {
        &keyword::VOCABULARY
    }

    fn predefined(&self, name: &str, version: Option<GlslVersion>) -> Option<Predefined> {
        match name {
            "CHAR_BIT" => Some(Predefined::Object("(8)".into())),
            "TWICE" => Some(Predefined::Function("(x) x x".into())),
            "__VERSION__" => Some(Predefined::Object(version?.number.to_string().into())),
            _ => None,
        }
    }

    fn has(&self, query: Query, name: &str) -> bool {
        matches!((query, name), (Query::Attribute, "packed") | (Query::Builtin, "__builtin_expect"))
    }

    fn header(&self, name: &str) -> Option<&'static str> {
        (name == "toy.h").then_some("#pragma once\nfrom_toy")
    }
}

/// A unit named `main.c`, and the files around it.
#[derive(Default)]
struct Case<'a> {
    is_glsl: bool,
    files: &'a [(&'a str, &'a str)],
    options: PreprocessorOptions,
}

impl Case<'_> {
    fn with<T>(&self, text: impl AsRef<[u8]>, action: impl FnOnce(&mut Preprocessor) -> T) -> (T, Vec<Report>) {
        let files = |path: &str| self.files.iter().find(|file| file.0 == path).map(|file| file.1.into());
        let unit = Unit { name: "main.c", text: text.as_ref(), options: &self.options, files: &files };
        let mut context = Context::default();
        let language = Toy(if self.is_glsl { Dialect::Glsl } else { Dialect::C });
        let result = action(&mut Preprocessor::new(&mut context, unit, &language));
        (result, context.reports())
    }

    /// The tokens with a space between them, and the diagnostics a line each.
    fn run(&self, text: impl AsRef<[u8]>) -> (String, String) {
        let (words, reports) = self.with(text, words);
        (words, reports.iter().map(Report::to_line).collect::<Vec<_>>().join("\n"))
    }

    #[track_caller]
    fn gives(&self, text: impl AsRef<[u8]>, tokens: &str) {
        assert_eq!(self.run(text), (tokens.into(), String::new()));
    }

    #[track_caller]
    fn reports(&self, text: impl AsRef<[u8]>, lines: &str) {
        assert_eq!(self.run(text).1, lines);
    }
}

fn words(preprocessor: &mut Preprocessor) -> String {
    let mut words = Vec::new();
    loop {
        let token = preprocessor.next_token();
        let spell = |token| String::from_utf8_lossy(preprocessor.context.spelling(token)).into_owned();
        words.push(match token.kind {
            TokenKind::End => return words.join(" "),
            TokenKind::Pragma | TokenKind::Version | TokenKind::Extension => {
                let contents: Vec<_> = preprocessor.directive(token).iter().map(|&token| spell(token)).collect();
                format!("<{:?} {}>", token.kind, contents.join(" "))
            }
            _ => spell(token),
        });
    }
}

fn c() -> Case<'static> {
    Case::default()
}
