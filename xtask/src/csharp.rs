//! Builds and runs the C# that works outside Unity.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::library::Library;
use crate::tools::{dotnet, mono};
use crate::workspace::Workspace;

const SOLUTION: &str = "unity-bindings/DotNet~/Hawser.sln";
const DOTNET_FRAMEWORK: &str = "net8.0";
const MONO_FRAMEWORK: &str = "netstandard2.1";

pub fn lint(workspace: &Workspace) -> Result<()> {
    // The build runs the analyzers.
    let Solution { sh, dotnet, artifacts } = Solution::build(workspace)?;
    // `dotnet format` takes MSBuild properties only from the environment.
    sh.set_var("HawserArtifacts", artifacts);
    Ok(cmd!(sh, "{dotnet} format {SOLUTION} --verify-no-changes --no-restore").run()?)
}

pub fn test(workspace: &Workspace) -> Result<()> {
    let library = Library::build(workspace)?;
    let solution = Solution::build(workspace)?;
    let Solution { sh, dotnet, .. } = &solution;
    let mono = mono::require(workspace)?;
    library.add_to_loader_path(sh)?;
    for (runtime, framework) in [(dotnet, DOTNET_FRAMEWORK), (&mono, MONO_FRAMEWORK)] {
        let tests = solution.program("Hawser.Tests", framework);
        cmd!(sh, "{runtime} {tests}").run()?;
    }
    Ok(())
}

pub fn demo(workspace: &Workspace, args: &[String]) -> Result<()> {
    let library = Library::build(workspace)?;
    let solution = Solution::build(workspace)?;
    let Solution { sh, dotnet, .. } = &solution;
    library.add_to_loader_path(sh)?;
    let demo = solution.program("Hawser.Demo", DOTNET_FRAMEWORK);
    Ok(cmd!(sh, "{dotnet} {demo} {args...}").run()?)
}

/// The built solution, with the SDK that built it.
struct Solution {
    sh: Shell,
    dotnet: PathBuf,
    artifacts: PathBuf,
}

impl Solution {
    fn build(workspace: &Workspace) -> Result<Self> {
        let sh = workspace.shell()?;
        let dotnet = dotnet::require(workspace, &sh)?;
        let artifacts = workspace.target.join("dotnet");
        // Build servers would outlive this command.
        let options = ["-c", "Release", "-v", "quiet", "-warnaserror", "--disable-build-servers"];
        cmd!(sh, "{dotnet} build {SOLUTION} {options...} -p:HawserArtifacts={artifacts}").run()?;
        Ok(Self { sh, dotnet, artifacts })
    }

    fn program(&self, project: &str, framework: &str) -> PathBuf {
        self.artifacts.join(format!("bin/{project}/{framework}/{project}.dll"))
    }
}
