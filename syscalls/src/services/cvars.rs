//! Console variables.

use std::collections::HashMap;
use std::mem::offset_of;

use qvmkit_vm::Memory;

use crate::abi::VmCvar;
use crate::error::Misuse;
use crate::limits;
use crate::text::{copy_text, info_string, leading_float, leading_integer, lossy};
use crate::traps::Ptr;

/// The flags of a cvar that mean something to a headless host.
pub(crate) mod flags {
    pub(crate) const USERINFO: u32 = 2;
    pub(crate) const SERVERINFO: u32 = 4;
    pub(crate) const SYSTEMINFO: u32 = 8;
    pub(crate) const INIT: u32 = 16;
    pub(crate) const LATCH: u32 = 32;
    pub(crate) const READ_ONLY: u32 = 64;
    pub(crate) const CHEAT: u32 = 512;
}

#[derive(Default)]
struct Cvar {
    name: Vec<u8>,
    text: Vec<u8>,
    /// What the first registration gave.
    default: Option<Vec<u8>>,
    /// What the console asked for, to take effect at the next registration.
    latched: Option<Vec<u8>>,
    flags: u32,
    changes: i32,
}

/// One side's cvars. A module's handle is a position in the list.
pub(crate) struct Cvars {
    list: Vec<Cvar>,
    /// By name in lower case.
    handles: HashMap<Vec<u8>, usize>,
    /// The flags of all that have changed since they were last asked about.
    changed: u32,
}

impl Cvars {
    pub(crate) fn new(settings: &[(String, String)]) -> Self {
        let mut cvars = Self { list: Vec::new(), handles: HashMap::new(), changed: 0 };
        // Stock games update structs that they never registered, and so read whatever has handle 0.
        cvars.register(b"sv_cheats", b"0", flags::SYSTEMINFO | flags::READ_ONLY);
        for (name, value) in settings {
            cvars.set(name.as_bytes(), value.as_bytes());
        }
        cvars
    }

    /// Checks that a module or its console may store this.
    pub(crate) fn admit(&self, name: &[u8], value: &[u8]) -> Result<(), Misuse> {
        limits::CVAR_NAME.check(name.len())?;
        limits::CVAR_VALUE.check(value.len())?;
        Ok(limits::CVARS.check(self.list.len() + usize::from(self.handle(name).is_none()))?)
    }

    pub(crate) fn get(&self, name: &[u8]) -> Option<&[u8]> {
        Some(&self.list[self.handle(name)?].text)
    }

    pub(crate) fn integer(&self, name: &[u8]) -> i32 {
        self.get(name).map_or(0, leading_integer)
    }

    /// Creates a cvar or adds flags to it, and returns its handle.
    pub(crate) fn register(&mut self, name: &[u8], default: &[u8], flags: u32) -> usize {
        let handle = self.handle(name).unwrap_or_else(|| self.create(name, default));
        let cvar = &mut self.list[handle];
        cvar.default.get_or_insert_with(|| default.to_vec());
        self.changed |= flags & !cvar.flags;
        cvar.flags |= flags;
        if let Some(latched) = cvar.latched.take() {
            self.store(handle, &latched);
        }
        handle
    }

    /// Sets a cvar at once, whatever its flags.
    pub(crate) fn set(&mut self, name: &[u8], value: &[u8]) {
        let handle = self.handle(name).unwrap_or_else(|| self.create(name, value));
        self.store(handle, value);
    }

    /// Sets a cvar as a player at the console does, whom its flags may refuse or keep waiting.
    pub(crate) fn request(&mut self, name: &[u8], value: &[u8]) {
        let Some(handle) = self.handle(name) else { return self.set(name, value) };
        let cheats = if self.integer(b"sv_cheats") == 0 { flags::CHEAT } else { 0 };
        let cvar = &mut self.list[handle];
        if cvar.flags & (flags::READ_ONLY | flags::INIT | cheats) != 0 {
            return;
        }
        match cvar.flags & flags::LATCH {
            0 => self.store(handle, value),
            _ => cvar.latched = Some(value.to_vec()),
        }
    }

    /// Puts a cvar back to its default at once.
    pub(crate) fn restore(&mut self, name: &[u8]) {
        if let Some(default) = self.default(name) {
            self.set(name, &default);
        }
    }

    pub(crate) fn default(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.list[self.handle(name)?].default.clone()
    }

    /// Has a cvar with this flag changed since the last time of asking?
    pub(crate) fn take_change(&mut self, flag: u32) -> bool {
        let changed = self.changed & flag != 0;
        self.changed &= !flag;
        changed
    }

    /// The cvars with this flag, as an info string.
    pub(crate) fn info(&self, flag: u32) -> Vec<u8> {
        let room = if flag == flags::SYSTEMINFO { 8191 } else { 1023 };
        let flagged = self.list.iter().filter(|cvar| cvar.flags & flag != 0);
        info_string(flagged.map(|cvar| (&cvar.name[..], &cvar.text[..])), room)
    }

    /// Brings a module's copy up to date. Modules ask for each of theirs every frame.
    pub(crate) fn update(&self, memory: &mut Memory, copy: Ptr<VmCvar>) -> Result<(), Misuse> {
        let head = &copy.bytes().get(memory)[..offset_of!(VmCvar, value)];
        let [handle, changes]: [i32; 2] = bytemuck::pod_read_unaligned(head);
        let handle = Misuse::index("cvar handle", handle, self.list.len())?;
        if self.list[handle].changes == changes {
            Ok(())
        } else {
            self.copy_out(handle, memory, copy)
        }
    }

    pub(crate) fn copy_out(
        &self,
        handle: usize,
        memory: &mut Memory,
        to: Ptr<VmCvar>,
    ) -> Result<(), Misuse> {
        let Cvar { name, text, changes, .. } = &self.list[handle];
        let (value, integer) = (leading_float(text), leading_integer(text));
        let mut copy =
            VmCvar { handle: handle as i32, changes: *changes, value, integer, text: [0; _] };
        if copy_text(&mut copy.text, text) < text.len() {
            let (name, len) = (lossy(name), text.len());
            return Err(Misuse::other(format!(
                "{name} holds {len} bytes, too many for a vmCvar_t"
            )));
        }
        to.write(memory, &copy);
        Ok(())
    }

    fn handle(&self, name: &[u8]) -> Option<usize> {
        let mut buffer = [0; limits::CVAR_NAME.most];
        let key = buffer.get_mut(..name.len())?;
        key.copy_from_slice(name);
        key.make_ascii_lowercase();
        self.handles.get(&*key).copied()
    }

    fn create(&mut self, name: &[u8], value: &[u8]) -> usize {
        self.handles.insert(name.to_ascii_lowercase(), self.list.len());
        self.list.push(Cvar {
            name: name.to_vec(),
            text: value.to_vec(),
            changes: 1,
            ..Cvar::default()
        });
        self.list.len() - 1
    }

    fn store(&mut self, handle: usize, value: &[u8]) {
        let cvar = &mut self.list[handle];
        cvar.latched = None;
        if cvar.text != value {
            value.clone_into(&mut cvar.text);
            cvar.changes = cvar.changes.wrapping_add(1);
            self.changed |= cvar.flags;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registering_keeps_an_earlier_value_under_any_case() {
        let mut cvars = Cvars::new(&[("G_Speed".into(), "400".into())]);
        cvars.register(b"g_speed", b"320", flags::SERVERINFO);
        assert_eq!(cvars.integer(b"G_SPEED"), 400);
        assert_eq!(cvars.default(b"g_speed").unwrap(), b"320");
        assert_eq!(cvars.info(flags::SERVERINFO), br"\G_Speed\400");
    }

    #[test]
    fn the_console_obeys_flags_and_modules_do_not() {
        let mut cvars = Cvars::new(&[]);
        for flag in [flags::READ_ONLY, flags::INIT, flags::CHEAT, flags::LATCH] {
            let name = format!("flag{flag}").into_bytes();
            cvars.register(&name, b"1", flag);
            cvars.request(&name, b"2");
            assert_eq!(cvars.integer(&name), 1);
            cvars.register(&name, b"1", flag);
            assert_eq!(cvars.integer(&name), if flag == flags::LATCH { 2 } else { 1 });
            cvars.set(&name, b"3");
            assert_eq!(cvars.integer(&name), 3);
        }
    }

    #[test]
    fn a_change_is_told_once_and_only_if_the_text_differs() {
        let mut cvars = Cvars::new(&[]);
        cvars.register(b"a", b"1", flags::SERVERINFO);
        assert!(cvars.take_change(flags::SERVERINFO));
        cvars.set(b"a", b"1");
        assert!(!cvars.take_change(flags::SERVERINFO));
        cvars.set(b"a", b"2");
        assert!(cvars.take_change(flags::SERVERINFO));
    }
}
