//! Checks that every description of the ABI has the same functions as the built library.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use object::Object;

use crate::bindings::{HEADER, IMPORTS};
use crate::library::Library;
use crate::workspace::Workspace;

/// The text of the errors that tests inject.
const SEAM_TEXT: &[u8] = b"injected fault";

pub fn check(workspace: &Workspace) -> Result<()> {
    let sh = workspace.shell()?;
    let library = sh.read_binary_file(Library::build(workspace)?.shared())?;
    let exported = exported_symbols(&library)?;
    ensure!(
        !library.windows(SEAM_TEXT.len()).any(|window| window == SEAM_TEXT),
        "the library was built with the `testing` feature"
    );
    ensure!(!exported.is_empty(), "the library exports nothing");
    for path in [HEADER, IMPORTS] {
        let declared = declared_functions(&sh.read_file(path)?);
        let differing: Vec<_> = exported.symmetric_difference(&declared).collect();
        ensure!(differing.is_empty(), "only one of the library and {path} has {differing:?}");
    }
    eprintln!("the library, the header and the C# imports have {} functions", exported.len());
    Ok(())
}

fn exported_symbols(library: &[u8]) -> Result<BTreeSet<String>> {
    let exports = object::File::parse(library)?.exports()?;
    let names = exports.iter().map(|export| String::from_utf8_lossy(export.name()));
    // Mach-O puts an underscore before every name.
    Ok(names.map(|name| name.trim_start_matches('_').to_owned()).collect())
}

/// The `hawser_` names that come before a parenthesis, outside comments.
pub fn declared_functions(source: &str) -> BTreeSet<String> {
    source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .filter_map(|line| line.split_once('(')?.0.rsplit(' ').next())
        .filter(|name| name.starts_with("hawser_"))
        .map(str::to_owned)
        .collect()
}
