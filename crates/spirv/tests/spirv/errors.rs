//! The wording of errors.

use crate::peer;
use expect_test::expect;
use tephrite_spirv::{AssemblyOptions, DisassemblyOptions, assemble, disassemble, from_bytes, to_bytes};

#[test]
fn assembly_errors_point_at_the_word_and_suggest_a_fix() {
    let too_long = format!("%s = OpTypeStruct{}", " %m".repeat(65_534));
    let texts = [
        "OpNop\n  OpCapabilty Shader",
        "OpCapability shader",
        "OpCapability 1",
        "OpMemoryModel Logical Vague",
        "%f = OpFunction %t Inline|Cnst %u",
        "%r = IAdd %t %a %b",
        "%r = OpIAdd %t %a ; é\n%s = OpNop",
        "%r = OpIAdd %t %a %b %c",
        "%r = OpIAdd %t a b",
        "%r-1 = OpTypeVoid",
        "%r OpTypeVoid",
        "%r =",
        "OpTypeVoid",
        "%r = OpNop",
        "%t = OpTypeVoid %t = OpTypeBool",
        "%t = OpTypeInt 8 1 %c = OpConstant %t 128",
        "%t = OpTypeInt 8 0 %c = OpConstant %t 1.5",
        "%t = OpTypeInt 128 0 %c = OpConstant %t 1",
        "%t = OpTypeFloat 16 %c = OpConstant %t 1e5",
        "%t = OpTypeFloat 32 BFloat16KHR",
        "%c = OpConstant %later 1",
        "OpSwitch %later %default 1 %case",
        "%s = OpExtInstImport \"GLSL.std.45\"",
        "%s = OpExtInstImport \"GLSL.std.450\" %r = OpExtInst %t %s Sqtr %x",
        "%s = OpExtInstImport \"NonSemantic.X\" %r = OpExtInst %t %s Name",
        "%r = OpExtInst %t %s Sqrt %x",
        "%r = OpSpecConstantOp %t OpIAdd %a %b",
        "OpName %x \"open\nOpNop",
        "OpMemoryModel !0 GLSL450",
        "OpUnknown(1, 3) 7",
        "; Version: 1.0\nOpModuleProcessed \"x\"",
        &too_long,
    ];
    let errors = texts.map(|text| format!("{}\n", assemble(text, &AssemblyOptions::default()).unwrap_err()));
    expect![[r#"
        2:3: unknown opcode `OpCapabilty`; did you mean `OpCapability`?
        1:14: expected a Capability, found `shader`; did you mean `Shader`?
        1:14: expected a Capability, found `1`; write `Shader`, or put `!` before the number
        1:23: expected a MemoryModel, found `Vague`; the choices are Simple, GLSL450, OpenCL, Vulkan, VulkanKHR
        1:27: expected a FunctionControl, found `Cnst`; did you mean `Const`?
        1:6: expected an opcode, found `IAdd`; did you mean `OpIAdd`?
        1:16: expected an id after `%a`, to complete OpIAdd
        1:22: OpIAdd takes no more operands, but `%c` follows
        1:16: expected an id, found `a`; ids start with `%`
        1:1: `%r-1` is not a valid id; an id is `%` and then letters, digits and underscores
        1:4: expected `=` after the id that starts an instruction, found `OpTypeVoid`
        1:5: expected an opcode, found the end of the text
        1:1: OpTypeVoid has a result; write `%name = OpTypeVoid`
        1:1: OpNop has no result
        1:17: `%t` is already a type
        1:39: `128` is out of range for the type 8-bit signed integer
        1:39: expected a literal of type 8-bit unsigned integer, found `1.5`
        1:41: the type 128-bit unsigned integer has no literals; write each word as a `!` immediate
        1:40: `1e5` is out of range for the type 16-bit float
        1:6: this OpTypeFloat has an encoding that does not fit its width
        1:24: the type of a literal must be an OpTypeInt or OpTypeFloat that is defined earlier
        1:26: the selector of OpSwitch must be an integer that is defined earlier
        1:22: unknown extended instruction set `GLSL.std.45`; did you mean `GLSL.std.450`?
        1:58: expected an instruction of GLSL.std.450, found `Sqtr`; did you mean `Sqrt`?
        1:59: expected an instruction's number, since this set has no known names, found `Name`
        1:19: `%s` is not an earlier OpExtInstImport
        1:26: OpSpecConstantOp names its operation without `Op`; did you mean `IAdd`?
        1:11: this string does not end with a quotation mark
        1:18: expected a number, a string or an id, found `GLSL450`; enumerants have no names after a `!` immediate or in OpUnknown
        1:18: expected word 3 of the 3 of OpUnknown, found the end of the text
        2:1: OpModuleProcessed needs SPIR-V 1.1, but the module is 1.0
        1:6: OpTypeStruct needs 65536 words, but SPIR-V allows at most 65535
    "#]].assert_eq(&errors.concat());
}

#[test]
fn binary_errors_give_the_offset_and_the_cause() {
    let texts = [
        "OpNop !0",
        "OpNop !0x00030000 1",
        "OpUnknown(9999, 1)",
        "OpCapability !9999",
        "OpUnknown(17, 3) 1 1",
        "OpUnknown(17, 1)",
        "OpUnknown(5, 3) 1 0x61616161",
        "OpBranch !0",
        "%a = OpUndef %t %a = OpUndef %t",
        "OpSelectionMerge %m !64",
        "%t = OpTypeInt 64 0 %c = OpConstant %t !1",
    ];
    let errors = texts.map(|text| disassemble(&peer::ours(text), &DisassemblyOptions::default()).unwrap_err());
    let empty = to_bytes(&peer::ours(";"));
    let files: [&[u8]; 6] = [
        b"",
        b"kernel void f() {}",
        &empty[..12],
        &[&empty[..], b"a"].concat(),
        b"0x07230203 0x10700 0x0 0x1 0x0",
        b"0x07230203 0xg",
    ];
    let errors = errors.into_iter().chain(files.map(|file| from_bytes(file).unwrap_err()));
    expect![[r#"
        at word 6 (byte 0x18): an instruction has a word count of 0
        at word 6 (byte 0x18): an instruction has 3 words, but the module ends after 2
        at word 5 (byte 0x14): opcode 9999 is unknown
        at word 5 (byte 0x14): in OpCapability, Capability 9999 is unknown
        at word 5 (byte 0x14): in OpCapability, the word count is 3, but the operands end after 2 words
        at word 5 (byte 0x14): in OpCapability, an operand is missing: Capability
        at word 5 (byte 0x14): in OpName, a string has no terminating zero
        at word 5 (byte 0x14): in OpBranch, an id is 0
        at word 8 (byte 0x20): in OpUndef, %2 is defined a second time
        at word 5 (byte 0x14): in OpSelectionMerge, SelectionControl bit 6 is unknown
        at word 9 (byte 0x24): in OpConstant, a literal does not have the width of its type, 64-bit unsigned integer
        at word 0 (byte 0x0): the module ends within its 5-word header
        at word 0 (byte 0x0): this is not SPIR-V: it starts with 0x6e72656b instead of 0x07230203
        at word 3 (byte 0xc): the module ends within its 5-word header
        at word 5 (byte 0x14): the last word has only 1 of its 4 bytes
        at word 1 (byte 0x4): the version word 0x00010700 is not one of 1.0 to 1.6
        at word 1 (byte 0x4): `0xg` is not a hexadecimal word like the first
    "#]]
    .assert_eq(&errors.map(|error| format!("{error}\n")).collect::<String>());
}
