//! What is said and heard in a match: at the server's console, and at one client.

use qvmkit_match::{Event, Tick};

use crate::report::{Channel, Line};

/// How far it has come in each module's prints.
#[derive(Clone, Default)]
pub(crate) struct Listener {
    game: u64,
    cgame: u64,
}

impl Listener {
    /// What is new at this tick of its client.
    pub(crate) fn hear(&mut self, Tick { server, player, event }: Tick<'_>) -> Vec<Line> {
        let (client, mut lines) = (player.client(), Vec::new());
        let time = if let Event::Drawn(time) = event { time } else { server.time() };
        let mut add = |channel, text: &[u8]| {
            let text = without_colours(&String::from_utf8_lossy(text));
            let parts = text.lines().map(str::trim_end).filter(|part| !part.is_empty());
            match channel {
                Channel::Command => {
                    lines.push(Line { time, channel, text: text.replace('\n', "") })
                }
                _ => lines.extend(parts.map(|part| Line { time, channel, text: part.to_owned() })),
            }
        };
        match (event, player.delivery()) {
            (Event::Command(text), _) => add(Channel::Typed, text.as_bytes()),
            (Event::Arrived, Some(delivery)) => {
                let new = &delivery.message.commands[delivery.repeats..];
                new.iter().for_each(|command| add(Channel::Command, &command.text));
            }
            (Event::Drawn(_), _) => {
                let sounds = client.scene().sounds().iter();
                let names = sounds.filter_map(|started| client.asset_name(started.sound));
                names.for_each(|name| add(Channel::Sound, name.as_bytes()));
            }
            _ => {}
        }
        add(Channel::Game, &server.output_since(&mut self.game));
        add(Channel::Cgame, &client.output_since(&mut self.cgame));
        lines
    }
}

/// A console takes `^1` for red.
pub(crate) fn without_colours(text: &str) -> String {
    let mut parts = text.split('^');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| match part.strip_prefix(|c: char| c.is_ascii_alphanumeric()) {
        Some(rest) => plain + rest,
        None => plain + "^" + part,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_colours_are_taken_out() {
        assert_eq!(without_colours("^1Red^7 won ^^3by 2 ^ 3^"), "Red won ^by 2 ^ 3^");
    }
}
