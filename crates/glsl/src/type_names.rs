//! The spelling of types, in both directions.

use tephrite_source::Name;

use crate::types::{Dimension, Family, Image, ImageClass, Kind, Numeric, Scalar, Size, Type, Types};

/// The built-in type called `name`, whatever the version and extensions.
pub(crate) fn parse(name: &str) -> Option<Type> {
    let scalar = match name {
        "void" => return Some(Type::VOID),
        "float" | "float32_t" => Scalar::F32,
        "int" | "int32_t" => Scalar::I32,
        "uint" | "uint32_t" => Scalar::U32,
        "bool" => Scalar::Bool,
        "double" | "float64_t" => Scalar::F64,
        "sampler" => return Some(Type::SAMPLER),
        "samplerShadow" => return Some(Type::SAMPLER_SHADOW),
        "accelerationStructureEXT" | "accelerationStructureNV" => return Some(Type::ACCELERATION_STRUCTURE),
        "rayQueryEXT" => return Some(Type::RAY_QUERY),
        "hitObjectEXT" => return Some(Type::HIT_OBJECT),
        "hitObjectNV" => return Some(Type::HIT_OBJECT_NV),
        _ if name.ends_with("_t") => Scalar::ALL.into_iter().find(|scalar| scalar.spelling().0 == name)?,
        _ => return vector_or_matrix(name).or_else(|| image(name)),
    };
    Some(Type::scalar(scalar))
}

fn vector_or_matrix(name: &str) -> Option<Type> {
    let size = |digit: &u8| u32::from(digit - b'0');
    let (prefix, columns, rows) = match name.as_bytes() {
        [prefix @ .., b'v', b'e', b'c', rows @ b'2'..=b'4'] => (prefix, 1, size(rows)),
        [prefix @ .., b'm', b'a', b't', both @ b'2'..=b'4'] => (prefix, size(both), size(both)),
        [prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
            (prefix, size(columns), size(rows))
        }
        _ => return None,
    };
    let scalar = match prefix {
        b"" | b"f32" => Scalar::F32,
        b"f64" => Scalar::F64,
        b"i32" => Scalar::I32,
        b"u32" => Scalar::U32,
        _ => Scalar::ALL.into_iter().find(|scalar| scalar.spelling().1.as_bytes() == prefix)?,
    };
    (columns == 1 || (scalar.is_float() && !scalar.is_storage_float())).then(|| Type::matrix(scalar, columns, rows))
}

fn class_name(class: ImageClass) -> &'static str {
    match class {
        ImageClass::Combined => "sampler",
        ImageClass::Texture => "texture",
        ImageClass::Storage => "image",
        ImageClass::Subpass => "subpassInput",
        ImageClass::Attachment => "attachmentEXT",
    }
}

fn dimension_name(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::One => "1D",
        Dimension::Two => "2D",
        Dimension::Three => "3D",
        Dimension::Cube => "Cube",
        Dimension::Rectangle => "2DRect",
        Dimension::Buffer => "Buffer",
    }
}

fn image(name: &str) -> Option<Type> {
    use {Dimension::*, ImageClass::*};
    let (scalar, rest) = match name.as_bytes() {
        [b'i', b'm', ..] | [b's' | b't' | b'a', ..] => (Scalar::F32, name),
        [b'i', b'6', b'4', ..] => (Scalar::I64, &name[3..]),
        [b'u', b'6', b'4', ..] => (Scalar::U64, &name[3..]),
        [b'i', ..] => (Scalar::I32, &name[1..]),
        [b'u', ..] => (Scalar::U32, &name[1..]),
        _ => return None,
    };
    let classes = [Combined, Texture, Storage, Subpass, Attachment];
    let (class, mut rest) =
        classes.into_iter().find_map(|class| Some((class, rest.strip_prefix(class_name(class))?)))?;
    let mut take = |word: &str| rest.strip_prefix(word).map(|after| rest = after).is_some();
    let dimension = match class {
        Subpass | Attachment => Two,
        _ => {
            [Rectangle, One, Two, Three, Cube, Buffer].into_iter().find(|&dimension| take(dimension_name(dimension)))?
        }
    };
    let multisampled = dimension == Two && class != Attachment && take("MS");
    let arrayed = matches!(dimension, One | Two | Cube) && !matches!(class, Subpass | Attachment) && take("Array");
    let compares = class == Combined && scalar == Scalar::F32 && !multisampled && !matches!(dimension, Three | Buffer);
    let shadow = compares && take("Shadow");
    let image = Image { class, dimension, scalar, arrayed, multisampled, shadow };
    (rest.is_empty() && (scalar.bits() == 32 || class == Storage)).then(|| Type::from_image(image))
}

/// Where an image type exists.
pub(crate) fn image_availability(image: Image) -> &'static str {
    match (image.class, image.dimension) {
        (ImageClass::Subpass, _) => "frag",
        (ImageClass::Attachment, _) => "EXT_shader_tile_image frag",
        _ if image.scalar.bits() == 64 => "EXT_shader_image_int64",
        (ImageClass::Storage, dimension) => match dimension {
            Dimension::Buffer => "420 320es ARB_shader_image_load_store EXT_texture_buffer",
            Dimension::Cube if image.arrayed => "420 320es ARB_shader_image_load_store EXT_texture_cube_map_array",
            Dimension::Two | Dimension::Three | Dimension::Cube if !image.multisampled => {
                "420 310es ARB_shader_image_load_store"
            }
            _ => "420 ARB_shader_image_load_store",
        },
        (ImageClass::Texture, _) => "",
        (_, Dimension::One | Dimension::Rectangle) => "140",
        (_, Dimension::Buffer) => "140 320es EXT_texture_buffer",
        (_, Dimension::Cube) if image.arrayed => "400 320es ARB_texture_cube_map_array EXT_texture_cube_map_array",
        _ if image.multisampled && image.arrayed => {
            "150 320es ARB_texture_multisample OES_texture_storage_multisample_2d_array"
        }
        _ if image.multisampled => "150 310es ARB_texture_multisample",
        _ => "",
    }
}

/// A type as the source would write it.
pub(crate) fn spell<'a>(types: &Types, ty: Type, text: &dyn Fn(Name) -> &'a str) -> String {
    let size = |size: Size| match size {
        Size::Fixed(size) => size.to_string(),
        Size::Special(_, size) => format!("specialized {size}"),
        Size::Unsized => String::new(),
    };
    if let Some(Numeric { scalar, columns, rows }) = ty.numeric() {
        let (name, prefix) = scalar.spelling();
        return match (columns, rows) {
            (1, 1) => name.into(),
            (1, _) => format!("{prefix}vec{rows}"),
            _ if columns == rows => format!("{prefix}mat{rows}"),
            _ => format!("{prefix}mat{columns}x{rows}"),
        };
    }
    if let Some(image) = ty.image() {
        let has_dimension = !matches!(image.class, ImageClass::Subpass | ImageClass::Attachment);
        let words = [
            (true, image.scalar.spelling().1),
            (true, class_name(image.class)),
            (has_dimension, dimension_name(image.dimension)),
            (image.multisampled, "MS"),
            (image.arrayed, "Array"),
            (image.shadow, "Shadow"),
        ];
        return words.iter().filter(|word| word.0).map(|word| word.1).collect();
    }
    if let Some((scalar, rank)) = ty.tensor() {
        return format!("tensorARM<{}, {rank}>", scalar.spelling().0);
    }
    match types.kind(ty) {
        Some(Kind::Array(..)) => {
            let arrays = std::iter::successors(types.array(ty), |&(element, _)| types.array(element));
            arrays.fold(spell(types, types.innermost(ty), text), |name, array| name + "[" + &size(array.1) + "]")
        }
        Some(&(Kind::Struct(id) | Kind::Reference(id) | Kind::Buffer(id))) => {
            types[id].name.map_or("unnamed struct", text).into()
        }
        Some(Kind::Parametric(parametric)) => {
            let name = match parametric.family {
                Family::CooperativeMatrix => "coopmat",
                Family::CooperativeMatrixNv => "coopmatNV",
                Family::CooperativeVector => "coopvecNV",
                Family::LongVector => "vector",
                Family::TensorLayout => "tensorLayoutNV",
                Family::TensorView => "tensorViewNV",
            };
            let scalar = types.scalar_of(ty).map(|scalar| scalar.spelling().0.to_owned());
            let sizes = parametric.parameters.into_iter().filter(|&given| given != Size::Unsized).map(size);
            format!("{name}<{}>", scalar.into_iter().chain(sizes).collect::<Vec<_>>().join(", "))
        }
        Some(Kind::Spirv(_)) => "spirv_type".into(),
        None => match ty {
            Type::VOID => "void",
            Type::STRING => "string",
            Type::FUNCTION => "function",
            Type::SAMPLER => "sampler",
            Type::SAMPLER_SHADOW => "samplerShadow",
            Type::ACCELERATION_STRUCTURE => "accelerationStructureEXT",
            Type::RAY_QUERY => "rayQueryEXT",
            Type::HIT_OBJECT => "hitObjectEXT",
            Type::HIT_OBJECT_NV => "hitObjectNV",
            _ => "?",
        }
        .into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_survive_a_round_trip() {
        let names = "uint8_t bvec3 f16mat2x4 dmat3 fe4m3vec2 usampler2DMSArray samplerCubeArrayShadow image2DRect \
                     u64imageBuffer isubpassInputMS attachmentEXT itexture1DArray";
        for name in names.split_ascii_whitespace() {
            assert_eq!(spell(&Types::default(), parse(name).unwrap(), &|_| ""), name);
        }
    }

    #[test]
    fn near_misses_are_identifiers() {
        for name in "vec5 imat2 sampler3DArray isampler2DShadow texture u64sampler2D image2DShadow size_t".split(' ') {
            assert_eq!(parse(name), None, "{name}");
        }
    }
}
