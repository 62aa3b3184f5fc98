//! A TCP socket: the system's, until it connects to an address that has a route.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr};

use mio::net::TcpStream;
use rustix::event::PollFlags;
use socket2::{SockRef, Socket, Type};

use super::error::{Result, SocketError};
use super::options::{Options, SocketOption};
use super::routes::Routes;
use super::stream_tunnel::StreamTunnel;
use super::system::{self, Readiness};
use super::{Context, SocketId};
use crate::gateway::TCP_PAYLOAD;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Idle,
    Connecting,
    Connected,
    /// On some systems such a socket can only be closed.
    Failed(SocketError),
}

pub struct Tcp {
    id: SocketId,
    /// Whatever it does: mio needs only something to watch.
    stream: TcpStream,
    stage: Stage,
    bound: Option<SocketAddr>,
    pub routes: Routes,
    pub tunnel: Option<StreamTunnel>,
}

impl Tcp {
    pub fn open(cx: &Context, id: SocketId, options: &Options) -> Result<Self> {
        Self::adopt(cx, id, system::open(Type::STREAM, options)?, Stage::Idle)
    }

    fn adopt(cx: &Context, id: SocketId, socket: Socket, stage: Stage) -> Result<Self> {
        let mut stream = TcpStream::from_std(socket.into());
        cx.register(&mut stream, id)?;
        Ok(Self { id, stream, stage, bound: None, routes: Routes::default(), tunnel: None })
    }

    pub fn system(&self) -> SockRef<'_> {
        SockRef::from(&self.stream)
    }

    pub fn bind(&mut self, options: &Options, address: SocketAddr) -> Result<()> {
        // A restarted server must get its port back from connections in TIME_WAIT.
        if cfg!(unix) && options.value(SocketOption::ReuseAddress).is_none() {
            self.system().set_reuse_address(true)?;
        }
        self.system().bind(&address.into())?;
        self.bound = Some(address);
        Ok(())
    }

    pub fn accept(&self, cx: &Context, id: SocketId) -> Result<Self> {
        let (socket, _) = self.stream.try_io(|| self.system().accept())?;
        socket.set_nonblocking(true)?;
        Self::adopt(cx, id, socket, Stage::Connected)
    }

    /// Closes its connection, and makes it as it was before the connect.
    pub fn reopen(&mut self, cx: &mut Context, options: &Options) -> Result<()> {
        let (fresh, bound) = (Self::open(cx, self.id, options)?, self.bound);
        let routes = std::mem::take(&mut self.routes);
        std::mem::replace(self, Self { routes, ..fresh }).close(cx, options);
        bound.map_or(Ok(()), |address| self.bind(options, address))
    }

    pub fn connect(&mut self, cx: &mut Context, options: &Options, to: SocketAddr) -> Result<()> {
        match self.settle() {
            Stage::Idle => {}
            Stage::Failed(_) => self.reopen(cx, options)?,
            Stage::Connecting => return Err(SocketError::ALREADY_IN_PROGRESS),
            Stage::Connected => return Err(SocketError::IS_CONNECTED),
        }
        let outcome = match self.routes.find(to) {
            Some(index) => {
                system::prepare_route(&self.system(), options, to)?;
                let peer = cx.tunnels.dial(self.id, &mut self.routes.0[index], TCP_PAYLOAD)?;
                self.tunnel = Some(StreamTunnel::new(to, peer));
                Err(SocketError::WOULD_BLOCK)
            }
            None => self.stream.try_io(|| self.system().connect(&to.into())).map_err(Into::into),
        };
        self.stage = match outcome {
            Ok(()) => Stage::Connected,
            Err(SocketError::WOULD_BLOCK) => Stage::Connecting,
            Err(error) => Stage::Failed(error),
        };
        outcome
    }

    /// Finds out whether a connect has ended.
    fn settle(&mut self) -> Stage {
        if self.stage == Stage::Connecting {
            self.stage = match &mut self.tunnel {
                Some(tunnel) if tunnel.has_connected => Stage::Connected,
                Some(tunnel) => tunnel.error.take().map_or(Stage::Connecting, Stage::Failed),
                None => self.progress(),
            };
        }
        self.stage
    }

    fn progress(&self) -> Stage {
        let is_writable = self.poll(PollFlags::OUT).contains(PollFlags::OUT);
        // A connection that has been reset already still holds what came before.
        if self.available() > 0 {
            return Stage::Connected;
        }
        match self.stream.take_error().unwrap_or_else(Some) {
            Some(error) => Stage::Failed(error.into()),
            None if is_writable => Stage::Connected,
            None => Stage::Connecting,
        }
    }

    fn available(&self) -> usize {
        rustix::io::ioctl_fionread(&*self.system()).unwrap_or(0) as usize
    }

    fn poll(&self, wanted: PollFlags) -> PollFlags {
        self.stream.try_io(|| system::poll(&self.system(), wanted)).unwrap_or(PollFlags::empty())
    }

    /// How the last connect has ended.
    pub fn connection(&mut self) -> Result<()> {
        match self.settle() {
            Stage::Idle => Err(SocketError::NOT_CONNECTED),
            Stage::Connecting => Err(SocketError::WOULD_BLOCK),
            Stage::Connected => Ok(()),
            Stage::Failed(error) => Err(error),
        }
    }

    fn check_connected(&mut self) -> Result<()> {
        match self.settle() {
            Stage::Failed(_) => Err(SocketError::NOT_CONNECTED),
            _ => self.connection(),
        }
    }

    pub fn remote_address(&mut self) -> Result<SocketAddr> {
        self.check_connected().map_err(|_| SocketError::NOT_CONNECTED)?;
        self.tunnel.as_ref().map_or_else(|| Ok(self.stream.peer_addr()?), |it| Ok(it.server))
    }

    pub fn send(&mut self, cx: &Context, data: &[u8]) -> Result<usize> {
        self.check_connected()?;
        match &mut self.tunnel {
            Some(tunnel) => tunnel.send(cx.tunnels.endpoint()?, data),
            None => Ok(self.stream.write(data)?),
        }
    }

    pub fn receive(&mut self, cx: &Context, buffer: &mut [u8], peeks: bool) -> Result<usize> {
        self.check_connected()?;
        match &mut self.tunnel {
            Some(tunnel) => tunnel.receive(cx.tunnels.endpoint()?, buffer, peeks),
            None if peeks => Ok(self.stream.try_io(|| self.stream.peek(buffer))?),
            None => Ok(self.stream.read(buffer)?),
        }
    }

    pub fn shut_down(&mut self, cx: &Context, how: Shutdown) -> Result<()> {
        self.check_connected().map_err(|_| SocketError::NOT_CONNECTED)?;
        match &mut self.tunnel {
            Some(tunnel) => tunnel.shut_down(cx.tunnels.endpoint()?, how),
            None => Ok(self.stream.shutdown(how)?),
        }
    }

    pub fn readiness(&mut self, cx: &Context) -> Result<Readiness> {
        if let Stage::Failed(_) = self.settle() {
            return Ok(Readiness {
                is_readable: true,
                is_writable: true,
                has_error: true,
                available: 0,
            });
        } else if let Some(tunnel) = &self.tunnel {
            return Ok(tunnel.readiness(cx.tunnels.endpoint()?));
        }
        let found = self.poll(PollFlags::IN) | self.poll(PollFlags::OUT);
        Ok(Readiness {
            is_readable: found.intersects(PollFlags::IN | PollFlags::HUP | PollFlags::ERR),
            is_writable: found.intersects(PollFlags::OUT | PollFlags::ERR),
            has_error: found.contains(PollFlags::ERR),
            available: self.available(),
        })
    }

    pub fn close(self, cx: &mut Context, options: &Options) {
        if let Some(tunnel) = self.tunnel {
            tunnel.close(&mut cx.tunnels, options.value(SocketOption::Linger) == Some(0));
        }
    }
}
