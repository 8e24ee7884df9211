//! Modules and functions.

use smallvec::SmallVec;

use crate::{Body, Builder, EntryPoint, Location, Pool, Type, Value};

#[derive(Clone, Default, Debug)]
pub struct Module {
    pub pool: Pool,
    /// No function calls itself, directly or not.
    pub functions: Vec<Function>,
    pub entry_points: Vec<EntryPoint>,
    /// Functions that intrinsics take as operands, and may call.
    pub callbacks: Vec<FunctionId>,
    /// Declared besides those that types and intrinsics need.
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    /// Constants and pointers to globals that are emitted even if nothing uses them.
    pub retained: Vec<Value>,
    /// The constant that is decorated as the `WorkgroupSize` built-in, in a module with no kernel.
    pub workgroup_size: Option<Value>,
    pub vulkan_memory_model: bool,
    /// The language and version of `OpSource`.
    pub source: Option<(u32, u32)>,
    pub float_controls: FloatControls,
    /// Whether a kernel's last work-groups may be smaller than the others.
    pub non_uniform_ranges: bool,
}

/// What the language promises of float arithmetic. Each is asked of the device where the target has it.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct FloatControls {
    pub preserve_specials: bool,
    pub round_to_nearest: bool,
    pub preserve_double_denormals: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct FunctionId(pub u32);

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub location: Location,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub inline: Inline,
    pub linkage: Linkage,
    /// Empty for an import.
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Inline {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Linkage {
    #[default]
    Internal,
    Export,
    Import,
}

/// Why a module cannot be compiled: the target lacks something, or a limit is passed.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Error {
    pub location: Location,
    pub message: String,
    /// Another place that matters, and why.
    pub related: Option<(Location, String)>,
}

impl Error {
    pub fn new(location: Location, message: impl Into<String>) -> Self {
        Self { location, message: message.into(), related: None }
    }
}

impl Function {
    /// A function whose body is still to be built.
    pub fn new(name: impl Into<String>, parameters: Vec<Type>, result: Type) -> Self {
        let (location, inline, linkage, body) = Default::default();
        Self { name: name.into(), location, parameters, result, inline, linkage, body }
    }

    /// The function that each call names, in order.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.body.callees()
    }
}

impl Module {
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    /// Lends the pool to a builder. While `work` runs, the module's own is empty.
    pub fn edit<T>(&mut self, work: impl FnOnce(&mut Builder, &mut Module) -> T) -> T {
        let mut builder = Builder::new(std::mem::take(&mut self.pool));
        let result = work(&mut builder, self);
        self.pool = builder.pool;
        result
    }

    /// The callbacks, the entry points' functions and the exported ones.
    pub fn roots(&self) -> impl Iterator<Item = FunctionId> {
        let exports = (0..).zip(&self.functions).filter(|(_, function)| function.linkage == Linkage::Export);
        self.callbacks
            .iter()
            .copied()
            .chain(self.entry_points.iter().map(|entry| entry.function))
            .chain(exports.map(|(id, _)| FunctionId(id)))
    }

    /// The functions that the roots reach, each after all that it calls.
    pub fn callees_first(&self) -> Vec<FunctionId> {
        self.reached_from(self.roots())
    }

    /// Some functions and those that they reach, each after all that it calls.
    pub fn reached_from(&self, mut roots: impl Iterator<Item = FunctionId>) -> Vec<FunctionId> {
        let mut seen = SmallVec::<[bool; 64]>::from_elem(false, self.functions.len());
        let mut order = Vec::new();
        let mut path = SmallVec::<[_; 8]>::new();
        loop {
            let next = match path.last_mut() {
                Some((_, callees)) => Iterator::next(callees),
                None => roots.next(),
            };
            match next {
                Some(id) if std::mem::replace(&mut seen[id.0 as usize], true) => {}
                Some(id) => path.push((id, self.function(id).callees())),
                None => match path.pop() {
                    Some((id, _)) => order.push(id),
                    None => return order,
                },
            }
        }
    }
}
