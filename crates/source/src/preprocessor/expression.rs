//! The integer expressions of `#if`: 64 bits wide in C, signed or not, and 32 bits in GLSL.

use super::{Dialect, Preprocessor};
use crate::limits::MAX_NESTING;
use crate::literal::{Number, parse_character, parse_number};
use crate::{Token, TokenKind, Warning};

const UNDEFINED: Warning = Warning::off("undef");

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl Value {
    fn signed(bits: impl Into<i64>) -> Self {
        Self { bits: bits.into(), unsigned: false }
    }
}

struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    token: Token,
    depth: usize,
    /// `&&`, `||` or `?:` passes over this part, so it may divide by zero.
    is_skipped: bool,
}

impl Preprocessor<'_> {
    /// Reads an expression that starts with `first`. Returns its value and the next token, or reports an error.
    pub(super) fn evaluate_from(&mut self, first: Token) -> Option<(i64, Token)> {
        let mut evaluator = Evaluator { preprocessor: self, token: first, depth: 0, is_skipped: false };
        Some((evaluator.binary(CONDITIONAL)?.bits, evaluator.token))
    }
}

const COMMA: u8 = TokenKind::Comma.precedence();
const CONDITIONAL: u8 = TokenKind::Question.precedence();
const UNARY: u8 = TokenKind::Star.precedence() + 1;

fn precedence(operator: TokenKind, dialect: Dialect) -> u8 {
    match (operator, dialect) {
        (TokenKind::Comma | TokenKind::Question | TokenKind::CaretCaret, Dialect::Glsl) => 0,
        _ => operator.precedence(),
    }
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.preprocessor.next_expanded())
    }

    fn expect(&mut self, kind: TokenKind) -> Option<()> {
        if self.token.kind != kind {
            self.preprocessor.expected(&format!("`{}`", kind.text()), self.token);
            return None;
        }
        self.advance();
        Some(())
    }

    #[cold]
    fn fail(&mut self, token: Token, message: &str) -> Option<Value> {
        self.preprocessor.error(token.pos, message);
        None
    }

    /// An expression whose operators bind at least as tightly as `lowest`.
    fn binary(&mut self, lowest: u8) -> Option<Value> {
        if self.depth == MAX_NESTING {
            return self.fail(self.token, &format!("this expression is nested past the limit of {MAX_NESTING} levels"));
        }
        self.depth += 1;
        let mut left = self.unary()?;
        loop {
            if self.preprocessor.dialect == Dialect::Glsl {
                left = Value::signed(left.bits as i32);
            }
            let level = precedence(self.token.kind, self.preprocessor.dialect);
            if level < lowest {
                self.depth -= 1;
                return Some(left);
            }
            let (operator, holds) = (self.advance(), left.bits != 0);
            left = match operator.kind {
                TokenKind::Question => {
                    let then = self.operand(COMMA, !holds)?;
                    self.expect(TokenKind::Colon)?;
                    let otherwise = self.operand(CONDITIONAL, holds)?;
                    Value { unsigned: then.unsigned || otherwise.unsigned, ..if holds { then } else { otherwise } }
                }
                TokenKind::AndAnd => Value::signed(self.operand(level + 1, !holds)?.bits != 0 && holds),
                TokenKind::OrOr => Value::signed(self.operand(level + 1, holds)?.bits != 0 || holds),
                _ => {
                    let right = self.binary(level + 1)?;
                    match apply(operator.kind, left, right) {
                        Some(value) => value,
                        None if self.is_skipped => Value { bits: 0, unsigned: left.unsigned || right.unsigned },
                        None => return self.fail(operator, "division by zero in a preprocessor expression"),
                    }
                }
            };
        }
    }

    fn operand(&mut self, lowest: u8, is_skipped: bool) -> Option<Value> {
        let outer = self.is_skipped;
        self.is_skipped |= is_skipped;
        let value = self.binary(lowest);
        self.is_skipped = outer;
        value
    }

    /// `unary: ("+" | "-" | "~" | "!") unary | "(" expression ")" | primary`
    fn unary(&mut self) -> Option<Value> {
        match self.token.kind {
            TokenKind::Plus | TokenKind::Minus | TokenKind::Tilde | TokenKind::Bang => {
                let (operator, value) = (self.advance(), self.binary(UNARY)?);
                Some(match operator.kind {
                    TokenKind::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    TokenKind::Tilde => Value { bits: !value.bits, ..value },
                    TokenKind::Bang => Value::signed(value.bits == 0),
                    _ => value,
                })
            }
            TokenKind::LeftParen => {
                self.advance();
                let value = self.binary(COMMA)?;
                self.expect(TokenKind::RightParen).map(|()| value)
            }
            _ => {
                let value = self.primary()?;
                self.advance();
                Some(value)
            }
        }
    }

    /// `primary: number | character | identifier | "defined" name | "defined" "(" name ")"`
    #[inline(never)]
    fn primary(&mut self) -> Option<Value> {
        let (token, preprocessor) = (self.token, &mut *self.preprocessor);
        let value = match (token.kind, preprocessor.context.spelling(token)) {
            (TokenKind::Number, spelling) => parse_number(spelling).and_then(|number| match number {
                Number::Integer(integer) => {
                    let bits = integer.value as i64;
                    Ok(Value { bits, unsigned: integer.c_suffix()?.unsigned || bits < 0 })
                }
                Number::Float(_) => Err("a preprocessor expression cannot hold a floating-point number".into()),
            }),
            (TokenKind::Character, spelling) => {
                parse_character(spelling).map(|character| Value::signed(character.value))
            }
            (TokenKind::Identifier, b"defined") => return self.defined(),
            // In OpenCL C these are keywords, and Clang gives them their values here.
            (TokenKind::Identifier, word @ (b"true" | b"false")) if preprocessor.dialect == Dialect::C => {
                Ok(Value::signed(word == b"true"))
            }
            (TokenKind::Identifier, _) if self.is_skipped => Ok(Value::signed(0)),
            (TokenKind::Identifier, _) if preprocessor.is_essl() => {
                Err(format!("{} is not a macro, which GLSL ES requires here", preprocessor.context.describe(token)))
            }
            (TokenKind::Identifier, _) => {
                if preprocessor.context.diagnostics.is_enabled(UNDEFINED) {
                    let message = format!("{} is not a macro, so it counts as 0", preprocessor.context.describe(token));
                    preprocessor.context.diagnostics.warn(UNDEFINED, token.pos, message);
                }
                Ok(Value::signed(0))
            }
            _ => {
                preprocessor.expected("an expression", token);
                return None;
            }
        };
        value.map_or_else(|message| self.fail(token, &message), Some)
    }

    fn defined(&mut self) -> Option<Value> {
        let has_parentheses = self.preprocessor.take_left_paren();
        let (name, _) = self.preprocessor.macro_name()?;
        if has_parentheses {
            let close = self.preprocessor.next_raw();
            if close.kind != TokenKind::RightParen {
                self.preprocessor.expected("`)`", close);
                return None;
            }
        }
        Some(Value::signed(self.preprocessor.find_macro(name).is_some()))
    }
}

/// `None` for a division by zero.
fn apply(operator: TokenKind, left: Value, right: Value) -> Option<Value> {
    use TokenKind::*;
    let unsigned =
        if matches!(operator, ShiftLeft | ShiftRight) { left.unsigned } else { left.unsigned || right.unsigned };
    let widen = |value: Value| if unsigned { i128::from(value.bits as u64) } else { i128::from(value.bits) };
    let (a, b) = (widen(left), widen(right));
    let shift = (right.bits as u64).min(64);
    let bits = match operator {
        Comma => return Some(right),
        EqualEqual => return Some(Value::signed(a == b)),
        BangEqual => return Some(Value::signed(a != b)),
        Less => return Some(Value::signed(a < b)),
        Greater => return Some(Value::signed(a > b)),
        LessEqual => return Some(Value::signed(a <= b)),
        GreaterEqual => return Some(Value::signed(a >= b)),
        Pipe => a | b,
        Caret => a ^ b,
        Ampersand => a & b,
        ShiftLeft => a << shift,
        ShiftRight => a >> shift,
        Plus => a + b,
        Minus => a - b,
        Star => a.wrapping_mul(b),
        Slash => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    };
    Some(Value { bits: bits as i64, unsigned })
}
