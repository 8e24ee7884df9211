//! The members of a shader's buffer and push-constant blocks, as things that arguments can name and fill.

use tephrite_spirv::decoration;
use tephrite_spirv::reflect::{ArrayLength, Decorations, Member, Reflection, Type, TypeId};

use super::types;
use crate::data::{Array, Description, Element};
use crate::error::{Result, fail};

/// A member of a block, or the whole of one.
pub(super) struct Field {
    pub offset: usize,
    /// `None` if numbers cannot be listed for the type.
    element: Option<Element>,
    /// The number of elements and of bytes, unless the host chooses them.
    capacity: Option<(usize, usize)>,
    is_array: bool,
    /// Whether the member is a buffer reference. The rest then describes what it points to.
    pub is_reference: bool,
}

impl Field {
    pub fn of_member(reflection: &Reflection, member: &Member) -> Field {
        let offset = member.offset().unwrap_or(0) as usize;
        match reflection[member.ty] {
            Type::Pointer { pointee, .. } => {
                let target = match &reflection[pointee] {
                    Type::Struct(block) if let [only] = &block.members[..] => Field::of_contents(reflection, only),
                    _ => Field::of_block(reflection, pointee),
                };
                Field { offset, capacity: None, is_array: true, is_reference: true, ..target }
            }
            _ => Field { offset, ..Field::of_contents(reflection, member) },
        }
    }

    fn of_contents(reflection: &Reflection, member: &Member) -> Field {
        let size = reflection.size_of_member(member);
        let (element, count, is_array) = match reflection[member.ty] {
            Type::Array { element, length, stride } => {
                let count = match length {
                    ArrayLength::Constant(length) if length.spec_id.is_none() && !length.derived => length.default,
                    _ => None,
                };
                (types::element(reflection, element, &member.decorations, stride.unwrap_or(0).into()), count, true)
            }
            _ => (types::element(reflection, member.ty, &member.decorations, size), Some(1), false),
        };
        let capacity = count.map(|count| (count as usize, size as usize));
        Field { offset: 0, element, capacity, is_array, is_reference: false }
    }

    pub fn of_block(reflection: &Reflection, block: TypeId) -> Field {
        let element = types::element(reflection, block, &Decorations::default(), reflection.size_of(block));
        let capacity = element.as_ref().map(|element| (1, element.size()));
        Field { offset: 0, element, capacity, is_array: false, is_reference: false }
    }

    pub fn is_array(&self) -> bool {
        self.is_array
    }

    /// The size that `zeros` has if it names none.
    pub fn extent(&self) -> Option<[usize; 1]> {
        self.capacity.map(|(count, _)| [count])
    }

    /// An argument's value in the field's layout. An array may be given fewer elements than it has.
    pub fn fill(&self, description: &Description<'_>) -> Result<Array> {
        let array = description.to_array(self.element.as_ref().filter(|_| !description.has_type()))?;
        // A type that only repeats the declared one does not ask for another layout.
        let array = match &self.element {
            Some(element) if array.element.scalar().is_some() && array.element.scalar() == element.scalar() => {
                let same_numbers = array.element != *element && array.numbers().len().is_multiple_of(element.lanes());
                if same_numbers && !element.is_dense() { array.convert(element.clone())? } else { array }
            }
            _ => array,
        };
        if let Some((count, size)) = self.capacity.filter(|&(_, size)| array.bytes.len() > size) {
            let ty = self.element.as_ref().map_or(String::new(), |element| format!("{count} of {element} in "));
            fail!(Argument, "it holds {ty}{size} bytes, and {} was given", array.type_and_size());
        }
        Ok(array)
    }
}

/// Whether a shader may write a member of a storage buffer.
pub(super) fn is_writable(variable: &Decorations, member: &Member) -> bool {
    !variable.has(decoration::NonWritable) && !member.decorations.has(decoration::NonWritable)
}
