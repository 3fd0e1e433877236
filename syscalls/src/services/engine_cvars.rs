//! The cvars that modules expect an engine to have.
//!
//! One that is missing reads as 0, so these are the ones with another value or with flags that
//! matter. Quake3e's `//trap_GetValue` is missing on purpose: mods then do without its extensions.

use super::{CvarFlags, Cvars};
use crate::{Setup, Side};

const NONE: CvarFlags = CvarFlags::empty();
const INIT: CvarFlags = CvarFlags::INIT;
const LATCH: CvarFlags = CvarFlags::LATCH;
const READ_ONLY: CvarFlags = CvarFlags::READ_ONLY;
const SERVERINFO: CvarFlags = CvarFlags::SERVERINFO;
const SYSTEMINFO: CvarFlags = CvarFlags::SYSTEMINFO;

/// A name, a default and flags.
type Row = (&'static str, &'static str, CvarFlags);

const BOTH: &[Row] = &[
    // Stock games update structs that they never registered, and so read whatever comes first.
    ("sv_cheats", "0", SYSTEMINFO.union(READ_ONLY)),
    ("version", "Q3 1.32 qvmkit", SERVERINFO.union(READ_ONLY)),
    ("protocol", "68", SERVERINFO.union(READ_ONLY)),
    ("timescale", "1", SYSTEMINFO),
    ("sv_fps", "20", NONE),
    ("com_blood", "1", NONE),
    ("com_hunkMegs", "128", LATCH),
    ("com_zoneMegs", "24", LATCH),
    ("net_ip", "0.0.0.0", LATCH),
    ("net_port", "27960", LATCH),
    ("vm_game", "2", NONE),
    ("vm_cgame", "2", NONE),
];

const GAME: &[Row] = &[
    ("mapname", "", SERVERINFO.union(READ_ONLY)),
    ("sv_maxclients", "8", SERVERINFO.union(LATCH)),
    ("g_gametype", "0", SERVERINFO.union(LATCH)),
    ("dmflags", "0", SERVERINFO),
    ("fraglimit", "20", SERVERINFO),
    ("timelimit", "0", SERVERINFO),
    ("sv_hostname", "noname", SERVERINFO),
    ("sv_privateClients", "0", SERVERINFO),
    ("sv_serverid", "1", SYSTEMINFO.union(READ_ONLY)),
    ("sv_pure", "0", SYSTEMINFO),
    ("fs_game", "", SYSTEMINFO.union(INIT)),
    ("sv_running", "1", READ_ONLY),
    ("sv_timeout", "200", NONE),
    ("dedicated", "1", INIT),
    ("nextmap", "map_restart 0", NONE),
    // Read-only, so that no script of a mod's turns on what the host does not have.
    ("bot_enable", "0", READ_ONLY),
];

/// Competition mods read the player's settings, and hold them to their rules.
const CGAME: &[Row] = &[
    ("cl_running", "1", READ_ONLY),
    ("cl_maxpackets", "125", NONE),
    ("cl_packetdup", "1", NONE),
    ("cl_pitchspeed", "140", NONE),
    ("cl_yawspeed", "140", NONE),
    ("com_maxfps", "125", NONE),
    ("sensitivity", "5", NONE),
    ("m_pitch", "0.022", NONE),
    ("m_yaw", "0.022", NONE),
    ("s_volume", "0.8", NONE),
    ("r_gamma", "1", NONE),
    ("r_intensity", "1", LATCH),
    ("r_overBrightBits", "1", LATCH),
    ("r_mapOverBrightBits", "2", LATCH),
    ("r_picmip", "1", LATCH),
    ("r_subdivisions", "4", LATCH),
    ("r_znear", "4", NONE),
    ("r_zproj", "64", NONE),
    ("r_stereoSeparation", "64", NONE),
];

/// One side's cvars before its module has run: the engine's, and then those of the setup.
pub(super) fn initial(setup: &Setup, side: Side) -> Cvars {
    let own = match side {
        Side::Game => GAME,
        Side::Cgame | Side::Ui => CGAME,
    };
    let mut cvars = Cvars::default();
    for (name, default, flags) in BOTH.iter().chain(own) {
        cvars.register(name.as_bytes(), default.as_bytes(), *flags);
    }
    for (name, value) in setup.cvars(side) {
        cvars.preset(name.as_bytes(), value.as_bytes());
    }
    cvars
}
