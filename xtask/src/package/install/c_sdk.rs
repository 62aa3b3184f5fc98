//! The C tests, built from the unpacked C SDK with the flags that pkg-config gives.

use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use crate::c;
use crate::library::Library;
use crate::package::sdk;
use crate::platforms::Platform;
use crate::tools::system;
use crate::workspace::Workspace;

pub fn test(workspace: &Workspace, sdk: &Path, platform: Platform) -> Result<()> {
    let sh = workspace.shell()?;
    for tool in [system::C_COMPILER, system::PKG_CONFIG] {
        tool.require(&sh)?;
    }
    let sources = c::test_sources(&sh)?;

    let libraries = sdk.join(sdk::library_folder(platform));
    sh.set_var("PKG_CONFIG_PATH", libraries.join("pkgconfig"));
    let flags = cmd!(sh, "pkg-config --cflags --libs hawser").read()?;
    eprintln!("compiling the C tests with {flags}");
    let flags = flags.split_whitespace();
    let tests = sdk.join("tests");
    cmd!(sh, "cc -std=c11 -pthread {sources...} {flags...} -o {tests}").quiet().run()?;
    Library { folder: libraries }.add_to_loader_path(&sh)?;
    Ok(cmd!(sh, "{tests}").run()?)
}
