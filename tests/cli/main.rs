//! The `qvm` command, run as a user runs it.
