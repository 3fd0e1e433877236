//! A headless Quake 3 engine, as game and cgame modules see it.
//!
//! A [`Setup`] holds what a match is given: files, a map, cvars, a clock and a seed. A [`Server`]
//! runs a game module and a [`Client`] runs a cgame module. Neither has a loop or a network of its
//! own: you call them frame by frame, and carry each [`Message`] from one to the other.
//!
//! ```
//! use qvmkit_syscalls::{Server, Setup, Side};
//! use qvmkit_vm::{Engine, Interpreter, Module};
//!
//! let setup = Setup::default().with_cvar("sv_fps", "40");
//! let module = Module::open("../testdata/lcc/flow.qvm")?;
//! let game = Interpreter.prepare(&module, &setup.intrinsics(Side::Game))?;
//!
//! let mut server = Server::new(&game, &setup);
//! server.boot()?;
//! server.frame()?;
//! assert_eq!(server.time(), 425);
//! assert!(server.take_output().starts_with(b"begin\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod abi;
mod client;
mod collision;
mod error;
mod files;
mod kind;
mod limits;
mod message;
mod server;
mod services;
mod setup;
mod suggest;
mod traps;
pub mod wire;

pub use client::{Client, LoopingSound, Scene};
pub use error::HostError;
pub use files::{File, FileError, FileSystem, Level, LevelError, Located, Mod, ModError, Origin};
pub use kind::{ModuleKind, WrongKind};
pub use message::{Gamestate, Message, Snapshot};
pub use server::{Ending, Refusal, Server, Userinfo};
pub use setup::{Clock, Setup};
#[doc(hidden)]
pub use suggest::Suggestion;
pub use traps::{FilterError, Side, Stopwatch, Tracer};
pub use wire::Truncation;
