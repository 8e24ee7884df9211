//! Calls every overload that the specification lists, and validates the module. The list is clang's `opencl-c.h`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;

use tephrite_testing::{Build, Driver, Rig, output_of, validate};

/// Parts of the prototypes of vendors' functions, pipes, device-side enqueue and extensions that we do not claim.
const OUT_OF_SCOPE: [&str; 8] =
    ["intel_", "amd_", "reserve_id_t", "clk_event_t", "queue_t", "ndrange_t", "_msaa_", "get_image_num_samples"];

/// How many calls share a module.
const BATCH: usize = 400;

struct Prototype {
    result: String,
    name: String,
    parameters: Vec<String>,
}

fn prototypes() -> Vec<Prototype> {
    let mut clang = Command::new("clang");
    clang.args(["-x", "cl", "-cl-std=CL3.0", "-cl-no-stdinc", "-target", "spir", "-E", "-P", "-"]);
    let header = output_of(&mut clang, b"#include <opencl-c.h>\n").unwrap_or_else(|error| panic!("{error}"));
    let header = String::from_utf8_lossy(&header);
    let code: Vec<_> = header.lines().filter(|line| !line.starts_with('#')).collect();
    let code = code.join(" ");
    let declarations =
        code.split(';').filter(|it| it.contains("overloadable") && !OUT_OF_SCOPE.iter().any(|part| it.contains(part)));
    declarations.map(parse).filter(is_specified).collect()
}

/// Leaves out what only old versions of clang declare, and the mipmap functions on writable images.
fn is_specified(Prototype { name, parameters, .. }: &Prototype) -> bool {
    let has = |part| parameters.iter().any(|parameter| parameter.contains(part));
    let takes_levels = name == "get_image_num_mip_levels" || name.starts_with("write_image") && parameters.len() == 4;
    !(name == "vload" || name == "vstore" || has("write") && (takes_levels || has("sampler_t")))
}

fn parse(declaration: &str) -> Prototype {
    let mut pieces = declaration.split("__attribute__((");
    let first = pieces.next().unwrap_or_default();
    let text: String =
        [first].into_iter().chain(pieces.map(|it| it.split_once("))").expect("it is closed").1)).collect();
    let (head, parameters) = text.trim_end().trim_end_matches(')').split_once('(').expect("it is a function");
    let (result, name) = head.trim().rsplit_once(' ').expect("it has a result");
    let parameters = parameters.split(',').map(str::trim).filter(|it| !["", "void"].contains(it)).map(without_name);
    Prototype { result: result.trim().to_owned(), name: name.to_owned(), parameters: parameters.collect() }
}

fn without_name(parameter: &str) -> String {
    if let Some((pointee, _)) = parameter.split_once('*') {
        return format!("{pointee}*");
    }
    let words: Vec<_> = parameter.split_whitespace().filter(|&word| word != "const").collect();
    let has_prefix = ["read_only", "write_only", "read_write", "unsigned"].contains(&words[0]);
    words[..1 + usize::from(has_prefix)].join(" ")
}

/// A kernel that makes each call on values from memory, and stores the result.
fn kernel(calls: &[&Prototype]) -> String {
    let (mut images, mut body) = (BTreeMap::new(), String::new());
    for (index, call) in calls.iter().enumerate() {
        let mut arguments = Vec::new();
        for (position, ty) in call.parameters.iter().enumerate() {
            let is_cluster_size = call.name.contains("clustered") && position + 1 == call.parameters.len();
            arguments.push(match ty.as_str() {
                _ if is_cluster_size => "4u".to_owned(),
                "sampler_t" => "sampler".to_owned(),
                "event_t" => "0".to_owned(),
                "memory_order" => "memory_order_seq_cst".to_owned(),
                "memory_scope" => "memory_scope_work_group".to_owned(),
                _ if ty.contains("image") => {
                    let name = format!("{}_{}", ty.replace(' ', "_"), call.name);
                    images.insert(name.clone(), ty);
                    name
                }
                _ if ty.contains("event_t") => "&event".to_owned(),
                _ if ty.contains("__local") => format!("({ty})shared"),
                _ if ty.contains("__constant") => format!("({ty})table"),
                _ if ty.contains("__private") => format!("({ty})own"),
                _ if ty.contains('*') => format!("({ty})out"),
                _ => format!("*(global {ty} *)&in[{position}]"),
            });
        }
        let (result, call) = (&call.result, format!("{}({})", call.name, arguments.join(", ")));
        writeln!(body, "_Static_assert(__builtin_types_compatible_p(__typeof__({call}), {result}), \"\");").unwrap();
        let target = match result.as_str() {
            "void" => String::new(),
            "event_t" => "event = ".to_owned(),
            "bool" => format!("out[{index}].x = "),
            _ => format!("*(global {result} *)&out[{index}] = "),
        };
        writeln!(body, "{target}{call};").unwrap();
    }
    let images: String = images.iter().map(|(name, ty)| format!(", {ty} {name}")).collect();
    format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n\
         kernel void calls(global ulong16 *in, global ulong16 *out, constant ulong16 *table, sampler_t sampler{images}) {{\n\
         local ulong16 shared[2];\nulong16 own[2] = {{in[8], in[9]}};\nevent_t event = 0;\n{body}}}\n"
    )
}

fn compile_all(driver: Driver, flags: &str, is_available: fn(&str) -> bool) {
    let prototypes = prototypes();
    assert!(prototypes.len() > 12_000, "clang's header has only {} prototypes", prototypes.len());
    let is_wanted = |it: &&Prototype| is_available(&format!("{} {}({})", it.result, it.name, it.parameters.join(", ")));
    let wanted: Vec<_> = prototypes.iter().filter(is_wanted).collect();
    let (rig, build) = (Rig::new(), Build { driver, optimize: true });
    // Each query of an image's format takes a push constant.
    let flags = format!("-cl-std=CL3.0 -Wall -Werror --max-push-constant-size 1024 {flags}");
    let flags: Vec<_> = flags.split_whitespace().map(String::from).collect();
    let compile =
        |calls: &[&Prototype]| validate(&rig.compile_source("calls.cl", kernel(calls).as_bytes(), &flags, build)?);
    let failures = wanted.chunks(BATCH).filter_map(|mut calls| {
        let mut error = compile(calls).err()?;
        // Narrows the report down while one half fails by itself.
        while let Some(narrower) = calls
            .chunks(calls.len().div_ceil(2))
            .filter(|it| it.len() < calls.len())
            .find_map(|half| Some((half, compile(half).err()?)))
        {
            (calls, error) = narrower;
        }
        Some(format!("{}({}), first of {}: {error}", calls[0].name, calls[0].parameters.join(", "), calls.len()))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_overload_compiles() {
    compile_all(Driver::Lavapipe, "", |_| true);
}

#[test]
fn every_overload_compiles_with_wide_pointers_and_relaxed_math() {
    compile_all(Driver::Lavapipe, "--physical-addressing -cl-fast-relaxed-math", |_| true);
}

#[test]
fn every_overload_compiles_for_the_minimal_target() {
    compile_all(Driver::SwiftShader, "", |prototype| {
        let is_wide_atomic = prototype.contains("atom") && prototype.contains("long");
        !(prototype.contains("double") || prototype.contains("sub_group") || is_wide_atomic)
    });
}
