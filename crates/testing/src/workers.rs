//! Runs tasks in child processes, so that a driver that crashes or hangs fails one task and not the whole run.
//!
//! A worker is this same program, started again with an environment variable set. It reads one task from each line of
//! its input. It answers with lines of its own, each a mark and a text in which newlines are escaped.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

const WORKER: &str = "TEPHRITE_TEST_WORKER";
const DOING: &str = "@doing ";
const PANICKED: &str = "@panicked ";
const PASSED: &str = "@passed ";
const FAILED: &str = "@failed ";

/// How long a worker may stay silent: a minute, or on a slow or busy machine the seconds in `TEPHRITE_PATIENCE`.
fn patience() -> Duration {
    Duration::from_secs(std::env::var("TEPHRITE_PATIENCE").ok().and_then(|seconds| seconds.parse().ok()).unwrap_or(60))
}

/// What a task has to say, whether it passed or failed.
pub type Verdict = Result<String, String>;

fn send(mark: &str, text: &str) {
    println!("{mark}{}", text.replace('\n', "\u{1}"));
}

/// Says what the worker is doing, for the report in case it dies.
pub fn doing(what: &str) {
    if std::env::var_os(WORKER).is_some() {
        send(DOING, what);
    }
}

/// If this process is a worker, does tasks until there are no more, and exits.
pub(crate) fn serve_if_worker(mut perform: impl FnMut(&str) -> Verdict) {
    if std::env::var_os(WORKER).is_none() {
        return;
    }
    std::panic::set_hook(Box::new(|panic| send(PANICKED, &panic.to_string())));
    for task in std::io::stdin().lines().map_while(Result::ok) {
        match perform(&task) {
            Ok(text) => send(PASSED, &text),
            Err(text) => send(FAILED, &text),
        }
    }
    std::process::exit(0);
}

/// Shares the tasks among so many workers, and reports each as it ends.
pub fn distribute(tasks: &[String], workers: usize, mut report: impl FnMut(&str, Verdict)) {
    let (next, (sender, verdicts)) = (AtomicUsize::new(0), mpsc::channel());
    std::thread::scope(|scope| {
        for sender in vec![sender; workers.max(1)] {
            let next = &next;
            scope.spawn(move || {
                let mut worker = Worker::default();
                while let Some(task) = tasks.get(next.fetch_add(1, Ordering::Relaxed)) {
                    sender.send((task, worker.perform(task))).expect("the receiver outlives the senders");
                }
            });
        }
        verdicts.iter().for_each(|(task, verdict)| report(task, verdict));
    });
}

/// Starts a process for its first task, and another whenever that one has died.
#[derive(Default)]
pub struct Worker(Option<Process>);

impl Worker {
    pub fn perform(&mut self, task: &str) -> Verdict {
        let mut process = self.0.take().unwrap_or_else(Process::start);
        let verdict = process.perform(task)?;
        self.0 = Some(process);
        verdict
    }
}

struct Process {
    process: Child,
    lines: Receiver<String>,
}

impl Process {
    fn start() -> Process {
        // SwiftShader's compiler takes all the memory that there is on a few modules.
        let mut command = Command::new("prlimit");
        command.arg(format!("--data={}", 4u64 << 30)).arg(std::env::current_exe().expect("a program knows its path"));
        command.args(std::env::args_os().skip(1)).env(WORKER, "1").stdin(Stdio::piped()).stdout(Stdio::piped());
        // What a driver has cached says nothing about whether it still compiles a module. Timing names a cache.
        if std::env::var_os("MESA_SHADER_CACHE_DIR").is_none() {
            command.env("MESA_SHADER_CACHE_DISABLE", "true");
        }
        // By default the layer falls silent about a rule after a few messages, and later tasks would pass.
        let mut process = command.env("VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0").spawn().expect("a worker starts");
        let (output, (sender, lines)) = (process.stdout.take().expect("the output is piped"), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Process { process, lines }
    }

    /// The task's verdict, or how the worker died.
    fn perform(&mut self, task: &str) -> Result<Verdict, String> {
        let input = self.process.stdin.as_mut().expect("the input is piped");
        writeln!(input, "{task}").map_err(|error| format!("the worker is gone: {error}"))?;
        let (mut activity, mut panic) = (String::new(), String::new());
        loop {
            match self.lines.recv_timeout(patience()).map(|line| line.replace('\u{1}', "\n")) {
                Ok(ref line) if let Some(text) = line.strip_prefix(PASSED) => return Ok(Ok(text.to_owned())),
                Ok(ref line) if let Some(text) = line.strip_prefix(FAILED) => return Ok(Err(text.to_owned())),
                Ok(ref line) if let Some(text) = line.strip_prefix(DOING) => activity = text.to_owned(),
                Ok(ref line) if let Some(text) = line.strip_prefix(PANICKED) => panic = format!("\n{text}"),
                Ok(line) => println!("{line}"),
                Err(RecvTimeoutError::Timeout) => return Err(format!("{activity}: no answer in {:?}", patience())),
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self.process.wait().map_or_else(|error| error.to_string(), |it| it.to_string());
                    return Err(format!("{activity}: crashed ({status}){panic}"));
                }
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the process has already ended.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
