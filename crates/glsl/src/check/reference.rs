//! Conversions and arithmetic on buffer references (`GL_EXT_buffer_reference` and its additions).

use tephrite_source::{Span, TokenKind};

use crate::layout::Layout;
use crate::parse::Parser;
use crate::qualifiers::Key;
use crate::tree::{BinaryOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Scalar, StructId, Type};

impl Parser<'_> {
    /// The constant integer that a reference was made of.
    pub(super) fn constant_address(&self, reference: ExprId) -> Option<ExprId> {
        let ExprKind::Unary(UnaryOp::Convert, address) = self.shader[reference].kind else { return None };
        self.shader.types.reference(self.ty(reference)).and(self.shader.integer(address)).map(|_| address)
    }

    /// Converts between references and the integers that hold addresses. A constant address stays constant, which is
    /// how shaders learn a block's size: `uint64_t(Block(0ul) + 1)`.
    pub(super) fn convert_address(&mut self, value: ExprId, ty: Type, span: Span) -> ExprId {
        let value = self.constant_address(value).filter(|_| ty != Type::vector(Scalar::U32, 2)).unwrap_or(value);
        self.node(ExprKind::Unary(UnaryOp::Convert, value), ty, span)
    }

    /// `count` blocks as a number of bytes (`GL_EXT_buffer_reference2`).
    pub(super) fn reference_step(&mut self, block: StructId, count: Option<ExprId>, span: Span) -> ExprId {
        self.require(span, "arithmetic on a reference", "EXT_buffer_reference2");
        let (types, qualifiers) = (&self.shader.types, self.shader.types[block].block.clone().unwrap_or_default());
        let size = Layout::of(qualifiers.flags)
            .map_or(0, |layout| self.checks.measurer.struct_extent(types, block, layout).size);
        let is_sized = types[block].members.last().is_none_or(|member| !types.is_unsized(member.ty));
        self.ensure(is_sized, span, "a block that ends in an unsized array has no size to step by");
        let align = qualifiers.get(Key::ReferenceAlign).unwrap_or(16).into();
        let size = self.scalar_constant(Scalar::I64, size.div_ceil(align).wrapping_mul(align), span);
        let Some(count) = count else { return size };
        let count = self.convert(count, Scalar::I64);
        self.node(ExprKind::Binary(BinaryOp::Multiply, count, size), self.ty(size), span)
    }

    pub(super) fn reference_arithmetic(
        &mut self,
        op: BinaryOp,
        token: TokenKind,
        left: ExprId,
        right: ExprId,
    ) -> ExprId {
        let (span, wide) = (self.between(left, right), Type::scalar(Scalar::I64));
        let swapped = op == BinaryOp::Add && self.ty(left).is_integer_scalar();
        let (reference, other) = if swapped { (right, left) } else { (left, right) };
        let ty = self.ty(reference);
        let Some(block) = self.shader.types.reference(ty) else { return self.mismatch(token, left, right) };
        let address = self.convert_address(reference, wide, span);
        if op == BinaryOp::Subtract && self.ty(other) == ty {
            let other = self.convert_address(other, wide, span);
            let bytes = self.node(ExprKind::Binary(op, address, other), wide, span);
            let step = self.reference_step(block, None, span);
            return self.node(ExprKind::Binary(BinaryOp::Divide, bytes, step), wide, span);
        }
        if !matches!(op, BinaryOp::Add | BinaryOp::Subtract) || !self.ty(other).is_integer_scalar() {
            return self.mismatch(token, left, right);
        }
        let bytes = self.reference_step(block, Some(other), span);
        let (first, second) = if swapped { (bytes, address) } else { (address, bytes) };
        let moved = self.node(ExprKind::Binary(op, first, second), wide, span);
        self.convert_address(moved, ty, span)
    }
}
