//! Checks each instruction of a binary against the grammar, and says what each of its words is.

use crate::grammar::{self, Category, Entry, ExtendedSet, Kind, OPCODES, Quantity};
use crate::id_map::IdMap;
use crate::number::NumberType;
use crate::pattern::{Import, Pattern, is_specializable};
use crate::reader::{BinaryError, Instruction, string_bytes};
use crate::{Id, op};
use rustc_hash::FxHashMap;

/// An operand other than the result.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'a> {
    Id(Id),
    Number(NumberType, &'a [u32]),
    String(&'a [u32]),
    Enumerant(&'static Entry),
    Mask(Kind, u32),
    /// The operation of `OpExtInst` or `OpSpecConstantOp`.
    Operation(&'static str),
    /// An instruction of a non-semantic set, known only by its number.
    UnknownOperation(u32),
}

impl Value<'_> {
    #[inline]
    fn words(self) -> usize {
        if let Self::Number(_, words) | Self::String(words) = self { words.len() } else { 1 }
    }
}

/// What to do with an opcode, enumerant or extended instruction that the grammar does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unknown {
    Refuse,
    Skip,
}

enum Fault {
    Unknown(String),
    Invalid(String),
}

#[cold]
fn invalid<T>(cause: std::fmt::Arguments) -> Result<T, Fault> {
    Err(Fault::Invalid(cause.to_string()))
}

#[cold]
fn unknown(what: &str, value: u32) -> Fault {
    Fault::Unknown(format!("{what} {value} is unknown"))
}

/// Checks a module against the grammar, and shows each instruction with the indexes of those of its operand words
/// that use an id. That includes the result type, but not the result.
pub fn walk<'a>(module: &'a [u32], mut visit: impl FnMut(Instruction<'a>, &[usize])) -> Result<(), BinaryError> {
    let (mut decoder, mut indexes) = (Decoder::new(module, Unknown::Refuse), Vec::new());
    for instruction in crate::instructions(module)? {
        let instruction = instruction?;
        let entry = decoder.decode(instruction)?.expect("nothing is skipped");
        let result_index = entry.has_result().then_some(usize::from(entry.has_result_type()));
        indexes.clear();
        let mut index = 0;
        for value in &decoder.values {
            index += usize::from(result_index == Some(index));
            indexes.extend(matches!(value, Value::Id(_)).then_some(index));
            index += value.words();
        }
        visit(instruction, &indexes);
    }
    Ok(())
}

/// In `Decoder::types`, marks an id that is defined but has no type.
const UNTYPED: Id = Id::MAX;

pub(crate) struct Decoder<'a> {
    unknown: Unknown,
    /// The type of each id defined so far.
    types: IdMap<Id>,
    number_types: FxHashMap<Id, NumberType>,
    imports: FxHashMap<Id, Import>,
    pattern: Pattern,
    /// The operands of the last instruction decoded.
    pub values: Vec<Value<'a>>,
    /// Its result, or 0.
    pub result: Id,
}

impl<'a> Decoder<'a> {
    pub fn new(module: &[u32], unknown: Unknown) -> Self {
        Self {
            unknown,
            types: IdMap::new(module.len()),
            number_types: FxHashMap::default(),
            imports: FxHashMap::default(),
            pattern: Pattern::default(),
            values: Vec::new(),
            result: 0,
        }
    }

    /// Decodes the next instruction of the module and notes what it defines. Gives `None` for one that is skipped.
    #[inline]
    pub fn decode(&mut self, instruction: Instruction<'a>) -> Result<Option<&'static Entry>, BinaryError> {
        let decoded = self.operands(instruction).and_then(|entry| self.define(instruction, entry).map(|()| entry));
        decoded.map(Some).or_else(|fault| self.report(instruction, fault).map(|()| None))
    }

    /// Decodes an instruction that [`Self::decode`] has seen, in any order.
    #[inline]
    pub fn revisit(&mut self, instruction: Instruction<'a>) -> Option<&'static Entry> {
        self.operands(instruction).ok()
    }

    /// The ids among the operands of the last instruction decoded.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.values.iter().filter_map(|value| if let Value::Id(id) = value { Some(*id) } else { None })
    }

    pub fn import(&self, id: Id) -> Option<Import> {
        self.imports.get(&id).copied()
    }

    #[cold]
    fn report(&self, instruction: Instruction, fault: Fault) -> Result<(), BinaryError> {
        let cause = match fault {
            Fault::Unknown(_) if self.unknown == Unknown::Skip => return Ok(()),
            Fault::Unknown(cause) | Fault::Invalid(cause) => cause,
        };
        let context = OPCODES.name_of(instruction.opcode.into()).map_or(String::new(), |name| format!("in {name}, "));
        Err(BinaryError::new(instruction.offset, context + &cause))
    }

    #[inline]
    fn define(&mut self, instruction: Instruction, entry: &Entry) -> Result<(), Fault> {
        if self.result == 0 {
            return Ok(());
        }
        let slot = self.types.slot(self.result);
        if *slot != 0 {
            return invalid(format_args!("%{} is defined a second time", self.result));
        }
        *slot = if entry.has_result_type() { instruction.operands[0] } else { UNTYPED };
        if instruction.opcode == op::ExtInstImport {
            let Some(import) = Import::named(&string_bytes(&instruction.operands[1..]).collect::<Vec<_>>()) else {
                return invalid(format_args!("the extended instruction set {:?} is unknown", instruction.string(1)));
            };
            self.imports.insert(self.result, import);
        } else if let Some(number_type) = NumberType::declared_by(instruction.opcode, instruction.operands) {
            self.number_types.insert(self.result, number_type);
        }
        Ok(())
    }

    fn operands(&mut self, instruction: Instruction<'a>) -> Result<&'static Entry, Fault> {
        let Instruction { opcode, operands, .. } = instruction;
        let entry = grammar::instruction(opcode).ok_or_else(|| unknown("opcode", opcode.into()))?;
        self.pattern.start(entry.operands());
        self.values.clear();
        self.result = 0;
        let mut rest = operands;
        while let Some(&word) = rest.first() {
            let Some(expected) = self.pattern.next() else {
                let (count, used) = (operands.len() + 1, operands.len() + 1 - rest.len());
                return invalid(format_args!("the word count is {count}, but the operands end after {used} words"));
            };
            let length = if expected.kind.category() == Category::Id {
                match expected.kind {
                    _ if word == 0 => return invalid(format_args!("an id is 0")),
                    Kind::IdResult => self.result = word,
                    _ => self.values.push(Value::Id(word)),
                }
                1
            } else {
                let value = self.value(expected.kind, instruction, rest)?;
                self.values.push(value);
                value.words()
            };
            rest = &rest[length..];
        }
        match self.pattern.next() {
            Some(expected) if expected.quantity == Quantity::One => {
                invalid(format_args!("an operand is missing: {}", expected.kind.name()))
            }
            _ => Ok(entry),
        }
    }

    /// Decodes the operand that `rest` starts with, which is not an id.
    fn value(&mut self, kind: Kind, instruction: Instruction, rest: &'a [u32]) -> Result<Value<'a>, Fault> {
        let word = rest[0];
        Ok(match kind {
            Kind::LiteralInteger => Value::Number(NumberType::U32, &rest[..1]),
            Kind::LiteralFloat => Value::Number(NumberType::F32, &rest[..1]),
            Kind::LiteralString => match rest.iter().position(|word| word.to_le_bytes().contains(&0)) {
                Some(last) => Value::String(&rest[..=last]),
                None => return invalid(format_args!("a string has no terminating zero")),
            },
            Kind::LiteralContextDependentNumber => {
                let number_type = self.literal_type(instruction)?;
                match rest.get(..number_type.words()) {
                    Some(words) if !words.is_empty() => Value::Number(number_type, words),
                    _ => return invalid(format_args!("a literal does not have the width of its type, {number_type}")),
                }
            }
            Kind::LiteralExtInstInteger => {
                let Some(import) = self.import(instruction.operands[2]) else {
                    return invalid(format_args!("%{} is not an OpExtInstImport", instruction.operands[2]));
                };
                // SPIRV-Tools could not read back the one name of DebugBreak.
                let operation = import.instruction(word).filter(|_| import.set != Some(ExtendedSet::DebugBreak));
                self.pattern.insert_extended(import, operation);
                match operation {
                    Some(operation) => Value::Operation(operation.name()),
                    None if import.non_semantic => Value::UnknownOperation(word),
                    None => return Err(unknown("extended instruction", word)),
                }
            }
            Kind::LiteralSpecConstantOpInteger => {
                let Some(operation) = OPCODES.by_value(word).filter(|_| is_specializable(word)) else {
                    return invalid(format_args!("opcode {word} cannot be specialized"));
                };
                self.pattern.insert(&operation.operands()[2..]);
                Value::Operation(&operation.name()[2..])
            }
            _ if kind.category() == Category::BitEnum => {
                let bad_bit = |bit: u32| unknown(&format!("{} bit", kind.name()), bit.ilog2());
                self.pattern.insert_mask(kind, word).map_err(bad_bit)?;
                Value::Mask(kind, word)
            }
            _ => {
                let enumerant = kind.table().by_value(word).ok_or_else(|| unknown(kind.name(), word))?;
                self.pattern.insert(enumerant.operands());
                Value::Enumerant(enumerant)
            }
        })
    }

    /// The type of a constant's value, or of the cases of a switch.
    fn literal_type(&self, instruction: Instruction) -> Result<NumberType, Fault> {
        let first = instruction.operands[0];
        match instruction.opcode {
            op::Switch => match self.number_types.get(&self.types.get(first)) {
                Some(&integer @ NumberType::Integer { .. }) => Ok(integer),
                _ => invalid(format_args!("the selector %{first} is not an integer that was defined earlier")),
            },
            _ => match self.number_types.get(&first) {
                Some(&number_type) => Ok(number_type),
                None => invalid(format_args!("%{first} is not an integer or floating-point type")),
            },
        }
    }
}
