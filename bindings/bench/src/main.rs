//! Prints the table of the bindings' costs: `bindings-bench NAME=COMMAND... -- FILE...`.
//!
//! Each command is a timer. Given a file and a number of seconds, it compiles the file over and over for that long,
//! and prints the microseconds of its fastest call. The timers take turns, so a busy spell falls on them all.

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const ROUNDS: usize = 5;
const SECONDS: f64 = 1.0;

fn time_rust(path: &str) -> Result<f64, Box<dyn Error>> {
    let (text, begun, mut best) = (std::fs::read(path)?, Instant::now(), Duration::MAX);
    while begun.elapsed().as_secs_f64() < SECONDS {
        let start = Instant::now();
        std::hint::black_box(tephrite::compile(path, &text, &Default::default())?);
        best = best.min(start.elapsed());
    }
    Ok(best.as_secs_f64() * 1e6)
}

fn time_command(command: &str, path: &str) -> Result<f64, Box<dyn Error>> {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{command} \"$0\" {SECONDS}"), path]).stderr(Stdio::inherit());
    Ok(String::from_utf8(shell.output()?.stdout)?.trim().parse().map_err(|_| format!("`{command}` gave no time"))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = std::env::args().skip(1);
    let timers: Vec<_> = words.by_ref().take_while(|word| word != "--").collect();
    let timers: Vec<_> = timers.iter().filter_map(|timer| timer.split_once('=')).collect();
    println!("| Source | Rust |{}", timers.iter().map(|(name, _)| format!(" {name} |")).collect::<String>());
    println!("| --- |{}", " ---: |".repeat(1 + timers.len()));
    for path in words {
        let (mut rust, mut others) = (f64::MAX, vec![f64::MAX; timers.len()]);
        for _ in 0..ROUNDS {
            rust = rust.min(time_rust(&path)?);
            for (best, (_, command)) in others.iter_mut().zip(&timers) {
                *best = best.min(time_command(command, &path)?);
            }
        }
        let ratios: String = others.iter().map(|time| format!(" {:.2} |", time / rust)).collect();
        println!("| `{}` | {rust:.0} µs |{ratios}", path.rsplit('/').next().unwrap_or(&path));
    }
    Ok(())
}
