//! Just enough HTTP for three small services, from the standard library alone.
#![allow(dead_code)]

use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

pub(crate) type Outcome<T> = Result<T, Box<dyn Error>>;

pub(crate) fn setting(name: &str) -> Outcome<String> {
    std::env::var(name).map_err(|_| format!("{name} is not set").into())
}

/// Answers each path with what `answer` gives, and `/metrics` with the count of its failures.
pub(crate) fn serve(mut answer: impl FnMut(&str) -> Outcome<String>) -> Outcome<()> {
    let mut failures = 0;
    for stream in TcpListener::bind(setting("TENET_ADDRESS")?)?.incoming().flatten() {
        stream.set_read_timeout(Some(Duration::from_secs(5)))?;
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let answered = match head.first().and_then(|line| line.split(' ').nth(1)) {
            Some("/metrics") => Ok(format!("shop_failures_total {failures}")),
            Some(path) => answer(path),
            None => continue,
        };
        failures += u64::from(answered.is_err());
        let (status, body) = answered.map_or_else(|why| (500, why.to_string()), |body| (200, body));
        let reply = format!("HTTP/1.0 {status} \r\ncontent-type: text/plain\r\n\r\n{body}\n");
        (&stream).write_all(reply.as_bytes()).ok();
    }
    Ok(())
}

/// Asks the first instance of the api that takes the connection.
pub(crate) fn ask_api(path: &str) -> Outcome<String> {
    let addresses = setting("TENET_ADDRESS_API")?;
    let mut stream =
        addresses.split(',').find_map(|it| TcpStream::connect(it).ok()).ok_or("the api is down")?;
    let mut reply = String::new();
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())?;
    stream.read_to_string(&mut reply)?;
    match reply.split_once("\r\n\r\n") {
        Some((head, body)) if head.starts_with("HTTP/1.0 200") => Ok(body.trim().to_owned()),
        _ => Err(reply.into()),
    }
}
