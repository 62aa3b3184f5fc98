//! The flags that say what moves the native wire's packets.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use hawser::{CarrierChoice, Config};

use super::wire::Wire;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum CarrierFlag {
    /// UDP, and a WebSocket on the same port number where UDP is blocked
    Auto,
    /// UDP only
    Udp,
    /// A WebSocket only
    #[value(aliases = ["ws", "tcp"])]
    Websocket,
}

impl CarrierFlag {
    pub fn check(self, wire: Wire) -> Result<()> {
        ensure!(
            self == Self::Auto || wire == Wire::Native,
            "--carrier needs the native wire, not {wire}"
        );
        Ok(())
    }
}

impl From<CarrierFlag> for CarrierChoice {
    fn from(flag: CarrierFlag) -> Self {
        match flag {
            CarrierFlag::Auto => Self::Auto,
            CarrierFlag::Udp => Self::Udp,
            CarrierFlag::Websocket => Self::WebSocket,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Carriers")]
pub struct ServerCarriers {
    /// What to listen on
    #[arg(long, value_name = "CARRIER", default_value = "auto", ignore_case = true)]
    carrier: CarrierFlag,
    /// Let pages of this web origin, such as https://play.example.com, connect from this machine or
    /// its network. * allows all. Repeat it, or separate several with commas
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<String>,
}

impl ServerCarriers {
    pub fn check(&self, wire: Wire) -> Result<()> {
        let is_usable = self.allow_origin.is_empty() || wire == Wire::Native;
        ensure!(is_usable, "--allow-origin needs the native wire, not {wire}");
        ensure!(
            self.origins().is_empty() || self.carrier != CarrierFlag::Udp,
            "--allow-origin needs a WebSocket, which --carrier udp switches off"
        );
        self.carrier.check(wire)
    }

    pub fn apply(&self, config: &mut Config) {
        config.carrier = self.carrier.into();
        config.allowed_origins = self.origins();
    }

    /// An empty variable in the environment lists none.
    fn origins(&self) -> Vec<String> {
        let origins = self.allow_origin.iter().map(|origin| origin.trim().to_owned());
        origins.filter(|origin| !origin.is_empty()).collect()
    }
}
