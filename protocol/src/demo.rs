//! Demo files: a server's messages to one client, each after its number and its length.

use std::io::{self, ErrorKind, Read};
use std::sync::Arc;

use crate::{Command, DecodeError, Decoder, Encoder, Gamestate, MAX_MESSAGE, Message, Snapshot};

/// In place of a length.
const END: i32 = -1;

/// Why a demo cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum DemoError {
    /// The system failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Its first record is missing, or holds no gamestate.
    #[error("it does not start with a gamestate, as a demo of protocol 66 to 71 does")]
    NotADemo,
    /// A later record makes no sense.
    #[error("it is corrupt at byte {offset}: {cause}")]
    Corrupt {
        /// Where the record starts.
        offset: u64,
        /// What is wrong with it.
        cause: DecodeError,
    },
}

/// The messages of a demo, one at a time. After an error it gives no more.
pub struct DemoReader<R> {
    input: R,
    decoder: Decoder,
    bytes: Vec<u8>,
    /// Of the next record.
    offset: u64,
    is_over: bool,
    is_cut_off: bool,
}

impl<R: Read> DemoReader<R> {
    /// The input should be buffered.
    pub fn new(input: R) -> Self {
        let (decoder, bytes) = Default::default();
        Self { input, decoder, bytes, offset: 0, is_over: false, is_cut_off: false }
    }

    /// Whether the file has ended without its marker, as after a crash.
    pub fn is_cut_off(&self) -> bool {
        self.is_cut_off
    }

    fn record(&mut self) -> Result<Option<Message>, DemoError> {
        let offset = self.offset;
        let corrupt = |cause| DemoError::Corrupt { offset, cause };
        let (number, length) = (self.integer()?, self.integer()?);
        if length == END {
            return Ok(None);
        }
        let size = usize::try_from(length).ok().filter(|&size| size <= MAX_MESSAGE);
        self.bytes.resize(size.ok_or(corrupt(DecodeError::OutOfRange("length", length)))?, 0);
        self.input.read_exact(&mut self.bytes)?;
        self.offset += (2 * size_of::<i32>() + self.bytes.len()) as u64;
        self.decoder.decode(number, &self.bytes).map(Some).map_err(corrupt)
    }

    fn integer(&mut self) -> io::Result<i32> {
        let mut bytes = [0; _];
        self.input.read_exact(&mut bytes).map(|()| i32::from_le_bytes(bytes))
    }
}

impl<R: Read> Iterator for DemoReader<R> {
    type Item = Result<Message, DemoError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_over {
            return None;
        }
        let is_first = self.offset == 0;
        let next = match self.record() {
            Err(DemoError::Io(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                self.is_cut_off = true;
                None
            }
            record => record.transpose(),
        };
        let next = match &next {
            Some(Err(DemoError::Io(_)) | Ok(Message { gamestate: Some(_), .. })) => next,
            _ if is_first => Some(Err(DemoError::NotADemo)),
            _ => next,
        };
        self.is_over = !matches!(next, Some(Ok(_)));
        next
    }
}

/// Makes a demo of the messages that a client has received.
///
/// They are numbered afresh, so that packets which were lost leave no gaps.
#[derive(Clone, Default)]
pub struct DemoWriter {
    file: Vec<u8>,
    encoder: Encoder,
    messages: i32,
    commands: i32,
    /// The server's number for the last of those commands.
    last_command: i32,
    last_snapshot: Option<Arc<Snapshot>>,
}

impl DemoWriter {
    /// The first must have a gamestate.
    pub fn add(&mut self, received: &Message) {
        let known = self.last_command;
        let new = received.commands.iter().filter(|command| command.number > known);
        let commands = Vec::from_iter(new.map(|Command { number, text }| {
            (self.last_command, self.commands) = (*number, self.commands + 1);
            Command { number: self.commands, text: text.clone() }
        }));
        let gamestate = received.gamestate.as_deref().map(|gamestate| {
            Arc::new(Gamestate { last_command: self.commands, ..gamestate.clone() })
        });
        let (number, snapshot) = (self.messages, received.snapshot.clone());
        let mut message = Message { number, acknowledged: 0, commands, gamestate, snapshot };
        let mut bytes = self.encoder.encode(&message);
        if bytes.len() <= MAX_MESSAGE {
            self.encoder.acknowledge(number);
        } else {
            // It reached the client only as the change from another snapshot.
            message.snapshot = None;
            bytes = self.encoder.encode(&message);
        }
        self.write(number, bytes.len() as i32);
        self.file.extend(bytes);
        self.messages += 1;
        self.last_snapshot = message.snapshot;
    }

    /// The whole file.
    pub fn finish(mut self) -> Vec<u8> {
        // A client draws a snapshot only once it has a later one.
        const FRAME_MS: i32 = 50;
        if let Some(last) = self.last_snapshot.take() {
            let still = Snapshot { time: last.time.saturating_add(FRAME_MS), ..(*last).clone() };
            self.add(&Message { snapshot: Some(still.into()), ..Message::default() });
        }
        self.write(END, END);
        self.file
    }

    fn write(&mut self, number: i32, length: i32) {
        self.file.extend([number, length].into_iter().flat_map(i32::to_le_bytes));
    }
}
