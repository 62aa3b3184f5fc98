//! The `--wire` flag.

use std::ffi::OsStr;
use std::fmt;

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::{EnumValueParser, PossibleValue, TypedValueParser};
use hawser::{Config, WireKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Wire {
    /// Hawser's own encrypted wire
    Native,
    /// UDP with a 14-byte ack header
    AckUdp,
    /// Length-prefixed commands over TCP
    CommandTcp,
    /// One command in each datagram
    CommandUdp,
    /// Plain datagrams with a ping
    Datagram,
    /// Plain TCP, with no framing
    Stream,
}

impl Wire {
    pub fn config(self) -> Config {
        Config::new(match self {
            Self::Native => WireKind::Native,
            Self::AckUdp => WireKind::AckUdp,
            Self::CommandTcp => WireKind::CommandTcp,
            Self::CommandUdp => WireKind::CommandUdp,
            Self::Datagram => WireKind::Datagram,
            Self::Stream => WireKind::Stream,
        })
    }

    /// Refuses a flag that this wire would ignore, so that nobody relies on it for safety.
    pub fn check_native_only(self, flag: &str, is_given: bool) -> Result<()> {
        if is_given && self != Self::Native {
            bail!("{flag} needs the native wire; {self} has no keys or tokens");
        }
        Ok(())
    }
}

impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// Also takes the names as C and C# spell them: `ACK_UDP` and `AckUdp`.
#[derive(Clone)]
pub struct WireParser;

impl TypedValueParser for WireParser {
    type Value = Wire;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Wire, clap::Error> {
        let letters = |name: &str| name.replace(['-', '_', ' '], "").to_ascii_lowercase();
        let typed = letters(&value.to_string_lossy());
        match Wire::value_variants().iter().find(|wire| letters(&wire.to_string()) == typed) {
            Some(&wire) => Ok(wire),
            // Its error lists the names and suggests the nearest.
            None => EnumValueParser::new().parse_ref(command, arg, value),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Wire::value_variants().iter().filter_map(Wire::to_possible_value)))
    }
}
