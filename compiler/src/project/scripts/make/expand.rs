//! References to variables, and make's functions.

use std::path::Path;

use qvmkit_text::Slashed;

use super::{Make, Variable};
use crate::project::wildcard;

/// The characters that are within no brackets. The first to close one too many is among them.
pub(super) fn outside_references(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    text.char_indices().filter(move |(_, c)| {
        let is_outside = depth == 0;
        depth += i32::from(matches!(c, '(' | '{')) - i32::from(matches!(c, ')' | '}'));
        is_outside
    })
}

/// What the `%` of `pattern` stands for in `word`.
pub(super) fn stem_of<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    let (before, after) = pattern.split_once('%')?;
    word.strip_prefix(before)?.strip_suffix(after)
}

impl Make<'_> {
    pub(super) fn expand(&mut self, text: &str) -> String {
        let (mut done, mut rest) = (String::new(), text);
        if !self.budget.enter(text.len()) {
            return done;
        }
        while let Some((before, after)) = rest.split_once('$') {
            let mut characters = after.chars();
            let (first, inner) = (characters.next(), characters.as_str());
            let value;
            (value, rest) = match first {
                Some('(' | '{') => {
                    let end = outside_references(inner).find(|(_, c)| matches!(c, ')' | '}'));
                    let Some((end, _)) = end else { break };
                    (self.reference(&inner[..end]), &inner[end + 1..])
                }
                Some('$') | None => ("$".into(), inner),
                Some(name) => (self.value(&name.to_string()), inner),
            };
            if self.budget.spend(value.len()) {
                done.extend([before, &value]);
            }
        }
        self.budget.leave();
        done + rest
    }

    fn value(&mut self, name: &str) -> String {
        match self.variables.get(name).cloned() {
            Some(Variable { text, is_recursive: true }) => self.expand(&text),
            Some(Variable { text, .. }) if !self.budget.is_spent() => text.to_string(),
            _ => String::new(),
        }
    }

    /// What stands between `$(` and `)`.
    fn reference(&mut self, text: &str) -> String {
        if let Some((name, rest)) = text.split_once([' ', '\t'])
            && name.chars().all(|c| c.is_ascii_lowercase() || c == '-')
        {
            let commas = outside_references(rest).filter(|&(_, c)| c == ',').map(|(at, _)| at);
            let ends = commas.chain([rest.len()]);
            let arguments =
                ends.scan(0, |start, end| Some(&rest[std::mem::replace(start, end + 1)..end]));
            return self.function(name, &Vec::from_iter(arguments));
        }
        let text = self.expand(text);
        let Some((name, (from, to))) =
            text.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)))
        else {
            return self.value(&text);
        };
        let wild = if from.contains('%') { "" } else { "%" };
        let arguments = [format!("{wild}{from}"), format!("{wild}{to}"), self.value(name)];
        self.text_function("patsubst", &arguments)
    }

    /// These choose which of their arguments to expand.
    fn function(&mut self, name: &str, arguments: &[&str]) -> String {
        match (name, arguments) {
            ("if", [test, arms @ ..]) => {
                let arm = usize::from(self.expand(test).trim().is_empty());
                self.expand(arms.get(arm).unwrap_or(&""))
            }
            ("foreach", [name, list, text]) => {
                let list = self.expand(list);
                let each = |word: &str| {
                    self.with([(name.trim().into(), word.into())], |it| it.expand(text))
                };
                Vec::from_iter(list.split_whitespace().map(each)).join(" ")
            }
            ("call", _) => {
                let values = Vec::from_iter(arguments.iter().map(|text| self.expand(text)));
                let name = values[0].trim().to_owned();
                self.with((0..).map(|n: u32| n.to_string()).zip(values), |it| it.value(&name))
            }
            ("eval", _) => {
                let text = self.expand(&arguments.join(","));
                self.read(&text);
                String::new()
            }
            _ => {
                let arguments = Vec::from_iter(arguments.iter().map(|text| self.expand(text)));
                self.text_function(name, &arguments)
            }
        }
    }

    /// Does `work` while some variables have other values.
    fn with(
        &mut self,
        values: impl IntoIterator<Item = (String, String)>,
        work: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let mut hidden = Vec::new();
        for (name, value) in values {
            let outer = self.variables.remove(&name);
            self.set(&name, &value);
            hidden.push((name, outer));
        }
        let result = work(self);
        for (name, outer) in hidden {
            match outer {
                Some(variable) => self.variables.insert(name, variable),
                None => self.variables.remove(&name),
            };
        }
        result
    }

    /// Any other function gives nothing. That includes `shell`, as if its command had failed.
    fn text_function(&mut self, name: &str, arguments: &[String]) -> String {
        let [rest @ .., last] = arguments else { return String::new() };
        let words = last.split_whitespace();
        let uses = if name == "subst" { last.len() } else { words.clone().count() };
        if !self.budget.spend(uses.saturating_mul(rest.concat().len())) {
            return String::new();
        }
        let each =
            |change: &dyn Fn(&str) -> String| Vec::from_iter(words.clone().map(change)).join(" ");
        let matches = |pattern: &str, word| pattern == word || stem_of(pattern, word).is_some();
        let split = |word: &str| word.rfind('/').map_or(0, |slash| slash + 1);
        match (name, rest) {
            ("subst", [from, to]) if !from.is_empty() => last.replace(from, to),
            ("patsubst", [from, to]) => each(&|word| match stem_of(from.trim(), word) {
                Some(stem) => to.replacen('%', stem, 1),
                None if word == from.trim() => to.clone(),
                None => word.into(),
            }),
            ("filter" | "filter-out", [patterns]) => {
                let is_listed = |word| patterns.split_whitespace().any(|it| matches(it, word));
                Vec::from_iter(words.filter(|&word| is_listed(word) == (name == "filter")))
                    .join(" ")
            }
            ("findstring", [part]) if last.contains(part) => part.clone(),
            ("addprefix", [prefix]) => each(&|word| format!("{prefix}{word}")),
            ("addsuffix", [suffix]) => each(&|word| format!("{word}{}", suffix.trim())),
            ("dir", []) => each(&|word| word[..split(word)].into()),
            ("notdir", []) => each(&|word| word[split(word)..].into()),
            ("basename", []) => each(&|word| Path::new(word).with_extension("").slashed()),
            ("firstword", []) => words.take(1).collect(),
            ("strip" | "sort" | "abspath" | "realpath", []) => each(&|word| word.into()),
            ("or", _) => {
                arguments.iter().find(|it| !it.trim().is_empty()).cloned().unwrap_or_default()
            }
            ("and", _) if arguments.iter().all(|it| !it.trim().is_empty()) => last.clone(),
            ("wildcard", []) => each(&|pattern| self.wildcard(pattern)),
            _ => String::new(),
        }
    }

    /// The names are spelled as the pattern is, up to its first `*`.
    fn wildcard(&self, pattern: &str) -> String {
        let Some((fixed, _)) = pattern.split_once('*') else {
            return if self.exists(pattern) { pattern.into() } else { String::new() };
        };
        let fixed = &fixed[..fixed.rfind('/').map_or(0, |slash| slash + 1)];
        let depth = self.path(fixed).iter().count();
        let found = wildcard::matches(self.loader, &self.path(pattern)).unwrap_or_default();
        let names = found.into_iter().map(|path| {
            let parts = path.iter().skip(depth).map(|part| part.to_string_lossy());
            format!("{fixed}{}", Vec::from_iter(parts).join("/"))
        });
        Vec::from_iter(names).join(" ")
    }
}
