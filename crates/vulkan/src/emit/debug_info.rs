//! Source lines, and `NonSemantic.Shader.DebugInfo.100` for debuggers such as RenderDoc.

use rustc_hash::FxHashMap;
use tephrite_ir::{Function, GlobalKind, Instruction, Landmark, Location, Op, Type, TypeKind, Value};
use tephrite_spirv::shader_debug_info::debug_info_flags;
use tephrite_spirv::{Id, Section, op, shader_debug_info as debug, source_language};

use super::Emitter;
use super::function::FunctionWriter;

const SET: &str = "NonSemantic.Shader.DebugInfo.100";
/// The most text that one `OpString` holds.
const MAX_STRING: usize = 4 * 65_532;

/// `DebugBaseTypeAttributeEncoding`.
const BOOLEAN: u32 = 2;
const FLOAT: u32 = 3;
const SIGNED: u32 = 4;
const UNSIGNED: u32 = 6;
/// `DebugCompositeType`.
const STRUCTURE: u32 = 1;

#[derive(Default)]
pub(super) struct DebugInfo {
    sources: FxHashMap<String, Id>,
    unit: Option<Id>,
    types: FxHashMap<Type, Id>,
    /// The instructions that have no operands.
    singletons: FxHashMap<u32, Id>,
}

/// The ids of a source, a line and a column, and of the compilation unit.
#[derive(Clone, Copy)]
struct Position {
    place: [Id; 3],
    unit: Id,
}

impl Emitter<'_> {
    fn debug_instruction(&mut self, section: Section, instruction: u32, operands: &[&[Id]]) -> Id {
        let head = [self.ty(Type::VOID), self.out.id(), self.import(SET), instruction];
        self.out[section].begin(op::ExtInst).words(&head).words(&operands.concat());
        head[1]
    }

    fn debug_global(&mut self, instruction: u32, operands: &[&[Id]]) -> Id {
        self.debug_instruction(Section::Globals, instruction, operands)
    }

    fn debug_singleton(&mut self, instruction: u32) -> Id {
        let id =
            self.debug.singletons.get(&instruction).copied().unwrap_or_else(|| self.debug_global(instruction, &[]));
        *self.debug.singletons.entry(instruction).or_insert(id)
    }

    fn debug_source(&mut self, file: &str) -> Id {
        if let Some(&id) = self.debug.sources.get(file) {
            return id;
        }
        let observer = self.observer;
        let text = String::from_utf8_lossy(observer.text(file).unwrap_or_default());
        let (mut rest, mut pieces) = (&*text, Vec::new());
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.floor_char_boundary(MAX_STRING));
            pieces.push(self.string(piece));
            rest = after;
        }
        let (name, (first, more)) = (self.string(file), pieces.split_at(pieces.len().min(1)));
        let id = self.debug_global(debug::DebugSource, &[&[name], first]);
        for &piece in more {
            self.debug_global(debug::DebugSourceContinued, &[&[piece]]);
        }
        self.debug.sources.insert(file.into(), id);
        id
    }

    /// None for a place that is not in the user's source.
    fn position(&mut self, location: Location) -> Option<Position> {
        let observer = self.observer;
        let place = observer.place(location)?;
        let source = self.debug_source(place.file);
        let unit = self.debug.unit.unwrap_or_else(|| {
            let language = self.module.source.map_or(source_language::OpenCL_C, |(language, _)| language);
            let [version, dwarf, language] = [100, 5, language].map(|number| self.number(number));
            self.debug_global(debug::DebugCompilationUnit, &[&[version, dwarf, source, language]])
        });
        self.debug.unit = Some(unit);
        Some(Position { place: [source, self.number(place.line), self.number(place.column)], unit })
    }

    /// A struct has no place of its own, so it takes that of the first thing that has its type.
    fn debug_type(&mut self, ty: Type, at: Position) -> Id {
        if let Some(&id) = self.debug.types.get(&ty) {
            return id;
        }
        let (pool, zero) = (self.pool, self.number(0));
        let id = match pool.kind(ty) {
            TypeKind::Void => self.ty(ty),
            TypeKind::Scalar => {
                let (name, encoding) = match ty {
                    Type::BOOL => ("bool", BOOLEAN),
                    _ if ty.is_float() => ("float", FLOAT),
                    _ if ty.is_signed() => ("int", SIGNED),
                    _ => ("uint", UNSIGNED),
                };
                let bits = if ty == Type::BOOL { 32 } else { ty.bits() };
                let name = if bits == 32 { self.string(name) } else { self.string(&format!("{name}{bits}_t")) };
                let operands = [name, self.number(bits), self.number(encoding), zero];
                self.debug_global(debug::DebugTypeBasic, &[&operands])
            }
            TypeKind::Vector => {
                let operands = [self.debug_type(ty.scalar(), at), self.number(ty.lanes())];
                self.debug_global(debug::DebugTypeVector, &[&operands])
            }
            TypeKind::Matrix { column, columns } => {
                let (column, columns) = (self.debug_type(column, at), self.number(columns));
                let (bool, column_major) = (self.ty(Type::BOOL), self.out.id());
                self.out[Section::Globals].instruction(op::ConstantTrue, &[bool, column_major]);
                self.debug_global(debug::DebugTypeMatrix, &[&[column, columns, column_major]])
            }
            TypeKind::Array { element, .. } => {
                let operands = [self.debug_type(element, at), self.number(pool.member_count(ty).unwrap_or(0))];
                self.debug_global(debug::DebugTypeArray, &[&operands])
            }
            // Following a pointer could lead back here, and a debugger shows it as an address anyway.
            TypeKind::Pointer { .. } => self.debug_type(Type::U64, at),
            kind => {
                let (name, members) = match kind {
                    TypeKind::Struct(id) => (&*pool.structs[id.0 as usize].name, &*pool.structs[id.0 as usize].members),
                    _ => ("@opaque", &[][..]),
                };
                let (flags, mut described) = (self.number(debug_info_flags::FlagIsPublic), Vec::new());
                for member in members {
                    let head = [self.string(&member.name), self.debug_type(member.ty, at)];
                    described
                        .push(self.debug_global(debug::DebugTypeMember, &[&head, &at.place, &[zero, zero, flags]]));
                }
                let (name, tag) = (self.string(name), self.number(STRUCTURE));
                let size = if members.is_empty() { self.debug_singleton(debug::DebugInfoNone) } else { zero };
                let operands: [&[Id]; 4] = [&[name, tag], &at.place, &[at.unit, name, size, flags], &described];
                self.debug_global(debug::DebugTypeComposite, &operands)
            }
        };
        self.debug.types.insert(ty, id);
        id
    }

    pub(super) fn describe_function(&mut self, function: &Function) -> Option<Id> {
        let at = self.position(function.location)?;
        let types = [function.result].into_iter().chain(function.parameters.iter().copied());
        let types: Vec<Id> = types.map(|ty| self.debug_type(self.held_type(ty), at)).collect();
        let (name, flags) = (self.string(&function.name), self.number(debug_info_flags::FlagIsPublic));
        let ty = self.debug_global(debug::DebugTypeFunction, &[&[flags], &types]);
        Some(self.debug_global(debug::DebugFunction, &[&[name, ty], &at.place, &[at.unit, name, flags, at.place[1]]]))
    }

    /// What a pointer to a function's variable points to, and any other type itself.
    fn held_type(&self, ty: Type) -> Type {
        match self.pool.kind(ty) {
            TypeKind::Pointer { class: tephrite_spirv::storage_class::Function, pointee } => pointee,
            _ => ty,
        }
    }

    /// Describes the named globals that are written, and the entry points.
    pub(super) fn describe_module(&mut self) {
        let (pool, module) = (self.pool, self.module);
        for (index, global) in pool.globals.iter().enumerate().filter(|(_, global)| !global.name.is_empty()) {
            if let (&GlobalKind::Typed { ty, .. }, variable @ 1..) = (&global.kind, self.globals[index])
                && ty != Type::VOID
                && let Some(at) = self.position(global.location)
            {
                let head = [self.string(&global.name), self.debug_type(ty, at)];
                let tail = [at.unit, head[0], variable, self.number(debug_info_flags::FlagIsDefinition)];
                self.debug_global(debug::DebugGlobalVariable, &[&head, &at.place, &tail]);
            }
        }
        for entry in &module.entry_points {
            if let Some((scope, unit)) = self.functions[entry.function.0 as usize].scope.zip(self.debug.unit) {
                let operands = [scope, unit, self.string("tephrite"), self.string("")];
                self.debug_global(debug::DebugEntryPoint, &[&operands]);
            }
        }
    }
}

impl FunctionWriter<'_, '_> {
    fn debug_statement(&mut self, instruction: u32, operands: &[Id]) {
        self.e.debug_instruction(Section::Functions, instruction, &[operands]);
    }

    /// Ties the function being written to its description.
    pub(super) fn define_scope(&mut self) {
        if let Some(scope) = self.written.scope {
            self.debug_statement(debug::DebugFunctionDefinition, &[scope, self.written.id]);
        }
    }

    /// A scope and a line both end with their block.
    pub(super) fn mark_line(&mut self, location: Location) {
        let observer = self.e.observer;
        let Some(place) = observer.place(location) else { return };
        let starts_block = std::mem::replace(&mut self.line, location) == Location::default();
        if self.e.options.source_lines {
            let file = self.e.string(place.file);
            self.code().instruction(op::Line, &[file, place.line, place.column]);
        }
        if let Some(scope) = self.scope()
            && let Some(Position { place: [source, line, column], .. }) = self.e.position(location)
        {
            if starts_block {
                self.debug_statement(debug::DebugScope, &[scope]);
            }
            self.debug_statement(debug::DebugLine, &[source, line, line, column, column]);
        }
    }

    fn scope(&self) -> Option<Id> {
        self.scopes.last().copied().or(self.written.scope)
    }

    /// Writes a `Describe` or a `Landmark`. A `Report` only lasts to here if there is no debug information.
    pub(super) fn describe(&mut self, instruction: &Instruction) {
        let Some(scope) = self.scope() else { return };
        match (instruction.op, self.body.args(instruction)) {
            (Op::Describe, &[pointer]) => self.declare(instruction.immediate, pointer, scope),
            (Op::Landmark, _) => self.pass(Landmark::ALL[instruction.immediate as usize], instruction.location, scope),
            _ => {}
        }
    }

    fn pass(&mut self, landmark: Landmark, location: Location, scope: Id) {
        match landmark {
            Landmark::Statement => return,
            Landmark::ScopeStart => {
                let at = self.e.position(location);
                let block =
                    at.map_or(scope, |at| self.e.debug_global(debug::DebugLexicalBlock, &[&at.place, &[scope]]));
                self.scopes.push(block);
            }
            // A `goto` can put a scope's end in a construct that its start is outside of.
            Landmark::ScopeEnd if self.s.open.last().is_some_and(|open| open.scopes == self.scopes.len()) => return,
            Landmark::ScopeEnd => _ = self.scopes.pop(),
        }
        self.line = Location::default();
    }

    fn declare(&mut self, index: u32, pointer: Value, scope: Id) {
        let source = &self.e.pool.source_variables[index as usize];
        let Some(at) = self.e.position(source.location) else { return };
        let held = self.e.held_type(self.body.type_of(self.e.pool, pointer));
        let head = [self.e.string(&source.name), self.e.debug_type(held, at)];
        let tail = [scope, self.e.number(debug_info_flags::FlagIsLocal)];
        let variable = self.e.debug_global(debug::DebugLocalVariable, &[&head, &at.place, &tail]);
        let operands = [variable, self.id(pointer), self.e.debug_singleton(debug::DebugExpression)];
        self.debug_statement(debug::DebugDeclare, &operands);
    }
}
