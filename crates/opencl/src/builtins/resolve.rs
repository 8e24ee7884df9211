//! Chooses the overload for a call, from the tables alone.

use smallvec::SmallVec;

use super::flags::Flag;
use super::operations::Operation;
use super::ranking::{self, Rank, Ranks};
use super::tables::{Builtin, Implementation, Instance, Meaning, Pattern};
use crate::Options;
use crate::types::{Access, Qualifiers, Scalar, Type, Types};

#[derive(Clone, Debug)]
pub(crate) struct Overload {
    /// One for each argument, also where the function is variadic.
    pub params: SmallVec<[Type; 4]>,
    pub result: Type,
    pub instance: Instance,
}

/// The overload for arguments of these types, which are not arrays, or what to tell the user.
pub(crate) fn resolve(
    types: &mut Types,
    options: &Options,
    builtin: Builtin,
    arguments: &[Type],
    in_library: bool,
) -> Result<Overload, String> {
    let call = Call { types, arguments };
    let availability = |instance: Instance| {
        instance.check_condition(options)?;
        if in_library { Ok(()) } else { call.check_types(instance, options) }
    };
    let mut candidates: Vec<(Instance, Ranks)> = Vec::new();
    let mut hidden = Vec::new();
    // Nearly every call has the very types of an overload, which nothing can beat.
    let exact = builtin.overloads(Some(arguments.len())).find(|&it| call.is_exact(it) && availability(it).is_ok());
    if let Some(instance) = exact {
        return overload(types, instance, arguments).checked(types);
    }
    for instance in builtin.overloads(Some(arguments.len())) {
        let Some(ranks) = call.ranks(instance) else { continue };
        if let Err(flag) = availability(instance) {
            hidden.extend(flag.and_then(Flag::feature).map(|feature| (feature, ranks)));
        } else if !candidates.iter().any(|(earlier, same)| *same == ranks && call.same_parameters(*earlier, instance)) {
            candidates.push((instance, ranks));
        }
    }

    let name = builtin.name();
    let would_win = |ranks: &Ranks| candidates.iter().all(|(_, other)| ranking::is_better(ranks, other));
    if let Some((feature, _)) = hidden.iter().filter(|(_, ranks)| would_win(ranks)).min_by_key(|(_, ranks)| ranks) {
        return Err(format!("`{name}` needs {feature}, which the target lacks"));
    } else if candidates.is_empty() {
        return Err(no_match(types, builtin, arguments));
    }
    match ranking::best(&candidates) {
        Ok(best) => overload(types, candidates[best].0, arguments).checked(types),
        Err([rival, _]) if candidates[rival].1.iter().any(|rank| rank.is_incompatible()) => {
            Err(no_match(types, builtin, arguments))
        }
        Err(rivals) => {
            let [first, second] = rivals.map(|rival| spell(types, candidates[rival].0, arguments));
            Err(format!(
                "the call `{name}({})` is ambiguous: it fits `{first}` and `{second}`",
                types.spell_list(arguments)
            ))
        }
    }
}

struct Call<'a> {
    types: &'a Types,
    arguments: &'a [Type],
}

impl Call<'_> {
    #[inline]
    fn is_exact(&self, instance: Instance) -> bool {
        instance.parameters().iter().zip(self.arguments).all(|(pattern, &argument)| {
            !pattern.is_pointer
                && match instance.meaning(pattern.base) {
                    Meaning::Type(ty) => ty.is(argument),
                    _ => target(self.types, instance, pattern, argument).is(argument),
                }
        })
    }

    fn ranks(&self, instance: Instance) -> Option<Ranks> {
        let rank = |(pattern, &argument): (&Pattern, &Type)| {
            let target = target(self.types, instance, pattern, argument);
            match pattern.is_pointer {
                true => Rank::of_pointer(self.types, argument, target),
                false => Rank::of(self.types, argument, target),
            }
        };
        instance.parameters().iter().zip(self.arguments).map(rank).collect()
    }

    fn parameters(&self, instance: Instance) -> impl Iterator<Item = Type> {
        let patterns = instance.parameters().iter().zip(self.arguments);
        patterns.map(move |(pattern, &argument)| target(self.types, instance, pattern, argument))
    }

    /// Address spaces aside: among equal ranks they differ only for a null pointer, where it does not matter.
    fn same_parameters(&self, left: Instance, right: Instance) -> bool {
        self.parameters(left).zip(self.parameters(right)).all(|(left, right)| left.is(right))
    }

    /// Fails if the signature has a type that the target lacks. Any target can point to `half`.
    fn check_types(&self, instance: Instance, options: &Options) -> Result<(), Option<Flag>> {
        for pattern in instance.parameters().iter().chain([instance.result()]) {
            let flag = match instance.meaning(pattern.base) {
                Meaning::Image(_) => Flag::Images,
                Meaning::Type(ty) => match ty.numeric() {
                    Some((Scalar::Half, _)) if !pattern.is_pointer => Flag::Float16,
                    Some((Scalar::Double, _)) => Flag::Float64,
                    _ => continue,
                },
                _ => continue,
            };
            if !flag.is_set(options) {
                return Err(Some(flag));
            }
        }
        Ok(())
    }
}

/// The type that a pattern stands for, or that it points to.
fn target(types: &Types, instance: Instance, pattern: &Pattern, argument: Type) -> Type {
    let prefix = instance.meaning(pattern.prefix);
    let mut ty = match (instance.meaning(pattern.base), prefix) {
        (Meaning::Type(ty), _) => ty,
        (Meaning::Size, _) => types.size_t(),
        (Meaning::Difference, _) => types.ptrdiff_t(),
        (Meaning::Image(shape), Meaning::Access(access)) => Type::image(shape, access),
        (Meaning::Image(shape), _) => Type::image(shape, Access::ReadOnly),
        _ if pattern.is_pointer => types.pointee(argument).unwrap_or(Type::VOID),
        _ => argument.unqualified(),
    };
    if let Meaning::Space(space) = prefix {
        let qualifier = |is_present, qualifier| if is_present { qualifier } else { Qualifiers::NONE };
        ty = ty.in_space(space).qualified(qualifier(pattern.is_const, Qualifiers::CONST));
        ty = ty.qualified(qualifier(pattern.is_volatile, Qualifiers::VOLATILE));
    }
    ty
}

fn overload(types: &mut Types, instance: Instance, arguments: &[Type]) -> Overload {
    let mut instantiate = |pattern: &Pattern, index: usize| {
        let target = target(types, instance, pattern, arguments.get(index).copied().unwrap_or(Type::VOID));
        if pattern.is_pointer { types.pointer(target) } else { target }
    };
    let result = instantiate(instance.result(), 0);
    let mut params: SmallVec<_> =
        instance.parameters().iter().zip(0..).map(|(it, index)| instantiate(it, index)).collect();
    // A `float` is not promoted, so that printing one does not need `double`.
    params.extend(arguments.iter().skip(params.len()).map(|argument| match argument.as_scalar() {
        Some(Scalar::Half) => Type::FLOAT,
        Some(scalar) => Type::scalar(scalar.promoted()),
        None => argument.unqualified(),
    }));
    Overload { params, result, instance }
}

impl Overload {
    /// Applies the rules of the operations that take any type.
    fn checked(self, types: &Types) -> Result<Overload, String> {
        let Implementation::Operation(operation) = self.instance.implementation() else { return Ok(self) };
        let (name, params) = (self.instance.builtin.name(), &self.params);
        let is_value = |ty: &Type| ty.numeric().is_some() || types.is_pointer(*ty);
        match operation {
            Operation::Reinterpret | Operation::Printf | Operation::Identity if !params.iter().all(is_value) => {
                Err(format!("`{name}` takes only scalars, vectors and pointers"))
            }
            Operation::Reinterpret if params[0].is(Type::BOOL) => Err(format!("`{name}` cannot reinterpret a `bool`")),
            Operation::Reinterpret if types.size(params[0]) != types.size(self.result) => {
                let [from, to] =
                    [params[0], self.result].map(|ty| format!("`{}` has {}", types.spell(ty), types.size(ty)));
                Err(format!("`{name}` must keep the size: {from} bytes, but {to}"))
            }
            _ => Ok(self),
        }
    }
}

fn spell(types: &mut Types, instance: Instance, arguments: &[Type]) -> String {
    let params = overload(types, instance, arguments).params;
    format!("{}({})", instance.builtin.name(), types.spell_list(&params))
}

fn no_match(types: &mut Types, builtin: Builtin, arguments: &[Type]) -> String {
    let name = builtin.name();
    // The nearest overload is the first of those that fit the most arguments.
    let misfits = |instance: &Instance| {
        let fits = |(pattern, &argument): (&Pattern, &Type)| {
            let wanted = target(types, *instance, pattern, argument);
            let given = if pattern.is_pointer { types.pointee(argument) } else { Some(argument.unqualified()) };
            usize::from(!given.is_some_and(|it| it.is(wanted)))
                + usize::from(given.map(Type::space) != Some(wanted.space()))
        };
        instance.parameters().iter().zip(arguments).map(fits).sum::<usize>()
    };
    if let Some(nearest) = builtin.overloads(Some(arguments.len())).min_by_key(misfits) {
        let nearest = spell(types, nearest, arguments);
        return format!("there is no `{name}({})`; the nearest is `{nearest}`", types.spell_list(arguments));
    }
    let mut counts: Vec<usize> = builtin.overloads(None).map(|instance| instance.parameters().len()).collect();
    counts.sort_unstable();
    counts.dedup();
    let plural = if counts == [1] { "" } else { "s" };
    let counts = counts.iter().map(usize::to_string).collect::<Vec<_>>().join(" or ");
    format!("`{name}` takes {counts} argument{plural}, not {}", arguments.len())
}
