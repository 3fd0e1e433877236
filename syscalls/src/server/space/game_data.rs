//! Finds the game's entities and players in its memory.

use qvmkit_vm::{Address, Memory};

use crate::abi::{ClientNumber, EntityNumber, MAX_ENTITIES, PlayerState};
use crate::error::{BadArgument, Misuse};
use crate::traps::{Bytes, EntityPtr, Ptr};

/// Structs of the game's own, each of which starts with one that the engine knows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Array {
    pub(super) start: Address,
    pub(super) stride: i32,
}

impl Array {
    fn address(self, index: usize) -> Address {
        let offset = (index as u32).saturating_mul(self.stride as u32);
        Address(self.start.0.saturating_add(offset))
    }
}

/// What the game said in `trap_LocateGameData`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GameData {
    entities: Option<Array>,
    clients: Option<Array>,
    count: usize,
}

impl GameData {
    pub(super) fn new(
        memory: &Memory,
        entities: Array,
        count: i32,
        clients: Array,
    ) -> Result<Self, Misuse> {
        let count = Misuse::index("the entity count", count, MAX_ENTITIES + 1)?;
        for (name, array, count) in [("entities", entities, count), ("clients", clients, 1)] {
            let stride = usize::try_from(array.stride).map_err(|_| BadArgument::Size(array.stride));
            let extent =
                stride.and_then(|stride| Bytes::array(memory, array.start, count as i32, stride));
            extent.map_err(|bad| Misuse::Argument(name, bad))?;
        }
        Ok(Self { entities: Some(entities), clients: Some(clients), count })
    }

    /// The number of slots in use. Those above it can still be linked and hit.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(crate) fn entity(&self, memory: &Memory, slot: usize) -> Result<EntityPtr, Misuse> {
        let address = self.entities.ok_or(Misuse::NoGameData)?.address(slot);
        EntityPtr::new(memory, address).map_err(|bad| Misuse::Argument("entities", bad))
    }

    /// An entity with the game's private fields.
    pub(crate) fn whole_entity<'m>(&self, memory: &'m Memory, slot: usize) -> Option<&'m [u8]> {
        let entities = self.entities?;
        Some(Bytes::new(memory, entities.address(slot), entities.stride as usize).ok()?.get(memory))
    }

    pub(crate) fn player(
        &self,
        memory: &Memory,
        client: ClientNumber,
    ) -> Result<Ptr<PlayerState>, Misuse> {
        let address = self.clients.ok_or(Misuse::NoGameData)?.address(client.index());
        Ptr::new(memory, address).map_err(|bad| Misuse::Argument("clients", bad))
    }
}

/// The slot that an entity claims, which is the one that the engine believes.
pub(super) fn slot(number: EntityNumber) -> Result<usize, Misuse> {
    Misuse::index("entity number", number.0, MAX_ENTITIES)
}
