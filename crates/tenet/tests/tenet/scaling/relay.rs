//! A wire between the program and its database, which a test can cut.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// What becomes of one thing that the program sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Passes,
    /// Half of it arrives, and the wire is cut.
    Torn,
    /// All that follows it at once arrives too, and no answer gets back.
    Unanswered,
}

/// Gives the URL that leads through it.
pub(super) fn start(url: &str, fate: impl FnMut(&[u8]) -> Fate + Send + 'static) -> String {
    let (listener, target) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), super::address(url).to_owned());
    let through = url.replace(&target, &listener.local_addr().unwrap().to_string());
    let fate = Arc::new(Mutex::new(fate));
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (Ok(server), fate) = (TcpStream::connect(&target), fate.clone()) else { continue };
            std::thread::spawn(move || carry(client, server, &|sent| fate.lock().unwrap()(sent)));
        }
    });
    through
}

fn carry(
    mut client: TcpStream,
    mut server: TcpStream,
    fate: &dyn Fn(&[u8]) -> Fate,
) -> io::Result<()> {
    let (mut from, mut to, is_muted) =
        (server.try_clone()?, client.try_clone()?, Arc::new(Mutex::new(false)));
    [&client, &server].iter().try_for_each(|it| it.set_nodelay(true))?;
    let muted = is_muted.clone();
    std::thread::spawn(move || {
        let mut buffer = [0; 65_536];
        while let Ok(read @ 1..) = from.read(&mut buffer) {
            // A muted wire is cut once the database says that it is out of its transaction.
            let is_over = match *muted.lock().unwrap() {
                true => buffer[..read].ends_with(b"Z\0\0\0\x05I"),
                false => to.write_all(&buffer[..read]).is_err(),
            };
            if is_over {
                break;
            }
        }
        to.shutdown(Shutdown::Both)
    });
    let mut buffer = vec![0; 1 << 20];
    while let Ok(read @ 1..) = client.read(&mut buffer) {
        match fate(&buffer[..read]) {
            Fate::Passes => {}
            Fate::Unanswered => *is_muted.lock().unwrap() = true,
            Fate::Torn => {
                server.write_all(&buffer[..read / 2])?;
                break;
            }
        }
        server.write_all(&buffer[..read])?;
    }
    server.shutdown(Shutdown::Both)
}
