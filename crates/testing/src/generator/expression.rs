//! Random expressions without side effects. Each is parenthesized, and has exactly the type that was asked for.

use super::Generator;
use super::memory::Level;
use super::types::{Integer, Kind, Pointer, Space, TypeId};

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

impl Generator {
    pub(super) fn literal(&mut self, ty: Integer) -> String {
        let bits = 8 * ty.size;
        let value = match self.random.below(8) {
            0..3 => self.random.below(9) as u64,
            3 => (self.random.below(5) as u64).wrapping_neg(),
            4 => (1u64 << self.random.below(bits)) - self.random.below(2) as u64,
            5 => (1u64 << (bits - 1)) - self.random.below(2) as u64,
            _ => self.random.bits(),
        } & u64::MAX >> (64 - bits);
        match (ty.size, ty.signed) {
            (4, true) if value < 1 << 31 => value.to_string(),
            (4, false) => format!("{value:#x}u"),
            (8, false) => format!("{value:#x}ul"),
            _ => format!("(({}){value:#x})", ty.name()),
        }
    }

    fn any_integer(&mut self, depth: usize) -> String {
        let ty = self.random_integer();
        self.integer(ty, depth)
    }

    /// A number read from memory, of any scalar type.
    pub(super) fn read(&mut self, depth: usize) -> Option<String> {
        let is_number = |kind: &Kind| matches!(kind, Kind::Integer(_) | Kind::Bool | Kind::Float | Kind::Vector(..));
        let place = self.place(depth, &|it, place| is_number(&it.ty(place.ty).kind))?;
        Some(match self.ty(place.ty).kind.clone() {
            Kind::Float if self.random.chance(30) => format!("as_int({})", place.text),
            Kind::Float => format!("(int)({} * 1.5f)", place.text),
            Kind::Vector(_, lanes) => place.text + &self.swizzle(lanes, 1, false),
            _ => place.text,
        })
    }

    pub(super) fn integer(&mut self, ty: Integer, depth: usize) -> String {
        let text = match self.random.below(if depth == 0 { 9 } else { 26 }) {
            0..2 => None,
            2..12 => self.read(depth),
            12..16 => {
                // Unsigned arithmetic wraps, and is not promoted to `int` from 32 bits on.
                let wide = Integer { size: ty.size.max(4), signed: false };
                let (a, b) = (self.integer(wide, depth - 1), self.any_integer(depth - 1));
                let operator = self.random.pick(&["+", "+", "-", "*", "<<"]);
                Some(format!("({a} {operator} ({}){b})", wide.name()))
            }
            16..18 => {
                let (a, b) = (self.any_integer(depth - 1), self.any_integer(depth - 1));
                Some(format!("({a} {} {b})", self.random.pick(&["&", "|", "^", "^", ">>"])))
            }
            18 => {
                let (a, b) = (self.integer(ty, depth - 1), self.integer(ty, depth - 1));
                let divisor = match self.random.below(4) {
                    0 => self.random.between(1, 17).to_string(),
                    1 if ty.signed => format!("(-2 - ({b} & 63))"),
                    _ if ty.signed => format!("(({b} & 0x7ffff) + 1)"),
                    _ => format!("({b} | 1)"),
                };
                Some(format!("({a} {} {divisor})", self.random.pick(&["/", "%"])))
            }
            19 => Some(self.condition(depth - 1)),
            20 => {
                let (yes, no) = (self.integer(ty, depth - 1), self.any_integer(depth - 1));
                Some(format!("({} ? {yes} : {no})", self.condition(depth - 1)))
            }
            21 => Some(format!("(~{})", self.any_integer(depth - 1))),
            22 if self.mix.vectors => {
                let (element, lanes) = (self.random_integer(), self.random_lanes());
                Some(self.vector(element, lanes, depth - 1) + &self.swizzle(lanes, 1, false))
            }
            23 => self.random_span(depth - 1).map(|span| {
                let (a, b) = (self.index(span.count + 1, depth - 1), self.index(span.count + 1, depth - 1));
                let operator = self.random.pick(&["-", "-", "<", ">="]);
                format!("(int)(({0} + {a}) {operator} ({0} + {b}))", span.text)
            }),
            _ => {
                let result = self.intern(Kind::Integer(Integer::UINT));
                self.pure_call(result, self.body.level, depth - 1).or_else(|| self.read(depth))
            }
        };
        text.map_or_else(|| self.literal(ty), |text| format!("(({}){text})", ty.name()))
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        let text = match self.random.below(if depth == 0 { 6 } else { 12 }) {
            0..3 => {
                let (a, b) = (self.any_integer(depth), self.any_integer(depth.saturating_sub(1)));
                Some(format!("({a} {} {b})", self.random.pick(&COMPARISONS)))
            }
            6..8 => {
                let (a, b) = (self.condition(depth - 1), self.condition(depth - 1));
                Some(format!("({a} {} {b})", self.random.pick(&["&&", "||"])))
            }
            8 => Some(format!("(!{})", self.condition(depth - 1))),
            9.. => self.pointer_test(depth - 1),
            _ => None,
        };
        // One bit of a number is true about half of the time, which most comparisons are not.
        text.unwrap_or_else(|| format!("({} & {})", self.any_integer(depth), 1 << self.random.below(5)))
    }

    fn pointer_test(&mut self, depth: usize) -> Option<String> {
        let place = self.place(depth, &|it, place| matches!(it.ty(place.ty).kind, Kind::Pointer(_)))?;
        let Kind::Pointer(pointer) = self.ty(place.ty).kind else { return None };
        // A compiler may merge equal constants, and without addresses a kernel cannot see that two arguments are one.
        let shared = self.mix.aliasing && matches!(pointer.space, Space::Global | Space::Generic);
        if pointer.nullable || pointer.space == Space::Constant || shared {
            return Some(format!("({} != 0)", place.text));
        }
        let other = self.pointer(Pointer { count: 1, ..pointer }, self.body.level, depth)?;
        Some(format!("({} {} {other})", place.text, self.random.pick(&["==", "!="])))
    }

    /// Selects `count` of a vector's `lanes`, with `distinct` each at most once.
    pub(super) fn swizzle(&mut self, lanes: usize, count: usize, distinct: bool) -> String {
        if 2 * count == lanes && self.random.chance(50) {
            return self.random.pick(&[".lo", ".hi", ".even", ".odd"]).to_owned();
        }
        let by_letter = lanes <= 4 && count <= 4 && self.random.chance(60);
        let (prefix, names) = if by_letter { (".", "xyzw") } else { (".s", "0123456789abcdef") };
        let mut pool: Vec<_> = names.chars().take(lanes).collect();
        let mut draw = |_| {
            let index = self.random.below(pool.len());
            if distinct { pool.remove(index) } else { pool[index] }
        };
        prefix.to_owned() + &(0..count).map(&mut draw).collect::<String>()
    }

    pub(super) fn vector(&mut self, element: Integer, lanes: usize, depth: usize) -> String {
        let (name, ty) = (format!("{}{lanes}", element.name()), self.intern(Kind::Vector(element, lanes)));
        let text = match self.random.below(if depth == 0 { 7 } else { 18 }) {
            0..4 => self.place(depth, &|_, place| place.ty == ty).map(|place| place.text),
            4 | 5 => self.place(depth, &|it, place| matches!(it.ty(place.ty).kind, Kind::Vector(..))).map(|place| {
                let Kind::Vector(_, has) = self.ty(place.ty).kind else { unreachable!("a vector was asked for") };
                format!("convert_{name}({}{})", place.text, self.swizzle(has, lanes, false))
            }),
            7..11 => {
                let (a, b) = (self.vector(element, lanes, depth - 1), self.vector_or_scalar(element, lanes, depth - 1));
                let operators = ["&", "|", "^", ">>", "+", "-", "*", "<<"];
                Some(format!("({a} {} {b})", self.random.pick(&operators[..if element.signed { 4 } else { 8 }])))
            }
            11 => {
                let (a, b) = (self.vector(element, lanes, depth - 1), self.vector(element, lanes, depth - 1));
                let test = format!("({a} {} {b})", self.random.pick(&COMPARISONS));
                Some(match self.random.chance(50) {
                    true => format!("as_{name}({test})"),
                    false => format!("({test} ? {} : {b})", self.vector(element, lanes, depth - 1)),
                })
            }
            12 => {
                let other = self.random_integer();
                Some(format!("convert_{name}({})", self.vector(other, lanes, depth - 1)))
            }
            13 if lanes != 3 => {
                let other = self.random_integer();
                match element.size * lanes / other.size {
                    1 => Some(format!("as_{name}({})", self.integer(other, depth - 1))),
                    count @ 2..=16 => Some(format!("as_{name}({})", self.vector(other, count, depth - 1))),
                    _ => None,
                }
            }
            14..16 => self.vector_memory(element, lanes, false, depth - 1).map(|at| format!("vload{lanes}({at})")),
            16 if !element.signed => {
                let (a, b) = (self.vector(element, lanes, depth - 1), self.vector(element, lanes, depth - 1));
                Some(format!("({a} {} ({b} | ({name})(1)))", self.random.pick(&["/", "%"])))
            }
            _ => None,
        };
        text.unwrap_or_else(|| self.vector_literal(element, lanes, depth))
    }

    fn vector_or_scalar(&mut self, element: Integer, lanes: usize, depth: usize) -> String {
        if self.random.chance(25) { self.integer(element, depth) } else { self.vector(element, lanes, depth) }
    }

    fn vector_literal(&mut self, element: Integer, lanes: usize, depth: usize) -> String {
        let (mut parts, mut left) = (Vec::new(), if self.random.chance(15) { 1 } else { lanes });
        while left > 0 {
            let width = self.random.pick(&[1, 1, 1, 2, 3, 4, 8]);
            match width {
                1 if lanes > 4 => parts.push(self.literal(element)),
                1 => parts.push(self.integer(element, depth.saturating_sub(1))),
                _ if width < left && depth > 0 => parts.push(self.vector(element, width, depth - 1)),
                _ => continue,
            }
            left -= width;
        }
        format!("(({}{lanes})({}))", element.name(), parts.join(", "))
    }

    /// The last two arguments of `vload` or `vstore`.
    pub(super) fn vector_memory(&mut self, ty: Integer, lanes: usize, writable: bool, depth: usize) -> Option<String> {
        let (element, offset) = (self.intern(Kind::Integer(ty)), self.random.below(2));
        let space = self.random_span(0).filter(|span| span.facts.writable || !writable)?.facts.space;
        let wanted =
            Pointer { element, count: lanes * (offset + 1), space, writable, volatile: false, nullable: false };
        Some(format!("{offset}, {}", self.pointer(wanted, self.body.level, depth)?))
    }

    /// A value of any type but an array. Its pointers last as long as `level`.
    pub(super) fn value(&mut self, ty: TypeId, level: Level, depth: usize) -> Option<String> {
        match self.ty(ty).kind {
            Kind::Integer(integer) => Some(self.integer(integer, depth)),
            Kind::Bool => Some(self.condition(depth)),
            Kind::Float => Some(format!("((float){})", self.integer(Integer { size: 2, signed: true }, depth))),
            Kind::Vector(element, lanes) => Some(self.vector(element, lanes, depth)),
            Kind::Pointer(pointer) => self.pointer(pointer, level, depth),
            Kind::Array(..) => None,
            Kind::Record { .. } => {
                let lasts = |it: &Self, targets| targets <= level || !it.ty(ty).holds_mortal;
                let copied = match self.random.below(6) {
                    0 if depth > 0 => self.pure_call(ty, level, depth - 1),
                    0 | 1 => None,
                    _ => self
                        .place(depth, &|it, place| place.ty == ty && lasts(it, place.facts.targets))
                        .map(|it| it.text),
                };
                copied.or_else(|| {
                    Some(format!("(({}){})", self.ty(ty).name.clone(), self.initializer(ty, level, Some(0))?))
                })
            }
        }
    }

    /// What follows `=` in a declaration. Without `depth`, it is constant.
    pub(super) fn initializer(&mut self, ty: TypeId, level: Level, depth: Option<usize>) -> Option<String> {
        let (types, union) = match self.ty(ty).kind.clone() {
            Kind::Array(element, length) => (vec![element; length], false),
            Kind::Record { members, union } => (members.into_iter().map(|(member, _)| member).collect(), union),
            Kind::Integer(integer) if depth.is_none() || self.random.chance(50) => return Some(self.literal(integer)),
            Kind::Vector(element, lanes) if depth.is_none() => {
                let lanes: Vec<_> = (0..lanes).map(|_| self.literal(element)).collect();
                return Some(format!("({})({})", self.ty(ty).name, lanes.join(", ")));
            }
            Kind::Bool | Kind::Float if depth.is_none() => return Some(self.random.below(2).to_string()),
            _ => return self.value(ty, level, depth.unwrap_or(0)),
        };
        // What is left out becomes zero, which a pointer must not.
        let sparse = !union && self.ty(ty).raw && (types.len() > 6 || self.random.chance(20));
        let is_array = matches!(self.ty(ty).kind, Kind::Array(..));
        let mut parts = Vec::new();
        for (index, &member) in types.iter().enumerate().take(if union { 1 } else { usize::MAX }) {
            if sparse && index > 0 && !self.random.chance(300 / types.len().max(6)) {
                continue;
            }
            let designator = match (sparse && parts.len() < index, is_array) {
                (false, _) => String::new(),
                (true, true) => format!("[{index}] = "),
                (true, false) => format!(".m{index} = "),
            };
            parts.push(designator + &self.initializer(member, level, depth.map(|_| 0))?);
        }
        Some(format!("{{{}}}", parts.join(", ")))
    }

    pub(super) fn pure_call(&mut self, result: TypeId, level: Level, depth: usize) -> Option<String> {
        let suits = |&index: &usize| self.functions[index].pure && self.functions[index].result == Some(result);
        let candidates: Vec<_> = (0..self.functions.len()).filter(suits).collect();
        let function = *candidates.get(self.random.below(candidates.len()))?;
        self.call(function, level, depth)
    }

    /// A call whose result, if it holds pointers, lasts as long as `level`.
    pub(super) fn call(&mut self, function: usize, level: Level, depth: usize) -> Option<String> {
        if !self.body.affords(self.functions[function].cost) {
            return None;
        }
        let parameters = self.functions[function].parameters.clone();
        let arguments = parameters.into_iter().map(|ty| self.value(ty, level, depth)).collect::<Option<Vec<_>>>()?;
        self.body.spend(self.functions[function].cost);
        Some(format!("{}({})", self.functions[function].name, arguments.join(", ")))
    }
}
