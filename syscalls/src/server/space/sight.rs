//! Chooses what one client gets to see.

use glam::Vec3;
use qvmkit_vm::Memory;

use super::Space;
use crate::abi::{EntityNumber, MAX_ENTITIES, MAX_SNAPSHOT_ENTITIES, PlayerState, SharedEntity};
use crate::error::Misuse;

/// The entities and areas in sight of a player, directly or through portals.
pub(crate) struct Sight {
    /// In order of discovery, which decides what is lost when there are too many.
    slots: Vec<usize>,
    is_taken: [bool; MAX_ENTITIES],
    pub(crate) hidden_areas: [u8; 32],
}

impl Sight {
    pub(crate) fn of(player: &PlayerState, space: &Space, memory: &Memory) -> Result<Self, Misuse> {
        let slots = Vec::with_capacity(MAX_SNAPSHOT_ENTITIES);
        let mut sight = Self { slots, is_taken: [false; _], hidden_areas: [u8::MAX; _] };
        // The client makes its own entity from the player's state.
        if let Some(own) = EntityNumber(player.client).index() {
            sight.is_taken[own] = true;
        }
        let eye = player.origin + Vec3::Z * player.view_height as f32;
        sight.look_from(eye, player.client, space, memory)?;
        sight.slots.truncate(MAX_SNAPSHOT_ENTITIES);
        sight.slots.sort_unstable();
        Ok(sight)
    }

    /// In order of number.
    pub(crate) fn slots(&self) -> &[usize] {
        &self.slots
    }

    /// Each portal is taken before it is looked through, so the recursion ends.
    fn look_from(
        &mut self,
        eye: Vec3,
        client: i32,
        space: &Space,
        memory: &Memory,
    ) -> Result<(), Misuse> {
        let leaf = space.map().leaf_at(eye);
        let hidden = space.portals.hidden_from(leaf.area);
        self.hidden_areas.iter_mut().zip(hidden).for_each(|(all, these)| *all &= these);
        for slot in 0..space.data.count() {
            let entity = space.data.entity(memory, slot)?.get(memory);
            if entity.linked == 0 || self.is_taken[slot] || !is_meant_for(entity, client) {
                continue;
            }
            let footprint = &space.footprints[slot];
            let is_broadcast = entity.has(SharedEntity::BROADCAST);
            let is_near =
                || footprint.areas.iter().any(|&area| space.are_connected(leaf.area, area));
            if is_broadcast || (is_near() && footprint.is_in_sight(space.map(), leaf.cluster)) {
                self.is_taken[slot] = true;
                self.slots.push(slot);
                if !is_broadcast && is_portal_in_range(entity, eye) {
                    self.look_from(entity.state.origin2, client, space, memory)?;
                }
            }
        }
        Ok(())
    }
}

fn is_meant_for(entity: &SharedEntity, client: i32) -> bool {
    let is_single = entity.single_client == client;
    let is_in_mask =
        || entity.single_client.checked_shr(client as u32).is_some_and(|bits| bits & 1 != 0);
    !(entity.has(SharedEntity::NO_CLIENT)
        || (entity.has(SharedEntity::SINGLE_CLIENT) && !is_single)
        || (entity.has(SharedEntity::NOT_SINGLE_CLIENT) && is_single)
        || (entity.has(SharedEntity::CLIENT_MASK) && !is_in_mask()))
}

fn is_portal_in_range(entity: &SharedEntity, eye: Vec3) -> bool {
    let range = entity.state.generic1 as f32;
    entity.has(SharedEntity::PORTAL)
        && (range == 0.0 || entity.state.origin.distance_squared(eye) <= range * range)
}
