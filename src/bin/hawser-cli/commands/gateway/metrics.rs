//! The figures of the connections to the server.

use anyhow::Result;
use hawser::Endpoint;

use crate::server::Tally;
use crate::server::metrics::Report;

#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub connections: u64,
    pub backlog_bytes: u64,
    pub opened: u64,
    pub unreachable: u64,
    pub server_resets: u64,
    pub to_server_bytes: u64,
    pub from_server_bytes: u64,
    pub abandoned_bytes: u64,
    pub datagrams_dropped: u64,
}

impl Tally for Traffic {
    type Measured = ();

    fn measure(_: &Endpoint) -> Result<()> {
        Ok(())
    }

    fn report(&self, (): &(), report: &mut Report) -> prometheus::Result<()> {
        report.add_gauges(&[
            ("open_connections", "Sockets to the server.", self.connections),
            ("backlog_bytes", "Data that is waiting for the server.", self.backlog_bytes),
        ])?;
        report.add_counters(&[
            ("connections_total", "Players let through.", self.opened),
            ("server_unreachable_total", "Players who found the server down.", self.unreachable),
            ("server_resets_total", "Connections that the server broke off.", self.server_resets),
            ("to_server_bytes_total", "Bytes sent to the server.", self.to_server_bytes),
            ("from_server_bytes_total", "Bytes received from it.", self.from_server_bytes),
            ("abandoned_bytes_total", "Bytes that the server never took.", self.abandoned_bytes),
            ("datagrams_dropped_total", "Datagrams not passed on.", self.datagrams_dropped),
        ])
    }
}
