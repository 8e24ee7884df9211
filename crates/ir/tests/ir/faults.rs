//! What the parser and the verifier refuse.

use crate::files::run;
use crate::generator::{Generator, Random};

/// `|` separates the lines of a function with the parameters `%x` and `%c`.
#[track_caller]
fn check(lines: &str, fault: &str) {
    let lines = lines.replace('|', "\n");
    let text = format!("function @f(u32, bool) void Export {{\n%x: u32 = parameter\n%c: bool = parameter\n{lines}\n}}");
    let error = run("", &text).expect_err("it is refused");
    assert!(error.ends_with(fault), "{error}");
}

#[test]
fn the_verifier_names_each_fault() {
    check("%y: u32 = iadd %x, %c|return", "in `f`, at `%2: u32 = iadd %0, %1`: its types do not fit");
    check("%y: i32 = udiv %x, %x|return", "its types do not fit");
    check("%y: u64 = bitcast %x|return", "its types do not fit");
    check("%y: u32 = extract[2] 0:u32x2|return", "its types do not fit");
    check("store %x, %x|return", "its types do not fit");
    check("return %x", "its types do not fit");
    check("%y: u32 = ineg %x", "`f` does not end in a terminator");
    check("%y: u32 = parameter|return", "the parameters do not match");
    check("return|return", "it cannot be reached");
    check("call[@f] %x, %c|return", "`f` is recursive");
    check("block[a]|%y: u32 = ineg %x|break[a]|end|%z: u32 = ineg %y|return", "an argument is not visible here");
    check("block[a]|end|return", "the arm before it does not end in a terminator");
    check("block[a]|break[a]|end|break[a]", "its construct's lists are wrong");
    check("block[a]|break[a] %c|end|%y: u32 = result|return", "it supplies the wrong types");
    check("block[a]|continue[a]|end", "a loop is continued, and nothing else is");
    check("if[a] %x|return|else|return|end", "the condition is not a boolean");
    check("if[a] %c|return|end", "an `if` has one `else`");
    check("switch[a] %x|case 1|return|end", "a `switch` has cases, and one default");
    check("switch[a] %x|case 1|return|case 1 !default|return|end", "a case is repeated");
}

#[test]
fn the_parser_says_what_it_expected() {
    check("%y: u32 = ineg %z", "line 4: expected a value's name, found `z`");
    check("%y: u33 = ineg %x", "line 4: expected a type, found `u33`");
    check("%x: u32 = ineg %x", "line 4: expected a new name, found `x`");
    check("frobnicate", "line 4: expected an operation, found `frobnicate`");
    check("block[a]|return", "line 6: expected an operation, found `}`");
    check(&format!("return {}", "{".repeat(200_000)), "line 4: expected at most 128 levels of nesting, found `{`");
}

#[test]
fn damaged_text_never_panics() {
    let mut refused = 0;
    for seed in 0..400 {
        let (text, mut random) = (Generator::program(seed % 8, false).build().to_string(), Random(seed));
        let mut words: Vec<&str> = text.split_inclusive([' ', '\n', '[', ']']).collect();
        let (target, source) = (random.below(words.len()), random.below(words.len()));
        words[target] = words[source];
        refused += usize::from(run("", &words.concat()).is_err());
    }
    assert!(refused > 100, "only {refused} were refused");
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let text = Generator::program(1, false).build().to_string();
    let saved_on_windows = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(run("", &saved_on_windows).unwrap().to_string(), text);
}
