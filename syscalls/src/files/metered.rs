//! The file under a zip reader.
//!
//! That reader tries every place that looks like the end of an archive, which takes quadratic time
//! in a crafted file, and it seeks to where it already is after every entry.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A buffered file that reads no more than it is allowed to, and ignores idle seeks.
pub(super) struct Metered {
    file: BufReader<File>,
    position: u64,
    allowance: Allowance,
}

/// The bytes that a [`Metered`] may still read.
#[derive(Clone)]
pub(super) struct Allowance(Arc<AtomicUsize>);

impl Allowance {
    pub(super) fn new(bytes: usize) -> Self {
        Self(Arc::new(bytes.into()))
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.load(Ordering::Relaxed) == 0
    }

    pub(super) fn lift(&self) {
        self.0.store(usize::MAX, Ordering::Relaxed);
    }

    fn spend(&self, bytes: usize) {
        self.0.store(self.0.load(Ordering::Relaxed).saturating_sub(bytes), Ordering::Relaxed);
    }
}

impl Metered {
    pub(super) fn new(file: File, allowance: Allowance) -> Self {
        Self { file: BufReader::new(file), position: 0, allowance }
    }
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowance.is_spent() {
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        let len = self.file.read(buffer)?;
        self.allowance.spend(len);
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for Metered {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        if to != SeekFrom::Current(0) && to != SeekFrom::Start(self.position) {
            self.position = self.file.seek(to)?;
        }
        Ok(self.position)
    }
}
