//! What only ui is told.

use bytemuck::{Pod, Zeroable};

/// `uiClientState_t`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct UiClientState {
    connection: i32,
    packets_sent: i32,
    client: i32,
    /// The server's name, news of an update, and the server's message.
    texts: [[u8; 1024]; 3],
}

impl UiClientState {
    /// The first client's, at this stage of connecting.
    pub(crate) fn new(connection: i32) -> Self {
        Self { connection, ..Self::zeroed() }
    }
}
