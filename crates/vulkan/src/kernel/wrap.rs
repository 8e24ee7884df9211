//! Gives each entry point that is written in C an entry function without parameters.

use tephrite_ir::{
    Builder, Error, Flags, Function, Global, GlobalId, GlobalKind, Inline, Local, MemoryAccess, Module, Op, Parameter,
    ParameterKind, Space, Type, Value,
};
use tephrite_spirv::execution_model;

use super::{Interface, Kernel, stages};
use crate::{Feature, Options};

impl Interface {
    pub fn wrap(module: &mut Module, options: &Options) -> Result<Self, Error> {
        let mut kernels = Vec::new();
        module.edit(|b, module| {
            for index in 0..module.entry_points.len() {
                kernels.push(wrap_entry(b, module, index, options)?);
            }
            Ok(())
        })?;
        let (module_constants, spec_constants, built_ins, saved_ids) = Default::default();
        let (options, non_uniform) = (options.clone(), module.non_uniform_ranges);
        Ok(Self { options, kernels, non_uniform, module_constants, spec_constants, built_ins, saved_ids })
    }
}

fn wrap_entry(b: &mut Builder, module: &mut Module, index: usize, options: &Options) -> Result<Option<Kernel>, Error> {
    let entry = &mut module.entry_points[index];
    let Some(source) = &mut entry.kernel else { return Ok(None) };
    if options.physical_addressing && !(b.address_bits == 64 && options.target.has(Feature::Int64)) {
        return Err(Error::new(entry.location, "physical addressing needs 64-bit pointers and the feature `int64`"));
    }
    let (mut parameters, required_size) = (std::mem::take(&mut source.parameters), source.required_size);
    stages::complete(entry, &mut parameters)?;

    let inner = &mut module.functions[entry.function.0 as usize];
    inner.inline = Inline::Always;
    let types = inner.parameters.clone();
    let (mut globals, mut arguments) = (Vec::new(), Vec::new());
    for (parameter, &ty) in parameters.iter().zip(&types) {
        let (name, location) = (format!("{}::{}", entry.name, parameter.name), parameter.location);
        let global = b.add_global(Global { name, location, kind: GlobalKind::Argument });
        b.location = location;
        globals.push(global);
        arguments.push(argument(b, parameter, ty, global, options));
    }
    b.location = entry.location;
    b.call(entry.function, Type::VOID, &arguments);
    let outer =
        Function { location: entry.location, body: b.finish(), ..Function::new(&*entry.name, Vec::new(), Type::VOID) };
    module.functions.push(outer);
    entry.function.0 = module.functions.len() as u32 - 1;

    Ok(Some(Kernel {
        name: entry.name.clone(),
        location: entry.location,
        is_compute: entry.model == execution_model::GLCompute,
        lengths: vec![None; parameters.len()],
        parameters,
        globals,
        types,
        required_size,
        local_size: [Value::ZERO; 3],
        demands: Default::default(),
        writes_aliases: false,
        values: Default::default(),
    }))
}

fn argument(b: &mut Builder, parameter: &Parameter, ty: Type, global: GlobalId, options: &Options) -> Value {
    let address = b.global_pointer(global);
    let load = |b: &mut Builder, ty, align| {
        b.emit_with(Op::Load, ty, MemoryAccess::aligned(align).pack(), Flags::INVARIANT, &[address])
    };
    match parameter.kind {
        // Vulkan wants uniform indices into push constants, so the kernel gets a copy.
        ParameterKind::Value { size, align } if ty == Type::ADDRESS => {
            let (copy, size) = (b.local(Local { size, align }), b.u32(size));
            b.emit_with(Op::Copy, Type::VOID, MemoryAccess::aligned(align).pack(), Flags::NONE, &[copy, address, size]);
            copy
        }
        ParameterKind::Value { align, .. } => load(b, ty, align),
        ParameterKind::Buffer { constant, .. } if options.physical_addressing => {
            let (device, space) = (load(b, Type::U64, 8), if constant { Space::Constant } else { Space::Global });
            b.emit_with(Op::FromInteger, Type::ADDRESS, space as u32, Flags::NONE, &[device])
        }
        _ => address,
    }
}
