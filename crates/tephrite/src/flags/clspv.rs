//! clspv's command line: its syntax, its defaults, and what each flag means for our options.

use tephrite_opencl::Version as ClVersion;
use tephrite_spirv::Version;
use tephrite_vulkan::{ByValue, Feature, GlobalOffset, Target};

use super::opencl::build_switch;
use super::{Argument, Arguments, UsageError};
use crate::{Language, MacroOption, Options};

/// Switches that tune LLVM, work around drivers' faults with its output, or permit what we always do.
const IGNORED_SWITCHES: &str = "cl-arm-integer-dot-product cl-no-subgroup-ifp cl-opt-disable cl-strict-aliasing color \
    decorate-nonuniform enable-link-options enable-opaque-pointers enable-printf hack-block-order hack-clamp-width \
    hack-convert-to-float hack-dis hack-initializers hack-inserts hack-logical-ptrtoint \
    hack-mul-extended hack-phis hack-scf hack-undef inline-entry-points keep-unused-arguments long-vector no-dra \
    no-inline-single no-smsv no-vec3-to-vec4 relaxed-ubo-layout rewrite-packed-structs scalar-block-layout \
    untyped-pointers vec3-to-vec4 work-dim O0 O1 O2 O3 Os Oz";

/// How the names start of the options that tune LLVM's optimizer, which clspv takes because it links LLVM.
const LLVM_TUNING: &str = "disable-licm- disable-loop- enable-gvn- enable-load- enable-loop- enable-pre gvn- inline- \
    inlinehint- instcombine- jump-threading- licm- loop- pragma-unroll- simplifycfg- slp- sroa- unroll- vectorize-";

/// The feature macros of OpenCL C 3.0, after `__opencl_c_`, that are defined only if they are listed.
const LISTED_FEATURES: &str = "3d_image_writes atomic_order_acq_rel atomic_order_seq_cst atomic_scope_all_devices \
    atomic_scope_device generic_address_space integer_dot_product_input_4x8bit \
    integer_dot_product_input_4x8bit_packed program_scope_global_variables read_write_images subgroups \
    work_group_collective_functions";

/// What `-output-format` names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ClspvFormat {
    /// `spv`: a module.
    #[default]
    Module,
    /// `c`: its words as a C initializer.
    Initializer,
    /// `bc`: an object.
    Object,
}

/// A command line of clspv.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Clspv {
    /// What its flags and defaults come to.
    pub options: Options,
    /// The files that it names.
    pub inputs: Vec<String>,
    /// `-o`.
    pub output: Option<String>,
    /// `-output-format`.
    pub format: ClspvFormat,
}

/// The flags whose meaning depends on others.
#[derive(Default)]
struct Deferred {
    pod_ubo: bool,
    pod_push_constant: bool,
    global_offset: bool,
    global_offset_push_constant: bool,
    non_uniform: bool,
    uniform: bool,
    /// Where 8 and 16 bits may not be stored: in storage buffers, and in uniform buffers.
    forbidden: [[bool; 2]; 2],
    features: Vec<String>,
}

impl Clspv {
    /// Reads the words after the program's name.
    pub fn parse(mut arguments: Arguments) -> Result<Self, UsageError> {
        let (mut command, mut deferred) = (Self { options: defaults(), ..Self::default() }, Deferred::default());
        while let Some(argument) = arguments.next_argument()? {
            match argument {
                Argument::Operand(path) => command.inputs.push(path),
                Argument::Flag(flag) => {
                    let name = flag.strip_prefix("--").unwrap_or(&flag[1..]);
                    if !apply_interface_flag(&mut command.options, &mut deferred, name, &mut arguments)?
                        && !apply_device_flag(&mut command.options, &mut deferred, name, &mut arguments)?
                    {
                        command.apply_flag(name, &mut arguments)?;
                    }
                }
            }
        }
        deferred.check(&command.options)?;
        deferred.apply(&mut command.options);
        Ok(command)
    }

    fn apply_flag(&mut self, name: &str, arguments: &mut Arguments) -> Result<(), UsageError> {
        let flag = format!("-{name}");
        match name {
            "o" => self.output = Some(arguments.value()?),
            "output-format" => {
                use ClspvFormat::*;
                self.format = arguments.choice(&[("spv", Module), ("c", Initializer), ("bc", Object)])?;
            }
            // An object is known by its first bytes.
            "x" => arguments.choice(&[("cl", ()), ("ir", ())])?,
            "no-zero-allocas" => self.options.opencl.zero_variables = !arguments.switch()?,
            "g" => self.options.vulkan.source_lines = arguments.switch()?,
            "w" => self.options.warnings.silent = arguments.switch()?,
            "Werror" => self.options.warnings.flags.push(if arguments.switch()? { "error" } else { "no-error" }.into()),
            "D" | "U" | "I" | "W" | "cl-std" => self.options.apply_flag(&flag, arguments)?,
            "O" | "memmove-alloca-limit" => _ = arguments.value()?,
            _ if IGNORED_SWITCHES.split(' ').any(|ignored| ignored == name) => _ = arguments.switch()?,
            _ if LLVM_TUNING.split(' ').any(|start| name.starts_with(start)) => _ = arguments.attached_value(),
            _ => {
                let switch = build_switch(&mut self.options.opencl, &flag).ok_or_else(|| arguments.unknown())?;
                *switch = arguments.switch()?;
            }
        }
        Ok(())
    }
}

/// LLVM reads numbers in hexadecimal too.
fn size(arguments: &mut Arguments) -> Result<u32, UsageError> {
    arguments.value_as("a number", |text| match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    })
}

fn defaults() -> Options {
    use Feature::*;
    let mut options = Options { language: Some(Language::OpenCl), lenient: true, ..Options::default() };
    options.opencl.zero_variables = true;
    options.vulkan = tephrite_vulkan::Options {
        target: Target::minimal(Version::V1_0).with(&[Int8, Int16, Int64, Float16, Float64, Int64Atomics]),
        names: false,
        argument_info: false,
        clspv_layout: true,
        uniform_constant_arguments: false,
        global_offset: GlobalOffset::Zero,
        ..options.vulkan
    };
    options
}

/// Applies a flag that shapes the host interface, and tells whether `name` was one.
fn apply_interface_flag(
    options: &mut Options,
    deferred: &mut Deferred,
    name: &str,
    arguments: &mut Arguments,
) -> Result<bool, UsageError> {
    let vulkan = &mut options.vulkan;
    match name {
        "cluster-pod-kernel-args" => vulkan.separate_values = !arguments.switch()?,
        "pod-ubo" => deferred.pod_ubo = arguments.switch()?,
        "pod-pushconstant" => deferred.pod_push_constant = arguments.switch()?,
        "max-pushconstant-size" => vulkan.max_push_constant_size = size(arguments)?,
        "constant-args-ubo" => vulkan.uniform_constant_arguments = arguments.switch()?,
        "max-ubo-size" => vulkan.max_uniform_size = size(arguments)?,
        "distinct-kernel-descriptor-sets" => vulkan.set_per_kernel = arguments.switch()?,
        "module-constants-in-storage-buffer" => vulkan.constant_buffer_threshold = arguments.switch()?.then_some(0),
        "global-offset" => deferred.global_offset = arguments.switch()?,
        "global-offset-push-constant" => deferred.global_offset_push_constant = arguments.switch()?,
        "cl-arm-non-uniform-work-group-size" => deferred.non_uniform = arguments.switch()?,
        "uniform-workgroup-size" | "cl-uniform-work-group-size" => deferred.uniform = arguments.switch()?,
        "arch" => {
            let widths = [("spir", false), ("spirv32", false), ("spir64", true), ("spirv64", true)];
            options.opencl.wide_pointers = arguments.choice(&widths)?;
        }
        "physical-storage-buffers" => vulkan.physical_addressing = arguments.switch()?,
        "printf-buffer-size" => vulkan.printf_buffer_size = size(arguments)?,
        "cl-kernel-arg-info" => vulkan.argument_info = arguments.switch()?,
        _ => return Ok(false),
    }
    Ok(true)
}

/// Applies a flag that tells what the device can do, and tells whether `name` was one.
fn apply_device_flag(
    options: &mut Options,
    deferred: &mut Deferred,
    name: &str,
    arguments: &mut Arguments,
) -> Result<bool, UsageError> {
    const WIDTHS: &[(&str, u32)] = &[("16", 16), ("32", 32), ("64", 64)];
    let target = &mut options.vulkan.target;
    let mut for_widths = |first: Feature| -> Result<(), UsageError> {
        arguments.choices(WIDTHS)?.into_iter().for_each(|bits| target.set(first.for_width(bits), true));
        Ok(())
    };
    match name {
        "rounding-mode-rte" => for_widths(Feature::RoundToNearest16)?,
        "denorm-preserve" => for_widths(Feature::PreserveDenormals16)?,
        "denorm-flush-to-zero" => for_widths(Feature::FlushDenormals16)?,
        "spv-version" => target.version = super::spirv_version(arguments)?,
        "fp16" => options.opencl.features.fp16 = arguments.switch()?,
        "hack-image1d-buffer-bgra" => options.opencl.swap_bgra_buffers = arguments.switch()?,
        "fp64" => target.set(Feature::Float64, arguments.switch()?),
        "int8" => target.set(Feature::Int8, arguments.switch()?),
        "images" => target.set(Feature::Images, arguments.switch()?),
        "std430-ubo-layout" => target.set(Feature::UniformStandardLayout, arguments.switch()?),
        "no-8bit-storage" | "no-16bit-storage" => {
            // Push constants are always read as words.
            for place in
                arguments.choices(&[("ssbo", Some(0)), ("ubo", Some(1)), ("pushconstant", None)])?.into_iter().flatten()
            {
                deferred.forbidden[usize::from(name == "no-16bit-storage")][place] = true;
            }
        }
        "enable-feature-macros" => deferred.features.extend(arguments.value()?.split(',').map(String::from)),
        "use-native-builtins" => target.set(Feature::FusedFma, arguments.value()?.split(',').any(|name| name == "fma")),
        // The switch is one for all widths.
        "spv-khr-fma" => {
            let widths = arguments.choices(WIDTHS)?;
            target.set(Feature::KhrFma, WIDTHS.iter().all(|width| widths.contains(&width.1)));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

impl Deferred {
    fn check(&self, Options { vulkan, opencl, .. }: &Options) -> Result<(), UsageError> {
        let conflicts = [
            (self.pod_ubo && self.pod_push_constant, "`-pod-ubo` and `-pod-pushconstant` exclude each other"),
            (self.pod_push_constant && vulkan.separate_values, "`-pod-pushconstant` needs `-cluster-pod-kernel-args`"),
            (self.uniform && self.non_uniform, "work-groups cannot be both uniform and non-uniform"),
            (vulkan.physical_addressing && !opencl.wide_pointers, "`-physical-storage-buffers` needs `-arch=spir64`"),
            (
                vulkan.physical_addressing && vulkan.uniform_constant_arguments,
                "`-physical-storage-buffers` and `-constant-args-ubo` exclude each other",
            ),
        ];
        conflicts.into_iter().find(|conflict| conflict.0).map_or(Ok(()), |conflict| Err(conflict.1.into()))
    }

    fn apply(&self, Options { vulkan, opencl, preprocessor, .. }: &mut Options) {
        vulkan.by_value = match (self.pod_ubo, self.pod_push_constant) {
            (true, _) => ByValue::UniformBuffer,
            (_, true) => ByValue::PushConstants,
            _ => ByValue::Automatic,
        };
        vulkan.global_offset = match (self.global_offset_push_constant, self.global_offset) {
            (true, _) => GlobalOffset::PushConstant,
            (_, true) => GlobalOffset::SpecConstants,
            _ => GlobalOffset::Zero,
        };
        opencl.non_uniform_ranges = (self.uniform || self.non_uniform).then_some(self.non_uniform);

        let is_listed =
            |name: &str| self.features.iter().any(|listed| listed.strip_prefix("__opencl_c_") == Some(name));
        let may_store = |[ssbo, ubo]: [bool; 2]| !(ssbo || ubo && vulkan.uniform_constant_arguments);
        let target = &mut vulkan.target;
        target.set(Feature::Float16, opencl.features.fp16);
        target.set(Feature::Storage8, may_store(self.forbidden[0]) && target.has(Feature::Int8));
        target.set(Feature::Storage16, may_store(self.forbidden[1]));
        target.set(Feature::Subgroups, target.version >= Version::V1_3);
        target
            .set(Feature::DotProduct, target.version >= Version::V1_6 && is_listed("integer_dot_product_input_4x8bit"));
        if opencl.version == ClVersion::V3_0 {
            opencl.features.generic_address_space = is_listed("generic_address_space");
            opencl.features.program_scope_variables = is_listed("program_scope_global_variables");
            let unlisted = LISTED_FEATURES.split(' ').filter(|name| !is_listed(name));
            preprocessor.macros.splice(..0, unlisted.map(|name| MacroOption::Undefine(format!("__opencl_c_{name}"))));
        }
    }
}
