//! The files, map, cvars and limits that the host is given.

use std::path::{Path, PathBuf};
use std::time::Duration;

use qvmkit_check::Settings;
use qvmkit_syscalls::Setup;
use qvmkit_vm::Limits;

/// What the host gives to modules, whichever engine runs them.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct HostOptions {
    /// A game folder such as `baseoa`, or a pk3; may be repeated, and later ones hide earlier ones
    #[arg(long, value_name = "DIR")]
    pub(super) data: Vec<PathBuf>,

    /// Set a cvar on both sides before the modules start; may be repeated
    #[arg(long = "set", value_name = "CVAR=VALUE", value_parser = setting)]
    cvars: Vec<(String, String)>,

    /// Set a cvar on the server only; may be repeated
    #[arg(long = "set-server", value_name = "CVAR=VALUE", value_parser = setting)]
    server_cvars: Vec<(String, String)>,

    /// Set a cvar on the clients only; may be repeated
    #[arg(long = "set-client", value_name = "CVAR=VALUE", value_parser = setting)]
    client_cvars: Vec<(String, String)>,

    /// Stop a module when one call of it takes longer; 0 for no limit [default: 8]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
}

impl HostOptions {
    /// For a match on `map`, or in the built-in arena.
    pub(crate) fn setup(&self, mod_root: Option<&Path>, map: &MapOption) -> anyhow::Result<Setup> {
        let time = self.time_limit.unwrap_or(Limits::DEFAULT_TIME);
        let limits = Limits::default().with_time(Some(time).filter(|time| !time.is_zero()));
        let mut settings = self.data.iter().fold(Settings::default(), Settings::with_data);
        settings = map.map.iter().fold(settings, Settings::with_map);
        for (name, value) in &self.cvars {
            settings = settings.with_cvar(name, value);
        }
        for (name, value) in &self.server_cvars {
            settings = settings.with_server_cvar(name, value);
        }
        for (name, value) in &self.client_cvars {
            settings = settings.with_client_cvar(name, value);
        }
        Ok(settings.with_limits(limits).setup(mod_root)?)
    }
}

/// The map, for commands that play on only one.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct MapOption {
    /// A map in the game folders, or a .bsp file [default: the built-in arena]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as CVAR=VALUE, such as sv_fps=40")?;
    if name.is_empty() || name.contains(|c: char| c.is_whitespace() || "\\\";".contains(c)) {
        return Err("this cannot be a cvar's name");
    }
    if name.eq_ignore_ascii_case("bot_enable") && value.trim().parse().is_ok_and(|on: i32| on != 0)
    {
        return Err("bots are not supported");
    }
    Ok((name.to_owned(), value.to_owned()))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("give a number of seconds, such as 30 or 0.5")
}
