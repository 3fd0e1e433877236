//! One scripted player: a state machine that turns its parts into input.

use std::collections::VecDeque;
use std::sync::Arc;

use qvmkit_match::{Controls, Input, Match, Order, Player};
use qvmkit_protocol::{ClientNumber, EntityNumber, MAX_RELIABLE_COMMANDS, PlayerState};
use qvmkit_world::Vec3;

use super::inventory::{Inventory, Supply};
use super::plan::{Part, Plan};
use super::stations::{Spot, relative};
use crate::scenario::{Expectation, Finite, Step, Weapons};
use crate::stock;
use crate::subject::Class;

/// How long attack is held, and then let go, to respawn.
const TAP_MS: i32 = 100;
/// A stock game lets the dead back in a little less.
const TARGET_MS: i32 = 2000;
/// `weapon N` is tried this often, in case a snapshot is lost, and then `weapnext` once for each.
const DIRECT_SELECTIONS: u8 = 2;
const SELECTIONS: u8 = DIRECT_SELECTIONS + 16;

#[derive(Clone)]
pub(super) struct Actor {
    pub(super) client: ClientNumber,
    /// What is left to do, the next first. A task may put smaller ones in its own place.
    tasks: VecDeque<Task>,
    pub(super) inventory: Inventory,
    /// Where it is held while it has nothing to do, even in mid-air.
    pub(super) anchor: Option<Vec3>,
    /// The way that the scene's place faces, in degrees.
    facing: f32,
    /// Pitch, and yaw from `facing`.
    view: [f32; 2],
    /// How far movers have turned it since it was placed, and the yaw of its `delta_angles` by then.
    carried: (i32, i32),
    /// The weapon that is written into its usercmds, as cgame will not select it.
    overriding: Option<u8>,
    is_mortal: bool,
    /// Whether it has been given its weapons since its part began, or it last died.
    is_armed: bool,
    /// Whether pressing attack has ever failed to bring it back.
    stays_dead: bool,
}

#[derive(Clone)]
pub(super) enum Task {
    Order(Order),
    Type(String),
    /// For so many milliseconds.
    Hold(Keys, i32),
    /// Waits until what has been done so far has reached the server, and the news has come back.
    RoundTrip,
    /// Waits until cgame has drawn.
    NextFrame,
    /// Waits at most so many milliseconds.
    Until(Goal, i32),
    /// Waits until the weapon can fire.
    Reload,
    /// Waits at most so many milliseconds for a target that was killed to be back in its place.
    AwaitTarget(i32),
    /// Types what makes it immortal, if it is to be.
    Protect,
    /// Taps attack until it lives, for at most so many milliseconds.
    Respawn(i32),
    GoTo(Option<Spot>),
    Place(Spot),
    Play(Arc<Part>),
    /// Plays the part with this weapon, if it is to be had.
    PlayWith(u8, Arc<Part>),
    /// Takes the view of the part's first step, as shots are compared only once that is steady.
    Aim(Arc<Part>),
    Arm,
    /// Gives the commands for arming, and then compares the player with how it was.
    Cheat,
    TakeStock(Box<PlayerState>),
    TakeUp(u8, Arc<Part>),
    /// With the number of tries so far.
    Select(u8, u8),
    AwaitChange(u8),
    Fire(u8, Arc<Part>),
    PutAway,
    /// Plays the part's steps from this one on.
    Steps(Arc<Part>, usize),
}

/// What is held down, and how often a usercmd is made of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Keys {
    buttons: i32,
    moves: [i8; 3],
    /// Degrees to the left each second.
    turn: f32,
    command_ms: Option<i32>,
}

/// A state of the server's player.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    InPlay,
    Holding(u8),
    ReadyToFire,
}

impl Goal {
    fn is_met(self, player: &PlayerState) -> bool {
        match self {
            Self::InPlay => stock::is_in_play(player),
            Self::Holding(weapon) => player.weapon == i32::from(weapon),
            Self::ReadyToFire => player.weapon_time <= 0,
        }
    }
}

impl Task {
    pub(super) fn wait(ms: i32) -> Self {
        Self::Hold(Keys::default(), ms)
    }

    /// Tell the referee where the span of each expectation begins or ends.
    pub(super) fn marks(
        mark: fn(usize) -> Order,
        of: &[Expectation],
    ) -> impl Iterator<Item = Self> {
        of.iter().map(move |expectation| Self::Order(mark(expectation.offset())))
    }
}

/// What an actor can see and touch while it makes the input for one step.
struct Stage<'a> {
    plan: &'a Plan,
    player: &'a mut Player,
    /// The player as the server has it.
    state: PlayerState,
    /// The time up to which input is needed.
    horizon: i32,
    round_trip: i32,
    has_dead_target: bool,
}

impl Actor {
    pub(super) fn new(client: ClientNumber, is_mortal: bool, game: &Match) -> Self {
        Self {
            client,
            tasks: VecDeque::new(),
            inventory: Inventory::default(),
            anchor: None,
            facing: game.server().player(client).unwrap_or_default().view_angles.y,
            view: [0.0; 2],
            carried: (0, 0),
            overriding: None,
            is_mortal,
            is_armed: false,
            stays_dead: false,
        }
    }

    pub(super) fn assign(&mut self, tasks: impl IntoIterator<Item = Task>) {
        self.tasks.extend(tasks);
    }

    pub(super) fn is_idle(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Notes the missiles in its last snapshot.
    pub(super) fn look(&mut self, game: &Match) {
        let snapshot = game.player(self.client).and_then(Player::snapshot);
        for state in snapshot.iter().flat_map(|snapshot| &snapshot.entities) {
            if state.pos.kind != stock::TR_STATIONARY
                && let Some(entity) = game.server().entity(state.number)
                && let Class::Missile { weapon } = Class::of(entity)
            {
                self.inventory.launchers.insert(weapon);
            }
        }
    }

    /// Works through its tasks until the next step has its input, or there are no more.
    pub(super) fn act(&mut self, game: &mut Match, plan: &Plan, has_dead_target: bool) {
        let Some(stage) = Stage::new(game, plan, self.client) else {
            return self.tasks.clear();
        };
        let mut stage = Stage { has_dead_target, ..stage };
        while stage.player.clock() < stage.horizon
            && let Some(task) = self.tasks.pop_front()
        {
            let instead = self.perform(task, &mut stage);
            instead.into_iter().rev().for_each(|task| self.tasks.push_front(task));
        }
    }

    /// Gives the next step whatever input it still lacks.
    pub(super) fn idle(&mut self, game: &mut Match, plan: &Plan) {
        let Some(mut stage) = Stage::new(game, plan, self.client) else { return };
        let mut keys = Keys::default();
        if let Some(origin) = self.anchor.filter(|_| stage.player.clock() < stage.horizon) {
            stage.player.give(Input::Order(Order::Place(origin)));
            let is_tapping = !stock::is_in_play(&stage.state) && stage.horizon / TAP_MS % 2 == 0;
            keys.buttons = if is_tapping { stock::BUTTON_ATTACK } else { 0 };
        }
        while stage.player.clock() < stage.horizon {
            self.hold(keys, plan.command_ms, &mut stage);
        }
    }

    /// Returns the tasks that take this one's place.
    fn perform(&mut self, task: Task, stage: &mut Stage<'_>) -> Vec<Task> {
        use Task::*;
        let Stage { plan, state, round_trip, .. } = *stage;
        match task {
            Order(order) => stage.player.give(Input::Order(order)),
            Type(text) if plan.workarounds.cheats.contains(&text) => {}
            // A script must not get its own player dropped.
            Type(_) if stage.player.pending_commands() >= MAX_RELIABLE_COMMANDS / 2 => {
                return vec![NextFrame, task];
            }
            Type(text) => stage.player.give(Input::Type(text)),
            Hold(_, ..=0) => {}
            Hold(keys, ms) => return vec![Hold(keys, ms - self.hold(keys, ms, stage))],
            RoundTrip => return vec![Task::wait(round_trip)],
            NextFrame => return vec![Task::wait(stage.horizon - stage.player.clock())],
            Until(goal, ms) if goal.is_met(&state) || ms <= 0 => {}
            Until(goal, ms) => {
                return vec![Task::wait(plan.command_ms), Until(goal, ms - plan.command_ms)];
            }
            Reload if state.weapon_time > 0 => {
                return vec![Until(Goal::ReadyToFire, stock::LONGEST_RELOAD_MS)];
            }
            Reload => {}
            AwaitTarget(ms @ 1..) if stage.has_dead_target => {
                let last = (ms == TARGET_MS).then_some(RoundTrip);
                return [Task::wait(TAP_MS), AwaitTarget(ms - TAP_MS)]
                    .into_iter()
                    .chain(last)
                    .collect();
            }
            AwaitTarget(_) => {}

            Protect if self.is_mortal => {}
            Protect => return vec![Type(stock::GOD.to_owned())],
            Respawn(_) if stock::is_in_play(&state) => {}
            Respawn(..=0) => self.stays_dead = true,
            Respawn(ms) => return self.tap_attack(ms),
            GoTo(None) => {}
            GoTo(Some(spot)) if self.stays_dead => return vec![Place(spot)],
            // The last scene's last command may be the one that ends noclip.
            GoTo(Some(spot)) => {
                return vec![
                    Until(Goal::InPlay, round_trip),
                    Respawn(stock::LONGEST_DEATH_MS),
                    Place(spot),
                ];
            }
            Place(Spot { origin, yaw }) => {
                (self.facing, self.view, self.carried.0) = (yaw, [0.0; 2], 0);
                stage.player.give(Input::Order(qvmkit_match::Order::Place(origin)));
            }

            Play(part) => return self.play(part),
            PlayWith(weapon, part) => {
                let is_wanted = !matches!(part.weapons, Some(Weapons::Missiles))
                    || self.inventory.launchers.contains(&weapon.into());
                if is_wanted && !plan.workarounds.weapons.contains(&weapon) {
                    return vec![GoTo(part.spot), Aim(part.clone()), Arm, TakeUp(weapon, part)];
                }
            }
            Aim(part) => part.steps.first().into_iter().for_each(|step| self.aim(step)),
            Arm if self.is_armed => {}
            // A cheat may spawn an item where the game last had the player, so let it catch up.
            Arm => return vec![Task::wait(plan.command_ms), Cheat],
            Cheat => {
                self.is_armed = true;
                let commands = plan.arm.iter().cloned().map(Type);
                // cgame may select a weapon that it is given, and that change should be over first.
                let settle =
                    [RoundTrip, Until(Goal::ReadyToFire, stock::WEAPON_CHANGE_MS), RoundTrip];
                return commands
                    .chain([RoundTrip, TakeStock(state.into())])
                    .chain(settle)
                    .collect();
            }
            TakeStock(before) => self.inventory.take_stock(&before, &state),
            TakeUp(weapon, part) => return self.take_up(weapon, part, stage),
            Select(weapon, tries) => return self.select(weapon, tries, stage.player),
            AwaitChange(weapon) => {
                let reload = state.weapon_time.clamp(0, stock::LONGEST_RELOAD_MS);
                return vec![Until(Goal::Holding(weapon), reload + stock::WEAPON_CHANGE_MS)];
            }
            Fire(weapon, part) if Goal::Holding(weapon).is_met(&state) => {
                self.inventory.unselectable.extend(self.overriding);
                let ready = Until(Goal::ReadyToFire, stock::LONGEST_RELOAD_MS);
                return vec![ready, AwaitTarget(TARGET_MS), Steps(part, 0)];
            }
            Fire(..) => {}
            PutAway => {
                self.inventory.put_away();
                self.overriding = None;
            }
            Steps(part, index) => return self.step(part, index),
        }
        Vec::new()
    }

    fn tap_attack(&mut self, ms: i32) -> Vec<Task> {
        let attack = Keys { buttons: stock::BUTTON_ATTACK, ..Keys::default() };
        let mut tasks =
            vec![Task::Hold(attack, TAP_MS), Task::wait(TAP_MS), Task::Respawn(ms - 2 * TAP_MS)];
        if ms == stock::LONGEST_DEATH_MS {
            self.is_armed = false;
            tasks.push(Task::Protect);
        }
        tasks
    }

    fn play(&mut self, part: Arc<Part>) -> Vec<Task> {
        let mark = Task::Order(Order::Mark(part.scene));
        let Some(weapons) = &part.weapons else {
            let board = part.ride.map(|model| Task::Order(Order::Board(model)));
            let start = [Task::GoTo(part.spot)].into_iter().chain(board);
            return start.chain([mark, Task::Steps(part, 0)]).collect();
        };
        self.is_armed = false;
        let turns =
            weapons.candidates().into_iter().map(|weapon| Task::PlayWith(weapon, part.clone()));
        [mark].into_iter().chain(turns).chain([Task::PutAway]).collect()
    }

    fn take_up(&mut self, weapon: u8, part: Arc<Part>, stage: &Stage<'_>) -> Vec<Task> {
        let mut tasks = match self.inventory.supply(weapon, &stage.state) {
            Supply::None => return Vec::new(),
            Supply::Own => Vec::new(),
            Supply::Forced { stat } => {
                vec![Task::Order(Order::Grant { stat, weapon }), Task::RoundTrip]
            }
        };
        self.overriding = None;
        tasks.extend([
            Task::Select(weapon, 0),
            // The last weapon's last shot may still be on its way to the server.
            Task::Until(Goal::Holding(weapon), stage.round_trip),
            Task::AwaitChange(weapon),
            Task::Fire(weapon, part),
        ]);
        tasks
    }

    /// Asks cgame for a weapon, as a player does.
    fn select(&mut self, weapon: u8, tries: u8, player: &Player) -> Vec<Task> {
        let command = match (player.client().weapon(), tries) {
            (Some(selected), _) if selected == weapon => return Vec::new(),
            (Some(_), ..DIRECT_SELECTIONS) => format!("{} {weapon}", stock::SELECT_WEAPON),
            (Some(_), ..SELECTIONS) => stock::NEXT_WEAPON.to_owned(),
            _ => {
                self.overriding = Some(weapon);
                return Vec::new();
            }
        };
        vec![Task::Type(command), Task::NextFrame, Task::Select(weapon, tries + 1)]
    }

    fn step(&mut self, part: Arc<Part>, index: usize) -> Vec<Task> {
        let of_scene = if index == 0 { &part.expect[..] } else { &[] };
        let mut tasks = Vec::from_iter(Task::marks(Order::Begin, of_scene));
        if let Some(step) = part.steps.get(index) {
            tasks.extend(Task::marks(Order::Begin, &step.expect));
            tasks.extend(self.begin(step));
            tasks.extend(Task::marks(Order::End, &step.expect));
            tasks.push(Task::Steps(part, index + 1));
        }
        tasks
    }

    fn aim(&mut self, step: &Step) {
        for (angle, given) in self.view.iter_mut().zip([step.pitch, step.yaw]) {
            *angle = given.map_or(*angle, |Finite(degrees)| degrees);
        }
    }

    fn begin(&mut self, step: &Step) -> Vec<Task> {
        self.aim(step);
        let keys = Keys {
            buttons: step.buttons.iter().fold(0, |held, button| held | button.mask()),
            moves: [step.forward, step.right, step.up].map(|amount| amount.get() as i8),
            turn: step.turn.0,
            command_ms: step.command_ms.map(|ms| ms.get()),
        };
        let tasks = [
            step.reload.then_some(Task::Reload),
            step.command.clone().map(Task::Type),
            step.console.clone().map(|text| Task::Order(Order::Console(text))),
            step.push.map(|push| Task::Order(Order::Push(relative(push, self.facing)))),
            Some(Task::Hold(keys, step.ms.get())),
        ];
        tasks.into_iter().flatten().collect()
    }

    /// Makes one usercmd of at most `ms`, and returns its length.
    fn hold(&mut self, keys: Keys, ms: i32, stage: &mut Stage<'_>) -> i32 {
        let ms = ms.min(keys.command_ms.unwrap_or(stage.plan.command_ms));
        self.view[1] = (self.view[1] + keys.turn * ms as f32 / 1000.0) % 360.0;
        let view = [self.view[0], self.facing + self.view[1], 0.0];
        let offsets = self.offsets(&stage.state);
        let angle = |axis: usize| {
            ((view[axis] * 65536.0 / 360.0) as i32).wrapping_sub(offsets[axis]) & 0xffff
        };
        let Keys { buttons, moves, .. } = keys;
        let controls =
            Controls { angles: [0, 1, 2].map(angle), buttons, moves, weapon: self.overriding };
        stage.player.give(Input::Hold(controls, ms));
        ms
    }

    /// What the mouse must make up for, of the `delta_angles` that the server adds to it. A script
    /// undoes the turn at a spawn, but no player fights that of the platform under it.
    fn offsets(&mut self, player: &PlayerState) -> [i32; 3] {
        let ([pitch, yaw, roll], (total, last)) = (player.delta_angles, self.carried);
        let is_riding = player.ground_entity < EntityNumber::WORLD;
        let turn = if is_riding { yaw.wrapping_sub(last) } else { 0 };
        self.carried = (total.wrapping_add(turn), yaw);
        [pitch, yaw.wrapping_sub(self.carried.0), roll]
    }
}

impl<'a> Stage<'a> {
    fn new(game: &'a mut Match, plan: &'a Plan, client: ClientNumber) -> Option<Self> {
        let (state, horizon) = (game.server().player(client)?, game.next_time());
        let frames = 2 * game.server().frame_time();
        let player = game.player_mut(client)?;
        let round_trip = plan.command_ms + player.network().longest_lag() + frames;
        Some(Self { plan, player, state, horizon, round_trip, has_dead_target: false })
    }
}
