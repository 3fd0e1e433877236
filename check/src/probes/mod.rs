//! Probes: whatever shows cgame a snapshot that the server never made. Each works on a clone, so the
//! match itself is as it would be without it.

pub(crate) mod layout;
pub(crate) mod twins;
