//! What becomes of a serverinfo that is too long. ioquake3 writes the newest cvars first, and so
//! loses its own. Quake3e loses the mod's.

/// ioquake3's own keys with the values that Debian's server has, the oldest first.
const OWN_KEYS: [(&str, &str); 18] = [
    ("version", "ioq3 1.36+u20221123.70d07d9+dfsg-1/Debian linux-x86_64 Jan  8 2023"),
    ("com_gamename", "Quake3Arena"),
    ("com_protocol", "71"),
    ("dmflags", "0"),
    ("fraglimit", "20"),
    ("timelimit", "0"),
    ("g_gametype", "0"),
    ("mapname", "nomap"),
    ("sv_privateClients", "0"),
    ("sv_hostname", "noname"),
    ("sv_maxclients", "8"),
    ("sv_minRate", "0"),
    ("sv_maxRate", "0"),
    ("sv_dlRate", "100"),
    ("sv_minPing", "0"),
    ("sv_maxPing", "0"),
    ("sv_floodProtect", "1"),
    ("sv_allowDownload", "0"),
];
/// The keys in which our host names itself.
const HOST_KEYS: [&str; 2] = ["version", "protocol"];

/// A serverinfo that does not fit in ioquake3.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerinfoOverflow {
    /// The bytes that it would need.
    pub len: usize,
    /// The keys that are left out.
    pub lost: Vec<String>,
}

impl ServerinfoOverflow {
    /// The bytes that there are.
    pub const ROOM: usize = 1023;

    /// Judges the serverinfo cvars of our host, the oldest first.
    pub fn of<'a>(cvars: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> Option<Self> {
        let mut pairs = Vec::from(OWN_KEYS.map(|(key, value)| (key.as_bytes(), value.as_bytes())));
        for (key, value) in cvars.filter(|(key, _)| !HOST_KEYS.map(str::as_bytes).contains(key)) {
            match pairs.iter_mut().find(|(own, _)| own.eq_ignore_ascii_case(key)) {
                Some(own) => own.1 = value,
                None => pairs.push((key, value)),
            }
        }
        // An info string cannot hold the others, however short it is.
        pairs.retain(|(_, value)| !value.is_empty() && !value.iter().any(|c| b"\\;\"".contains(c)));

        let (mut len, mut used, mut lost) = (0, 0, Vec::new());
        for (key, value) in pairs.into_iter().rev() {
            let pair_len = key.len() + value.len() + 2;
            len += pair_len;
            if used + pair_len <= Self::ROOM {
                used += pair_len;
            } else {
                lost.push(String::from_utf8_lossy(key).into_owned());
            }
        }
        (!lost.is_empty()).then_some(Self { len, lost })
    }

    /// Whether the map's name is lost, without which no client can join.
    pub fn stops_clients(&self) -> bool {
        self.lost.iter().any(|key| key == "mapname")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_key_of(len: usize) -> Option<ServerinfoOverflow> {
        ServerinfoOverflow::of([(&b"k"[..], &vec![b'v'; len - 3][..])].into_iter())
    }

    #[test]
    fn the_engines_oldest_keys_go_first() {
        let own = with_key_of(1000).unwrap().len - 1000;
        assert!((300..350).contains(&own), "{own}");
        assert_eq!(with_key_of(1023 - own), None);
        let slight = with_key_of(1024 - own).unwrap();
        assert_eq!((slight.stops_clients(), slight.lost), (false, vec!["version".to_owned()]));
        assert!(with_key_of(900).unwrap().stops_clients());
    }
}
