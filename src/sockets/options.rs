//! Socket options, which are the system's own.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use socket2::{Socket, TcpKeepalive};

use super::error::{Result, SocketError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SocketOption {
    NoDelay,
    KeepAlive,
    KeepAliveTime,
    KeepAliveInterval,
    KeepAliveRetries,
    ReuseAddress,
    Broadcast,
    /// Seconds, or -1 for off.
    Linger,
    SendBuffer,
    ReceiveBuffer,
    Ttl,
    TypeOfService,
    V6Only,
    MulticastTtl,
    MulticastLoopback,
}

/// What has been set, so that a new system socket can be given the same.
#[derive(Clone)]
pub struct Options {
    pub is_v6: bool,
    values: Vec<(SocketOption, i32)>,
}

impl Options {
    pub fn new(is_v6: bool) -> Self {
        // Systems differ in this default.
        Self { is_v6, values: Vec::from_iter(is_v6.then_some((SocketOption::V6Only, 1))) }
    }

    pub fn value(&self, option: SocketOption) -> Option<i32> {
        self.values.iter().find(|(known, _)| *known == option).map(|&(_, value)| value)
    }

    /// Whether one is set that acts on packets, which a gateway's connection cannot honour.
    pub fn shapes_packets(&self) -> bool {
        self.values.iter().any(|&(option, value)| option.shapes_packets(value))
    }

    pub fn set(&mut self, socket: &Socket, option: SocketOption, value: i32) -> Result<()> {
        self.apply(socket, option, value)?;
        self.values.retain(|(known, _)| *known != option);
        self.values.push((option, value));
        Ok(())
    }

    pub fn apply_all(&self, socket: &Socket) -> Result<()> {
        self.values.iter().try_for_each(|&(option, value)| self.apply(socket, option, value))
    }

    fn apply(&self, socket: &Socket, option: SocketOption, value: i32) -> Result<()> {
        use SocketOption::*;
        let (is_on, amount) = (value != 0, u32::try_from(value));
        let amount = || amount.map_err(|_| SocketError::INVALID_ARGUMENT);
        Ok(match option {
            NoDelay => socket.set_tcp_nodelay(is_on),
            KeepAlive => socket.set_keepalive(is_on),
            KeepAliveTime | KeepAliveInterval | KeepAliveRetries => {
                self.time_keepalives(socket, option, amount()?)
            }
            ReuseAddress => {
                // Elsewhere two sockets share a port only with both.
                #[cfg(unix)]
                socket.set_reuse_port(is_on)?;
                socket.set_reuse_address(is_on)
            }
            Broadcast => socket.set_broadcast(is_on),
            // A longer linger would make a close wait. The system goes on sending without it.
            Linger => socket.set_linger((value == 0).then_some(Duration::ZERO)),
            SendBuffer => socket.set_send_buffer_size(amount()? as usize),
            ReceiveBuffer => socket.set_recv_buffer_size(amount()? as usize),
            Ttl if self.is_v6 => socket.set_unicast_hops_v6(amount()?),
            Ttl => socket.set_ttl_v4(amount()?),
            TypeOfService => socket.set_tos_v4(amount()?),
            V6Only => socket.set_only_v6(is_on),
            MulticastTtl if self.is_v6 => socket.set_multicast_hops_v6(amount()?),
            MulticastTtl => socket.set_multicast_ttl_v4(amount()?),
            MulticastLoopback if self.is_v6 => socket.set_multicast_loop_v6(is_on),
            MulticastLoopback => socket.set_multicast_loop_v4(is_on),
        }?)
    }

    /// Windows sets the time and the interval together, and every system turns keepalives on with them.
    fn time_keepalives(
        &self,
        socket: &Socket,
        changed: SocketOption,
        value: u32,
    ) -> std::io::Result<()> {
        let amount =
            |option| if option == changed { value } else { self.remembered(option) as u32 };
        let seconds = |option| Duration::from_secs(amount(option).into());
        let mut timing = TcpKeepalive::new()
            .with_time(seconds(SocketOption::KeepAliveTime))
            .with_interval(seconds(SocketOption::KeepAliveInterval));
        if changed == SocketOption::KeepAliveRetries {
            timing = timing.with_retries(value);
        }
        let was_on = socket.keepalive()?;
        socket.set_tcp_keepalive(&timing).and_then(|()| socket.set_keepalive(was_on))
    }

    /// For what not every system can be asked. The defaults are those of Linux.
    fn remembered(&self, option: SocketOption) -> i32 {
        self.value(option).unwrap_or(match option {
            SocketOption::KeepAliveTime => 7200,
            SocketOption::KeepAliveInterval => 75,
            SocketOption::KeepAliveRetries => 9,
            SocketOption::Linger => -1,
            _ => 0,
        })
    }

    pub fn get(&self, socket: &Socket, option: SocketOption) -> Result<i32> {
        use SocketOption::*;
        Ok(match option {
            KeepAliveTime | KeepAliveInterval | KeepAliveRetries | Linger | ReuseAddress => {
                self.remembered(option)
            }
            NoDelay => socket.tcp_nodelay()?.into(),
            KeepAlive => socket.keepalive()?.into(),
            Broadcast => socket.broadcast()?.into(),
            SendBuffer => socket.send_buffer_size()? as i32,
            ReceiveBuffer => socket.recv_buffer_size()? as i32,
            Ttl if self.is_v6 => socket.unicast_hops_v6()? as i32,
            Ttl => socket.ttl_v4()? as i32,
            TypeOfService => socket.tos_v4()? as i32,
            V6Only => socket.only_v6()?.into(),
            MulticastTtl if self.is_v6 => socket.multicast_hops_v6()? as i32,
            MulticastTtl => socket.multicast_ttl_v4()? as i32,
            MulticastLoopback if self.is_v6 => socket.multicast_loop_v6()?.into(),
            MulticastLoopback => socket.multicast_loop_v4()?.into(),
        })
    }
}

impl SocketOption {
    pub fn shapes_packets(self, value: i32) -> bool {
        self == Self::Ttl || (self == Self::TypeOfService && value != 0)
    }
}

/// Joins or leaves a multicast group. An IPv4 group names its interface by address, an IPv6 one by index.
pub fn set_membership(
    socket: &Socket,
    group: IpAddr,
    (address, index): (Ipv4Addr, u32),
    is_member: bool,
) -> Result<()> {
    Ok(match (group, is_member) {
        (IpAddr::V4(group), true) => socket.join_multicast_v4(&group, &address),
        (IpAddr::V4(group), false) => socket.leave_multicast_v4(&group, &address),
        (IpAddr::V6(group), true) => socket.join_multicast_v6(&group, index),
        (IpAddr::V6(group), false) => socket.leave_multicast_v6(&group, index),
    }?)
}
