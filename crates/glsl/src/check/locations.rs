//! Where inputs and outputs lie: their locations (GLSL 4.4.1) and their places in transform feedback (4.4.2.1).

use rustc_hash::FxHashMap;
use tephrite_source::Span;

use crate::layout::{self, MAX_LOCATIONS, Measurer};
use crate::parse::Parser;
use crate::qualifiers::{Key, Qualifiers, Storage, flag};
use crate::types::{Scalar, Type};

const TOO_MANY_LOCATIONS: &str = "this takes more than the limit of 4096 locations";

/// What occupies the components of one location.
#[derive(Default)]
struct Occupant {
    components: u32,
    /// The scalars and interpolation that all of them share.
    kind: (u32, u64),
}

impl Parser<'_> {
    /// Gives locations to inputs and outputs that have none, and refuses those that overlap.
    pub(super) fn assign_locations(&mut self) {
        let mut taken = FxHashMap::default();
        let mut unplaced = Vec::new();
        for index in 0..self.shader.globals.len() {
            let id = self.shader.globals[index];
            let variable = self.shader[id].clone();
            let (qualifiers, mut ty) = (&variable.qualifiers, variable.ty);
            if qualifiers.gives(Key::BuiltIn) || qualifiers.has(flag::PER_TASK) || qualifiers.storage.is_resource() {
                continue;
            }
            for has_dimension in [self.is_arrayed(qualifiers), qualifiers.has(flag::PER_VIEW)] {
                ty = self.shader.types.array(ty).filter(|_| has_dimension).map_or(ty, |array| array.0);
            }
            let members =
                self.shader.types.block(ty).map_or(Vec::new(), |block| self.shader.types[block].members.clone());
            if qualifiers.gives(Key::Location) {
                self.occupy(&mut taken, qualifiers, qualifiers, ty, variable.span);
            } else if members.first().is_some_and(|first| first.qualifiers.gives(Key::Location)) {
                for member in &members {
                    let ty = layout::in_one_view(&self.shader.types, member);
                    self.occupy(&mut taken, qualifiers, &member.qualifiers, ty, member.span);
                }
            } else if qualifiers.storage.is_stage_interface()
                && !qualifiers.gives(Key::Decoration)
                && !members.first().is_some_and(|first| first.qualifiers.gives(Key::Decoration))
            {
                unplaced.push((id, ty));
            }
        }
        // As in glslang they count from 0, but here they step over the stated ones.
        let mut next = [0u32; 2];
        for (id, ty) in unplaced {
            let (storage, span) = (self.shader[id].qualifiers.storage, self.shader[id].span);
            let (next, count) =
                (&mut next[usize::from(storage == Storage::Out)], layout::locations(&self.shader.types, ty));
            let wanted = |first: u32| first..first.saturating_add(count).min(MAX_LOCATIONS);
            while let Some(stated) = wanted(*next).rfind(|&location| taken.contains_key(&(storage, location, 0))) {
                *next = stated + 1;
            }
            self.shader[id].qualifiers.set(Key::Location, *next);
            *next = next.saturating_add(count);
            if !self.ensure(*next <= MAX_LOCATIONS, span, TOO_MANY_LOCATIONS) {
                return;
            }
        }
    }

    fn occupy(
        &mut self,
        taken: &mut FxHashMap<(Storage, u32, u32), Occupant>,
        owner: &Qualifiers,
        own: &Qualifiers,
        ty: Type,
        span: Span,
    ) {
        let (storage, first) = (owner.storage, own.get(Key::Location).unwrap_or(0));
        let space = match storage {
            Storage::PayloadIn => Storage::Payload,
            Storage::CallableDataIn => Storage::CallableData,
            other => other,
        };
        let count = if storage.is_stage_interface() || storage == Storage::TileImage {
            layout::locations(&self.shader.types, ty)
        } else {
            1
        };
        if !self.ensure(first.saturating_add(count) <= MAX_LOCATIONS, span, TOO_MANY_LOCATIONS) {
            return;
        }
        let vector = self
            .shader
            .types
            .innermost(ty)
            .numeric()
            .filter(|numeric| numeric.columns == 1 && storage.is_stage_interface());
        let words = vector.map_or(4, |vector| vector.rows * vector.scalar.bits().div_ceil(32));
        let interpolation = (owner.flags | own.flags) & (flag::INTERPOLATION & !flag::SMOOTH | flag::AUXILIARY);
        let kind =
            (vector.map_or(0, |vector| vector.scalar.bits() + u32::from(vector.scalar.is_float())), interpolation);
        for step in 0..count {
            let used = if words > 4 && step % 2 == 1 { words - 4 } else { words.min(4) };
            let components = ((1 << used) - 1) << own.get(Key::Component).unwrap_or(0);
            let occupant = taken
                .entry((space, first + step, own.get(Key::Index).unwrap_or(0)))
                .or_insert(Occupant { components: 0, kind });
            if occupant.components & components != 0 || occupant.kind != kind {
                let problem = if occupant.components & components != 0 {
                    "is already taken"
                } else {
                    "holds another type or interpolation"
                };
                return self.reject(span, format!("the location {} {problem}", first + step));
            }
            occupant.components |= components;
        }
    }

    /// A tile image reads what the output at its location writes.
    pub(super) fn check_tile_images(&mut self) {
        for index in 0..self.shader.globals.len() {
            let (image, types) = (&self.shader[self.shader.globals[index]], &self.shader.types);
            let location =
                image.qualifiers.get(Key::Location).filter(|_| image.qualifiers.storage == Storage::TileImage);
            let Some(output) = location.and_then(|at| self.shader.at_location(&[Storage::Out], at)) else { continue };
            let read = types.innermost(image.ty).image().map(|image| image.scalar.is_float());
            let agrees = read == types.scalar_of(types.innermost(self.shader[output].ty)).map(Scalar::is_float);
            self.ensure(agrees, image.span, "the output at this location has another type");
        }
    }

    /// Checks the captured outputs, and gives each buffer without a stride the one that they imply.
    pub(super) fn check_transform_feedback(&mut self) {
        let (measurer, mut captured) = (Measurer::default(), Vec::new());
        for variable in self.shader.globals.iter().map(|&id| &self.shader[id]) {
            let buffer = variable.qualifiers.get(Key::XfbBuffer).unwrap_or(0);
            let members =
                self.shader.types.block(variable.ty).map_or(&[][..], |block| &self.shader.types[block].members);
            let parts = members.iter().map(|member| (&member.qualifiers, member.ty, member.span));
            for (qualifiers, ty, span) in parts.chain([(&variable.qualifiers, variable.ty, variable.span)]) {
                let extent = || layout::feedback_extent(&measurer, &self.shader.types, ty);
                captured.extend(qualifiers.get(Key::XfbOffset).map(|offset| (buffer, offset, extent(), span)));
            }
        }
        captured.sort_by_key(|output| (output.0, output.1));
        for outputs in captured.chunk_by(|a, b| a.0 == b.0) {
            let (mut end, mut widest) = (0u32, 1);
            for &(_, offset, (size, align), span) in outputs {
                self.ensure(offset % align == 0, span, "`xfb_offset` must be a multiple of the size of a component");
                self.ensure(offset >= end, span, "this output overlaps another in its transform-feedback buffer");
                (end, widest) = (offset.saturating_add(size), widest.max(align));
            }
            let (buffer, span) = (outputs[0].0, outputs[outputs.len() - 1].3);
            match self.shader.xfb_strides.iter().find(|known| known.0 == buffer) {
                Some(&(_, stride)) => {
                    _ = self.ensure(
                        stride >= end && stride % widest == 0,
                        span,
                        "this output does not fit its buffer's `xfb_stride`",
                    )
                }
                None => self.shader.xfb_strides.push((buffer, end.div_ceil(widest).saturating_mul(widest))),
            }
        }
    }
}
