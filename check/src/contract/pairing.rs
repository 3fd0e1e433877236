//! Finding the functions that both modules hold.
//!
//! A shared file shows as a run of functions that follow one another in both. Without names, a run is
//! found by its opcodes, and then grown along its edges and its calls to take in those that changed.

use std::collections::{BTreeMap, HashMap};
use std::iter::zip;

use qvmkit_vm::Function;

use super::listing::Listing;

/// The places of a function among those of the game and of cgame.
type Places = [usize; 2];

/// So many functions on end may be new, or have changed past recognition.
const LONGEST_BREAK: usize = 4;
/// Each module has a few short helpers, such as `Com_Printf`, that are its own and yet much alike.
const LEAST_INSTRUCTIONS: u32 = 200;

pub(super) fn pairs(sides: [Listing<'_>; 2]) -> Vec<[Function; 2]> {
    let has_names = sides.iter().all(|side| side.0.symbols().is_some());
    let places = if has_names { by_name(sides) } else { Matching::new(sides).finish() };
    let functions = |places: &Places| [0, 1].map(|i| sides[i].0.functions()[places[i]]);
    let is_a_file = |run: &&[Places]| {
        let length: u32 = run.iter().map(|places| functions(places)[0].length()).sum();
        run.len() > 1 && length >= LEAST_INSTRUCTIONS
    };
    places.chunk_by(follows).filter(is_a_file).flatten().map(functions).collect()
}

fn follows(a: &Places, b: &Places) -> bool {
    (0..2).all(|i| (1..=LONGEST_BREAK + 1).contains(&b[i].wrapping_sub(a[i])))
}

/// The places of the keys that each side has exactly once, in the game's order.
fn unique<K: Eq + std::hash::Hash>(keys: [impl Iterator<Item = K>; 2]) -> Vec<Places> {
    let [ours, theirs] = keys.map(|keys| {
        let mut places = HashMap::new();
        for (place, key) in keys.enumerate() {
            places.entry(key).and_modify(|twice| *twice = None).or_insert(Some(place));
        }
        places
    });
    let both = |(key, &ours): (&K, &Option<usize>)| Some([ours?, (*theirs.get(key)?)?]);
    let mut places: Vec<Places> = ours.iter().filter_map(both).collect();
    places.sort_unstable();
    places
}

fn by_name(sides: [Listing<'_>; 2]) -> Vec<Places> {
    let mut places = unique(
        sides.map(|side| side.0.functions().iter().map(move |each| side.function_name(each.entry))),
    );
    places.retain(|&[ours, _]| ours != 0);
    places
}

struct Matching<'a> {
    sides: [Listing<'a>; 2],
    shapes: [Vec<Vec<u8>>; 2],
    /// For each side, the other's function for each of its own.
    partners: [BTreeMap<usize, usize>; 2],
    pending: Vec<Places>,
}

impl<'a> Matching<'a> {
    fn new(sides: [Listing<'a>; 2]) -> Self {
        const SHORTEST_RUN: usize = 6;
        let shapes =
            sides.map(|side| Vec::from_iter(side.0.functions().iter().map(|&f| side.shape(f))));
        let anchors = unique(shapes.each_ref().map(|shapes| shapes.iter()));
        let mut matching =
            Self { sides, shapes, partners: Default::default(), pending: Vec::new() };
        let runs = anchors.chunk_by(follows).filter(|run| run.len() >= SHORTEST_RUN);
        runs.flatten().for_each(|&places| matching.add(places));
        matching
    }

    fn finish(mut self) -> Vec<Places> {
        while let Some(places) = self.pending.pop() {
            self.follow_calls(places);
            [1, -1].into_iter().for_each(|step| self.extend(places, step));
        }
        self.partners[0].iter().map(|(&ours, &theirs)| [ours, theirs]).collect()
    }

    fn is_free(&self, places: Places) -> bool {
        (0..2).all(|i| {
            (1..self.shapes[i].len()).contains(&places[i])
                && !self.partners[i].contains_key(&places[i])
        })
    }

    fn add(&mut self, places: Places) {
        if self.is_free(places) {
            (0..2).for_each(|i| _ = self.partners[i].insert(places[i], places[1 - i]));
            self.pending.push(places);
        }
    }

    /// The same call in the same code leads to the same function, or else to each module's own.
    fn follow_calls(&mut self, places: Places) {
        if self.shapes[0][places[0]] != self.shapes[1][places[1]] {
            return;
        }
        let sides = self.sides;
        let [ours, theirs] = [0, 1].map(|i| sides[i].callees(sides[i].0.functions()[places[i]]));
        for (ours, theirs) in zip(ours, theirs).filter_map(|(ours, theirs)| ours.zip(theirs)) {
            let callees = [sides[0].index(ours), sides[1].index(theirs)];
            if self.is_free(callees) && (self.is_beside_a_pair(callees) || self.are_alike(callees))
            {
                self.add(callees);
            }
        }
    }

    fn is_beside_a_pair(&self, places: Places) -> bool {
        let mut neighbours = [1, -1].into_iter().map(|step| shifted(places, [step; 2]));
        neighbours.any(|[ours, theirs]| self.partners[0].get(&ours) == Some(&theirs))
    }

    /// Pairs the next functions in one direction, passing over any that only one side has.
    fn extend(&mut self, places: Places, step: isize) {
        let skips = (1..=LONGEST_BREAK as isize + 1).flat_map(|far| [[1, far], [far, 1]]);
        let mut next = skips.map(|skip| shifted(places, skip.map(|distance| distance * step)));
        let neighbours = shifted(places, [step; 2]);
        if !self.is_free(neighbours) {
            return;
        }
        let [ours, theirs] = shifted(neighbours, [step; 2]);
        if let Some(found) = next.find(|&next| self.is_free(next) && self.are_alike(next)) {
            self.add(found);
        } else if self.partners[0].get(&ours) == Some(&theirs) && self.have_same_ends(neighbours) {
            self.add(neighbours);
        }
    }

    /// Whether one edit can have made one function of the other. That they lie between the same two is
    /// not enough, as a linker may have dropped from each module what it does not call.
    fn have_same_ends(&self, places: Places) -> bool {
        let [ours, theirs] = [0, 1].map(|i| &self.shapes[i][places[i]]);
        let start = zip(ours, theirs).take_while(|(a, b)| a == b).count();
        let end = zip(ours.iter().rev(), theirs.iter().rev()).take_while(|(a, b)| a == b).count();
        (start + end) * 3 >= ours.len().max(theirs.len())
    }

    /// Whether two functions have the same opcodes, or are long and have most short runs in common.
    fn are_alike(&self, places: Places) -> bool {
        const RUN: usize = 8;
        const LONG: usize = 64;
        let [ours, theirs] = [0, 1].map(|i| &self.shapes[i][places[i]]);
        if ours == theirs || ours.len().min(theirs.len()) < LONG {
            return ours == theirs;
        }
        let mut unmatched = HashMap::<&[u8], usize>::new();
        ours.windows(RUN).for_each(|run| *unmatched.entry(run).or_default() += 1);
        let is_matched = |run: &&[u8]| {
            unmatched.get_mut(*run).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
        };
        let common = theirs.windows(RUN).filter(is_matched).count();
        common * 4 >= ours.len().min(theirs.len()) * 3 && common * 3 >= ours.len().max(theirs.len())
    }
}

fn shifted(places: Places, by: [isize; 2]) -> Places {
    [0, 1].map(|i| places[i].wrapping_add_signed(by[i]))
}
