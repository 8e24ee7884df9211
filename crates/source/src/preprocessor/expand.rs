//! Macro expansion (C99 6.10.3).
//!
//! A macro's replacement is pushed on the stack of pending tokens, above a marker. Until the marker is popped the
//! macro is "expanding", and its name, wherever it is read, becomes inert for good. An argument is expanded by pushing
//! it above an `End` token and pulling tokens until that comes back.

use std::mem;
use std::ops::Range;

use super::define::{Binding, Body, Form, parameter_bit, slot};
use super::{Preprocessor, Stream, is_plain};
use crate::lexer::{self, TERMINATOR};
use crate::limits::{MAX_EXPANDED_TOKENS, MAX_NESTING};
use crate::{Name, Pos, Token, TokenKind};

/// Ranges of `Preprocessor::argument_tokens`.
#[derive(Clone)]
pub(super) struct Argument {
    written: Range<usize>,
    /// The same as `written`, until its macros are expanded.
    expanded: Range<usize>,
    may_hold_macros: bool,
}

/// A macro call whose replacement is being made.
#[derive(Clone, Copy)]
struct Call {
    name: Token,
    body: Body,
    first_argument: usize,
    /// The position of the body's first token.
    first_pos: u32,
    /// Nothing was passed for `...`, not even an empty argument.
    omits_variadic: bool,
}

impl Call {
    #[inline]
    fn place(&self, token: Token) -> Token {
        Token { pos: Pos(self.first_pos + token.pos.0), ..token }
    }
}

impl Preprocessor<'_> {
    /// Pushes the identifier's replacement if it calls a macro. If not, returns the token that it stands for.
    #[inline(never)]
    pub(super) fn expand(&mut self, token: Token) -> Option<Token> {
        let Some(index) = self.find_macro(Name(token.data)) else { return Some(token) };
        if self.macros[index].is_expanding || token.flags & Token::INERT != 0 {
            return Some(Token { flags: token.flags | Token::INERT, ..token });
        }
        let body = match self.macros[index].form {
            Form::Read(body) => body,
            Form::Unread(_) => self.read_body(index),
            Form::Builtin(builtin) => return self.expand_builtin(builtin, token),
        };
        if body.is_function && !self.take_left_paren() {
            return Some(token);
        }
        let (first_argument, first_token) = (self.arguments.len(), self.argument_tokens.len());
        let mut call = Call { name: token, body, first_argument, first_pos: 0, omits_variadic: false };
        if !body.is_function || self.collect_arguments(&mut call) && self.expand_arguments(&call) {
            self.replace(index, call);
        }
        self.arguments.truncate(first_argument);
        self.argument_tokens.truncate(first_token);
        None
    }

    /// Counts work towards the limit, and tells whether it may go on.
    #[inline]
    pub(super) fn spend(&mut self, tokens: usize, pos: Pos) -> bool {
        self.expanded_tokens += tokens;
        if self.expanded_tokens > MAX_EXPANDED_TOKENS {
            self.expansion_too_large(pos);
        }
        !self.is_halted
    }

    #[cold]
    fn expansion_too_large(&mut self, pos: Pos) {
        self.fatal(pos, format!("macro expansion is over the limit of {MAX_EXPANDED_TOKENS} tokens"));
    }

    /// Takes `(` if it is the next token. It is looked for neither past a directive nor past the file's end.
    pub(super) fn take_left_paren(&mut self) -> bool {
        while let Some(marker) = self.stream.pending.pop_if(|token| token.kind == TokenKind::Marker) {
            self.macros[marker.data as usize].is_expanding = false;
        }
        if !self.stream.pending.is_empty() {
            return self.stream.pending.pop_if(|token| token.kind == TokenKind::LeftParen).is_some();
        }
        let text = self.file_text();
        let (at, _) = lexer::skip_space(text, self.stream.reader.cursor, self.stream.in_directive);
        let found = text[at] == b'(';
        if found {
            self.stream.reader.cursor = at + 1;
        }
        found
    }

    /// Puts back an `End` that closes an argument, for the loop that is expanding that argument.
    pub(super) fn restore_end(&mut self, token: Token) {
        if token.kind == TokenKind::End && self.nesting > 0 {
            self.stream.pending.push(token);
        }
    }

    /// Reads the arguments up to the closing parenthesis, and tells whether they fit the macro.
    fn collect_arguments(&mut self, call: &mut Call) -> bool {
        let wanted = usize::from(call.body.parameter_count);
        let most = if call.body.is_variadic { wanted } else { usize::MAX };
        let first_token = self.argument_tokens.len();
        let (mut start, mut count, mut depth, mut may_hold_macros) = (first_token, 0, 0_usize, false);
        loop {
            // It moves whole, and is changed where it is kept: reading a token that was written in parts stalls.
            match self.stream.pending[..] {
                [ref rest @ .., ref token] if token.kind < TokenKind::Hash => {
                    self.argument_tokens.push(*token);
                    self.stream.pending.truncate(rest.len());
                }
                _ => self.take_argument_token(),
            }
            let last = self.argument_tokens.len() - 1;
            let token = &mut self.argument_tokens[last];
            match token.kind {
                TokenKind::Identifier => {
                    let binding = self.stream.bindings.get(Name(token.data));
                    if binding != Binding::NONE {
                        may_hold_macros = true;
                        if binding.macro_index().is_some_and(|index| self.macros[index].is_expanding) {
                            token.flags |= Token::INERT;
                        }
                    }
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen if depth > 0 => depth -= 1,
                TokenKind::Comma if depth > 0 || count + 1 == most => {}
                kind @ (TokenKind::Comma | TokenKind::RightParen) => {
                    self.argument_tokens.truncate(last);
                    let written = start..last;
                    (start, count) = (written.end, count + 1);
                    let may_hold_macros = mem::take(&mut may_hold_macros);
                    self.arguments.push(Argument { expanded: written.clone(), written, may_hold_macros });
                    if kind == TokenKind::RightParen {
                        break;
                    }
                }
                TokenKind::End => {
                    self.restore_end(self.argument_tokens[last]);
                    let name = self.context.describe(call.name);
                    self.error(call.name.pos, format!("the arguments of the macro {name} have no closing `)`"));
                    return false;
                }
                _ => {}
            }
        }
        let is_empty = count == 1 && start == first_token;
        call.omits_variadic = call.body.is_variadic && (count + 1 == wanted || is_empty && wanted == 1);
        if call.omits_variadic {
            self.arguments.push(Argument { written: 0..0, expanded: 0..0, may_hold_macros: false });
        } else if count != wanted && !(is_empty && wanted == 0) {
            self.wrong_argument_count(call, count);
            return false;
        }
        self.spend(start - first_token, call.name.pos)
    }

    #[inline(never)]
    fn take_argument_token(&mut self) {
        let token = self.next_unexpanded();
        self.argument_tokens.push(token);
    }

    #[cold]
    fn wrong_argument_count(&mut self, call: &Call, given: usize) {
        let wanted = call.body.parameter_count - u16::from(call.body.is_variadic);
        let message = format!(
            "the macro {} takes {}{wanted} argument{}, but is given {given}",
            self.context.describe(call.name),
            if call.body.is_variadic { "at least " } else { "" },
            if wanted == 1 { "" } else { "s" },
        );
        let definition = self.definition_of(Name(call.name.data));
        let diagnostic = self.error(call.name.pos, message);
        if definition != Pos::NONE {
            diagnostic.note(definition, "it is defined here");
        }
    }

    fn expand_arguments(&mut self, call: &Call) -> bool {
        for index in call.first_argument..self.arguments.len() {
            let argument = &self.arguments[index];
            if !argument.may_hold_macros
                || call.body.expanded_parameters & parameter_bit(index - call.first_argument) == 0
            {
                continue;
            }
            self.arguments[index].expanded = self.expand_in_isolation(argument.written.clone(), call.name.pos);
        }
        !self.is_halted
    }

    /// Expands a range of `argument_tokens` as if nothing followed it, and appends the result to them.
    #[inline]
    fn expand_in_isolation(&mut self, range: Range<usize>, pos: Pos) -> Range<usize> {
        let start = self.argument_tokens.len();
        if self.nesting == MAX_NESTING {
            self.fatal(pos, format!("macro calls are nested past the limit of {MAX_NESTING} levels"));
        }
        if !self.is_halted {
            self.stream.pending.push(Token::synthetic(TokenKind::End, pos));
            self.stream.pending.extend(self.argument_tokens[range].iter().rev());
            self.nesting += 1;
            loop {
                let Stream { pending, bindings, .. } = &mut self.stream;
                let plain = pending.iter().rev().take_while(|token| is_plain(bindings, token.kind, token.data)).count();
                let rest = pending.len() - plain;
                self.argument_tokens.extend(pending[rest..].iter().rev());
                pending.truncate(rest);
                let token = self.next_expanded();
                if token.kind == TokenKind::End {
                    break;
                }
                self.argument_tokens.push(token);
            }
            self.nesting -= 1;
        }
        start..self.argument_tokens.len()
    }

    /// Expands the macros in `tokens`, as in an argument.
    pub(super) fn expand_list(&mut self, tokens: &[Token], pos: Pos) -> Vec<Token> {
        let start = self.argument_tokens.len();
        self.argument_tokens.extend_from_slice(tokens);
        self.spend(tokens.len(), pos);
        let expanded = self.expand_in_isolation(start..start + tokens.len(), pos);
        self.argument_tokens.drain(start..).skip(expanded.start - start).collect()
    }

    /// Pushes the macro's replacement.
    #[inline]
    fn replace(&mut self, index: usize, mut call: Call) {
        let Call { name, body, .. } = call;
        if body.length == 0 {
            return self.pass_spacing_on(name);
        }
        let Some(first_pos) = self.context.sources.add_expansion(name.pos, body.offsets, body.length) else {
            return self.expansion_too_large(name.pos);
        };
        call.first_pos = first_pos;
        if !self.spend(body.length as usize + 1, name.pos) {
            return;
        }
        self.macros[index].is_expanding = true;
        self.stream.pending.push(Token { data: index as u32, ..Token::synthetic(TokenKind::Marker, Pos::NONE) });
        let bottom = self.stream.pending.len();
        if body.has_operators {
            let mut tokens = mem::take(&mut self.spare_tokens);
            tokens.clear();
            self.substitute_with_operators(&call, body.range(), &mut tokens);
            if !self.is_halted {
                self.stream.pending.extend(tokens.iter().rev());
            }
            self.spare_tokens = tokens;
        } else {
            self.substitute(&call);
        }
        if let Some([.., first]) = self.stream.pending.get_mut(bottom..) {
            first.take_spacing(name);
        }
    }

    /// Lets the space before a macro that vanishes stand before the next token, where `#` could see it.
    fn pass_spacing_on(&mut self, name: Token) {
        if let Some(next) = self.stream.pending.last_mut() {
            next.flags |= name.flags & Token::AFTER_SPACE;
        }
    }

    /// Pushes a body that has no operators.
    #[inline]
    fn substitute(&mut self, call: &Call) {
        let pending = &mut self.stream.pending;
        for &token in self.bodies[call.body.range()].iter().rev() {
            if token.kind != TokenKind::Marker {
                pending.push(call.place(token));
                continue;
            }
            let argument = &self.arguments[call.first_argument + token.data as usize];
            let Some((&(mut first), rest)) = self.argument_tokens[argument.expanded.clone()].split_first() else {
                continue;
            };
            self.expanded_tokens += rest.len();
            if self.expanded_tokens > MAX_EXPANDED_TOKENS {
                return self.expansion_too_large(call.name.pos);
            }
            first.take_spacing(token);
            pending.extend(rest.iter().rev());
            pending.push(first);
        }
    }

    /// Appends the replacement of the `range` of `bodies` to `output`.
    fn substitute_with_operators(&mut self, call: &Call, mut range: Range<usize>, output: &mut Vec<Token>) {
        let variadic = (call.first_argument + usize::from(call.body.parameter_count)).wrapping_sub(1);
        // The body's token before a `##`, and whether the operands so far left a token to paste to.
        let (mut left_operand, mut has_left) = (None::<Token>, false);
        while let Some(index) = range.next() {
            let (token, start) = (call.place(self.bodies[index]), output.len());
            let argument = call.first_argument + token.data as usize;
            match (token.kind, token.length) {
                (TokenKind::Marker, slot::OPTIONAL | slot::OPTIONAL_STRING) => {
                    let contents = range.start..range.start + token.data as usize;
                    range.start = contents.end;
                    if !self.arguments[variadic].expanded.is_empty() {
                        self.substitute_with_operators(call, contents, output);
                    }
                }
                (TokenKind::Marker, slot::EXPANDED) => {
                    output.extend_from_slice(&self.argument_tokens[self.arguments[argument].expanded.clone()]);
                }
                (TokenKind::Marker, _) => {
                    output.extend_from_slice(&self.argument_tokens[self.arguments[argument].written.clone()]);
                }
                _ => output.push(Token { flags: token.flags & !Token::PASTES, ..token }),
            }
            if !self.spend((output.len() - start).saturating_sub(1), call.name.pos) {
                return;
            }
            let is_slot = |kind| token.kind == TokenKind::Marker && token.length == kind;
            if is_slot(slot::STRING) || is_slot(slot::OPTIONAL_STRING) {
                let string = self.stringize(&output[start..], token);
                output.truncate(start);
                output.push(string);
            }
            let is_gnu_comma = call.body.is_variadic
                && is_slot(slot::WRITTEN)
                && argument == variadic
                && left_operand.is_some_and(|left| left.kind == TokenKind::Comma);
            let has_right = output.len() > start;
            if is_gnu_comma {
                // `, ## __VA_ARGS__` pastes nothing, and drops the comma when there is no argument.
                output.truncate(output.len() - usize::from(call.omits_variadic));
                has_left = false;
            } else if has_right && has_left {
                if let Some(pasted) = self.paste(output[start - 1], output[start], token.pos) {
                    output[start - 1] = pasted;
                    output.remove(start);
                }
            } else if has_right {
                output[start].take_spacing(left_operand.unwrap_or(token));
            }
            left_operand = (token.flags & Token::PASTES != 0).then_some(token);
            has_left = left_operand.is_some() && (has_left || has_right);
        }
    }

    /// The `#` operator.
    fn stringize(&mut self, tokens: &[Token], operator: Token) -> Token {
        let mut text = vec![b'"'];
        for (index, &token) in tokens.iter().enumerate() {
            if index > 0 && token.follows_space() {
                text.push(b' ');
            }
            let is_literal = matches!(token.kind, TokenKind::String | TokenKind::Character);
            for &byte in self.context.spelling(token) {
                if byte == b'"' || byte == b'\\' && is_literal {
                    text.push(b'\\');
                }
                text.push(byte);
            }
            if text.len() > crate::limits::MAX_TOKEN_BYTES {
                break;
            }
        }
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            text.pop();
        }
        text.push(b'"');
        self.spend(text.len() / 8, operator.pos);
        self.make_token(TokenKind::String, &text, operator)
    }

    /// The `##` operator.
    fn paste(&mut self, left: Token, right: Token, pos: Pos) -> Option<Token> {
        let mut text = mem::take(&mut self.spare_bytes);
        text.clear();
        text.extend_from_slice(self.context.spelling(left));
        text.extend_from_slice(self.context.spelling(right));
        let length = text.len();
        text.extend_from_slice(TERMINATOR);
        let (kind, end) = lexer::scan_slowly(&text, 0, self.dialect);
        let is_token = end == length && !matches!(kind, TokenKind::Stray | TokenKind::End);
        let pasted = is_token.then(|| self.make_token(kind, &text[..length], left));
        if !is_token {
            let (left, right) = (self.context.describe(left), self.context.describe(right));
            self.error(pos, format!("pasting {left} and {right} does not make one token"));
        }
        self.spend(length / 8, pos);
        self.spare_bytes = text;
        pasted
    }
}
