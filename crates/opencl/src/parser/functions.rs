//! Declarations and definitions of functions, and the checks that need a whole body.

use rustc_hash::FxHashMap;
use tephrite_ir::Hint;
use tephrite_source::{Name, Pos};

use super::annotations::Subject;
use super::declarators::Declarator;
use super::scope::Symbol;
use super::specifiers::{Specifiers, StorageClass};
use super::statements::Breakable;
use super::{Parsed, Parser};
use crate::attribute::{AttributeKind, find_attribute, has_attribute};
use crate::tree::{Body, ExprId, Function, FunctionId, Jump, Parameter, Stmt, StmtId, Storage, Variable, VariableId};
use crate::types::{Kind, SignatureId, Space, Type};
use crate::{Version, flow, warnings};

/// A label that `goto` can name.
#[derive(Clone, Copy)]
pub(super) struct NamedLabel {
    pub statement: StmtId,
    pub pos: Pos,
    /// The innermost statement expression around it, as an index into `statement_expressions`.
    pub enclosure: Option<usize>,
}

/// A label's name, and the `__label__` declaration that it belongs to or else 0.
pub(super) type LabelKey = (Name, u32);

/// A read of a variable that nothing has set yet.
pub(super) struct EarlyRead {
    pub variable: VariableId,
    pub pos: Pos,
    /// Whether a later statement may run first, in an earlier round of a loop.
    pub in_loop: bool,
}

/// What is known of the function that is being parsed.
#[derive(Default)]
pub(super) struct FunctionState {
    pub id: Option<FunctionId>,
    pub is_entry_point: bool,
    /// The statements so far of each open block.
    pub items: Vec<u32>,
    /// The automatic variables so far of each open block.
    pub variables: Vec<u32>,
    pub breakables: Vec<Breakable>,
    pub loop_depth: u16,
    pub branch_count: u32,
    /// The condition of the `if` or loop whose body is open.
    pub condition: Option<ExprId>,
    pub weights: Vec<(ExprId, Hint)>,
    pub labels: FxHashMap<LabelKey, NamedLabel>,
    pub local_labels: Vec<LabelKey>,
    pub local_label_count: u32,
    pub gotos: Vec<(StmtId, LabelKey, Pos)>,
    pub jumps: Vec<Jump>,
    /// The first statement in each statement expression, and the last once it has ended.
    pub statement_expressions: Vec<(StmtId, StmtId)>,
    pub enclosure: Option<usize>,
    pub early_reads: Vec<EarlyRead>,
}

/// What recovery from a syntax error goes back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    breakables: u32,
    loop_depth: u16,
}

impl FunctionState {
    pub fn mark(&self) -> Mark {
        Mark { breakables: self.breakables.len() as u32, loop_depth: self.loop_depth }
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.breakables.truncate(mark.breakables as usize);
        self.loop_depth = mark.loop_depth;
    }
}

impl Parser<'_> {
    /// Declares a function, or adds to an earlier declaration of it.
    pub(super) fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        name: Name,
        signature: SignatureId,
    ) -> FunctionId {
        let (pos, attributes) = (declarator.pos, &declarator.attributes);
        let mut function = Function {
            name,
            pos,
            signature,
            is_static: specifiers.storage == StorageClass::Static,
            is_inline_only: specifiers.is_inline && specifiers.storage != StorageClass::Extern,
            is_entry_point: specifiers.is_kernel
                || find_attribute!(attributes, AttributeKind::ExecutionModel(_) => ()).is_some(),
            is_overloadable: has_attribute(attributes, &AttributeKind::Overloadable),
            previous_overload: None,
            first_overload: None,
            attributes: attributes.clone(),
            body: None,
            parameters: Vec::new(),
        };
        if self.in_library {
            return self.tree.add_function(function);
        }
        let earlier = self.earlier_declaration(&mut function);
        let id = match earlier {
            Some(id) => {
                let old = &mut self.tree[id];
                old.attributes.append(&mut function.attributes);
                old.is_inline_only &= function.is_inline_only;
                old.is_entry_point |= function.is_entry_point;
                if function.is_static && !old.is_static {
                    self.redeclared(name, pos, Symbol::Function(id), "was declared before without `static`");
                }
                id
            }
            None => {
                let (first, is_overloadable) = (function.first_overload, function.is_overloadable);
                let id = self.tree.add_function(function);
                self.scopes.declare(name, Symbol::Function(id));
                if let Some(first) = first {
                    let outline = self.types.outline(&self.types.signature(signature).parameters, false);
                    self.scopes.declare_overload((first, Some(outline)), id);
                    if !is_overloadable {
                        self.scopes.declare_overload((first, None), id);
                    }
                }
                id
            }
        };
        let is_entry_point = self.tree[id].is_entry_point;
        self.check_placement(attributes, if is_entry_point { Subject::EntryPoint } else { Subject::Function });
        if is_entry_point {
            self.check_entry_point(id, declarator.parameters.as_deref().unwrap_or_default(), pos);
        }
        id
    }

    /// Finds the declaration that `new` repeats. If there is none, joins `new` to any overloads.
    fn earlier_declaration(&mut self, new: &mut Function) -> Option<FunctionId> {
        let Symbol::Function(latest) = self.symbol(new.name) else {
            if let Some(other) = self.scopes.own_symbol(new.name) {
                self.redeclared(new.name, new.pos, other, "is already declared as something else");
            }
            return None;
        };
        let signature = self.types.signature(new.signature);
        let first = self.tree[latest].first_overload.unwrap_or(latest);
        let unmarked = self.scopes.overloads((first, None)).iter().copied();
        let conflict = self.similar_overloads(latest, &signature.parameters).chain(unmarked).find(|&id| {
            let old = &self.tree[id];
            !old.is_overloadable && !new.is_overloadable
                || self.types.compatible_parameters(
                    &self.types.signature(old.signature).parameters,
                    &signature.parameters,
                    false,
                )
        });
        let Some(id) = conflict else {
            (new.previous_overload, new.first_overload) = (Some(latest), Some(first));
            return None;
        };
        let old = self.types.signature(self.tree[id].signature);
        if self.types.compatible_signatures(old, signature, false) {
            return Some(id);
        }
        let complaint = format!("was declared before as `{}`", self.types.spell_signature(self.text(new.name), old));
        self.redeclared(new.name, new.pos, Symbol::Function(id), &complaint);
        None
    }

    /// A few of a function's overloads, with all those among them whose parameters are compatible with these.
    pub(super) fn similar_overloads(
        &self,
        latest: FunctionId,
        parameters: &[Type],
    ) -> impl Iterator<Item = FunctionId> {
        let first = self.tree[latest].first_overload;
        let later = first.map(|first| self.scopes.overloads((first, Some(self.types.outline(parameters, false)))));
        later.unwrap_or_default().iter().rev().copied().chain([first.unwrap_or(latest)])
    }

    /// OpenCL C 6.11: what a kernel may be and take.
    fn check_entry_point(&mut self, id: FunctionId, parameters: &[Parameter], pos: Pos) {
        let result = self.types.signature(self.tree[id].signature).result;
        if !result.is_void() && !result.is_error() {
            self.error(pos, format!("a kernel returns `void`, not `{}`", self.spell(result)));
        }
        if self.tree[id].is_static {
            self.error(pos, "a kernel cannot be `static`");
        }
        for parameter in parameters {
            self.check_placement(&parameter.attributes, Subject::Parameter);
            if let Some(pointee) = self.types.pointee(parameter.ty) {
                if matches!(pointee.space(), Space::Private | Space::Generic) {
                    self.error(parameter.pos, "this pointer parameter of a kernel has no address space")
                        .help("make it `global`, `constant` or `local`, or give it an `aclspv_storage_class`");
                } else if self.types.is_pointer(pointee) && self.version() < Version::V2_0 {
                    self.error(parameter.pos, "a kernel cannot take a pointer to a pointer before OpenCL C 2.0");
                }
            } else if let Some(part) = self.unportable_part(parameter.ty) {
                let how = if part.is(parameter.ty) { "have the type" } else { "contain the type" };
                self.error(parameter.pos, format!("a kernel's parameter cannot {how} `{}`", self.spell(part)));
            } else if let Some((name, _)) = parameter.type_name
                && let name @ ("size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t") = self.text(name)
            {
                let message = format!("a kernel's parameter cannot have the type `{name}`");
                self.error(parameter.pos, message).help("the host does not know its size: use `uint` or `ulong`");
            }
        }
    }

    /// A part of a by-value parameter that a host cannot supply.
    fn unportable_part(&self, ty: Type) -> Option<Type> {
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(part) = pending.pop() {
            match self.types.kind(part) {
                Kind::Array(element, _) => pending.push(element),
                Kind::Record(id) if seen.insert(id) => {
                    pending.extend(self.types.record(id).members.iter().map(|member| member.ty));
                }
                Kind::Pointer(_) if self.version() < Version::V2_0 => return Some(part.unqualified()),
                _ if part.is(Type::EVENT) || part.is(Type::BOOL) => return Some(part.unqualified()),
                _ => {}
            }
        }
        None
    }

    /// function-definition: declaration-specifiers declarator compound-statement
    pub(super) fn function_definition(
        &mut self,
        id: FunctionId,
        signature: SignatureId,
        parameters: Vec<Parameter>,
        pos: Pos,
    ) -> Parsed<()> {
        if self.tree[id].body.is_some() {
            self.redeclared(self.tree[id].name, pos, Symbol::Function(id), "is already defined");
        }
        (self.tree[id].pos, self.tree[id].signature) = (pos, signature);
        let result = self.types.signature(signature).result;
        if !result.is_void() && !self.types.is_complete(result) {
            self.error(pos, format!("a function cannot return the incomplete type `{}`", self.spell(result)));
        }
        (self.function.id, self.function.is_entry_point) = (Some(id), self.tree[id].is_entry_point);
        let first_variable = VariableId(self.tree.variables.len() as u32);
        self.scopes.enter();
        for parameter in &parameters {
            self.declare_parameter(parameter);
        }
        let errors = self.context().diagnostics.error_count();
        let block = self.block_in_scope();
        self.function.id = None;
        let jumps = self.resolve_gotos();
        let block = block?;
        if self.context().diagnostics.error_count() == errors {
            self.warn_of_early_reads(!jumps.is_empty());
            if !result.is_void() && flow::may_complete(&self.tree, block) {
                let message = format!("`{}` can end without returning a value", self.text(self.tree[id].name));
                self.warn(warnings::RETURN_TYPE, self.previous, message);
            }
        }
        self.function.early_reads.clear();
        let variable_count = self.tree.variables.len() as u32 - first_variable.0;
        let weights = std::mem::take(&mut self.function.weights);
        let branch_count = std::mem::take(&mut self.function.branch_count);
        self.tree[id].body = Some(Body { block, first_variable, variable_count, branch_count, jumps, weights });
        if std::mem::take(&mut self.function.is_entry_point) {
            self.tree[id].parameters = parameters;
        }
        Ok(())
    }

    fn declare_parameter(&mut self, &Parameter { name, pos, mut ty, .. }: &Parameter) {
        if !self.types.is_complete(ty) {
            ty = self.invalid_type(pos, format!("a parameter cannot have the incomplete type `{}`", self.spell(ty)));
        } else if ty.is(Type::HALF) && !self.has_half() {
            ty = self.invalid_type(pos, "a parameter of type `half` needs cl_khr_fp16".into());
        }
        let variable = self.tree.add_variable(Variable::new(name, ty, pos, Storage::Automatic));
        if let Some(name) = name {
            self.declare_once(name, pos, Symbol::Variable(variable));
        }
    }

    /// Points each `goto` at its label, and gives all of the function's jumps in order.
    fn resolve_gotos(&mut self) -> Vec<Jump> {
        let mut jumps = std::mem::take(&mut self.function.jumps);
        for (from, key, pos) in std::mem::take(&mut self.function.gotos) {
            let Some(&label) = self.function.labels.get(&key) else {
                let message = format!("this function has no label `{}`", self.text(key.0));
                self.error(pos, message);
                continue;
            };
            if let Some((first, last)) = label.enclosure.map(|index| self.function.statement_expressions[index])
                && !(first..last).contains(&from)
            {
                self.error(pos, "`goto` cannot lead into a statement expression").note(label.pos, "the label");
            }
            self.tree[from] = Stmt::Goto(label.statement, pos);
            jumps.push(Jump { to: label.statement, from });
        }
        self.function.labels.clear();
        self.function.statement_expressions.clear();
        jumps.sort_unstable();
        jumps
    }

    fn warn_of_early_reads(&mut self, has_jumps: bool) {
        let mut reads = std::mem::take(&mut self.function.early_reads);
        reads.retain(|read| !self.tree[read.variable].is_set || !read.in_loop && !has_jumps);
        let mut reported = rustc_hash::FxHashSet::default();
        for read in reads.iter().filter(|read| reported.insert(read.variable)) {
            let name = self.tree[read.variable].name.map_or("", |name| self.text(name));
            self.warn(warnings::UNINITIALIZED, read.pos, format!("`{name}` is read before it is set"));
        }
    }

    /// For `aclspv_bratio`.
    pub(super) fn weigh_branch(&mut self, if_true: u32, if_false: u32, pos: Pos) {
        match self.function.condition {
            Some(_) if if_true == 0 && if_false == 0 => _ = self.error(pos, "the weights of a branch cannot both be 0"),
            Some(condition) => self.function.weights.push((condition, Hint::Weights(if_true, if_false))),
            None => _ = self.error(pos, "`aclspv_bratio` can stand only in the body of an `if` or a loop"),
        }
    }
}
