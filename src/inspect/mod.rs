//! Shows what `--strict` and `--profile` saw.

mod hazards;
mod profile;

pub(crate) use self::hazards::show_hazards;
pub(crate) use self::profile::show_profiles;
