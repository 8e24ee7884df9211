//! Ranks overloads as clang does for C: by the rules of C++ ([over.match.best]), with C's looser conversions last.

use smallvec::SmallVec;

use crate::types::{Kind, Scalar, Type, Types};

/// How well an argument fits a parameter, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    MoreQualified,
    Promotion,
    Conversion,
    /// A scalar for a vector.
    Widening,
    /// What C allows and C++ does not, such as `void *` for `int *`.
    OnlyInC,
    /// To another type or with fewer qualifiers, which C allows with a warning.
    IncompatiblePointer,
}

/// A fit, and whether a pointer loses its address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(Fit, bool);

pub(crate) type Ranks = SmallVec<[Rank; 6]>;

impl Rank {
    pub const EXACT: Rank = Rank(Fit::Exact, false);

    /// Whether a pointer is taken for one to another type.
    pub fn is_incompatible(self) -> bool {
        self.0 == Fit::IncompatiblePointer
    }

    /// That of an argument for a parameter, unless there is no conversion.
    pub fn of(types: &Types, from: Type, to: Type) -> Option<Rank> {
        if from.is(to) {
            return Some(Rank::EXACT);
        }
        let fit = match (types.kind(from), types.kind(to)) {
            (Kind::Scalar(Scalar::Float), Kind::Scalar(Scalar::Double)) => Fit::Promotion,
            (Kind::Scalar(from), Kind::Scalar(to)) if from.promoted() == to => Fit::Promotion,
            (Kind::Scalar(_), Kind::Scalar(_)) | (Kind::Pointer(_), Kind::Scalar(Scalar::Bool)) => Fit::Conversion,
            (Kind::Scalar(_), Kind::Vector(..)) => Fit::Widening,
            // Whether the integer is a constant that fits is checked when the argument is converted.
            (Kind::Scalar(from), Kind::Sampler | Kind::Event) if from.is_integer() => Fit::Conversion,
            (_, Kind::Pointer(pointee)) => return Rank::of_pointer(types, from, pointee),
            _ => return None,
        };
        Some(Rank(fit, false))
    }

    /// That of an argument for a pointer to `to`.
    pub(super) fn of_pointer(types: &Types, argument: Type, to: Type) -> Option<Rank> {
        let Some(from) = types.pointee(argument) else {
            return argument.is_integer().then_some(Rank(Fit::Conversion, false));
        };
        let types_agree = types.compatible(from, to, false) || from.is_void() || to.is_void();
        let fit = if !types_agree || !to.qualifiers().contains(from.qualifiers()) {
            Fit::IncompatiblePointer
        } else if from.is_void() != to.is_void() {
            if to.is_void() { Fit::Conversion } else { Fit::OnlyInC }
        } else if from.qualifiers() == to.qualifiers() {
            Fit::Exact
        } else {
            Fit::MoreQualified
        };
        from.space().is_within(to.space()).then_some(Rank(fit, from.space() != to.space()))
    }
}

pub(super) fn is_better(left: &[Rank], right: &[Rank]) -> bool {
    let is_dubious = |ranks: &[Rank]| ranks.iter().any(|rank| rank.0 == Fit::IncompatiblePointer);
    if is_dubious(left) != is_dubious(right) {
        return is_dubious(right);
    }
    left != right && left.iter().zip(right).all(|(left, right)| left <= right)
}

/// The position of the candidate that is better than every other, or else those of two that tie. There must be one.
pub(crate) fn best<T>(candidates: &[(T, Ranks)]) -> Result<usize, [usize; 2]> {
    let beats = |left: usize, right: usize| is_better(&candidates[left].1, &candidates[right].1);
    let best = (1..candidates.len()).fold(0, |best, next| if beats(next, best) { next } else { best });
    match (0..candidates.len()).find(|&other| other != best && !beats(best, other)) {
        Some(rival) => Err([best.min(rival), best.max(rival)]),
        None => Ok(best),
    }
}
