//! Constructors (GLSL 5.4) and initializer lists (4.1.11).

use tephrite_source::Span;

use crate::parse::Parser;
use crate::tree::{ExprId, ExprKind, UnaryOp};
use crate::types::{Image, ImageClass, Kind, Scalar, Size, Type};

/// Whether a constructor converts between two scalars. The small float formats convert to few others.
pub(super) fn can_cast(from: Scalar, to: Scalar) -> bool {
    from == to || !((from == Scalar::Bool && to.is_storage_float()) || (to == Scalar::Bool && from.is_storage_float()))
}

impl Parser<'_> {
    fn construct(&mut self, ty: Type, arguments: &[ExprId], span: Span) -> ExprId {
        let list = self.shader.list(arguments);
        self.node(ExprKind::Construct(list), ty, span)
    }

    pub fn check_constructor(&mut self, ty: Type, arguments: &mut [ExprId], span: Span) -> ExprId {
        if ty == Type::ERROR || self.any_error(arguments) {
            return self.silent_error(span);
        }
        if arguments.is_empty() {
            return self.invalid(span, "a constructor needs arguments");
        }
        let is_address = |ty| ty == Type::scalar(Scalar::U64) || ty == Type::vector(Scalar::U32, 2);
        let is_reference = |ty| self.shader.types.reference(ty).is_some();
        if let [only] = *arguments
            && let from = self.ty(only)
            && (((is_reference(ty) || ty == Type::ACCELERATION_STRUCTURE) && is_address(from))
                || (is_reference(from) && (is_address(ty) || is_reference(ty))))
        {
            if ty != Type::ACCELERATION_STRUCTURE && [from, ty].contains(&Type::vector(Scalar::U32, 2)) {
                self.require(span, "a reference as a `uvec2`", "EXT_buffer_reference_uvec2");
            }
            return self.convert_address(only, ty, span);
        }
        if let Some(image) = ty.image() {
            return self.combined_sampler(image, arguments, span);
        }
        match self.shader.types.kind(ty).copied() {
            Some(Kind::Array(..) | Kind::Struct(_)) => {
                self.require_arithmetic(ty, span);
                for (index, argument) in arguments.iter_mut().enumerate() {
                    *argument = self.check_initializer(self.initialized_part(ty, index), *argument);
                }
                self.aggregate(ty, arguments, span)
            }
            Some(Kind::Reference(_)) if arguments.len() == 1 && self.ty(arguments[0]).is_integer_scalar() => {
                let address = self.convert(arguments[0], Scalar::U64);
                self.convert_address(address, ty, span)
            }
            Some(Kind::Parametric(matrix)) if matrix.is_matrix() => self.cooperative_constructor(ty, arguments, span),
            _ if self.shader.types.scalar_of(ty).is_some() => self.numeric_constructor(ty, arguments, span),
            _ => self.invalid(span, format!("{} cannot be constructed from these arguments", self.spell(ty))),
        }
    }

    fn combined_sampler(&mut self, image: Image, arguments: &[ExprId], span: Span) -> ExprId {
        let (ty, texture) =
            (Type::from_image(image), Type::from_image(Image { class: ImageClass::Texture, shadow: false, ..image }));
        match *arguments {
            [first, second]
                if image.class == ImageClass::Combined && self.ty(first) == texture && self.ty(second).is_sampler() =>
            {
                self.checks.compared_textures.extend((self.ty(second) == Type::SAMPLER_SHADOW).then_some(first));
                let node = self.construct(ty, arguments, span);
                self.shader[node].precision = self.shader[first].precision;
                node
            }
            _ if image.class == ImageClass::Combined => {
                self.invalid(span, format!("{} is made of a {} and a sampler", self.spell(ty), self.spell(texture)))
            }
            _ => {
                self.error(span, format!("{} has no constructor", self.spell(ty)))
                    .help("`texture(…)` samples a texture");
                self.silent_error(span)
            }
        }
    }

    /// How many components a scalar, vector, matrix or long vector has without specialization.
    fn component_count(&self, ty: Type) -> Option<u32> {
        let long = || self.shader.types.parametric(ty).filter(|p| p.is_vector())?.parameters[0].default_value();
        ty.numeric().map(|numeric| numeric.count()).or_else(long)
    }

    fn numeric_constructor(&mut self, ty: Type, arguments: &mut [ExprId], span: Span) -> ExprId {
        let (Some(scalar), Some(needed)) = (self.shader.types.scalar_of(ty), self.component_count(ty)) else {
            return self.silent_error(span);
        };
        let (mut given, alone) = (0u32, arguments.len() == 1);
        for argument in arguments.iter_mut() {
            let (from, at) = (self.ty(*argument), self.shader[*argument].span);
            let castable = self.shader.types.scalar_of(from).is_some_and(|from| can_cast(from, scalar));
            let Some(count) = self.component_count(from).filter(|_| castable) else {
                return self.invalid(at, format!("{} cannot be made of {}", self.spell(ty), self.spell(from)));
            };
            if given >= needed {
                return self.invalid(at, format!("{} is complete without this argument", self.spell(ty)));
            }
            if from.is_matrix() && ty.is_matrix() && !alone {
                return self.invalid(at, "a matrix that is made of a matrix takes no other argument");
            }
            given = if alone && (count == 1 || (from.is_matrix() && ty.is_matrix())) {
                needed
            } else {
                given.saturating_add(count)
            };
            self.note_read(*argument);
            if alone && self.shader.types.with_scalar(from, scalar) == ty {
                return self.node(ExprKind::Unary(UnaryOp::Convert, *argument), ty, span);
            }
            *argument = self.convert(*argument, scalar);
        }
        if given < needed {
            return self.invalid(span, format!("{} needs {needed} components, not {given}", self.spell(ty)));
        }
        if !alone {
            self.require_arithmetic(ty, span);
        }
        self.construct(ty, arguments, span)
    }

    /// The type that the initializer of a composite's part must have, or the error type past its end.
    pub fn initialized_part(&self, ty: Type, index: usize) -> Type {
        match self.shader.types.structure(ty) {
            Some(id) => self.shader.types[id].members.get(index).map_or(Type::ERROR, |member| member.ty),
            None => self.shader.types.part(ty, 0),
        }
    }

    /// Whether `given` is `ty` with sizes for the dimensions that have none.
    fn completes(&self, ty: Type, given: Type) -> bool {
        match (self.shader.types.array(ty), self.shader.types.array(given)) {
            (Some((element, size)), Some((given_element, given_size))) => {
                given_size != Size::Unsized
                    && (size == Size::Unsized || size == given_size)
                    && self.completes(element, given_element)
            }
            _ => ty == given,
        }
    }

    pub fn check_initializer(&mut self, ty: Type, value: ExprId) -> ExprId {
        let given = self.ty(value);
        self.check_readable(value);
        if self.shader.types.is_unsized(given) {
            return self.invalid(self.shader[value].span, "an array without a size cannot be copied");
        }
        self.coerce(value, if self.shader.types.is_array(ty) && self.completes(ty, given) { given } else { ty })
    }

    /// A composite of one checked value for each part.
    fn aggregate(&mut self, mut ty: Type, parts: &mut [ExprId], span: Span) -> ExprId {
        if self.any_error(parts) {
            return self.silent_error(span);
        }
        if let Some((_, size)) = self.shader.types.array(ty) {
            let element = self.ty(parts[0]);
            parts.iter_mut().for_each(|part| *part = self.coerce(*part, element));
            ty = self
                .shader
                .types
                .array_of(element, if size == Size::Unsized { Size::Fixed(parts.len() as u32) } else { size });
        }
        match self.shader.types.part_count(ty) {
            _ if self.shader.types.contents(ty).opaque => self.invalid(span, "opaque objects cannot be put together"),
            Some(count) if count as usize == parts.len() => self.construct(ty, parts, span),
            Some(1) => self.invalid(span, format!("{} has one part, not {}", self.spell(ty), parts.len())),
            Some(count) => self.invalid(span, format!("{} has {count} parts, not {}", self.spell(ty), parts.len())),
            None => self.invalid(span, format!("{} cannot be listed part by part", self.spell(ty))),
        }
    }

    pub fn check_initializer_list(&mut self, ty: Type, parts: &mut [ExprId], span: Span) -> ExprId {
        if ty == Type::ERROR {
            return self.silent_error(span);
        }
        if !parts.is_empty() {
            self.require(span, "an initializer list", "420 ARB_shading_language_420pack");
            return self.aggregate(ty, parts, span);
        }
        self.require(span, "an empty initializer", "EXT_null_initializer");
        let contents = self.shader.types.contents(ty);
        if contents.opaque || contents.unsized_arrays {
            return self.invalid(span, format!("{} has no zero value", self.spell(ty)));
        }
        // It is left unfolded, for a large array of zeros to stay small.
        self.leaf(ExprKind::Construct(Default::default()), ty, span)
    }
}
