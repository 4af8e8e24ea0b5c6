//! Holds the parser and the encoder to serde_json and the standard library, on seeded input.

use serde_json::{Value, json};
use webmcp_tool_core::json::Document;

use super::{Encoder, Integers, decode};

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, bound: usize) -> usize {
        self.next() as usize % bound
    }

    fn text(&mut self, alphabet: &str, most: usize) -> String {
        let letters: Vec<char> = alphabet.chars().collect();
        (0..self.below(most + 1)).map(|_| letters[self.below(letters.len())]).collect()
    }

    fn value(&mut self, depth: usize) -> Value {
        const LETTERS: &str = "aaaaaaz !#[]/\"\\\n\u{0}\u{1f}\u{7f}\u{80}é\u{2028}\u{feff}🦀";
        match self.below(if depth == 0 { 6 } else { 8 }) {
            0 => Value::Null,
            1 => json!(self.below(2) == 0),
            2 => json!(self.next() >> self.below(64)),
            3 => json!(self.next().cast_signed() >> self.below(64)),
            4 => json!(self.below(100_000) as f64 * 0.37 + 0.001),
            5 => json!(self.text(LETTERS, 20)),
            6 => (0..self.below(4)).map(|_| self.value(depth - 1)).collect(),
            _ => {
                (0..self.below(4)).map(|_| (self.text(LETTERS, 4), self.value(depth - 1))).collect()
            }
        }
    }
}

fn parse(json: &str) -> Option<Value> {
    Some(decode(&Document::parse(json, 100).ok()?, &mut Default::default()).unwrap())
}

/// We read `2.0` as `2`.
fn with_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.into_iter().map(with_floats).collect(),
        Value::Object(entries) => {
            entries.into_iter().map(|(key, it)| (key, with_floats(it))).collect()
        }
        other => other,
    }
}

#[test]
fn values_go_out_and_come_back_as_with_serde_json() {
    let mut random = Random(1);
    for _ in 0..5000 {
        let value = random.value(3);
        assert_eq!(Encoder::encode(&value, Integers::Wide).unwrap(), value.to_string());
        assert_eq!(parse(&format!(" {value:#}\r\n")), Some(value));
    }
}

#[test]
fn damaged_text_gets_serde_jsons_verdict() {
    const PIECES: [&str; 24] = [
        "",
        ",",
        ":",
        "[",
        "]",
        "{",
        "}",
        "\"",
        "\\",
        "-",
        "+",
        ".",
        "0",
        "9",
        "e",
        "E-",
        " ",
        "\t",
        "\u{c}",
        "\\u00e9",
        "\\ud83e",
        "\\udd80",
        "\\ud83e\\udd80",
        "\\/",
    ];
    let (mut random, mut accepted) = (Random(2), 0);
    for _ in 0..40_000 {
        let mut text = random.value(2).to_string();
        for _ in 0..=random.below(2) {
            let start = text.floor_char_boundary(random.below(text.len() + 1));
            let end = text.ceil_char_boundary(start + random.below(2));
            text.replace_range(start..end, PIECES[random.below(PIECES.len())]);
        }
        let expected = serde_json::from_str(&text).ok().map(with_floats);
        accepted += usize::from(expected.is_some());
        assert_eq!(parse(&text).map(with_floats), expected, "{text}");
    }
    assert!((2000..38_000).contains(&accepted));
}

#[test]
fn floats_round_as_in_the_standard_library() {
    let check = |text: &str| {
        let expected = Some(text.parse::<f64>().unwrap()).filter(|it| it.is_finite());
        assert_eq!(parse(text).and_then(|it| it.as_f64()), expected, "{text}");
    };
    let edges =
        "0e999999999999999999999 1e-999999999999999999999 1e00000000000000000000005 1e309 1e23
        2.4703282292062327e-324 2.4703282292062328e-324 4.9e-324 2.2250738585072011e-308 8.5e-325
        2.2250738585072014e-308 1.7976931348623158e308 1.7976931348623159e308 9007199254740993.0
        9007199254740995.0 18446744073709551615 18446744073709551616 99999999999999999999
        100000000000000000000 1234567.12345678 12345678.1234567812345678 -9223372036854775809 0.1 0.30000000000000004";
    edges.split_whitespace().for_each(check);

    let mut random = Random(3);
    for round in 0..20_000 {
        let float = f64::from_bits(random.next() >> (1 + round % 3 * 5));
        if float.is_finite() {
            check(&format!("{float:e}"));
        }
        let digits = random.text("0123456789", if round % 100 == 0 { 1200 } else { 24 });
        check(&format!("{}.{digits}1e{}", random.below(100), random.below(680) as i32 - 345));
        check(&format!("{}.{digits}0", random.below(100_000)));

        // As JavaScript writes them, near powers of two as well, and ties that fit in 19 digits.
        let scale = 10f64.powi(random.below(22) as i32 - 5);
        check(&((random.next() >> 11) as f64 / (1u64 << 53) as f64 * scale).to_string());
        let near = 2f64.powi(random.below(60) as i32 - 8).to_bits() + random.below(7) as u64 - 3;
        check(&format!("{:.*e}", 15 + random.below(4), f64::from_bits(near)));
        check(&format!("{}e-{}", random.next() >> (1 + random.below(12)), random.below(24)));
        check(&format!("{}.5", random.next() >> 12 | 1 << 52));
        check(&format!("{}.{}5", random.next() >> 13 | 1 << 51, [2, 7][round as usize % 2]));

        // Exactly between two floats, and then a hair above, far down the digits.
        let tie = (random.next() >> 11 | 1 << 52) * 2 + 1;
        let fives = random.below(28) as u32;
        let tie = u128::from(tie) * 5u128.pow(fives);
        check(&format!("{tie}e-{fives}"));
        check(&format!("{tie}.{}1e-{fives}", "0".repeat(if round % 100 == 0 { 900 } else { 9 })));
    }
}

#[test]
fn unusual_shapes_are_written_as_serde_json_writes_them() {
    #[derive(serde::Serialize, PartialEq, Eq, PartialOrd, Ord)]
    enum Shape {
        Unit,
        Newtype(char),
        Tuple(u8, ()),
        Struct { keys: std::collections::BTreeMap<i128, bool> },
    }
    let keys = [(i128::MIN, true), (7, false)].into();
    let value = (
        [Shape::Unit, Shape::Newtype('"'), Shape::Tuple(1, ()), Shape::Struct { keys }],
        0.1f32,
        1e300,
    );
    assert_eq!(
        Encoder::encode(&value, Integers::Safe).unwrap(),
        serde_json::to_string(&value).unwrap()
    );
}
