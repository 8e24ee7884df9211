//! Many short shaders in one file. Each starts with `== NAME FLAGS`, and states what must become of it.

use crate::compile;

/// The name, flags and text of each case. Without a `#version` it gets the latest.
fn cases(file: &str) -> impl Iterator<Item = (&str, &str, String)> {
    file.split("\n== ").skip(1).map(|case| {
        let (header, text) = case.split_once('\n').expect("a case has a text");
        let (name, flags) = header.split_once(' ').unwrap_or((header, ""));
        (name, flags, if text.contains("#version") { text.into() } else { format!("#version 460\n{text}") })
    })
}

/// Each line with `// error: TEXT` must get such an error, and there must be no other.
#[test]
fn invalid_shaders_are_refused_at_the_right_lines() {
    let mut wrong = Vec::new();
    for (name, flags, text) in cases(include_str!("refused.txt")) {
        let report = compile(name, &text, flags).err().unwrap_or_default();
        let report = format!("\n{report}");
        let expected: Vec<_> =
            (1..).zip(text.lines()).filter_map(|(at, line)| Some((at, line.split_once("// error: ")?.1))).collect();
        let errors: Vec<_> =
            report.split("\nerror: ").filter(|error| error.contains(&format!("--> {name}:"))).collect();
        let is_reported = |&(at, message): &(i32, &str)| {
            errors.iter().any(|error| {
                error.lines().next().is_some_and(|line| line.contains(message))
                    && error.contains(&format!("--> {name}:{at}:"))
            })
        };
        if expected.is_empty() || errors.len() != expected.len() || !expected.iter().all(is_reported) {
            wrong.push(format!(
                "{name} lacks {:?}:\n{report}",
                expected.iter().filter(|it| !is_reported(it)).collect::<Vec<_>>()
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Each `// has: TEXT` must be in the assembly, and no `// lacks: TEXT`, with and without optimization.
#[test]
fn valid_shaders_give_valid_modules() {
    let mut wrong = Vec::new();
    for (name, flags, text) in cases(include_str!("accepted.txt")) {
        for level in ["-O0", "-O"] {
            let words = compile(name, &text, &format!("{level} {flags}")).unwrap_or_else(|report| panic!("{report}"));
            let assembly = tephrite::spirv::disassemble(&words, &Default::default()).expect("it is valid");
            for (mark, wanted) in [("// has: ", true), ("// lacks: ", false)] {
                let stated = text.lines().filter_map(|line| Some(line.split_once(mark)?.1));
                wrong.extend(
                    stated
                        .filter(|part| assembly.contains(part) != wanted)
                        .map(|part| format!("{name} {level}: {mark}{part}")),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
