//! Separate compilation of OpenCL C: making objects, and linking them with one another and with sources.

use tephrite_ir::Module;
use tephrite_opencl::Version;
use tephrite_source::{Context, Pos, PreprocessorOptions, Unit};

use crate::compiler::conclude;
use crate::flags::Arguments;
use crate::flags::opencl::{build_switches, language_flags};
use crate::front_end::{self, opencl_options};
use crate::object::{self, ObjectWriter, StoredUnit};
use crate::{Compiler, Error, Language, Options, Output, Source};

impl Compiler<'_> {
    /// Checks OpenCL C sources, and packs them with any objects among them into one object.
    ///
    /// An object needs neither its headers nor its flags again: pass it to [`compile`](Self::compile) as a source.
    pub fn object(&self, sources: &[Source]) -> Result<Output<Vec<u8>>, Error> {
        self.leniently(&|compiler| compiler.object_strictly(sources))
    }

    fn object_strictly(&self, sources: &[Source]) -> Result<Output<Vec<u8>>, Error> {
        if self.common_language(sources)? != Language::OpenCl {
            return Err(String::from("only OpenCL C has objects: GLSL compiles straight to a module").into());
        }
        let (mut context, mut writer) = (self.context(), ObjectWriter::new());
        let options = opencl_options(self.options);
        let flags = language_flags(options.clone());
        for &source in sources {
            if let Some(units) = object::read(source.name, source.text) {
                units?.into_iter().for_each(|unit| writer.add(unit));
            } else if self.with_enough_stack(|| tephrite_opencl::check(&mut context, self.unit(source), &options)) {
                // The check has given the warnings, so this second reading has a context of its own.
                let mut quiet = Context::default();
                let print = || front_end::preprocess(Language::OpenCl, &mut quiet, self.unit(source), self.options);
                let text = self.with_enough_stack(print);
                writer.add(StoredUnit { name: source.name, flags: &flags, text: &conclude(&quiet, text)?.code });
            }
        }
        conclude(&context, Some(writer.finish()))
    }
}

/// Links sources and objects. If there is no module, the diagnostics say why.
pub(crate) fn link(context: &mut Context, inputs: &[Unit], options: &Options) -> Option<Module> {
    let preprocessed = PreprocessorOptions { already_preprocessed: true, ..Default::default() };
    let units = unpack(inputs, options, &preprocessed);
    let units = units.map_err(|message| _ = context.diagnostics.error(Pos::NONE, message)).ok()?;
    // An object's warnings were given when it was made.
    context.diagnostics.options.silent |= units.iter().all(|(unit, _)| unit.options.already_preprocessed);
    let units: Vec<_> = units.iter().map(|(unit, options)| (*unit, options)).collect();
    tephrite_opencl::link(context, &units, &whole_program_options(opencl_options(options), &units))
}

/// Each unit of the inputs, with the options to read it with.
fn unpack<'a>(
    inputs: &[Unit<'a>],
    options: &Options,
    preprocessed: &'a PreprocessorOptions,
) -> Result<Vec<(Unit<'a>, tephrite_opencl::Options)>, String> {
    let mut units = Vec::new();
    for &input in inputs {
        let Some(stored_units) = object::read(input.name, input.text) else {
            units.push((input, opencl_options(options)));
            continue;
        };
        for stored in stored_units? {
            let mut own = Options { opencl: Default::default(), ..options.clone() };
            let applied = Arguments::split(stored.flags).and_then(|flags| own.apply(flags));
            applied.map_err(|error| format!("the object `{}` needs a later release: {error}", input.name))?;
            let wide_pointers = own.opencl.wide_pointers;
            let unit = Unit { options: preprocessed, ..Unit::new(stored.name, stored.text) };
            units.push((unit, tephrite_opencl::Options { wide_pointers, ..opencl_options(&own) }));
        }
    }
    let is_wide = opencl_options(options).wide_pointers || units.iter().any(|unit| unit.1.wide_pointers);
    match units.iter().find(|unit| unit.1.wide_pointers != is_wide) {
        Some((unit, _)) => Err(format!("`{}` is compiled for 32-bit pointers, and the rest for 64", unit.name)),
        None => Ok(units),
    }
}

/// The link's own options, with each freedom that all units grant and each demand that any makes.
fn whole_program_options(
    mut options: tephrite_opencl::Options,
    units: &[(Unit, &tephrite_opencl::Options)],
) -> tephrite_opencl::Options {
    let units = || units.iter().map(|unit| unit.1);
    for (index, (_, switch)) in build_switches(&mut options).into_iter().enumerate() {
        *switch |= units().all(|unit| *build_switches(&mut unit.clone())[index].1);
    }
    options.correctly_rounded_divide_sqrt |= units().any(|unit| unit.correctly_rounded_divide_sqrt);
    options.wide_pointers |= units().any(|unit| unit.wide_pointers);
    options.version = units().map(|unit| unit.version).max().unwrap_or(options.version);
    let is_non_uniform =
        |unit: &tephrite_opencl::Options| unit.non_uniform_ranges.unwrap_or(unit.version >= Version::V2_0);
    options.non_uniform_ranges.get_or_insert(units().any(is_non_uniform));
    options
}
