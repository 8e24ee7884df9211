//! What the library promises beyond what the command shows: threads, small stacks, and no files unless asked.

use std::thread;

use tephrite::{Compiler, Error, FileSystem, Options, Source, compile};

/// The same statements as a kernel and as a compute shader.
fn both_languages(statements: &str) -> [Result<Vec<u32>, Error>; 2] {
    let body = format!("int x = o[0]; {statements} o[0] = x;");
    let kernel = format!("kernel void k(global int *o) {{ {body} }}");
    let shader = format!("#version 450\nlayout(binding = 0) buffer B {{ int o[]; }};\nvoid main() {{ {body} }}");
    [("a.cl", kernel), ("a.comp", shader)].map(|(name, text)| Ok(compile(name, text, &Options::default())?.code))
}

#[test]
fn deep_source_on_a_small_stack() {
    let nested = |depth: usize| {
        let parentheses = format!("x = {}x{};", "(x * ".repeat(depth), ")".repeat(depth));
        let loops = format!("{}x--;", "while (x > 1) ".repeat(depth));
        [parentheses, loops].into_iter().flat_map(|statements| both_languages(&statements))
    };
    let work = move || {
        nested(120).for_each(|result| assert!(!result.unwrap().is_empty()));
        nested(200_000).for_each(|result| assert!(result.unwrap_err().reports[0].message.contains("nest")));
    };
    thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn threads_agree() {
    let words = || both_languages("for (int i = 0; i < x; i++) o[i] = min(i, x);").map(Result::unwrap);
    let threads = [(); 8].map(|()| thread::spawn(words));
    threads.into_iter().for_each(|thread| assert_eq!(thread.join().unwrap(), words()));
}

#[test]
fn the_disk_is_read_only_on_request() {
    let options = Options::default();
    let source =
        Source::new(concat!(env!("CARGO_MANIFEST_DIR"), "/a.cl"), "#if __has_include(\"Cargo.toml\")\nfound\n#endif");
    let finds = |compiler: Compiler| compiler.preprocess(source).unwrap().code.ends_with(b"found\n");
    assert!(!finds(Compiler::new(&options)) && finds(Compiler::new(&options).files(&FileSystem)));
}

#[test]
fn an_error_holds_every_report_and_the_includes() {
    let headers = |_: &str| Some(b"#warning first".to_vec());
    let source = Source::new("a.cl", "#include \"h\"\nint f() { return one; }\nint g() { return two; }");
    let error = Compiler::new(&Options::default()).files(&headers).compile(&[source]).unwrap_err();
    let places: Vec<_> =
        error.reports.iter().flat_map(|report| &report.location).map(|at| (&*at.file, at.line)).collect();
    assert_eq!((places, error.includes.clone()), (vec![("h", 1), ("a.cl", 2), ("a.cl", 3)], vec!["h".into()]));
}

#[test]
fn options_from_a_string() {
    let options = Options::parse("-I 'my folder' -cl-fast-relaxed-math").unwrap();
    assert!(options.opencl.fast_relaxed_math && options.preprocessor.include_directories == ["my folder"]);
    assert_eq!(Options::parse("file.cl").unwrap_err().0, "expected an option, found `file.cl`");
    assert_eq!(Options::parse("-D'open").unwrap_err().0, "a quote in the options is not closed");
}
