//! A module's view of the files: its handles, and what it has written, which stays in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::handles::Handles;
use super::stand_ins::stand_in;
use crate::error::{Misuse, Stop};
use crate::files::{FileSystem, Found, Listing, Name};
use crate::text::copy_text;
use crate::{Level, Setup, limits};

/// What `trap_FS_FOpenFile` returns for a file that cannot be opened.
const FAILED: i32 = -1;

#[derive(Clone)]
pub(super) struct OpenFiles {
    files: Arc<FileSystem>,
    pub(super) level: Level,
    open: Handles<OpenFile>,
    written: BTreeMap<Name, Vec<u8>>,
    written_len: usize,
}

#[derive(Clone)]
struct OpenFile {
    contents: Contents,
    is_packed: bool,
    /// The length when it was opened for reading.
    len: usize,
    position: usize,
}

#[derive(Clone)]
enum Contents {
    /// Many files are opened only to learn their length, so reading waits until it is needed.
    Unread(Found),
    Read(Vec<u8>),
    Writing(Name),
}

impl OpenFiles {
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            files: setup.files.clone(),
            level: setup.level.clone(),
            open: Handles::new("file handle", &limits::OPEN_FILES),
            written: BTreeMap::new(),
            written_len: 0,
        }
    }

    /// The answer to opening a file without asking for a handle: positive if it exists.
    pub(super) fn exists(&self, name: &[u8]) -> Result<i32, Stop> {
        let file = Name::from_bytes(name).map(|name| self.find(&name)).transpose()?.flatten();
        Ok(file.map_or(0, |file| file.len.max(1) as i32))
    }

    /// Returns the handle and the trap's result.
    pub(super) fn open(&mut self, name: &[u8], mode: i32) -> Result<(i32, i32), Stop> {
        const READ: i32 = 0;
        const WRITE: i32 = 1;
        const APPEND: i32 = 2;
        const APPEND_SYNC: i32 = 3;
        let Some(name) = Name::from_bytes(name) else { return Ok((0, FAILED)) };
        let file = match mode {
            READ => self.find(&name)?,
            WRITE | APPEND | APPEND_SYNC => Some(self.create(name, mode != WRITE)?),
            _ => return Err(Misuse::OutOfRange { what: "file mode", value: mode }.into()),
        };
        let Some(file) = file else { return Ok((0, FAILED)) };
        let len = file.len;
        limits::FILE_BYTES.check(len + self.open.iter().map(|file| file.len).sum::<usize>())?;
        Ok((self.open.insert(file)?, len as i32))
    }

    /// Fills as much of `buffer` as the file has left.
    pub(super) fn read(&mut self, handle: i32, buffer: &mut [u8]) -> Result<(), Stop> {
        let Some(file) = self.open.get_mut(handle)? else { return Ok(()) };
        if let Contents::Unread(found) = &file.contents {
            file.contents = Contents::Read(self.files.load(found)?);
        }
        if let Contents::Read(bytes) = &file.contents {
            let rest = bytes.get(file.position..).unwrap_or_default();
            let len = rest.len().min(buffer.len());
            buffer[..len].copy_from_slice(&rest[..len]);
            file.position += len;
        }
        Ok(())
    }

    pub(super) fn write(&mut self, handle: i32, bytes: &[u8]) -> Result<(), Misuse> {
        let Some(OpenFile { contents: Contents::Writing(name), position, .. }) =
            self.open.get_mut(handle)?
        else {
            return Ok(());
        };
        let Some(file) = self.written.get_mut(name) else { return Ok(()) };
        let end = *position + bytes.len();
        let growth = end.saturating_sub(file.len());
        limits::WRITTEN_BYTES.check(self.written_len + growth)?;
        self.written_len += growth;
        file.resize(file.len() + growth, 0);
        file[*position..end].copy_from_slice(bytes);
        *position = end;
        Ok(())
    }

    /// Returns what the engine does: the offset in a pk3, and zero for a loose file.
    pub(super) fn seek(&mut self, handle: i32, offset: i32, origin: i32) -> Result<i32, Misuse> {
        const CURRENT: i32 = 0;
        const END: i32 = 1;
        const START: i32 = 2;
        let Some(file) = self.open.get_mut(handle)? else { return Ok(FAILED) };
        let base = match (origin, &file.contents) {
            (CURRENT, _) => file.position,
            (END, Contents::Writing(name)) => self.written.get(name).map_or(0, Vec::len),
            (END, _) => file.len,
            (START, _) => 0,
            _ => return Err(Misuse::OutOfRange { what: "seek origin", value: origin }),
        };
        let Some(position) = base.checked_add_signed(offset as isize) else { return Ok(FAILED) };
        file.position = position.min(limits::FILE_BYTES.most);
        Ok(if file.is_packed { offset } else { 0 })
    }

    pub(super) fn close(&mut self, handle: i32) -> Result<(), Misuse> {
        self.open.remove(handle).map(drop)
    }

    pub(super) fn close_all(&mut self) {
        self.open.clear();
    }

    /// Writes as many names as fit, each with its NUL, and returns how many that was.
    pub(super) fn list(&self, folder: &[u8], extension: &[u8], buffer: &mut [u8]) -> i32 {
        /// The engine leaves this much of the buffer unused.
        const SPARE: usize = 2;
        if let Some(first) = buffer.first_mut() {
            *first = 0;
        }
        let mut listing = Listing::new(folder, extension);
        let Some(folder) = listing.folder() else { return 0 };
        for name in self.written.keys().filter_map(|name| name.under(&folder)) {
            let (name, is_folder) =
                name.split_once('/').map_or((name, false), |(up, _)| (up, true));
            listing.offer_loose(name.as_bytes(), is_folder);
        }
        self.files.list(&mut listing);

        let len = buffer.len().saturating_sub(SPARE);
        let mut room = &mut buffer[..len];
        let store = |name: &Vec<u8>| Some(copy_text(room.split_off_mut(..=name.len())?, name));
        listing.into_names().iter().map_while(store).count() as i32
    }

    pub(super) fn read_whole(&self, name: &Name) -> Result<Option<Vec<u8>>, Stop> {
        Ok(match self.find(name)?.map(|file| file.contents) {
            Some(Contents::Unread(found)) => Some(self.files.load(&found)?),
            Some(Contents::Read(bytes)) => Some(bytes),
            Some(Contents::Writing(_)) | None => None,
        })
    }

    fn find(&self, name: &Name) -> Result<Option<OpenFile>, Stop> {
        let in_memory = |bytes: Vec<u8>| OpenFile {
            len: bytes.len(),
            contents: Contents::Read(bytes),
            is_packed: false,
            position: 0,
        };
        if let Some(bytes) =
            self.written.get(name).map(Vec::as_slice).or_else(|| self.level.own_file(name))
        {
            return Ok(Some(in_memory(bytes.to_vec())));
        }
        let Some(found) = self.files.find_confined(name) else {
            return Ok(stand_in(name).map(in_memory));
        };
        let (len, is_packed) = (self.files.len(&found)?, found.is_packed());
        Ok(Some(OpenFile { contents: Contents::Unread(found), is_packed, len, position: 0 }))
    }

    fn create(&mut self, name: Name, appends: bool) -> Result<OpenFile, Misuse> {
        limits::WRITTEN_FILES
            .check(self.written.len() + usize::from(!self.written.contains_key(&name)))?;
        let bytes = self.written.entry(name.clone()).or_default();
        if !appends {
            self.written_len -= std::mem::take(bytes).len();
        }
        Ok(OpenFile {
            contents: Contents::Writing(name),
            is_packed: false,
            len: 0,
            position: bytes.len(),
        })
    }
}
