//! Console variables.

use std::mem::{self, offset_of};
use std::ops::RangeInclusive;

use bitflags::bitflags;
use foldhash::HashMap;
use qvmkit_vm::{Address, Memory};

use crate::abi::VmCvar;
use crate::error::Misuse;
use crate::limits;
use crate::text::{InfoFormat, copy_text, leading_float, leading_integer, lossy};
use crate::traps::Ptr;

bitflags! {
    /// The flags of a cvar that mean something to a headless host.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct CvarFlags: u32 {
        const ARCHIVE = 1;
        const USERINFO = 2;
        const SERVERINFO = 4;
        const SYSTEMINFO = 8;
        const INIT = 16;
        const LATCH = 32;
        const READ_ONLY = 64;
        const CHEAT = 512;
    }
}

impl CvarFlags {
    /// Old games ask for cvars that are both saved and read-only, and engines let those be set.
    pub(super) fn from_module(bits: u32) -> Self {
        let flags = Self::from_bits_truncate(bits);
        if flags.contains(Self::ARCHIVE) { flags - Self::READ_ONLY } else { flags }
    }
}

#[derive(Clone, Default)]
struct Cvar {
    name: Vec<u8>,
    text: Vec<u8>,
    default: Vec<u8>,
    /// What the console asked for, to take effect at the next registration.
    latched: Option<Vec<u8>>,
    flags: CvarFlags,
    /// The user made it, and no code has yet said what it is.
    is_unclaimed: bool,
    /// Likewise, but the systeminfo made it.
    is_from_server: bool,
    changes: i32,
    /// Where a module keeps its `vmCvar_t`.
    copy: Option<Address>,
}

/// A cvar of which a module keeps a copy, and which its user may set.
#[derive(Clone, Debug)]
pub struct RegisteredCvar {
    /// Its name.
    pub name: String,
    /// Its value.
    pub text: String,
    /// Whether it has the flag `CVAR_SYSTEMINFO`.
    pub is_in_systeminfo: bool,
    copy: Address,
}

impl RegisteredCvar {
    /// Where the copy has the value as a float, as an integer and as text.
    pub fn addresses(&self) -> [Address; 3] {
        [offset_of!(VmCvar, value), offset_of!(VmCvar, integer), offset_of!(VmCvar, text)]
            .map(|offset| Address(self.copy.0 + offset as u32))
    }
}

/// One side's cvars. A module's handle is a position in the list.
#[derive(Clone, Default)]
pub(crate) struct Cvars {
    list: Vec<Cvar>,
    /// By name in lower case.
    handles: HashMap<Vec<u8>, usize>,
    /// The flags of all that have changed since they were last asked about.
    changed: CvarFlags,
}

impl Cvars {
    /// Sets a cvar as `+set` does, before any module has run.
    pub(super) fn preset(&mut self, name: &[u8], value: &[u8]) {
        match self.handle(name) {
            Some(handle) => self.store(handle, value),
            None => self.request(name, value),
        }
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

    /// How often a cvar has been changed, or given a value that is still latched.
    pub(crate) fn changes(&self, name: &[u8]) -> i32 {
        self.handle(name).map_or(0, |handle| self.list[handle].changes)
    }

    /// Creates a cvar or adds flags to it, and returns its handle.
    pub(crate) fn register(&mut self, name: &[u8], default: &[u8], flags: CvarFlags) -> usize {
        let handle = self.handle(name).unwrap_or_else(|| self.create(name, default));
        let cvar = &mut self.list[handle];
        cvar.is_from_server = false;
        let was_unclaimed = mem::take(&mut cvar.is_unclaimed);
        if was_unclaimed || cvar.default.is_empty() {
            default.clone_into(&mut cvar.default);
        }
        if was_unclaimed && flags.contains(CvarFlags::READ_ONLY) {
            cvar.latched = Some(default.to_vec());
        }
        if let Some(latched) = cvar.latched.take() {
            self.store(handle, &latched);
        }
        self.flag(name, flags);
        handle
    }

    /// Adds flags to a cvar, if there is one of that name.
    pub(super) fn flag(&mut self, name: &[u8], flags: CvarFlags) {
        if let Some(handle) = self.handle(name) {
            self.changed |= flags - self.list[handle].flags;
            self.list[handle].flags |= flags;
        }
    }

    /// Sets a cvar at once, whatever its flags.
    pub(crate) fn set(&mut self, name: &[u8], value: &[u8]) {
        let handle = self.handle(name).unwrap_or_else(|| self.create(name, value));
        self.list[handle].is_unclaimed = false;
        self.store(handle, value);
    }

    /// Sets a client's cvar from the systeminfo. ioquake3 refuses that for one which the engine or
    /// cgame has registered without the flag.
    pub(crate) fn impose(&mut self, name: &[u8], value: &[u8]) {
        /// The first cgames lacked the flag on these.
        const EXEMPT: [&[u8]; 3] = [b"g_synchronousClients", b"pmove_fixed", b"pmove_msec"];
        let Some(handle) = self.handle(name) else {
            let handle = self.create(name, value);
            self.list[handle].is_from_server = true;
            return;
        };
        let Cvar { flags, is_unclaimed, is_from_server, .. } = self.list[handle];
        if flags.contains(CvarFlags::SYSTEMINFO)
            || is_unclaimed
            || is_from_server
            || EXEMPT.iter().any(|exempt| exempt.eq_ignore_ascii_case(name))
        {
            self.set(name, value);
            self.list[handle].is_from_server |= is_unclaimed;
        }
    }

    /// Puts the cheat cvars back to their defaults, unless the server allows cheats.
    pub(crate) fn reset_cheats(&mut self) {
        if self.integer(b"sv_cheats") != 0 {
            return;
        }
        for handle in 0..self.list.len() {
            if self.list[handle].flags.contains(CvarFlags::CHEAT) {
                self.store(handle, &self.list[handle].default.clone());
            }
        }
    }

    /// Sets a cvar as a player at the console does, whom its flags may refuse or keep waiting.
    pub(super) fn request(&mut self, name: &[u8], value: &[u8]) {
        let Some(handle) = self.handle(name) else {
            let handle = self.create(name, value);
            self.list[handle].is_unclaimed = true;
            return;
        };
        let mut refusing = CvarFlags::READ_ONLY | CvarFlags::INIT;
        refusing.set(CvarFlags::CHEAT, self.integer(b"sv_cheats") == 0);
        let cvar = &mut self.list[handle];
        if cvar.flags.intersects(refusing) {
            return;
        }
        if !cvar.flags.contains(CvarFlags::LATCH) || cvar.text == value {
            self.store(handle, value);
        } else if cvar.latched.as_deref() != Some(value) {
            cvar.latched = Some(value.to_vec());
            // Games watch the count to learn that a restart is needed.
            cvar.changes = cvar.changes.wrapping_add(1);
        }
    }

    /// Applies the value that the console has latched, and keeps the number within `range`.
    pub(crate) fn settle(&mut self, name: &[u8], range: RangeInclusive<i32>) -> i32 {
        self.register(name, b"", CvarFlags::empty());
        let value = self.integer(name).clamp(*range.start(), *range.end());
        if value != self.integer(name) {
            self.set(name, value.to_string().as_bytes());
        }
        value
    }

    /// Puts a cvar back to its default at once.
    pub(super) fn restore(&mut self, name: &[u8]) {
        if let Some(default) = self.default_of(name) {
            self.set(name, &default);
        }
    }

    pub(super) fn default_of(&self, name: &[u8]) -> Option<Vec<u8>> {
        Some(self.list[self.handle(name)?].default.clone())
    }

    /// Has a cvar with this flag changed since the last time of asking?
    pub(crate) fn take_change(&mut self, flag: CvarFlags) -> bool {
        let changed = self.changed.contains(flag);
        self.changed.remove(flag);
        changed
    }

    /// The cvars with this flag, as an info string.
    pub(crate) fn info(&self, flag: CvarFlags) -> Vec<u8> {
        let format =
            if flag == CvarFlags::SYSTEMINFO { InfoFormat::BIG } else { InfoFormat::SMALL };
        format.write(self.flagged(flag))
    }

    /// The names and values of the cvars with this flag, the oldest first.
    pub(crate) fn flagged(&self, flag: CvarFlags) -> impl Iterator<Item = (&[u8], &[u8])> {
        let flagged = self.list.iter().filter(move |cvar| cvar.flags.contains(flag));
        flagged.map(|cvar| (&cvar.name[..], &cvar.text[..]))
    }

    pub(crate) fn registered(&self) -> impl Iterator<Item = RegisteredCvar> {
        let fixed = CvarFlags::READ_ONLY | CvarFlags::INIT;
        self.list.iter().filter(move |cvar| !cvar.flags.intersects(fixed)).filter_map(|cvar| {
            Some(RegisteredCvar {
                copy: cvar.copy?,
                name: lossy(&cvar.name),
                text: lossy(&cvar.text),
                is_in_systeminfo: cvar.flags.contains(CvarFlags::SYSTEMINFO),
            })
        })
    }

    /// Gives a module its copy.
    pub(super) fn attach(
        &mut self,
        handle: usize,
        memory: &mut Memory,
        copy: Ptr<VmCvar>,
    ) -> Result<(), Misuse> {
        self.list[handle].copy = Some(copy.address());
        self.copy_out(handle, memory, copy)
    }

    /// Brings a module's copy up to date. Modules ask for each of theirs every frame.
    #[inline(always)]
    pub(super) fn update(&self, memory: &mut Memory, copy: Ptr<VmCvar>) -> Result<(), Misuse> {
        let head = &copy.bytes().get(memory)[..offset_of!(VmCvar, value)];
        let [handle, changes]: [i32; 2] = bytemuck::pod_read_unaligned(head);
        let handle = Misuse::index("cvar handle", handle, self.list.len())?;
        if self.list[handle].changes == changes {
            Ok(())
        } else {
            self.copy_out(handle, memory, copy)
        }
    }

    #[cold]
    fn copy_out(&self, handle: usize, memory: &mut Memory, to: Ptr<VmCvar>) -> Result<(), Misuse> {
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

    /// The name of the cvar whose copy in a module has its float or its integer at this address.
    pub(crate) fn copied_to(&self, memory: &Memory, address: Address) -> Option<&[u8]> {
        [offset_of!(VmCvar, integer), offset_of!(VmCvar, value)].into_iter().find_map(|offset| {
            let copy: VmCvar = memory.read(Address(address.0.checked_sub(offset as u32)?)).ok()?;
            let cvar = self.list.get(usize::try_from(copy.handle).ok()?)?;
            let is_its_text = copy.text.split(|&byte| byte == 0).next() == Some(&cvar.text);
            (is_its_text && copy.changes == cvar.changes).then_some(&*cvar.name)
        })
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
            default: value.to_vec(),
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
    fn registering_keeps_the_users_value_under_any_case() {
        let mut cvars = Cvars::default();
        cvars.preset(b"G_Speed", b"400");
        cvars.register(b"g_speed", b"320", CvarFlags::SERVERINFO);
        assert_eq!(cvars.integer(b"G_SPEED"), 400);
        assert_eq!(cvars.default_of(b"g_speed").unwrap(), b"320");
        assert_eq!(cvars.info(CvarFlags::SERVERINFO), br"\G_Speed\400");
    }

    #[test]
    fn a_read_only_cvar_loses_the_users_value_but_not_the_servers() {
        let mut cvars = Cvars::default();
        for name in [b"users", b"saved", b"taken"] {
            cvars.preset(name, b"2");
        }
        cvars.set(b"taken", b"2");
        for (name, bits, value) in [(b"users", 64, 1), (b"saved", 65, 2), (b"taken", 64, 2)] {
            cvars.register(name, b"1", CvarFlags::from_module(bits));
            assert_eq!(cvars.integer(name), value, "{}", lossy(name));
        }
    }

    #[test]
    fn the_console_obeys_flags_and_modules_do_not() {
        for flag in [CvarFlags::READ_ONLY, CvarFlags::INIT, CvarFlags::CHEAT, CvarFlags::LATCH] {
            let mut cvars = Cvars::default();
            cvars.register(b"a", b"1", flag);
            cvars.request(b"a", b"2");
            assert_eq!(cvars.integer(b"a"), 1);
            cvars.register(b"a", b"1", flag);
            assert_eq!(cvars.integer(b"a"), if flag == CvarFlags::LATCH { 2 } else { 1 });
            cvars.set(b"a", b"3");
            assert_eq!(cvars.integer(b"a"), 3);
        }
    }

    #[test]
    fn a_server_sets_only_the_cvars_that_a_client_lets_it() {
        let mut cvars = Cvars::default();
        for (name, flags, value) in [
            (&b"shared"[..], CvarFlags::SYSTEMINFO, 3),
            (b"pmove_fixed", CvarFlags::empty(), 3),
            (b"own", CvarFlags::empty(), 2),
        ] {
            cvars.impose(name, b"2");
            cvars.register(name, b"1", flags);
            cvars.impose(name, b"3");
            assert_eq!(cvars.integer(name), value, "{}", lossy(name));
        }
    }

    #[test]
    fn cheats_are_reset_unless_they_are_allowed() {
        let mut cvars = Cvars::default();
        cvars.preset(b"wall_hack", b"1");
        cvars.register(b"wall_hack", b"0", CvarFlags::CHEAT);
        for allowed in [b"1", b"0"] {
            cvars.set(b"sv_cheats", allowed);
            cvars.reset_cheats();
            assert_eq!(cvars.get(b"wall_hack").unwrap(), allowed);
        }
    }

    #[test]
    fn a_change_is_told_once_and_only_if_the_text_differs() {
        let mut cvars = Cvars::default();
        cvars.register(b"a", b"1", CvarFlags::SERVERINFO);
        assert!(cvars.take_change(CvarFlags::SERVERINFO));
        cvars.set(b"a", b"1");
        assert!(!cvars.take_change(CvarFlags::SERVERINFO));
        cvars.set(b"a", b"2");
        assert!(cvars.take_change(CvarFlags::SERVERINFO));
    }
}
