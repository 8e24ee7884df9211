//! The host interface of entry points written in C.
//!
//! [`Interface::wrap`] gives each an entry function that passes it the addresses of its arguments. Once the pointer
//! stage knows what each kernel uses, [`Interface::plan`] lays out its push constants; the stage then asks the
//! interface for whatever the host provides. [`Interface::finish`] assigns bindings and writes the reflection.

mod bindings;
mod push;
mod reflection;
mod spec_constants;
mod stages;
mod work_items;
mod wrap;

pub(crate) use reflection::{MAX_REFLECTED_BYTES, Operand, Reflection};
use tephrite_ir::{Builder, Error, GlobalId, Location, Module, Parameter, ParameterKind, Type, Value};

use crate::Options;
use crate::pointers::{Demands, Root, Roots, Usage};

pub(crate) struct Interface {
    options: Options,
    /// For each entry point.
    kernels: Vec<Option<Kernel>>,
    non_uniform: bool,
    module_constants: push::ModuleConstants,
    spec_constants: spec_constants::SpecConstants,
    /// The built-in input variables, by their number.
    built_ins: Vec<(u32, Value)>,
    /// The local ids in the function being lowered, if its kernel [saves them](work_items).
    saved_ids: [Option<Value>; 3],
}

pub(crate) struct Kernel {
    name: String,
    location: Location,
    is_compute: bool,
    pub parameters: Vec<Parameter>,
    /// For each parameter, the global that stands for what it refers to.
    pub globals: Vec<GlobalId>,
    /// The type that the function takes for each.
    types: Vec<Type>,
    required_size: Option<[Value; 3]>,
    /// The work-group size as the code sees it.
    local_size: [Value; 3],
    demands: Demands,
    /// Whether it writes a buffer that another argument may overlap.
    writes_aliases: bool,
    values: push::Values,
    /// For each `local` argument, the number of its elements.
    lengths: Vec<Option<spec_constants::Length>>,
}

impl Kernel {
    fn root<'a>(&self, roots: &'a Roots, index: usize) -> &'a Root {
        &roots[roots.place(self.globals[index]).0]
    }

    /// Whether another argument may be the same buffer.
    fn may_alias(&self, options: &Options, index: usize) -> bool {
        let is_unrestricted =
            matches!(self.parameters[index].kind, ParameterKind::Buffer { constant: false, restrict: false });
        is_unrestricted && !options.distinct_arguments
    }
}

impl Interface {
    /// Each entry point that is written in C, with its position.
    pub fn kernels(&self) -> impl Iterator<Item = (usize, &Kernel)> {
        self.kernels.iter().enumerate().filter_map(|(entry, kernel)| Some((entry, kernel.as_ref()?)))
    }

    fn kernel(&self, entry: usize) -> &Kernel {
        self.kernels[entry].as_ref().expect("only kernels have arguments")
    }

    pub fn parameter(&self, entry: usize, index: usize) -> &Parameter {
        &self.kernel(entry).parameters[index]
    }

    /// Whether a buffer argument may be written during a launch, through itself or another.
    pub fn may_change(&self, roots: &Roots, entry: usize, index: usize) -> bool {
        let kernel = self.kernel(entry);
        let is_global = matches!(kernel.parameters[index].kind, ParameterKind::Buffer { constant: false, .. });
        is_global && kernel.root(roots, index).usage.has(Usage::WRITTEN)
            || kernel.writes_aliases && kernel.may_alias(&self.options, index)
    }

    /// Decides what depends on how the kernels use their arguments. `demands` has an entry for each entry point.
    pub fn plan(
        &mut self,
        b: &mut Builder,
        module: &mut Module,
        roots: &Roots,
        demands: &[Demands],
    ) -> Result<(), Error> {
        for (kernel, &demands) in self.kernels.iter_mut().zip(demands) {
            let Some(kernel) = kernel else { continue };
            let writes_alias =
                |index| kernel.may_alias(&self.options, index) && kernel.root(roots, index).usage.has(Usage::WRITTEN);
            kernel.writes_aliases = (0..kernel.parameters.len()).any(writes_alias);
            kernel.demands = demands;
        }
        self.plan_saved_ids(module);
        self.plan_spec_constants(b, module)?;
        self.plan_push_constants(b, roots)
    }

    /// Whether any kernel demands something.
    fn any_demands(&self, demands: Demands) -> bool {
        self.kernels().any(|(_, kernel)| kernel.demands.includes(demands))
    }
}
