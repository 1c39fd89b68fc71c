//! A real HTTP server on loopback that can misbehave, for the tests of every crate.
#![allow(clippy::unwrap_used)]

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// Each group is one dimension of [`meanings`].
const SYNONYMS: [&[&str]; 3] =
    [&["send", "deliver", "post"], &["invoice", "total", "money"], &["bounces", "returned"]];

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    /// Null if there was none.
    pub body: Value,
}

pub enum Reply {
    /// A status, more header lines, and a body.
    Whole(u16, &'static str, Vec<u8>),
    /// Promises this body, sends half of it, and hangs up.
    Cut(Vec<u8>),
    /// Promises this body, sends half of it, and waits for the client to give up.
    Stalled(Vec<u8>),
}

/// It serves until the test's process ends.
pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Request {
    pub fn texts(&self) -> Vec<&str> {
        self.body["input"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect()
    }
}

impl Reply {
    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::Whole(200, "", body.into())
    }
}

impl Server {
    /// `reply` is also told how many requests came before.
    pub fn start(reply: impl Fn(&Request, usize) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (log, reply) = (requests.clone(), Arc::new(reply));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, reply) = (log.clone(), reply.clone());
                std::thread::spawn(move || {
                    let request = read(&stream)?;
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
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// Answers as a model that knows a few synonyms. The order is reversed, as the indexes allow.
pub fn meanings(request: &Request) -> Reply {
    let data = request.texts().into_iter().enumerate().rev().map(|(index, text)| {
        let count = |words: &[&str]| words.iter().filter(|word| text.contains(**word)).count();
        let embedding: Vec<_> = SYNONYMS.iter().map(|words| count(words) as f32 + 0.01).collect();
        json!({ "object": "embedding", "index": index, "embedding": embedding })
    });
    Reply::ok(json!({ "object": "list", "data": data.collect::<Vec<_>>() }).to_string())
}

fn read(stream: &TcpStream) -> io::Result<Request> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head)? > "\r\n".len() {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    Ok(Request { head, body })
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
