//! The console's queue of commands.

use std::collections::VecDeque;

use crate::error::Misuse;
use crate::limits;

/// Text waiting to be run as commands.
#[derive(Clone, Default)]
pub(crate) struct CommandQueue {
    text: VecDeque<u8>,
    /// Frames to let pass, after a `wait`.
    waiting: u32,
    taken_this_frame: usize,
}

impl CommandQueue {
    /// Adds text at the back. Without a newline it joins whatever comes next.
    pub(crate) fn append(&mut self, text: &[u8]) -> Result<(), Misuse> {
        limits::COMMAND_TEXT.check(self.text.len() + text.len())?;
        self.text.extend(text);
        Ok(())
    }

    /// Adds whole commands at the front.
    pub(crate) fn insert(&mut self, text: &[u8]) -> Result<(), Misuse> {
        self.append(&[text, b"\n"].concat())?;
        self.text.rotate_right(text.len() + 1);
        Ok(())
    }

    /// Adds a line that was typed, which joins no unfinished one.
    pub(crate) fn append_typed(&mut self, text: &str) -> Result<(), Misuse> {
        self.append(format!("\n{text}\n").as_bytes())
    }

    pub(super) fn wait(&mut self, frames: u32) {
        self.waiting = frames;
    }

    pub(crate) fn start_frame(&mut self) {
        self.waiting = self.waiting.saturating_sub(1);
        self.taken_this_frame = 0;
    }

    /// The next command of this frame. It ends at a newline, at `;` outside quotes and comments,
    /// or with a `/* */` comment, which may span lines.
    pub(crate) fn next(&mut self) -> Result<Option<Vec<u8>>, Misuse> {
        if self.waiting > 0 || self.text.is_empty() {
            return Ok(None);
        }
        self.taken_this_frame += 1;
        limits::COMMANDS_PER_FRAME.check(self.taken_this_frame)?;
        Ok(Some(self.take_line()))
    }

    fn take_line(&mut self) -> Vec<u8> {
        enum Within {
            Words,
            Quotes,
            LineComment,
            BlockComment,
        }
        let (mut line, mut within) = (Vec::new(), Within::Words);
        while let Some(byte) = self.text.pop_front() {
            within = match (within, line.last(), byte) {
                (Within::BlockComment, Some(b'*'), b'/') => break,
                (Within::BlockComment, ..) => Within::BlockComment,
                (_, _, b'\n' | b'\r') | (Within::Words, _, b';') => break,
                (Within::Words, _, b'"') => Within::Quotes,
                (Within::Quotes, _, b'"') => Within::Words,
                (Within::Words, Some(b'/'), b'/') => Within::LineComment,
                (Within::Words, Some(b'/'), b'*') => Within::BlockComment,
                (unchanged, ..) => unchanged,
            };
            line.push(byte);
        }
        line
    }
}
