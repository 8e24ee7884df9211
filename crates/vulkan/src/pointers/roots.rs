//! The objects that addresses point into.

use smallvec::SmallVec;
use tephrite_ir::{Bytes, GlobalId, GlobalKind, Location, Module, ParameterKind, Relocation, Space, Type, Value};

use super::Usage;
use crate::Options;
use crate::kernel::{Interface, MAX_REFLECTED_BYTES};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct RootId(pub u32);

impl RootId {
    pub(super) const NULL: RootId = RootId(0);
    /// All device memory, under physical addressing. An offset into it is a device address.
    pub(super) const PHYSICAL: RootId = RootId(1);
    pub(crate) const PRINTF: RootId = RootId(2);
    pub(crate) const HOST_CONSTANTS: RootId = RootId(3);
    pub(crate) const VARIABLES: RootId = RootId(4);
    /// The constants whose addresses stand in initializers, so that a table of strings has one root.
    const POINTED_AT: RootId = RootId(5);

    /// The number that stands for it among the roots of an address. Null is device address 0.
    pub(super) fn tag(self) -> u32 {
        if self == Self::PHYSICAL { 0 } else { self.0 }
    }
}

/// A buffer that belongs to the whole module.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum HostData {
    Printf,
    Constants,
    Variables,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Origin {
    Null,
    Physical,
    /// An entry point, and the position of one of its parameters.
    Argument(usize, usize),
    Host(HostData),
    /// A workgroup or private variable of the module.
    Static,
    /// A variable of the function being lowered, or one that it is passed.
    Frame,
    Sampler(u32),
}

/// A SPIR-V variable through which a root is accessed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    /// The element, image or sampler type.
    pub ty: Type,
    pub pointer: Value,
}

#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub origin: Origin,
    pub name: String,
    pub location: Location,
    pub usage: Usage,
    /// Its space, and for all but an argument its size and initial value.
    pub bytes: Bytes,
    pub views: SmallVec<[View; 1]>,
    /// Where it starts in the flat space, if that is fixed.
    pub(super) flat_base: u32,
    /// Whether it is a storage buffer, whose length only the device knows.
    pub(crate) is_storage_buffer: bool,
}

impl Root {
    pub(super) fn new(origin: Origin, name: String, location: Location, space: Space, size: u32) -> Self {
        let bytes = Bytes { space, size, align: 1, data: Vec::new(), relocations: Vec::new() };
        let (usage, views, is_storage_buffer) = (Usage::default(), SmallVec::new(), matches!(origin, Origin::Host(_)));
        Self { origin, name, location, usage, bytes, views, flat_base: 0, is_storage_buffer }
    }

    pub(super) fn frame(location: Location, size: u32) -> Self {
        Self::new(Origin::Frame, String::new(), location, Space::Private, size)
    }

    /// Makes room at the end, and gives its offset.
    pub(super) fn reserve(&mut self, size: u32, align: u32) -> u32 {
        let start = self.bytes.size.next_multiple_of(align.max(4));
        self.bytes.size = start.saturating_add(size).min(i32::MAX as u32);
        start
    }

    /// Appends an object, and gives its offset.
    fn append(&mut self, object: Bytes) -> u32 {
        let start = self.reserve(object.size, object.align);
        if !object.data.is_empty() {
            self.bytes.data.resize(start as usize, 0);
            self.bytes.data.extend(object.data);
        }
        let moved = object.relocations.iter().map(|&old| Relocation { offset: start + old.offset, ..old });
        self.bytes.relocations.extend(moved);
        start
    }
}

pub(crate) struct Roots {
    pub list: Vec<Root>,
    /// For each global, its root and its offset in it.
    places: Vec<(RootId, u32)>,
    /// Where the storage buffers start in the flat space.
    pub(super) flat_end: u32,
}

impl std::ops::Index<RootId> for Roots {
    type Output = Root;

    fn index(&self, id: RootId) -> &Root {
        &self.list[id.0 as usize]
    }
}

impl std::ops::IndexMut<RootId> for Roots {
    fn index_mut(&mut self, id: RootId) -> &mut Root {
        &mut self.list[id.0 as usize]
    }
}

impl Roots {
    /// Takes the objects out of the module's globals.
    pub(super) fn new(module: &mut Module, interface: &Interface, options: &Options) -> Self {
        let location = module.entry_points.first().map(|entry| entry.location).unwrap_or_default();
        let fixed = [
            (Origin::Null, "", Space::Generic),
            (Origin::Physical, "", Space::Global),
            (Origin::Host(HostData::Printf), "printf", Space::Global),
            (Origin::Host(HostData::Constants), "constants", Space::Constant),
            (Origin::Host(HostData::Variables), "variables", Space::Global),
            (Origin::Static, "constants", Space::Constant),
        ];
        let list = fixed.map(|(origin, name, space)| Root::new(origin, name.into(), location, space, 0)).into();
        let mut roots = Roots { list, places: vec![(RootId::NULL, 0); module.pool.globals.len()], flat_end: 0 };
        roots[RootId::PRINTF].bytes.size = options.printf_buffer_size;
        roots.add_arguments(module, interface, options);

        let mut is_pointed_at = vec![false; module.pool.globals.len()];
        for global in &module.pool.globals {
            if let GlobalKind::Bytes(bytes) = &global.kind {
                bytes.relocations.iter().for_each(|relocation| is_pointed_at[relocation.target.0 as usize] = true);
            }
        }
        for (index, global) in module.pool.globals.iter_mut().enumerate() {
            let object = match &mut global.kind {
                GlobalKind::Bytes(bytes) => Bytes { data: std::mem::take(&mut bytes.data), ..bytes.clone() },
                GlobalKind::Sampler(mask) => {
                    roots.places[index].0 = roots.sampler(*mask);
                    continue;
                }
                _ => continue,
            };
            let fits_one_record =
                roots[RootId::HOST_CONSTANTS].bytes.size + object.align + object.size <= MAX_REFLECTED_BYTES;
            let moves_out = options.constant_buffer_threshold.is_some_and(|least| object.size >= least)
                && (fits_one_record || !options.clspv_layout);
            let shared = match object.space {
                Space::Global => Some(RootId::VARIABLES),
                Space::Constant if moves_out => Some(RootId::HOST_CONSTANTS),
                Space::Constant if is_pointed_at[index] => Some(RootId::POINTED_AT),
                _ => None,
            };
            roots.places[index] = match shared {
                Some(root) => (root, roots[root].append(object)),
                None => {
                    let root = Root::new(Origin::Static, global.name.clone(), global.location, object.space, 0);
                    (roots.add(Root { bytes: object, ..root }), 0)
                }
            };
            if is_pointed_at[index] {
                let root = roots.places[index].0;
                roots[root].usage.flags |= Usage::ESCAPES;
            }
        }
        roots
    }

    fn add_arguments(&mut self, module: &Module, interface: &Interface, options: &Options) {
        for (entry, kernel) in interface.kernels() {
            for (index, (parameter, global)) in kernel.parameters.iter().zip(&kernel.globals).enumerate() {
                let (space, size, is_storage_buffer) = match parameter.kind {
                    ParameterKind::Buffer { constant: false, .. } => (Space::Global, 0, true),
                    ParameterKind::Buffer { .. } => {
                        (Space::Constant, options.max_uniform_size, !options.has_uniform_constants())
                    }
                    // More than any device's workgroup memory or stage interface.
                    ParameterKind::Workgroup { .. } => (Space::Local, 1 << 22, false),
                    _ => (Space::Generic, 1 << 22, false),
                };
                let name = module.pool.global(*global).name.clone();
                let root = Root::new(Origin::Argument(entry, index), name, parameter.location, space, size);
                self.places[global.0 as usize].0 = self.add(Root { is_storage_buffer, ..root });
            }
        }
    }

    pub(super) fn add(&mut self, root: Root) -> RootId {
        self.list.push(root);
        RootId(self.list.len() as u32 - 1)
    }

    pub(crate) fn place(&self, global: GlobalId) -> (RootId, u32) {
        self.places[global.0 as usize]
    }

    /// The literal sampler with a mask.
    pub(super) fn sampler(&mut self, mask: u32) -> RootId {
        match self.list.iter().position(|root| root.origin == Origin::Sampler(mask)) {
            Some(index) => RootId(index as u32),
            None => {
                self.add(Root::new(Origin::Sampler(mask), "sampler".into(), Location::default(), Space::Generic, 0))
            }
        }
    }
}
