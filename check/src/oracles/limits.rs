//! Would the serverinfo and the configstrings reach a real client whole? The limits at which a client
//! is dropped are the host's to keep.

use std::collections::BTreeMap;

use qvmkit_match::Event;
use qvmkit_mods::ServerinfoOverflow;
use qvmkit_protocol::{MAX_CONFIGSTRING, MAX_CONFIGSTRINGS};

use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::{Observation, wording};
use crate::policy::Impact;
use crate::report::{Cause, Evidence, Kind, Limit};

#[derive(Clone, Default)]
pub(super) struct Limits {
    /// The worst, and its time.
    serverinfo: Option<(ServerinfoOverflow, i32)>,
    /// The length and the time of each configstring that was too long for a gamestate.
    emptied: BTreeMap<usize, (usize, i32)>,
}

impl Oracle for Limits {
    fn observe(&mut self, View { server, .. }: View<'_>, event: Event<'_>) {
        // A cvar that finds no room changes nothing that is sent, so it is looked for now and then.
        const LOOK_MS: i32 = 1000;
        let is_due = matches!(event, Event::Frame) && server.time() % LOOK_MS < server.frame_time();
        if (is_due || matches!(event, Event::Entered))
            && let Some(overflow) = ServerinfoOverflow::of(server.serverinfo_cvars())
            && self.serverinfo.as_ref().is_none_or(|(worst, _)| overflow.len > worst.len)
        {
            self.serverinfo = Some((overflow, server.time()));
        }
        if let Event::Entered = event {
            let lengths =
                (0..MAX_CONFIGSTRINGS).map(|index| (index, server.configstring(index).len()));
            let too_long = lengths.filter(|&(_, len)| len > MAX_CONFIGSTRING);
            self.emptied.extend(too_long.map(|(index, len)| (index, (len, server.time()))));
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        record
            .observations
            .extend(self.serverinfo.iter().map(|(worst, time)| serverinfo(worst, *time)));
        record.observations.extend(self.emptied.iter().map(|(index, &(len, time))| {
            let summary = format!(
                "configstring {index} has {len} bytes, and so reaches a joining client empty"
            );
            let evidence = Evidence::Limit(Limit { limit: format!("configstring-{index}"), time });
            Observation::new(Kind::Limit, Impact::Harmless, summary, evidence)
                .caused_by(Cause::Fault, format!("Keep it within {MAX_CONFIGSTRING} bytes."))
        }));
    }
}

fn serverinfo(overflow: &ServerinfoOverflow, time: i32) -> Observation {
    let (len, room) = (overflow.len, ServerinfoOverflow::ROOM);
    let summary =
        format!("the serverinfo needs {len} bytes in ioquake3, which has room for {room}");
    let (impact, effect) = match overflow.stops_clients() {
        true => (Impact::Fatal, " Without mapname, no client can join."),
        false => (Impact::Harmless, ""),
    };
    let lost =
        format!("ioquake3 leaves out {}.{effect}", wording::list(overflow.lost.iter().rev()));
    let evidence = Evidence::Limit(Limit { limit: "serverinfo".to_owned(), time });
    Observation::new(Kind::Limit, impact, summary, evidence)
        .details([lost, "Quake3e leaves out the mod's newest cvars instead.".to_owned()])
        .caused_by(
            Cause::Fault,
            "Take CVAR_SERVERINFO off some cvars, and send what cgame needs in a configstring.",
        )
}
