//! Runs cargo, and finds what it wrote.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, path};

use anyhow::{Context, Result, anyhow, ensure};
use cargo_metadata::{Artifact, Message, Metadata, Package, PackageId, Target, TargetKind};

use crate::options::Options;
use crate::wrapper;

/// One run of rustc.
pub struct Unit {
    pub ir: PathBuf,
    pub package: PackageId,
    pub target: Target,
    pub features: Vec<String>,
    /// Whether it is a test, an example or a benchmark.
    pub is_auxiliary: bool,
    /// Its Rust files, if it is the user's code: that of a selected package.
    pub files: Vec<PathBuf>,
}

pub fn metadata(options: &Options) -> Result<Metadata> {
    options.manifest.metadata().no_deps().exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => {
            anyhow!("{}", stderr.trim().trim_start_matches("error: "))
        }
        other => other.into(),
    })
}

pub fn selected<'a>(options: &Options, metadata: &'a Metadata) -> Result<Vec<&'a Package>> {
    let (selected, others) = options.workspace.partition_packages(metadata);
    for name in &options.workspace.package {
        let is_member = selected.iter().chain(&others).any(|package| package.name == name);
        ensure!(is_member, "no member of the workspace is named `{name}`");
    }
    ensure!(!selected.is_empty(), "no package is selected");
    Ok(selected)
}

pub fn build(options: &Options, metadata: &Metadata, packages: &[&Package]) -> Result<Vec<Unit>> {
    // Cargo does not know what the wrapper adds, so nothing may be shared with another build.
    let directory = options.target_dir.as_deref().unwrap_or(metadata.target_directory.as_ref());
    let directory = path::absolute(directory)?.join("modcons").join(env!("CARGO_PKG_VERSION"));
    let has_library = packages.iter().flat_map(|package| &package.targets).any(is_library);
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo
        .args(["check", "--message-format=json-render-diagnostics"])
        .args(options.for_cargo())
        .args(options.targets.for_cargo(has_library))
        .envs([("CARGO_TARGET_DIR", &directory), ("CARGO_BUILD_BUILD_DIR", &directory)])
        .env("CARGO_INCREMENTAL", "0")
        .stdout(Stdio::piped());
    if let Some(manifest) = &options.manifest.manifest_path {
        cargo.arg("--manifest-path").arg(manifest);
    }
    wrapper::install(&mut cargo)?;

    let mut running = cargo.spawn().context("could not run cargo")?;
    let output = running.stdout.take().context("cargo has no output")?;
    let messages: Result<Vec<_>, _> = Message::parse_stream(BufReader::new(output)).collect();
    ensure!(running.wait()?.success(), "the build failed, so nothing was checked");

    let mut units = Vec::new();
    for message in messages? {
        if let Message::CompilerArtifact(artifact) = message {
            let is_users = packages.iter().any(|package| package.id == artifact.package_id);
            units.extend(unit(artifact, is_users, metadata.workspace_root.as_ref())?);
        }
    }
    ensure!(units.iter().any(|unit| !unit.files.is_empty()), "no target is selected");
    // Cargo's order varies from run to run.
    units.sort_by(|a, b| (a.is_auxiliary, &a.ir).cmp(&(b.is_auxiliary, &b.ir)));
    Ok(units)
}

fn is_library(target: &Target) -> bool {
    use TargetKind::{Bench, Bin, CustomBuild, Example, Test};
    !target.kind.iter().any(|kind| matches!(kind, Bench | Bin | CustomBuild | Example | Test))
}

/// `None` for what was built to run during the build.
fn unit(artifact: Artifact, is_users: bool, root: &Path) -> Result<Option<Unit>> {
    let [checked] = &artifact.filenames[..] else { return Ok(None) };
    let stem =
        checked.file_name().and_then(|name| name.strip_prefix("lib")?.strip_suffix(".rmeta"));
    let Some(stem) = stem else { return Ok(None) };
    let beside =
        |extension| checked.with_file_name(format!("{stem}.{extension}")).into_std_path_buf();
    Ok(Some(Unit {
        ir: beside("ll"),
        files: if is_users { rust_files(&beside("d"), root)? } else { Vec::new() },
        is_auxiliary: artifact.profile.test || artifact.target.is_example(),
        package: artifact.package_id,
        target: artifact.target,
        features: artifact.features,
    }))
}

/// rustc's list of what it read has a rule with no prerequisites for each file.
fn rust_files(list: &Path, root: &Path) -> Result<Vec<PathBuf>> {
    let rules =
        fs::read_to_string(list).with_context(|| format!("could not read `{}`", list.display()))?;
    let files = rules.lines().filter(|line| line.ends_with(".rs:"));
    Ok(files.map(|line| root.join(line.trim_end_matches(':').replace("\\ ", " "))).collect())
}
