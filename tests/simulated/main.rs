//! Whole endpoints on a seeded network under a virtual clock. One file for each behaviour.

mod ack_server;
mod ack_wire;
mod admission;
mod bottleneck;
mod channels;
mod congestion;
mod datagram_wire;
mod delivery;
mod disconnect;
mod fairness;
mod flow_control;
mod fuzz;
mod handshake;
mod liveness;
mod measurements;
mod packet_size;
mod per_address;
mod queueing;
mod receipts;
mod recording;
mod redundancy;
mod roaming;
mod slow_peer;
mod strangers;
mod support;
mod udp_wires;
