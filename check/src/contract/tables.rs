//! Tables that both modules hold, such as the list of items. The network carries their indices.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use super::addresses::Addresses;
use super::listing::{Listing, Word};
use super::roles::{Role, roles};
use super::{Definition, Skew, Weight};

type Row<'a> = Vec<Word<'a>>;

pub(super) struct Table<'a> {
    pub(super) bytes: std::ops::Range<u32>,
    rows: Vec<Row<'a>>,
}

impl<'a> Table<'a> {
    pub(super) fn new(side: Listing<'a>, start: u32, size: u32, stride: u32) -> Self {
        let words = Vec::from_iter(side.words(start).take(size as usize / 4));
        let rows = words.chunks((stride as usize / 4).max(1)).map(Row::from).collect();
        Self { bytes: start..start.saturating_add(size), rows }
    }

    /// Takes rows for as long as they have their strings where the first ones do.
    fn starting_at(side: Listing<'a>, start: u32, stride: u32) -> Self {
        const FIRST_ROWS: u32 = 4;
        let has_text = |row: &Row<'_>, column: usize| row[column].text.is_some();
        let Self { rows: first, .. } = Self::new(side, start, FIRST_ROWS * stride, stride);
        let first =
            Vec::from_iter(first.into_iter().filter(|row| row.len() * 4 == stride as usize));
        let columns = 0..stride as usize / 4;
        let texts = Vec::from_iter(columns.filter(|&at| first.iter().any(|row| has_text(row, at))));
        let fits = |&index: &u32| {
            let row = Vec::from_iter(side.words(start + index * stride).take(stride as usize / 4));
            row.len() * 4 == stride as usize
                && texts.iter().all(|&at| has_text(&row, at) || row[at].bits == 0)
                && (index == 0 || texts.iter().any(|&at| has_text(&row, at)))
        };
        Self::new(side, start, (0..).take_while(fits).count() as u32 * stride, stride)
    }

    /// The number of its rows, without those of zeros that end it.
    pub(super) fn filled_len(&self) -> usize {
        let last = self.rows.iter().rposition(|row| row.iter().any(|word| word.bits != 0));
        last.map_or(0, |last| last + 1)
    }
}

/// The tables of records that have most of their strings in common, whichever compilers built them.
pub(super) fn shared(sides: [Listing<'_>; 2]) -> Vec<[Table<'_>; 2]> {
    let addresses = Addresses::new(sides, []);
    let [ours, theirs] = sides.map(indexed_addresses);
    let mut shared: Vec<[Table<'_>; 2]> = Vec::new();
    for (&stride, starts) in &ours {
        let others = theirs.get(&stride).into_iter().flatten();
        let others = Vec::from_iter(others.map(|&at| Table::starting_at(sides[1], at, stride)));
        for &start in starts {
            // Code also indexes from a member of the first row, and from the second row.
            if shared.iter().any(|[known, _]| known.bytes.contains(&start)) {
                continue;
            }
            let table = Table::starting_at(sides[0], start, stride);
            let partner = others.iter().find(|other| are_one_table(&addresses, [&table, other]));
            if let Some(Table { bytes, rows }) = partner {
                shared.push([table, Table { bytes: bytes.clone(), rows: rows.clone() }]);
            }
        }
    }
    shared
}

/// A name that is inserted in an enum changes a number in many rows, but none of their strings.
fn are_one_table(addresses: &Addresses<'_>, [ours, theirs]: [&Table<'_>; 2]) -> bool {
    /// Short lists of words are alike by chance.
    const LEAST_ROWS: usize = 4;
    /// Each module may have a table of its own with a row for each weapon's name.
    const LEAST_EQUAL_ROWS: usize = 2;
    let count = |test: &dyn Fn([&Row<'_>; 2]) -> bool| {
        ours.rows.iter().filter(|row| theirs.rows.iter().any(|other| test([row, other]))).count()
    };
    let common = count(&|[ours, theirs]| zip(ours, theirs).all(|(a, b)| a.text == b.text));
    common >= LEAST_ROWS
        && common * 2 > ours.rows.len().max(theirs.rows.len())
        && count(&|rows| is_same_row(addresses, rows)) >= LEAST_EQUAL_ROWS
}

/// By their stride, the addresses in the data that code adds a multiple of a record's size to. Of those
/// that lie a whole number of rows apart, only the first is where the table starts.
fn indexed_addresses(side: Listing<'_>) -> BTreeMap<u32, BTreeSet<u32>> {
    const STRIDES: std::ops::RangeInclusive<u32> = 16..=1024;
    let (code, mut addresses) = (&side.0.image().code, BTreeMap::<u32, BTreeSet<u32>>::new());
    for (instruction, role) in zip(code, roles(code)) {
        let address = instruction.operand.cast_unsigned();
        if let Role::Indexed(stride) = role
            && STRIDES.contains(&stride)
            && stride.is_multiple_of(4)
            && side.is_data(address)
        {
            addresses.entry(stride).or_default().insert(address);
        }
    }
    addresses
}

/// How two tables differ, unless cgame's only has more rows at its end.
pub(super) fn compare(
    sides: [Listing<'_>; 2],
    name: Option<&str>,
    tables: [&Table<'_>; 2],
) -> Option<Skew> {
    let addresses = Addresses::new(sides, []);
    let [ours, theirs] = tables.map(|table| &table.rows[..table.filled_len()]);
    let is_same = |ours: &Row<'_>, theirs: &Row<'_>| is_same_row(&addresses, [ours, theirs]);
    let differs = |&at: &usize| theirs.get(at).is_none_or(|other| !is_same(&ours[at], other));
    let index = (0..ours.len()).find(differs)?;
    let title = name.map_or_else(|| "a shared table".to_owned(), String::from);
    let skew = |weight, sentence, values| {
        Skew::new(Definition::Table, name, weight, sentence).with_values(values)
    };
    let Some(other) = theirs.get(index) else {
        let sentence = format!(
            "{title} has {} rows in the game and {} in cgame, which cannot be sent {}",
            ours.len(),
            theirs.len(),
            label(&ours[index]),
        );
        return Some(skew(
            Weight::Differs,
            sentence,
            [ours, theirs].map(|all| all.len().to_string()),
        ));
    };
    let row = &ours[index];
    let has_moved = theirs[index..].iter().any(|later| is_same(row, later))
        || ours[index..].iter().any(|later| is_same(later, other));
    // In a list of numbers, the same one may well come again.
    if has_moved && (row.len() > 1 || row[0].text.is_some()) {
        let more = (index + 1..ours.len().min(theirs.len())).filter(differs).count();
        let values = [row, other].map(|row| label(row));
        let [game, cgame] = &values;
        let sentence = format!(
            "row {index} of {title} is {game} in the game and {cgame} in cgame, and {more} more rows moved"
        );
        return Some(skew(Weight::Breaks, sentence, values));
    }
    let word = zip(row, other).position(|(&a, &b)| !addresses.is_same_word([a, b])).unwrap_or(0);
    let (game, cgame) = (&row[word], &other[word]);
    let place = if row.len() > 1 {
        format!(", at byte {} of {}", 4 * word, label(row))
    } else {
        String::new()
    };
    let sentence =
        format!("row {index} of {title} has {game} in the game and {cgame} in cgame{place}");
    Some(skew(Weight::Breaks, sentence, [game, cgame].map(Word::to_string)))
}

fn is_same_row(addresses: &Addresses<'_>, [ours, theirs]: [&Row<'_>; 2]) -> bool {
    ours.len() == theirs.len() && zip(ours, theirs).all(|(&a, &b)| addresses.is_same_word([a, b]))
}

/// A row's first string, or else its first word.
fn label(row: &[Word<'_>]) -> String {
    let text = row.iter().find(|word| word.text.is_some_and(|text| !text.is_empty()));
    text.or(row.first()).map(Word::to_string).unwrap_or_default()
}
