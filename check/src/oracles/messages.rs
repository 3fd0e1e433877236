//! Does cgame understand what the game tells it, in commands and in configstrings?

use std::collections::BTreeMap;

use qvmkit_match::Event;
use qvmkit_protocol::MAX_CONFIGSTRINGS;
use qvmkit_syscalls::{AssetKind, Reading};

use super::tally::Tally;
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::policy::Impact;
use crate::report::{Cause, Kind};
use crate::stock;

#[derive(Clone, Default)]
pub(super) struct Messages {
    /// Those of the last two snapshots, as cgame may get to one a frame late.
    commands: [Vec<String>; 2],
    /// By verb.
    unknown: BTreeMap<String, Tally>,
    /// By verb, the first command that was long enough to hold a row of a table.
    tables: BTreeMap<String, (Reading, Tally)>,
    has_drawn: bool,
    mistaken: Tally,
    unread: Tally,
}

impl Oracle for Messages {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match (event, view.player.delivery()) {
            (Event::Arrived, Some(delivery)) => {
                let new = delivery.message.commands.iter().skip(delivery.repeats);
                self.commands.swap(0, 1);
                self.commands[1] =
                    new.map(|command| String::from_utf8_lossy(&command.text).into()).collect();
            }
            (Event::Drawn(time), _) => {
                self.read_prints(view, time);
                self.compare_rows(view, time);
                if !std::mem::replace(&mut self.has_drawn, true) {
                    self.compare_assets(view, time);
                }
            }
            _ => {}
        }
    }

    fn conclude(&mut self, contract: &Contract, record: &mut Record) {
        const NUMBERS: &str = "Make sure that both modules number the configstrings alike.";
        let commands = self.unknown.iter().map(|(verb, tally)| {
            let summary = format!(
                "the game sends the command `{verb}`, and cgame says that it does not know it"
            );
            (
                tally,
                format!("command/{verb}"),
                summary,
                "Give cgame a handler for it. If its source has one, cgame.qvm is older than that.",
            )
        });
        let tables = self.tables.iter().map(|(verb, (_, tally))| {
            let summary =
                format!("cgame reads the rows of the command `{verb}` out of step with the game");
            (tally, format!("rows/{verb}"), summary, "Give a row the same fields in both modules.")
        });
        let mistaken =
            "cgame takes the game's sounds for models, or its models for sounds".to_owned();
        let unread =
            "cgame does not load most of the models and sounds that the game names".to_owned();
        let is_unread = self.unread.failed > 2 && self.unread.failed * 2 > self.unread.compared;
        let assets = [(&self.mistaken, "mistaken-assets".to_owned(), mistaken, NUMBERS)];
        let unread =
            is_unread.then_some((&self.unread, "unread-configstrings".to_owned(), unread, NUMBERS));
        for (tally, what, summary, advice) in commands.chain(tables).chain(assets).chain(unread) {
            let is_stale = advice == NUMBERS && contract.is_broken();
            let seen = tally.observation(Kind::Message, Impact::Noticeable, &what, summary);
            record
                .observations
                .extend(seen.map(|seen| seen.caused_by(Cause::Unknown, advice).stale_if(is_stale)));
        }
    }
}

impl Messages {
    fn read_prints(&mut self, view: View<'_>, time: i32) {
        let prints = String::from_utf8_lossy(view.client().prints());
        let commands = || self.commands.iter().flatten();
        // The game may be saying the same of one of the player's commands.
        let is_own = |line: &&str| commands().all(|command| !command.contains(line.trim()));
        let complains = |line: &&str| {
            stock::UNKNOWN_WORDS.iter().any(|word| line.to_lowercase().contains(word))
        };
        for line in prints.lines().filter(complains).filter(is_own) {
            let names = |verb: &&str| {
                line.split([' ', '\'', '"', '`', ':']).any(|word| word.ends_with(verb))
            };
            if let Some(verb) =
                commands().filter_map(|command| command.split_whitespace().next()).find(names)
            {
                self.unknown
                    .entry(verb.to_owned())
                    .or_default()
                    .fail(view.moment(time), || format!("\"{}\"", line.trim()));
            }
        }
    }

    /// cgame may pass over some words at the end. If it is more with more rows, its rows are too short.
    fn compare_rows(&mut self, view: View<'_>, time: i32) {
        const LEAST_WORDS: usize = 8;
        let readings = view.client().scene().readings().iter();
        for now in readings.filter(|reading| reading.read >= LEAST_WORDS) {
            let new = || (now.clone(), Tally::default());
            let (first, tally) = self.tables.entry(now.verb.clone()).or_insert_with(new);
            let [sent, read] = [first.sent.abs_diff(now.sent), first.read.abs_diff(now.read)];
            if sent != read && sent.min(read) > 0 {
                let remark = || format!("of {sent} more words, cgame reads {read}");
                tally.fail(view.moment(time), remark);
            }
        }
    }

    fn compare_assets(&mut self, view: View<'_>, time: i32) {
        for index in 0..MAX_CONFIGSTRINGS {
            let name = String::from_utf8_lossy(view.server.configstring(index));
            let Some(kind) = kind_of(&name) else { continue };
            let remark = || format!("configstring {index} is \"{name}\"");
            match view.client().asset_kind(&name) {
                Some(taken) if taken != kind => self.mistaken.fail(view.moment(time), remark),
                Some(_) => self.unread.pass(),
                None => self.unread.fail(view.moment(time), remark),
            }
        }
    }
}

/// What a configstring names, if it is one file that cgame loads as it starts.
fn kind_of(name: &str) -> Option<AssetKind> {
    let name = name.to_lowercase();
    if name.contains([' ', '\\']) {
        return None;
    }
    match name.strip_prefix('*') {
        Some(number) => number.parse::<u8>().is_ok().then_some(AssetKind::Model),
        None if name.ends_with(".md3") => Some(AssetKind::Model),
        None => (name.starts_with("sound") && name.ends_with(".wav")).then_some(AssetKind::Sound),
    }
}
