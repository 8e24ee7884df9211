//! `#version`, `#extension` and `#pragma` (GLSL 3.3).

use tephrite_source::{GlslProfile, Pos, Token, TokenKind, Warning};
use tephrite_spirv::execution_mode;

use super::{Parse, Parser, Stop};
use crate::dialect::Dialect;
use crate::options::Stage;

const UNKNOWN_EXTENSION: Warning = Warning::on("unknown-extension");

/// The version that a stage needs, and then where it needs no extension either.
fn stage_availability(stage: Stage) -> [&'static str; 2] {
    match stage {
        Stage::Vertex | Stage::Fragment => ["", ""],
        Stage::Geometry => ["150 310es", "150 320es EXT_geometry_shader"],
        Stage::TessellationControl | Stage::TessellationEvaluation => {
            ["150 310es", "400 320es ARB_tessellation_shader EXT_tessellation_shader"]
        }
        Stage::Compute => ["420 310es", "430 310es ARB_compute_shader"],
        Stage::Task | Stage::Mesh => ["450 320es", "EXT_mesh_shader NV_mesh_shader"],
        _ => ["460", ""],
    }
}

impl Parser<'_> {
    /// Reads the directives before the first declaration, which settle the version and the stage.
    pub(super) fn preamble(&mut self) -> Parse<()> {
        let first = self.preprocessor.next_token();
        let (version, es) = self.version(first)?;
        self.shader.dialect = Dialect::new(version, es, self.stage());
        match first.kind {
            TokenKind::Version => {}
            TokenKind::Pragma | TokenKind::Extension => self.directive(first),
            _ => self.ahead = Some(first),
        }
        self.advance();
        self.started = true;
        let Some(stage) = self.stage else {
            self.error(first.pos, "the stage of this shader is not known")
                .help("give the file an extension such as `.frag`, or add `#pragma shader_stage(fragment)`");
            return Err(Stop);
        };
        self.set_default_precisions();
        let feature = format!("a {} shader", stage.description());
        self.require(first.pos, &feature, stage_availability(stage)[0]).then_some(()).ok_or(Stop)
    }

    /// Checks that the extension which brings the shader's stage was enabled somewhere.
    pub fn require_stage_extension(&mut self, at: Pos) {
        let availability = stage_availability(self.stage())[1];
        if !self.shader.dialect.allows(availability) {
            self.require(at, &format!("a {} shader", self.stage().description()), availability);
        }
    }

    fn version(&mut self, first: Token) -> Parse<(u32, bool)> {
        let stated = self.preprocessor.glsl_version().filter(|_| first.kind == TokenKind::Version);
        let forced = self.options.forced_version.map(|(number, es)| (number, es.then_some(GlslProfile::Es)));
        let problem = match forced.or(stated.map(|version| (version.number, version.profile))) {
            Some((number @ (310 | 320), Some(GlslProfile::Es))) => return Ok((number, true)),
            Some((140, None)) => return Ok((140, false)),
            Some((number @ (150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460), None | Some(GlslProfile::Core))) => {
                return Ok((number, false));
            }
            None => "a shader for Vulkan must start with `#version`",
            Some((_, Some(GlslProfile::Compatibility))) => "Vulkan has no compatibility profile",
            Some((100 | 300, _)) => "ESSL for Vulkan starts at `#version 310 es`",
            Some((110 | 120 | 130, _)) => "GLSL for Vulkan starts at `#version 140`",
            Some((310 | 320, _)) => "this version needs the profile `es`",
            Some(_) => "there is no such version of GLSL",
        };
        self.error(first.pos, problem).help("`#version 460` and `#version 320 es` are the latest");
        Err(Stop)
    }

    #[cold]
    pub(super) fn directive(&mut self, token: Token) {
        let spell = |&token: &Token| String::from_utf8_lossy(self.preprocessor.context.spelling(token)).into_owned();
        let words: Vec<String> = self.preprocessor.directive(token).iter().map(spell).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match (token.kind, &words[..]) {
            (TokenKind::Pragma, _) => self.pragma(token.pos, &words),
            (TokenKind::Extension, [name, ":", behaviour @ ("require" | "enable" | "warn" | "disable")]) => {
                self.extension(token.pos, name, behaviour);
            }
            (TokenKind::Extension, _) => {
                self.error(token.pos, "expected `#extension NAME : require`, or `enable`, `warn` or `disable`");
            }
            _ => self.reject(token.pos, "`#version` must come first, and only once"),
        }
    }

    fn extension(&mut self, at: Pos, name: &str, behaviour: &str) {
        self.generation += 1;
        let on = behaviour != "disable";
        if name == "all" {
            if self.ensure(matches!(behaviour, "warn" | "disable"), at, "`all` can only `warn` or `disable`") {
                self.shader.dialect.switch_all(on);
            }
            return;
        }
        let Some(short) = name.strip_prefix("GL_").filter(|short| Dialect::knows(short)) else {
            let message = format!("the extension `{name}` is not supported");
            match behaviour {
                "require" => self.reject(at, message),
                _ => self.warn(UNKNOWN_EXTENSION, at, message),
            }
            return;
        };
        let section = Dialect::extension_section(short);
        if self.stage.is_some() && !self.shader.dialect.in_stage(section) {
            self.require(at, &format!("`{name}`"), section);
        }
        self.shader.dialect.switch(short, on);
        // Its headers announce the extensions that they implement.
        self.preprocessor.frees_reserved_macros |= on && short == "EXT_spirv_intrinsics";
        if short.ends_with("_mesh_shader") {
            let both = self.shader.dialect.has("EXT_mesh_shader") && self.shader.dialect.has("NV_mesh_shader");
            self.ensure(!both, at, "`GL_EXT_mesh_shader` and `GL_NV_mesh_shader` exclude each other");
        }
    }

    fn pragma(&mut self, at: Pos, words: &[&str]) {
        let requests = &mut self.shader.requests;
        match words {
            ["use_vulkan_memory_model"] => requests.vulkan_memory_model = true,
            ["use_storage_buffer"] => requests.storage_buffer_class = true,
            ["shader_64bit_indexing"] => {
                requests.modes.push(execution_mode::Shader64BitIndexingEXT);
                self.require(at, "this pragma", "EXT_shader_64bit_indexing");
            }
            ["STDGL", "invariant", "(", "all", ")"] => requests.invariant_outputs = true,
            ["STDGL", ..] => self.reject(at, "expected `#pragma STDGL invariant(all)`"),
            ["optimize" | "debug", "(", _, ")"] => {}
            [name @ ("optimize" | "debug"), ..] => self.reject(at, format!("expected `#pragma {name}(on)` or `(off)`")),
            ["shader_stage", "(", name, ")"] => match Stage::from_name(name) {
                None => self.reject(at, format!("`{name}` is not a stage")),
                Some(stage) if self.stage.is_none() && !self.started => {
                    (self.stage, self.shader.dialect.stage) = (Some(stage), stage);
                }
                Some(stage) => {
                    let agrees = self.options.stage.is_some() || self.stage == Some(stage);
                    self.ensure(agrees, at, "an earlier `#pragma shader_stage` names another stage");
                }
            },
            _ => {}
        }
    }
}
