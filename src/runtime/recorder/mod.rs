//! Writes replays on a thread of its own, so that a slow or full disk never delays a tick.

mod files;

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam_queue::ArrayQueue;
use files::{Files, Open};

use super::sleeper::Sleeper;
use crate::base::files::{Piece, PieceKind, Written};

/// Several seconds of a thousand rooms. Past either the disk is taken to have stalled.
const QUEUED_PIECES: usize = 1 << 15;
const QUEUED_BYTES: usize = 64 << 20;
/// How long closing the endpoint waits for the disk.
const LAST_WRITE_PATIENCE: Duration = Duration::from_secs(5);

pub struct Recorder {
    pieces: Arc<ArrayQueue<Piece>>,
    queued_bytes: Arc<AtomicUsize>,
    /// One for each file whose pieces were taken.
    outcomes: Receiver<Written>,
    /// Files that have lost a piece. Writing their later ones would make a gap.
    stalled: HashSet<u64>,
    stall_reports: VecDeque<Written>,
    /// Dropping the sender tells the writer to finish.
    writer: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Recorder {
    pub fn start(folder: PathBuf, sleeper: Weak<Sleeper>) -> io::Result<Self> {
        files::make_folder(&folder)?;
        Self::with_files(folder, sleeper, files::open_private)
    }

    fn with_files(folder: PathBuf, sleeper: Weak<Sleeper>, open: Open) -> io::Result<Self> {
        let pieces = Arc::new(ArrayQueue::<Piece>::new(QUEUED_PIECES));
        let ((report, outcomes), (keep_going, stop)) = (mpsc::channel(), mpsc::channel());
        let queued_bytes = Arc::<AtomicUsize>::default();
        let (queue, unwritten) = (Arc::clone(&pieces), Arc::clone(&queued_bytes));
        let write = move || {
            let mut files = Files::new(folder, open, stop);
            loop {
                let is_last = !files.rest();
                while let Some(piece) = queue.pop() {
                    unwritten.fetch_sub(piece.bytes.len(), Ordering::Relaxed);
                    let Some(outcome) = files.write(&piece) else { continue };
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
            queued_bytes,
            outcomes,
            stalled: HashSet::new(),
            stall_reports: VecDeque::new(),
            writer,
        })
    }

    pub fn push(&mut self, piece: Piece) {
        let (file, is_last) = (piece.file, piece.kind == PieceKind::Last);
        if !self.stalled.contains(&file) && !self.enqueue(piece) {
            self.stalled.insert(file);
            self.stall_reports.push_back((file, Err("the disk is not keeping up".to_owned())));
        }
        if is_last && self.stalled.remove(&file) {
            // With no bytes, it only has the file forgotten.
            let _ = self.pieces.push(Piece { file, kind: PieceKind::Last, bytes: Vec::new() });
        }
    }

    /// Says whether there was room. Only this thread adds, so the room cannot go meanwhile.
    fn enqueue(&self, piece: Piece) -> bool {
        let bytes = self.queued_bytes.load(Ordering::Relaxed) + piece.bytes.len();
        if bytes > QUEUED_BYTES || self.pieces.is_full() {
            return false;
        }
        self.queued_bytes.fetch_add(piece.bytes.len(), Ordering::Relaxed);
        self.pieces.push(piece).is_ok()
    }

    pub fn poll(&mut self) -> Option<Written> {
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

#[cfg(all(test, target_os = "linux"))]
#[path = "../../../tests/unit/recorder.rs"]
mod tests;
