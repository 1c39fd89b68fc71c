//! A real HTTP server on loopback that can misbehave, for the tests of every crate.
#![allow(clippy::unwrap_used)]

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: Vec<u8>,
}

pub enum Reply {
    /// A status, more header lines, and a body.
    Whole(u16, &'static str, Vec<u8>),
    /// Promises this body, sends half of it, and hangs up.
    Cut(Vec<u8>),
    /// Promises this body, sends half of it, and waits for the client to give up.
    Stalled(Vec<u8>),
}

/// It serves until the test's process ends. `R` is the form in which a test reads requests.
pub struct Server<R = Request> {
    pub url: String,
    requests: Arc<Mutex<Vec<R>>>,
}

impl Request {
    /// `name` is in lower case, as the client sends it.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

impl Reply {
    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::Whole(200, "", body.into())
    }
}

impl<R: From<Request> + Clone + Send + 'static> Server<R> {
    /// `reply` is also told how many requests came before.
    pub fn start(reply: impl Fn(&R, usize) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (log, reply) = (requests.clone(), Arc::new(reply));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, reply) = (log.clone(), reply.clone());
                std::thread::spawn(move || {
                    let request = R::from(read(&stream)?);
                    let mut log = log.lock().unwrap();
                    let before = log.len();
                    log.push(request.clone());
                    drop(log);
                    write(&stream, &reply(&request, before))
                });
            }
        });
        Self { url, requests }
    }

    /// The requests so far.
    pub fn requests(&self) -> Vec<R> {
        self.requests.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> io::Result<Request> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head)? > "\r\n".len() {}
    let mut request = Request { head, body: Vec::new() };
    let length = request.header("content-length").and_then(|length| length.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_end(&mut request.body)?;
    Ok(request)
}

fn write(mut stream: &TcpStream, reply: &Reply) -> io::Result<()> {
    let (status, headers, body, sent) = match reply {
        Reply::Whole(status, headers, body) => (*status, *headers, body, body.len()),
        Reply::Cut(body) | Reply::Stalled(body) => (200, "", body, body.len() / 2),
    };
    let framing = format!("connection: close\r\ncontent-length: {}\r\n", body.len());
    stream.write_all(format!("HTTP/1.1 {status} Status\r\n{headers}{framing}\r\n").as_bytes())?;
    stream.write_all(&body[..sent])?;
    if let Reply::Stalled(_) = reply {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}
