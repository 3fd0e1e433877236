//! Keeps the players and usercmds of a match, for a cross-run.

use std::sync::Arc;

use qvmkit_match::Event;
use qvmkit_protocol::{PlayerState, UserCmd};

use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::stock;

/// More than the default match has. Of a longer one, only every second is kept, and so on.
const MOST: usize = 8192;

#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub(crate) player: PlayerState,
    pub(crate) command: UserCmd,
    pub(crate) scene: Arc<str>,
}

#[derive(Clone, Default)]
pub(super) struct Samples {
    kept: Vec<Arc<Sample>>,
    seen: u64,
    halvings: u32,
}

impl Oracle for Samples {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        let Event::Think(think) = event else { return };
        // A server that holds commands back has run an older one, or none.
        let length = think.command.time.wrapping_sub(think.before.command_time);
        let start = think.command.time.wrapping_sub(length.clamp(1, stock::LONGEST_STEP_MS));
        self.seen += 1;
        if self.seen.trailing_zeros() >= self.halvings {
            let player = PlayerState { command_time: start, ..think.before };
            self.kept
                .push(Sample { player, command: think.command, scene: view.scene_name() }.into());
        }
        if self.kept.len() == MOST {
            self.kept = self.kept.iter().step_by(2).cloned().collect();
            self.halvings += 1;
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        record.samples =
            std::mem::take(&mut self.kept).into_iter().map(Arc::unwrap_or_clone).collect();
    }
}
