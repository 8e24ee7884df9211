//! NumPy's `.npy` files: a magic string, a Python dictionary that describes the array, and its numbers.

use super::{Array, Element, Scalar};
use crate::error::{Error, Result, fail};

const MAGIC: &[u8] = b"\x93NUMPY";

/// Reads any array of booleans, integers, floats or complex numbers, in either byte order and either axis order.
pub(super) fn decode(file: &[u8]) -> Result<Array> {
    let damaged = || Error::Argument("its header is damaged".to_owned());
    let (header_len, rest) = match file.strip_prefix(MAGIC) {
        Some([1, _, a, b, rest @ ..]) => (u16::from_le_bytes([*a, *b]).into(), rest),
        Some([2 | 3, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]) as usize, rest),
        _ => fail!(Argument, "it is not a NumPy file of version 1, 2 or 3"),
    };
    let (header, data) = rest.split_at_checked(header_len).ok_or_else(damaged)?;
    let header: String = String::from_utf8_lossy(header).replace('"', "'").split_whitespace().collect();
    let entry = |key: &str| header.split_once(&format!("'{key}':")).map(|(_, value)| value).ok_or_else(damaged);

    let Some((descriptor, _)) = entry("descr")?.strip_prefix('\'').and_then(|text| text.split_once('\'')) else {
        fail!(Argument, "it holds records; save their bytes with `array.tofile()`, or each field on its own");
    };
    let Some(element) = element_of(descriptor.trim_start_matches(['<', '>', '|', '='])) else {
        fail!(Argument, "its type `{descriptor}` has no counterpart on a device");
    };
    let (shape, _) = entry("shape")?.strip_prefix('(').and_then(|text| text.split_once(')')).ok_or_else(damaged)?;
    let sides = shape.split(',').filter(|side| !side.is_empty()).map(|side| side.trim_end_matches('L').parse());
    let shape = sides.collect::<Result<Vec<usize>, _>>().map_err(|_| damaged())?;
    let expected = shape.iter().fold(element.size(), |len, &side| len.saturating_mul(side));
    if data.len() != expected {
        fail!(Argument, "its header promises {expected} bytes of data, and there are {}", data.len());
    }

    let mut bytes = match entry("fortran_order")? {
        order if order.starts_with("True") => to_c_order(data, &shape, element.size()),
        order if order.starts_with("False") => data.to_vec(),
        _ => return Err(damaged()),
    };
    if descriptor.starts_with('>') {
        bytes.chunks_mut(element.size() / element.lanes()).for_each(<[u8]>::reverse);
    }
    Ok(Array { element, extent: shape.into_iter().rev().collect(), bytes, order: None })
}

fn element_of(descriptor: &str) -> Option<Element> {
    let mut letters = descriptor.chars();
    let (kind, size) = (letters.next()?, letters.as_str().parse::<usize>().ok()?);
    match kind {
        'b' if size == 1 => Some(Element::dense(Scalar::Uchar, 1)),
        'c' if size.is_multiple_of(2) => Some(Element::dense(Scalar::of_kind('f', size / 2)?, 2)),
        _ => Some(Element::dense(Scalar::of_kind(kind, size)?, 1)),
    }
}

/// Reorders items whose first axis varies fastest so that the last does.
fn to_c_order(data: &[u8], shape: &[usize], item_size: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(data.len());
    let count = data.len() / item_size;
    let long_axes: Vec<_> = shape.iter().rev().filter(|&&side| side > 1).collect();
    for index in 0..count {
        let (mut rest, mut stride, mut source) = (index, count, 0);
        for &side in &long_axes {
            stride /= side;
            source += rest % side * stride;
            rest /= side;
        }
        bytes.extend_from_slice(&data[source * item_size..][..item_size]);
    }
    bytes
}

/// Writes an array whose scalars have one type. The lanes of a vector become the last axis.
pub(super) fn encode(array: &Array) -> Result<Vec<u8>> {
    let Some(scalar) = array.element.scalar() else {
        fail!(Argument, "{} mixes types; save its bytes in a .bin file", array.element);
    };
    let lanes = array.element.lanes();
    let axes = array.extent.iter().rev().copied().chain((lanes > 1).then_some(lanes));
    let shape: String = axes.map(|side| format!("{side},")).collect();
    let (kind, size) = (scalar.kind(), scalar.size());
    let header = format!("{{'descr': '<{kind}{size}', 'fortran_order': False, 'shape': ({shape}), }}");
    // The data starts on a multiple of 64 bytes, after the magic string, a version, the header's length and a newline.
    let prefix = MAGIC.len() + 4;
    let header_len = (prefix + header.len() + 1).next_multiple_of(64) - prefix;

    let mut file = [MAGIC, &[1, 0], &(header_len as u16).to_le_bytes(), header.as_bytes()].concat();
    file.resize(prefix + header_len - 1, b' ');
    file.push(b'\n');
    file.extend(array.clone().convert(Element::dense(scalar, lanes))?.bytes);
    Ok(file)
}
