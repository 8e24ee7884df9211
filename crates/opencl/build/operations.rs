//! Turns `= operation;`, for one row of a template, into a Rust expression of type `Operation`.

use crate::Result;
use crate::templates::{Row, Template};
use crate::tokens::{self, Cursor, Token};

/// Starts an operation that names another built-in, whose index is not known until all are read.
pub const CALL: &str = "call ";

pub fn translate(tokens: &[Token], parameters: &[&str], template: &Template, row: &Row) -> Result<String> {
    // A variable may stand for several tokens, so the operation is read after the substitution.
    let tokens = tokens::split(&template.spell_all(tokens, row)?);
    let mut cursor = Cursor::new(&tokens);
    let kind = cursor.word()?;
    let arguments = cursor.arguments()?;
    let (name, options) = arguments.split_first().ok_or("an operation has no name")?;
    let name = tokens::join(name);
    let mut instruction = match kind {
        "ir" => return Ok(format!("Operation::Ir(Op::{name})")),
        "query" => return Ok(format!("Operation::Query(Query::{name})")),
        "special" => return Ok(format!("Operation::{name}")),
        "call" => return Ok(format!("{CALL}{name}")),
        "glsl" => format!("Instruction::glsl(spirv::glsl_std_450::{name})"),
        "spirv" => format!("Instruction::core(spirv::op::{name})"),
        _ => return Err(format!("`{kind}` is not a kind of operation")),
    };
    for option in options.iter().filter(|option| !option.is_empty()) {
        let mut cursor = Cursor::new(option);
        let method = cursor.word()?;
        let values = if cursor.is_done() { Vec::new() } else { cursor.arguments()? };
        let values = values.into_iter().map(tokens::join);
        let argument = match method {
            "capability" => values.map(|name| format!("spirv::capability::{name}")).collect(),
            "operands" => format!("&[{}]", Vec::from_iter(values.map(|it| operand(&it, parameters))).join(", ")),
            _ => values.collect(),
        };
        instruction += &format!(".{method}({argument})");
    }
    Ok(format!("Operation::Instruction({instruction})"))
}

fn operand(text: &str, parameters: &[&str]) -> String {
    if let Some(index) = parameters.iter().position(|&name| name == text) {
        return format!("Input::Argument({index})");
    }
    let argument_of = |function: &str| text.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')');
    for (function, input) in [("sampled", "Sampled"), ("sampled_normalized", "SampledNormalized")] {
        if let Some(index) = parameters.iter().position(|&name| Some(name) == argument_of(function)) {
            return format!("Input::{input}({index})");
        }
    }
    let (kind, value) = match argument_of("literal") {
        Some(value) => ("Literal", value),
        None => ("Constant", text),
    };
    format!("Input::{kind}({}{value})", if value.contains("::") { "spirv::" } else { "" })
}
