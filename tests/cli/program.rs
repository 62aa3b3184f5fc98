//! Runs the binary, and never waits for it without a bound.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hawser-cli"));
    command.args(args).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The program, started by a shell that has run `setup`.
#[cfg(unix)]
pub fn command_after(setup: &str, args: &[&str]) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{setup} && exec "$@""#), "sh", env!("CARGO_BIN_EXE_hawser-cli")]);
    shell.args(args).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

pub fn run(args: &[&str]) -> Outcome {
    Program::start(&mut command(args)).finish()
}

/// The value of `name=value` in a line.
#[track_caller]
pub fn field<'a>(line: &'a str, name: &str) -> &'a str {
    let value = |word: &'a str| word.strip_prefix(name)?.strip_prefix('=');
    line.split_whitespace().find_map(value).unwrap_or_else(|| panic!("no {name} in {line:?}"))
}

#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting");
        thread::sleep(Duration::from_millis(5));
    }
}

/// The lines of one of the program's streams.
pub struct Lines {
    arriving: Receiver<String>,
    seen: String,
}

impl Lines {
    pub fn read(stream: Option<impl Read + Send + 'static>) -> Self {
        let (sender, arriving) = mpsc::channel();
        if let Some(stream) = stream {
            // Unlike `lines`, this keeps a carriage return for the tests to find.
            let lines = BufReader::new(stream).split(b'\n');
            let mut lines = lines.map(|line| String::from_utf8(line.unwrap()).unwrap());
            thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        }
        Self { arriving, seen: String::new() }
    }

    fn next(&mut self, deadline: Instant) -> Option<String> {
        match self.arriving.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) if Instant::now() < deadline => {
                self.seen.extend([&line, "\n"]);
                Some(line)
            }
            Err(RecvTimeoutError::Disconnected) => None,
            _ => panic!("gave up waiting after:\n{}", self.seen),
        }
    }

    /// Waits for the next line that contains `text`.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        let found = std::iter::from_fn(|| self.next(deadline)).find(|line| line.contains(text));
        found.unwrap_or_else(|| panic!("no {text:?} in:\n{}", self.seen))
    }

    fn all(&mut self) -> String {
        let deadline = Instant::now() + PATIENCE;
        while self.next(deadline).is_some() {}
        std::mem::take(&mut self.seen)
    }
}

/// A running program, which is killed if the test ends first.
pub struct Program {
    child: Child,
    pub stdout: Lines,
    pub stderr: Lines,
}

impl Program {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self {
            stdout: Lines::read(child.stdout.take()),
            stderr: Lines::read(child.stderr.take()),
            child,
        }
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: nix::sys::signal::Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    #[cfg(target_os = "linux")]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn finish(mut self) -> Outcome {
        let (stdout, stderr) = (self.stdout.all(), self.stderr.all());
        assert!(!stderr.contains("panicked") && !stderr.contains("backtrace"), "{stderr}");
        Outcome { code: eventually(|| self.child.try_wait().unwrap()).code(), stdout, stderr }
    }

    pub fn kill(mut self) -> Outcome {
        self.child.kill().unwrap();
        self.finish()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Returns stdout.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn fails_with(self, cause: &str) -> Self {
        assert!(matches!(self.code, Some(1 | 2)), "{self:#?}");
        assert!(self.stderr.contains(cause), "no {cause:?} in {self:#?}");
        self
    }
}

/// A server that has said where it listens.
pub struct Server {
    pub program: Program,
    pub announcement: String,
    pub address: SocketAddr,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::on("0", flags)
    }

    pub fn on(address: &str, flags: &[&str]) -> Self {
        Self::watch(command(&["echo", "--listen", address]).args(flags))
    }

    pub fn watch(command: &mut Command) -> Self {
        let mut program = Program::start(command);
        let announcement = program.stdout.expect("listening");
        Self { program, address: field(&announcement, "address").parse().unwrap(), announcement }
    }

    pub fn port(&self, name: &str) -> SocketAddr {
        field(&self.announcement, name).parse().unwrap()
    }

    /// Waits for the next log line that contains `text`.
    #[track_caller]
    pub fn logs(&mut self, text: &str) -> String {
        self.program.stderr.expect(text)
    }

    pub fn http(&self, request: &str) -> String {
        let mut stream = TcpStream::connect(self.port("metrics")).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    pub fn get(&self, path: &str) -> String {
        self.http(&format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n"))
    }

    /// The value of a metric, by its name after `hawser_`.
    #[track_caller]
    pub fn metric(&self, name: &str) -> u64 {
        let (metrics, name) = (self.get("/metrics"), format!("hawser_{name} "));
        let value = metrics.lines().find_map(|line| line.strip_prefix(&name));
        value.unwrap_or_else(|| panic!("no {name}in {metrics}")).parse().unwrap()
    }

    /// The metrics, once they have this line.
    #[track_caller]
    pub fn metrics_with(&self, line: &str) -> String {
        eventually(|| Some(self.get("/metrics")).filter(|all| all.lines().any(|it| it == line)))
    }

    pub fn ping(&self, flags: &[&str]) -> Outcome {
        ping(&self.address.to_string(), flags)
    }
}

/// Three pings, with time enough for a busy machine.
pub fn ping(address: &str, flags: &[&str]) -> Outcome {
    run(&[&["ping", address, "--count=3", "--interval=5ms", "--timeout=30s"], flags].concat())
}
