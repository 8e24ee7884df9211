//! Reads the format of a `printf` (OpenCL C 6.15.14), and checks it against the arguments.

use crate::types::{Type, Types};

/// Each conversion specification that takes an argument, from its `%` to its letter.
pub(super) fn conversions(mut format: &str) -> impl Iterator<Item = &str> {
    let next = move || {
        let start = &format[format.find('%')?..];
        let mut from_letter = start[1..].trim_start_matches(|it| "-+ #.0123456789vhlzt".contains(it)).chars();
        from_letter.next();
        format = from_letter.as_str();
        Some(&start[..start.len() - format.len()])
    };
    std::iter::from_fn(next).filter(|&conversion| conversion != "%%")
}

/// The first thing that is wrong, for arguments of these promoted types.
pub(super) fn mismatch(format: &str, arguments: &[Type], types: &Types) -> Option<String> {
    let mut arguments = arguments.iter();
    for conversion in conversions(format) {
        let Some(wanted) = Wanted::by(conversion) else {
            return Some(format!("`{}` is not a conversion of `printf`", conversion.escape_debug()));
        };
        match arguments.next() {
            Some(&argument) if wanted.accepts(argument, types) => {}
            Some(&argument) => return Some(format!("`{conversion}` does not print `{}`", types.spell(argument))),
            None => return Some(format!("`{conversion}` has no argument")),
        }
    }
    arguments.next().map(|_| "`printf` has more arguments than its format prints".to_owned())
}

enum Wanted {
    Pointer,
    /// With the bytes of a lane, where the conversion settles them.
    Number {
        is_float: bool,
        lanes: u32,
        size: Option<u32>,
    },
}

impl Wanted {
    fn by(conversion: &str) -> Option<Wanted> {
        let is_float = match conversion.chars().last()? {
            's' | 'p' => return Some(Wanted::Pointer),
            'd' | 'i' | 'o' | 'u' | 'x' | 'X' | 'c' => false,
            'f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A' => true,
            _ => return None,
        };
        let modifiers = &conversion[..conversion.len() - 1];
        let before_length = modifiers.trim_end_matches(['h', 'l', 'z', 't']);
        let lanes = before_length.split_once('v').map_or(Some(1), |(_, count)| count.parse().ok())?;
        let size = match (&modifiers[before_length.len()..], lanes) {
            (_, 1) if is_float => None,
            ("l" | "ll", _) => Some(8),
            ("z" | "t", 1) => None,
            ("" | "h" | "hh", 1) | ("hl", _) => Some(4),
            ("h", _) => Some(2),
            ("hh", _) => Some(1),
            ("", _) => None,
            _ => return None,
        };
        Some(Wanted::Number { is_float, lanes, size })
    }

    fn accepts(&self, argument: Type, types: &Types) -> bool {
        match *self {
            Wanted::Pointer => types.is_pointer(argument),
            Wanted::Number { is_float, lanes, size } => argument.numeric().is_some_and(|(scalar, count)| {
                scalar.is_float() == is_float && count == lanes && size.is_none_or(|size| size == scalar.size())
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Scalar;

    #[test]
    fn formats_are_checked_against_their_arguments() {
        let check = |format, arguments: &[Type]| mismatch(format, arguments, &Types::new(false)).unwrap_or_default();
        let (float4, char2) = (Type::vector(Scalar::Float, 4), Type::vector(Scalar::Char, 2));
        assert_eq!(check("%-5hhd%% é %.2v4hlf %v2hhx %lu", &[Type::INT, float4, char2, Type::ULONG]), "");
        assert_eq!(check("%d", &[Type::FLOAT]), "`%d` does not print `float`");
        assert_eq!(check("%d", &[Type::scalar(Scalar::Long)]), "`%d` does not print `long`");
        assert_eq!(check("%v2hlf", &[float4]), "`%v2hlf` does not print `float4`");
        assert_eq!(check("%s", &[Type::INT]), "`%s` does not print `int`");
        assert_eq!(check("%d %5u", &[Type::INT]), "`%5u` has no argument");
        assert_eq!(check("done", &[Type::INT]), "`printf` has more arguments than its format prints");
        assert_eq!(check("100%\n", &[]), "`%\\n` is not a conversion of `printf`");
        assert_eq!(check("%é%", &[]), "`%é` is not a conversion of `printf`");
    }
}
