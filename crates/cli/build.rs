//! Links the binary to start quickly. A typical compilation takes about as long as the dynamic loader does.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name, value| std::env::var(name).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        // Two libraries fewer to load, and no relocations to apply.
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
        println!("cargo::rustc-link-arg-bin=tephrite=-Wl,--wrap=pow");
        if !std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static")) {
            println!("cargo::rustc-link-arg-bin=tephrite=-no-pie");
        }
    }
}
