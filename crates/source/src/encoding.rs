//! Brings a file to the form that the lexer reads (C99's first phase of translation).

use crate::{Dialect, search};

/// Rewrites `text[start..]`: UTF-16 becomes UTF-8, a byte-order mark goes, a lone carriage return becomes a line
/// feed, and C's trigraphs are replaced. Other bytes stay, so Latin-1 passes through comments and strings.
pub(crate) fn normalize(text: &mut Vec<u8>, start: usize, dialect: Dialect) {
    match text[start..] {
        [0xff, 0xfe, ..] => decode_utf16(text, start, u16::from_le_bytes),
        [0xfe, 0xff, ..] => decode_utf16(text, start, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, ..] => drop(text.drain(start..start + 3)),
        _ => {}
    }
    let (mut at, mut has_trigraphs) = (start, false);
    while let Some(distance) = search::memchr2(b'\r', b'?', &text[at..]) {
        at += distance;
        if text[at] == b'?' {
            has_trigraphs |= trigraph(&text[at..]).is_some();
        } else if text.get(at + 1) != Some(&b'\n') {
            text[at] = b'\n';
        }
        at += 1;
    }
    if has_trigraphs && dialect == Dialect::C {
        let original = text.split_off(start);
        let mut rest = &original[..];
        while let Some(&byte) = rest.first() {
            let (byte, length) = trigraph(rest).map_or((byte, 1), |replacement| (replacement, 3));
            text.push(byte);
            rest = &rest[length..];
        }
    }
}

fn decode_utf16(text: &mut Vec<u8>, start: usize, unit: fn([u8; 2]) -> u16) {
    let units: Vec<u16> = text[start + 2..].as_chunks().0.iter().map(|&pair| unit(pair)).collect();
    text.truncate(start);
    text.extend_from_slice(String::from_utf16_lossy(&units).as_bytes());
}

fn trigraph(text: &[u8]) -> Option<u8> {
    let [b'?', b'?', third, ..] = text else { return None };
    b"=(/)'<!>-".iter().position(|byte| byte == third).map(|index| b"#[\\]^{|}~"[index])
}
