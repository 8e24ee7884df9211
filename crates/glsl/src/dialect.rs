//! The language that a shader asks for: its version, stage and extensions.
//!
//! An *availability* says where a feature exists, as words: `420` and `310es` are the first versions that have it,
//! `ARB_gpu_shader5` is an extension that provides it, and `frag` is a stage that has it. With no version and no
//! extension it exists everywhere, and likewise with no stage. Other words are left to the table that holds them.

use crate::options::Stage;
use crate::table::{Property, Table, table};
use crate::types::Scalar;

static EXTENSIONS: Table = table!("extensions.txt");
const WORDS: usize = 4;
const _: () = assert!(EXTENSIONS.names.len() <= WORDS * 64);

#[derive(Clone)]
pub(crate) struct Dialect {
    pub version: u32,
    pub es: bool,
    pub stage: Stage,
    enabled: [u64; WORDS],
    /// Bit sets of the [`Scalar`]s that can be named, and of those that can also be computed with.
    nameable: u32,
    computable: u32,
    converts: bool,
    converts_to_unsigned: bool,
}

impl Dialect {
    pub fn new(version: u32, es: bool, stage: Stage) -> Self {
        let mut dialect = Self::bare(version, es, stage);
        dialect.refresh();
        dialect
    }

    /// One that does not yet know its numbers.
    pub fn bare(version: u32, es: bool, stage: Stage) -> Self {
        Self {
            version,
            es,
            stage,
            enabled: [0; WORDS],
            nameable: 0,
            computable: 0,
            converts: false,
            converts_to_unsigned: false,
        }
    }

    /// Whether `name`, without its `GL_`, is an extension whose macro this version defines.
    pub fn announces(name: &str, version: u32, es: bool) -> bool {
        EXTENSIONS.rows(name).any(|row| Self::bare(version, es, Stage::Vertex).in_version(row.section))
    }

    /// Whether an extension is known at all, even if it does not announce itself in this version.
    pub fn knows(name: &str) -> bool {
        EXTENSIONS.id(name).is_some()
    }

    /// The stages to which an extension is confined, as an availability.
    pub fn extension_section(name: &str) -> &'static str {
        EXTENSIONS.rows(name).next().map_or("", |row| row.section)
    }

    /// Switches a known extension, and those that it implies.
    pub fn switch(&mut self, name: &str, on: bool) {
        if self.set(name, on) {
            self.refresh();
        }
    }

    /// Says whether that changed one of the extensions that decide which numbers there are.
    fn set(&mut self, name: &str, on: bool) -> bool {
        let Some(id) = EXTENSIONS.id(name) else { return false };
        let (word, bit) = (id as usize / 64, 1 << (id % 64));
        let (row, changes) = (EXTENSIONS.row(id), (self.enabled[word] & bit != 0) != on);
        self.enabled[word] ^= if changes { bit } else { 0 };
        row.rest
            .split_ascii_whitespace()
            .fold(changes && row.is(Property::Numbers), |any, implied| self.set(implied, on) | any)
    }

    pub fn switch_all(&mut self, on: bool) {
        self.enabled = [if on { u64::MAX } else { 0 }; WORDS];
        self.refresh();
    }

    pub fn has(&self, extension: &str) -> bool {
        debug_assert!(Self::knows(extension), "unknown extension {extension}");
        self.enabled != [0; WORDS]
            && EXTENSIONS.id(extension).is_some_and(|id| self.enabled[id as usize / 64] >> (id % 64) & 1 != 0)
    }

    /// Whether the version or an extension provides a feature, in whatever stage.
    pub fn in_version(&self, availability: &str) -> bool {
        let mut conditional = false;
        for word in availability.split_ascii_whitespace() {
            let met = match word.as_bytes() {
                [a @ b'0'..=b'9', b, c, profile @ ..] => {
                    let first = [a, b, c].into_iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
                    self.es != profile.is_empty() && self.version >= first
                }
                [b'A'..=b'Z', ..] => self.has(word),
                _ => continue,
            };
            if met {
                return true;
            }
            conditional = true;
        }
        !conditional
    }

    pub fn in_stage(&self, availability: &str) -> bool {
        let mut stages = availability.split_ascii_whitespace().filter_map(Stage::from_name).peekable();
        stages.peek().is_none() || stages.any(|stage| stage == self.stage)
    }

    pub fn allows(&self, availability: &str) -> bool {
        self.in_stage(availability) && self.in_version(availability)
    }

    /// Completes "X …" with what a shader lacks for a feature.
    pub fn shortfall(&self, availability: &str) -> String {
        if !self.in_stage(availability) {
            return format!("is not available in {} shaders", self.stage.description());
        }
        let ways = availability.split_ascii_whitespace().filter_map(|word| match word.as_bytes()[0] {
            b'0'..=b'9' if word.ends_with("es") == self.es => {
                Some(format!("`#version {}{}`", &word[..3], if self.es { " es" } else { "" }))
            }
            b'A'..=b'Z' => Some(format!("`#extension GL_{word} : require`")),
            _ => None,
        });
        match ways.take(3).collect::<Vec<_>>().join(" or ") {
            ways if ways.is_empty() => format!("is not available in {}", if self.es { "ESSL" } else { "desktop GLSL" }),
            ways => format!("needs {ways}"),
        }
    }

    /// Where values of a scalar type can be computed with.
    pub fn arithmetic_availability(scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => "",
            Scalar::I8 | Scalar::U8 => "EXT_shader_explicit_arithmetic_types_int8 NV_gpu_shader5",
            Scalar::I16 | Scalar::U16 => {
                "EXT_shader_explicit_arithmetic_types_int16 AMD_gpu_shader_int16 NV_gpu_shader5"
            }
            Scalar::I64 | Scalar::U64 => {
                "EXT_shader_explicit_arithmetic_types_int64 ARB_gpu_shader_int64 NV_gpu_shader5"
            }
            Scalar::F16 => "EXT_shader_explicit_arithmetic_types_float16 AMD_gpu_shader_half_float NV_gpu_shader5",
            Scalar::F64 => {
                "400 ARB_gpu_shader_fp64 ARB_vertex_attrib_64bit EXT_shader_explicit_arithmetic_types_float64"
            }
            Scalar::BF16 => "EXT_bfloat16",
            Scalar::E5M2 => "EXT_float_e5m2",
            Scalar::E4M3 => "EXT_float_e4m3",
            Scalar::E2M1 => "EXT_float_e2m1",
            Scalar::E3M2 => "EXT_float_e3m2",
            Scalar::E2M3 => "EXT_float_e2m3",
            Scalar::UE8M0 => "EXT_float_ue8m0",
            Scalar::MxInt8 => "EXT_float_mxint8",
        }
    }

    fn refresh(&mut self) {
        let plain = self.enabled.iter().all(|&word| word == 0);
        self.computable = 0;
        for scalar in Scalar::ALL {
            let needs_extension =
                !matches!(scalar, Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 | Scalar::F64);
            if !(plain && needs_extension) && self.in_version(Self::arithmetic_availability(scalar)) {
                self.computable |= scalar.bit();
            }
        }
        self.nameable = self.computable;
        if self.has("EXT_shader_16bit_storage") {
            self.nameable |= Scalar::I16.bit() | Scalar::U16.bit() | Scalar::F16.bit();
        }
        if self.has("EXT_shader_8bit_storage") {
            self.nameable |= Scalar::I8.bit() | Scalar::U8.bit();
        }
        let explicit = self.has("EXT_shader_explicit_arithmetic_types_int32")
            || self.has("EXT_shader_explicit_arithmetic_types_float32")
            || self.computable & (Scalar::I8.bit() | Scalar::I16.bit() | Scalar::F16.bit() | Scalar::I64.bit()) != 0;
        self.converts = !self.es || explicit || self.has("EXT_shader_implicit_conversions");
        self.converts_to_unsigned = self.es || self.in_version("400 ARB_gpu_shader5 NV_gpu_shader5");
    }

    pub fn can_name(&self, scalar: Scalar) -> bool {
        self.nameable & scalar.bit() != 0
    }

    pub fn can_compute(&self, scalar: Scalar) -> bool {
        self.computable & scalar.bit() != 0
    }

    /// A bit set of the scalars that can be named but not computed with.
    pub fn only_stored(&self) -> u32 {
        self.nameable & !self.computable
    }

    /// Whether `from` converts implicitly to `to` (GLSL 4.1.10, and the explicit arithmetic types).
    pub fn converts(&self, from: Scalar, to: Scalar) -> bool {
        if from == to {
            return true;
        }
        if !self.converts || from == Scalar::Bool || to == Scalar::Bool {
            return false;
        }
        // A type that is only stored converts once any of the explicit arithmetic types is in use.
        let basic = Scalar::Bool.bit() | Scalar::I32.bit() | Scalar::U32.bit() | Scalar::F32.bit() | Scalar::F64.bit();
        if !self.can_compute(from)
            && self.computable & !basic == 0
            && !self.has("EXT_shader_explicit_arithmetic_types_int32")
        {
            return false;
        }
        match (from.is_integer(), to.is_integer()) {
            (true, true) if from == Scalar::I32 && to == Scalar::U32 => self.converts_to_unsigned,
            (true, true) => to.bits() > from.bits() || (to.bits() == from.bits() && from.is_signed()),
            (true, false) => !to.is_storage_float() && to.bits() >= from.bits(),
            (false, true) => false,
            (false, false) => match to {
                _ if from == Scalar::UE8M0 => false,
                Scalar::E4M3 | Scalar::E5M2 => from == Scalar::E2M1,
                _ => to.bits() >= 16 && to.bits() > from.bits(),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn implied_extensions_are_known() {
        for row in EXTENSIONS.all() {
            for implied in row.rest.split_ascii_whitespace() {
                assert!(Dialect::knows(implied), "{} implies {implied}", row.name);
            }
        }
    }

    #[test]
    fn availability_is_a_version_or_an_extension_in_a_stage() {
        let mut dialect = Dialect::new(330, false, Stage::Fragment);
        assert!(dialect.allows("") && dialect.allows("330 320es frag"));
        assert!(!dialect.allows("310es") && !dialect.allows("330 vert") && !dialect.allows("400 ARB_gpu_shader5"));
        dialect.switch("ARB_gpu_shader5", true);
        assert!(dialect.allows("400 ARB_gpu_shader5"));
    }
}
