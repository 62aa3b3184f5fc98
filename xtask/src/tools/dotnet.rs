//! The .NET SDK.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::Shell;

use super::{conda, output_of};
use crate::workspace::Workspace;

const SDK: conda::Tool = conda::Tool {
    name: "dotnet",
    description: "the .NET 8 SDK",
    package: "dotnet-sdk=8.0.408",
    program: "lib/dotnet/dotnet",
    is_suitable,
};

/// The solution uses no package source, so the SDK has to bring these reference assemblies.
/// A newer SDK serves if they are installed beside it.
const PACKS: [(&str, &str); 2] =
    [("Microsoft.NETCore.App.Ref", "8."), ("NETStandard.Library.Ref", "2.1.")];

/// The `dotnet` program. Also sets the variables that it needs in `sh`.
pub fn require(workspace: &Workspace, sh: &Shell) -> Result<PathBuf> {
    sh.set_var("DOTNET_NOLOGO", "true");
    sh.set_var("DOTNET_CLI_TELEMETRY_OPTOUT", "true");
    sh.set_var("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true");
    sh.set_var("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
    // The compiler does not run long enough to gain from profiling itself.
    sh.set_var("DOTNET_TieredPGO", "0");
    // Otherwise the runtime aborts on a system without ICU.
    sh.set_var("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "true");
    let dotnet = SDK.require(workspace, sh)?;
    if let Some(root) = installation(sh, &dotnet) {
        sh.set_var("DOTNET_ROOT", root);
    }
    Ok(dotnet)
}

fn is_suitable(sh: &Shell, dotnet: &Path) -> bool {
    let Some(root) = installation(sh, dotnet) else { return false };
    PACKS.iter().all(|(pack, version)| {
        let folders = sh.read_dir(root.join("packs").join(pack)).unwrap_or_default();
        folders.iter().filter_map(|path| path.file_name()?.to_str()).any(|v| v.starts_with(version))
    })
}

/// The folder that holds the newest SDK, from a line like `8.0.408 [/usr/share/dotnet/sdk]`.
fn installation(sh: &Shell, dotnet: &Path) -> Option<PathBuf> {
    let sdks = output_of(sh, dotnet, &["--list-sdks"])?;
    let (_, folder) = sdks.lines().last()?.strip_suffix(']')?.split_once(" [")?;
    Some(Path::new(folder).parent()?.to_owned())
}
