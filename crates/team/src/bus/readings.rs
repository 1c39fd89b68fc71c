//! The stream in which readings wait until they are recorded.

use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{Config, DiscardPolicy, RetentionPolicy};
use async_nats::jetstream::{self, AckKind, Message};
use futures_util::StreamExt;

use super::{Bus, BusError, PATIENCE, late, unusable};
use crate::runtime::within;

pub const MAX_READING_BYTES: usize = 64 * 1024;
/// The stream counts a message's headers too.
const HEADER_BYTES: usize = 1024;
/// Of one application. Past it the stream refuses that one's, and drops none.
const MAX_WAITING: i64 = 10_000;
/// A reading whose server has died goes to another after this.
const REDELIVERY: Duration = Duration::from_secs(30);
const CONSUMER: &str = "recorder";

/// All of a record's servers share one, so each reading goes to one of them.
pub struct Intake(PullConsumer);

pub struct Delivery(Message);

impl Bus {
    /// It makes the stream if there is none.
    pub fn intake(&self) -> Result<Intake, BusError> {
        let stream = Config {
            name: self.subjects.stream(),
            subjects: vec![self.subjects.application("*")],
            retention: RetentionPolicy::WorkQueue,
            discard: DiscardPolicy::New,
            discard_new_per_subject: true,
            max_messages_per_subject: MAX_WAITING,
            max_message_size: (MAX_READING_BYTES + HEADER_BYTES) as i32,
            ..Config::default()
        };
        let consumer = pull::Config {
            durable_name: Some(CONSUMER.to_owned()),
            ack_wait: REDELIVERY,
            ..pull::Config::default()
        };
        let open = async {
            let context = jetstream::new(self.client().await?);
            let stream = context.get_or_create_stream(stream).await.map_err(unusable)?;
            stream.get_or_create_consumer(CONSUMER, consumer).await.map(Intake).map_err(unusable)
        };
        within(3 * PATIENCE, open).ok_or_else(late)?
    }
}

impl Intake {
    /// The next reading, as soon as there is one, or none after `wait`.
    pub fn next(&self, wait: Duration) -> Result<Option<Delivery>, BusError> {
        let next = async {
            let batch = self.0.batch().max_messages(1).expires(wait).messages().await;
            batch.map_err(unusable)?.next().await.transpose().map_err(unusable)
        };
        Ok(within(wait + PATIENCE, next).ok_or_else(late)??.map(Delivery))
    }
}

impl Delivery {
    /// By the subject, to which only that application's account can publish.
    pub fn application(&self) -> &str {
        self.0.subject.rsplit('.').next().unwrap_or_default()
    }

    pub fn payload(&self) -> &[u8] {
        &self.0.payload
    }

    /// It is recorded, or never can be.
    pub fn acknowledge(self) -> Result<(), BusError> {
        within(PATIENCE, self.0.double_ack()).ok_or_else(late)?.map_err(unusable)
    }

    /// It comes again after a while.
    pub fn put_back(self) {
        within(PATIENCE, self.0.ack_with(AckKind::Nak(Some(PATIENCE))));
    }
}
