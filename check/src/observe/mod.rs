//! Watching a match: the server's state is the truth, and cgame's calls to the sound system and
//! the renderer are what it shows. Nothing here needs symbols, and memory does not grow with the
//! length of the match.

pub(crate) mod entities;
pub(crate) mod layout;
pub(crate) mod missiles;
pub(crate) mod prediction;
mod routes;
pub(crate) mod subject;
pub(crate) mod truncations;

use std::collections::BTreeSet;
use std::rc::Rc;

use qvmkit_syscalls::abi::{ClientNumber, EntityState, PlayerState, Trajectory, UserCmd};
use qvmkit_syscalls::{Client, Level, Message, Server, Truncation};
use qvmkit_vm::Module;
use qvmkit_world::Vec3;

use self::entities::Entities;
use self::missiles::Missiles;
use self::prediction::{Disturbance, Prediction};
use self::routes::Routes;
use self::subject::{Namer, Subject};
use self::truncations::Truncations;
use crate::report::{Behaviour, Coverage};

/// How far apart two results of the same arithmetic on numbers of this size may be.
///
/// A correct pair differs by exactly 0, but for a mover, whose place the server adds up in steps.
pub(crate) fn tolerance(magnitude: f32) -> f32 {
    const LEAST: f32 = 0.004;
    const ROUNDINGS: f32 = 16.0;
    LEAST.max(magnitude * ROUNDINGS * f32::EPSILON)
}

/// Whether two values are within `slack` of each other, or broken in the same way.
pub(crate) fn close(a: Vec3, b: Vec3, slack: f32) -> bool {
    a.distance(b) <= slack || (!a.is_finite() && !b.is_finite())
}

/// One server frame, and the snapshot that was made of it.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub(crate) server: &'a Server,
    pub(crate) message: &'a Message,
    pub(crate) player: ClientNumber,
    pub(crate) scene: &'a Rc<str>,
    pub(crate) namer: &'a Namer,
}

/// One of the player's commands, and what the server made of it.
pub(crate) struct Think {
    pub(crate) command: UserCmd,
    pub(crate) before: PlayerState,
    pub(crate) after: PlayerState,
}

/// Everything that watches one match.
pub(crate) struct Observer {
    player: ClientNumber,
    scene: Rc<str>,
    namer: Namer,
    pub(crate) entities: Entities,
    pub(crate) missiles: Missiles,
    pub(crate) prediction: Prediction,
    pub(crate) truncations: Truncations,
    /// Whether a second player has been brought in.
    pub(crate) has_had_company: bool,
    routes: Routes,
    /// The trajectory types that cgame has drawn without stopping.
    known_trajectories: BTreeSet<i32>,
    snapshots: u64,
    digest: Digest,
}

impl Observer {
    pub(crate) fn new(player: ClientNumber, level: &Level, game: &Module, cgame: &Module) -> Self {
        Self {
            player,
            scene: "start".into(),
            namer: Namer::new(game),
            entities: Entities::default(),
            missiles: Missiles::default(),
            prediction: Prediction::new(player, level.clone(), cgame),
            truncations: Truncations::default(),
            has_had_company: false,
            routes: Routes::default(),
            known_trajectories: BTreeSet::new(),
            snapshots: 0,
            digest: Digest::default(),
        }
    }

    /// The server has come to the commands of a new scene. Those with an `index` start alike in
    /// every build, so the player's route through them is worth keeping.
    pub(crate) fn enter_scene(&mut self, name: Rc<str>, index: Option<usize>) {
        self.routes.enter(&name, index);
        self.scene = name;
    }

    /// The script has done something at the server that cgame could not foresee.
    pub(crate) fn interfere(&mut self) {
        self.prediction.disturb(Disturbance::Script);
    }

    pub(crate) fn command_given(&mut self, command: UserCmd) {
        self.prediction.command_given(command);
    }

    pub(crate) fn command_run(&mut self, server: &Server, think: &Think) {
        self.digest.add(think.after.origin);
        self.routes.follow(think);
        self.missiles.command_run(think);
        self.prediction.command_run(server, think, &self.scene);
    }

    /// Notes what the server is sending, and returns what cgame is to receive.
    pub(crate) fn sending(&mut self, server: &Server, message: &Message) -> Message {
        let (player, scene, namer) = (self.player, &self.scene, &self.namer);
        let frame = Frame { server, message, player, scene, namer };
        self.truncations.note(frame);
        self.missiles.note(frame);
        self.entities.twins.add_to(frame)
    }

    /// Compares what cgame made of the message that was last sent.
    pub(crate) fn drawn(&mut self, server: &Server, message: &Message, client: &Client) {
        let (player, scene, namer) = (self.player, &self.scene, &self.namer);
        let frame = Frame { server, message, player, scene, namer };
        self.snapshots += 1;
        self.entities.compare(frame, client);
        self.prediction.frame_run(server);
        if self.entities.twins.last_sent().is_none() {
            self.prediction.drawn(frame, client);
        }

        let shown = client.scene();
        for state in &message.snapshot.entities {
            if let Some(position) = shown.position(state.number) {
                self.known_trajectories.extend([state.pos.kind, state.apos.kind]);
                self.digest.add(position);
            }
        }
        shown.position(player.entity()).into_iter().for_each(|at| self.digest.add(at));
        let is_real = |number| server.entity(number).is_some();
        let sounds = shown.loops().iter().filter(|sound| is_real(sound.entity));
        sounds.for_each(|sound| self.digest.add(sound.velocity));
    }

    /// The entity of the message with the highest trajectory type that cgame has never drawn.
    pub(crate) fn novelty(&self, server: &Server, message: &Message) -> Option<Novelty> {
        let trajectories = |state: &EntityState| [(*state, state.pos), (*state, state.apos)];
        let (state, trajectory) = (message.snapshot.entities.iter().flat_map(trajectories))
            .filter(|(_, trajectory)| !self.known_trajectories.contains(&trajectory.kind))
            .max_by_key(|(_, trajectory)| trajectory.kind)?;
        let subject = self.namer.subject(server, &server.entity(state.number)?);
        let truncation = truncations::of_trajectory(message, state.number);
        Some(Novelty { subject, trajectory, truncation })
    }

    /// Judges whatever is still open, and sums up.
    pub(crate) fn finish(&mut self) -> (Coverage, Behaviour) {
        let mut coverage = Coverage { snapshots: self.snapshots, ..Coverage::default() };
        coverage.merge(self.entities.finish());
        coverage.merge(self.missiles.coverage());
        coverage.merge(self.prediction.results.coverage());
        let behaviour = Behaviour { routes: self.routes.take(), ..self.missiles.behaviour() };
        (coverage, behaviour)
    }

    pub(crate) fn digest(&self) -> String {
        format!("{:016x}", self.digest.0)
    }
}

/// A trajectory of a type that cgame had not been sent before.
pub(crate) struct Novelty {
    pub(crate) subject: Subject,
    pub(crate) trajectory: Trajectory,
    pub(crate) truncation: Option<Truncation>,
}

/// FNV-1a over words. Unlike the standard hasher's, its values never change.
struct Digest(u64);

impl Default for Digest {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Digest {
    fn add(&mut self, value: Vec3) {
        for component in value.to_array() {
            // Processors differ in the bits that they give a NaN.
            let bits = if component.is_nan() { u32::MAX } else { component.to_bits() };
            self.0 = (self.0 ^ u64::from(bits)).wrapping_mul(0x100_0000_01b3);
        }
    }
}
