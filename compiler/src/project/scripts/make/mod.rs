//! A dry run of GNU make, for each `.qvm` file that a Makefile has a rule for.

mod expand;
mod read;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use self::expand::stem_of;
use super::{Budget, Command, Recipe, Variant};
use crate::c::Options;
use crate::files::{Loader, normalize};
use crate::project::{is_for_traps, stem};

struct Make<'a> {
    loader: &'a Loader<'a>,
    folder: &'a Path,
    variables: HashMap<String, Variable>,
    rules: Vec<Rule>,
    budget: Budget,
}

#[derive(Clone)]
struct Variable {
    text: Rc<str>,
    /// It is expanded at each use, as after `=` and not `:=`.
    is_recursive: bool,
}

#[derive(Clone, Default)]
struct Rule {
    targets: Vec<String>,
    prerequisites: Vec<String>,
    recipe: Vec<String>,
    /// What `%` stood for.
    stem: String,
}

/// What it takes to make some target.
#[derive(Default)]
struct Run {
    seen: HashSet<String>,
    commands: Vec<Command>,
    /// An `.asm` file is needed that is not there and cannot be made.
    is_stuck: bool,
}

pub(super) fn variants(loader: &Loader<'_>, folder: &Path) -> Vec<Variant> {
    let names = ["GNUmakefile", "Makefile"].map(|name| loader.find(&folder.join(name)));
    let Some(script) = names.into_iter().flatten().next() else { return Vec::new() };
    let (variables, rules) = Default::default();
    let mut make = Make { loader, folder, variables, rules, budget: Budget::FULL };
    make.set("MAKE", "make");
    make.set("CURDIR", ".");
    make.read(&super::text_of(loader, &script).unwrap_or_default());

    let targets = make.rules.iter().flat_map(|rule| &rule.targets);
    let targets = Vec::from_iter(targets.filter(|target| !target.contains('%')).cloned());
    let mut modules = Vec::from_iter(targets.iter().filter(|target| target.ends_with(".qvm")));
    let mut by_default = Run::default();
    if let Some(goal) = targets.iter().find(|goal| !modules.is_empty() && !goal.starts_with('.')) {
        make.run(goal, &mut by_default, &|target| !target.contains('.'));
    }
    modules.sort_by_key(|&module| !by_default.seen.contains(module));
    let mut variants = Vec::new();
    for target in modules {
        if let Some(recipe) = make.recipe(target) {
            super::add(&mut variants, &script, &Path::new(target).with_file_name(""), recipe);
        }
    }
    if make.budget.is_spent() { Vec::new() } else { variants }
}

impl Make<'_> {
    fn recipe(&mut self, target: &str) -> Option<Recipe> {
        let mut run = Run::default();
        self.run(target, &mut run, &|other| other == target || other.ends_with(".asm"));
        let compiles = Vec::from_iter(run.commands.iter().filter(|command| command.compiles()));
        let is_main = |command: &&&Command| command.inputs().any(|c| stem(&c).ends_with("main"));
        let main = compiles.iter().find(is_main).or(compiles.first())?;
        let folders = main.include_folders().filter_map(|folder| self.loader.find(&folder));
        let options = folders.fold(main.macros(), Options::include);

        let link = run.commands.iter().find(|command| command.arguments_of("q3asm").is_some())?;
        let mut sources = Vec::from_iter(compiles.iter().flat_map(|command| command.inputs()));
        // A file of traps is C for native builds only.
        sources.retain(|path| !is_for_traps(path));
        let compiled: HashSet<_> = sources.iter().map(|path| stem(path)).collect();
        sources.extend(link.inputs().filter(|path| !compiled.contains(&stem(path))));
        Some(Recipe {
            module: stem(Path::new(target)),
            sources: if run.is_stuck { Vec::new() } else { super::existing(self.loader, &sources) },
            options,
            is_retail: link.has("-vq3"),
        })
    }

    /// Goes through `target` and all that it needs, but into only those that are `of_interest`.
    fn run(&mut self, target: &str, run: &mut Run, of_interest: &dyn Fn(&str) -> bool) {
        let is_new = run.seen.insert(target.into()) && of_interest(target);
        if !is_new || self.budget.is_spent() {
            return;
        }
        // Finding its rule looks at the targets of every rule.
        if !self.budget.enter(self.rules.iter().map(|rule| 1 + rule.targets.len()).sum()) {
            return;
        }
        let Rule { prerequisites, recipe, stem, .. } = self.rule_for(target);
        run.is_stuck |= recipe.is_empty() && !self.exists(target);
        prerequisites.iter().for_each(|needed| self.run(needed, run, of_interest));
        for line in recipe {
            self.set("@", target);
            self.set("<", prerequisites.first().map_or("", String::as_str));
            self.set("^", &prerequisites.join(" "));
            self.set("*", &stem);
            for command in
                self.expand(&line).lines().flat_map(|it| Command::all_in(it, self.folder))
            {
                for goal in command.arguments_of("make").unwrap_or_default() {
                    self.run(goal, run, of_interest);
                }
                run.commands.push(command);
            }
        }
        self.budget.leave();
    }

    /// All the rules that name `target`. If none has a recipe, the closest pattern gives it.
    fn rule_for(&self, target: &str) -> Rule {
        let named = self.rules.iter().filter(|rule| rule.targets.iter().any(|it| it == target));
        let patterns = self.rules.iter().filter_map(|rule| {
            let rule = rule.filled(rule.targets.iter().find_map(|it| stem_of(it, target))?);
            (!rule.recipe.is_empty() && self.exists(rule.prerequisites.first()?)).then_some(rule)
        });
        let own = named.clone().rfind(|rule| !rule.recipe.is_empty()).cloned();
        let mut rule =
            own.or_else(|| patterns.min_by_key(|rule| rule.stem.len())).unwrap_or_default();
        let others = named.filter(|other| other.recipe.is_empty());
        rule.prerequisites.extend(others.flat_map(|other| other.prerequisites.iter().cloned()));
        rule
    }

    fn path(&self, name: &str) -> PathBuf {
        normalize(&self.folder.join(name))
    }

    fn exists(&self, name: &str) -> bool {
        self.loader.find(&self.path(name)).is_some()
    }

    fn set(&mut self, name: &str, text: &str) {
        self.variables.insert(name.into(), Variable { text: text.into(), is_recursive: false });
    }
}

impl Rule {
    fn filled(&self, stem: &str) -> Self {
        let prerequisites = self.prerequisites.iter().map(|it| it.replacen('%', stem, 1)).collect();
        Self { targets: Vec::new(), prerequisites, recipe: self.recipe.clone(), stem: stem.into() }
    }
}
