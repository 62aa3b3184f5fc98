//! Builds and runs the C# that works outside Unity.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::library::Library;
use crate::tools::{dotnet, mono, protobuf, system};
use crate::workspace::Workspace;
use crate::{cli, logged};

const SOLUTION: &str = "unity-bindings/DotNet~/Hawser.sln";
const DEMO: &str = "unity-bindings/DotNet~/Hawser.Demo";
const GOOGLE_PROTOBUF: &str = "unity-bindings/DotNet~/Google.Protobuf";
const PROTOBUF_TESTS: &str = "unity-bindings/DotNet~/Hawser.Protobuf.Tests";
const MESSAGES: &str = "Messages.g.cs";
const DOTNET_FRAMEWORK: &str = "net8.0";
const MONO_FRAMEWORK: &str = "netstandard2.1";

pub fn lint(workspace: &Workspace) -> Result<()> {
    let sdk @ Sdk { sh, dotnet, .. } = &Sdk::set_up(workspace)?;
    // The build runs the analyzers and the style rules.
    sdk.build_solution(workspace)?;
    Ok(cmd!(sh, "{dotnet} format whitespace unity-bindings --folder --verify-no-changes").run()?)
}

pub fn test(workspace: &Workspace) -> Result<()> {
    let sdk @ Sdk { sh, dotnet, .. } = &Sdk::set_up(workspace)?;
    let mono = mono::require(workspace)?;
    Library::build(workspace)?.add_to_loader_path(sh)?;
    sh.set_var("HAWSER_CLI", cli::build(workspace)?);
    sdk.build_solution(workspace)?;
    let mut on_dotnet = vec!["Hawser.Tests", "Hawser.Protobuf.Tests"];
    let mut on_mono = [&on_dotnet[..], &["Hawser.Engine.Tests"]].concat();
    if cfg!(target_os = "linux") {
        // The first expects of the runtimes' own sockets what they do on Linux. The second's guard
        // needs .NET's events and Linux's /proc.
        on_dotnet.extend(["Hawser.Sockets.Tests", "Hawser.Browser.Tests"]);
        on_mono.push("Hawser.Sockets.Tests");
    }
    let runtimes = [(dotnet, DOTNET_FRAMEWORK, on_dotnet), (&mono, MONO_FRAMEWORK, on_mono)];
    // The tests mostly wait, so the two runtimes go side by side.
    thread::scope(|scope| {
        let runs = runtimes.map(|(runtime, framework, projects)| {
            let programs = projects.into_iter().map(|project| {
                let program = sdk.program(project, framework);
                (format!("{project}-{framework}"), Command::from(cmd!(sh, "{runtime} {program}")))
            });
            let mut programs: Vec<_> = programs.collect();
            scope.spawn(move || {
                programs.iter_mut().try_for_each(|(name, it)| logged::run(workspace, name, it))
            })
        });
        runs.into_iter().try_for_each(|run| run.join().expect("it only starts programs"))
    })
}

/// Returns the program.
pub fn build_core_tests_for_mono(workspace: &Workspace) -> Result<PathBuf> {
    let sdk = Sdk::set_up(workspace)?;
    sdk.build(&["unity-bindings/DotNet~/Hawser.Tests", "--framework", MONO_FRAMEWORK])?;
    Ok(sdk.program("Hawser.Tests", MONO_FRAMEWORK))
}

/// Returns Mono, and the demo program built for it.
pub fn build_demo_for_mono(workspace: &Workspace) -> Result<(PathBuf, PathBuf)> {
    let sdk = Sdk::set_up(workspace)?;
    sdk.build(&[DEMO, "--framework", MONO_FRAMEWORK])?;
    Ok((mono::require(workspace)?, sdk.program("Hawser.Demo", MONO_FRAMEWORK)))
}

pub fn demo(workspace: &Workspace, args: &[String]) -> Result<()> {
    run_demos(workspace, &[args])
}

pub fn all_demos(workspace: &Workspace) -> Result<()> {
    // The rollback demo judges a delay in real time, which the other steps' load would disturb.
    let runs = ["link", "gateway", "swap", "lockstep", "party"].map(|name| [name.to_owned()]);
    run_demos(workspace, &runs.each_ref().map(|args| &args[..]))
}

/// Builds the program once, and runs it with each list of arguments.
fn run_demos(workspace: &Workspace, runs: &[&[String]]) -> Result<()> {
    let sdk @ Sdk { sh, dotnet, .. } = &Sdk::set_up(workspace)?;
    Library::build(workspace)?.add_to_loader_path(sh)?;
    sdk.build(&[DEMO, "--framework", DOTNET_FRAMEWORK])?;
    let demo = sdk.program("Hawser.Demo", DOTNET_FRAMEWORK);
    for &args in runs {
        if args.iter().any(|name| {
            ["gateway", "lockstep", "rollback", "party"].contains(&&*name.to_lowercase())
        }) {
            sh.set_var("HAWSER_CLI", cli::build(workspace)?);
        }
        cmd!(sh, "{dotnet} {demo} {args...}").run()?;
    }
    Ok(())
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

    fn build_solution(&self, workspace: &Workspace) -> Result<()> {
        self.prepare_protobuf(&workspace.root.join(".tools/protobuf"))?;
        self.build(&[SOLUTION])
    }

    /// Puts Google.Protobuf and the generated test messages where the projects look for them.
    fn prepare_protobuf(&self, tools: &Path) -> Result<()> {
        let sh = &self.sh;
        protobuf::require_source(sh, tools)?;
        if !tools.join("lib/Google.Protobuf.dll").exists() {
            self.build(&[GOOGLE_PROTOBUF])?;
        }
        system::PROTOC.require(sh)?;
        let output = ["--csharp_opt=file_extension=.g.cs,internal_access", "--csharp_out"];
        let scratch = sh.create_temp_dir()?;
        let scratch = scratch.path();
        cmd!(sh, "protoc -I {PROTOBUF_TESTS} {output...} {scratch} messages.proto").run()?;
        // A newer file would have the compiler started again, even with the same text.
        let (text, path) = (sh.read_file(scratch.join(MESSAGES))?, tools.join(MESSAGES));
        if !sh.read_file(&path).is_ok_and(|old| old == text) {
            sh.write_file(path, text)?;
        }
        Ok(())
    }

    fn build(&self, what: &[&str]) -> Result<()> {
        let Self { sh, dotnet, artifacts } = self;
        let options = ["-c", "Release", "-v", "quiet", "-warnaserror", "-nodeReuse:false"];
        let built =
            cmd!(sh, "{dotnet} build {what...} {options...} -p:HawserArtifacts={artifacts}").run();
        // The compiler's server spares each project a cold start, but would outlive this command.
        cmd!(sh, "{dotnet} build-server shutdown --vbcscompiler").quiet().ignore_stdout().run()?;
        Ok(built?)
    }

    fn program(&self, project: &str, framework: &str) -> PathBuf {
        self.artifacts.join(format!("bin/{project}/{framework}/{project}.dll"))
    }
}
