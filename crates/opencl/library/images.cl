// Image functions (6.15.15), with the reads of cl_khr_mipmap_image.

// Each image with the lanes of OpenCL's coordinates, those that Vulkan takes of them, and how many those are.
#define COLOUR_IMAGES \
    (image2d_t, 2, .xy, 2) (image3d_t, 4, .xyz, 3) (image2d_array_t, 4, .xyz, 3) (image1d_t, _, _, _) \
    (image1d_array_t, 2, .xy, 2)
#define DEPTH_IMAGES (image2d_depth_t, 2, .xy, 2) (image2d_array_depth_t, 4, .xyz, 3)
#define BUFFER_IMAGES (image1d_buffer_t, _, _, _)
#define ALL_IMAGES (I, N, USED, COUNT): COLOUR_IMAGES DEPTH_IMAGES BUFFER_IMAGES
#define SAMPLED_IMAGES (I, N, USED, COUNT): COLOUR_IMAGES DEPTH_IMAGES
#define ACCESSES read_only write_only read_write

// Each function's suffix with the type of the image's texel, that of the function's, and the lanes that it takes.
#define TEXELS (SUFFIX, E, T, LANES): (f, float, float4, _) (i, int, int4, _) (ui, uint, uint4, _) \
    (h, float, half4, _) (f, float, float, .x)
#define IS_DEPTH (I in image2d_depth_t image2d_array_depth_t)
#define HAS_TEXEL (IS_DEPTH && T == float || !IS_DEPTH && T != float)

#define LEVEL literal(image_operands::Lod)

template <E: float int uint, SAMPLED_IMAGES>
${E}4 __read_$E(read_only I image, int$COUNT at) = spirv(ImageFetch, whole, reads, operands(image, at, LEVEL, 0));
template <E: float int uint>
${E}4 __read_$E(read_only image1d_buffer_t image, int at) = spirv(ImageFetch, whole, reads);
template <E: float int uint, ALL_IMAGES>
${E}4 __read_$E(read_write I image, int$COUNT at) =
    spirv(ImageRead, whole, reads, capability(StorageImageReadWithoutFormat));

template <ALL_IMAGES, TEXELS, ACCESS: read_only read_write> when (HAS_TEXEL)
inline T read_image$SUFFIX(ACCESS I image, int$N at) {
    ${E}4 texel = __read_$E(image, at USED);
#if swap_bgra_buffers && I == image1d_buffer_t
    if (get_image_channel_order(image) == CLK_BGRA) texel = texel.zyxw;
#endif
    return convert_$T(texel LANES);
}

template <E: float int uint, ALL_IMAGES, ACCESS: write_only read_write>
void __write(ACCESS I image, int$COUNT at, ${E}4 texel) =
    spirv(ImageWrite, whole, writes, capability(StorageImageWriteWithoutFormat));

template <ALL_IMAGES, TEXELS, ACCESS: write_only read_write, W = like(E, T)> when (HAS_TEXEL)
inline void write_image$SUFFIX(ACCESS I image, int$N at, T texel) { __write(image, at USED, (${E}4)convert_$W(texel)); }

// The size, with the number of layers last.
template <SAMPLED_IMAGES>
int$COUNT __size(read_only I image) = spirv(ImageQuerySizeLod, whole, capability(ImageQuery), operands(image, 0));
template <ALL_IMAGES, ACCESS: ACCESSES> when (ACCESS != read_only || I == image1d_buffer_t)
int$COUNT __size(ACCESS I image) = spirv(ImageQuerySize, whole, capability(ImageQuery));

template <ALL_IMAGES, ACCESS: ACCESSES> inline int get_image_width(ACCESS I image) {
#if I in image1d_t image1d_buffer_t
    return __size(image);
#else
    return __size(image).x;
#endif
}

#define PLANAR_IMAGES image2d_t image2d_array_t image2d_depth_t image2d_array_depth_t

template <I: PLANAR_IMAGES image3d_t, ACCESS: ACCESSES>
inline int get_image_height(ACCESS I image) { return __size(image).y; }
template <ACCESS: ACCESSES> inline int get_image_depth(ACCESS image3d_t image) { return __size(image).z; }
template <I: PLANAR_IMAGES, ACCESS: ACCESSES> inline int2 get_image_dim(ACCESS I image) { return __size(image).xy; }
template <ACCESS: ACCESSES> inline int4 get_image_dim(ACCESS image3d_t image) { return (int4)(__size(image), 0); }

template <(I, LAYERS): (image1d_array_t, y) (image2d_array_t, z) (image2d_array_depth_t, z), ACCESS: ACCESSES>
inline size_t get_image_array_size(ACCESS I image) { return __size(image).LAYERS; }

template <ALL_IMAGES, ACCESS: ACCESSES> int get_image_channel_order(ACCESS I image) = query(ChannelOrder);
template <ALL_IMAGES, ACCESS: ACCESSES> int get_image_channel_data_type(ACCESS I image) = query(ChannelType);
template <SAMPLED_IMAGES>
int get_image_num_mip_levels(read_only I image) = spirv(ImageQueryLevels, whole, capability(ImageQuery));

template <(KIND, SAMPLER): (_, sampled) (_normalized, sampled_normalized), E: float int uint, SAMPLED_IMAGES>
${E}4 __sample${KIND}_$E(read_only I image, sampler_t sampler, float$COUNT at, float level) =
    spirv(ImageSampleExplicitLod, whole, reads, operands(SAMPLER(image), at, LEVEL, level));

uint __sampler_mask(sampler_t sampler) = query(SamplerMask);
uint __is_literal(sampler_t sampler) = query(IsLiteralSampler);

bool __samples_volumes(void) = special(SamplesVolumes);

// Vulkan takes unnormalized coordinates only for plain 1D and 2D images, so for volumes and arrays they are scaled
// here. The host then binds a normalized sampler in place of the argument, which the plain images may share. Aiming at
// the middle of the nearest texel keeps the rounding of the division from picking its neighbour.
template <SAMPLED_IMAGES, TEXELS> when (HAS_TEXEL)
inline T __read_scaled$SUFFIX(read_only I image, sampler_t sampler, float$N at) {
    float$COUNT point = at USED;
    uint mask = __sampler_mask(sampler);
    if (!(mask & CLK_NORMALIZED_COORDS_TRUE)) {
        point = (mask & CLK_FILTER_LINEAR ? point : __floor(point) + 0.5f) / convert_float$COUNT(__size(image));
#if I == image1d_array_t
        point.y = at.y;
#elif I in image2d_array_t image2d_array_depth_t
        point.z = at.z;
#endif
    }
    return convert_$T(__sample_normalized_$E(image, sampler, point, 0.0f) LANES);
}

// Sampling by fetches, as "Image Addressing and Filtering" in the specification defines it.
// Each image with the lanes of Vulkan's coordinates, how many those are, and how many of them are not a layer.
#define FILTERED_IMAGES (I, USED, COUNT, AXES): \
    (image1d_t, .x, _, 1) (image1d_array_t, .xy, 2, 1) (image2d_t, .xy, 2, 2) (image2d_depth_t, .xy, 2, 2) \
    (image2d_array_t, .xyz, 3, 2) (image2d_array_depth_t, .xyz, 3, 2) (image3d_t, .xyz, 3, 3)
#define ADDRESSING (mask & 0xe)

template <E: float int uint, FILTERED_IMAGES> inline ${E}4 __texel_$E(read_only I image, uint mask, int4 at, int4 size) {
    if (ADDRESSING == CLK_ADDRESS_REPEAT) at = at < 0 ? at + size : at >= size ? at - size : at;
    int4 inside = clamp(at, 0, size - 1);
    ${E}4 texel = __read_$E(image, inside USED);
    return ADDRESSING == CLK_ADDRESS_CLAMP && any(at != inside) ? (${E}4)0 : texel;
}

template <E: float int uint, FILTERED_IMAGES> inline ${E}4 __filter_$E(read_only I image, uint mask, float$COUNT given) {
    int4 size = 1, is_axis = (int4)(0, 1, 2, 3) < AXES;
    float4 at = 0;
    size USED = __size(image);
    at USED = given;
    int4 layer = clamp(convert_int4(rint(at)), 0, size - 1);
    if (ADDRESSING == CLK_ADDRESS_REPEAT) at -= floor(at);
    if (ADDRESSING == CLK_ADDRESS_MIRRORED_REPEAT) at = fabs(at - 2.0f * rint(0.5f * at));
    if (mask & CLK_NORMALIZED_COORDS_TRUE) at *= convert_float4(size);
#if E == float
    if (mask & CLK_FILTER_LINEAR) {
        float4 first = floor(at - 0.5f), fraction = at - 0.5f - first, sum = 0;
        for (int corner = 0; corner < 1 << AXES; corner++) {
            int4 step = (int4)corner >> (int4)(0, 1, 2, 3) & 1;
            float4 weights = is_axis ? (step == 1 ? fraction : 1.0f - fraction) : (float4)1;
            sum += weights.x * weights.y * weights.z * __texel_$E(image, mask, is_axis ? convert_int4(first) + step : layer, size);
        }
        return sum;
    }
#endif
    return __texel_$E(image, mask, is_axis ? convert_int4(floor(at)) : layer, size);
}

template <SAMPLED_IMAGES, TEXELS> when (HAS_TEXEL)
inline T read_image$SUFFIX(read_only I image, sampler_t sampler, float$N at) {
#if native_samplers && I in image1d_t image2d_t image2d_depth_t
    if (__samples_volumes() && !__is_literal(sampler)) return __read_scaled$SUFFIX(image, sampler, at);
    return convert_$T(__sample_$E(image, sampler, at USED, 0.0f) LANES);
#elif native_samplers
    return __read_scaled$SUFFIX(image, sampler, at);
#else
    return convert_$T(__filter_$E(image, __sampler_mask(sampler), at USED) LANES);
#endif
}

// With integer coordinates the sampler is unnormalized and takes the nearest texel. A quarter moves the point off the
// texel's edge, and does not change which layer is nearest.
template <SAMPLED_IMAGES, TEXELS> when (HAS_TEXEL)
inline T read_image$SUFFIX(read_only I image, sampler_t sampler, int$N at) {
    return read_image$SUFFIX(image, sampler, convert_float$N(at) + 0.25f);
}

template <SAMPLED_IMAGES, TEXELS> when (HAS_TEXEL)
inline T read_image$SUFFIX(read_only I image, sampler_t sampler, float$N at, float level) {
    return convert_$T(__sample_$E(image, sampler, at USED, level) LANES);
}

// Each image with the lanes of its coordinates as above, and then the same for its gradients.
#define GRADIENTS (I, N, USED, COUNT, G, G_USED, G_COUNT): \
    (image1d_t, _, _, _, _, _, _) (image1d_array_t, 2, .xy, 2, _, _, _) (image2d_t, 2, .xy, 2, 2, .xy, 2) \
    (image2d_depth_t, 2, .xy, 2, 2, .xy, 2) (image2d_array_t, 4, .xyz, 3, 2, .xy, 2) \
    (image2d_array_depth_t, 4, .xyz, 3, 2, .xy, 2) (image3d_t, 4, .xyz, 3, 4, .xyz, 3)

template <E: float int uint, GRADIENTS>
${E}4 __sample_$E(read_only I image, sampler_t sampler, float$COUNT at, float$G_COUNT along_x, float$G_COUNT along_y) =
    spirv(ImageSampleExplicitLod, whole, reads,
        operands(sampled(image), at, literal(image_operands::Grad), along_x, along_y));

template <GRADIENTS, TEXELS> when (HAS_TEXEL)
inline T read_image$SUFFIX(read_only I image, sampler_t sampler, float$N at, float$G along_x, float$G along_y) {
    return convert_$T(__sample_$E(image, sampler, at USED, along_x G_USED, along_y G_USED) LANES);
}
