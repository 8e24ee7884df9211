//! Macro definitions: `#define`, `#undef`, and the lexing of a body at its first use.

use std::ops::Range;

use super::builtin::Builtin;
use super::{Dialect, Predefined, Preprocessor};
use crate::limits::MAX_MACRO_PARAMETERS;
use crate::sources::Origin;
use crate::{Name, Pos, Token, TokenKind, Warning, lexer, search};

const MACRO_REDEFINED: Warning = Warning::on("macro-redefined");

/// What a name means to the preprocessor. By default, the language has not been asked yet.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Binding(u32);

impl Binding {
    pub const NONE: Self = Self(1);

    fn of_macro(index: usize) -> Self {
        Self(index as u32 + 2)
    }

    #[inline]
    pub fn macro_index(self) -> Option<usize> {
        self.0.checked_sub(2).map(|index| index as usize)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Macro {
    /// Its name in the definition. `NONE` if it is predefined.
    pos: Pos,
    pub form: Form,
    /// Its expansion is being read, so its name is inert.
    pub is_expanding: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    Builtin(Builtin),
    /// The offset of the text after its name.
    Unread(u32),
    Read(Body),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Body {
    /// Its tokens in `Preprocessor::bodies`. The `pos` of each is its index in the body.
    pub start: u32,
    pub length: u32,
    /// Where their offsets are in `Sources::macro_offsets`.
    pub offsets: u32,
    /// A bit for each parameter whose argument is needed expanded; see [`parameter_bit`].
    pub expanded_parameters: u32,
    /// With `...` as one.
    pub parameter_count: u16,
    pub is_function: bool,
    pub is_variadic: bool,
    /// It uses `#`, `##` or `__VA_OPT__`.
    pub has_operators: bool,
}

impl Body {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

/// The last bit stands for all the later parameters.
pub(super) fn parameter_bit(index: usize) -> u32 {
    1 << index.min(31)
}

/// What a `Marker` token in a body stands for, kept in its `length`.
pub(super) mod slot {
    /// The argument numbered `data`, with its macros expanded.
    pub const EXPANDED: u16 = 0;
    /// The argument as it was written, for `##`.
    pub const WRITTEN: u16 = 1;
    /// The argument as a string.
    pub const STRING: u16 = 2;
    /// `__VA_OPT__`, whose contents are the next `data` tokens.
    pub const OPTIONAL: u16 = 3;
    pub const OPTIONAL_STRING: u16 = 4;
}

impl Preprocessor<'_> {
    /// The macro that `name` stands for.
    #[inline]
    pub(super) fn find_macro(&mut self, name: Name) -> Option<usize> {
        let binding = self.stream.bindings.get(name);
        if binding == Binding::default() { self.ask_language(name) } else { binding }.macro_index()
    }

    #[inline(never)]
    fn ask_language(&mut self, name: Name) -> Binding {
        let text = self.context.names.text(name);
        let form = if self.stream.nothing_predefined {
            None
        } else if let Some(builtin) = Builtin::named(text, self.dialect) {
            Some(Form::Builtin(builtin))
        } else {
            self.language.predefined(text, self.glsl_version).map(|predefined| {
                Form::Unread(match predefined {
                    Predefined::Object(body) => self.add_line(&[b" ", body.as_bytes()]),
                    Predefined::Function(definition) => self.add_line(&[definition.as_bytes()]),
                } as u32)
            })
        };
        let binding = form.map_or(Binding::NONE, |form| self.add_macro(Pos::NONE, form));
        self.stream.bindings.set(name, binding);
        binding
    }

    /// Where the macro `name` is defined, if it is in a file.
    pub(super) fn definition_of(&self, name: Name) -> Pos {
        self.stream.bindings.get(name).macro_index().map_or(Pos::NONE, |index| self.macros[index].pos)
    }

    fn add_macro(&mut self, pos: Pos, form: Form) -> Binding {
        self.macros.push(Macro { pos, form, is_expanding: false });
        Binding::of_macro(self.macros.len() - 1)
    }

    pub(super) fn define(&mut self) {
        let Some((name, pos)) = self.name_to_change() else { return };
        let start = self.stream.reader.cursor;
        self.skip_line();
        let binding = self.add_macro(pos, Form::Unread(start as u32));
        let index = self.macros.len() - 1;
        // Reading waits for the first use, unless the definition could be faulty.
        if !is_plainly_valid(&self.file_text()[start..self.stream.reader.cursor]) {
            self.read_body(index);
        }
        if let Some(earlier) = self.stream.bindings.set(name, binding).macro_index() {
            self.check_redefinition(name, earlier, index);
        }
    }

    pub(super) fn undefine(&mut self) {
        if let Some((name, _)) = self.name_to_change() {
            self.stream.bindings.set(name, Binding::NONE);
            self.expect_line_end("undef");
        }
    }

    /// Reads the name in a directive that asks about a macro.
    pub(super) fn macro_name(&mut self) -> Option<(Name, Pos)> {
        let token = self.next_raw();
        if token.kind != TokenKind::Identifier {
            self.expected("a macro's name", token);
        }
        Some((token.name()?, token.pos))
    }

    fn name_to_change(&mut self) -> Option<(Name, Pos)> {
        let (name, pos) = self.macro_name()?;
        let text = self.context.names.text(name);
        let is_users =
            matches!(self.context.sources.files[self.stream.reader.file].origin, Origin::Main | Origin::Included);
        let is_reserved = text == "defined"
            || self.dialect == Dialect::Glsl
                && is_users
                && (text.starts_with("GL_") && !self.frees_reserved_macros
                    || self.is_essl() && matches!(text, "__LINE__" | "__FILE__" | "__VERSION__"));
        if is_reserved {
            self.error(pos, format!("the name `{text}` is reserved, so it cannot be defined or undefined"));
            return None;
        }
        Some((name, pos))
    }

    #[cold]
    fn check_redefinition(&mut self, name: Name, earlier: usize, later: usize) {
        let (earlier_pos, later_pos) = (self.macros[earlier].pos, self.macros[later].pos);
        if earlier_pos == Pos::NONE {
            return;
        }
        let (old, new) = (self.read_body(earlier), self.read_body(later));
        let shape = |body: Body| (body.length, body.parameter_count, body.is_function, body.is_variadic);
        let same_token = |(old, new): (&Token, &Token)| match old.kind {
            _ if (old.kind, old.flags) != (new.kind, new.flags) => false,
            TokenKind::Marker => (old.length, old.data) == (new.length, new.data),
            _ => self.context.spelling(*old) == self.context.spelling(*new),
        };
        if shape(old) == shape(new) && self.bodies[old.range()].iter().zip(&self.bodies[new.range()]).all(same_token) {
            return;
        }
        let message = format!("the macro `{}` is defined again, differently", self.context.names.text(name));
        match self.dialect {
            Dialect::C => self.context.diagnostics.warn(MACRO_REDEFINED, later_pos, message),
            Dialect::Glsl => self.error(later_pos, message),
        }
        .note(earlier_pos, "the earlier definition is here");
    }

    /// The macro's parameters and tokens. A faulty definition is reported, and is empty.
    #[inline(never)]
    pub(super) fn read_body(&mut self, index: usize) -> Body {
        let start = match self.macros[index].form {
            Form::Read(body) => return body,
            Form::Builtin(_) => return Body::default(),
            Form::Unread(start) => start as usize,
        };
        let mut tokens = std::mem::take(&mut self.spare_tokens);
        let body = self.with_line_at(start, |this| {
            tokens.clear();
            let text = this.file_text();
            let is_function = text[lexer::skip_splices(text, start)] == b'(';
            let end = loop {
                match this.lex_slowly() {
                    end @ Token { kind: TokenKind::End, .. } => break end,
                    token => tokens.push(token),
                }
            };
            tokens.push(end);
            this.parse_definition(&tokens, is_function).unwrap_or_default()
        });
        self.spare_tokens = tokens;
        self.macros[index].form = Form::Read(body);
        body
    }

    #[inline(never)]
    pub(super) fn lex_slowly(&mut self) -> Token {
        self.lex()
    }

    /// `definition: [ "(" parameters ")" ] tokens End`
    fn parse_definition(&mut self, mut tokens: &[Token], is_function: bool) -> Option<Body> {
        let offsets = self.context.sources.macro_offsets.len() as u32;
        let mut body = Body { start: self.bodies.len() as u32, offsets, is_function, ..Body::default() };
        let mut parameters = Vec::new();
        if is_function {
            tokens = self.parse_parameters(tokens.get(1..)?, &mut parameters, &mut body)?;
        }
        self.parse_replacement(&tokens[..tokens.len().checked_sub(1)?], &parameters, &mut body, false)?;
        body.length = self.bodies.len() as u32 - body.start;
        for (index, token) in self.bodies[body.range()].iter_mut().enumerate() {
            self.context.sources.macro_offsets.push(token.pos.0);
            token.pos = Pos(index as u32);
            if index == 0 {
                token.flags &= !Token::AFTER_SPACE;
            }
            if token.kind == TokenKind::Marker && token.length == slot::EXPANDED {
                body.expanded_parameters |= parameter_bit(token.data as usize);
            }
        }
        Some(body)
    }

    /// `parameters: [ name { "," name } [ "..." | "," "..." ] | "..." ] ")"`. Returns the tokens after them.
    fn parse_parameters<'t>(
        &mut self,
        mut tokens: &'t [Token],
        parameters: &mut Vec<Name>,
        body: &mut Body,
    ) -> Option<&'t [Token]> {
        if tokens.first()?.kind == TokenKind::RightParen {
            return Some(&tokens[1..]);
        }
        loop {
            let token = *tokens.split_off_first()?;
            let name = match token.name() {
                Some(name) if parameters.contains(&name) => {
                    self.error(token.pos, format!("two parameters are named {}", self.context.describe(token)));
                    return None;
                }
                Some(name) => name,
                None if token.kind == TokenKind::Ellipsis => self.context.names.intern("__VA_ARGS__"),
                None => {
                    self.expected("a parameter's name", token);
                    return None;
                }
            };
            if parameters.len() == MAX_MACRO_PARAMETERS {
                self.error(token.pos, format!("this macro is over the limit of {MAX_MACRO_PARAMETERS} parameters"));
                return None;
            }
            parameters.push(name);
            body.parameter_count += 1;
            body.is_variadic = token.kind == TokenKind::Ellipsis;
            if !body.is_variadic && tokens[0].kind == TokenKind::Ellipsis {
                body.is_variadic = true;
                tokens = &tokens[1..];
            }
            let separator = *tokens.split_off_first()?;
            match separator.kind {
                TokenKind::RightParen => return Some(tokens),
                TokenKind::Comma if !body.is_variadic => {}
                _ => {
                    self.expected(if body.is_variadic { "`)`" } else { "`,` or `)`" }, separator);
                    return None;
                }
            }
        }
    }

    /// Appends a replacement list to `bodies`, with markers for its parameters and flags for its `##` operators.
    fn parse_replacement(
        &mut self,
        mut tokens: &[Token],
        parameters: &[Name],
        body: &mut Body,
        in_option: bool,
    ) -> Option<()> {
        if let Some(operator) =
            [tokens.first(), tokens.last()].into_iter().flatten().find(|token| token.kind == TokenKind::HashHash)
        {
            self.error(operator.pos, "`##` needs a token on each side");
            return None;
        }
        let mut follows_paste = false;
        while let Some(&first) = tokens.split_off_first() {
            let makes_string = first.kind == TokenKind::Hash && body.is_function;
            let token = if makes_string { tokens.split_off_first().copied().unwrap_or(first) } else { first };
            let parameter = parameters.iter().position(|&name| token.is(name));
            let is_option = body.is_variadic && !in_option && self.is_word(token, "__VA_OPT__");
            let marker = |length, data: usize| Token { kind: TokenKind::Marker, length, data: data as u32, ..first };
            let index = self.bodies.len();
            self.bodies.push(token);
            if is_option {
                let contents = self.parenthesized(token, &mut tokens)?;
                self.parse_replacement(contents, parameters, body, true)?;
                let kind = if makes_string { slot::OPTIONAL_STRING } else { slot::OPTIONAL };
                self.bodies[index] = marker(kind, self.bodies.len() - index - 1);
                body.expanded_parameters |= parameter_bit(parameters.len() - 1);
            } else if makes_string && parameter.is_none() {
                self.error(first.pos, "`#` must be followed by a parameter of the macro");
                return None;
            }
            let mut pastes = false;
            while let [Token { kind: TokenKind::HashHash, .. }, rest @ ..] = tokens {
                (pastes, tokens) = (true, rest);
            }
            if let Some(parameter) = parameter {
                let kind = match (makes_string, pastes || follows_paste) {
                    (true, _) => slot::STRING,
                    (false, true) => slot::WRITTEN,
                    (false, false) => slot::EXPANDED,
                };
                self.bodies[index] = marker(kind, parameter);
            }
            if pastes {
                self.bodies[index].flags |= Token::PASTES;
            }
            body.has_operators |= pastes || makes_string || is_option;
            follows_paste = pastes;
        }
        Some(())
    }

    /// Takes a group in parentheses from `tokens`, and returns its contents.
    fn parenthesized<'t>(&mut self, operator: Token, tokens: &mut &'t [Token]) -> Option<&'t [Token]> {
        let mut depth = 0;
        let end = tokens.iter().position(|token| {
            depth += i32::from(token.kind == TokenKind::LeftParen) - i32::from(token.kind == TokenKind::RightParen);
            depth <= 0
        });
        let Some(end) = end.filter(|&end| end > 0) else {
            self.error(operator.pos, "`__VA_OPT__` needs its contents in parentheses");
            return None;
        };
        let contents = &tokens[1..end];
        *tokens = &tokens[end + 1..];
        Some(contents)
    }
}

/// Whether the text after a macro's name is sure to be a valid definition: simple parameters, and no operators.
fn is_plainly_valid(definition: &[u8]) -> bool {
    let mut body = definition;
    if let [b'(', rest @ ..] = definition {
        let Some(end) = search::memchr(b')', rest) else { return false };
        let mut names = [&b""[..]; 32];
        for (count, name) in rest[..end].split(|&byte| byte == b',').map(<[u8]>::trim_ascii).enumerate() {
            let is_word = name.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric());
            if count == names.len()
                || !is_word
                || name.first().is_none_or(u8::is_ascii_digit)
                || names[..count].contains(&name)
            {
                return false;
            }
            names[count] = name;
        }
        body = &rest[end..];
    }
    // `%` could start the digraph of `#`, and a leading backslash could hide a parenthesis.
    !definition.starts_with(b"\\") && search::memchr2(b'#', b'%', body).is_none()
}
