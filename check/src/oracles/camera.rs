//! Keeps the footage of a match, as the first player has it. It asks no question.

use std::collections::{BTreeMap, VecDeque};

use qvmkit_match::{Event, Order, Tick};
use qvmkit_protocol::{DemoWriter, EntityNumber, MAX_CLIENTS, Snapshot};
use qvmkit_syscalls::Level;

use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::report::{Figure, Flight, Footage, Frame, Line, Sighting};
use crate::stock;
use crate::subject::Class;
use crate::transcript::Listener;

/// In all frames. With more, every second frame is dropped.
const MOST_FIGURES: usize = 16_000;
const MOST_FLIGHTS: usize = 36;
const MOST_FLIGHTS_OF_A_SORT: usize = 3;
/// In one flight.
const MOST_SIGHTINGS: usize = 160;
const MOST_SCENES: usize = 500;
const CONSOLE_BYTES: usize = 100_000;
/// A mover that is further from the player is left out.
const NEAR: f32 = 1200.0;

#[derive(Clone)]
pub(crate) struct Camera {
    footage: Footage,
    demo: DemoWriter,
    listener: Listener,
    console_bytes: usize,
    /// The time of the client's last usercmd.
    newest: i32,
    /// Frames that show the player after a usercmd which the server has yet to run, with its time.
    waiting: VecDeque<(i32, Frame)>,
    snapshots: u64,
    halvings: u32,
    figures: usize,
    /// The missiles of the last snapshot, each with its index in the footage if it has one.
    flying: BTreeMap<EntityNumber, Option<usize>>,
}

impl Oracle for Camera {
    fn observe(&mut self, view @ View { server, player, .. }: View<'_>, event: Event<'_>) {
        for line in self.listener.hear(Tick { server, player, event }) {
            self.note(line);
        }
        match (event, player.delivery()) {
            (Event::Entered, _) => self.demo.add(player.gamestate()),
            (Event::Arrived, Some(delivery)) => self.demo.add(&delivery.message),
            (Event::Input(usercmd), _) => self.newest = usercmd.time,
            (Event::Order(Order::Mark(_)), _) if self.footage.scenes.len() < MOST_SCENES => {
                let start = server.player(player.number()).unwrap_or_default().command_time;
                self.footage.scenes.push((start, view.scene_name().to_string()));
            }
            (Event::Think(_) | Event::Frame, _) => self.catch_up(view),
            _ if let Some(snapshot) = view.drawn_snapshot(event) => self.shoot(view, snapshot),
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        let demo = std::mem::take(&mut self.demo).finish();
        record.footage = Some(Footage { demo, ..self.footage.clone() });
    }
}

impl Camera {
    pub(crate) fn new(level: Level) -> Self {
        let (demo, frames, flights, scenes, console) = Default::default();
        Self {
            footage: Footage { level, demo, frames, flights, scenes, console, lines_left_out: 0 },
            demo: DemoWriter::default(),
            listener: Listener::default(),
            console_bytes: 0,
            newest: 0,
            waiting: VecDeque::new(),
            snapshots: 0,
            halvings: 0,
            figures: 0,
            flying: BTreeMap::new(),
        }
    }

    fn note(&mut self, line: Line) {
        if !line.channel.is_on_console() {
            return;
        }
        self.console_bytes = self.console_bytes.saturating_add(line.to_string().len());
        match self.console_bytes <= CONSOLE_BYTES {
            true => self.footage.console.push(line),
            false => self.footage.lines_left_out += 1,
        }
    }

    fn shoot(&mut self, view: View<'_>, snapshot: &Snapshot) {
        let (scene, own) = (view.client().scene(), view.own_entity());
        let player = Sighting { server: snapshot.player.origin, cgame: scene.position(own) };
        let mut figures = vec![(own.0, Figure::Player, player)];
        let earlier = std::mem::take(&mut self.flying);
        for state in &snapshot.entities {
            let Some(entity) = view.server.entity(state.number) else { continue };
            let (server, cgame) = (entity.current_origin, scene.position(state.number));
            let sighting = Sighting { server, cgame };
            let is_moving = [state.pos.kind, state.apos.kind] != [stock::TR_STATIONARY; 2];
            // A mover's origin need not lie in it.
            let middle = entity.abs_min.midpoint(entity.abs_max);
            figures.push(match Class::of(entity) {
                Class::Player if state.number.0 < MAX_CLIENTS as i32 => {
                    (state.number.0, Figure::Player, sighting)
                }
                Class::Missile { .. } if state.pos.kind != stock::TR_STATIONARY => {
                    let launch = || self.launch(view.subject(entity).to_string(), view);
                    let flight = earlier.get(&state.number).copied().unwrap_or_else(launch);
                    self.flying.insert(state.number, flight);
                    let path = flight.map(|index| &mut self.footage.flights[index].sightings);
                    if let Some(path) = path.filter(|path| path.len() < MOST_SIGHTINGS) {
                        path.push((snapshot.time, sighting));
                    }
                    (state.number.0, Figure::Missile, sighting)
                }
                Class::Mover if is_moving && middle.distance(player.server) < NEAR => {
                    let cgame = cgame.map(|shown| middle + (shown - server));
                    (state.number.0, Figure::Mover, Sighting { server: middle, cgame })
                }
                _ => continue,
            });
        }
        self.snapshots += 1;
        if self.snapshots.trailing_zeros() >= self.halvings {
            let frame = Frame { time: snapshot.time, yaw: 0.0, figures };
            self.waiting.push_back((self.newest, frame));
        }
    }

    /// Makes room for a new flight, if it is the first of its sort in this scene.
    fn launch(&mut self, missile: String, view: View<'_>) -> Option<usize> {
        let (flights, scene) = (&mut self.footage.flights, view.scene_name().to_string());
        let alike = Vec::from_iter(flights.iter().filter(|flight| flight.missile == missile));
        let is_wanted = alike.len() < MOST_FLIGHTS_OF_A_SORT
            && alike.iter().all(|flight| flight.scene != scene)
            && flights.len() < MOST_FLIGHTS;
        is_wanted.then(|| {
            flights.push(Flight { missile, scene, sightings: Vec::new() });
            flights.len() - 1
        })
    }

    /// Gives each frame the server's player after the same usercmd as cgame's.
    fn catch_up(&mut self, view: View<'_>) {
        let state = view.server.player(view.player.number()).unwrap_or_default();
        // A game may hold a player's commands back for good.
        let ran = state.command_time.max(view.server.time() - 2 * view.round_trip());
        while let Some((_, mut frame)) = self.waiting.pop_front_if(|(time, _)| *time <= ran) {
            (frame.figures[0].2.server, frame.yaw) = (state.origin, state.view_angles.y);
            self.figures += frame.figures.len();
            self.footage.frames.push(frame);
        }
        if self.figures > MOST_FIGURES {
            let frames = &mut self.footage.frames;
            *frames = std::mem::take(frames).into_iter().step_by(2).collect();
            self.figures = frames.iter().map(|frame| frame.figures.len()).sum();
            self.halvings += 1;
        }
    }
}
