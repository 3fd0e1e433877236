//! Reads a report back from its JSON.

use std::io;
use std::path::{Path, PathBuf};

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};

use super::{Checked, Evidence, Finding, Kind, VERSION, id};
use crate::error::{CheckError, Problem};
use crate::oracles::prediction;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("{0}")]
    File(#[from] io::Error),
    #[error("it is not what `qvm check --json` writes: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error("it has version {0}, but only version {VERSION} is known")]
    Version(u32),
}

impl Checked {
    /// Reads what `qvm check --json` has written, in this release or an earlier one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, CheckError> {
        let path = PathBuf::from(path.as_ref());
        Self::read(&path).map_err(|cause| CheckError::new(Problem::Report { path, cause }))
    }

    fn read(path: &Path) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
            pairings: Option<IgnoredAny>,
        }
        // Windows PowerShell saves what is piped into a file as UTF-16.
        let text = qvmkit_text::clean_text(&std::fs::read(path)?);
        let text = qvmkit_text::decode(&text);
        let mut checked = match serde_json::from_str(&text)? {
            Header { version: VERSION, pairings: None } => Self::Pair(serde_json::from_str(&text)?),
            Header { version: VERSION, .. } => Self::Builds(serde_json::from_str(&text)?),
            Header { version, .. } => return Err(Unreadable::Version(version)),
        };
        match &mut checked {
            Self::Pair(report) => report.findings.iter_mut().for_each(migrate),
            Self::Builds(comparison) => {
                let pairings = comparison.pairings.iter_mut();
                let nested = pairings.flat_map(|pairing| &mut pairing.report.findings);
                nested.chain(&mut comparison.findings).for_each(migrate);
            }
        }
        Ok(checked)
    }
}

/// Release 0.1.0 wrote no `id`, and named the player's activity only in the summary.
fn migrate(finding: &mut Finding) {
    if !finding.id.is_empty() {
        return;
    }
    if let (Kind::Prediction, Evidence::Divergence(divergence)) =
        (finding.kind, &mut finding.evidence)
    {
        divergence.activity = finding.summary.split_once(" when ").map(|(_, rest)| rest.to_owned());
    }
    finding.id = id::of(finding.kind, &finding.evidence);
}

pub(super) fn name<'de, D: Deserializer<'de>>(input: D) -> Result<&'static str, D::Error> {
    const OTHERS: [&str; 6] =
        ["game", "cgame", "ui", "entityState_t", "entityShared_t", "playerState_t"];
    let name = String::deserialize(input)?;
    let mut known = qvmkit_protocol::field_names().chain(prediction::field_names()).chain(OTHERS);
    known
        .find(|known| *known == name)
        .ok_or_else(|| D::Error::custom(format!("unknown name `{name}`")))
}

// JSON has `null` for a number that is not finite.

pub(super) fn float32<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or(f32::NAN))
}

pub(super) fn float64<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or(f64::NAN))
}

pub(super) fn vector<'de, D: Deserializer<'de>>(input: D) -> Result<[f32; 3], D::Error> {
    Ok(<[Option<f32>; 3]>::deserialize(input)?.map(|value| value.unwrap_or(f32::NAN)))
}
