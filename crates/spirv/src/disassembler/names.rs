//! The friendly names of ids, as SPIRV-Tools chooses them: from `OpName`, from a built-in, or spelled out from a
//! type or constant. The first claim on an id wins, and a name that is taken gets a suffix.

use crate::assembler::ids::{hash_name, is_name_byte, plain_number};
use crate::decoder::Value;
use crate::grammar::Kind;
use crate::id_map::IdMap;
use crate::number::{NumberType, push_decimal};
use crate::reader::{Instruction, string_bytes};
use crate::{Id, built_in, decoration, op};
use hashbrown::HashTable;

/// A longer suggestion gives way to the id's number, so that the names of nested types stay bounded.
const LONGEST_NAME: usize = 256;

const UNNAMED: u32 = 0;
/// The id has taken its own number as its name.
const NUMBERED: u32 = u32::MAX;

struct Name {
    start: usize,
    length: u32,
    /// The smallest suffix that may still be free for this name.
    next_suffix: u32,
}

pub(super) struct Names {
    /// `UNNAMED`, `NUMBERED`, or one more than an index into `names`.
    of_id: IdMap<u32>,
    names: Vec<Name>,
    letters: Vec<u8>,
    /// Indexes into `names`.
    taken: HashTable<u32>,
    /// Whether a name is all digits, so that an id's own number might be taken.
    has_numeric_name: bool,
    suggestion: Vec<u8>,
}

impl Names {
    pub fn new(module: &[u32]) -> Self {
        Self {
            of_id: IdMap::new(module.len()),
            names: Vec::new(),
            letters: Vec::new(),
            taken: HashTable::new(),
            has_numeric_name: false,
            suggestion: Vec::new(),
        }
    }

    /// Appends an id's name, without the `%`.
    #[inline]
    pub fn push(&self, id: Id, text: &mut Vec<u8>) {
        match self.of_id.get(id) {
            UNNAMED | NUMBERED => push_decimal(text, id.into()),
            index => text.extend_from_slice(spelling(&self.names, &self.letters, index - 1)),
        }
    }

    /// Takes note of the next instruction of the module.
    #[inline]
    pub fn observe(&mut self, instruction: Instruction, result: Id, values: &[Value]) {
        let id = match instruction.opcode {
            op::Name | op::Decorate => instruction.operands[0],
            _ => result,
        };
        if id == 0 || self.of_id.get(id) != UNNAMED {
            return;
        }
        let mut name = std::mem::take(&mut self.suggestion);
        name.clear();
        let is_suggested = self.suggest(instruction, values, &mut name).is_some();
        if is_suggested && name.len() <= LONGEST_NAME {
            name.iter_mut().filter(|byte| !is_name_byte(**byte)).for_each(|byte| *byte = b'_');
            name.extend(name.is_empty().then_some(b'_'));
            self.claim(id, &mut name);
        } else if is_suggested || result != 0 {
            self.claim_number(id, &mut name);
        }
        self.suggestion = name;
    }

    #[inline]
    fn suggest(&self, instruction: Instruction, values: &[Value], name: &mut Vec<u8>) -> Option<()> {
        enum Part<'a> {
            Text(&'a str),
            NameOf(Id),
            Number(u32),
        }
        use Part::{NameOf, Number, Text};
        let mut spell = |parts: &[Part]| {
            for part in parts {
                match *part {
                    Text(text) => name.extend_from_slice(text.as_bytes()),
                    NameOf(id) => self.push(id, name),
                    Number(number) => push_decimal(name, number.into()),
                }
            }
        };
        let class = |value: u32| Kind::StorageClass.table().name_of(value).map(Text);
        match (instruction.opcode, instruction.operands) {
            (op::Name, [_, text @ ..]) => name.extend(string_bytes(text)),
            (op::Decorate, &[_, decoration::BuiltIn, built_in]) => spell(&[Text(&built_in_name(built_in)?)]),
            (op::TypeVoid, _) => spell(&[Text("void")]),
            (op::TypeBool, _) => spell(&[Text("bool")]),
            (opcode @ (op::TypeInt | op::TypeFloat), operands) => {
                spell(&[Text(&NumberType::declared_by(opcode, operands)?.friendly_name())]);
            }
            (op::TypeVector, &[_, component, count]) => spell(&[Text("v"), Number(count), NameOf(component)]),
            (op::TypeMatrix, &[_, column, count]) => spell(&[Text("mat"), Number(count), NameOf(column)]),
            (op::TypeArray, &[_, element, length]) => {
                spell(&[Text("_arr_"), NameOf(element), Text("_"), NameOf(length)])
            }
            (op::TypeRuntimeArray, &[_, element]) => spell(&[Text("_runtimearr_"), NameOf(element)]),
            (op::TypeNodePayloadArrayAMDX, &[_, element]) => spell(&[Text("_payloadarr_"), NameOf(element)]),
            (op::TypePointer, &[_, storage, pointee]) => {
                spell(&[Text("_ptr_"), class(storage)?, Text("_"), NameOf(pointee)])
            }
            (op::TypeUntypedPointerKHR, &[_, storage]) => spell(&[Text("_ptr_"), class(storage)?]),
            (op::TypePipe, &[_, access]) => spell(&[Text("Pipe"), Text(&Kind::AccessQualifier.name_of(access))]),
            (op::TypeEvent..=op::TypeQueue | op::TypePipeStorage | op::TypeNamedBarrier, _) => {
                spell(&[Text(crate::grammar::instruction(instruction.opcode)?.name().strip_prefix("OpType")?)]);
            }
            (op::TypeOpaque, [_, text @ ..]) => {
                spell(&[Text(if text[0] as u8 == 0 { "Opaque__" } else { "Opaque_" })]);
                name.extend(string_bytes(text));
            }
            (op::TypeStruct, &[id, ..]) => spell(&[Text("_struct_"), Number(id)]),
            (op::ConstantTrue, _) => spell(&[Text("true")]),
            (op::ConstantFalse, _) => spell(&[Text("false")]),
            (op::Constant, &[ty, ..]) if let Some(&Value::Number(number_type, words)) = values.last() => {
                spell(&[NameOf(ty), Text("_")]);
                number_type.print(words, name);
                name.iter_mut().filter(|byte| **byte == b'-').for_each(|byte| *byte = b'n');
            }
            _ => return None,
        }
        Some(())
    }

    #[inline]
    fn claim_number(&mut self, id: Id, name: &mut Vec<u8>) {
        if self.has_numeric_name {
            name.clear();
            push_decimal(name, id.into());
            if self.find(name).is_some() {
                return self.claim(id, name);
            }
        }
        *self.of_id.slot(id) = NUMBERED;
    }

    fn find(&self, name: &[u8]) -> Option<u32> {
        self.taken.find(hash_name(name), |&index| spelling(&self.names, &self.letters, index) == name).copied()
    }

    fn claim(&mut self, id: Id, name: &mut Vec<u8>) {
        let holder = self.find(name);
        if holder.is_some() || plain_number(name).is_some_and(|number| self.of_id.get(number) == NUMBERED) {
            let (length, mut suffix) = (name.len(), holder.map_or(0, |index| self.names[index as usize].next_suffix));
            while name.len() == length || self.find(name).is_some() {
                name.truncate(length);
                name.push(b'_');
                push_decimal(name, suffix.into());
                suffix += 1;
            }
            if let Some(index) = holder {
                self.names[index as usize].next_suffix = suffix;
            }
        }
        self.has_numeric_name |= name.iter().all(u8::is_ascii_digit);
        let index = self.names.len() as u32;
        self.names.push(Name { start: self.letters.len(), length: name.len() as u32, next_suffix: 0 });
        self.letters.extend_from_slice(name);
        self.taken
            .insert_unique(hash_name(name), index, |&index| hash_name(spelling(&self.names, &self.letters, index)));
        *self.of_id.slot(id) = index + 1;
    }
}

#[inline]
fn spelling<'a>(names: &[Name], letters: &'a [u8], index: u32) -> &'a [u8] {
    let name = &names[index as usize];
    &letters[name.start..][..name.length as usize]
}

/// The built-ins of GLSL 4.5 go by their GLSL names, and those of OpenCL and subgroups by SPIR-V's.
fn built_in_name(value: u32) -> Option<String> {
    let name = Kind::BuiltIn.table().name_of(value)?;
    Some(match value {
        ..=built_in::LocalInvocationIndex
        | built_in::VertexIndex
        | built_in::InstanceIndex
        | built_in::BaseInstance => {
            format!("gl_{}", name.replace("Id", "ID").replace("group", "Group"))
        }
        built_in::WorkDim..=built_in::SubgroupLocalInvocationId => name.into(),
        built_in::SubgroupEqMask..=built_in::SubgroupLtMask => format!("{name}KHR"),
        _ => return None,
    })
}
