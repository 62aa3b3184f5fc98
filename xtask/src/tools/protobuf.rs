//! Google.Protobuf's C# source, from the system's source package.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::output_of;

const ADVICE: &str = "On Debian or Ubuntu this command fetches it by itself. Elsewhere, install \
    protoc, and copy csharp/src/Google.Protobuf from the protobuf release of the same version to";

/// Fetches the library's C# files into `tools`, unless they are there.
pub fn require_source(sh: &Shell, tools: &Path) -> Result<()> {
    let source = tools.join("Google.Protobuf");
    if !source.is_dir() {
        fetch(sh, &tools.join("apt"), &source).with_context(|| {
            format!("Google.Protobuf's source is missing. {ADVICE} {}", source.display())
        })?;
    }
    Ok(())
}

/// Keeps apt's lists in `scratch`, so that it needs no root and changes nothing on the system.
fn fetch(sh: &Shell, scratch: &Path, source: &Path) -> Result<()> {
    ensure!(output_of(sh, "apt-get", &["--version"]).is_some(), "there is no apt-get");
    sh.remove_path(scratch)?;
    let (parts, lists) = (scratch.join("sources"), scratch.join("lists"));
    sh.create_dir(lists.join("partial"))?;
    let system_parts = sh.read_dir("/etc/apt/sources.list.d").unwrap_or_default();
    for path in system_parts.into_iter().chain(["/etc/apt/sources.list".into()]) {
        if let (Some(name), Ok(text)) = (path.file_name(), sh.read_file(&path)) {
            sh.write_file(parts.join(name), to_source_list(&text))?;
        }
    }

    let options = &[
        "-qq".to_owned(),
        "-oDir::Etc::SourceList=/dev/null".to_owned(),
        format!("-oDir::Etc::SourceParts={}", parts.display()),
        format!("-oDir::State::Lists={}", lists.display()),
        format!("-oDir::Cache={}", scratch.display()),
    ];
    let _in_scratch = sh.push_dir(scratch);
    cmd!(sh, "apt-get {options...} update").run()?;
    cmd!(sh, "apt-get {options...} source --download-only protobuf").run()?;
    let archive = (sh.read_dir(".")?.into_iter())
        .find(|path| path.file_name().is_some_and(|name| is_archive(&name.to_string_lossy())))
        .context("the source package has no upstream archive")?;
    let wanted = "*/csharp/src/Google.Protobuf/*";
    cmd!(sh, "tar -xf {archive} --strip-components=3 --wildcards {wanted}").run()?;
    // Moved last, so that an interrupted fetch is not taken for a finished one.
    std::fs::rename(scratch.join("Google.Protobuf"), source)?;
    Ok(sh.remove_path(scratch)?)
}

fn is_archive(name: &str) -> bool {
    name.contains(".orig.tar.") && !name.ends_with(".asc")
}

/// The same repositories' source packages, in either of apt's two formats.
fn to_source_list(binary_list: &str) -> String {
    let convert = |line: &str| match line.trim_start().split_once(char::is_whitespace) {
        Some(("Types:", _)) => "Types: deb-src\n".to_owned(),
        Some(("deb", rest)) => format!("deb-src {rest}\n"),
        Some(("deb-src", _)) => String::new(),
        _ => format!("{line}\n"),
    };
    binary_list.lines().map(convert).collect()
}
