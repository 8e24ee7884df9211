//! The text after `NAME=` in an argument: words that end in colons, then the data.
//!
//! ```text
//! value = { word ":" } data | { word ":" } word        the second form needs `zeros` or `random`
//! word  = type | sizes | channel order | channel type | "zeros" | "random" | "raw" | "text"
//! data  = list | path | text
//! ```

use std::path::{Path, PathBuf};

use super::array::{extension, in_file};
use super::picture::{Picture, natural_order};
use super::{Array, Element, Number, Scalar, npy};
use crate::error::{Error, Result, fail};
use crate::gpu::{ChannelOrder, ChannelType, ImageFormat};

/// Reads sizes such as `640x480`.
pub fn parse_sizes(text: &str) -> Option<Vec<usize>> {
    let is_decimal = |side: &str| side.bytes().all(|byte| byte.is_ascii_digit());
    text.split(['x', ',']).map(|side| side.parse().ok().filter(|_| is_decimal(side))).collect()
}

enum Source<'a> {
    Zeros,
    Random,
    Text(&'a str),
    List(&'a str),
    Raw(PathBuf),
    Npy(PathBuf),
    Png(PathBuf),
}

/// An argument's value, before the parameter's type has filled in what it leaves unsaid.
pub(crate) struct Description<'a> {
    source: Source<'a>,
    /// Makes `random` differ from one argument to the next.
    seed: u64,
    element: Option<Element>,
    extent: Option<Vec<usize>>,
    order: Option<ChannelOrder>,
    channel: Option<ChannelType>,
}

impl<'a> Description<'a> {
    /// Reads the value of the argument `name`. Paths are relative to `folder`.
    pub fn parse(name: &str, text: &'a str, folder: &Path) -> Result<Description<'a>> {
        let seed = name.bytes().fold(0, |seed, byte| mix(seed + u64::from(byte)) >> 1);
        let mut it =
            Description { source: Source::Zeros, seed, element: None, extent: None, order: None, channel: None };
        let (mut rest, mut generated) = (Some(text), false);
        while let Some(text) = rest {
            let (word, after) = text.split_once(':').map_or((text, None), |(word, after)| (word, Some(after)));
            let sizes = parse_sizes(word).filter(|_| !word.contains(',') && (generated || after.is_some()));
            match (word, after) {
                ("zeros", _) => generated = true,
                ("random", _) => (generated, it.source) = (true, Source::Random),
                _ if sizes.is_some() => it.extent = sizes,
                _ if let Some(element) = Element::from_name(word) => it.element = Some(element),
                _ if let Some(order) = ChannelOrder::from_name(word) => it.order = Some(order),
                _ if let Some(channel) = ChannelType::from_name(word) => it.channel = Some(channel),
                _ if generated => fail!(Argument, "`{word}` is not a type, a size or an image format"),
                ("raw", Some(path)) => return Ok(Description { source: Source::Raw(folder.join(path)), ..it }),
                ("text", Some(text)) => return Ok(Description { source: Source::Text(text), ..it }),
                _ => return Ok(Description { source: Source::of_data(text, folder)?, ..it }),
            }
            rest = after;
        }
        if !generated {
            fail!(Argument, "`{text}` lacks its data: numbers, a file, `zeros` or `random`");
        }
        Ok(it)
    }

    /// Whether the value names its own type, and so says how its bytes are laid out.
    pub fn has_type(&self) -> bool {
        self.element.is_some()
    }

    /// Whether the value names its own size.
    pub fn has_size(&self) -> bool {
        self.extent.is_some()
    }

    /// Whether it is `zeros` or `random`.
    pub fn is_generated(&self) -> bool {
        matches!(self.source, Source::Zeros | Source::Random)
    }

    /// Whether it is `zeros` or `random` without a size.
    pub fn lacks_size(&self) -> bool {
        self.is_generated() && !self.has_size()
    }

    /// What a shader would read from the value as an image, if it names a type.
    pub fn sampled_type(&self) -> Option<Scalar> {
        let named = self.element.as_ref().and_then(Element::scalar).map(|scalar| match scalar.kind() {
            'i' => Scalar::Int,
            'u' => Scalar::Uint,
            _ => Scalar::Float,
        });
        self.channel.map(ChannelType::reads_as).or(named)
    }

    /// Gives `zeros` and `random` a size if they have none.
    pub fn or_extent(mut self, extent: &[usize]) -> Self {
        if self.lacks_size() && !extent.is_empty() {
            self.extent = Some(extent.to_vec());
        }
        self
    }

    /// The value as the contents of a buffer whose elements have the type `declared`, if that is known.
    pub fn to_array(&self, declared: Option<&Element>) -> Result<Array> {
        let element = match (self.element.as_ref().or(declared), self.order) {
            (Some(element), Some(order)) if element.lanes() == 1 => {
                Some(Element::dense(element.locate(0).1, order.channels()))
            }
            (element, _) => element.cloned(),
        };
        let array = match &self.source {
            Source::Npy(path) => {
                let array = read(path, npy::decode)?;
                match element {
                    Some(element) => array.convert(element).map_err(in_file(path))?,
                    None => array,
                }
            }
            Source::Png(path) => {
                let picture = read(path, Picture::decode)?;
                let element =
                    element.unwrap_or(Element::dense(picture.scalar, self.order.map_or(4, ChannelOrder::channels)));
                let order = self
                    .order
                    .or(natural_order(element.lanes()).filter(|_| element.lanes() > 1 || !picture.has_colour()));
                let Some(order) = order else {
                    let cause = format!("say which channels make a {element}, as in `rgb:FILE` or `luminance:FILE`");
                    return Err(Error::File { path: path.clone(), cause });
                };
                picture.to_array(element, order, false).map_err(in_file(path))?
            }
            _ => self.generate(element)?,
        };
        self.reshape(array)
    }

    /// The value as pixels that a shader reads as `sampled`, in the format `declared` if the shader demands one.
    pub fn to_pixels(
        &self,
        dimensions: usize,
        sampled: Scalar,
        declared: Option<ImageFormat>,
    ) -> Result<(Array, ImageFormat)> {
        let lanes = self.element.as_ref().map(Element::lanes).filter(|&lanes| lanes > 1);
        let order = self.order.or(lanes.and_then(natural_order)).or(declared.map(|format| format.order));
        let named = self.element.as_ref().and_then(Element::scalar).map(|scalar| channel_for(scalar, sampled));
        let channel = self.channel.or(named).or(declared.map(|format| format.channel));
        let format = |found_order, found_scalar| ImageFormat {
            order: order.unwrap_or(found_order),
            channel: channel.unwrap_or(channel_for(found_scalar, sampled)),
        };
        let pixel = |format: ImageFormat| Element::dense(format.channel.scalar(), format.lanes());

        let (array, format) = match &self.source {
            Source::Png(path) => {
                let picture = read(path, Picture::decode)?;
                let format = format(ChannelOrder::Rgba, picture.scalar);
                let array = picture.to_array(pixel(format), format.order, format.channel.reads_as() == Scalar::Float);
                (array.map_err(in_file(path))?, format)
            }
            Source::Npy(path) => {
                let array = read(path, npy::decode)?;
                let lanes = match array.extent[..] {
                    // Only an axis beyond the image's own can be that of the channels.
                    _ if array.extent.len() <= dimensions => array.element.lanes(),
                    [lanes @ (2 | 4), ..] => lanes,
                    [3, ..] if order.is_none() => {
                        fail!(Argument, "devices have no images of three channels; add a fourth")
                    }
                    _ => array.element.lanes(),
                };
                let format = format(natural_order(lanes).unwrap_or(ChannelOrder::R), array.element.locate(0).1);
                (array.convert(pixel(format)).map_err(in_file(path))?, format)
            }
            _ => {
                let format = format(ChannelOrder::Rgba, sampled);
                (self.generate(Some(pixel(format)))?, format)
            }
        };
        if format.channel.reads_as() != sampled {
            fail!(
                Argument,
                "the image is accessed as {sampled}, and format {format} gives {}",
                format.channel.reads_as()
            );
        }
        Ok((Array { order: Some(format.order), ..self.reshape(array)? }, format))
    }

    /// The value, when it does not come from a file with a type of its own.
    fn generate(&self, element: Option<Element>) -> Result<Array> {
        let bytes = || Element::dense(Scalar::Uchar, 1);
        match (&self.source, element) {
            (Source::Raw(path), element) => {
                read(path, |file| Array::from_bytes(element.unwrap_or_else(bytes), file.to_vec()))
            }
            (Source::Text(text), element) => {
                let element = element.unwrap_or_else(bytes);
                let mut text = text.as_bytes().to_vec();
                text.resize((text.len() + 1).next_multiple_of(element.size()), 0);
                Array::from_bytes(element, text)
            }
            (_, None) => fail!(Argument, "name its type, as in `float:1,2,3`, `int+float:1,2.5` or `zeros:uchar:64`"),
            (Source::List(list), Some(element)) => Array::parse(element, list),
            (source, Some(element)) => {
                let Some(extent) = self.extent.clone() else {
                    fail!(Argument, "give its size, as in `zeros:1024` or `zeros:640x480`");
                };
                let mut array = Array::zeroed(element, extent)?;
                if matches!(source, Source::Random) {
                    array.fill(&mut |index, scalar| Ok(random(self.seed + index as u64, scalar)))?;
                }
                Ok(array)
            }
        }
    }

    fn reshape(&self, mut array: Array) -> Result<Array> {
        if let Some(extent) = &self.extent {
            let count = extent.iter().fold(1usize, |count, &side| count.saturating_mul(side));
            if count != array.count() {
                fail!(Argument, "its size calls for {count} of {}, and {} were given", array.element, array.count());
            }
            array.extent.clone_from(extent);
        }
        Ok(array)
    }
}

impl<'a> Source<'a> {
    fn of_data(text: &'a str, folder: &Path) -> Result<Source<'a>> {
        let path = folder.join(text);
        Ok(match extension(&path).as_str() {
            "npy" => Source::Npy(path),
            "png" => Source::Png(path),
            "bin" | "raw" | "dat" => Source::Raw(path),
            "csv" | "txt" | "jpg" | "jpeg" | "npz" | "tif" | "tiff" | "bmp" => {
                fail!(Argument, "`{text}` is not a .npy or .png file; write `raw:{text}` if its bytes are meant")
            }
            _ => Source::List(text),
        })
    }
}

fn read<T>(path: &Path, decode: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let file = std::fs::read(path).map_err(|cause| Error::Argument(cause.to_string()));
    file.and_then(|file| decode(&file)).map_err(in_file(path))
}

/// How numbers of type `stored` are best kept in an image that a shader reads as `sampled`.
fn channel_for(stored: Scalar, sampled: Scalar) -> ChannelType {
    match (sampled, stored) {
        (Scalar::Float, Scalar::Char) => ChannelType::Snorm8,
        (Scalar::Float, Scalar::Short) => ChannelType::Snorm16,
        (Scalar::Float, Scalar::Uchar) => ChannelType::Unorm8,
        (Scalar::Float, Scalar::Ushort) => ChannelType::Unorm16,
        (Scalar::Float, Scalar::Half) => ChannelType::Half,
        (Scalar::Int, Scalar::Char) => ChannelType::Char,
        (Scalar::Int, Scalar::Short | Scalar::Uchar) => ChannelType::Short,
        (Scalar::Int, _) => ChannelType::Int,
        (Scalar::Uint, Scalar::Uchar) => ChannelType::Uchar,
        (Scalar::Uint, Scalar::Ushort) => ChannelType::Ushort,
        (Scalar::Uint, _) => ChannelType::Uint,
        _ => ChannelType::Float,
    }
}

/// The output function of the SplitMix64 generator.
fn mix(counter: u64) -> u64 {
    let mut bits = counter.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// Any integer of the type, or a floating-point number from 0 up to 1.
fn random(counter: u64, scalar: Scalar) -> Number {
    let precision = match scalar {
        Scalar::Half => 11,
        Scalar::Float => 24,
        Scalar::Double => 53,
        _ => return Number { scalar, bits: mix(counter) & scalar.mask() },
    };
    Number::from_f64(scalar, (mix(counter) >> (64 - precision)) as f64 / 2f64.powi(precision))
}
