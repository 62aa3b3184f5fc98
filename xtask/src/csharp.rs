//! Builds and runs the C# that works outside Unity.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::library::Library;
use crate::tools::{dotnet, mono};
use crate::workspace::Workspace;

const SOLUTION: &str = "unity-bindings/DotNet~/Hawser.sln";
const DEMO: &str = "unity-bindings/DotNet~/Hawser.Demo";
const DOTNET_FRAMEWORK: &str = "net8.0";
const MONO_FRAMEWORK: &str = "netstandard2.1";

pub fn lint(workspace: &Workspace) -> Result<()> {
    let sdk @ Sdk { sh, dotnet, artifacts } = &Sdk::set_up(workspace)?;
    // The build runs the analyzers.
    sdk.build(&[SOLUTION])?;
    // `dotnet format` takes MSBuild properties only from the environment.
    sh.set_var("HawserArtifacts", artifacts);
    Ok(cmd!(sh, "{dotnet} format {SOLUTION} --verify-no-changes --no-restore").run()?)
}

pub fn test(workspace: &Workspace) -> Result<()> {
    let sdk @ Sdk { sh, dotnet, .. } = &Sdk::set_up(workspace)?;
    let mono = mono::require(workspace)?;
    Library::build(workspace)?.add_to_loader_path(sh)?;
    sdk.build(&[SOLUTION])?;
    for (runtime, framework) in [(dotnet, DOTNET_FRAMEWORK), (&mono, MONO_FRAMEWORK)] {
        let tests = sdk.program("Hawser.Tests", framework);
        cmd!(sh, "{runtime} {tests}").run()?;
    }
    Ok(())
}

pub fn demo(workspace: &Workspace, args: &[String]) -> Result<()> {
    let sdk @ Sdk { sh, dotnet, .. } = &Sdk::set_up(workspace)?;
    Library::build(workspace)?.add_to_loader_path(sh)?;
    sdk.build(&[DEMO, "--framework", DOTNET_FRAMEWORK])?;
    let demo = sdk.program("Hawser.Demo", DOTNET_FRAMEWORK);
    Ok(cmd!(sh, "{dotnet} {demo} {args...}").run()?)
}

struct Sdk {
    sh: Shell,
    dotnet: PathBuf,
    artifacts: PathBuf,
}

impl Sdk {
    fn set_up(workspace: &Workspace) -> Result<Self> {
        let sh = workspace.shell()?;
        let dotnet = dotnet::require(workspace, &sh)?;
        Ok(Self { sh, dotnet, artifacts: workspace.target.join("dotnet") })
    }

    fn build(&self, what: &[&str]) -> Result<()> {
        let Self { sh, dotnet, artifacts } = self;
        // Build servers would outlive this command.
        let options = ["-c", "Release", "-v", "quiet", "-warnaserror", "--disable-build-servers"];
        cmd!(sh, "{dotnet} build {what...} {options...} -p:HawserArtifacts={artifacts}").run()?;
        Ok(())
    }

    fn program(&self, project: &str, framework: &str) -> PathBuf {
        self.artifacts.join(format!("bin/{project}/{framework}/{project}.dll"))
    }
}
