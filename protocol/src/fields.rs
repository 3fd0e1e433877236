//! The one table of network fields.

use std::mem::offset_of;

use bytemuck::Pod;

use self::Width::{Float, Signed, Unsigned};
use crate::{EntityState, PlayerState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Unsigned(u32),
    Signed(u32),
    Float,
}

impl Width {
    /// What is left of a field's word on the other side.
    pub(crate) fn narrow(self, word: i32) -> i32 {
        match self {
            Unsigned(bits) => word & (u32::MAX >> (32 - bits)) as i32,
            Signed(bits) => (word << (32 - bits)) >> (32 - bits),
            Float => word,
        }
    }
}

/// One word of an entity's state or of a player's.
#[derive(Debug)]
pub struct Field {
    /// The name that modders know from C.
    pub(crate) name: &'static str,
    /// The position in the struct, counted in words.
    pub(crate) word: usize,
    pub(crate) width: Width,
}

impl Field {
    /// Those of `entityState_t`.
    pub fn of_entity() -> impl Iterator<Item = &'static Self> {
        ENTITY.iter()
    }

    /// Those of `playerState_t` that cross the network.
    pub fn of_player() -> impl Iterator<Item = &'static Self> + Clone {
        PLAYER.iter().chain(PLAYER_ARRAYS.into_iter().flatten())
    }

    /// Such as `pos.trBase[2]`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// How many bits of it are sent. `None` for a float.
    pub fn bits(&self) -> Option<u32> {
        match self.width {
            Unsigned(bits) | Signed(bits) => Some(bits),
            Float => None,
        }
    }

    /// What arrives of a word that is sent in it.
    pub fn narrow(&self, word: i32) -> i32 {
        self.width.narrow(word)
    }

    /// Its whole value, in a state of the sort that it belongs to.
    pub fn value(&self, state: &impl Pod) -> f64 {
        let word = words(state)[self.word];
        if self.width == Float { f32::from_bits(word.cast_unsigned()).into() } else { word.into() }
    }
}

macro_rules! fields {
    ($state:ty: $($name:literal $($path:ident).+ $([$index:literal])? => $width:expr,)*) => {
        &[$(Field {
            name: $name,
            word: offset_of!($state, $($path).+) / 4 $(+ $index)?,
            width: $width,
        }),*]
    };
}

macro_rules! array {
    ($name:literal $array:ident => $width:expr) => {
        array!($name $array => $width; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($name:literal $array:ident => $width:expr; $($index:literal)*) => {
        &[$(Field {
            name: concat!($name, "[", $index, "]"),
            word: offset_of!(PlayerState, $array) / 4 + $index,
            width: $width,
        }),*]
    };
}

/// In wire order, which puts the fields that change most often first.
pub(crate) const ENTITY: &[Field] = fields! { EntityState:
    "pos.trTime"         pos.time            => Unsigned(32),
    "pos.trBase[0]"      pos.base[0]         => Float,
    "pos.trBase[1]"      pos.base[1]         => Float,
    "pos.trDelta[0]"     pos.delta[0]        => Float,
    "pos.trDelta[1]"     pos.delta[1]        => Float,
    "pos.trBase[2]"      pos.base[2]         => Float,
    "apos.trBase[1]"     apos.base[1]        => Float,
    "pos.trDelta[2]"     pos.delta[2]        => Float,
    "apos.trBase[0]"     apos.base[0]        => Float,
    "event"              event               => Unsigned(10),
    "angles2[1]"         angles2[1]          => Float,
    "eType"              kind                => Unsigned(8),
    "torsoAnim"          torso_anim          => Unsigned(8),
    "eventParm"          event_parm          => Unsigned(8),
    "legsAnim"           legs_anim           => Unsigned(8),
    "groundEntityNum"    ground_entity       => Unsigned(10),
    "pos.trType"         pos.kind            => Unsigned(8),
    "eFlags"             flags               => Unsigned(19),
    "otherEntityNum"     other_entity        => Unsigned(10),
    "weapon"             weapon              => Unsigned(8),
    "clientNum"          client              => Unsigned(8),
    "angles[1]"          angles[1]           => Float,
    "pos.trDuration"     pos.duration        => Unsigned(32),
    "apos.trType"        apos.kind           => Unsigned(8),
    "origin[0]"          origin[0]           => Float,
    "origin[1]"          origin[1]           => Float,
    "origin[2]"          origin[2]           => Float,
    "solid"              solid               => Unsigned(24),
    "powerups"           powerups            => Unsigned(16),
    "modelindex"         model_index         => Unsigned(8),
    "otherEntityNum2"    other_entity2       => Unsigned(10),
    "loopSound"          loop_sound          => Unsigned(8),
    "generic1"           generic1            => Unsigned(8),
    "origin2[2]"         origin2[2]          => Float,
    "origin2[0]"         origin2[0]          => Float,
    "origin2[1]"         origin2[1]          => Float,
    "modelindex2"        model_index2        => Unsigned(8),
    "angles[0]"          angles[0]           => Float,
    "time"               time                => Unsigned(32),
    "apos.trTime"        apos.time           => Unsigned(32),
    "apos.trDuration"    apos.duration       => Unsigned(32),
    "apos.trBase[2]"     apos.base[2]        => Float,
    "apos.trDelta[0]"    apos.delta[0]       => Float,
    "apos.trDelta[1]"    apos.delta[1]       => Float,
    "apos.trDelta[2]"    apos.delta[2]       => Float,
    "time2"              time2               => Unsigned(32),
    "angles[2]"          angles[2]           => Float,
    "angles2[0]"         angles2[0]          => Float,
    "angles2[2]"         angles2[2]          => Float,
    "constantLight"      constant_light      => Unsigned(32),
    "frame"              frame               => Unsigned(16),
};

pub(crate) const PLAYER: &[Field] = fields! { PlayerState:
    "commandTime"        command_time        => Unsigned(32),
    "origin[0]"          origin[0]           => Float,
    "origin[1]"          origin[1]           => Float,
    "bobCycle"           bob_cycle           => Unsigned(8),
    "velocity[0]"        velocity[0]         => Float,
    "velocity[1]"        velocity[1]         => Float,
    "viewangles[1]"      view_angles[1]      => Float,
    "viewangles[0]"      view_angles[0]      => Float,
    "weaponTime"         weapon_time         => Signed(16),
    "origin[2]"          origin[2]           => Float,
    "velocity[2]"        velocity[2]         => Float,
    "legsTimer"          legs_timer          => Unsigned(8),
    "pm_time"            pm_time             => Signed(16),
    "eventSequence"      event_sequence      => Unsigned(16),
    "torsoAnim"          torso_anim          => Unsigned(8),
    "movementDir"        movement_dir        => Unsigned(4),
    "events[0]"          events[0]           => Unsigned(8),
    "legsAnim"           legs_anim           => Unsigned(8),
    "events[1]"          events[1]           => Unsigned(8),
    "pm_flags"           pm_flags            => Unsigned(16),
    "groundEntityNum"    ground_entity       => Unsigned(10),
    "weaponstate"        weapon_state        => Unsigned(4),
    "eFlags"             flags               => Unsigned(16),
    "externalEvent"      external_event      => Unsigned(10),
    "gravity"            gravity             => Unsigned(16),
    "speed"              speed               => Unsigned(16),
    "delta_angles[1]"    delta_angles[1]     => Unsigned(16),
    "externalEventParm"  external_event_parm => Unsigned(8),
    "viewheight"         view_height         => Signed(8),
    "damageEvent"        damage_event        => Unsigned(8),
    "damageYaw"          damage_yaw          => Unsigned(8),
    "damagePitch"        damage_pitch        => Unsigned(8),
    "damageCount"        damage_count        => Unsigned(8),
    "generic1"           generic1            => Unsigned(8),
    "pm_type"            pm_type             => Unsigned(8),
    "delta_angles[0]"    delta_angles[0]     => Unsigned(16),
    "delta_angles[2]"    delta_angles[2]     => Unsigned(16),
    "torsoTimer"         torso_timer         => Unsigned(12),
    "eventParms[0]"      event_parms[0]      => Unsigned(8),
    "eventParms[1]"      event_parms[1]      => Unsigned(8),
    "clientNum"          client              => Unsigned(8),
    "weapon"             weapon              => Unsigned(5),
    "viewangles[2]"      view_angles[2]      => Float,
    "grapplePoint[0]"    grapple_point[0]    => Float,
    "grapplePoint[1]"    grapple_point[1]    => Float,
    "grapplePoint[2]"    grapple_point[2]    => Float,
    "jumppad_ent"        jump_pad_entity     => Unsigned(10),
    "loopSound"          loop_sound          => Unsigned(16),
};

pub(crate) const PLAYER_ARRAYS: [&[Field]; 4] = [
    array!("stats" stats => Signed(16)),
    array!("persistant" persistent => Signed(16)),
    array!("ammo" ammo => Signed(16)),
    array!("powerups" powerups => Unsigned(32)),
];

/// The C names of all fields that cross the network.
pub fn field_names() -> impl Iterator<Item = &'static str> {
    ENTITY.iter().chain(Field::of_player()).map(|field| field.name)
}

/// The C name of the player's field at this offset, if it crosses the network, and what is left of a
/// value on the other side.
pub fn player_field(offset: u32, value: i32) -> Option<(&'static str, i32)> {
    let field = Field::of_player().find(|field| field.word == offset as usize / 4)?;
    Some((field.name, field.width.narrow(value)))
}

pub(crate) fn words<T: Pod>(state: &T) -> &[i32] {
    bytemuck::cast_slice(std::slice::from_ref(state))
}

pub(crate) fn words_mut<T: Pod>(state: &mut T) -> &mut [i32] {
    bytemuck::cast_slice_mut(std::slice::from_mut(state))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unsent_words<T>(fields: impl Iterator<Item = &'static Field> + Clone) -> Vec<usize> {
        let listings = |word| fields.clone().filter(|field| field.word == word).count();
        (0..size_of::<T>() / 4).filter(|&word| listings(word) != 1).collect()
    }

    #[test]
    fn each_word_is_listed_once_unless_it_is_never_sent() {
        assert_eq!(unsent_words::<EntityState>(ENTITY.iter()), [0]);
        let unsent = [136, 452, 456, 460, 464].map(|at| at / 4);
        assert_eq!(unsent_words::<PlayerState>(Field::of_player()), unsent);
    }
}
