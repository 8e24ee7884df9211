//! Assigns descriptor sets and bindings, and decorates the variables on them.

use tephrite_ir::{Builder, ConstantKind, Decoration, Error, GlobalId, GlobalKind, Module, ParameterKind, Pool};
use tephrite_spirv::{capability, decoration, storage_class};

use super::{Interface, Kernel, Reflection, stages};
use crate::pointers::{Demands, Origin, Root, RootId, Roots, Usage};

/// `CL_KERNEL_ARG_ACCESS_WRITE_ONLY`.
const WRITE_ONLY: u32 = 0x11A1;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Binding {
    pub set: u32,
    pub binding: u32,
}

/// A kernel's bindings.
#[derive(Default)]
pub(super) struct Bindings {
    /// For each parameter that has a descriptor.
    pub parameters: Vec<Option<Binding>>,
    /// For each block of values. The first is pushed, so its entry means nothing.
    pub blocks: Vec<Binding>,
}

fn variables<'a>(pool: &'a Pool, root: &'a Root) -> impl Iterator<Item = GlobalId> + 'a {
    root.views.iter().filter_map(|view| match pool.constant(view.pointer)?.kind {
        ConstantKind::Global { id, .. } => Some(id),
        _ => None,
    })
}

fn decorate(pool: &mut Pool, variable: GlobalId, binding: Binding, flags: &[(u32, bool)]) {
    if let GlobalKind::Typed { decorations, .. } = &mut pool.globals[variable.0 as usize].kind {
        decorations.push(Decoration::new(decoration::DescriptorSet, &[binding.set]));
        decorations.push(Decoration::new(decoration::Binding, &[binding.binding]));
        decorations.extend(flags.iter().filter(|flag| flag.1).map(|flag| Decoration::new(flag.0, &[])));
    }
}

/// What happens to a storage buffer or image during a launch.
#[derive(Clone, Copy, Default)]
struct Traffic {
    is_written: bool,
    is_never_read: bool,
    /// Whether another argument may be the same memory.
    may_alias: bool,
    is_fenced: bool,
}

fn decorate_root(pool: &mut Pool, root: &Root, binding: Binding, traffic: Traffic) {
    let volatile = root.usage.has(Usage::VOLATILE) && root.is_storage_buffer;
    let flags = [
        (decoration::NonWritable, root.is_storage_buffer && !traffic.is_written),
        (decoration::NonReadable, traffic.is_never_read),
        (decoration::Aliased, traffic.is_written && (traffic.may_alias || root.views.len() > 1)),
        (decoration::Coherent, traffic.is_written && traffic.is_fenced || volatile),
        (decoration::Volatile, volatile),
    ];
    for variable in variables(pool, root).collect::<Vec<_>>() {
        decorate(pool, variable, binding, &flags);
    }
}

impl Interface {
    pub fn finish(&self, b: &mut Builder, module: &mut Module, roots: &Roots) -> Result<Reflection, Error> {
        let ids = || (0..roots.list.len() as u32).map(RootId);
        let is_sampler = |&id: &RootId| matches!(roots[id].origin, Origin::Sampler(_)) && !roots[id].views.is_empty();
        let samplers: Vec<RootId> = ids().filter(is_sampler).collect();
        let first_set = u32::from(self.options.clspv_layout && !samplers.is_empty());

        let mut all = Vec::new();
        for (position, (entry, kernel)) in (0..).zip(self.kernels()) {
            let bindings = assign(kernel, first_set + if self.options.set_per_kernel { position } else { 0 })?;
            self.decorate_kernel(b, module, roots, entry, &bindings);
            all.push(bindings);
        }
        let used = all.iter().flat_map(|kernel| kernel.parameters.iter().flatten().chain(&kernel.blocks[1..]));
        let after_arguments = used.map(|binding| binding.set.saturating_add(1)).max().unwrap_or(first_set);

        // clspv has a set for its samplers, before the arguments', and one for each buffer after it.
        let mut shared = Vec::new();
        let buffers = [RootId::HOST_CONSTANTS, RootId::VARIABLES, RootId::PRINTF];
        let buffers = buffers.into_iter().filter(|&buffer| !roots[buffer].views.is_empty());
        for (position, id) in (0..).zip(samplers.iter().copied().chain(buffers)) {
            let binding = match (self.options.clspv_layout, u32::checked_sub(position, samplers.len() as u32)) {
                (false, _) => Binding { set: after_arguments, binding: position },
                (true, None) => Binding { set: 0, binding: position },
                (true, Some(buffer)) => Binding { set: after_arguments + buffer, binding: 0 },
            };
            let is_written = id == RootId::PRINTF || id == RootId::VARIABLES && roots[id].usage.has(Usage::WRITTEN);
            let is_fenced = self.any_demands(Demands::FENCES);
            decorate_root(b, &roots[id], binding, Traffic { is_written, is_fenced, ..Traffic::default() });
            shared.push((id, binding));
        }
        if self.uses_subgroups() {
            module.capabilities.push(capability::GroupNonUniform);
        }
        Ok(if self.options.reflection { self.reflect(b, module, roots, &all, &shared) } else { Reflection::default() })
    }

    fn decorate_kernel(&self, b: &mut Builder, module: &mut Module, roots: &Roots, entry: usize, bindings: &Bindings) {
        let (kernel, interface) = (self.kernel(entry), &mut module.entry_points[entry].interface);
        for (index, (parameter, binding)) in kernel.parameters.iter().zip(&bindings.parameters).enumerate() {
            let root = kernel.root(roots, index);
            interface.extend(variables(b, root));
            let Some(binding) = *binding else { continue };
            let is_written_image = matches!(parameter.kind, ParameterKind::Image { writable: true, .. });
            let traffic = Traffic {
                is_written: is_written_image || self.may_change(roots, entry, index),
                is_never_read: is_written_image && parameter.info.access_qualifier == WRITE_ONLY,
                may_alias: kernel.may_alias(&self.options, index),
                is_fenced: kernel.demands.includes(Demands::FENCES),
            };
            decorate_root(b, root, binding, traffic);
        }
        for (block, &binding) in kernel.values.blocks.iter().zip(&bindings.blocks) {
            interface.extend(block.variable);
            if let Some(variable) = block.variable.filter(|_| block.class != storage_class::PushConstant) {
                decorate(
                    b,
                    variable,
                    binding,
                    &[(decoration::NonWritable, block.class == storage_class::StorageBuffer)],
                );
            }
        }
    }
}

/// Counts from 0, left to right, whatever the set, and skips the numbers that annotations claim.
fn assign(kernel: &Kernel, default_set: u32) -> Result<Bindings, Error> {
    let is_claimed = |number| kernel.parameters.iter().any(|parameter| parameter.binding == Some(number));
    let mut free = (0..).filter(|&number| !is_claimed(number));
    let mut next = |set| Binding { set, binding: free.next().expect("numbers do not run out") };
    let mut bindings =
        Bindings { parameters: Vec::new(), blocks: vec![Binding::default(); kernel.values.blocks.len()] };
    let separate = kernel.values.blocks.len() > 2;
    for (parameter, placed) in kernel.parameters.iter().zip(&kernel.values.placed) {
        let set = parameter.set.unwrap_or(default_set);
        let binding = match (&parameter.kind, placed) {
            (_, Some(placed)) => {
                if separate {
                    bindings.blocks[placed.block] = next(default_set);
                }
                None
            }
            (ParameterKind::Workgroup { .. } | ParameterKind::Stage { .. }, _) => None,
            _ => Some(parameter.binding.map_or_else(|| next(set), |binding| Binding { set, binding })),
        };
        if let Some(Binding { set, binding: number }) = binding.filter(|_| parameter.binding.is_some())
            && let Some(first) = bindings.parameters.iter().position(|earlier| *earlier == binding)
        {
            return Err(stages::collision(
                &kernel.parameters[first],
                parameter,
                &format!("set {set}, binding {number}"),
            ));
        }
        bindings.parameters.push(binding);
    }
    if let [_, only] = &mut bindings.blocks[..] {
        *only = next(default_set);
    }
    Ok(bindings)
}
