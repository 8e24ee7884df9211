//! Images of every kind that OpenCL has, and cube maps. They have one mip level and stay in the general layout.

use std::sync::Arc;

use ash::vk;

use super::device::Owned;
use super::{Buffer, Device, ImageFormat};
use crate::error::{Doing, Result, fail};

/// The dimensions of an image. For arrays, the last of the sizes is the number of layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageKind {
    /// `image1d_t`
    D1,
    /// `image1d_array_t`
    D1Array,
    /// `image1d_buffer_t`
    Buffer,
    /// `image2d_t` and `image2d_depth_t`
    D2,
    /// `image2d_array_t` and `image2d_array_depth_t`
    D2Array,
    /// `image3d_t`
    D3,
    /// Six square layers.
    Cube,
    /// A multiple of six square layers.
    CubeArray,
}

impl ImageKind {
    /// How many sizes describe such an image.
    pub fn dimensions(self) -> usize {
        match self {
            ImageKind::D1 | ImageKind::Buffer => 1,
            ImageKind::D1Array | ImageKind::D2 => 2,
            ImageKind::D2Array | ImageKind::D3 | ImageKind::Cube | ImageKind::CubeArray => 3,
        }
    }
}

/// Pixels on a device, which stay there between launches. Clones name the same pixels.
#[derive(Clone)]
pub struct Image(Arc<Pixels>);

struct Pixels {
    storage: Storage,
    kind: ImageKind,
    size: [u32; 3],
    format: ImageFormat,
    /// What the device can do with the image, in the terms of images also when it is a buffer.
    abilities: vk::FormatFeatureFlags,
}

enum Storage {
    Texture(Texture),
    Texels { view: Owned<vk::BufferView>, buffer: Buffer },
}

/// A Vulkan image with its memory and a view of the whole of it.
pub(super) struct Texture {
    pub view: Owned<vk::ImageView>,
    raw: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
    extent: vk::Extent3D,
    whole: vk::ImageSubresourceRange,
}

impl Texture {
    pub fn new(device: &Device, info: &vk::ImageCreateInfo<'_>, view: vk::ImageViewCreateInfo<'_>) -> Result<Texture> {
        let info = info.mip_levels(1).samples(vk::SampleCountFlags::TYPE_1);
        let raw = device.own(unsafe { device.raw().create_image(&info, None) }.doing("create an image")?);
        let memory = device.allocate(unsafe { device.raw().get_image_memory_requirements(*raw) }, false)?;
        unsafe { device.raw().bind_image_memory(*raw, *memory, 0) }.doing("create an image")?;
        let aspect = match info.usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT) {
            true => vk::ImageAspectFlags::DEPTH,
            false => vk::ImageAspectFlags::COLOR,
        };
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(info.array_layers);
        let view = view.image(*raw).format(info.format).subresource_range(whole);
        let view = device.own(unsafe { device.raw().create_image_view(&view, None) }.doing("create an image")?);
        Ok(Texture { view, raw, _memory: memory, extent: info.extent, whole })
    }

    fn region(&self) -> [vk::BufferImageCopy; 1] {
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(self.whole.aspect_mask)
            .layer_count(self.whole.layer_count);
        [vk::BufferImageCopy::default().image_subresource(layers).image_extent(self.extent)]
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        use vk::PipelineStageFlags as Stage;
        let staging = Buffer::staging(&self.raw.device, bytes.len())?;
        staging.write(0, bytes)?;
        let discard = vk::ImageMemoryBarrier::default()
            .image(*self.raw)
            .subresource_range(self.whole)
            .new_layout(vk::ImageLayout::GENERAL)
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
        self.raw.device.submit(|raw, commands| unsafe {
            let flags = vk::DependencyFlags::empty();
            raw.cmd_pipeline_barrier(commands, Stage::ALL_COMMANDS, Stage::TRANSFER, flags, &[], &[], &[discard]);
            raw.cmd_copy_buffer_to_image(commands, staging.raw(), *self.raw, vk::ImageLayout::GENERAL, &self.region());
        })?;
        Ok(())
    }

    fn read(&self, len: usize) -> Result<Vec<u8>> {
        let staging = Buffer::staging(&self.raw.device, len)?;
        self.raw.device.submit(|raw, commands| unsafe {
            raw.cmd_copy_image_to_buffer(commands, *self.raw, vk::ImageLayout::GENERAL, staging.raw(), &self.region());
        })?;
        staging.read()
    }
}

impl Image {
    /// An image that holds `bytes`: rows without padding, then slices or layers. Sizes that `kind` lacks are 1.
    pub fn new(device: &Device, kind: ImageKind, size: [u32; 3], format: ImageFormat, bytes: &[u8]) -> Result<Image> {
        check_size(device, kind, size)?;
        if kind == ImageKind::Buffer {
            check_length(size, format, bytes)?;
            return Image::over_buffer(&Buffer::new(device, bytes)?, format);
        }
        let (vulkan_format, swizzle) = format.to_vulkan()?;
        let mut abilities = device.format_properties(vulkan_format).optimal_tiling_features;
        if swizzle.is_some() {
            // Vulkan applies a view's swizzle only when it samples.
            abilities &= !(vk::FormatFeatureFlags::STORAGE_IMAGE | vk::FormatFeatureFlags::COLOR_ATTACHMENT);
        }
        if !abilities.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE) {
            fail!(Device, "{} has no images of format {format}", device.adapter().name());
        }
        let mut usage = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        usage |= vk::ImageUsageFlags::SAMPLED;
        if abilities.contains(vk::FormatFeatureFlags::STORAGE_IMAGE) {
            usage |= vk::ImageUsageFlags::STORAGE;
        }
        if abilities.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT) && kind == ImageKind::D2 {
            usage |= vk::ImageUsageFlags::COLOR_ATTACHMENT;
        }
        let (info, view_type) = describe(kind, size);
        let view = vk::ImageViewCreateInfo::default().view_type(view_type).components(swizzle.unwrap_or_default());
        let texture = Texture::new(device, &info.format(vulkan_format).usage(usage), view)?;
        let image = Image(Arc::new(Pixels { storage: Storage::Texture(texture), kind, size, format, abilities }));
        image.write(bytes)?;
        Ok(image)
    }

    /// An `image1d_buffer_t` whose pixels are the bytes of `buffer`.
    pub fn over_buffer(buffer: &Buffer, format: ImageFormat) -> Result<Image> {
        use vk::FormatFeatureFlags as Can;
        let device = buffer.device();
        let size = [u32::try_from(buffer.len() / format.pixel_size()).unwrap_or(u32::MAX), 1, 1];
        check_size(device, ImageKind::Buffer, size)?;
        let (vulkan_format, swizzle) = format.to_vulkan()?;
        let features = device.format_properties(vulkan_format).buffer_features;
        if swizzle.is_some() || !features.contains(Can::UNIFORM_TEXEL_BUFFER | Can::STORAGE_TEXEL_BUFFER) {
            fail!(Device, "{} has no buffer images of format {format}", device.adapter().name());
        }
        let range = u64::from(size[0]) * format.pixel_size() as u64;
        let info = vk::BufferViewCreateInfo::default().buffer(buffer.raw()).format(vulkan_format).range(range);
        let view = device.own(unsafe { device.raw().create_buffer_view(&info, None) }.doing("create an image")?);
        let storage = Storage::Texels { view, buffer: buffer.clone() };
        let abilities = Can::SAMPLED_IMAGE | Can::STORAGE_IMAGE;
        Ok(Image(Arc::new(Pixels { storage, kind: ImageKind::Buffer, size, format, abilities })))
    }

    /// The dimensions.
    pub fn kind(&self) -> ImageKind {
        self.0.kind
    }

    /// The number of pixels or layers in each dimension.
    pub fn size(&self) -> [u32; 3] {
        self.0.size
    }

    /// The layout of a pixel.
    pub fn format(&self) -> ImageFormat {
        self.0.format
    }

    /// The device that holds the image.
    pub fn device(&self) -> &Device {
        match &self.0.storage {
            Storage::Texture(texture) => &texture.raw.device,
            Storage::Texels { buffer, .. } => buffer.device(),
        }
    }

    /// Replaces all the pixels.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        check_length(self.size(), self.format(), bytes)?;
        match &self.0.storage {
            Storage::Texture(texture) => texture.write(bytes),
            Storage::Texels { buffer, .. } => buffer.write(0, bytes),
        }
    }

    /// All the pixels.
    pub fn read(&self) -> Result<Vec<u8>> {
        let len = byte_length(self.size(), self.format());
        match &self.0.storage {
            Storage::Texture(texture) => texture.read(len),
            Storage::Texels { buffer, .. } => {
                let mut bytes = vec![0; len];
                buffer.read_into(0, &mut bytes)?;
                Ok(bytes)
            }
        }
    }

    /// Refuses a use that the device does not have for the image's format.
    pub(super) fn check_ability(&self, ability: vk::FormatFeatureFlags, verb: &str) -> Result<()> {
        if !self.0.abilities.contains(ability) {
            fail!(Device, "{} cannot {verb} images of format {}", self.device().adapter().name(), self.format());
        }
        Ok(())
    }

    pub(super) fn view(&self) -> Result<vk::ImageView> {
        match &self.0.storage {
            Storage::Texture(texture) => Ok(*texture.view),
            Storage::Texels { .. } => fail!(Argument, "a buffer image was given where another kind is needed"),
        }
    }

    pub(super) fn texel_view(&self) -> Result<vk::BufferView> {
        match &self.0.storage {
            Storage::Texels { view, .. } => Ok(**view),
            Storage::Texture(_) => fail!(Argument, "a buffer image is needed, and another kind was given"),
        }
    }
}

fn byte_length(size: [u32; 3], format: ImageFormat) -> usize {
    size.iter().fold(format.pixel_size(), |len, &side| len.saturating_mul(side as usize))
}

fn check_length(size: [u32; 3], format: ImageFormat, bytes: &[u8]) -> Result<()> {
    let ([x, y, z], len) = (size, byte_length(size, format));
    if bytes.len() != len {
        fail!(Argument, "{x}x{y}x{z} pixels of format {format} take {len} bytes, and {} were given", bytes.len());
    }
    Ok(())
}

fn check_size(device: &Device, kind: ImageKind, size: [u32; 3]) -> Result<()> {
    let limits = device.limits();
    let (layers, [x, y, z]) = (limits.max_image_array_layers, size);
    let largest = match kind {
        ImageKind::D1 | ImageKind::D1Array => [limits.max_image_dimension1_d, layers, 1],
        ImageKind::Buffer => [limits.max_texel_buffer_elements, 1, 1],
        ImageKind::D2 | ImageKind::D2Array => [limits.max_image_dimension2_d, limits.max_image_dimension2_d, layers],
        ImageKind::D3 => [limits.max_image_dimension3_d; 3],
        ImageKind::Cube | ImageKind::CubeArray => [limits.max_image_dimension_cube, x, layers],
    };
    if size.contains(&0) || size[kind.dimensions()..].iter().any(|&side| side != 1) {
        fail!(Argument, "{x}x{y}x{z} is not the size of an image of {} dimensions", kind.dimensions());
    }
    let whole_cubes = x == y && (z == 6 || kind == ImageKind::CubeArray && z.is_multiple_of(6));
    if matches!(kind, ImageKind::Cube | ImageKind::CubeArray) && !whole_cubes {
        fail!(Argument, "a cube map has six square layers, and {x}x{y}x{z} was given");
    }
    let mut sides = size.into_iter().zip(largest);
    sides.try_for_each(|(side, limit)| device.check_limit("pixels along one side of an image", side.into(), limit))
}

/// The parts of a Vulkan image's description that follow from its dimensions.
pub(super) fn describe(kind: ImageKind, [x, y, z]: [u32; 3]) -> (vk::ImageCreateInfo<'static>, vk::ImageViewType) {
    use vk::{ImageType as Type, ImageViewType as View};
    let (image_type, view_type, [height, depth, layers]) = match kind {
        ImageKind::D1 | ImageKind::Buffer => (Type::TYPE_1D, View::TYPE_1D, [1, 1, 1]),
        ImageKind::D1Array => (Type::TYPE_1D, View::TYPE_1D_ARRAY, [1, 1, y]),
        ImageKind::D2 => (Type::TYPE_2D, View::TYPE_2D, [y, 1, 1]),
        ImageKind::D2Array => (Type::TYPE_2D, View::TYPE_2D_ARRAY, [y, 1, z]),
        ImageKind::D3 => (Type::TYPE_3D, View::TYPE_3D, [y, z, 1]),
        ImageKind::Cube => (Type::TYPE_2D, View::CUBE, [y, 1, z]),
        ImageKind::CubeArray => (Type::TYPE_2D, View::CUBE_ARRAY, [y, 1, z]),
    };
    let mut info = vk::ImageCreateInfo::default().image_type(image_type).array_layers(layers);
    info.extent = vk::Extent3D { width: x, height, depth };
    if matches!(kind, ImageKind::Cube | ImageKind::CubeArray) {
        info.flags = vk::ImageCreateFlags::CUBE_COMPATIBLE;
    }
    (info, view_type)
}
