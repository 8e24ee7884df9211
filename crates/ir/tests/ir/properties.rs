//! Random programs mean the same when built, and after each pass. `IR_SEEDS=first..end` chooses other programs.

use std::ops::Range;

use tephrite_ir::legalize::{NativeTypes, emulate_types, split_long_vectors};
use tephrite_ir::{Module, OptimizeOptions, Type, optimize, verify};

use crate::generator::{Generator, Random};
use crate::interpreter::Interpreter;
use crate::program::Program;
use crate::semantics::Datum;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("IR_SEEDS") else { return 0..300 };
    let (first, end) = text.split_once("..").expect("IR_SEEDS is `first..end`");
    first.parse().unwrap()..end.parse().unwrap()
}

#[track_caller]
fn check(seed: u64, program: &Program, module: &Module) {
    assert_eq!(verify(module), Ok(()), "seed {seed}:\n{module}");
    let mut random = Random(seed);
    for _ in 0..2 {
        let arguments = [(); 3].map(|()| Datum::of(Type::U32, [random.number(Type::U32)]));
        let mut interpreter = Interpreter::new(module);
        let result = interpreter.call(module.roots().next().unwrap(), &arguments);
        assert_eq!(
            (interpreter.machine.output, result),
            program.run(&arguments),
            "seed {seed}, {arguments:?}:\n{module}"
        );
    }
}

fn has_type(module: &Module, is_wanted: impl Fn(Type) -> bool) -> bool {
    module.callees_first().into_iter().map(|id| &module.function(id).body).any(|body| {
        let is_in_arguments = |it| body.args(it).iter().any(|&arg| is_wanted(body.type_of(&module.pool, arg)));
        body.instructions.iter().any(|it| it.op != tephrite_ir::Op::Nop && (is_wanted(it.ty) || is_in_arguments(it)))
    })
}

#[test]
fn optimizing_and_splitting_keep_the_meaning() {
    for seed in seeds() {
        let program = Generator::program(seed, false);
        let mut module = program.build();
        check(seed, &program, &module);
        optimize(&mut module, &OptimizeOptions::default()).unwrap();
        check(seed, &program, &module);
        split_long_vectors(&mut module);
        check(seed, &program, &module);
        assert!(!has_type(&module, |ty| ty.lanes() > 4), "seed {seed}:\n{module}");
    }
}

#[test]
fn emulating_keeps_the_meaning() {
    for seed in seeds() {
        let program = Generator::program(seed, true);
        let mut module = program.build();
        split_long_vectors(&mut module);
        // Every combination of features, and none at all for half of the programs.
        let [int8, int16, int64, float16] = [1, 2, 4, 8].map(|bit| seed & 16 != 0 && seed & bit != 0);
        let before = module.clone();
        let outcome = emulate_types(&mut module, NativeTypes { int8, int16, int64, float16 });
        assert_eq!(outcome, Ok(()), "seed {seed}:\n{before}");
        check(seed, &program, &module);
        let is_missing = |ty: Type| match ty.bits() {
            8 => !int8,
            16 => !if ty.is_float() { float16 } else { int16 },
            64 => ty.is_int() && !int64,
            _ => false,
        };
        assert!(!has_type(&module, is_missing), "seed {seed}:\n{module}");
    }
}

#[test]
fn text_parses_back() {
    for seed in seeds().step_by(4) {
        let program = Generator::program(seed, false);
        let text = program.build().to_string();
        let parsed: Module = text.parse().unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        assert_eq!(parsed.to_string(), text, "seed {seed}");
        check(seed, &program, &parsed);
    }
}
