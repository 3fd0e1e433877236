//! The modules of a CMake project that declares them with `add_qvm`, as ioquake3's does.
//!
//! Only variables, conditions and includes are followed. Functions and loops are passed over.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use qvmkit_text::Slashed;

use super::{Budget, Command, Recipe, Variant, text_of};
use crate::c::Options;
use crate::files::{Language, Loader, normalize};
use crate::project::wildcard;

/// Stands for the top of the tree in the paths that CMake would make absolute.
const TOP: &str = "<top>";

struct CMake<'a> {
    loader: &'a Loader<'a>,
    script: PathBuf,
    variables: HashMap<String, String>,
    /// The words in the body of `add_qvm`, among which are the flags that it gives every module.
    common_flags: Vec<String>,
    variants: Vec<Variant>,
    budget: Budget,
}

/// A name in lower case, and arguments as they are written, with any quotes.
type Call<'a> = (String, Vec<&'a str>);

pub(super) fn variants(loader: &Loader<'_>, folder: &Path) -> Vec<Variant> {
    let script = folder.join("CMakeLists.txt");
    let top = format!("{TOP}/{}", folder.slashed());
    let names = ["CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR", "CMAKE_CURRENT_SOURCE_DIR"];
    let variables = names.into_iter().map(|name| (name.into(), top.clone())).collect();
    let (common_flags, variants) = Default::default();
    let budget = Budget::FULL;
    let mut cmake = CMake { loader, script, variables, common_flags, variants, budget };
    cmake.read(&cmake.script.clone());
    if cmake.budget.is_spent() { Vec::new() } else { cmake.variants }
}

impl CMake<'_> {
    fn read(&mut self, path: &Path) {
        let text = text_of(self.loader, path).unwrap_or_default();
        if !self.budget.enter(text.len()) {
            return;
        }
        // For each open block: whether it is running, and whether an `else` still may.
        let (mut blocks, mut function) = (vec![(true, false)], "");
        for (name, written) in calls(&text) {
            let (is_running, may_run) = blocks[blocks.len() - 1];
            match &*name {
                "if" | "elseif" | "else" => {
                    let may_run = if name == "if" { is_running } else { may_run };
                    let arguments = self.arguments(&written);
                    let runs = may_run && (name == "else" || self.holds(&arguments));
                    blocks.truncate((blocks.len() - usize::from(name != "if")).max(1));
                    blocks.push((runs, may_run && !runs));
                }
                "function" | "macro" | "foreach" | "while" => {
                    if matches!(&*name, "function" | "macro") {
                        function = written.first().unwrap_or(&"");
                    }
                    blocks.push((false, false));
                }
                _ if name.starts_with("end") => {
                    blocks.truncate((blocks.len() - 1).max(1));
                    function = if blocks[blocks.len() - 1].0 { "" } else { function };
                }
                "return" if is_running => break,
                _ if is_running => {
                    let arguments = self.arguments(&written);
                    self.obey(&name, &arguments)
                }
                _ if function == "add_qvm" => {
                    let plain = written.iter().filter(|word| !word.contains('$'));
                    self.common_flags.extend(plain.map(|word| word.trim_matches('"').into()))
                }
                _ => {}
            }
        }
        self.budget.leave();
    }

    fn obey(&mut self, command: &str, arguments: &[String]) {
        let words = Vec::from_iter(arguments.iter().map(String::as_str));
        match (command, &words[..]) {
            ("set", [name, values @ ..]) => {
                let end = values.iter().position(|word| matches!(*word, "CACHE" | "PARENT_SCOPE"));
                self.set(name, values[..end.unwrap_or(values.len())].join(";"));
            }
            ("option", [name, _, value]) if !self.variables.contains_key(*name) => {
                self.set(name, value.to_string())
            }
            ("list", ["APPEND", name, values @ ..]) => {
                self.set(name, format!("{};{}", self.get(name), values.join(";")))
            }
            ("project", [name, ..]) => {
                self.set("PROJECT_NAME", name.to_string());
                self.set("PROJECT_VERSION", after(&["VERSION"], &words).take(1).collect());
            }
            ("file", ["GLOB", name, patterns @ ..]) => {
                let found =
                    patterns.iter().filter_map(|it| wildcard::matches(self.loader, &self.path(it)));
                let found =
                    Vec::from_iter(found.flatten().map(|path| format!("{TOP}/{}", path.slashed())));
                self.set(name, found.join(";"));
            }
            ("include", [name, ..]) => {
                let modules = self.get("CMAKE_MODULE_PATH").split(';').filter(|it| !it.is_empty());
                let names = modules.map(|folder| format!("{folder}/{name}.cmake"));
                let mut names = names.chain([name.to_string()]).map(|name| self.path(&name));
                if let Some(path) = names.find(|path| self.loader.find(path).is_some()) {
                    self.read(&path);
                }
            }
            ("add_subdirectory", [name, ..]) if self.budget.spend(64 * self.variables.len()) => {
                let (folder, outer) = (self.path(name), self.variables.clone());
                self.set("CMAKE_CURRENT_SOURCE_DIR", format!("{TOP}/{}", folder.slashed()));
                self.read(&folder.join("CMakeLists.txt"));
                self.variables = outer;
            }
            ("add_qvm", _) => self.add_module(&words),
            _ => {}
        }
    }

    fn add_module(&mut self, words: &[&str]) {
        let module = after(&["OUTPUT_NAME", "TARGET"], words).chain(words.first().copied()).next();
        let sources = after(&["SOURCES", "SRCS"], words).map(|name| self.path(name));
        let sources = Vec::from_iter(sources.filter(|path| Language::is_linkable(path)));
        let own = after(&["DEFINITIONS", "DEFINES"], words).map(|text| format!("-D{text}"));
        let common = self.common_flags.iter().filter(|word| word.starts_with("-D")).cloned();
        // The flags pass through a shell.
        let line = Vec::from_iter(common.chain(own)).join(" ");
        let command = Command::all_in(&format!("lcc {line}"), Path::new("")).pop();
        let recipe = Recipe {
            module: module.unwrap_or_default().into(),
            sources: super::existing(self.loader, &sources),
            options: command.map_or(Options::new(), |command| command.macros()),
            is_retail: self.common_flags.iter().any(|word| word == "-vq3"),
        };
        let folder: PathBuf = after(&["OUTPUT_DIRECTORY"], words).collect();
        super::add(&mut self.variants, &self.script, &folder, recipe);
    }

    /// A test that is not known here, such as `MATCHES`, fails.
    fn holds(&self, condition: &[String]) -> bool {
        let value = |word: &String| self.variables.get(word).unwrap_or(word).clone();
        let test = |words: &[String]| {
            let negations = words.iter().take_while(|word| *word == "NOT").count();
            let holds = match &words[negations..] {
                [word] if self.variables.contains_key(word) => {
                    !["", "0", "OFF", "NO", "FALSE", "N"].contains(&&*value(word).to_uppercase())
                }
                [word] => ["1", "ON", "YES", "TRUE", "Y"].contains(&&*word.to_uppercase()),
                [test, name] if test == "DEFINED" => self.variables.contains_key(name),
                [a, test, b] if test == "STREQUAL" => value(a) == value(b),
                _ => false,
            };
            holds == (negations % 2 == 0)
        };
        condition.split(|word| word == "OR").any(|all| all.split(|word| word == "AND").all(test))
    }

    /// With variables replaced, and the lists that are not in quotes taken apart.
    fn arguments(&mut self, written: &[&str]) -> Vec<String> {
        let mut arguments = Vec::new();
        for word in written {
            let quoted = word.strip_prefix('"').and_then(|word| word.strip_suffix('"'));
            let (mut text, mut open) = (String::new(), Vec::new());
            let mut characters = quoted.unwrap_or(word).chars();
            while let Some(c) = characters.next() {
                match c {
                    '\\' => text.extend(characters.next()),
                    '$' if characters.as_str().starts_with('{') => {
                        characters.next();
                        open.push(text.len());
                    }
                    '}' if let Some(start) = open.pop() => {
                        let name = text.split_off(start);
                        if self.budget.spend(self.get(&name).len()) {
                            text += self.get(&name);
                        }
                    }
                    _ => text.push(c),
                }
            }
            match quoted {
                Some(_) => arguments.push(text),
                None => {
                    arguments.extend(text.split(';').filter(|it| !it.is_empty()).map(String::from))
                }
            }
        }
        arguments
    }

    fn path(&self, name: &str) -> PathBuf {
        let here = if name.starts_with(TOP) { "" } else { self.get("CMAKE_CURRENT_SOURCE_DIR") };
        let path = format!("{here}/{name}").replace(TOP, "");
        normalize(Path::new(path.trim_start_matches('/')))
    }

    fn get(&self, name: &str) -> &str {
        self.variables.get(name).map_or("", String::as_str)
    }

    fn set(&mut self, name: &str, value: String) {
        if self.budget.spend(value.len()) {
            self.variables.insert(name.into(), value);
        }
    }
}

/// The words that follow one of some keywords of `add_qvm` or `project`, up to the next keyword.
fn after<'a>(keywords: &'a [&str], words: &'a [&str]) -> impl Iterator<Item = &'a str> {
    const ALL: [&str; 7] =
        ["DEFINES", "DEFINITIONS", "OUTPUT_DIRECTORY", "OUTPUT_NAME", "SOURCES", "SRCS", "TARGET"];
    let rest = words.iter().skip_while(|word| !keywords.contains(word)).skip(1);
    rest.take_while(|word| !ALL.contains(word)).copied()
}

fn calls(mut text: &str) -> Vec<Call<'_>> {
    let (mut calls, mut name, mut depth) = (Vec::<Call<'_>>::new(), "", 0usize);
    while let Some(token) = next_token(&mut text) {
        match token {
            "(" if depth == 0 => calls.push((name.to_lowercase(), Vec::new())),
            "(" | ")" => {}
            _ if token.starts_with('#') => {}
            _ if depth == 0 => name = token,
            _ => calls.last_mut().into_iter().for_each(|(_, arguments)| arguments.push(token)),
        }
        depth = (depth + usize::from(token == "(")).saturating_sub(usize::from(token == ")"));
    }
    calls
}

/// A bracket, a comment or a word, within which there may be quotes.
fn next_token<'a>(text: &mut &'a str) -> Option<&'a str> {
    let rest = text.trim_start();
    let (mut is_quoted, mut is_escaped) = (false, false);
    let ends_word = |c: char| {
        let is_plain = !std::mem::replace(&mut is_escaped, false);
        is_escaped = is_plain && c == '\\';
        is_quoted ^= is_plain && c == '"';
        is_plain && !is_quoted && (c.is_whitespace() || c == '(' || c == ')')
    };
    let end = match rest.chars().next()? {
        '(' | ')' => Some(1),
        '#' => bracket_comment_end(rest).or_else(|| rest.find('\n')),
        _ => rest.find(ends_word),
    };
    let token;
    (token, *text) = rest.split_at(end.unwrap_or(rest.len()));
    Some(token)
}

/// The end of the comment that `text` starts with, if it is one like `#[[ ]]` or `#[==[ ]==]`.
fn bracket_comment_end(text: &str) -> Option<usize> {
    let inner = text.strip_prefix("#[")?;
    let (signs, body) = inner.split_at(inner.find(|c| c != '=')?);
    let closer = format!("]{signs}]");
    body.starts_with('[').then(|| text.find(&closer).map_or(text.len(), |at| at + closer.len()))
}
