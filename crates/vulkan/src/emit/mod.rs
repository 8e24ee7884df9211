//! Writes a module that has only typed pointers and legal exits as SPIR-V.
//!
//! Types, constants and globals are written when they are first used, so nothing unused appears, and each
//! capability is declared where it is needed.

mod capabilities;
mod constants;
mod control;
mod debug_info;
mod entry_points;
mod false_exits;
mod function;
mod shapes;
mod types;

use rustc_hash::FxHashMap;
use tephrite_ir::{Decoration, Error, Linkage, Location, Module, Pool, Type};
use tephrite_spirv::{Id, Section, Writer, addressing_model, capability, memory_model, op};

use crate::kernel::Reflection;
use crate::{Observer, Options};

/// SPIR-V's limit on ids.
const MAX_BOUND: u32 = 4_194_303;
/// The words of a small module's names, decorations or types.
const FEW_DECLARATIONS: usize = 256;

struct Emitter<'a> {
    module: &'a Module,
    pool: &'a Pool,
    options: &'a Options,
    observer: &'a dyn Observer,
    out: Writer,
    /// What is being written, for errors.
    location: Location,
    /// The first thing that could not be written.
    error: Option<Error>,
    types: Vec<types::Declared>,
    /// Types that the IR has no name for, by their opcode and operands.
    other_types: FxHashMap<(u16, Vec<Id>), Id>,
    /// Pointers that are declared forward, and wait for the struct that they point to.
    forward_pointers: Vec<Type>,
    /// How many structs are being declared around this point.
    open_structs: u32,
    constants: Vec<Id>,
    small_constants: FxHashMap<u32, Id>,
    fillers: FxHashMap<Type, Id>,
    strings: FxHashMap<String, Id>,
    imports: Vec<(&'static str, Id)>,
    globals: Vec<Id>,
    functions: Vec<function::Written>,
    needs: capabilities::Needs,
    debug: debug_info::DebugInfo,
}

pub(crate) fn emit(
    module: &Module,
    reflection: &Reflection,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Vec<u32>, Error> {
    let pool = &module.pool;
    let mut emitter = Emitter {
        module,
        pool,
        options,
        observer,
        out: Writer::new(),
        location: Location::default(),
        error: None,
        types: vec![Default::default(); pool.type_count()],
        other_types: Default::default(),
        forward_pointers: Vec::new(),
        open_structs: 0,
        constants: Vec::new(),
        small_constants: Default::default(),
        fillers: Default::default(),
        strings: Default::default(),
        imports: Vec::new(),
        globals: vec![0; pool.globals.len()],
        functions: vec![Default::default(); module.functions.len()],
        needs: Default::default(),
        debug: Default::default(),
    };
    emitter.capability(capability::Shader);
    let order = module.callees_first();
    let instructions: usize = order.iter().map(|&id| module.function(id).body.instructions.len()).sum();
    emitter.out[Section::Functions].reserve(5 * instructions);
    for section in [Section::Names, Section::Annotations, Section::Globals] {
        emitter.out[section].reserve(FEW_DECLARATIONS);
    }
    let mut scratch = function::Scratch::default();
    for &id in &order {
        emitter.function(id, &mut scratch);
    }
    for &value in &module.retained {
        emitter.constant(value);
    }
    emitter.entry_points();
    if options.debug_info {
        emitter.describe_module();
    }
    emitter.reflection(reflection);
    emitter.preamble(order.iter().any(|&id| module.function(id).linkage != Linkage::Internal));
    emitter.finish()
}

impl Emitter<'_> {
    fn preamble(&mut self, links: bool) {
        let module = self.module;
        // A module with nothing to enter is only valid as a library.
        if links || module.entry_points.is_empty() {
            self.capability(capability::Linkage);
        }
        if module.vulkan_memory_model {
            self.capability(capability::VulkanMemoryModel);
        }
        module.capabilities.iter().for_each(|&declared| self.capability(declared));
        module.extensions.iter().for_each(|declared| self.extension(declared));
        self.narrow_capabilities();
        let addressing = match self.has_capability(capability::PhysicalStorageBufferAddresses) {
            true => addressing_model::PhysicalStorageBuffer64,
            false => addressing_model::Logical,
        };
        let memory = if module.vulkan_memory_model { memory_model::Vulkan } else { memory_model::GLSL450 };
        self.out[Section::MemoryModel].instruction(op::MemoryModel, &[addressing, memory]);
        // A compilation unit names the language too, and RenderDoc 1.24 counts an `OpSource` among its files.
        if let Some((language, version)) = module.source.filter(|_| self.options.names && !self.options.debug_info) {
            self.out[Section::Strings].instruction(op::Source, &[language, version]);
        }
    }

    fn finish(self) -> Result<Vec<u32>, Error> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let location = self.module.entry_points.first().map(|entry| entry.location).unwrap_or_default();
        if self.out.bound() > MAX_BOUND {
            return Err(Error::new(location, format!("the module needs more than SPIR-V's limit of {MAX_BOUND} ids")));
        }
        self.out.finish(self.options.target.version).map_err(|error| Error::new(location, error.to_string()))
    }

    fn fail(&mut self, message: impl Into<String>) {
        self.error.get_or_insert_with(|| Error::new(self.location, message));
    }

    /// Fails if `count` is past one of SPIR-V's universal limits.
    fn limit(&mut self, what: &str, count: usize, most: usize) {
        if count > most {
            self.fail(format!("this needs {count} {what}, but SPIR-V's limit is {most}"));
        }
    }

    fn name(&mut self, id: Id, name: &str) {
        if self.options.names && !name.is_empty() {
            self.out[Section::Names].begin(op::Name).word(id).string(name);
        }
    }

    fn decorate(&mut self, id: Id, kind: u32, operands: &[u32]) {
        self.out[Section::Annotations].begin(op::Decorate).words(&[id, kind]).words(operands);
    }

    fn decorate_all(&mut self, id: Id, decorations: &[Decoration]) {
        for decoration in decorations {
            match decoration.id.map(|operand| self.constant(operand)) {
                Some(operand) => {
                    self.out[Section::Annotations].instruction(op::DecorateId, &[id, decoration.kind, operand])
                }
                None => self.decorate(id, decoration.kind, &decoration.operands),
            }
        }
    }

    /// Declares the constants that decorations take, which must come before what they decorate.
    fn declare_operands(&mut self, decorations: &[Decoration]) {
        decorations.iter().filter_map(|decoration| decoration.id).for_each(|operand| _ = self.constant(operand));
    }

    fn string(&mut self, text: &str) -> Id {
        if let Some(&id) = self.strings.get(text) {
            return id;
        }
        let id = self.out.id();
        self.out[Section::Strings].begin(op::String).word(id).string(text);
        self.strings.insert(text.into(), id);
        id
    }

    fn import(&mut self, name: &'static str) -> Id {
        if let Some(&(_, id)) = self.imports.iter().find(|(known, _)| *known == name) {
            return id;
        }
        if name.starts_with("NonSemantic.") {
            self.extension_before(6, "SPV_KHR_non_semantic_info");
        }
        let id = self.out.id();
        self.out[Section::Imports].begin(op::ExtInstImport).word(id).string(name);
        self.imports.push((name, id));
        id
    }
}
