//! Inputs and outputs of a stage (GLSL 4.3.4, 4.3.6, 4.4.1 and 4.4.2), and the layouts that describe the whole shader.

use tephrite_source::Span;

use crate::builtins::{self, LAYOUTS, VARIABLES};
use crate::options::Stage;
use crate::parse::Parser;
use crate::qualifiers::{Key, Precision, Qualifiers, Storage, flag};
use crate::table::{Property, Row};
use crate::tree::{Special, SpecialSource, Variable, VariableId};
use crate::types::{Scalar, Size, Type};

/// Marks a [`Key::Mode`] of the shader that was given on `out`.
pub(crate) const MODE_ON_OUTPUT: u32 = 1 << 16;

/// The index of a storage's defaults in [`super::Checks`].
pub(super) fn defaults_index(storage: Storage) -> Option<usize> {
    [Storage::Uniform, Storage::Buffer, Storage::Shared, Storage::Out].iter().position(|&known| known == storage)
}

impl Parser<'_> {
    pub fn limit(&self, name: &str, axis: usize) -> i32 {
        builtins::limits::values(name, &self.options.limits)[axis]
    }

    /// The largest value of a layout whose limit depends on the stage.
    pub fn stage_limit(&self, key: Key) -> i32 {
        let vendor = if self.shader.dialect.has("NV_mesh_shader") { "NV" } else { "EXT" };
        match (key, self.stage()) {
            (Key::LocalSize(axis), Stage::Task) => self.limit(&format!("gl_MaxTaskWorkGroupSize{vendor}"), axis.into()),
            (Key::LocalSize(axis), Stage::Mesh) => self.limit(&format!("gl_MaxMeshWorkGroupSize{vendor}"), axis.into()),
            (Key::LocalSize(axis), _) => self.limit("gl_MaxComputeWorkGroupSize", axis.into()),
            (Key::MaxPrimitives, _) => self.limit(&format!("gl_MaxMeshOutputPrimitives{vendor}"), 0),
            (_, Stage::Mesh) => self.limit(&format!("gl_MaxMeshOutputVertices{vendor}"), 0),
            _ => self.limit("gl_MaxGeometryOutputVertices", 0),
        }
    }

    pub(super) fn inputs_can_be_invariant(&self) -> bool {
        !self.shader.dialect.es && self.shader.dialect.version < 420 && self.stage() != Stage::Vertex
    }

    /// Whether an input or output is an array with an element for each vertex or primitive.
    pub(super) fn is_arrayed(&self, qualifiers: &Qualifiers) -> bool {
        let built_in = qualifiers.get(Key::BuiltIn).map(|row| VARIABLES.row(row));
        built_in.is_none_or(|row| row.word(0) == "block" || row.is(Property::Indices))
            && match (self.stage(), qualifiers.storage) {
                (Stage::Geometry | Stage::TessellationControl | Stage::TessellationEvaluation, Storage::In)
                | (Stage::TessellationControl, Storage::Out) => !qualifiers.has(flag::PATCH),
                (Stage::Fragment, Storage::In) => qualifiers.has(flag::PER_VERTEX),
                (Stage::Mesh, Storage::Out) => !qualifiers.has(flag::PER_TASK),
                _ => false,
            }
    }

    /// The mode of a group that the shader has in one direction.
    pub(super) fn mode_in_group(&self, group: &str, on_output: bool) -> Option<Row> {
        let modes = self.shader.layout.all(Key::Mode).filter(|mode| (mode & MODE_ON_OUTPUT != 0) == on_output);
        modes.map(|mode| LAYOUTS.row(mode & !MODE_ON_OUTPUT)).find(|row| row.word(1) == group)
    }

    /// The length that the shader's layout gives an arrayed input or output, once it is declared.
    pub(super) fn arrayed_length(&self, qualifiers: &Qualifiers) -> Option<u32> {
        let vertices = |on_output| self.mode_in_group("primitive", on_output)?.word(4).parse::<u32>().ok();
        let layout = &self.shader.layout;
        let indices =
            qualifiers.get(Key::BuiltIn).map(|row| VARIABLES.row(row)).filter(|row| row.is(Property::Indices));
        match (self.stage(), qualifiers.storage) {
            _ if !self.is_arrayed(qualifiers) => None,
            (Stage::Geometry, _) => vertices(false),
            (Stage::Fragment, _) => Some(3),
            (_, Storage::In) => Some(self.limit("gl_MaxPatchVertices", 0) as u32),
            (Stage::TessellationControl, _) => layout.get(Key::Vertices),
            _ if indices.is_some_and(|row| row.name.ends_with("NV")) => {
                layout.get(Key::MaxPrimitives)?.checked_mul(vertices(true)?)
            }
            _ if indices.is_some() || qualifiers.has(flag::PER_PRIMITIVE) => layout.get(Key::MaxPrimitives),
            _ => layout.get(Key::MaxVertices),
        }
    }

    pub(super) fn size_arrayed_interface(&mut self, id: VariableId) {
        if let (Some(length), Some((element, Size::Unsized))) =
            (self.arrayed_length(&self.shader[id].qualifiers), self.shader.types.array(self.shader[id].ty))
        {
            self.shader[id].ty = self.shader.types.array_of(element, Size::Fixed(length.max(1)));
        }
    }

    /// Gives an element for each view to the array that lies within `outer` dimensions, if it has no size.
    pub fn size_views(&mut self, ty: Type, outer: u32) -> Type {
        let Some((element, size)) = self.shader.types.array(ty) else { return ty };
        let (element, size) = match (outer, size) {
            (0, Size::Unsized) => (element, Size::Fixed(self.limit("gl_MaxMeshViewCountNV", 0).max(1) as u32)),
            (0, _) => (element, size),
            _ => (self.size_views(element, outer - 1), size),
        };
        self.shader.types.array_of(element, size)
    }

    /// Checks the type and qualifiers of an input or output, or of a member of a block of them.
    pub(super) fn check_varying(&mut self, qualifiers: &Qualifiers, ty: Type, span: Span) {
        let (element, contents) = (self.shader.types.innermost(ty), self.shader.types.contents(ty));
        let is_struct = self.shader.types.structure(element).is_some();
        let is_interpolated = qualifiers.has(flag::INTERPOLATION | flag::AUXILIARY);
        let interpolable = Scalar::F32.bit() | Scalar::F16.bit();
        let is_flat =
            qualifiers.has(flag::FLAT | flag::PER_VERTEX | flag::EXPLICIT_INTERPOLATION | flag::PER_PRIMITIVE);
        let problem = match (self.stage(), qualifiers.storage) {
            _ if contents.scalars & Scalar::Bool.bit() != 0 => "an input or output cannot hold a `bool`",
            _ if contents.opaque || contents.references => {
                "an input or output cannot hold an opaque object or a reference"
            }
            _ if qualifiers.has(flag::PATCH) && qualifiers.has(flag::INTERPOLATION) => "a `patch` is not interpolated",
            (_, Storage::In) if qualifiers.has(flag::INVARIANT) && !self.inputs_can_be_invariant() => {
                "only an output can be `invariant`"
            }
            (Stage::Vertex, Storage::In) if is_struct => "a vertex input cannot be a structure",
            (Stage::Vertex, Storage::In) if is_interpolated => "a vertex input is not interpolated",
            (Stage::Vertex, Storage::In) if self.shader.dialect.es && element != ty => {
                "in ESSL a vertex input cannot be an array"
            }
            (Stage::Fragment, Storage::In) if contents.scalars & !interpolable != 0 && !is_flat => {
                "a fragment input of integers or doubles must be `flat`"
            }
            (Stage::Fragment, Storage::Out) if is_struct || element.is_matrix() => {
                "a fragment output cannot be a structure or a matrix"
            }
            (Stage::Fragment, Storage::Out) if is_interpolated => "a fragment output is not interpolated",
            (Stage::Fragment, Storage::Out) if element.numeric().is_some_and(|n| n.scalar.bits() == 64) => {
                "a fragment output cannot have 64 bits"
            }
            (Stage::TessellationControl, Storage::In) | (Stage::TessellationEvaluation, Storage::Out)
                if qualifiers.has(flag::PATCH) =>
            {
                "a `patch` goes from the control shader to the evaluation shader"
            }
            (Stage::Vertex | Stage::Fragment, _) if self.shader.dialect.es && is_struct && contents.depth > 1 => {
                "in ESSL this structure cannot be in an array, or hold one or another structure"
            }
            (Stage::Vertex | Stage::Fragment, _)
                if self.shader.dialect.es && contents.depth > 1 && !qualifiers.has(flag::PER_VERTEX) =>
            {
                "in ESSL this cannot be an array of arrays"
            }
            (Stage::Task, Storage::Out) | (Stage::Mesh, Storage::In) if qualifiers.has(flag::PER_TASK) => "",
            (Stage::Mesh, Storage::Out) => "",
            (stage, _) if stage.has_workgroups() => "this stage has no such inputs or outputs",
            _ => "",
        };
        self.ensure(problem.is_empty(), span, problem);
        if let Some(component) = qualifiers.get(Key::Component) {
            let vector = element.numeric().filter(|numeric| numeric.columns == 1);
            let width = vector.map_or(1, |vector| vector.scalar.bits().div_ceil(32));
            let fits = vector.is_some_and(|vector| component + vector.rows * width <= 4 && component % width == 0);
            self.ensure(
                fits && qualifiers.gives(Key::Location),
                span,
                "`component` needs a location, and a vector that fits in the rest of it",
            );
        }
    }

    /// What holds for an input or output whether or not it is a block.
    pub(super) fn check_stage_instance(&mut self, variable: &mut Variable, has_location: bool) {
        let (span, qualifiers) = (variable.span, &mut variable.qualifiers);
        if self.is_arrayed(qualifiers) && !qualifiers.has(flag::PASSTHROUGH) {
            self.ensure(
                self.shader.types.is_array(variable.ty),
                span,
                "this must be an array, with an element for each vertex",
            );
        } else if self.shader.dialect.es {
            self.ensure(!self.shader.types.is_unsized(variable.ty), span, "this array needs a size");
        }
        if has_location && qualifiers.gives(Key::Location) {
            let is_attribute = matches!(
                (self.stage(), qualifiers.storage),
                (Stage::Vertex, Storage::In) | (Stage::Fragment, Storage::Out)
            );
            let availability = match is_attribute {
                true => "330 310es ARB_separate_shader_objects ARB_explicit_attrib_location",
                false => "410 310es ARB_separate_shader_objects",
            };
            self.require(span, "a location here", availability);
        }
        if !(has_location
            || self.options.auto_map_locations
            || qualifiers.has(flag::PER_TASK)
            || qualifiers.gives(Key::Decoration))
        {
            self.error(span, "an input or output needs a location")
                .help("add `layout(location = …)`, or use `-fauto-map-locations`");
        }
        if qualifiers.storage == Storage::Out {
            self.inherit_output_defaults(qualifiers, span);
        }
    }

    pub(super) fn inherit_output_defaults(&mut self, qualifiers: &mut Qualifiers, span: Span) {
        for &(key, value) in &self.checks.defaults[3].values {
            if !qualifiers.gives(key) {
                qualifiers.set(key, value);
            }
        }
        self.note_stride(qualifiers.get(Key::XfbBuffer).unwrap_or(0), qualifiers, span);
    }

    pub(super) fn note_stride(&mut self, buffer: u32, qualifiers: &Qualifiers, span: Span) {
        let Some(stride) = qualifiers.get(Key::XfbStride) else { return };
        match self.shader.xfb_strides.iter().find(|known| known.0 == buffer) {
            Some(&(_, known)) => _ = self.ensure(known == stride, span, "this buffer already has another `xfb_stride`"),
            None => self.shader.xfb_strides.push((buffer, stride)),
        }
    }

    pub(super) fn check_stage_variable(&mut self, variable: &mut Variable) {
        if !variable.qualifiers.gives(Key::Decoration) {
            self.check_varying(&variable.qualifiers, variable.ty, variable.span);
        }
        let location = variable.qualifiers.get(Key::Location);
        if (self.stage(), variable.qualifiers.storage) == (Stage::Fragment, Storage::Out) {
            let fits = location.is_none_or(|location| (location as i32) < self.limit("gl_MaxDrawBuffers", 0));
            self.ensure(fits, variable.span, "a fragment output's location must be below `gl_MaxDrawBuffers`");
        }
        self.check_stage_instance(variable, location.is_some());
    }

    /// Adds an execution mode that stood on `in` or `out`.
    pub(super) fn add_mode(&mut self, row: Row, storage: Storage, span: Span) {
        let on_output = storage == Storage::Out;
        if !storage.is_stage_interface() && !row.name.starts_with("primitive_culling")
            || row.word(2 + usize::from(on_output)) == "-"
        {
            return self.reject(span, format!("`{}` cannot stand here", row.name));
        }
        match self.mode_in_group(row.word(1), on_output).filter(|_| row.word(1) != "*") {
            Some(earlier) if earlier.rest != row.rest => {
                self.reject(span, format!("`{}` contradicts the earlier `{}`", row.name, earlier.name))
            }
            Some(_) => {}
            None => self.shader.layout.set(Key::Mode, row.id | if on_output { MODE_ON_OUTPUT } else { 0 }),
        }
    }

    /// A declaration of qualifiers alone, such as `layout(std430) buffer;` or `layout(triangles) in;`.
    pub fn declare_defaults(&mut self, qualifiers: &Qualifiers, span: Span) {
        let storage = qualifiers.storage;
        let index = defaults_index(storage);
        let allowed = if index.is_some_and(|index| index < 3) { flag::PACKING | flag::MATRIX_ORDER } else { 0 };
        let fits = self.function.is_none() && !qualifiers.has(!allowed) && qualifiers.precision == Precision::None;
        self.ensure(
            fits && (index.is_some() || storage == Storage::In || qualifiers.gives(Key::Mode)),
            span,
            "these qualifiers cannot stand alone here",
        );
        if let Some(index) = index {
            let old = std::mem::replace(&mut self.checks.defaults[index].flags, qualifiers.flags);
            [flag::PACKING, flag::MATRIX_ORDER]
                .into_iter()
                .for_each(|group| self.checks.defaults[index].default_to(old, group));
        }
        for &(key, value) in &qualifiers.values {
            let direction = if matches!(
                key,
                Key::Invocations | Key::LocalSize(_) | Key::LocalSizeId(_) | Key::TileShadingRate(_) | Key::Views
            ) {
                Storage::In
            } else {
                Storage::Out
            };
            match key {
                Key::Mode if !LAYOUTS.row(value).is(Property::Variable) => {
                    self.add_mode(LAYOUTS.row(value), storage, span)
                }
                _ if storage != direction || key == Key::Mode => {
                    self.reject(span, "this layout cannot stand alone here")
                }
                Key::XfbBuffer | Key::Stream => self.checks.defaults[3].set(key, value),
                Key::XfbStride => {}
                _ if key.describes_shader() => self.set_shader_layout(key, value, span),
                _ => self.reject(span, "this layout cannot stand alone here"),
            }
        }
        self.note_stride(self.checks.defaults[3].get(Key::XfbBuffer).unwrap_or(0), qualifiers, span);
    }

    fn set_shader_layout(&mut self, key: Key, value: u32, span: Span) {
        let earlier = self.shader.layout.get(key);
        self.ensure(earlier.is_none_or(|earlier| earlier == value), span, "an earlier layout gives this another value");
        self.shader.layout.set(key, value);
        let (Key::LocalSize(axis) | Key::LocalSizeId(axis)) = key else { return };
        let Some(id) = self.shader.layout.get(Key::LocalSizeId(axis)) else { return };
        let default = self.store_scalars(&[self.shader.local_size()[usize::from(axis)].into()]);
        match self.shader.local_size_specials[usize::from(axis)] {
            Some(special) => self.shader[special].default = default,
            None => {
                let special = Special { source: SpecialSource::Declared { id, name: None }, ty: Type::UINT, default };
                self.shader.local_size_specials[usize::from(axis)] = Some(self.shader.add(special));
            }
        }
    }
}
