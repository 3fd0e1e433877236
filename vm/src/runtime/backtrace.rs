//! Where a module was.

use std::collections::HashSet;
use std::fmt;

use crate::bytecode::CodeAddress;
use crate::module::Module;
use crate::symbols::{SourceLine, function_label};

/// Runaway recursion leaves a million frames. Its two ends tell the story.
const INNERMOST: usize = 48;
const OUTERMOST: usize = 24;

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

/// The guest's call stack, innermost first. It displays as one indented line per frame, but of a very
/// deep stack it shows only the two ends, with their repeats folded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Backtrace {
    innermost: Vec<Frame>,
    /// How many lie between the two ends.
    omitted: usize,
    outermost: Vec<Frame>,
}

/// A line of a [`Backtrace`].
#[derive(Clone, Copy, Debug)]
enum Line<'a> {
    /// A frame, and how many lie within it.
    Frame(usize, &'a Frame),
    /// This many frames are left out.
    Folded(usize),
}

impl Backtrace {
    /// The frames. Of a very deep stack, only the innermost.
    pub fn frames(&self) -> &[Frame] {
        &self.innermost
    }

    /// What it displays, without the frames' numbers.
    #[doc(hidden)]
    pub fn to_lines(&self) -> Vec<String> {
        self.lines().iter().map(Line::to_string).collect()
    }

    fn lines(&self) -> Vec<Line<'_>> {
        let outer = (self.innermost.len() + self.omitted..).zip(&self.outermost);
        let (mut lines, mut shown, mut next) = (Vec::new(), HashSet::new(), 0);
        let mut kept = self.innermost.iter().enumerate().chain(outer).peekable();
        while let Some((depth, frame)) = kept.next() {
            if shown.insert(frame.at) || self.outermost.is_empty() || kept.peek().is_none() {
                lines.extend((depth > next).then(|| Line::Folded(depth - next)));
                lines.push(Line::Frame(depth, frame));
                next = depth + 1;
            }
        }
        lines
    }

    /// Adds outer frames: `depth` of them, each at the instruction that `at` gives, innermost first.
    /// It takes the same time however many there are.
    pub(crate) fn extend(
        &mut self,
        module: &Module,
        depth: usize,
        at: impl Fn(usize) -> CodeAddress,
    ) {
        let frame = |index| Frame::new(module, at(index));
        let inner_end = depth.min(INNERMOST - self.innermost.len());
        let outer_start = inner_end.max(depth.saturating_sub(OUTERMOST));
        self.innermost.extend((0..inner_end).map(frame));
        self.outermost.extend((outer_start..depth).map(frame));
        let surplus = self.outermost.len().saturating_sub(OUTERMOST);
        self.outermost.drain(..surplus);
        self.omitted += outer_start - inner_end + surplus;
    }
}

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Frame(_, frame) => frame.fmt(f),
            Self::Folded(count) => write!(f, "... {count} more"),
        }
    }
}

impl fmt::Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|line| match line {
            Line::Frame(depth, _) => writeln!(f, "{depth:4}: {line}"),
            Line::Folded(_) => writeln!(f, "      {line}"),
        })
    }
}
