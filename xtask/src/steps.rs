//! The steps of `cargo xtask test`.

use std::process::Command;
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::workspace::Workspace;
use crate::{bindings, browser, c, csharp, exports, logged, package, python, rust};

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
pub enum Step {
    /// Rust formatting
    Rustfmt,
    /// The generated files match their sources
    Generated,
    /// The debug build of the command line and the Rust tests
    Build,
    /// Rust lints, with warnings as errors
    Clippy,
    /// The Rust API's documentation builds without warnings
    Rustdoc,
    /// The Rust tests
    Rust,
    /// The library, the header and the C# imports have the same functions
    Exports,
    /// C# formatting and analyzers
    CsharpLint,
    /// The C# tests on .NET and on Mono
    Csharp,
    /// The C tests on both libraries, with the frozen header and under valgrind, and the manual's example
    C,
    /// Lints of what only a browser runs: its Rust, the JavaScript, and the C of its tests
    BrowserLint,
    /// The C# demos
    Demo,
    /// The Python example's lints, types and tests
    Python,
    /// xtask's own tests, the package's checks, and its host-only build installed outside the checkout
    Package,
}

impl Step {
    fn run(self, workspace: &Workspace) -> Result<()> {
        match self {
            Self::Rustfmt => rust::check_format(workspace),
            Self::Generated => bindings::check(workspace),
            Self::Build => rust::build_tests(workspace),
            Self::Clippy => rust::lint(workspace),
            Self::Rustdoc => rust::check_docs(workspace),
            Self::Rust => rust::test(workspace),
            Self::Exports => exports::check(workspace),
            Self::C => c::test(workspace),
            Self::BrowserLint => browser::lint(workspace),
            Self::CsharpLint => csharp::lint(workspace),
            Self::Csharp => csharp::test(workspace),
            Self::Python => python::test(workspace),
            Self::Package => package::test(workspace),
            Self::Demo => csharp::all_demos(workspace),
        }
    }

    /// The steps that a whole run finishes before it starts this one. They are all listed above it.
    ///
    /// The tests mostly wait, so what they need is built first, and the lints run beside them.
    fn prerequisites(self) -> &'static [Self] {
        match self {
            Self::Rustfmt | Self::Generated | Self::Build | Self::Exports | Self::CsharpLint => &[],
            Self::Rust | Self::Python => &[Self::Build],
            // Two installs by rustup or by apt must not overlap, nor two builds of the C#.
            Self::Clippy => &[Self::Rustfmt, Self::Build],
            Self::Rustdoc => &[Self::Clippy],
            Self::Csharp => &[Self::Build, Self::Exports, Self::CsharpLint],
            Self::C => &[Self::Exports, Self::CsharpLint],
            Self::BrowserLint => &[Self::C, Self::Clippy],
            Self::Demo => &[Self::Csharp],
            // Its `cargo install` replaces the debug build, which these use.
            Self::Package => &[Self::Rust, Self::Demo, Self::Python, Self::BrowserLint],
        }
    }

    /// Runs it in a process of its own.
    fn run_apart(self, workspace: &Workspace) -> Result<()> {
        let name = self.name();
        logged::run(workspace, &name, Command::new(std::env::current_exe()?).args(["test", &name]))
    }

    fn name(self) -> String {
        self.to_possible_value().expect("no step is hidden").get_name().to_owned()
    }
}

struct Outcome {
    step: Step,
    has_passed: bool,
    took: Duration,
}

impl Outcome {
    fn of(step: Step, work: impl FnOnce() -> Result<()>) -> Self {
        let start = Instant::now();
        let has_passed = work().inspect_err(|error| eprintln!("error: {error:#}")).is_ok();
        Self { step, has_passed, took: start.elapsed() }
    }
}

/// Runs the chosen steps, or all if none is chosen. A failure does not stop the later ones.
pub fn run(workspace: &Workspace, chosen: &[Step]) -> Result<()> {
    let run_here = |&step: &Step| {
        eprintln!("\n=== {}", step.name());
        Outcome::of(step, || step.run(workspace))
    };
    let outcomes = match chosen {
        [] => run_all(|step| step.run_apart(workspace)),
        _ => chosen.iter().map(run_here).collect(),
    };
    eprintln!();
    for Outcome { step, has_passed, took } in &outcomes {
        let verdict = if *has_passed { "ok" } else { "FAILED" };
        eprintln!("{verdict:<6} {:6.1} s  {}", took.as_secs_f64(), step.name());
    }
    let failed = outcomes.iter().filter(|outcome| !outcome.has_passed);
    let failed = failed.map(|outcome| outcome.step.name()).collect::<Vec<_>>().join(" ");
    ensure!(failed.is_empty(), "to repeat what failed: cargo xtask test {failed}");
    Ok(())
}

/// Starts each step as soon as its prerequisites have ended.
fn run_all(work: impl Fn(Step) -> Result<()> + Sync) -> Vec<Outcome> {
    let outcomes: Vec<_> = Step::value_variants().iter().map(|_| OnceLock::new()).collect();
    thread::scope(|scope| {
        for &step in Step::value_variants() {
            let (outcomes, work) = (&outcomes, &work);
            scope.spawn(move || {
                for &earlier in step.prerequisites() {
                    outcomes[earlier as usize].wait();
                }
                outcomes[step as usize].get_or_init(|| Outcome::of(step, || work(step)));
            });
        }
    });
    outcomes.into_iter().filter_map(OnceLock::into_inner).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn every_step_runs_once_after_its_prerequisites_even_if_they_fail() {
        let steps = Step::value_variants();
        // Otherwise two could wait for each other.
        assert!(steps.iter().all(|step| step.prerequisites().iter().all(|earlier| earlier < step)));
        let ended = Mutex::new(Vec::new());
        let outcomes = run_all(|step| {
            ended.lock().unwrap().push(step);
            ensure!(step != Step::Clippy, "as planned");
            Ok(())
        });
        let ended = ended.into_inner().unwrap();
        for (place, step) in ended.iter().enumerate() {
            assert!(step.prerequisites().iter().all(|earlier| ended[..place].contains(earlier)));
        }
        let passed = outcomes.iter().filter(|outcome| outcome.has_passed).count();
        assert_eq!((ended.len(), passed), (steps.len(), steps.len() - 1));
    }
}
