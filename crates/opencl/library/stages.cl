// What graphics stages written in C can do besides computing.

template <(NAME, OP): (dfdx, DPdx) (dfdy, DPdy) (fwidth, Fwidth), T: gen(float)>
public T __builtin_$NAME(T x) = spirv(OP, convergent);

template <(NAME, OP): (dfdx, DPdx) (dfdy, DPdy) (fwidth, Fwidth), (KIND, VARIANT): (fine, Fine) (coarse, Coarse),
          T: gen(float)>
public T __builtin_${NAME}_$KIND(T x) = spirv($OP$VARIANT, convergent, capability(DerivativeControl));

public void __builtin_discard(void) = spirv(Kill, terminates);
public void __builtin_emit_vertex(void) = spirv(EmitVertex, writes, capability(Geometry));
public void __builtin_end_primitive(void) = spirv(EndPrimitive, writes, capability(Geometry));

// Sampling at the level of detail that the derivatives of the coordinates give. The coordinates are Vulkan's.
template <(SUFFIX, E): (_, float) (i, int) (ui, uint), SAMPLED_IMAGES>
public ${E}4 __builtin_sample$SUFFIX(read_only I image, sampler_t sampler, float$COUNT at) =
    spirv(ImageSampleImplicitLod, whole, convergent, operands(sampled(image), at));

template <(SUFFIX, E): (_, float) (i, int) (ui, uint), SAMPLED_IMAGES>
public ${E}4 __builtin_sample$SUFFIX(read_only I image, sampler_t sampler, float$COUNT at, float bias) =
    spirv(ImageSampleImplicitLod, whole, convergent, operands(sampled(image), at, literal(image_operands::Bias), bias));

// These take SPIR-V's own scopes and semantics.
void aclspv_ctlbar(uint execution, uint memory, uint semantics) = ir(Barrier);
void aclspv_membar(uint memory, uint semantics) = ir(Fence);
