//! The pragmas of OpenCL C, and those that ask for unrolling.

use tephrite_ir::Hint;
use tephrite_source::{Token, TokenKind};

use super::Parser;
use super::attributes::unrolling;
use crate::{predefined, warnings};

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
            _ => complaint = Some((warnings::UNKNOWN_PRAGMAS, "this unknown pragma is ignored".into())),
        }
        if let Some((warning, message)) = complaint {
            self.warn(warning, token.pos, message);
        }
    }
}
