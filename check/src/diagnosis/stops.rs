//! Modules that stop, and clients that the engine drops.

use qvmkit_syscalls::{ClientLimit, Dismissal, HostError, Side};

use super::{Observation, Requirement, wording};
use crate::contract::{Basis, Contract};
use crate::driver::is_playable;
use crate::oracles::trajectories::NewTrajectory;
use crate::oracles::truncations;
use crate::policy::Impact;
use crate::report::{self, Cause, Evidence, Kind, Limit, SentTrajectory};
use crate::session::{Phase, Session, Stop};
use crate::stock;

const FOLLOW: &str = "Follow the backtrace to the fault in the module.";

pub(super) fn observations(played: &Session, contract: &Contract) -> Vec<Observation> {
    let drops = played.drops().iter().filter_map(|(reason, time)| match reason {
        Dismissal::Limit(limit) => Some(dropped(*limit, *time)),
        Dismissal::Told(_) => None,
    });
    played.stops().iter().map(|stop| explain(stop, played, contract)).chain(drops).collect()
}

fn explain(stop: &Stop, played: &Session, contract: &Contract) -> Observation {
    if let Some(&HostError::Limit(limit)) = stop.fault.host_error() {
        return dropped(limit, stop.time);
    }
    if let Some(new) = stop.trajectory.as_ref().filter(|new| is_unknown(new, stop)) {
        return unknown_trajectory(stop, new, contract);
    }
    let lacks_spawn_point = (stop.side, stop.phase) == (Side::Game, Phase::Starting)
        && !is_playable(played.game.server().level());
    match lacks_spawn_point
        .then_some(Requirement::Map)
        .or_else(|| Requirement::of_stop(stop, contract))
    {
        Some(requirement) => {
            stopped(stop, Impact::Unprovided).caused_by(Cause::Fault, how_to_supply(requirement))
        }
        None if stop.own_words().is_none() => stopped(stop, Impact::Fatal),
        None => {
            let mut seen = stopped(stop, Impact::Fatal);
            if stop.side == Side::Cgame {
                seen = seen.stale_if(is_skewed(stop, contract));
            }
            match played.driver.inventory().and_then(|inventory| inventory.untried_weapon()) {
                // `give all` hands out every number below `WP_NUM_WEAPONS`, even those with no item.
                Some(weapon) => seen.also(&format!(
                    "The player had taken up weapon {weapon}; if only a cheat gives that, list the \
                     others under `weapons` in a `--scenario`."
                )),
                None if stop.phase == Phase::Playing => seen,
                None => {
                    seen.also("If the mod needs its files or a setting, add `--data` or `--set`.")
                }
            }
        }
    }
}

/// Whether cgame is known to be from another source, or has stopped in code that the game has otherwise.
fn is_skewed(stop: &Stop, contract: &Contract) -> bool {
    contract.is_stale()
        || stop.fault.backtrace().frames().iter().any(|frame| contract.differs_at(frame.entry))
}

pub(crate) fn stopped(stop: &Stop, impact: Impact) -> Observation {
    let when = match stop.phase {
        Phase::Playing => format!("at {}", wording::moment(stop.time)),
        Phase::Loading | Phase::Starting => "while starting".to_owned(),
    };
    let summary = format!("{} stopped {when}: {}", stop.side, quoted(stop));
    Observation::new(Kind::ModuleError, impact, summary, evidence(stop, None))
        .caused_by(Cause::Fault, FOLLOW)
}

/// The stock cgame's message has the wrong number in it, so the type is taken from the snapshot.
fn is_unknown(new: &NewTrajectory, stop: &Stop) -> bool {
    let words = stop.own_words().unwrap_or_default().to_lowercase();
    stock::TRAJECTORY_WORDS.iter().any(|word| words.contains(word))
        || new.trajectory.kind > stock::LAST_TRAJECTORY
}

fn unknown_trajectory(stop: &Stop, new: &NewTrajectory, contract: &Contract) -> Observation {
    if let Some(cut) = &new.truncation {
        let effect = format!("cgame then stopped: {}", quoted(stop));
        return truncations::observation(new.subject.to_string(), cut, Impact::Fatal, None)
            .details([effect]);
    }
    let sent = SentTrajectory::new(new.trajectory);
    let (kind, subject) = (sent.kind, wording::with_article(&new.subject.to_string()));
    let summary =
        format!("the server sent trajectory type {kind} on {subject}, and cgame does not know it");
    let mut seen =
        Observation::new(Kind::ModuleError, Impact::Fatal, summary, evidence(stop, Some(sent)))
            .details([
                format!("cgame stopped at {}: {}", wording::moment(stop.time), quoted(stop)),
                wording::trajectory(&sent),
            ])
            .caused_by(
                Cause::Fault,
                "Give the type a case in the formulas for both position and velocity.",
            )
            .stale_if(is_skewed(stop, contract));
    // Where the code cannot be compared, a type that only the game knows is proof enough.
    if seen.is_stale() || contract.basis == Basis::TablesOnly {
        seen.finding.summary.insert_str(0, "stale cgame: ");
        let advice =
            "cgame.qvm needs rebuilding from the same source as the game, as `qvm build` does.";
        seen = seen.caused_by(Cause::Stale, advice);
    }
    seen
}

fn dropped(limit: ClientLimit, time: i32) -> Observation {
    const SHORTEN: &str = "Send less in configstrings, or send it in commands.";
    const SPREAD: &str = "Spread them over several frames, or join them into fewer.";
    let (name, advice) = match limit {
        ClientLimit::Configstring(index) => {
            (format!("configstring-{index}"), "Shorten it, or split it between two configstrings.")
        }
        ClientLimit::Configstrings => ("configstrings".to_owned(), SHORTEN),
        ClientLimit::Gamestate => ("gamestate".to_owned(), SHORTEN),
        ClientLimit::ServerCommands => ("server-commands".to_owned(), SPREAD),
        ClientLimit::ClientCommands => ("client-commands".to_owned(), SPREAD),
    };
    let summary = format!("a real client is dropped at {}: {limit}", wording::moment(time));
    Observation::new(
        Kind::Limit,
        Impact::Fatal,
        summary,
        Evidence::Limit(Limit { limit: name, time }),
    )
    .caused_by(Cause::Fault, advice)
}

fn quoted(stop: &Stop) -> String {
    stop.own_words().map_or_else(|| stop.fault.to_string(), |words| format!("\"{words}\""))
}

fn evidence(stop: &Stop, trajectory: Option<SentTrajectory>) -> Evidence {
    Evidence::Stop(report::Stop {
        module: if stop.side == Side::Game { "game" } else { "cgame" },
        time: stop.time,
        message: stop.own_words().map_or_else(|| stop.fault.to_string(), str::to_owned),
        backtrace: stop.fault.backtrace().to_lines(),
        trajectory,
    })
}

fn how_to_supply(requirement: Requirement) -> String {
    const MAP: &str = "The map seems to lack something that the game needs. Choose one of the mod's \
                       own with `--map`, or another game type with `--set g_gametype=N`.";
    const ANY: &str = "If the mod needs its files, one of its maps or a setting, add `--data`, \
                       `--map` or `--set`. If not, follow the backtrace.";
    match requirement {
        Requirement::Cvar { name, .. } => format!("Give it a value with `--set {name}=VALUE`."),
        Requirement::File => {
            "Name the folder or pk3 that holds the mod's files with `--data`.".to_owned()
        }
        Requirement::Map => MAP.to_owned(),
        Requirement::Bots => {
            "The check has no bots: turn off what needs them with `--set`.".to_owned()
        }
        Requirement::Unknown => ANY.to_owned(),
    }
}
