//! What a phone or another system would do to an endpoint on real sockets.

use std::collections::{HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::Endpoint;
use crate::runtime::seam::Call;

/// The faults of one endpoint.
#[derive(Default)]
pub struct Faults {
    state: Mutex<State>,
    healed: Condvar,
}

#[derive(Default)]
struct State {
    /// How each call fails, and how many more times.
    failing: HashMap<Call, (ErrorKind, u64)>,
    /// How each call fails on the sockets up to a number.
    killed: HashMap<Call, (ErrorKind, u64)>,
    calls: HashMap<Call, u64>,
    lost_addresses: HashSet<IpAddr>,
    names: HashMap<String, Vec<IpAddr>>,
    lookups_hang: bool,
    shortest_sleep: Option<Duration>,
}

impl Faults {
    /// The switches of this endpoint.
    pub fn of(endpoint: &Endpoint) -> Arc<Self> {
        endpoint.faults()
    }

    /// Makes a call fail on every socket until [`Faults::heal`].
    pub fn fail(&self, call: Call, kind: ErrorKind) {
        self.fail_times(call, kind, u64::MAX);
    }

    /// Makes a call fail so many times.
    pub fn fail_times(&self, call: Call, kind: ErrorKind, times: u64) {
        self.state.lock().failing.insert(call, (kind, times));
    }

    /// Makes a call fail for good on the sockets that are open now.
    pub fn kill_sockets(&self, call: Call, kind: ErrorKind) {
        let opened = self.count(Call::Open);
        self.state.lock().killed.insert(call, (kind, opened));
    }

    /// Makes it seem that the machine neither has this address nor a route to it.
    pub fn lose_address(&self, ip: IpAddr) {
        self.state.lock().lost_addresses.insert(ip);
    }

    /// Answers for the system's resolver.
    pub fn answer(&self, name: &str, addresses: &[IpAddr]) {
        self.state.lock().names.insert(name.to_owned(), addresses.to_vec());
    }

    /// Keeps every lookup waiting until [`Faults::heal`].
    pub fn hang_lookups(&self) {
        self.state.lock().lookups_hang = true;
    }

    /// Makes every timed sleep of the I/O thread last at least this long, unless it is woken.
    pub fn coarsen_timers(&self, shortest_sleep: Duration) {
        self.state.lock().shortest_sleep = Some(shortest_sleep);
    }

    /// Ends the failures and hangs. Killed sockets stay dead.
    pub fn heal(&self) {
        let mut state = self.state.lock();
        state.failing.clear();
        state.lookups_hang = false;
        self.healed.notify_all();
    }

    /// How often a call has been made, whether it failed or not.
    pub fn count(&self, call: Call) -> u64 {
        self.state.lock().calls.get(&call).copied().unwrap_or(0)
    }

    /// Returns a number for the new socket.
    pub(crate) fn check_open(&self) -> io::Result<u64> {
        self.check(Call::Open, u64::MAX).map(|()| self.count(Call::Open))
    }

    pub(crate) fn check(&self, call: Call, socket: u64) -> io::Result<()> {
        let State { failing, killed, calls, .. } = &mut *self.state.lock();
        *calls.entry(call).or_default() += 1;
        match (killed.get(&call), failing.get_mut(&call)) {
            (Some(&(kind, last)), _) if socket <= last => Err(injected(kind)),
            (_, Some((kind, times @ 1..))) => {
                *times -= 1;
                Err(injected(*kind))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check_address(&self, ip: IpAddr) -> io::Result<()> {
        let is_lost = self.state.lock().lost_addresses.contains(&ip);
        if is_lost { Err(injected(ErrorKind::AddrNotAvailable)) } else { Ok(()) }
    }

    pub(crate) fn look_up(&self, name: &str) -> Option<Vec<IpAddr>> {
        let mut state = self.state.lock();
        self.healed.wait_while(&mut state, |state| state.lookups_hang);
        state.names.get(name).cloned()
    }

    pub(crate) fn shortest_sleep(&self) -> Option<Duration> {
        self.state.lock().shortest_sleep
    }
}

/// The shipped library is searched for this text.
fn injected(kind: ErrorKind) -> io::Error {
    io::Error::new(kind, "injected fault")
}
