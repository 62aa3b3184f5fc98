//! Recorded links in the format of the Mahimahi emulator: a file for each direction, with a line
//! for each millisecond at which 1,500 bytes may pass.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

const EXTENSIONS: [&str; 2] = ["down", "up"];
const QUOTED_CHARACTERS: usize = 40;

#[derive(Clone)]
pub struct Recording {
    pub name: String,
    /// The downlink's and then the uplink's. Each is in order, and ends above zero.
    pub milliseconds: [Vec<u32>; 2],
}

/// Every pair of `NAME.down` and `NAME.up`, by name.
pub fn read_folder(folder: &Path) -> Result<Vec<Recording>> {
    let context = || format!("cannot list the folder {}", folder.display());
    let mut pairs = BTreeMap::<String, [Option<PathBuf>; 2]>::new();
    for entry in fs::read_dir(folder).with_context(context)? {
        let path = entry.with_context(context)?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let extension = path.extension().unwrap_or_default();
        let direction = EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known));
        // macOS leaves a hidden `._NAME.down` beside each file that it copies.
        if let Some(direction) = direction.filter(|_| !name.starts_with('.')) {
            pairs.entry(name).or_default()[direction] = Some(path);
        }
    }
    let mut recordings = Vec::new();
    for (name, paths) in pairs {
        match paths {
            [Some(down), Some(up)] => {
                recordings.push(Recording { name, milliseconds: [read(&down)?, read(&up)?] })
            }
            [Some(lone), None] => eprintln!("Warning: {lone:?} is left out, as it has no .up file"),
            [None, Some(lone)] => {
                eprintln!("Warning: {lone:?} is left out, as it has no .down file")
            }
            [None, None] => {}
        }
    }
    ensure!(
        !recordings.is_empty(),
        "{} has no pair of files NAME.down and NAME.up",
        folder.display()
    );
    Ok(recordings)
}

fn read(path: &Path) -> Result<Vec<u32>> {
    let context = || format!("cannot read {}", path.display());
    parse(&fs::read(path).with_context(context)?).with_context(context)
}

fn parse(file: &[u8]) -> Result<Vec<u32>> {
    // This follows a byte order mark, also to UTF-16.
    let (text, ..) = encoding_rs::UTF_8.decode(file);
    let lines = text.lines().flat_map(|line| line.trim_end().split('\r')).map(str::trim);
    let mut milliseconds = Vec::new();
    for (number, line) in (1..).zip(lines).filter(|(_, line)| !line.is_empty()) {
        let Ok(time) = line.parse::<u32>() else {
            let start: String = line.chars().take(QUOTED_CHARACTERS).collect();
            bail!("line {number}: {start:?} is not a whole number of milliseconds, such as 1250");
        };
        let last = milliseconds.last().copied().unwrap_or(0);
        ensure!(time >= last, "line {number}: {time} comes after {last}, but times must not fall");
        milliseconds.push(time);
    }
    ensure!(milliseconds.last() > Some(&0), "it has no time above 0 ms");
    Ok(milliseconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let utf16 = "\u{feff}0\r\n7\r\n7\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = ["0\n7\n7", "\u{feff}0\r\n7\r\n7\r\n", "0\r7\r7\r", "\n 0 \n\n7\t\n7\n\n"];
        for file in texts.map(Vec::from).into_iter().chain([utf16]) {
            assert_eq!(parse(&file).unwrap(), [0, 7, 7], "{file:?}");
        }
    }

    #[test]
    fn a_wrong_file_is_refused_with_the_line_and_the_cause() {
        for (file, complaint) in [
            ("1\r\n\r\n2.5\r\n", "line 3: \"2.5\" is not a whole number"),
            ("5\n4\n", "line 2: 4 comes after 5"),
            ("0\n0\n", "it has no time above 0"),
            ("", "it has no time above 0"),
        ] {
            let error = parse(file.as_bytes()).unwrap_err().to_string();
            assert!(error.starts_with(complaint), "{error}");
        }
    }

    #[test]
    fn a_folder_gives_its_pairs_and_names_what_is_missing_or_wrong() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        let complaint = || format!("{:#}", read_folder(folder.path()).err().unwrap());
        write("README.md", "Recorded on a train");
        write("._4G v1.2.down", "\0");
        write("._4G v1.2.up", "\0");
        write("lone.up", "1\n");
        write("4G v1.2.down", "1\n");
        assert!(complaint().contains("has no pair"));
        write("4G v1.2.UP", "ms\n2\n");
        assert!(complaint().contains("4G v1.2.UP: line 1"));
        write("4G v1.2.UP", "2\n");
        let [recording] = &read_folder(&folder.path().join("")).unwrap()[..] else { panic!() };
        assert_eq!((&*recording.name, &recording.milliseconds), ("4G v1.2", &[vec![1], vec![2]]));
    }
}
