//! Getting weapons into the player's hand, with the mod's cheats or without them.

use std::collections::BTreeSet;

use qvmkit_protocol::PlayerState;

use crate::stock;

#[derive(Clone, Default)]
pub(crate) struct Inventory {
    /// Which of `ps.stats` has a bit for each weapon owned. It differs between mods.
    stat: Option<usize>,
    /// Whether the commands gave anything, once they have been tried.
    has_cheats: Option<bool>,
    /// The weapon that the script last asked for, and how the player came by it.
    in_hand: Option<(u8, Supply)>,
    /// The weapons whose missiles have been seen in flight.
    pub(super) launchers: BTreeSet<i32>,
    /// The weapons that the player held although cgame would not select them.
    pub(crate) unselectable: BTreeSet<u8>,
}

/// How the player comes by a weapon.
#[derive(Clone, Copy)]
pub(super) enum Supply {
    None,
    /// The player has it, or may have.
    Own,
    /// By setting its bit in this stat.
    Forced {
        stat: usize,
    },
}

impl Inventory {
    pub(crate) fn lacks_cheats(&self) -> bool {
        self.has_cheats == Some(false)
    }

    /// The weapon in hand, unless a missile has shown that it works.
    pub(crate) fn untried_weapon(&self) -> Option<u8> {
        self.in_hand
            .map(|(weapon, _)| weapon)
            .filter(|&weapon| !self.launchers.contains(&weapon.into()))
    }

    /// Whether there is a weapon in hand that the mod did not give.
    pub(crate) fn is_forced(&self) -> bool {
        matches!(self.in_hand, Some((_, Supply::Forced { .. })))
    }

    pub(super) fn put_away(&mut self) {
        self.in_hand = None;
    }

    /// Learns from what the commands did to the player, the first time that they are given.
    pub(super) fn take_stock(&mut self, before: &PlayerState, after: &PlayerState) {
        if self.has_cheats.is_none() {
            let gains = |&stat: &usize| after.stats[stat] & !before.stats[stat] != 0;
            let given = stock::weapon_stats(after).find(gains);
            self.has_cheats = Some(given.is_some() || before.ammo != after.ammo);
            self.stat = given
                .or_else(|| stock::weapon_stats(before).next().filter(|_| self.lacks_cheats()));
        }
    }

    pub(super) fn supply(&mut self, weapon: u8, player: &PlayerState) -> Supply {
        let is_lacking = |&stat: &usize| player.stats[stat] & (1 << weapon) == 0;
        let supply = match self.stat.filter(is_lacking) {
            None => Supply::Own,
            Some(_) if !self.lacks_cheats() => {
                return Supply::None;
            }
            Some(stat) => Supply::Forced { stat },
        };
        self.in_hand = Some((weapon, supply));
        supply
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spawned(weapon_stat: usize) -> PlayerState {
        let mut player = PlayerState { weapon: 2, ..PlayerState::default() };
        (player.stats[0], player.stats[6], player.stats[weapon_stat]) = (124, 100, 0b110);
        (player.ammo[1], player.ammo[2]) = (-1, 100);
        player
    }

    #[test]
    fn without_cheats_weapons_are_forced_into_the_right_stat() {
        for weapon_stat in [2, 3, 11] {
            let player = spawned(weapon_stat);
            let mut inventory = Inventory::default();
            inventory.take_stock(&player, &player);
            assert!(matches!(inventory.supply(2, &player), Supply::Own));
            assert!(
                matches!(inventory.supply(5, &player), Supply::Forced { stat } if stat == weapon_stat)
            );
        }
    }

    #[test]
    fn with_cheats_only_the_weapons_given_are_tried() {
        let before = spawned(3);
        let mut after = PlayerState { ammo: [999; 16], ..before };
        (after.stats[3], after.stats[4]) = (0b11_1111_1110, 200);
        let mut inventory = Inventory::default();
        inventory.take_stock(&before, &after);
        assert!(matches!(inventory.supply(9, &after), Supply::Own));
        assert!(matches!(inventory.supply(11, &after), Supply::None));
    }
}
