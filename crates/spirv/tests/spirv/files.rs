//! Text and binaries as other programs save them.

use crate::peer;
use crate::syntax::SYNTAX;
use tephrite_spirv::{AssemblyOptions, assemble, from_bytes, is_assembly, to_bytes};

#[test]
fn text_from_any_editor_gives_the_same_module() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{SYNTAX}").encode_utf16().flat_map(unit).collect();
    let files: [Vec<u8>; 8] = [
        format!("\u{feff}{SYNTAX}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        SYNTAX.replace('\n', "\r\n").into(),
        SYNTAX.replace('\n', "\r").into(),
        SYNTAX.trim_end().into(),
        [b"; caf\xe9\n", SYNTAX.as_bytes()].concat(),
        format!("{SYNTAX}\0").into(),
    ];
    for file in files {
        assert!(is_assembly(&file));
        assert_eq!(assemble(file, &AssemblyOptions::default()).unwrap(), peer::ours(SYNTAX));
    }
}

#[test]
fn binaries_in_either_order_or_as_hexadecimal_text_give_the_same_words() {
    let module = peer::ours(SYNTAX);
    let swapped: Vec<u32> = module.iter().map(|word| word.swap_bytes()).collect();
    let mut files = vec![module.iter().map(|word| format!("{word:#x},\n")).collect::<String>().into_bytes()];
    for bytes in [to_bytes(&module), to_bytes(&swapped)] {
        let formats: [fn(&u8) -> String; 3] =
            [|byte| format!("{byte:#04x}, "), |byte| format!("X{byte:X} "), |byte| format!("{byte:02x}")];
        files.extend(formats.map(|format| bytes.iter().map(format).collect::<String>().into_bytes()));
        files.push(bytes);
    }
    for file in files {
        assert!(!is_assembly(&file));
        assert_eq!(from_bytes(&file).unwrap(), module);
    }
}
