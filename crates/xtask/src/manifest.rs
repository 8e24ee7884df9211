//! A manifest: a table with tabs, whose columns are `id`, `source`, `path` and `flags`.
//!
//! `path` is within the folder `source`; several paths, with spaces between them, are joined into one file. `flags` is
//! split as a shell would. In it, `{root}` stands for the source's folder and `{here}` for the manifest's.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;

pub struct Program {
    pub id: String,
    pub source: String,
    pub flags: Vec<String>,
    /// The file, or the last of its parts.
    pub path: PathBuf,
    earlier_parts: Vec<PathBuf>,
}

impl Program {
    /// A program that no manifest lists.
    pub fn of_file(id: String, path: PathBuf, flags: Vec<String>) -> Self {
        Self { id, source: String::new(), flags, path, earlier_parts: Vec::new() }
    }

    pub fn is_opencl(&self) -> bool {
        let extension = self.path.extension();
        extension.is_some_and(|extension| extension == "cl") || self.flags.iter().any(|flag| flag.starts_with("-cl-"))
    }

    /// The file to compile. One that has several parts is made in `folder`.
    pub fn file(&self, folder: &Path) -> Result<PathBuf> {
        if self.earlier_parts.is_empty() {
            return Ok(self.path.clone());
        }
        let file = folder.join(self.path.file_name().unwrap_or_default());
        fs::create_dir_all(folder)?;
        fs::write(
            &file,
            self.earlier_parts
                .iter()
                .chain([&self.path])
                .map(fs::read)
                .collect::<std::io::Result<Vec<_>>>()?
                .join(&b'\n'),
        )?;
        Ok(file)
    }
}

pub fn read(manifest: &Path, sources: &Path) -> Result<Vec<Program>> {
    let text = fs::read_to_string(manifest).map_err(|error| format!("{}: {error}", manifest.display()))?;
    let here = std::path::absolute(manifest)?.with_file_name("").display().to_string();
    let program = |line: &str| -> Result<Program> {
        let [id, source, paths, ref flags @ ..] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("too few columns in `{line}`").into());
        };
        let root = std::path::absolute(sources.join(source))?;
        let flags = shlex::split(flags.first().unwrap_or(&"")).ok_or(format!("{id}: a quote is not closed"))?;
        let fill = |flag: &String| flag.replace("{root}", &root.display().to_string()).replace("{here}", &here);
        let mut earlier_parts: Vec<_> = paths.split_whitespace().map(|path| root.join(path)).collect();
        let path = earlier_parts.pop().ok_or(format!("{id} has no path"))?;
        Ok(Program {
            id: id.into(),
            source: source.into(),
            flags: flags.iter().map(fill).collect(),
            path,
            earlier_parts,
        })
    };
    text.lines().skip(1).filter(|line| !line.is_empty()).map(program).collect()
}

/// The files below a folder that end in one of the `extensions`, in order. Folders named `target` are left out.
pub fn files_below(folder: &Path, extensions: &str) -> Result<Vec<PathBuf>> {
    let (mut paths, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() && !path.ends_with("target") {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extensions.split(' ').any(|known| extension == known)) {
                paths.push(path);
            }
        }
    }
    paths.sort();
    Ok(paths)
}
