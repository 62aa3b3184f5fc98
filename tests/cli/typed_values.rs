//! Flags and variables as scripts and environment files really hold them.

use std::fs;

use crate::program::{Server, command, field, run};
use crate::support::Folder;

fn names_in(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn a_folder_gets_its_clean_name() {
    for typed in ["replays\r", " replays ", "\u{feff}replays", "\"replays\"\r", "~/replays"] {
        for is_variable in [true, false] {
            let (folder, mut serve) = (Folder::new(), command(&["serve", "-l0"]));
            serve.current_dir(folder.path(""));
            serve.envs(["HOME", "USERPROFILE"].map(|name| (name, folder.path(""))));
            match is_variable {
                true => serve.env("HAWSER_REPLAYS", typed),
                false => serve.arg(format!("--replays={typed}")),
            };
            Server::watch(&mut serve);
            assert_eq!(names_in(&folder), ["replays"], "{typed:?}");
        }
    }
}

#[test]
fn every_empty_variable_is_as_if_unset() {
    let help = run(&["serve", "--help"]).succeeds();
    let names = help.split_whitespace().filter(|word| word.starts_with("HAWSER_"));
    let names: Vec<_> = names.filter_map(|word| Some(word.split_once('=')?.0)).collect();
    assert!(names.contains(&"HAWSER_KEY_FILE") && names.contains(&"HAWSER_QUIET"), "{names:?}");
    for blank in ["", " \r"] {
        let mut serve = command(&["serve", "-l0"]);
        let server = Server::watch(serve.envs(names.iter().map(|name| (name, blank))));
        assert!(server.announcement.contains("lobby=") && !server.announcement.contains("metrics"));
    }
}

#[test]
fn numbers_choices_and_sizes_are_understood() {
    let mut serve =
        command(&["serve", "-l0", "--max-peers", " 100 ", "--catch-up-rate=2 mb", "\r"]);
    Server::watch(serve.envs([
        ("HAWSER_MAX_ROOMS", "50\r"),
        ("HAWSER_QUIET", "true "),
        ("HAWSER_LOG_FORMAT", "json\r"),
        ("HAWSER_MEMORY_LIMIT", "256MiB\r"),
        ("HAWSER_MAX_SEND_RATE", "64 kB/s"),
        ("HAWSER_MAX_TOTAL_SEND_RATE", "10MB\r"),
        ("HAWSER_MAX_HISTORY_SIZE", "1.5Mi"),
    ]));
    let server = Server::start(&[]);
    let outcome = server.ping(&["--size=1KiB", "--verbose\r"]);
    assert_eq!(field(&outcome.stderr, "size"), "1024");
}

#[test]
fn a_rate_in_bits_or_too_low_is_explained() {
    for rate in ["10Mbit", "10 mbps", "10Mb/s"] {
        run(&["serve", "-l0", "--max-send-rate", rate]).fails_with("in bytes a second");
    }
    run(&["serve", "-l0", "--max-send-rate=64"]).fails_with("must be at least 1000");
    run(&["gateway", "-l0", "--to=tcp://127.0.0.1:9", "--max-total-send-rate=65"])
        .fails_with("is 65 bytes a second");
}

#[test]
fn a_size_that_is_unclear_or_too_large_is_explained() {
    for (size, cause) in [
        ("lots", "write a size like"),
        ("1,5MB", "write a size like"),
        ("4096.000", "write a size like"),
        ("5GiB", "too large"),
    ] {
        run(&["serve", "-l0", "--max-history-size", size]).fails_with(cause);
    }
}

#[test]
fn the_last_word_of_a_windows_line_names_a_clean_file() {
    let folder = Folder::new();
    run(&["keygen", &folder.path("server.key\r")]).succeeds();
    assert_eq!(names_in(&folder), ["server.key"]);
}
