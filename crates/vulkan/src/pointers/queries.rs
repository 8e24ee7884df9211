//! Answers questions about work-items, addresses, images and samplers, and loads the last two.

use tephrite_ir::{Builder, Error, Flags, ImageType, Op, Query, Space, Type, TypeKind, Value};

use super::offset::Pointer;
use super::program::Program;
use super::{Origin, RootId, Usage};

impl Program<'_> {
    pub(super) fn work_item(&mut self, b: &mut Builder, query: Query, dimension: Option<Value>) -> Value {
        self.interface.work_item(b, self.entry(), query, dimension).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            Value::ZERO
        })
    }

    pub(super) fn query(&mut self, b: &mut Builder, query: Query, handle: Pointer) -> Value {
        match query {
            Query::SpaceOf => self.space_of(b, handle),
            Query::ByteOffset => {
                let bytes = handle.offset.in_units(b, if handle.wide { Type::U64 } else { Type::U32 }, 0);
                b.resize(Type::U32, bytes, false)
            }
            Query::StringId => self.string_id(b, handle),
            Query::NormalizedSampler => self.load_handle(b, handle, Type::SAMPLER, true),
            _ => self.for_each_root(b, handle, Type::U32, |program, b, root| match program.roots[root].origin {
                origin if query == Query::IsLiteralSampler => b.u32(matches!(origin, Origin::Sampler(_)).into()),
                Origin::Sampler(mask) => b.u32(mask),
                Origin::Argument(entry, index) => program.interface.metadata(b, entry, index, query),
                _ => Value::ZERO,
            }),
        }
    }

    fn space_of(&self, b: &mut Builder, pointer: Pointer) -> Value {
        let mut space = b.u32(Space::Generic as u32);
        for root in self.analysis.sets.roots(pointer.set) {
            let mut is_root = b.compare_with(Op::IEq, pointer.tag, root.tag().into());
            if root == RootId::PHYSICAL {
                let address = pointer.offset.in_units(b, Type::U64, 0);
                let is_not_null = b.compare_with(Op::INe, address, 0);
                is_root = b.binary(Op::And, is_root, is_not_null);
            }
            let own = b.u32(self.roots[root].bytes.space as u32);
            space = b.select(is_root, own, space);
        }
        space
    }

    /// An image or sampler. A host normalizes each sampler argument whose mask the kernel asks for.
    pub(super) fn load_handle(&mut self, b: &mut Builder, handle: Pointer, ty: Type, normalized: bool) -> Value {
        let mut roots = self.analysis.sets.roots(handle.set);
        roots.retain(|root| *root != RootId::NULL);
        let root = match (&roots[..], roots.first().map(|&root| self.roots[root].origin)) {
            ([_], Some(Origin::Sampler(mask))) => self.roots.sampler(mask | u32::from(normalized)),
            (&[only], Some(Origin::Argument(..))) => only,
            _ => {
                let message = "OpenCL does not let an image or sampler be chosen at run time, or left unset";
                self.error.get_or_insert_with(|| Error::new(b.location, message));
                return b.undefined(ty);
            }
        };
        let ty = match b.kind(ty) {
            // Vulkan wants the texel type of the bound image even for a query, and other accesses reveal it.
            TypeKind::Image(image) if image.texel == Type::VOID => {
                let known = [(Usage::SIGNED_TEXELS, Type::I32), (Usage::UNSIGNED_TEXELS, Type::U32)];
                let texel = known.into_iter().find(|known| self.roots[root].usage.has(known.0));
                b.intern_type(TypeKind::Image(ImageType { texel: texel.map_or(Type::F32, |known| known.1), ..image }))
            }
            _ => ty,
        };
        let variable = self.view(b, root, ty);
        b.emit_with(Op::Load, ty, 0, Flags::INVARIANT, &[variable])
    }
}
