//! Names and their scopes (GLSL 4.2), and default precisions (4.7.3), which are scoped in the same way.

use tephrite_source::{Name, NameMap, Span, suggestion};

use crate::builtins::{FUNCTIONS, VARIABLES};
use crate::options::Stage;
use crate::parse::{Parser, keywords};
use crate::qualifiers::{Key, Precision, flag};
use crate::tree::{Expr, ExprId, ExprKind, FunctionId, VariableId};
use crate::type_names;
use crate::types::{Image, ImageClass, Scalar, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Meaning {
    #[default]
    None,
    Variable(VariableId),
    /// A member of a block that has no instance name.
    Member(VariableId, u32),
    Type(Type),
    /// The last one declared.
    Function(FunctionId),
    Block,
}

#[derive(Clone, Copy, Default)]
struct Binding {
    meaning: Meaning,
    depth: u32,
    declared: Span,
}

#[derive(Default)]
pub(crate) struct Scopes {
    bindings: NameMap<Binding>,
    /// What the declarations of open scopes have hidden.
    hidden: Vec<(Name, Binding)>,
    precisions: Vec<(Type, Precision)>,
    /// The lengths of `hidden` and `precisions` when each open scope began.
    marks: Vec<(usize, usize)>,
}

impl Scopes {
    pub fn depth(&self) -> u32 {
        self.marks.len() as u32
    }

    pub fn open(&mut self) {
        self.marks.push((self.hidden.len(), self.precisions.len()));
    }

    pub fn close(&mut self) {
        let Some((hidden, precisions)) = self.marks.pop() else { return };
        self.precisions.truncate(precisions);
        for (name, binding) in self.hidden.drain(hidden..).rev() {
            self.bindings.set(name, binding);
        }
    }

    /// Keeps one entry for each type in a scope, so that the list stays short.
    fn set_precision(&mut self, key: Type, precision: Precision) {
        let first = self.marks.last().map_or(0, |mark| mark.1);
        match self.precisions[first..].iter_mut().find(|entry| entry.0 == key) {
            Some(entry) => entry.1 = precision,
            None => self.precisions.push((key, precision)),
        }
    }

    pub(super) fn meaning(&self, name: Name) -> Meaning {
        self.bindings.get(name).meaning
    }

    /// What a name means, if the innermost scope declares it.
    pub(super) fn meaning_here(&self, name: Name) -> Meaning {
        Some(self.bindings.get(name)).filter(|binding| binding.depth == self.depth()).unwrap_or_default().meaning
    }

    pub fn type_named(&self, name: Name) -> Option<Type> {
        if let Meaning::Type(ty) = self.meaning(name) { Some(ty) } else { None }
    }

    /// Gives a name a meaning for the rest of the shader.
    pub(super) fn bind_globally(&mut self, name: Name, meaning: Meaning, declared: Span) {
        self.bindings.set(name, Binding { meaning, depth: 0, declared });
    }

    pub(super) fn bind(&mut self, name: Name, meaning: Meaning, declared: Span) {
        let old = self.bindings.set(name, Binding { meaning, depth: self.depth(), declared });
        if !self.marks.is_empty() {
            self.hidden.push((name, old));
        }
    }
}

impl Parser<'_> {
    /// Declares a name that the user chose in the innermost scope.
    pub(super) fn declare(&mut self, name: Name, meaning: Meaning, span: Span) {
        if self.text(name).starts_with("gl_") && !self.shader.dialect.has("EXT_spirv_intrinsics") {
            self.error(span, "names that start with `gl_` are reserved");
        } else if self.scopes.meaning_here(name) != Meaning::None {
            let earlier = self.scopes.bindings.get(name).declared;
            self.error(span, format!("{} is already declared in this scope", self.quoted(name))).note(earlier, "here");
        }
        self.scopes.bind(name, meaning, span);
    }

    /// Says why a name means nothing: what it needs, or else `problem` and a likely spelling.
    #[cold]
    pub fn report_unknown(&mut self, name: Name, span: Span, problem: &str) {
        let text = self.text(name).to_owned();
        let availability = keywords::describe(name, &text, &self.shader.dialect).1;
        if !self.require(span, &format!("`{text}`"), availability) {
            return;
        }
        let names = &self.preprocessor.context.names;
        let declared = (0..names.count() as u32).map(Name).filter(|&name| self.scopes.meaning(name) != Meaning::None);
        let built_in = FUNCTIONS.names.words().chain(VARIABLES.names.words()).map(|word| -> &str { word });
        let help = match text.as_str() {
            "gl_VertexID" | "gl_InstanceID" => Some(format!("did you mean `{}`?", text.replace("ID", "Index"))),
            "texture1D" | "texture2D" | "texture3D" | "textureCube" => Some("did you mean `texture`?".into()),
            _ => suggestion(&text, declared.map(|name| names.text(name)).chain(built_in)),
        };
        self.error(span, format!("`{text}` {problem}")).help = help;
    }

    pub fn check_name(&mut self, name: Name, span: Span) -> ExprId {
        match self.meaning_or_builtin(name, span) {
            Some(Meaning::Variable(id)) => self.variable_node(id, span),
            Some(Meaning::Member(id, index)) => {
                let block = self.variable_node(id, span);
                self.member_node(block, index, span)
            }
            Some(Meaning::Function(id)) => self.leaf(ExprKind::Function(id), Type::FUNCTION, span),
            Some(Meaning::Block) => {
                self.invalid(span, format!("{} names a block, not an instance of it", self.quoted(name)))
            }
            Some(_) => {
                self.report_unknown(name, span, "is not declared");
                self.silent_error(span)
            }
            None => self.silent_error(span),
        }
    }

    fn variable_node(&mut self, id: VariableId, span: Span) -> ExprId {
        if self.shader.types.is_unsized(self.shader[id].ty) {
            self.size_arrayed_interface(id);
        }
        let variable = &mut self.shader[id];
        variable.used = true;
        let (ty, precision, nonuniform) =
            (variable.ty, variable.qualifiers.precision, variable.qualifiers.has(flag::NONUNIFORM));
        // A heap's offset is evaluated wherever the heap is named.
        let offset = variable.qualifiers.get(Key::HeapOffset).map(ExprId);
        let kind = variable.value.map_or(ExprKind::Variable(id), |value| self.shader[value].kind);
        let depth = offset.map_or(0, |offset| self.shader[offset].depth + 1);
        self.shader.add(Expr { kind, ty, span, precision, nonuniform, precise: false, effects: false, depth })
    }

    pub fn set_default_precisions(&mut self) {
        if self.shader.dialect.es {
            let fragment = self.stage() == Stage::Fragment;
            let samplers =
                ["sampler2D", "samplerCube", "sampler", "samplerShadow"].into_iter().filter_map(type_names::parse);
            self.scopes.precisions.extend(samplers.map(|ty| (ty, Precision::Low)));
            self.scopes.precisions.push((Type::INT, if fragment { Precision::Medium } else { Precision::High }));
            self.scopes.precisions.extend((!fragment).then_some((Type::FLOAT, Precision::High)));
        }
    }

    /// The type whose default precision `ty` takes, if it has a precision at all.
    fn precision_key(&self, ty: Type) -> Option<Type> {
        let ty = self.shader.types.innermost(ty);
        match self.shader.types.scalar_of(ty) {
            Some(Scalar::F32) => Some(Type::FLOAT),
            Some(Scalar::I32 | Scalar::U32) => Some(Type::INT),
            _ => match ty.image() {
                Some(image) if image.class == ImageClass::Texture => {
                    Some(Type::from_image(Image { class: ImageClass::Combined, ..image }))
                }
                image => (image.is_some() || ty.is_sampler()).then_some(ty),
            },
        }
    }

    pub fn declare_default_precision(&mut self, ty: Type, precision: Precision, span: Span) {
        match self.precision_key(ty).filter(|&key| key == ty || ty.image().is_some()) {
            Some(key) => self.scopes.set_precision(key, precision),
            None => self.reject(span, "only `float`, `int` and opaque types have a default precision"),
        }
    }

    /// The precision of a declaration: the one stated, or else the default.
    pub fn precision_of(&mut self, ty: Type, stated: Precision, span: Span) -> Precision {
        let Some(key) = self.precision_key(ty) else {
            if stated != Precision::None && ty != Type::ERROR {
                self.error(span, format!("{} has no precision", self.spell(ty)));
            }
            return Precision::None;
        };
        let default = || self.scopes.precisions.iter().rfind(|entry| entry.0 == key).map(|entry| entry.1);
        Some(stated).filter(|&stated| stated != Precision::None).or_else(default).unwrap_or_else(|| {
            if self.shader.dialect.es {
                let name = self.spell(key);
                let help = format!("add `precision highp {};`", name.trim_matches('`'));
                self.error(span, format!("{name} has no default precision here")).help(help);
                self.scopes.precisions.push((key, Precision::High));
            }
            Precision::High
        })
    }
}
