//! The client's state, and cgame's traps.

use qvmkit_vm::{Address, Caller, Fault, Host, Memory};

use super::collision::TempModel;
use super::connection::Connection;
use super::media::Media;
use super::scene::{Reading, record};
use crate::error::Stop;
use crate::services::Services;
use crate::text::lossy;
use crate::traps::{ClientCall, CollisionCall, ConsoleCall, MediaCall, Monitor, Serve, dispatch};
use crate::{Setup, Side};

/// Enough that cgame loads player models at once.
const MEMORY_REMAINING: i32 = 64 << 20;
const NO_KEY: i32 = -1;
/// A stock cgame has two.
const NOTED_BUFFERS: usize = 64;

#[derive(Clone)]
pub(super) struct CgameHost {
    pub(super) services: Services,
    pub(super) connection: Connection,
    pub(super) media: Media,
    temp_model: TempModel,
    /// What cgame has chosen for the usercmds, if it ever has.
    pub(super) weapon: Option<u8>,
    key_catcher: u32,
    pub(super) snapshot_buffers: Vec<Address>,
}

impl Host for CgameHost {
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        dispatch(self, number, caller)
    }
}

impl Serve for CgameHost {
    const SIDE: Side = Side::Cgame;

    fn monitor(&mut self) -> &mut Monitor {
        &mut self.services.monitor
    }

    #[inline(always)]
    fn serve(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<Option<i32>, Stop> {
        if let Some(call) = MediaCall::decode(Self::SIDE, number, caller)? {
            return Ok(Some(self.media.serve(call, caller.memory_mut())?));
        }
        if let Some(call) = CollisionCall::decode(Self::SIDE, number, caller)? {
            let map = self.services.level.map();
            return Ok(Some(self.temp_model.serve(
                call,
                map,
                caller.memory_mut(),
                &mut self.media.scene,
            )?));
        }
        if let Some(call) = ClientCall::decode(Self::SIDE, number, caller)? {
            return self.serve_client(call, caller.memory_mut()).map(Some);
        }
        if let Ok(Some(ConsoleCall::Argv(index, _))) =
            ConsoleCall::decode(Self::SIDE, number, caller)
            && let Some(reading) = self.media.scene.readings.last_mut()
        {
            reading.read = reading.read.max(index.max(0) as usize + 1);
        }
        self.services.serve(Self::SIDE, number, caller)
    }
}

impl CgameHost {
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            services: Services::new(setup, Side::Cgame),
            connection: Connection::new(),
            media: Media::default(),
            temp_model: TempModel::default(),
            weapon: None,
            key_catcher: 0,
            snapshot_buffers: Vec::new(),
        }
    }

    #[inline(always)]
    fn serve_client(&mut self, call: ClientCall, memory: &mut Memory) -> Result<i32, Stop> {
        use ClientCall::*;
        let Self { connection, services, media, snapshot_buffers: buffers, .. } = self;
        match call {
            ConsoleCommand(text) => services.queue.append(text.get(memory))?,
            ClientCommand(text) => connection.send(text.get(memory))?,
            GetGamestate(out) => connection.write_gamestate(out.bytes(), memory)?,
            GetSnapshotNumber(number_out, time_out) => {
                let (number, time) = connection.newest_snapshot();
                number_out.write(memory, &number);
                time_out.write(memory, &time);
            }
            GetSnapshot(number, out) => {
                if buffers.len() < NOTED_BUFFERS && !buffers.contains(&out.address()) {
                    buffers.push(out.address());
                }
                return Ok(connection.write_snapshot(number, out.bytes().get_mut(memory))?.into());
            }
            GetServerCommand(number) => {
                let is_for_cgame = connection.run_command(number, services)?;
                let (verb, sent) = (lossy(services.words.get(0)), services.words.len());
                record(&mut media.scene.readings, Reading { verb, sent, read: 0 });
                return Ok(is_for_cgame.into());
            }
            GetCommandNumber() => return Ok(connection.usercmds.newest()),
            GetUserCmd(number, out) => {
                return Ok(connection.write_input(number, out, memory)?.into());
            }
            SetUserCmdValue(weapon, _) => self.weapon = Some(weapon as u8),
            MemoryRemaining() => return Ok(MEMORY_REMAINING),
            KeySetCatcher(catcher) => self.key_catcher = catcher,
            KeyGetCatcher() => return Ok(self.key_catcher as i32),
            // Nobody is typing or watching, and no key is bound.
            KeyGetKey(_) => return Ok(NO_KEY),
            KeyIsDown(_) | AddCommand(_) | RemoveCommand(_) | UpdateScreen() => {}
        }
        Ok(0)
    }
}
