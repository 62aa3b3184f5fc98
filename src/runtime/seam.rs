//! Where a test can make the system misbehave. Without the `testing` feature it compiles to nothing.

/// A kind of system call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    /// Making a socket.
    #[cfg(feature = "testing")]
    Open,
    /// Sending a datagram.
    Send,
    /// Reading a datagram, or accepting a stream.
    Receive,
    /// Sending or reading with control messages or offload.
    Batch,
}

#[cfg(not(feature = "testing"))]
pub use absent::Faults;

#[cfg(feature = "testing")]
pub use crate::testing::Faults;

#[cfg(not(feature = "testing"))]
mod absent {
    use std::io;
    use std::net::IpAddr;
    use std::time::Duration;

    #[derive(Default)]
    pub struct Faults {}

    impl Faults {
        pub fn check_open(&self) -> io::Result<u64> {
            Ok(0)
        }

        pub fn check(&self, _: super::Call, _socket: u64) -> io::Result<()> {
            Ok(())
        }

        pub fn check_address(&self, _: IpAddr) -> io::Result<()> {
            Ok(())
        }

        pub fn look_up(&self, _name: &str) -> Option<Vec<IpAddr>> {
            None
        }

        pub fn shortest_sleep(&self) -> Option<Duration> {
            None
        }
    }
}
