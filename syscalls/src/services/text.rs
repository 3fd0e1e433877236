//! The engine's small text formats: numbers as C reads them, and `\key\value` strings.

use std::str;

/// C's `atoi`, which takes as much of the text as looks like a number.
pub(crate) fn leading_integer(text: &[u8]) -> i32 {
    let text = text.trim_ascii_start();
    let sign = if text.starts_with(b"-") { -1 } else { 1 };
    let digits = text[sign_len(text)..].iter().take_while(|byte| byte.is_ascii_digit());
    let add = |sum: i64, digit: &u8| {
        sum.saturating_mul(10).saturating_add(sign * i64::from(digit - b'0'))
    };
    digits.fold(0, add) as i32
}

/// C's `atof`, for decimal numbers.
pub(crate) fn leading_float(text: &[u8]) -> f32 {
    let text = text.trim_ascii_start();
    let digits_from = |at: usize| at + text[at..].iter().take_while(|b| b.is_ascii_digit()).count();
    let mut mantissa = digits_from(sign_len(text));
    if text.get(mantissa) == Some(&b'.') {
        mantissa = digits_from(mantissa + 1);
    }
    let whole = match &text[mantissa..] {
        [b'e' | b'E', rest @ ..] => digits_from(mantissa + 1 + sign_len(rest)),
        _ => mantissa,
    };
    let parse = |len| str::from_utf8(&text[..len]).ok()?.parse::<f64>().ok();
    parse(whole).or_else(|| parse(mantissa)).unwrap_or(0.0) as f32
}

fn sign_len(text: &[u8]) -> usize {
    usize::from(matches!(text, [b'+' | b'-', ..]))
}

/// The pairs of an info string.
pub(crate) fn info_pairs(info: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut fields = info.strip_prefix(b"\\").unwrap_or(info).split(|&byte| byte == b'\\');
    std::iter::from_fn(move || Some((fields.next()?, fields.next()?)))
}

/// An info string of at most `room` bytes. As in the engine, a pair is left out if its value is
/// empty, if it would break the format, or if it does not fit.
pub(crate) fn info_string<'a>(
    pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>,
    room: usize,
) -> Vec<u8> {
    let mut info = Vec::new();
    for (key, value) in pairs {
        let is_clean = !key.iter().chain(value).any(|byte| b"\\;\"".contains(byte));
        if is_clean && !value.is_empty() && info.len() + key.len() + value.len() + 2 <= room {
            info.extend([b"\\", key, b"\\", value].concat());
        }
    }
    info
}

pub(crate) fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_far_as_they_go() {
        let cases: [(&str, i32, f32); 9] = [
            ("12.75abc", 12, 12.75),
            (" 1e2", 1, 100.0),
            ("-3.5", -3, -3.5),
            ("+7e", 7, 7.0),
            ("2e-x", 2, 2.0),
            (".5", 0, 0.5),
            ("-", 0, 0.0),
            ("", 0, 0.0),
            ("4294967297", 1, 4_294_967_297.0),
        ];
        for (text, integer, float) in cases {
            assert_eq!(leading_integer(text.as_bytes()), integer, "{text}");
            assert_eq!(leading_float(text.as_bytes()), float, "{text}");
        }
    }

    #[test]
    fn info_strings_leave_out_what_they_cannot_hold() {
        let pairs = info_pairs(br"\a\1\empty\\semi\x;y\long\123456789\b\2");
        assert_eq!(info_string(pairs, 12), br"\a\1\b\2");
    }
}
