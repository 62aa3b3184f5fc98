//! Writes replays on a thread of its own, so that a slow or full disk never delays a tick.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam_queue::ArrayQueue;

use super::host::Recorded;
use super::sleeper::Sleeper;
use crate::base::wire::{Piece, PieceKind};

/// Several seconds of a thousand rooms. Past it the disk is taken to have stalled.
const QUEUED_PIECES: usize = 1 << 15;
/// The writer looks this often by itself, so that a piece costs no wake-up.
const WRITE_PERIOD: Duration = Duration::from_millis(50);
/// How long closing the endpoint waits for the disk.
const LAST_WRITE_PATIENCE: Duration = Duration::from_secs(5);

/// Opens a file to append to, which must be new if the flag is set.
type Open = fn(&Path, bool) -> io::Result<File>;

pub struct Recorder {
    pieces: Arc<ArrayQueue<Piece>>,
    /// One for each room whose pieces were taken.
    outcomes: Receiver<Recorded>,
    /// Rooms that have lost a piece. Writing their later ones would make a gap.
    stalled: HashSet<u64>,
    stall_reports: VecDeque<Recorded>,
    /// Dropping the sender tells the writer to finish.
    writer: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Recorder {
    pub fn start(folder: PathBuf, sleeper: Weak<Sleeper>) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Self::with_files(folder, sleeper, |path, is_new| {
            File::options().append(true).create_new(is_new).open(path)
        })
    }

    fn with_files(folder: PathBuf, sleeper: Weak<Sleeper>, open: Open) -> io::Result<Self> {
        let pieces = Arc::new(ArrayQueue::new(QUEUED_PIECES));
        let ((report, outcomes), (keep_going, stop)) = (mpsc::channel(), mpsc::channel());
        let queue = Arc::clone(&pieces);
        let write = move || {
            let mut files = Files { folder, open, paths: HashMap::new(), stop };
            loop {
                let is_last = !files.rest();
                for outcome in
                    std::iter::from_fn(|| queue.pop()).filter_map(|piece| files.write(&piece))
                {
                    let _ = report.send(outcome);
                    sleeper.upgrade().inspect(|sleeper| sleeper.wake());
                }
                if is_last {
                    return;
                }
            }
        };
        let writer = Some((
            keep_going,
            thread::Builder::new().name("hawser-replays".to_owned()).spawn(write)?,
        ));
        Ok(Self {
            pieces,
            outcomes,
            stalled: HashSet::new(),
            stall_reports: VecDeque::new(),
            writer,
        })
    }

    pub fn push(&mut self, piece: Piece) {
        let (room, is_last) = (piece.room, piece.kind == PieceKind::Last);
        if !self.stalled.contains(&room) && self.pieces.push(piece).is_err() {
            self.stalled.insert(room);
            self.stall_reports.push_back((room, Err("the disk is not keeping up".to_owned())));
        }
        if is_last && self.stalled.remove(&room) {
            // With no bytes, it only has the file forgotten.
            let _ = self.pieces.push(Piece { room, kind: PieceKind::Last, bytes: Vec::new() });
        }
    }

    pub fn poll(&mut self) -> Option<Recorded> {
        self.stall_reports.pop_front().or_else(|| self.outcomes.try_recv().ok())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let Some((keep_going, thread)) = self.writer.take() else { return };
        drop(keep_going);
        // The channel closes as the thread ends. One that the disk has hung is left behind.
        let mut waits = std::iter::repeat_with(|| self.outcomes.recv_timeout(LAST_WRITE_PATIENCE));
        if waits.find_map(Result::err) == Some(RecvTimeoutError::Disconnected) {
            let _ = thread.join();
        }
    }
}

/// A file is open only while it is written, so a thousand matches take no thousand descriptors.
struct Files {
    folder: PathBuf,
    open: Open,
    paths: HashMap<u64, PathBuf>,
    stop: Receiver<()>,
}

impl Files {
    /// Waits for a period, and returns false at once if the writer is to finish.
    fn rest(&self) -> bool {
        self.stop.recv_timeout(WRITE_PERIOD) == Err(RecvTimeoutError::Timeout)
    }

    /// A lack of descriptors passes, and meanwhile the pieces wait in their queue.
    fn open_patiently(&self, path: &Path, is_new: bool) -> io::Result<File> {
        loop {
            match (self.open)(path, is_new) {
                Err(error) if is_out_of_descriptors(&error) && self.rest() => {}
                outcome => return outcome,
            }
        }
    }

    /// Returns the recording's outcome, if this piece decides it.
    fn write(&mut self, Piece { room, kind, bytes }: &Piece) -> Option<Recorded> {
        let path = match kind {
            PieceKind::First { unix_seconds } => {
                self.folder.join(format!("{unix_seconds}-{room:016x}.replay"))
            }
            _ => {
                self.paths.remove(room).filter(|_| *kind != PieceKind::Last || !bytes.is_empty())?
            }
        };
        let file = self.open_patiently(&path, matches!(kind, PieceKind::First { .. }));
        match file.and_then(|mut file| file.write_all(bytes)) {
            Err(error) => Some((*room, Err(format!("cannot write {}: {error}", path.display())))),
            Ok(()) if *kind == PieceKind::Last => Some((*room, Ok(path.display().to_string()))),
            Ok(()) => self.paths.insert(*room, path).and(None),
        }
    }
}

/// `ENFILE` and `EMFILE` have these numbers on every Unix, and no `ErrorKind`.
fn is_out_of_descriptors(error: &io::Error) -> bool {
    cfg!(unix) && matches!(error.raw_os_error(), Some(23 | 24))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_reported_once_for_each_recording() {
        let full_disk = |_: &Path, _| File::options().write(true).open("/dev/full");
        let mut recorder =
            Recorder::with_files(PathBuf::from("replays"), Weak::new(), full_disk).unwrap();
        for room in [1, 2] {
            for kind in [PieceKind::First { unix_seconds: 7 }, PieceKind::Middle, PieceKind::Last] {
                recorder.push(Piece { room, kind, bytes: vec![0; 10] });
            }
        }
        for expected in [1, 2] {
            let (room, outcome) = recorder.outcomes.recv_timeout(Duration::from_secs(60)).unwrap();
            assert_eq!(room, expected);
            assert!(outcome.is_err_and(
                |text| text.contains("replays/7-0000") && text.contains("No space left")
            ));
        }
    }
}
