//! Removes addresses, which Vulkan does not have.
//!
//! Every object that an address can point into is a *root*. The [`analysis`] finds the roots of each address, and
//! how each root is used. An address then becomes an [`offset`] and, if it has several possible roots, a tag. An
//! [`access`] is an access chain into a view of the root, under branches on the tag. An address that is kept in
//! memory or in an integer is a number in a [`flat`] space. A function that takes addresses is copied for each
//! shape of its arguments ([`calls`]). Narrow loads share words with their [`neighbours`].

mod access;
mod analysis;
mod atomics;
mod calls;
mod cells;
mod check;
mod copy;
mod faults;
mod flat;
mod lower;
mod neighbours;
mod null_guard;
mod offset;
mod printf;
mod program;
mod queries;
mod repack;
mod roots;
mod sets;
mod usage;

pub(crate) use analysis::Demands;
pub(crate) use roots::{HostData, Origin, Root, RootId, Roots};
use tephrite_ir::{Error, Module};
pub(crate) use usage::Usage;

use crate::kernel::{Interface, Reflection};
use crate::{Observer, Options};

/// Leaves only typed pointers, and gives the kernels' reflection.
pub(crate) fn lower(
    module: &mut Module,
    mut interface: Interface,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Reflection, Error> {
    let mut roots = Roots::new(module, &interface, options);
    let mut analysis = analysis::analyse(module, &mut roots, options);
    flat::place_roots(&mut roots)?;
    module.edit(|b, module| {
        let demands = module.entry_points.iter().map(|entry| analysis.facts[entry.function.0 as usize].demands);
        let demands: Vec<Demands> = demands.collect();
        interface.plan(b, module, &roots, &demands)?;
        let mut program = program::Program::new(&mut roots, &mut analysis, &mut interface, options, observer);
        program.lower_all(b, module)?;
        interface.finish(b, module, &roots)
    })
}
