//! The comma-separated descriptor map that `clspv-reflection` prints.

use super::kernels::Record;
use super::{ArgumentKind, DescriptorType, Place, Resource, Slot, scan};
use crate::BinaryError;

/// One line for each kernel, argument, specialization constant, push constant, literal sampler and constant
/// buffer, in the module's order.
pub fn descriptor_map(module: &[u32]) -> Result<String, BinaryError> {
    let (mut lines, mut kernels) = (Vec::new(), Vec::new());
    for record in scan::scan(module)?.1 {
        match record {
            Record::Kernel(kernel) => {
                lines.push(format!("kernel_decl,{}", kernel.name));
                kernels.push(kernel.name);
            }
            Record::Argument(kernel, argument) => {
                let (kernel, name, ordinal) = (&kernels[kernel], argument.info.name, argument.ordinal);
                let fields = argument_fields(argument.kind);
                lines.extend(fields.map(|fields| format!("kernel,{kernel},arg,{name},argOrdinal,{ordinal},{fields}")));
            }
            Record::Resource(resource) => resource_lines(&resource, &mut lines),
            Record::Property(..) | Record::RequiredWorkgroupSize(..) => {}
        }
    }
    Ok(lines.into_iter().map(|line| line + "\n").collect())
}

fn slot_fields(slot: Slot) -> String {
    format!("descriptorSet,{},binding,{}", slot.set, slot.binding)
}

/// The map has no lines for the kinds that are newer than it, such as texel buffers and pointers.
fn descriptor_kind(descriptor_type: DescriptorType) -> Option<&'static str> {
    Some(match descriptor_type {
        DescriptorType::StorageBuffer => "buffer",
        DescriptorType::UniformBuffer => "buffer_ubo",
        DescriptorType::SampledImage => "ro_image",
        DescriptorType::StorageImage => "wo_image",
        DescriptorType::Sampler => "sampler",
        _ => return None,
    })
}

fn argument_fields(kind: ArgumentKind) -> Option<String> {
    Some(match kind {
        ArgumentKind::Descriptor(descriptor_type, slot) => {
            format!("{},offset,0,argKind,{}", slot_fields(slot), descriptor_kind(descriptor_type)?)
        }
        ArgumentKind::Value(Place { buffer: None, offset, size }) => {
            format!("offset,{offset},argKind,pod_pushconstant,argSize,{size}")
        }
        ArgumentKind::Value(Place { buffer: Some((descriptor_type, slot)), offset, size }) => {
            let kind = if descriptor_type == DescriptorType::UniformBuffer { "pod_ubo" } else { "pod" };
            format!("{},offset,{offset},argKind,{kind},argSize,{size}", slot_fields(slot))
        }
        ArgumentKind::Workgroup { spec_id, element_size } => {
            format!("argKind,local,arrayElemSize,{element_size},arrayNumElemSpecId,{spec_id}")
        }
        ArgumentKind::Pointer(_) => return None,
    })
}

fn resource_lines(resource: &Resource, lines: &mut Vec<String>) {
    let mut dimensions = |name: &str, ids: &[u32; 3]| {
        lines.extend("xyz".chars().zip(ids).map(|(axis, id)| format!("spec_constant,{name}_{axis},spec_id,{id}")));
    };
    match resource {
        Resource::WorkgroupSize(ids) => dimensions("workgroup_size", ids),
        Resource::GlobalOffset(ids) => dimensions("global_offset", ids),
        Resource::WorkDim(id) => lines.push(format!("spec_constant,work_dim,spec_id,{id}")),
        Resource::Range(value, Place { offset, size, .. }) => {
            lines.push(format!("pushconstant,name,{},offset,{offset},size,{size}", value.name()));
        }
        &Resource::LiteralSampler { slot, mask } => {
            lines.push(format!("sampler,{mask},samplerExpr,\"{}\",{}", sampler_expression(mask), slot_fields(slot)));
        }
        &Resource::ConstantData { kind: ArgumentKind::Descriptor(descriptor_type, slot), ref data } => {
            let line = |kind| format!("constant,{},kind,{kind},hexbytes,{}", slot_fields(slot), hexadecimal(data));
            lines.extend(descriptor_kind(descriptor_type).map(line));
        }
        _ => {}
    }
}

pub(super) fn hexadecimal(data: &[u8]) -> String {
    data.iter().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// A sampler's mask as OpenCL C would write it.
pub(super) fn sampler_expression(mask: u32) -> String {
    let normalized = if mask & 1 == 1 { "TRUE" } else { "FALSE" };
    let addressing = match mask & 0xe {
        2 => "CLAMP_TO_EDGE",
        4 => "CLAMP",
        6 => "REPEAT",
        8 => "MIRRORED_REPEAT",
        _ => "NONE",
    };
    let filter = match mask & 0x30 {
        0x10 => "CLK_FILTER_NEAREST",
        0x20 => "CLK_FILTER_LINEAR",
        _ => "",
    };
    format!("CLK_NORMALIZED_COORDS_{normalized}|CLK_ADDRESS_{addressing}|{filter}")
}
