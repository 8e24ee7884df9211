//! Function definitions whose parameters get their types after the list (C99 6.9.1): `int f(a, b) int a, b; { ... }`.
//!
//! Such a function is treated as if it had a prototype, which changes the result of no valid call.

use tephrite_source::TokenKind;

use super::scope::Symbol;
use super::{Abandoned, Parsed, Parser};
use crate::tree::Parameter;

impl Parser<'_> {
    /// Whether a parameter list starts with a name that is no type.
    pub(super) fn at_identifier_list(&mut self) -> bool {
        self.identifier().is_some_and(|name| !matches!(self.symbol(name), Symbol::Type(_)))
            && matches!(self.peek().kind, TokenKind::Comma | TokenKind::RightParen)
    }

    /// identifier (`,` identifier)* `)` (declaration-specifiers declarator (`,` declarator)* `;`)+
    #[cold]
    pub(super) fn old_style_parameters(&mut self) -> Parsed<Vec<Parameter>> {
        let mut names = Vec::new();
        while let Some(name) = self.identifier().filter(|_| !self.starts_type(self.token)) {
            names.push((name, self.advance()));
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        if !self.eat(TokenKind::RightParen) || self.scopes.depth() > 0 || !self.starts_type(self.token) {
            self.undeclared(names[0].0, names[0].1, "unknown type");
            return Err(Abandoned);
        }
        let mut declared = rustc_hash::FxHashMap::default();
        while !self.at(TokenKind::LeftBrace) {
            let specifiers = self.type_specifiers("a parameter")?;
            loop {
                let parameter = self.parameter(&specifiers)?;
                let pos = parameter.pos;
                if declared.insert(parameter.name, parameter).is_some() {
                    self.error(pos, "this parameter already has a type");
                }
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.semicolon()?;
        }
        let mut parameters = Vec::new();
        for (name, pos) in names {
            match declared.remove(&Some(name)) {
                Some(parameter) => parameters.push(parameter),
                None => _ = self.error(pos, format!("the parameter `{}` needs a type", self.text(name))),
            }
        }
        if let Some(pos) = declared.values().map(|parameter| parameter.pos).min_by_key(|pos| pos.0) {
            self.error(pos, "the function has no such parameter");
        }
        Ok(parameters)
    }
}
