//! `asm`, `dis`, `reflect`, `clspv-reflection` and `translate`.

use crate::{Folder, KERNEL, TEPHRITE};

fn with_module() -> Folder {
    let folder = Folder::with(&[("k.cl", KERNEL)]);
    folder.ok("compile k.cl");
    folder
}

#[test]
fn the_binary_stands_in_for_spirv_tools() {
    let folder = with_module();
    folder.shell_ok(&format!("ln -s '{TEPHRITE}' spirv-as && ln -s '{TEPHRITE}' spirv-dis"));
    for flags in
        ["", "--raw-id --no-header --no-indent", "--nested-indent --reorder-blocks --offsets --comment --color"]
    {
        folder.shell_ok(&format!("cmp <(./spirv-dis {flags} < k.spv) <(spirv-dis {flags} k.spv)"));
    }
    let flags = "--preserve-numeric-ids --target-env vulkan1.1";
    folder.shell_ok(&format!(
        "spirv-dis k.spv -o k.spvasm && ./spirv-as {flags} k.spvasm && spirv-as {flags} k.spvasm -o peer.spv"
    ));
    let (ours, theirs) = (folder.read("out.spv"), folder.read("peer.spv"));
    assert!(ours[..8] == theirs[..8] && ours[12..] == theirs[12..]);
}

#[test]
fn bad_input_is_located_and_leaves_the_output_alone() {
    let folder = with_module();
    folder.write("old", "old");
    folder.write("bad.spvasm", "OpNop\r\n  OpCapability Shadr\r\n");
    folder.fails("asm bad.spvasm -o old", 1, "--> bad.spvasm:2:16");
    folder.write("cut.spv", &folder.read("k.spv")[..32]);
    folder.fails("dis cut.spv -o old", 1, "`cut.spv`, at word 7");
    folder.fails("reflect k.cl -o old", 1, "not SPIR-V");
    folder.fails("asm bad.spvasm k.cl", 2, "second input");
    assert_eq!(folder.text("old"), "old");
    assert!(folder.tephrite("dis cut.spv").output.ends_with("OpCapability Shader\n"));
}

#[test]
fn binaries_and_assembly_are_reflected() {
    let folder = with_module();
    let table = folder.ok("reflect k.spv");
    assert!(table.contains("storage buffer, set 0, binding 0"), "{table}");
    assert_eq!(folder.shell_ok("tephrite dis k.spv | tephrite reflect"), table);
    assert!(folder.ok("reflect --json k.spv").contains(r#""name": "by", "type": "int", "kind": "value""#));
    let map = folder.ok("clspv-reflection -d --target-env vulkan1.2 k.spv");
    assert!(map.contains("kernel,k,arg,by,argOrdinal,1,offset,0,argKind,pod_pushconstant,argSize,4\n"), "{map}");
}

#[cfg(feature = "translate")]
#[test]
fn modules_and_sources_are_translated() {
    let folder = with_module();
    folder.ok("translate k.spv -o k.metal");
    assert!(folder.text("k.metal").contains("kernel void k("));
    folder.ok("compile k.cl --target webgpu --local 8,2 -o k.wgsl");
    assert!(folder.text("k.wgsl").contains("@workgroup_size(8, 2, 1)"));
    assert!(folder.ok("translate k.spv --to hlsl").contains("RWByteAddressBuffer"));
    folder.fails("translate k.spv", 2, "`--to`");
    folder.fails("translate k.spv --to glsl --local many", 2, "`many`");
    folder.fails("compile k.cl --entry other -o k.metal", 1, "no entry point is named `other`");
}

#[cfg(feature = "translate")]
#[test]
fn the_manuals_translations_work() {
    let folder = Folder::with(&[("k.cl", "kernel void blur(global int *v) { *v /= 3; }"), ("s.frag", crate::SHADER)]);
    folder.ok("compile s.frag -o shader.spv");
    let examples = crate::manual("translation", "sh");
    examples.lines().filter_map(|line| line.strip_prefix("tephrite ")).for_each(|line| _ = folder.ok(line));
    for (file, part) in [("k.wgsl", "size(64, 1, 1)"), ("blur.metal", "kernel void blur"), ("shader.hlsl", "SV_Target")]
    {
        assert!(folder.text(file).contains(part), "{file}");
    }
}
