//! The host, as small C modules see it.

mod client;
mod kind;
mod sandbox;
mod server;
mod support;
