//! Lines in and lines out, each on a thread of its own.
//!
//! tokio's handles would queue behind slow tools in the blocking pool, and a pending read would
//! keep the runtime from shutting down.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read as _, Write as _};
use std::thread;

use tokio::sync::{mpsc, oneshot};

use super::wire::ENVELOPE_BYTES;
use crate::host::server::outbox::{Outbox, outbox};

pub(super) enum Line {
    Whole(Vec<u8>),
    /// It was read past, and only its [`Outline`] was kept.
    TooLong(Vec<u8>),
}

const BUFFER_BYTES: usize = 64 << 10;

/// Lines that arrive together cross to the runtime together, since waking it costs more than a call.
pub(super) struct Lines {
    batches: mpsc::Receiver<Vec<io::Result<Line>>>,
    batch: std::vec::IntoIter<io::Result<Line>>,
}

impl Lines {
    /// `None` at the end of input, or after an error.
    pub async fn next(&mut self) -> Option<io::Result<Line>> {
        if self.batch.len() == 0 {
            self.batch = self.batches.recv().await?.into_iter();
        }
        self.batch.next()
    }
}

pub(super) fn read(input: File, limit: usize) -> Lines {
    let (sender, batches) = mpsc::channel(4);
    thread::spawn(move || {
        let (mut input, mut batch) = (BufReader::with_capacity(BUFFER_BYTES, input), Vec::new());
        while let Some(line) = read_line(&mut input, limit).transpose() {
            let failed = line.is_err();
            batch.push(line);
            let has_more = !failed && input.buffer().contains(&b'\n');
            if !has_more && (sender.blocking_send(std::mem::take(&mut batch)).is_err() || failed) {
                break;
            }
        }
    });
    Lines { batches, batch: Vec::new().into_iter() }
}

fn read_line(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    let mut read_on = |line: &mut Vec<u8>| {
        line.clear();
        input.take(limit as u64).read_until(b'\n', line)?;
        io::Result::Ok(line.len() < limit || line.ends_with(b"\n"))
    };
    if read_on(&mut line)? {
        return Ok((!line.is_empty()).then_some(Line::Whole(line)));
    }
    let (mut outline, mut has_ended) = (Outline::default(), false);
    loop {
        line.iter().for_each(|&byte| outline.push(byte));
        if has_ended {
            return Ok(Some(Line::TooLong(outline.kept)));
        }
        has_ended = read_on(&mut line)?;
    }
}

/// A message with its inner arrays and objects emptied, which is enough to refuse it by its id.
/// Clients often write the id after the arguments.
#[derive(Default)]
struct Outline {
    kept: Vec<u8>,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Outline {
    fn push(&mut self, byte: u8) {
        let before = self.depth;
        match byte {
            _ if std::mem::take(&mut self.is_escaped) => {}
            b'"' => self.in_string ^= true,
            b'\\' => self.is_escaped = self.in_string,
            b'{' | b'[' if !self.in_string => self.depth += 1,
            b'}' | b']' if !self.in_string => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if before.min(self.depth) <= 1 && self.kept.len() < ENVELOPE_BYTES {
            self.kept.push(byte);
        }
    }
}

/// The receiver hears when every outbox is gone and all is written, or when writing has failed.
pub(super) fn write(output: File) -> (Outbox, oneshot::Receiver<io::Result<()>>) {
    let (outbox, mut messages) = outbox();
    let (done, receiver) = oneshot::channel();
    thread::spawn(move || {
        let (mut output, mut batch) = (BufWriter::with_capacity(BUFFER_BYTES, output), Vec::new());
        let mut written = Ok(());
        while written.is_ok() && messages.blocking_recv_many(&mut batch, usize::MAX) > 0 {
            let lines = batch.drain(..).try_for_each(|it| writeln!(output, "{}", it.into_line()));
            written = lines.and_then(|()| output.flush());
        }
        let _ = done.send(written);
    });
    (outbox, receiver)
}
