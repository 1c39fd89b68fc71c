//! Carries what a command prints to the thread that watches over it.

use std::io::{self, PipeWriter, Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::Output;

pub(crate) type Listener<'a> = &'a mut dyn FnMut(&[u8]);

pub(crate) struct Pipes<'a> {
    pub(crate) output: Output,
    listener: Option<Listener<'a>>,
    chunks: Receiver<Chunk>,
}

enum Chunk {
    Kept(Vec<u8>),
    Heard(Vec<u8>),
}

impl<'a> Pipes<'a> {
    pub(crate) fn attach(
        command: &mut Command,
        listener: Option<Listener<'a>>,
        is_watched: bool,
    ) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(16);
        let kept = pipe(sender.clone(), Chunk::Kept, is_watched)?;
        if !is_watched {
            command.stderr(kept.try_clone()?);
        }
        command.stdout(if listener.is_some() { pipe(sender, Chunk::Heard, false)? } else { kept });
        Ok(Self { output: Output::default(), listener, chunks })
    }

    pub(crate) fn read(&mut self, wait: Duration) {
        match self.chunks.recv_timeout(wait) {
            Ok(chunk) => self.deliver(chunk),
            Err(RecvTimeoutError::Disconnected) => thread::sleep(wait),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }

    pub(crate) fn drain(mut self, limit: Duration) -> Output {
        let began = Instant::now();
        while let Some(left) = limit.checked_sub(began.elapsed())
            && let Ok(chunk) = self.chunks.recv_timeout(left)
        {
            self.deliver(chunk);
        }
        self.output
    }

    fn deliver(&mut self, chunk: Chunk) {
        match (chunk, &mut self.listener) {
            (Chunk::Heard(bytes), Some(listener)) => listener(&bytes),
            (Chunk::Heard(bytes) | Chunk::Kept(bytes), _) => self.output.push(&bytes),
        }
    }
}

fn pipe(
    sender: SyncSender<Chunk>,
    chunk: fn(Vec<u8>) -> Chunk,
    is_watched: bool,
) -> io::Result<PipeWriter> {
    let (mut reader, writer) = io::pipe()?;
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = reader.read(&mut buffer)
            && sender.send(chunk(buffer[..count].to_vec())).is_ok()
        {
            if is_watched {
                io::stderr().write_all(&buffer[..count]).ok();
            }
        }
    });
    Ok(writer)
}
