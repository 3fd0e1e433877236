//! Probes: whatever asks a module something that the match does not. Each works on a clone, so the
//! match itself is as it would be without it.

pub(crate) mod bystander;
pub(crate) mod calls;
pub(crate) mod cross_run;
pub(crate) mod layout;
pub(crate) mod repeat;
pub(crate) mod replay;
pub(crate) mod twins;
pub(crate) mod witness;
