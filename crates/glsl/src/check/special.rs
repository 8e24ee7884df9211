//! Specialization constants, and the operations on them that are constants too.

use smallvec::SmallVec;
use tephrite_source::{Name, Span};

use crate::parse::Parser;
use crate::tree::{BinaryOp, ExprId, ExprKind, Special, SpecialSource, UnaryOp};
use crate::types::Type;

pub(super) type SpecialKey = (std::mem::Discriminant<ExprKind>, Type, SmallVec<[u64; 8]>);

impl Parser<'_> {
    /// Makes a constant the default of a new specialization constant.
    pub(super) fn specialize(&mut self, value: ExprId, id: u32, name: Option<Name>, span: Span) -> ExprId {
        if let Some(earlier) = self.checks.constant_ids.insert(id, span) {
            self.error(span, format!("the `constant_id` {id} is already taken")).note(earlier, "here");
        }
        let (ty, default) = (self.ty(value), self.shader.value_offset(value).unwrap_or(0));
        let special = self.shader.add(Special { source: SpecialSource::Declared { id, name }, ty, default });
        self.leaf(ExprKind::Special(special), ty, span)
    }

    /// Whether `OpSpecConstantOp` or `OpSpecConstantComposite` can compute this in a shader.
    pub(super) fn is_special_operation(&self, kind: ExprKind, ty: Type) -> bool {
        let is_float = |ty: Type| ty.numeric().is_none_or(|numeric| numeric.scalar.is_float());
        match kind {
            ExprKind::Member(..) | ExprKind::Swizzle(..) => true,
            ExprKind::Index(_, index) => self.shader.integer(index).is_some(),
            ExprKind::Conditional(..) => ty.numeric().is_some_and(|numeric| numeric.columns == 1),
            ExprKind::Unary(UnaryOp::Convert, operand) => is_float(ty) == is_float(self.ty(operand)) && !ty.is_matrix(),
            ExprKind::Unary(UnaryOp::Bitcast, _) => false,
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, left, _) if ty == Type::BOOL => {
                self.ty(left).as_scalar().is_some_and(|scalar| !scalar.is_float())
            }
            ExprKind::Unary(_, operand) | ExprKind::Binary(_, operand, _) => !is_float(self.ty(operand)),
            ExprKind::Construct(_) => true,
            _ => false,
        }
    }

    pub(super) fn special_operation(&mut self, kind: ExprKind, ty: Type, default: u32) -> ExprKind {
        let lane = match kind {
            ExprKind::Swizzle(base, swizzle) if swizzle.len == 1 => Some((base, usize::from(swizzle.lanes[0]))),
            ExprKind::Index(base, index) => self.shader.integer(index).map(|index| (base, index as usize)),
            _ => None,
        };
        // So that `gl_WorkGroupSize.x` is the very constant that it was built from.
        if let Some((base, lane)) = lane
            && let ExprKind::Special(base) = self.shader[base].kind
            && let SpecialSource::Operation(ExprKind::Construct(parts)) = self.shader[base].source
            && self.shader.types.part_count(self.shader[base].ty) == Some(parts.len)
            && self.ty(self.shader.arguments(parts)[lane]) == ty
        {
            return self.shader[self.shader.arguments(parts)[lane]].kind;
        }
        let mut key: SmallVec<[u64; 8]> = smallvec::smallvec![match kind {
            ExprKind::Member(_, index) => index.into(),
            ExprKind::Swizzle(_, swizzle) => u32::from_le_bytes(swizzle.lanes).into(),
            ExprKind::Unary(op, _) => op as u64,
            ExprKind::Binary(op, ..) => op as u64,
            _ => 0,
        }];
        self.shader.for_each_operand(kind, |operand| match self.shader[operand].kind {
            ExprKind::Special(id) => key.extend([0, id.0.into()]),
            _ => {
                key.push(self.ty(operand).index() as u64);
                key.extend_from_slice(self.shader.value(operand).unwrap_or(&[]));
            }
        });
        let entry = self.checks.specials.entry((std::mem::discriminant(&kind), ty, key));
        ExprKind::Special(
            *entry.or_insert_with(|| self.shader.add(Special { source: SpecialSource::Operation(kind), ty, default })),
        )
    }
}
