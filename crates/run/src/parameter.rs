//! What a kernel's reflection says of its parameters, for checking and converting arguments.

use tephrite_spirv::reflect::{self, ArgumentKind, DescriptorType, Kernel};

use crate::data::Element;

// The values of `CL_KERNEL_ARG_*`.
const ADDRESS_CONSTANT: u32 = 0x119D;
const ACCESS_READ_WRITE: u32 = 0x11A2;
const TYPE_CONST: u32 = 1;

/// Its name, or `arg2` and so on if the reflection has none.
pub fn name_of(parameter: &reflect::Argument) -> String {
    match parameter.info.name.as_str() {
        "" => format!("arg{}", parameter.ordinal),
        name => name.to_owned(),
    }
}

/// Whether it is a `global` or `constant` pointer.
pub fn is_buffer(parameter: &reflect::Argument) -> bool {
    use DescriptorType::{StorageBuffer, UniformBuffer};
    matches!(parameter.kind, ArgumentKind::Pointer(_) | ArgumentKind::Descriptor(StorageBuffer | UniformBuffer, _))
}

/// Whether the kernel may write to the buffer or image.
pub fn is_writable(parameter: &reflect::Argument) -> bool {
    use DescriptorType::{StorageBuffer, StorageImage, StorageTexelBuffer};
    let info = &parameter.info;
    match parameter.kind {
        ArgumentKind::Descriptor(StorageImage | StorageTexelBuffer, _) => true,
        ArgumentKind::Descriptor(StorageBuffer, _) | ArgumentKind::Pointer(_) => {
            info.address_qualifier != Some(ADDRESS_CONSTANT) && info.type_qualifier.unwrap_or(0) & TYPE_CONST == 0
        }
        _ => false,
    }
}

/// The type of a by-value parameter, or what a pointer points to, if the reflection says.
pub fn declared_element(parameter: &reflect::Argument) -> Option<Element> {
    let (name, layout) = type_of(parameter)?;
    let name = name.strip_suffix('*').unwrap_or(name).trim_end();
    Element::from_layout(layout).or_else(|| Element::from_name(name.strip_prefix("atomic_").unwrap_or(name)))
}

/// The name of a parameter's type, and any layout after it.
fn type_of(parameter: &reflect::Argument) -> Option<(&str, &str)> {
    let text = parameter.info.type_name.as_deref()?;
    Some(text.find(" {").map_or((text, ""), |space| (&text[..space], &text[space + 1..])))
}

/// The kernel's declaration, as far as the reflection has it.
pub fn signature(kernel: &Kernel) -> String {
    let declare = |parameter: &reflect::Argument| {
        let (info, writable) = (&parameter.info, is_writable(parameter));
        let (qualifiers, unnamed) = match parameter.kind {
            ArgumentKind::Value(place) => ("", format!("({} bytes)", place.size)),
            ArgumentKind::Workgroup { .. } => ("local ", "void*".into()),
            ArgumentKind::Descriptor(DescriptorType::Sampler, _) => ("", "sampler_t".into()),
            _ if info.address_qualifier == Some(ADDRESS_CONSTANT) => ("constant ", "void*".into()),
            _ if is_buffer(parameter) => (if writable { "global " } else { "global const " }, "void*".into()),
            _ if info.access_qualifier == Some(ACCESS_READ_WRITE) => ("read_write ", "image".into()),
            _ => (if writable { "write_only " } else { "read_only " }, "image".into()),
        };
        match type_of(parameter).map_or(unnamed.as_str(), |(name, _)| name) {
            pointer if let Some(pointee) = pointer.strip_suffix('*') => {
                format!("{qualifiers}{} *{}", pointee.trim_end(), name_of(parameter))
            }
            ty => format!("{qualifiers}{ty} {}", name_of(parameter)),
        }
    };
    format!("kernel void {}({})", kernel.name, kernel.arguments.iter().map(declare).collect::<Vec<_>>().join(", "))
}
