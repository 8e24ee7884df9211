//! Builds the C libraries, and installs them with their header and their pkg-config and CMake files.

use crate::{Result, workspace};
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

pub fn run(arguments: &[String]) -> Result {
    let (prefix, profile) = match arguments {
        [prefix] => (Path::new(prefix), "release"),
        [prefix, flag, profile] if flag == "--profile" => (Path::new(prefix), profile.as_str()),
        _ => return Err("expected the prefix to install in".into()),
    };
    let mut cargo = Command::new(env!("CARGO"));
    // Cargo does not optimize at link time if the crate's rlib is built too.
    cargo.args(["rustc", "--package=tephrite-capi", "--lib", "--crate-type=cdylib,staticlib"]);
    cargo.args(["--message-format=json-render-diagnostics", "--profile", profile]);
    let build = cargo.current_dir(workspace()).stderr(Stdio::inherit()).output()?;
    let messages = serde_json::Deserializer::from_slice(&build.stdout).into_iter::<Value>();
    let artifact =
        messages.flatten().find(|message| message["target"]["name"] == "tephrite_c").ok_or("the build failed")?;

    let install = |directory: &str, name: &std::ffi::OsStr, contents: &[u8]| {
        let directory = prefix.join(directory);
        fs::create_dir_all(&directory)?;
        // A program that has the old library mapped must keep it.
        let temporary = directory.join(".tephrite.tmp");
        fs::write(&temporary, contents).and_then(|()| fs::rename(temporary, directory.join(name)))
    };
    for library in artifact["filenames"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        if !library.ends_with(".rlib") && !library.ends_with(".rmeta") {
            install("lib", Path::new(library).file_name().unwrap_or_default(), &fs::read(library)?)?;
        }
    }
    for (file, directory) in [
        ("include/tephrite.h", "include"),
        ("package/tephrite.pc", "lib/pkgconfig"),
        ("package/tephrite-config.cmake", "lib/cmake/tephrite"),
    ] {
        let text = fs::read_to_string(workspace().join("crates/capi").join(file))?
            .replace("@VERSION@", env!("CARGO_PKG_VERSION"));
        install(directory, Path::new(file).file_name().unwrap_or_default(), text.as_bytes())?;
    }
    Ok(())
}
