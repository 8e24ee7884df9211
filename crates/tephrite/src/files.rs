//! Includes from the disk, for callers that ask for them.

use std::fs::{self, File};
use std::io::{self, Read};

use tephrite_source::Files;
use tephrite_source::limits::MAX_SOURCE_BYTES;

/// Reads included files from the disk. Relative paths start at the working directory.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

impl Files for FileSystem {
    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<()> {
        let file = File::open(path)?;
        // One byte past the limit is enough for the preprocessor to refuse the file, and a device may have no end.
        let most = MAX_SOURCE_BYTES as u64 + 1;
        buffer.reserve(file.metadata()?.len().min(most) as usize + 64);
        file.take(most).read_to_end(buffer).map(drop)
    }

    fn identity(&self, path: &str) -> Option<String> {
        Some(fs::canonicalize(path).ok()?.to_string_lossy().into_owned())
    }
}
