//! `switch`: a binary search over jump tables and single tests.

use qvmkit_vm::Opcode;

use super::Lowerer;
use super::expression::class;
use crate::c::check::tree::{Case, ExprKind, Label, Switch};
use crate::c::generate::graph::Value;
use crate::c::generate::step::{Action, Class, Test};
use crate::c::operator::Comparison::{self, Eq, Ge, Gt, Le, Lt};

/// Fewer cases than this are cheaper to test one by one than through a table or a search.
const FEW: usize = 4;
/// The most entries that a table spends on each of its cases.
const ENTRIES_PER_CASE: i64 = 4;

/// The value being dispatched on.
#[derive(Clone, Copy)]
struct Subject {
    value: Value,
    class: Class,
    default: Label,
}

impl Lowerer<'_> {
    pub(super) fn switch(&mut self, Switch { value, cases, default }: &Switch) {
        if let ExprKind::Int(known) = value.kind {
            let case = cases.iter().find(|case| (case.first..=case.last).contains(&known));
            return self.push(Action::Jump(case.map_or(*default, |case| case.label)));
        }
        if value.ty.is_wide() {
            return self.wide_switch(value, cases, *default);
        }
        let subject =
            Subject { value: self.value(value), class: class(&value.ty), default: *default };
        self.search(subject, &clusters(cases));
    }

    fn search(&mut self, subject: Subject, clusters: &[&[Case]]) {
        if clusters.len() > FEW {
            let ((below, above), upper) = (clusters.split_at(clusters.len() / 2), self.new_label());
            self.test(subject, Ge, above[0][0].first, upper);
            self.search(subject, below);
            self.push(Action::Label(upper));
            return self.search(subject, above);
        }
        for cluster in clusters {
            let (low, high, next) =
                (cluster[0].first, cluster[cluster.len() - 1].last, self.new_label());
            if low == high {
                self.test(subject, Eq, low, cluster[0].label);
                continue;
            }
            self.test(subject, Lt, low, subject.default);
            if let [range] = cluster {
                self.test(subject, Le, high, range.label);
            } else {
                self.test(subject, Gt, high, next);
                self.table(subject, cluster);
                self.push(Action::Label(next));
            }
        }
        self.push(Action::Jump(subject.default));
    }

    fn test(&mut self, subject: Subject, op: Comparison, bound: i64, target: Label) {
        let bound = self.graph.constant(bound as i32);
        self.compare(Test(op, subject.class), [subject.value, bound], target);
    }

    fn table(&mut self, subject: Subject, cases: &[Case]) {
        let (first, mut targets) = (cases[0].first, Vec::new());
        for case in cases {
            targets.resize((case.first - first) as usize, subject.default);
            targets.resize((case.last - first + 1) as usize, case.label);
        }
        let offset = self.graph.with_constant(Opcode::Lsh, subject.value, 2);
        self.push(Action::Dispatch { offset, first: first as i32, targets });
    }
}

/// Splits the cases into dense runs, which get tables, and single cases.
fn clusters(mut cases: &[Case]) -> Vec<&[Case]> {
    let mut clusters = Vec::new();
    while let Some(first) = cases.first() {
        let is_dense = |(count, case): &(i64, &Case)| {
            case.last - first.first < ENTRIES_PER_CASE * count.max(&(FEW as i64))
        };
        let dense = (1..).zip(cases).take_while(is_dense).count();
        let (cluster, rest) = cases.split_at(if dense < FEW { 1 } else { dense });
        clusters.push(cluster);
        cases = rest;
    }
    clusters
}
