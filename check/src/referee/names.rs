//! What the names in an expectation stand for, in one mod and one scenario.

use std::collections::{BTreeMap, BTreeSet};

use qvmkit_protocol::Field;
use qvmkit_syscalls::Level;
use qvmkit_text::Suggestion;
use qvmkit_vm::Module;
use qvmkit_vm::contract::{Meaning, Term};

use super::gauge::{Measure, Source};
use crate::driver::role_names;
use crate::scenario::Script;

/// What an entity is called if its class name cannot be found.
const SORTS: [&str; 3] = ["missile", "mover", "item"];

pub(super) struct Names<'a> {
    /// By role.
    players: Vec<&'a str>,
    /// All that could be a class name, [spelt](spelling) as in an expectation.
    classes: BTreeSet<String>,
    /// Enumerators and macros, as C.
    constants: BTreeMap<&'a str, String>,
}

/// In lower case, and with `_` for a space.
pub(super) fn spelling(name: &str) -> String {
    name.to_lowercase().replace(' ', "_")
}

impl<'a> Names<'a> {
    pub(super) fn new(script: &'a Script, [game, cgame]: [&'a Module; 2], level: &Level) -> Self {
        let literals = game.image().lit.split(|&byte| byte == 0).flat_map(str::from_utf8);
        let entities = level.map().entities();
        let classes = (literals.chain(SORTS))
            .chain(entities.iter().filter_map(|entity| entity.get("classname")))
            .chain(script.entities.iter().map(|entity| &*entity.class));

        // The game's definitions come last, and so win.
        let contracts = [cgame, game].into_iter().filter_map(|side| side.symbols()?.contract());
        let terms = contracts.flat_map(|contract| &contract.sources).flat_map(|file| &file.terms);
        let constants = terms.flat_map(|Term { name, meaning, .. }| match meaning {
            Meaning::Constant(text) => vec![(name.as_str(), text.clone())],
            Meaning::Enum(all) => {
                all.iter().map(|one| (&*one.name, one.value.to_string())).collect()
            }
            _ => Vec::new(),
        });
        Self {
            players: role_names(script).collect(),
            classes: classes.map(spelling).collect(),
            constants: constants.collect(),
        }
    }

    pub(super) fn definition(&self, name: &str) -> Result<&str, String> {
        self.constants.get(name).map(String::as_str).ok_or_else(|| match self.constants.len() {
            0 => format!("`{name}` takes a debug file, as `qvm build` writes: give its number"),
            _ => {
                let hint = Suggestion::nearest(name, self.constants.keys().copied());
                format!("the modules use no enumerator or macro `{name}`{hint}")
            }
        })
    }

    pub(super) fn class(&self, name: &str) -> Result<String, String> {
        self.classes.get(&spelling(name)).cloned().ok_or_else(|| {
            let known = self.classes.iter().map(String::as_str).chain(self.players.iter().copied());
            let hint = Suggestion::nearest(name, known);
            format!("`{name}` is neither a player nor a class of entity{hint}")
        })
    }

    /// `own` is the role that is meant if the path names nobody.
    pub(super) fn source(
        &self,
        own: usize,
        path: &[&str],
        index: Option<f64>,
    ) -> Result<Source, String> {
        let (who, field) = match path {
            ["ps", field @ ..] | field @ [_] => (None, field),
            [who, "ps" | "s" | "r", field @ ..] | [who, field @ ..] => (Some(*who), field),
            [] => (None, path),
        };
        let field = field.join(".") + &index.map(|at| format!("[{at}]")).unwrap_or_default();
        // A scenario's own player hides a built-in one of the same name.
        let is_named = |who| move |&role: &usize| spelling(self.players[role]) == spelling(who);
        let mut roles = (1..self.players.len()).chain([0]);
        match who.map_or(Ok(own), |who| roles.find(is_named(who)).ok_or(who)) {
            Ok(role) => {
                Ok(Source::Player(role, measure(&field, "a player", Field::of_player(), &[])?))
            }
            Err(class) => {
                let class = self.class(class)?;
                let measure =
                    measure(&field, "an entity", Field::of_entity(), &Measure::OF_ENTITY)?;
                Ok(Source::Entity(class, measure))
            }
        }
    }
}

fn measure(
    name: &str,
    owner: &str,
    fields: impl Iterator<Item = &'static Field>,
    more: &[(&'static str, Measure)],
) -> Result<Measure, String> {
    let fields = fields.map(|field| (field.name(), Measure::Field(field)));
    let all = BTreeMap::from_iter(fields.chain(Measure::OF_MOTION).chain(more.iter().copied()));
    all.get(name).copied().ok_or_else(|| {
        format!("{owner} has no `{name}`{}", Suggestion::nearest(name, all.keys().copied()))
    })
}
