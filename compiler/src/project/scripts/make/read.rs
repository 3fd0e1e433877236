//! The lines of a Makefile: conditionals, variables and rules.

use std::ops::Range;

use super::expand::{outside_references, stem_of};
use super::{Make, Rule, Variable};
use crate::project::scripts::text_of;

/// What may come before the `=` of an assignment.
const OPERATORS: [char; 4] = [':', '+', '?', '!'];

/// A conditional that is open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// A later one may be taken.
    Passed,
    Done,
}

impl Make<'_> {
    pub(super) fn read(&mut self, text: &str) {
        if !self.budget.enter(text.len()) {
            return;
        }
        let text = text.replace("\\\n", " ");
        // `open` holds the rules that the next lines of a recipe belong to.
        let (mut lines, mut branches, mut open) = (text.lines(), Vec::new(), 0..0);
        while let Some(whole) = lines.next() {
            let is_live = branches.last().is_none_or(|&branch| branch == Branch::Taken);
            if whole.starts_with('\t') && !open.is_empty() {
                if is_live {
                    self.add_to_recipes(open.clone(), whole);
                }
                continue;
            }
            let line = without_comment(whole);
            let line = line.trim().trim_start_matches("override ").trim_start_matches("export ");
            match split_keyword(line) {
                ("", "") => {}
                ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => {
                    branches.push(if is_live { self.branch(line) } else { Branch::Done })
                }
                ("else", condition) => match branches.last_mut() {
                    Some(branch @ Branch::Passed) => *branch = self.branch(condition),
                    Some(branch) => *branch = Branch::Done,
                    None => {}
                },
                ("endif", _) => _ = branches.pop(),
                ("define", name) => {
                    let body = Vec::from_iter(lines.by_ref().take_while(|it| it.trim() != "endef"));
                    if is_live {
                        self.assign(name.trim_end_matches('='), &body.join("\n"));
                    }
                }
                _ if !is_live => {}
                ("include" | "-include" | "sinclude", names) => {
                    for name in self.expand(names).split_whitespace() {
                        self.read(&text_of(self.loader, &self.path(name)).unwrap_or_default());
                    }
                }
                _ => {
                    let first = self.rules.len();
                    // Editors and web pages turn the tab before a recipe into spaces.
                    if !self.statement(line) && whole.starts_with(' ') {
                        self.add_to_recipes(open.clone(), whole);
                    } else {
                        open = first..self.rules.len();
                    }
                }
            }
        }
        self.budget.leave();
    }

    fn add_to_recipes(&mut self, rules: Range<usize>, line: &str) {
        if self.budget.spend(line.len() * rules.len()) {
            self.rules[rules].iter_mut().for_each(|rule| rule.recipe.push(line.into()));
        }
    }

    /// An empty condition, as after a plain `else`, holds.
    fn branch(&mut self, condition: &str) -> Branch {
        let (keyword, rest) = split_keyword(condition);
        let holds = match keyword {
            "ifdef" | "ifndef" => {
                let name = self.expand(rest);
                self.variables.get(name.trim()).is_some_and(|variable| !variable.text.is_empty())
            }
            "ifeq" | "ifneq" => {
                let sides = match rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
                    Some(both) => split_at(both, ','),
                    None => rest.split_once(char::is_whitespace),
                };
                let [a, b] = <[_; 2]>::from(sides.unwrap_or_default()).map(|it| self.expand(it));
                a.trim().trim_matches(['"', '\'']) == b.trim().trim_matches(['"', '\''])
            }
            _ => true,
        };
        if holds != keyword.starts_with("ifn") { Branch::Taken } else { Branch::Passed }
    }

    /// Returns whether make would take the line for an assignment, a rule or nothing.
    fn statement(&mut self, line: &str) -> bool {
        let sign = outside_references(line).find(|(_, c)| matches!(c, ':' | '='));
        let Some((at, _)) = sign else { return self.expand(line).trim().is_empty() };
        match split_at(line, '=') {
            Some((name, value)) if line[at..].trim_start_matches(':').starts_with('=') => {
                if split_at(name.trim_end_matches(OPERATORS).trim(), ' ').is_some() {
                    return false;
                }
                self.assign(name, value.trim_start())
            }
            _ => self.rule(&line[..at], line[at..].trim_start_matches(':')),
        }
        true
    }

    /// `name` ends in any sign that comes before the `=`.
    fn assign(&mut self, name: &str, value: &str) {
        let sign = name.chars().next_back();
        let name = self.expand(name.trim_end_matches(OPERATORS)).trim().to_owned();
        let old = self.variables.get(&name).cloned();
        let (before, is_recursive) = match (sign, old) {
            (Some('?'), Some(_)) => return,
            (Some('!'), _) => return self.set(&name, ""),
            (Some('+'), Some(old)) => (format!("{} ", old.text), old.is_recursive),
            _ => (String::new(), sign != Some(':')),
        };
        let text = before + &if is_recursive { value.into() } else { self.expand(value) };
        if self.budget.spend(text.len()) {
            self.variables.insert(name, Variable { text: text.into(), is_recursive });
        }
    }

    fn rule(&mut self, targets: &str, rest: &str) {
        let (rest, recipe) = split_at(rest, ';').map_or((rest, None), |(a, b)| (a, Some(b.into())));
        // That sets a variable for these targets alone.
        if split_at(rest, '=').is_some() {
            return;
        }
        let (pattern, rest) = split_at(rest, ':').map_or((None, rest), |(a, b)| (Some(a), b));
        let mut words =
            |text| Vec::from_iter(self.expand(text).split_whitespace().map(String::from));
        let (targets, prerequisites, pattern) = (words(targets), words(rest), pattern.map(words));
        let rule =
            Rule { targets, prerequisites, recipe: Vec::from_iter(recipe), ..Rule::default() };
        let Some([pattern]) = pattern.as_deref() else { return self.rules.push(rule) };
        for target in &rule.targets {
            let filled = rule.filled(stem_of(pattern, target).unwrap_or_default());
            if self.budget.spend(filled.prerequisites.concat().len() + filled.recipe.concat().len())
            {
                self.rules.push(Rule { targets: vec![target.clone()], ..filled });
            }
        }
    }
}

/// `\#` stands for a `#` that starts none.
fn without_comment(line: &str) -> String {
    let mut signs = line.match_indices('#').map(|(at, _)| at);
    let end = signs.find(|&at| !line[..at].ends_with('\\')).unwrap_or(line.len());
    line[..end].replace("\\#", "#")
}

fn split_keyword(line: &str) -> (&str, &str) {
    let (keyword, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (keyword, rest.trim())
}

/// Splits at the first `sign` that is not within a reference.
fn split_at(text: &str, sign: char) -> Option<(&str, &str)> {
    let (at, _) = outside_references(text).find(|&(_, c)| c == sign)?;
    Some((&text[..at], &text[at + 1..]))
}
