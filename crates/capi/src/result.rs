//! What a call gives to C, whether it succeeds, fails or panics.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tephrite::Report;
use tephrite::flags::UsageError;
use tephrite::spirv::BinaryError;

/// `tephrite_status`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok,
    BadInput,
    BadUsage,
    InternalError,
}

pub struct Failure(pub Status, pub Vec<Report>);

/// The output, with warnings.
pub type Answer = Result<(Vec<u8>, Vec<Report>), Failure>;

impl Failure {
    pub fn usage(message: String) -> Self {
        Self(Status::BadUsage, vec![Report::error(message)])
    }
}

impl From<UsageError> for Failure {
    fn from(error: UsageError) -> Self {
        Self::usage(error.0)
    }
}

impl From<tephrite::Error> for Failure {
    fn from(error: tephrite::Error) -> Self {
        Self(Status::BadInput, error.reports)
    }
}

impl From<BinaryError> for Failure {
    fn from(error: BinaryError) -> Self {
        tephrite::Error::from(error.to_string()).into()
    }
}

/// The status, output and reports of `work`. A panic stops here.
pub fn answer(work: impl FnOnce() -> Answer) -> (Status, Vec<u8>, Vec<Report>) {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok((output, warnings))) => (Status::Ok, output, warnings),
        Ok(Err(Failure(status, reports))) => (status, Vec::new(), reports),
        Err(_) => {
            (Status::InternalError, Vec::new(), vec![Report::error("tephrite has failed; please report this input")])
        }
    }
}

/// Reports as a C string. A zero byte that a source has put in one would end it early.
fn c_text(lines: impl Iterator<Item = String>) -> Vec<u8> {
    (lines.collect::<String>().replace('\0', "\u{fffd}") + "\0").into_bytes()
}

pub fn log(reports: &[Report]) -> Vec<u8> {
    c_text(reports.iter().map(|report| format!("{report}\n\n")))
}

/// `tephrite_result`, followed by the owners of what it points to.
#[repr(C)]
pub struct RawResult {
    status: Status,
    data: *const u32,
    size: usize,
    log: *const c_char,
    diagnostics: *const c_char,
    owners: (Vec<u32>, Vec<u8>, Vec<u8>),
}

impl RawResult {
    pub fn new((status, mut output, reports): (Status, Vec<u8>, Vec<Report>)) -> *mut Self {
        let size = output.len();
        output.extend([0; 4]);
        let words: Vec<u32> = output.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        let owners = (words, log(&reports), c_text(reports.iter().map(|report| report.to_json() + "\n")));
        let (data, log, diagnostics) = (owners.0.as_ptr(), owners.1.as_ptr().cast(), owners.2.as_ptr().cast());
        Box::into_raw(Box::new(Self { status, data, size, log, diagnostics, owners }))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn tephrite_free(result: *mut RawResult) {
    if !result.is_null() {
        drop(unsafe { Box::from_raw(result) });
    }
}
