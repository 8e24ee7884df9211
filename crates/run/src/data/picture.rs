//! PNG files as arrays. Floating-point channels run from 0 to 1, and integer channels hold the file's own values.

use std::io::Cursor;

use png::{BitDepth, ColorType};

use super::{Array, Element, Number, Scalar};
use crate::error::{Error, Result, fail};
use crate::gpu::ChannelOrder;

/// Stands for the brightness of a pixel among the positions of red, green, blue and alpha.
const GREY: usize = 4;

/// Which of red, green, blue and alpha each lane holds.
fn channels(order: ChannelOrder) -> &'static [usize] {
    match order {
        ChannelOrder::R => &[0],
        ChannelOrder::A => &[3],
        ChannelOrder::Rg => &[0, 1],
        ChannelOrder::Ra => &[0, 3],
        ChannelOrder::Rgb => &[0, 1, 2],
        ChannelOrder::Rgba | ChannelOrder::Srgba => &[0, 1, 2, 3],
        ChannelOrder::Bgra | ChannelOrder::Sbgra => &[2, 1, 0, 3],
        ChannelOrder::Argb => &[3, 0, 1, 2],
        ChannelOrder::Abgr => &[3, 2, 1, 0],
        ChannelOrder::Intensity | ChannelOrder::Luminance | ChannelOrder::Depth => &[GREY],
    }
}

/// The order in which so many lanes are taken when none is named.
pub(super) fn natural_order(lanes: usize) -> Option<ChannelOrder> {
    [ChannelOrder::R, ChannelOrder::Rg, ChannelOrder::Rgb, ChannelOrder::Rgba].get(lanes.wrapping_sub(1)).copied()
}

fn from_library(cause: impl ToString) -> Error {
    Error::Argument(cause.to_string())
}

/// A decoded PNG file, with its palette and transparency expanded.
pub(super) struct Picture {
    /// `uchar` or `ushort`.
    pub scalar: Scalar,
    samples: usize,
    size: [usize; 2],
    bytes: Vec<u8>,
}

impl Picture {
    pub fn decode(file: &[u8]) -> Result<Picture> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(from_library)?;
        let len = reader.output_buffer_size().unwrap_or(usize::MAX);
        let mut bytes = Array::zeroed(Element::dense(Scalar::Uchar, 1), vec![len])?.bytes;
        let frame = reader.next_frame(&mut bytes).map_err(from_library)?;
        let scalar = if frame.bit_depth == BitDepth::Sixteen { Scalar::Ushort } else { Scalar::Uchar };
        let size = [frame.width as usize, frame.height as usize];
        Ok(Picture { scalar, samples: frame.color_type.samples(), size, bytes })
    }

    pub fn has_colour(&self) -> bool {
        self.samples > 2
    }

    fn sample(&self, pixel: usize, channel: usize) -> u64 {
        let stored = |sample| {
            let bytes = &self.bytes[(pixel * self.samples + sample) * self.scalar.size()..][..self.scalar.size()];
            bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
        };
        match channel {
            3 if self.samples.is_multiple_of(2) => stored(self.samples - 1),
            3 => self.scalar.mask(),
            _ if !self.has_colour() => stored(0),
            // The weights of ITU-R BT.709, whose primaries sRGB shares.
            GREY => (2126 * stored(0) + 7152 * stored(1) + 722 * stored(2) + 5000) / 10000,
            _ => stored(channel),
        }
    }

    /// The pixels as elements with one lane for each channel of `order`. With `rescale`, the brightest value of the
    /// file becomes the largest of an integer type.
    pub fn to_array(&self, element: Element, order: ChannelOrder, rescale: bool) -> Result<Array> {
        let (channels, brightest) = (channels(order), self.scalar.mask());
        if channels.len() != element.lanes() {
            fail!(Argument, "`{}` has {} channels, which do not make a {element}", order.name(), channels.len());
        }
        let mut array = Array { order: Some(order), ..Array::zeroed(element, self.size.to_vec())? };
        array.fill(&mut |index, scalar| {
            let value = self.sample(index / channels.len(), channels[index % channels.len()]);
            let largest = scalar.mask() >> u32::from(scalar.kind() == 'i');
            match scalar.is_float() {
                true => Ok(Number::from_f64(scalar, value as f64 / brightest as f64)),
                false if rescale => Ok(Number { scalar, bits: (value * largest + brightest / 2) / brightest }),
                false if largest < brightest => fail!(Argument, "its values reach {brightest}, too much for {scalar}"),
                false => Ok(Number { scalar, bits: value }),
            }
        })?;
        Ok(array)
    }
}

/// Writes an array of pixels: 16 bits a channel from `ushort`, otherwise 8. Layers are stacked from top to bottom.
pub(super) fn encode(array: &Array) -> Result<Vec<u8>> {
    let lanes = array.element.lanes();
    let order = array.order.filter(|order| order.channels() == lanes).or(natural_order(lanes));
    let (Some(order), Some(scalar)) = (order, array.element.scalar()) else {
        fail!(Argument, "{} is not a pixel of one to four channels", array.element);
    };
    if array.extent.len() < 2 || array.count() == 0 {
        fail!(
            Argument,
            "a picture needs a width and a height, as in `zeros:640x480`; this is {}",
            array.type_and_size()
        );
    }
    let channels = if lanes == 1 { &[0] } else { channels(order) };
    let colour = match lanes {
        1 => ColorType::Grayscale,
        _ if channels.contains(&3) => ColorType::Rgba,
        _ => ColorType::Rgb,
    };
    let (depth, stored) =
        if scalar == Scalar::Ushort { (BitDepth::Sixteen, scalar) } else { (BitDepth::Eight, Scalar::Uchar) };

    let mut samples = vec![0; array.count() * colour.samples() * stored.size()];
    for (pixel, numbers) in samples.chunks_exact_mut(colour.samples() * stored.size()).zip(array.elements()) {
        for (&channel, number) in channels.iter().zip(numbers) {
            let value = match scalar.is_float() {
                true => (number.to_f64().clamp(0.0, 1.0) * 255.0 + 0.5) as u16,
                false => number.convert(stored)?.bits as u16,
            };
            match stored {
                Scalar::Uchar => pixel[channel] = value as u8,
                _ => pixel[2 * channel..][..2].copy_from_slice(&value.to_be_bytes()),
            }
        }
    }

    let (width, mut file) = (array.extent[0], Vec::new());
    let mut encoder = png::Encoder::new(&mut file, width as u32, (array.count() / width) as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    // The default takes longer than most kernels, for a file that is a little smaller.
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().map_err(from_library)?;
    writer.write_image_data(&samples).and_then(|()| writer.finish()).map_err(from_library)?;
    Ok(file)
}
