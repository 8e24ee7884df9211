//! Files and standard streams. The path `-` stands for standard input or output.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use tephrite::flags::Arguments;

use crate::{Failure, Result};

/// What messages call the file at `path`.
pub fn display_name(path: &str) -> &str {
    if path == "-" { "<stdin>" } else { path }
}

pub fn read(path: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let result = if path == "-" { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    result.map_err(|error| Failure::Input(format!("cannot read `{}`: {error}", display_name(path))))
}

/// A text file, in any encoding that an editor may have given it.
pub fn read_text(path: &str) -> Result<String> {
    Ok(String::from_utf8_lossy(&tephrite::spirv::decode_text(&read(path)?)).into_owned())
}

/// Replaces each `@FILE` with the words in that file.
pub fn expand_response_files(words: Vec<String>) -> Result<Vec<String>> {
    let mut expanded = Vec::with_capacity(words.len());
    for word in words {
        match word.strip_prefix('@') {
            Some(path) => {
                expanded.extend(Arguments::split(&read_text(path)?.replace('\r', ""))?.remaining().map(String::from))
            }
            None => expanded.push(word),
        }
    }
    Ok(expanded)
}

pub fn refuse_to_overwrite(output: &str, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result {
    let is_output = |input: PathBuf| fs::canonicalize(output).is_ok_and(|output| output == input);
    if inputs.into_iter().any(|input| fs::canonicalize(input).is_ok_and(is_output)) {
        return Err(Failure::Usage(format!("the output `{output}` would overwrite an input")));
    }
    Ok(())
}

pub fn write(path: &str, bytes: impl AsRef<[u8]>) -> Result {
    write_with(path, &mut |output| output.write_all(bytes.as_ref()))
}

/// Writes a file through `fill`, so that it is either complete or as it was before.
pub fn write_with(path: &str, fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result {
    let result = match path {
        "-" => fill(&mut io::stdout().lock()).and_then(|()| io::stdout().flush()),
        _ => replace_file(Path::new(path), fill),
    };
    result.map_err(|error| match error.kind() {
        // The reader, `head` perhaps, has all that it wants.
        ErrorKind::BrokenPipe => Failure::Reported(0),
        _ => Failure::Input(format!("cannot write `{}`: {error}", if path == "-" { "<stdout>" } else { path })),
    })
}

fn replace_file(path: &Path, fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // A link is kept and its target replaced. A device or a pipe cannot be replaced at all.
    let old = fs::symlink_metadata(path);
    let destination = match &old {
        Ok(metadata) if !metadata.is_file() => match fs::canonicalize(path) {
            Ok(target) if target.is_file() => target,
            _ => return fill(&mut File::create(path)?),
        },
        _ => path.into(),
    };
    let temporary = temporary_beside(&destination);
    let result = File::create(&temporary)
        .and_then(|mut file| fill(&mut file))
        .and_then(|()| if old.is_ok() { move_over(&temporary, &destination) } else { fs::rename(&temporary, path) });
    result.inspect_err(|_| _ = fs::remove_file(&temporary))
}

fn move_over(new: &Path, destination: &Path) -> io::Result<()> {
    // Renaming over a file makes ext4 and btrfs start writing to the disk, which can take longer than compiling did.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, destination, RenameFlags::EXCHANGE).is_ok() {
            return fs::remove_file(new);
        }
    }
    fs::rename(new, destination)
}

fn temporary_beside(path: &Path) -> PathBuf {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    path.with_file_name(format!(".tephrite-{}-{}.tmp", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed)))
}

/// Writes to standard output. Unlike `print!`, it does not panic on a closed pipe.
pub fn print(text: impl AsRef<[u8]>) -> Result {
    write("-", text)
}

/// Writes to standard error, if anybody is listening.
pub fn print_error(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
