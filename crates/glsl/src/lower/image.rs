//! Texture and image functions.

use tephrite_ir::{self as ir, ConstantKind, Decoration, Effects, Flags, GlobalKind, Intrinsic, TypeKind, Value};
use tephrite_spirv::{Version, capability, decoration, image_operands as operand, op, storage_class};

use super::place::{Place, Root};
use super::{Lowering, Values};
use crate::builtins::texture::{Action, Role, Variant};
use crate::builtins::{LAYOUTS, Signature};
use crate::check::MODE_ON_OUTPUT;
use crate::options::Stage;
use crate::qualifiers::{Key, flag};
use crate::tree::{ExprId, ExprKind};
use crate::types::{Image, ImageClass, Scalar, Type};

/// An opaque operand whose indices are evaluated. It is loaded last, as `OpSampledImage` must be beside its use.
pub(super) struct Handle {
    place: Place,
    /// The sampler of a constructor, and the type that it makes.
    sampler: Option<(Place, Type)>,
    nonuniform: bool,
}

/// The arguments of a texture function, by their roles.
#[derive(Default)]
struct Operands {
    coordinate: Option<Value>,
    /// The depth reference, the component to gather or the texel to store.
    second: Option<Value>,
    /// SPIR-V's image operands, each with its bit of the mask.
    optional: smallvec::SmallVec<[(u32, Option<Value>); 4]>,
    texel: Option<Place>,
}

impl Operands {
    fn take(&mut self, bit: u32) -> Option<Value> {
        let index = self.optional.iter().position(|operand| operand.0 == bit)?;
        self.optional.remove(index).1
    }

    fn has(&self, bits: u32) -> bool {
        self.optional.iter().any(|operand| operand.0 & bits != 0)
    }
}

impl Lowering<'_> {
    pub(super) fn handle(&mut self, id: ExprId) -> Handle {
        match self.shader[id].kind {
            ExprKind::Nonuniform(inner) => {
                let handle = self.handle(inner);
                Handle { nonuniform: true, place: Place::nonuniform(handle.place), ..handle }
            }
            ExprKind::Construct(list) => {
                let [place, sampler] = [0, 1].map(|index| self.place(self.shader.arguments(list)[index]));
                Handle {
                    nonuniform: place.nonuniform || sampler.nonuniform,
                    place,
                    sampler: Some((sampler, self.shader[id].ty)),
                }
            }
            _ => {
                let place = self.place(id);
                Handle { nonuniform: place.nonuniform, place, sampler: None }
            }
        }
    }

    /// An instruction whose result is as uniform as a handle.
    fn derive(&mut self, handle: &Handle, opcode: u16, ty: ir::Type, operands: &[Value]) -> Value {
        let outer =
            std::mem::replace(&mut self.flags, if handle.nonuniform { Flags::NON_UNIFORM } else { Flags::NONE });
        let value = self.instruction(opcode, Effects::Reads, ty, operands);
        self.flags = outer;
        value
    }

    pub(super) fn open_handle(&mut self, handle: &Handle) -> Value {
        let image = self.load(&handle.place);
        let Some((sampler, ty)) = &handle.sampler else { return image };
        let ty = self.ty(*ty);
        if self.options.auto_combined_image_sampler || !matches!(self.b.kind(ty), TypeKind::SampledImage(_)) {
            return image;
        }
        let sampler = self.load(sampler);
        self.derive(handle, op::SampledImage, ty, &[image, sampler])
    }

    /// The image without its sampler.
    fn bare_image(&mut self, handle: &Handle) -> Value {
        let loaded = self.load(&handle.place);
        match self.b.kind(self.b.type_of(loaded)) {
            TypeKind::SampledImage(image) => self.derive(handle, op::Image, image, &[loaded]),
            _ => loaded,
        }
    }

    pub(super) fn has_derivatives(&self) -> bool {
        let groups = || {
            self.shader.layout.all(Key::Mode).any(|mode| LAYOUTS.row(mode & !MODE_ON_OUTPUT).word(1) == "derivatives")
        };
        self.shader.dialect.stage == Stage::Fragment || groups()
    }

    fn texture_operands(
        &mut self,
        variant: Variant,
        roles: impl Iterator<Item = Role>,
        arguments: &[ExprId],
    ) -> Operands {
        let mut all = Operands::default();
        for (role, &argument) in roles.zip(arguments) {
            if role == Role::Texel && variant.sparse {
                all.texel = Some(self.place(argument));
                continue;
            }
            let value = self.value(argument);
            let bit = match role {
                Role::Coordinate => {
                    all.coordinate = Some(value);
                    continue;
                }
                Role::Reference | Role::Component | Role::Texel => {
                    all.second = Some(value);
                    continue;
                }
                Role::Bias => operand::Bias,
                Role::Lod => operand::Lod,
                Role::Gradient => operand::Grad,
                Role::Offset if value.is_constant() && !self.b.is_undefined(value) => operand::ConstOffset,
                Role::Offset => operand::Offset,
                Role::Offsets => operand::ConstOffsets,
                Role::Sample => operand::Sample,
                Role::MinLod => operand::MinLod,
            };
            all.optional.push((bit, Some(value)));
        }
        if all.has(operand::Offset | operand::ConstOffsets) {
            self.need(capability::ImageGatherExtended);
        }
        all
    }

    pub(super) fn texture(&mut self, id: ExprId, signature: &Signature, arguments: &[ExprId]) -> Value {
        let variant = Variant::parse(signature.recipe);
        let coordinate = arguments.get(1).map(|&coordinate| self.shader[coordinate].ty);
        let image = self.shader[arguments[0]].ty.image().expect("the call was checked");
        let prototype = variant.prototype(image, coordinate).expect("the call was checked");
        let handle = self.handle(arguments[0]);
        let mut all =
            self.texture_operands(variant, prototype.parameters.iter().map(|parameter| parameter.0), &arguments[1..]);
        self.enter(id);
        if variant.action == Action::QueryLod && !self.has_derivatives() {
            return self.b.zero(ir::Type::F32.with_lanes(2));
        }
        if image.class == ImageClass::Subpass {
            all.coordinate = Some(self.b.zero(ir::Type::I32.with_lanes(2)));
        }
        let (opcode, effects) = self.texture_instruction(variant, image, &handle.place, &mut all);
        let mut operands = Values::new();
        operands.push(if variant.needs_sampler() { self.open_handle(&handle) } else { self.bare_image(&handle) });
        operands.extend(
            all.coordinate.into_iter().chain(all.second).chain(variant.pattern.map(|pattern| self.b.u32(pattern))),
        );
        if !all.optional.is_empty() {
            all.optional.sort_by_key(|operand| operand.0);
            operands.push(self.b.literal(all.optional.iter().fold(0, |mask, operand| mask | operand.0)));
            operands.extend(all.optional.iter().filter_map(|operand| operand.1));
        }
        let texel = if variant.action == Action::Store { ir::Type::VOID } else { self.ty(prototype.texel) };
        let Some(destination) = all.texel else { return self.instruction(opcode, effects, texel, &operands) };
        self.need(capability::SparseResidency);
        let sparse = match opcode {
            op::ImageRead => op::ImageSparseRead,
            _ => opcode + (op::ImageSparseSampleImplicitLod - op::ImageSampleImplicitLod),
        };
        let pair = self.tuple(&[ir::Type::I32, texel]);
        let pair = self.instruction(sparse, effects, pair, &operands);
        let texel = self.extract(pair, 1);
        self.store(&destination, texel);
        self.extract(pair, 0)
    }

    /// Chooses the instruction, and puts the operands in the form that it takes.
    fn texture_instruction(
        &mut self,
        variant: Variant,
        image: Image,
        place: &Place,
        all: &mut Operands,
    ) -> (u16, Effects) {
        if matches!(variant.action, Action::Size | Action::Levels | Action::Samples | Action::QueryLod) {
            self.need(capability::ImageQuery);
        }
        let opcode = match variant.action {
            Action::Sample => return self.sampling(variant, image, all),
            Action::Load | Action::Store => {
                return self.storage_access(variant.action == Action::Store, image, place, all);
            }
            Action::QueryLod => return (op::ImageQueryLod, Effects::Reads),
            Action::Size => {
                all.second = all.take(operand::Lod);
                if all.second.is_some() { op::ImageQuerySizeLod } else { op::ImageQuerySize }
            }
            Action::Levels => op::ImageQueryLevels,
            Action::Samples => op::ImageQuerySamples,
            Action::Fetch => op::ImageFetch,
            Action::Gather => {
                if all.has(operand::Bias | operand::Lod) {
                    self.need(capability::ImageGatherBiasLodAMD);
                }
                all.second = all.second.or(Some(self.b.u32(0)));
                if let Some(pattern) = variant.pattern {
                    let is_linear = pattern == tephrite_spirv::gather_modes::Gather4x1QCOM;
                    self.need(if is_linear {
                        capability::ImageGatherLinearQCOM
                    } else {
                        capability::ImageGatherExtendedModesQCOM
                    });
                    return (op::ImageGatherQCOM, Effects::Reads);
                }
                return (if image.shadow { op::ImageDrefGather } else { op::ImageGather }, Effects::Reads);
            }
            Action::FragmentMask | Action::Fragment => {
                self.need(capability::FragmentMaskAMD);
                all.second = all.take(operand::Sample);
                return (
                    if all.second.is_some() { op::FragmentFetchAMD } else { op::FragmentMaskFetchAMD },
                    Effects::Reads,
                );
            }
        };
        (opcode, Effects::Pure)
    }

    fn sampling(&mut self, variant: Variant, image: Image, all: &mut Operands) -> (u16, Effects) {
        let coordinate = all.coordinate.expect("sampling has a coordinate");
        let last = self.b.type_of(coordinate).lanes() - 1;
        if image.shadow && all.second.is_none() {
            all.second = Some(self.extract(coordinate, if variant.projective { 2 } else { last }));
        }
        if variant.projective && last > image.axes() {
            all.coordinate = Some(self.b.swizzle(coordinate, (0..image.axes()).chain([last])));
        }
        // Without derivatives, the level is the base or its lower bound.
        if !all.has(operand::Lod | operand::Grad) && !self.has_derivatives() {
            let level = all.take(operand::MinLod).or(all.take(operand::Bias)).unwrap_or(self.b.f32(0.0));
            all.optional.push((operand::Lod, Some(level)));
        }
        let explicit = all.has(operand::Lod | operand::Grad);
        let opcode = op::ImageSampleImplicitLod
            + u16::from(explicit)
            + 2 * u16::from(image.shadow)
            + 4 * u16::from(variant.projective);
        (opcode, if explicit { Effects::Pure } else { Effects::Reads })
    }

    fn storage_access(&mut self, writes: bool, image: Image, place: &Place, all: &mut Operands) -> (u16, Effects) {
        if image.class == ImageClass::Storage
            && matches!(self.b.kind(place.stored), TypeKind::Image(stored) if stored.format == 0)
        {
            self.need(if writes {
                capability::StorageImageWriteWithoutFormat
            } else {
                capability::StorageImageReadWithoutFormat
            });
        }
        let scope = self.coherence_scope(place);
        all.optional.extend(
            scope.map(|scope| {
                (if writes { operand::MakeTexelAvailable } else { operand::MakeTexelVisible }, Some(scope))
            }),
        );
        let (has, in_model) = (|qualifier| place.qualifiers & qualifier != 0, self.module.vulkan_memory_model);
        let bare = [
            (operand::NonPrivateTexel, scope.is_some() || has(flag::NONPRIVATE)),
            (operand::VolatileTexel, in_model && has(flag::VOLATILE)),
            (operand::SignExtend, self.has_version(Version::V1_4) && image.scalar.is_signed()),
            (operand::ZeroExtend, self.has_version(Version::V1_4) && matches!(image.scalar, Scalar::U32 | Scalar::U64)),
            (operand::Nontemporal, self.has_version(Version::V1_6) && has(flag::NONTEMPORAL)),
        ];
        all.optional.extend(bare.iter().filter(|operand| operand.1).map(|operand| (operand.0, None)));
        match writes {
            true => (op::ImageWrite, Effects::Writes),
            false => (op::ImageRead, if has(flag::VOLATILE) { Effects::Writes } else { Effects::Reads }),
        }
    }

    /// A function of `GL_QCOM_image_processing`. A device must know which descriptors its weights and blocks come from.
    pub(super) fn filter(&mut self, id: ExprId, signature: &Signature, arguments: &[ExprId]) -> Value {
        let evaluate = |&argument: &ExprId| match self.shader[argument].ty.is_opaque() {
            true => Ok(self.handle(argument)),
            false => Err(self.value(argument)),
        };
        let mut evaluated: Vec<Result<Handle, Value>> = arguments.iter().map(evaluate).collect();
        self.enter(id);
        let intrinsic = self.recipe_intrinsic(signature, Scalar::F32);
        let has_window =
            matches!(intrinsic.opcode, op::ImageBlockMatchWindowSADQCOM | op::ImageBlockMatchWindowSSDQCOM);
        for (index, handle) in evaluated.iter_mut().flatten().enumerate() {
            if handle.place.view.is_some() || (has_window && handle.sampler.is_none() && !handle.place.is_whole()) {
                self.fail(
                    "this function takes nothing from a heap, and from arrays only separate textures and samplers",
                );
            }
            match intrinsic.opcode {
                op::ImageSampleWeightedQCOM if index == 1 => {
                    self.mark(&mut handle.place, decoration::WeightTextureQCOM)
                }
                op::ImageSampleWeightedQCOM | op::ImageBoxFilterQCOM => {}
                _ => self.mark(&mut handle.place, decoration::BlockMatchTextureQCOM),
            }
            if has_window {
                let sampler = handle.sampler.as_mut().map_or(&mut handle.place, |sampler| &mut sampler.0);
                self.mark(sampler, decoration::BlockMatchSamplerQCOM);
            }
        }
        let operands: Values = evaluated
            .iter()
            .map(|it| it.as_ref().map_or_else(|&value| value, |handle| self.open_handle(handle)))
            .collect();
        self.intrinsic(intrinsic, ir::Type::F32.with_lanes(4), &operands)
    }

    /// Decorates the variable that a descriptor is, or else the pointer to it.
    fn mark(&mut self, place: &mut Place, kind: u32) {
        let pointer = self.pointer(place);
        let Some(ConstantKind::Global { id, .. }) = self.b.constant(pointer).map(|it| it.kind) else {
            let chain = Intrinsic { decoration: Some(kind), ..Intrinsic::core(op::AccessChain, Effects::Pure) };
            let marked = self.intrinsic(chain, self.b.type_of(pointer), &[pointer]);
            *place = Place::new(Root::Pointer(marked), place.ty, place.stored, place.class);
            return;
        };
        if let GlobalKind::Typed { decorations, .. } = &mut self.b.globals[id.0 as usize].kind
            && decorations.iter().all(|known| known.kind != kind)
        {
            decorations.push(Decoration::new(kind, &[]));
        }
    }

    pub(super) fn image_atomic(&mut self, id: ExprId, signature: &Signature, arguments: &[ExprId]) -> Value {
        let image = self.shader[arguments[0]].ty.image().expect("the call was checked");
        let handle = self.handle(arguments[0]);
        let mut values: Values = arguments[1..].iter().map(|&argument| self.value(argument)).collect();
        self.enter(id);
        if !image.multisampled {
            values.insert(1, self.b.u32(0));
        }
        let value = Some(self.shader[id].ty).filter(|&ty| ty != Type::VOID).unwrap_or(Type::scalar(image.scalar));
        let (texel, variable) = (self.ty(value), self.pointer(&handle.place));
        let ty = self.b.pointer_type(storage_class::Image, texel);
        let pointer = if handle.place.view.is_some() {
            let (untyped, image) =
                (self.b.pointer_type(storage_class::Image, ir::Type::VOID), self.b.type_operand(handle.place.stored));
            self.derive(&handle, op::UntypedImageTexelPointerEXT, untyped, &[image, variable, values[0], values[1]])
        } else {
            self.derive(&handle, op::ImageTexelPointer, ty, &[variable, values[0], values[1]])
        };
        self.atomic(signature, pointer, &handle.place, &values[2..], value)
    }
}
