//! The console: its queue of commands, and the commands that both sides' engines know.

use std::collections::VecDeque;

use super::Services;
use super::cvars::flags;
use crate::error::{Misuse, Stop};
use crate::files::Name;
use crate::limits;
use crate::text::{Words, leading_integer};

/// Text waiting to be run as commands.
#[derive(Default)]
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

    pub(crate) fn start_frame(&mut self) {
        self.waiting = self.waiting.saturating_sub(1);
        self.taken_this_frame = 0;
    }

    /// The next command of this frame. It ends at a newline, or at `;` outside quotes and comments.
    pub(crate) fn next(&mut self) -> Result<Option<Vec<u8>>, Misuse> {
        if self.waiting > 0 || self.text.is_empty() {
            return Ok(None);
        }
        self.taken_this_frame += 1;
        limits::COMMANDS_PER_FRAME.check(self.taken_this_frame)?;
        let (mut line, mut quoted, mut comment) = (Vec::new(), false, false);
        while let Some(byte) = self.text.pop_front() {
            match byte {
                b'\n' | b'\r' => break,
                b';' if !quoted && !comment => break,
                b'"' => quoted = !quoted,
                b'/' if !quoted && line.ends_with(b"/") => comment = true,
                _ => {}
            }
            line.push(byte);
        }
        Ok(Some(line))
    }
}

impl Services {
    /// Makes `line` the current command, and runs it if it is about cvars or the queue.
    ///
    /// Returns false if it is for someone else.
    pub(crate) fn run_command(&mut self, line: &[u8]) -> Result<bool, Stop> {
        self.words = Words::split(line);
        let Self { words, cvars, queue, .. } = self;
        let name = words.get(1);
        let (name, value, flag) = match &words.verb()[..] {
            b"" | b"echo" => return Ok(true),
            b"wait" => {
                queue.waiting = leading_integer(name).max(1).unsigned_abs();
                return Ok(true);
            }
            b"vstr" => {
                return Ok(queue.insert(cvars.get(name).unwrap_or_default()).map(|()| true)?);
            }
            b"exec" | b"execq" => return self.queue_file().map(|()| true),
            b"set" | b"seta" | b"sets" | b"setu" if words.len() < 3 => return Ok(true),
            b"set" | b"seta" => (name, words.join_from(2), 0),
            b"sets" => (name, words.join_from(2), flags::SERVERINFO),
            b"setu" => (name, words.join_from(2), flags::USERINFO),
            b"toggle" => (name, vec![b'0' + u8::from(cvars.integer(name) == 0)], 0),
            b"reset" => (name, cvars.default(name).unwrap_or_default(), 0),
            verb if cvars.get(verb).is_none() => return Ok(false),
            _ if words.len() == 1 => return Ok(true),
            _ => (words.get(0), words.join_from(1), 0),
        };
        cvars.admit(name, &value)?;
        cvars.request(name, &value);
        if flag != 0 {
            cvars.register(name, &value, flag);
        }
        Ok(true)
    }

    fn queue_file(&mut self) -> Result<(), Stop> {
        let name = self.words.get(1);
        let extension: &[u8] = if name.contains(&b'.') { b"" } else { b".cfg" };
        if let Some(name) = Name::from_module(&[name, extension].concat())
            && let Some(text) = self.files.read_whole(&name)?
        {
            self.queue.insert(&text)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Setup, Side};

    /// Runs one frame's commands, and returns those that were for someone else.
    fn frame(services: &mut Services) -> Result<Vec<String>, Stop> {
        let mut others = Vec::new();
        services.queue.start_frame();
        while let Some(line) = services.queue.next()? {
            if !services.run_command(&line)? {
                others.push(String::from_utf8(line).unwrap());
            }
        }
        Ok(others)
    }

    fn queued(text: &str) -> Services {
        let mut services = Services::new(&Setup::default(), Side::Game);
        services.queue.append(text.as_bytes()).unwrap();
        services
    }

    #[test]
    fn the_queue_splits_expands_and_waits() {
        let mut services = queued("set a \"x;y\"\nvstr a;z // no;split\nwait;a 5;w");
        assert_eq!(frame(&mut services).unwrap(), ["x", "y", "z // no;split"]);
        assert_eq!(frame(&mut services).unwrap(), ["w"]);
        assert_eq!(services.cvars.integer(b"a"), 5);
    }

    #[test]
    fn commands_that_feed_themselves_are_stopped() {
        for text in ["set a \"vstr a\"; vstr a", "set a \"vstr a; vstr a; vstr a; vstr a\"; vstr a"]
        {
            assert!(matches!(frame(&mut queued(text)), Err(Stop::Misuse(Misuse::Over(_)))));
        }
    }
}
