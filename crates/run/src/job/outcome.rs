//! The results of a job, which stay on the device until they are asked for.

use crate::data::{Array, Element};
use crate::error::{Result, fail};
use crate::gpu::{Buffer, Image};
use crate::program::Report;

/// What a job left behind.
pub struct Outcome {
    /// The times, and the output of `printf`.
    pub report: Report,
    /// The number of work-items, or the size of the picture.
    pub size: Vec<u32>,
    pub(super) values: Vec<Value>,
}

/// An argument or an output in the device's memory.
#[derive(Clone)]
pub(super) struct Value {
    pub name: String,
    pub writable: bool,
    pub memory: Memory,
    pub element: Element,
    pub extent: Vec<usize>,
}

#[derive(Clone)]
pub(super) enum Memory {
    /// A buffer from this offset on.
    Buffer(Buffer, usize),
    Image(Image),
}

impl Value {
    /// A value that was made from `array`.
    pub fn new(name: &str, writable: bool, memory: Memory, array: Array) -> Value {
        Value { name: name.to_owned(), writable, memory, element: array.element, extent: array.extent }
    }
}

impl Outcome {
    /// The names of the buffers and images that could be written, in order.
    pub fn outputs(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter(|value| value.writable).map(|value| value.name.as_str())
    }

    /// The contents of a buffer or an image, by the name that it was given under, or of a fragment output.
    pub fn read(&self, name: &str) -> Result<Array> {
        let Some(value) = self.values.iter().find(|value| value.name == name) else {
            let names: Vec<_> = self.values.iter().map(|value| value.name.as_str()).collect();
            fail!(Argument, "there is no buffer or image `{name}`; there are: {}", names.join(", "));
        };
        let mut array = Array::zeroed(value.element.clone(), value.extent.clone())?;
        match &value.memory {
            Memory::Buffer(buffer, offset) => buffer.read_into(*offset, &mut array.bytes)?,
            Memory::Image(image) => (array.bytes, array.order) = (image.read()?, Some(image.format().order)),
        }
        Ok(array)
    }
}
