//! A module as Rust items.

use tephrite_spirv::BinaryError;

use super::push_constants::{Element, Field, Record};
use super::{Interface, Structs, describe, word_rows};

const BINDING_TYPE: &str = "\
/// A descriptor that an entry point uses.
#[allow(dead_code)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    /// A `VkDescriptorType`.
    pub descriptor_type: i32,
    /// 0 is for the host to choose.
    pub count: u32,
}
";

/// Rust items that hold the module, for `mod` or `include!`: `WORDS`, and a Rust module for each entry point.
pub fn rust_module(words: &[u32]) -> Result<String, BinaryError> {
    items(words, &Structs::default())
}

pub(super) fn items(words: &[u32], structs: &Structs) -> Result<String, BinaryError> {
    let entry_points: String = describe(words, structs)?.iter().map(entry_point).collect();
    let rows = word_rows(words);
    Ok(format!(
        "// Written by tephrite.\n\n{BINDING_TYPE}{entry_points}\n/// The SPIR-V module.\npub static WORDS: &[u32] = &[\n{rows}];\n"
    ))
}

fn entry_point(interface: &Interface) -> String {
    let mut items = format!("pub const NAME: &::core::ffi::CStr = c{:?};\n", interface.name);
    for (name, value) in &interface.numbers {
        items += &format!("pub const {name}: u32 = {value};\n");
    }
    items += "pub const BINDINGS: &[super::Binding] = &[\n";
    for descriptor in &interface.descriptors {
        let (set, binding, count) = (descriptor.slot.set, descriptor.slot.binding, descriptor.count);
        let kind = descriptor.descriptor_type as i32;
        items += &format!(
            "    super::Binding {{ set: {set}, binding: {binding}, descriptor_type: {kind}, count: {count} }},\n"
        );
    }
    items += "];\n";
    (0..interface.records.len()).for_each(|index| items += &record(&interface.records, index));
    let items: String = items.lines().map(|line| format!("{}\n", format!("    {line}").trim_end())).collect();
    let name = if interface.identifier == "Binding" { "Binding_" } else { &interface.identifier };
    format!(
        "\n#[allow(dead_code, missing_docs, non_camel_case_types, non_snake_case, clippy::all)]\npub mod {name} {{\n{items}}}\n"
    )
}

fn record(records: &[Record], index: usize) -> String {
    let record_name = |index: usize| match &records[index].argument {
        Some(argument) => format!("Arg{}{}", argument[..1].to_ascii_uppercase(), &argument[1..]),
        None if index + 1 == records.len() => "PushConstants".into(),
        None => format!("Part{index}"),
    };
    let element = |field: &Field| match field.element {
        Element::Signed(width) => format!("i{}", 8 * width),
        Element::Unsigned(width) => format!("u{}", 8 * width),
        Element::Float(width) => format!("f{}", 8 * width),
        Element::Record(index) => record_name(index),
    };
    let arrays = |field: &Field, inner: String| {
        field.lengths.iter().rfold(inner, |inner, length| format!("[{inner}; {length}]"))
    };
    let (mut declarations, mut zeros, mut stores) = (String::new(), String::new(), String::new());
    for field in &records[index].fields {
        let name = &field.name;
        declarations += &format!("    pub {name}: {},\n", arrays(field, element(field)));
        zeros += &format!("            {name}: {},\n", arrays(field, format!("{}::default()", element(field))));
        stores += &match field.lengths.len() {
            0 => format!("        bytes.extend(self.{name}.to_le_bytes());\n"),
            depth => {
                let items = format!("self.{name}.iter(){}", ".flatten()".repeat(depth - 1));
                format!("        bytes.extend({items}.flat_map(|item| item.to_le_bytes()));\n")
            }
        };
    }
    let (name, size) = (record_name(index), records[index].size);
    let cut = if index + 1 == records.len() { "        bytes.truncate(PUSH_CONSTANT_SIZE as usize);\n" } else { "" };
    format!(
        "
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct {name} {{
{declarations}}}

const _: () = assert!(::core::mem::size_of::<{name}>() == {size});

impl Default for {name} {{
    fn default() -> Self {{
        Self {{
{zeros}        }}
    }}
}}

impl {name} {{
    /// The bytes that the device reads.
    pub fn to_le_bytes(&self) -> Vec<u8> {{
        let mut bytes = Vec::with_capacity({size});
{stores}{cut}        bytes
    }}
}}
"
    )
}
