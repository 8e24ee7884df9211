//! Passes structs to and from functions that are linked as SPIR-V.
//!
//! Within a module a struct is passed by its address, for which SPIR-V has no type. Between modules it is an array of
//! 32-bit words. Each such function becomes two, one in either form, of which one calls the other.

use tephrite_ir::{self as ir, Builder, Flags, Linkage, Local, MemoryAccess, Op, TypeKind, Value};

use super::{Lowering, Origin};
use crate::types::Type;

/// The back end refuses a function that takes or returns a larger struct.
const MAX_BYTES: u64 = 4096;

/// A struct's size and alignment.
#[derive(Clone, Copy)]
struct Aggregate(Local);

impl Aggregate {
    fn words(self) -> u32 {
        self.0.size.div_ceil(4).max(1)
    }

    fn array(self, b: &mut Builder) -> ir::Type {
        let length = Some(b.u32(self.words()));
        b.intern_type(TypeKind::Array { element: ir::Type::U32, length, stride: 0 })
    }

    /// Room for it that ends with a whole word.
    fn local(self, b: &mut Builder) -> Value {
        b.local(Local { size: 4 * self.words(), align: self.0.align.max(4) })
    }

    fn copy(self, b: &mut Builder, to: Value, from: Value) {
        let (access, size) = (MemoryAccess::aligned(self.0.align).pack(), b.u32(self.0.size));
        if size != Value::ZERO {
            b.emit_with(Op::Copy, ir::Type::VOID, access, Flags::NONE, &[to, from, size]);
        }
    }

    fn pack(self, b: &mut Builder, address: Value) -> Value {
        let (padded, array) = (self.local(b), self.array(b));
        self.copy(b, padded, address);
        let word = |index| {
            let place = b.offset_bytes(padded, 4 * i64::from(index));
            b.load(ir::Type::U32, place, 4)
        };
        let words: Vec<_> = (0..self.words()).map(word).collect();
        b.emit(Op::Construct, array, &words)
    }

    /// Gives the address of a copy.
    fn unpack(self, b: &mut Builder, array: Value) -> Value {
        let padded = self.local(b);
        for index in 0..self.words() {
            let (place, word) = (b.offset_bytes(padded, 4 * i64::from(index)), b.extract(array, index));
            b.store(place, word, 4);
        }
        padded
    }
}

impl Lowering<'_> {
    /// Gives each imported or exported function that takes or returns a struct its second form.
    pub(super) fn bridge_linked_functions(&mut self) {
        for index in 0..self.output.origins.len() {
            let (Origin::Program(id), inner) = (self.output.origins[index], &self.output.module.functions[index])
            else {
                continue;
            };
            let signature = self.types.signature(self.tree[id].signature);
            let aggregate = |&ty: &Type| {
                let size = self.types.is_aggregate(ty).then(|| self.types.size(ty)).filter(|&it| it <= MAX_BYTES)?;
                Some(Aggregate(Local { size: size as u32, align: self.types.alignment(ty) }))
            };
            let (parameters, result): (Vec<_>, _) =
                (signature.parameters.iter().map(aggregate).collect(), aggregate(&signature.result));
            let fits = inner.parameters.len() == parameters.len() + usize::from(result.is_some());
            if inner.linkage != Linkage::Internal && fits && parameters.iter().chain([&result]).any(Option::is_some) {
                self.bridge(ir::FunctionId(index as u32), &parameters, result);
            }
        }
    }

    fn bridge(&mut self, id: ir::FunctionId, parameters: &[Option<Aggregate>], result: Option<Aggregate>) {
        let (b, module) = (&mut *self.b, &mut self.output.module);
        let outer_id = ir::FunctionId(module.functions.len() as u32);
        let inner = &mut module.functions[id.0 as usize];
        let mut linked = |aggregate: Option<Aggregate>, ty| aggregate.map_or(ty, |it| it.array(b));
        let own_types = &inner.parameters[usize::from(result.is_some())..];
        let types = parameters.iter().zip(own_types).map(|(&aggregate, &ty)| linked(aggregate, ty)).collect();
        let mut outer = ir::Function::new(&*inner.name, types, linked(result, inner.result));
        (outer.location, outer.linkage, b.location) =
            (inner.location, std::mem::take(&mut inner.linkage), inner.location);

        let is_export = outer.linkage == Linkage::Export;
        let caller = if is_export { &outer } else { &*inner };
        let mut arguments: Vec<_> = caller.parameters.iter().map(|&ty| b.parameter(ty)).collect();
        let destination = result.map(|result| if is_export { result.local(b) } else { arguments.remove(0) });
        for (argument, aggregate) in arguments.iter_mut().zip(parameters) {
            let convert = if is_export { Aggregate::unpack } else { Aggregate::pack };
            *argument = aggregate.map_or(*argument, |aggregate| convert(aggregate, b, *argument));
        }
        let returned = if is_export {
            arguments.splice(..0, destination);
            let value = b.call(id, inner.result, &arguments);
            result.zip(destination).map_or(value, |(result, address)| result.pack(b, address))
        } else {
            let value = b.call(outer_id, outer.result, &arguments);
            if let Some((result, address)) = result.zip(destination) {
                let unpacked = result.unpack(b, value);
                result.copy(b, address, unpacked);
            }
            value
        };
        let caller = if is_export { &mut outer } else { inner };
        b.return_value((caller.result != ir::Type::VOID).then_some(returned));
        caller.body = b.finish();
        module.add_function(outer);
    }
}
