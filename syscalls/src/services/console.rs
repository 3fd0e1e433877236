//! The console commands that both sides' engines know.

use super::{CvarFlags, Cvars, Services};
use crate::error::{Misuse, Stop};
use crate::files::Name;
use crate::text::{Words, leading_float, leading_integer};

/// Commands of the real engines that have no effect on a headless match. They must not reach a
/// module, which would take them for its own, or for chat.
const INERT: &str = "banaddr banclient banuser bind bindlist centerview clear cmdlist condump \
    cvarlist dumpuser echo heartbeat kick kickall kickbots messagemode messagemode2 messagemode3 \
    messagemode4 music play print record screenshot screenshotjpeg serverinfo snd_restart status \
    stopmusic stoprecord stopvideo systeminfo toggleconsole togglemenu unbind unbindall unset \
    vid_restart video writeconfig";

impl Services {
    /// Makes `line` the current command, and runs it if both sides' engines know it.
    ///
    /// Returns false if it is for someone else.
    pub(crate) fn run_command(&mut self, line: &[u8]) -> Result<bool, Stop> {
        self.words = Words::split(line);
        let Self { words, cvars, queue, .. } = self;
        let operand = words.get(1);
        match &words.verb()[..] {
            b"" => {}
            b"wait" if words.len() == 2 => {
                queue.wait(leading_integer(operand).try_into().unwrap_or(1))
            }
            b"wait" => queue.wait(1),
            b"vstr" => queue.insert(cvars.get(operand).unwrap_or_default())?,
            b"exec" | b"execq" => self.queue_file()?,
            b"set" | b"seta" => assign(cvars, words, 1, CvarFlags::empty())?,
            b"sets" => assign(cvars, words, 1, CvarFlags::SERVERINFO)?,
            b"setu" => assign(cvars, words, 1, CvarFlags::USERINFO)?,
            b"toggle" => toggle(cvars, words)?,
            b"reset" => {
                if let Some(default) = cvars.default_of(operand) {
                    cvars.request(operand, &default);
                }
            }
            verb if cvars.get(verb).is_some() => assign(cvars, words, 0, CvarFlags::empty())?,
            verb => return Ok(INERT.split(' ').any(|inert| inert.as_bytes() == verb)),
        }
        Ok(true)
    }

    fn queue_file(&mut self) -> Result<(), Stop> {
        let name = self.words.get(1);
        let extension: &[u8] = if name.contains(&b'.') { b"" } else { b".cfg" };
        if let Some(name) = Name::from_bytes(&[name, extension].concat())
            && let Some(text) = self.files.read_whole(&name)?
        {
            self.queue.insert(&text)?;
        }
        Ok(())
    }
}

/// Gives the cvar that word `at` names the words after it, if there are any.
fn assign(cvars: &mut Cvars, words: &Words, at: usize, flags: CvarFlags) -> Result<(), Misuse> {
    if words.len() > at + 1 {
        let (name, value) = (words.get(at), words.join_from(at + 1));
        cvars.admit(name, &value)?;
        cvars.request(name, &value);
        cvars.flag(name, flags);
    }
    Ok(())
}

/// `toggle NAME` switches between 0 and 1, and `toggle NAME A B…` goes round the values.
fn toggle(cvars: &mut Cvars, words: &Words) -> Result<(), Misuse> {
    let name = words.get(1);
    let now = cvars.get(name).unwrap_or_default();
    let value: &[u8] = match words.len() {
        2 if leading_float(now) == 0.0 => b"1",
        2 => b"0",
        len @ 4.. => {
            words.get((2..len - 1).find(|&at| words.get(at) == now).map_or(2, |at| at + 1))
        }
        _ => return Ok(()),
    };
    cvars.admit(name, value)?;
    cvars.request(name, value);
    Ok(())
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
    fn comments_and_the_engines_own_commands_reach_no_module() {
        let mut services = queued("/* no;\nnor this */ mine \"/*\"\nBind x y; kick allbots; also");
        assert_eq!(frame(&mut services).unwrap(), [" mine \"/*\"", " also"]);
    }

    #[test]
    fn toggling_goes_round_the_values() {
        let mut services = queued(&"toggle a 5 6 7; wait\n".repeat(4));
        for value in [5, 6, 7, 5] {
            frame(&mut services).unwrap();
            assert_eq!(services.cvars.integer(b"a"), value);
        }
    }

    #[test]
    fn commands_that_feed_themselves_are_stopped() {
        for text in ["set a \"vstr a\"; vstr a", "set a \"vstr a; vstr a; vstr a; vstr a\"; vstr a"]
        {
            assert!(matches!(frame(&mut queued(text)), Err(Stop::Misuse(Misuse::Over(_)))));
        }
    }
}
