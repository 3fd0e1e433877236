//! A second player, who stands still for missiles to home on.

use qvmkit_syscalls::abi::{ClientNumber, PlayerState, UserCmd};
use qvmkit_syscalls::{Server, Userinfo};
use qvmkit_vm::Fault;
use qvmkit_world::Vec3;

use crate::scenario::Button;

/// The first player joins `red`, where there are teams.
const COMMANDS: [&str; 2] = ["team blue", "god"];
const GUID: &str = "FEDCBA9876543210FEDCBA9876543210";

pub(super) struct Target {
    client: ClientNumber,
    origin: Vec3,
    /// Tapping attack is how a dead player gets back in.
    is_pressing: bool,
}

impl Target {
    /// `None` if the game will not have another player.
    pub(super) fn join(
        server: &mut Server,
        userinfo: &Userinfo,
        origin: Vec3,
    ) -> Result<Option<Self>, Fault> {
        let userinfo = userinfo.clone().with("name", "Target").with("cl_guid", GUID);
        let Ok(gamestate) = server.connect(&userinfo)? else { return Ok(None) };
        let mut target = Self { client: gamestate.client, origin, is_pressing: false };
        target.stand(server)?;
        COMMANDS.iter().try_for_each(|text| server.client_command(target.client, text))?;
        Ok(Some(target))
    }

    /// Plays its part in one frame: it is put back in its place, even if that is in mid-air.
    pub(super) fn stand(&mut self, server: &mut Server) -> Result<(), Fault> {
        if let Some(player) = server.player(self.client) {
            self.is_pressing = player.pm_type != 0 && !self.is_pressing;
            let placed = PlayerState { origin: self.origin, velocity: Vec3::ZERO, ..player };
            server.set_player(self.client, &placed);
        }
        let buttons = if self.is_pressing { Button::ATTACK.mask() } else { 0 };
        server
            .think(self.client, UserCmd { time: server.time(), buttons, ..UserCmd::default() })?;
        // Unread, the server's commands would pile up.
        server.message(self.client);
        Ok(())
    }

    pub(super) fn leave(self, server: &mut Server) -> Result<(), Fault> {
        server.client_command(self.client, "disconnect")
    }
}
