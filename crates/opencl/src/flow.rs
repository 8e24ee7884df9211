//! Whether control can reach the end of a statement.

use crate::tree::{ExprId, ExprKind, Stmt, StmtId, Tree};

/// Never false where the end can be reached.
pub(crate) fn may_complete(tree: &Tree, statement: StmtId) -> bool {
    match tree[statement] {
        Stmt::Goto(..) | Stmt::Break(_) | Stmt::Continue(_) | Stmt::Return(..) => false,
        Stmt::Expr(expr) => !matches!(tree[expr].kind, ExprKind::Unreachable),
        Stmt::Initialize(..) | Stmt::Label => true,
        Stmt::Block(block) => items_may_complete(tree, tree.list(block.items)),
        Stmt::If(list) => {
            let (arms, otherwise) = tree.list(list).as_chunks::<2>();
            let mut rest_is_reachable = true;
            for &[condition, body] in arms {
                let known = tree.truth(ExprId(condition));
                // A label may make an arm reachable whatever the conditions say.
                let is_reachable = rest_is_reachable && known != Some(false) || has_label(tree, StmtId(body));
                if is_reachable && may_complete(tree, StmtId(body)) {
                    return true;
                }
                rest_is_reachable &= known != Some(true);
            }
            otherwise.first().map_or(rest_is_reachable, |&last| {
                (rest_is_reachable || has_label(tree, StmtId(last))) && may_complete(tree, StmtId(last))
            })
        }
        Stmt::Loop(id) => {
            let it = &tree[id];
            let may_test = it.tests_first || it.has_continue || may_complete(tree, it.body);
            it.has_break || may_test && it.condition.is_some_and(|condition| tree.truth(condition) != Some(true))
        }
        Stmt::Switch(id) => {
            let it = &tree[id];
            it.has_break || it.cases.iter().all(|case| case.values.is_some()) || may_complete(tree, it.body)
        }
    }
}

pub(crate) fn items_may_complete(tree: &Tree, items: &[u32]) -> bool {
    for &item in items.iter().rev() {
        if !may_complete(tree, StmtId(item)) {
            return false;
        }
        if has_label(tree, StmtId(item)) {
            break;
        }
    }
    true
}

/// Whether a jump from outside might lead into a statement.
fn has_label(tree: &Tree, statement: StmtId) -> bool {
    match tree[statement] {
        Stmt::Label => true,
        Stmt::Block(block) => (block.first.0..statement.0).any(|id| matches!(tree[StmtId(id)], Stmt::Label)),
        Stmt::If(list) => {
            let (arms, otherwise) = tree.list(list).as_chunks::<2>();
            arms.iter().map(|arm| &arm[1]).chain(otherwise).any(|&body| has_label(tree, StmtId(body)))
        }
        Stmt::Loop(id) => has_label(tree, tree[id].body),
        Stmt::Switch(id) => !tree[id].is_regular,
        _ => false,
    }
}
