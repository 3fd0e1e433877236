//! What a client sends to a server about itself.

use crate::text::{InfoFormat, info_pairs};

/// The `\key\value` settings that a client introduces itself with.
///
/// The default is a local player whom stock games accept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Userinfo(pub(crate) Vec<u8>);

impl Userinfo {
    /// Sets a key. An empty value removes it, as does one that holds `\`, `;` or `"`.
    #[must_use]
    pub fn with(self, key: &str, value: &str) -> Self {
        let others =
            info_pairs(&self.0).filter(|(old, _)| !old.eq_ignore_ascii_case(key.as_bytes()));
        Self(InfoFormat::SMALL.write(others.chain([(key.as_bytes(), value.as_bytes())])))
    }
}

impl Default for Userinfo {
    fn default() -> Self {
        let pairs = [
            ("name", "Player"),
            ("model", "sarge"),
            ("headmodel", "sarge"),
            ("team_model", "sarge"),
            ("team_headmodel", "sarge"),
            ("handicap", "100"),
            ("color1", "4"),
            ("color2", "5"),
            ("sex", "male"),
            ("rate", "25000"),
            ("snaps", "125"),
            ("cg_predictItems", "1"),
            ("cl_guid", "0123456789ABCDEF0123456789ABCDEF"),
        ];
        pairs.into_iter().fold(Self(Vec::new()), |info, (key, value)| info.with(key, value))
    }
}
