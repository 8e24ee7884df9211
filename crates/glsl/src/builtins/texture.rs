//! The parameters of texture and image functions (GLSL 8.9 and 8.12), derived from the image's type.

use smallvec::SmallVec;
use tephrite_spirv::gather_modes;

use crate::types::{Dimension, Image, ImageClass, Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Sample,
    Fetch,
    Gather,
    Load,
    Store,
    Size,
    Levels,
    Samples,
    QueryLod,
    FragmentMask,
    Fragment,
}

/// What a function's name says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant {
    pub action: Action,
    /// The class of image that it takes, if that is not a texture.
    class: Option<ImageClass>,
    pub projective: bool,
    pub sparse: bool,
    /// SPIR-V's `GatherModes`, if a gather takes other texels than a square of four.
    pub pattern: Option<u32>,
    lod: bool,
    gradient: bool,
    offset: bool,
    offsets: bool,
    clamp: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// With the array layer, and perhaps the depth reference or the divisor.
    Coordinate,
    Reference,
    Lod,
    /// Twice: in X, then in Y.
    Gradient,
    Offset,
    /// An array of four of its type.
    Offsets,
    Sample,
    MinLod,
    Bias,
    Component,
    /// What is stored, or where a sparse function leaves its texel.
    Texel,
}

/// The parameters after the image.
pub(crate) struct Prototype {
    pub parameters: SmallVec<[(Role, Type); 8]>,
    /// How many of them must be given.
    pub required: usize,
    /// What is read; a sparse function returns a code instead.
    pub texel: Type,
}

impl Image {
    /// Components of a position, without the array layer.
    pub fn axes(self) -> u32 {
        match self.dimension {
            Dimension::One | Dimension::Buffer => 1,
            Dimension::Two | Dimension::Rectangle => 2,
            Dimension::Three | Dimension::Cube => 3,
        }
    }

    /// Components of a position with its layer. A cube's layer and face share one unless it is sampled.
    pub fn coordinates(self) -> u32 {
        self.axes()
            + u32::from(self.arrayed && (self.class != ImageClass::Storage || self.dimension != Dimension::Cube))
    }

    pub fn has_levels(self) -> bool {
        !self.multisampled && !matches!(self.dimension, Dimension::Rectangle | Dimension::Buffer)
    }
}

impl Variant {
    pub fn parse(recipe: &str) -> Self {
        let mut variant = Self {
            action: Action::Sample,
            class: None,
            projective: false,
            sparse: false,
            pattern: None,
            lod: false,
            gradient: false,
            offset: false,
            offsets: false,
            clamp: false,
        };
        for word in recipe.split_ascii_whitespace() {
            match word {
                "proj" => variant.projective = true,
                "sparse" => variant.sparse = true,
                "lod" => variant.lod = true,
                "grad" => variant.gradient = true,
                "offset" => variant.offset = true,
                "offsets" => variant.offsets = true,
                "clamp" => variant.clamp = true,
                "image" => variant.class = Some(ImageClass::Storage),
                "subpass" => variant.class = Some(ImageClass::Subpass),
                "fetch" => variant.action = Action::Fetch,
                "gather" => variant.action = Action::Gather,
                "4x1" => variant.pattern = Some(gather_modes::Gather4x1QCOM),
                "D" => variant.pattern = Some(gather_modes::GatherDQCOM),
                "H2" => variant.pattern = Some(gather_modes::GatherH2QCOM),
                "V2" => variant.pattern = Some(gather_modes::GatherV2QCOM),
                "load" => variant.action = Action::Load,
                "store" => variant.action = Action::Store,
                "size" => variant.action = Action::Size,
                "levels" => variant.action = Action::Levels,
                "samples" => variant.action = Action::Samples,
                "query_lod" => variant.action = Action::QueryLod,
                "fragment_mask" => variant.action = Action::FragmentMask,
                "fragment" => variant.action = Action::Fragment,
                _ => panic!("a texture function has the unknown word {word}"),
            }
        }
        variant
    }

    pub fn needs_sampler(self) -> bool {
        matches!(self.action, Action::Sample | Action::Gather | Action::QueryLod)
    }

    fn takes(self, image: Image) -> bool {
        use {Action::*, Dimension::*};
        let class_fits = match (self.class, image.class) {
            (Some(class), _) => class == image.class,
            (_, ImageClass::Texture) => !self.needs_sampler(),
            (_, ImageClass::Subpass) => matches!(self.action, FragmentMask | Fragment),
            (_, class) => class == ImageClass::Combined,
        };
        let (dimension, shifted) = (image.dimension, self.offset || self.offsets);
        let action_fits = match self.action {
            Sample => {
                !(image.multisampled || dimension == Buffer)
                    && !(self.projective && (image.arrayed || dimension == Cube))
            }
            Fetch => !(image.shadow || dimension == Cube || (shifted && (image.multisampled || dimension == Buffer))),
            Gather if self.pattern.is_some() => dimension == Two && !(image.multisampled || image.shadow),
            Gather => {
                !(image.multisampled || (self.lod && image.shadow)) && matches!(dimension, Two | Cube | Rectangle)
            }
            Levels | QueryLod => image.has_levels(),
            Samples | FragmentMask | Fragment => image.multisampled,
            Load | Store | Size => true,
        };
        class_fits
            && action_fits
            && !(shifted && dimension == Cube)
            && (image.has_levels() || !(self.lod || self.clamp))
            && !(self.sparse && matches!(dimension, One | Buffer))
    }

    /// The function's parameters for an image, if it takes one of that type. A projective `coordinate` may have
    /// four components whatever the image.
    pub fn prototype(self, image: Image, coordinate: Option<Type>) -> Option<Prototype> {
        use {Action::*, Scalar::*};
        if !self.takes(image) {
            return None;
        }
        let mut list = SmallVec::<[(Role, Type); 8]>::new();
        let mut optional = SmallVec::<[(Role, Type); 2]>::new();
        let mut texel = Type::vector(image.scalar, 4);
        let position = (Role::Coordinate, Type::vector(I32, image.coordinates()));
        match self.action {
            Size => {
                let axes = if image.dimension == Dimension::Cube { 2 } else { image.axes() };
                texel = Type::vector(I32, axes + u32::from(image.arrayed));
                list.extend((self.class.is_none() && image.has_levels()).then_some((Role::Lod, Type::INT)));
            }
            Levels | Samples => texel = Type::INT,
            QueryLod => {
                texel = Type::vector(F32, 2);
                list.push((Role::Coordinate, Type::vector(F32, image.axes())));
            }
            FragmentMask | Fragment => {
                list.extend((image.class != ImageClass::Subpass).then_some(position));
                list.extend((self.action == Fragment).then_some((Role::Sample, Type::UINT)));
                texel = if self.action == Fragment { texel } else { Type::UINT };
            }
            Fetch | Load | Store => {
                list.extend((image.class != ImageClass::Subpass).then_some(position));
                list.extend(image.multisampled.then_some((Role::Sample, Type::INT)));
                list.extend(
                    (self.lod || (self.action == Fetch && image.has_levels())).then_some((Role::Lod, Type::INT)),
                );
            }
            Sample | Gather => {
                let packs_reference = image.shadow && self.action == Sample && image.coordinates() < 4;
                let mut count = if packs_reference { image.coordinates().max(2) + 1 } else { image.coordinates() };
                if self.projective {
                    count =
                        if coordinate.and_then(Type::numeric).is_some_and(|it| it.rows == 4) { 4 } else { count + 1 };
                }
                list.push((Role::Coordinate, Type::vector(F32, count)));
                list.extend((image.shadow && !packs_reference).then_some((Role::Reference, Type::FLOAT)));
                list.extend(self.lod.then_some((Role::Lod, Type::FLOAT)));
                if self.gradient {
                    list.extend([(Role::Gradient, Type::vector(F32, image.axes())); 2]);
                }
                if self.action == Gather && !image.shadow {
                    optional.push((Role::Component, Type::INT));
                }
                if !self.lod
                    && !self.gradient
                    && self.pattern.is_none()
                    && image.has_levels()
                    && (self.action == Sample || !image.shadow)
                {
                    optional.push((Role::Bias, Type::FLOAT));
                }
                texel = if image.shadow && self.action == Sample { Type::FLOAT } else { texel };
            }
        }
        list.extend(self.offset.then_some((Role::Offset, Type::vector(I32, image.axes()))));
        list.extend(self.offsets.then_some((Role::Offsets, Type::vector(I32, 2))));
        list.extend(self.clamp.then_some((Role::MinLod, Type::FLOAT)));
        list.extend((self.sparse || self.action == Store).then_some((Role::Texel, texel)));
        let required = list.len();
        list.extend(optional);
        Some(Prototype { parameters: list, required, texel })
    }
}
