//! A shop's checkout that tells its team when payments are slow. It uses only the standard library.
//!
//! ```sh
//! rustc checkout.rs
//! ./checkout nats://USER:PASSWORD@127.0.0.1:4222 SUBJECT 4411=900 4412=120
//! ```
//!
//! Each `ORDER=MILLISECONDS` is a payment, and becomes one reading.
#![allow(clippy::print_stdout)]

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

const SLOW_MS: u32 = 500;
const SOURCE: &str = "src/billing/invoice.py";

/// The id is the order's, so a reading that is sent again counts once.
fn reading(order: u64, ms: u32) -> String {
    let text = "Payments wait for the invoice's total, and are slow";
    let concern = format!(r#", "concern": {{"source": "{SOURCE}", "text": "{text}"}}"#);
    let concern = if ms > SLOW_MS { &concern } else { "" };
    format!(r#"{{"id": "order-{order}", "ms": {ms}{concern}}}"#)
}

fn main() -> Result<(), Box<dyn Error>> {
    let usage = "usage: checkout nats://USER:PASSWORD@HOST:PORT SUBJECT ORDER=MILLISECONDS...";
    let args = Vec::from_iter(std::env::args().skip(1));
    let [url, subject, payments @ ..] = &args[..] else { return Err(usage.into()) };
    let (login, address) = url.trim_start_matches("nats://").split_once('@').ok_or(usage)?;
    let (user, password) = login.split_once(':').ok_or(usage)?;

    // A real application would use its language's NATS client, which also has TLS.
    let mut bus = TcpStream::connect(address)?;
    bus.set_read_timeout(Some(Duration::from_secs(30)))?;
    let mut replies = BufReader::new(bus.try_clone()?).lines();
    let inbox = format!("_INBOX.checkout.{}", std::process::id());
    let hello = format!(r#"{{"user": "{user}", "pass": "{password}", "verbose": false}}"#);
    write!(bus, "CONNECT {hello}\r\nSUB {inbox} 1\r\n")?;

    for payment in payments {
        let (order, ms) = payment.split_once('=').ok_or(usage)?;
        let body = reading(order.parse()?, ms.parse()?);
        write!(bus, "PUB {subject} {inbox} {}\r\n{body}\r\n", body.len())?;
        // JetStream answers with JSON once it has stored the reading.
        loop {
            match replies.next().ok_or("the bus hung up")?? {
                line if line.starts_with("-ERR") || line.contains(r#""error""#) => {
                    return Err(line.into());
                }
                line if line.starts_with('{') => break println!("sent {body}"),
                line if line == "PING" => write!(bus, "PONG\r\n")?,
                _ => {}
            }
        }
    }
    Ok(())
}
