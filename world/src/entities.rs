//! The text in which a map lists its entities: `{ "key" "value" … }` for each.

use std::iter;

use glam::Vec3;

/// Splits off the first token: a quoted string without its quotes, or a run of visible characters.
/// Returns it with the text that follows, or `None` if only space and comments are left.
///
/// ```
/// # use qvmkit_world::next_token;
/// assert_eq!(next_token(b"/* a */ \"b c\" d"), Some((&b"b c"[..], &b" d"[..])));
/// assert_eq!(next_token(b" // nothing more"), None);
/// ```
pub fn next_token(mut text: &[u8]) -> Option<(&[u8], &[u8])> {
    loop {
        text = match text {
            [] => return None,
            [..=b' ', rest @ ..] => rest,
            [b'/', b'/', rest @ ..] => split_around(rest, b"\n").1,
            [b'/', b'*', rest @ ..] => split_around(rest, b"*/").1,
            [b'"', rest @ ..] => return Some(split_around(rest, b"\"")),
            _ => return Some(text.split_at(text.iter().take_while(|&&byte| byte > b' ').count())),
        };
    }
}

/// What precedes and follows the first `mark`. The end of the text closes whatever is open.
fn split_around<'a>(text: &'a [u8], mark: &[u8]) -> (&'a [u8], &'a [u8]) {
    match text.windows(mark.len()).position(|window| window == mark) {
        Some(at) => (&text[..at], &text[at + mark.len()..]),
        None => (text, &[]),
    }
}

/// One entity of a map: its keys and their values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entity {
    fields: Vec<(String, String)>,
}

impl Entity {
    /// The value of a key, whose case does not matter.
    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?;
        Some(value)
    }

    /// Its `origin`, if it has one of three numbers.
    pub fn origin(&self) -> Option<Vec3> {
        let mut numbers = self.get("origin")?.split_ascii_whitespace().map(|n| n.parse().ok());
        Some(Vec3::new(numbers.next()??, numbers.next()??, numbers.next()??))
    }

    /// The way that it faces, in degrees, from `angle` or `angles`; 0 by default.
    pub fn yaw(&self) -> f32 {
        let from_angles = || self.get("angles")?.split_ascii_whitespace().nth(1);
        self.get("angle").or_else(from_angles).and_then(|n| n.trim().parse().ok()).unwrap_or(0.0)
    }
}

/// Stops at the first thing that is not an entity: complaining about it is the game's business.
pub(crate) fn parse(mut text: &[u8]) -> Vec<Entity> {
    let mut token = || {
        let (token, rest) = next_token(text)?;
        text = rest;
        Some(String::from_utf8_lossy(token))
    };
    iter::from_fn(|| {
        token().filter(|token| token == "{")?;
        let mut entity = Entity::default();
        loop {
            match token()? {
                key if key == "}" => return Some(entity),
                key => entity.fields.push((key.into_owned(), token()?.into_owned())),
            }
        }
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_and_unclosed_strings_are_tokens() {
        assert_eq!(next_token(b"\"\"x"), Some((&b""[..], &b"x"[..])));
        assert_eq!(next_token(b"\"a // b"), Some((&b"a // b"[..], &b""[..])));
        assert_eq!(next_token(b"/* a"), None);
    }

    #[test]
    fn entities_are_read_up_to_the_first_fault() {
        let entities =
            parse(br#"{ "Origin" "1 2 3.5" angles "0 90 0" } { origin "1 2" } { "cut" "#);
        assert_eq!(entities.len(), 2);
        assert_eq!(entities[0].origin(), Some(Vec3::new(1.0, 2.0, 3.5)));
        assert_eq!(entities[0].yaw(), 90.0);
        assert_eq!((entities[1].origin(), entities[1].yaw()), (None, 0.0));
    }
}
