//! A module as lists of instructions that can be edited.

use crate::{Error, Result};
use std::collections::{BTreeMap, BTreeSet};
use tephrite_spirv::grammar::{self, Class};
use tephrite_spirv::{Header, Id, Instruction, Section, Version, Words, Writer, op};

#[derive(Clone, Debug)]
pub struct Item {
    pub opcode: u16,
    pub operands: Vec<u32>,
    /// Which operands use an id. Instructions that are added later have none listed.
    pub uses: Vec<usize>,
}

impl Item {
    pub fn new(opcode: u16, operands: &[u32]) -> Self {
        Self { opcode, operands: operands.to_vec(), uses: Vec::new() }
    }

    /// An instruction that ends in a string.
    pub fn with_string(opcode: u16, operands: &[u32], text: &str) -> Self {
        let mut words = Words::default();
        words.begin(opcode).words(operands).string(text);
        Self::new(opcode, &words.as_slice()[1..])
    }

    pub fn result(&self) -> Option<Id> {
        let entry = grammar::instruction(self.opcode).filter(|entry| entry.has_result())?;
        Some(self.operands[usize::from(entry.has_result_type())])
    }

    pub fn result_type(&self) -> Option<Id> {
        grammar::instruction(self.opcode).filter(|entry| entry.has_result_type()).map(|_| self.operands[0])
    }

    pub fn used_ids(&self) -> impl Iterator<Item = Id> {
        self.uses.iter().filter_map(|&index| self.operands.get(index).copied())
    }

    /// Whether it can stand before the first instruction that a function executes.
    pub fn is_prologue(&self) -> bool {
        matches!(self.opcode, op::Function | op::FunctionParameter | op::Label | op::Variable)
    }

    pub fn string(&self, start: usize) -> String {
        Instruction { opcode: self.opcode, operands: &self.operands, offset: 0 }.string(start)
    }
}

pub struct Module {
    pub version: Version,
    bound: Id,
    /// From the capabilities to the strings.
    pub preamble: Vec<Item>,
    pub names: Vec<Item>,
    pub annotations: Vec<Item>,
    pub globals: Vec<Item>,
    pub functions: Vec<Vec<Item>>,
}

/// The limit on ids in the SPIR-V specification. SPIRV-Cross reserves memory for every id.
const LARGEST_BOUND: Id = 0x3f_ffff;

impl Module {
    /// Line information is left out.
    pub fn read(words: &[u32]) -> Result<Self> {
        let Header { version, bound, .. } = Header::read(words)?;
        let [mut preamble, mut names, mut annotations, mut globals] = [const { Vec::new() }; 4];
        let (mut functions, mut in_function, mut largest_id) = (Vec::<Vec<Item>>::new(), false, 0);
        tephrite_spirv::walk(words, |Instruction { opcode, operands, .. }, uses| {
            let item = Item { opcode, operands: operands.to_vec(), uses: uses.to_vec() };
            largest_id = item.used_ids().chain(item.result()).fold(largest_id, Id::max);
            if opcode == op::Function {
                functions.push(Vec::new());
                in_function = true;
            }
            let list = match (opcode, grammar::instruction(opcode).map(|entry| entry.class())) {
                (op::Line | op::NoLine | op::ModuleProcessed, _) => return,
                _ if in_function && let Some(function) = functions.last_mut() => function,
                (op::Name | op::MemberName, _) => &mut names,
                (_, Some(Class::Annotation)) => &mut annotations,
                (op::Extension | op::ExtInstImport, _) | (_, Some(Class::ModeSetting | Class::Debug)) => &mut preamble,
                _ => &mut globals,
            };
            list.push(item);
            in_function &= opcode != op::FunctionEnd;
        })?;
        if largest_id >= bound || bound > LARGEST_BOUND {
            return Err(Error(format!(
                "the header's bound, {bound}, must exceed every id and be at most {LARGEST_BOUND}"
            )));
        }
        Ok(Self { version, bound, preamble, names, annotations, globals, functions })
    }

    pub fn to_words(&self) -> Result<Vec<u32>> {
        let mut writer = Writer::new();
        writer.ids(self.bound.saturating_sub(1));
        for list in [&self.preamble, &self.names, &self.annotations, &self.globals].into_iter().chain(&self.functions) {
            list.iter().for_each(|item| writer[Section::Functions].instruction(item.opcode, &item.operands));
        }
        writer.finish(self.version).map_err(|error| Error(error.to_string()))
    }

    pub fn id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// The targets of `OpDecorate` with these operands.
    pub fn decorated(&self, decoration: &[u32]) -> BTreeSet<Id> {
        let found =
            self.annotations.iter().filter(|item| item.opcode == op::Decorate && item.operands[1..] == *decoration);
        found.map(|item| item.operands[0]).collect()
    }

    /// The types, constants and variables outside functions, by id.
    pub fn definitions(&self) -> BTreeMap<Id, Item> {
        self.globals.iter().filter_map(|item| Some((item.result()?, item.clone()))).collect()
    }

    /// Removes reflection, debug information and other instructions that do not affect the result.
    pub fn strip_non_semantic(&mut self) {
        let is_import =
            |item: &mut Item| item.opcode == op::ExtInstImport && item.string(1).starts_with("NonSemantic.");
        let sets: BTreeSet<Id> = self.preamble.extract_if(.., is_import).map(|item| item.operands[0]).collect();
        self.preamble.retain(|item| item.opcode != op::Extension || item.string(0) != "SPV_KHR_non_semantic_info");
        for list in self.functions.iter_mut().chain([&mut self.globals]) {
            list.retain(|item| {
                !matches!(item.opcode, op::ExtInst | op::ExtInstWithForwardRefsKHR) || !sets.contains(&item.operands[2])
            });
        }
    }

    /// Keeps the named entry point, or all if there is no name, and removes whatever those do not reach.
    pub fn keep_entry_point(&mut self, name: Option<&str>) {
        let is_kept = |item: &Item| name.is_none_or(|name| item.string(2) == name);
        self.preamble.retain(|item| item.opcode != op::EntryPoint || is_kept(item));
        let entries = || self.preamble.iter().filter(|item| item.opcode == op::EntryPoint);
        let functions: BTreeSet<Id> = entries().map(|item| item.operands[1]).collect();
        let is_mode = |item: &Item| matches!(item.opcode, op::ExecutionMode | op::ExecutionModeId);
        self.preamble.retain(|item| !is_mode(item) || functions.contains(&item.operands[0]));

        let mut bodies: BTreeMap<Id, &[Item]> =
            self.functions.iter().map(|body| (body[0].operands[1], &body[..])).collect();
        bodies.extend(self.globals.iter().filter_map(|item| Some((item.result()?, std::slice::from_ref(item)))));
        let mut pending: Vec<Id> = self.preamble.iter().flat_map(Item::used_ids).collect();
        pending.extend(self.decorated(&[tephrite_spirv::decoration::BuiltIn, tephrite_spirv::built_in::WorkgroupSize]));
        pending.extend(self.annotations.iter().filter(|item| item.opcode == op::DecorateId).flat_map(Item::used_ids));
        while let Some(id) = pending.pop() {
            pending.extend(bodies.remove(&id).into_iter().flatten().flat_map(Item::used_ids));
        }
        let unused: BTreeSet<Id> = bodies.into_values().flatten().filter_map(Item::result).collect();
        self.functions.retain(|body| !unused.contains(&body[0].operands[1]));
        self.globals.retain(|item| !unused.contains(&item.result().or(item.operands.first().copied()).unwrap_or(0)));
        for list in [&mut self.names, &mut self.annotations] {
            list.retain(|item| !unused.contains(&item.operands[0]));
        }
    }
}
