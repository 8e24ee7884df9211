//! The preprocessor of C99 (6.10) and of GLSL (4.60, 3.3).
//!
//! The parser pulls tokens. They come from a stack of pending tokens, which macro expansion fills, or when that is
//! empty from the lexer; so directives are met only with an empty stack. Nothing is done ahead of need: a skipped
//! group is only searched for `#`, a macro's body is lexed at its first use, and whether the language predefines a
//! name is asked when the name is first seen.

mod builtin;
mod conditional;
mod define;
mod directive;
mod expand;
mod expression;
mod include;
mod options;
mod pragma;
mod print;

use std::mem;
use std::ops::Range;

pub use options::*;

use self::conditional::Conditional;
use self::define::{Binding, Macro};
use self::expand::Argument;
use self::include::Includes;
use self::pragma::PragmaStacks;
use crate::lexer::{self, TERMINATOR};
use crate::limits::{MAX_SOURCE_BYTES, MAX_TOKEN_BYTES};
use crate::sources::Origin;
use crate::{Context, Name, NameMap, Names, Pos, Span, Token, TokenKind, encoding};

/// Where the lexer stands in one file.
#[derive(Clone, Copy, Default)]
struct Reader {
    file: usize,
    cursor: usize,
    /// The end of the file's terminator.
    limit: usize,
    /// How many conditionals were open when the file began.
    outer_conditionals: usize,
    /// The offset of the file's first token, where an include guard or `#version` must stand.
    first_token: usize,
    /// The include directory after the one that held this file, for `#include_next`.
    next_directory: usize,
}

/// The state of one flow of tokens: the user's, or that of the built-in library.
#[derive(Default)]
struct Stream {
    reader: Reader,
    /// The files that wait for the current one to end.
    suspended: Vec<Reader>,
    /// Tokens that macros gave, last first.
    pending: Vec<Token>,
    bindings: NameMap<Binding>,
    conditionals: Vec<Conditional>,
    /// The lexer gives `End` at the end of the line.
    in_directive: bool,
    /// No name is a macro unless it is defined in the text.
    nothing_predefined: bool,
}

const RUN_TOKENS: usize = 64;

/// Tokens that are ready for the parser.
///
/// Reading them in runs keeps the lexer's state in registers. It also lets a token's narrow fields reach memory before
/// it is copied as a whole, for which the processor would otherwise stall.
struct Run {
    tokens: [Token; RUN_TOKENS],
    next: usize,
    length: usize,
}

/// Turns a translation unit into tokens.
pub struct Preprocessor<'a> {
    pub context: &'a mut Context,
    /// Lets GLSL define macros whose names start with `GL_`.
    pub frees_reserved_macros: bool,
    unit: Unit<'a>,
    language: &'a dyn Language,
    dialect: Dialect,
    run: Run,
    stream: Stream,
    library_stream: Stream,
    macros: Vec<Macro>,
    /// The tokens of all lexed macro bodies.
    bodies: Vec<Token>,
    /// The arguments of the macro calls in progress, innermost last, and their tokens.
    arguments: Vec<Argument>,
    argument_tokens: Vec<Token>,
    /// How many arguments are being expanded.
    nesting: usize,
    /// Counts towards [`MAX_EXPANDED_TOKENS`](crate::limits::MAX_EXPANDED_TOKENS).
    expanded_tokens: usize,
    includes: Includes,
    /// The directives that were handed to the parser, and their tokens.
    directives: Vec<Range<usize>>,
    directive_tokens: Vec<Token>,
    pragma_stacks: PragmaStacks,
    glsl_version: Option<GlslVersion>,
    /// GLSL's `__FILE__`.
    source_string_number: u32,
    counter: u32,
    /// Pragmas that the preprocessor carries out are also handed on, since the tokens are being printed.
    is_printing: bool,
    is_halted: bool,
    spare_tokens: Vec<Token>,
    spare_bytes: Vec<u8>,
}

impl<'a> Preprocessor<'a> {
    /// Starts a unit. Units that share a context must have the same vocabulary.
    pub fn new(context: &'a mut Context, unit: Unit<'a>, language: &'a dyn Language) -> Self {
        if context.sources.files.is_empty() && context.names.count() == 0 {
            context.names = Names::new(language.vocabulary());
        }
        let mut preprocessor = Self {
            context,
            frees_reserved_macros: false,
            unit,
            language,
            dialect: language.dialect(),
            stream: Stream { nothing_predefined: unit.options.already_preprocessed, ..Stream::default() },
            run: Run { tokens: [Token::synthetic(TokenKind::End, Pos::NONE); RUN_TOKENS], next: 0, length: 0 },
            library_stream: Stream::default(),
            macros: Vec::new(),
            bodies: Vec::new(),
            arguments: Vec::new(),
            argument_tokens: Vec::new(),
            nesting: 0,
            expanded_tokens: 0,
            includes: Includes::default(),
            directives: Vec::new(),
            directive_tokens: Vec::new(),
            pragma_stacks: PragmaStacks::default(),
            glsl_version: None,
            source_string_number: 0,
            counter: 0,
            is_printing: false,
            is_halted: false,
            spare_tokens: Vec::new(),
            spare_bytes: Vec::new(),
        };
        preprocessor.start_unit();
        preprocessor
    }

    /// The next token, with macros expanded. After a fatal error, or at the end, it is [`TokenKind::End`].
    #[inline]
    pub fn next_token(&mut self) -> Token {
        if self.run.next == self.run.length {
            self.read_run();
        }
        self.run.next += 1;
        self.run.tokens[(self.run.next - 1) % RUN_TOKENS]
    }

    /// The tokens after the directive's name, for a `Pragma`, `Version` or `Extension` token.
    ///
    /// Macros are expanded only in C's `unroll` and `clang loop` pragmas.
    pub fn directive(&self, token: Token) -> &[Token] {
        &self.directive_tokens[self.directives[token.data as usize].clone()]
    }

    /// What `#version` said, once its token has been returned.
    pub fn glsl_version(&self) -> Option<GlslVersion> {
        self.glsl_version
    }

    /// Preprocesses the compiler's own text, at any point of the unit, and appends its tokens (without `End`).
    ///
    /// It sees the predefined macros and those of earlier library text. It and the user never see each other's macros.
    pub fn library_tokens(&mut self, name: &str, text: &str, tokens: &mut Vec<Token>) {
        mem::swap(&mut self.stream, &mut self.library_stream);
        let start = self.context.sources.begin_file();
        self.context.sources.text.extend_from_slice(text.as_bytes());
        self.stream.reader = self.open_file(name, start, Origin::BuiltIn, Pos::NONE);
        self.read_rest(Self::next_expanded, tokens);
        mem::swap(&mut self.stream, &mut self.library_stream);
        if self.is_halted {
            self.halt();
        }
    }

    /// Stacks the main file, the `-include` files and the `-D` options, so that they are read in the other order.
    fn start_unit(&mut self) {
        let start = self.context.sources.begin_file();
        // More text always follows, and without room for it the source would be copied again.
        self.context.sources.text.reserve(self.unit.text.len() + 1024);
        self.context.sources.text.extend_from_slice(self.unit.text);
        encoding::normalize(&mut self.context.sources.text, start, self.dialect);
        self.stream.reader = self.open_file(self.unit.name, start, Origin::Main, Pos::NONE);
        self.check_source_size(Pos::NONE);
        if self.unit.options.macros.is_empty() && self.unit.options.forced_includes.is_empty() {
            return;
        }
        let start = self.context.sources.begin_file();
        self.context.sources.text.extend_from_slice(self.unit.options.as_directives().as_bytes());
        let reader = self.open_file("<command line>", start, Origin::CommandLine, Pos::NONE);
        self.enter_file(reader);
    }

    /// Makes a file of the text from `start` on, and returns a reader at its beginning.
    fn open_file(&mut self, name: &str, start: usize, origin: Origin, included_at: Pos) -> Reader {
        let sources = &mut self.context.sources;
        Reader {
            file: sources.finish_file(name, start, origin, included_at),
            // The line feed before the file makes its first token start a line.
            cursor: start - 1,
            limit: sources.text.len(),
            outer_conditionals: self.stream.conditionals.len(),
            first_token: lexer::skip_space(&sources.text, start, false).0,
            next_directory: 0,
        }
    }

    fn enter_file(&mut self, reader: Reader) {
        if !self.is_halted {
            self.stream.suspended.push(mem::replace(&mut self.stream.reader, reader));
        }
    }

    fn check_source_size(&mut self, pos: Pos) {
        if self.context.sources.text.len() > MAX_SOURCE_BYTES {
            self.fatal(pos, format!("the source text is over the limit of {} MiB", MAX_SOURCE_BYTES >> 20));
        }
    }

    /// Reads a token, and the plain ones after it. A run ends before whatever could have an effect, so diagnostics keep
    /// their order.
    #[inline(never)]
    fn read_run(&mut self) {
        self.run.tokens[0] = self.next_expanded();
        let Stream { reader, pending, bindings, .. } = &mut self.stream;
        let (tokens, mut length) = (&mut self.run.tokens, 1);
        for (place, token) in tokens[1..].iter_mut().zip(pending.iter().rev()) {
            if !is_plain(bindings, token.kind, token.data) {
                break;
            }
            *place = *token;
            length += 1;
        }
        pending.truncate(pending.len() + 1 - length);
        if pending.is_empty() {
            let Context { sources, names, .. } = &mut *self.context;
            let (text, mut cursor) = (&sources.text[..reader.limit], reader.cursor);
            while length < RUN_TOKENS {
                let (start, flags) = lexer::skip_space(text, cursor, false);
                let (kind, end) = lexer::scan(text, start, self.dialect);
                if kind >= TokenKind::Hash || is_unusual(text, kind, start..end) {
                    break;
                }
                cursor = end;
                tokens[length] = token_at(text, names, kind, flags, start..end);
                if !is_plain(bindings, kind, tokens[length].data) {
                    pending.push(tokens[length]);
                    break;
                }
                length += 1;
            }
            reader.cursor = cursor;
        }
        (self.run.next, self.run.length) = (0, length);
    }

    /// The next token, with macros expanded.
    fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_unexpanded();
            if token.kind != TokenKind::Identifier || self.stream.bindings.get(Name(token.data)) == Binding::NONE {
                return token;
            }
            if let Some(token) = self.expand(token) {
                return token;
            }
        }
    }

    /// The next token, with directives carried out but no macro expanded.
    // Unoptimized, the lexer's locals would swell the frames that nested macro calls stack up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_unexpanded(&mut self) -> Token {
        loop {
            let token = match self.stream.pending.pop() {
                Some(token) if token.kind == TokenKind::Marker => {
                    self.macros[token.data as usize].is_expanding = false;
                    continue;
                }
                Some(token) => return token,
                None => self.lex(),
            };
            match token.kind {
                TokenKind::Hash if token.flags & Token::STARTS_LINE != 0 => self.run_directive(token.pos),
                TokenKind::End if !self.stream.in_directive && self.leave_file() => {}
                _ => return token,
            }
        }
    }

    /// [`next_unexpanded`](Self::next_unexpanded) as a call, for all but the hot paths.
    #[inline(never)]
    fn next_raw(&mut self) -> Token {
        self.next_unexpanded()
    }

    /// Appends the tokens up to `End`.
    fn read_rest(&mut self, next: fn(&mut Self) -> Token, tokens: &mut Vec<Token>) {
        tokens.extend(std::iter::repeat_with(|| next(self)).take_while(|token| token.kind != TokenKind::End));
    }

    /// The current file's text, at its offsets in the whole.
    #[inline(always)]
    fn file_text(&self) -> &[u8] {
        &self.context.sources.text[..self.stream.reader.limit]
    }

    /// The next token of the current file.
    #[inline(always)]
    fn lex(&mut self) -> Token {
        let Context { sources, names, .. } = &mut *self.context;
        let reader = &mut self.stream.reader;
        let text = &sources.text[..reader.limit];
        let (start, flags) = lexer::skip_space(text, reader.cursor, self.stream.in_directive);
        let (kind, end) = lexer::scan(text, start, self.dialect);
        reader.cursor = end;
        if is_unusual(text, kind, start..end) {
            return self.finish_unusual(kind, flags, start);
        }
        token_at(text, names, kind, flags, start..end)
    }

    /// Finishes a token for which [`is_unusual`] holds.
    #[inline(never)]
    fn finish_unusual(&mut self, kind: TokenKind, flags: u8, start: usize) -> Token {
        let (token, limit) = (Token { flags, ..Token::synthetic(kind, Pos(start as u32)) }, self.stream.reader.limit);
        let text = self.file_text();
        match token.kind {
            TokenKind::End if text[start] == b'\n' => token,
            TokenKind::End if start + 1 == limit => {
                // A message about the end of the file is best shown after the last thing in it.
                let file = &self.context.sources.files[self.stream.reader.file];
                Token { pos: Pos((file.start + text[file.start..file.end].trim_ascii_end().len()) as u32), ..token }
            }
            TokenKind::End => self.fatal(token.pos, "a zero byte in the source: is this a text file?".into()),
            TokenKind::Slash if lexer::opens_comment(text, start) => {
                self.unclosed_comment(start);
                Token::synthetic(TokenKind::End, token.pos)
            }
            _ => {
                let (kind, end, spelling) = lexer::scan_spliced(text, start, self.dialect);
                self.stream.reader.cursor = end;
                self.make_token(kind, &spelling, token)
            }
        }
    }

    /// A token with a new spelling, in the place and with the spacing of `like`.
    fn make_token(&mut self, kind: TokenKind, spelling: &[u8], like: Token) -> Token {
        if spelling.len() > MAX_TOKEN_BYTES {
            return self.fatal(like.pos, format!("this token is over the limit of {MAX_TOKEN_BYTES} bytes"));
        }
        let Context { sources, names, .. } = &mut *self.context;
        let flags = like.flags & (Token::AFTER_SPACE | Token::STARTS_LINE);
        if kind == TokenKind::Identifier {
            return Token { flags, ..Token::identifier(names.intern_bytes(spelling), like.pos) };
        }
        let data = sources.text.len() as u32;
        sources.text.extend_from_slice(spelling);
        self.check_source_size(like.pos);
        Token { kind, flags, length: spelling.len() as u16, data, pos: like.pos }
    }

    /// Runs `read` with the lexer on the one line of text at `start`, as if in a directive.
    fn with_line_at<T>(&mut self, start: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let sources = &self.context.sources;
        let limit = sources.file_at(start).map_or(sources.text.len(), |file| file.end + TERMINATOR.len());
        let outer = (self.stream.reader, mem::replace(&mut self.stream.in_directive, true));
        (self.stream.reader.cursor, self.stream.reader.limit) = (start, limit);
        let result = read(self);
        (self.stream.reader, self.stream.in_directive) = outer;
        if self.is_halted {
            self.halt();
        }
        result
    }

    /// Stores a line of text that is in no file, and returns its offset.
    fn add_line(&mut self, parts: &[&[u8]]) -> usize {
        let text = &mut self.context.sources.text;
        let start = text.len();
        parts.iter().chain([&TERMINATOR]).for_each(|part| text.extend_from_slice(part));
        start
    }

    /// Ends the current file, and tells whether another goes on.
    #[cold]
    fn leave_file(&mut self) -> bool {
        self.close_conditionals();
        self.stream.suspended.pop().map(|reader| self.stream.reader = reader).is_some()
    }

    fn is_word(&self, token: Token, word: &str) -> bool {
        token.kind == TokenKind::Identifier && self.context.spelling(token) == word.as_bytes()
    }

    fn error(&mut self, span: impl Into<Span>, message: impl Into<String>) -> &mut crate::Diagnostic {
        self.context.diagnostics.error(span, message)
    }

    /// Reports that `found` is not what was `expected`.
    #[cold]
    fn expected(&mut self, expected: &str, found: Token) {
        let description = match found.kind {
            TokenKind::End if self.stream.in_directive => "the end of the line".into(),
            _ => self.context.describe(found),
        };
        self.error(found.pos, format!("expected {expected}, found {description}"));
    }

    fn unclosed_comment(&mut self, offset: usize) {
        self.fatal(Pos(offset as u32), "this comment is never closed".into());
    }

    /// Reports an error that ends the unit, and returns `End`.
    #[cold]
    fn fatal(&mut self, pos: Pos, message: String) -> Token {
        self.context.diagnostics.fatal(pos, message);
        self.halt();
        Token::synthetic(TokenKind::End, pos)
    }

    /// Drops the rest of the input.
    fn halt(&mut self) {
        self.is_halted = true;
        self.run.length = self.run.next;
        self.stream.pending.clear();
        self.stream.suspended.clear();
        self.stream.conditionals.clear();
        self.stream.reader.cursor = self.stream.reader.limit - 1;
    }
}

/// Whether a token stands for itself.
#[inline(always)]
fn is_plain(bindings: &NameMap<Binding>, kind: TokenKind, data: u32) -> bool {
    match kind {
        TokenKind::Identifier => bindings.get(Name(data)) == Binding::NONE,
        _ => kind < TokenKind::Hash,
    }
}

/// Whether a token is empty, very long, before a backslash, or the start of an unclosed comment.
#[inline(always)]
fn is_unusual(text: &[u8], kind: TokenKind, Range { start, end }: Range<usize>) -> bool {
    text[end] == b'\\'
        || (end - start).wrapping_sub(1) >= MAX_TOKEN_BYTES
        || kind == TokenKind::Slash && text[end] == b'*'
}

#[inline(always)]
fn token_at(text: &[u8], names: &mut Names, kind: TokenKind, flags: u8, range: Range<usize>) -> Token {
    let pos = Pos(range.start as u32);
    match kind {
        TokenKind::Identifier => Token { flags, ..Token::identifier(names.intern_bytes(&text[range]), pos) },
        _ => Token { kind, flags, length: (range.end - range.start) as u16, data: pos.0, pos },
    }
}
