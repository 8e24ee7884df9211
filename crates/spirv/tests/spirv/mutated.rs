//! Damaged text and binaries: we accept what SPIRV-Tools accepts, with the same result, and never panic.

use crate::peer;
use crate::syntax::{SYNTAX, lights};
use fastrand::Rng;
use tephrite_spirv::{AssemblyOptions, Disassembly, assemble, instructions, op, reflect};

fn mutate_text(random: &mut Rng) -> String {
    let mut pieces: Vec<String> =
        SYNTAX.split_inclusive([' ', '\n']).filter(|&piece| piece != " ").map(String::from).collect();
    for _ in 0..random.u32(1..3) {
        let (here, there) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
        match random.u32(..6) {
            0 => drop(pieces.remove(here)),
            1 => pieces.swap(here, there),
            2 => pieces[here] = pieces[there].clone(),
            3 => pieces.insert(here, pieces[there].clone()),
            4 => pieces[here] = format!("!{} ", random.u32(..70)),
            _ => {
                let position = pieces[here].floor_char_boundary(random.usize(..pieces[here].len()));
                pieces[here]
                    .insert(position, random.choice("%!\"\\;=|(),-+.0x9e \n".chars().collect::<Vec<_>>()).unwrap());
            }
        }
    }
    pieces.concat()
}

fn mutate_words(module: &[u32], random: &mut Rng) -> Vec<u32> {
    let mut module = module.to_vec();
    let (here, there) = (random.usize(..module.len()), random.usize(..module.len()));
    match random.u32(..8) {
        0 => module.truncate(here),
        1 => drop(module.remove(here)),
        2 => module[here] = 0,
        3 | 4 => module[here] = module[there],
        5 => module[here] = module[here].wrapping_add(1),
        _ => module[here] ^= 1 << random.u32(..32),
    }
    module
}

/// spirv-dis leaves out the literals of other types, where we print immediates.
fn has_only_printable_types(module: &[u32]) -> bool {
    instructions(module).into_iter().flatten().flatten().all(|found| match (found.opcode, found.operands) {
        (op::TypeInt, &[_, bits, _]) => bits <= 64,
        (op::TypeFloat, &[_, bits, ref encoding @ ..]) => matches!(bits, 16 | 32 | 64) && encoding.is_empty(),
        _ => true,
    })
}

#[test]
fn mutated_text_is_read_or_refused_as_by_the_peer() {
    let accepted = peer::cases(500).filter(|&seed| {
        let options = AssemblyOptions { preserve_numeric_ids: seed % 2 == 0, ..Default::default() };
        peer::assemble_alike(mutate_text(&mut Rng::with_seed(seed)), &options).is_some()
    });
    assert!(accepted.count() > 50);
}

#[test]
fn mutated_binaries_are_read_or_refused_as_by_the_peer() {
    let modules = [peer::ours(SYNTAX), lights(&["-O"])];
    let accepted = peer::cases(500).filter(|&seed| {
        let module = mutate_words(&modules[seed as usize % 2], &mut Rng::with_seed(seed));
        has_only_printable_types(&module) && peer::disassemble_alike(&module, &Default::default()).is_some()
    });
    assert!(accepted.count() > 50);
}

#[test]
fn no_damage_causes_a_panic() {
    let modules = [peer::ours(SYNTAX), lights(&[]), peer::ours(crate::reflection::KERNELS)];
    for seed in peer::cases(1000) {
        let mut random = Rng::with_seed(seed);
        if let Err(error) = assemble(mutate_text(&mut random), &AssemblyOptions::default()) {
            assert!(!error.message.is_empty());
        }
        let module = mutate_words(&modules[seed as usize % 3], &mut random);
        match Disassembly::new(&module, &peer::disassembly_options(random.u32(..))) {
            Ok(disassembly) => drop(disassembly.into_bytes()),
            Err(error) => assert!(error.offset <= module.len()),
        }
        if let Ok(reflection) = reflect(&module) {
            assert!(reflection.to_string().starts_with("SPIR-V") && reflection.to_json().ends_with("}\n"));
        }
    }
}
