//! Calls each overload in the table of built-in functions, and each texture function with each kind of image.

use std::collections::BTreeMap;

use crate::compile;

const FUNCTIONS: &str = include_str!("../../../glsl/src/builtins/functions.txt");

const SCALARS: [(&str, &str, &str); 13] = [
    ("b", "bool", "b"),
    ("cI", "int8_t", "i8"),
    ("CU", "uint8_t", "u8"),
    ("sI", "int16_t", "i16"),
    ("SU", "uint16_t", "u16"),
    ("iI", "int", "i"),
    ("uU", "uint", "u"),
    ("lI", "int64_t", "i64"),
    ("LU", "uint64_t", "u64"),
    ("hF", "float16_t", "f16"),
    ("fF", "float", ""),
    ("dF", "double", "d"),
    ("B", "bfloat16_t", "bf16"),
];

const PREAMBLE: &str = "#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_int64 : require
";

/// The type that a pattern stands for, or none if this test cannot make a value of it.
fn instance(pattern: &str, scalar: &str, lanes: u32) -> Option<String> {
    let shaped = |scalar: &str, lanes: u32| {
        let prefix = SCALARS.iter().find(|it| it.1 == scalar)?.2;
        Some(if lanes == 1 { scalar.into() } else { format!("{prefix}vec{lanes}") })
    };
    match pattern {
        "T" => shaped(scalar, lanes),
        "V" => shaped(scalar, lanes + 1),
        "I" => shaped(scalar.trim_start_matches('u'), lanes),
        "U" => shaped(&format!("u{}", scalar.trim_start_matches('u')), lanes),
        "S" => shaped(scalar, 1),
        "S2" | "S3" | "S4" => shaped(scalar, pattern[1..].parse().ok()?),
        "M" | "Q" => Some(shaped(scalar, lanes + 1)?.replace("vec", "mat")),
        _ if pattern.ends_with('#') => shaped(pattern.trim_end_matches('#'), lanes),
        _ if pattern.contains('<') || pattern.starts_with("sampler") => None,
        _ if pattern == "_" || pattern.ends_with("EXT") || pattern.ends_with("NV") || pattern.starts_with("fe") => None,
        _ => Some(pattern.into()),
    }
}

/// A statement that calls one overload, whose operands and result are members of a buffer.
fn call(row: &[&str], scalar: &str, lanes: u32, members: &mut BTreeMap<String, String>) -> Option<String> {
    let (result, parameters) = row[1].strip_suffix(')')?.split_once('(')?;
    let mut member = |ty: String| format!("data.{}", members.entry(ty.clone()).or_insert_with(|| format!("some_{ty}")));
    let lanes_of_others = if parameters.contains('V') { lanes + 1 } else { lanes };
    let typed = |pattern: &str| instance(pattern, scalar, if pattern.ends_with('#') { lanes_of_others } else { lanes });
    let mut arguments = Vec::new();
    for parameter in parameters.split_terminator(',') {
        let ty = typed(parameter.trim_start_matches(['!', '~', '>', '&']))?;
        arguments.push(match parameter {
            // A scope, then storage classes and semantics.
            "!int" if arguments.iter().all(|it| it != "1") => "1".into(),
            "!int" => "0".into(),
            _ if parameter.starts_with('!') => format!("{ty}(2)"),
            _ => member(ty),
        });
    }
    let target = if result == "void" { String::new() } else { member(typed(result)?) + " = " };
    Some(format!("{target}{}({});\n", row[0], arguments.join(", ")))
}

#[test]
fn every_numeric_overload_gives_a_valid_module() {
    let mut overloads = 0;
    for section in FUNCTIONS.split("\n@").skip(1) {
        let (header, rows) = section.split_once('\n').expect("a section has rows");
        let is_stage = |word: &&str| tephrite::glsl::Stage::from_name(word).is_some();
        if header.split(' ').find(is_stage).is_some_and(|stage| stage != "frag")
            || header.contains("in_main")
            || header.contains("tile")
        {
            continue;
        }
        let (mut members, mut body) = (BTreeMap::new(), String::new());
        for row in rows
            .lines()
            .filter(|row| !row.is_empty() && !row.starts_with('#'))
            .map(|row| row.split(' ').collect::<Vec<_>>())
        {
            // Vulkan has no way to enable the instructions of the `…InvocationsAMD` functions that are not `NonUniform`.
            if matches!(row[3], "=interpolate" | "=barrier" | "=fence")
                || (row[3] == "=each_lane" && row[0].ends_with("AMD") && !row[0].contains("NonUniform"))
            {
                continue;
            }
            let scalars = SCALARS
                .iter()
                .filter(|it| if row[2] == "-" { it.1 == "float" } else { row[2].contains(|c| it.0.contains(c)) });
            for (scalar, lanes) in scalars.flat_map(|it| [(it.1, 1), (it.1, 3)]) {
                body.extend(call(&row, scalar, lanes, &mut members).inspect(|_| overloads += 1));
            }
        }
        let extensions = header.split(' ').filter(|word| word.starts_with(char::is_uppercase));
        let extensions: String = extensions.take(1).map(|name| format!("#extension GL_{name} : require\n")).collect();
        let members: String = members.iter().map(|(ty, name)| format!("{ty} {name}; ")).collect();
        let text = format!(
            "{PREAMBLE}{extensions}layout(binding = 0) buffer Data {{ int first; {members}}} data;\nvoid main() {{\n{body}}}"
        );
        if !body.is_empty() {
            compile("overloads.frag", &text, "").unwrap_or_else(|report| panic!("{report}"));
        }
    }
    assert!(overloads > 2000, "only {overloads} overloads were called");
}

#[test]
fn texture_functions_take_each_kind_of_sampler() {
    // A name, the size of a coordinate, of a gradient and of a projective coordinate, and whether it takes offsets.
    let kinds = [
        ("1D", 1, 1, 2, true),
        ("2D", 2, 2, 3, true),
        ("3D", 3, 3, 4, true),
        ("Cube", 3, 3, 0, false),
        ("1DArray", 2, 1, 0, true),
        ("2DArray", 3, 2, 0, true),
        ("CubeArray", 4, 3, 0, false),
    ];
    let vector = |prefix: &str, size: u32, value: &str| match (size, prefix) {
        (1, "") => format!("float({value})"),
        (1, _) => format!("int({value})"),
        _ => format!("{prefix}vec{size}({value})"),
    };
    for (kind, coordinates, axes, projective, shifts) in kinds {
        let (mut declarations, mut body) = (String::new(), String::new());
        let shadow = (kind != "3D").then(|| (format!("sampler{kind}Shadow"), true));
        for (index, (ty, shadow)) in
            ["", "i", "u"].map(|prefix| (format!("{prefix}sampler{kind}"), false)).into_iter().chain(shadow).enumerate()
        {
            declarations += &format!("layout(binding = {index}) uniform {ty} s{index};\n");
            let (gradient, offset) = (vector("", axes, "p.x"), vector("i", axes, "1"));
            let plain = match (shadow, coordinates) {
                (true, 4) => "p, p.x".into(),
                _ => vector("", if shadow { coordinates.max(2) + 1 } else { coordinates }, "p"),
            };
            let mut calls = vec![
                format!("textureQueryLod(@, {gradient})"),
                "textureSize(@, 1)".into(),
                "textureQueryLevels(@)".into(),
            ];
            let mut forms = vec![("", plain)];
            forms.extend((projective != 0).then(|| ("Proj", vector("", if shadow { 4 } else { projective }, "p"))));
            for (projection, at) in forms {
                let mut levels = vec![("", String::new()), ("Lod", ", p.y".into())];
                levels.extend((!shadow || coordinates < 4).then(|| ("Grad", format!(", {gradient}, {gradient}"))));
                for (level, given) in levels {
                    calls.push(format!("texture{projection}{level}(@, {at}{given})"));
                    calls.extend(shifts.then(|| format!("texture{projection}{level}Offset(@, {at}{given}, {offset})")));
                }
                calls.push(format!("texture{projection}(@, {at}, 0.5)"));
            }
            calls.extend(
                (shifts && !shadow)
                    .then(|| format!("texelFetchOffset(@, {}, 0, {offset})", vector("i", coordinates, "p"))),
            );
            calls.extend(
                (axes > 1 && kind != "3D").then(|| format!("textureGather(@, {}, 1)", vector("", coordinates, "p"))),
            );
            body.extend(
                calls.iter().map(|call| format!("sum += float({});\n", call.replace('@', &format!("s{index}")))),
            );
        }
        let interface = "layout(location = 0) in vec4 p;\nlayout(location = 0) out float sum;";
        let text = format!(
            "#version 460\n#extension GL_EXT_texture_shadow_lod : require\n{interface}\n{declarations}void main() {{\n{body}}}"
        );
        compile("textures.frag", &text, "").unwrap_or_else(|report| panic!("{report}"));
    }
}
