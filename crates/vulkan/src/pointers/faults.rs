//! Keeps each work-item's failed checks in private variables, and prints them as `printf` records when it ends.
//!
//! Printing at each access would take a driver many times as long to compile, and keep it from unrolling loops.

use rustc_hash::FxHashMap;
use tephrite_ir::{
    Builder, Flags, Function, FunctionId, Global, GlobalKind, Hint, Location, Op, PrintfFormat, Query, Type, TypeKind,
    Value,
};
use tephrite_spirv::storage_class;

use super::RootId;
use super::program::Program;
use crate::CHECK_PREFIX;

/// An access of the source has a slot for its first fault. In a kernel with more accesses than this, they share.
const MAX_SLOTS: usize = 32;

/// In place of a format's number, while a slot is empty.
const EMPTY: u32 = u32::MAX;

/// An access of the source, with one of the roots that it can reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub location: Location,
    pub root: RootId,
    pub stride: u32,
    pub writes: bool,
}

struct Slot {
    /// The variables for the number of a fault's format, and for its index.
    words: [Value; 2],
    /// Each with its format.
    sites: Vec<(Site, u32)>,
}

/// Those of one kernel.
#[derive(Default)]
pub(super) struct Faults {
    slots: Vec<Slot>,
    /// The format and the variables of each site.
    sites: FxHashMap<Site, (u32, [Value; 2])>,
}

fn private_word(b: &mut Builder, first: u32) -> Value {
    let (class, initializer) = (storage_class::Private, Some(b.u32(first)));
    let kind = GlobalKind::Typed { class, ty: Type::U32, initializer, decorations: Vec::new() };
    let global = b.add_global(Global { name: String::new(), location: Location::default(), kind });
    b.global_pointer(global)
}

fn read(b: &mut Builder, word: Value) -> Value {
    b.emit_with(Op::Load, Type::U32, 0, Flags::NONE, &[word])
}

fn write(b: &mut Builder, word: Value, value: Value) {
    b.emit_with(Op::Store, Type::VOID, 0, Flags::NONE, &[word, value]);
}

impl Program<'_> {
    /// Notes an access unless it is `allowed` or its slot is taken. Selects cost lavapipe less than a branch.
    pub(super) fn note_fault(&mut self, b: &mut Builder, site: Site, allowed: Value, index: Value) {
        let (format, words) = self.slot_of(b, site);
        let old = words.map(|word| read(b, word));
        let is_taken = b.compare_with(Op::INe, old[0], EMPTY.into());
        let keeps = b.binary(Op::Or, allowed, is_taken);
        for ((word, old), new) in words.into_iter().zip(old).zip([b.u32(format), index]) {
            let value = b.select(keeps, old, new);
            write(b, word, value);
        }
    }

    fn slot_of(&mut self, b: &mut Builder, site: Site) -> (u32, [Value; 2]) {
        let entry = self.entry();
        if let Some(&known) = self.faults.get(&entry).and_then(|faults| faults.sites.get(&site)) {
            return known;
        }
        let format = b.add_printf_format(PrintfFormat { text: self.report_text(site), argument_sizes: vec![4; 5] });
        let faults = self.faults.entry(entry).or_default();
        let position = faults.sites.len() % MAX_SLOTS;
        if position == faults.slots.len() {
            faults.slots.push(Slot { words: [EMPTY, 0].map(|first| private_word(b, first)), sites: Vec::new() });
        }
        faults.slots[position].sites.push((site, format));
        *faults.sites.entry(site).or_insert((format, faults.slots[position].words))
    }

    /// A format for an index, a length and a work-item.
    fn report_text(&self, site: Site) -> String {
        let place = self.observer.place(site.location);
        let place = place.map(|place| format!("{}:{}:{}: ", place.file, place.line, place.column)).unwrap_or_default();
        let (kind, range) = (if site.writes { "write" } else { "read" }, ": index %d, length %u");
        let what = match self.roots[site.root].name.rsplit("::").next().unwrap_or_default() {
            // With no digits asked for, a zero prints as nothing.
            _ if site.root <= RootId::PHYSICAL => "through a null pointer%.0d%.0u".to_owned(),
            "" => format!("out of bounds of a private variable{range}"),
            name => format!("out of bounds of `{name}`{range}"),
        };
        format!("{CHECK_PREFIX}{}{kind} {what}, work-item (%u, %u, %u)\n", place.replace('%', "%%"))
    }

    /// A slot's format, index and length.
    fn fault_in(&mut self, b: &mut Builder, slot: &Slot) -> [Value; 3] {
        let [format, index] = slot.words.map(|word| read(b, word));
        let lengths = slot.sites.iter().fold(None, |others, &(site, own)| {
            let size = self.size_of_root(b, site.root).unwrap_or(Value::ZERO);
            let (length, is_own) =
                (b.binary_with(Op::UDiv, size, site.stride.into()), b.compare_with(Op::IEq, format, own.into()));
            Some(others.map_or(length, |others| b.select(is_own, length, others)))
        });
        [format, index, lengths.unwrap_or(Value::ZERO)]
    }

    /// A function that calls an entry point's own and then prints its faults, if it can have any.
    pub(super) fn with_reports(
        &mut self,
        b: &mut Builder,
        entry: usize,
        id: FunctionId,
        inner: &Function,
    ) -> Option<Function> {
        let slots = self.faults.remove(&entry)?.slots;
        (self.current_entry, b.location) = (Some(entry), inner.location);
        b.call(id, Type::VOID, &[]);
        let words: Vec<Value> = slots.iter().flat_map(|slot| self.fault_in(b, slot)).collect();
        let all = words.iter().step_by(3).fold(b.u32(EMPTY), |all, &format| b.binary(Op::And, all, format));
        let has_faults = b.compare_with(Op::INe, all, EMPTY.into());
        b.begin_if(has_faults);

        // A loop over an array needs only one copy of the code that prints.
        let length = Some(b.u32(words.len() as u32));
        let array = b.intern_type(TypeKind::Array { element: Type::U32, length, stride: 0 });
        let [array, element] = [array, Type::U32].map(|ty| b.pointer_type(storage_class::Function, ty));
        let log = b.emit(Op::Variable, array, &[]);
        let place = |b: &mut Builder, start: Value, offset: usize| {
            let index = b.binary_with(Op::IAdd, start, offset as u64);
            b.emit(Op::Access, element, &[log, index])
        };
        for (offset, &word) in words.iter().enumerate() {
            let place = place(b, Value::ZERO, offset);
            write(b, place, word);
        }
        let ids = [0, 1, 2].map(|dimension| {
            let dimension = b.u32(dimension);
            self.work_item(b, Query::GlobalId, Some(dimension))
        });
        let counter = b.declare_as(Value::ZERO);
        let repeat = b.begin_loop(Hint::DontUnroll);
        let start = b.get(counter);
        let [format, index, length] = [0, 1, 2].map(|offset| {
            let place = place(b, start, offset);
            read(b, place)
        });
        let is_fault = b.compare_with(Op::INe, format, EMPTY.into());
        b.begin_if(is_fault);
        self.printf(b, format, &[index, length, ids[0], ids[1], ids[2]]);
        b.end();
        let next = b.binary_with(Op::IAdd, start, 3);
        b.set(counter, next);
        let more = b.compare_with(Op::ULt, next, words.len() as u64);
        b.break_unless(more, repeat);
        b.end();
        b.end();
        Some(Function {
            location: inner.location,
            body: b.finish(),
            ..Function::new(&*inner.name, Vec::new(), Type::VOID)
        })
    }
}
