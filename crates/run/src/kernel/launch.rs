//! Launches a kernel by doing what each of its reflection instructions asks of a host.

use std::collections::BTreeMap;

use tephrite_spirv::reflect::{self, ArgumentKind, DescriptorType, Kernel, Place, Property, RangeValue, Resource};
use tephrite_spirv::{built_in, decoration};

use super::range::{Grid, Range, Region, show};
use crate::error::{Error, Result, fail};
use crate::footprint::specialized;
use crate::gpu::{Buffer, Descriptor, Device, Image, Sampler, Slot, Specialization};
use crate::program::{Part, Program, Report};

/// The value of one of a kernel's parameters.
#[derive(Clone)]
pub enum Argument {
    /// The bytes of a parameter that is passed by value.
    Value(Vec<u8>),
    /// What a `global` or `constant` pointer points to.
    Buffer(Buffer),
    /// The bytes of work-group memory that a `local` pointer points to.
    Local(usize),
    /// An image.
    Image(Image),
    /// A sampler.
    Sampler(Sampler),
    /// A null pointer, a `local` array of its declared length, or a parameter that the reflection leaves out.
    None,
}

impl Program {
    /// Runs a kernel and waits for it. There is one argument for each parameter, in order.
    pub fn launch(&self, kernel: &str, arguments: &[Argument], range: &Range) -> Result<Report> {
        self.launch_specialized(kernel, arguments, range, Specialization::new())
    }

    /// As [`launch`](Self::launch), with values for the program's own specialization constants.
    pub fn launch_specialized(
        &self,
        name: &str,
        arguments: &[Argument],
        range: &Range,
        constants: Specialization,
    ) -> Result<Report> {
        let (Some(kernel), Some(entry_point)) = (self.reflection.kernel(name), self.reflection.entry_point(name))
        else {
            fail!(Argument, "the module has no kernel `{name}`");
        };
        if let Some(count) = kernel.argument_count.filter(|&count| count as usize != arguments.len()) {
            fail!(Argument, "`{name}` takes {count} arguments, and {} were given", arguments.len());
        }
        let grid = Grid::new(range, self.required_size(kernel, &constants))?;
        self.device.check_group_size(grid.local)?;

        let push = vec![0; self.push_size(entry_point)?];
        let mut launch = Launch { device: &self.device, slots: Vec::new(), blocks: BTreeMap::new(), push, constants };
        launch.pass_arguments(kernel, arguments)?;
        self.check_local_arguments(arguments)?;
        for (kind, buffer) in &self.data.buffers {
            launch.pass_buffer(*kind, Some(buffer))?;
        }
        launch.finish_blocks()?;

        let regions = self.regions(&grid)?;
        let (mut parts, mut slots) = (Vec::new(), Vec::new());
        for (region, mut part) in regions.iter().zip(std::iter::repeat_n(launch, regions.len())) {
            self.reflection.resources.iter().try_for_each(|resource| part.describe(resource, &grid, region))?;
            parts.push(Part { constants: part.constants, push_constants: part.push, groups: region.groups });
            slots = part.slots;
        }
        let printer = self.data.printer();
        let mut report = self.dispatch(name, &slots, parts)?;
        printer.map_or(Ok(()), |printer| printer.drain(&mut report))?;
        Ok(report)
    }

    fn has_resource(&self, test: impl Fn(&Resource) -> bool) -> bool {
        self.reflection.resources.iter().any(test)
    }

    /// The work-group size, if the host cannot choose it.
    fn required_size(&self, kernel: &Kernel, constants: &Specialization) -> Option<[u32; 3]> {
        let declared = self.reflection.entry_point(&kernel.name)?.workgroup_size;
        let chosen_by_host =
            |id| self.has_resource(|it| matches!(it, Resource::WorkgroupSize(ids) if ids.contains(&id)));
        match declared {
            Some(size) if !size.iter().any(|side| side.spec_id.is_some_and(chosen_by_host)) => {
                Some(size.map(|side| specialized(side, constants)))
            }
            _ => kernel.required_workgroup_size,
        }
    }

    fn regions(&self, grid: &Grid) -> Result<Vec<Region>> {
        use RangeValue::{GlobalOffset, RegionGroupOffset, RegionOffset};
        let has_regions = self.has_resource(|it| matches!(it, Resource::Range(RegionOffset | RegionGroupOffset, _)));
        let resizable = self.has_resource(|it| matches!(it, Resource::WorkgroupSize(_)));
        if !(grid.is_uniform() || has_regions && resizable) {
            let (global, local) = (show(grid.global), show(grid.local));
            fail!(
                Argument,
                "work-groups of {local} do not divide a range of {global}; \
                 compile with -cl-arm-non-uniform-work-group-size to allow smaller ones at the edges"
            );
        }
        let has_offset = |it: &Resource| matches!(it, Resource::GlobalOffset(_) | Resource::Range(GlobalOffset, _));
        if grid.offset != [0; 3] && !has_regions && !self.has_resource(has_offset) {
            fail!(Argument, "the module has no use for a global offset");
        }
        let tells_parts_apart = |variable: &reflect::Variable| {
            let number = variable.decorations.get(decoration::BuiltIn);
            matches!(number, Some(built_in::GlobalInvocationId | built_in::WorkgroupId | built_in::NumWorkgroups))
        };
        if !has_regions
            && let Err(error) = self.device.check_group_count(grid.groups())
            && self.reflection.variables.iter().any(tells_parts_apart)
        {
            return Err(Error::TooManyGroups(error.to_string()));
        }
        Ok(grid.regions(self.device.limits().max_compute_work_group_count))
    }

    /// The sizes that the caller chose. The pipeline cannot check them, as the lengths of such arrays may be derived.
    fn check_local_arguments(&self, arguments: &[Argument]) -> Result<()> {
        let sizes = arguments.iter().map(|it| if let Argument::Local(bytes) = it { *bytes as u64 } else { 0 });
        self.device.check_local_memory(sizes.fold(0, u64::saturating_add))
    }
}

/// Everything that the device is told for one dispatch.
#[derive(Clone)]
struct Launch<'a> {
    device: &'a Device,
    slots: Vec<Slot>,
    /// The buffers that hold by-value arguments, while they are filled.
    blocks: BTreeMap<reflect::Slot, (DescriptorType, Vec<u8>)>,
    push: Vec<u8>,
    constants: Specialization,
}

impl Launch<'_> {
    fn pass_arguments(&mut self, kernel: &Kernel, arguments: &[Argument]) -> Result<()> {
        let argument = |ordinal: u32| arguments.get(ordinal as usize).unwrap_or(&Argument::None);
        for parameter in &kernel.arguments {
            let mut value = argument(parameter.ordinal).clone();
            // A kernel that asks for a sampler's mask scales the coordinates itself.
            if let Argument::Sampler(sampler) = &mut value {
                sampler.check()?;
                sampler.normalized |= kernel.properties.iter().any(|it| it.ordinal == parameter.ordinal);
            }
            self.pass(parameter.kind, value).map_err(|error| match error {
                Error::Argument(cause) => Error::Argument(format!("argument `{}`: {cause}", parameter.info.name)),
                other => other,
            })?;
        }
        for reflect::ArgumentProperty { ordinal, property, place } in &kernel.properties {
            let value = match (property, argument(*ordinal)) {
                (Property::ImageChannelOrder, Argument::Image(image)) => image.format().order as u32,
                (Property::ImageChannelDataType, Argument::Image(image)) => image.format().channel as u32,
                (Property::SamplerMask, Argument::Sampler(sampler)) => sampler.mask(),
                _ => fail!(Argument, "argument {ordinal} has no {}", property.name().replace('_', " ")),
            };
            self.place(*place, &value.to_le_bytes())?;
        }
        Ok(())
    }

    fn pass(&mut self, kind: ArgumentKind, value: Argument) -> Result<()> {
        use DescriptorType as Type;
        match (kind, value) {
            (ArgumentKind::Value(place), Argument::Value(bytes)) => {
                // A vector of three is reported without its padding.
                let (given, size) = (bytes.len(), place.size as usize);
                if given != size && 3 * given != 4 * size && 4 * given != 3 * size {
                    fail!(Argument, "it takes {size} bytes, and {given} were given");
                }
                self.place(place, &bytes)
            }
            (ArgumentKind::Value(_), _) => fail!(Argument, "it is passed by value"),
            (ArgumentKind::Workgroup { .. }, Argument::None) => Ok(()),
            (ArgumentKind::Workgroup { spec_id, element_size }, Argument::Local(bytes)) => {
                let length = bytes.div_ceil(element_size.max(1) as usize).clamp(1, u32::MAX as usize);
                self.specialize(&[spec_id], &[length as u32]);
                Ok(())
            }
            (ArgumentKind::Workgroup { .. }, _) => fail!(Argument, "it needs a size of local memory"),
            (
                ArgumentKind::Pointer(_) | ArgumentKind::Descriptor(Type::StorageBuffer | Type::UniformBuffer, _),
                value,
            ) => match value {
                Argument::Buffer(buffer) => {
                    self.check_constant_size(kind, &buffer)?;
                    self.pass_buffer(kind, Some(&buffer))
                }
                Argument::None => self.pass_buffer(kind, None),
                _ => fail!(Argument, "it needs a buffer"),
            },
            (ArgumentKind::Descriptor(descriptor_type, slot), value) => {
                let descriptor = match (descriptor_type, value) {
                    (Type::Sampler, Argument::Sampler(sampler)) => Descriptor::Sampler(sampler),
                    (Type::Sampler, _) => fail!(Argument, "it needs a sampler"),
                    (_, Argument::Image(image)) => Descriptor::of_image(descriptor_type, image),
                    _ => fail!(Argument, "it needs an image"),
                };
                self.bind(slot, descriptor);
                Ok(())
            }
        }
    }

    fn check_constant_size(&self, kind: ArgumentKind, buffer: &Buffer) -> Result<()> {
        let (len, limit) = (buffer.len(), self.device.limits().max_uniform_buffer_range);
        if matches!(kind, ArgumentKind::Descriptor(DescriptorType::UniformBuffer, _)) && len > limit as usize {
            fail!(
                Argument,
                "it has {len} bytes, and a uniform buffer at most {limit}; compile with `--constant-arguments storage`"
            );
        }
        Ok(())
    }

    /// Only an address can be null. A descriptor gets an empty buffer instead.
    fn pass_buffer(&mut self, kind: ArgumentKind, buffer: Option<&Buffer>) -> Result<()> {
        match kind {
            ArgumentKind::Descriptor(descriptor_type, slot) => {
                let buffer = buffer.map_or_else(|| Buffer::zeroed(self.device, 0), |buffer| Ok(buffer.clone()))?;
                self.bind(slot, Descriptor::of_buffer(descriptor_type, buffer));
                Ok(())
            }
            ArgumentKind::Pointer(place) => {
                buffer.map_or(Ok(()), |buffer| self.device.check_owns(buffer.device()))?;
                self.place(place, &buffer.map_or(Ok(0), Buffer::address)?.to_le_bytes())
            }
            _ => fail!(Module, "the reflection passes a buffer by neither a descriptor nor an address"),
        }
    }

    /// Tells the kernel one thing about the module or the range.
    fn describe(&mut self, resource: &Resource, grid: &Grid, region: &Region) -> Result<()> {
        match *resource {
            Resource::WorkgroupSize(ids) => self.specialize(&ids, &region.local),
            Resource::GlobalOffset(ids) => self.specialize(&ids, &grid.offset),
            Resource::WorkDim(id) => self.specialize(&[id], &[grid.dimensions]),
            Resource::SubgroupMaxSize(id) => {
                self.specialize(&[id], &[self.device.features().properties_1_1.subgroup_size]);
            }
            Resource::LiteralSampler { slot, mask } => self.bind(slot, Descriptor::Sampler(Sampler::from_mask(mask))),
            Resource::Range(value, place) => {
                let numbers = match value {
                    RangeValue::GlobalOffset => grid.offset,
                    RangeValue::EnqueuedLocalSize => grid.local,
                    RangeValue::GlobalSize => grid.global,
                    RangeValue::NumWorkgroups => grid.groups(),
                    RangeValue::RegionGroupOffset => region.first_group,
                    RangeValue::RegionOffset => {
                        std::array::from_fn(|axis| grid.offset[axis] + region.first_group[axis] * grid.local[axis])
                    }
                };
                self.place(place, numbers.map(u32::to_le_bytes).as_flattened())?;
            }
            Resource::ConstantData { .. }
            | Resource::ProgramScopeVariables { .. }
            | Resource::PointerRelocation { .. }
            | Resource::PrintfBuffer { .. }
            | Resource::PrintfInfo { .. }
            | Resource::WorkgroupVariableSize { .. } => {}
        }
        Ok(())
    }

    fn specialize(&mut self, ids: &[u32], values: &[u32]) {
        self.constants.extend(ids.iter().zip(values).map(|(&id, value)| (id, value.to_le_bytes().to_vec())));
    }

    fn bind(&mut self, reflect::Slot { set, binding }: reflect::Slot, descriptor: Descriptor) {
        self.slots.push(Slot { set, binding, count: 1, descriptor });
    }

    /// Writes into the push constants, or into the buffer that `place` names.
    fn place(&mut self, place: Place, bytes: &[u8]) -> Result<()> {
        let (start, size, limits) = (place.offset as usize, place.size as usize, self.device.limits());
        let (block, what, limit) = match place.buffer {
            Some((descriptor_type, slot)) => {
                let block = &mut self.blocks.entry(slot).or_insert((descriptor_type, Vec::new())).1;
                (block, "bytes of arguments", limits.max_storage_buffer_range)
            }
            None => (&mut self.push, "bytes of push constants", limits.max_push_constants_size),
        };
        self.device.check_limit(what, (start + size) as u64, limit)?;
        block.resize(block.len().max((start + size).next_multiple_of(4)), 0);
        let bytes = &bytes[..size.min(bytes.len())];
        block[start..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn finish_blocks(&mut self) -> Result<()> {
        for (slot, (descriptor_type, mut bytes)) in std::mem::take(&mut self.blocks) {
            bytes.resize(bytes.len().next_multiple_of(16), 0);
            self.bind(slot, Descriptor::of_buffer(descriptor_type, Buffer::new(self.device, &bytes)?));
        }
        Ok(())
    }
}

impl Descriptor {
    pub(crate) fn of_buffer(descriptor_type: DescriptorType, buffer: Buffer) -> Descriptor {
        match descriptor_type {
            DescriptorType::UniformBuffer => Descriptor::UniformBuffer(buffer),
            _ => Descriptor::StorageBuffer(buffer),
        }
    }

    pub(crate) fn of_image(descriptor_type: DescriptorType, image: Image) -> Descriptor {
        match descriptor_type {
            DescriptorType::StorageImage => Descriptor::StorageImage(image),
            DescriptorType::UniformTexelBuffer => Descriptor::UniformTexels(image),
            DescriptorType::StorageTexelBuffer => Descriptor::StorageTexels(image),
            _ => Descriptor::SampledImage(image),
        }
    }
}
