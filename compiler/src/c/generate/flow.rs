//! Tidies the jumps of a function, and drops the steps that cannot be reached.

use super::step::{Action, Step};
use crate::c::check::tree::Label;

pub(super) fn tidy(mut steps: Vec<Step>, label_count: usize) -> Vec<Step> {
    let mut positions = vec![None; label_count];
    for (index, step) in steps.iter().enumerate() {
        if let Action::Label(label) = step.action {
            positions[label.0] = Some(index);
        }
    }
    let destinations = destinations(&steps, label_count);
    for target in steps.iter_mut().flat_map(|step| step.action.targets_mut()) {
        *target = destinations[target.0];
    }
    let live = reachable(&steps, &positions);
    let mut tidied = Vec::with_capacity(steps.len());
    for (step, _) in steps.into_iter().zip(live).filter(|(_, live)| *live) {
        if let Action::Label(label) = step.action {
            shorten_way_to(label, &mut tidied);
        }
        tidied.push(step);
    }
    tidied
}

/// Where going to each label really leads: past any jumps, to the last of a run of labels.
fn destinations(steps: &[Step], label_count: usize) -> Vec<Label> {
    let mut next: Vec<_> = (0..label_count).map(Label).collect();
    for [first, second] in steps.array_windows() {
        if let (Action::Label(label), Action::Label(onward) | Action::Jump(onward)) =
            (&first.action, &second.action)
        {
            next[label.0] = *onward;
        }
    }
    let mut visited = vec![false; label_count];
    for start in 0..label_count {
        let (mut path, mut at) = (Vec::new(), Label(start));
        while !std::mem::replace(&mut visited[at.0], true) {
            path.push(at);
            at = next[at.0];
        }
        // The walk ends at a label that leads to itself, is settled already, or closes a cycle.
        let end = next[at.0];
        path.into_iter().for_each(|label| next[label.0] = end);
    }
    next
}

/// Which steps can run. A label counts only if something jumps to it.
fn reachable(steps: &[Step], positions: &[Option<usize>]) -> Vec<bool> {
    let (mut reached, mut targeted) = (vec![false; steps.len()], vec![false; steps.len()]);
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut reached[index], true) {
            continue;
        }
        let action = &steps[index].action;
        pending.extend(action.falls_through().then_some(index + 1));
        for position in action.targets().iter().filter_map(|target| positions[target.0]) {
            targeted[position] = true;
            pending.push(position);
        }
    }
    let is_live = |index: usize| {
        if matches!(steps[index].action, Action::Label(_)) {
            targeted[index]
        } else {
            reached[index]
        }
    };
    (0..steps.len()).map(is_live).collect()
}

/// Removes a jump to `label`, which comes next, or a branch to it over a jump.
fn shorten_way_to(label: Label, steps: &mut Vec<Step>) {
    match &mut steps[..] {
        [.., Step { action: Action::Jump(target), .. }] if *target == label => {}
        [
            ..,
            Step { action: Action::Branch { test, target, .. }, .. },
            Step { action: Action::Jump(far), .. },
        ] if *target == label
            && let Some(negated) = test.negated() =>
        {
            (*test, *target) = (negated, *far);
        }
        _ => return,
    }
    steps.pop();
}
