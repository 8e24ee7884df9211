//! The built-in functions, variables and layout words, as tables that are read one name at a time.
//!
//! Each table opens with a description of its rows. SPIR-V's own names in them are resolved through its grammar, which
//! also supplies the capabilities and extensions that they need.

pub(crate) mod limits;
pub(crate) mod texture;

use smallvec::SmallVec;
use tephrite_spirv::grammar::{Entry, ExtendedSet, Kind, OPCODES};

use crate::qualifiers::{Storage, flag};
use crate::table::{Property, Row, Table, table};
use crate::tree::Variable;
use crate::type_names;
use crate::types::{Family, Parametric, Scalar, Size, Type, Types};

pub(crate) static FUNCTIONS: Table = table!("functions.txt");
pub(crate) static VARIABLES: Table = table!("variables.txt");
pub(crate) static LAYOUTS: Table = table!("layouts.txt");

/// An enumerant that a table names.
pub(crate) fn enumerant(kind: Kind, name: &str) -> &'static Entry {
    kind.table().by_name(name).unwrap_or_else(|| panic!("a table names the unknown {} {name}", kind.name()))
}

/// A type that a table names, with any array sizes, or `float<8>` for a long vector.
pub(crate) fn named_type(types: &mut Types, text: &str) -> Type {
    if let Some((scalar, length)) = text.strip_suffix('>').and_then(|text| text.split_once('<')) {
        let scalar = named_type(types, scalar).as_scalar().expect("a vector holds scalars");
        let length = Size::Fixed(length.parse().expect("a vector's length is a number"));
        return types.intern(crate::types::Kind::Parametric(Parametric::new(Family::LongVector, scalar, &[length])));
    }

    let mut parts = text.split('[');
    let element = parts.next().and_then(type_names::parse).unwrap_or_else(|| panic!("a table names the type {text}"));
    let size = |part: &str| part.trim_end_matches(']').parse().map_or(Size::Unsized, Size::Fixed);
    parts.rev().fold(element, |element, part| types.array_of(element, size(part)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScalarPattern {
    Generic,
    /// The integer as wide as the generic scalar.
    Signed,
    Unsigned,
    Fixed(Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    ScalarOrVector,
    Vector,
    Matrix,
    SquareMatrix,
    Lanes(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Exact(Type),
    Generic(ScalarPattern, Shape),
    Any,
}

impl Pattern {
    fn parse(text: &str, types: &mut Types) -> Self {
        use ScalarPattern::*;
        match text.as_bytes() {
            b"_" => Self::Any,
            b"T" => Self::Generic(Generic, Shape::ScalarOrVector),
            b"V" => Self::Generic(Generic, Shape::Vector),
            b"M" => Self::Generic(Generic, Shape::Matrix),
            b"Q" => Self::Generic(Generic, Shape::SquareMatrix),
            b"I" => Self::Generic(Signed, Shape::ScalarOrVector),
            b"U" => Self::Generic(Unsigned, Shape::ScalarOrVector),
            b"S" => Self::Generic(Generic, Shape::Lanes(1)),
            [b'S', lanes] => Self::Generic(Generic, Shape::Lanes((lanes - b'0').into())),
            _ => match text.strip_suffix('#').and_then(type_names::parse).and_then(Type::as_scalar) {
                Some(scalar) => Self::Generic(Fixed(scalar), Shape::ScalarOrVector),
                None => Self::Exact(named_type(types, text)),
            },
        }
    }

    /// The type for a choice of the generic scalar, where `shape` has the generic shape.
    pub fn instantiate(self, types: &mut Types, generic: Scalar, shape: Type) -> Option<Type> {
        let (pattern, form) = match self {
            Self::Exact(ty) => return Some(ty),
            Self::Any => return None,
            Self::Generic(pattern, form) => (pattern, form),
        };
        let scalar = match pattern {
            ScalarPattern::Generic => generic,
            ScalarPattern::Signed => generic.integer(true),
            ScalarPattern::Unsigned => generic.integer(false),
            ScalarPattern::Fixed(scalar) => scalar,
        };
        Some(if let Shape::Lanes(lanes) = form {
            Type::vector(scalar, lanes)
        } else {
            types.with_scalar(shape, scalar)
        })
    }
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    In,
    Constant,
    /// A scalar that stands for every component.
    Repeated,
    Out,
    InOut,
    /// As itself, with no copy.
    Memory,
}

impl Mode {
    pub fn of(parameter: &Variable) -> Self {
        match parameter.qualifiers.storage {
            _ if parameter.qualifiers.has(flag::BY_REFERENCE) => Self::Memory,
            _ if parameter.qualifiers.has(flag::LITERAL) => Self::Constant,
            Storage::Out => Self::Out,
            Storage::InOut => Self::InOut,
            _ => Self::In,
        }
    }
}

/// How a function is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Instruction,
    /// An operator under another name.
    Operator,
    Select,
    Dot,
    IntegerDot,
    /// An instruction that Vulkan has only for 32-bit integers.
    Bits,
    /// Likewise for 32-bit floats.
    Derivative,
    /// Likewise for scalars.
    EachLane,
    Ballot,
    Saturate,
    Interpolate,
    Emit,
    EmitTasks,
    Barrier,
    PatchBarrier,
    SplitBarrier,
    Fence,
    Atomic,
    ImageAtomic,
    Texture,
    /// An instruction on sampled images, which marks the variables that they come from.
    Filter,
    Tensor,
    Cooperative,
    /// An instruction between arrays and cooperative matrices, whose output argument decides its type.
    Repack,
    Printf,
    Abort,
}

/// A row of the table of functions.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub row: Row,
    pub result: Pattern,
    /// `None` if code decides.
    pub parameters: Option<SmallVec<[(Pattern, Mode); 4]>>,
    /// A bit set of the scalars that generic types stand for.
    pub scalars: u32,
    pub form: Form,
    /// The words after the form.
    pub recipe: &'static str,
    pub has_effects: bool,
}

fn scalar_set(letters: &str) -> u32 {
    use Scalar::*;
    let set = |letter| -> &[Scalar] {
        match letter {
            'F' => &[F16, F32, F64],
            'I' => &[I8, I16, I32, I64],
            'U' => &[U8, U16, U32, U64],
            _ => "bcCsSiulLhfdB".find(letter).map_or(&[], |index| &Scalar::ALL[index..=index]),
        }
    };
    letters.chars().flat_map(set).fold(0, |all, scalar| all | scalar.bit())
}

impl Signature {
    pub fn parse(row: Row, types: &mut Types) -> Self {
        let split = |text: &'static str| text.split_once(' ').unwrap_or((text, ""));
        let (prototype, rest) = split(row.rest);
        let (scalars, rest) = split(rest);
        let (form, recipe) = rest.strip_prefix('=').map_or(("", rest), split);
        let form = match form {
            "" => Form::Instruction,
            "operator" => Form::Operator,
            "select" => Form::Select,
            "dot" => Form::Dot,
            "integer_dot" => Form::IntegerDot,
            "bits" => Form::Bits,
            "derivative" => Form::Derivative,
            "each_lane" => Form::EachLane,
            "ballot" => Form::Ballot,
            "saturate" => Form::Saturate,
            "interpolate" => Form::Interpolate,
            "emit" => Form::Emit,
            "emit_tasks" => Form::EmitTasks,
            "barrier" => Form::Barrier,
            "patch_barrier" => Form::PatchBarrier,
            "split_barrier" => Form::SplitBarrier,
            "fence" => Form::Fence,
            "atomic" => Form::Atomic,
            "image_atomic" => Form::ImageAtomic,
            "texture" => Form::Texture,
            "filter" => Form::Filter,
            "tensor" => Form::Tensor,
            "repack" => Form::Repack,
            "cooperative" => Form::Cooperative,
            "printf" => Form::Printf,
            "abort" => Form::Abort,
            _ => panic!("`{}` has the unknown form {form}", row.name),
        };
        let (result, list) = prototype.strip_suffix(')').and_then(|text| text.split_once('(')).unzip();
        let parameter = |text: &str| {
            let mode = match text.as_bytes()[0] {
                b'!' => Mode::Constant,
                b'~' => Mode::Repeated,
                b'>' => Mode::Out,
                b'&' => Mode::Memory,
                _ => Mode::In,
            };
            (Pattern::parse(&text[usize::from(mode != Mode::In)..], types), mode)
        };
        let parameters: Option<SmallVec<[(Pattern, Mode); 4]>> =
            list.map(|list| list.split_terminator(',').map(parameter).collect());
        let pure_form = matches!(
            form,
            Form::Instruction
                | Form::Operator
                | Form::Select
                | Form::Dot
                | Form::IntegerDot
                | Form::Bits
                | Form::Texture
        );
        let writes = parameters.iter().flatten().any(|parameter| parameter.1 == Mode::Out) || row.is(Property::Writes);
        Self {
            row,
            result: result.map_or(Pattern::Any, |text| Pattern::parse(text, types)),
            parameters,
            scalars: scalar_set(scalars),
            form,
            recipe,
            has_effects: !pure_form || writes || (form == Form::Texture && recipe.starts_with("sparse")),
        }
    }

    pub fn mode(&self, index: usize) -> Mode {
        self.parameters.as_ref().and_then(|parameters| parameters.get(index)).map_or(Mode::In, |parameter| parameter.1)
    }

    /// The instruction that the recipe starts with, for a first argument of this scalar.
    pub fn instruction(&self, scalar: Scalar) -> (Option<ExtendedSet>, &'static Entry) {
        let choices = self.recipe.split(' ').next().unwrap_or("");
        let (import, choices) = choices.split_once(':').unwrap_or(("GLSL.std.450", choices));
        let choice = match scalar {
            Scalar::Bool => 3,
            _ if scalar.is_float() => 0,
            _ => 2 - usize::from(scalar.is_signed()),
        };
        let name = choices.split('/').take(choice + 1).last().unwrap_or("");
        let set = if name.starts_with("Op") { None } else { ExtendedSet::from_import(import) };
        let entry = set.map_or(OPCODES, ExtendedSet::table).by_name(name);
        (set, entry.unwrap_or_else(|| panic!("`{}` names the unknown instruction {name}", self.row.name)))
    }

    pub fn opcode(&self) -> u16 {
        self.instruction(Scalar::I32).1.value() as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::Dialect;

    #[test]
    fn every_name_in_the_tables_exists() {
        let mut types = Types::default();
        for row in FUNCTIONS.all().chain(VARIABLES.all()).chain(LAYOUTS.all()) {
            for word in row.section.split_ascii_whitespace().filter(|word| word.starts_with(char::is_uppercase)) {
                assert!(Dialect::knows(word), "{word} above {}", row.name);
            }
            row.capabilities().for_each(|name| _ = enumerant(Kind::Capability, name));
        }
        for signature in FUNCTIONS.all().map(|row| Signature::parse(row, &mut types)) {
            if signature.form != Form::Operator && signature.recipe.starts_with(char::is_uppercase) {
                Scalar::ALL.into_iter().for_each(|scalar| _ = signature.instruction(scalar));
            }
        }
        for row in VARIABLES.all().filter(|row| {
            matches!(row.word(0), "in" | "out" | "field") && !row.is(Property::User) && !row.is(Property::Private)
        }) {
            let first = 1 + usize::from(row.word(0) == "field");
            named_type(&mut types, row.word(first));
            enumerant(Kind::BuiltIn, row.word(first + 1));
        }
        for row in LAYOUTS.all() {
            match row.word(0) {
                "format" => _ = enumerant(Kind::ImageFormat, row.word(1)),
                "mode" => [row.word(2), row.word(3)].iter().filter(|mode| mode.len() > 1).for_each(|mode| {
                    enumerant(Kind::ExecutionMode, mode);
                }),
                _ => {}
            }
        }
    }
}
