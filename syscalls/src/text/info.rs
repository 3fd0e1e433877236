//! `\key\value` strings.

/// The pairs of an info string.
pub fn info_pairs(info: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut fields = info.strip_prefix(b"\\").unwrap_or(info).split(|&byte| byte == b'\\');
    std::iter::from_fn(move || Some((fields.next()?, fields.next()?)))
}

/// The rules of one kind of info string.
#[derive(Clone, Copy)]
pub(crate) struct InfoFormat {
    pub(crate) room: usize,
    keeps_empty_values: bool,
}

impl InfoFormat {
    /// The serverinfo and each userinfo.
    pub(crate) const SMALL: Self = Self { room: 1023, keeps_empty_values: false };
    /// The systeminfo, by which a server can also empty a client's cvar.
    pub(crate) const BIG: Self = Self { room: 8191, keeps_empty_values: true };

    /// As in the engine, a pair is left out if it would break the format or does not fit.
    pub(crate) fn write<'a>(self, pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> Vec<u8> {
        let mut info = Vec::new();
        for (key, value) in pairs {
            let is_clean = !key.iter().chain(value).any(|byte| b"\\;\"".contains(byte));
            let fits = info.len() + key.len() + value.len() + 2 <= self.room;
            if is_clean && fits && (self.keeps_empty_values || !value.is_empty()) {
                info.extend([b"\\", key, b"\\", value].concat());
            }
        }
        info
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn info_strings_leave_out_what_they_cannot_hold() {
        let info = format!(r"\a\1\empty\\semi\x;y\long\{}\b\2", "x".repeat(8190));
        let pairs = || info_pairs(info.as_bytes());
        assert_eq!(InfoFormat::SMALL.write(pairs()), br"\a\1\b\2");
        assert_eq!(InfoFormat::BIG.write(pairs()), br"\a\1\empty\\b\2");
    }
}
