//! A headless Quake 3 engine, as a mod's modules see it.
//!
//! **This crate is internal to qvmkit**, and any release may change it. To check a mod from Rust,
//! use `qvmkit-check`.
//!
//! A [`Setup`] holds what a match is given: files, a map, cvars, a clock and a seed. A [`Server`]
//! runs a game module and a [`Client`] runs a cgame module. Neither has a loop or a network of its
//! own: you call them frame by frame, and carry each message from one to the other.
//! `qvmkit-match` does that. Both can be cloned, and a clone plays on as its original would.
//!
//! ```
//! use qvmkit_syscalls::{Server, Setup, Side};
//! use qvmkit_vm::Opcode::{Const, Enter, Leave};
//! use qvmkit_vm::{Engine, Image, Instruction, Interpreter, Module, STACK_SIZE};
//!
//! // A game that does nothing.
//! let code = [(Enter, 8), (Const, 0), (Leave, 8)].map(|(op, n)| Instruction::new(op, n));
//! let module = Module::new(Image { code: code.into(), bss_len: STACK_SIZE, ..Image::default() })?;
//!
//! let setup = Setup::default().with_cvar("sv_fps", "40");
//! let game = Interpreter.prepare(&module, &setup.intrinsics(Side::Game))?;
//! let mut server = Server::new(&game, &setup);
//! server.boot()?;
//! server.frame()?;
//! assert_eq!(server.time(), 425);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A module uses only those listed before it.
//!
//! | Modules | Job |
//! |---|---|
//! | [`abi`], `limits`, `text`, `output` | The engine's structs, limits and text formats; where prints go |
//! | [`files`], `level` | Game folders and pk3s; the map of a match |
//! | `error`, `collision` | Why a module is stopped; traces in the form that traps have |
//! | `traps` | The table of traps, the checks of their arguments, and what watches the calls |
//! | `setup`, `userinfo` | All that a match is given, and a client |
//! | `services` | What both sides do for a module: cvars, the console, open files, scripts |
//! | `server`, `client` | The hosts: the game's, and those of cgame and ui |

#![forbid(unsafe_code)]

pub mod abi;
mod client;
mod collision;
mod error;
pub mod files;
mod level;
mod limits;
mod output;
mod server;
mod services;
mod setup;
mod text;
mod traps;
mod userinfo;

pub use abi::Side;
pub use client::{AssetKind, Client, KEPT_USERCMDS, LoopingSound, Mark, Reading, Scene, Sound, Ui};
pub use collision::Ray;
pub use error::{ClientLimit, HostError, blames_module};
pub use level::{Level, LevelError};
pub use server::{Dismissal, Ending, Server};
pub use services::RegisteredCvar;
pub use setup::{Clock, Setup};
pub use text::info_pairs;
pub use traps::{BOT_LIBRARY, FilterError, Stopwatch, Tracer};
pub use userinfo::Userinfo;
