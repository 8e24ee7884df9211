//! A reflection as JSON. Keys that do not apply are left out.

use super::descriptor_map::hexadecimal;
use super::{
    Argument, ArgumentKind, Constant, Decorations, DescriptorType, EntryPoint, Kernel, Place, Reflection, Resource,
    Slot, Struct, Type, TypeId, Variable,
};
use crate::decoration;
use crate::grammar::Kind;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

enum Json {
    Absent,
    /// A number or Boolean, already as text.
    Bare(String),
    String(String),
    Array(Vec<Json>),
    Object(Fields),
}

type Fields = Vec<(Cow<'static, str>, Json)>;

macro_rules! fields {
    ($($key:ident: $value:expr),* $(,)?) => { vec![$((Cow::Borrowed(stringify!($key)), Json::from($value))),*] };
}

macro_rules! conversions {
    ($variant:ident: $($source:ty),*) => {
        $(impl From<$source> for Json {
            fn from(value: $source) -> Self {
                Self::$variant(value.to_string())
            }
        })*
    };
}

conversions!(Bare: bool, u32, u64, usize);
conversions!(String: &str, &String, String, Cow<'_, str>);

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, T::into)
    }
}

impl From<Fields> for Json {
    fn from(mut fields: Fields) -> Self {
        fields.retain(|(_, value)| !matches!(value, Self::Absent));
        Self::Object(fields)
    }
}

fn array<T: Into<Json>>(items: impl IntoIterator<Item = T>) -> Json {
    Json::Array(items.into_iter().map(T::into).collect())
}

fn join(mut first: Fields, second: Fields) -> Fields {
    first.extend(second);
    first
}

impl Json {
    /// Whether it holds a list of objects, and so is spread over lines.
    fn is_tall(&self) -> bool {
        match self {
            Self::Array(items) => items.iter().any(|item| matches!(item, Self::Object(_))),
            Self::Object(fields) => fields.iter().any(|(_, value)| value.is_tall()),
            _ => false,
        }
    }

    fn write(&self, text: &mut String, depth: usize) {
        let (brackets, items): (_, Vec<(Option<&str>, &Json)>) = match self {
            Self::Absent => return *text += "null",
            Self::Bare(bare) => return *text += bare,
            Self::String(string) => return write_string(text, string),
            Self::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Self::Object(fields) => (['{', '}'], fields.iter().map(|(key, value)| (Some(&**key), value)).collect()),
        };
        let is_tall = self.is_tall();
        let line_break = |depth: usize| if is_tall { format!("\n{}", "  ".repeat(depth)) } else { String::new() };
        text.push(brackets[0]);
        for (index, (key, value)) in items.into_iter().enumerate() {
            if index > 0 {
                *text += if is_tall { "," } else { ", " };
            }
            *text += &line_break(depth + 1);
            if let Some(key) = key {
                write_string(text, key);
                *text += ": ";
            }
            value.write(text, depth + 1);
        }
        *text += &line_break(depth);
        text.push(brackets[1]);
    }
}

fn write_string(text: &mut String, string: &str) {
    text.push('"');
    for character in string.chars() {
        match character {
            '"' | '\\' => text.extend(['\\', character]),
            '\n' => *text += "\\n",
            ..' ' => *text += &format!("\\u{:04x}", u32::from(character)),
            _ => text.push(character),
        }
    }
    text.push('"');
}

impl Reflection {
    /// The whole reflection as a JSON object, with a final newline.
    pub fn to_json(&self) -> String {
        let structs = self.structs_within(self.variables.iter().map(|variable| variable.ty));
        let struct_indexes = structs.iter().enumerate().map(|(index, &(ty, _))| (ty, index)).collect();
        let encoder = Encoder { reflection: self, struct_indexes };
        let spec_constants = self.spec_constants.iter().map(|constant| {
            let ty = self.type_name(constant.ty);
            let (size, default) = (self.size_of(constant.ty), self.default_text(constant));
            fields![id: constant.id, name: &constant.name, type: ty, size: size, default: default]
        });
        let root = fields![
            version: self.version.to_string(),
            capabilities: array(self.capabilities.iter().map(|&capability| Kind::Capability.name_of(capability))),
            extensions: array(&self.extensions),
            entry_points: array(self.entry_points.iter().map(|entry_point| encoder.entry_point(entry_point))),
            variables: array(self.variables.iter().map(|variable| encoder.variable(variable))),
            structs: array(structs.iter().map(|&(ty, fields)| encoder.structure(ty, fields))),
            spec_constants: array(spec_constants),
            kernels: array(self.kernels.iter().map(kernel)),
            resources: array(self.resources.iter().map(resource)),
        ];
        let mut text = String::new();
        Json::from(root).write(&mut text, 0);
        text + "\n"
    }
}

struct Encoder<'a> {
    reflection: &'a Reflection,
    struct_indexes: FxHashMap<TypeId, usize>,
}

impl Encoder<'_> {
    fn entry_point(&self, entry_point: &EntryPoint) -> Fields {
        let modes = entry_point.modes.iter().map(|mode| {
            fields![mode: Kind::ExecutionMode.name_of(mode.mode), operands: array(mode.operands.iter().copied())]
        });
        let dimension = |size: Constant| fields![default: size.default, spec_id: size.spec_id];
        fields![
            name: &entry_point.name,
            stage: Kind::ExecutionModel.name_of(entry_point.execution_model),
            modes: array(modes),
            workgroup_size: entry_point.workgroup_size.map(|size| array(size.map(dimension))),
            push_constant_size: self.reflection.push_constant_size(entry_point),
            variables: array(entry_point.variables.iter().copied()),
        ]
    }

    fn ty(&self, ty: TypeId) -> Fields {
        let stride = if let Type::Array { stride, .. } = self.reflection[ty] { stride } else { None };
        let structure = self.reflection.struct_within(ty).map(|structure| self.struct_indexes[&structure]);
        fields![type: self.reflection.type_name(ty), struct: structure, array_stride: stride]
    }

    fn variable(&self, variable: &Variable) -> Fields {
        let class = Kind::StorageClass.name_of(variable.storage_class);
        let mut fields = join(fields![name: &variable.name, storage_class: class], self.ty(variable.ty));
        if let Some(binding) = self.reflection.binding(variable) {
            fields.extend(join(descriptor(binding.descriptor_type, binding.slot), fields![count: binding.count]));
        }
        join(fields, decorations(&variable.decorations))
    }

    fn structure(&self, ty: TypeId, structure: &Struct) -> Fields {
        let members = structure.members.iter().map(|member| {
            let layout =
                fields![offset: member.offset(), size: member.offset().map(|_| self.reflection.size_of_member(member))];
            join(join(fields![name: &member.name], self.ty(member.ty)), join(layout, decorations(&member.decorations)))
        });
        fields![name: self.reflection.type_name(ty), size: self.reflection.size_of(ty), members: array(members)]
    }
}

/// Those that have no key of their own.
fn decorations(decorations: &Decorations) -> Fields {
    let mut others = Fields::new();
    for &(decoration, operand) in &decorations.0 {
        if ![
            decoration::DescriptorSet,
            decoration::Binding,
            decoration::Offset,
            decoration::Location,
            decoration::BuiltIn,
        ]
        .contains(&decoration)
        {
            others.push((Kind::Decoration.name_of(decoration), operand.map_or(true.into(), Json::from)));
        }
    }
    fields![
        location: decorations.get(decoration::Location),
        built_in: decorations.get(decoration::BuiltIn).map(|built_in| Kind::BuiltIn.name_of(built_in)),
        decorations: Some(others).filter(|others| !others.is_empty()),
    ]
}

fn descriptor(descriptor_type: DescriptorType, slot: Slot) -> Fields {
    fields![descriptor: descriptor_type.name().replace(' ', "_"), set: slot.set, binding: slot.binding]
}

fn place(place: Place) -> Fields {
    let buffer = place.buffer.map(|(descriptor_type, slot)| descriptor(descriptor_type, slot));
    join(buffer.unwrap_or_else(|| fields![push_constant: true]), fields![offset: place.offset, size: place.size])
}

fn argument_kind(kind: ArgumentKind) -> Fields {
    match kind {
        ArgumentKind::Descriptor(descriptor_type, slot) => {
            join(fields![kind: "descriptor"], descriptor(descriptor_type, slot))
        }
        ArgumentKind::Value(bytes) => join(fields![kind: "value"], place(bytes)),
        ArgumentKind::Pointer(bytes) => join(fields![kind: "pointer"], place(bytes)),
        ArgumentKind::Workgroup { spec_id, element_size } => {
            fields![kind: "workgroup", spec_id: spec_id, element_size: element_size]
        }
    }
}

fn argument(Argument { ordinal, kind, info }: &Argument) -> Fields {
    let qualifiers = fields![
        address_qualifier: info.address_qualifier,
        access_qualifier: info.access_qualifier,
        type_qualifier: info.type_qualifier,
    ];
    join(
        fields![ordinal: *ordinal, name: &info.name, type: info.type_name.as_ref()],
        join(argument_kind(*kind), qualifiers),
    )
}

fn kernel(kernel: &Kernel) -> Fields {
    let properties = kernel.properties.iter();
    fields![
        name: &kernel.name,
        argument_count: kernel.argument_count,
        flags: kernel.flags,
        attributes: &kernel.attributes,
        required_workgroup_size: kernel.required_workgroup_size.map(array),
        arguments: array(kernel.arguments.iter().map(argument)),
        properties: array(properties.map(|it| join(fields![ordinal: it.ordinal, property: it.property.name()], place(it.place)))),
    ]
}

fn resource(resource: &Resource) -> Fields {
    let details = match *resource {
        Resource::WorkgroupSize(ids) | Resource::GlobalOffset(ids) => fields![spec_ids: array(ids)],
        Resource::WorkDim(id) | Resource::SubgroupMaxSize(id) => fields![spec_id: id],
        Resource::Range(_, bytes) => place(bytes),
        Resource::LiteralSampler { slot, mask } => join(descriptor(DescriptorType::Sampler, slot), fields![mask: mask]),
        Resource::ConstantData { kind, ref data } | Resource::ProgramScopeVariables { kind, ref data } => {
            join(argument_kind(kind), fields![data: hexadecimal(data)])
        }
        Resource::PointerRelocation { object_offset, pointer_offset, pointer_size } => {
            fields![object_offset: object_offset, pointer_offset: pointer_offset, pointer_size: pointer_size]
        }
        Resource::PrintfBuffer { kind, size } => join(argument_kind(kind), fields![buffer_size: size]),
        Resource::PrintfInfo { id, ref format, ref argument_sizes } => {
            fields![id: id, format: format, argument_sizes: array(argument_sizes.iter().copied())]
        }
        Resource::WorkgroupVariableSize { variable, size } => fields![variable: variable, size: size],
    };
    join(fields![resource: resource.name()], details)
}
