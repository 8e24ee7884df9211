//! The tables' look-ups, and the module writer.

use tephrite_spirv::grammar::{self, ExtendedSet, Kind, OPCODES};
use tephrite_spirv::{InstructionTooLong, Section, Version, Words, Writer, built_in, capability, op};

#[test]
fn every_entry_is_found_by_value_and_by_each_name() {
    for table in Kind::all().map(Kind::table).chain(ExtendedSet::all().map(ExtendedSet::table)).chain([OPCODES]) {
        for entry in table.entries() {
            assert_eq!(table.by_value(entry.value()).unwrap().name(), entry.name());
        }
        for (name, entry) in table.spellings() {
            assert_eq!(table.by_name(name).unwrap().value(), entry.value());
            assert!(table.by_name(&format!("{name}?")).is_none());
        }
        assert!(table.by_name("").is_none() && table.by_value(u32::MAX - 1).is_none());
    }
}

#[test]
fn entries_say_what_enables_them() {
    let draw_index = Kind::BuiltIn.table().by_value(built_in::DrawIndex).unwrap();
    assert!(draw_index.capabilities().contains(&capability::DrawParameters));
    assert!(draw_index.extensions().any(|name| name == "SPV_KHR_shader_draw_parameters"));
    assert_eq!(draw_index.core_since(), Some(Version::V1_3));
    assert_eq!(grammar::instruction(op::TraceRayKHR).unwrap().core_since(), None);
    assert_eq!(Kind::Decoration.table().by_name("BufferBlock").unwrap().last_version(), Some(Version::V1_3));
}

#[test]
fn the_writer_orders_sections_and_pads_strings() {
    let mut module = Writer::new();
    let id = module.id();
    module[Section::Names].begin(op::Name).word(id).string("abcd");
    module[Section::Capabilities].instruction(op::Capability, &[capability::Shader]);
    let expected = [0x0723_0203, 0x0001_0300, 0, 2, 0, 0x0002_0011, 1, 0x0004_0005, 1, 0x6463_6261, 0];
    assert_eq!(module.finish(Version::V1_3).unwrap(), expected);
}

#[test]
fn the_writer_refuses_an_instruction_that_is_too_long() {
    let finish = |operands: usize| {
        let (mut module, mut piece) = (Writer::new(), Words::default());
        piece.instruction(op::TypeStruct, &vec![1; operands]);
        module[Section::Globals].append(&mut piece);
        module.finish(Version::V1_0)
    };
    assert!(finish(65_534).is_ok());
    assert_eq!(finish(65_535), Err(InstructionTooLong { opcode: op::TypeStruct, words: 65_536 }));
}
