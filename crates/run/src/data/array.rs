//! Arrays on the host, laid out as the device wants them.

use std::fmt;
use std::path::Path;

use super::{Description, Element, Number, Scalar, for_each_item, npy, picture};
use crate::error::{Error, Result, fail};
use crate::gpu::ChannelOrder;

/// Storage buffers and `size_t` have 32-bit ranges, so nothing larger could be bound.
const MAX_BYTES: usize = u32::MAX as usize;

/// Elements in one or more dimensions.
#[derive(Debug, Clone, PartialEq)]
pub struct Array {
    pub(crate) element: Element,
    pub(crate) extent: Vec<usize>,
    pub(crate) bytes: Vec<u8>,
    /// What the lanes mean, if the elements are pixels.
    pub(crate) order: Option<ChannelOrder>,
}

impl Array {
    /// An array of zeros. `extent` starts with the dimension that varies fastest, as a range of work-items does.
    pub fn zeroed(element: Element, extent: Vec<usize>) -> Result<Array> {
        let len = extent.iter().try_fold(element.size, |len, &side| len.checked_mul(side));
        let Some(len) = len.filter(|&len| len <= MAX_BYTES) else {
            fail!(Argument, "an array takes at most 4 GiB");
        };
        Ok(Array { element, extent, bytes: vec![0; len], order: None })
    }

    /// A one-dimensional array of these bytes.
    pub fn from_bytes(element: Element, bytes: Vec<u8>) -> Result<Array> {
        if !bytes.len().is_multiple_of(element.size) {
            fail!(Argument, "{} bytes are not a whole number of {element}, which takes {}", bytes.len(), element.size);
        }
        Ok(Array { extent: vec![bytes.len() / element.size], element, bytes, order: None })
    }

    /// A one-dimensional array of the numbers in a list (see [`for_each_item`]).
    pub fn parse(element: Element, list: &str) -> Result<Array> {
        let (mut bytes, mut count) = (Vec::new(), 0);
        for_each_item(list, &mut |item| {
            let (offset, scalar) = element.locate(count);
            bytes.resize((count / element.lanes() + 1) * element.size, 0);
            Number::parse(scalar, item)?.write(&mut bytes[offset..]);
            count += 1;
            Ok(())
        })?;
        check_whole_elements(&element, count)?;
        Array::from_bytes(element, bytes)
    }

    /// What the text of an argument means for a pointer to `declared`, such as `1,2,3`, `zeros:4x4` or `data.npy`.
    pub fn from_argument(text: &str, declared: Option<&Element>) -> Result<Array> {
        Description::parse("", text, Path::new(""))?.to_array(declared)
    }

    /// The type of the elements.
    pub fn element(&self) -> &Element {
        &self.element
    }

    /// The number of elements in each dimension, starting with the one that varies fastest.
    pub fn extent(&self) -> &[usize] {
        &self.extent
    }

    /// The bytes, with the elements' padding.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.bytes.len() / self.element.size
    }

    /// Every scalar of every element.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        (0..self.count() * self.element.lanes()).map(|index| self.number(index))
    }

    /// The scalars of each element in turn.
    pub(crate) fn elements(&self) -> impl Iterator<Item = impl Iterator<Item = Number>> {
        let fields = &self.element.fields;
        let scalars =
            |bytes| fields.iter().map(move |&(offset, scalar)| Number::read(scalar, <[u8]>::split_at(bytes, offset).1));
        self.bytes.chunks_exact(self.element.size).map(scalars)
    }

    pub(crate) fn number(&self, index: usize) -> Number {
        let (offset, scalar) = self.element.locate(index);
        Number::read(scalar, &self.bytes[offset..])
    }

    /// Sets every scalar to what `produce` gives for its position and type.
    pub(crate) fn fill(&mut self, produce: &mut impl FnMut(usize, Scalar) -> Result<Number>) -> Result<()> {
        let Element { fields, size } = &self.element;
        for (position, bytes) in self.bytes.chunks_exact_mut(*size).enumerate() {
            for (lane, &(offset, scalar)) in fields.iter().enumerate() {
                produce(position * fields.len() + lane, scalar)?.write(&mut bytes[offset..]);
            }
        }
        Ok(())
    }

    /// The same numbers as elements of another type. A first dimension that matches its lanes becomes them.
    pub(crate) fn convert(self, element: Element) -> Result<Array> {
        let (lanes, total) = (element.lanes(), self.numbers().len());
        let mut extent = self.extent.clone();
        if self.element.lanes() != lanes {
            if self.element.lanes() > 1 {
                extent.insert(0, self.element.lanes());
            }
            match extent[..] {
                [] | [_] => {
                    check_whole_elements(&element, total)?;
                    extent = vec![total / lanes];
                }
                [first, ..] if first == lanes => drop(extent.remove(0)),
                [first, ..] if first.is_multiple_of(lanes) => extent[0] /= lanes,
                [first, ..] => fail!(Argument, "its last axis has {first} numbers, and {element} has {lanes}"),
            }
        }
        if element.is_dense() && self.element.is_dense() && element.scalar() == self.element.scalar() {
            return Ok(Array { element, extent, ..self });
        }
        let mut converted = Array::zeroed(element, extent)?;
        let mut numbers = self.elements().flatten();
        converted.fill(&mut |_, scalar| numbers.next().expect("both have as many numbers").convert(scalar))?;
        Ok(converted)
    }

    /// The contents of a file of the format that `path`'s extension names: `.npy`, `.png`, or else the bare bytes.
    pub fn encode(&self, path: &Path) -> Result<Vec<u8>> {
        let encoded = match extension(path).as_str() {
            "npy" => npy::encode(self),
            "png" => picture::encode(self),
            _ => Ok(self.bytes.clone()),
        };
        encoded.map_err(in_file(path))
    }

    /// The type and the sizes, as in `float4:640x480`.
    pub fn type_and_size(&self) -> String {
        let sizes: Vec<_> = self.extent.iter().map(usize::to_string).collect();
        format!("{}:{}", self.element, if sizes.is_empty() { "1".to_owned() } else { sizes.join("x") })
    }
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Blames an error on a file.
pub(super) fn in_file(path: &Path) -> impl Fn(Error) -> Error {
    move |cause| Error::File { path: path.to_owned(), cause: cause.to_string() }
}

fn check_whole_elements(element: &Element, numbers: usize) -> Result<()> {
    if !numbers.is_multiple_of(element.lanes()) {
        fail!(Argument, "each {element} takes {} numbers, and there are {numbers} in all", element.lanes());
    }
    Ok(())
}

impl fmt::Display for Array {
    /// One row to a line. The alternate form (`{:#}`) leaves out the middle of long rows and of tall arrays.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (lanes, width) = (self.element.lanes(), self.extent.first().map_or(1, |&width| width.max(1)));
        let rows = self.count() / width;
        let columns_kept = if rows > 1 { 8 } else { 32 }.max(lanes) / lanes;
        let (rows_kept, columns_kept) = if f.alternate() { (8, columns_kept) } else { (rows, width) };
        for (line, row) in ends(rows, rows_kept).enumerate() {
            f.write_str(if line > 0 { "\n" } else { "" })?;
            let Some(row) = row else {
                f.write_str("...")?;
                continue;
            };
            for (place, column) in ends(width, columns_kept).enumerate() {
                f.write_str(if place > 0 { ", " } else { "" })?;
                let Some(column) = column else {
                    f.write_str("...")?;
                    continue;
                };
                let first = (row * width + column) * lanes;
                for lane in 0..lanes {
                    let before = if lane > 0 {
                        ", "
                    } else if lanes > 1 {
                        "("
                    } else {
                        ""
                    };
                    write!(f, "{before}{}", self.number(first + lane))?;
                }
                f.write_str(if lanes > 1 { ")" } else { "" })?;
            }
        }
        Ok(())
    }
}

/// The first and the last `kept` positions below `len`, with `None` for any gap between them.
fn ends(len: usize, kept: usize) -> impl Iterator<Item = Option<usize>> {
    let (head, tail) = if len > 2 * kept { (kept, len - kept) } else { (len, len) };
    (0..head).map(Some).chain((head < tail).then_some(None)).chain((tail..len).map(Some))
}
