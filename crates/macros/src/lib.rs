//! Compiles OpenCL C and GLSL to SPIR-V while a Rust crate is built. The program needs no compiler when it runs.

use std::io;
use std::path::PathBuf;

use proc_macro::{Group, Span, TokenStream, TokenTree};
use tephrite::{Compiler, FileSystem, Files, Options, Report, Source};

/// Compiles a file, with any flags of `tephrite compile`. Paths start at the crate's `Cargo.toml`.
///
/// It expands to the items of `tephrite compile --emit rust`: `WORDS`, and for each entry point a module with its
/// `NAME`, its `BINDINGS` and a `PushConstants` struct. The compiler's errors and warnings become Rust's, and the
/// crate is rebuilt when the file or one that it includes changes.
///
/// ```
/// mod kernels {
///     tephrite_macros::include_module!("tests/kernels/scale.cl", "-DLANES=4 --target vulkan1.1");
/// }
///
/// let values = kernels::scale::PushConstants { by: 0.5, count: 100 };
/// assert_eq!(values.to_le_bytes().len(), 8);
/// assert_eq!(kernels::scale::BINDINGS[0].binding, 0);
/// assert_eq!(kernels::WORDS[0], 0x0723_0203);
/// ```
#[proc_macro]
pub fn include_module(input: TokenStream) -> TokenStream {
    let mut tokens = flatten(input).into_iter().peekable();
    let span = tokens.peek().map_or_else(Span::call_site, TokenTree::span);
    let items = match arguments(tokens).as_deref() {
        Some([path]) => expand(path, ""),
        Some([path, flags]) => expand(path, flags),
        _ => error("expected a path, and optionally flags, as string literals"),
    };
    located(items.parse().expect("the items are well formed"), span)
}

/// Opens the groups that another macro puts around the literals that it passes on.
fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == proc_macro::Delimiter::None => flatten(group.stream()),
        other => vec![other],
    };
    tokens.into_iter().flat_map(open).collect()
}

fn arguments(mut tokens: impl Iterator<Item = TokenTree>) -> Option<Vec<String>> {
    let mut strings = Vec::new();
    while let Some(token) = tokens.next() {
        strings.push(litrs::StringLit::try_from(token).ok()?.into_value());
        if tokens.next().is_some_and(|separator| separator.to_string() != ",") {
            return None;
        }
    }
    Some(strings)
}

/// Makes Rust's messages point at the path.
fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let locate = |mut token| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), located(group.stream(), span)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(locate).collect()
}

/// Files whose relative paths start at a crate's folder.
struct CrateFiles(PathBuf);

impl CrateFiles {
    fn path(&self, path: &str) -> String {
        self.0.join(path).to_string_lossy().into_owned()
    }
}

impl Files for CrateFiles {
    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<()> {
        FileSystem.read(&self.path(path), buffer)
    }

    fn identity(&self, path: &str) -> Option<String> {
        FileSystem.identity(&self.path(path))
    }
}

fn error(message: &str) -> String {
    format!("::core::compile_error!({message:?});")
}

fn diagnostic(report: &Report) -> String {
    let text = report.to_string();
    match text.strip_prefix("error: ") {
        Some(text) => error(text),
        // The use of something deprecated is the one warning that a macro can cause.
        None => format!("const _: () = {{ #[deprecated(note = {text:?})] const SHADER: () = (); SHADER }};"),
    }
}

fn expand(path: &str, flags: &str) -> String {
    let files = CrateFiles(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into());
    let mut text = Vec::new();
    let options = match (files.read(path, &mut text), Options::parse(flags)) {
        (Ok(()), Ok(options)) => options,
        (Err(cause), _) => return error(&format!("cannot read `{}`: {cause}", files.path(path))),
        (_, Err(cause)) => return error(&cause.0),
    };
    let output = match Compiler::new(&options).files(&files).compile(&[Source::new(path, &text)]) {
        Ok(output) => output,
        Err(failure) => return failure.reports.iter().map(diagnostic).collect(),
    };
    let mut items = output.rust_module().unwrap_or_else(|cause| error(&cause.to_string()));
    items.extend(output.warnings.iter().map(diagnostic));
    // Cargo watches the files that rustc reads.
    for file in output.includes.iter().map(String::as_str).chain([path]) {
        items += &format!("const _: &[u8] = ::core::include_bytes!({:?});", files.path(file));
    }
    items
}
