//! Reflection of shaders and of kernels.

use crate::peer;
use crate::syntax::lights;
use expect_test::{expect, expect_file};
use tephrite_spirv::grammar::ExtendedSet;
use tephrite_spirv::reflect::{DescriptorType, descriptor_map};
use tephrite_spirv::{reflect, storage_class};

pub const KERNELS: &str = include_str!("inputs/kernels.spvasm");

#[test]
fn a_shader_is_described() {
    let reflection = reflect(&lights(&[])).unwrap();
    expect_file!["expected/lights.txt"].assert_eq(&reflection.to_string());
    expect_file!["expected/lights.json"].assert_eq(&reflection.to_json());

    let main = reflection.entry_point("main").unwrap();
    let bindings =
        reflection.bindings(main).into_iter().map(|it| (it.slot.set, it.slot.binding, it.descriptor_type, it.count));
    assert!(bindings.eq([
        (0, 0, DescriptorType::CombinedImageSampler, Some(3)),
        (0, 1, DescriptorType::StorageImage, Some(1)),
        (0, 3, DescriptorType::StorageBuffer, Some(1)),
        (1, 2, DescriptorType::UniformBuffer, Some(1)),
    ]));
    assert_eq!(reflection.push_constant_size(main), 12);
    assert_eq!(reflection.variables_in(main, storage_class::Input).count(), 3);
}

#[test]
fn an_old_storage_buffer_and_a_specialized_size_are_recognized() {
    let source =
        "#version 450\nlayout(local_size_x = 8, local_size_y_id = 2) in; layout(binding = 1) buffer B { int x; };
        void main() { x = int(gl_WorkGroupSize.y); }";
    let reflection = reflect(&peer::glslc("comp", source, &[])).unwrap();
    let main = &reflection.entry_points[0];
    assert_eq!(reflection.bindings(main)[0].descriptor_type, DescriptorType::StorageBuffer);
    let size = main.workgroup_size.unwrap().map(|size| (size.default, size.spec_id));
    assert_eq!(size, [(Some(8), None), (Some(1), Some(2)), (Some(1), None)]);
}

#[test]
fn every_clspv_instruction_is_described() {
    for instruction in ExtendedSet::ClspvReflection.table().entries() {
        assert!(KERNELS.contains(&format!("%set {} ", instruction.name())), "{}", instruction.name());
    }
    let module = peer::ours(KERNELS);
    let reflection = reflect(&module).unwrap();
    expect_file!["expected/kernels.txt"].assert_eq(&reflection.to_string());
    expect_file!["expected/kernels.json"].assert_eq(&reflection.to_json());
    expect_file!["expected/kernels.csv"].assert_eq(&descriptor_map(&module).unwrap());
}

#[test]
fn a_damaged_clspv_instruction_is_an_error() {
    let error = reflect(&peer::ours(&KERNELS.replace("LiteralSampler %n0", "LiteralSampler %name"))).unwrap_err();
    expect!["in the reflection instruction LiteralSampler, %7 is not a 32-bit integer constant"]
        .assert_eq(&error.cause);
}

#[test]
fn deep_and_doubling_types_are_cheap() {
    let mut text = "%t0 = OpTypeInt 32 0\n".to_owned();
    text.extend((0..20_000).map(|depth| format!("%t{} = OpTypeStruct %t{depth} %t{depth}\n", depth + 1)));
    let reflection =
        reflect(&peer::ours(&(text + "%p = OpTypePointer Workgroup %t20000 %v = OpVariable %p Workgroup"))).unwrap();
    assert_eq!(reflection.size_of(reflection.variables[0].ty), u64::MAX);
    assert_eq!(reflection.to_json().matches("\"members\"").count(), 20_000);
}
