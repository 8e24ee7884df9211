//! Turns the assembly text of SPIRV-Tools into words, in one pass.
//!
//! ```text
//! instruction = [id "="] opcode operand*
//!             | "!" integer loose*
//!             | "OpUnknown" "(" integer "," integer ")" loose*
//! ```
//!
//! Line ends mean nothing: an instruction lasts until its operands are complete or the next one starts. The grammar
//! says what each operand is. After a `!` immediate it no longer can, so the remaining operands are *loose*: each is
//! a 32-bit number, a string or an id, by its looks.

mod error;
pub(crate) mod ids;
mod lexer;

pub use error::AssemblyError;

use crate::grammar::{Category, Entry, ExtendedSet, Kind, OPCODES, Quantity};
use crate::id_map::IdMap;
use crate::number::{NumberError, NumberType};
use crate::pattern::{Import, Pattern, is_specializable};
use crate::reader::is_hexadecimal_text;
use crate::writer::push_string;
use crate::{GENERATOR, Id, InstructionTooLong, MAGIC, MAX_INSTRUCTION_WORDS, Version, op};
use error::{describe, quote, suggest};
use ids::Ids;
use lexer::{Lexer, Token};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cell::OnceCell;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AssemblyOptions {
    /// The module's version. If `None`, that of a leading `; Version: 1.3` comment, or else the latest.
    pub version: Option<Version>,
    /// Lets `%7` be id 7. Names take the numbers that are left.
    pub preserve_numeric_ids: bool,
}

/// Assembles a module. It is checked against the grammar, but not validated.
pub fn assemble(text: impl AsRef<[u8]>, options: &AssemblyOptions) -> Result<Vec<u32>, AssemblyError> {
    Assembler::module(&decode_text(text.as_ref()), options).map_err(|error| *error)
}

/// The text that [`assemble`] reads in a file: without a byte-order mark or final zeros, in UTF-8 if it was
/// marked as UTF-16, and with LF if all its lines ended in CR alone.
pub fn decode_text(file: &[u8]) -> Cow<'_, [u8]> {
    let from_utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units).into_bytes())
    };
    let text = match file {
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, text @ ..] | text => {
            Cow::Borrowed(&text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)])
        }
    };
    // Otherwise the first comment of a file whose lines end in CR would hide all the rest.
    if !text.contains(&b'\n') && text.contains(&b'\r') {
        return text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect();
    }
    text
}

/// Whether a file is for [`assemble`] rather than for [`from_bytes`](crate::from_bytes).
pub fn is_assembly(file: &[u8]) -> bool {
    let is_binary = file.starts_with(&MAGIC.to_le_bytes()) || file.starts_with(&MAGIC.to_be_bytes());
    let starts_like_assembly =
        || matches!(decode_text(file).trim_ascii_start(), [b';' | b'%' | b'!', ..] | [b'O', b'p', ..]);
    !is_binary && !is_hexadecimal_text(file) && starts_like_assembly()
}

fn version_in_comment(text: &[u8]) -> Option<Version> {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start).filter(|line| !line.is_empty());
    lines.take_while(|line| line[0] == b';').find_map(|line| match line.strip_prefix(b"; Version: 1.")? {
        [_, b'0'..=b'9', ..] => None,
        &[minor @ b'0'..=b'9', ..] => Some(Version::new(1, minor - b'0')).filter(|&version| version <= Version::LATEST),
        _ => None,
    })
}

type Step<T = ()> = Result<T, Box<AssemblyError>>;

struct Assembler<'a> {
    text: &'a [u8],
    lexer: Lexer<'a>,
    version: Version,
    words: Vec<u32>,
    ids: Ids<'a>,
    pattern: Pattern,
    /// The opcode of the instruction being read, and the offset of its first word.
    opcode: u16,
    start: usize,
    /// Every type, and what its literals are like if it has any.
    types: FxHashMap<Id, Option<NumberType>>,
    value_types: IdMap<Id>,
    imports: FxHashMap<Id, Import>,
    ends_all_lines_with_crlf: OnceCell<bool>,
    string: Vec<u8>,
}

impl<'a> Assembler<'a> {
    fn module(text: &'a [u8], options: &AssemblyOptions) -> Step<Vec<u32>> {
        if text.is_empty() {
            return Err(AssemblyError::new(text, 0..0, "the text is empty".into()));
        }
        let version = options.version.or_else(|| version_in_comment(text)).unwrap_or(Version::LATEST);
        let mut assembler = Self {
            text,
            lexer: Lexer::at(text, 0),
            version,
            words: Vec::with_capacity(text.len() / 8 + 8),
            ids: Ids::new(text, options.preserve_numeric_ids),
            pattern: Pattern::default(),
            opcode: op::Nop,
            start: 0,
            types: FxHashMap::default(),
            value_types: IdMap::new(text.len() / 4),
            imports: FxHashMap::default(),
            ends_all_lines_with_crlf: OnceCell::new(),
            string: Vec::new(),
        };
        assembler.words.extend([MAGIC, version.word(), GENERATOR, 0, 0]);
        let mut next = assembler.lexer.next();
        while let Some(first) = next {
            next = assembler.instruction(first)?;
        }
        assembler.words[3] = assembler.ids.bound;
        Ok(assembler.words)
    }

    #[cold]
    fn error(&self, token: Token, message: String) -> Box<AssemblyError> {
        AssemblyError::new(self.text, token.span(), message)
    }

    #[cold]
    fn unexpected(&self, found: Option<Token>, expected: &str) -> Box<AssemblyError> {
        match found {
            Some(token) => self.error(token, format!("expected {expected}, found {}", quote(token.text))),
            None => {
                let end = Token { text: b"", start: self.text.trim_ascii_end().len() };
                self.error(end, format!("expected {expected}, found the end of the text"))
            }
        }
    }

    #[inline]
    fn starts_instruction(&self, token: Token) -> bool {
        if token.text[0] == b'%' { self.lexer.at_assignment() } else { token.is_opcode() }
    }

    /// Assembles the instruction that starts with `first`, and returns the word after it.
    #[inline]
    fn instruction(&mut self, first: Token<'a>) -> Step<Option<Token<'a>>> {
        let (result, name) = match first.text[0] {
            b'%' => {
                self.expect(b"=", "`=` after the id that starts an instruction")
                    .map_err(|error| self.stray(first, error))?;
                match self.lexer.next() {
                    Some(name) if name.is_opcode() => (Some(first), name),
                    other => return Err(self.not_an_opcode(other, "an opcode")),
                }
            }
            b'!' => {
                (self.opcode, self.start) = (op::Nop, self.words.len());
                return self.loose_operands(Some(first));
            }
            _ if first.is_opcode() => (None, first),
            _ => return Err(self.stray(first, self.not_an_opcode(Some(first), "an opcode or `%id =`"))),
        };
        self.start = self.words.len();
        let Some(entry) = OPCODES.by_bytes(name.text) else { return self.unknown_opcode(result, name) };
        if entry.has_result() != result.is_some() || !self.is_available(entry) {
            return Err(self.misused_opcode(entry, result, name));
        }
        self.opcode = entry.value() as u16;
        self.words.push(entry.value());
        let next = self.operands(entry, result, name)?;

        let count = self.words.len() - self.start;
        if count > MAX_INSTRUCTION_WORDS {
            return Err(self.error(name, InstructionTooLong { opcode: self.opcode, words: count }.to_string()));
        }
        self.words[self.start] |= (count as u32) << 16;
        if entry.has_result_type() {
            let (ty, id) = (self.words[self.start + 1], self.words[self.start + 2]);
            let slot = self.value_types.slot(id);
            *slot = if *slot == 0 { ty } else { *slot };
        } else if entry.declares_type() {
            self.define_type(first, name)?;
        }
        Ok(next)
    }

    #[inline]
    fn operands(&mut self, entry: &Entry, result: Option<Token<'a>>, name: Token) -> Step<Option<Token<'a>>> {
        self.pattern.start(entry.operands());
        let mut pending_result = result;
        loop {
            let Some(expected) = self.pattern.next() else { return Ok(self.lexer.next()) };
            if expected.kind == Kind::IdResult
                && let Some(result) = pending_result.take()
            {
                self.id(result)?;
                continue;
            }
            let next = self.lexer.next();
            match next {
                Some(token) if token.text[0] == b'!' => {
                    self.immediate(token)?;
                    pending_result.map_or(Ok(()), |result| self.id(result))?;
                    let next = self.lexer.next();
                    return self.loose_operands(next);
                }
                Some(token) if !self.starts_instruction(token) => self.operand(expected.kind, token)?,
                _ if expected.quantity == Quantity::One => return Err(self.missing(expected.kind, name, next)),
                _ => return Ok(next),
            }
        }
    }

    #[inline]
    fn operand(&mut self, kind: Kind, token: Token<'a>) -> Step {
        match kind.category() {
            Category::Id if token.text[0] == b'%' => self.id(token),
            Category::Id => {
                Err(self.unexpected(Some(token), &describe(kind)).with_help("ids start with `%`".to_owned()))
            }
            Category::ValueEnum => {
                let enumerant = self.enumerant(kind, token)?;
                self.words.push(enumerant.value());
                self.pattern.insert(enumerant.operands());
                Ok(())
            }
            Category::BitEnum => self.mask(kind, token),
            _ => match kind {
                Kind::LiteralInteger => self.number(NumberType::U32, token),
                Kind::LiteralFloat => self.number(NumberType::F32, token),
                Kind::LiteralString => self.string(token),
                Kind::LiteralExtInstInteger => self.extended_instruction(token),
                Kind::LiteralSpecConstantOpInteger => self.specialized_operation(token),
                _ => self.number(self.literal_type(token)?, token),
            },
        }
    }

    #[inline]
    fn id(&mut self, token: Token<'a>) -> Step {
        let Some(id) = self.ids.get(&token.text[1..]) else {
            let help = "an id is `%` and then letters, digits and underscores".to_owned();
            return Err(self.error(token, format!("{} is not a valid id", quote(token.text))).with_help(help));
        };
        self.words.push(id);
        let is_set =
            matches!(self.opcode, op::ExtInst | op::ExtInstWithForwardRefsKHR) && self.words.len() == self.start + 4;
        if is_set && !self.imports.contains_key(&id) {
            return Err(self.error(token, format!("{} is not an earlier OpExtInstImport", quote(token.text))));
        }
        Ok(())
    }

    fn enumerant(&self, kind: Kind, token: Token) -> Step<&'static Entry> {
        kind.table().by_bytes(token.text).ok_or_else(|| {
            let by_number = NumberType::U32.parse(token.text).ok().and_then(|value| kind.table().name_of(value as u32));
            let help = by_number.map(|name| format!("write `{name}`, or put `!` before the number"));
            let help = help.or_else(|| suggest(token.text, kind.table().spellings().map(|(name, _)| name)));
            self.unexpected(Some(token), &describe(kind)).with_help(help)
        })
    }

    fn mask(&mut self, kind: Kind, token: Token) -> Step {
        let (mut mask, mut start) = (0, token.start);
        for text in token.text.split(|&byte| byte == b'|') {
            mask |= self.enumerant(kind, Token { text, start })?.value();
            start += text.len() + 1;
        }
        self.words.push(mask);
        self.pattern.insert_mask(kind, mask).expect("each bit came from an enumerant");
        Ok(())
    }

    /// The type of a constant's value, or of the cases of a switch.
    fn literal_type(&self, token: Token) -> Step<NumberType> {
        let first = self.words[self.start + 1];
        let number_type = |id: Id| self.types.get(&id).copied().flatten();
        let (found, rule) = match self.opcode {
            op::Switch => (
                number_type(self.value_types.get(first)).filter(|ty| matches!(ty, NumberType::Integer { .. })),
                "the selector of OpSwitch must be an integer that is defined earlier",
            ),
            _ => (
                number_type(first),
                "the type of a literal must be an OpTypeInt or OpTypeFloat that is defined earlier",
            ),
        };
        found.ok_or_else(|| self.error(token, rule.into()))
    }

    #[inline]
    fn parse(&self, number_type: NumberType, token: Token) -> Step<u64> {
        number_type.parse(token.text).map_err(|error| match error {
            NumberError::Malformed => self.unexpected(Some(token), &format!("a literal of type {number_type}")),
            NumberError::OutOfRange => {
                self.error(token, format!("{} is out of range for the type {number_type}", quote(token.text)))
            }
            NumberError::Inexact => {
                self.error(token, format!("the type {number_type} cannot hold {} exactly", quote(token.text)))
            }
            NumberError::UnsupportedType => self
                .error(token, format!("the type {number_type} has no literals"))
                .with_help("write each word as a `!` immediate".to_owned()),
        })
    }

    #[inline]
    fn number(&mut self, number_type: NumberType, token: Token) -> Step {
        let bits = self.parse(number_type, token)?;
        self.words.push(bits as u32);
        if number_type.words() > 1 {
            self.words.push((bits >> 32) as u32);
        }
        Ok(())
    }

    fn immediate(&mut self, token: Token) -> Step {
        self.number(NumberType::U32, Token { text: &token.text[1..], start: token.start + 1 })
    }

    fn string(&mut self, token: Token) -> Step {
        let mut rest = match token.text {
            [b'"', contents @ .., b'"'] if !contents.contains(&0) => contents,
            [b'"', .., b'"'] => return Err(self.error(token, "a string cannot hold a zero byte".into())),
            [b'"', ..] => {
                let opening = Token { text: &token.text[..1], ..token };
                return Err(self.error(opening, "this string does not end with a quotation mark".into()));
            }
            _ => return Err(self.unexpected(Some(token), "a string")),
        };
        self.string.clear();
        while let Some(index) = memchr::memchr2(b'\\', b'\r', rest) {
            self.string.extend_from_slice(&rest[..index]);
            let skipped = match rest[index..] {
                [b'\r', b'\n', ..] if self.is_crlf_file() => 1,
                [b'\\', b'\r', b'\n', ..] if self.is_crlf_file() => 2,
                [b'\\', ..] => 1,
                _ => 0,
            };
            self.string.extend(rest.get(index + skipped));
            rest = rest.get(index + skipped + 1..).unwrap_or_default();
        }
        self.string.extend_from_slice(rest);
        push_string(&mut self.words, &self.string);
        if self.opcode == op::ExtInstImport { self.define_import(token) } else { Ok(()) }
    }

    /// In a file that was saved with CRLF throughout, the line ends within strings were LF too.
    fn is_crlf_file(&self) -> bool {
        let check = || memchr::memchr_iter(b'\n', self.text).all(|newline| self.text[..newline].ends_with(b"\r"));
        *self.ends_all_lines_with_crlf.get_or_init(check)
    }

    fn define_import(&mut self, name: Token) -> Step {
        let Some(import) = Import::named(&self.string) else {
            let help = suggest(&self.string, ExtendedSet::all().map(ExtendedSet::import_name));
            return Err(self
                .error(name, format!("unknown extended instruction set {}", quote(&self.string)))
                .with_help(help));
        };
        match self.imports.insert(self.words[self.start + 1], import) {
            Some(_) => Err(self.error(name, "this id already stands for an imported set".into())),
            None => Ok(()),
        }
    }

    fn extended_instruction(&mut self, token: Token) -> Step {
        let import = self.imports[&self.words[self.start + 3]];
        let instruction = import.set.and_then(|set| set.table().by_bytes(token.text));
        let number = || str::from_utf8(token.text).ok().filter(|text| !text.starts_with('+'))?.parse().ok();
        let Some(number) = instruction.map(Entry::value).or_else(|| number().filter(|_| import.non_semantic)) else {
            return Err(match import.set {
                Some(set) => self
                    .unexpected(Some(token), &format!("an instruction of {}", set.import_name().trim_end_matches('.')))
                    .with_help(suggest(token.text, set.table().spellings().map(|(name, _)| name))),
                None => self.unexpected(Some(token), "an instruction's number, since this set has no known names"),
            });
        };
        self.words.push(number);
        self.pattern.insert_extended(import, instruction);
        Ok(())
    }

    fn specialized_operation(&mut self, token: Token) -> Step {
        let Some(operation) = specializable(&[b"Op", token.text].concat()) else {
            let names = OPCODES.entries().iter().filter(|entry| is_specializable(entry.value()));
            let help = suggest(token.text, names.map(|entry| &entry.name()[2..]));
            return Err(self.unexpected(Some(token), "an operation that OpSpecConstantOp allows").with_help(help));
        };
        self.words.push(operation.value());
        self.pattern.insert(&operation.operands()[2..]);
        Ok(())
    }

    fn define_type(&mut self, result: Token, name: Token) -> Step {
        let operands = &self.words[self.start + 1..];
        let number_type = NumberType::declared_by(self.opcode, operands);
        if matches!(self.opcode, op::TypeInt | op::TypeFloat)
            && !number_type.is_some_and(NumberType::has_width_of_encoding)
        {
            let fault = if number_type.is_some() {
                "an encoding that does not fit its width"
            } else {
                "the wrong number of operands"
            };
            return Err(self.error(name, format!("this {} has {fault}", name.text.escape_ascii())));
        }
        match self.types.insert(operands[0], number_type) {
            Some(_) => Err(self.error(result, format!("{} is already a type", quote(result.text)))),
            None => Ok(()),
        }
    }

    /// Reads loose operands from `next` on, and returns the word after them.
    fn loose_operands(&mut self, mut next: Option<Token<'a>>) -> Step<Option<Token<'a>>> {
        while let Some(token) = next.filter(|&token| !self.starts_instruction(token)) {
            self.loose_operand(token)?;
            next = self.lexer.next();
        }
        Ok(next)
    }

    fn loose_operand(&mut self, token: Token<'a>) -> Step {
        match token.text[0] {
            b'!' => self.immediate(token),
            b'%' => self.id(token),
            b'"' => self.string(token),
            b'0'..=b'9' | b'+' | b'-' | b'.' if token.text.contains(&b'.') => self.number(NumberType::F32, token),
            b'0'..=b'9' | b'+' => self.number(NumberType::U32, token),
            b'-' => self.number(NumberType::I32, token),
            _ => Err(self
                .unexpected(Some(token), "a number, a string or an id")
                .with_help("enumerants have no names after a `!` immediate or in OpUnknown".to_owned())),
        }
    }

    #[inline]
    fn expect(&mut self, text: &[u8], description: &str) -> Step {
        match self.lexer.next() {
            Some(token) if token.text == text => Ok(()),
            other => Err(self.unexpected(other, description)),
        }
    }

    /// Assembles `OpUnknown`. Any other name that the grammar lacks is an error.
    #[cold]
    fn unknown_opcode(&mut self, result: Option<Token>, name: Token) -> Step<Option<Token<'a>>> {
        if name.text != b"OpUnknown" {
            let help = suggest(name.text, OPCODES.spellings().map(|(name, _)| name));
            return Err(self.error(name, format!("unknown opcode {}", quote(name.text))).with_help(help));
        }
        if let Some(result) = result {
            return Err(self.error(result, "OpUnknown takes its result as one of its operands".into()));
        }
        let mut field = |before: &[u8], description: &str| {
            self.expect(before, &format!("{} as in `OpUnknown(opcode, word count)`", quote(before)))?;
            let token = self.lexer.next().ok_or_else(|| self.unexpected(None, description))?;
            Step::Ok((self.parse(NumberType::Integer { bits: 16, signed: false }, token)? as u16, token))
        };
        let ((opcode, _), (count, count_token)) = (field(b"(", "an opcode")?, field(b",", "a word count")?);
        if count == 0 {
            return Err(self.error(count_token, "the word count includes the opcode, so it cannot be 0".into()));
        }
        self.expect(b")", "`)`")?;
        self.opcode = opcode;
        self.words.push(u32::from(count) << 16 | u32::from(opcode));
        for index in 1..count {
            match self.lexer.next() {
                Some(token) if !self.starts_instruction(token) => self.loose_operand(token)?,
                other => return Err(self.unexpected(other, &format!("word {} of the {count} of OpUnknown", index + 1))),
            }
        }
        Ok(self.lexer.next())
    }

    /// An opcode of another version is allowed if a capability or an extension might bring it.
    #[inline]
    fn is_available(&self, entry: &Entry) -> bool {
        let is_core = entry.core_since().is_some_and(|first| first <= self.version)
            && entry.last_version().is_none_or(|last| self.version <= last);
        is_core || !entry.capabilities().is_empty() || entry.extensions().len() > 0
    }

    #[cold]
    fn misused_opcode(&self, entry: &Entry, result: Option<Token>, name: Token) -> Box<AssemblyError> {
        let opcode = entry.name();
        match (result, entry.core_since()) {
            (None, _) if entry.has_result() => {
                self.error(name, format!("{opcode} has a result")).with_help(format!("write `%name = {opcode}`"))
            }
            (Some(result), _) if !entry.has_result() => self.error(result, format!("{opcode} has no result")),
            (_, Some(first)) if first > self.version => {
                self.error(name, format!("{opcode} needs SPIR-V {first}, but the module is {}", self.version))
            }
            _ => self.error(name, format!("SPIR-V {} has no {opcode}", self.version)),
        }
    }

    #[cold]
    fn not_an_opcode(&self, found: Option<Token>, expected: &str) -> Box<AssemblyError> {
        let opcodes = || OPCODES.spellings().map(|(name, _)| name);
        let help = found.and_then(|token| {
            suggest(token.text, opcodes()).or_else(|| suggest(&[b"Op", token.text].concat(), opcodes()))
        });
        self.unexpected(found, expected).with_help(help)
    }

    /// Replaces `error` if the word that should start an instruction is on the line of the previous one.
    #[cold]
    fn stray(&self, token: Token, error: Box<AssemblyError>) -> Box<AssemblyError> {
        let before = self.text[..token.start].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        match OPCODES.name_of(self.opcode.into()) {
            Some(opcode) if !before.trim_ascii().is_empty() => {
                self.error(token, format!("{opcode} takes no more operands, but {} follows", quote(token.text)))
            }
            _ => error,
        }
    }

    #[cold]
    fn missing(&self, kind: Kind, name: Token, next: Option<Token>) -> Box<AssemblyError> {
        if kind == Kind::LiteralSpecConstantOpInteger
            && let Some(token) = next
            && let Some(operation) = specializable(token.text)
        {
            let help = format!("did you mean `{}`?", &operation.name()[2..]);
            return self.error(token, "OpSpecConstantOp names its operation without `Op`".into()).with_help(help);
        }
        let end = next.map_or(self.text.len(), |token| token.start);
        let last = Lexer::at(&self.text[..end], name.start).last().unwrap_or(name);
        let message =
            format!("expected {} after {}, to complete {}", describe(kind), quote(last.text), name.text.escape_ascii());
        self.error(last, message)
    }
}

fn specializable(name: &[u8]) -> Option<&'static Entry> {
    OPCODES.by_bytes(name).filter(|entry| is_specializable(entry.value()))
}
