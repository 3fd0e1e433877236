//! Text files as editors save them.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The text of a file, without a byte order mark and with `\n` alone at the end of each line.
///
/// UTF-16, which its mark gives away, becomes UTF-8. Other bytes stay as they are.
pub fn clean_text(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut reader =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    reader.read_to_end(&mut text).expect("memory can be read");
    unify_line_ends(&text)
}

/// Text in UTF-8, or else in Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| latin_1(bytes).into(), Cow::from)
}

/// Takes each byte for one character.
pub fn latin_1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// `\r\n` and `\r` end lines, and so does the `\r\r\n` of a file that was converted twice.
fn unify_line_ends(mut rest: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(rest.len());
    while let Some(end) = rest.iter().position(|&byte| byte == b'\r') {
        text.extend_from_slice(&rest[..end]);
        text.push(b'\n');
        rest = match &rest[end + 1..] {
            [b'\r', b'\n', after @ ..] | [b'\n', after @ ..] | after => after,
        };
    }
    text.extend_from_slice(rest);
    text
}

#[cfg(test)]
mod tests {
    use super::clean_text;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let saved: [Vec<u8>; 6] = [
            "ab\r\n\r\né\r\n".into(),
            "ab\r\ré\r".into(),
            "ab\r\r\n\r\r\né\r\r\n".into(),
            "\u{feff}ab\n\né\n".into(),
            utf16("\u{feff}ab\r\n\r\né\r\n", u16::to_le_bytes),
            utf16("\u{feff}ab\n\né\n", u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(clean_text(&bytes), "ab\n\né\n".as_bytes(), "{bytes:?}");
        }
    }

    #[test]
    fn latin_1_is_left_alone() {
        assert_eq!(clean_text(b"caf\xe9\r\n"), b"caf\xe9\n");
    }
}
