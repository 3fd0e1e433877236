//! The host, as small C modules see it.

mod client;
mod sandbox;
mod server;
mod support;
