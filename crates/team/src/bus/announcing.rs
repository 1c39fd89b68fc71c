//! Word that something was written. It holds nothing that a listener acts on but to read.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_nats::connection::State;
use futures_util::StreamExt;
use futures_util::future::{Either, select};
use serde::{Deserialize, Serialize};
use tenet_state::Home;
use tokio::task::JoinHandle;

use super::{Bus, BusError, PATIENCE, REST, late, unusable};
use crate::runtime::{RUNTIME, within};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Announcement {
    /// `git` if the remote has moved, whatever else did.
    pub store: Home,
    /// Of the events. Empty if they are not known.
    pub kinds: BTreeSet<String>,
}

/// It listens until it is dropped.
pub struct Listener(JoinHandle<()>);

impl Bus {
    pub fn announce(&self, announcement: &Announcement) -> Result<(), BusError> {
        let payload = serde_json::to_vec(announcement).map_err(unusable)?;
        let publish = async {
            let client = self.client().await?;
            if client.connection_state() != State::Connected {
                return Err(unusable("the connection is lost"));
            }
            client.publish(self.subjects.written(), payload.into()).await.map_err(unusable)?;
            client.flush().await.map_err(unusable)
        };
        within(2 * PATIENCE, publish).ok_or_else(late)?
    }

    /// `heard` must not block. After each new connection it is told that anything may have changed.
    pub fn listen(self: Arc<Self>, heard: impl Fn(Announcement) + Send + 'static) -> Listener {
        let anything = || Announcement { store: Home::Git, kinds: BTreeSet::new() };
        Listener(RUNTIME.spawn(async move {
            loop {
                if let Ok(client) = self.client().await
                    && let Ok(mut messages) = client.subscribe(self.subjects.written()).await
                {
                    heard(anything());
                    loop {
                        match select(messages.next(), std::pin::pin!(self.connected.notified()))
                            .await
                        {
                            Either::Left((Some(message), _)) => {
                                serde_json::from_slice(&message.payload)
                                    .into_iter()
                                    .for_each(&heard);
                            }
                            Either::Left((None, _)) => break,
                            Either::Right(_) => heard(anything()),
                        }
                    }
                }
                tokio::time::sleep(REST).await;
            }
        }))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.0.abort();
    }
}
