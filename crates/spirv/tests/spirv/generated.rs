//! Random instructions that cover every opcode, enumerant and extended instruction of the grammar.

use crate::peer::{self, PRESERVE_IDS};
use fastrand::Rng;
use tephrite_spirv::grammar::{Category, Entry, ExtendedSet, Kind, OPCODES, Operand, Quantity};
use tephrite_spirv::{AssemblyOptions, DisassemblyOptions, Id, Section, Version, Words, Writer, op};

/// Makes a module that follows the grammar, and no other rule.
struct Generator {
    random: Rng,
    module: Writer,
    /// The operands of the instruction being made.
    operands: Vec<u32>,
    /// An enumerant to use where its kind is next wanted.
    wanted: Option<(Kind, &'static Entry)>,
    /// Types with their literals' words, and a value of each.
    numbers: Vec<(Id, usize, Id)>,
    /// The one of `numbers` that the instruction being made has.
    number: (Id, usize, Id),
}

/// SPIRV-Tools cannot disassemble the decoration that takes this kind.
const BEYOND_THE_PEER: Kind = Kind::InitializationModeQualifier;

fn takes(entry: &Entry, kind: Kind) -> bool {
    let brings = |operand: &Operand| operand.kind.table().entries().iter().any(|entry| takes(entry, kind));
    entry.operands().iter().any(|operand| operand.kind == kind || brings(operand))
}

impl Generator {
    fn new(seed: u64) -> Self {
        let (mut module, mut numbers) = (Writer::new(), Vec::new());
        let types: [(u16, &[u32]); 6] = [
            (op::TypeInt, &[32, 0]),
            (op::TypeInt, &[32, 1]),
            (op::TypeInt, &[64, 0]),
            (op::TypeInt, &[64, 1]),
            (op::TypeFloat, &[32]),
            (op::TypeFloat, &[64]),
        ];
        for (opcode, operands) in types {
            let (ty, value) = (module.id(), module.id());
            module[Section::Globals].begin(opcode).word(ty).words(operands);
            module[Section::Globals].instruction(op::Undef, &[ty, value]);
            numbers.push((ty, operands[0] as usize / 32, value));
        }
        Self { random: Rng::with_seed(seed), module, operands: Vec::new(), wanted: None, number: numbers[0], numbers }
    }

    fn string(&mut self, text: &str) {
        let mut words = Words::default();
        words.begin(op::Nop).string(text);
        self.operands.extend(&words.as_slice()[1..]);
    }

    fn list(&mut self, operands: &[Operand]) {
        for operand in operands {
            let least = usize::from(operand.quantity == Quantity::One || self.wanted.is_some());
            let count = self.random.usize(least..=if operand.quantity == Quantity::Any { 3 } else { 1 });
            if count == 0 {
                break;
            }
            // spirv-as refuses `|` in a MemoryAccess that is not optional.
            let is_single_bit = *operand == Operand { kind: Kind::MemoryAccess, quantity: Quantity::One };
            (0..count).for_each(|_| if is_single_bit { self.single(operand.kind) } else { self.operand(operand.kind) });
        }
    }

    fn enumerant(&mut self, kind: Kind) -> &'static Entry {
        if let Some((_, entry)) = self.wanted.take_if(|wanted| wanted.0 == kind) {
            return entry;
        }
        let entries = kind.table().entries();
        let leading = self.wanted.and_then(|(wanted, _)| entries.iter().find(|entry| takes(entry, wanted)));
        let usable: Vec<_> = entries.iter().filter(|entry| !takes(entry, BEYOND_THE_PEER)).collect();
        leading.unwrap_or_else(|| usable[self.random.usize(..usable.len())])
    }

    fn single(&mut self, kind: Kind) {
        let enumerant = self.enumerant(kind);
        self.operands.push(enumerant.value());
        self.list(enumerant.operands());
    }

    fn operand(&mut self, kind: Kind) {
        match (kind, kind.category()) {
            (Kind::IdResult, _) => self.operands.push(self.module.id()),
            (Kind::IdResultType, _) => self.operands.push(self.number.0),
            (_, Category::Id) => self.operands.push(self.random.u32(1..self.module.bound())),
            (Kind::LiteralString, _) => {
                let pieces = ["a", "7", "_", " ", "\"", "\\", "\n", "\r\n", ";", "é", "%x = OpNop", "日本"];
                let text: String =
                    (0..self.random.usize(..6)).map(|_| pieces[self.random.usize(..pieces.len())]).collect();
                self.string(&text);
            }
            (Kind::LiteralContextDependentNumber, _) => {
                (0..self.number.1).for_each(|_| self.operands.push(self.random.u32(..)))
            }
            (_, Category::Literal) => self.operands.push(self.random.u32(..) >> self.random.u32(..32)),
            (Kind::PairLiteralIntegerIdRef, _) => {
                self.operand(Kind::LiteralContextDependentNumber);
                self.operand(Kind::IdRef);
            }
            (_, Category::Composite) => {
                self.operand(Kind::IdRef);
                self.operand(if kind == Kind::PairIdRefIdRef { Kind::IdRef } else { Kind::LiteralInteger });
            }
            (_, Category::ValueEnum) => self.single(kind),
            _ => {
                let mask = (0..self.random.u32(1..4)).fold(0, |mask, _| mask | self.enumerant(kind).value());
                self.operands.push(mask);
                for bit in (0..32).map(|bit| 1 << bit).filter(|bit| mask & bit != 0) {
                    self.list(kind.table().by_value(bit).unwrap().operands());
                }
            }
        }
    }

    fn emit(&mut self, opcode: u16) {
        self.module[Section::Functions].instruction(opcode, &self.operands);
        self.operands.clear();
    }

    fn instruction(&mut self, entry: &Entry) {
        let opcode = entry.value() as u16;
        self.number = self.numbers[self.random.usize(..if opcode == op::Switch { 4 } else { 6 })];
        match opcode {
            op::ExtInstImport | op::ExtInst | op::ExtInstWithForwardRefsKHR => return,
            op::Switch => {
                self.operands.push(self.number.2);
                self.list(&entry.operands()[1..]);
            }
            op::TypeFloat => {
                self.operand(Kind::IdResult);
                let encoding = self.enumerant(Kind::FPEncoding);
                let digits = encoding.name().trim_start_matches(char::is_alphabetic);
                self.operands
                    .extend([digits[..digits.find(char::is_alphabetic).unwrap()].parse().unwrap(), encoding.value()]);
            }
            op::SpecConstantOp => {
                let operations = [op::IAdd, op::VectorShuffle, op::CompositeExtract, op::Select, op::AccessChain];
                let operation = OPCODES.by_value(self.random.choice(operations).unwrap().into()).unwrap();
                self.list(&entry.operands()[..2]);
                self.operands.push(operation.value());
                self.list(&operation.operands()[2..]);
            }
            _ => self.list(entry.operands()),
        }
        self.emit(opcode);
    }

    /// Calls `make` for each instruction, then again for each enumerant that one of them is the first to take.
    fn cover(&mut self, instructions: &'static [Entry], make: &dyn Fn(&mut Self, &'static Entry)) {
        instructions.iter().for_each(|entry| make(self, entry));
        for kind in Kind::all().filter(|&kind| kind != BEYOND_THE_PEER) {
            let Some(taker) = instructions.iter().find(|entry| takes(entry, kind)) else { continue };
            for enumerant in kind.table().entries().iter().filter(|entry| !takes(entry, BEYOND_THE_PEER)) {
                self.wanted = Some((kind, enumerant));
                make(self, taker);
                assert!(self.wanted.is_none(), "{} was not used", enumerant.name());
            }
        }
    }
}

pub fn module(seed: u64) -> Vec<u32> {
    let mut generator = Generator::new(seed);
    generator.cover(OPCODES.entries(), &Generator::instruction);
    for set in ExtendedSet::all() {
        let import = generator.module.id();
        let version = if set.import_name().ends_with('.') { "100" } else { "" };
        generator.module[Section::Imports]
            .begin(op::ExtInstImport)
            .word(import)
            .string([set.import_name(), version].concat());
        generator.cover(set.table().entries(), &|generator, entry| {
            generator.operands.extend([generator.number.0, generator.module.id(), import, entry.value()]);
            generator.list(entry.operands());
            let opcode = generator.random.choice([op::ExtInst, op::ExtInstWithForwardRefsKHR]).unwrap();
            generator.emit(opcode);
        });
    }
    generator.module.finish(Version::LATEST).unwrap()
}

#[test]
fn the_whole_grammar_is_printed_and_read_as_by_the_peer() {
    for seed in peer::cases(4) {
        let module = module(seed);
        let options = DisassemblyOptions {
            nested_indent: false,
            reorder_blocks: false,
            unknown_opcodes: false,
            ..peer::disassembly_options(seed as u32 * 171)
        };
        peer::disassemble_alike(&module, &options).unwrap();
        let text = peer::disassemble_alike(&module, &DisassemblyOptions::default()).unwrap();
        peer::assemble_alike(&text, &AssemblyOptions::default()).unwrap();
        peer::assemble_alike(&text, &PRESERVE_IDS).unwrap();
    }
}

#[test]
fn the_whole_grammar_makes_a_round_trip() {
    peer::cases(10).for_each(|seed| peer::round_trip(&module(1000 + seed)));
    peer::round_trip(&peer::ours("OpDecorate %1 InitModeALTERA InitOnDeviceResetALTERA"));
}

#[test]
fn every_alias_assembles() {
    for (kind, opcode) in [(Kind::Capability, "OpCapability"), (Kind::BuiltIn, "OpDecorate %1 BuiltIn")] {
        let text: String = kind.table().spellings().map(|(name, _)| format!("{opcode} {name}\n")).collect();
        peer::assemble_alike(text, &AssemblyOptions::default()).unwrap();
    }
}

#[test]
fn the_same_operations_can_be_specialized() {
    let only_ids = |entry: &&Entry| entry.operands().iter().all(|operand| operand.kind.category() == Category::Id);
    let candidates = OPCODES.entries().iter().filter(only_ids).filter(|entry| entry.has_result_type());
    let allowed =
        candidates.filter(|entry| entry.value() < 210 || entry.name().contains("AccessChain")).filter(|entry| {
            let text =
                format!("%r = OpSpecConstantOp %t {}{}", &entry.name()[2..], " %a".repeat(entry.operands().len() - 2));
            peer::assemble_alike(text, &AssemblyOptions::default()).is_some()
        });
    assert_eq!(allowed.count(), 60);
}
