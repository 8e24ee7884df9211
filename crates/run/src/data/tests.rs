use std::path::PathBuf;

use super::*;
use crate::error::Result;

fn element(name: &str) -> Element {
    Element::from_name(name).unwrap()
}

fn show(array: Result<Array>) -> String {
    array.map_or_else(|error| error.to_string(), |array| format!("{} {array}", array.type_and_size()))
}

/// An argument for a pointer to `declared`.
fn buffer(text: &str, declared: &str) -> String {
    show(Array::from_argument(text, Element::from_name(declared).as_ref()))
}

/// A file that lasts as long as the value.
struct File(PathBuf);

impl File {
    fn new(name: &str, bytes: &[u8]) -> File {
        let path = std::env::temp_dir().join(format!("tephrite {} é {name}", std::process::id()));
        std::fs::write(&path, bytes).unwrap();
        File(path)
    }

    fn read(&self, words: &str, declared: &str) -> String {
        let path = self.0.to_str().unwrap();
        buffer(&format!("{words}{path}"), declared).replace(path, "FILE")
    }
}

impl Drop for File {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).unwrap();
    }
}

fn npy(descriptor: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descriptor}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn png(colour: png::ColorType, depth: png::BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == png::ColorType::Indexed {
        encoder.set_palette(&[1, 2, 3, 4, 5, 6][..]);
        encoder.set_trns(&[7][..]);
    }
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    file
}

#[test]
fn lists_take_the_declared_type() {
    assert_eq!(buffer("1,-2,0x10,3..6,7*2", "int"), "int:8 1, -2, 16, 3, 4, 5, 7, 7");
    assert_eq!(buffer("1.5f,-inf,nan,0x1.8p1,1e-45", "float"), "float:5 1.5, -inf, nan, 3.0, 1e-45");
    assert_eq!(buffer("0xff,true", "char"), "char:2 -1, 1");
    assert_eq!(buffer("2x2:0..4", "ushort"), "ushort:2x2 0, 1\n2, 3");
    assert_eq!(buffer("char+double:1,2.5", "Pair"), "char+double:1 (1, 2.5)");
    assert_eq!(buffer("text:a:b", "char"), "char:4 97, 58, 98, 0");
    assert_eq!(buffer("zeros:2:uchar2", "uint"), "uchar2:2 (0, 0), (0, 0)");
}

#[test]
fn wrong_values_say_why() {
    for (text, declared, cause) in [
        ("256", "uchar", "256 does not fit in type uchar"),
        ("-1", "uint", "-1 does not fit in type uint"),
        ("1.5", "int", "`1.5` is not a number of type int"),
        ("1e39", "float", "1e39 does not fit in type float"),
        ("--1", "int", "`--1` is not a number of type int"),
        ("1,,2", "int", "a number is missing"),
        ("", "int", "a number is missing"),
        ("1,2,3", "float2", "each float2 takes 2 numbers"),
        ("3:1,2", "int", "calls for 3 of int, and 2 were given"),
        ("1,2", "Pair", "name its type"),
        ("zeros", "int", "give its size"),
        ("zeros:flaot:4", "int", "`flaot` is not a type"),
        ("zeros:99999999999x99999999999", "int", "at most 4 GiB"),
        ("0..99999999999", "int", "at most 67108864 numbers"),
        ("table.csv", "int", "write `raw:table.csv`"),
    ] {
        assert!(buffer(text, declared).contains(cause), "{text}: {}", buffer(text, declared));
    }
}

#[test]
fn elements_are_laid_out_as_in_c() {
    assert_eq!(Array::parse(element("char3"), "1..7").unwrap().bytes(), [1, 2, 3, 0, 4, 5, 6, 0]);
    assert_eq!(Array::parse(element("char+short+char"), "1,2,3").unwrap().bytes(), [1, 0, 2, 0, 3, 0]);
}

#[test]
fn halves_round_to_nearest_even() {
    let bits = |value: f64| Number::from_f64(Scalar::Half, value).bits;
    let value = |bits| Number { scalar: Scalar::Half, bits }.to_f64();
    assert_eq!(
        [1.0, -2.0, 65504.0, 65520.0, 1e9, 2f64.powi(-24)].map(bits),
        [0x3C00, 0xC000, 0x7BFF, 0x7C00, 0x7C00, 1]
    );
    for low in 0..0x7BFF {
        let middle = (value(low) + value(low + 1)) / 2.0;
        let rounded = [value(low), middle.next_down(), middle, middle.next_up()].map(bits);
        assert_eq!(rounded, [low, low, low + low % 2, low + 1]);
    }
}

#[test]
fn random_values_depend_on_the_name_alone() {
    let draw =
        |name| Description::parse(name, "random:999", "".as_ref()).unwrap().to_array(Some(&element("float"))).unwrap();
    assert_eq!(draw("a"), draw("a"));
    assert_ne!(draw("a"), draw("b"));
    let values: Vec<_> = draw("a").numbers().map(Number::to_f64).collect();
    assert!(values.iter().all(|value| (0.0..1.0).contains(value)));
    assert!((450.0..550.0).contains(&values.iter().sum::<f64>()));
}

#[test]
fn npy_files_are_read_in_any_order_and_converted() {
    let read = |file: Vec<u8>, declared| File::new("orders.npy", &file).read("", declared);
    let rows = "int:3x2 1, 2, 3\n4, 5, 6";
    assert_eq!(read(npy("'|u1'", "False", "(2, 3)", &[1, 2, 3, 4, 5, 6]), "int"), rows);
    assert_eq!(read(npy("'|i1'", "True", "(2, 3)", &[1, 4, 2, 5, 3, 6]), "int"), rows);
    assert_eq!(read(npy("'>i2'", "False", "(2,)", &[1, 0, 255, 254]), "short"), "short:2 256, -2");
    assert_eq!(read(npy("'<f8'", "False", "()", &0.1f64.to_le_bytes()), "float"), "float:1 0.1");
    assert_eq!(
        read(npy("'|u1'", "False", "(2, 3)", &[1, 2, 3, 4, 5, 6]), "float3"),
        "float3:2 (1.0, 2.0, 3.0), (4.0, 5.0, 6.0)"
    );
    let complex = [1f32, 2.0].map(f32::to_be_bytes).concat();
    assert_eq!(read(npy("'>c8'", "False", "(1,)", &complex), "float2"), "float2:1 (1.0, 2.0)");
    assert_eq!(read(npy("'|b1'", "False", "(2,)", &[1, 0]), "Flag"), "uchar:2 1, 0");
    assert_eq!(read(npy("'<f4'", "False", "(0, 4)", &[]), "float4"), "float4:0 ");
}

#[test]
fn a_short_last_axis_is_channels_only_if_the_image_has_no_use_for_it() {
    let file = File::new("volume.npy", &npy("'|u1'", "False", "(2, 3, 4)", &[0; 24]));
    let pixels = |dimensions| {
        let description = Description::parse("", file.0.to_str().unwrap(), "".as_ref()).unwrap();
        description.to_pixels(dimensions, Scalar::Float, None).unwrap().0.type_and_size()
    };
    assert_eq!([pixels(2), pixels(3)], ["uchar4:3x2", "uchar:4x3x2"]);
}

#[test]
fn npy_files_are_refused_with_the_cause() {
    let read = |file: Vec<u8>, declared| File::new("refused.npy", &file).read("", declared);
    assert_eq!(
        read(npy("'<f4'", "False", "(1,)", &1.5f32.to_le_bytes()), "int"),
        "FILE: 1.5 is not a number of type int"
    );
    assert!(
        read(npy("'<f4'", "False", "(2,)", &[0; 4]), "float").contains("promises 8 bytes of data, and there are 4")
    );
    assert!(read(npy("'|O'", "False", "(1,)", &[]), "int").contains("`|O` has no counterpart"));
    assert!(read(npy("[('a', '<i4')]", "False", "(1,)", &[0; 4]), "int").contains("holds records"));
    assert!(read(npy("'|u1'", "False", "(2, 3)", &[0; 6]), "uchar4").contains("last axis has 3 numbers"));
    let whole = npy("'<u2'", "True", "(2, 1)", &[1, 0, 2, 0]);
    for len in 0..whole.len() {
        assert!(read(whole[..len].to_vec(), "int").starts_with("FILE: "));
    }
}

#[test]
fn png_files_of_every_kind_are_read() {
    use png::{BitDepth::*, ColorType::*};
    let read = |file: Vec<u8>, words, declared| File::new("kinds.png", &file).read(words, declared);
    assert_eq!(read(png(Grayscale, Eight, &[0, 51]), "", "float"), "float:2x1 0.0, 0.2");
    assert_eq!(read(png(Grayscale, One, &[0x40]), "", "uchar"), "uchar:2x1 0, 255");
    assert_eq!(read(png(GrayscaleAlpha, Eight, &[1, 2, 3, 4]), "", "uchar4"), "uchar4:2x1 (1, 1, 1, 2), (3, 3, 3, 4)");
    assert_eq!(read(png(Indexed, Four, &[0x10]), "", "uchar4"), "uchar4:2x1 (4, 5, 6, 255), (1, 2, 3, 7)");
    assert_eq!(read(png(Grayscale, Sixteen, &[1, 0, 255, 255]), "", "ushort"), "ushort:2x1 256, 65535");
    assert_eq!(
        read(png(Grayscale, Sixteen, &[1, 0, 255, 255]), "", "uchar"),
        "FILE: its values reach 65535, too much for uchar"
    );
    let colours = || png(Rgb, Eight, &[255, 0, 0, 1, 2, 3]);
    assert_eq!(read(colours(), "bgra:", "uchar"), "uchar4:2x1 (0, 0, 255, 255), (3, 2, 1, 255)");
    assert_eq!(read(colours(), "luminance:", "uchar"), "uchar:2x1 54, 2");
    assert!(read(colours(), "", "float").contains("say which channels"));
    assert!(read(colours()[..40].to_vec(), "", "uchar4").starts_with("FILE: "));
}

#[test]
fn saved_files_read_back() {
    let round_trip = |text: &str, name: &str, declared| {
        let array = Array::from_argument(text, None).unwrap();
        array
            .encode(name.as_ref())
            .map_or_else(|error| error.to_string(), |file| File::new(name, &file).read("", declared))
    };
    assert_eq!(round_trip("short3:1x2:1..7", "saved.npy", ""), "short:3x1x2 1, 2, 3\n4, 5, 6");
    assert_eq!(round_trip("float3:1x1:-1,0.5,2", "saved.png", "uchar4"), "uchar4:1x1 (0, 128, 255, 255)");
    assert_eq!(round_trip("ushort:1x2:1,300", "saved.png", "ushort"), "ushort:1x2 1\n300");
    assert_eq!(round_trip("int+float:1,0", "saved.bin", "int"), "int:2 1, 0");
    assert_eq!(round_trip("int:1x1:300", "saved.png", ""), "saved.png: 300 does not fit in type uchar");
    assert!(round_trip("float:1,2", "saved.png", "").contains("needs a width and a height"));
}

#[test]
fn long_arrays_are_abridged() {
    let array = Array::parse(element("int"), "0..100").unwrap();
    assert!(format!("{array:#}").contains("30, 31, ..., 68, 69"));
    assert!(!format!("{array}").contains("..."));
}
