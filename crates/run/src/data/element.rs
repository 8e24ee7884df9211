//! The layout of one element of an array: a scalar, a vector, or a struct of them.

use std::fmt;

use super::Scalar;

/// The scalars of a type, in order, with their places in memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Element {
    /// Each scalar's offset and type. There is at least one, and all lie within `size`.
    pub(crate) fields: Vec<(usize, Scalar)>,
    pub(crate) size: usize,
}

impl Element {
    /// `lanes` scalars with no padding.
    pub fn dense(scalar: Scalar, lanes: usize) -> Element {
        let lanes = lanes.max(1);
        Element { fields: (0..lanes).map(|lane| (lane * scalar.size(), scalar)).collect(), size: lanes * scalar.size() }
    }

    /// The OpenCL C type with this name, such as `float3`, or a struct of such members, such as `int+float4`.
    pub fn from_name(name: &str) -> Option<Element> {
        let (mut fields, mut size, mut alignment) = (Vec::new(), 0usize, 1);
        for member in name.split('+') {
            let base = member.trim_end_matches(|it: char| it.is_ascii_digit());
            let scalar = Scalar::from_name(base)?;
            let lanes = match &member[base.len()..] {
                "" => 1,
                digits => digits.parse().ok().filter(|lanes| [2, 3, 4, 8, 16].contains(lanes))?,
            };
            let member_size = usize::next_power_of_two(lanes) * scalar.size();
            let start = size.next_multiple_of(member_size);
            fields.extend((0..lanes).map(|lane| (start + lane * scalar.size(), scalar)));
            (size, alignment) = (start + member_size, alignment.max(member_size));
        }
        Some(Element { fields, size: size.next_multiple_of(alignment) })
    }

    /// The layout `{SIZE: OFFSET TYPE, ...}` that the compiler's option `--argument-layouts` puts after a type's name.
    pub(crate) fn from_layout(layout: &str) -> Option<Element> {
        let (size, fields) = layout.strip_prefix('{')?.strip_suffix('}')?.split_once(": ")?;
        let size = size.parse::<u32>().ok()? as usize;
        let field = |text: &str| {
            let (offset, name) = text.split_once(' ')?;
            let (offset, scalar) = (offset.parse::<u32>().ok()? as usize, Scalar::from_name(name)?);
            (offset + scalar.size() <= size).then_some((offset, scalar))
        };
        Some(Element { fields: fields.split(", ").map(field).collect::<Option<_>>()?, size })
    }

    /// The distance in bytes from one element to the next.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The number of scalars.
    pub fn lanes(&self) -> usize {
        self.fields.len()
    }

    /// The type of the scalars, if they all have the same.
    pub fn scalar(&self) -> Option<Scalar> {
        let first = self.fields[0].1;
        self.fields.iter().all(|&(_, scalar)| scalar == first).then_some(first)
    }

    /// The offset and type of a scalar, counting through an array of such elements.
    pub(crate) fn locate(&self, index: usize) -> (usize, Scalar) {
        let (offset, scalar) = self.fields[index % self.lanes()];
        (index / self.lanes() * self.size + offset, scalar)
    }

    /// Whether an array of such elements is just its scalars, all of one type, one after another.
    pub(crate) fn is_dense(&self) -> bool {
        self.scalar().is_some_and(|scalar| *self == Element::dense(scalar, self.lanes()))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, run) in self.fields.chunk_by(|a, b| a.1 == b.1).enumerate() {
            write!(f, "{}{}", if index > 0 { "+" } else { "" }, run[0].1)?;
            if run.len() > 1 {
                write!(f, "{}", run.len())?;
            }
        }
        Ok(())
    }
}
