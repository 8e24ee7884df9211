//! Keeps lavapipe from loading through a null device address that the program has tested.
//!
//! It makes uniform loads even where no work-item is active: in a short arm, and in a loop that all have left. So a
//! load through a device address that the function expects may be null stands behind a test of its own.

use tephrite_ir::{Body, Builder, Op, Type, Value};

use super::RootId;
use super::access::Access;
use super::offset::Pointer;
use super::program::Program;

/// The bases of the addresses that a function compares with null, in order.
#[derive(Default)]
pub(super) struct NullTests(Vec<Value>);

impl NullTests {
    pub(super) fn of(body: &Body, null: Value) -> Self {
        let comparisons = body.instructions.iter().filter(|instruction| matches!(instruction.op, Op::IEq | Op::INe));
        let tested = comparisons.map(|comparison| body.args(comparison)).filter(|sides| sides.contains(&null));
        let mut bases: Vec<Value> = tested.flatten().map(|&side| base_of(body, side)).collect();
        bases.sort_unstable();
        Self(bases)
    }

    /// Whether the function compares an address with null, chooses it among others or reads it from memory.
    pub(super) fn may_be_null(&self, body: &Body, address: Value) -> bool {
        let base = base_of(body, address);
        self.0.binary_search(&base).is_ok()
            || body.definition(base).is_some_and(|definition| match definition.op {
                Op::Select | Op::Result | Op::Load => true,
                Op::Carried => !body.incoming(definition).skip(1).all(|next| body.op_of(next) == Op::Offset),
                _ => false,
            })
    }
}

/// An address without the offsets that are added to it.
fn base_of(body: &Body, mut address: Value) -> Value {
    while let Some(offset) = body.definition(address).filter(|definition| definition.op == Op::Offset) {
        address = body.args(offset)[0];
    }
    address
}

impl Program<'_> {
    pub(super) fn guarded_load(&mut self, b: &mut Builder, pointer: Pointer, access: Access) -> Value {
        let (result, is_mapped) = (b.declare(access.ty), pointer.offset.is_past_null(b));
        let is_logical = b.compare_with(Op::INe, pointer.tag, RootId::PHYSICAL.tag().into());
        let is_safe = b.binary(Op::Or, is_logical, is_mapped);
        // It flattens a short arm, unless that holds another selection. No load starts at the last address.
        let address = pointer.offset.in_units(b, Type::U64, 0);
        let is_not_last = b.compare_with(Op::INe, address, u64::MAX);
        b.begin_if(is_safe);
        b.begin_if(is_not_last);
        let value = self.load(b, pointer, access);
        b.set(result, value);
        b.end();
        b.end();
        b.get(result)
    }
}
