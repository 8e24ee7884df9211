//! `printf`: a record of 32-bit words, which the host formats.

use tephrite_ir::{Builder, ConstantKind, Flags, GlobalKind, Op, PrintfFormat, Query, Space, Type, Value};

use super::{Site, printf_formats};
use crate::representation::is_signed;
use crate::types;

pub(super) fn emit(site: &mut Site, params: &[types::Type], arguments: &[Value]) -> Result<Value, String> {
    let builder = &mut *site.builder;
    let text = literal(builder, arguments[0]).ok_or("the format of `printf` must be a string literal")?;
    if let Some(message) = printf_formats::mismatch(&text, &params[1..], site.types) {
        (site.warn_of_format)(message);
    }
    let mut conversions = printf_formats::conversions(&text);
    let (mut words, mut argument_sizes) = (Vec::new(), Vec::new());
    for (&argument, &ty) in arguments.iter().zip(params).skip(1) {
        let is_string = conversions.next().is_some_and(|conversion| conversion.ends_with('s'));
        let value = match builder.type_of(argument) {
            Type::ADDRESS if is_string => builder.query(Query::StringId, &[argument]),
            Type::ADDRESS => builder.emit(Op::ToInteger, builder.size_type(), &[argument]),
            _ => argument,
        };
        let start = words.len();
        let value = match builder.type_of(value) {
            Type::F16 => builder.emit(Op::FConvert, Type::F32, &[value]),
            Type::U8 | Type::U16 => builder.resize(Type::U32, value, is_signed(ty)),
            _ => value,
        };
        // A vector's narrow lanes are packed, as clvk reads them.
        let lane = builder.type_of(value).scalar();
        let per_word = (32 / lane.bits()).max(1) as usize;
        for lanes in builder.lanes_of(value).chunks(per_word) {
            let mut lanes = lanes.to_vec();
            lanes.resize(per_word, builder.zero(lane));
            let packed = builder.vector(&lanes);
            let bits = builder.bitcast(Type::U32.with_lanes(lane.bits().div_ceil(32)), packed);
            words.extend(builder.lanes_of(bits));
        }
        argument_sizes.push(4 * (words.len() - start) as u32);
    }
    drop(conversions);
    let format = builder.add_printf_format(PrintfFormat { text, argument_sizes });
    Ok(builder.emit_with(Op::Printf, Type::U32, format, Flags::NONE, &words))
}

/// The text at a constant address in `constant` memory.
fn literal(builder: &Builder, address: Value) -> Option<String> {
    let ConstantKind::Global { id, offset } = builder.constant(address)?.kind else { return None };
    let GlobalKind::Bytes(object) = &builder.global(id).kind else { return None };
    let bytes = object.data.get(usize::try_from(offset).ok()?..).unwrap_or_default();
    let text = bytes.split(|&byte| byte == 0).next().filter(|_| object.space == Space::Constant)?;
    Some(String::from_utf8_lossy(text).into_owned())
}
