//! Ordinary pointer code must come out as lean as hand-written GLSL: one access chain for each access, no shifts, no
//! tags. Each kernel here has its code beside it, which `UPDATE_EXPECT=1` rewrites for review.

use expect_test::expect_file;
use tephrite::spirv::{DisassemblyOptions, disassemble};
use tephrite::{Options, compile};

#[test]
fn common_kernels_match_their_snapshots() {
    let mut options = Options::default();
    options.vulkan.reflection = false;
    for name in ["indexed", "advanced", "records", "workgroup"] {
        let path = format!("{}/tests/lean/{name}", env!("CARGO_MANIFEST_DIR"));
        let source = std::fs::read_to_string(format!("{path}.cl")).unwrap();
        let words = compile("k.cl", source, &options).unwrap().code;
        let text = disassemble(&words, &DisassemblyOptions { indent: false, ..Default::default() }).unwrap();
        let code = text.split_inclusive('\n').skip_while(|line| !line.contains("OpFunction "));
        expect_file![format!("{path}.spvasm")].assert_eq(&code.collect::<String>());
    }
}
