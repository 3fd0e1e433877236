//! A scenario, with its names looked up for one map.

use std::sync::Arc;

use qvmkit_match::Network;
use qvmkit_syscalls::{Setup, Side, Userinfo};
use qvmkit_world::Vec3;

use super::additions::furnished;
use super::stations::{Spot, Stations};
use crate::error::{CheckError, Problem};
use crate::scenario::{self, Expectation, Script, Settings, Step, Weapons, Within};
use crate::stock;
use crate::workarounds::Workarounds;

/// The index of the first player's role.
pub(crate) const LEAD: usize = 0;
/// What a server has unless it is told otherwise.
const USUAL_SLOTS: usize = 8;

#[derive(Clone)]
pub(crate) struct Plan {
    /// For the server.
    pub(crate) setup: Setup,
    /// The first player's, those of the scenario's `players`, and the target's.
    pub(super) roles: Vec<Role>,
    pub(crate) scenes: Vec<Scene>,
    pub(super) command_ms: i32,
    pub(super) arm: Vec<String>,
    pub(super) workarounds: Workarounds,
}

/// Who a player is.
#[derive(Clone)]
pub(super) struct Role {
    pub(super) setup: Setup,
    pub(super) userinfo: Userinfo,
    pub(super) network: Network,
    pub(super) is_mortal: bool,
    pub(super) join: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Scene {
    pub(crate) name: Arc<str>,
    pub(super) cvars: Settings,
    pub(super) repeat: i32,
    /// The first is the first player's.
    pub(super) parts: Vec<Arc<Part>>,
    pub(super) target: Option<Vec3>,
    pub(super) has_mortal_target: bool,
    pub(super) is_optional: bool,
}

/// What one player does in one scene.
pub(super) struct Part {
    pub(super) scene: usize,
    pub(super) role: usize,
    /// With none, it goes on from wherever it is.
    pub(super) spot: Option<Spot>,
    /// The model of a mover that it then gets on.
    pub(super) ride: Option<i32>,
    pub(super) weapons: Option<Weapons>,
    pub(super) steps: Vec<Step>,
    /// The scene's own, if it is the first player's part.
    pub(super) expect: Vec<Expectation>,
}

impl Scene {
    /// Whether the first player does the same from the same start in every build.
    pub(crate) fn is_repeatable(&self) -> bool {
        let Part { spot, ride, weapons, .. } = &*self.parts[LEAD];
        spot.is_some() && ride.is_none() && weapons.is_none()
    }
}

impl Plan {
    pub(crate) fn new(
        script: &Script,
        setup: &Setup,
        workarounds: &Workarounds,
    ) -> Result<Self, CheckError> {
        let setup = &setup.clone().with_level(furnished(setup.level(), script)?);
        let mut stations = Stations::new(setup.level());
        let scene = |(index, scene): (usize, &scenario::Scene)| {
            Scene::new(index, scene, script, &mut stations).map_err(|problem| {
                let (scene, map) = (scene.name.clone(), setup.level().name().to_owned());
                CheckError::new(Problem::Place { scene, map, problem })
            })
        };
        let scenes = script.scenes.iter().enumerate().map(scene).collect::<Result<_, _>>()?;

        let target = scenario::Player {
            mortal: Some(false),
            join: vec![stock::JOIN_ENEMY.to_owned()],
            ..Default::default()
        };
        let lead = scenario::Player::default();
        let players = [&lead].into_iter().chain(script.players.values()).chain([&target]);
        let players = role_names(script).zip(players);
        let clients = setup.clone().with_loading_screen(!workarounds.skips_loading_screen);
        let role = |(index, (name, player))| Role::new(index, name, player, script, &clients);
        Ok(Self {
            setup: server_setup(script, setup, workarounds),
            roles: players.enumerate().map(role).collect(),
            scenes,
            command_ms: script.command_ms.get(),
            arm: script.arm.clone(),
            workarounds: workarounds.clone(),
        })
    }

    /// The same, for a match whose prints and traps nobody is to see.
    pub(crate) fn muted(&self) -> Self {
        let mut plan = Self { setup: self.setup.clone().muted(), ..self.clone() };
        plan.roles.iter_mut().for_each(|role| role.setup = role.setup.clone().muted());
        plan
    }

    pub(super) fn target_role(&self) -> usize {
        self.roles.len() - 1
    }
}

/// In the order of the roles.
pub(crate) fn role_names(script: &Script) -> impl Iterator<Item = &str> {
    ["Player"].into_iter().chain(script.players.keys().map(String::as_str)).chain(["Target"])
}

/// Gives one side the cvars that it does not have yet. Of the tables, the first wins.
fn with_defaults(setup: &Setup, side: Side, tables: &[&Settings]) -> Setup {
    let cvars = tables.iter().copied().flatten();
    cvars.fold(setup.clone(), |setup, (name, value)| setup.with_default_cvar(side, name, &value.0))
}

fn server_setup(script: &Script, setup: &Setup, workarounds: &Workarounds) -> Setup {
    let guess = |setup: Setup, (name, value): &(String, String)| {
        setup.with_default_cvar(Side::Game, name, value)
    };
    let setup = workarounds.cvars.iter().fold(setup.clone(), guess);
    let slots = script.client_count().max(USUAL_SLOTS).to_string();
    with_defaults(&setup, Side::Game, &[&script.server_cvars, &script.cvars]).with_default_cvar(
        Side::Game,
        "sv_maxclients",
        &slots,
    )
}

impl Role {
    fn new(
        index: usize,
        name: &str,
        player: &scenario::Player,
        script: &Script,
        setup: &Setup,
    ) -> Self {
        let apply = |userinfo: Userinfo, settings: &Settings| {
            settings.iter().fold(userinfo, |userinfo, (key, value)| userinfo.with(key, &value.0))
        };
        let mut userinfo = apply(Userinfo::default(), &script.userinfo);
        if index != LEAD {
            userinfo = userinfo.with("name", name).with("cl_guid", &format!("{index:032X}"));
        }
        let (lag, loss) = (player.lag.unwrap_or(script.lag), player.loss.unwrap_or(script.loss));
        let network = Network {
            lag: lag.get(),
            jitter: script.jitter.get(),
            loss: loss.get() as u8,
            lead: -script.time_nudge.get(),
            fps: script.fps.map_or(Network::default().fps, Within::get),
        };
        let cvars = [&player.cvars, &script.client_cvars, &script.cvars];
        let mut setup = with_defaults(setup, Side::Cgame, &cvars);
        if network.lead != 0 {
            setup = setup.with_cvar_on(Side::Cgame, "cl_timeNudge", &(-network.lead).to_string());
        }
        Self {
            setup,
            userinfo: apply(userinfo, &player.userinfo),
            network,
            is_mortal: player.mortal.unwrap_or(true),
            join: player.join.clone(),
        }
    }
}

impl Scene {
    fn new(
        index: usize,
        scene: &scenario::Scene,
        script: &Script,
        stations: &mut Stations<'_>,
    ) -> Result<Self, String> {
        let start = scene.at.as_ref().map_or(Ok(None), |at| stations.find(at, scene.offset))?;
        let ride = scene.ride.as_ref().and_then(|class| stations.model_of(class));
        let part = |role, spot, weapons: &Option<Weapons>, steps: &[Step]| {
            Arc::new(Part {
                scene: index,
                role,
                spot,
                ride: ride.filter(|_| role == LEAD),
                weapons: weapons.clone(),
                steps: steps.to_vec(),
                expect: if role == LEAD { scene.expect.clone() } else { Vec::new() },
            })
        };
        let mut parts = vec![part(LEAD, start, &scene.weapons, &scene.steps)];
        for (role, name) in (LEAD + 1..).zip(script.players.keys()) {
            let Some(other) = scene.players.get(name) else { continue };
            let spot = match &other.at {
                Some(at) => stations.find(at, other.offset.unwrap_or_default())?,
                None => start.zip(other.offset).map(|(start, offset)| start.shifted(offset)),
            };
            parts.push(part(role, spot, &other.weapons, &other.steps));
        }
        Ok(Self {
            name: scene.name.as_str().into(),
            cvars: scene.cvars.clone(),
            repeat: scene.repeat.get(),
            parts,
            has_mortal_target: scene.mortal_target,
            is_optional: scene.optional,
            target: start.zip(scene.target).map(|(start, offset)| start.shifted(offset).origin),
        })
    }
}
