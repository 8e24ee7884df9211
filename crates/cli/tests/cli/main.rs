//! Runs the `tephrite` binary as its users do. Besides it, these tests need the tools of `tests/tools.sh`.

mod builds;
mod clspv;
mod compile;
mod glslc;
mod headers;
mod linking;
mod manual;
mod modules;
mod run;
#[cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]
mod startup;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tephrite::flags::Arguments;
use tephrite::spirv::{self, Reflection};

const TEPHRITE: &str = env!("CARGO_BIN_EXE_tephrite");
const KERNEL: &str = "kernel void k(global int *v, int by) { v[get_global_id(0)] *= by; }\n";
const SHADER: &str = "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(1); }\n";

/// The examples of one language in a page of the manual, joined.
fn manual(page: &str, language: &str) -> String {
    let text = fs::read_to_string(format!("{}/../../docs/{page}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A scratch folder, in which commands run.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Outcome {
    status: i32,
    output: String,
    errors: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("tephrite é ").tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn names(&self) -> String {
        let mut names: Vec<_> = fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names.join(" ")
    }

    /// Runs a line in the shell, where `tephrite` is the binary under test.
    fn shell(&self, line: &str) -> Outcome {
        let own = Path::new(TEPHRITE).parent().unwrap().to_owned();
        let others = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&others))).unwrap();
        outcome(Command::new("bash").args(["-o", "pipefail", "-c", line]).env("PATH", path).current_dir(self.0.path()))
    }

    fn tephrite(&self, line: &str) -> Outcome {
        outcome(Command::new(TEPHRITE).args(Arguments::split(line).unwrap().remaining()).current_dir(self.0.path()))
    }

    /// The standard output of a `tephrite` command that must succeed in silence.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let outcome = self.tephrite(line);
        assert!(outcome.status == 0 && outcome.errors.is_empty(), "{line}: {}", outcome.errors);
        outcome.output
    }

    #[track_caller]
    fn shell_ok(&self, line: &str) -> String {
        let outcome = self.shell(line);
        assert_eq!(outcome.status, 0, "{line}\n{}{}", outcome.output, outcome.errors);
        outcome.output
    }

    #[track_caller]
    fn fails(&self, line: &str, status: i32, message: &str) {
        let outcome = self.tephrite(line);
        assert!(outcome.status == status && outcome.errors.contains(message), "{line}: {outcome:#?}");
    }

    /// The interface of a module, which must be valid.
    #[track_caller]
    fn module(&self, name: &str) -> Reflection {
        self.shell_ok(&format!("spirv-val --target-env vulkan1.3 '{name}'"));
        spirv::reflect(&spirv::from_bytes(&self.read(name)).unwrap()).unwrap()
    }
}

fn outcome(command: &mut Command) -> Outcome {
    let result = command.output().unwrap();
    let [output, errors] = [result.stdout, result.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Outcome { status: result.status.code().unwrap_or(-1), output, errors }
}
