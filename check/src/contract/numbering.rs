//! Enumerators and members of structs that have other numbers in the two modules.

use qvmkit_vm::contract::Member;

use crate::diagnosis::wording;
use crate::stock;

/// Names that have moved for one reason.
pub(super) struct Shift<'a> {
    /// The first of them, as the game and cgame have it.
    pub(super) first: [&'a Member; 2],
    pub(super) names: Vec<&'a str>,
    reason: Option<String>,
}

/// One for each run of names that both modules use and that have moved. A run ends where the two agree
/// again.
pub(super) fn shifts<'a>(lists: [&'a [Member]; 2]) -> Vec<Shift<'a>> {
    let [ours, theirs] = lists;
    let partner = |member: &Member| theirs.iter().find(|other| other.name == member.name);
    let common = Vec::from_iter(ours.iter().filter_map(|ours| Some([ours, partner(ours)?])));
    let has_moved = |[ours, theirs]: &[&Member; 2]| ours.value != theirs.value;
    // A count is there to grow as names are added before it.
    let is_count = |member: &Member| lists.iter().all(|list| ends_in_count(list, &member.name));
    let runs = common.chunk_by(|a, b| has_moved(a) == has_moved(b));
    let shift = |run: &[[&'a Member; 2]]| {
        let mut used =
            run.iter().filter(|[ours, theirs]| ours.is_used && theirs.is_used && !is_count(ours));
        let names = used.clone().map(|[ours, _]| &*ours.name).collect();
        Some(Shift { first: *used.next()?, names, reason: reason(lists, run[0]) })
    };
    runs.filter(|run| has_moved(&run[0])).filter_map(shift).collect()
}

fn ends_in_count(list: &[Member], name: &str) -> bool {
    matches!(list, [.., before, last]
        if last.name == name && stock::is_count(name) && last.value == before.value.wrapping_add(1))
}

/// What has happened just before the first name that moved.
fn reason(lists: [&[Member]; 2], moved: [&Member; 2]) -> Option<String> {
    [(0, "the game"), (1, "cgame")].into_iter().find_map(|(side, module)| {
        let before = lists[side].split(|member| member == moved[side]).next()?;
        let is_new =
            |member: &Member| lists[1 - side].iter().all(|other| other.name != member.name);
        let new = before.rsplit(|member| !is_new(member)).next().filter(|new| !new.is_empty())?;
        let new = wording::list(new.iter().map(|member| &member.name));
        Some(format!("{module} has {new} before it"))
    })
}

impl Shift<'_> {
    /// What follows the two values in a finding.
    pub(super) fn remarks(&self) -> String {
        let more = match self.names[1..] {
            [] => None,
            [only] => Some(format!("{only} moved too")),
            ref all => Some(format!("{} more names moved", all.len())),
        };
        match (&self.reason, &more) {
            (Some(reason), Some(more)) => format!("; {reason}, and {more}"),
            (Some(only), None) | (None, Some(only)) => format!("; {only}"),
            (None, None) => String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A name in lower case is not used.
    fn shifted(game: &str, cgame: &str) -> Vec<String> {
        let list = |names: &str| {
            let member = |(name, value): (&str, i32)| Member {
                name: name.to_uppercase(),
                value,
                line: 0,
                is_used: name == name.to_uppercase(),
            };
            Vec::from_iter(names.split(' ').zip(0..).map(member))
        };
        let lists = [game, cgame].map(list);
        let shifts = shifts([&lists[0], &lists[1]]).into_iter();
        shifts.map(|shift| shift.first[0].name.clone() + &shift.remarks()).collect()
    }

    #[test]
    fn an_insertion_is_one_cause() {
        assert_eq!(
            shifted("A X B C D", "A B C D"),
            ["B; the game has X before it, and 2 more names moved"]
        );
        assert_eq!(shifted("A b C", "A X Y b C"), ["C; cgame has X and Y before it"]);
    }

    #[test]
    fn two_swaps_are_two() {
        assert_eq!(shifted("B A C E D", "A B C D E"), ["B; A moved too", "E; D moved too"]);
    }

    #[test]
    fn names_at_the_end_counts_and_names_that_one_side_uses_are_harmless() {
        assert!(shifted("A B X", "A B").is_empty());
        assert!(shifted("A B X WP_NUM_WEAPONS", "A B WP_NUM_WEAPONS").is_empty());
        assert!(shifted("A X B", "A b").is_empty());
        assert_eq!(shifted("A X EVENTS", "A EVENTS").len(), 1);
    }
}
