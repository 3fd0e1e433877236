//! What an entity is, told from the fields that the engine fixes: a mod may renumber the rest.

use std::fmt;
use std::ops::Range;

use qvmkit_syscalls::Server;
use qvmkit_syscalls::abi::{EntityNumber, SharedEntity};
use qvmkit_vm::{Address, Module};
use qvmkit_world::Contents;

use crate::stock;

/// What findings call any player.
pub(crate) const PLAYER: &str = "player";
/// Entities below this number are players.
const FIRST_NON_PLAYER: EntityNumber = EntityNumber(64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Missile { weapon: i32 },
    Mover,
    Item,
    Player,
    Other,
}

impl Class {
    pub(crate) fn of(entity: &SharedEntity) -> Self {
        let contents = Contents(entity.contents);
        let is_trigger = contents.intersects(Contents::TRIGGER) && contents != Contents::ALL;
        let is_body_or_item = contents.intersects(Contents::CORPSE | Contents::TRIGGER);
        let weapon = entity.state.weapon;
        // A player's events reach the others on a copy of it, which it is not sent itself.
        let is_players_copy = entity.has(SharedEntity::NOT_SINGLE_CLIENT);
        if entity.state.number < FIRST_NON_PLAYER || is_players_copy {
            Self::Player
        } else if entity.is_brush_model != 0 {
            if is_trigger { Self::Other } else { Self::Mover }
        } else if weapon != 0 && (entity.owner < FIRST_NON_PLAYER || !is_body_or_item) {
            Self::Missile { weapon }
        } else if is_trigger && entity.state.model_index != 0 {
            Self::Item
        } else {
            Self::Other
        }
    }

    /// Whether cgame may draw it ahead on purpose. A mod's missile need not have a weapon.
    pub(crate) fn may_lead(self) -> bool {
        matches!(self, Self::Missile { .. } | Self::Other)
    }
}

/// An entity, as a finding names it.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub(crate) number: EntityNumber,
    pub(crate) class: Class,
    pub(crate) name: String,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.class {
            Class::Missile { weapon } => write!(f, "{} (weapon {weapon})", self.name),
            _ => f.write_str(&self.name),
        }
    }
}

/// Finds class names: most games keep a pointer to one just after the shared part of an entity.
#[derive(Clone)]
pub(crate) struct Namer {
    /// The addresses at which a string can be. Small numbers are not pointers.
    strings: Range<u32>,
}

impl Namer {
    pub(crate) fn new(game: &Module) -> Self {
        Self { strings: (game.image().data.len() as u32).max(1)..game.memory_size() }
    }

    pub(crate) fn subject(&self, server: &Server, entity: &SharedEntity) -> Subject {
        let (number, class) = (entity.state.number, Class::of(entity));
        let generic = match class {
            Class::Missile { .. } => "missile",
            Class::Mover => "mover",
            Class::Item => "item",
            Class::Player => PLAYER,
            Class::Other => "entity",
        };
        let name = self.class_name(server, number).unwrap_or(generic).to_owned();
        Subject { number, class, name }
    }

    fn class_name<'a>(&self, server: &'a Server, number: EntityNumber) -> Option<&'a str> {
        let private = server.entity_bytes(number)?.get(size_of::<SharedEntity>()..)?;
        (private.as_chunks().0.iter().take(stock::CLASS_NAME_WORDS))
            .map(|&word| u32::from_le_bytes(word))
            .filter(|address| self.strings.contains(address))
            .filter_map(|address| server.memory().c_str(Address(address)).ok())
            .find(|text| is_class_name(text))
            .and_then(|text| str::from_utf8(text).ok())
    }
}

fn is_class_name(text: &[u8]) -> bool {
    (3..=40).contains(&text.len())
        && text[0].is_ascii_alphabetic()
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_ ".contains(byte))
}
