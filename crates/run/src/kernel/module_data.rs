//! The buffers that belong to a whole module: its constants, its variables, and the records of `printf`.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tephrite_spirv::reflect::{ArgumentKind, Reflection, Resource};
use tephrite_vulkan::CHECK_PREFIX;

use super::printf::{self, Formats};
use crate::error::{Result, fail};
use crate::gpu::{Buffer, Device};
use crate::program::Report;

pub(crate) struct ModuleData {
    /// Each with the way that it reaches a kernel.
    pub buffers: Vec<(ArgumentKind, Buffer)>,
    printf: Option<Mutex<Printer>>,
}

pub(super) struct Printer {
    records: Buffer,
    formats: Formats,
}

impl ModuleData {
    pub fn new(device: &Device, reflection: &Reflection) -> Result<ModuleData> {
        let (mut buffers, mut formats, mut records) = (Vec::new(), Formats::new(), None);
        for resource in &reflection.resources {
            match resource {
                Resource::ConstantData { kind, .. } | Resource::ProgramScopeVariables { kind, .. }
                    if buffers.iter().all(|(known, _)| known != kind) =>
                {
                    let buffer = Buffer::new(device, &initial_bytes(reflection, *kind))?;
                    if matches!(resource, Resource::ProgramScopeVariables { .. }) {
                        relocate(&buffer, reflection)?;
                    }
                    buffers.push((*kind, buffer));
                }
                Resource::PrintfBuffer { kind, size } => {
                    buffers.push((*kind, records.insert(Buffer::zeroed(device, (*size).max(4) as usize)?).clone()));
                }
                Resource::PrintfInfo { id, format, argument_sizes } => {
                    formats.insert(*id, (format.clone(), argument_sizes.clone()));
                }
                _ => {}
            }
        }
        Ok(ModuleData { buffers, printf: records.map(|records| Mutex::new(Printer { records, formats })) })
    }

    /// Keeps other launches from printing until the guard is dropped.
    pub(super) fn printer(&self) -> Option<MutexGuard<'_, Printer>> {
        self.printf.as_ref().map(|printer| printer.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A buffer's data. What is too long for one instruction continues in the next that names the same place.
fn initial_bytes(reflection: &Reflection, place: ArgumentKind) -> Vec<u8> {
    let pieces = reflection.resources.iter().filter_map(|resource| match resource {
        Resource::ConstantData { kind, data } | Resource::ProgramScopeVariables { kind, data } if *kind == place => {
            Some(data)
        }
        _ => None,
    });
    pieces.flatten().copied().collect()
}

/// Gives pointers among the program-scope variables their addresses.
fn relocate(variables: &Buffer, reflection: &Reflection) -> Result<()> {
    for resource in &reflection.resources {
        if let &Resource::PointerRelocation { object_offset, pointer_offset, pointer_size } = resource {
            let address = (variables.address()? + u64::from(object_offset)).to_le_bytes();
            let Some(address) = address.get(..pointer_size as usize) else {
                fail!(Module, "the reflection relocates a pointer of {pointer_size} bytes");
            };
            variables.write(pointer_offset as usize, address)?;
        }
    }
    Ok(())
}

impl Printer {
    /// Moves what has been printed into `report`, and leaves the buffer empty.
    pub fn drain(&self, report: &mut Report) -> Result<()> {
        let mut count = [0; 4];
        self.records.read_into(0, &mut count)?;
        let (reserved, room) = (4 * u64::from(u32::from_le_bytes(count)), self.records.len() - 4);
        if reserved > 0 {
            let mut bytes = vec![0; reserved.min(room as u64) as usize];
            self.records.read_into(4, &mut bytes)?;
            self.records.write(0, &vec![0; 4 + bytes.len()])?;
            printf::decode(&self.formats, &bytes, &mut |format, text| match format.starts_with(CHECK_PREFIX) {
                true => report.failed_checks.push(text[CHECK_PREFIX.len()..].trim_end().to_owned()),
                false => report.printed += text,
            });
            report.printed_too_much = reserved > room as u64;
        }
        Ok(())
    }
}
