//! `\key\value` strings.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn info_strings_leave_out_what_they_cannot_hold() {
        let pairs = info_pairs(br"\a\1\empty\\semi\x;y\long\123456789\b\2");
        assert_eq!(info_string(pairs, 12), br"\a\1\b\2");
    }
}
