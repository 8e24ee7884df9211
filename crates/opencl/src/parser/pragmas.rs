//! The pragmas of OpenCL C, `#pragma pack`, and those that ask for unrolling.

use tephrite_ir::Hint;
use tephrite_source::{Token, TokenKind};

use super::Parser;
use super::attributes::unrolling;
use crate::{predefined, warnings};

/// What `#pragma pack` has said.
#[derive(Default)]
pub(super) struct Packing {
    /// The greatest alignment that a member gets.
    pub limit: Option<u32>,
    pushed: Vec<Option<u32>>,
}

impl Packing {
    /// Obeys the words in the pragma's parentheses, unless they are wrong.
    fn obey(&mut self, words: &[&str]) -> Option<()> {
        let limit = |word: &str| word.parse().ok().filter(|limit| [1, 2, 4, 8, 16].contains(limit));
        match *words {
            [] | ["0"] => self.limit = None,
            ["push"] => self.pushed.push(self.limit),
            ["push", ",", .., word] => self.pushed.push(self.limit.replace(limit(word)?)),
            ["pop", ..] => self.limit = self.pushed.pop()?,
            [word] => self.limit = Some(limit(word)?),
            _ => return None,
        }
        Some(())
    }
}

impl Parser<'_> {
    #[cold]
    pub(super) fn pragma(&mut self, token: Token) {
        let context = &self.preprocessor.context;
        let tokens = self.preprocessor.directive(token).iter();
        let tokens = tokens.filter(|token| !matches!(token.kind, TokenKind::LeftParen | TokenKind::RightParen));
        let words: Vec<&str> = tokens.map(|&token| str::from_utf8(context.spelling(token)).unwrap_or("")).collect();
        let mut complaint = None;
        match words[..] {
            ["unroll", count] => self.loop_hint = count.parse().map_or(Hint::Unroll, unrolling),
            ["unroll", ..] => self.loop_hint = Hint::Unroll,
            ["pack", ref operands @ ..] if self.packing.obey(operands).is_some() => {}
            ["nounroll"] => self.loop_hint = Hint::DontUnroll,
            ["clang", "loop", ref options @ ..] => {
                for option in options.windows(2) {
                    self.loop_hint = match *option {
                        ["unroll", "disable"] => Hint::DontUnroll,
                        ["unroll", _] => Hint::Unroll,
                        ["unroll_count", count] => count.parse().map_or(Hint::Unroll, unrolling),
                        _ => self.loop_hint,
                    };
                }
            }
            ["OPENCL" | "STDC", "FP_CONTRACT", state @ ("ON" | "OFF" | "DEFAULT")] => self.contracts = state != "OFF",
            ["clang", "fp", "contract", state] => self.contracts = state != "off",
            ["OPENCL", "EXTENSION", name, ":", state @ ("enable" | "disable" | "begin" | "end")] => {
                if state == "enable" && !predefined::has_extension(name, self.options) {
                    let message = format!("the extension `{name}` is unknown, or the target lacks it");
                    complaint = Some((warnings::UNSUPPORTED_EXTENSION, message));
                }
            }
            []
            | ["clang" | "GCC", "diagnostic" | "system_header" | "fp", ..]
            | ["region" | "endregion" | "mark", ..] => {}
            _ => complaint = Some((warnings::UNKNOWN_PRAGMAS, "this pragma is not understood, and is ignored".into())),
        }
        if let Some((warning, message)) = complaint {
            self.warn(warning, token.pos, message);
        }
    }
}
