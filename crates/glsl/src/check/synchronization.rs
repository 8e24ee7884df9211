//! The scopes, semantics and operands of barriers and atomics (GLSL 8.11, 8.16 and `GL_KHR_memory_scope_semantics`).

use tephrite_source::Span;
use tephrite_spirv::{memory_semantics as semantics, op};

use super::builtin_call::demand;
use crate::builtins::{Form, Mode};
use crate::parse::Parser;
use crate::qualifiers::Storage;
use crate::tree::{ExprId, ExprKind, SignatureId};
use crate::types::{Scalar, Type};

impl Parser<'_> {
    /// Checks a pair of arguments that give storage classes and semantics (`GL_KHR_memory_scope_semantics`).
    fn check_semantics(&mut self, pair: &[ExprId], forbidden: u32) -> Result<(u32, u32), String> {
        const ORDERS: u32 = semantics::Acquire | semantics::Release | semantics::AcquireRelease;
        const CLASSES: u32 =
            semantics::UniformMemory | semantics::WorkgroupMemory | semantics::ImageMemory | semantics::OutputMemory;
        const EXTRAS: u32 = semantics::MakeAvailable | semantics::MakeVisible | semantics::Volatile;
        let [classes, given] = [0, 1].map(|index| self.shader.integer(pair[index]).map(|value| value as u32));
        let (classes, given) = classes.zip(given).ok_or("needs semantics that no specialization changes")?;
        demand(classes & !CLASSES == 0 && given & !(ORDERS | EXTRAS) == 0, "is given semantics that do not exist")?;
        demand(given & forbidden == 0, "cannot have these semantics")?;
        demand((given & ORDERS).count_ones() <= 1, "can have only one of acquire, release and acquire-release")?;
        demand((given & ORDERS == 0) == (classes == 0), "needs both storage classes and an order, or neither")?;
        let lacks = |order: u32| given & (order | semantics::AcquireRelease) == 0;
        demand(
            given & semantics::MakeAvailable == 0 || !lacks(semantics::Release),
            "makes writes available only with release",
        )?;
        demand(
            given & semantics::MakeVisible == 0 || !lacks(semantics::Acquire),
            "makes writes visible only with acquire",
        )?;
        self.shader.requests.vulkan_memory_model |= given & EXTRAS != 0 || classes & semantics::OutputMemory != 0;
        Ok((classes, given))
    }

    fn note_scope(&mut self, scope: ExprId) -> Result<(), String> {
        let scope = self.shader.integer(scope);
        self.shader.requests.vulkan_memory_model |= scope == Some(tephrite_spirv::scope::QueueFamily.into());
        let has_workgroup = self.stage().has_workgroups() || self.stage() == crate::Stage::TessellationControl;
        demand(
            has_workgroup || scope != Some(tephrite_spirv::scope::Workgroup.into()),
            "cannot have a work-group's scope in this stage",
        )?;
        demand(scope.is_none_or(|scope| (1..=6).contains(&scope)), "is given a scope that does not exist")
    }

    pub(super) fn check_barrier(&mut self, id: SignatureId, arguments: &[ExprId]) -> Result<(), String> {
        let Some(first) = arguments.len().checked_sub(2) else { return Ok(()) };
        arguments[..first].iter().try_for_each(|&scope| self.note_scope(scope))?;
        let forbidden = match self.shader[id].row.name {
            "controlBarrierArrive" => semantics::Acquire | semantics::AcquireRelease,
            "controlBarrierWait" => semantics::Release | semantics::AcquireRelease,
            _ => 0,
        };
        let (classes, _) = self.check_semantics(&arguments[first..], forbidden | semantics::Volatile)?;
        demand(classes != 0 || self.shader[id].form != Form::Fence, "needs an order and storage classes")
    }

    /// Checks an atomic's type, and the scope and semantics in `ordering` if they are given.
    pub(super) fn check_atomic_operation(
        &mut self,
        opcode: u16,
        ty: Type,
        ordering: &[ExprId],
        span: Span,
    ) -> Result<(), String> {
        let availability = match ty.as_scalar() {
            Some(Scalar::I64 | Scalar::U64) if ordering.is_empty() => {
                "EXT_shader_atomic_int64 NV_shader_atomic_int64 EXT_shader_image_int64"
            }
            Some(Scalar::F16) => "EXT_shader_atomic_float2",
            Some(Scalar::F32 | Scalar::F64) if matches!(opcode, op::AtomicSMin | op::AtomicSMax) => {
                "EXT_shader_atomic_float2"
            }
            Some(Scalar::F32 | Scalar::F64) => "EXT_shader_atomic_float",
            _ => "",
        };
        self.require(span, "an atomic operation on this type", availability);
        let Some((&scope, pairs)) = ordering.split_first() else { return Ok(()) };
        self.require(span, "a scope for an atomic operation", "KHR_memory_scope_semantics");
        self.note_scope(scope)?;
        let (no_acquire, no_release) =
            (semantics::Acquire | semantics::AcquireRelease, semantics::Release | semantics::AcquireRelease);
        let forbidden = match opcode {
            op::AtomicLoad => no_release,
            op::AtomicStore => no_acquire,
            _ => 0,
        };
        let (classes, equal) = self.check_semantics(pairs, forbidden)?;
        if opcode == op::AtomicCompareExchange {
            let (unequal_classes, unequal) = self.check_semantics(&pairs[2..], no_release)?;
            let stronger = (unequal & semantics::Acquire != 0 && equal & no_acquire == 0)
                || unequal & !equal & semantics::MakeVisible != 0
                || unequal_classes & !classes != 0;
            demand(
                !stronger && (equal ^ unequal) & semantics::Volatile == 0,
                "cannot ask more when it fails than when it succeeds",
            )?;
        }
        Ok(())
    }

    pub(super) fn check_atomic(&mut self, id: SignatureId, arguments: &[ExprId], span: Span) -> Result<(), String> {
        let (memory, opcode) = (arguments[0], self.shader[id].opcode());
        let is_shared =
            matches!(self.access_storage(memory), Some(Storage::Buffer | Storage::Shared | Storage::TaskPayload));
        demand(is_shared, "works only on buffers and shared variables")?;
        demand(
            !matches!(self.shader[memory].kind, ExprKind::Swizzle(_, swizzle) if swizzle.len > 1),
            "cannot work on a swizzle",
        )?;
        demand(opcode == op::AtomicLoad || self.check_writable(memory), "")?;
        let ordering = (0..arguments.len()).find(|&index| self.shader[id].mode(index) == Mode::Constant);
        self.check_atomic_operation(opcode, self.ty(memory), &arguments[ordering.unwrap_or(arguments.len())..], span)
    }
}
