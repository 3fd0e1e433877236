//! A demo's file, and what can be said of it without a cgame.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use qvmkit_protocol::{DemoReader, Gamestate};
use qvmkit_syscalls::files::FileSystem;
use qvmkit_syscalls::info_pairs;
use qvmkit_text::Slashed;
use serde::Serialize;

use crate::demos::Protocol;
use crate::terminal::Plain;

/// A demo may hold any number of gamestates.
const MOST_MAPS: usize = 64;

pub(super) struct Demo {
    pub(super) path: PathBuf,
    /// Its contents, if it lies in the game folders and not at that path.
    packed: Option<Vec<u8>>,
    protocol: Option<u8>,
}

#[derive(Default, Serialize)]
pub(super) struct Description {
    demo: String,
    protocol: Option<u8>,
    /// The recorder's slot, and the serverinfo, in the first gamestate.
    client: u8,
    serverinfo: BTreeMap<String, String>,
    maps: Vec<String>,
    snapshots: u64,
    commands: u64,
    seconds: f64,
    cut_off: bool,
}

impl Demo {
    pub(super) fn open(path: &Path, files: &FileSystem) -> Result<Self> {
        let name = path.slashed();
        let protocol = match Protocol::of(path) {
            Protocol::Known(number) => Some(number),
            Protocol::Unnamed => None,
            Protocol::Other(end) => bail!("cannot read {name}: .{end} is not of protocol 66 to 71"),
        };
        let packed = match path.metadata() {
            Ok(found) => {
                ensure!(found.is_file(), "cannot read {name}: it is not a regular file");
                None
            }
            Err(error) => {
                let found = files.read(&path.to_string_lossy())?.ok_or(error);
                Some(found.with_context(|| format!("cannot read {name}"))?.bytes)
            }
        };
        Ok(Self { path: path.to_owned(), packed, protocol })
    }

    pub(super) fn messages(&self) -> Result<DemoReader<Box<dyn Read + '_>>> {
        Ok(DemoReader::new(match &self.packed {
            Some(bytes) => Box::new(bytes.as_slice()),
            None => {
                Box::new(BufReader::new(File::open(&self.path).with_context(|| self.failed())?))
            }
        }))
    }

    pub(super) fn failed(&self) -> String {
        format!("cannot read {}", self.path.slashed())
    }

    /// Reads all of it.
    pub(super) fn describe(&self) -> Result<Description> {
        let (demo, protocol) = (self.path.slashed(), self.protocol);
        let mut all = Description { demo, protocol, ..Description::default() };
        let (mut messages, mut last_command, mut last_time, mut ms) =
            (self.messages()?, 0, None, 0);
        for message in &mut messages {
            let message = message.with_context(|| self.failed())?;
            for command in &message.commands {
                all.commands += u64::from(command.number > last_command);
                last_command = last_command.max(command.number);
            }
            if let Some(gamestate) = &message.gamestate {
                if all.maps.is_empty() {
                    (all.client, all.serverinfo) = (gamestate.client.0, serverinfo(gamestate));
                }
                all.maps.extend(Some(map_name(gamestate)).filter(|_| all.maps.len() < MOST_MAPS));
                (last_command, last_time) = (last_command.max(gamestate.last_command), None);
            }
            if let Some(time) = message.snapshot.map(|snapshot| i64::from(snapshot.time)) {
                all.snapshots += 1;
                ms += (time - last_time.replace(time).unwrap_or(time)).max(0);
            }
        }
        Ok(Description { seconds: ms as f64 / 1000.0, cut_off: messages.is_cut_off(), ..all })
    }
}

fn serverinfo(gamestate: &Gamestate) -> BTreeMap<String, String> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let pairs = info_pairs(&gamestate.configstrings[0]);
    pairs.map(|(key, value)| (text(key).to_lowercase(), text(value))).collect()
}

pub(super) fn map_name(gamestate: &Gamestate) -> String {
    serverinfo(gamestate).remove("mapname").unwrap_or_default().to_lowercase()
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { demo, protocol, client, serverinfo, maps, snapshots, commands, seconds, .. } =
            self;
        let protocol = protocol.map(|number| format!(", of protocol {number}")).unwrap_or_default();
        writeln!(f, "demo       {}{protocol}, recorded by client {client}", Plain(demo))?;
        for (label, key) in [("server", "sv_hostname"), ("game", "gamename"), ("engine", "version")]
        {
            serverinfo
                .get(key)
                .iter()
                .try_for_each(|text| writeln!(f, "{label:11}{}", Plain(text)))?;
        }
        writeln!(f, "map        {}", Plain(&maps.join(", ")))?;
        let end = if self.cut_off { "; then the file is cut off" } else { "" };
        writeln!(
            f,
            "holds      {seconds:.1} s, in {snapshots} snapshots and {commands} commands{end}"
        )
    }
}
