//! Gives one spelling to the strings that a type would parse to one value.

use std::net::Ipv6Addr;

use crate::json::{parse_number, push_float};

/// For a type that is not known to parse its text.
pub(super) fn known(text: &str) -> Option<Vec<u8>> {
    let lower = text.trim_ascii().to_ascii_lowercase();
    uuid(&lower).or_else(|| address(&lower)).or_else(|| number(&lower)).or_else(|| moment(&lower))
}

/// A type that parses its text may also ignore letter case, spaces and doubled slashes.
pub(super) fn parsed(text: &str) -> Option<Vec<u8>> {
    known(text).or_else(|| {
        let mut bytes = text.trim_ascii().to_ascii_lowercase().into_bytes();
        bytes.push(b'/');
        bytes.dedup_by(|next, last| next == last && b"/ ".contains(last));
        Some(bytes)
    })
}

/// Each kind's spelling starts with a byte that no text holds.
fn marked(kind: u8, bytes: &[u8]) -> Vec<u8> {
    [&[0xff, kind], bytes].concat()
}

fn uuid(text: &str) -> Option<Vec<u8>> {
    let mut digits = text.strip_prefix("urn:uuid:").unwrap_or(text).as_bytes().to_vec();
    digits.retain(|byte| !b"-{}".contains(byte));
    (digits.len() == 32 && digits.iter().all(u8::is_ascii_hexdigit)).then(|| marked(0, &digits))
}

fn address(text: &str) -> Option<Vec<u8>> {
    Some(marked(1, &text.parse::<Ipv6Addr>().ok()?.octets()))
}

/// An `f64` would make long numbers equal that are not, so those keep their digits.
fn number(text: &str) -> Option<Vec<u8>> {
    let mut spelt = String::new();
    push_float(&mut spelt, parse_number(text)?);
    let mantissa = text.bytes().take_while(|&byte| byte != b'e');
    let digits: Vec<u8> =
        mantissa.filter(u8::is_ascii_digit).skip_while(|&it| it == b'0').collect();
    let significant = digits.iter().rposition(|&it| it != b'0').map_or(0, |last| last + 1);
    Some(marked(2, &[spelt.as_bytes(), &digits[..significant]].concat()))
}

/// A date, a time or both, as its fields without leading zeros. With an offset it is an instant.
fn moment(text: &str) -> Option<Vec<u8>> {
    let (mut fields, mut fraction) = (Vec::<(u8, i64)>::new(), Vec::new());
    let mut separator = Some(b' ');
    for byte in text.bytes().take_while(|&byte| byte != b'[') {
        match (byte, separator) {
            (b'0'..=b'9', Some(b'.')) => fraction.push(byte),
            (b'0'..=b'9', _) => {
                fields.extend(separator.take().map(|it| (it, 0)));
                let (_, field) = fields.last_mut()?;
                *field = Some(*field * 10 + i64::from(byte - b'0')).filter(|&it| it < 1 << 20)?;
            }
            (b' ', Some(_)) => {}
            (b'.', _) if !fraction.is_empty() || fields.last()?.0 != b':' => return None,
            (b'-' | b'+' | b':' | b'.' | b't' | b' ' | b'z', _) => separator = Some(byte),
            _ => return None,
        }
    }
    while fraction.pop_if(|digit| *digit == b'0').is_some() {}
    let (date, rest) = match fields[..] {
        [(_, year), (b'-', month), (b'-', day), ref rest @ ..] => (Some((year, month, day)), rest),
        [_, (b':', _), ..] => (None, &fields[..]),
        _ => return None,
    };
    // Days since a fixed date, in years that begin in March.
    let mut seconds = date.map_or(0, |(year, month, day)| {
        let (year, month) = (year + (month + 9) / 12 - 1, (month + 9) % 12);
        86_400 * (365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day)
    });
    let (mut sign, mut unit) = (1, 3600 * 60);
    for (index, &(separator, field)) in rest.iter().enumerate() {
        unit /= 60;
        if index > 0 && separator != b':' {
            (sign, unit) = (if separator == b'+' { -1 } else { 1 }, 3600);
        }
        seconds += sign * unit * field;
    }
    Some(marked(3, &[&seconds.to_le_bytes()[..], &fraction].concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_one_value_and_no_two_rows_are() {
        let rows: [&[&str]; 16] = [
            &["0a1b2c3d-0000-4000-8000-00000000abcd", "{0A1B2C3D00004000800000000000ABCD}"],
            &["::1", "0:0:0:0:0:0:0:1"],
            &["7", "+007", "7.00", "0.7e1"],
            &["70"],
            &["18446744073709551615", "018446744073709551615"],
            &["18446744073709551614"],
            &["2020-1-11", "2020-01-11", " 2020- 1-11", "+2020-01-11"],
            &["2020-11-1"],
            &["2020-02-29T23:30:00Z", "2020-03-01 01:00:00.000+01:30", "2020-02-29t22:30:00-01:00"],
            &["2020-02-29T23:30:00.5Z", "2020-02-29T23:30:00.50Z"],
            &["9:05", "09:05:00"],
            &["1.2.30"],
            &["1.2.3"],
            &["https://Example.com", "https://example.com/"],
            &["a/b", "a//b/"],
            &["ab"],
        ];
        let all = || {
            rows.iter().enumerate().flat_map(|(row, texts)| texts.iter().map(move |it| (row, it)))
        };
        for ((row, left), (other, right)) in all().flat_map(|one| all().map(move |it| (one, it))) {
            let [one, two] = [left, right].map(|text| parsed(text));
            assert_eq!(one == two, row == other, "{left} and {right}");
        }
    }
}
