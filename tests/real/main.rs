//! The second suite: tests against a real engine, real maps and a real mod.

mod probe;
mod support;
