//! The runner's images and samplers as wgpu's.

use tephrite::spirv::image_format;
use tephrite_run::relay::{Descriptor, Slot};
use tephrite_run::{Addressing, Image, ImageKind, Sampler};
use wgpu::util::DeviceExt;
use wgpu::{TextureDimension, TextureFormat, TextureUsages, TextureViewDimension};

use crate::host::{Host, Result};

/// The image's format for wgpu and for SPIR-V.
fn formats(image: &Image) -> Result<(TextureFormat, u32)> {
    Ok(match image.format().to_string().as_str() {
        "r:float" => (TextureFormat::R32Float, image_format::R32f),
        "r:int" => (TextureFormat::R32Sint, image_format::R32i),
        "r:uint" => (TextureFormat::R32Uint, image_format::R32ui),
        "r:unorm8" => (TextureFormat::R8Unorm, image_format::R8),
        "rg:float" => (TextureFormat::Rg32Float, image_format::Rg32f),
        "rgba:float" => (TextureFormat::Rgba32Float, image_format::Rgba32f),
        "rgba:int" => (TextureFormat::Rgba32Sint, image_format::Rgba32i),
        "rgba:uint" => (TextureFormat::Rgba32Uint, image_format::Rgba32ui),
        "rgba:half" => (TextureFormat::Rgba16Float, image_format::Rgba16f),
        "rgba:unorm8" => (TextureFormat::Rgba8Unorm, image_format::Rgba8),
        "rgba:char" => (TextureFormat::Rgba8Sint, image_format::Rgba8i),
        "rgba:uchar" => (TextureFormat::Rgba8Uint, image_format::Rgba8ui),
        other => return Err(format!("this host lacks the image format {other}").into()),
    })
}

/// The format to translate storage images with, unless each has the default of four 32-bit channels.
pub fn storage_format(slots: &[Slot]) -> Result<Option<u32>> {
    let mut images = slots.iter().filter_map(|slot| match &slot.descriptor {
        Descriptor::StorageImage(image) | Descriptor::StorageTexels(image) => Some(image),
        _ => None,
    });
    let narrow = images.find(|image| image.format().pixel_size() != 16);
    narrow.map(|image| Ok(formats(image)?.1)).transpose()
}

pub fn upload(host: &Host, image: &Image, is_storage: bool) -> Result<wgpu::TextureView> {
    let (dimension, view) = match image.kind() {
        ImageKind::D1 => (TextureDimension::D1, TextureViewDimension::D1),
        ImageKind::D2 | ImageKind::Buffer => (TextureDimension::D2, TextureViewDimension::D2),
        ImageKind::D2Array => (TextureDimension::D2, TextureViewDimension::D2Array),
        ImageKind::D3 => (TextureDimension::D3, TextureViewDimension::D3),
        ImageKind::Cube => (TextureDimension::D2, TextureViewDimension::Cube),
        ImageKind::CubeArray => (TextureDimension::D2, TextureViewDimension::CubeArray),
        ImageKind::D1Array => return Err("WebGPU has no arrays of 1D images".into()),
    };
    let [width, height, depth_or_array_layers] = image.size();
    let role = if is_storage { TextureUsages::STORAGE_BINDING } else { TextureUsages::TEXTURE_BINDING };
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format: formats(image)?.0,
        usage: role | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let texture = host.device.create_texture_with_data(&host.queue, &descriptor, Default::default(), &image.read()?);
    Ok(texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(view), ..Default::default() }))
}

pub fn download(host: &Host, texture: &wgpu::Texture, image: &Image) -> Result {
    let [width, height, depth] = image.size();
    let row = width * image.format().pixel_size() as u32;
    let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: Some(height) };
    let bytes = host.read((pitch * height * depth).into(), &|encoder, buffer| {
        let target = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
    })?;
    let rows: Vec<_> = bytes.chunks(pitch as usize).map(|padded| &padded[..row as usize]).collect();
    Ok(image.write(&rows.concat())?)
}

pub fn sampler(host: &Host, sampler: &Sampler) -> wgpu::Sampler {
    let mode = match sampler.addressing {
        Addressing::Repeat => wgpu::AddressMode::Repeat,
        Addressing::MirroredRepeat => wgpu::AddressMode::MirrorRepeat,
        _ => wgpu::AddressMode::ClampToEdge,
    };
    let filter = if sampler.linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
    host.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: mode,
        address_mode_v: mode,
        address_mode_w: mode,
        mag_filter: filter,
        min_filter: filter,
        ..Default::default()
    })
}
