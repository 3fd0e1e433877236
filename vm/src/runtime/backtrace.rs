//! Where a module was.

use std::fmt;

use crate::bytecode::CodeAddress;
use crate::module::Module;
use crate::symbols::{SourceLine, function_label};

/// Runaway recursion leaves a million frames; the innermost tell the story.
const MAX_FRAMES: usize = 48;

/// One guest function in a [`Backtrace`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The instruction that it was running.
    pub at: CodeAddress,
    /// Its first instruction.
    pub entry: CodeAddress,
    /// Its name, if the module has symbols.
    pub name: Option<String>,
    /// The line that it was running, if the module has a debug file.
    pub line: Option<SourceLine>,
}

impl Frame {
    fn new(module: &Module, at: CodeAddress) -> Self {
        let entry = module.function_at(at).map_or(at, |function| function.entry);
        let name = module.symbols().and_then(|symbols| symbols.function(entry));
        let line = module.symbols().and_then(|symbols| symbols.line(at));
        Self { at, entry, name: name.map(str::to_owned), line: line.cloned() }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&function_label(self.name.as_deref(), self.entry))?;
        match &self.line {
            Some(line) => write!(f, " at {line}"),
            None => write!(f, " (instruction {})", self.at),
        }
    }
}

/// The guest's call stack, innermost first. It displays as one indented line per frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Backtrace {
    frames: Vec<Frame>,
    omitted: usize,
}

impl Backtrace {
    /// The frames. Of a very deep stack, only the innermost are kept.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    pub(crate) fn extend(&mut self, module: &Module, stack: impl IntoIterator<Item = CodeAddress>) {
        let mut stack = stack.into_iter();
        let room = MAX_FRAMES - self.frames.len();
        self.frames.extend(stack.by_ref().take(room).map(|at| Frame::new(module, at)));
        self.omitted += stack.count();
    }
}

impl fmt::Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, frame) in self.frames.iter().enumerate() {
            writeln!(f, "{depth:4}: {frame}")?;
        }
        if self.omitted > 0 {
            writeln!(f, "      ... and {} more", self.omitted)?;
        }
        Ok(())
    }
}
