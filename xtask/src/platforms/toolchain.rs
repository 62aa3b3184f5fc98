//! Which compilers and linkers build a platform on this machine, and with which settings.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use super::rules::{ANDROID_PAGE_SIZE, GLIBC};
use super::{Platform, Plugin, webgl};
use crate::tools::ndk::Ndk;
use crate::tools::zig::Zig;
use crate::tools::{cross_rust, system};
use crate::workspace::Workspace;

const MACOS_VERSION: &str = "10.13";
const IOS_VERSION: &str = "12.0";
const ANDROID_API_LEVEL: u32 = 22;

pub enum Toolchain {
    /// Xcode on a Mac, Visual Studio on Windows.
    Native,
    /// Zig, which can link against a glibc older than the machine's.
    OldGlibc,
    /// Zig, with the musl that it carries.
    Musl,
    MinGw,
    /// Zig's clang and Rust's own linker.
    AppleWithoutXcode,
    Android(Ndk),
    /// Zig's clang. Without Android's C library to link against, it makes only a static library.
    AndroidWithoutNdk,
    /// Zig's clang. A static library needs no linker, and so no Emscripten.
    WebAssembly,
}

impl Toolchain {
    /// The inner error says why this machine cannot build the platform.
    pub fn choose(platform: Platform) -> Result<Result<Self, &'static str>> {
        use Platform::*;
        Ok(match (platform, env::consts::OS) {
            (AndroidArm64 | AndroidArmv7, _) => {
                Ok(Ndk::find()?.map_or(Self::AndroidWithoutNdk, Self::Android))
            }
            (WebGl, _) => Ok(Self::WebAssembly),
            (WindowsX64, "windows") | (MacOs | Ios, "macos") => Ok(Self::Native),
            (LinuxX64 | LinuxArm64, "linux") => Ok(Self::OldGlibc),
            (WindowsX64, "linux") => Ok(Self::MinGw),
            (MacOs | Ios, "linux") => Ok(Self::AppleWithoutXcode),
            (LinuxX64 | LinuxArm64, _) => Err("it needs a Linux machine"),
            (WindowsX64, _) => Err("it needs a Windows or Linux machine"),
            (MacOs | Ios, _) => Err("it needs a Mac or a Linux machine"),
        })
    }

    pub fn plugin(&self, platform: Platform) -> Plugin {
        match (self, platform.static_plugin()) {
            (Self::AndroidWithoutNdk, Some(plugin)) => plugin,
            _ => platform.best_plugin(),
        }
    }

    /// Builds the libraries for one target, and returns their folder.
    pub fn compile(&self, workspace: &Workspace, plugin: Plugin, triple: &str) -> Result<PathBuf> {
        let sh = workspace.shell()?;
        // With an rlib among the crate types there would be no link-time optimisation.
        let kinds = if plugin.is_static() { "staticlib" } else { "cdylib,staticlib" };
        let optimisation = match self {
            Self::WebAssembly => &[],
            _ if triple.contains("-linux-gnu") => crate::library::BUILD_FOR_SPEED,
            _ => crate::library::BUILD_FOR_SIZE,
        };
        self.cargo(workspace, &sh, "rustc", plugin.platform, triple)?
            .args(["--lib", "--release", "--crate-type", kinds, "--", "-Cstrip=symbols"])
            .args(optimisation)
            .args(link_options(plugin).iter().map(|option| format!("-Clink-arg={option}")))
            .run()?;
        Ok(builds(workspace).join(triple).join("release"))
    }

    /// Sets `sh` up for one target, and returns a cargo command for the `hawser` package.
    pub fn cargo<'a>(
        &self,
        workspace: &Workspace,
        sh: &'a Shell,
        command: &str,
        platform: Platform,
        triple: &str,
    ) -> Result<Cmd<'a>> {
        let builds = builds(workspace);
        sh.set_var("CARGO_TARGET_DIR", &builds);
        sh.set_var("MACOSX_DEPLOYMENT_TARGET", MACOS_VERSION);
        sh.set_var("IPHONEOS_DEPLOYMENT_TARGET", IOS_VERSION);
        let mut std_options = cross_rust::require(workspace, sh, triple)?;

        let (mut cargo, mut target) = (PathBuf::from("cargo"), triple.to_owned());
        let mut flags = rust_flags(workspace, platform);
        match self {
            Self::Native => {}
            Self::OldGlibc => {
                cargo = Zig::require(workspace, sh)?.cargo();
                target = format!("{triple}.{}.{}", GLIBC[0], GLIBC[1]);
            }
            Self::Musl => cargo = Zig::require(workspace, sh)?.cargo(),
            Self::MinGw => system::MINGW.require(sh)?,
            Self::AppleWithoutXcode => {
                Zig::require(workspace, sh)?.stand_in_for_xcode(sh, &builds.join("apple-sdk"))?;
                flags.push("-Clinker=rust-lld".to_owned());
            }
            Self::Android(ndk) => {
                // The NDK's scripts for each target would add only this, and on Windows they fail
                // on a path with a space, such as Unity's.
                let target = android_target(triple);
                sh.set_var("TARGET_CC", ndk.clang());
                sh.set_var("TARGET_CFLAGS", &target);
                sh.set_var("TARGET_AR", ndk.archiver());
                flags.push(format!("-Clinker={}", ndk.clang().display()));
                flags.push(format!("-Clink-arg={target}"));
            }
            Self::AndroidWithoutNdk => {
                Zig::require(workspace, sh)?.compile_without_libc(sh, &android_target(triple));
            }
            Self::WebAssembly => {
                Zig::require(workspace, sh)?.compile_without_libc(sh, webgl::C_FLAGS);
                flags.extend(webgl::RUST_FLAGS.iter().map(ToString::to_string));
                std_options = webgl::BUILD_STD;
            }
        }
        // This also overrides the user's flags, which may be tuned for their own CPU.
        sh.set_var("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));

        let package = ["--package", "hawser", "--no-default-features"];
        Ok(cmd!(sh, "{cargo} {command} --locked {package...} --target {target} {std_options...}"))
    }
}

/// Apart from the everyday builds, which use another compiler and other flags.
pub fn builds(workspace: &Workspace) -> PathBuf {
    workspace.target.join("platforms")
}

fn android_target(triple: &str) -> String {
    format!("--target={}{ANDROID_API_LEVEL}", triple.replace("armv7-", "armv7a-"))
}

fn rust_flags(workspace: &Workspace, platform: Platform) -> Vec<String> {
    // Panic messages hold source paths, which should not show the builder's folders.
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let hide = |folder: &Path| format!("--remap-path-prefix={}=", folder.display());
    let mut flags = vec![hide(&workspace.root)];
    flags.extend(cargo_home.as_deref().map(hide));
    if platform == Platform::WindowsX64 && cfg!(windows) {
        flags.push("-Ctarget-feature=+crt-static".to_owned());
    }
    flags
}

fn link_options(plugin: Plugin) -> Vec<String> {
    let name = plugin.name();
    let soname = format!("-Wl,-soname,{name}");
    match plugin.platform {
        _ if plugin.is_static() => Vec::new(),
        Platform::LinuxX64 | Platform::LinuxArm64 => vec![soname],
        Platform::AndroidArm64 | Platform::AndroidArmv7 => vec![
            soname,
            format!("-Wl,-z,max-page-size={ANDROID_PAGE_SIZE}"),
            // A symbol that the oldest Android lacks would otherwise fail only on the phone.
            "-Wl,--no-undefined".to_owned(),
        ],
        Platform::MacOs => vec!["-install_name".to_owned(), format!("@rpath/{name}")],
        Platform::WindowsX64 | Platform::Ios | Platform::WebGl => Vec::new(),
    }
}
