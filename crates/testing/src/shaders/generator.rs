//! Random compute shaders whose results GLSL defines exactly.
//!
//! Only statements have effects, so the order within an expression does not matter. Indices are reduced into range,
//! divisors and shift counts are made safe, loops are counted, and floats stay sixteenths no larger than 64, whose sums
//! and products are exact.

use std::fmt::Write;

use crate::generator::Random;

#[derive(Clone, Copy, PartialEq)]
enum Base {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, PartialEq)]
enum Type {
    /// With one lane, a scalar.
    Vector(Base, usize),
    /// Columns and rows.
    Matrix(usize, usize),
    Array(Box<Type>, usize),
    Struct(usize),
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    writable: bool,
}

#[derive(Clone)]
struct Function {
    result: Type,
    /// Each with its qualifier.
    parameters: Vec<(&'static str, Type)>,
}

struct Generator {
    random: Random,
    text: String,
    structs: Vec<Vec<Type>>,
    variables: Vec<Variable>,
    functions: Vec<Function>,
    names: usize,
    /// What the current function returns; nothing in `main`.
    result: Option<Type>,
    in_loop: bool,
}

const INT: Type = Type::Vector(Base::Int, 1);
const UINT: Type = Type::Vector(Base::Uint, 1);
const BOOL: Type = Type::Vector(Base::Bool, 1);

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Type::Vector(base, 1) => f.write_str(["bool", "int", "uint", "float"][*base as usize]),
            Type::Vector(base, lanes) => write!(f, "{}vec{lanes}", ["b", "i", "u", ""][*base as usize]),
            Type::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Type::Array(element, length) => write!(f, "{element}[{length}]"),
            Type::Struct(index) => write!(f, "S{index}"),
        }
    }
}

pub fn generate(seed: u64) -> String {
    let (text, (structs, variables, functions)) = ("#version 450\n".into(), Default::default());
    let mut generator = Generator {
        random: Random::new(seed),
        text,
        structs,
        variables,
        functions,
        names: 0,
        result: None,
        in_loop: false,
    };
    generator.program();
    generator.text
}

impl Generator {
    fn line(&mut self, line: impl std::fmt::Display) {
        _ = writeln!(self.text, "{line}");
    }

    fn base(&mut self) -> Base {
        self.random.pick(&[Base::Bool, Base::Int, Base::Int, Base::Uint, Base::Float, Base::Float])
    }

    fn ty(&mut self, may_be_array: bool) -> Type {
        match self.random.below(10) {
            0 => Type::Matrix(self.random.between(2, 4), self.random.between(2, 4)),
            1 | 2 if may_be_array => Type::Array(Box::new(self.ty(false)), self.random.between(1, 3)),
            3 | 4 if !self.structs.is_empty() => Type::Struct(self.random.below(self.structs.len())),
            _ => Type::Vector(self.base(), self.random.pick(&[1, 1, 2, 3, 4])),
        }
    }

    fn declare(&mut self, ty: Type, writable: bool) -> String {
        self.names += 1;
        self.variables.push(Variable { name: format!("v{}", self.names), ty, writable });
        format!("v{}", self.names)
    }

    fn list(&mut self, types: impl IntoIterator<Item = Type>, depth: usize) -> String {
        types.into_iter().map(|ty| self.expression(&ty, depth)).collect::<Vec<_>>().join(", ")
    }

    fn index(&mut self, count: usize, depth: usize) -> String {
        match depth > 0 && self.random.chance(40) {
            true => format!("[{} % {count}u]", self.expression(&UINT, depth - 1)),
            false => format!("[{}]", self.random.below(count)),
        }
    }

    /// A variable or a part of one.
    fn place(&mut self, writable: bool, depth: usize) -> Option<(String, Type)> {
        let choices: Vec<_> = self.variables.iter().filter(|it| it.writable || !writable).cloned().collect();
        let Variable { mut name, mut ty, .. } = (!choices.is_empty()).then(|| self.random.pick(&choices))?;
        while self.random.chance(70) {
            let (step, part) = match ty {
                Type::Vector(_, 1) => break,
                Type::Vector(base, lanes) if self.random.chance(30) => {
                    return Some((name + &self.index(lanes, depth), Type::Vector(base, 1)));
                }
                Type::Vector(base, lanes) => {
                    let mut letters: Vec<char> = "xyzw"[..lanes].chars().collect();
                    let count = self.random.between(1, lanes);
                    let chosen: String = (0..count).map(|_| letters.remove(self.random.below(letters.len()))).collect();
                    (format!(".{chosen}"), Type::Vector(base, count))
                }
                Type::Matrix(columns, rows) => (self.index(columns, depth), Type::Vector(Base::Float, rows)),
                Type::Array(ref element, length) => (self.index(length, depth), (**element).clone()),
                Type::Struct(index) => {
                    let member = self.random.below(self.structs[index].len());
                    (format!(".m{member}"), self.structs[index][member].clone())
                }
            };
            (name, ty) = (name + &step, part);
        }
        Some((name, ty))
    }

    fn place_of(&mut self, ty: &Type, writable: bool, depth: usize) -> Option<String> {
        (0..12).find_map(|_| self.place(writable, depth.min(1)).filter(|place| place.1 == *ty)).map(|place| place.0)
    }

    fn literal(&mut self, base: Base) -> String {
        match base {
            Base::Bool => self.random.chance(50).to_string(),
            Base::Int => format!("({})", self.random.below(19) as i32 - 9),
            Base::Uint => format!("{}u", self.random.bits() as u32 >> self.random.pick(&[0, 24, 29])),
            Base::Float => format!("({:?})", (self.random.below(33) as f32 - 16.0) / 4.0),
        }
    }

    fn expression(&mut self, ty: &Type, depth: usize) -> String {
        if (depth == 0 || self.random.chance(25))
            && let Some(place) = self.place_of(ty, false, depth)
        {
            return place;
        }
        let inner = depth.saturating_sub(1);
        match *ty {
            _ if depth > 0 && self.random.chance(8) => {
                format!(
                    "({} ? {} : {})",
                    self.expression(&BOOL, inner),
                    self.expression(ty, inner),
                    self.expression(ty, inner)
                )
            }
            Type::Vector(base, 1) if depth == 0 => self.literal(base),
            Type::Vector(base, lanes) if depth == 0 || (lanes > 1 && self.random.chance(20)) => {
                let first = self.random.between(1, lanes - 1);
                format!("{ty}({})", self.list([Type::Vector(base, first), Type::Vector(base, lanes - first)], inner))
            }
            Type::Vector(base, lanes) => self.operation(base, lanes, inner),
            Type::Matrix(columns, rows) => match self.random.below(if depth == 0 { 2 } else { 4 }) {
                0 => format!("{ty}({})", self.expression(&Type::Vector(Base::Float, 1), inner)),
                1 => format!("{ty}({})", self.list(vec![Type::Vector(Base::Float, rows); columns], inner)),
                2 => format!("transpose({})", self.expression(&Type::Matrix(rows, columns), inner)),
                _ => {
                    let other = Type::Matrix(self.random.between(2, 4), self.random.between(2, 4));
                    format!("{ty}(-{})", self.expression(&other, inner))
                }
            },
            Type::Array(ref element, length) => {
                format!("{ty}({})", self.list(vec![(**element).clone(); length], inner.min(1)))
            }
            Type::Struct(index) => format!("{ty}({})", self.list(self.structs[index].clone(), inner.min(1))),
        }
    }

    /// An operation from a list of patterns. In those, `@` is an operand of the result's type, `#` a scalar of it,
    /// `?` a `bool` of its shape, `$` an operand of another number type, and `&` a `uint`.
    fn operation(&mut self, base: Base, lanes: usize, depth: usize) -> String {
        const INTEGER: &str = "(@ + @);(@ - #);(# * @);(@ ^ @);(@ & @);(@ | #);(~@);(-@);(@ << (& & 31u));(@ >> (& & 31u));\
            min(@, @);max(@, #);mix(@, @, ?);T($);T(?);T(bitCount(@));T(findMSB(@));T(findLSB(@));bitfieldReverse(@);\
            bitfieldExtract(@, 3, 7);bitfieldInsert(@, @, 9, 4);((@ & T(1023)) % ((@ & T(7)) + T(1)));(@ / ((@ & T(7)) + T(1)))";
        const FLOAT: &str = "clamp(@ + @, -64.0, 64.0);clamp(# - @, -64.0, 64.0);clamp(floor(@ * @), -64.0, 64.0);(-@);abs(@);\
            clamp(ceil(@ * #), -64.0, 64.0);min(@, #);max(@, @);sign(@);fract(@);trunc(@);step(#, @);mix(@, @, ?);mod(@, 4.0);T(?);\
            T(clamp(floor(dot(@, @)), -64.0, 64.0));T(& % 9u)";
        let ty = Type::Vector(base, lanes);
        let other = Type::Vector(self.random.pick(&[Base::Int, Base::Uint, Base::Float]), lanes);
        if base == Base::Float && lanes > 1 && self.random.chance(20) {
            let inner = self.random.between(2, 4);
            let [matrix, twin] = [0; 2].map(|_| self.expression(&Type::Matrix(inner, lanes), depth));
            let product = match self.random.below(3) {
                0 => format!("({matrix} + {twin}) * {}", self.expression(&Type::Vector(base, inner), depth)),
                1 => format!("{} * transpose({matrix} - {twin})", self.expression(&Type::Vector(base, inner), depth)),
                _ => {
                    format!("({matrix} * {}){}", self.expression(&Type::Matrix(2, inner), depth), self.index(2, depth))
                }
            };
            return format!("clamp(floor({product}), -64.0, 64.0)");
        }
        if ty == BOOL && self.random.chance(25) {
            let compared = self.ty(true);
            return format!(
                "({} {} {})",
                self.expression(&compared, depth),
                self.random.pick(&["==", "!="]),
                self.expression(&compared, depth)
            );
        }
        let patterns = match (base, lanes) {
            (Base::Bool, 1) => {
                "($ < $);($ >= $);($ == $);(@ && @);(@ || @);(@ ^^ @);(!@);T($);any(bvec2(@, @));all(bvec3(@, @, @))"
            }
            (Base::Bool, _) => "lessThan($, $);greaterThanEqual($, $);notEqual($, $);equal(@, @);not(@);T($);T(#)",
            (Base::Float, _) => FLOAT,
            _ => INTEGER,
        };
        let pattern = self.random.pick(&patterns.split(';').collect::<Vec<_>>());
        let mut letters = pattern.char_indices().peekable();
        let mut text = String::new();
        while let Some((at, letter)) = letters.next() {
            let next = letters.peek().map_or(' ', |next| next.1);
            text += &match letter {
                'T' if next == '(' && !pattern[..at].ends_with(char::is_alphabetic) => ty.to_string(),
                '@' => self.expression(&ty, depth),
                '#' => self.expression(&Type::Vector(base, 1), depth),
                '?' => self.expression(&Type::Vector(Base::Bool, lanes), depth),
                // A negative float has no unsigned value.
                '$' if base == Base::Uint && matches!(other, Type::Vector(Base::Float, _)) => {
                    format!("abs({})", self.expression(&other, depth))
                }
                '$' => self.expression(&other, depth),
                '&' if pattern[..at].ends_with('(') => self.expression(&UINT, depth),
                _ => letter.to_string(),
            };
        }
        text
    }

    fn call(&mut self) {
        let index = self.random.below(self.functions.len());
        let Function { result, parameters } = self.functions[index].clone();
        let mut arguments = Vec::new();
        let count = parameters.len();
        for (qualifier, ty) in parameters {
            let argument = match qualifier {
                "in" | "const" => Some(self.expression(&ty, 1)),
                // What an `int` gives back converts to a `uint`. GLSL leaves the order of outputs open, and glslc
                // writes a converted one last.
                "out" if ty == INT && arguments.len() + 1 == count => self.place_of(&UINT, true, 0),
                _ => self.place_of(&ty, true, 1),
            };
            arguments.push(argument.unwrap_or_else(|| self.local(ty)));
        }
        let name = self.declare(result.clone(), true);
        self.line(format!("{result} {name} = f{index}({});", arguments.join(", ")));
    }

    fn local(&mut self, ty: Type) -> String {
        let value = self.expression(&ty, 2);
        let name = self.declare(ty.clone(), true);
        self.line(format!("{ty} {name} = {value};"));
        name
    }

    fn block(&mut self, depth: usize, count: usize) {
        let outer = self.variables.len();
        self.line("{");
        (0..count).for_each(|_| self.statement(depth));
        self.line("}");
        self.variables.truncate(outer);
    }

    fn repetition(&mut self, depth: usize) {
        let (outer, rounds, form) =
            (std::mem::replace(&mut self.in_loop, true), self.random.between(1, 3), self.random.below(3));
        let counter = self.declare(INT, false);
        self.line(match form {
            0 => format!("int {counter}; for ({counter} = 0; {counter} < {rounds}; ++{counter})"),
            1 => format!("int {counter} = {rounds}; while ({counter}-- > 0)"),
            _ => format!("int {counter} = 0; do"),
        });
        self.block(depth, 3);
        if form == 2 {
            self.line(format!("while (++{counter} < {rounds});"));
        }
        self.in_loop = outer;
    }

    fn statement(&mut self, depth: usize) {
        match self.random.below(if depth == 0 { 12 } else { 17 }) {
            0 | 1 => {
                let ty = self.ty(true);
                self.local(ty);
            }
            2..=4 if !self.functions.is_empty() => self.call(),
            5 if self.in_loop || self.result.is_some() => {
                let jump = match self.result.clone().filter(|_| !self.in_loop || self.random.chance(30)) {
                    Some(result) => format!("return {}", self.expression(&result, 1)),
                    None => self.random.pick(&["break", "continue"]).into(),
                };
                let condition = self.expression(&BOOL, 2);
                self.line(format!("if ({condition}) {jump};"));
            }
            12 | 13 => {
                for keyword in ["if", "else if"].into_iter().take(self.random.between(1, 2)) {
                    let condition = self.expression(&BOOL, 2);
                    self.line(format!("{keyword} ({condition})"));
                    self.block(depth - 1, 2);
                }
                self.line("else");
                self.block(depth - 1, 1);
            }
            14 | 15 => self.repetition(depth - 1),
            16 => {
                let (selector, default) = (self.expression(&INT, 2), self.random.below(4));
                self.line(format!("switch ({selector} & 3) {{"));
                for case in 0..3 {
                    self.line(if case == default { "default:".into() } else { format!("case {case}:") });
                    self.block(depth - 1, 1);
                    let ending = self.random.pick(&["break;", "break;", ""]);
                    self.line(ending);
                }
                self.line("}");
            }
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) {
        let Some((place, ty)) = self.place(true, 2) else { return };
        let is_integer = matches!(ty, Type::Vector(Base::Int | Base::Uint, _));
        let operator = if is_integer { self.random.pick(&["=", "+=", "-=", "*=", "^=", "|=", "++"]) } else { "=" };
        let value = if operator == "++" { String::new() } else { self.expression(&ty, 3) };
        self.line(format!("{place} {operator} {value};"));
    }

    fn function(&mut self) {
        let (outer, result) = (self.variables.len(), self.ty(true));
        let parameter = |this: &mut Self| {
            (this.random.pick(&["in", "const", "out", "inout", "inout"]), this.random.pick(&this.variables).ty)
        };
        let parameters: Vec<_> = (0..self.random.between(1, 4))
            .map(|_| if self.random.chance(50) { parameter(self) } else { (parameter(self).0, self.ty(false)) })
            .collect();
        let first_values: Vec<_> =
            parameters.iter().map(|(qualifier, ty)| (*qualifier == "out").then(|| self.expression(ty, 1))).collect();
        let names: Vec<_> =
            parameters.iter().map(|(qualifier, ty)| self.declare(ty.clone(), *qualifier != "const")).collect();
        let list: Vec<_> =
            parameters.iter().zip(&names).map(|((qualifier, ty), name)| format!("{qualifier} {ty} {name}")).collect();
        self.line(format!("{result} f{}({}) {{", self.functions.len(), list.join(", ")));
        names
            .iter()
            .zip(first_values)
            .for_each(|(name, value)| _ = value.map(|value| self.line(format!("{name} = {value};"))));
        self.result = Some(result.clone());
        (0..4).for_each(|_| self.statement(1));
        let value = self.expression(&result, 2);
        self.line(format!("return {value};\n}}"));
        self.variables.truncate(outer);
        self.functions.push(Function { result, parameters });
    }

    /// Declares a block, and gives its members.
    fn interface_block(&mut self, binding: usize, header: &str) -> Vec<Variable> {
        let first = self.variables.len();
        self.line(format!("layout(binding = {binding}, {header} B{binding} {{"));
        for _ in 0..4 {
            let (ty, order) = (self.ty(true), self.random.pick(&["", "layout(row_major) "]));
            let name = self.declare(ty.clone(), header.ends_with("buffer"));
            self.line(format!("{order}{ty} {name};"));
        }
        self.line("};");
        self.variables.split_off(first)
    }

    fn program(&mut self) {
        for index in 0..2 {
            let members: Vec<_> = (0..self.random.between(1, 3)).map(|_| self.ty(true)).collect();
            let list: String = members.iter().enumerate().map(|(at, ty)| format!(" {ty} m{at};")).collect();
            self.line(format!("struct S{index} {{{list} }};"));
            self.structs.push(members);
        }
        for qualifier in ["const", "const", "const", "", ""] {
            let ty = self.ty(true);
            let value = self.expression(&ty, 0);
            let name = self.declare(ty.clone(), qualifier.is_empty());
            self.line(format!("{qualifier} {ty} {name} = {value};"));
        }
        let uniforms = self.interface_block(0, "std140) uniform");
        self.variables.extend(uniforms);
        // A `bool` in a buffer that the host fills could be any number, so the shader fills these itself.
        let outputs = [self.interface_block(1, "std140) buffer"), self.interface_block(2, "std430) buffer")].concat();
        let first_values: Vec<_> =
            outputs.iter().map(|it| format!("{} = {};", it.name, self.expression(&it.ty, 1))).collect();
        self.variables.extend(outputs);
        (0..3).for_each(|_| self.function());
        self.result = None;
        self.line(format!("void main() {{\n{}", first_values.join("\n")));
        (0..10).for_each(|_| self.statement(2));

        let kept: Vec<_> = self.variables.clone();
        kept.iter().for_each(|it| self.line(format!("last.{0} = {0};", it.name)));
        self.line("}");
        let members: String = kept.iter().map(|it| format!(" {} {};", it.ty, it.name)).collect();
        self.text = self.text.replacen(
            "void main",
            &format!("layout(binding = 3, std430) buffer Last {{{members} }} last;\nvoid main"),
            1,
        );
    }
}
