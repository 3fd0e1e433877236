//! The values in a scenario. Each checks itself as it is read, so that errors have a line.

use serde::{Deserialize, Serialize};
use toml::Value;

use super::error::unknown;
use crate::report::Kind;

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub(crate) struct Within<const MIN: i32, const MAX: i32>(i32);

impl<const MIN: i32, const MAX: i32> Within<MIN, MAX> {
    pub(super) fn constant<const N: i32>() -> Self {
        Self(N)
    }

    pub(crate) fn nearest(number: i32) -> Self {
        Self(number.clamp(MIN, MAX))
    }

    pub(crate) fn get(self) -> i32 {
        self.0
    }
}

impl<const MIN: i32, const MAX: i32> Default for Within<MIN, MAX> {
    fn default() -> Self {
        Self::nearest(0)
    }
}

impl<const MIN: i32, const MAX: i32> TryFrom<i64> for Within<MIN, MAX> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        match i32::try_from(number) {
            Ok(number) if (MIN..=MAX).contains(&number) => Ok(Self(number)),
            _ => Err(format!("{number} is out of range: it must be from {MIN} to {MAX}")),
        }
    }
}

/// An angle, distance or speed of a size that makes sense in a map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "Value")]
pub(crate) struct Finite(pub(crate) f32);

impl TryFrom<f64> for Finite {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        const LIMIT: f64 = 131_072.0;
        if number.abs() <= LIMIT {
            Ok(Self(number as f32))
        } else {
            Err(format!("{number} is out of range: it must be from -{LIMIT} to {LIMIT}"))
        }
    }
}

impl From<Finite> for Value {
    /// With no more digits than it was written with.
    fn from(Finite(number): Finite) -> Self {
        let text = number.to_string();
        text.parse().map_or_else(|_| Self::Float(text.parse().unwrap_or_default()), Self::Integer)
    }
}

/// The text of a cvar or of a userinfo key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub(crate) struct Setting(pub(crate) String);

impl TryFrom<Value> for Setting {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        Ok(Self(match value {
            Value::String(text) => text,
            Value::Integer(number) => number.to_string(),
            Value::Float(number) => number.to_string(),
            Value::Boolean(on) => u8::from(on).to_string(),
            _ => return Err("a setting is a string, a number, true or false"),
        }))
    }
}

impl From<Setting> for Value {
    fn from(Setting(text): Setting) -> Self {
        let number = text.parse::<i64>().ok().filter(|number| number.to_string() == text);
        number.map_or(Self::String(text), Self::Integer)
    }
}

/// Where a scene starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub(crate) enum Place {
    /// The `targetname` or `classname` of one of the map's entities.
    Named(String),
    Point([Finite; 3]),
}

impl TryFrom<Value> for Place {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let point = match value {
            Value::String(name) => return Ok(Self::Named(name)),
            Value::Array(ref numbers) if numbers.len() == 3 => value.try_into().ok(),
            _ => None,
        };
        point.map(Self::Point).ok_or("a place is the name of a station, or [x, y, z] in the map")
    }
}

impl From<Place> for Value {
    fn from(place: Place) -> Self {
        match place {
            Place::Named(name) => name.into(),
            Place::Point(point) => point.to_vec().into(),
        }
    }
}

/// The weapons with which a scene is played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub(crate) enum Weapons {
    All,
    /// Those that have fired a missile earlier in the match.
    Missiles,
    Numbers(Vec<u8>),
}

impl Weapons {
    /// `playerState_t` has 16 ammunition counts, and weapon 0 is none.
    const LAST: u8 = 15;

    pub(crate) fn candidates(&self) -> Vec<u8> {
        match self {
            Self::All | Self::Missiles => (1..=Self::LAST).collect(),
            Self::Numbers(numbers) => numbers.clone(),
        }
    }
}

impl TryFrom<Value> for Weapons {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        /// The network gives the weapon in hand five bits.
        type Number = Within<1, 31>;
        match value.as_str() {
            Some("all") => Ok(Self::All),
            Some("missiles") => Ok(Self::Missiles),
            Some(other) => Err(unknown("set of weapons", other, &["all", "missiles"])),
            None => match value.try_into::<Vec<Number>>() {
                Ok(list) => Ok(Self::Numbers(list.iter().map(|n| n.get() as u8).collect())),
                Err(_) => Err("weapons are \"all\", \"missiles\" or a list of 1 to 31".to_owned()),
            },
        }
    }
}

impl From<Weapons> for Value {
    fn from(weapons: Weapons) -> Self {
        match weapons {
            Weapons::All => "all".into(),
            Weapons::Missiles => "missiles".into(),
            Weapons::Numbers(numbers) => numbers.into(),
        }
    }
}

/// A bit of `usercmd_t.buttons`, numbered as in the engine's `+button0` to `+button15`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub(crate) struct Button(pub(crate) u8);

impl Button {
    const NAMES: [&str; 5] = ["attack", "talk", "use", "gesture", "walk"];

    pub(crate) const fn mask(self) -> i32 {
        1 << self.0
    }
}

impl TryFrom<Value> for Button {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Integer(bit @ 0..16) => Ok(Self(bit as u8)),
            Value::String(name) => match Self::NAMES.iter().position(|&known| known == name) {
                Some(bit) => Ok(Self(bit as u8)),
                None => Err(unknown("button", &name, &Self::NAMES)),
            },
            _ => Err("a button is a name such as \"attack\", or a number from 0 to 15".to_owned()),
        }
    }
}

impl From<Button> for Value {
    fn from(Button(bit): Button) -> Self {
        Button::NAMES.get(usize::from(bit)).map_or(bit.into(), |&name| name.into())
    }
}

/// The start of the `id` of findings that are errors, whatever they would be otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Denial(pub(crate) String);

impl Denial {
    pub(crate) fn covers(&self, id: &str) -> bool {
        id.strip_prefix(&self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl TryFrom<String> for Denial {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        let kind = id.split('/').next().unwrap_or_default();
        match Value::from(kind).try_into::<Kind>() {
            Ok(_) => Ok(Self(id.trim_end_matches('/').to_owned())),
            Err(_) => Err(format!("an id starts with a kind of finding, and `{kind}` is none")),
        }
    }
}
