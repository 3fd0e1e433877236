//! Why a match ended early.

use qvmkit_syscalls::{Level, Side};

use super::{REBUILD, advice, wording};
use crate::observe::Novelty;
use crate::play::{Halt, Played, Stopped, Want, is_playable};
use crate::report::{Evidence, Finding, Kind, Layout, SentTrajectory, Severity, Stop};
use crate::shared_code::SharedCode;

/// `TR_GRAVITY`. Every cgame knows the types up to this one.
const LAST_STOCK_TRAJECTORY: i32 = 5;

pub(super) fn finding(played: &Played, level: &Level, shared: &SharedCode<'_>) -> Option<Finding> {
    match played.halt.as_ref()? {
        Halt::Layout(growth) => Some(layout(growth.evidence())),
        Halt::Stopped(stop) => Some(match unknown_trajectory(stop) {
            Some(Novelty { subject, truncation: Some(loss), .. }) => {
                let effect = format!("cgame then stopped: {}", message(stop));
                advice::harmful_truncation(subject.to_string(), loss, None).details([effect])
            }
            Some(novelty) => stale_cgame(stop, novelty, played.time).citing(shared),
            None => stopped(stop, played, level, shared),
        }),
        Halt::Refused(_) | Halt::ServerGone => None,
    }
}

/// The stock cgame's message has the wrong number in it, so the type is taken from the snapshot.
fn unknown_trajectory(stop: &Stopped) -> Option<&Novelty> {
    let words = stop.own_words().unwrap_or_default().to_lowercase();
    let is_named = words.contains("trtype") || words.contains("trajectory");
    stop.novelty.as_ref().filter(|new| is_named || new.trajectory.kind > LAST_STOCK_TRAJECTORY)
}

fn message(stop: &Stopped) -> String {
    stop.own_words().map_or_else(|| stop.fault.to_string(), |words| format!("\"{words}\""))
}

fn module_name(side: Side) -> &'static str {
    if side == Side::Game { "game" } else { "cgame" }
}

fn evidence(stop: &Stopped, time: i32, trajectory: Option<SentTrajectory>) -> Evidence {
    Evidence::Stop(Stop {
        module: module_name(stop.side),
        time,
        message: stop.own_words().map_or_else(|| stop.fault.to_string(), str::to_owned),
        backtrace: stop.fault.backtrace().to_lines(),
        trajectory,
    })
}

fn stale_cgame(stop: &Stopped, novelty: &Novelty, time: i32) -> Finding {
    let sent = SentTrajectory::new(novelty.trajectory);
    let (kind, subject) = (sent.kind, wording::with_article(&novelty.subject.to_string()));
    let summary = format!(
        "stale cgame: the server sent trajectory type {kind} on {subject}, and cgame does not know it"
    );
    Finding::new(Kind::ModuleError, Severity::Error, summary, evidence(stop, time, Some(sent)))
        .caused_by(kind)
        .details([
            format!("cgame stopped at {}: {}", wording::moment(time), message(stop)),
            wording::trajectory(&sent),
        ])
        .advise("cgame.qvm needs rebuilding from the same source as the game, as `qvm build` does.")
}

fn stopped(stop: &Stopped, played: &Played, level: &Level, shared: &SharedCode<'_>) -> Finding {
    let (module, has_begun) = (module_name(stop.side), played.observer.is_some());
    let when = match has_begun {
        true => format!("at {}", wording::moment(played.time)),
        false => "while starting".to_owned(),
    };
    let lacks_spawn_point = stop.side == Side::Game && !has_begun && !is_playable(level);
    let (severity, advice) = match lacks_spawn_point.then_some(Want::Map).or_else(|| played.want())
    {
        Some(want) => (Severity::Warning, how_to_supply(want)),
        None if stop.own_words().is_none() => {
            (Severity::Error, "Follow the backtrace to the fault in the module.".to_owned())
        }
        None if let Some(weapon) = played.untried_weapon() => {
            (Severity::Error, how_to_leave_out(weapon))
        }
        None if has_begun => {
            (Severity::Error, format!("{REBUILD} If it still stops, follow the backtrace."))
        }
        None => (
            Severity::Error,
            format!("{REBUILD} If the mod needs its files or a setting, add `--data` or `--set`."),
        ),
    };
    let summary = format!("{module} stopped {when}: {}", message(stop));
    let finding =
        Finding::new(Kind::ModuleError, severity, summary, evidence(stop, played.time, None))
            .caused_by(format!("{module} {:?}", stop.fault.backtrace().frames().first()))
            .advise(advice);
    if stop.side == Side::Cgame { finding.citing(shared) } else { finding }
}

/// `give all` hands out every number below `WP_NUM_WEAPONS`, even those that have no item.
fn how_to_leave_out(weapon: u8) -> String {
    format!(
        "The player had taken up weapon {weapon}. {REBUILD} If it still stops, and only a cheat \
         gives that weapon, list the others under `weapons` in a `--scenario`."
    )
}

fn how_to_supply(want: Want) -> String {
    const MAP: &str = "The map seems to lack something that the game needs. Choose one of the mod's \
                       own with `--map`, or another game type with `--set g_gametype=N`.";
    const ANY: &str = "If the mod needs its files, one of its maps or a setting, add `--data`, \
                       `--map` or `--set`. If not, follow the backtrace.";
    match want {
        Want::Cvar { name, .. } => format!("Give it a value with `--set {name}=VALUE`."),
        Want::File => "Name the folder or pk3 that holds the mod's files with `--data`.".to_owned(),
        Want::Map => MAP.to_owned(),
        Want::Unknown => ANY.to_owned(),
    }
}

fn layout(evidence: Layout) -> Finding {
    let Layout { name, game_growth, cgame_growth } = evidence;
    let size = |growth: i32| {
        format!("{} bytes {}", growth.abs(), if growth > 0 { "larger" } else { "smaller" })
    };
    let (growth, whose) = match (game_growth, cgame_growth) {
        (game, cgame) if game == cgame => (game, "in both modules".to_owned()),
        (game, 0) => (game, "in the game".to_owned()),
        (0, cgame) => (cgame, "in cgame".to_owned()),
        (game, cgame) => (game, format!("in the game, and {} in cgame,", size(cgame))),
    };
    let summary = format!("{name} is {} {whose} than in the engine", size(growth));
    let trajectory = (name == "entityState_t" && growth > 0 && growth % 8 == 0).then(|| {
        format!(
            "It holds two trajectory_t, so adding {} bytes to that has this effect.",
            growth / 2
        )
    });
    let why = "The engine's copy of the struct cannot change: the engine reads, writes and sends \
               these fields at its own offsets, whatever the modules were built with.";
    Finding::new(Kind::Layout, Severity::Error, summary, Evidence::Layout(evidence))
        .details(trajectory.into_iter().chain([why.to_owned()]))
        .advise(
            "Put the struct back as it was, and carry the new value in a field that is free for \
             this entity, such as trDuration, time2 or generic1, or in a spare stat.",
        )
}
