//! Declarations of variables and types, and OpenCL's rules on where each address space may be declared.

use tephrite_source::{Name, Pos, TokenKind};

use super::annotations::Subject;
use super::declarators::{Declarator, Naming};
use super::scope::Symbol;
use super::specifiers::{Specifiers, StorageClass};
use super::{Abandoned, Parsed, Parser};
use crate::attribute::{Attribute, AttributeKind, find_attribute, has_attribute, requested_alignment};
use crate::evaluate::Evaluator;
use crate::tree::{Constant, Data, ExprId, ExprKind, Stmt, Storage, Variable, VariableId};
use crate::types::{Kind, Qualifiers, Scalar, Space, Type};
use crate::{keywords as kw, warnings};

/// An automatic variable with more bytes than this, and a constant initializer, starts as a copy of a table.
const MIN_TABLE_SIZE: u64 = 64;
/// The most bytes that a variable with a constant initializer may have.
const MAX_DATA_SIZE: u64 = 1 << 28;

impl Parser<'_> {
    /// external-declaration: declaration | function-definition | `;`
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if !self.at(TokenKind::Identifier) {
            return Err(self.expected("a declaration"));
        }
        self.declaration(Vec::new())
    }

    /// declaration: declaration-specifiers (init-declarator (`,` init-declarator)*)? `;` | static-assertion
    pub(super) fn declaration(&mut self, attributes: Vec<Attribute>) -> Parsed<()> {
        if self.token.is(kw::STATIC_ASSERT) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers(attributes)?;
        if self.eat(TokenKind::Semicolon) {
            if !specifiers.has_tag && !specifiers.ty.is_error() {
                self.warn(warnings::MISSING_DECLARATIONS, specifiers.pos, "this declares nothing".into());
            }
            return Ok(());
        }
        let mut may_define = self.scopes.depth() == 0;
        loop {
            let declarator = self.declarator(&specifiers, Naming::Named)?;
            let name = declarator.name.ok_or(Abandoned)?;
            match self.types.kind(declarator.ty) {
                // Only the built-in `printf` can be meant.
                Kind::Function(_) if declarator.is_variadic && !self.at(TokenKind::LeftBrace) => {}
                Kind::Function(signature) if specifiers.storage != StorageClass::Typedef => {
                    let function = self.declare_function(&specifiers, &declarator, name, signature);
                    if let (true, Some(parameters)) = (self.at(TokenKind::LeftBrace), declarator.parameters) {
                        if may_define {
                            return self.function_definition(function, signature, parameters, declarator.pos);
                        }
                        self.error(self.token.pos, "a function cannot be defined here").help("is a `}` missing above?");
                        return Err(Abandoned);
                    }
                }
                _ if specifiers.is_inline || specifiers.is_kernel => {
                    self.error(specifiers.pos, "only a function can be `inline` or a `kernel`");
                    return Err(Abandoned);
                }
                _ if specifiers.storage == StorageClass::Typedef => self.declare_typedef(&declarator, name),
                _ => self.declare_variable(&specifiers, &declarator, name)?,
            }
            may_define = false;
            if !self.eat(TokenKind::Comma) {
                return self.semicolon();
            }
        }
    }

    /// static-assertion: `_Static_assert` `(` constant-expression (`,` string)? `)` `;`
    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        let pos = self.advance();
        self.expect(TokenKind::LeftParen)?;
        let value = self.integer_constant("a static assertion")?;
        let reason = if self.eat(TokenKind::Comma) { format!(": {}", self.string_text()?) } else { String::new() };
        self.expect(TokenKind::RightParen)?;
        if value == Some(0) {
            self.error(pos, format!("this static assertion fails{reason}"));
        }
        self.semicolon()
    }

    fn declare_typedef(&mut self, declarator: &Declarator, name: Name) {
        self.check_placement(&declarator.attributes, Subject::Typedef);
        let ty = requested_alignment(&declarator.attributes).map_or(declarator.ty, |to| declarator.ty.aligned(to));
        match self.scopes.own_symbol(name) {
            Some(Symbol::Type(earlier))
                if self.types.compatible(earlier, ty, false) && earlier.within(ty) == earlier => {}
            Some(other) => self.redeclared(name, declarator.pos, other, "is already declared as something else"),
            None => {}
        }
        self.scopes.declare(name, Symbol::Type(ty));
        if let Kind::Record(id) = self.types.kind(ty)
            && self.types.record(id).is_unnamed()
        {
            self.types.record_mut(id).spelling = self.text(name).to_owned();
        }
    }

    /// init-declarator: declarator (`=` initializer)?
    fn declare_variable(&mut self, specifiers: &Specifiers, declarator: &Declarator, name: Name) -> Parsed<()> {
        let Declarator { pos, mut ty, ref attributes, .. } = *declarator;
        let has_initializer = self.eat(TokenKind::Equal);
        let mut deduced = None;
        if specifiers.is_deduced {
            if !has_initializer || !ty.is(Type::INT) {
                self.error(pos, "`__auto_type` needs a plain name and an initializer");
                return Err(Abandoned);
            }
            let value = self.assignment_value()?;
            (ty, deduced) = (ty.replaced(self.type_of(value)), Some(value));
        }
        let mut spec_id = None;
        if !attributes.is_empty() {
            self.check_placement(attributes, Subject::Variable);
            ty = requested_alignment(attributes).map_or(ty, |to| ty.aligned(to.max(self.types.alignment(ty))));
            spec_id = find_attribute!(attributes, AttributeKind::SpecId(id) => id);
        }
        let (ty, storage) = match spec_id.filter(|_| ty.space() != Space::Constant) {
            Some(id) => (self.specialized_type(ty, pos), Storage::Specialized(id)),
            None => self.place_variable(specifiers.storage, ty, has_initializer, pos),
        };
        let variable = self.add_declared_variable(name, Variable::new(Some(name), ty, pos, storage), has_initializer);
        if !has_initializer {
            self.finish_uninitialized(variable);
            return Ok(());
        }
        let arenas = (self.tree.expressions.len(), self.tree.lists.len());
        let value = match deduced {
            Some(value) => value,
            None if has_attribute(attributes, &AttributeKind::BitCast) => self.bit_cast_initializer(ty)?,
            None => self.initializer(ty)?,
        };
        if matches!(self.types.kind(ty), Kind::Array(_, None)) {
            self.tree[variable].ty = ty.replaced(self.type_of(value));
        }
        if !self.initialize_variable(variable, value) {
            self.tree.expressions.truncate(arenas.0);
            self.tree.lists.truncate(arenas.1);
        }
        Ok(())
    }

    fn specialized_type(&mut self, ty: Type, pos: Pos) -> Type {
        if ty.as_scalar().is_none() && !ty.is_error() {
            return self.invalid_type(pos, "a specialization constant is a scalar".into());
        }
        ty.qualified(Qualifiers::CONST).in_space(Space::Private)
    }

    /// Gives a variable its address space and storage, and checks that it may have them.
    fn place_variable(&mut self, class: StorageClass, ty: Type, has_initializer: bool, pos: Pos) -> (Type, Storage) {
        let at_file_scope = self.scopes.depth() == 0;
        let is_lasting = at_file_scope || class != StorageClass::None;
        let space = match ty.space() {
            Space::Unspecified if !is_lasting => Space::Private,
            Space::Unspecified if ty.is(Type::SAMPLER) && ty.is_const() => Space::Constant,
            Space::Unspecified => Space::Global,
            space => space,
        };
        let is_unsized = matches!(self.types.kind(ty), Kind::Array(_, None));
        let storage = match class {
            _ if space == Space::Private => Storage::Automatic,
            StorageClass::Extern if !has_initializer => Storage::Imported,
            // `int a[];` leaves the length to a later declaration.
            StorageClass::None if at_file_scope && !has_initializer && is_unsized => Storage::Imported,
            StorageClass::None | StorageClass::Extern if at_file_scope => Storage::External,
            _ => Storage::Internal,
        };
        let has_globals = self.options.has_program_scope_variables();
        let innermost = self.types.innermost_element(ty);
        let problem = match space {
            _ if ty.is_error() => "",
            _ if ty.is_image() => "an image can only be a parameter",
            _ if innermost.is(Type::EVENT) && space != Space::Private => "an event can only be a private variable",
            _ if innermost.is(Type::HALF) && !self.has_half() => "a variable of type `half` needs cl_khr_fp16",
            _ if class == StorageClass::Extern && has_initializer && !at_file_scope => {
                "an `extern` variable in a function cannot have an initializer"
            }
            Space::Global | Space::Local if ty.is(Type::SAMPLER) => "a sampler is private, `const` or `constant`",
            Space::Private if !is_lasting => "",
            Space::Constant if !has_initializer && class != StorageClass::Extern => {
                "a `constant` variable needs an initializer"
            }
            Space::Constant => "",
            Space::Global if is_lasting && has_globals => "",
            _ if is_lasting && has_globals => "a program-scope or `static` variable must be `global` or `constant`",
            _ if is_lasting => {
                "a program-scope or `static` variable must be `constant`, unless -cl-std is CL2.0 or CL3.0"
            }
            Space::Local if !self.function.is_entry_point => "a `local` variable can be declared only in a kernel",
            Space::Local if self.scopes.depth() > 1 => {
                "a `local` variable belongs in the outermost block of its kernel"
            }
            Space::Local if has_initializer => "a `local` variable cannot have an initializer",
            Space::Local => "",
            _ => "a variable in a function must be `private`, `local` or `constant`",
        };
        if !problem.is_empty() {
            return (self.invalid_type(pos, problem.into()).in_space(space), storage);
        }
        let is_completed = storage == Storage::Imported || has_initializer && self.types.element(ty).is_some();
        if !self.types.is_complete(ty) && !is_completed {
            let message = format!("a variable cannot have the incomplete type `{}`", self.spell(ty));
            return (self.invalid_type(pos, message).in_space(space), storage);
        }
        (ty.in_space(space), storage)
    }

    pub(super) fn has_half(&self) -> bool {
        self.options.features.fp16 || self.in_library
    }

    /// Adds a variable to the scope, or merges it with an earlier declaration of the same one.
    fn add_declared_variable(&mut self, name: Name, new: Variable, has_initializer: bool) -> VariableId {
        let is_linked = new.storage == Storage::Imported || self.scopes.depth() == 0;
        if is_linked
            && let Symbol::Variable(id) = self.symbol(name)
            && matches!(self.tree[id].storage, Storage::Internal | Storage::External | Storage::Imported)
        {
            let old = self.tree[id];
            if !self.types.compatible(old.ty, new.ty, false) || old.ty.within(new.ty) != old.ty {
                let complaint = format!("was declared before with the type `{}`", self.spell(old.ty));
                self.redeclared(name, new.pos, Symbol::Variable(id), &complaint);
            } else if has_initializer && (old.data.is_some() || old.value.is_some()) {
                self.redeclared(name, new.pos, Symbol::Variable(id), "is already defined");
            } else {
                if new.storage != Storage::Imported && old.storage == Storage::Imported {
                    (self.tree[id].storage, self.tree[id].pos) = (new.storage, new.pos);
                }
                if self.types.is_complete(new.ty) {
                    self.tree[id].ty = new.ty;
                }
                self.scopes.declare(name, Symbol::Variable(id));
                return id;
            }
            let id = self.add_variable(new);
            self.scopes.declare(name, Symbol::Variable(id));
            return id;
        }
        let id = self.add_variable(new);
        self.declare_once(name, new.pos, Symbol::Variable(id));
        id
    }

    /// Adds a variable to the tree, and an automatic one to the current block.
    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        let id = self.tree.add_variable(Variable { loop_depth: self.function.loop_depth, ..variable });
        if variable.storage == Storage::Automatic {
            self.function.variables.push(id.0);
        }
        id
    }

    pub(super) fn add_temporary(&mut self, ty: Type, pos: Pos) -> VariableId {
        self.add_variable(Variable::new(None, ty.in_space(Space::Private), pos, Storage::Automatic))
    }

    /// A table that no name refers to.
    pub(super) fn add_table(&mut self, ty: Type, data: Data, pos: Pos) -> ExprId {
        let data = Some(self.tree.add_data(data));
        let variable = self.tree.add_variable(Variable { data, ..Variable::new(None, ty, pos, Storage::Internal) });
        self.node(ExprKind::Variable(variable), ty, pos)
    }

    fn finish_uninitialized(&mut self, id: VariableId) {
        let variable = &mut self.tree[id];
        variable.is_set = variable.storage != Storage::Automatic;
        if matches!(variable.storage, Storage::Specialized(_)) {
            variable.value = Some(Constant::new(0));
        }
    }

    /// For `aclspv_btcast`: an initializer that keeps its bits, and not its value, on the way to `ty`.
    fn bit_cast_initializer(&mut self, ty: Type) -> Parsed<ExprId> {
        let mut value = self.assignment_value()?;
        if let ExprKind::Convert(operand) = self.tree[value].kind
            && self.type_of(value).is(ty)
        {
            value = operand;
        }
        Ok(self.reinterpret(value, ty.unqualified(), self.tree[value].pos))
    }

    /// Returns whether the tree goes on referring to `value`.
    fn initialize_variable(&mut self, id: VariableId, value: ExprId) -> bool {
        let variable = self.tree[id];
        let is_fixed = variable.is_read_only();
        if let (true, ExprKind::Constant(bits)) = (is_fixed, self.tree[value].kind) {
            self.tree[id].value = Some(bits);
        }
        match variable.storage {
            Storage::Automatic => {
                let value = match self.as_table(value) {
                    Some(data) => self.add_table(variable.ty.in_space(Space::Constant), data, variable.pos),
                    None => value,
                };
                let statement = self.tree.add_statement(Stmt::Initialize(id, value));
                self.function.items.push(statement.0);
                return true;
            }
            Storage::Specialized(_) => self.require_folded(id, value, "the default of a specialization constant"),
            _ if variable.ty.is(Type::SAMPLER) => self.require_folded(id, value, "the value of this sampler"),
            _ => {
                let data = self.constant_data(value);
                self.tree[id].data = Some(self.tree.add_data(data));
                if is_fixed && self.tree[id].value.is_none() && variable.ty.as_scalar().is_some_and(Scalar::is_integer)
                {
                    self.fold_value(id, value);
                }
            }
        }
        false
    }

    fn fold_value(&mut self, id: VariableId, value: ExprId) {
        let bits = Evaluator::new(&self.tree, &self.types).scalar(value);
        self.tree[id].value = bits.map(Constant::new);
    }

    fn require_folded(&mut self, id: VariableId, value: ExprId, what: &str) {
        self.fold_value(id, value);
        if self.tree[id].value.is_none() && !self.type_of(value).is_error() {
            self.error(self.tree[value].pos, format!("{what} must be a constant"));
        }
    }

    /// The bytes of a list of constants that is worth a table.
    fn as_table(&mut self, value: ExprId) -> Option<Data> {
        let ExprKind::Aggregate { parts, complete } = self.tree[value].kind else { return None };
        let size = self.types.size(self.type_of(value));
        let is_dense = complete || self.tree.list(parts).len() as u64 * 8 > size;
        if size <= MIN_TABLE_SIZE || size > MAX_DATA_SIZE || !is_dense {
            return None;
        }
        let mut data = Data::default();
        Evaluator::new(&self.tree, &self.types).store(value, &mut data, 0).ok()?;
        Some(data)
    }

    pub(super) fn constant_data(&mut self, value: ExprId) -> Data {
        let mut data = Data::default();
        if self.types.size(self.type_of(value)) > MAX_DATA_SIZE {
            let message = format!("this initializer has more than {MAX_DATA_SIZE} bytes, which is the limit");
            self.error(self.tree[value].pos, message);
        } else if let Err(part) = Evaluator::new(&self.tree, &self.types).store(value, &mut data, 0) {
            self.error(self.tree[part].pos, "this initializer is not a constant")
                .help("a program-scope, `static` or `constant` variable gets its value before any code runs");
        }
        data
    }
}
