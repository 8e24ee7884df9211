//! The top level of a random program: tables, functions, and the kernel with its arguments.

use std::collections::HashSet;

use super::control::{Body, FUEL};
use super::memory::Place;
use super::types::{Content, Integer, Kind, Pointer, Space, TypeId};
use super::{Function, Generator};
use crate::differential::{Parameter, Passing, Sample};

/// Enough for their paths to differ, and for their shares of memory to meet within words.
const WORK_ITEMS: usize = 4;

const ANY_TARGET: [&str; 8] = [
    "--by-value uniform",
    "--pack-values",
    "--constant-arguments storage",
    "--constant-buffer-from 0",
    "--pointer-bits 64",
    "--disable storage8,storage16",
    "--check",
    "-g",
];
const WITH_FEATURES: [&str; 5] =
    ["--physical-addressing", "--target vulkan1.0", "--target vulkan1.1", "--target vulkan1.2", "--target minimal"];

/// The kernel while it is being written.
#[derive(Default)]
struct Kernel {
    parameters: Vec<Parameter>,
    /// Arrays in local or global memory with an element for each work-item, and the type of that element.
    shared: Vec<(String, TypeId, Space)>,
}

impl Generator {
    pub(super) fn program(&mut self) -> Sample {
        (0..self.random.below(3)).for_each(|_| self.constant_table());
        let tables = self.variables.clone();
        let mut kernel = self.begin_kernel();
        (0..self.random.between(2, 4)).for_each(|_| _ = self.declaration());
        (0..self.random.below(4)).for_each(|_| self.function(&tables));
        (0..self.random.below(3)).for_each(|_| _ = self.declaration());

        let statements = self.random.between(5, 14);
        if self.random.chance(30) {
            self.section(statements / 2);
            self.exchange(&kernel);
            self.section(statements / 2);
        } else {
            self.section(statements);
        }
        self.observe(5);
        self.line("sums[id] = sum;");
        if self.random.chance(15) {
            let value = self.integer(Integer::UINT, 1);
            self.line(&format!("atomic_add(&sums[{WORK_ITEMS}], {value});"));
        }

        let name = format!("test{}", self.suffix);
        let list: Vec<_> = kernel.parameters.iter().map(|it| format!("{} {}", it.type_name, it.name)).collect();
        self.finish_function(&format!("kernel void {name}({})", list.join(", ")));
        let (flags, needs_features) = self.flags();
        Sample {
            source: without_unused_types(&self.text),
            flags,
            needs_features,
            kernel: name,
            work_items: WORK_ITEMS,
            parameters: std::mem::take(&mut kernel.parameters),
        }
    }

    /// Options that must not change the result, and whether they ask for more than the minimal target has.
    fn flags(&mut self) -> (String, bool) {
        let mut flags = vec![if self.mix.generic {
            self.random.pick(&["-cl-std=CL2.0", "-cl-std=CL3.0"])
        } else {
            "-cl-std=CL1.2"
        }];
        flags.extend(ANY_TARGET.into_iter().filter(|_| self.random.chance(10)));
        flags.extend((!self.mix.aliasing && self.random.chance(30)).then_some("--distinct-arguments"));
        let needs_features = self.random.chance(15);
        flags.extend(needs_features.then(|| self.random.pick(&WITH_FEATURES)));
        (flags.join(" "), needs_features)
    }

    fn constant_table(&mut self) {
        let name = self.global_name("table");
        let (ty, value) = match self.variables.last().cloned() {
            Some(Place { text, ty, .. })
                if self.mix.stored_pointers
                    && let Kind::Array(element, count) = self.ty(ty).kind =>
            {
                let space = Space::Constant;
                let pointer = Pointer { element, count: 1, space, writable: false, volatile: false, nullable: false };
                let pointer = self.intern(Kind::Pointer(pointer));
                let (first, second) = (self.random.below(count), self.random.below(count));
                (self.intern(Kind::Array(pointer, 2)), format!("{{&{text}[{first}], {text} + {second}}}"))
            }
            _ if self.mix.narrow && self.random.chance(20) => {
                let (char, length) =
                    (self.intern(Kind::Integer(Integer { size: 1, signed: true })), self.random.between(2, 9));
                (self.intern(Kind::Array(char, length + 1)), format!("\"{}\"", &"volcanism"[..length]))
            }
            _ => {
                let ty = self.random_aggregate(Content::Values);
                (ty, self.initializer(ty, 0, None).expect("it holds no pointer"))
            }
        };
        self.text += &format!("constant {} {name} = {value};\n", self.ty(ty).name);
        self.declare(&name, ty, Space::Constant, false);
    }

    /// Chooses the parameters, and gives each work-item its share of the memory that all can write.
    fn begin_kernel(&mut self) -> Kernel {
        self.body.level = 1;
        let (uint, mut kernel) = (self.intern(Kind::Integer(Integer::UINT)), Kernel::default());
        kernel.parameters.push(self.parameter("sums", uint, Passing::Global, WORK_ITEMS + 1));
        self.line("const uint id = get_local_id(0);");
        self.declare("id", uint, Space::Private, false);

        for _ in 0..self.random.between(1, 2) {
            let (name, ty) = (self.name("buffer"), self.random_aggregate(Content::Raw));
            kernel.parameters.push(self.parameter(&name, ty, Passing::Global, WORK_ITEMS));
            kernel.shared.push((name.clone(), ty, Space::Global));
            if self.mix.aliasing && kernel.parameters.len() == 2 {
                kernel.parameters.push(self.parameter("alias", ty, Passing::Same(1), 0));
                kernel.shared.push(("alias".to_owned(), ty, Space::Global));
            }
        }
        if self.random.chance(35) {
            let ty = self.random_aggregate(Content::Raw);
            kernel.parameters.push(self.parameter("given", ty, Passing::Constant, 1));
            self.declare("(*given)", ty, Space::Constant, false);
        }
        for _ in 0..self.random.below(3) {
            let (name, ty) = (self.name("value"), self.random_type(Content::Raw, 2));
            if !matches!(self.ty(ty).kind, Kind::Array(..)) {
                kernel.parameters.push(self.parameter(&name, ty, Passing::Value, 1));
                self.declare(&name, ty, Space::Private, true);
            }
        }
        for (name, ty, space) in kernel.shared.clone() {
            self.declare(&format!("{name}[id]"), ty, space, true);
        }
        (0..self.random.below(3)).for_each(|_| self.scratch_memory(&mut kernel));
        kernel
    }

    /// Adds memory that the kernel initializes itself: a local argument or variable, or a program-scope variable.
    fn scratch_memory(&mut self, kernel: &mut Kernel) {
        let (name, ty) = (self.global_name("shared"), self.random_aggregate(Content::Pointers));
        let Some(value) = self.initializer(ty, 0, Some(0)).filter(|_| !self.ty(ty).holds_mortal) else { return };
        let (type_name, choice) = (self.ty(ty).name.clone(), self.random.below(3));
        let space = if choice == 0 && self.mix.generic { Space::Global } else { Space::Local };
        match space {
            Space::Global => self.text += &format!("global {type_name} {name}[{WORK_ITEMS}];\n"),
            _ if choice == 1 => kernel.parameters.push(self.parameter(&name, ty, Passing::Local, WORK_ITEMS)),
            _ => self.line(&format!("local {type_name} {name}[{WORK_ITEMS}];")),
        }
        // An array cannot be assigned, but a struct around it can.
        let wrapper = self.global_name("Whole");
        self.text += &format!("typedef struct {{ {type_name} all; }} {wrapper};\n");
        self.line(&format!("*({wrapper}{} *)&{name}[id] = ({wrapper}){{{value}}}; // keep", space.keyword()));
        self.declare(&format!("{name}[id]"), ty, space, true);
        kernel.shared.push((name, ty, space));
    }

    fn parameter(&mut self, name: &str, ty: TypeId, passing: Passing, count: usize) -> Parameter {
        let (element, significant) = (&self.ty(ty).name, self.ty(ty).significant.repeat(count));
        let type_name = match passing {
            Passing::Global | Passing::Same(_) => format!("global {element} *"),
            Passing::Constant => format!("constant {element} *"),
            Passing::Local => format!("local {element} *"),
            Passing::Value => element.clone(),
        };
        let bytes = significant.iter().map(|_| self.random.bits() as u8).collect();
        Parameter { name: name.to_owned(), type_name, passing, bytes, significant }
    }

    /// Between two barriers, each work-item reads the share of its neighbour.
    fn exchange(&mut self, kernel: &Kernel) {
        let barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); // keep";
        let own = std::mem::take(&mut self.variables);
        for (name, ty, space) in &kernel.shared {
            self.declare(&format!("{name}[(id + 1) % {WORK_ITEMS}]"), *ty, *space, false);
        }
        self.line(barrier);
        self.observe(3);
        self.line(barrier);
        self.variables = own;
    }

    fn observe(&mut self, count: usize) {
        for _ in 0..count {
            let observation = self.observation();
            self.line(&format!("{observation};"));
        }
    }

    /// Writes a function with parameters that the kernel's variables can satisfy.
    fn function(&mut self, tables: &[Place]) {
        let pure = self.random.chance(35);
        let mut parameters = Vec::new();
        for _ in 0..self.random.between(1, 4) {
            let ty = match self.random_pointer().filter(|_| self.random.chance(65)) {
                Some(pointer) => self.intern(Kind::Pointer(pointer)),
                None => self.random_type(Content::Pointers, 2),
            };
            parameters.extend(Some(ty).filter(|&ty| !matches!(self.ty(ty).kind, Kind::Array(..))));
        }
        let result = match self.random.below(10) {
            0..2 if !pure => None,
            2..6 if !parameters.is_empty() => Some(self.random.pick(&parameters)),
            _ => Some(self.intern(Kind::Integer(Integer::UINT))),
        };

        let caller_variables = std::mem::replace(&mut self.variables, tables.to_vec());
        let caller = std::mem::take(&mut self.body);
        (self.body.level, self.body.pure, self.body.result) = (1, pure, Some(result));
        let mut list = Vec::new();
        for &ty in &parameters {
            let name = self.name("a");
            self.declare(&name, ty, Space::Private, true);
            // What a parameter points to outlives the call, and that is kept so when it is assigned.
            self.variables.last_mut().expect("it was just declared").facts.targets = 0;
            list.push((name, ty));
        }
        (0..self.random.below(3)).for_each(|_| _ = self.declaration());
        let statements = self.random.between(1, 6);
        self.section(statements);
        if let Some(target) =
            self.place(1, &|it, at| at.facts.writable && matches!(it.ty(at.ty).kind, Kind::Integer(_)))
        {
            self.line(&format!("{} ^= sum;", target.text));
        }
        let unchanged = list.iter().find(|(_, ty)| Some(*ty) == result).map(|(name, _)| format!("return {name}"));
        let last = self.return_statement().or(unchanged).expect("a parameter has the result's type");
        self.line(&format!("{last};"));

        let name = self.global_name("function");
        let list: Vec<_> = list.iter().map(|(name, ty)| format!("{} {name}", self.ty(*ty).name)).collect();
        let list = if list.is_empty() { "void".to_owned() } else { list.join(", ") };
        let prefix = self.random.pick(&["", "", "static ", "__attribute__((noinline)) ", "__attribute__((noinline)) "]);
        let cost = self.body.cost + 1;
        self.finish_function(&format!("{prefix}{} {name}({list})", result.map_or("void", |ty| &self.ty(ty).name)));
        self.functions.push(Function { name, result, parameters, pure, cost });
        (self.body, self.variables) = (caller, caller_variables);
    }

    fn finish_function(&mut self, header: &str) {
        let Body { text, counters, .. } = std::mem::take(&mut self.body);
        let counters: String = counters.iter().map(|counter| format!(", {counter} = 0")).collect();
        self.text += &format!("{header} {{\n    uint sum = 1;\n    int fuel = {FUEL}{counters};\n{text}}}\n");
    }
}

/// Many types are made for an attempt that then fails. A type is declared on one line, before all its uses.
fn without_unused_types(source: &str) -> String {
    let (mut used, mut kept) = (HashSet::new(), Vec::new());
    for line in source.split_inclusive('\n').rev() {
        let names = line
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .filter(|word| word.starts_with(char::is_uppercase));
        if !line.starts_with("typedef") || names.clone().next_back().is_some_and(|declared| used.contains(declared)) {
            used.extend(names);
            kept.push(line);
        }
    }
    kept.into_iter().rev().collect()
}
