//! Reading the `name: value` files of `/proc`.

use std::fs;

use anyhow::{Context, Result};

pub fn field(path: &str, name: &str) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    let found = fields.find(|(key, _)| key.trim() == name);
    Ok(found.with_context(|| format!("{path} has no `{name}`"))?.1.trim().to_owned())
}

/// A process's resident heap and stacks. Code is left out: it does not grow with connections.
pub fn resident_bytes(pid: u32) -> Result<u64> {
    let size = field(&format!("/proc/{pid}/smaps_rollup"), "Anonymous")?;
    Ok(size.trim_end_matches(" kB").parse::<u64>()? * 1024)
}
