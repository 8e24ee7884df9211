//! Times tephrite and naga from GLSL text to SPIR-V words, on each shader of a folder that both compile.

use std::hint::black_box;
use std::time::Instant;

use naga::valid::{Capabilities, ValidationFlags, Validator};

const RUNS: usize = 30;

fn with_naga(text: &str, stage: naga::ShaderStage) -> Option<Vec<u32>> {
    let module = naga::front::glsl::Frontend::default().parse(&stage.into(), text).ok()?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).ok()?;
    naga::back::spv::write_vec(&module, &info, &Default::default(), None).ok()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("expected a folder of preprocessed shaders")?;
    let options = tephrite::Options::parse("--target-env=vulkan1.3 -fauto-map-locations -fauto-bind-uniforms")?;
    // naga panics on some of what it does not know.
    std::panic::set_hook(Box::new(|_| {}));
    let mut times = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        let stage = match path.extension().and_then(|extension| extension.to_str()) {
            Some("vert") => naga::ShaderStage::Vertex,
            Some("frag") => naga::ShaderStage::Fragment,
            Some("comp") => naga::ShaderStage::Compute,
            _ => continue,
        };
        let (name, text) = (path.to_string_lossy(), std::fs::read_to_string(&path)?);
        let compilers: [&dyn Fn() -> Option<Vec<u32>>; 2] =
            [&|| tephrite::compile(&name, &text, &options).ok().map(|output| output.code), &|| {
                std::panic::catch_unwind(|| with_naga(&text, stage)).ok().flatten()
            }];
        if compilers.iter().all(|compile| compile().is_some()) {
            let mut least = [f64::MAX; 2];
            for index in (0..2).cycle().take(2 * RUNS) {
                let start = Instant::now();
                black_box(compilers[index]());
                least[index] = least[index].min(start.elapsed().as_secs_f64() * 1e6);
            }
            times.push(least);
        }
    }
    let [ours, theirs] =
        [0, 1].map(|at| (times.iter().map(|pair| pair[at].ln()).sum::<f64>() / times.len() as f64).exp());
    println!("{} shaders: tephrite {ours:.0} µs, naga {theirs:.0} µs, {:.2} times faster", times.len(), theirs / ours);
    Ok(())
}
