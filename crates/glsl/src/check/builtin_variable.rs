//! Built-in variables (GLSL chapter 7): each is declared when it is first named, and some can be redeclared.

use tephrite_source::{Name, Span};
use tephrite_spirv::grammar;

use super::scope::Meaning;
use crate::builtins::{self, LAYOUTS, VARIABLES};
use crate::parse::Parser;
use crate::qualifiers::{Key, Precision, Qualifiers, Storage, flag};
use crate::table::{Property, Row};
use crate::tree::{ExprId, ExprKind, Scope, Variable, VariableId};
use crate::types::{Kind, Member, Scalar, Size, Struct, StructId, Type};

fn storage_named(word: &str) -> Storage {
    if word == "in" { Storage::In } else { Storage::Out }
}

impl Parser<'_> {
    pub(super) fn is_builtin_name(&self, name: Name) -> bool {
        let text = self.text(name);
        text.starts_with("gl_") && VARIABLES.id(text).is_some()
    }

    /// What a name means. `None` is a built-in that this shader may not use, which has been reported.
    #[inline]
    pub(super) fn meaning_or_builtin(&mut self, name: Name, span: Span) -> Option<Meaning> {
        match self.scopes.meaning(name) {
            Meaning::None if self.is_builtin_name(name) => self.declare_builtin(name, span),
            meaning => Some(meaning),
        }
    }

    fn builtin_qualifiers(&self, row: Row, storage: Storage) -> Qualifiers {
        if row.is(Property::Private) {
            return Qualifiers { storage: Storage::Private, precision: Precision::High, ..Qualifiers::default() };
        }
        let is_medium = self.shader.dialect.es && row.is(Property::Medium);
        let mut qualifiers = Qualifiers {
            storage,
            precision: if is_medium { Precision::Medium } else { Precision::High },
            ..Qualifiers::default()
        };
        for (property, flag) in [
            (Property::Patch, flag::PATCH),
            (Property::PerPrimitive, flag::PER_PRIMITIVE),
            (Property::PerView, flag::PER_VIEW),
        ] {
            qualifiers.flags |= if row.is(property) { flag } else { 0 };
        }
        qualifiers.set(
            if row.is(Property::User) { Key::Location } else { Key::BuiltIn },
            if row.is(Property::User) { 0 } else { row.id },
        );
        qualifiers
    }

    fn add_builtin(&mut self, variable: Variable) -> VariableId {
        let is_folded = variable.value.is_some();
        let id = self.shader.add(Variable { implicit: true, ..variable });
        self.shader.globals.extend((!is_folded).then_some(id));
        id
    }

    #[cold]
    fn declare_builtin(&mut self, name: Name, span: Span) -> Option<Meaning> {
        let text = self.text(name).to_owned();
        let row = self.available_row(&VARIABLES, &text, span)?;
        let value = match row.word(0) {
            "field" => return Some(Meaning::Block),
            "alias" => {
                let other = self.preprocessor.context.names.intern(row.word(1));
                return self.meaning_or_builtin(other, span).inspect(|&it| self.scopes.bind_globally(name, it, span));
            }
            "member" | "block" => {
                let instance = (row.word(0) == "block").then_some(name);
                let storage = if instance.is_some() { storage_named(row.word(1)) } else { Storage::Out };
                self.declare_builtin_block(row, instance, storage, span)?;
                return Some(self.scopes.meaning(name));
            }
            direction @ ("in" | "out") => {
                let ty = match () {
                    _ if row.is(Property::Ballot) => Type::scalar(Scalar::U64),
                    _ if row.is(Property::Transposed) => Type::matrix(Scalar::F32, 3, 4),
                    _ => builtins::named_type(&mut self.shader.types, row.word(1)),
                };
                let qualifiers = self.builtin_qualifiers(row, storage_named(direction));
                let id = self.add_builtin(Variable::new(Some(name), ty, qualifiers, Scope::Global, span));
                self.scopes.bind_globally(name, Meaning::Variable(id), span);
                return Some(Meaning::Variable(id));
            }
            "size" => self.workgroup_size(span),
            "limit" => {
                let values: Vec<u64> = builtins::limits::values(row.name, &self.options.limits)
                    .iter()
                    .map(|&value| value as u64)
                    .collect();
                self.constant(Type::vector(Scalar::I32, values.len() as u32), &values, span)
            }
            _ => {
                let capabilities =
                    row.capabilities().map(|name| builtins::enumerant(grammar::Kind::Capability, name).value());
                self.shader.requests.capabilities.extend(capabilities);
                if row.rest.contains("PrimitiveCulling") {
                    self.require(span, "this flag", "EXT_ray_flags_primitive_culling");
                }
                let ty = builtins::named_type(&mut self.shader.types, row.word(1));
                self.constant(ty, &[row.word(2).parse::<i64>().unwrap_or(0) as u64], span)
            }
        };
        let variable = Variable::new(Some(name), self.ty(value), Qualifiers::default(), Scope::Global, span);
        let meaning = Meaning::Variable(self.add_builtin(Variable { value: Some(value), ..variable }));
        // The size is looked up again at each use, as later layouts add to it.
        if row.word(0) != "size" {
            self.scopes.bind_globally(name, meaning, span);
        }
        Some(meaning)
    }

    fn workgroup_size(&mut self, span: Span) -> ExprId {
        let is_declared =
            self.shader.layout.values.iter().any(|value| matches!(value.0, Key::LocalSize(_) | Key::LocalSizeId(_)));
        self.ensure(is_declared, span, "`gl_WorkGroupSize` cannot be used before `layout(local_size_x = …) in;`");
        let mut axes = [0, 1, 2].map(|axis| match self.shader.local_size_specials[axis] {
            Some(special) => self.leaf(ExprKind::Special(special), Type::UINT, span),
            None => self.scalar_constant(Scalar::U32, self.shader.local_size()[axis].into(), span),
        });
        self.check_constructor(Type::vector(Scalar::U32, 3), &mut axes, span)
    }

    /// The members that a built-in block has in this shader.
    fn builtin_members(&mut self, block: &str, storage: Storage, span: Span) -> Vec<Member> {
        let is_here = |row: &Row| {
            self.shader.dialect.allows(row.section) && (storage == Storage::Out || !row.is(Property::Output))
        };
        let rows: Vec<Row> = VARIABLES.rows(block).filter(is_here).collect();
        let member = |row: Row| Member {
            name: self.preprocessor.context.names.intern(row.word(1)),
            ty: builtins::named_type(&mut self.shader.types, row.word(2)),
            qualifiers: self.builtin_qualifiers(row, storage),
            span,
            implied_length: 0,
        };
        rows.into_iter().map(member).collect()
    }

    fn declare_builtin_block(&mut self, row: Row, instance: Option<Name>, storage: Storage, span: Span) -> Option<()> {
        let block_name = row.word(if instance.is_some() { 2 } else { 1 });
        if self.checks.builtin_blocks.iter().any(|known| (known.0, known.1) == (block_name, storage)) {
            self.error(span, format!("`{}` is not among the members that `{block_name}` was declared with", row.name));
            return None;
        }
        let (members, qualifiers) =
            (self.builtin_members(block_name, storage, span), self.builtin_qualifiers(row, storage));
        let name = Some(self.preprocessor.context.names.intern(block_name));
        let id = self.shader.types.add_struct(Struct { name, members, block: Some(qualifiers.clone()) });
        let mut ty = self.shader.types.intern(Kind::Struct(id));
        if instance.is_some() {
            ty = self.shader.types.array_of(ty, Size::Unsized);
        }
        let variable = self.add_builtin(Variable::new(instance, ty, qualifiers, Scope::Global, span));
        self.bind_builtin_block(block_name, variable, id);
        Some(())
    }

    fn bind_builtin_block(&mut self, block_name: &'static str, variable: VariableId, id: StructId) {
        self.checks.builtin_blocks.push((block_name, self.shader[variable].qualifiers.storage, variable));
        self.name_block_instance(variable, id, |parser, name, meaning, span| {
            parser.scopes.bind_globally(name, meaning, span)
        });
    }

    /// Whether a redeclaration's type is the built-in one, perhaps with a size for its array.
    fn is_redeclarable_as(&self, original: Type, ty: Type) -> bool {
        match (self.shader.types.array(original), self.shader.types.array(ty)) {
            (Some((original, _)), Some((element, _))) => self.is_redeclarable_as(original, element),
            _ => original == ty,
        }
    }

    pub(super) fn redeclare_builtin_block(&mut self, id: StructId, mut variable: Variable) {
        let (storage, span) = (variable.qualifiers.storage, variable.span);
        let block_name = self.shader.types[id].name.map_or("", |name| self.text(name));
        let describes_this = |row: &Row| {
            let words = if variable.name.is_some() {
                ["block", if storage == Storage::In { "in" } else { "out" }, block_name]
            } else {
                ["member", block_name, ""]
            };
            (0..3).all(|index| row.word(index) == words[index]) && self.shader.dialect.allows(row.section)
        };
        let key = variable.name.map_or("gl_Position", |name| self.text(name));
        let Some(row) =
            VARIABLES.rows(key).find(describes_this).filter(|_| variable.name.is_some() || storage == Storage::Out)
        else {
            return self.reject(span, "this stage has no such built-in block");
        };
        let block_name = row.word(if variable.name.is_some() { 2 } else { 1 });
        let is_first = !self.checks.builtin_blocks.iter().any(|known| (known.0, known.1) == (block_name, storage));
        self.ensure(is_first, span, "a built-in block can be redeclared only once, before it is used");
        self.ensure(
            variable.name.is_some() == self.shader.types.is_array(variable.ty),
            span,
            "this built-in block is an array",
        );
        let mut given = std::mem::take(&mut self.shader.types[id].members);
        for mut member in self.builtin_members(block_name, storage, span) {
            let Some(index) = given.iter().position(|given| given.name == member.name) else { continue };
            let stated = given.remove(index);
            let fits = self.is_redeclarable_as(member.ty, stated.ty) && !stated.qualifiers.gives(Key::Location);
            self.ensure(fits, stated.span, "a built-in member keeps its type, and has no location");
            member.qualifiers.flags |= stated.qualifiers.flags;
            member.qualifiers.values.extend(stated.qualifiers.values);
            self.shader.types[id].members.push(Member { ty: stated.ty, span: stated.span, ..member });
        }
        for extra in given {
            // Those that an extension adds are variables of their own in stages without `gl_out`.
            let variable = Variable::new(
                Some(extra.name),
                extra.ty,
                Qualifiers { storage, ..extra.qualifiers },
                Scope::Global,
                extra.span,
            );
            let stands_alone =
                VARIABLES.rows(self.text(extra.name)).any(|row| row.word(0) == "out" && row.section.contains("NV"));
            let needs_extension = VARIABLES.rows(block_name).any(|row| row.word(1) == self.text(extra.name));
            match stands_alone {
                true => self.redeclare_builtin(extra.name, &variable, None),
                false if needs_extension && self.stage() == crate::Stage::Mesh => {}
                false => self.reject(extra.span, format!("`{block_name}` has no member {}", self.quoted(extra.name))),
            }
        }
        variable.qualifiers.flags |= self.builtin_qualifiers(row, storage).flags;
        variable.qualifiers.set(Key::BuiltIn, row.id);
        let variable = self.shader.add(variable);
        self.shader.globals.push(variable);
        self.bind_builtin_block(block_name, variable, id);
    }

    pub(super) fn note_constant_redeclared(&mut self, id: VariableId) {
        if self.shader[id].name.is_some_and(|name| self.text(name) == "gl_EnableOpacityMicromapEXT") {
            self.shader.opacity_micromap = self.shader[id].value;
        }
    }

    pub(super) fn redeclare_builtin(&mut self, name: Name, new: &Variable, initializer: Option<ExprId>) {
        let span = new.span;
        let (id, member) = match self.meaning_or_builtin(name, span) {
            Some(Meaning::Variable(id)) => (id, None),
            Some(Meaning::Member(id, index)) => {
                (id, self.shader.types.block(self.shader[id].ty).map(|block| (block, index as usize)))
            }
            Some(_) => return self.reject(span, "names that start with `gl_` are reserved"),
            None => return,
        };
        if self.text(name) == "gl_EnableOpacityMicromapEXT" {
            let is_constant =
                initializer.is_some_and(|value| self.ty(value) == Type::BOOL && self.shader.integer(value).is_some());
            let fits = is_constant && new.qualifiers.flags == flag::CONST && new.qualifiers.values.is_empty();
            self.ensure(
                fits,
                span,
                "this can be redeclared as a `const bool`, or given a `constant_id` without a type",
            );
            self.shader[id].value = initializer.or(self.shader[id].value);
            return self.note_constant_redeclared(id);
        }
        let original = member.map_or(self.shader[id].ty, |(block, index)| self.shader.types[block].members[index].ty);
        let is_same =
            self.is_redeclarable_as(original, new.ty) && self.shader[id].qualifiers.storage == new.qualifiers.storage;
        if !self.ensure(
            is_same && initializer.is_none() && !new.qualifiers.gives(Key::Location),
            span,
            "a built-in variable keeps its type and storage",
        ) {
            return;
        }
        let is_in_time = member.is_some() || !self.shader[id].used || self.shader.types.is_array(original);
        self.ensure(is_in_time, span, "a built-in variable must be redeclared before it is used");
        for mode in new.qualifiers.all(Key::Mode) {
            self.add_mode(LAYOUTS.row(mode), new.qualifiers.storage, span);
        }
        let is_sized_later = self.shader.types.is_unsized(original);
        let (ty, qualifiers) = match member {
            Some((block, index)) => {
                let member = &mut self.shader.types[block].members[index];
                (&mut member.ty, &mut member.qualifiers)
            }
            None => {
                let variable = &mut self.shader[id];
                (&mut variable.ty, &mut variable.qualifiers)
            }
        };
        *ty = if is_sized_later { new.ty } else { original };
        qualifiers.flags |= new.qualifiers.flags;
        qualifiers.values.extend(new.qualifiers.values.iter().copied().filter(|value| value.0 != Key::Mode));
        self.shader[id].implicit = false;
    }
}
