//! A reflection as text for people: the module, each entry point, then the layouts of the structs that they show.

use super::descriptor_map::sampler_expression;
use super::{
    ArgumentKind, Decorations, DescriptorType, EntryPoint, Kernel, Place, Reflection, Resource, Slot, Variable,
};
use crate::grammar::Kind;
use crate::{decoration, storage_class};
use std::fmt::{self, Formatter};

/// A heading and rows whose columns line up.
struct Table {
    heading: String,
    rows: Vec<Vec<String>>,
}

impl Table {
    fn new(heading: impl Into<String>, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { heading: heading.into(), rows: rows.into_iter().collect() }
    }

    fn write(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let printable = |text: &str| -> String {
            let escape = |character: char| character.escape_debug().to_string();
            text.chars()
                .map(|character| if character.is_control() { escape(character) } else { character.into() })
                .collect()
        };
        let rows: Vec<Vec<String>> =
            self.rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
        let width =
            |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0);
        let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        writeln!(formatter, "{}", printable(&self.heading))?;
        for row in &rows {
            let mut line = String::new();
            for (cell, &width) in row.iter().zip(&widths).filter(|&(_, &width)| width > 0) {
                line += &format!("  {cell}{}", " ".repeat(width - cell.chars().count()));
            }
            writeln!(formatter, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

fn list(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Reflection {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let capabilities = list(self.capabilities.iter().map(|&capability| Kind::Capability.name_of(capability)), ", ");
        let summary = [("capabilities", capabilities), ("extensions", self.extensions.join(", "))];
        let summary = summary.into_iter().filter(|row| !row.1.is_empty()).map(|(key, value)| vec![key.into(), value]);
        Table::new(format!("SPIR-V {}", self.version), summary).write(formatter)?;

        let (mut tables, mut shown, mut is_used) = (Vec::new(), Vec::new(), vec![false; self.variables.len()]);
        for entry_point in &self.entry_points {
            entry_point.variables.iter().for_each(|&index| is_used[index] = true);
            let rows = match self.kernel(&entry_point.name) {
                Some(kernel) => kernel_rows(kernel),
                None => {
                    shown.extend(self.variables_of(entry_point));
                    self.variables_of(entry_point).map(|variable| self.variable_row(variable)).collect()
                }
            };
            let required = self.kernel(&entry_point.name).and_then(|kernel| kernel.required_workgroup_size);
            tables.push(Table::new(entry_point_heading(entry_point, required), rows));
        }
        let unused: Vec<_> = self.variables.iter().zip(is_used).filter(|pair| !pair.1).map(|pair| pair.0).collect();
        let spec_constants = self.spec_constants.iter().map(|constant| {
            let default = format!("= {}", self.default_text(constant));
            vec![constant.id.to_string(), self.type_name(constant.ty), constant.name.clone(), default]
        });
        let optional = [
            Table::new("Used by no entry point", unused.iter().map(|variable| self.variable_row(variable))),
            Table::new("For all kernels", self.resources.iter().map(resource_row)),
            Table::new("Specialization constants", spec_constants),
        ];
        tables.extend(optional.into_iter().filter(|table| !table.rows.is_empty()));
        for (ty, structure) in self.structs_within(shown.iter().chain(&unused).map(|variable| variable.ty)) {
            let rows = structure.members.iter().map(|member| {
                let offset = member.offset().map(|offset| format!("offset {offset}"));
                let mut details = decoration_words(&member.decorations);
                if let super::Type::Array { stride: Some(stride), .. } = self[member.ty] {
                    details.insert(0, format!("ArrayStride {stride}"));
                }
                vec![offset.unwrap_or_default(), self.type_name(member.ty), member.name.clone(), details.join(", ")]
            });
            let has_layout = structure.members.iter().any(|member| member.offset().is_some());
            let size = if has_layout { format!(", {} bytes", self.size_of(ty)) } else { String::new() };
            tables.push(Table::new(format!("struct {}{size}", self.type_name(ty)), rows));
        }
        tables.iter().try_for_each(|table| writeln!(formatter).and_then(|()| table.write(formatter)))
    }
}

impl Reflection {
    fn variable_row(&self, variable: &Variable) -> Vec<String> {
        let mut details = decoration_words(&variable.decorations);
        let role = match (self.binding(variable), variable.storage_class) {
            (Some(binding), _) => {
                details.insert(0, slot_text(binding.slot));
                binding.descriptor_type.name().into()
            }
            (None, storage_class::PushConstant) => "push constants".into(),
            (None, class @ (storage_class::Input | storage_class::Output | storage_class::Workgroup)) => {
                Kind::StorageClass.name_of(class).to_lowercase()
            }
            (None, class) => Kind::StorageClass.name_of(class).into(),
        };
        vec![role, self.type_name(variable.ty), variable.name.clone(), details.join(", ")]
    }
}

/// A kernel may require a size that its module leaves for the host to set.
fn entry_point_heading(entry_point: &EntryPoint, required: Option<[u32; 3]>) -> String {
    let mut parts = vec![Kind::ExecutionModel.name_of(entry_point.execution_model).into_owned()];
    parts.extend(entry_point.workgroup_size.map(|size| format!("work-group size ({})", list(size, ", "))));
    let stated = entry_point.workgroup_size.map(|size| list(size, ", "));
    let required = required.map(|size| list(size, ", ")).filter(|required| stated.as_ref() != Some(required));
    parts.extend(required.map(|size| format!("which must be ({size})")));
    for mode in &entry_point.modes {
        if ![crate::execution_mode::LocalSize, crate::execution_mode::LocalSizeId].contains(&mode.mode) {
            let text = format!("{} {}", Kind::ExecutionMode.name_of(mode.mode), list(&mode.operands, " "));
            parts.push(text.trim_end().into());
        }
    }
    format!("{}: {}", entry_point.name, parts.join(", "))
}

/// Those that have no column of their own.
fn decoration_words(decorations: &Decorations) -> Vec<String> {
    let words = decorations.0.iter().filter_map(|&(decoration, operand)| match (decoration, operand) {
        (decoration::DescriptorSet | decoration::Binding | decoration::Offset, _) => None,
        (decoration::BuiltIn, Some(built_in)) => Some(format!("BuiltIn {}", Kind::BuiltIn.name_of(built_in))),
        (_, Some(operand)) => Some(format!("{} {operand}", Kind::Decoration.name_of(decoration))),
        (_, None) => Some(Kind::Decoration.name_of(decoration).into()),
    });
    words.collect()
}

fn slot_text(slot: Slot) -> String {
    format!("set {}, binding {}", slot.set, slot.binding)
}

fn descriptor_text(descriptor_type: DescriptorType, slot: Slot) -> String {
    format!("{}, {}", descriptor_type.name(), slot_text(slot))
}

fn place_text(place: Place) -> String {
    let home =
        place.buffer.map_or("push constant".into(), |(descriptor_type, slot)| descriptor_text(descriptor_type, slot));
    format!("{home}, offset {}, size {}", place.offset, place.size)
}

fn kind_text(kind: ArgumentKind) -> String {
    match kind {
        ArgumentKind::Descriptor(descriptor_type, slot) => descriptor_text(descriptor_type, slot),
        ArgumentKind::Value(place) => place_text(place),
        ArgumentKind::Pointer(place) => format!("address in {}", place_text(place)),
        ArgumentKind::Workgroup { spec_id, element_size } => {
            format!("workgroup array of {element_size}-byte elements, length in spec {spec_id}")
        }
    }
}

fn kernel_rows(kernel: &Kernel) -> Vec<Vec<String>> {
    let arguments = kernel.arguments.iter().map(|argument| {
        let type_name = argument.info.type_name.clone().unwrap_or_default();
        vec![argument.ordinal.to_string(), type_name, argument.info.name.clone(), kind_text(argument.kind)]
    });
    let properties = kernel.properties.iter().map(|it| {
        vec![it.ordinal.to_string(), String::new(), format!("({})", it.property.name()), place_text(it.place)]
    });
    arguments.chain(properties).collect()
}

fn resource_row(resource: &Resource) -> Vec<String> {
    let details = match *resource {
        Resource::WorkgroupSize(ids) | Resource::GlobalOffset(ids) => format!("spec {}", list(ids, ", ")),
        Resource::WorkDim(id) | Resource::SubgroupMaxSize(id) => format!("spec {id}"),
        Resource::Range(_, place) => place_text(place),
        Resource::LiteralSampler { slot, mask } => format!("{}, {}", slot_text(slot), sampler_expression(mask)),
        Resource::ConstantData { kind, ref data } | Resource::ProgramScopeVariables { kind, ref data } => {
            format!("{}, {} bytes", kind_text(kind), data.len())
        }
        Resource::PointerRelocation { object_offset, pointer_offset, pointer_size } => {
            format!("{pointer_size} bytes at offset {pointer_offset} point to offset {object_offset}")
        }
        Resource::PrintfBuffer { kind, size } => format!("{}, {size} bytes", kind_text(kind)),
        Resource::PrintfInfo { id, ref format, ref argument_sizes } => {
            format!("{id}: {format:?}, argument sizes [{}]", list(argument_sizes, ", "))
        }
        Resource::WorkgroupVariableSize { variable, size } => format!("%{variable}, {size} bytes"),
    };
    vec![resource.name().into(), details]
}
