//! Snapshots in QUIC datagrams, cut to the size that the path takes.

use anyhow::{Context, Result};
use bytes::Bytes;
use quinn_proto::Connection;

use super::config::DATAGRAM_BUFFER_SIZE;
use crate::peers::fragments::{Joiner, Splitter};

#[derive(Default)]
pub struct Datagrams {
    splitter: Splitter,
    joiner: Joiner,
}

impl Datagrams {
    /// Refuses the snapshot whole while `window` others wait. With no window, quinn drops the
    /// oldest datagrams once its buffer is full.
    pub fn send(
        &mut self,
        quic: &mut Connection,
        snapshot: &[u8],
        window: Option<u16>,
    ) -> Result<bool> {
        let mut datagrams = quic.datagrams();
        let waiting = DATAGRAM_BUFFER_SIZE - datagrams.send_buffer_space();
        if window.is_some_and(|window| waiting >= usize::from(window) * snapshot.len()) {
            return Ok(false);
        }
        let max_size = datagrams.max_size().context("quinn cannot send datagrams")?;
        self.splitter.split(snapshot, max_size, |fragment| {
            Ok(datagrams.send(Bytes::copy_from_slice(fragment), true)?)
        })?;
        Ok(true)
    }

    pub fn read(
        &mut self,
        quic: &mut Connection,
        mut on_message: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        while let Some(fragment) = quic.datagrams().recv() {
            self.joiner.join(&fragment)?.map_or(Ok(()), &mut on_message)?;
        }
        Ok(())
    }
}
