//! The values of numbers, characters and strings.

use crate::c::context::{Context, Reported};
use crate::c::lex::Token;

pub(crate) enum Number {
    Integer(Integer),
    /// Held in 64 bits whatever its suffix, as q3lcc holds it.
    Float(f64, FloatSuffix),
}

pub(crate) struct Integer {
    pub(crate) value: u64,
    pub(crate) unsigned: bool,
    /// How many `L`s its suffix has.
    pub(crate) longs: usize,
    pub(crate) is_decimal: bool,
}

pub(crate) enum FloatSuffix {
    None,
    Float,
    Long,
}

pub(crate) fn number(cx: &mut Context, token: Token) -> Result<Number, Reported> {
    let text = cx.text(token.text).to_ascii_lowercase();
    let parsed = match text.split_at_checked(2) {
        Some(("0x", digits)) if digits.contains('p') => float(digits, hexadecimal_float),
        Some(("0x", digits)) => integer(digits, 16),
        Some(("0b", digits)) => integer(digits, 2),
        _ if text.contains(['.', 'e']) => float(&text, |digits| digits.parse().ok()),
        _ => integer(&text, if text.starts_with('0') { 8 } else { 10 }),
    };
    parsed.ok_or_else(|| {
        cx.error(token.span, format!("`{}` is not a valid number", cx.text(token.text)))
    })
}

fn integer(text: &str, radix: u32) -> Option<Number> {
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    if !matches!(suffix, "" | "u" | "l" | "ul" | "lu" | "ll" | "ull" | "llu") {
        return None;
    }
    let value = u64::from_str_radix(digits, radix).ok()?;
    let (unsigned, longs) = (suffix.contains('u'), suffix.matches('l').count());
    Some(Number::Integer(Integer { value, unsigned, longs, is_decimal: radix == 10 }))
}

fn float(text: &str, parse: impl Fn(&str) -> Option<f64>) -> Option<Number> {
    let (digits, suffix) = match (text.strip_suffix('f'), text.strip_suffix('l')) {
        (Some(digits), _) => (digits, FloatSuffix::Float),
        (_, Some(digits)) => (digits, FloatSuffix::Long),
        _ => (text, FloatSuffix::None),
    };
    Some(Number::Float(parse(digits)?, suffix))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let append = |value: f64, digit: char| Some(value * 16.0 + f64::from(digit.to_digit(16)?));
    let prepend = |value: f64, digit: char| Some((value + f64::from(digit.to_digit(16)?)) / 16.0);
    let value =
        whole.chars().try_fold(0.0, append)? + fraction.chars().rev().try_fold(0.0, prepend)?;
    Some(value * 2f64.powi(exponent.parse::<i32>().ok()?.clamp(-1000, 1000)))
}

pub(crate) fn is_wide(cx: &Context, token: Token) -> bool {
    cx.names.bytes(token.text).starts_with(b"L")
}

/// The value of a character constant. `char` is signed.
pub(crate) fn character(cx: &mut Context, token: Token) -> Result<i32, Reported> {
    let wide = is_wide(cx, token);
    let units = units(cx, token, wide);
    let &first = units.first().ok_or_else(|| cx.error(token.span, "empty character constant"))?;
    if units.len() > 1 {
        cx.warn(token.span, "only the first character of this constant counts");
    }
    Ok(if wide { first.into() } else { cx.char().wrap(first.into()) as i32 })
}

/// What lies between the quotes of a literal: bytes, or 16-bit units if `wide`.
pub(crate) fn units(cx: &mut Context, token: Token, wide: bool) -> Vec<u16> {
    let text = cx.names.bytes(token.text);
    let text = text.strip_prefix(b"L").or_else(|| text.strip_prefix(b"u8")).unwrap_or(text);
    let mut rest = &text[1..text.len() - 1];
    let (mut units, mut warning) = (Vec::with_capacity(rest.len() + 1), None);
    while !rest.is_empty() {
        let (plain, escaped) = rest.split_at(rest.iter().take_while(|&&b| b != b'\\').count());
        append_text(&mut units, plain, wide);
        rest = escaped.get(1..).unwrap_or_default();
        warning = escape(&mut rest, &mut units, wide).or(warning);
    }
    if let Some(warning) = warning {
        cx.warn(token.span, warning);
    }
    units
}

fn append_text(units: &mut Vec<u16>, text: &[u8], wide: bool) {
    match str::from_utf8(text) {
        Ok(text) if wide => units.extend(text.encode_utf16()),
        _ => units.extend(text.iter().copied().map(u16::from)),
    }
}

/// Reads the escape whose backslash was just passed, and returns any warning about it.
fn escape(rest: &mut &[u8], units: &mut Vec<u16>, wide: bool) -> Option<String> {
    let digits_follow =
        |count| rest.get(1..=count).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
    let letter = *rest.first()?;
    let universal_len = if letter == b'u' { 4 } else { 8 };
    let value = match letter {
        b'0'..=b'7' => digits(rest, 0, 8, 3),
        b'x' if digits_follow(1) => digits(rest, 1, 16, usize::MAX),
        b'u' | b'U' if digits_follow(universal_len) => {
            let character = char::from_u32(digits(rest, 1, 16, universal_len));
            let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            append_text(units, character.to_string().as_bytes(), wide);
            return None;
        }
        _ => {
            *rest = &rest[1..];
            let known = b"abfnrtv\\'\"?".iter().position(|&known| known == letter);
            units.push(known.map_or(letter, |index| b"\x07\x08\x0c\n\r\t\x0b\\'\"?"[index]).into());
            let letter = char::from(letter);
            return known
                .is_none()
                .then(|| format!("unknown escape `\\{letter}` means `{letter}`"));
        }
    };
    let mask = if wide { 0xffff } else { 0xff };
    units.push((value & mask) as u16);
    (value > mask).then(|| "this escape is too large for a character".into())
}

/// Reads at most `most` digits that start `skip` bytes in.
fn digits(rest: &mut &[u8], skip: usize, radix: u32, most: usize) -> u32 {
    let found = rest[skip..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, value) = found.fold((0, 0u32), |(count, value), digit| {
        (count + 1, value.wrapping_mul(radix).wrapping_add(digit))
    });
    *rest = &rest[skip + count..];
    value
}
