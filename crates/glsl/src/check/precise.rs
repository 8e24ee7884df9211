//! What `precise` reaches.

use rustc_hash::FxHashMap;

use crate::parse::Parser;
use crate::qualifiers::flag;
use crate::tree::{ExprId, ExprKind, Statement, VariableId};

impl Parser<'_> {
    /// Marks all that a `precise` variable's value is computed from (GLSL 4.9), whole variables at a time.
    pub(super) fn spread_precise(&mut self) {
        let mut sources: FxHashMap<VariableId, Vec<ExprId>> = FxHashMap::default();
        let mut pending = Vec::new();
        for id in (0..self.shader.expressions.len() as u32).map(ExprId) {
            if let ExprKind::Assign(target, _) | ExprKind::Update { target, .. } = self.shader[id].kind {
                self.shader.root_variable(target).inspect(|&root| sources.entry(root).or_default().push(id));
                pending.extend((self.access_flags(target) & flag::PRECISE != 0).then_some(id));
            }
            pending.extend(std::mem::take(&mut self.shader[id].precise).then_some(id));
        }
        let declarations = self.shader.statements.iter().filter_map(|statement| match *statement {
            Statement::Declare(variable, value) => Some((variable, value?)),
            _ => None,
        });
        for (variable, value) in declarations.chain(self.shader.initializers.iter().copied()) {
            sources.entry(variable).or_default().push(value);
            pending.extend(self.shader[variable].qualifiers.has(flag::PRECISE).then_some(value));
        }
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut self.shader[id].precise, true) {
                match self.shader[id].kind {
                    ExprKind::Variable(variable) => pending.extend(sources.remove(&variable).unwrap_or_default()),
                    ExprKind::Assign(_, operand) | ExprKind::Index(operand, _) => pending.push(operand),
                    kind => self.shader.for_each_operand(kind, |operand| pending.push(operand)),
                }
            }
        }
    }
}
