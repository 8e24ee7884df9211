//! Copies of whole aggregates between a block's layout and the plain types of values.

use tephrite_ir::{Hint, Op, Value};
use tephrite_spirv::{Version, op};

use super::place::Place;
use super::types::Variety;
use super::{Lowering, Values};
use crate::types::{Scalar, Type};

/// An aggregate with more scalars than this is not taken apart as a value.
const MAX_UNROLLED_SCALARS: u32 = 64;

impl Lowering<'_> {
    /// Whether one instruction changes the layout of a type.
    fn copies_logically(&self, ty: Type) -> bool {
        self.has_version(Version::V1_4) && self.shader.types.contents(ty).scalars & Scalar::Bool.bit() == 0
    }

    /// Whether a place in a block is too large, or of too uncertain a size, to change its layout as one value.
    pub(super) fn is_copied_by_parts(&self, place: &Place) -> bool {
        let contents = self.shader.types.contents(place.ty);
        place.layout.is_some()
            && contents.depth > 0
            && !(1..=MAX_UNROLLED_SCALARS).contains(&contents.count)
            && !self.copies_logically(place.ty)
    }

    pub(super) fn load_parts(&mut self, place: &Place) -> Value {
        let plain = self.local(place.ty, true);
        self.copy_parts(place, &plain);
        self.load(&plain)
    }

    pub(super) fn store_parts(&mut self, place: &Place, value: Value) {
        let plain = self.local(place.ty, true);
        self.store(&plain, value);
        self.copy_parts(&plain, place);
    }

    /// Copies a structure member by member, or an array in a loop.
    fn copy_parts(&mut self, from: &Place, to: &Place) {
        let copy = |this: &mut Self, step: &dyn Fn(&mut Self, &mut Place)| {
            let (mut from, mut to) = (from.clone(), to.clone());
            step(this, &mut from);
            step(this, &mut to);
            if this.is_copied_by_parts(&from) || this.is_copied_by_parts(&to) {
                return this.copy_parts(&from, &to);
            }
            let value = this.load(&from);
            this.store(&to, value);
        };
        let Some((_, size)) = self.shader.types.array(from.ty) else {
            let members = self.shader.types.part_count(from.ty).filter(|&count| self.spend(count));
            return (0..members.unwrap_or(0))
                .for_each(|index| copy(self, &|this, place| this.step_to_member(place, index)));
        };
        let Some(length) = self.size(size) else { return self.fail("an array without a size cannot be copied") };
        let counter_type = self.b.type_of(length);
        let zero = self.b.zero(counter_type);
        let counter = self.b.declare_as(zero);
        let repeat = self.b.begin_loop(Hint::None);
        let index = self.b.get(counter);
        let more = self.b.compare(Op::ULt, index, length);
        self.b.break_unless(more, repeat);
        copy(self, &|this, place| this.step_to_element(place, index, false));
        let next = self.b.binary_with(Op::IAdd, index, 1);
        self.b.set(counter, next);
        self.b.end();
    }

    /// The same value as another layout holds it.
    pub(super) fn change_variety(&mut self, value: Value, ty: Type, from: Variety, to: Variety) -> Value {
        if from == to {
            return value;
        }
        let (source, target, types) = (self.b.type_of(value), self.variety(ty, to), &self.shader.types);
        if source == target {
            return value;
        }
        if types.scalar_of(ty).is_some() {
            let (from, to) =
                if to == Variety::Plain { (Scalar::U32, Scalar::Bool) } else { (Scalar::Bool, Scalar::U32) };
            return self.convert_components(value, ty, from, to);
        }
        // Taking a loaded structure apart costs only the members that are used, and a constructed one nothing.
        let is_constructed =
            value.is_constant() || self.b.body().definition(value).is_some_and(|made| made.op == Op::Construct);
        let count = types.part_count(ty).filter(|&count| count <= MAX_UNROLLED_SCALARS);
        let is_cheaper_in_parts = count.is_some() && (is_constructed || (to == Variety::Plain && !types.is_array(ty)));
        if !is_cheaper_in_parts && self.copies_logically(ty) {
            return self.pure(op::CopyLogical, target, &[value]);
        }
        let Some(count) = count.filter(|&count| self.spend(count)) else { return self.b.undefined(target) };
        let part = |index: u32| {
            let member = types.structure(ty).map(|id| &types[id].members[index as usize]);
            let [from, to] = [from, to].map(|variety| match (variety, member) {
                (Variety::Stored(layout), Some(member)) => Variety::Stored(layout.of_member(member)),
                _ => variety,
            });
            let part = self.extract(value, index);
            self.change_variety(part, types.part(ty, index), from, to)
        };
        let parts: Values = (0..count).map(part).collect();
        self.compose(target, &parts)
    }
}
