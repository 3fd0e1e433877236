//! The driver that plays a scenario. It is a state machine, and can be cloned with its match.
//!
//! A [`Plan`] is the scenario on one map. The [`Driver`] goes through its scenes, brings the players
//! in, and hands each its part. An [`Actor`] turns that into input. A scene ends when all have
//! finished theirs.

mod actor;
mod additions;
mod inventory;
mod plan;
mod stations;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use qvmkit_match::{Halt, Match, Order, Tick};
use qvmkit_protocol::ClientNumber;
use qvmkit_vm::Program;

use self::actor::{Actor, Task};
pub(crate) use self::inventory::Inventory;
pub(crate) use self::plan::{LEAD, Plan, role_names};
pub(crate) use self::stations::{is_playable, landmarks};
use crate::stock;

/// A player does nothing until cgame has had so many snapshots.
pub(crate) const STARTING_FRAMES: i32 = 3;

#[derive(Clone)]
pub(crate) struct Driver {
    plan: Arc<Plan>,
    cgame: Program,
    cues: VecDeque<Cue>,
    /// By role. The first player's stays when it has left the match.
    actors: BTreeMap<usize, Actor>,
    /// The cvars that the last scene set, with the values that they were given back.
    restored: BTreeMap<String, String>,
    /// The roles whose players the game would not have, or has dropped.
    absent: BTreeSet<usize>,
    /// When each target was brought in.
    pub(crate) arrivals: Vec<i32>,
    /// The scene that it has come to.
    scene: Option<usize>,
    /// When the last that is not optional was over.
    optional_since: Option<i32>,
}

/// What happens next, once every actor has done its tasks.
#[derive(Clone)]
enum Cue {
    Scene(usize),
    /// With whether the player is to be mortal, whatever its role says.
    Join(usize, bool),
    Assign(usize, Vec<Task>),
    /// Holds the target in place for the scene.
    Anchor(usize),
    /// Plays a scene so many more times.
    Play(usize, i32),
    Leave(usize),
}

impl Driver {
    pub(crate) fn new(plan: Arc<Plan>, cgame: &Program) -> Self {
        let scenes = (0..plan.scenes.len()).map(Cue::Scene);
        Self {
            cues: [Cue::Join(LEAD, false)].into_iter().chain(scenes).collect(),
            plan,
            cgame: cgame.clone(),
            actors: BTreeMap::new(),
            restored: BTreeMap::new(),
            absent: BTreeSet::new(),
            arrivals: Vec::new(),
            optional_since: None,
            scene: None,
        }
    }

    /// Has it go on with a plan that has more scenes after the same ones.
    pub(crate) fn extend(&mut self, plan: Arc<Plan>) {
        self.cues.extend((self.plan.scenes.len()..plan.scenes.len()).map(Cue::Scene));
        self.plan = plan;
    }

    /// Has it wait, after the last scene, for the server to run the last commands.
    pub(crate) fn wind_up(&mut self) {
        self.cues.push_back(Cue::Assign(LEAD, vec![Task::RoundTrip]));
    }

    /// A clone that brings in players whose prints and traps nobody is to see.
    pub(crate) fn muted(&self) -> Self {
        Self { plan: Arc::new(self.plan.muted()), ..self.clone() }
    }

    /// The client that plays each role at present.
    pub(crate) fn cast(&self) -> impl Iterator<Item = (usize, ClientNumber)> {
        self.actors.iter().map(|(&role, actor)| (role, actor.client))
    }

    /// The most frames that a player draws between a usercmd and the news of what came of it.
    pub(crate) fn frames_in_a_ping(&self) -> u64 {
        /// Those of two snapshots, and of the buttons, at any lag.
        const LEAST: i32 = 8;
        let networks = self.plan.roles.iter().map(|role| role.network);
        let frames = networks.map(|network| network.longest_lag() * network.fps / 1000 + 2);
        frames.fold(LEAST, i32::max) as u64
    }

    /// What the first player has and holds.
    pub(crate) fn inventory(&self) -> Option<&Inventory> {
        self.actors.get(&LEAD).map(|lead| &lead.inventory)
    }

    /// The name of the scene that it has come to, if the match may end there, and since when it may.
    pub(crate) fn optional_scene(&self) -> Option<(&str, i32)> {
        Some((&self.plan.scenes[self.scene?].name, self.optional_since?))
    }

    /// Gives the players their input for the next step. Returns false if the script is over, or the
    /// first player is gone.
    pub(crate) fn drive(
        &mut self,
        game: &mut Match,
        observe: &mut impl FnMut(Tick<'_>),
    ) -> Result<bool, Halt> {
        self.actors.values_mut().for_each(|actor| actor.look(game));
        loop {
            self.note_absences(game);
            if self.absent.contains(&LEAD) {
                return Ok(false);
            }
            let target = self.actors.get(&self.plan.target_role());
            let target = target.and_then(|target| game.server().player(target.client));
            let is_dead = target.is_some_and(|target| !stock::is_in_play(&target));
            self.actors.values_mut().for_each(|actor| actor.act(game, &self.plan, is_dead));
            if !self.actors.values().all(Actor::is_idle) {
                break;
            }
            let Some(cue) = self.cues.pop_front() else { return Ok(false) };
            self.follow(cue, game, observe)?;
        }
        self.actors.values_mut().for_each(|actor| actor.idle(game, &self.plan));
        Ok(true)
    }

    /// Whether every player that has steps was there to play them.
    pub(crate) fn had_whole_cast(&self) -> bool {
        self.absent.iter().all(|&role| role == self.plan.target_role())
    }

    fn note_absences(&mut self, game: &Match) {
        let gone = self.actors.iter().filter(|(_, actor)| game.player(actor.client).is_none());
        self.absent.extend(gone.map(|(&role, _)| role));
        self.actors.retain(|&role, actor| role == LEAD || game.player(actor.client).is_some());
    }

    fn follow(
        &mut self,
        cue: Cue,
        game: &mut Match,
        observe: &mut impl FnMut(Tick<'_>),
    ) -> Result<(), Halt> {
        match cue {
            Cue::Scene(index) => {
                self.scene = Some(index);
                let is_optional = self.plan.scenes[index..].iter().all(|scene| scene.is_optional);
                self.optional_since =
                    is_optional.then(|| self.optional_since.unwrap_or(game.server().time()));
                let cues = self.scene(index, game);
                cues.into_iter().rev().for_each(|cue| self.cues.push_front(cue));
            }
            Cue::Join(role, is_mortal) => self.join(role, is_mortal, game, observe)?,
            Cue::Assign(role, tasks) => self.assign(role, tasks),
            Cue::Anchor(scene) => {
                if let Some(target) = self.actors.get_mut(&self.plan.target_role()) {
                    target.anchor = self.plan.scenes[scene].target;
                    target.assign([Task::Order(Order::Mark(scene))]);
                }
            }
            Cue::Play(scene, times) => {
                for part in self.plan.scenes[scene].parts.clone() {
                    self.assign(part.role, [Task::Play(part)]);
                }
                if times > 1 {
                    self.cues.push_front(Cue::Play(scene, times - 1));
                }
                let ends = Task::marks(Order::End, &self.plan.scenes[scene].parts[LEAD].expect);
                self.cues.push_front(Cue::Assign(LEAD, ends.collect()));
            }
            Cue::Leave(role) => {
                if let Some(actor) = self.actors.remove(&role) {
                    game.leave(actor.client, observe)?;
                }
            }
        }
        Ok(())
    }

    fn assign(&mut self, role: usize, tasks: impl IntoIterator<Item = Task>) {
        if let Some(actor) = self.actors.get_mut(&role) {
            actor.assign(tasks);
        }
    }

    /// The cues of one scene.
    fn scene(&mut self, index: usize, game: &Match) -> Vec<Cue> {
        let scene = &self.plan.scenes[index];
        let set = |(cvar, value): (&String, &String)| {
            Task::Order(Order::Set { cvar: cvar.clone(), value: value.clone() })
        };
        // The server may not have been told yet to put the last scene's cvars back.
        let value_of =
            |cvar: &String| self.restored.get(cvar).cloned().or_else(|| game.server().cvar(cvar));
        let old = scene.cvars.keys().map(|cvar| (cvar.clone(), value_of(cvar).unwrap_or_default()));
        self.restored = old.collect();
        let new = scene.cvars.iter().map(|(cvar, value)| set((cvar, &value.0)));
        let mut cues = vec![Cue::Assign(LEAD, new.collect())];

        // Whoever stands on a spawn point as another appears there is killed. So they come one by
        // one, each once the one before has gone to its place.
        let target = self.plan.target_role();
        let has_target = scene.target.is_some() && !self.plan.workarounds.plays_alone;
        let is_new = |role| !self.actors.contains_key(&role) && !self.absent.contains(&role);
        if has_target || scene.parts.iter().any(|part| is_new(part.role)) {
            let (new, old): (Vec<_>, Vec<_>) =
                scene.parts.iter().partition(|part| is_new(part.role));
            for part in old.into_iter().chain(new) {
                cues.extend(is_new(part.role).then_some(Cue::Join(part.role, false)));
                cues.push(Cue::Assign(part.role, vec![Task::GoTo(part.spot), Task::RoundTrip]));
            }
        }
        if has_target {
            cues.extend([
                Cue::Join(target, scene.has_mortal_target),
                Cue::Anchor(index),
                Cue::Assign(LEAD, vec![Task::RoundTrip]),
            ]);
        }
        cues.push(Cue::Play(index, scene.repeat));
        cues.push(Cue::Assign(LEAD, self.restored.iter().map(set).collect()));
        if has_target {
            cues.extend([Cue::Assign(LEAD, vec![Task::RoundTrip]), Cue::Leave(target)]);
        }
        cues
    }

    fn join(
        &mut self,
        index: usize,
        is_mortal: bool,
        game: &mut Match,
        observe: &mut impl FnMut(Tick<'_>),
    ) -> Result<(), Halt> {
        if index == self.plan.target_role() {
            self.arrivals.push(game.server().time());
        }
        let role = &self.plan.roles[index];
        match game.join(&self.cgame, &role.setup, &role.userinfo, role.network, observe)? {
            Some(client) => {
                let mut actor = Actor::new(client, role.is_mortal || is_mortal, game);
                actor.assign([Task::wait(STARTING_FRAMES * game.server().frame_time())]);
                actor.assign(
                    role.join.iter().flat_map(|text| [Task::Type(text.clone()), Task::RoundTrip]),
                );
                actor.assign([Task::Protect]);
                self.actors.insert(index, actor);
            }
            None => _ = self.absent.insert(index),
        }
        Ok(())
    }
}
