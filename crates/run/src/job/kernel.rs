//! A job whose entry point is an OpenCL kernel.

use tephrite_spirv::reflect::{self, ArgumentKind, DescriptorType, Kernel, Type};

use super::arguments::{Arguments, SAME};
use super::outcome::{Memory, Outcome, Value};
use super::types::ImageType;
use super::{Job, Stage};
use crate::data::{Element, Number, Scalar};
use crate::error::{Result, fail};
use crate::gpu::{Buffer, ChannelOrder, ChannelType, ImageFormat, Specialization};
use crate::kernel::Argument;
use crate::parameter::{declared_element, is_buffer, is_writable, name_of, signature};

pub(super) fn run(job: &Job, stage: Stage<'_>, kernel: &Kernel, constants: Specialization) -> Result<Outcome> {
    let is_known = |name: &str| kernel.arguments.iter().any(|parameter| name_of(parameter) == name);
    let arguments = Arguments::new(job, signature(kernel), is_known)?;
    let mut call = Call { stage, arguments, values: Vec::new() };
    let names: Vec<_> = kernel.arguments.iter().map(name_of).collect();
    let mut parameters: Vec<_> = names.iter().map(String::as_str).zip(&kernel.arguments).collect();
    let is_missing =
        |&&(name, parameter): &&(_, _)| call.arguments.text(name).is_none() && !call.has_default(parameter);
    call.arguments.refuse_missing(&parameters.iter().filter(is_missing).map(|&(name, _)| name).collect::<Vec<_>>())?;

    let reflected = kernel.arguments.iter().map(|parameter| parameter.ordinal.saturating_add(1)).max().unwrap_or(0);
    let count = kernel.argument_count.unwrap_or(0).max(reflected);
    if count > u16::MAX.into() {
        fail!(Module, "the reflection gives `{}` {count} parameters", kernel.name);
    }
    let mut list = vec![Argument::None; count as usize];
    let is_alias = |name| call.arguments.text(name).is_some_and(|text| text.starts_with(SAME));
    parameters.sort_by_key(|&(name, _)| (is_alias(name), call.arguments.must_wait(name)));
    for (name, parameter) in parameters {
        let argument = call.argument(name, parameter);
        list[parameter.ordinal as usize] = argument.map_err(|error| call.arguments.blame(name, error))?;
    }
    let range = call.arguments.range()?;
    let report = stage.program.launch_specialized(&kernel.name, &list, &range, constants)?;
    call.values.sort_by_key(|value| names.iter().position(|name| *name == value.name));
    Ok(Outcome { report, size: range.global, values: call.values })
}

struct Call<'a> {
    stage: Stage<'a>,
    arguments: Arguments<'a>,
    values: Vec<Value>,
}

impl Call<'_> {
    /// Whether a parameter is a `local` array with a declared length.
    fn has_default(&self, parameter: &reflect::Argument) -> bool {
        let constants = &self.stage.program.reflection.spec_constants;
        matches!(parameter.kind, ArgumentKind::Workgroup { spec_id, .. }
            if constants.iter().any(|constant| constant.id == spec_id && constant.default > 1))
    }

    fn argument(&mut self, name: &str, parameter: &reflect::Argument) -> Result<Argument> {
        let Some(text) = self.arguments.text(name) else { return Ok(Argument::None) };
        match parameter.kind {
            ArgumentKind::Value(place) => self.value(name, parameter, place.size as usize),
            ArgumentKind::Workgroup { element_size, .. } => match Number::parse(Scalar::Uint, text) {
                Ok(length) => Ok(Argument::Local(length.bits as usize * element_size as usize)),
                Err(_) => fail!(Argument, "local memory is given as its number of elements, not as `{text}`"),
            },
            ArgumentKind::Descriptor(DescriptorType::Sampler, _) => Ok(Argument::Sampler(text.parse()?)),
            _ if is_buffer(parameter) => self.buffer(name, parameter, text),
            _ => self.image(name, parameter),
        }
    }

    fn value(&self, name: &str, parameter: &reflect::Argument, size: usize) -> Result<Argument> {
        let (description, declared) = (self.arguments.describe(name, Some(&[1]))?, declared_element(parameter));
        if description.is_generated() && !description.has_type() && declared.is_none() {
            let bytes = self.arguments.describe(name, Some(&[size]))?.to_array(Some(&Element::dense(Scalar::Uchar, 1)));
            return Ok(Argument::Value(bytes?.bytes));
        }
        let array = description.to_array(declared.as_ref())?;
        // The reflection leaves out the padding of a vector of three.
        let is_padded = array.count() == 1 || description.has_type();
        let fits = array.bytes.len() == size || (is_padded && 3 * array.bytes.len() == 4 * size);
        if !fits && description.has_type() {
            fail!(Argument, "it takes {size} bytes, and {} takes {}", array.type_and_size(), array.bytes.len());
        } else if !fits {
            fail!(Argument, "it takes one {}, and {} were given", array.element, array.count());
        }
        Ok(Argument::Value(array.bytes))
    }

    fn buffer(&mut self, name: &str, parameter: &reflect::Argument, text: &str) -> Result<Argument> {
        if text == "null" {
            return Ok(Argument::None);
        }
        let writable = is_writable(parameter);
        if let Some(other) = text.strip_prefix(SAME) {
            let found = self.values.iter().find(|value| value.name == other).cloned();
            let Some(ref value @ Value { memory: Memory::Buffer(ref buffer, _), .. }) = found else {
                fail!(Argument, "no buffer is given as `{other}`");
            };
            self.values.push(Value { name: name.to_owned(), writable, ..value.clone() });
            return Ok(Argument::Buffer(buffer.clone()));
        }
        let array = self.arguments.describe(name, None)?.to_array(declared_element(parameter).as_ref())?;
        let buffer = Buffer::new(&self.stage.program.device, array.bytes())?;
        self.arguments.offer_extent(name, array.extent(), writable);
        self.values.push(Value::new(name, writable, Memory::Buffer(buffer.clone(), 0), array));
        Ok(Argument::Buffer(buffer))
    }

    fn image(&mut self, name: &str, parameter: &reflect::Argument) -> Result<Argument> {
        let description = self.arguments.describe(name, None)?;
        let mut types = self.image_types(parameter)?;
        // A kernel may read one image as several types, and a signed image is read through any integer type.
        if let Some(sampled) = description.sampled_type() {
            types.retain(|it| it.sampled.is_float() == sampled.is_float());
            types.iter_mut().for_each(|it| it.sampled = sampled);
        }
        let image_type = match types.pop() {
            Some(image_type) => image_type,
            None => self.image_types(parameter)?.swap_remove(0),
        };
        let (image, array) = image_type.create(&self.stage.program.device, &description)?;
        self.arguments.offer_extent(name, array.extent(), is_writable(parameter));
        self.values.push(Value::new(name, is_writable(parameter), Memory::Image(image.clone()), array));
        Ok(Argument::Image(image))
    }

    /// The types that the kernel gives an image, or, if it never touches it, one that follows from its type's name.
    fn image_types(&self, parameter: &reflect::Argument) -> Result<Vec<ImageType>> {
        let reflection = &self.stage.program.reflection;
        let bindings = reflection.variables_of(self.stage.entry_point).filter_map(|it| reflection.binding(it));
        let images = bindings.filter_map(|binding| match (parameter.kind, &reflection[binding.element]) {
            (ArgumentKind::Descriptor(_, slot), Type::Image(image)) if slot == binding.slot => Some(image),
            _ => None,
        });
        let mut types = images.map(|image| ImageType::of(reflection, image)).collect::<Result<Vec<_>>>()?;
        let type_name = parameter.info.type_name.as_deref().unwrap_or("");
        if types.is_empty() {
            types.push(ImageType::named(type_name));
        }
        if type_name.contains("depth") {
            let depth = ImageFormat { order: ChannelOrder::Depth, channel: ChannelType::Float };
            types.iter_mut().for_each(|it| it.format = Some(depth));
        }
        Ok(types)
    }
}
