use tephrite_source::{Name, TokenKind};

use crate::{c, keyword};

#[test]
fn the_longest_token_wins() {
    c().gives("a+++++b>>=c->d...e..f", "a ++ ++ + b >>= c -> d ... e . . f");
    c().gives("0xe+1 1.e-3f .5 1..2 0x1p-2 a$b größe", "0xe+1 1.e-3f .5 1..2 0x1p-2 a$b größe");
    c().gives(r#"L"a\"b"u8"c"x"d"'\''"#, r#"L"a\"b" u8"c" x "d" '\''"#);
}

#[test]
fn every_punctuator_has_its_kind() {
    let source = "( ) [ ] { } . -> ... , ; : ? ~ ! ++ -- + - * / % << >> < > <= >= == != & ^ | && || = += -= *= /= %= \
                  <<= >>= &= ^= |= # ##";
    c().with(source, |preprocessor| {
        source.split(' ').for_each(|text| assert_eq!(preprocessor.next_token().kind.text(), text));
        assert_eq!(preprocessor.next_token().kind, TokenKind::End);
    });
}

#[test]
fn digraphs_and_trigraphs() {
    c().with("<: :> <% %>", |preprocessor| {
        ["[", "]", "{", "}"].iter().for_each(|text| assert_eq!(preprocessor.next_token().kind.text(), *text));
    });
    c().gives("%:define p(a, b) a %:%: b\n??=define q ??( ??/\n??)\np(x, y) q", "xy [ ]");
}

#[test]
fn keywords_have_fixed_names() {
    c().with("return other int other", |preprocessor| {
        let names = [(); 4].map(|()| preprocessor.next_token().name().unwrap());
        assert_eq!(names, [keyword::RETURN, Name(2), keyword::INT, Name(2)]);
    });
}

#[test]
fn names_stay_distinct() {
    let names: Vec<_> =
        (0..5000).map(|index| format!("{}n{index}{}", "_".repeat(index % 23), "x".repeat(index % 11))).collect();
    c().gives([&names[..], &names[..]].concat().join("\n"), &[&names[..], &names[..]].concat().join(" "));
}

#[test]
fn a_splice_may_stand_anywhere() {
    let source =
        "#define add(a, b) a += b /* c */ // d\nadd(first, \"s\\n\" 1.5e+3 'x') / 2\n#if 0\n\"/*\"\n#endif\nend";
    for at in 0..=source.len() {
        for splice in ["\\\n", "\\\r\n", "\\ \n\\\n"] {
            c().gives([&source[..at], splice, &source[at..]].concat(), "first += \"s\\n\" 1.5e+3 'x' / 2 end");
        }
    }
}

#[test]
fn files_as_editors_save_them() {
    let source = "#define A 1 + \\\n 2 // café\nA __LINE__\n#if 0\n#endif";
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{source}").encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let latin1 = source.chars().map(|character| character as u8).collect();
    let texts = [format!("\u{feff}{source}"), source.replace('\n', "\r\n"), source.replace('\n', "\r")];
    for bytes in
        [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin1].into_iter().chain(texts.map(String::into_bytes))
    {
        c().gives(bytes, "1 + 2 3");
    }
}

#[test]
fn what_is_no_token() {
    c().with("@ “ 'open\n\\", |preprocessor| {
        assert_eq!(
            [(); 4].map(|()| preprocessor.next_token().kind),
            [TokenKind::Stray, TokenKind::Stray, TokenKind::Stray, TokenKind::End]
        );
    });
    c().reports("a\0b", "main.c:1:2: error: a zero byte in the source: is this a text file?");
    c().reports("a /*/", "main.c:1:3: error: this comment is never closed");
}

#[test]
fn a_letter_and_its_universal_name_are_one() {
    c().gives("#define caf\\u00e9 1\ncafé caf\\U000000E9 caf\\u00e8", "1 1 cafè");
    c().gives("a\\u0020b", "a \\ u0020b");
}
