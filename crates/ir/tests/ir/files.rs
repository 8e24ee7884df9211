//! Each file in `tests/passes` is a module whose first line names passes. After a line of dashes follows what they
//! make of it, or the error. `UPDATE_EXPECT=1` rewrites that part.

use std::path::Path;

use expect_test::expect_file;
use tephrite_ir::legalize::{NativeTypes, emulate_types, split_long_vectors};
use tephrite_ir::{Error, Liveness, Module, OptimizeOptions, Replay, ValueMap, optimize, verify};

const DIVIDER: &str = "\n-----\n";

/// Only copies each body through the builder, which also drops the dead code that an earlier pass has left.
fn fold(module: &mut Module) {
    module.edit(|b, module| {
        for function in &mut module.functions {
            let (old, liveness) = (&function.body, Liveness::of(&function.body, b));
            let (mut replay, mut map) = (Replay::new(old, &liveness), ValueMap::new(old));
            while let Some((value, instruction)) = replay.next(b, &mut map) {
                map.copy(b, old, value, instruction);
            }
            function.body = b.finish();
        }
    });
}

pub fn run(passes: &str, text: &str) -> Result<Module, String> {
    let mut module: Module = text.parse()?;
    verify(&module)?;
    let describe = |error: Error| format!("line {}: {}", error.location.0, error.message);
    for pass in passes.split_whitespace() {
        match pass {
            "fold" => fold(&mut module),
            "optimize" => optimize(&mut module, &OptimizeOptions { enabled: true }).map_err(describe)?,
            "legalize-calls" => optimize(&mut module, &OptimizeOptions { enabled: false }).map_err(describe)?,
            "split" => split_long_vectors(&mut module),
            "emulate" => {
                let native = NativeTypes { int8: false, int16: false, int64: false, float16: false };
                emulate_types(&mut module, native).map_err(describe)?;
            }
            _ => panic!("there is no pass `{pass}`"),
        }
        assert_eq!(verify(&module), Ok(()), "after `{pass}`:\n{module}");
    }
    Ok(module)
}

#[test]
fn passes_give_what_the_files_say() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let input = text.split(DIVIDER).next().unwrap().trim_end();
        let passes = input.lines().next().and_then(|line| line.strip_prefix("; passes:")).expect("a line of passes");
        let output = match run(passes, input) {
            Ok(module) => {
                let printed = module.to_string();
                assert_eq!(printed.parse::<Module>().map(|again| again.to_string()).as_ref(), Ok(&printed));
                printed
            }
            Err(error) => format!("error: {error}\n"),
        };
        expect_file![path].assert_eq(&format!("{input}\n{DIVIDER}{}", output.trim_start()));
    }
}

#[test]
fn the_manual_shows_a_valid_module() {
    let manual = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/ir.md")).unwrap();
    let example = manual.split("```").find_map(|block| block.strip_prefix("text")).expect("a module");
    assert_eq!(run("optimize", example).unwrap().functions[0].name, "sum");
}
