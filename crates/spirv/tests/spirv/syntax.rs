//! The assembler's and disassembler's options, on whole modules.

use crate::peer::{self, PRESERVE_IDS};
use expect_test::expect;
use tephrite_spirv::{AssemblyOptions, Disassembly, DisassemblyOptions, Version, assemble, disassemble};

pub const SYNTAX: &str = include_str!("inputs/syntax.spvasm");

pub fn lights(flags: &[&str]) -> Vec<u32> {
    peer::glslc("frag", include_str!("inputs/lights.frag"), &[&["--target-env=vulkan1.1"], flags].concat())
}

#[test]
fn every_form_assembles_as_by_the_peer() {
    assert_eq!(peer::assemble_alike(SYNTAX, &AssemblyOptions::default()).unwrap()[1], Version::V1_3.word());
    peer::assemble_alike(SYNTAX, &PRESERVE_IDS).unwrap();
    let options = AssemblyOptions { version: Some(Version::V1_0), ..Default::default() };
    assert_eq!(peer::assemble_alike(SYNTAX, &options).unwrap()[1], Version::V1_0.word());
    assert!(peer::assemble_alike("OpModuleProcessed \"since 1.1\"", &options).is_none());
    assert_eq!(peer::assemble_alike("; Nothing.", &options).unwrap().len(), 5);
    assert!(peer::assemble_alike("", &options).is_none());
}

#[test]
fn every_combination_of_flags_prints_as_the_peer_does() {
    let modules = [peer::ours(SYNTAX), lights(&["-g"]), lights(&["-O"])];
    for choice in 0..256 {
        peer::disassemble_alike(&modules[choice as usize % 3], &peer::disassembly_options(choice)).unwrap();
    }
}

#[test]
fn unknown_instructions_are_printed_on_request() {
    let text = "%set = OpExtInstImport \"GLSL.std.450\" OpUnknown(9999, 3) 1 2 OpCapability !9999 %r = OpExtInst %t %set !999 %t";
    let module = peer::ours(text);
    assert!(peer::disassemble_alike(&module, &DisassemblyOptions::default()).is_none());
    let printed = peer::disassemble_alike(&module, &DisassemblyOptions { unknown_opcodes: true, ..Default::default() });
    assert_eq!(assemble(printed.unwrap(), &PRESERVE_IDS).unwrap()[5..], module[5..]);
}

#[test]
fn names_that_collide_or_grow_are_kept_apart_as_by_the_peer() {
    let names = ["x", "x", "x_0", "x_1", "x", "", "-", "12", "12", "3", "13_0", &"n".repeat(256), &"n".repeat(257)];
    let mut text: String = (1..).zip(names).map(|(id, name)| format!("OpName %{id} \"{name}\"\n")).collect();
    text += "%20 = OpUndef %1 OpName %21 \"20\" OpName %22 \"23\" %23 = OpUndef %1 %t0 = OpTypeBool\n";
    text.extend((0..40).map(|depth| format!("%t{} = OpTypeArray %t{depth} %t{depth}\n", depth + 1)));
    peer::disassemble_alike(&assemble(text, &PRESERVE_IDS).unwrap(), &DisassemblyOptions::default()).unwrap();
}

#[test]
fn huge_ids_and_many_equal_names_are_cheap() {
    peer::round_trip(
        &assemble("%4000000000 = OpTypeInt 32 0 %3999999999 = OpConstant %4000000000 1", &PRESERVE_IDS).unwrap(),
    );
    let text: String = (1..=50_000).map(|id| format!("OpName %{id} \"x\"\n")).collect();
    assert!(disassemble(&peer::ours(&text), &DisassemblyOptions::default()).unwrap().ends_with("%x_49998 \"x\"\n"));
}

#[test]
fn source_lines_replace_line_instructions() {
    let module =
        peer::ours("%f = OpString \"a.cl\" OpLine %f 2 1 OpNop OpLine %f 2 9 OpNop OpNoLine OpLine %f 7 0 OpReturn");
    let mut lines = |file: &str, line: u32| (file == "a.cl" && line == 2).then(|| "\tx = 1;\rOpKill".to_owned());
    let options = DisassemblyOptions { header: false, indent: false, ..Default::default() };
    let text = Disassembly::new(&module, &options).unwrap().with_source_lines(&mut lines).into_bytes();
    expect![[r#"
        %1 = OpString "a.cl"
        ; a.cl:2: x = 1; OpKill
        OpNop
        OpNop
        ; a.cl:7:
        OpReturn
    "#]]
    .assert_eq(str::from_utf8(&text).unwrap());
}
