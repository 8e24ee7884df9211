//! Reduces a condition, for one row of a template, to a Rust expression over the flags alone.

use crate::Result;
use crate::templates::{Row, Template};
use crate::tokens::{Cursor, Token};

pub const ALWAYS: &str = "true";
pub const NEVER: &str = "false";

pub fn reduce(tokens: &[Token], template: &Template, row: &Row) -> Result<String> {
    let mut reducer = Reducer { cursor: Cursor::new(tokens), template, row };
    let condition = reducer.disjunction()?;
    match reducer.cursor.is_done() {
        true => Ok(condition),
        false => Err(format!("unexpected `{}` in a condition", reducer.cursor.peek())),
    }
}

struct Reducer<'a> {
    cursor: Cursor<'a>,
    template: &'a Template,
    row: &'a Row,
}

impl Reducer<'_> {
    fn disjunction(&mut self) -> Result<String> {
        self.chain("||", ALWAYS, |this| this.chain("&&", NEVER, Self::test))
    }

    /// Operands joined by `operator`, of which one with the value `decisive` settles the whole.
    fn chain(&mut self, operator: &str, decisive: &str, operand: fn(&mut Self) -> Result<String>) -> Result<String> {
        let mut operands = vec![operand(self)?];
        while self.cursor.eat(operator) {
            operands.push(operand(self)?);
        }
        if operands.iter().any(|operand| operand == decisive) {
            return Ok(decisive.to_owned());
        }
        operands.retain(|operand| operand != ALWAYS && operand != NEVER);
        Ok(match operands.as_slice() {
            [] => (decisive == NEVER).to_string(),
            [only] => only.clone(),
            _ => format!("({})", operands.join(operator)),
        })
    }

    /// `!test`, `(condition)`, `word in list`, `word operator word`, or a flag.
    fn test(&mut self) -> Result<String> {
        if self.cursor.eat("!") {
            let operand = self.test()?;
            return Ok(operand.parse().map_or(format!("!{operand}"), |value: bool| (!value).to_string()));
        }
        if self.cursor.eat("(") {
            let condition = self.disjunction()?;
            self.cursor.expect(")")?;
            return Ok(condition);
        }
        let left = self.template.spell(self.cursor.word()?, self.row)?;
        if self.cursor.eat("in") {
            let list = Cursor::new(self.cursor.until(&["&", "|", ")"]));
            return Ok(self.template.list(list, self.row)?.contains(&left).to_string());
        }
        let Some(operator) = ["==", "!=", "<=", ">=", "<", ">"].into_iter().find(|it| self.cursor.eat(it)) else {
            return Ok(if left == ALWAYS || left == NEVER {
                left
            } else {
                format!("is_set(Flag::{})", camel_case(&left))
            });
        };
        let right = self.template.spell(self.cursor.word()?, self.row)?;
        let order = match (left.parse::<u32>(), right.parse::<u32>()) {
            (Ok(left), Ok(right)) => left.cmp(&right),
            _ if operator == "==" || operator == "!=" => left.cmp(&right),
            _ => return Err(format!("`{left} {operator} {right}` does not compare numbers")),
        };
        let holds = match operator {
            "==" => order.is_eq(),
            "!=" => order.is_ne(),
            "<=" => order.is_le(),
            ">=" => order.is_ge(),
            "<" => order.is_lt(),
            _ => order.is_gt(),
        };
        Ok(holds.to_string())
    }
}

fn camel_case(name: &str) -> String {
    name.split('_').filter(|part| !part.is_empty()).map(|part| part[..1].to_uppercase() + &part[1..]).collect()
}
