//! Standard input and output, each on a thread of its own.
//!
//! tokio's handles would queue behind slow tools in the blocking pool, and a pending read would
//! keep the runtime from shutting down.

use std::io::{self, BufRead, Read, Write as _};
use std::thread;

use rmcp::model::RequestId;
use serde::Deserialize;
use tokio::sync::{mpsc, oneshot};

use super::wire::Meta;
use crate::host::server::{Outbox, outbox};

pub(super) enum Line {
    Whole(Vec<u8>),
    /// It was read past, and only this was kept.
    TooLong(Option<Box<Outline>>),
}

/// Enough of a request to refuse it. Clients often write the id after the arguments.
#[derive(Deserialize)]
pub(super) struct Outline {
    pub id: RequestId,
    pub method: String,
    #[serde(default)]
    pub params: OutlineParams,
}

#[derive(Default, Deserialize)]
pub(super) struct OutlineParams {
    #[serde(rename = "_meta", default)]
    pub meta: Meta,
}

/// The channel closes at the end of input, or after an error.
pub(super) fn read_stdin(limit: usize) -> mpsc::Receiver<io::Result<Line>> {
    let (lines, receiver) = mpsc::channel(4);
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(line) = read_line(&mut input, limit).transpose() {
            let failed = line.is_err();
            if lines.blocking_send(line).is_err() || failed {
                break;
            }
        }
    });
    receiver
}

fn read_line(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    input.take(limit as u64).read_until(b'\n', &mut line)?;
    if line.len() < limit || line.ends_with(b"\n") {
        return Ok((!line.is_empty()).then_some(Line::Whole(line)));
    }
    let mut rest = RestOfLine { input, ended: false };
    let outline = serde_json::from_reader(io::BufReader::new(line.chain(&mut rest))).ok();
    io::copy(&mut rest, &mut io::sink())?;
    Ok(Some(Line::TooLong(outline)))
}

struct RestOfLine<R> {
    input: R,
    ended: bool,
}

impl<R: BufRead> Read for RestOfLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ended {
            return Ok(0);
        }
        let mut available = self.input.fill_buf()?;
        let mut count = available.read(buffer)?;
        if let Some(end) = buffer[..count].iter().position(|&byte| byte == b'\n') {
            (count, self.ended) = (end + 1, true);
        }
        self.input.consume(count);
        Ok(count)
    }
}

/// The receiver hears when every outbox is gone and all is written, or when writing has failed.
pub(super) fn write_stdout() -> (Outbox, oneshot::Receiver<io::Result<()>>) {
    let (outbox, mut messages) = outbox();
    let (done, receiver) = oneshot::channel();
    thread::spawn(move || {
        let written = std::iter::from_fn(|| messages.blocking_recv()).try_for_each(|message| {
            let mut output = io::stdout().lock();
            output.write_all((message.into_line() + "\n").as_bytes())?;
            output.flush()
        });
        let _ = done.send(written);
    });
    (outbox, receiver)
}
