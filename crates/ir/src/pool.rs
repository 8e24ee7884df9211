//! What a module's functions share: types, constants, globals and intrinsics.

use hashbrown::HashTable;
use rustc_hash::FxHashMap;

use crate::{
    Constant, Decoration, Intrinsic, Location, OpaqueType, SourceVariable, Space, SpecConstant, StructType, Type,
    TypeKind, Value,
};

#[derive(Clone, Debug)]
pub struct Pool {
    /// The width of an address in memory and as an integer: 32 or 64.
    pub address_bits: u32,
    pub globals: Vec<Global>,
    pub structs: Vec<StructType>,
    pub opaque_types: Vec<OpaqueType>,
    pub spec_constants: Vec<SpecConstant>,
    pub strings: Vec<String>,
    /// A `printf` record names its format, and each of its `%s` arguments, by an index into this list.
    pub printf_formats: Vec<PrintfFormat>,
    pub intrinsics: Vec<Intrinsic>,
    pub source_variables: Vec<SourceVariable>,
    intrinsic_ids: FxHashMap<Intrinsic, u32>,
    pub(crate) types: Vec<TypeKind>,
    pub(crate) type_ids: FxHashMap<TypeKind, Type>,
    pub(crate) constants: Vec<Constant>,
    pub(crate) constant_members: Vec<Value>,
    /// Each constant's index and hash.
    pub(crate) constant_ids: HashTable<(u32, u32)>,
    /// The builders' table for value numbering: a hash, which spares most misses an unpredictable branch, and a
    /// position. A stale entry does no harm, so they share it, and it is cleared only once.
    pub(crate) buckets: Vec<[u32; 2]>,
}

impl Default for Pool {
    fn default() -> Self {
        Self {
            address_bits: 32,
            buckets: Vec::new(),
            globals: Vec::new(),
            structs: Vec::new(),
            opaque_types: Vec::new(),
            spec_constants: Vec::new(),
            strings: Vec::new(),
            printf_formats: Vec::new(),
            intrinsics: Vec::new(),
            source_variables: Vec::new(),
            intrinsic_ids: FxHashMap::default(),
            types: Vec::new(),
            type_ids: FxHashMap::default(),
            constants: Vec::new(),
            constant_members: Vec::new(),
            constant_ids: HashTable::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct GlobalId(pub u32);

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub location: Location,
    pub kind: GlobalKind,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// A SPIR-V variable, emitted as it stands.
    Typed { class: u32, ty: Type, initializer: Option<Value>, decorations: Vec<Decoration> },
    /// A C object: a constant table or string, a `local` variable, or a program-scope or `static` one.
    Bytes(Bytes),
    /// A sampler literal, with OpenCL's `CLK_*` mask.
    Sampler(u32),
    /// What a kernel's pointer, image or sampler argument refers to. Only the back end makes these.
    Argument,
}

#[derive(Clone, Debug)]
pub struct Bytes {
    pub space: Space,
    pub size: u32,
    pub align: u32,
    /// The first bytes of the initial value; the rest are zero. A `Local` object has no initial value.
    pub data: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// The address `addend` bytes into `target`, stored `offset` bytes into an initializer.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u32,
    pub target: GlobalId,
    pub addend: i32,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct PrintfFormat {
    pub text: String,
    /// The bytes that each argument takes in a record. Empty for the text of a `%s`.
    pub argument_sizes: Vec<u32>,
}

impl Pool {
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        GlobalId(self.globals.len() as u32 - 1)
    }

    /// Gives the number by which a `printf` record names it.
    pub fn add_printf_format(&mut self, format: PrintfFormat) -> u32 {
        self.printf_formats.push(format);
        self.printf_formats.len() as u32 - 1
    }

    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id.0 as usize]
    }

    /// The start of each global, and each other place in one that is a constant.
    pub fn known_places(&self) -> impl Iterator<Item = (GlobalId, i32)> {
        let inner = self.constants.iter().filter_map(|constant| match constant.kind {
            crate::ConstantKind::Global { id, offset: offset @ 1.. } => Some((id, offset)),
            _ => None,
        });
        (0..self.globals.len() as u32).map(|id| (GlobalId(id), 0)).chain(inner)
    }

    /// The index of an intrinsic, which is the immediate of the instructions that carry it.
    pub fn intern_intrinsic(&mut self, intrinsic: Intrinsic) -> u32 {
        *self.intrinsic_ids.entry(intrinsic).or_insert_with(|| {
            self.intrinsics.push(intrinsic);
            self.intrinsics.len() as u32 - 1
        })
    }
}
