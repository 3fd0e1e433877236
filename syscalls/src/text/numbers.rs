//! Numbers as C reads them.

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
}
