//! Reads the bytes of some values as values of another type.

use smallvec::SmallVec;
use tephrite_ir::{Builder, Type, Value};

pub(super) type Values = SmallVec<[Value; 8]>;

/// `values` have one numeric type, and together fill a whole number of `to`.
pub(super) fn repack(b: &mut Builder, values: &[Value], to: Type) -> Values {
    let from = b.type_of(values[0]);
    if b.size_of(from) == b.size_of(to) {
        return values.iter().map(|&value| b.bitcast(to, value)).collect();
    }
    let mut scalars: Values = values.iter().flat_map(|&value| b.lanes_of(value)).collect();
    // A vector has at most four lanes here, so bytes and 64 bits meet by way of words.
    if from.bits().max(to.bits()) > 4 * from.bits().min(to.bits()) {
        scalars = regroup(b, &scalars, Type::U32);
    }
    let scalars = regroup(b, &scalars, to.scalar());
    scalars.chunks(to.lanes() as usize).map(|lanes| b.vector(lanes)).collect()
}

fn regroup(b: &mut Builder, scalars: &[Value], to: Type) -> Values {
    let from = b.type_of(scalars[0]);
    let mut regrouped = Values::new();
    for group in scalars.chunks((to.bits() / from.bits()).max(1) as usize) {
        let group = b.vector(group);
        let cast = b.bitcast(to.with_lanes((from.bits() / to.bits()).max(1)), group);
        regrouped.extend(b.lanes_of(cast));
    }
    regrouped
}
