//! The second suite: tests against a real engine, real maps and a real mod.

mod bench;
mod browser;
mod check;
mod compiler;
mod conformance;
mod debugging;
mod demos;
mod inspect;
mod manual;
mod matches;
mod no_exec;
mod probe;
mod rockets;
mod services;
mod support;
mod trees;
