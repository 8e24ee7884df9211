//! `#pragma` and `_Pragma`. The preprocessor carries out those about files, macros and messages, and hands on the rest.

use super::define::Binding;
use super::directive::USER_WARNING;
use super::{Dialect, Preprocessor};
use crate::{Name, Pos, Token, TokenKind, Warning};

const PRAGMA_MESSAGE: Warning = Warning::on("#pragma-messages");

/// What `push` pragmas have saved.
#[derive(Default)]
pub(super) struct PragmaStacks {
    macros: Vec<(Name, Binding)>,
    /// How many `-W` flags there were.
    warning_flags: Vec<usize>,
}

impl Preprocessor<'_> {
    /// Reads the rest of a `#pragma` line, and returns the token for the parser, if there is one.
    pub(super) fn pragma_directive(&mut self, pos: Pos) -> Option<Token> {
        let tokens = self.rest_of_line(Self::next_raw);
        self.run_pragma(tokens, pos)
    }

    /// `"_Pragma" "(" string ")"`
    pub(super) fn pragma_operator(&mut self, operator: Token) {
        let Some(operand) = self.operand(operator) else { return };
        let [string @ Token { kind: TokenKind::String, .. }] = self.expand_list(&operand, operator.pos)[..] else {
            self.error(operator.pos, "`_Pragma` takes one string");
            return;
        };
        let spelling = self.context.spelling(string);
        let mut bytes =
            spelling[..spelling.len() - 1].iter().copied().skip_while(|&byte| byte != b'"').skip(1).peekable();
        let mut line = Vec::new();
        while let Some(byte) = bytes.next() {
            line.push(bytes.next_if(|&next| byte == b'\\' && matches!(next, b'"' | b'\\')).unwrap_or(byte));
        }
        self.spend(line.len(), operator.pos);
        let start = self.add_line(&[&line]);
        let mut tokens = self.with_line_at(start, |this| this.rest_of_line(Self::lex_slowly));
        tokens.iter_mut().for_each(|token| token.pos = operator.pos);
        let token = self.run_pragma(tokens, operator.pos);
        self.stream.pending.extend(token.filter(|_| !self.is_halted));
    }

    fn run_pragma(&mut self, mut tokens: Vec<Token>, pos: Pos) -> Option<Token> {
        let word = |index: usize| tokens.get(index).map_or(&b""[..], |&token| self.context.spelling(token));
        let text = tokens.iter().copied().find(|token| token.kind == TokenKind::String);
        match (word(0), word(1)) {
            (b"once", _) => self.include_only_once(),
            _ if self.dialect == Dialect::Glsl => return Some(self.directive_token(TokenKind::Pragma, &tokens, pos)),
            (b"", _) | (b"GCC" | b"clang", b"system_header") => {}
            (b"push_macro", _) => {
                let name = self.quoted_name(text?)?;
                self.pragma_stacks.macros.push((name, self.stream.bindings.get(name)));
            }
            (b"pop_macro", _) => {
                let name = self.quoted_name(text?)?;
                let saved = &mut self.pragma_stacks.macros;
                let (_, binding) = saved.remove(saved.iter().rposition(|&(saved, _)| saved == name)?);
                self.stream.bindings.set(name, binding);
            }
            (b"message", _) => {
                let message = self.pragma_text(&tokens[1..], pos)?;
                self.context.diagnostics.warn(PRAGMA_MESSAGE, pos, message);
            }
            (b"GCC", b"warning") => {
                let message = self.pragma_text(&tokens[2..], pos)?;
                self.context.diagnostics.warn(USER_WARNING, pos, message);
            }
            (b"GCC", b"error") => {
                let message = self.pragma_text(&tokens[2..], pos)?;
                self.error(pos, message);
            }
            (b"GCC" | b"clang", b"diagnostic") => {
                self.diagnostic_pragma(*tokens.get(2)?, text);
                return self.is_printing.then(|| self.directive_token(TokenKind::Pragma, &tokens, pos));
            }
            (first, second) => {
                let takes_macros = match (first, second) {
                    (b"unroll", _) => 1,
                    (b"clang", b"loop") | (b"GCC", b"unroll") => 2,
                    _ => tokens.len(),
                };
                let operands = tokens.split_off(takes_macros);
                tokens.extend(self.expand_list(&operands, pos));
                return Some(self.directive_token(TokenKind::Pragma, &tokens, pos));
            }
        }
        None
    }

    fn quoted_name(&mut self, string: Token) -> Option<Name> {
        let text = self.string_value(string)?;
        Some(self.context.names.intern(&text))
    }

    /// The strings among `tokens`, joined.
    fn pragma_text(&mut self, tokens: &[Token], pos: Pos) -> Option<String> {
        let tokens = self.expand_list(tokens, pos);
        let strings = tokens.into_iter().filter(|token| token.kind == TokenKind::String);
        strings.take(64).map(|token| self.string_value(token)).collect()
    }

    /// `diagnostic: "push" | "pop" | ("ignored" | "warning" | "error") "-WNAME"`
    fn diagnostic_pragma(&mut self, action: Token, flag: Option<Token>) {
        let flag = flag.and_then(|flag| self.string_value(flag)).unwrap_or_default();
        let (name, action) = (flag.trim_start_matches("-W"), self.context.spelling(action).to_vec());
        let flags = &mut self.context.diagnostics.options.flags;
        match &action[..] {
            b"push" => self.pragma_stacks.warning_flags.push(flags.len()),
            b"pop" => flags.truncate(self.pragma_stacks.warning_flags.pop().unwrap_or(flags.len())),
            b"ignored" => flags.push(format!("no-{name}")),
            b"warning" => flags.extend([name.into(), format!("no-error={name}")]),
            b"error" => flags.push(format!("error={name}")),
            _ => {}
        }
    }
}
