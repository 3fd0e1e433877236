//! The commands in a shell script, a batch file or a Makefile's recipe.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::c::Options;
use crate::files::{Language, folded, normalize};

/// No command is longer, unless a script doubles a variable again and again.
const LONGEST: usize = 1 << 16;

pub(in crate::project) struct Command {
    /// Where it runs.
    folder: PathBuf,
    words: Vec<String>,
}

impl Command {
    /// The commands of one line that starts in `folder`.
    pub(super) fn all_in(line: &str, folder: &Path) -> Vec<Self> {
        let line = line.trim_start_matches([' ', '\t', '@', '-', '+', '(']);
        let mut words = shlex::split(line).unwrap_or_default().into_iter().peekable();
        let (mut commands, mut folder) = (Vec::new(), folder.to_owned());
        while words.peek().is_some() {
            let mut command = Self { folder: folder.clone(), words: Vec::new() };
            for word in words.by_ref().take_while(|word| word != "&&" && word != "||") {
                command.words.push(word.trim_end_matches(';').into());
                if word.ends_with(';') {
                    break;
                }
            }
            match &command.words[..] {
                [cd, to, ..] if cd == "cd" => folder = command.path(to),
                _ => commands.push(command),
            }
        }
        commands
    }

    /// The arguments, if the program's name ends in `name`, as `q3lcc.exe` does in `lcc`.
    pub(super) fn arguments_of(&self, name: &str) -> Option<&[String]> {
        let words = self.words.strip_prefix(&["wine".into()]).unwrap_or(&self.words);
        let (program, arguments) = words.split_first()?;
        folded(program).trim_end_matches(".exe").ends_with(name).then_some(arguments)
    }

    pub(in crate::project) fn compiles(&self) -> bool {
        self.arguments_of("lcc").is_some()
    }

    pub(in crate::project) fn has(&self, word: &str) -> bool {
        self.words.iter().any(|other| other == word)
    }

    /// The `.c` and `.asm` files that it reads.
    pub(in crate::project) fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        let operands = self.words.array_windows().filter(|[before, _]| before != "-o");
        operands.map(|[_, word]| self.path(word)).filter(|path| Language::is_linkable(path))
    }

    /// What its `-D` and `-U` say.
    pub(in crate::project) fn macros(&self) -> Options {
        let is_name = |text: &str| text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        self.flags().fold(Options::new(), |options, flag| match flag {
            ("-D", text) if is_name(text) && text != "Q3_VM" => options.define(text),
            ("-U", name) if is_name(name) => options.undefine(name),
            _ => options,
        })
    }

    pub(super) fn include_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.flags().filter(|(flag, _)| *flag == "-I").map(|(_, folder)| self.path(folder))
    }

    /// The first two characters of each word, and the rest of it or else the next word.
    fn flags(&self) -> impl Iterator<Item = (&str, &str)> {
        self.words.iter().enumerate().filter_map(|(at, word)| {
            match word.trim_start_matches("-Wp").split_at_checked(2)? {
                (flag, "") => Some((flag, &**self.words.get(at + 1)?)),
                joined => Some(joined),
            }
        })
    }

    fn path(&self, word: &str) -> PathBuf {
        normalize(&self.folder.join(word))
    }
}

/// Every command of a script, whatever its conditions, and each that it keeps in a variable. Where
/// they run is not followed.
pub(in crate::project) fn commands(script: &str, is_batch: bool) -> Vec<Command> {
    let (mut variables, mut commands) = (HashMap::default(), Vec::new());
    let script = match is_batch {
        // Only before a quote is a backslash an escape.
        true => {
            Vec::from_iter(script.split("\\\"").map(|part| part.replace('\\', "/"))).join("\\\"")
        }
        false => script.replace("\\\n", " "),
    };
    for line in script.lines() {
        let line = substitute(line.trim_start_matches([' ', '\t', '@']), is_batch, &variables);
        let keyword = if is_batch { "set " } else { "export " };
        let rest = line.split_at_checked(keyword.len());
        let rest = rest.filter(|(first, _)| first.eq_ignore_ascii_case(keyword));
        let assignment = rest.map_or(&*line, |(_, rest)| rest).split_once('=');
        let command = match assignment.filter(|(name, _)| name.chars().all(is_in_name)) {
            Some((name, value)) => {
                let words = shlex::split(value).filter(|_| !is_batch);
                let value = words.map_or(value.into(), |words| words.join(" "));
                variables.insert(folded(name), value.clone());
                value
            }
            None => line,
        };
        commands.extend(Command::all_in(&command, Path::new("")));
    }
    commands
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Replaces each `%name%`, or each `$name` and `${name}`.
fn substitute(line: &str, is_batch: bool, variables: &HashMap<String, String>) -> String {
    let (mut done, mut rest) = (String::new(), line);
    while let Some((before, after)) = rest.split_once(if is_batch { '%' } else { '$' })
        && done.len() < LONGEST
    {
        let after = after.trim_start_matches('{');
        let (name, after) = after.split_at(after.find(|c| !is_in_name(c)).unwrap_or(after.len()));
        done.extend([before, variables.get(&folded(name)).map_or("", String::as_str)]);
        let is_argument = name.len() <= 1 && !name.starts_with(char::is_alphabetic);
        rest = after.strip_prefix(['%', '}']).filter(|_| !is_argument).unwrap_or(after);
    }
    done + rest
}
