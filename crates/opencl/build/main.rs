//! Indexes the built-in library (see `library/README.md`) into the tables of `src/builtins/tables.rs`.
//!
//! Everything that does not depend on the program or its options is done here: definitions are substituted, templates
//! are multiplied out into rows of words, and conditions are reduced to the flags that they test.

mod conditions;
#[path = "../src/builtins/format.rs"]
mod format;
mod functions;
mod operations;
mod tables;
mod templates;
mod tokens;

use std::path::{Path, PathBuf};
use std::{env, fs, process};

/// What is wrong with the library, and where.
type Result<T> = std::result::Result<T, String>;

fn main() {
    println!("cargo::rerun-if-changed=library");
    if let Err(message) = index() {
        eprintln!("error: {message}");
        process::exit(1);
    }
}

fn index() -> Result<()> {
    let mut paths = Vec::new();
    find_sources(Path::new("library"), &mut paths).map_err(|error| format!("library: {error}"))?;
    paths.sort();

    let mut definitions = tokens::Definitions::default();
    let mut files = Vec::new();
    for path in &paths {
        let in_file = |message| format!("{}:{message}", path.display());
        let text = fs::read_to_string(path).map_err(|error| in_file(error.to_string()))?;
        files.push(definitions.extract(tokens::split(&text)).map_err(in_file)?);
    }

    let mut tables = tables::Tables::new();
    for (path, file) in paths.iter().zip(&files) {
        let tokens = definitions.substitute(file);
        let mut cursor = tokens::Cursor::new(&tokens);
        while !cursor.is_done() {
            let line = cursor.line();
            functions::parse(&mut cursor)
                .and_then(|function| tables.add(function))
                .map_err(|message| format!("{}:{line}: {message}", path.display()))?;
        }
    }

    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    for (name, contents) in tables.finish()? {
        fs::write(folder.join(name), contents).map_err(|error| format!("{name}: {error}"))?;
    }
    Ok(())
}

fn find_sources(folder: &Path, paths: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_sources(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "cl") {
            paths.push(path);
        }
    }
    Ok(())
}
