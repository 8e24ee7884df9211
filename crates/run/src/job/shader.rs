//! Gives arguments to entry points that only their own declarations describe: GLSL, and the graphics stages of C.

use tephrite_spirv::reflect::{self, Binding, DescriptorType, Reflection, Type, TypeId, Variable};
use tephrite_spirv::{decoration, storage_class};

use super::arguments::Arguments;
use super::blocks::{self, Field};
use super::outcome::{Memory, Value};
use super::types::{self, ImageType};
use super::{Job, Stage};
use crate::data::{Array, Element, Scalar};
use crate::error::{Result, fail};
use crate::gpu::{Buffer, Descriptor, Device, Sampler, Slot, VertexInput};

/// Something that an argument can name.
struct Parameter<'a> {
    /// The first is the usual one.
    names: Vec<String>,
    type_name: String,
    writable: bool,
    role: Role<'a>,
}

enum Role<'a> {
    /// Part of the block with this index.
    Member(usize, Field),
    /// All of the block with this index. Members that are also given are written over it.
    Block(usize, Field),
    Image(&'a Reflection, Binding<'a>, reflect::Image),
    Sampler(Binding<'a>),
    Vertices {
        location: u32,
        scalar: Scalar,
        lanes: usize,
    },
}

/// A buffer, or without a binding the push constants.
struct Block<'a> {
    binding: Option<Binding<'a>>,
    size: u64,
    /// The arrays to put in it, each with its parameter's name, whether it is writable, and its offset.
    parts: Vec<(String, bool, usize, Array)>,
}

/// The parameters of the stages of one pipeline. What several stages declare is there once.
#[derive(Default)]
pub(super) struct Interface<'a> {
    parameters: Vec<Parameter<'a>>,
    blocks: Vec<Block<'a>>,
}

/// Arguments that have been put on the device.
#[derive(Default)]
pub(super) struct Bound {
    pub slots: Vec<Slot>,
    pub push_constants: Vec<u8>,
    pub inputs: Vec<VertexInput>,
    pub values: Vec<Value>,
}

/// A variable's name without the `entry::` that parameters of C functions have.
pub(super) fn short_name(variable: &Variable) -> &str {
    variable.name.rsplit(':').next().unwrap_or("")
}

fn names_of(candidates: &[&str]) -> Vec<String> {
    candidates.iter().filter(|name| !name.is_empty()).map(|&name| name.to_owned()).collect()
}

impl<'a> Interface<'a> {
    pub fn of(stages: &[Stage<'a>]) -> Result<Interface<'a>> {
        let mut interface = Interface::default();
        for stage in stages {
            let reflection = &stage.program.reflection;
            for binding in reflection.bindings(stage.entry_point) {
                interface.add_binding(reflection, binding)?;
            }
            for variable in reflection.variables_in(stage.entry_point, storage_class::PushConstant) {
                interface.add_block(reflection, variable, variable.ty, None, "push");
            }
        }
        Ok(interface)
    }

    fn add_binding(&mut self, reflection: &'a Reflection, binding: Binding<'a>) -> Result<()> {
        let by_number = match binding.slot {
            reflect::Slot { set: 0, binding } => format!("binding{binding}"),
            reflect::Slot { set, binding } => format!("set{set}.binding{binding}"),
        };
        let variable = binding.variable;
        let (names, type_name) = (names_of(&[short_name(variable), &by_number]), reflection.type_name(variable.ty));
        let (role, writable) = match &reflection[binding.element] {
            Type::Struct(_) => {
                self.add_block(reflection, variable, binding.element, Some(binding), &by_number);
                return Ok(());
            }
            Type::Image(image) | Type::SampledImage(image) if !image.depth => (
                Role::Image(reflection, binding, *image),
                image.storage && !variable.decorations.has(decoration::NonWritable),
            ),
            Type::Sampler => (Role::Sampler(binding), false),
            _ => fail!(Argument, "`{}` is a {type_name}, which cannot be given as an argument", names[0]),
        };
        if !self.parameters.iter().any(|known| known.names.contains(&by_number)) {
            self.parameters.push(Parameter { names, type_name, writable, role });
        }
        Ok(())
    }

    fn add_block(
        &mut self,
        reflection: &Reflection,
        variable: &Variable,
        ty: TypeId,
        binding: Option<Binding<'a>>,
        by_number: &str,
    ) {
        let Type::Struct(block) = &reflection[ty] else { return };
        let slot = |binding: Option<Binding<'_>>| binding.map(|it| it.slot);
        let index = self.blocks.iter().position(|it| slot(it.binding) == slot(binding)).unwrap_or(self.blocks.len());
        if index == self.blocks.len() {
            self.blocks.push(Block { binding, size: 0, parts: Vec::new() });
        }
        self.blocks[index].size = self.blocks[index].size.max(reflection.size_of(ty));
        let is_storage = binding.is_some_and(|it| it.descriptor_type == DescriptorType::StorageBuffer);
        let writable = |member| is_storage && blocks::is_writable(&variable.decorations, member);
        let block_names = names_of(&[short_name(variable), &block.name, by_number]);

        for (position, member) in block.members.iter().enumerate() {
            let field = Field::of_member(reflection, member);
            let own = if member.name.is_empty() { format!("member{position}") } else { member.name.clone() };
            let mut names = names_of(&[&member.name]);
            if block.members.len() == 1 {
                names.extend(block_names.iter().cloned());
            }
            names.extend(block_names.iter().map(|block| format!("{block}.{own}")));
            let is_same = |known: &&mut Parameter<'_>| match &known.role {
                Role::Member(block, other) => (*block, other.offset) == (index, field.offset),
                _ => false,
            };
            if let Some(known) = self.parameters.iter_mut().find(is_same) {
                known.names.extend(names);
                continue;
            }
            // A name that an earlier block has taken cannot be the usual one here.
            names.retain(|name| self.parameters.iter().all(|known| !known.names.contains(name)));
            let (type_name, writable) = (reflection.type_name(member.ty), writable(member) || field.is_reference);
            self.parameters.push(Parameter { names, type_name, writable, role: Role::Member(index, field) });
        }
        let has_whole = self.parameters.iter().any(|known| matches!(known.role, Role::Block(it, _) if it == index));
        if block.members.len() > 1 && !has_whole {
            let (role, writable) =
                (Role::Block(index, Field::of_block(reflection, ty)), block.members.iter().any(writable));
            self.parameters.push(Parameter { names: block_names, type_name: String::new(), writable, role });
        }
    }

    pub fn add_vertex_inputs(&mut self, stage: Stage<'_>) -> Result<()> {
        let reflection = &stage.program.reflection;
        for variable in reflection.variables_in(stage.entry_point, storage_class::Input) {
            let Some(location) = variable.decorations.get(decoration::Location) else { continue };
            let names = names_of(&[short_name(variable), &format!("location{location}")]);
            let type_name = reflection.type_name(variable.ty);
            let Some((scalar, lanes @ 1..=4)) = types::vector(reflection, variable.ty).filter(|it| it.0.size() == 4)
            else {
                fail!(
                    Argument,
                    "vertex input `{}` is a {type_name}; only 32-bit scalars and vectors can be given",
                    names[0]
                );
            };
            let role = Role::Vertices { location, scalar, lanes };
            self.parameters.push(Parameter { names, type_name, writable: false, role });
        }
        Ok(())
    }

    /// Matches the job's arguments with the parameters. `outputs` are further names that it may give.
    pub fn arguments<'j>(&self, job: &'j Job, outputs: &[&str]) -> Result<Arguments<'j>> {
        let shown = self.parameters.iter().filter(|it| !matches!(it.role, Role::Block(..)) && !it.names.is_empty());
        let list: Vec<_> = shown.map(|it| format!("{} {}", it.type_name, it.names[0])).collect();
        let is_known = |name: &str| {
            let names_image = |it: &Parameter<'_>, name: &str| matches!(it.role, Role::Image(..)) && it.has_name(name);
            let image = name.strip_suffix(".sampler").unwrap_or(name);
            outputs.contains(&name) || self.parameters.iter().any(|it| it.has_name(name) || names_image(it, image))
        };
        let arguments = Arguments::new(job, format!("parameters: ({})", list.join(", ")), is_known)?;

        let is_given_whole = |block| {
            (self.parameters.iter())
                .any(|it| matches!(it.role, Role::Block(index, _) if index == block) && it.given(&arguments).is_some())
        };
        let is_missing = |it: &&Parameter<'_>| match it.role {
            Role::Block(..) | Role::Sampler(_) => false,
            Role::Member(block, _) if is_given_whole(block) => false,
            _ => it.given(&arguments).is_none(),
        };
        let missing = self.parameters.iter().filter(is_missing).filter_map(|it| it.names.first().map(String::as_str));
        arguments.refuse_missing(&missing.collect::<Vec<_>>())?;
        Ok(arguments)
    }

    /// Puts the arguments on the device.
    pub fn bind(mut self, device: &Device, arguments: &mut Arguments<'_>) -> Result<Bound> {
        let mut bound = Bound::default();
        let mut parameters = std::mem::take(&mut self.parameters);
        parameters.sort_by_key(|it| it.given(arguments).is_some_and(|name| arguments.must_wait(name)));
        for parameter in &parameters {
            let name = parameter.given(arguments).unwrap_or("");
            self.pass(device, arguments, (name, parameter), &mut bound)
                .map_err(|error| arguments.blame(name, error))?;
        }
        self.blocks.into_iter().try_for_each(|block| block.finish(device, &mut bound))?;
        Ok(bound)
    }

    fn pass(
        &mut self,
        device: &Device,
        arguments: &mut Arguments<'_>,
        (name, parameter): (&str, &Parameter<'_>),
        bound: &mut Bound,
    ) -> Result<()> {
        let writable = parameter.writable;
        let sampler = |name: &str, linear| {
            let usual = Sampler { normalized: true, linear, ..Sampler::default() };
            arguments.text(name).map_or(Ok(usual), |words| usual.with_words(words))
        };
        match &parameter.role {
            Role::Sampler(binding) => bound.bind(binding, Descriptor::Sampler(sampler(name, false)?)),
            _ if name.is_empty() => {}
            Role::Image(reflection, binding, image) => {
                let image_type = ImageType::of(reflection, image)?;
                let (image, array) = image_type.create(device, &arguments.describe(name, None)?)?;
                let descriptor = match binding.descriptor_type {
                    DescriptorType::CombinedImageSampler => {
                        let sampler = sampler(&format!("{name}.sampler"), image_type.sampled.is_float())?;
                        Descriptor::Texture(image.clone(), sampler)
                    }
                    other => Descriptor::of_image(other, image.clone()),
                };
                bound.bind(binding, descriptor);
                arguments.offer_extent(name, array.extent(), writable);
                bound.values.push(Value::new(name, writable, Memory::Image(image), array));
            }
            &Role::Vertices { location, scalar, lanes } => {
                let element = Element::dense(scalar, lanes);
                let array = arguments.describe(name, Some(&[]))?.to_array(Some(&element))?.convert(element)?;
                bound.inputs.push(VertexInput { location, scalar, lanes, buffer: Buffer::new(device, array.bytes())? });
            }
            Role::Member(block, field) | Role::Block(block, field) => {
                let mut array = field.fill(&arguments.describe(name, field.extent().as_ref().map(|it| &it[..]))?)?;
                if field.is_array() {
                    arguments.offer_extent(name, array.extent(), writable);
                }
                let mut part_name = name;
                if field.is_reference {
                    let target = Buffer::new(device, array.bytes())?;
                    let address =
                        Array::from_bytes(Element::dense(Scalar::Ulong, 1), target.address()?.to_le_bytes().into())?;
                    bound.values.push(Value::new(name, writable, Memory::Buffer(target, 0), array));
                    (array, part_name) = (address, "");
                }
                let parts = &mut self.blocks[*block].parts;
                let position = if matches!(parameter.role, Role::Block(..)) { 0 } else { parts.len() };
                parts.insert(position, (part_name.to_owned(), writable, field.offset, array));
            }
        }
        Ok(())
    }
}

impl Parameter<'_> {
    fn has_name(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    /// The name under which the job gives it.
    fn given(&self, arguments: &Arguments<'_>) -> Option<&str> {
        self.names.iter().map(String::as_str).find(|name| arguments.text(name).is_some())
    }
}

impl Block<'_> {
    fn finish(self, device: &Device, bound: &mut Bound) -> Result<()> {
        let ends = self.parts.iter().map(|(.., offset, array)| (offset + array.bytes.len()) as u64);
        let size = ends.fold(self.size, u64::max);
        device.check_limit("bytes in a block", size, device.limits().max_storage_buffer_range)?;
        let mut bytes = vec![0; (size as usize).next_multiple_of(4)];
        for (.., offset, array) in &self.parts {
            bytes[*offset..][..array.bytes.len()].copy_from_slice(array.bytes());
        }
        let Some(binding) = self.binding else {
            bound.push_constants = bytes;
            return Ok(());
        };
        let buffer = Buffer::new(device, &bytes)?;
        bound.bind(&binding, Descriptor::of_buffer(binding.descriptor_type, buffer.clone()));
        for (name, writable, offset, array) in self.parts.into_iter().filter(|(name, ..)| !name.is_empty()) {
            bound.values.push(Value::new(&name, writable, Memory::Buffer(buffer.clone(), offset), array));
        }
        Ok(())
    }
}

impl Bound {
    fn bind(&mut self, binding: &Binding<'_>, descriptor: Descriptor) {
        let count = binding.count.unwrap_or(1).try_into().unwrap_or(u32::MAX);
        self.slots.push(Slot { set: binding.slot.set, binding: binding.slot.binding, count, descriptor });
    }
}
