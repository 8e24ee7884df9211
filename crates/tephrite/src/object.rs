//! The object format: preprocessed source with the flags that give it its meaning.
//!
//! Both are text whose meaning is fixed by OpenCL C and by our documented flags, so later releases read old objects
//! at no cost. Numbers are 32 bits, little-endian.
//!
//! ```text
//! object: "BC" 0xC0 0xDE "tephrite" version { unit } checksum      FNV-1a of all that precedes it
//! unit:   field field field                                        its name, its flags and its text
//! field:  length bytes
//! ```

use crate::OBJECT_MAGIC;

const TAG: &[u8] = b"tephrite";
const VERSION: u32 = 1;

#[derive(Clone, Copy)]
pub(crate) struct StoredUnit<'a> {
    pub name: &'a str,
    pub flags: &'a str,
    pub text: &'a [u8],
}

pub(crate) struct ObjectWriter(Vec<u8>);

impl ObjectWriter {
    pub fn new() -> Self {
        Self([OBJECT_MAGIC, TAG, &VERSION.to_le_bytes()].concat())
    }

    pub fn add(&mut self, unit: StoredUnit) {
        for field in [unit.name.as_bytes(), unit.flags.as_bytes(), unit.text] {
            self.0.extend((field.len() as u32).to_le_bytes());
            self.0.extend(field);
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.0.extend(checksum(&self.0).to_le_bytes());
        self.0
    }
}

/// The units of an object, or what is wrong with it. `None` if the bytes are not meant as an object.
pub(crate) fn read<'a>(name: &str, bytes: &'a [u8]) -> Option<Result<Vec<StoredUnit<'a>>, String>> {
    let Some(mut rest) = bytes.strip_prefix(OBJECT_MAGIC)?.strip_prefix(TAG) else {
        return Some(Err(format!("`{name}` is LLVM bitcode or a damaged object: compile its source with tephrite")));
    };
    Some(match take_number(&mut rest) {
        Some(version) if version != VERSION => {
            Err(format!("the object `{name}` has format {version}, and this release reads {VERSION}: compile it again"))
        }
        _ => read_units(bytes, rest).ok_or_else(|| format!("the object `{name}` is damaged: compile it again")),
    })
}

fn read_units<'a>(whole: &[u8], contents: &'a [u8]) -> Option<Vec<StoredUnit<'a>>> {
    let (mut rest, &sum) = contents.split_last_chunk()?;
    if checksum(&whole[..whole.len() - 4]) != u32::from_le_bytes(sum) {
        return None;
    }
    let mut units = Vec::new();
    while units.is_empty() || !rest.is_empty() {
        let mut field = || take_number(&mut rest).and_then(|length| rest.split_off(..length as usize));
        units.push(StoredUnit {
            name: str::from_utf8(field()?).ok()?,
            flags: str::from_utf8(field()?).ok()?,
            text: field()?,
        });
    }
    Some(units)
}

fn take_number(bytes: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.split_off(..4)?.as_array()?))
}

fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
