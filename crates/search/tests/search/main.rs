#![allow(clippy::unwrap_used)]

mod advice;
mod fixture;
mod history;
mod ranking;
mod reading;
