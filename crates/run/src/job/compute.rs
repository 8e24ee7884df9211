//! A job whose entry point is a compute shader without OpenCL's reflection.

use super::outcome::Outcome;
use super::shader::Interface;
use super::{Job, Stage};
use crate::error::{Result, fail};
use crate::footprint::specialized;
use crate::gpu::Specialization;
use crate::kernel::Grid;
use crate::program::Part;

/// Dispatches enough whole work-groups to cover the range, as hosts of GLSL do.
pub(super) fn run(job: &Job, stage: Stage<'_>, mut constants: Specialization) -> Result<Outcome> {
    let Stage { program, entry_point } = stage;
    let interface = Interface::of(&[stage])?;
    let mut arguments = interface.arguments(job, &[])?;
    let bound = interface.bind(&program.device, &mut arguments)?;
    let range = arguments.range()?;
    if range.offset.iter().any(|&offset| offset != 0) {
        fail!(Argument, "only OpenCL kernels have a global offset");
    }

    let Some(declared) = entry_point.workgroup_size else {
        fail!(Module, "`{}` does not declare the size of its work-groups", entry_point.name);
    };
    for (side, size) in declared.iter().zip(&range.local) {
        constants.extend(side.spec_id.map(|id| (id, size.to_le_bytes().to_vec())));
    }
    let grid = Grid::new(&range, Some(declared.map(|side| specialized(side, &constants))))?;
    program.device.check_group_size(grid.local)?;

    let part = Part { constants, push_constants: bound.push_constants, groups: grid.groups() };
    let report = program.dispatch(&entry_point.name, &bound.slots, vec![part])?;
    Ok(Outcome { report, size: range.global, values: bound.values })
}
