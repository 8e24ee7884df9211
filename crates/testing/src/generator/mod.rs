//! Writes random OpenCL C programs that end and have one right result. The same seed gives the same program.
//!
//! Nothing is executed to make sure of that. Instead every statement keeps these rules, whatever path leads to it:
//!
//! - All memory is initialized, and each work-item has a share of its own.
//! - A pointer type promises a number of valid elements ([`types::Pointer`]). Indices are taken modulo that number,
//!   and no pointer is stored where it would outlive its target.
//! - Memory is reinterpreted only between types without padding, and at their alignment.
//! - Arithmetic that could overflow is unsigned, and floats hold small integers.
//! - Expressions have no side effects. Loops have counters that nothing else writes, and backward jumps use up fuel.
//!
//! So deleting any statement leaves a program that keeps the rules too, which the reducer relies on.

mod control;
mod expression;
mod memory;
mod program;
mod random;
mod statement;
mod types;

use self::memory::Place;
pub(crate) use self::random::Random;
use self::types::{Type, TypeId};
use crate::differential::Sample;

/// The parts of the language that one program uses. Leaving some out lets the rest meet more often, and reaches the
/// compiler's fast paths as well as its general ones (Groce and others, "Swarm Testing", 2012).
struct Mix {
    narrow: bool,
    wide: bool,
    vectors: bool,
    casts: bool,
    unions: bool,
    packed: bool,
    jumps: bool,
    /// OpenCL C 2.0: generic pointers and program-scope variables.
    generic: bool,
    stored_pointers: bool,
    integer_pointers: bool,
    volatile: bool,
    /// Two arguments are one buffer.
    aliasing: bool,
}

struct Function {
    name: String,
    result: Option<TypeId>,
    parameters: Vec<TypeId>,
    /// It writes only its own variables, so it can be called within an expression.
    pure: bool,
    /// A bound on the statements that a call executes.
    cost: usize,
}

struct Generator {
    random: Random,
    mix: Mix,
    /// Ends every name outside functions, so that many programs can be compiled as one.
    suffix: String,
    types: Vec<Type>,
    functions: Vec<Function>,
    /// The text outside functions, and the functions that are finished.
    text: String,
    /// The variables in scope.
    variables: Vec<Place>,
    names: usize,
    body: control::Body,
}

/// The program with this seed, and its arguments.
pub fn generate(seed: u64) -> Sample {
    let mut random = Random::new(seed);
    let mut often = |percent| random.chance(percent);
    let mix = Mix {
        narrow: often(70),
        wide: often(40),
        vectors: often(55),
        casts: often(65),
        unions: often(40),
        packed: often(35),
        jumps: often(45),
        generic: often(35),
        stored_pointers: often(45),
        integer_pointers: often(25),
        volatile: often(20),
        aliasing: often(20),
    };
    let mut generator = Generator {
        random,
        mix,
        suffix: format!("_{seed}"),
        types: Vec::new(),
        functions: Vec::new(),
        text: String::new(),
        variables: Vec::new(),
        names: 0,
        body: control::Body::default(),
    };
    generator.program()
}

impl Generator {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn global_name(&mut self, prefix: &str) -> String {
        self.name(prefix) + &self.suffix
    }

    /// Calls `attempt` until it succeeds, but not for ever.
    fn persist<T>(&mut self, attempts: usize, attempt: &mut dyn FnMut(&mut Self) -> Option<T>) -> Option<T> {
        (0..attempts).find_map(|_| attempt(self))
    }
}
