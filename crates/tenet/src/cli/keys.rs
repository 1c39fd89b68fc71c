//! Single keys from the terminal.

use std::io;

use rustix::termios::{
    LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcsetattr,
};

/// The terminal without echo or line editing, until this is dropped.
pub(super) struct Keys {
    before: Termios,
}

impl Keys {
    /// Drops whatever was typed ahead.
    pub(super) fn open() -> io::Result<Self> {
        let keys = Self { before: tcgetattr(io::stdin())? };
        keys.wait_for(1, OptionalActions::Flush)?;
        Ok(keys)
    }

    /// The bytes that come with less than a tenth of a second between them. So a paste, an arrow
    /// key or a key that is held down never looks like one letter. Empty at the end of input.
    pub(super) fn burst(&self) -> io::Result<Vec<u8>> {
        let (mut burst, mut buffer) = (Vec::new(), [0; 1024]);
        self.wait_for(1, OptionalActions::Now)?;
        loop {
            let count = rustix::io::retry_on_intr(|| rustix::io::read(io::stdin(), &mut buffer))?;
            if count == 0 {
                return Ok(burst);
            }
            burst.extend(&buffer[..count]);
            self.wait_for(0, OptionalActions::Now)?;
        }
    }

    /// A read then waits for this many bytes, and with none for a tenth of a second.
    fn wait_for(&self, bytes: u8, when: OptionalActions) -> io::Result<()> {
        let mut modes = self.before.clone();
        modes.local_modes -= LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG;
        modes.special_codes[SpecialCodeIndex::VMIN] = bytes;
        modes.special_codes[SpecialCodeIndex::VTIME] = u8::from(bytes == 0);
        Ok(tcsetattr(io::stdin(), when, &modes)?)
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        tcsetattr(io::stdin(), OptionalActions::Now, &self.before).ok();
    }
}
