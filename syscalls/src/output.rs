//! Where a module's prints go, and the trace of its calls.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use crate::limits::KEPT_OUTPUT;

/// A writer that several matches may share.
#[derive(Clone)]
pub(crate) struct SharedWriter(Arc<Mutex<dyn Write + Send>>);

impl SharedWriter {
    pub(crate) fn new(writer: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(writer)))
    }

    pub(crate) fn write(&self, bytes: &[u8]) -> io::Result<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(bytes)
    }
}

#[derive(Clone)]
pub(crate) struct Output {
    writer: Option<SharedWriter>,
    /// The last of the output, if there is no writer.
    kept: VecDeque<u8>,
    /// How many bytes have ever been kept.
    total: u64,
    /// The first of it in this frame.
    frame: Vec<u8>,
}

impl Output {
    pub(crate) fn new(writer: Option<SharedWriter>) -> Self {
        Self { writer, kept: VecDeque::new(), total: 0, frame: Vec::new() }
    }

    pub(crate) fn start_frame(&mut self) {
        self.frame.clear();
    }

    pub(crate) fn of_frame(&self) -> &[u8] {
        &self.frame
    }

    pub(crate) fn print(&mut self, text: &[u8]) -> io::Result<()> {
        const FRAME_ROOM: usize = 4096;
        self.frame.extend(text.iter().take(FRAME_ROOM - self.frame.len()));
        if let Some(writer) = &self.writer {
            return writer.write(text);
        }
        let text = &text[text.len().saturating_sub(KEPT_OUTPUT)..];
        self.kept.drain(..(self.kept.len() + text.len()).saturating_sub(KEPT_OUTPUT));
        self.kept.extend(text);
        self.total += text.len() as u64;
        Ok(())
    }

    /// What is kept of all that came after the first `read` bytes. Those then count as read too.
    pub(crate) fn since(&self, read: &mut u64) -> Vec<u8> {
        let unread = self.total.saturating_sub(std::mem::replace(read, self.total));
        let first = (self.kept.len() as u64).saturating_sub(unread);
        self.kept.range(first as usize..).copied().collect()
    }

    pub(crate) fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.kept).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_of_a_flood_is_kept() {
        let mut output = Output::new(None);
        output.print(&vec![b'a'; 2 * KEPT_OUTPUT]).unwrap();
        output.print(b"end").unwrap();
        let kept = output.take();
        assert_eq!(kept.len(), KEPT_OUTPUT);
        assert!(kept.ends_with(b"aend"));
    }
}
