//! Numbers and lists as a finding puts them.

use crate::report::{Divergence, SentTrajectory};

/// Enough digits to see a small number, and no more for a large one.
pub(crate) fn amount(value: impl Into<f64>) -> String {
    let value = value.into();
    let decimals = if value.abs() < 1.0 { 3 } else { 2 };
    let text = format!("{value:.decimals$}");
    match text.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".to_owned(),
        trimmed => trimmed.to_owned(),
    }
}

/// Two that differ, with as many more digits as it takes to see that.
pub(crate) fn amounts(values: [f64; 2]) -> [String; 2] {
    match values.map(amount) {
        [a, b] if a == b => values.map(|value| format!("{value:.4}")),
        both => both,
    }
}

/// A word of a module's memory, as a float if it looks like one.
pub(crate) fn word(bits: u32) -> String {
    match f32::from_bits(bits) {
        float if (1e-6..1e9).contains(&float.abs()) => float.to_string(),
        _ => bits.cast_signed().to_string(),
    }
}

/// With a full stop, and with a capital unless it starts with a name.
pub(crate) fn sentence(clause: &str) -> String {
    let starts_with_word = ["a ", "the ", "row "].iter().any(|word| clause.starts_with(word));
    let (first, rest) = clause.split_at(usize::from(starts_with_word));
    format!("{}{rest}.", first.to_uppercase())
}

pub(crate) fn vector([x, y, z]: [f32; 3]) -> String {
    format!("({}, {}, {})", amount(x), amount(y), amount(z))
}

pub(crate) fn moment(ms: i32) -> String {
    format!("{:.2} s", f64::from(ms) / 1000.0)
}

/// "a", "a and b", "a, b and c", and past a handful, "a, b, c, d, e and 3 more".
pub(crate) fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 6;
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    if items.len() > MOST {
        let more = items.drain(MOST - 1..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}

pub(crate) fn with_article(noun: &str) -> String {
    let article = if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
    format!("{article} {noun}")
}

pub(crate) fn trajectory(sent: &SentTrajectory) -> String {
    let SentTrajectory { kind, time, duration, base, delta } = *sent;
    let (base, delta) = (vector(base), vector(delta));
    format!(
        "As sent: trType {kind}, trTime {time}, trDuration {duration}, trBase {base}, trDelta {delta}."
    )
}

/// The first moment, both sides' values, and how the error goes on.
pub(crate) fn divergence(evidence: &Divergence) -> Vec<String> {
    let Divergence { first, scene, quantity, .. } = evidence;
    let mut sentences = vec![format!(
        "First at {}, in the scene \"{scene}\": the server has {} and cgame {}, {} {} apart.",
        moment(first.time),
        vector(first.server),
        vector(first.cgame),
        amount(first.error),
        quantity.unit(),
    )];
    sentences.extend(evidence.trajectory.as_ref().map(trajectory));
    sentences.push(format!(
        "{}{} comparisons failed, by up to {} {}.",
        growth(evidence).map(|growth| growth + " ").unwrap_or_default(),
        evidence.count,
        amount(evidence.max_error),
        quantity.unit(),
    ));
    sentences
}

/// Reads the power of time from the errors at half the series' age and at its end.
fn growth(evidence: &Divergence) -> Option<String> {
    let start = evidence.trajectory?.time;
    let age = |time: i32| time.wrapping_sub(start) as f32;
    let last = evidence.series.last()?;
    let middle = evidence.series.iter().find(|point| age(point.time) * 2.0 >= age(last.time))?;
    let power = (last.error / middle.error).ln() / (age(last.time) / age(middle.time)).ln();
    let manner = match power {
        -0.05..0.05 => "stays the same",
        0.95..1.05 => "grows in step with time, as from a wrong speed or a missing rate of change",
        1.9..2.1 => "grows with the square of time, as from a wrong acceleration",
        _ if last.error > evidence.first.error => "grows",
        _ => return None,
    };
    let (error, unit) = (amount(last.error), evidence.quantity.unit());
    Some(format!("The error {manner}: it is {error} {unit} at {}.", moment(last.time)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_keep_the_digits_that_matter() {
        let amounts = [100.0, 0.004, 12.345_678, -0.0001, 0.0].map(amount);
        assert_eq!(amounts, ["100", "0.004", "12.35", "0", "0"]);
        assert_eq!(super::amounts([1.301, 1.304]), ["1.3010", "1.3040"]);
    }

    #[test]
    fn long_lists_are_cut() {
        assert_eq!(list(["a"]), "a");
        assert_eq!(list(["a", "b", "c"]), "a, b and c");
        assert_eq!(list("abcdefgh".chars().map(String::from)), "a, b, c, d, e and 3 more");
    }
}
