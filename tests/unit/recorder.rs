use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use super::*;

fn first(file: u64) -> PieceKind {
    PieceKind::First { name: format!("7-{file:016x}.replay") }
}

fn next_outcome(recorder: &Recorder) -> Written {
    let Exchange { queues, changed } = &*recorder.exchange;
    let queues = &mut queues.lock();
    changed.wait_while_for(queues, |queues| queues.outcomes.is_empty(), Duration::from_secs(60));
    queues.outcomes.pop_front().unwrap()
}

/// Records three pieces of this size.
fn record(recorder: &mut Recorder, file: u64, size: usize) -> Result<String, String> {
    for kind in [first(file), PieceKind::Middle, PieceKind::Last] {
        recorder.push(Piece { file, kind, bytes: vec![0; size] });
    }
    let (reported, outcome) = next_outcome(recorder);
    assert_eq!(reported, file);
    outcome
}

#[test]
fn a_full_disk_is_reported_once_for_each_recording() {
    let full_disk = |_: &Path, _| File::options().write(true).open("/dev/full");
    let mut recorder = Recorder::with_files("replays".into(), Weak::new(), full_disk).unwrap();
    for file in [1, 2] {
        let text = record(&mut recorder, file, 10).unwrap_err();
        assert!(text.contains("replays/7-0000") && text.contains("No space left"), "{text}");
    }
}

#[test]
fn a_replay_is_saved_only_once_its_file_and_its_folder_are_synced() {
    let folder = tempfile::tempdir().unwrap();
    // The device takes every write and refuses a sync.
    let unsyncable: Open = |_, _| File::options().write(true).open("/dev/null");
    let elsewhere: Open = |_, _| tempfile::tempfile();
    for (folder, open, is_saved) in [
        (folder.path().to_owned(), unsyncable, false),
        (folder.path().join("gone"), elsewhere, false),
        (folder.path().to_owned(), elsewhere, true),
    ] {
        let mut recorder = Recorder::with_files(folder, Weak::new(), open).unwrap();
        assert_eq!(record(&mut recorder, 1, 10).is_ok(), is_saved);
    }
}

#[test]
fn a_replay_and_a_new_folder_are_the_owners_alone() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("replays");
    let path = record(&mut Recorder::start(folder.clone(), Weak::new()).unwrap(), 1, 10).unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(path.as_ref()), mode(&folder)), (0o600, 0o700));
}

#[test]
fn a_stalled_disk_holds_a_bounded_number_of_bytes() {
    let stalled = |_: &Path, _| Err(io::Error::from_raw_os_error(24));
    let mut recorder = Recorder::with_files("replays".into(), Weak::new(), stalled).unwrap();
    recorder.push(Piece { file: 1, kind: first(1), bytes: vec![0] });
    (0..100).for_each(|_| {
        recorder.push(Piece { file: 1, kind: PieceKind::Middle, bytes: vec![0; 1 << 20] })
    });
    assert_eq!(recorder.poll(), Some((1, Err("the disk is not keeping up".to_owned()))));
}

/// The limit is a whole process's, so this runs itself again in one of its own.
#[test]
fn the_file_size_limit_fails_a_recording_and_not_the_process() {
    const CHILD: &str = "HAWSER_TEST_LIMITED_FOLDER";
    if let Some(folder) = std::env::var_os(CHILD) {
        rlimit::Resource::FSIZE.set(1000, 1000).unwrap();
        let mut recorder = Recorder::start(folder.into(), Weak::new()).unwrap();
        assert!(record(&mut recorder, 1, 400).unwrap_err().contains("file size limit"));
        record(&mut recorder, 2, 300).unwrap();
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let child = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env(CHILD, folder.path())
        .output()
        .unwrap();
    assert!(child.status.success(), "{child:?}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
