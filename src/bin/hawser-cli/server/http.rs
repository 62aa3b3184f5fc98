//! Answers one GET on each connection. Each has a thread, and the oldest makes way for the newest,
//! so slow or silent clients keep nobody out and cost a bounded amount.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use socket2::{Domain, Socket, Type};
use tracing::warn;

pub const MAX_CLIENTS: usize = 64;
const MAX_REQUEST_SIZE: usize = 8 << 10;
const MAX_HEADERS: usize = 64;
const SILENCE_TIMEOUT: Duration = Duration::from_secs(10);
/// A lack of descriptors or threads does not pass at once.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub struct Status(&'static str);

impl Status {
    pub const OK: Self = Self("200 OK");
    const BAD_REQUEST: Self = Self("400 Bad Request");
    pub const NOT_FOUND: Self = Self("404 Not Found");
    const METHOD_NOT_ALLOWED: Self = Self("405 Method Not Allowed");
    pub const UNAVAILABLE: Self = Self("503 Service Unavailable");
}

pub struct Response {
    pub status: Status,
    pub content_type: &'static str,
    pub body: String,
}

impl Response {
    pub fn line(status: Status, text: impl Display) -> Self {
        Self { status, content_type: "text/plain; charset=utf-8", body: format!("{text}\n") }
    }

    fn head(&self) -> String {
        let (status, content_type, length) = (self.status.0, self.content_type, self.body.len());
        format!(
            "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\n\
             Allow: GET, HEAD\r\nConnection: close\r\n\r\n"
        )
    }
}

/// Serves for the rest of the process's life, and returns the address. `answer` is given a path.
pub fn serve(
    address: SocketAddr,
    answer: impl Fn(&str) -> Response + Clone + Send + 'static,
) -> io::Result<SocketAddr> {
    let listener = listen(address)?;
    let address = listener.local_addr()?;
    let mut clients = VecDeque::new();
    thread::Builder::new().name("http".to_owned()).spawn(move || {
        for stream in listener.incoming() {
            match stream.and_then(|stream| admit(&mut clients, stream, answer.clone())) {
                Err(error) if error.kind() != io::ErrorKind::ConnectionAborted => {
                    warn!(%error, "cannot take an HTTP client");
                    thread::sleep(RETRY_INTERVAL);
                }
                _ => {}
            }
        }
    })?;
    Ok(address)
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    // Or another program could bind the port too, and answer the health checks.
    #[cfg(windows)]
    socket.set_exclusive_address(true)?;
    #[cfg(not(windows))]
    socket.set_reuse_address(true)?;
    socket.bind(&address.into())?;
    socket.listen(2 * MAX_CLIENTS as i32)?;
    Ok(socket.into())
}

fn admit(
    clients: &mut VecDeque<Weak<TcpStream>>,
    stream: TcpStream,
    answer: impl Fn(&str) -> Response + Send + 'static,
) -> io::Result<()> {
    clients.retain(|client| client.strong_count() > 0);
    if clients.len() == MAX_CLIENTS
        && let Some(oldest) = clients.pop_front().and_then(|client| client.upgrade())
    {
        let _ = oldest.shutdown(Shutdown::Both);
    }
    let stream = Arc::new(stream);
    clients.push_back(Arc::downgrade(&stream));
    thread::Builder::new().spawn(move || converse(&stream, answer)).map(drop)
}

fn converse(mut stream: &TcpStream, answer: impl Fn(&str) -> Response) -> io::Result<()> {
    stream.set_read_timeout(Some(SILENCE_TIMEOUT))?;
    stream.set_write_timeout(Some(SILENCE_TIMEOUT))?;
    let (mut buffer, mut size) = ([0; MAX_REQUEST_SIZE], 0);
    let (response, has_body) = loop {
        let count = stream.read(&mut buffer[size..])?;
        size += count;
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let is_complete = request.parse(&buffer[..size]).map(|status| status.is_complete());
        let path = request.path.and_then(|target| target.split('?').next()).unwrap_or_default();
        break match (is_complete, request.method) {
            (Ok(false), _) if count > 0 => continue,
            (Ok(true), Some("GET")) => (answer(path), true),
            (Ok(true), Some("HEAD")) => (answer(path), false),
            (Ok(true), _) => (Response::line(Status::METHOD_NOT_ALLOWED, "use GET"), true),
            _ => (Response::line(Status::BAD_REQUEST, "this port speaks plain HTTP/1"), true),
        };
    };
    let body = if has_body { &response.body } else { "" };
    stream.write_all((response.head() + body).as_bytes())
}
