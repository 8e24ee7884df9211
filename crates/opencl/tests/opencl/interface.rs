//! What the front end tells the back end of entry points, and which instructions options choose.

use std::fmt::Write;

use expect_test::{Expect, expect};
use tephrite_ir::{Module, Op, ParameterKind, Type};
use tephrite_opencl::Options;

use crate::module;

fn kind(kind: &ParameterKind) -> String {
    let ParameterKind::Stage { output, element, dimensions, decorations } = kind else { return format!("{kind:?}") };
    let decorations: Vec<_> = decorations.iter().map(|it| (it.kind, &it.operands)).collect();
    format!("output {output} signed {} lanes {} {dimensions:?} {decorations:?}", element.is_signed(), element.lanes())
}

fn described(text: &str, expected: Expect) {
    let (module, mut out) = (module(&[text], &Options::default()), String::new());
    for entry in &module.entry_points {
        let kernel = entry.kernel.as_ref().unwrap();
        let size = kernel.required_size.map(|size| size.map(|length| module.pool.constant(length).unwrap().kind));
        let modes: Vec<u32> = entry.modes.iter().map(|mode| mode.mode).collect();
        writeln!(out, "{} model {} modes {modes:?} size {size:?} `{}`", entry.name, entry.model, kernel.attributes)
            .unwrap();
        for it in &kernel.parameters {
            let info = &it.info;
            let qualifiers = (info.address_qualifier, info.access_qualifier, info.type_qualifiers);
            let place = (it.set, it.binding);
            writeln!(out, "  {} {} {qualifiers:x?} {place:?} {}", info.type_name, it.name, kind(&it.kind)).unwrap();
        }
    }
    expected.assert_eq(&out);
}

#[test]
fn kernel_parameters() {
    let text = "
        #include <tephrite.h>
        typedef struct { char c; float3 v; } Mixed;
        typedef unsigned int word;
        __attribute__((reqd_work_group_size(8, 2 * 2, 1), vec_type_hint(float4)))
        kernel void k(global const volatile unsigned *restrict a, DESCRIPTOR_SET(1) BINDING(4) constant word *b,
                      local void *c, local float4 d[16] SPEC_ID(7), Mixed e, uchar3 f,
                      write_only image2d_t g, sampler_t h) {}";
    described(
        text,
        expect![[r#"
        k model 5 modes [] size Some([Scalar(8), Scalar(4), Scalar(1)]) `reqd_work_group_size(8,4,1) vec_type_hint(float4)`
          uint* a (119b, 11a3, 7) (None, None) Buffer { constant: false, restrict: true }
          word* b (119d, 11a3, 1) (Some(1), Some(4)) Buffer { constant: true, restrict: false }
          void* c (119c, 11a3, 0) (None, None) Workgroup { element_size: 1, length: None, spec_id: None }
          float4* d (119c, 11a3, 0) (None, None) Workgroup { element_size: 16, length: Some(16), spec_id: Some(7) }
          Mixed e (119e, 11a3, 0) (None, None) Value { size: 32, align: 16 }
          uchar3 f (119e, 11a3, 0) (None, None) Value { size: 4, align: 4 }
          image2d_t g (119b, 11a1, 0) (None, None) Image { writable: true, buffer: false }
          sampler_t h (119e, 11a3, 0) (None, None) Sampler
    "#]],
    );
}

#[test]
fn stages() {
    let text = "
        #include <tephrite.h>
        SPEC_ID(3) const uint width = 32;
        COMPUTE_SHADER WORKGROUP_SIZE(&3, 2, 1) void compute(PUSH_CONSTANT float4 *scale) {}
        TESS_CONTROL_SHADER OUTPUT_VERTICES(3)
        void control(INPUT(1) int2 points[32], PATCH OUTPUT(0) float *weight,
                     PATCH BUILT_IN_OUTPUT(TESS_LEVEL_OUTER) float outer[4]) {}";
    described(
        text,
        expect![[r#"
            compute model 5 modes [] size Some([Spec(0), Scalar(2), Scalar(1)]) ``
              float4* scale (119e, 11a3, 0) (None, None) Value { size: 16, align: 16 }
            control model 1 modes [26] size None ``
              int2* points (119e, 11a3, 0) (None, None) output false signed true lanes 2 [32] [(30, [1])]
              float* weight (119e, 11a3, 0) (None, None) output true signed false lanes 1 [] [(30, [0]), (15, [])]
              float* outer (119e, 11a3, 0) (None, None) output true signed false lanes 1 [4] [(11, [11]), (15, [])]
        "#]],
    );
}

fn count(module: &Module, op: Op) -> usize {
    module.functions[0].body.instructions.iter().filter(|instruction| instruction.op == op).count()
}

#[test]
fn contraction_follows_the_pragma_and_stays_within_an_expression() {
    let text = "
        kernel void k(global float *p) {
            p[0] = p[1] * p[2] + p[3];
            { _Pragma(\"OPENCL FP_CONTRACT OFF\") p[4] = p[5] * p[6] + p[7]; }
            float product = p[8] * p[9];
            p[10] -= p[11] * p[12];
            p[13] += product;
        }";
    let module = module(&[text], &Options::default());
    assert_eq!((count(&module, Op::Fma), count(&module, Op::FMul)), (2, 2));
}

#[test]
fn division_is_the_devices_only_where_that_is_exact_enough() {
    let text = "kernel void k(global float *p) { p[0] = p[1] / p[2]; p[3] /= 255.0f; p[4] /= 8; }";
    let counts = |options| {
        let module = module(&[text], &options);
        [Op::Call, Op::FDiv, Op::FMul].map(|op| count(&module, op))
    };
    assert_eq!(counts(Options::default()), [1, 1, 1]);
    assert_eq!(counts(Options { correctly_rounded_divide_sqrt: true, ..Options::default() }), [2, 0, 1]);
    assert_eq!(counts(Options { fast_relaxed_math: true, ..Options::default() })[0], 0);
}

#[test]
fn a_double_constant_needs_no_double_where_the_result_is_the_same() {
    let has_double = |body: &str| {
        let module = module(&[&format!("kernel void k(global float *p) {{ {body} }}")], &Options::default());
        module.functions[0].body.instructions.iter().any(|instruction| instruction.ty == Type::F64)
    };
    assert!(!has_double("p[0] = p[1] * 0.75; p[2] = p[3] < 0.5; p[4] += 1.0; p[5] = 0.1;"));
    assert!(has_double("p[0] = p[1] * 0.1;"));
    assert!(has_double("p[0] = p[1] * 0.75 + 1.0;"));
}
