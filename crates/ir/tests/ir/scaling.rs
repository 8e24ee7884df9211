//! Programs that would make a careless optimizer explode, take quadratic time or overflow its stack.

use std::time::{Duration, Instant};

use tephrite_ir::Module;

use crate::files::run;

fn size(module: &Module) -> usize {
    module.callees_first().into_iter().map(|id| module.function(id).body.instructions.len()).sum()
}

/// Each of the functions after the first calls the one before so many times.
fn call_chain(levels: usize, calls: usize, marker: &str) -> String {
    let function = |level: usize, marker: &str, lines: &str| {
        format!("function @f{level}(address) void {marker} {{\n%p: address = parameter\n{lines}return\n}}\n")
    };
    let caller = |level: usize| {
        let lines = format!("store %p, {level}\n{}", format!("call[@f{}] %p\n", level - 1).repeat(calls));
        function(level, if level == levels { "Export" } else { marker }, &lines)
    };
    function(0, marker, "store %p, 0\n") + &(1..=levels).map(caller).collect::<String>()
}

#[test]
fn calls_that_double_at_each_level_stay_small() {
    assert!(size(&run("optimize", &call_chain(50, 2, "")).unwrap()) < 2_000);
    assert!(size(&run("optimize", &call_chain(50, 2, "Always")).unwrap()) < 100_000);
}

#[test]
fn nested_loops_are_not_all_unrolled() {
    let open = |at| format!("loop[l{at}, Unroll] 0\n%i{at}: u32 = carried\n%j{at}: u32 = iadd %i{at}, 1\n");
    let close = |at| {
        format!(
            "%c{at}: bool = ult %j{at}, 2\nif[t{at}] %c{at}\ncontinue[l{at}] %j{at}\nelse\nbreak[l{at}]\nend\nend\n"
        )
    };
    let (opens, closes): (String, String) = ((0..50).map(open).collect(), (0..50).rev().map(close).collect());
    let text = format!(
        "function @f(address) void Export {{\n%p: address = parameter\n{opens}store %p, %i49\n{closes}return\n}}"
    );
    assert!(size(&run("optimize", &text).unwrap()) < 50_000);
}

/// Eight times the program may take 24 times as long, which is well short of 64.
#[track_caller]
fn check_linear(program: impl Fn(usize) -> String + Sync) {
    let time = |text: &str| {
        let start = Instant::now();
        run("optimize", text).unwrap();
        start.elapsed()
    };
    let (small, large) = (program(1_000), program(8_000));
    let attempt = || {
        let (mut fast, mut slow) = (Duration::MAX, Duration::MAX);
        (0..4).any(|_| {
            (fast, slow) = (fast.min(time(&small)), slow.min(time(&large)));
            slow < 24 * fast
        })
    };
    let small_stack = std::thread::Builder::new().stack_size(256 * 1024);
    assert!(std::thread::scope(|scope| small_stack.spawn_scoped(scope, attempt).unwrap().join().unwrap()));
}

fn function(lines: impl Iterator<Item = String>) -> String {
    let start = "function @f(address, bool) void Export {\n%p: address = parameter\n%c: bool = parameter\n";
    format!("{start}{}return\n}}", lines.collect::<String>())
}

#[test]
fn deep_calls_take_linear_time() {
    check_linear(|levels| call_chain(levels, 1, ""));
}

#[test]
fn many_locals_take_linear_time() {
    check_linear(|count| {
        function((0..count).map(|at| {
            format!(
                "%a{at}: address = local[4, 4]\nstore %a{at}, 1\nif[i{at}] %c\nstore %a{at}, 2\nstore %p, 3
                 break[i{at}]\nelse\nbreak[i{at}]\nend\ncopy %p, %a{at}, 4\n"
            )
        }))
    });
}

#[test]
fn deep_nesting_takes_linear_time() {
    check_linear(|depth| {
        let opens = (0..depth).map(|at| format!("if[i{at}] %c\nstore %a, {at}\nstore %p, 1\nbreak[i{at}]\nelse\n"));
        let closes = (0..depth).rev().map(|at| format!("break[i{at}]\nend\n"));
        function(
            ["%a: address = local[4, 4]\n".into()]
                .into_iter()
                .chain(opens)
                .chain(closes)
                .chain(["copy %p, %a, 4\n".into()]),
        )
    });
}

#[test]
fn many_indexed_accesses_in_a_loop_take_linear_time() {
    check_linear(|count| {
        let start = "%a: address = local[64, 4]\nloop[l] 0\n%i: u32 = carried\n%e: address = offset[4] %a, %i\n".into();
        let end =
            "%j: u32 = iadd %i, 1\n%m: bool = ult %j, 9\nif[t] %m\ncontinue[l] %j\nelse\nbreak[l]\nend\nend\n".into();
        let accesses = (0..count).map(|at| format!("%v{at}: u32 = load %e\nstore %p, %v{at}\n"));
        function([start].into_iter().chain(accesses).chain([end]))
    });
}
