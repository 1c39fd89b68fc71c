use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use tenet_git::{Checkout, GitError};

use crate::RecordError;

/// One `git cat-file --batch`, which answers for any number of objects.
pub(super) struct Objects {
    child: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

pub(super) enum Object {
    Found(Vec<u8>),
    Missing,
    TooLarge,
}

impl Objects {
    pub(super) fn start(checkout: &Checkout) -> Result<Self, RecordError> {
        let mut command = checkout.command();
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        // Nobody drains a pipe for warnings while we wait for an answer, so it could fill.
        let mut child = command.stderr(Stdio::null()).spawn().map_err(GitError::Spawn)?;
        let questions = child.stdin.take().expect("stdin was piped");
        let answers = BufReader::new(child.stdout.take().expect("stdout was piped"));
        Ok(Self { child, questions, answers })
    }

    /// Asks for a few objects, one name a line. Each must then be taken with [`Objects::next`].
    pub(super) fn ask(&mut self, names: &str) -> Result<(), RecordError> {
        self.questions.write_all(names.as_bytes()).map_err(stopped)
    }

    pub(super) fn next(&mut self, limit_bytes: usize) -> Result<Object, RecordError> {
        self.read_answer(limit_bytes).map_err(stopped)
    }

    fn read_answer(&mut self, limit_bytes: usize) -> io::Result<Object> {
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = match header.split_whitespace().next_back() {
            None => return Err(io::ErrorKind::UnexpectedEof.into()),
            Some("missing" | "submodule") => return Ok(Object::Missing),
            Some(size) => size.parse::<u64>().map_err(io::Error::other)?,
        };
        // A newline follows the content.
        let mut content = (&mut self.answers).take(size.saturating_add(1));
        if size > limit_bytes as u64 {
            io::copy(&mut content, &mut io::sink())?;
            return Ok(Object::TooLarge);
        }
        let mut bytes = vec![0; size as usize + 1];
        content.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Object::Found(bytes))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // It only reads, so it has nothing to finish.
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn stopped(error: io::Error) -> RecordError {
    RecordError::Damaged(format!("git stopped while it read an object ({error})"))
}
