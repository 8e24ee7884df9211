//! Lists of programs to compile: tab-separated `id`, `source`, `path` and `flags`, below a line of headings.

use crate::Result;
use std::path::{Path, PathBuf};

pub struct Program {
    pub id: String,
    pub path: PathBuf,
    pub flags: Vec<String>,
}

/// `sources` holds a folder for each source. In flags, `{root}` stands for that folder and `{here}` for the manifest's.
pub fn read(manifest: &Path, sources: &Path) -> Result<Vec<Program>> {
    let here = manifest.parent().unwrap_or(manifest).to_string_lossy();
    let program = |line: &str| {
        let [id, source, path, flags] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("{}: expected four columns in `{line}`", manifest.display()).into());
        };
        let root = sources.join(source);
        let expand = |flag: String| flag.replace("{root}", &root.to_string_lossy()).replace("{here}", &here);
        let flags = shlex::split(flags).ok_or_else(|| format!("the flags of {id} have an open quote"))?;
        Ok(Program { id: id.into(), path: root.join(path), flags: flags.into_iter().map(expand).collect() })
    };
    std::fs::read_to_string(manifest)?.lines().skip(1).map(program).collect()
}
