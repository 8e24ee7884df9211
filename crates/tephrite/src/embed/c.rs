//! A module as a header for C99 and C++.

use tephrite_source::literal::quote;
use tephrite_spirv::BinaryError;

use super::push_constants::Element;
use super::{Identifiers, Interface, Structs, describe, word_rows};

const BINDING_TYPE: &str = "\
#ifndef TEPHRITE_BINDING_DEFINED
#define TEPHRITE_BINDING_DEFINED
/* descriptor_type is a VkDescriptorType. A count of 0 is for the host to choose. */
struct tephrite_binding { uint32_t set, binding, descriptor_type, count; };
#endif
";

/// A C header that holds the module. All that it declares starts with `name`.
pub fn c_header(name: &str, words: &[u32]) -> Result<String, BinaryError> {
    header(name, words, &Structs::default())
}

pub(super) fn header(name: &str, words: &[u32], structs: &Structs) -> Result<String, BinaryError> {
    let prefix = Identifiers::default().make(name);
    let (guard, length, rows) = (prefix.to_ascii_uppercase(), words.len(), word_rows(words));
    // The argument `b_c` of a kernel `a` would otherwise share its macros with the argument `c` of `a_b`.
    let mut macros = Identifiers::default();
    let entry_points: String =
        describe(words, structs)?.iter().map(|interface| entry_point(&prefix, interface, &mut macros)).collect();
    Ok(format!(
        "/* Written by tephrite. */\n#ifndef {guard}_SPIRV_H\n#define {guard}_SPIRV_H\n\n#include <stdint.h>\n\n\
         {BINDING_TYPE}{entry_points}\nstatic const uint32_t {prefix}_words[{length}] = {{\n{rows}}};\n\n#endif\n"
    ))
}

fn entry_point(module: &str, interface: &Interface, macros: &mut Identifiers) -> String {
    let prefix = format!("{module}_{}", interface.identifier);
    let capitals = prefix.to_ascii_uppercase();
    let mut text = format!("\n#define {capitals}_NAME {}\n", quote(&interface.name));
    for (name, value) in &interface.numbers {
        text += &format!("#define {} {value}\n", macros.make(&format!("{capitals}_{name}")));
    }
    text += &format!("#define {capitals}_BINDING_COUNT {}\n", interface.descriptors.len());
    if !interface.descriptors.is_empty() {
        text += &format!("static const struct tephrite_binding {prefix}_bindings[] = {{\n");
        for descriptor in &interface.descriptors {
            let (slot, kind, count) = (descriptor.slot, descriptor.descriptor_type, descriptor.count);
            text +=
                &format!("    {{{}, {}, {} /* {} */, {count}}},\n", slot.set, slot.binding, kind as i32, kind.name());
        }
        text += "};\n";
    }
    let record_name = |index: usize| match &interface.records[index].argument {
        Some(argument) => format!("{prefix}_arg_{argument}"),
        None if index + 1 == interface.records.len() => format!("{prefix}_push_constants"),
        None => format!("{prefix}_part{index}"),
    };
    for (index, record) in interface.records.iter().enumerate() {
        text += &format!("struct {} {{\n", record_name(index));
        for field in &record.fields {
            let element = match field.element {
                Element::Signed(width) => format!("int{}_t", 8 * width),
                Element::Unsigned(width) => format!("uint{}_t", 8 * width),
                Element::Float(width) => if width == 8 { "double" } else { "float" }.into(),
                Element::Record(index) => format!("struct {}", record_name(index)),
            };
            let lengths: String = field.lengths.iter().map(|length| format!("[{length}]")).collect();
            text += &format!("    {element} {}{lengths}; /* at {} */\n", field.name, field.offset);
        }
        let (name, size) = (record_name(index), record.size);
        text += &format!("}};\ntypedef char {name}_size_check[sizeof(struct {name}) == {size} ? 1 : -1];\n");
    }
    text
}
