//! Makes a module's divisions and square roots about as wrong as Vulkan allows.
//!
//! The drivers that run without a GPU round these correctly, so they cannot show that a bound holds on other devices.

use tephrite::spirv::{AssemblyOptions, DisassemblyOptions, assemble, disassemble};

use crate::Result;

/// Flips low bits of each scalar `float` result, which moves it up or down within its binade. lavapipe's inverse square
/// root is left with its own 1.5 ULP. Any other type is an error, as the library must start from `float` estimates.
pub fn loosen(module: &[u32]) -> Result<Vec<u32>> {
    let text = disassemble(module, &DisassemblyOptions { friendly_names: false, ..DisassemblyOptions::default() })?;
    let (globals, functions) = text.split_at(text.find(" = OpFunction ").ok_or("the module has no function")?);
    let (globals, first_function) = globals.rsplit_once('\n').ok_or("the module has no types")?;
    let mut output = format!("{globals}\n");

    let find = |ty: &str| globals.lines().find_map(|line| line.trim().strip_suffix(ty)?.strip_suffix(" = "));
    let mut declared = |name: &'static str, ty: &str| {
        find(ty).unwrap_or_else(|| {
            output += &format!("{name} = {ty}\n");
            name
        })
    };
    let (uint, float, bool) =
        (declared("%uint", "OpTypeInt 32 0"), declared("%float", "OpTypeFloat 32"), declared("%bool", "OpTypeBool"));
    for (operation, flipped) in [("OpFDiv", 2), ("Sqrt", 6)] {
        output += &format!("%flip_{operation} = OpConstant {uint} {flipped}\n");
    }

    for line in [first_function, functions].concat().lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        let ([id, _, operation @ "OpFDiv", ty, ..]
        | [id, _, "OpExtInst", ty, _, operation @ ("InverseSqrt" | "Sqrt"), _]) = words[..]
        else {
            output += &format!("{line}\n");
            continue;
        };
        output += &format!("{id}_right {}\n", words[1..].join(" "));
        output += &if ty != float {
            return Err(format!("cannot loosen `{line}`").into());
        } else if operation == "InverseSqrt" {
            format!("{id} = OpCopyObject {ty} {id}_right\n")
        } else {
            // Doubling changes every number but zero and infinity, which stay as they are.
            format!(
                "{id}_bits = OpBitcast {uint} {id}_right
                {id}_flipped = OpBitwiseXor {uint} {id}_bits %flip_{operation}
                {id}_wrong = OpBitcast {ty} {id}_flipped
                {id}_twice = OpFAdd {ty} {id}_right {id}_right
                {id}_is_ordinary = OpFOrdNotEqual {bool} {id}_twice {id}_right
                {id} = OpSelect {ty} {id}_is_ordinary {id}_wrong {id}_right\n"
            )
        };
    }
    Ok(assemble(&output, &AssemblyOptions::default())?)
}
