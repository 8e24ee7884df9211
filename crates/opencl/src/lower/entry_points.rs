//! Describes each entry point and its parameters, as annotations and OpenCL's attributes say. The back end binds them.

use tephrite_ir::{self as ir, Decoration, Location, ParameterKind, Value};
use tephrite_source::Pos;
use tephrite_spirv::grammar::Kind as OperandKind;
use tephrite_spirv::{decoration, execution_mode, execution_model};

use super::Lowering;
use super::stage_rules::{Port, capability_for, check_modes};
use crate::attribute::{Attribute, AttributeKind, Marked, find_attribute, has_attribute};
use crate::representation::interface_type;
use crate::tree::{FunctionId, Parameter};
use crate::types::{Access, ImageShape, Kind, Qualifiers, Space, Type};

/// The `CL_KERNEL_ARG_*` numbers.
const ADDRESS_GLOBAL: u32 = 0x119B;
const ADDRESS_LOCAL: u32 = 0x119C;
const ADDRESS_CONSTANT: u32 = 0x119D;
const ADDRESS_PRIVATE: u32 = 0x119E;
const ACCESS_READ_ONLY: u32 = 0x11A0;
const ACCESS_NONE: u32 = 0x11A3;
const TYPE_CONST: u32 = 1;
const TYPE_RESTRICT: u32 = 2;
const TYPE_VOLATILE: u32 = 4;

impl Lowering<'_> {
    pub(super) fn entry_point(&mut self, id: FunctionId) {
        let function = &self.tree[id];
        let model = find_attribute!(function.attributes, AttributeKind::ExecutionModel(model) => model);
        let mut entry = ir::EntryPoint {
            name: self.context.names.text(function.name).to_owned(),
            location: Location(function.pos.0),
            model: model.unwrap_or(execution_model::GLCompute),
            function: self.reserve(id),
            modes: Vec::new(),
            interface: Vec::new(),
            kernel: None,
        };
        let parameters = function.parameters.iter().filter_map(|parameter| self.parameter(parameter, entry.model));
        let mut kernel = ir::Kernel { parameters: parameters.collect(), ..Default::default() };
        self.output.module.capabilities.extend(kernel.parameters.iter().find_map(|it| capability_for(entry.model, it)));
        let mut spelt = Vec::new();
        for attribute in &function.attributes {
            self.entry_attribute(attribute, &function.parameters, &mut entry, &mut kernel);
            spelt.extend(self.spell_attribute(&attribute.kind).filter(|text| !spelt.contains(text)));
        }
        kernel.attributes = spelt.join(" ");
        if let Err(message) = check_modes(entry.model, &entry.modes) {
            self.report(function.pos, message);
        }
        self.output.module.entry_points.push(ir::EntryPoint { kernel: Some(kernel), ..entry });
    }

    fn report(&mut self, pos: Pos, message: impl Into<String>) {
        self.context.diagnostics.error(pos, message.into());
    }

    fn entry_attribute(
        &mut self,
        &Attribute { pos, ref kind }: &Attribute,
        parameters: &[Parameter],
        entry: &mut ir::EntryPoint,
        kernel: &mut ir::Kernel,
    ) {
        let size = match *kind {
            AttributeKind::RequiredSize(size) => size.map(Marked::Literal),
            AttributeKind::WorkgroupSize(size) => size,
            AttributeKind::ExecutionMode(execution_mode::LocalSize | execution_mode::LocalSizeId, ref operands)
                if let &[x, y, z] = &operands[..] =>
            {
                [x, y, z]
            }
            AttributeKind::ExecutionMode(mode, ref operands) => return self.execution_mode(mode, operands, pos, entry),
            _ => return,
        };
        if entry.model != execution_model::GLCompute {
            return;
        }
        let size = Some(size.map(|length| self.group_length(length, parameters, pos)));
        let replaces = matches!(kind, AttributeKind::ExecutionMode(..));
        if std::mem::replace(&mut kernel.required_size, size).is_some_and(|earlier| Some(earlier) != size) && !replaces
        {
            self.report(pos, "this entry point already has another work-group size");
        }
    }

    fn group_length(&mut self, length: Marked, parameters: &[Parameter], pos: Pos) -> Value {
        let id = match length {
            Marked::Literal(0) => {
                self.report(pos, "a work-group size cannot be 0");
                return Value::ZERO;
            }
            Marked::Literal(length) => return self.b.u32(length),
            Marked::SpecId(id) => id,
        };
        let sized = parameters.iter().find(|it| has_attribute(&it.attributes, &AttributeKind::SpecId(id)));
        let value = self.spec_constant(id).or_else(|| {
            let Kind::Array(_, length) = self.types.kind(sized?.array?) else { return None };
            let definition = ir::SpecConstant { id, default: length.unwrap_or(1).into(), name: String::new() };
            let value = self.b.spec_constant(ir::Type::U32, definition);
            self.output.spec_constants.insert(id, value);
            Some(value)
        });
        match value.map(|value| (value, self.b.type_of(value))) {
            Some((value, ir::Type::U32)) => value,
            Some((value, ir::Type::I32)) => {
                self.b.spec_operation(ir::Type::U32, tephrite_spirv::op::IAdd, &[value, Value::ZERO])
            }
            _ => {
                self.report(pos, format!("`&{id}` needs an `int` or `uint` that has `aclspv_specid({id})`"));
                Value::ZERO
            }
        }
    }

    fn execution_mode(&mut self, mode: u32, operands: &[Marked], pos: Pos, entry: &mut ir::EntryPoint) {
        let Some(known) = OperandKind::ExecutionMode.table().by_value(mode) else {
            return self.report(pos, format!("SPIR-V has no execution mode {mode}"));
        };
        let (name, count) = (known.name(), known.operands().len());
        if count != operands.len() {
            return self.report(pos, format!("execution mode {mode} ({name}) needs `aclspv_execmode{count}`"));
        }
        let takes_ids = name.ends_with("Id");
        let mut operand = |&operand: &Marked| match operand {
            Marked::Literal(word) if !takes_ids => self.b.literal(word),
            Marked::SpecId(_) if !takes_ids => {
                self.report(pos, format!("execution mode {mode} ({name}) takes no specialization constant"));
                Value::ZERO
            }
            _ => self.group_length(operand, &[], pos),
        };
        let operands = operands.iter().map(&mut operand).collect();
        entry.modes.retain(|earlier| earlier.mode != mode);
        entry.modes.push(ir::ExecutionMode { mode, operands });
    }

    /// As `CL_KERNEL_ATTRIBUTES` gives it.
    fn spell_attribute(&self, kind: &AttributeKind) -> Option<String> {
        Some(match *kind {
            AttributeKind::RequiredSize([x, y, z]) => format!("reqd_work_group_size({x},{y},{z})"),
            AttributeKind::SizeHint([x, y, z]) => format!("work_group_size_hint({x},{y},{z})"),
            AttributeKind::TypeHint(ty) => format!("vec_type_hint({})", self.types.spell(ty)),
            AttributeKind::RequiredSubgroupSize(size) => format!("intel_reqd_sub_group_size({size})"),
            _ => return None,
        })
    }

    fn parameter(&mut self, parameter: &Parameter, model: u32) -> Option<ir::Parameter> {
        let kind = self.parameter_kind(parameter, model).map_err(|message| self.report(parameter.pos, message)).ok()?;
        let is_bound =
            matches!(kind, ParameterKind::Buffer { .. } | ParameterKind::Image { .. } | ParameterKind::Sampler);
        for attribute in &parameter.attributes {
            let needed = match attribute.kind {
                AttributeKind::Set(_) | AttributeKind::Binding(_) if !is_bound => "a buffer, an image or a sampler",
                AttributeKind::Location(_) | AttributeKind::BuiltIn(_)
                    if !matches!(kind, ParameterKind::Stage { .. }) =>
                {
                    "an input or an output: a pointer with `aclspv_storage_class` 1 or 3"
                }
                AttributeKind::SpecId(_) if !matches!(kind, ParameterKind::Workgroup { .. }) => "a `local` array",
                _ => continue,
            };
            self.report(attribute.pos, format!("this annotation needs {needed}"));
        }
        Some(ir::Parameter {
            name: parameter.name.map_or("", |name| self.context.names.text(name)).to_owned(),
            location: Location(parameter.pos.0),
            kind,
            set: find_attribute!(parameter.attributes, AttributeKind::Set(set) => set),
            binding: find_attribute!(parameter.attributes, AttributeKind::Binding(binding) => binding),
            info: self.argument_info(parameter),
        })
    }

    fn parameter_kind(&self, parameter: &Parameter, model: u32) -> Result<ParameterKind, String> {
        let by_value = |ty| ParameterKind::Value { size: self.types.size(ty) as u32, align: self.types.alignment(ty) };
        let pointee = match self.types.kind(parameter.ty) {
            Kind::Pointer(pointee) => pointee,
            Kind::Sampler => return Ok(ParameterKind::Sampler),
            Kind::Image(shape, access) => {
                let (writable, buffer) = (access != Access::ReadOnly, shape == ImageShape::D1Buffer);
                return Ok(ParameterKind::Image { writable, buffer });
            }
            _ => return Ok(by_value(parameter.ty.unqualified())),
        };
        let whole = parameter.array.unwrap_or(pointee);
        match pointee.space() {
            Space::Local if model != execution_model::GLCompute => {
                Err("only a compute kernel has `local` memory".into())
            }
            Space::Local => {
                let length = match parameter.array.map(|array| self.types.kind(array)) {
                    Some(Kind::Array(_, Some(0))) => {
                        return Err("the length of a `local` array must be positive".into());
                    }
                    Some(Kind::Array(_, length)) => length,
                    _ => None,
                };
                let spec_id = find_attribute!(parameter.attributes, AttributeKind::SpecId(id) => id);
                Ok(ParameterKind::Workgroup { element_size: self.types.stride(pointee).max(1) as u32, length, spec_id })
            }
            Space::Input | Space::Output => {
                self.stage_parameter(parameter, whole, model, pointee.space() == Space::Output)
            }
            Space::PushConstant if self.types.is_complete(whole) => Ok(by_value(whole)),
            Space::PushConstant => Err("push constants need a type of known size".into()),
            space => {
                let restrict = parameter.ty.qualifiers().contains(Qualifiers::RESTRICT);
                Ok(ParameterKind::Buffer { constant: space == Space::Constant, restrict })
            }
        }
    }

    fn stage_parameter(
        &self,
        parameter: &Parameter,
        mut ty: Type,
        model: u32,
        output: bool,
    ) -> Result<ParameterKind, String> {
        let mut dimensions = Vec::new();
        while let Kind::Array(element, length) = self.types.kind(ty) {
            dimensions.push(length.filter(|&length| length > 0).ok_or("an input or output array needs a length")?);
            ty = element;
        }
        if ty.numeric().is_none_or(|(_, lanes)| lanes > 4) || ty.is_padded() {
            let ty = self.types.spell(ty.unqualified());
            return Err(format!(
                "an input or output is a scalar, a vector of up to 4, or an array of those, not `{ty}`"
            ));
        }
        let has = |kind| has_attribute(&parameter.attributes, &kind);
        let location = find_attribute!(parameter.attributes, AttributeKind::Location(location) => location);
        let mut decorations = match find_attribute!(parameter.attributes, AttributeKind::BuiltIn(it) => it) {
            Some(_) if location.is_some() => return Err("a built-in has no location".into()),
            Some(it) if OperandKind::BuiltIn.table().by_value(it).is_none() => {
                return Err(format!("SPIR-V has no built-in {it}"));
            }
            Some(built_in) => vec![Decoration::new(decoration::BuiltIn, &[built_in])],
            None if ty.is(Type::BOOL) => return Err("only a built-in input or output can be a `bool`".into()),
            None => vec![Decoration::new(decoration::Location, &[location.unwrap_or(0)])],
        };
        if has(AttributeKind::Flat) && has(AttributeKind::NoPerspective) {
            return Err("an input or output cannot be both flat and without perspective".into());
        }
        for (kind, decoration) in [
            (AttributeKind::Flat, decoration::Flat),
            (AttributeKind::NoPerspective, decoration::NoPerspective),
            (AttributeKind::Patch, decoration::Patch),
        ] {
            decorations.extend(has(kind).then(|| Decoration::new(decoration, &[])));
        }
        let element = interface_type(ty);
        Port { model, output, element, dimensions: &dimensions }.check(&mut decorations)?;
        Ok(ParameterKind::Stage { output, element, dimensions, decorations })
    }

    fn argument_info(&self, parameter: &Parameter) -> ir::ArgumentInfo {
        let mut info = ir::ArgumentInfo {
            type_name: self.argument_type_name(parameter) + &self.argument_layout(parameter.ty).unwrap_or_default(),
            address_qualifier: ADDRESS_PRIVATE,
            access_qualifier: ACCESS_NONE,
            type_qualifiers: 0,
            members: self.argument_members(parameter.ty),
        };
        match self.types.kind(parameter.ty) {
            Kind::Image(_, access) => {
                (info.address_qualifier, info.access_qualifier) = (ADDRESS_GLOBAL, ACCESS_READ_ONLY + access as u32);
            }
            Kind::Pointer(pointee) => {
                info.address_qualifier = match pointee.space() {
                    Space::Global => ADDRESS_GLOBAL,
                    Space::Local => ADDRESS_LOCAL,
                    Space::Constant => ADDRESS_CONSTANT,
                    _ => ADDRESS_PRIVATE,
                };
                info.type_qualifiers = u32::from(pointee.is_const() || pointee.space() == Space::Constant) * TYPE_CONST
                    + u32::from(parameter.ty.qualifiers().contains(Qualifiers::RESTRICT)) * TYPE_RESTRICT
                    + u32::from(pointee.is_volatile()) * TYPE_VOLATILE;
            }
            _ => {}
        }
        info
    }

    /// The type as it was written, without qualifiers or spaces: `uint*`, or a typedef's name.
    fn argument_type_name(&self, parameter: &Parameter) -> String {
        let (mut ty, mut stars) = (parameter.ty, String::new());
        loop {
            return match (parameter.type_name, self.types.kind(ty)) {
                (_, Kind::Image(shape, _)) => shape.name().to_owned(),
                (Some((name, named)), _) if named.is(ty) => format!("{}{stars}", self.context.names.text(name)),
                (_, Kind::Pointer(pointee)) => {
                    ty = pointee;
                    stars.push('*');
                    continue;
                }
                _ => self.types.spell(ty.unqualified()) + &stars,
            };
        }
    }
}
