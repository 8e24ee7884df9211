//! Conditional inclusion (C99 6.10.1), and the spotting of include guards.

use super::Preprocessor;
use super::directive::{Directive, Test};
use crate::{Name, Pos, TokenKind, lexer};

/// An `#if` whose `#endif` has not come yet.
pub(super) struct Conditional {
    pos: Pos,
    has_else: bool,
    /// The name in an `#ifndef` that opens its file, while it has only one group.
    guard: Option<Name>,
}

impl Preprocessor<'_> {
    pub(super) fn open_conditional(&mut self, test: Test, hash: Pos, pos: Pos) {
        let (holds, name) = self.run_test(test);
        let guard = name.filter(|_| test == Test::Undefined && hash.0 as usize == self.stream.reader.first_token);
        self.stream.conditionals.push(Conditional { pos, has_else: false, guard });
        if !holds {
            self.skip_groups(false);
        }
    }

    /// Handles an `#elif`, `#else` or `#endif` that follows a group which was not skipped.
    pub(super) fn end_taken_group(&mut self, directive: Directive, pos: Pos) {
        if self.stream.conditionals.len() <= self.stream.reader.outer_conditionals {
            let name = if directive == Directive::Endif {
                "endif"
            } else if directive == Directive::Else {
                "else"
            } else {
                "elif"
            };
            self.error(pos, format!("this `#{name}` has no `#if`"));
        } else if !self.next_group(directive, pos, true) {
            self.skip_groups(true);
        }
    }

    /// Reports the conditionals that are still open at the end of a file.
    pub(super) fn close_conditionals(&mut self) {
        while self.stream.conditionals.len() > self.stream.reader.outer_conditionals {
            let pos = self.stream.conditionals.pop().map_or(Pos::NONE, |conditional| conditional.pos);
            self.error(pos, "this conditional has no `#endif`");
        }
    }

    /// Whether the test holds, and the macro that it names.
    fn run_test(&mut self, test: Test) -> (bool, Option<Name>) {
        if test == Test::Expression {
            let first = self.next_expanded();
            let Some((value, next)) = self.evaluate_from(first) else { return (false, None) };
            if next.kind != TokenKind::End {
                self.expected("an operator", next);
            }
            return (value != 0, None);
        }
        let Some((name, _)) = self.macro_name() else { return (false, None) };
        self.expect_line_end(if test == Test::Defined { "ifdef" } else { "ifndef" });
        (self.find_macro(name).is_some() == (test == Test::Defined), Some(name))
    }

    /// Handles `#elif`, `#else` or `#endif` of the innermost conditional, and tells whether what follows is read.
    fn next_group(&mut self, directive: Directive, pos: Pos, was_taken: bool) -> bool {
        let Some(conditional) = self.stream.conditionals.last_mut() else { return true };
        let (guard, follows_else, opening) = (conditional.guard.take(), conditional.has_else, conditional.pos);
        conditional.has_else |= directive == Directive::Else;
        if directive == Directive::Endif {
            self.stream.conditionals.pop();
            self.expect_line_end("endif");
            self.skip_line();
            if let Some(guard) = guard {
                let text = self.file_text();
                if lexer::skip_space(text, self.stream.reader.cursor, false).0 + 1 == text.len() {
                    self.note_guard(guard);
                }
            }
            return true;
        }
        if follows_else {
            self.error(pos, "only `#endif` can follow `#else`").note(opening, "the conditional starts here");
        }
        match directive {
            Directive::Elif(test) => !was_taken && self.run_test(test).0,
            _ => {
                self.expect_line_end("else");
                !was_taken
            }
        }
    }

    /// Passes over text until a group of the innermost conditional is to be read, or the conditional ends.
    fn skip_groups(&mut self, was_taken: bool) {
        let mut depth = 0_usize;
        loop {
            self.skip_line();
            match lexer::next_directive(self.file_text(), self.stream.reader.cursor, self.dialect) {
                Ok(Some(after_hash)) => self.stream.reader.cursor = after_hash,
                Ok(None) => return self.stream.reader.cursor = self.stream.reader.limit - 1,
                Err(comment) => return self.unclosed_comment(comment),
            }
            match self.directive_name() {
                (Directive::If(_), _) => depth += 1,
                (Directive::Endif, _) if depth > 0 => depth -= 1,
                (directive @ (Directive::Elif(_) | Directive::Else | Directive::Endif), pos)
                    if depth == 0 && self.next_group(directive, pos, was_taken) =>
                {
                    return;
                }
                _ => {}
            }
        }
    }
}
