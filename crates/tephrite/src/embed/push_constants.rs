//! An entry point's push constants as host structs in which every byte, padding too, belongs to a field.

use tephrite_ir::HostMember;
use tephrite_spirv::reflect::{ArgumentKind, Decorations, EntryPoint, Kernel, Place, Resource, Struct, Type, TypeId};
use tephrite_spirv::{Reflection, decoration, storage_class};

use super::{Identifiers, Structs};

/// Structs within structs, past which the contents are given as bytes.
const MAX_DEPTH: usize = 16;
/// The most structs for one entry point, past which the same holds.
const MAX_RECORDS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    /// Each with its size in bytes.
    Signed(u64),
    Unsigned(u64),
    Float(u64),
    /// An earlier record, by its index.
    Record(usize),
}

#[derive(Clone)]
pub(super) struct Field {
    pub name: String,
    pub offset: u64,
    pub element: Element,
    /// The array's lengths, outermost first.
    pub lengths: Vec<u64>,
    size: u64,
}

pub(super) struct Record {
    /// For a kernel's struct: the argument and the members that lead to it, as an identifier.
    pub argument: Option<String>,
    pub fields: Vec<Field>,
    pub size: u64,
    alignment: u64,
}

impl Field {
    fn bytes(name: &str, offset: u64, size: u64) -> Self {
        Self { name: name.into(), offset, element: Element::Unsigned(1), lengths: vec![size], size }
    }

    /// `size` bytes of `element`s, as one or as an array. Hosts have no `half`, so its bits are an integer.
    fn numbers(name: &str, offset: u64, size: u64, element: Element) -> Self {
        let (Element::Signed(width) | Element::Unsigned(width) | Element::Float(width)) = element else {
            return Self::bytes(name, offset, size);
        };
        if !matches!(width, 1 | 2 | 4 | 8) || !size.is_multiple_of(width) {
            return Self::bytes(name, offset, size);
        }
        let element = if width < 4 && element == Element::Float(width) { Element::Unsigned(width) } else { element };
        Self {
            element,
            lengths: Vec::from_iter((size != width).then_some(size / width)),
            ..Self::bytes(name, offset, size)
        }
    }
}

/// The struct, last, after those that it contains; and the bytes to push, which may be fewer than the struct has.
pub(super) fn records(reflection: &Reflection, entry: &EntryPoint, structs: &Structs) -> (Vec<Record>, u64) {
    let mut builder = Builder { reflection, records: Vec::new(), arguments: Identifiers::default() };
    let blocks = reflection.variables_in(entry, storage_class::PushConstant);
    let block = blocks
        .filter_map(|block| if let Type::Struct(block) = &reflection[block.ty] { Some(block) } else { None })
        .next();
    let mut fields = block.map_or(Vec::new(), |block| builder.members(block, 0));
    if let Some(kernel) = reflection.kernel(&entry.name) {
        fields = kernel_fields(reflection, kernel, &fields);
        for argument in &kernel.arguments {
            if let ArgumentKind::Value(Place { buffer: None, offset, size }) = argument.kind
                && let Some(members) = structs.0.get(&(kernel.name.clone(), argument.ordinal))
                && let Some(field) = fields.iter_mut().find(|field| field.offset == offset.into())
            {
                let record = builder.host_struct(&argument.info.name, members, size.into());
                (field.element, field.lengths) = (Element::Record(record), Vec::new());
            }
        }
    }
    let end = fields.iter().map(|field| field.offset.saturating_add(field.size)).max().unwrap_or(0);
    let size = end.max(reflection.push_constant_size(entry)).min(u32::MAX.into()).next_multiple_of(4);
    if size > 0 {
        builder.add_record(fields, size);
    }
    (builder.records, size)
}

/// A kernel's block may be plain words, so its fields come from the OpenCL view, and `members` only give hints.
fn kernel_fields(reflection: &Reflection, kernel: &Kernel, members: &[Field]) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut add = |name: &str, place: Place, element: Option<Element>| {
        let (offset, size) = (place.offset.into(), place.size.into());
        let member = members.iter().find(|member| (member.offset, member.size) == (offset, size));
        let element = element.or(member.map(|member| member.element)).unwrap_or(Element::Unsigned(1));
        fields.extend(place.buffer.is_none().then(|| Field::numbers(name, offset, size, element)));
    };
    for argument in &kernel.arguments {
        let info = &argument.info;
        match argument.kind {
            ArgumentKind::Value(place) => add(&info.name, place, info.type_name.as_deref().and_then(opencl_element)),
            ArgumentKind::Pointer(place) => add(&info.name, place, Some(Element::Unsigned(8))),
            _ => {}
        }
    }
    for property in &kernel.properties {
        let argument = kernel.arguments.iter().find(|argument| argument.ordinal == property.ordinal);
        let name = format!("{}_{}", argument.map_or("", |argument| &argument.info.name), property.property.name());
        add(&name, property.place, Some(Element::Unsigned(4)));
    }
    for resource in &reflection.resources {
        match *resource {
            Resource::Range(_, place) => add(resource.name(), place, Some(Element::Unsigned(4))),
            Resource::ConstantData { kind: ArgumentKind::Pointer(place), .. }
            | Resource::ProgramScopeVariables { kind: ArgumentKind::Pointer(place), .. }
            | Resource::PrintfBuffer { kind: ArgumentKind::Pointer(place), .. } => {
                add(resource.name(), place, Some(Element::Unsigned(8)));
            }
            _ => {}
        }
    }
    fields
}

/// The element of a scalar or vector type of OpenCL C.
fn opencl_element(type_name: &str) -> Option<Element> {
    Some(match type_name.trim_end_matches(|character: char| character.is_ascii_digit()) {
        "char" => Element::Signed(1),
        "uchar" => Element::Unsigned(1),
        "short" => Element::Signed(2),
        "ushort" => Element::Unsigned(2),
        "int" => Element::Signed(4),
        "uint" => Element::Unsigned(4),
        "long" => Element::Signed(8),
        "ulong" => Element::Unsigned(8),
        "half" => Element::Float(2),
        "float" => Element::Float(4),
        "double" => Element::Float(8),
        _ => return None,
    })
}

struct Builder<'a> {
    reflection: &'a Reflection,
    records: Vec<Record>,
    arguments: Identifiers,
}

impl Builder<'_> {
    /// Adds the record of a kernel's struct, which `path` leads to, and returns its index.
    fn host_struct(&mut self, path: &str, members: &[HostMember], size: u64) -> usize {
        let field = |member: &HostMember| {
            let bytes = Field::bytes(&member.name, member.offset.into(), member.size.into());
            let lengths: Vec<u64> = member.lengths.iter().map(|&length| length.into()).collect();
            let element =
                match (member.scalar.and_then(opencl_element), bytes.size.checked_div(lengths.iter().product())) {
                    (Some(Element::Float(2)), _) => Element::Unsigned(2),
                    (Some(element), _) => element,
                    (None, Some(stride @ 1..)) if !member.members.is_empty() => {
                        Element::Record(self.host_struct(&format!("{path}_{}", member.name), &member.members, stride))
                    }
                    _ => return bytes,
                };
            Field { element, lengths, ..bytes }
        };
        let fields = members.iter().map(field).collect();
        let index = self.add_record(fields, size);
        self.records[index].argument = Some(self.arguments.make(path));
        index
    }

    fn members(&mut self, fields: &Struct, depth: usize) -> Vec<Field> {
        let mut members = Vec::new();
        for member in &fields.members {
            let size = self.reflection.size_of_member(member);
            let field = self.field(member.ty, &member.decorations, size, depth);
            members.push(Field { name: member.name.clone(), offset: member.offset().unwrap_or(0).into(), ..field });
        }
        members
    }

    /// A value of type `ty` that is given `size` bytes. A vector in a wider stride gains components.
    fn field(&mut self, ty: TypeId, decorations: &Decorations, size: u64, depth: usize) -> Field {
        let numbers = |element| Some(Field::numbers("", 0, size, element));
        let field = match self.reflection[ty] {
            _ if depth > MAX_DEPTH || size > u32::MAX.into() => None,
            Type::Int { bits, signed: true } => numbers(Element::Signed(u64::from(bits / 8))),
            Type::Int { bits, signed: false } => numbers(Element::Unsigned(u64::from(bits / 8))),
            Type::Float { bits, .. } => numbers(Element::Float(u64::from(bits / 8))),
            Type::Pointer { .. } => numbers(Element::Unsigned(8)),
            Type::Vector { component, .. } => Some(self.field(component, decorations, size, depth + 1)),
            Type::Matrix { column, .. } => {
                self.array(column, decorations.get(decoration::MatrixStride), decorations, size, depth)
            }
            Type::Array { element, stride, .. } => self.array(element, stride, decorations, size, depth),
            Type::Struct(ref fields) if self.records.len() < MAX_RECORDS && size > 0 => {
                let members = self.members(fields, depth + 1);
                let element = Element::Record(self.add_record(members, size));
                let size = self.records.last().map_or(size, |record| record.size);
                Some(Field { element, lengths: Vec::new(), ..Field::bytes("", 0, size) })
            }
            _ => None,
        };
        field.unwrap_or_else(|| Field::bytes("", 0, size))
    }

    fn array(
        &mut self,
        element: TypeId,
        stride: Option<u32>,
        decorations: &Decorations,
        size: u64,
        depth: usize,
    ) -> Option<Field> {
        let stride = u64::from(stride?);
        let length = size.checked_div(stride).filter(|length| length * stride == size)?;
        let mut field = self.field(element, decorations, stride, depth + 1);
        field.lengths.insert(0, length);
        Some(Field { size, ..field })
    }

    /// Lays `fields` out in `size` bytes and the padding that their alignment asks for. Returns the record's index.
    fn add_record(&mut self, mut fields: Vec<Field>, size: u64) -> usize {
        fields.sort_by_key(|field| field.offset);
        let limits: Vec<_> = fields.iter().skip(1).map(|field| field.offset).chain([u64::MAX]).collect();
        let (mut record, mut names) =
            (Record { argument: None, fields: Vec::new(), size: 0, alignment: 1 }, Identifiers::default());
        let mut append = |record: &mut Record, field: Field| {
            if field.size > 0 {
                record.size = field.offset + field.size;
                record.fields.push(Field { name: names.make(&field.name), ..field });
            }
        };
        for (mut field, limit) in fields.into_iter().zip(limits).filter(|(field, _)| field.offset < size) {
            let (width, alignment) = match field.element {
                Element::Signed(width) | Element::Unsigned(width) | Element::Float(width) => (width, width),
                Element::Record(index) => (self.records[index].size, self.records[index].alignment),
            };
            // Packed layouts can put a value where no host would.
            let host_size = field.lengths.iter().fold(width, |size, &length| size.saturating_mul(length));
            let room = limit - field.offset;
            if !field.offset.is_multiple_of(alignment) || host_size != field.size || field.size > room {
                field = Field::bytes(&field.name, field.offset, field.size.min(room).min(size - field.offset));
            } else {
                record.alignment = record.alignment.max(alignment);
            }
            let padding = Field::bytes("padding", record.size, field.offset - record.size);
            [padding, field].into_iter().for_each(|field| append(&mut record, field));
        }
        let padding = Field::bytes(
            "padding",
            record.size,
            size.max(record.size).next_multiple_of(record.alignment) - record.size,
        );
        append(&mut record, padding);
        self.records.push(record);
        self.records.len() - 1
    }
}
