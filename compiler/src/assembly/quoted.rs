//! The operand of `text`: bytes in double quotes, escaped as `escape_ascii` does it.

/// The bytes that `source` starts with. What follows the closing quote is a comment.
pub(super) fn unquote(source: &[u8]) -> Option<Vec<u8>> {
    let (mut rest, mut bytes) = (source.trim_ascii_start().strip_prefix(b"\"")?, Vec::new());
    loop {
        let (byte, len) = match *rest {
            [b'"', ..] => return Some(bytes),
            [b'\\', b'x', high, low, ..] => (hex(high)? << 4 | hex(low)?, 4),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte @ (b'\\' | b'\'' | b'"'), ..] => (byte, 2),
            [] | [b'\\', ..] => return None,
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}

fn hex(digit: u8) -> Option<u8> {
    char::from(digit).to_digit(16).map(|value| value as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_comes_back_and_a_broken_text_is_refused() {
        let all: Vec<u8> = (0..=u8::MAX).collect();
        assert_eq!(unquote(format!(" \"{}\" ; 4", all.escape_ascii()).as_bytes()), Some(all));
        for broken in ["plain", "\"open", r#""\q""#, r#""\x1""#] {
            assert_eq!(unquote(broken.as_bytes()), None, "{broken}");
        }
    }
}
