//! Standard output and standard error.

use std::io::{self, Write};

use serde::Serialize;

pub(crate) fn stdout() -> impl Write + Send {
    Forgiving(io::stdout())
}

/// Standard output, which drops styles if they are not wanted.
pub(crate) fn styled_stdout() -> impl Write {
    Forgiving(anstream::stdout())
}

pub(crate) fn stderr() -> impl Write + Send {
    Forgiving(io::stderr())
}

pub(crate) fn print(bytes: &[u8]) -> io::Result<()> {
    stdout().write_all(bytes)
}

pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    print(&json(value)?)
}

pub(crate) fn json(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut text = serde_json::to_vec_pretty(value)?;
    text.push(b'\n');
    Ok(text)
}

/// A stream that swallows what nobody reads. If the reader has seen enough and gone, the command
/// must still finish its work and give its true status.
struct Forgiving<W>(W);

impl<W: Write> Write for Forgiving<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        unless_unread(self.0.write_all(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_unread(self.0.flush())
    }
}

pub(super) fn unless_unread(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
