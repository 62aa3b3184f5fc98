//! A recorded connection, as text with a name and hexadecimal bytes on each line.

use std::fmt;

const ENDS: [&str; 2] = ["client", "server"];

pub struct Tape {
    /// The client's secret for the key exchange.
    pub ephemeral_key: Vec<u8>,
    pub token: Vec<u8>,
    /// All that was sent, lost or not, each with its sender.
    pub datagrams: Vec<(usize, Vec<u8>)>,
}

impl Tape {
    pub fn parse(text: &str) -> Self {
        let mut lines = text.lines().map(|line| line.split_once(' ').unwrap());
        let [ephemeral_key, token] =
            [(); 2].map(|()| hex::decode(lines.next().unwrap().1).unwrap());
        let end = |name| ENDS.iter().position(|&end| end == name).unwrap();
        let datagrams = lines.map(|(name, bytes)| (end(name), hex::decode(bytes).unwrap()));
        Self { ephemeral_key, token, datagrams: datagrams.collect() }
    }
}

impl fmt::Display for Tape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = [("ephemeral-key", &self.ephemeral_key), ("token", &self.token)];
        let datagrams = self.datagrams.iter().map(|(end, bytes)| (ENDS[*end], bytes));
        (keys.into_iter().chain(datagrams))
            .try_for_each(|(name, bytes)| writeln!(f, "{name} {}", hex::encode(bytes)))
    }
}
