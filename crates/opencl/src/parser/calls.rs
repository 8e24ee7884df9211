//! Calls of the program's functions and of built-in ones, and the choice among overloads.

use smallvec::SmallVec;
use tephrite_source::{Name, Pos};

use super::conversions::Purpose;
use super::scope::Symbol;
use super::{Parsed, Parser};
use crate::builtins::{self, Builtin, Rank, Ranks};
use crate::tree::{Expr, ExprId, ExprKind, FunctionId};
use crate::types::Type;

impl Parser<'_> {
    /// A call of something that is not simply a function's name.
    #[cold]
    pub(super) fn call_expression(&mut self, callee: ExprId) -> Parsed<ExprId> {
        let Expr { kind, ty, pos } = self.tree[callee];
        if let ExprKind::Callee(name) = kind {
            return self.call(name, pos);
        }
        if !ty.is_error() {
            self.error(self.token.pos, format!("this is `{}`, not a function", self.spell(ty.unqualified())));
        }
        let start = self.scratch.len();
        self.advance();
        self.arguments()?;
        self.scratch.truncate(start);
        Ok(self.already_invalid(pos))
    }

    /// `(` arguments, after the name of a function.
    pub(super) fn call(&mut self, name: Name, pos: Pos) -> Parsed<ExprId> {
        let (symbol, start) = (self.symbol(name), self.scratch.len());
        self.advance();
        self.arguments()?;
        let call = match symbol {
            Symbol::Function(id) if self.is_plain(id) => self.function_call(id, start, pos),
            _ => self.overloaded_call(symbol, name, start, pos),
        };
        self.scratch.truncate(start);
        Ok(call.unwrap_or_else(|| self.already_invalid(pos)))
    }

    fn is_plain(&self, id: FunctionId) -> bool {
        !self.tree[id].is_overloadable && self.tree[id].previous_overload.is_none()
    }

    fn function_call(&mut self, id: FunctionId, start: usize, pos: Pos) -> Option<ExprId> {
        let (name, signature) = (self.tree[id].name, self.tree[id].signature);
        let (wanted, given) = (self.types.signature(signature).parameters.len(), self.scratch.len() - start);
        let result = self.types.signature(signature).result;
        if wanted != given {
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("`{}` takes {wanted} argument{plural}, not {given}", self.text(name));
            let (declared, span) = (self.tree[id].pos, pos.to(self.previous));
            self.error(span, message).note(declared, "its declaration");
            return None;
        }
        if !result.is_void() && !self.types.is_complete(result) {
            self.error(pos, format!("this call returns the incomplete type `{}`", self.spell(result)));
            return None;
        }
        for index in 0..given {
            self.convert_argument(name, start, index, self.types.signature(signature).parameters[index]);
        }
        let arguments = self.take_list(start);
        Some(self.materialized(ExprKind::Call(id, arguments), result, pos))
    }

    #[inline]
    fn convert_argument(&mut self, name: Name, start: usize, index: usize, to: Type) {
        let argument = ExprId(self.scratch[start + index]);
        self.scratch[start + index] = self.assigned(argument, to, Purpose::Argument(name, index)).0;
    }

    #[inline(never)]
    fn overloaded_call(&mut self, symbol: Symbol, name: Name, start: usize, pos: Pos) -> Option<ExprId> {
        // A null pointer fits a pointer into any address space, as 0 does.
        let fitting_type = |&id: &u32| match self.type_of(ExprId(id)) {
            ty if self.types.is_pointer(ty) && self.is_null(ExprId(id)) => Type::INT,
            ty => ty,
        };
        let arguments: SmallVec<[Type; 6]> = self.scratch[start..].iter().map(fitting_type).collect();
        if arguments.iter().any(|ty| ty.is_error()) {
            return None;
        }
        match symbol {
            Symbol::Function(latest) => self.choose_overload(latest, &arguments, start, pos),
            Symbol::Builtin(builtin) => match self.resolve_builtin(builtin, &arguments) {
                Ok(overload) => Some(self.builtin_call(overload, name, start, pos)),
                Err(message) => {
                    self.error(pos, message);
                    None
                }
            },
            _ => None,
        }
    }

    fn resolve_builtin(&mut self, builtin: Builtin, arguments: &[Type]) -> Result<u32, String> {
        self.overloads.resolve(&mut self.types, self.options, builtin, arguments, self.in_library)
    }

    fn builtin_call(&mut self, overload: u32, name: Name, start: usize, pos: Pos) -> ExprId {
        for index in 0..self.scratch.len() - start {
            let (argument, to) = (ExprId(self.scratch[start + index]), self.overloads[overload].params[index]);
            if !(self.is_null(argument) && to.is_integer()) {
                self.convert_argument(name, start, index, to);
            } else {
                self.scratch[start + index] = self.convert(argument, to).0;
            }
        }
        let arguments = self.take_list(start);
        self.node(ExprKind::Builtin(overload, arguments), self.overloads[overload].result, pos)
    }

    /// Chooses among the program's overloads, and the built-in function of that name that fits best.
    fn choose_overload(&mut self, latest: FunctionId, arguments: &[Type], start: usize, pos: Pos) -> Option<ExprId> {
        let name = self.tree[latest].name;
        let builtin = builtins::lookup(self.text(name), false).and_then(|it| self.resolve_builtin(it, arguments).ok());
        let ranks = |parameters: &[Type]| -> Option<Ranks> {
            let rank = |(&from, &to)| Rank::of(&self.types, from, to);
            (parameters.len() == arguments.len()).then(|| arguments.iter().zip(parameters).map(rank).collect())?
        };
        let parameters = |id: FunctionId| &self.types.signature(self.tree[id].signature).parameters[..];
        let declared = || std::iter::successors(Some(latest), |&id| self.tree[id].previous_overload);
        let candidate = |id: FunctionId| Some((Some(id), ranks(parameters(id))?));
        // An exact fit beats all that are not similar to it.
        let mut candidates: Vec<_> = self.similar_overloads(latest, arguments).filter_map(candidate).collect();
        if !candidates.iter().any(|(_, ranks)| ranks.iter().all(|&rank| rank == Rank::EXACT)) {
            candidates = declared().filter_map(candidate).collect();
        }
        let rival = builtin.map(|overload| &self.overloads[overload].params[..]);
        if let Some(rival) =
            rival.filter(|&rival| self.similar_overloads(latest, rival).all(|id| parameters(id) != rival))
        {
            candidates.extend(ranks(rival).map(|ranks| (None, ranks)));
        }
        let (problem, mut noted): (_, Vec<_>) = match (!candidates.is_empty()).then(|| builtins::best(&candidates)) {
            Some(Ok(best)) => match candidates[best].0 {
                Some(id) => return self.function_call(id, start, pos),
                None => return Some(self.builtin_call(builtin?, name, start, pos)),
            },
            Some(Err(rivals)) => ("is ambiguous", rivals.iter().filter_map(|&rival| candidates[rival].0).collect()),
            None => ("fits no overload", declared().take(8).collect()),
        };
        noted.sort_unstable();
        let places: Vec<Pos> = noted.iter().map(|&id| self.tree[id].pos).collect();
        let message = format!("the call `{}({})` {problem}", self.text(name), self.types.spell_list(arguments));
        let error = self.error(pos, message);
        for place in places {
            error.note(place, "a candidate");
        }
        None
    }
}
