//! Holds what is written to standard output and standard error until the end, so that a start over does not repeat it.

use std::ffi::c_int;
use std::io;
use std::sync::Mutex;

use super::system;
use crate::Failure;

/// Runs of bytes, each with its stream, in the order of their writing.
static HELD: Mutex<Vec<(c_int, Vec<u8>)>> = Mutex::new(Vec::new());

fn with_held<T>(work: impl FnOnce(&mut Vec<(c_int, Vec<u8>)>) -> T) -> T {
    work(&mut HELD.lock().expect("a panic starts over"))
}

pub fn hold(stream: c_int, bytes: &[u8]) {
    with_held(|held| match held.last_mut() {
        Some((last, run)) if *last == stream => run.extend_from_slice(bytes),
        _ => held.push((stream, bytes.into())),
    })
}

/// Prints it all. If standard output cannot take it, says so and returns the exit status.
pub fn release() -> Option<u8> {
    let mut failure = None;
    for (stream, bytes) in with_held(std::mem::take) {
        ignore_closed_pipes();
        let error = system::write_all(stream, &bytes);
        // Rust's library, too, is silent about a stream that was closed from the start.
        failure = failure.or(error.filter(|&error| stream == 1 && ![libc::EPIPE, libc::EBADF].contains(&error)));
    }
    // The C library's words for the error would need a start over.
    let error = io::Error::from_raw_os_error(failure?).kind();
    let status = Failure::Input(format!("cannot write `<stdout>`: {error}")).report(None);
    release().or(Some(status))
}

fn ignore_closed_pipes() {
    let action = [libc::SIG_IGN, 0, 0, 0];
    // SAFETY: Linux's `sigaction` is these four words, the last of them the set of signals.
    unsafe {
        system::call(libc::SYS_rt_sigaction, [libc::SIGPIPE as usize, action.as_ptr() as usize, 0, size_of::<u64>()])
    };
}
