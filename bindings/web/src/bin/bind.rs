//! Runs wasm-bindgen on a module: `bind INPUT DIRECTORY`. As a dependency, its version always matches the crate's.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, directory] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("expected two paths".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    Ok(bindgen.input_path(input).out_name("tephrite").web(true)?.typescript(false).generate(directory)?)
}
