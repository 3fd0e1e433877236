//! A few scenes that between them run most of the movement code.

use std::collections::BTreeSet;
use std::sync::Arc;

use qvmkit_vm::Edge;

use crate::scenario::Scene;

const LENGTH_MS: u64 = 12_000;

/// A scene, and the edges that it takes on each side.
pub(super) type Leg = (Arc<Scene>, BTreeSet<(usize, Edge)>);

/// Takes the scene with the most new edges for its length, for as long as there is time.
pub(super) fn draw_up(mut legs: Vec<Leg>) -> Vec<Arc<Scene>> {
    let (mut tour, mut length) = (Vec::new(), 0);
    let worth = |(scene, edges): &Leg| edges.len() as u64 * 100_000 / usual_ms(scene);
    while length < LENGTH_MS
        && let Some(best) = (0..legs.len()).max_by_key(|&index| worth(&legs[index]))
    {
        let (scene, taken) = legs.remove(best);
        legs.iter_mut().for_each(|(_, edges)| edges.retain(|edge| !taken.contains(edge)));
        length += usual_ms(&scene);
        tour.push(scene);
    }
    tour
}

/// With the time that it takes to get there, and to take up a weapon.
pub(super) fn usual_ms(scene: &Scene) -> u64 {
    let preparation = if scene.weapons.is_some() { 2000 } else { 500 };
    preparation + scene.steps.iter().map(|step| step.ms.get() as u64).sum::<u64>()
}
