//! A module as source code for its host: the words, the bindings, and each push-constant struct with its exact layout.
//!
//! Both languages are written from one description of the interface. Every name in it has been made an identifier,
//! and other text from the module is escaped, so no name can change the meaning of the code around it.

mod c;
mod push_constants;
mod rust;

use std::collections::{BTreeMap, BTreeSet};

pub use c::c_header;
use push_constants::Record;
pub use rust::rust_module;
use tephrite_ir::{HostMember, Module};
use tephrite_spirv::reflect::{ArgumentKind, DescriptorType, EntryPoint, Resource, Slot};
use tephrite_spirv::{BinaryError, Reflection};

use crate::Output;

impl Output<Vec<u32>> {
    /// As [`c_header`], with the members of the structs that kernels take by value, which the words alone do not tell.
    pub fn c_header(&self, name: &str) -> Result<String, BinaryError> {
        c::header(name, &self.code, &self.structs)
    }

    /// As [`rust_module`], with the members of the structs that kernels take by value.
    pub fn rust_module(&self) -> Result<String, BinaryError> {
        rust::items(&self.code, &self.structs)
    }
}

/// The members of the structs that are passed by value, by the kernel's name and the argument's ordinal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Structs(BTreeMap<(String, u32), Vec<HostMember>>);

impl Structs {
    pub(crate) fn take_from(module: &mut Module) -> Self {
        let mut structs = BTreeMap::new();
        for entry in &mut module.entry_points {
            for (ordinal, parameter) in (0..).zip(entry.kernel.iter_mut().flat_map(|kernel| &mut kernel.parameters)) {
                if !parameter.info.members.is_empty() {
                    structs.insert((entry.name.clone(), ordinal), std::mem::take(&mut parameter.info.members));
                }
            }
        }
        Self(structs)
    }
}

/// Words that C, C++ or Rust keep for themselves.
const RESERVED: &str = "_ Self abstract alignas alignof and as asm async auto await become bitand bitor bool box break \
    case catch char class compl concept const consteval constexpr constinit continue crate decltype default delete do \
    double dyn else enum errno explicit export extern false final float fn for friend gen goto if impl in inline int \
    let linux long loop macro match mod move mut mutable namespace new noexcept not nullptr operator or override priv \
    private protected pub public ref register requires restrict return self short signed sizeof static static_assert \
    struct super switch template this throw trait true try type typedef typeid typename typeof union unix unsafe \
    unsigned unsized use using virtual void volatile where while xor yield";

/// Gives out identifiers that differ in more than case.
#[derive(Default)]
struct Identifiers(BTreeSet<String>);

impl Identifiers {
    fn make(&mut self, name: &str) -> String {
        let mut base = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        if base.chars().next().is_none_or(|first| first.is_ascii_digit()) {
            base.insert(0, 'n');
        }
        if RESERVED.split(' ').any(|word| word == base) {
            base.push('_');
        }
        let candidates = std::iter::once(base.clone()).chain((self.0.len()..).map(|number| format!("{base}_{number}")));
        candidates.into_iter().find(|candidate| self.0.insert(candidate.to_ascii_uppercase())).unwrap_or_default()
    }
}

struct Descriptor {
    slot: Slot,
    descriptor_type: DescriptorType,
    /// 0 if the host chooses it.
    count: u64,
}

/// What a host needs for one entry point.
struct Interface {
    /// As in the module.
    name: String,
    identifier: String,
    descriptors: Vec<Descriptor>,
    /// Sets, bindings, specialization ids and sizes, with names in capitals.
    numbers: Vec<(String, u64)>,
    /// The push-constant struct, last, after those that it contains.
    records: Vec<Record>,
}

fn describe(words: &[u32], structs: &Structs) -> Result<Vec<Interface>, BinaryError> {
    let reflection = tephrite_spirv::reflect(words)?;
    let mut identifiers = Identifiers::default();
    Ok(reflection
        .entry_points
        .iter()
        .map(|entry| interface(&reflection, entry, structs, identifiers.make(&entry.name)))
        .collect())
}

fn interface(reflection: &Reflection, entry: &EntryPoint, structs: &Structs, identifier: String) -> Interface {
    let arguments = reflection.kernel(&entry.name).map_or(&[][..], |kernel| &kernel.arguments);
    let (mut numbers, mut names) = (Vec::new(), Identifiers::default());
    let mut add = |name: &str, value: u64| numbers.push((names.make(name).to_ascii_uppercase(), value));
    let mut descriptors = Vec::new();
    for binding in reflection.bindings(entry) {
        let is_argument = |kind| matches!(kind, ArgumentKind::Descriptor(_, slot) if slot == binding.slot);
        let name = match arguments.iter().find(|argument| is_argument(argument.kind)) {
            Some(argument) => argument.info.name.clone(),
            None if binding.variable.name.is_empty() => reflection.type_name(binding.element),
            None => binding.variable.name.rsplit(':').next().unwrap_or_default().into(),
        };
        add(&format!("{name}_SET"), binding.slot.set.into());
        add(&format!("{name}_BINDING"), binding.slot.binding.into());
        let count = binding.count.unwrap_or(0);
        descriptors.push(Descriptor { slot: binding.slot, descriptor_type: binding.descriptor_type, count });
    }
    let mut spec_ids = Vec::new();
    for (axis, size) in ["X", "Y", "Z"].into_iter().zip(entry.workgroup_size.into_iter().flatten()) {
        match (size.spec_id, size.default) {
            (Some(id), _) => spec_ids.push((format!("WORKGROUP_SIZE_{axis}"), id)),
            (None, Some(size)) => add(&format!("WORKGROUP_SIZE_{axis}"), size),
            (None, None) => {}
        }
    }
    for resource in &reflection.resources {
        if let Resource::GlobalOffset(ids) = *resource {
            spec_ids.extend(["X", "Y", "Z"].map(|axis| format!("GLOBAL_OFFSET_{axis}")).into_iter().zip(ids));
        }
    }
    for argument in arguments {
        if let ArgumentKind::Workgroup { spec_id, .. } = argument.kind {
            spec_ids.push((format!("{}_LENGTH", argument.info.name), spec_id));
        }
    }
    // A name such as `kernel::argument` belongs to one kernel, which has listed it above.
    let listed: BTreeSet<_> = spec_ids.iter().map(|named| named.1).collect();
    let others = reflection.spec_constants.iter().filter(|constant| !listed.contains(&constant.id));
    let others = others.filter(|constant| !constant.name.is_empty() && !constant.name.contains("::"));
    spec_ids.extend(others.map(|constant| (constant.name.clone(), constant.id)));
    spec_ids.iter().for_each(|(name, id)| add(&format!("{name}_SPEC_ID"), (*id).into()));
    let (records, size) = push_constants::records(reflection, entry, structs);
    add("PUSH_CONSTANT_SIZE", size);
    Interface { name: entry.name.clone(), identifier, descriptors, numbers, records }
}

/// The words as the lines of an array's initializer.
fn word_rows(words: &[u32]) -> String {
    let row = |row: &[u32]| format!("   {}\n", row.iter().map(|word| format!(" {word:#010x},")).collect::<String>());
    words.chunks(8).map(row).collect()
}

/// The words as a C initializer, as clspv's `-output-format=c` writes them.
pub fn decimal_list(words: &[u32]) -> String {
    format!("{{{}}}\n", words.iter().map(u32::to_string).collect::<Vec<_>>().join(",\n"))
}
