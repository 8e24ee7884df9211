//! The overloads of built-in functions that a program calls. Each list of argument types is resolved once.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Options;
use crate::builtins::{self, Builtin, Overload};
use crate::types::{Type, Types};

#[derive(Default)]
pub(crate) struct Overloads {
    list: Vec<Overload>,
    /// By the function, the arguments, and whether the library makes the call.
    resolved: FxHashMap<(Builtin, SmallVec<[Type; 4]>, bool), u32>,
}

impl Overloads {
    pub fn all(&self) -> &[Overload] {
        &self.list
    }

    /// The index of the overload for these arguments, or what to tell the user.
    pub fn resolve(
        &mut self,
        types: &mut Types,
        options: &Options,
        builtin: Builtin,
        arguments: &[Type],
        in_library: bool,
    ) -> Result<u32, String> {
        let key = (builtin, SmallVec::from_slice(arguments), in_library);
        if let Some(&index) = self.resolved.get(&key) {
            return Ok(index);
        }
        let index = self.list.len() as u32;
        self.list.push(builtins::resolve(types, options, builtin, arguments, in_library)?);
        self.resolved.insert(key, index);
        Ok(index)
    }
}

impl Index<u32> for Overloads {
    type Output = Overload;

    fn index(&self, index: u32) -> &Overload {
        &self.list[index as usize]
    }
}
