//! Runs a game module in another engine's dedicated server, with no game data and no network.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use qvmkit_text::Slashed;
use qvmkit_world::arena;

/// The engines take a missing or empty `default.cfg` for a broken installation.
pub const DEFAULT_CONFIG: &str = "//\n";

const GAME_FOLDER: &str = "qvmkit";
/// After saying this a server has no module. It may also have forgotten that it was told to quit.
const MODULE_STOPPED: &str = "Server crashed: ";
const STARTUP_TIME: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_millis(2);
const MOST_OUTPUT: u64 = 16 << 20;

/// An ioquake3 or Quake3e server that is known to start.
pub struct Peer {
    program: PathBuf,
    /// Its name and version, in its own words.
    banner: String,
}

/// How a peer runs bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// `vm_game 1`.
    Interpreter,
    /// `vm_game 2`.
    Jit,
}

/// One start of a peer.
pub struct Job<'a> {
    /// The bytes of the game module.
    pub module: &'a [u8],
    /// How to run it.
    pub mode: Mode,
    /// Set on the command line.
    pub cvars: &'a [(&'a str, &'a str)],
    /// Whether frames follow the boot. The module must then send `quit` itself.
    pub runs_frames: bool,
    /// When to stop the server.
    pub time_limit: Duration,
}

/// What became of a [`Job`].
pub struct Transcript {
    /// All that the engine and the module printed.
    pub output: String,
    /// `None` if the engine was stopped at the time limit.
    pub status: Option<ExitStatus>,
}

impl Peer {
    /// Starts the server once, to learn what it is.
    pub fn open(program: &Path) -> io::Result<Peer> {
        let output = launch(program, None, &["+quit"], STARTUP_TIME)?.output;
        let banner = output
            .split_once("FS_Startup")
            .and_then(|(opening, _)| opening.lines().find(|line| line.contains(char::is_numeric)))
            .ok_or_else(|| {
                io::Error::other(format!(
                    "{} is not an ioquake3 or Quake3e server",
                    program.slashed()
                ))
            })?;
        let banner = banner.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
        Ok(Peer { program: program.to_owned(), banner })
    }

    /// The name and version that the server gives.
    pub fn banner(&self) -> &str {
        &self.banner
    }

    /// Quake3e calls itself `Q3 1.32e`. It stops a module after 2^20 traps in one call.
    pub fn is_quake3e(&self) -> bool {
        self.banner.starts_with("Q3 ") && self.banner.ends_with('e')
    }

    /// A name short enough to head a column.
    pub fn name(&self) -> &str {
        if self.is_quake3e() {
            "Quake3e"
        } else {
            self.banner.split(' ').next().unwrap_or_default()
        }
    }

    /// Boots a module in the built-in arena. A crash of the server is a result, not an error.
    pub fn run(&self, job: &Job<'_>) -> io::Result<Transcript> {
        let vm_game = match job.mode {
            Mode::Interpreter => "1",
            Mode::Jit => "2",
        };
        let cvars = [("vm_game", vm_game)].into_iter().chain(job.cvars.iter().copied());
        let settings = cvars.flat_map(|(name, value)| ["+set", name, value]);
        let quit = (!job.runs_frames).then_some("+quit");
        let commands: Vec<_> = settings.chain(["+map", arena::NAME]).chain(quit).collect();
        launch(&self.program, Some(job.module), &commands, job.time_limit)
    }
}

impl Mode {
    /// Both.
    pub const ALL: [Mode; 2] = [Mode::Interpreter, Mode::Jit];
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Mode::Interpreter => "interp",
            Mode::Jit => "jit",
        })
    }
}

/// Runs the server in a scratch folder, which is all that it reads and writes.
fn launch(
    program: &Path,
    module: Option<&[u8]>,
    commands: &[&str],
    time_limit: Duration,
) -> io::Result<Transcript> {
    let scratch = tempfile::tempdir().map_err(failed("make a scratch folder".to_owned()))?;
    let root = scratch.path();
    install_game(&root.join(GAME_FOLDER), module)
        .map_err(failed(format!("write to {}", root.slashed())))?;
    // A file keeps the two streams in order, and unlike a pipe it never makes the server wait.
    let log_path = root.join("output.log");
    let log = File::create(&log_path)?;
    let log_reader = File::open(&log_path)?.take(MOST_OUTPUT);
    let mut server = Command::new(program)
        .args(["+set", "net_enabled", "0", "+set", "dedicated", "1", "+set", "bot_enable", "0"])
        .args(["+set", "com_basegame", GAME_FOLDER, "+set", "fs_basegame", GAME_FOLDER])
        .args(["+set", "fs_basepath"])
        .arg(root)
        .args(["+set", "fs_homepath"])
        .arg(root.join("home"))
        .args(commands)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log)
        .spawn()
        .map_err(failed(format!("start {}", program.slashed())))?;
    let transcript = watch(&mut server, log_reader, time_limit);
    server.kill()?;
    server.wait()?;
    transcript
}

fn failed(action: String) -> impl FnOnce(io::Error) -> io::Error {
    move |cause| io::Error::new(cause.kind(), format!("cannot {action}: {cause}"))
}

fn install_game(folder: &Path, module: Option<&[u8]>) -> io::Result<()> {
    fs::create_dir_all(folder.join("maps"))?;
    fs::create_dir_all(folder.join("vm"))?;
    fs::write(folder.join("default.cfg"), DEFAULT_CONFIG)?;
    fs::write(folder.join(format!("maps/{}.bsp", arena::NAME)), arena::bsp())?;
    module.map_or(Ok(()), |module| fs::write(folder.join("vm/qagame.qvm"), module))
}

/// Follows a server's output until it exits, has nothing left to run, or is out of time.
fn watch(server: &mut Child, mut log: impl Read, time_limit: Duration) -> io::Result<Transcript> {
    let started = Instant::now();
    let mut output = Vec::new();
    loop {
        let status = server.try_wait()?;
        let grew = log.read_to_end(&mut output)? > 0;
        if status.is_some() || started.elapsed() > time_limit {
            return Ok(Transcript {
                output: String::from_utf8_lossy(&output).into_owned(),
                status,
            });
        }
        if grew && String::from_utf8_lossy(&output).contains(MODULE_STOPPED) {
            server.kill()?;
        }
        thread::sleep(POLL_INTERVAL);
    }
}
