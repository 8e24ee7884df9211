//! The one walk over a module that gathers its interface. It relies on the order of sections: names and
//! decorations come before what they describe.

use super::constants::{Integer, evaluate};
use super::kernels::{Record, RecordReader};
use super::{
    ArrayLength, Constant, Decorations, EntryPoint, ExecutionMode, Image, Member, Reflection, SpecConstant, Struct,
    Type, TypeId, Variable,
};
use crate::decoder::{Decoder, Unknown, Value};
use crate::grammar::{Entry, ExtendedSet};
use crate::{BinaryError, Header, Id, Instruction, built_in, decoration, execution_mode, op, storage_class};
use rustc_hash::{FxHashMap, FxHashSet};

/// An id, or a member of the struct that it names.
type Target = (Id, Option<u32>);

struct Scan<'a> {
    reflection: Reflection,
    records: RecordReader,
    names: FxHashMap<Target, String>,
    decorations: FxHashMap<Target, Vec<(u32, Option<u32>)>>,
    types: FxHashMap<Id, TypeId>,
    /// Stands for a type that is missing or was skipped.
    unknown_type: TypeId,
    composites: FxHashMap<Id, &'a [Id]>,
    variables: FxHashMap<Id, usize>,
    /// The variables and functions that each function names.
    uses: FxHashMap<Id, Vec<Id>>,
    function: Option<Id>,
    /// The function of each entry point, then the variables that it lists.
    roots: Vec<Vec<Id>>,
    modes: FxHashMap<Id, Vec<Instruction<'a>>>,
    workgroup_size: Option<[Constant; 3]>,
}

pub(super) fn scan(module: &[u32]) -> Result<(Reflection, Vec<Record>), BinaryError> {
    let mut scan = Scan::new(Header::read(module)?);
    let mut decoder = Decoder::new(module, Unknown::Skip);
    for instruction in crate::instructions(module)? {
        let instruction = instruction?;
        if let Some(entry) = decoder.decode(instruction)? {
            scan.instruction(instruction, entry, &decoder)?;
        } else if let (op::Capability, &[capability]) = (instruction.opcode, instruction.operands) {
            scan.reflection.capabilities.push(capability);
        }
    }
    scan.finish_entry_points();
    scan.reflection.spec_constants.sort_by_key(|constant| constant.id);
    Ok((scan.reflection, scan.records.records))
}

impl<'a> Scan<'a> {
    fn new(header: Header) -> Self {
        let mut reflection = Reflection {
            version: header.version,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            entry_points: Vec::new(),
            variables: Vec::new(),
            spec_constants: Vec::new(),
            kernels: Vec::new(),
            kernel_indexes: FxHashMap::default(),
            resources: Vec::new(),
            types: Vec::new(),
            constants: FxHashMap::default(),
        };
        Self {
            unknown_type: reflection.add_type(Type::Void),
            reflection,
            records: RecordReader::default(),
            names: FxHashMap::default(),
            decorations: FxHashMap::default(),
            types: FxHashMap::default(),
            composites: FxHashMap::default(),
            variables: FxHashMap::default(),
            uses: FxHashMap::default(),
            function: None,
            roots: Vec::new(),
            modes: FxHashMap::default(),
            workgroup_size: None,
        }
    }

    fn instruction(
        &mut self,
        instruction: Instruction<'a>,
        entry: &Entry,
        decoder: &Decoder,
    ) -> Result<(), BinaryError> {
        let numeric_operand = |index: usize| match decoder.values.get(index) {
            Some(Value::Number(..) | Value::Enumerant(_) | Value::Mask(..)) => Some(instruction.operands[index]),
            _ => None,
        };
        match (instruction.opcode, instruction.operands) {
            (op::ExtInst, &[_, result, set, number, ref operands @ ..])
                if let Some(import) = decoder.import(set).filter(|it| it.set == Some(ExtendedSet::ClspvReflection)) =>
            {
                self.records.read(result, number, operands).map_err(|cause| {
                    let name = import.instruction(number).map_or("", Entry::name);
                    BinaryError::new(instruction.offset, format!("in the reflection instruction {name}, {cause}"))
                })?;
            }
            // Debug information that names a variable does not use it.
            (op::ExtInst, &[_, _, set, ..]) if decoder.import(set).is_some_and(|import| import.non_semantic) => {}
            (op::Function, _) => self.function = Some(decoder.result),
            (op::FunctionEnd, _) => self.function = None,
            (opcode, operands) if let Some(function) = self.function => {
                let callee = (opcode == op::FunctionCall).then(|| operands[2]);
                for id in decoder.ids().filter(|id| self.variables.contains_key(id)).chain(callee) {
                    self.uses.entry(function).or_default().push(id);
                }
            }
            (op::Capability, &[capability]) => self.reflection.capabilities.push(capability),
            (op::Extension, _) => self.reflection.extensions.push(instruction.string(0)),
            (op::EntryPoint, &[execution_model, ..]) => {
                self.roots.push(decoder.ids().collect());
                let (name, modes, variables) = (instruction.string(2), Vec::new(), Vec::new());
                self.reflection.entry_points.push(EntryPoint {
                    name,
                    execution_model,
                    modes,
                    workgroup_size: None,
                    variables,
                });
            }
            (op::ExecutionMode | op::ExecutionModeId, &[function, ..]) => {
                self.modes.entry(function).or_default().push(instruction);
            }
            (op::String, &[id, ..]) => drop(self.records.strings.insert(id, instruction.string(1))),
            // glslang names a constant again for each variable that it initializes.
            (op::Name, &[id, ..]) => _ = self.names.entry((id, None)).or_insert(instruction.string(1)),
            (op::MemberName, &[id, member, ..]) => drop(self.names.insert((id, Some(member)), instruction.string(2))),
            (op::Decorate, &[id, decoration, ..]) => self.decorate((id, None), &[(decoration, numeric_operand(2))]),
            (op::MemberDecorate, &[id, member, decoration, ..]) => {
                self.decorate((id, Some(member)), &[(decoration, numeric_operand(3))]);
            }
            (op::GroupDecorate, &[group, ref targets @ ..]) => {
                let group = self.decorations_of((group, None));
                targets.iter().for_each(|&id| self.decorate((id, None), &group.0));
            }
            (op::GroupMemberDecorate, &[group, ref targets @ ..]) => {
                let group = self.decorations_of((group, None));
                targets.as_chunks().0.iter().for_each(|&[id, member]| self.decorate((id, Some(member)), &group.0));
            }
            (op::Variable | op::UntypedVariableKHR, &[_, _, storage_class::Private, ..]) => {}
            (op::Variable | op::UntypedVariableKHR, &[pointer, id, storage_class, ref rest @ ..]) => {
                let ty = match self.reflection[self.ty(pointer)] {
                    Type::Pointer { pointee, .. } if instruction.opcode == op::Variable => pointee,
                    _ => rest.first().map_or(self.unknown_type, |&data_type| self.ty(data_type)),
                };
                let (name, decorations) = (self.name_of((id, None)), self.decorations_of((id, None)));
                self.variables.insert(id, self.reflection.variables.len());
                self.reflection.variables.push(Variable { name, storage_class, ty, decorations });
            }
            (op::TypeForwardPointer, &[id, storage_class]) => {
                self.define_type(id, Type::Pointer { storage_class, pointee: self.unknown_type });
            }
            (_, &[ty, id, ref operands @ ..]) if entry.has_result_type() => {
                self.constant(instruction.opcode, ty, id, operands)
            }
            (opcode, &[id, ref operands @ ..]) if entry.declares_type() => {
                self.define_type(id, self.read_type(opcode, id, operands))
            }
            _ => {}
        }
        Ok(())
    }

    fn decorate(&mut self, target: Target, decorations: &[(u32, Option<u32>)]) {
        let list = self.decorations.entry(target).or_default();
        for &decoration in decorations {
            if let Err(index) = list.binary_search_by_key(&decoration.0, |present| present.0) {
                list.insert(index, decoration);
            }
        }
    }

    fn decorations_of(&self, target: Target) -> Decorations {
        Decorations(self.decorations.get(&target).cloned().unwrap_or_default())
    }

    fn name_of(&self, target: Target) -> String {
        self.names.get(&target).cloned().unwrap_or_default()
    }

    fn ty(&self, id: Id) -> TypeId {
        self.types.get(&id).copied().unwrap_or(self.unknown_type)
    }

    fn define_type(&mut self, id: Id, ty: Type) {
        match (self.types.get(&id), &ty) {
            // Only a pointer may complete a forward declaration, so that no type holds itself.
            (Some(&declared), Type::Pointer { .. }) => self.reflection.types[declared.0].ty = ty,
            _ => drop(self.types.insert(id, self.reflection.add_type(ty))),
        }
    }

    fn read_type(&self, opcode: u16, id: Id, operands: &[u32]) -> Type {
        let array = |element, length| Type::Array {
            element: self.ty(element),
            length,
            stride: self.decorations_of((id, None)).get(decoration::ArrayStride),
        };
        match (opcode, operands) {
            (op::TypeVoid, _) => Type::Void,
            (op::TypeBool, _) => Type::Bool,
            (op::TypeInt, &[bits, signedness]) => Type::Int { bits, signed: signedness != 0 },
            (op::TypeFloat, &[bits, ..]) => Type::Float { bits, encoding: operands.get(1).copied() },
            (op::TypeVector, &[component, count]) => Type::Vector { component: self.ty(component), count },
            (op::TypeMatrix, &[column, count]) => Type::Matrix { column: self.ty(column), count },
            (op::TypeArray, &[element, length]) => array(element, ArrayLength::Constant(self.scalar(length))),
            (op::TypeRuntimeArray, &[element]) => array(element, ArrayLength::Runtime),
            (op::TypeStruct, members) => {
                let members = (0..).zip(members).map(|(index, &ty)| Member {
                    name: self.name_of((id, Some(index))),
                    ty: self.ty(ty),
                    decorations: self.decorations_of((id, Some(index))),
                });
                let (name, decorations) = (self.name_of((id, None)), self.decorations_of((id, None)));
                Type::Struct(Struct { name, members: members.collect(), decorations })
            }
            (op::TypeImage, &[sampled_type, dim, depth, arrayed, multisampled, sampled, format, ..]) => {
                Type::Image(Image {
                    sampled_type: self.ty(sampled_type),
                    dim,
                    depth: depth == 1,
                    arrayed: arrayed == 1,
                    multisampled: multisampled == 1,
                    storage: sampled == 2,
                    format,
                })
            }
            (op::TypeSampledImage, &[image]) if let Type::Image(image) = self.reflection[self.ty(image)] => {
                Type::SampledImage(image)
            }
            (op::TypeSampler, _) => Type::Sampler,
            (op::TypeAccelerationStructureKHR, _) => Type::AccelerationStructure,
            (op::TypePointer, &[storage_class, pointee]) => Type::Pointer { storage_class, pointee: self.ty(pointee) },
            (op::TypeUntypedPointerKHR, &[storage_class]) => {
                Type::Pointer { storage_class, pointee: self.unknown_type }
            }
            _ => Type::Other(opcode),
        }
    }

    fn scalar(&self, id: Id) -> Constant {
        self.reflection.constant(id).unwrap_or(Constant::UNKNOWN)
    }

    fn constant(&mut self, opcode: u16, ty: Id, id: Id, operands: &'a [u32]) {
        let ty = self.ty(ty);
        let bits = if let Type::Int { bits, .. } | Type::Float { bits, .. } = self.reflection[ty] { bits } else { 1 };
        let decorations = self.decorations_of((id, None));
        let value = match (opcode, operands) {
            (op::ConstantTrue | op::SpecConstantTrue, _) => Some(1),
            (op::ConstantFalse | op::SpecConstantFalse | op::ConstantNull, _) => Some(0),
            (op::Constant | op::SpecConstant, &[low]) => Some(low.into()),
            (op::Constant | op::SpecConstant, &[low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
            (op::SpecConstantOp, &[operation, composite, index]) if operation == op::CompositeExtract.into() => {
                let component = self.composites.get(&composite).and_then(|components| components.get(index as usize));
                component.and_then(|&component| self.scalar(component).default)
            }
            (op::SpecConstantOp, &[operation, ref inputs @ ..]) => {
                let integer = |id| {
                    self.reflection
                        .constants
                        .get(id)
                        .and_then(|&(input, bits)| Some(Integer { value: input.default?, bits }))
                };
                inputs
                    .iter()
                    .map(integer)
                    .collect::<Option<Vec<_>>>()
                    .and_then(|inputs| evaluate(operation as u16, &inputs))
            }
            (op::ConstantComposite | op::SpecConstantComposite, components) => {
                if let (Some(built_in::WorkgroupSize), &[x, y, z]) = (decorations.get(decoration::BuiltIn), components)
                {
                    self.workgroup_size = Some([x, y, z].map(|id| self.scalar(id)));
                }
                self.composites.insert(id, components);
                return;
            }
            _ => return,
        };
        let default = value.map(|value| Integer { value, bits }.unsigned());
        let spec_id = decorations.get(decoration::SpecId);
        self.reflection
            .constants
            .insert(id, (Constant { default, spec_id, derived: opcode == op::SpecConstantOp }, bits));
        match (spec_id, default) {
            (Some(spec_id), Some(default)) => {
                let name = self.name_of((id, None));
                self.reflection.spec_constants.push(SpecConstant { id: spec_id, name, ty, default });
            }
            (None, Some(value)) if matches!(self.reflection[ty], Type::Int { bits: 32, .. }) => {
                self.records.numbers.insert(id, value as u32);
            }
            _ => {}
        }
    }

    fn finish_entry_points(&mut self) {
        let mut entry_points = std::mem::take(&mut self.reflection.entry_points);
        for (entry_point, roots) in entry_points.iter_mut().zip(&self.roots) {
            entry_point.variables = self.reachable_variables(roots);
            for instruction in self.modes.get(&roots[0]).into_iter().flatten() {
                let (mode, words) = (instruction.operands[1], &instruction.operands[2..]);
                let read = |&word: &u32| match instruction.opcode {
                    op::ExecutionModeId => self.scalar(word),
                    _ => Constant::fixed(word.into()),
                };
                let operands: Vec<Constant> = words.iter().map(read).collect();
                if matches!(mode, execution_mode::LocalSize | execution_mode::LocalSizeId) {
                    entry_point.workgroup_size = operands.as_slice().try_into().ok();
                }
                let operands = operands.iter().filter_map(|operand| Some(operand.default? as u32)).collect();
                entry_point.modes.push(ExecutionMode { mode, operands });
            }
            if has_workgroups(entry_point.execution_model) {
                entry_point.workgroup_size = self.workgroup_size.or(entry_point.workgroup_size);
            }
        }
        self.reflection.entry_points = entry_points;
    }

    fn reachable_variables(&self, roots: &[Id]) -> Vec<usize> {
        let (mut pending, mut seen, mut variables) = (roots.to_vec(), FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                variables.extend(self.variables.get(&id));
                pending.extend(self.uses.get(&id).into_iter().flatten());
            }
        }
        variables.sort_unstable();
        variables
    }
}

fn has_workgroups(model: u32) -> bool {
    use crate::execution_model::{GLCompute, Kernel, MeshEXT, MeshNV, TaskEXT, TaskNV};
    [GLCompute, Kernel, TaskNV, MeshNV, TaskEXT, MeshEXT].contains(&model)
}
