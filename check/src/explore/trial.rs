//! A short match, as a search makes them up.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::scenario::{Brush, Entity, Player, Scene, Script, Setting, Within};
use crate::stock;

/// The other player that a scene may have a part for.
pub(super) const RIVAL: &str = "Rival";

#[derive(Clone, Debug, Default)]
pub(super) struct Trial {
    /// Among those of the stage.
    pub(super) map: usize,
    pub(super) twists: Vec<Twist>,
    pub(super) scenes: Vec<Arc<Scene>>,
}

/// What is otherwise than in the user's scenario, from the start of the match.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Twist {
    /// At the server.
    Cvar(String, String),
    /// A cvar of the clients' that is turned on.
    Switch(String),
    Link(Link, i32),
    Entity(Entity),
    Brush(Brush),
}

/// One of a scenario's keys for how the clients are connected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Link {
    Lag,
    Jitter,
    Loss,
    TimeNudge,
    Fps,
    CommandMs,
}

/// A twist or a command, as a finding names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Need {
    /// Without any value, for an `id`.
    pub(super) name: String,
    pub(super) words: String,
    /// Whether any player can do it on a server that has the mod's defaults.
    pub(super) is_ordinary: bool,
}

/// Trials that begin alike. The stem is played once, and each shoot from a clone of it.
#[derive(Clone)]
pub(super) struct Idea {
    pub(super) stem: Trial,
    pub(super) shoots: Vec<Arc<Scene>>,
}

impl Idea {
    pub(super) fn new<'a>(stem: Trial, shoots: impl IntoIterator<Item = &'a Arc<Scene>>) -> Self {
        Self { stem, shoots: shoots.into_iter().cloned().collect() }
    }
}

impl Trial {
    /// The twist takes the place of any that sets the same thing.
    pub(super) fn with(mut self, twist: Twist) -> Self {
        self.twists.retain(|old| match (old, &twist) {
            (Twist::Cvar(old, _), Twist::Cvar(new, _)) => old != new,
            (Twist::Link(old, _), Twist::Link(new, _)) => old != new,
            _ => *old != twist,
        });
        self.twists.push(twist);
        self
    }

    pub(super) fn then(mut self, scene: Arc<Scene>) -> Self {
        self.scenes.push(scene);
        self
    }

    /// With the settings and the scenes of `prelude`, and of its players those who have a part.
    pub(super) fn script(&self, prelude: &Script) -> Script {
        let mut script = self.open_script(prelude);
        let has_part = |name: &String| script.scenes.iter().any(|s| s.players.contains_key(name));
        script.players.retain(|name, _| has_part(name));
        script
    }

    /// With all the players whom a later scene could need.
    pub(super) fn open_script(&self, prelude: &Script) -> Script {
        let mut script = prelude.clone();
        let rival = Player { join: vec![stock::JOIN_ENEMY.to_owned()], ..Player::default() };
        script.players.entry(RIVAL.to_owned()).or_insert(rival);
        script.scenes.extend(self.scenes.iter().map(|scene| Scene::clone(scene)));
        self.twists.iter().for_each(|twist| twist.apply(&mut script));
        script
    }

    pub(super) fn commands(&self) -> impl Iterator<Item = &str> {
        let steps = self.scenes.iter().flat_map(|scene| scene.parts()).flat_map(|(_, steps)| steps);
        steps.filter_map(|step| step.command.as_deref())
    }

    pub(super) fn needs(&self) -> BTreeSet<Need> {
        let command = |text: &str| {
            let name = first_word(text).to_owned();
            let is_ordinary = !stock::CHEATS.contains(&name.as_str());
            Need { name, words: format!("the command `{text}`"), is_ordinary }
        };
        let for_a_scene = self.scenes.iter().flat_map(|scene| &scene.cvars);
        let for_a_scene = for_a_scene.map(|(cvar, text)| Twist::Cvar(cvar.clone(), text.0.clone()));
        let twists = self.twists.iter().cloned().chain(for_a_scene);
        twists.map(|twist| twist.need()).chain(self.commands().map(command)).collect()
    }
}

pub(super) fn first_word(command: &str) -> &str {
    command.split(' ').next().unwrap_or_default()
}

impl Twist {
    fn apply(&self, script: &mut Script) {
        match *self {
            Self::Cvar(ref name, ref text) => {
                script.server_cvars.insert(name.clone(), Setting(text.clone()));
            }
            Self::Switch(ref name) => {
                script.client_cvars.insert(name.clone(), Setting("1".to_owned()));
            }
            Self::Link(Link::Lag, ms) => script.lag = Within::nearest(ms),
            Self::Link(Link::Jitter, ms) => script.jitter = Within::nearest(ms),
            Self::Link(Link::Loss, share) => script.loss = Within::nearest(share),
            Self::Link(Link::TimeNudge, ms) => script.time_nudge = Within::nearest(ms),
            Self::Link(Link::Fps, rate) => script.fps = Some(Within::nearest(rate)),
            Self::Link(Link::CommandMs, ms) => script.command_ms = Within::nearest(ms),
            Self::Entity(ref entity) => script.entities.push(entity.clone()),
            Self::Brush(ref brush) => script.brushes.push(brush.clone()),
        }
    }

    fn need(&self) -> Need {
        let (name, words) = match self {
            Self::Cvar(name, text) => (name.as_str(), format!("{name} {text}")),
            Self::Switch(name) => (name.as_str(), format!("{name} 1")),
            Self::Link(link, value) => (link.key(), format!("{} {value}", link.key())),
            Self::Entity(Entity { class, .. }) => (class.as_str(), format!("a map with {class}")),
            Self::Brush(Brush { contents: Some(bits), .. }) => {
                ("contents", format!("a map with the contents {bits:#x}"))
            }
            Self::Brush(Brush { surface, .. }) => {
                ("surface", format!("a map with the surface flags {surface:#x}"))
            }
        };
        Need { name: name.to_owned(), words, is_ordinary: false }
    }
}

impl Link {
    /// Values that real players have.
    pub(super) const TRIED: [(Self, &[i32]); 6] = [
        (Self::Lag, &[0, 300, 30]),
        (Self::Jitter, &[40, 100]),
        (Self::Loss, &[10, 3]),
        (Self::TimeNudge, &[-20, -10, -30]),
        (Self::Fps, &[125, 30, 250]),
        (Self::CommandMs, &[8, 33, 7, 11]),
    ];

    fn key(self) -> &'static str {
        match self {
            Self::Lag => "lag",
            Self::Jitter => "jitter",
            Self::Loss => "loss",
            Self::TimeNudge => "time-nudge",
            Self::Fps => "fps",
            Self::CommandMs => "command-ms",
        }
    }
}
