//! quinn's settings. The self-signed certificate beside this file protects nothing.

use std::sync::Arc;

use anyhow::Result;
use quinn_proto::congestion::BbrConfig;
use quinn_proto::{ClientConfig, ServerConfig, TransportConfig};
use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};

use crate::peers::{SecondChannel, Settings};

pub const SERVER_NAME: &str = "localhost";
/// quinn's default.
pub const DATAGRAM_BUFFER_SIZE: usize = 1 << 20;
const BULK_MESSAGE_SIZE: u32 = 1000;
const CERTIFICATE: &[u8] = include_bytes!("localhost.cert.der");
const KEY: &[u8] = include_bytes!("localhost.key.der");

pub fn server(settings: Settings) -> Result<ServerConfig> {
    let key = PrivatePkcs8KeyDer::from(KEY).into();
    let mut config = ServerConfig::with_single_cert(vec![CertificateDer::from(CERTIFICATE)], key)?;
    config.transport_config(transport(settings));
    Ok(config)
}

pub fn client(settings: Settings) -> Result<ClientConfig> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from(CERTIFICATE))?;
    let mut config = ClientConfig::with_root_certificates(Arc::new(roots))?;
    config.transport_config(transport(settings));
    Ok(config)
}

fn transport(settings: Settings) -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    // Every stream that is allowed costs memory, used or not.
    config.max_concurrent_bidi_streams(0u8.into());
    config.max_concurrent_uni_streams(settings.channels().into());
    config.datagram_send_buffer_size(DATAGRAM_BUFFER_SIZE);
    // The send window is for all streams together, so a window for bulk data is the receiver's.
    if let (Some(SecondChannel::Bulk), Some(window)) = (settings.second_channel, settings.window) {
        config.stream_receive_window((u32::from(window) * BULK_MESSAGE_SIZE).into());
    }
    if settings.quinn_bbr {
        config.congestion_controller_factory(Arc::new(BbrConfig::default()));
    }
    Arc::new(config)
}
