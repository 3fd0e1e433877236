//! Files in a pk3, which is a zip archive.
//!
//! Engines ignore checksums and extra fields, so those are ignored here. An entry that engines cannot
//! use can still be read, and has an [`Obstacle`] that says why.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::DeflateDecoder;
use qvmkit_text::decode;
use rawzip::extra_fields::ExtraFieldId;
use rawzip::{
    CompressionMethod, FileReader, RECOMMENDED_BUFFER_SIZE, ReaderAt, ZipArchive,
    ZipArchiveEntryWayfinder, ZipFileHeaderRecord, ZipLocator,
};

use super::file::{Problem, regular_len};
use super::{FileError, Name, Origin};
use crate::limits::PK3_ENTRIES;

/// How far from the end of the file engines look for the end of the archive.
const SEARCH: u64 = 0xffff;

/// The list of an archive's files. The archive is open only while one is read, as a server may have
/// more pk3s than a process has descriptors.
pub(super) struct Pk3 {
    path: PathBuf,
    /// In the archive's order.
    entries: Vec<Entry>,
    by_name: BTreeMap<Name, usize>,
}

struct Entry {
    spelling: Box<[u8]>,
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    checksum: u32,
    obstacle: Option<Obstacle>,
}

/// Why engines cannot use an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    /// Its name starts with `./` or `/`.
    #[error("a name with `./` or a spare slash is not found in a pk3")]
    OddName,
    /// It has 64-bit sizes.
    #[error("engines cannot read the ZIP64 format")]
    Zip64,
    /// Its two headers contradict each other.
    #[error("its header differs from the pk3's directory, which engines take for damage")]
    OddHeader,
}

impl Pk3 {
    pub(super) fn open(path: &Path) -> Result<Self, FileError> {
        let file = regular_len(path).and_then(|_| File::open(path));
        let entries = entries(file.map_err(FileError::unreadable(path))?)
            .map_err(|cause| Problem::BadPk3 { path: path.to_owned(), cause: cause.to_string() })?;
        let mut files: Vec<_> = entries.iter().enumerate().collect();
        // Of two with one name the later wins, unless engines cannot use it.
        files.sort_by_key(|(_, entry)| entry.obstacle.is_none());
        let by_name = (files.into_iter())
            .filter(|(_, entry)| !matches!(entry.spelling.last(), Some(b'/' | b'\\')))
            .filter_map(|(index, entry)| Some((Name::from_bytes(&entry.spelling)?, index)))
            .collect();
        Ok(Self { path: path.to_owned(), entries, by_name })
    }

    pub(super) fn find(&self, name: &Name) -> Option<(usize, Origin)> {
        let index = *self.by_name.get(name)?;
        let entry = decode(&self.entries[index].spelling).into_owned();
        Some((index, Origin::Packed { pk3: self.path.clone(), entry }))
    }

    /// Whether engines know that the entry is there.
    pub(super) fn is_listed(&self, index: usize) -> bool {
        self.entries[index].obstacle.is_none()
    }

    pub(super) fn obstacle(&self, index: usize) -> Option<Obstacle> {
        let entry = &self.entries[index];
        entry.obstacle.or_else(|| self.header_obstacle(entry).unwrap_or(Some(Obstacle::OddHeader)))
    }

    /// Engines compare the header before an entry's data with what the directory says.
    fn header_obstacle(&self, entry: &Entry) -> Result<Option<Obstacle>, rawzip::Error> {
        let (archive, mut buffer) = (self.archive()?, vec![0; 2 * RECOMMENDED_BUFFER_SIZE]);
        let header = archive.get_entry(entry.place)?.local_header(&mut buffer)?;
        let sizes = [header.compressed_size_hint(), header.uncompressed_size_hint()];
        let listed = [entry.place.compressed_size_hint(), entry.place.uncompressed_size_hint()];
        let is_deferred = header.flags().has_data_descriptor();
        if !is_deferred && header.extra_fields().any(|(id, _)| id == ExtraFieldId::ZIP64) {
            return Ok(Some(Obstacle::Zip64));
        }
        let agrees = header.compression_method() == entry.method
            && header.file_path().as_ref().len() == entry.spelling.len()
            && (is_deferred || (header.crc32(), sizes) == (entry.checksum, listed));
        Ok((!agrees).then_some(Obstacle::OddHeader))
    }

    /// The length that the archive claims for an entry.
    pub(super) fn len(&self, index: usize) -> u64 {
        self.entries[index].place.uncompressed_size_hint()
    }

    /// Unpacks an entry, but never more than one byte past its claimed length.
    pub(super) fn read(&self, index: usize, len: usize) -> io::Result<Vec<u8>> {
        let (entry, archive) = (&self.entries[index], self.archive().map_err(io::Error::other)?);
        let packed = archive.get_entry(entry.place).map_err(io::Error::other)?.reader();
        let unpacked: Box<dyn Read> = match entry.method {
            CompressionMethod::STORE => Box::new(packed),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(packed)),
            _ => return Err(io::Error::other("engines unpack no other method than Deflate")),
        };
        let mut bytes = Vec::with_capacity(len);
        unpacked.take(len as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() != len {
            return Err(io::Error::other("it is not as long as the archive says"));
        }
        Ok(bytes)
    }

    /// The names under a folder, at any depth.
    pub(super) fn names_under(&self, folder: &Name) -> Vec<String> {
        let names = self.by_name.range(folder..).map(|(name, _)| name);
        let near = names.take_while(|name| name.as_str().starts_with(folder.as_str()));
        near.filter_map(|name| name.under(folder)).map(str::to_owned).collect()
    }

    /// The entries that engines know of, folders too, as the archive spells and orders them.
    pub(super) fn spellings(&self) -> impl Iterator<Item = &[u8]> {
        let known = self.entries.iter().filter(|entry| entry.obstacle != Some(Obstacle::Zip64));
        known.map(|entry| &*entry.spelling)
    }

    fn archive(&self) -> Result<ZipArchive<FileReader>, rawzip::Error> {
        locate(File::open(&self.path)?)
    }
}

impl Entry {
    fn new(record: &ZipFileHeaderRecord<'_>, is_in_zip64: bool) -> Self {
        let spelling: Box<[u8]> = record.file_path().as_ref().into();
        let is_zip64 = record.extra_fields().any(|(id, _)| id == ExtraFieldId::ZIP64);
        let mut parts = spelling.split(|byte| matches!(byte, b'/' | b'\\'));
        let obstacle = if is_in_zip64 || is_zip64 {
            Some(Obstacle::Zip64)
        } else {
            parts.any(|part| matches!(part, b"" | b".")).then_some(Obstacle::OddName)
        };
        let (place, method) = (record.wayfinder(), record.compression_method());
        Self { spelling, place, method, checksum: record.crc32(), obstacle }
    }
}

fn locate(file: File) -> Result<ZipArchive<FileReader>, rawzip::Error> {
    let locator = ZipLocator::new().max_search_space(SEARCH);
    locator.locate_in_file(file, &mut [0; 4096]).map_err(|(_, error)| error)
}

fn entries(file: File) -> Result<Vec<Entry>, Box<dyn Error>> {
    let archive = locate(file)?;
    let (is_zip64, mut buffer) = (is_zip64(&archive), vec![0; 3 * RECOMMENDED_BUFFER_SIZE]);
    let (mut records, mut entries) = (archive.entries(&mut buffer), Vec::new());
    while let Some(record) = records.next_entry()? {
        PK3_ENTRIES.check(entries.len() + 1)?;
        entries.push(Entry::new(&record, is_zip64));
    }
    Ok(entries)
}

/// A record of 20 bytes before the end of the directory marks that format.
fn is_zip64(archive: &ZipArchive<FileReader>) -> bool {
    let (mut magic, at) = ([0; 4], archive.eocd_offset().saturating_sub(20));
    archive.get_ref().read_exact_at(&mut magic, at).is_ok() && magic == *b"PK\x06\x07"
}
